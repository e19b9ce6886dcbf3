"""The Python package and the Rust crate build and pass their own tests, and the choice of them is kept."""

import json
import re
import shlex
import subprocess
import sys
import tarfile
import tomllib
from pathlib import Path

import pytest

from bindings_support import need_python_tools, run
from curvesmith import api
from curvesmith.emit.manifest import find_manifest
from support import HOST, ROOT, SMALL_CURVES, curvesmith, long, need_program, spec_text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("bindings")]

BOTH = ("python", "rust")
PLAIN = SMALL_CURVES["folding"]
SPECS = {
    "signing": PLAIN.replace("features: []", "features: [ecdsa, schnorr]"),
    "binary": SMALL_CURVES["binary"],
    "extension": SMALL_CURVES["extension"],
    "field": "field: {prime: 2^130 - 5}\n",
    "five": "field: {prime: 5}\n",
    "eleven": "field: {prime: 11}\n",
}
CASES = [
    ("signing", HOST),
    long("field", HOST),
    long("five", "portable64"),  # in a tiny field, a test's constant can be zero
    long("eleven", "portable64"),
    long("binary", HOST),
    long("extension", "portable32"),
    long("secp256k1", HOST),
    long("g2-127-glv4", HOST),
    long("Curve25519", "portable64"),
]


def load(folder: Path, text: str = PLAIN, target: str = "portable64") -> api.Library:
    (folder / "test.yaml").write_text(text)
    return api.load(folder / "test.yaml", target=target)


def generated(folder: Path, name: str, target: str, language: str) -> Path:
    api.generate(load(folder, SPECS.get(name) or spec_text(name), target), folder / "out", bindings=[language])
    return folder / "out"


@pytest.mark.parametrize(("name", "target"), CASES)
def test_python_installs_from_its_sdist(tmp_path: Path, name: str, target: str) -> None:
    need_python_tools()
    folder = generated(tmp_path, name, target, "python")
    run(sys.executable, "-c", "from setuptools.build_meta import build_sdist; build_sdist('..')", cwd=folder)
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache-dir", "--disable-pip-version-check")
    sdist = next(tmp_path.glob("*.tar.gz"))
    run(sys.executable, "-m", "pip", "install", *offline, "--target", "site", sdist, cwd=tmp_path)
    output = run(sys.executable, folder / "python/tests/test_bindings.py", cwd=tmp_path, PYTHONPATH="site")
    assert re.search(r"Ran [1-9]\d* tests.*\n\nOK", output)
    assert list(tmp_path.glob("site/*/py.typed"))


@pytest.mark.long  # `make examples` runs the tests of one crate
@pytest.mark.parametrize(("name", "target"), CASES)
def test_rust_passes_its_tests(tmp_path: Path, name: str, target: str) -> None:
    need_program("cargo")
    output = run(ROOT / "tools/cargo", "test", "--test", "bindings", cwd=generated(tmp_path, name, target, "rust"))
    assert re.search(r"ok\. [1-9]\d* passed; 0 failed", output)
    assert "warning" not in output


def test_a_program_can_use_the_crate_on_the_rust_that_it_names(tmp_path: Path) -> None:
    need_program("cargo")
    crate, program = generated(tmp_path, "signing", "portable64", "rust"), tmp_path / "program"
    (program / "src").mkdir(parents=True)
    (program / "Cargo.toml").write_text(
        '[package]\nname = "program"\nversion = "0.1.0"\nedition = "2021"\n'
        '[dependencies]\ncs_test = { path = "../out", features = ["old-rust"] }\n'
    )
    (program / "src/main.rs").write_text(
        "fn main() -> Result<(), Box<dyn std::error::Error>> { cs_test::Point::decode(&[0])?; Ok(()) }"
    )
    for folder in (crate, program):
        command = [ROOT / "tools/cargo", "metadata", "--format-version", "1"]
        packages = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)["packages"]
        needed = {each["name"]: [*map(int, (each["rust_version"] or "1.0").split(".")[:2])] for each in packages}
        assert "cc" in needed
        assert max(needed.values()) == needed["cs_test"]
    assert "warning" not in run(ROOT / "tools/cargo", "check", cwd=program)


@pytest.mark.long
def test_the_packed_crate_builds(tmp_path: Path) -> None:
    need_program("cargo")
    folder = generated(tmp_path, "signing", HOST, "rust")
    run(ROOT / "tools/cargo", "package", "--allow-dirty", "--target-dir", "target", cwd=folder)
    with tarfile.open(next(folder.glob("target/package/*.crate"))) as crate:
        assert any(name.endswith("include/cs_test.h") for name in crate.getnames())


def test_the_choice_is_recorded_until_it_is_changed(tmp_path: Path) -> None:
    library, folder = load(tmp_path, PLAIN + 'description: "\\"\\"\\" */ ${x}"\n'), tmp_path / "out"
    api.generate(library, folder, bindings=["rust", "python", "rust"])
    assert json.loads((folder / "manifest.json").read_text())["bindings"] == list(BOTH)
    assert tomllib.loads((folder / "pyproject.toml").read_text())["project"]["name"] == "cs_test"
    assert api.drift(library, folder) == []

    printed = re.findall("^curvesmith (generate .*)", (folder / "README.md").read_text(), re.MULTILINE)[0]
    assert "--bindings python --bindings rust" in printed
    assert curvesmith(*shlex.split(printed), "--check", cwd=folder).returncode == 0

    api.generate(library, folder, bindings=["none"])
    assert "bindings" not in json.loads((folder / "manifest.json").read_text())
    assert not any((folder / name).exists() for name in (*BOTH, "Cargo.toml", "setup.py"))


@pytest.mark.parametrize(
    ("extra", "target", "bindings", "message"),
    [
        ("", "wasm32", ["rust"], "wasm32 cannot have bindings for rust"),
        ("", "portable64", ["go"], "no bindings for 'go'"),
        ("", "portable64", ["none", "rust"], "cannot be combined"),
        ("prefix: json\n", "portable64", BOTH, "cannot name a python package"),
        ("prefix: Core\n", "portable64", BOTH, "cannot name a rust package"),
    ],
)
def test_refusals(tmp_path: Path, extra: str, target: str, bindings: list[str], message: str) -> None:
    with pytest.raises(api.InputError, match=message):
        api.generate(load(tmp_path, PLAIN + extra, target), tmp_path / "out", bindings=bindings)
    assert not (tmp_path / "out").exists()


def write_manifest(folder: Path, path: str) -> None:
    keys = {"generator": "curvesmith", "format": 1, "version": "0.1.0", "name": "test", "prefix": "cs_test"}
    keys |= {"target": "portable64", "spec": "cs_test.spec.yaml", "license": "MIT-0", "files": {path: "0"}}
    (folder / "manifest.json").write_text(json.dumps(keys))


@pytest.mark.parametrize("path", ["a/../b", "a/..", "a/b/..", "/a/b", "a//b", "a/.git/config", "a/b/c/d/e/f", "a\\b"])
def test_a_deeper_path_still_stays_inside(tmp_path: Path, path: str) -> None:
    write_manifest(tmp_path, "python/P/__init__.py")
    assert find_manifest(tmp_path).bindings == ()
    write_manifest(tmp_path, path)
    assert find_manifest(tmp_path) is None


def test_nothing_is_removed_through_a_link(tmp_path: Path) -> None:
    folder, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    (folder / "python").mkdir(parents=True)
    elsewhere.mkdir()
    (elsewhere / "mine").write_text("mine")
    (folder / "python/link").symlink_to(elsewhere)
    write_manifest(folder, "python/link/mine")
    api.generate(load(tmp_path), folder)
    assert (elsewhere / "mine").read_text() == "mine"
