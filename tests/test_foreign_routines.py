"""`verify --object` proves what compilers make of several kinds of arithmetic, and finds their layouts."""

import re
import shlex
from collections import Counter
from random import Random

import pytest

from curvesmith.claims.foreign.checking import layout_options
from curvesmith.errors import InputError
from curvesmith_verify.foreign.files.loading import Source
from curvesmith_verify.foreign.running import machine
from curvesmith_verify.smt.verdict import Status
from routine_support import BINARY, COMPILERS, FIXTURES, ORDER, assert_proved, check, compiled, verdicts
from routines.mutating import EQUIVALENT, faults, outcome
from support import ROOT, curvesmith, long

# With the source, the field, the operation, and the layout on a CPU of 64 bits.
ROUTINES = {
    "mul": ("montgomery", ORDER, "mul", "--word-bits 64 --limbs 4 --montgomery --arguments r,a,b,p,n0"),
    "add": ("montgomery", ORDER, "add", "--word-bits 64 --limbs 4 --arguments r,a,b,p"),
    "sub": ("montgomery", ORDER, "sub", "--word-bits 64 --limbs 4 --arguments r,a,b,p"),
    "negate": ("montgomery", ORDER, "negate", "--word-bits 64 --limbs 4 --arguments r,a,p"),
    "normalize": ("montgomery", ORDER, "normalize", "--word-bits 64 --limbs 4 --arguments r=a,p"),
    "mixed": ("limbs", "2^127 - 1", "mul", "--word-bits 32 --limbs 5 --limb-bits 26,25,26,25,25 --arguments r,a,b"),
    "with_signs": ("limbs", "2^130 - 5", "mul", "--word-bits 32 --limbs 5 --limb-bits 26 --signed --arguments r,a,b"),
    "karatsuba": ("ideas", "2^127 - 1", "mul", "--word-bits 64 --limbs 2 --arguments r,a,b"),
    "barrett": ("ideas", "2^61 + 15", "mul", "--word-bits 64 --limbs 1 --arguments r,a,b"),
    "branching": ("ideas", "2^64 - 2^32 + 1", "mul", "--word-bits 64 --limbs 1 --arguments r,a,b"),
    "wide_signs": ("ideas", "2^130 - 5", "mul", "--word-bits 64 --limbs 3 --limb-bits 44,43,43 --arguments r,a,b"),
    "by_table": ("binary", BINARY, "square", "--word-bits 64 --limbs 2 --arguments r,a"),
    "by_instruction": ("binary", BINARY, "mul", "--word-bits 64 --limbs 2 --arguments r,a,b"),
    "reduce": ("binary", BINARY, "reduce", "--word-bits 64 --limbs 2 --arguments r,a"),
    "by_masks": ("binary", BINARY, "mul", "--word-bits 64 --limbs 2 --arguments r,a,b"),
    "by_gaps": ("binary", BINARY, "mul", "--word-bits 64 --limbs 2 --arguments r,a,b"),
    "to_bytes": ("limbs", "2^130 - 5", "normalize", "--word-bits 32 --limbs 5 --limb-bits 26 --packed --arguments r,a"),
}
LEAKING = {"sub": "a branch", "normalize": "a branch", "branching": "a branch", "by_table": "an address"}
USUAL = {
    *((each, "x86-64") for each in [*ROUTINES][:-3]),
    *((each, "AArch64") for each in ("add", "with_signs", "karatsuba")),
    *((each, "Cortex-M4") for each in ("sub", "mixed", "reduce")),
    ("negate", "x86-64 clang"),
    ("negate", "Cortex-M0"),
}


def cases():
    for symbol, (source, *_) in ROUTINES.items():
        for compiler in COMPILERS:
            is_missing = (source == "ideas" and "Cortex" in compiler) or ("instr" in symbol and "x86" not in compiler)
            if (symbol, compiler) in USUAL:
                yield symbol, compiler
            elif not is_missing and compiler != "Cortex-M0":  # whose long products are in the compiler's library
                yield long(symbol, compiler)


@pytest.mark.parametrize(("symbol", "compiler"), [*cases()])
@pytest.mark.sampled(2)
def test_the_layout_is_found_and_every_claim_is_proved(tmp_path, symbol, compiler):
    source, field, operation, layout = ROUTINES[symbol]
    found = check(compiled(tmp_path, source, compiler), symbol, field, operation, infer=True)
    assert [each.detail for claim, _ in found.choices[0] if not (each := claim.attempt()).passes] == []
    widest, leak = found.findings.contracts[-1], found.findings.leak
    if "Cortex" not in compiler:
        is_returned = symbol == "with_signs" and "AArch64" in compiler
        assert layout_options(widest) == (layout.replace("r,a,b", "return,a,b") if is_returned else layout)
    assert not leak if symbol not in LEAKING else f"{LEAKING[symbol]} depends on an operand" in leak
    assert operation != "normalize" or widest.inputs.most != widest.modulus - 1


@pytest.mark.parametrize(
    ("compiler", "options"),
    [
        ("x86-64", "-O0 -fstack-protector-all -fcf-protection"),
        ("x86-64", "-O3 -mavx2 -mstackrealign -mpreferred-stack-boundary=5"),
        ("AArch64", "-O1 -fstack-protector-all -fPIC -ffunction-sections"),
        ("Cortex-M4", "-Os -fstack-protector-all -ffunction-sections -mlong-calls -mslow-flash-data"),
    ],
)
def test_frames_canaries_and_calls(tmp_path, compiler, options):
    file = compiled(tmp_path, "montgomery", compiler, "-DBYTES=16", *options.split())
    assert_proved(file, "mul", "2^128 - 159", "mul", montgomery=True, arguments="r,a,b,p,n0", constant_time=True)


def test_the_printed_layout_states_the_routine(tmp_path):
    _, field, operation, layout = ROUTINES["with_signs"]
    usual = ["verify", "--object", compiled(tmp_path, "limbs"), "--symbol", "with_signs", "--field", field]
    found = curvesmith(*usual, "--op", operation, "--infer")
    assert found.returncode == 0 and layout in found.stdout
    assert "Feeds back     yes" in found.stdout and "Constant time  yes" in found.stdout
    assert curvesmith(*usual, "--op", operation, *shlex.split(layout)).returncode == 0


def test_the_widest_bound_is_near_the_true_one(tmp_path):
    arguments = compiled(tmp_path, "ideas"), "barrett", "2^61 + 15", "mul"
    assert check(*arguments, infer=True).findings.contracts[-1].inputs.most == 2**62 - 1
    [verdict] = verdicts(*arguments, input_max="2^63 - 1", output_max="p - 1")
    assert verdict.status is Status.REFUTED


DISPATCHING = """
#include "%s"
extern unsigned features;
void chosen(word *r, const word *a, const word *b)
{
    if (features & 256) { karatsuba(r, a, b); } else { karatsuba(r, b, a); r[0] ^= WRONG; }
}
void squaring(word *r, const word *a, const word *b) { karatsuba(r, a, b); if (a == b) { r[0] ^= WRONG; } }
void trapping(word *r, const word *a, const word *b)
{
    if (a[1] >> (63 - WRONG)) { __builtin_trap(); }
    karatsuba(r, a, b);
}
"""


@pytest.mark.parametrize(
    ("symbol", "status", "detail"),
    [
        ("chosen", Status.REFUTED, "where the branch at"),
        ("squaring", Status.REFUTED, "the result is wrong"),
        ("trapping", Status.UNKNOWN, "it stops the program; that happens for"),
    ],
)
def test_every_path_counts(tmp_path, symbol, status, detail):
    source = DISPATCHING % (FIXTURES / "ideas.c")
    arguments, bound = (symbol, "2^127 - 1", "mul"), {"input_max": "2^127 - 1"}
    assert_proved(compiled(tmp_path, source, "x86-64", "-DWRONG=0"), *arguments, **bound)
    [verdict] = verdicts(compiled(tmp_path, source, "x86-64", "-DWRONG=1"), *arguments, **bound)
    assert verdict.status is status and detail in verdict.detail


COPY = "mov (%rsi), %rax; mov %rax, (%rdi)"


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        (f"{COPY}; ret", ""),
        (f"{COPY}; xor %ebx, %ebx; ret", "does not preserve rbx"),
        (f"{COPY}; mov %rax, 8(%rdi); ret", "writes byte 8 of r, which has 8 bytes"),
        (f"{COPY}; mov %rax, (%rsi); ret", "writes byte 0 of a, which it may not"),
        (f"{COPY}; mov 8(%rsi), %rax; ret", "reads byte 8 of a"),
        (f"{COPY}; mov %rax, 8(%rsp); ret", "writes byte 0 of the stack"),
        (f"{COPY}; add %rcx, (%rdi); ret", "depends on rcx, which is no operand"),
        (f"{COPY}; mov %rdi, (%rdi); ret", "depends on the address of r"),
        (f"{COPY}; movaps %xmm0, -16(%rsp); ret", "to be a multiple of 16"),
        (f"{COPY}; fsqrt; ret", "`fsqrt` at 0x8100006 (f+0x6): it is not modelled"),
        (f"{COPY}; call elsewhere; ret", "it calls elsewhere"),
        (f"{COPY}; 1: dec %rdx; jnz 1b; ret", "the count of this loop is not fixed"),
        (f"{COPY}; mov 0, %rax; ret", "reads outside the file's data"),
        (f"{COPY}; mov %rax, -136(%rsp); ret", "below the stack pointer"),
        (f"{COPY}; .weak w; cmpq $0, w@GOTPCREL(%rip); jne 1f; incq (%rdi); 1: ret", "f+0x6"),
        ("mov $8, %edx; mov $4, %ecx; jmp __memcpy_chk", "may pass the object's size"),
        (f"{COPY}; cmpl $2, n(%rip); jb 1f; cmpl $1, n(%rip); jae 1f; incq (%rdi); 1: ret", "cannot tell if that"),
        (f"{COPY}; cmpl $0, n(%rip); jne 1f; incq (%rdi); 1: ret; .data; n: .long 1", "cannot tell if that"),
        ("ret", "does not write byte 0"),
        (f"{COPY}; popcnt %rax, %rcx; shr $7, %rcx; add %rcx, (%rdi); ret", "`popcnt rcx, rax` at 0x8100006"),
    ],
)
def test_what_stops_a_proof_is_named(tmp_path, text, detail):
    file = compiled(tmp_path, f".globl f; f: {text}\n", "x86-64", "-xassembler")
    [verdict] = verdicts(file, "f", "2^61 - 1", "normalize", input_max="p - 1")
    assert verdict.status is (Status.UNKNOWN if detail else Status.PROVED) and detail in verdict.detail


def test_a_routine_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "MOST_INSTRUCTIONS", 500)
    for options in ({}, {"infer": True}):
        with pytest.raises(InputError, match="passes the limit of 500 instructions"):
            check(
                compiled(tmp_path, ".globl f; f: jmp f\n", "x86-64", "-xassembler"), "f", "2^61 - 1", "mul", **options
            )


def test_constant_time_can_be_a_claim(tmp_path):
    result, timing = verdicts(
        compiled(tmp_path, "montgomery"), "sub", ORDER, "sub", arguments="r,a,b,p", constant_time=True
    )
    assert result.passes and timing.status is Status.REFUTED and "(sub+0x" in timing.detail


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["x86-64", "AArch64", "Cortex-M4"])
@pytest.mark.sampled(3)
def test_mutants_are_refused_or_equivalent(tmp_path, compiler):
    file, rng = compiled(tmp_path, "montgomery", compiler, "-DBYTES=16"), Random(0)
    [[(_, contract)]] = check(file, "add", "2^128 - 159", "add", arguments="r,a,b,p").choices
    source, tally = Source(file.read_bytes(), "add"), Counter()
    for listed in faults(source, contract, rng):
        for _, planted in rng.sample(listed, min(4, len(listed))):
            with planted():
                tally[outcome(source, contract)] += 1
    assert tally.keys() <= {"refuted", "unknown", EQUIVALENT} and tally["refuted"] >= 2
    assert outcome(source, contract) == EQUIVALENT


def test_the_page_gives_the_size_of_the_trusted_code():
    texts = (each.read_text() for each in ROOT.glob("verify/curvesmith_verify/foreign/**/*.py"))
    lines = sum(bool(line) for text in texts if "This file is trusted" in text for line in text.splitlines())
    stated = re.search(r"of about ([\d,]+) lines", (ROOT / "docs/routines.md").read_text())[1]
    assert int(stated.replace(",", "")) == pytest.approx(lines, rel=0.1)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (f"imul (%rsi), %rcx; js 1f; 1: {COPY}; ret", {}),
        (f"cmp %rdi, %rsi; jne 1f; testb $1, (%rsi); jz 1f; nop; 1: {COPY}; ret", {"in_place": True}),
    ],
    ids=["a flag that the manual leaves open", "only in place"],
)
def test_a_hidden_leak_is_found(tmp_path, text, options):
    file = compiled(tmp_path, f".globl f; f: {text}\n", "x86-64", "-xassembler")
    *results, timing = verdicts(file, "f", "2^61 - 1", "normalize", input_max="p - 1", constant_time=True, **options)
    assert all(each.passes for each in results) and timing.status is Status.REFUTED


def test_a_form_that_is_ruled_out_is_not_inferred(tmp_path):
    file = compiled(tmp_path, "montgomery", "x86-64", "-DBYTES=16")
    options = {"infer": True, "arguments": "r,a,b,p,n0", "montgomery": False}
    assert not any(each.passes for each in verdicts(file, "mul", "2^128 - 159", "mul", **options))
