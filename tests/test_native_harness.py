"""Libraries in Rust and Go pass their harness, whose answers are those that the harness in C has."""

import re
import sys
from random import Random

import pytest

from curvesmith import api, wasm_runner
from curvesmith.errors import CheckError
from curvesmith.spec.document import shipped_specs
from fresh_curves import fresh_spec
from native_support import (
    DISPATCH,
    SPECS,
    both_languages,
    keeping_go_cache,
    need_language,
    need_rust_target,
    run,
    written,
)
from pairing_curves import TOYS
from support import curvesmith, long, need_cpu_for, need_program, replace_once

pytestmark = pytest.mark.slow
TARGETS = ("portable64", DISPATCH)


@pytest.fixture(autouse=True)
def toolchain(monkeypatch, language):
    need_language(language)
    keeping_go_cache(monkeypatch)


@both_languages
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("prime", DISPATCH),
        ("extension", "portable64"),
        ("binary", DISPATCH),
        *(long(*each) for each in (("prime", "portable64"), ("extension", DISPATCH), ("binary", "portable64"))),
        *(long(name, each) for name in ("edwards", "field") for each in (*TARGETS, "portable32", "x86_64-adx")),
    ],
)
def test_small_curves(tmp_path, language, name, target):
    need_cpu_for(target)
    assert api.test(written(tmp_path, SPECS[name], target, language)) > 100


@both_languages
@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", shipped_specs())
def test_shipped_curves(tmp_path, language, name, target):
    need_cpu_for(target)
    api.generate(api.load(name, target=target, language=language), tmp_path)
    assert api.test(tmp_path) > 100


@both_languages
@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    ("bits", "degree", "discriminant", "model"),
    [
        (65, 1, -3, "twisted-edwards"),
        (129, 1, -4, "weierstrass"),
        (61, 2, -3, "weierstrass"),
        (193, 1, -7, "weierstrass"),
    ],
)
def test_curves_made_at_random(tmp_path, language, target, bits, degree, discriminant, model):
    need_cpu_for(target)
    assert api.test(written(tmp_path, fresh_spec(Random(bits), bits, degree, discriminant, model), target, language))


@pytest.mark.parametrize(
    ("language", "path", "old", "new", "message"),
    [
        ("rust", "src/runtime/words.rs", ".wrapping_add(c.into())", "", "gives its answer"),
        ("rust", "src/runtime/wipe.rs", "    clear_stack::<BYTES>();\n", "", "clears its stack"),
        ("rust", "src/lib.rs", "&other.0) == 1", "&other.0) == 0", "the tests of the API"),
        ("go", "field.go", "low.FeSub(", "low.FeAdd(", "the tests of the API"),
        ("go", "low/runtime.go", "return -flag", "return flag", "gives its answer"),
        ("go", "low/wipe.go", "if step == wipe {", "if step == reserve {", "clears its stack"),
    ],
)
def test_the_harness_finds_a_planted_fault(tmp_path, language, path, old, new, message):
    replace_once(written(tmp_path, SPECS["field"], "portable64", language) / path, old, new)
    with pytest.raises(CheckError, match=message):
        api.test(tmp_path)


@pytest.mark.parametrize(
    ("language", "target"), [("go", "aarch64"), long("rust", "aarch64"), long("go", "wasm32"), long("rust", "wasm32")]
)
@pytest.mark.parametrize("text", [SPECS["extension"], long(TOYS["BLS12"])], ids=["extension", "pairing"])
def test_other_cpus_under_an_emulator(tmp_path, text, language, target):
    if language == "rust":
        need_rust_target({"aarch64": "aarch64-unknown-linux-gnu", "wasm32": "wasm32-wasip1"}[target])
    need_program("qemu-aarch64", "qemu-user") if target == "aarch64" else pytest.importorskip("wasmtime")
    assert api.test(written(tmp_path, text, target, language)) > 100


@pytest.mark.parametrize("language", ["go"])
@pytest.mark.parametrize(
    "variables",
    [
        {"GOFLAGS": "-tags=purego"},
        *map(long, ({"GOARCH": "386"}, {"GOARCH": "arm"}, {"GOARCH": "arm64"}, {"GOOS": "wasip1", "GOARCH": "wasm"})),
    ],
)
def test_a_module_with_assembly_runs_anywhere(tmp_path, language, variables):
    """An x86-64 runs the program for 386 itself. Go's runtime cannot start its threads under qemu-i386 7.2."""
    emulators = {"arm": "qemu-arm", "arm64": "qemu-aarch64"}
    runner = f"{sys.executable} {wasm_runner.__file__}" if "GOOS" in variables else ""
    if emulator := emulators.get(variables.get("GOARCH")):
        need_program(runner := emulator, "qemu-user")
    written(tmp_path, SPECS["prime"], DISPATCH, language)
    run("go", "test", f"-exec={runner}", "-run=^Test", "./...", cwd=tmp_path, **variables)


@pytest.mark.long
@pytest.mark.parametrize("language", ["rust"])
@pytest.mark.parametrize("target", ["portable32", DISPATCH])
def test_a_crate_runs_on_32_bits(tmp_path, language, target):
    """With musl, linking needs nothing of this system."""
    need_rust_target(triple := "i686-unknown-linux-musl")
    need_program("qemu-i386", "qemu-user")
    options = ["--edition=2021", "-O", "--test", f"--target={triple}", "-Clinker=rust-lld", '--cfg=feature="std"']
    run("rustc", *options, "src/lib.rs", "-o", "harness", cwd=written(tmp_path, SPECS["prime"], target, language))
    assert " passed, 0 failed" in run("qemu-i386", "harness", "--nocapture", cwd=tmp_path)


@both_languages
@pytest.mark.sampled(2)
def test_bench_and_matrix(tmp_path, language):
    (tmp_path / "f.yaml").write_text(SPECS["field"])
    (tmp_path / "matrix.yaml").write_text(f"specs: f.yaml\ntargets: portable64\nlanguages: {language}\noutput: out\n")
    result = curvesmith("matrix", "matrix.yaml", cwd=tmp_path)
    assert result.stdout.endswith("3 passed, 0 cached, 0 skipped, 0 failed\n"), result.stderr
    assert re.search(r"\nfe_invert +[1-9]\d* ns\n", curvesmith("bench", tmp_path / "out").stdout)
