"""A crate and a module suit the tools and the libraries of their languages."""

import re
import shutil
from pathlib import Path

import pytest

from bindings_support import CARGO, small, write
from curvesmith import __version__
from native_support import DISPATCH, FIXTURES, SPECS, need_language, run, write_clean_crate, written
from pairing_curves import TOYS
from support import ROOT, curvesmith, long, need_program, replace_once

pytestmark = pytest.mark.slow
EVERY_KIND = SPECS | {"pairing": TOYS["BLS12"]}
in_turn = pytest.mark.xdist_group("cargo")  # They share Cargo's folder, and its lock.
KINDS = pytest.mark.parametrize(
    ("name", "target"),
    [
        ("prime", DISPATCH),
        ("edwards", "portable64"),
        *(long(name, each) for name in ("extension", "binary", "field") for each in (DISPATCH, "portable32")),
    ],
)


@KINDS
@pytest.mark.sampled(2)
def test_a_module_is_clean_and_passes_its_own_tests(tmp_path, name, target):
    need_language("go")
    written(tmp_path, SPECS[name], target, "go")
    assert run("gofmt", "-l", ".", cwd=tmp_path) + run("go", "vet", "./...", cwd=tmp_path) == ""
    run("go", "test", ".", cwd=tmp_path)


@KINDS
@in_turn
@pytest.mark.sampled(2)
def test_a_crate_is_clean_and_passes_its_own_tests(tmp_path, name, target):
    write_clean_crate(tmp_path, SPECS[name], target)
    for tests in ("--test=api", "--doc"):
        run("cargo", "test", "--features=std", tests, cwd=tmp_path, CARGO_PROFILE_TEST_OPT_LEVEL="0")


@pytest.mark.long
@pytest.mark.parametrize("name", EVERY_KIND)
def test_the_oldest_rust_builds_it(tmp_path, name):
    need_program("rustup")
    if "1.63" not in run("rustup", "toolchain", "list", cwd=ROOT):
        pytest.skip("needs Rust 1.63: run make rust-targets")
    assert 'rust-version = "1.63"' in (written(tmp_path, EVERY_KIND[name], DISPATCH, "rust") / "Cargo.toml").read_text()
    options = ["--edition=2021", "-O", "--test", '--cfg=feature="std"', '--cfg=feature="alloc"']
    # That cargo cannot read today's index of crates, so this runs the build script itself.
    run("rustc", "+1.63", "--edition=2021", "build.rs", "-o", "script", cwd=tmp_path)
    said = run(tmp_path / "script", cwd=tmp_path, RUSTC="rustc", RUSTUP_TOOLCHAIN="1.63")
    options += [f"--cfg={each}" for each in re.findall("cargo:rustc-cfg=(.*)", said)]
    run("rustc", "+1.63", *options, "src/lib.rs", "-o", "harness", cwd=tmp_path)
    run(tmp_path / "harness", cwd=tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("name", EVERY_KIND)
def test_the_oldest_go_builds_it(tmp_path, name):
    if not (go := Path("/usr/lib/go-1.19/bin/go")).exists():
        pytest.skip("needs the package golang-1.19-go")
    assert "go 1.19" in (written(tmp_path, EVERY_KIND[name], DISPATCH, "go") / "go.mod").read_text()
    run(go, "test", "./...", cwd=tmp_path)


@in_turn
def test_the_example_of_the_bindings_runs_on_the_crate(tmp_path):
    need_program("cargo")
    shutil.copytree(ROOT / "examples/rust", example := tmp_path / "examples/rust")
    spec = f"prefix: cs_demo\n{(ROOT / 'examples/demo.yaml').read_text()}"
    written(tmp_path / "build/examples/demo", spec, DISPATCH, "rust")
    assert "the keys agree, and the signature is valid" in run(CARGO, "run", "--quiet", cwd=example)


@in_turn
@pytest.mark.long
def test_the_traits_serve_the_crates_that_are_written_against_them(tmp_path):
    need_program("cargo")
    shutil.copytree(FIXTURES / "rust", tmp_path, dirs_exist_ok=True)
    written(tmp_path / "bn254", f"prefix: bn254\n{small('BN254-G1', '[ecdsa, schnorr]')}", "portable64", "rust")
    written(tmp_path / "edwards", f"prefix: edwards\n{SPECS['edwards']}", DISPATCH, "rust")
    assert "test result: ok. 6 passed" in run("cargo", "test", cwd=tmp_path)


@pytest.mark.long
def test_x509_takes_our_signers(tmp_path):
    need_language("go")
    shutil.copytree(FIXTURES / "go", tmp_path, dirs_exist_ok=True)
    for name, prefix, feature in (("P-256", "p256", "ecdsa"), ("Ed25519", "edwards", "eddsa")):
        (spec := tmp_path / f"{prefix}.yaml").write_text(f"extends: {name}\nprefix: {prefix}\nfeatures: [{feature}]\n")
        settings = ["--set=base_table=512", "--set=wide_table=1024", "--target=portable64", "--language=go"]
        assert curvesmith("generate", spec, *settings, "-o", tmp_path / prefix).returncode == 0
    assert run("go", "run", ".", cwd=tmp_path) == "ECDSA verifies\nEd25519 verifies\n"


@in_turn
def test_two_versions_of_a_crate_share_a_program_and_low_refuses_unequal_lists(tmp_path):
    need_program("cargo")
    for name in ("old", "new"):
        written(tmp_path / name, SPECS["field"], DISPATCH, "rust")
    replace_once(tmp_path / "new/Cargo.toml", f'version = "{__version__}"', 'version = "99.0.0"')
    crates = "".join(f'{x} = {{ package = "cs_test", path = "{x}" }}\n' for x in ("old", "new"))
    program = """fn main() {
        assert_eq!(old::FieldElement::reduce(&[3]).square().encode(), new::FieldElement::reduce(&[9]).encode());
        let (a, b) = ([new::low::Fe::ZERO; 2], [new::low::Fe::ZERO; 1]);
        assert!(std::panic::catch_unwind(|| new::low::fe_mul_many(&mut b.clone(), &a, &b)).is_err());
    }"""
    manifest = f'[package]\nname = "both"\nversion = "0.0.0"\nedition = "2021"\n[dependencies]\n{crates}'
    write(tmp_path, {"Cargo.toml": manifest, "src/main.rs": program})
    for lto in ("false", "true"):
        run("cargo", "run", "--release", cwd=tmp_path, CARGO_PROFILE_RELEASE_LTO=lto)
