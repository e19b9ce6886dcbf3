"""Faults in cofactors, roots, chains, tasks and binary fields are not proved, on small curves that have those."""

from dataclasses import replace

import pytest

from curvesmith.claims.code import code_obligations
from curvesmith.claims.coverage import proved_exports
from curvesmith.facts.group import group_facts
from curvesmith.pipeline import render_library
from curvesmith_verify.algebra.halving import prove_residues
from curvesmith_verify.linked.binary.forms import ZERO, Algebra, Form
from curvesmith_verify.linked.binary.routines import prove_linked_routine
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.smt.verdict import Level, NotProvedError
from linked_support import PRIME_ORDER, attempt, first_failure, library

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("linked curves")]

PLAIN = "features: []\n"
SPECS = {
    # The cofactor is 1659, and a relation among the images tells the subgroup.
    "relation": "field: {prime: 1208925819614629142211019}\n"
    f"curve: {{model: weierstrass, a: 0, b: 0xfb369cdeb3e60870e15c}}\n{PLAIN}",
    "residues": "field: {prime: 1160724177817666010036749}\n"
    f"curve: {{model: weierstrass, a: 0xe4bea4f8cbd80481f06c, b: 0}}\n{PLAIN}",
    "edwards": "field: {prime: 1267650600228229401494365758551}\n"
    f"curve: {{model: twisted-edwards, a: 0x73f575909703f4480cbb435cf, d: 0x8d757f296c066e6baca942880}}\n{PLAIN}",
    # Its map is void at the point of order 2.
    "kernel": "field: {prime: 767379412499124594290213869859}\n"
    f"curve: {{model: weierstrass, a: 0x2e8e0ac745820370a635758bd, b: 0x351f910bd3e4504712072d815}}\n{PLAIN}",
    "extension": "field: {prime: 1125899906787937, extension: w^2 + 0x5f2363316907*w + 0xd7fb6e1b8793}\n"
    "curve: {model: montgomery, a: 0x44b15e0eefd7 + 0x2cd9fca8f19da*w, b: 0x3fe1a5917b6f2 + 0x11d09c657d29a*w}\n"
    f"{PLAIN}",
    "binary": "field: {polynomial: z^83 + z^7 + z^4 + z^2 + 1}\n"
    f"curve: {{model: binary-weierstrass, a: 0, b: 1}}\n{PLAIN}",
    "features": f"{PRIME_ORDER}features: [eac, parallel]\n",
}


def verdict(kind, subject, *edits):
    built, export = library(spec=SPECS[kind]), "ecdh" if " " in subject else subject
    [claim] = (x for x in built.claims([export], built.link(export, *edits)) if x.claim.startswith(f"{subject} "))
    return attempt(claim)


def fault(name, kind, subject, *edit):
    return pytest.param(
        kind,
        subject if subject in ("ecdh", "eac_scalar", "mul_parallel") else f"the internal {subject}",
        edit,
        id=name,
    )


DECODE, IS_MEMBER, CLEAR = "decode_point", "is_in_subgroup", "clear_cofactor"
FAULTS = [
    fault("no test of the subgroup", "relation", DECODE, "compress.c", r"!is_member \|\|", "1 || @"),
    fault(
        "a relation that kills order 2",
        "kernel",
        IS_MEMBER,
        "subgroup.c",
        r"return point_is_identity",
        "point_double(&total, &total); @",
    ),
    fault("a wrong cofactor", "relation", CLEAR, "subgroup.c", r"(?<=ODD_PART\[12\] = \{1, )0", "1"),
    fault(
        "the odd part before the doublings",
        "edwards",
        CLEAR,
        "subgroup.c",
        r"double_often\(r, r\);",
        "point t; point_negate(&t, r); point_add(r, r, r); point_add(r, r, &t); @",
    ),
    fault("no clearing", "residues", "ecdh", "api.c", r"clear_cofactor\(\w+, \w+\);", ""),
    fault("a residue of 0 passes", "residues", DECODE, "subgroup.c", r"base_is_zero\(&residue_\)", "0"),
    fault("one trace of two", "binary", DECODE, "subgroup.c", r"return !fe_trace\(&t\)", "return 1"),
    fault("a trace without y", "binary", DECODE, "subgroup.c", r"fe_add\(&t, &t, y\);", "(void)y;"),
    fault("a short parity", "binary", "fe_trace", "linear.c", r"parity \^= parity >> 16;", ""),
    fault("a wrong half trace", "binary", "fe_solve_quadratic", "linear.c", r"0x[0-9a-f]{16}u", "@ ^ 4"),
    fault("a wrong root of z", "binary", "fe_sqrt", "power.c", r"(?s)ROOT_OF_Z = .*?0x[0-9a-f]+u", "@ ^ 1"),
    fault("a short matrix", "binary", "fe_invert", "carryless.c", r"start < STORED_BITS", "@ - 32"),
    fault(
        "the wrong root is taken", "extension", "quadratic_sqrt", "power.c", r"&direct, &swapped\)", "&direct, &direct)"
    ),
    fault(
        "every element has a root",
        "extension",
        "quadratic_sqrt",
        "power.c",
        r"(?s)(?<=is_plain\);)\s*return is_square",
        "return is_square | 1",
    ),
    fault("the sign is ignored", "extension", DECODE, "compress.c", r"fe_negate\(", "if (0) @"),
    fault("a step too few", "features", "eac_scalar", "eac.c", r"(?s)FIRST_RESIDUES;.*?i < EAC_CHAIN_BITS", "@ - 1"),
    fault("a step too many", "features", "point_chain", "eac.c", r"pair_step\(&state, &state, 1\);", "@ @"),
    fault(
        "an identity of another form",
        "features",
        "point_chain",
        "eac.c",
        r"fe_take_if\(is_identity, &state.VY[^;]*;",
        "",
    ),
    fault("a share from the wrong image", "features", "mul_parallel", "parallel.c", r"(?<=&job->p, )first", "0"),
    fault(
        "a race",
        "features",
        "mul_parallel",
        "parallel.c",
        r"first_image\(&start[^;]*;",
        "@ *(volatile size_t *)&job->dimension = 1;",
    ),
    fault("another pool", "features", "mul_parallel", "parallel.c", r"(?<=pool_run\()\w+", "NULL"),
    fault(
        "squares of two fields",
        "extension",
        "fe_sqrt",
        "power.c",
        r"return quadratic_sqrt\(r, a\);",
        "base s; fe n = {0}, t; fe_norm(&s, a); memcpy(&n, &s, sizeof s); "
        "if (base_sqrt(&s, &s) != quadratic_sqrt(&t, &n)) { return 1; } @",
    ),
]


@pytest.mark.parametrize(("kind", "subject", "edit"), FAULTS)
def test_a_fault_is_not_proved(kind, subject, edit):
    assert first_failure([verdict(kind, subject, edit)]).detail


@pytest.mark.parametrize("kind", SPECS)
@pytest.mark.sampled(2)
def test_the_unedited_functions_are_proved_as_object_code(kind):
    built = library(spec=SPECS[kind])
    wanted = {"ecdh", "point_decode", "fe_sqrt", "eac_mul", "eac_mul_x", "eac_ecdh", "eac_scalar", "mul_parallel"}
    exports = [each for each in proved_exports(built.plan, built.module, "EM_X86_64") if each in wanted]
    assert len(exports) == (8 if kind == "features" else 3)
    found = [*map(attempt, built.claims(exports, built.link("ecdh")))]
    assert [(each.claim, each.detail) for each in found if not each.passes] == []
    assert {each.level for each in found} == {Level.OBJECT}


def prove_routine(name, *edits):
    built = library(spec=SPECS["binary"])
    [routine] = (each for each in built.plan.field_routines if each.name == name)
    prove_linked_routine(built.link("ecdh", *edits), f"small_internal_{name}", routine)


@pytest.mark.parametrize(
    ("name", "pattern", "new"),
    [
        ("fe_mul", r"lane_clmul\((\w+\[0\]), 1,", "lane_clmul(a[0], 0,"),
        ("point_select", r"return lane_xor\(b, ", "return lane_xor(a, "),
        ("fe_is_zero", r"lane_and\(halves, lane_middle\(halves, halves\)\)", "halves"),
        ("fe_add", r"void fe_add\([^)]*\)\n\{", "@ *(volatile word *)r = 0;"),
    ],
)
def test_a_fault_in_a_compiled_routine_is_not_proved(name, pattern, new):
    """The last is wrong only in place."""
    with pytest.raises(NotProvedError, match="is not computed as the proved IR"):
        prove_routine(name, ("carryless.c", pattern, new))


def prove_sum_with_low_byte(operation):
    """The byte passes through eax, whose other bytes are left of the result's address."""
    steps = f"mov %k0, %%eax; mov (%0), %%al; {operation}, %%eax; mov %%al, (%0)"
    added = f'@ __asm__ volatile("{steps}" : : "r"(r) : "eax", "cc", "memory");'
    prove_routine("fe_add", ("carryless.c", r"void fe_add\([^)]*\)\n\{[\s\S]*?lane_store.*", added))


@pytest.mark.parametrize("operation", ["and $0x0f", "and $0xfe", "or $0x80", "xor $0x02"])
def test_a_byte_that_is_changed_beside_part_of_an_address_is_not_proved(operation):
    with pytest.raises(NotProvedError, match="is not computed as the proved IR"):
        prove_sum_with_low_byte(operation)


def test_a_byte_that_is_kept_beside_part_of_an_address_is_proved():
    prove_sum_with_low_byte("and $0xff")


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.sampled(2)
def test_each_compiled_routine_of_a_binary_field_is_proved(compiler):
    built = library(compiler=compiler, spec=SPECS["binary"])
    files = render_library(built.plan, ())
    claims = [x for x in code_obligations(built.plan, files, files, built.link("ecdh")) if "as it is linked" in x.claim]
    assert {each.claim.split()[0] for each in claims} == {each.name for each in built.plan.field_routines}
    assert [each.claim for each in map(attempt, claims) if not each.passes] == []


def test_residues_that_do_not_tell_the_subgroup_are_refuted():
    facts = group_facts(library(spec=SPECS["residues"]).plan)
    prove_residues(facts, 2)
    with pytest.raises(NotProvedError, match="do not tell the subgroup"):
        prove_residues(facts, 4)
    other = replace(facts.outer, coefficients={**facts.outer.coefficients, "b": (1,)})
    with pytest.raises(NotProvedError):
        prove_residues(replace(facts, outer=other), 2)


def test_a_mask_may_come_before_or_after_an_or():
    algebra = Algebra()
    a, b, mask = algebra.unknown("a", 64), algebra.unknown("b", 64), Form.of(2**63 - 1)

    def is_zero(form):
        return algebra.computed(Op.EQUAL, 1, 0, form, ZERO)

    late = is_zero(algebra.computed(Op.OR, 64, 0, a, b) & mask)
    assert late == is_zero(algebra.computed(Op.OR, 64, 0, a & mask, b & mask))
    assert late != is_zero(algebra.computed(Op.OR, 64, 0, a & mask, b))
