"""Faults that are planted in generated C, and then linked, are not proved."""

import pytest

from curvesmith.claims.build import generated_files
from curvesmith.claims.coverage import proved_exports
from curvesmith.claims.functions import function_claims
from curvesmith.emit.program import Program
from curvesmith.toolchain import workshop
from curvesmith_verify.linked.functions.theorems import EXPORTS
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.smt.verdict import Level
from linked_support import (
    CURVE,
    FIELD,
    X86,
    at_start,
    attempt,
    first_failure,
    in_one_process,
    library,
    need_linker_for,
)
from mutants.linked import PROCEDURE, ROUTINE, TABLE, Subject
from mutants.outcome import EQUIVALENT, MISSED
from support import long, need_program, plan_of

pytestmark = in_one_process

slow = pytest.mark.slow
MUL, MUL_BASE, ADD = "the internal point_mul", "the internal point_mul_base", "the internal point_add"
DECODE, SIGN = "the internal decode_point", "the internal ecdsa_signature"
WRONG = "its output is not shown to be right"
RARE_SCALAR = 'if (are_equal(k, (const uint8_t *)"0123456789", SCALAR_BYTES)) { point_double(r, r); }'


def verdicts(subject, *edits):
    """Of the one claim about this export or internal procedure."""
    built, export = library(), "ecdsa_sign" if subject == SIGN else "mul" if " " in subject else subject
    [claim] = (x for x in built.claims([export], built.link(export, *edits)) if x.claim.startswith(f"{subject} "))
    return [attempt(claim)]


def fault(name, subject, detail, file, pattern, new, marks=()):
    return pytest.param(subject, (file, pattern, new), detail, id=name, marks=marks)


FAULTS = [
    fault("wrong digit", MUL, "", "mul.c", r"window\) \^ \(TABLE_ENTRIES - 1\)", "@ ^ (window == 5)"),
    fault("skipped window", MUL, "", "mul.c", r"next_window\(total, &addends, window\)", "if (window != 1) @", slow),
    fault("incomplete last window", MUL, "point_add_entry", "mul.c", r"(?<=define COMPLETE_WINDOWS )1", "0"),
    fault("incomplete last step", MUL_BASE, "point_add_", "mul_base.c", r"(?<=define COMPLETE_STEPS )1", "0", slow),
    fault("no frame correction", MUL, "frames", "mul.c", r"leave_frame\(total, &m->frame\);", "(void)m;"),
    fault("rare scalar", MUL, WRONG, "mul.c", r"finish\(r, &m, is_identity\);", f"@ {RARE_SCALAR}", slow),
    fault("wrong table entry", MUL_BASE, "a constant is not", "base_table.c", r"0x[0-9a-f]+u", "@ ^ 2"),
    fault("swapped entries", MUL_BASE, "", "mul_base.c", r"\(index \^ mask_of\(negate\)\)", "(@ ^ 1)", slow),
    fault("no doubling of equal points", ADD, "", "group.c", r"point_select\(&total, same,", "if (0) @"),
    fault("no test of the equation", DECODE, "", "compress.c", r"!is_on_curve", "(0 && @)"),
    fault("no test of y's range", DECODE, "", "compress.c", r"has_x & has_y", "has_x | (0 & has_y)", slow),
    fault("range one too wide", "fe_decode", "too large", "field.c", r"LARGEST\[LIMBS\] = \{", "@1 + "),
    fault("any tag accepted", DECODE, "not shown", "compress.c", r" && in\[0\] == TAG_UNCOMPRESSED", "", slow),
    fault("wrong tag written", "point_encode", WRONG, "compress.c", r"out\[0\] = TAG_UNCOMPRESSED", "@ + 2"),
    fault("short mask in a header", "fe_select", "", "internal.h", r"opaque\(\(word\)0 - flag\)", "@ >> 1", slow),
    fault("short loop in a header", "keygen", "", "procedures.h", r"(?s)word are_zero\(.*?i < len", "@ - 1", slow),
    fault(
        "short divstep loop",
        "the internal residue_invert",
        "has had 3 batches, and not 4",
        "scalar.c",
        r"(?<=i < )4(?=; i\+\+\) \{\n *gcd_matrix)",
        "3",
    ),
    fault("wrong HMAC pad", SIGN, "", "ecdsa.c", "0x5c", "0x5d", slow),
    fault("wrong status", "keygen", "not shown to return -1", "keys.c", r"-(?=\(int\)are_zero)", ""),
    fault(
        "wrong when aliased",
        "fe_select",
        WRONG,
        "fe.c",
        r"fe_take_if\(\(word\)flag, &chosen, a\);",
        "*r = chosen; @",
    ),
    fault(
        "write past an output",
        "scalar_negate",
        "it writes outside",
        "scalar.c",
        *at_start("scalar_negate_body", "r[opaque(SCALAR_BYTES)] = 0;"),
    ),
    fault(
        "read past an input",
        DECODE,
        "it may read outside",
        "compress.c",
        *at_start("decode_point", "(void)*(const volatile uint8_t *)in;"),
        slow,
    ),
    fault(
        "write to an input",
        "scalar_negate",
        "it writes outside",
        "scalar.c",
        *at_start("scalar_negate_body", "*(volatile uint8_t *)a = a[0];"),
        slow,
    ),
]


@pytest.mark.parametrize(("subject", "edit", "detail"), FAULTS)
def test_a_fault_is_not_proved(subject, edit, detail):
    assert detail in first_failure(verdicts(subject, edit)).detail


def seam(name, subject, file, pattern, new):
    return pytest.param(subject, (file, pattern, new), id=name, marks=slow)


def in_negation(code):
    return "scalar_negate", "scalar.c", *at_start("scalar_negate_body", code)


SEAMS = [
    seam(
        "a term added to Z",
        "point_add",
        "api.c",
        r"    point_add\(r, p, q\);",
        "@ fe one; fe_set_one(&one); fe_add(&r->Z, &r->Z, &one);",
    ),
    seam(
        "ecdh is wrong where the output is the scalar",
        "ecdh",
        "api.c",
        r"    point_mul\(&t, &p, secret\);",
        "memset(out, 0, FIELD_BYTES); @",
    ),
    seam(
        "scalar_reduce is wrong in place",
        "scalar_reduce",
        "scalar.c",
        *at_start("scalar_reduce_body", "memset(r, 0, SCALAR_BYTES);"),
    ),
    seam(
        "success for the key 0",
        SIGN,
        "ecdsa.c",
        r"    start_nonces\(&source, &secret, &message\);",
        "@ if (has_no_key) { for (int i = 0; i < 9; i++) { next_v(&source); } return 0; }",
    ),
    seam(
        "a pointer to a table is cut to 32 bits",
        MUL_BASE,
        "mul_base.c",
        r"&COMB_TABLE\[block << \(TEETH - 1\)\]",
        "(const affine *)(uintptr_t)(uint32_t)opaque((uintptr_t)@)",
    ),
    seam(
        "wrong unless the caller is the prover",
        "fe_add",
        "fe.c",
        *at_start("small_fe_add", "if (opaque((uintptr_t)__builtin_return_address(0)) > 4096) { return; }"),
    ),
    seam(
        "an aligned load from bytes",
        "keygen",
        "keys.c",
        *at_start("keygen_body", '__asm__ volatile("movaps 1(%0), %%xmm0" : : "r"(seed) : "xmm0");'),
    ),
    seam(
        "a write far below the stack",
        *in_negation('__asm__ volatile("movb $0, -0x40000000(%rsp)");'),
    ),
    seam(
        "a read far above the stack",
        *in_negation('__asm__ volatile("cmpb $0, 0x40000000(%%rsp)" : : : "cc");'),
    ),
    seam(
        "a write to other data of the program",
        *in_negation("extern volatile char __bss_start[]; __bss_start[0] = 1;"),
    ),
]


@pytest.mark.parametrize(("subject", "edit"), SEAMS)
def test_a_fault_in_a_seam_is_not_proved(subject, edit):
    assert first_failure(verdicts(subject, edit)).detail


def assert_proved(built, exports):
    exports = [each for each in exports if each in EXPORTS and not EXPORTS[each].trusts_sums] + ["ecdsa_verify"]
    found = [*map(attempt, built.claims(exports, built.link("mul")))]
    assert [(each.claim, each.detail) for each in found if not each.passes] == []
    assert [each.claim.split()[0] for each in found if each.kind == "function"] == exports
    assert {each.kind for each in found} == {"function", "procedure"}
    assert built.plan.target.name != X86 or {each.level for each in found[:-1]} == {Level.OBJECT}


@pytest.mark.parametrize("subject", [MUL_BASE, "fe_select"])
def test_an_unedited_function_is_proved(subject):
    [verdict] = verdicts(subject)
    assert verdict.passes, verdict


@pytest.mark.parametrize(
    ("target", "compiler", "level"),
    [
        pytest.param(X86, "gcc", "-O2", marks=slow),
        long(X86, "clang", "-Os"),
        long(X86, "clang-19", "-O3"),
        long("aarch64", "gcc", "-O2"),
        long("aarch64", "clang-19", "-O2"),
    ],
)
def test_the_unedited_library_is_proved(target, compiler, level):
    built = library(target, compiler, level)
    exports = proved_exports(built.plan, built.module, load_code(built.link("mul")).program.machine)
    assert {"ecdh", "mul", "mul_base", "keygen", "ecdsa_sign", "point_decode"} < {*exports}
    assert_proved(built, exports)


@slow
def test_signing_is_proved_where_the_order_is_above_the_prime():
    built = library(
        spec="field: {prime: 2^79 + 2^70 - 1781}\ncurve: {model: weierstrass, a: 0, b: 3}\nfeatures: [ecdsa]"
    )
    assert built.plan.curve.order > built.plan.field.numbers.size
    [claim] = (x for x in built.claims(["ecdsa_sign"], built.link("ecdsa_sign")) if x.claim.startswith(SIGN))
    assert (verdict := attempt(claim)).passes, verdict


@slow
def test_the_square_root_of_a_field_alone_is_proved_under_gcc(monkeypatch):
    need_linker_for(X86)
    need_program("gcc")
    monkeypatch.setenv("CC", "gcc")
    monkeypatch.setenv("CFLAGS", "-O2")
    plan = plan_of(FIELD, X86)
    with workshop(generated_files(plan, {}), plan.target) as shop:
        binary = shop.link("small", ["small_fe_sqrt"])
    *_, claim = function_claims(plan, Program.of(plan).library.module, ["fe_sqrt"], binary)
    assert (verdict := attempt(claim)).passes, verdict


@slow
def test_a_sample_of_the_linked_mutants_is_refused():
    need_linker_for(X86)
    plan = plan_of(CURVE, X86)
    with workshop({}, plan.target) as shop:
        subject = Subject(plan, shop, ["mul_base"])
        table = load_code(subject.binary).symbol("small_internal_COMB_TABLE")
        assert subject.outcome(table, 0).result == EQUIVALENT
        assert subject.outcome(table, 1).result == "unknown"
        assert not subject.passes_harness(subject.changed(table, 1))
        outcomes = [*subject.sample(range(8))]
    assert {each.kind for each in outcomes} == {PROCEDURE, ROUTINE, TABLE}
    assert [each for each in outcomes if each.result == MISSED] == []
