"""`verify` proves the assembly and the timing of what rustc and Go make, and refutes planted faults."""

import json
import re

import pytest

from curvesmith.claims.folder import folder_obligations
from curvesmith.errors import InputError
from curvesmith.native_toolchain import native_workshop
from curvesmith.pipeline import library_target, read_library
from curvesmith_verify.linked.go_frames import body_of
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.smt.verdict import NotProvedError, Status
from linked_support import CURVE, FIELD, X86, attempt, first_failure, need_linker_for
from native_support import DISPATCH, both_languages, keeping_go_cache, need_language, need_rust_target, written
from support import curvesmith, long, replace_once

pytestmark = pytest.mark.slow
BATCHES = CURVE.replace("features: []", "features: [batch]")


@pytest.fixture(autouse=True)
def toolchain(monkeypatch, language):
    need_language(language)
    need_linker_for(X86)
    keeping_go_cache(monkeypatch)


def linked(folder):
    manifest, files = read_library(folder)
    with native_workshop(manifest.language, manifest.prefix, files, library_target(manifest, files)) as shop:
        return shop.link()


def failure_in(folder, binary, claim):
    """Of a binary that was not made from the sources that are in the folder."""
    (path := folder / "binary").write_bytes(binary)
    return first_failure(attempt(x) for x in folder_obligations(folder, path)[0] if re.match(claim, x.claim))


@both_languages
@pytest.mark.parametrize(
    ("spec", "target"),
    [
        (FIELD, DISPATCH),
        long(CURVE, DISPATCH),
        long(CURVE, "portable64"),
        long(CURVE, "aarch64"),
        long(BATCHES, DISPATCH),
    ],
    ids=["field", "curve", "portable", "aarch64", "batches"],
)
@pytest.mark.sampled(2)
def test_all_is_proved(tmp_path, language, spec, target):
    if (language, target) == ("rust", "aarch64"):
        need_rust_target("aarch64-unknown-linux-gnu")
    result = curvesmith("verify", written(tmp_path, spec, target, language), "--json")
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr
    claims = {(x["kind"], x["claim"].split()[0], x["level"]) for x in json.loads(result.stdout)["claims"]}
    assert {("constant-time", "fe_invert", "object code"), ("function", "fe_invert", "procedures")} <= claims
    assert (("code", "fe_mul", "object code") in claims) == (target != "portable64")
    assert (("constant-time", "ecdh", "object code") in claims) == (spec != FIELD)


@pytest.mark.parametrize(
    ("language", "target", "path", "old", "new", "claim"),
    [
        ("rust", X86, "src/routines/assembly.s", r"(?s)(_fe_mul\n.*?)adc ", r"\1add ", "fe_mul computes"),
        ("go", X86, "low/assembly_amd64.s", r"(?s)(·feMulAsm.*?)ADCQ", r"\1ADDQ", "fe_mul computes"),
        ("go", X86, "low/assembly_amd64.s", r"(?s)(·feSubAsm.*?)b\+16", r"\1a+8", "fe_sub computes"),
        ("go", X86, "low/assembly_amd64.s", r"(?s)(·feIsZeroAsm.*?)AX, ret", r"\1CX, ret", "fe_is_zero computes"),
        ("go", "aarch64", "low/assembly_arm64.s", r"(?s)(·feMulAsm.*?)ADCS", r"\1ADDS", "fe_mul computes"),
        long(
            "go", "aarch64", "low/assembly_arm64.s", r"(?s)(·feMulAsm.*?)RET", r"\1MOVD R1, g\nRET", "fe_mul computes"
        ),
        long("go", DISPATCH, "low/lanes_amd64.s", r"(?s)(·feMul.*?)52HUQ", r"\g<1>52LUQ", r"fe_mul\w+ computes"),
        (
            *("rust", "portable64", "src/runtime/words.rs", r"opaque\(flag.wrapping_neg\(\)\)"),
            *("if flag == 1 { crate::memory::opaque(Word::MAX) } else { 0 }", r"fe_\w+ is constant-time"),
        ),
        (
            *("go", "portable64", "low/runtime.go", "return -flag"),
            *("if flag == 1 {\nkeep(nil)\n}\nreturn -flag", r"fe_\w+ is constant-time"),
        ),
    ],
)
def test_a_planted_fault_is_found_in_the_binary(tmp_path, language, target, path, old, new, claim):
    spec = FIELD.replace("2^127 - 1", "2^255 - 19") if "lanes" in path else FIELD
    file = written(tmp_path / "edited", spec, target, language) / path
    text, count = re.subn(old, new, file.read_text(), count=1)
    assert count
    file.write_text(text)
    failure = failure_in(written(tmp_path / "clean", spec, target, language), linked(tmp_path / "edited"), claim)
    assert "constant-time" not in claim or "a branch depends on a secret" in failure.detail


@pytest.mark.parametrize("language", ["go"])
def test_a_frame_that_is_not_left_as_it_was_made_is_refused(tmp_path, language):
    binary, symbol = linked(written(tmp_path, FIELD, X86, language)), "small/low.feMulAsm.abi0"
    body, program = body_of(binary, symbol, 3, returns=False), load_code(binary).program
    ending = program.code(body.end - 16, 16) + program.code(body.end, 16).partition(b"\xc3")[0] + b"\xc3"
    with pytest.raises(NotProvedError, match="does not give back its result and leave its frame"):
        body_of(binary.replace(ending + b"\xcc", ending[:-1] + b"\x58\xc3"), symbol, 3, returns=False)  # pop rax
    with pytest.raises(NotProvedError, match="does not give back its result"):
        body_of(binary, symbol, 3, returns=True)


@pytest.mark.parametrize(
    ("language", "edited", "added"),
    [("rust", "src/routines/portable.rs", "src/extra.rs"), ("go", "low/routines_portable.go", "low/extra_test.s")],
)
def test_sources_are_compared(tmp_path, language, edited, added):
    written(tmp_path, FIELD, "portable64", language)
    for path in (*tmp_path.rglob("*.rs"), *tmp_path.rglob("*.go")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    replace_once(tmp_path / edited, "[0]", "[1]")
    (tmp_path / added).touch()
    verdicts = [attempt(x) for x in folder_obligations(tmp_path, is_linked=False)[0] if x.kind == "source"]
    assert {each.claim.split()[0] for each in verdicts if each.status is Status.REFUTED} == {edited, added}
    with pytest.raises(InputError, match="it is not an ELF file"):
        folder_obligations(tmp_path, tmp_path / edited)
