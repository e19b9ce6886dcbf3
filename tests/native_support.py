"""What the tests of libraries in Rust and Go share."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

from bindings_support import has_clippy
from curvesmith import pipeline
from curvesmith.emit.folder import install
from curvesmith.plan.request import Source
from curvesmith.spec.document import read_spec
from support import EDWARDS_CURVES, ROOT, SMALL_CURVES, SMALL_TABLES, need_program

DISPATCH = "x86_64-dispatch"
FIXTURES, BUILD = ROOT / "tests/fixtures/native", ROOT / "build/native"
both_languages = pytest.mark.parametrize("language", ["rust", "go"])

SPECS = {
    "prime": f"{SMALL_TABLES}field: {{prime: 2^80 - 8409}}\ncurve: {{model: weierstrass, a: 0, b: 13}}\noid: 1.2.3\n",
    "edwards": f"{SMALL_TABLES}{EDWARDS_CURVES[8]}features: [eddsa, ristretto, hash_to_curve, msm]\n",
    "extension": SMALL_CURVES["extension"],
    "binary": SMALL_CURVES["binary"],
    "field": "field: {prime: 2^127 - 1}\n",
}


def need_language(language):
    need_program(*{"rust": ("rustc",), "go": ("go", "golang-go")}[language])


@cache
def native_files(text, target, language):
    plan = pipeline.plan_document(read_spec(text, "test.yaml"), target, language=Source(language))
    return pipeline.render_library(plan)


def written(folder, text, target, language):
    install(folder, native_files(text, target, language))
    return folder


def run(*command, cwd, **variables):
    """Returns all that it prints. What the tools compile is kept under build/, since a test has no cache of its own."""
    kept = {"GOCACHE": str(BUILD / "go"), "CARGO_TARGET_DIR": str(BUILD / "rust"), "CGO_ENABLED": "0"}
    environment = os.environ | kept | variables
    result = subprocess.run([*map(str, command)], cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def keeping_go_cache(monkeypatch):
    """Otherwise each test would compile Go's standard library again."""
    monkeypatch.setenv("GOCACHE", str(BUILD / "go"))


def need_rust_target(triple):
    need_program("rustc")
    if not Path(run("rustc", f"--target={triple}", "--print=target-libdir", cwd=ROOT).strip()).is_dir():
        pytest.skip(f"needs Rust's library for {triple}: run make rust-targets")


def write_clean_crate(folder, text, target):
    """rustfmt, clippy and rustdoc must have nothing to say of it."""
    if not has_clippy():
        pytest.skip("needs the packages cargo, rust-clippy and rustfmt")
    written(folder, text, target, "rust")
    for command in ("fmt --check", "clippy -q --all-targets --all-features", "doc -q --no-deps --all-features"):
        assert run("cargo", *command.split(), cwd=folder) == ""
