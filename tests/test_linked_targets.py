"""The theorems through the lanes, through a library's choice of path, and on the stand-in for another CPU."""

import pytest

from curvesmith.claims.build import generated_files
from curvesmith.claims.functions import is_read_linked
from curvesmith.claims.linked import link_library
from curvesmith.emit.units import code_files
from curvesmith.toolchain import workshop
from curvesmith_verify.linked.binary.routines import prove_linked_routine
from curvesmith_verify.smt.verdict import Level, Status
from linked_support import (
    AVX512,
    CURVE,
    DISPATCH,
    PRIME_ORDER,
    VECTOR_TARGETS,
    X86,
    at_start,
    attempt,
    first_failure,
    library,
    need_linker_for,
)
from support import SMALL_CURVES, long, plan_of, spec_text

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("linked targets")]

SPEC = f"{PRIME_ORDER}features: [parallel]\n"
PACKED, FORWARDERS = "the internal point_mul_packed", "each call of a routine"


def verdict(target, subject, *edits):
    built, export = library(target, spec=SPEC), "mul" if " " in subject else subject
    [claim] = (x for x in built.claims([export], built.link(export, *edits)) if x.claim.startswith(f"{subject} "))
    return attempt(claim)


FAULTS = {
    "a sign is dropped": (
        AVX512,
        PACKED,
        "mul_packed.c",
        r"packed_point_negate\(&opposite, &seeds\[i\]\)",
        "opposite = *p",
    ),
    "another entry": (AVX512, PACKED, "mul_packed.c", r"packed_entry_lookup\(r, table, index", "@ ^ 1"),
    "a window twice": (AVX512, PACKED, "mul_packed.c", r"packed_point_window\([^;]*;", "@ if (window == 3) { @ }"),
    "a limb is changed": (
        AVX512,
        PACKED,
        "mul_packed.c",
        r"sum_windows\(&total, &m\);",
        "@ total.limbs[0][1][3] ^= 1;",
    ),
    "the identity keeps its zeros": (
        AVX512,
        PACKED,
        "mul_packed.c",
        r"point_select\(r, point_is_identity\(&q\)",
        "@ * 0",
    ),
    "another routine": (
        DISPATCH,
        FORWARDERS,
        "dispatch.c",
        r"\? small_adx_internal_fe_mul\b",
        "? small_adx_internal_fe_add",
    ),
    "other arguments": (DISPATCH, FORWARDERS, "dispatch.c", r"(?<=baseline_internal_fe_mul\)\(r, a, )b", "a"),
    "a changed path": (DISPATCH, FORWARDERS, "dispatch.c", *at_start("fe_mul", "chosen = 99;")),
    "no such path": (DISPATCH, "force_path", "dispatch.c", r"path < 0 \|\| path > best_path\(\)", "path < 0"),
    "another path": (DISPATCH, "path", "dispatch.c", r"return current_path\(\)", "@ & 1"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_not_proved(fault):
    target, subject, *edit = FAULTS[fault]
    assert first_failure([verdict(target, subject, edit)]).detail


@pytest.mark.parametrize("target", VECTOR_TARGETS)
def test_the_unedited_functions_are_proved(target):
    built = library(target, spec=SPEC)
    exports = ["mul", "mul_base", "ecdh", *["path", "force_path"] * (target == DISPATCH)]
    found = [*map(attempt, built.claims(exports, built.link("ecdh")))]
    assert [(each.claim, each.detail) for each in found if not each.passes] == []
    assert any(each.claim.startswith(PACKED) for each in found)
    assert target == DISPATCH or {each.level for each in found} == {Level.OBJECT}


@pytest.mark.parametrize("target", ["riscv64", long("riscv32"), long("cortex-m0")])
def test_the_theorems_hold_on_a_microcontroller(target):
    built = library(target)
    for export in ("fe_select", "scalar_invert", "ecdh"):
        found = map(attempt, built.claims([export], built.link(export)))
        assert [(each.claim, each.detail) for each in found if not each.passes] == []


def test_the_ladder_of_a_small_library_is_proved_and_needs_its_choices():
    built, ladder = library("cortex-m0", spec=f"{PRIME_ORDER}features: []\nmethod: ladder\n"), "the internal point_"

    def failures(*edits):
        claims = built.claims(["mul"], built.link("mul", *edits))
        chosen = [each for each in claims if each.claim.startswith((f"{ladder}add_different", f"{ladder}mul "))]
        assert len(chosen) == 2
        return [each.claim.split()[2] for each in chosen if not attempt(each).passes]

    assert failures() == []
    fault = "group.c", r"point_select\(total, point_is_identity\(q\), p, total\);", ""
    assert failures(fault) == ["point_add_different"]


def test_an_int_whose_sign_is_not_extended_is_not_proved_on_riscv64():
    """Its caller would compare the whole register."""
    built, wider = library("riscv64"), 'long wider(fe *, const uint8_t *) __asm__("small_fe_decode");\nlong wider('
    edits = ("fe.c", r"(?m)^int small_fe_decode\(", wider), ("fe.c", r"long wider\([^;]*return ", "@(uint32_t)")
    *_, claim = built.claims(["fe_decode"], built.link("fe_decode", *edits))
    assert "is not shown to return -1" in first_failure([attempt(claim)]).detail


def test_a_leak_in_a_task_is_refuted():
    built = library(spec=SPEC)
    assert built.timing("mul_parallel", built.link("mul_parallel")).passes
    leak = at_start("secret_share", "if (job->rows.limbs[0][0] == 77) { *(volatile size_t *)&job->dimension = 1; }")
    found = built.timing("mul_parallel", built.link("mul_parallel", ("parallel.c", *leak)))
    assert found.status is Status.REFUTED and "a branch depends on a secret" in found.detail


def function_claim(plan, name, old="", new=""):
    need_linker_for(X86)
    files, path = generated_files(plan, {}), f"src/{plan.prefix}_api.c"
    if old:
        assert old.encode() in files[path]
        files = files | {path: files[path].replace(old.encode(), new.encode())}
    with workshop(files, plan.target) as shop:
        claims = link_library(plan, shop, True).claims
    return next(each for each in claims if each.kind == "function" and each.claim.startswith(f"{name} "))


def test_the_procedures_of_another_cpu_are_proved_as_this_one_compiles_them():
    plan = plan_of(CURVE.replace("[]", "[msm]"), "wasm32")
    found = attempt(function_claim(plan, "ecdh"))
    assert (found.status, found.level) == (Status.PROVED, Level.PROCEDURES), found
    product = "point_mul(&t, &p, secret);"
    assert first_failure([attempt(function_claim(plan, "ecdh", product, "(void)secret;"))])
    stray = f"{product} plain_negate((void *)&p.Y, (const void *)&p);"  # which has no rule
    assert "without_a_rule" in first_failure([attempt(function_claim(plan, "ecdh", product, stray))]).detail


@pytest.mark.parametrize(
    ("text", "name"),
    [(spec_text("toy-w-glv2"), "ecdh"), ("field: {prime: 251}\n", "fe_reduce")],
    ids=["a toy order", "a field of one byte"],
)
def test_the_smallest_have_theorems_too(text, name):
    assert (found := attempt(function_claim(plan_of(text, X86), name))).passes, found


def test_xdh_base_is_proved_where_the_generator_is_not_the_base_point():
    curve = "field: {prime: 2^221 - 3}\ncurve: {model: montgomery, a: 117050, b: 1}\n"
    plan = plan_of(f"{curve}insecure: true\nbase_table: 512\nwide_table: 1 KB\nfeatures: [rfc7748]\n", X86)
    assert plan.curve.generator[0] != plan.curve.field(4)
    assert (found := attempt(function_claim(plan, "xdh_base"))).passes, found


@pytest.mark.long
def test_eddsa_is_proved_where_its_digest_has_132_bytes():
    order = 2**519 - 337554763258501705789107630418782636071904961214051226618635150085779108655765
    curve = f"{{model: twisted-edwards, a: 1, d: -376014, order: {order}, cofactor: 4}}"
    text = f"field: {{prime: 2^521 - 1}}\ncurve: {curve}\nbase_table: 2 KB\nwide_table: 2 KB\nfeatures: [eddsa]\n"
    assert (found := attempt(function_claim(plan_of(text, X86), "eddsa_sign"))).passes, found


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_tests_for_zero_of_a_binary_tower_are_proved_with_32_registers(compiler):
    built = library(AVX512, compiler, spec="extends: gls254\nfeatures: []\n")
    binary = built.link("point_equal")
    for routine in (each for each in built.plan.field_routines if each.returns is not None):
        prove_linked_routine(binary, f"small_internal_{routine.name}", routine)


def test_an_or_that_a_compiler_has_joined_with_a_mask_is_proved():
    built = library(AVX512, "clang", spec="extends: B-283\nfeatures: []\n")
    [routine] = (each for each in built.plan.field_routines if each.name == "point_equal")
    prove_linked_routine(built.link("point_equal"), "small_internal_point_equal", routine)


def test_the_portable_path_of_a_binary_field_is_proved_as_text():
    plan = plan_of(SMALL_CURVES["binary"], DISPATCH)
    is_linked = {each.path: is_read_linked(plan, each) for each in code_files(plan) if each.is_binary}
    assert [path for path, each in is_linked.items() if not each] == ["src/cs_test_baseline_carryless.c"]
