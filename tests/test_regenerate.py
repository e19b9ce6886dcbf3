"""tools/regenerate.py, on one toy curve."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256

import pytest

import regenerate
from curvesmith.emit.sources import source_files
from curvesmith.spec.document import shipped_specs
from curvesmith.targets.registry import TARGETS
from regenerate import HASHES, LEAN, REFUSED, Scope
from support import contents, plan_of, shipped_plan, spec_text

TOY = "toy-w-glv2"
pytestmark = pytest.mark.xdist_group("regenerate")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    scope = Scope(tmp_path_factory.mktemp("regenerate") / "generated", {TOY: "portable64"}, [TOY], ["portable64"])
    assert regenerate.main(["--jobs", "1"], scope) == 0
    return scope


@pytest.fixture
def scope(written, tmp_path):
    return replace(written, folder=shutil.copytree(written.folder, tmp_path / "generated"))


@pytest.mark.slow
def test_it_writes_a_library_and_the_hash_of_its_sources(scope):
    files = source_files(shipped_plan(TOY, "portable64"))
    expected = sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()
    assert json.loads((scope.folder / HASHES).read_text()) == {TOY: {"portable64": expected}}
    lean = source_files(plan_of(f"name: {TOY}\n{spec_text(TOY)}{LEAN}"))
    assert all((scope.folder / TOY / path).read_text() == text for path, text in lean.items())
    assert (scope.folder / TOY / "Makefile").is_file()
    assert regenerate.main(["--check", "--jobs", "1"], replace(scope, libraries={})) == 0


def test_check_names_every_kind_of_drift_and_writes_nothing(scope, capsys):
    (scope.folder / TOY / "Makefile").write_text("edited")
    (scope.folder / HASHES).write_text(json.dumps({TOY: {"portable64": "0"}, "gone": {"portable64": REFUSED}}))
    before = contents(scope.folder)
    wider = replace(scope, targets=["portable64", "x86_64-adx"])
    assert regenerate.main(["--check", "--sample", "--jobs", "1"], wider) == 1
    assert capsys.readouterr().err.partition("`make regenerate`:\n")[2].splitlines() == [
        f"  {TOY}/Makefile differs",
        f"  {HASHES}: gone on portable64 is no longer shipped",
        f"  {HASHES}: {TOY} on portable64 differs",
        f"  {HASHES}: {TOY} on x86_64-adx is missing",
    ]
    assert contents(scope.folder) == before


@pytest.mark.long
def test_a_recorded_hash_is_compiled_and_tested(scope, capsys, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O1")
    assert regenerate.main(["--test", "--jobs", "1"], scope) == 0
    assert capsys.readouterr().out == "1 recorded libraries compile and pass their harness\n"
    assert regenerate.harness_fault(TOY, "portable64", "0").startswith("differs")
    monkeypatch.setenv("CFLAGS", "-Dmemcpy=missing")
    assert "does not compile" in regenerate.harness_fault(TOY, "portable64", regenerate.source_hash(TOY, "portable64"))


@pytest.mark.parametrize("text", [None, "<<<<<<< HEAD", "[]", '{"a": 1}'])
def test_check_explains_a_missing_or_damaged_table(scope, capsys, text):
    (scope.folder / HASHES).unlink()
    if text:
        (scope.folder / HASHES).write_text(text)
    assert regenerate.main(["--check"], scope) == 1
    assert HASHES in capsys.readouterr().err


def test_a_refused_combination_is_recorded_but_a_refused_library_is_an_error(tmp_path, capsys):
    scope = Scope(tmp_path, {TOY: "z80"}, [TOY], ["z80"])
    assert regenerate.main(["--jobs", "1"], scope) == 2
    assert f"error: {TOY} on z80: there is no target" in capsys.readouterr().err
    assert contents(tmp_path) == {}
    assert regenerate.main(["--jobs", "1"], replace(scope, libraries={})) == 0
    assert json.loads((tmp_path / HASHES).read_text()) == {TOY: {"z80": REFUSED}}


@pytest.mark.parametrize(("specs", "targets"), [("abcdefg", "xyz"), ("ab", "vwxyz")])
def test_the_sample_covers_each_spec_and_target_with_real_code(tmp_path, specs, targets):
    chosen = regenerate.sample(Scope(tmp_path, {}, specs, targets), {("a", "x"): REFUSED, ("a", "v"): REFUSED})
    assert {spec for spec, _ in chosen} == set(specs)
    assert {target for _, target in chosen} == set(targets)
    assert not {("a", "x"), ("a", "v")} & set(chosen)
    assert len(chosen) < len(specs) + len(targets)


@pytest.mark.parametrize("arguments", [["--sample"], ["--test", "--check"], ["--jobs", "0"]])
def test_bad_options_are_refused(tmp_path, arguments):
    with pytest.raises(SystemExit, match="2"):
        regenerate.main(arguments, Scope(tmp_path, {}, [], []))


def test_the_whole_libraries_are_of_shipped_specs_and_known_targets():
    assert set(regenerate.LIBRARIES) <= set(shipped_specs())
    assert set(regenerate.LIBRARIES.values()) <= set(TARGETS)
