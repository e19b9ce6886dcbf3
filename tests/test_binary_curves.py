"""Curves over GF(2^m) and its quadratic tower."""

from collections import Counter
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from random import Random

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.emit.folder import install
from curvesmith.errors import SpecError
from curvesmith.fields.binary import kernels
from curvesmith.fields.binary.linear_maps import LinearMaps
from curvesmith.ir import bits, interpreter
from curvesmith.ir.word import Code
from curvesmith.models.counts import operation_counts
from curvesmith.plan.reference import reference_library
from curvesmith_verify.reference.binary import BinaryField, conjugates
from curvesmith_verify.smt.carryless import prove_carryless_step
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Status
from support import (
    HOST,
    SharedLibrary,
    assert_harness_passes,
    assert_known_answers,
    compile_sources,
    curve_of,
    every_binary_target,
    long,
    need_cpu_for,
    need_program,
    plan_of,
    shipped_files,
    shipped_plan,
    spec_text,
    write_library,
)

TOY = spec_text("toy-binary-gls2")
GLS_FIELD = 2**127 + 2**63 + 1


def binary_spec(polynomial, a, b, tower=False):
    extension = ", extension: u^2 + u + 1" * tower
    curve = f"{{model: binary-weierstrass, a: {a}, b: {b}}}"
    return f"field: {{polynomial: {polynomial}{extension}}}\ncurve: {curve}\ninsecure: true\n"


def assert_proved(plan):
    verdicts = [each.attempt() for each in plan_obligations(plan)]
    assert [each for each in verdicts if each.status is not Status.PROVED] == []


@every_binary_target
@pytest.mark.parametrize("name", ["gls254", "gls254-sparse"])
@pytest.mark.sampled(4)
def test_known_answers_and_proofs(tmp_path, name, target):
    need_cpu_for(target)
    compile_sources(shipped_plan(name, target), tmp_path)
    assert_known_answers(tmp_path, shipped_plan(name, target), name)
    assert_proved(shipped_plan(name, target))


@pytest.mark.parametrize(
    ("target", "compiler"), [("x86_64-vpclmul", "clang"), long("x86_64-adx", "gcc"), long("portable64", "gcc")]
)
@pytest.mark.xdist_group("gls254")
@pytest.mark.slow
def test_the_harness_without_a_warning(tmp_path, target, compiler):
    need_program(compiler)
    need_cpu_for(target)
    install(tmp_path, shipped_files("gls254", target))
    assert_harness_passes(tmp_path, f"CC={compiler}", flags="-O2 -Wpedantic -Wshadow")


@pytest.mark.parametrize(
    ("target", "choices"),
    [
        ("x86_64-vpclmul", "method: regular\nwindow: 3\nvartime_method: halving\nparallel_method: halving"),
        ("x86_64-vpclmul", "method: sac\nwindow: 2\ncoordinates: lopez-dahab\nvartime_method: jsf\nfeatures: [eac]"),
        ("x86_64-adx", "method: sac\nwindow: 2\nvartime_method: sliding\nparallel_method: subscalars"),
        ("x86_64-adx", "method: regular\nwindow: 2\nendomorphisms: none\nvartime_method: halving"),
    ],
)
@pytest.mark.sampled(2)
@pytest.mark.slow
def test_every_scalar_of_the_toy_curve(tmp_path, target, choices):
    need_cpu_for(target)
    assert assert_harness_passes(write_library(plan_of(TOY + choices, target), tmp_path)) > 2 << 16


@pytest.mark.parametrize(
    ("target", "polynomial", "a", "b", "tower", "dimension"),
    [
        ("x86_64-vpclmul", "z^67 + z^5 + z^2 + z + 1", "u", "z^3 + z + 1", True, 2),
        ("x86_64-adx", "z^47 + z^42 + 1", "z + u", "0x1234567", True, 2),
        ("portable64", "z^47 + z^42 + 1", "z + u", "0x1234567", True, 2),
        ("portable64", "z^29 + z^2 + 1", "u", "z + u", True, 1),
        ("x86_64-vpclmul", "z^64 + z^4 + z^3 + z + 1", "z^61", "0xabcdef", False, 1),
        ("portable64", "z^129 + z^5 + 1", "1", "z^5 + 1", False, 1),
    ],
)
@pytest.mark.sampled(2)
@pytest.mark.slow
def test_a_curve_from_its_field_and_coefficients(tmp_path, target, polynomial, a, b, tower, dimension):
    need_cpu_for(target)
    if not find_spec("cypari"):
        pytest.skip("needs the package cypari")
    plan = plan_of(binary_spec(polynomial, a, b, tower), target)
    assert plan.curve.splitting.dimension == dimension
    assert_harness_passes(write_library(plan, tmp_path))
    assert_proved(plan)


@pytest.mark.parametrize(
    "text",
    [
        binary_spec("z^3 + z + 1", 1, 1),
        binary_spec("z^2 + z + 1", "z", "z"),
        binary_spec("z^7 + z + 1", "u", "z + 1", tower=True),
    ],
    ids=["order 7", "order 3", "a map and its negative"],
)
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_the_smallest_groups(tmp_path, text):
    assert_harness_passes(write_library(plan_of(text + "vartime_method: wnaf", HOST), tmp_path))


def test_a_koblitz_curve_is_counted_by_formula():
    stated = spec_text("K-233")
    text = "".join(line for line in stated.splitlines(True) if not line.startswith(("  order", "  cofactor")))
    assert (curve_of(text).order, curve_of(text).cofactor) == (curve_of(stated).order, 4)


@pytest.mark.parametrize("coordinates", ["lambda", "lopez-dahab"])
@pytest.mark.parametrize(("a", "cofactor"), [(1, 2), (0, 4), (0, 8), (1, 6)])
@pytest.mark.sampled(4)
def test_every_point_of_a_tiny_curve(tmp_path, a, cofactor, coordinates):
    def has_cofactor(text):
        try:
            return curve_of(text).cofactor == cofactor
        except SpecError:
            return False

    text = next(filter(has_cofactor, (binary_spec("z^7 + z + 1", a, hex(b)) for b in range(1, 128))))
    plan = plan_of(f"{text}coordinates: {coordinates}", HOST)
    assert_harness_passes(write_library(plan, tmp_path), "all")
    library, reference = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    lifts = list(filter(None, (reference.curve.lift(reference.curve.field(x)) for x in range(128))))
    points = {*lifts, *map(reference.curve.negate, lifts)}
    subgroup = {reference.mul(reference.generator, k) for k in range(1, reference.order)}
    assert len(points) == reference.order * cofactor - 1
    assert {point for point in points if library.decodes(reference.encode(point))} == subgroup
    for point in points:
        shared = reference.curve.multiply(3 * cofactor, point)
        assert library.ecdh(3, reference.encode(point)) == (shared and shared[0].encode())


@pytest.mark.parametrize(
    ("name", "coordinates", "routine", "expected"),
    [
        ("gls254", "lambda", "point_add_distinct", {"M": 11, "S": 2}),
        ("gls254", "lambda", "point_add_entry", {"M": 8, "S": 2}),
        ("B-283", "lambda", "point_double", {"M": 4, "S": 4, "m_a": 1}),
        # The paper's formula has both a Z^2 and (a + 1) Z, though its table counts one of them.
        ("gls254", "lambda", "point_double", {"M": 3, "S": 4, "m_a": 2, "m_a2_plus_b": 1}),
        ("gls254", "lambda", "point_double_add_entry", {"M": 10, "S": 6, "m_a": 1}),
        ("gls254", "lambda", "point_double_add_entries", {"M": 17, "S": 8, "m_a": 1}),
        ("gls254", "lopez-dahab", "point_add_distinct", {"M": 13, "S": 4}),
        ("gls254", "lopez-dahab", "point_add_entry", {"M": 8, "S": 5, "m_a": 1}),
        ("gls254", "lopez-dahab", "point_double", {"M": 3, "S": 5, "m_a": 1, "m_b": 1}),
    ],
)
def test_operation_counts_are_the_papers(name, coordinates, routine, expected):
    group = plan_of(f"{spec_text(name)}coordinates: {coordinates}").group
    assert operation_counts(group.formulas[routine], group.constants) == Counter(expected)


def test_the_double_with_both_sum_and_difference():
    plan = shipped_plan("gls254", "x86_64-adx")
    routine = next(each for each in plan.routines if each.name == "point_double_add_both")
    library = reference_library(plan.curve)
    field, z = library.curve.field, library.curve.field.random(Random(0))
    (x, y), (s, t) = library.mul(library.generator, 5), library.mul(library.generator, 3)
    inputs = [c for each in (x * z, (x + y / x) * z, z, s, s + t / s) for c in each.coefficients]
    stored = interpreter.run(routine, inputs).stored
    for start, k in ((0, 13), (6, 7)):
        big_x, big_l, big_z = (field(*stored[i : i + 2]) for i in range(start, start + 6, 2))
        x, y = library.mul(library.generator, k)
        assert (big_x / big_z, big_l / big_z) == (x, x + y / x)


def test_a_square_has_the_papers_shorter_reduction():
    product, square = (kernels.reduction(GLS_FIELD, mask, 128) for mask in (2**255 - 1, bits.spread(2**128 - 1)))
    assert (len(product.kernel.ops), len(square.kernel.ops)) == (8, 6)


def test_the_half_trace_is_the_sum_of_fourth_powers():
    polynomial = 2**31 + 2**3 + 1
    field, rows = BinaryField(polynomial), LinearMaps(polynomial, 64).half_trace
    assert rows == [sum(conjugates(field(1 << i))[::2], field(0)).coefficients[0] for i in range(64)]


@pytest.mark.parametrize("target", ["x86_64-vpclmul", "x86_64-adx"])
def test_a_fault_in_any_operation_is_refused(target):
    routines = [each for each in shipped_plan("gls254", target).routines if each.name in ("fe_mul", "fe_square")]
    mutants = 0
    for step in {step.kernel: step for routine in routines for step in routine.steps()}.values():
        for position, op in enumerate(step.kernel.ops):
            faulty = op._replace(amount=op.amount ^ (3 if op.code is Code.SHUFFLE else 1))
            if op.code is Code.XOR:
                faulty = op._replace(args=(op.args[0], 0))
            elif op.code is Code.CLMUL and step.kernel.name != "square":
                faulty = op._replace(args=(op.args[0], op.args[0]))
            ops = (*step.kernel.ops[:position], faulty, *step.kernel.ops[position + 1 :])
            mutant = replace(step, kernel=replace(step.kernel, ops=ops))
            assert Obligation("", "", partial(prove_carryless_step, mutant)).attempt().status is Status.REFUTED
            mutants += 1
    assert mutants > 20


def test_a_squares_reduction_is_not_proved_for_products():
    routine = next(each for each in shipped_plan("gls254", "x86_64-adx").routines if each.name == "fe_square")
    step = next(each for each in routine.steps() if each.kernel.name == "reduce_square")
    wider = replace(step, operands=(replace(step.operands[0], max=step.operands[0].max | 1 << 191),))
    assert Obligation("", "", partial(prove_carryless_step, wider)).attempt().status is not Status.PROVED


def test_the_gls_map_can_be_stated():
    curve = curve_of(TOY + "endomorphisms:\n  - {x: frob(x), y: frob(y) + u*frob(x)}")
    assert curve.splitting.eigenvalues == curve_of(TOY).splitting.eigenvalues


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (binary_spec("z^8 + z + 1", 1, 1), "field.polynomial: the polynomial is reducible"),
        (binary_spec("z^7 + z^6 + z^5 + z^4 + z^2 + z + 1", 1, 1), "a trinomial or a pentanomial"),
        (binary_spec("z^607 + z^105 + 1", 1, 1), "limit of 571"),
        (binary_spec("z^6 + z + 1", "u", 1, tower=True), r"field.extension: u\^2 \+ u \+ 1 is reducible"),
        (binary_spec("z^7 + z + 1", 1, 0), "curve.b: b = 0 gives a singular curve"),
        (TOY.replace("binary-weierstrass", "weierstrass"), "curve.model: binary-weierstrass goes with"),
        (TOY + "endomorphisms: [{x: frob(x), y: frob(y)}]", "not the curve's GLS map"),
        (TOY + "coordinates: jacobian", "need a field of odd characteristic"),
        (TOY + "coordinates: lopez-dahab\nvartime_method: halving", "needs `coordinates: lambda`"),
        (spec_text("K-233") + "vartime_method: halving", "halving needs an `a` of trace 1"),
        (spec_text("secp256k1") + "vartime_method: halving", "halving needs a binary curve"),
    ],
    ids=range(11),
)
def test_refusals(text, message):
    with pytest.raises(SpecError, match=message):
        plan_of(text)
