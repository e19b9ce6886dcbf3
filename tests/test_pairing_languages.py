"""A library with a pairing, in Rust and Go and through both bindings."""

import re
import shutil
import sys

import pytest

from bindings_support import build_python, cargo, files_of, write
from curvesmith import pipeline
from curvesmith.claims.folder import folder_obligations
from curvesmith.native_toolchain import native_workshop
from curvesmith_verify.smt.verdict import Status
from linked_support import X86, attempt, need_linker_for
from native_support import DISPATCH, FIXTURES, keeping_go_cache, need_language, run, write_clean_crate, written
from pairing_curves import pairing_spec, random_parameter
from support import SMALL_TABLES, long

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cargo")]  # They share the libraries, and Cargo's folder.
TABLES = SMALL_TABLES.removeprefix("insecure: true\n")
BLS12 = f"{pairing_spec('BLS12', random_parameter('BLS12', 62, -1, 3, 1))}{TABLES}"
BN = f"{pairing_spec('BN', random_parameter('BN', 62, 1, 1, 1))}{TABLES}"
SPECS = {"bls": f"{BLS12}features: [bls]\n", "bare": f"{BLS12}features: []\n", "all": f"{BN}features: all\n"}
KINDS = pytest.mark.parametrize(
    ("name", "target"), [("bls", "portable64"), long("bare", "portable32"), long("all", DISPATCH)]
)
LANGUAGES = pytest.mark.parametrize("language", ["go", long("rust")])


def workshop_of(folder):
    manifest, files = pipeline.read_library(folder)
    return native_workshop(manifest.language, manifest.prefix, files, pipeline.library_target(manifest, files))


@KINDS
def test_a_module_is_clean_and_passes_its_own_tests(tmp_path, name, target):
    need_language("go")
    written(tmp_path, SPECS[name], target, "go")
    assert run("gofmt", "-l", ".", cwd=tmp_path) + run("go", "vet", "./...", cwd=tmp_path) == ""
    passed = re.findall(r"(?m)^ok\s+cs_test/?(\S*)", run("go", "test", "./...", cwd=tmp_path))
    assert {*passed} == {"", "low", "g2", "g2/low", "pairing", *["bls"] * (name != "bare")}
    harness, cases = ((tmp_path / "g2/low" / each).read_text() for each in ("harness_test.go", "testdata/exports.txt"))
    called = {*re.findall(r'testedExports\["(\w+)"\]', harness)}
    assert {"mul", "pairing", "pairing_prepare"} <= called <= {line.partition(" ")[0] for line in cases.splitlines()}


@KINDS
def test_a_crate_is_clean_and_passes_its_own_tests_and_those_of_the_traits(tmp_path, name, target):
    write_clean_crate(tmp_path, SPECS[name], target)
    if name != "bare":
        shutil.copy(FIXTURES / "pairing_traits.rs", tmp_path / "tests")
    options = ["--features=std,alloc,pairing,signature", "--lib", "--tests"]
    output = run("cargo", "test", *options, cwd=tmp_path, CARGO_PROFILE_TEST_OPT_LEVEL="0")
    for test in ("harness::harness", "g2::harness::harness", "gt_is_a_group", *["the_engine"] * (name != "bare")):
        assert f"test {test} ... ok" in output


@LANGUAGES
@pytest.mark.long
def test_a_wrong_answer_of_the_pairing_fails_the_run(tmp_path, monkeypatch, language):
    need_language(language)
    keeping_go_cache(monkeypatch)
    cases = next(written(tmp_path, SPECS["bls"], "portable64", language).glob("**/g2/**/exports.txt"))
    cases.write_text(re.sub(r"(?m)^(pairing_verify .*) -1$", r"\1 0", cases.read_text(), count=1))
    with workshop_of(tmp_path) as shop:
        result = shop.run_harness()
    assert not result.succeeded
    assert re.fullmatch(r"FAILED: pairing_verify .*\n\d+ passed, 1 failed", result.output)


@pytest.mark.parametrize(("language", "target"), [("go", "portable64"), long("go", DISPATCH), long("rust", DISPATCH)])
def test_the_claims_cover_both_groups(tmp_path, monkeypatch, language, target):
    need_language(language)
    need_linker_for(X86)
    keeping_go_cache(monkeypatch)
    written(tmp_path, SPECS["bls"], target, language)
    edited = "g2/low/wipe.go" if language == "go" else "src/g2/low.rs"
    (tmp_path / edited).write_text(
        f"{(tmp_path / edited).read_text()}const EDITED{': u8' * (language == 'rust')} = 1;\n"
    )
    claims, linked = folder_obligations(tmp_path, is_linked=True)

    def status_of(start):
        return attempt(next(each for each in claims if each.claim.startswith(start))).status

    starts = [f"{each} is constant-time" for each in ("mul", "g2_mul", "gt_pow", "bls_sign")]
    starts += ["fe_mul computes", "in G2, fe_mul computes"] * (target == DISPATCH)
    assert [*map(status_of, starts)] == [Status.PROVED] * len(starts)
    assert status_of(f"{edited} is the generated code") is Status.REFUTED
    assert linked.left_out["constant-time"] == []


@KINDS
def test_the_python_package_passes_its_tests(tmp_path, name, target):
    build_python(write(tmp_path, files_of(SPECS[name], target)))
    for file in ("test_bindings.py", "test_g2.py"):
        output = run(sys.executable, "-Xdev", f"python/tests/{file}", cwd=tmp_path, PYTHONPATH="python")
        assert re.fullmatch(r"\.+\n-+\nRan \d+ tests.*\n\nOK\n", output)


@KINDS
def test_the_bound_crate_passes_the_tests_of_the_native_one(tmp_path, name, target):
    write(tmp_path, files_of(SPECS[name], target))
    output = cargo("test", "--features=alloc", "--tests", cwd=tmp_path, cache=tmp_path / "target")
    assert len(re.findall(r"ok\. [1-9]\d* passed; 0 failed", output)) == 2
    assert "gt_is_a_group ... ok" in output
    assert "warning" not in output
