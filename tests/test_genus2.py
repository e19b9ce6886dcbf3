"""Jacobians of genus 2: their specs, their orders and maps, and every divisor of some tiny ones."""

import json
from itertools import product
from random import Random

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.derive.field import FiniteField
from curvesmith.derive.genus2.counting import count_divisors
from curvesmith.derive.genus2.jacobian import Jacobian
from curvesmith.emit.resolved_spec import resolved_spec
from curvesmith.errors import SpecError
from curvesmith.plan.reference import reference_library
from curvesmith.spec.document import read_spec
from curvesmith_verify.smt.verdict import Status
from support import (
    HOST,
    KNOWN_ANSWERS,
    SharedLibrary,
    assert_harness_passes,
    compile_sources,
    curve_of,
    curvesmith,
    long,
    outcome,
    plan_of,
    spec_text,
    write_library,
)

LEAN = "insecure: true\nfeatures: []\nbase_table: 0\nwide_table: 4 KB\n"


def spec(prime, f, extension="", more=""):
    return f"field:\n  prime: {prime}\n  extension: {extension}\ncurve:\n  model: genus2\n  f: {f}\n{more}{LEAN}"


def all_divisors(reference):
    """By trying every pair of polynomials, which owes nothing to the square roots that the models take."""
    elements = [reference.curve.field(c) for c in range(reference.curve.field.p)]
    return [each for size in (2, 4) for each in product(elements, repeat=size) if reference.curve.contains(each)]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (spec(41, "x^7 + x + 1"), "curve.f: degree 7 gives genus 3, which is not supported"),
        (spec(41, "x^8 + x + 1"), "genus 3"),
        (spec(41, "x^6 + x + 1"), "curve.f: a sextic f is not supported"),
        (spec(41, "x^3 + 7"), "an elliptic curve"),
        (spec(41, "41*x^5"), "no curve of genus 2"),
        (spec(41, "x^5"), "the curve is singular"),
        (spec(41, "(x - 1)^2 * (x^3 + 2)"), "the curve is singular"),
        (spec(41, "2*x^5 + 1"), "f must be monic"),
        (spec(41, "[1, 0, 0, 0, 0, 6]"), "lowest degree first"),
        (spec(41, "x^5 + 1/x"), "expected a polynomial in x"),
        (spec(41, "x^5 + y"), "unknown name `y`"),
        (spec(41, "{a: 1}"), "curve.f: expected a polynomial"),
        (spec(41, "x^5 + frob(x)"), "takes only constants"),
        (spec(41, ""), "curve.f: this key is required"),
        (spec(41, "x^5 + 6").replace("genus2", "genus 3"), "genus 3 is not supported"),
        (spec(41, "x^5 + 6", more="  b: 1\n"), "has no `b`"),
        (spec(13, "x^5 + w", "w^4 - 2"), "offered over F_p and F_p\\^2"),
        (spec(5, "x^5 - x + 1"), "the field is too small"),
        (spec("2^61 - 1", "x^5 + x + 3"), "curve.order: in genus 2, a formula counts only"),
        (spec(41, "x^5 + 6", more="  order: 1567\n"), "curve.order: wrong"),
        (spec(41, "x^5 + 6", more="  generator: {x: 1, y: 2}\n"), "generator.x: a genus2 generator has `u` and `v`"),
        (spec(41, "x^5 + 6", more="  generator: {u: [1, 2, 1]}\n"), "generator.v: this key is required"),
        (spec(41, "x^5 + 6", more="  generator: {u: [1, 2, 3], v: [1, 2]}\n"), "generator.u: expected"),
        (spec(41, "x^5 + 6", more="  generator: {u: [1, 1], v: [1, 2]}\n"), "a lower degree than u"),
        (spec(41, "x^5 + 6", more="  generator: {u: [1, 2, 1], v: [1, 2]}\n"), "not on the curve"),
        (spec(41, "x^5 + 6", more="endomorphisms: [{x: 2*x, y: y}]\n"), "leaves the curve"),
        (
            spec(41, "x^5 + x^4 + 7*x^3 + x^2 + x", more="endomorphisms: [{x: 1/x, y: y/x^3}]\n"),
            "keep the point at infinity",
        ),
        (spec(41, "x^5 + 6", more="coordinates: jacobian\n"), "an elliptic curve"),
        (spec(41, "x^5 + 6").replace("[]", "[ecdsa]"), "only for elliptic curves"),
        (spec_text("toy-w-glv2") + "coordinates: mumford", "need a curve of genus 2"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_bad_spec_is_refused_by_name(text, problem):
    with pytest.raises(SpecError, match=problem):
        plan_of(text)


@pytest.mark.parametrize("f", ["[6, 0, 0, 0, 0, 1]", "6 + x⁵", "x**5 + 47", "(x^6 + 6x)/x"])
def test_ways_to_write_f(f):
    assert curve_of(spec(41, f).replace("genus2", "Genus 2")).shape == curve_of(spec(41, "x^5 + 6")).shape


@pytest.mark.parametrize(
    "field", [*map(FiniteField, (7, 13, 19, 31, 41)), FiniteField(7, (1, 0, 1)), long(FiniteField(11, (1, 0, 1)))]
)
def test_the_formula_for_the_order_agrees_with_counting(field, monkeypatch):
    rng, count = Random(1), Jacobian.count_by_enumeration
    monkeypatch.setattr(Jacobian, "count_by_enumeration", None)
    for _ in range(6):
        shift, b = (
            field.random(rng),
            field(0, 1) ** rng.randrange(99) * 3 if field.degree > 1 else field(rng.randrange(1, 7)),
        )
        group = Jacobian(field, tuple((field.polynomial([shift, 1]) ** 5 + b).coeffs()[:5]))
        assert count_divisors(group) == count(group)


def test_a_stated_order_is_checked_without_a_formula(monkeypatch):
    monkeypatch.setattr("curvesmith.derive.counting.count_divisors", lambda _: None)
    order = int(KNOWN_ANSWERS["g2-127-glv4"]["order"], 16)
    assert curve_of(spec("2^127 - 2437", "x^5 + 8", more=f"  order: {order}\n")).cofactor == 1
    with pytest.raises(SpecError, match="wrong"):
        curve_of(spec("2^127 - 2437", "x^5 + 9", more=f"  order: {order}\n"))


@pytest.mark.parametrize(
    ("text", "polynomials"),
    [
        (spec_text("toy-g2-gls2"), [(1, 0, 1)]),
        (spec_text("toy-g2-glv8"), [(1, 1, 1, 1, 1), (1, 0, 1)]),
        (spec(41, "(x + 3)^5 + 6"), [(1, 1, 1, 1, 1)]),
        (spec(233, "x^5 + 3*x"), [(1, 0, 0, 0, 1)]),
        (spec(41, "x^5 + x + 3"), []),
    ],
    ids=range(5),
)
def test_the_maps_are_found_and_survive_the_resolved_spec(text, polynomials):
    curve = curve_of(text)
    assert [each.polynomial for each in curve.splitting.maps.values()] == polynomials
    written = resolved_spec(read_spec(text, "test.yaml"), curve, None)
    again = curve_of(written)
    assert (again.shape, again.generator) == (curve.shape, curve.generator)
    assert again.splitting.eigenvalues == curve.splitting.eigenvalues


def test_the_papers_one_map_gives_all_eight_dimensions():
    stated = """endomorphisms:
  - x: (0x39753249580d7ff62ae20 + 0x2378c81c8780f2509d45d*i) * frob(x)
    y: (0x16b2a48d63caaf827757c8 + 0x13b837077ddfd469cd7831*i) * frob(y)
    eigenvalue: 0xfbf56dd9afde12e26120350a8f5ed953ccce194307d6a52bd9202bf83368165a0a4edfd2058c3b32627ef
"""
    splitting = curve_of(spec_text("g2-85-fp2-glv8") + stated).splitting
    assert (splitting.dimension, splitting.maps["psi"].polynomial) == (8, (1, 0, -1, 0, 1, 0, -1, 0, 1))
    assert splitting.lattice.babai_bound.bit_length() == 43


def test_inspect_writes_f_and_the_generator_as_lists():
    facts = json.loads(curvesmith("inspect", "toy-g2-glv4", "--json").stdout)
    assert facts["coefficients"] == {"f": ["0x6", "0x0", "0x0", "0x0", "0x0", "0x1"]}
    assert (len(facts["generator"]["u"]), len(facts["generator"]["v"]), facts["dimension"]) == (3, 2, 4)


def test_every_sum_in_a_tiny_jacobian(tmp_path):
    plan = plan_of(spec(11, "x^5 + 3*x^4 + x^3 + 4*x^2 + x + 2"))
    compile_sources(plan, tmp_path)
    library, reference = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    multiples = [reference.encode(reference.mul(reference.generator, k)) for k in range(reference.order)]
    assert sorted(multiples) == sorted(map(reference.encode, [None, *all_divisors(reference)]))
    points = list(map(library.decode, multiples))
    for (i, p), (j, q) in product(enumerate(points), repeat=2):
        assert library.combine("point_add", p, q) == multiples[(i + j) % reference.order]


@pytest.mark.parametrize(
    "f", ["x^5 + 3*x^4 + x^3 + 4*x^2 + x + 2", "x^5 + 1", "x*(x - 1)*(x - 2)*(x^2 + x + 4)"], ids=range(3)
)
@pytest.mark.sampled(3)
def test_every_encoding_of_a_tiny_jacobian(tmp_path, f):
    """With a cofactor, ecdh meets the divisors of even order too."""
    plan = plan_of(spec(11, f))
    compile_sources(plan, tmp_path)
    library, reference = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    divisors = all_divisors(reference)
    valid = {form(each): each for each in divisors for form in (reference.encode, reference.compress)}
    assert len(divisors) + 1 == reference.order * reference.cofactor
    short = (bytes([tag, *rest]) for tag in range(13) for rest in product(range(12), repeat=2))
    for data in (*short, *(bytes([4, *rest]) for rest in product(range(11), repeat=4))):
        is_member = data in valid and reference.curve.multiply(reference.order, valid[data]) is None
        assert library.decodes(data) == is_member
        if is_member:
            point = library.decode(data)
            assert library.encoded(point) == reference.encode(valid[data])
            assert library.encoded(point, "point_encode_compressed") == reference.compress(valid[data])
        if data in valid or len(data) == 3:
            assert (library.ecdh(2, data) or ValueError) == outcome(reference.ecdh, 2, data)


@pytest.mark.parametrize(
    ("text", "dimension"),
    [
        (spec("0xb5ad4f85", "(x + 7)^5 + 4"), 4),  # b is a square, so the sextic's map is no scaling
        long(spec("2^31 - 477", "x^5 + 3 + i", "i^2 + 1"), 8),
        long(spec("0xb5ad4eceda1ce2df03", "x^5 + 2").replace("[]", "all"), 4),
        long(spec(233, "x^5 + 3*x"), 4),
        long(spec(41, "x^5 + 6", more="  generator: {u: [-4, 1], v: [13]}\n"), 4),
    ],
    ids=range(5),
)
@pytest.mark.long
def test_a_fresh_curve(tmp_path, text, dimension):
    plan = plan_of(text, HOST)
    assert plan.curve.splitting.dimension == dimension
    assert_harness_passes(write_library(plan, tmp_path), flags="-O0")
    assert [x for each in plan_obligations(plan) if (x := each.attempt()).status is not Status.PROVED] == []
