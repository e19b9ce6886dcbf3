"""Curves as papers write them: long Weierstrass, plain Edwards, pairs, roots, and extensions of any degree to 6."""

from random import Random

import pytest

from curvesmith import pipeline
from curvesmith.claims.folder import folder_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.derive.security.finding import Status
from curvesmith.errors import SpecError
from curvesmith.spec.document import load_spec
from linked_support import attempt, need_linker_for
from published_curves import PariCurve, random_spec
from support import (
    HOST,
    ROOT,
    SMALL_CURVES,
    SharedLibrary,
    assert_harness_passes,
    compile_sources,
    curve_of,
    long,
    plan_of,
    write_library,
)

PUBLISHED = ROOT / "tests/fixtures/published"
TOY = "insecure: true\nfield: {prime: 1009}\n"


def assert_agrees_with_pari(folder, plan, rng, counts=True):
    curve, library, pari = plan.curve, SharedLibrary(folder, plan), PariCurve(plan.curve.shape)
    generator = library.mul_base(1)
    assert pari.has_order(generator, curve.order)
    assert not counts or pari.points() == curve.order * curve.cofactor
    for _ in range(5):
        k, m = rng.randrange(1, curve.order), rng.randrange(1, curve.order)
        point = pari.mul(generator, m)
        assert library.mul_base(m) == point
        assert library.mul(point, k) == library.mul(point, k, "mul_vartime") == pari.mul(point, k)
        compressed = library.encoded(library.decode(point), "point_encode_compressed")
        assert library.encoded(library.decode(compressed)) == point


@pytest.mark.slow
@pytest.mark.parametrize("name", ["grumpkin", *map(long, ["pair", "jq255s", "ed448", "ecGFp5"])])
def test_a_published_curve_agrees_with_pari(tmp_path, name):
    pytest.importorskip("cypari", reason="needs the package cypari")
    plan = pipeline.plan_spec(PUBLISHED / f"{name}.yaml", "portable64", settings=["features=[]"])
    compile_sources(plan, tmp_path)
    assert_agrees_with_pari(tmp_path, plan, Random(name))


@pytest.mark.slow
@pytest.mark.sampled(12)
@pytest.mark.parametrize(
    ("form", "bits", "degree", "j"),
    [
        ("long", 22, 3, 0),
        ("long", 70, 1, None),
        ("cubic", 67, 1, None),
        ("edwards", 66, 1, None),
        ("edwards", 13, 5, None),
        ("long", 33, 2, 8000),
        ("short", 23, 3, None),
        ("long", 15, 4, None),
        ("short", 11, 6, None),
        ("long", 14, 5, -3375),
        ("long", 13, 6, 0),
        ("edwards", 31, 2, None),
    ],
)
def test_a_random_curve_passes_its_checks_and_agrees_with_pari(tmp_path, form, bits, degree, j):
    rng = Random(f"{form} {bits} {degree}")
    plan = plan_of(random_spec(rng, form, bits, degree, j))
    assert j is None or plan.curve.splitting.dimension > 1
    assert_harness_passes(write_library(plan, tmp_path), "all", flags="-O0")
    assert_agrees_with_pari(tmp_path, plan, rng)
    assert [(x.claim, x.detail) for each in plan_obligations(plan) if not (x := each.attempt()).passes] == []
    assert plan_of(plan.request.resolved_spec).request.resolved_spec == plan.request.resolved_spec


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("model: weierstrass, a4: 2, a6: 3", "model: weierstrass, a: 2, b: 3"),
        ("model: Long Weierstrass, a1: 0, a6: 11", "model: weierstrass, a: 0, b: 11"),
        ("model: edwards, d: 11", "model: twisted-edwards, a: 1, d: 11"),
        ("model: weierstrass, a: sqrt(4), b: 3sqrt(p + 25)", "model: weierstrass, a: 2, b: 15"),
    ],
)
def test_another_spelling_gives_the_same_curve(typed, plain):
    assert curve_of(f"{TOY}curve: {{{typed}}}").shape == curve_of(f"{TOY}curve: {{{plain}}}").shape


def test_a_binary_curve_may_be_written_long_and_is_otherwise_told_its_form():
    text = SMALL_CURVES["binary"].replace("binary-weierstrass, a: 0, b: 1", "weierstrass, a1: 1, a6: 1")
    assert curve_of(text).shape == curve_of(SMALL_CURVES["binary"]).shape
    # This is that curve after x -> x + 1.
    with pytest.raises(SpecError, match=r"isomorphic to that with a2 = (0x)?0 and a6 = (0x)?1$"):
        curve_of(text.replace("a6: 1", "a2: 1, a3: 1, a4: 1"))


@pytest.mark.parametrize("degree", [5, long(3), long(6)])
@pytest.mark.long
def test_a_cofactor_of_2_is_tested_by_the_norm_in_any_degree(tmp_path, degree):
    plan = plan_of(random_spec(Random(degree), "short", 8, degree, accept=lambda curve: curve.cofactor == 2))
    assert "halving_residue_0" in plan.formulas
    assert_harness_passes(write_library(plan, tmp_path), flags="-O0")
    assert [x.claim for x in plan_obligations(plan) if "residue" in x.claim and not x.attempt().passes] == []


@pytest.mark.long
def test_a_long_curve_with_a_skewed_lattice_is_proved_as_it_is_linked(tmp_path):
    need_linker_for(HOST)
    text = random_spec(Random("('long', 22, 3, 0)"), "long", 22, 3, 0).replace("features: []\n", "")
    listed, _ = folder_obligations(write_library(plan_of(f"{text}features: [parallel]\n", HOST), tmp_path), None, True)
    chosen = [x for x in listed if x.claim.startswith(("ecdh is constant-time", "mul_parallel gives"))]
    assert [attempt(each).detail for each in chosen] == ["", ""]


@pytest.mark.parametrize("pair", ["(1, sqrt(-(4^2)))", "[1, sqrt(-16)]", "' ( 1,sqrt(-16) ) '"])
def test_a_generator_may_be_a_pair(pair):
    text = (PUBLISHED / "grumpkin.yaml").read_text()
    found = curve_of(text.replace("{x: 1, y: sqrt(-16)}", pair))
    assert found.generator == curve_of(text).generator
    assert found.field.rank(found.generator[1]) == 17631683881184975370165255887551781615748388533673675138860


def test_a_setting_changes_one_coordinate_of_a_pair():
    assert load_spec(PUBLISHED / "pair.yaml", ["curve.generator.x=7"]).curve.generator.y.startswith("1695")
    assert load_spec(PUBLISHED / "pair.yaml", ["curve.generator=(1, 2)"]).curve.generator.y == "2"


def test_a_root_may_stand_in_a_map_and_in_an_extension():
    field = "insecure: true\nfield: {prime: 1039, extension: i^2 + 1}\n"
    curve = curve_of(
        f"{field}curve: {{model: weierstrass, a: 0, b: 3 + sqrt(-1)}}\nendomorphisms: [{{x: (sqrt(-3) - 1)/2*x, y: y}}]"
    )
    assert curve.shape.values[1] == curve.field(3, 1) and curve.splitting.dimension == 2


def test_a_constant_may_still_be_named_sqrt():
    curve = curve_of(f"{TOY}constants: {{sqrt: 5}}\ncurve: {{model: weierstrass, a: sqrt(2), b: sqrt}}")
    assert curve.shape.values == (curve.field(10), curve.field(5))


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        ("model: weierstrass, a: 1, a2: 1", "curve.a: a long-weierstrass curve, .* has no `a`"),
        ("model: weierstrass, a5: 1", "unknown key; the keys here are"),
        ("model: weierstrass, a_2: 1", "did you mean `a2`"),
        ("model: weierstrass, a2: 1", "singular"),
        ("model: edwards, c: 0, d: 2", "singular"),
        ("model: edwards, a: 1, d: 2", "has no `a`"),
        ("model: twisted-edwards, a: 1, c: 2, d: 2", "has no `c`"),
        ("model: weierstrass, a: sqrt(11), b: 1", "curve.a: 11 has no square root"),
        ("model: weierstrass, a: 2^sqrt(4), b: 1", "expected a whole number"),
        ("model: weierstrass, a: 'sqrt(4, 2)', b: 1", "one argument"),
        ("model: weierstrass, a: 2, b: 3, generator: '(1,000, 2)'", "two coordinates, .* has 3"),
        ("model: weierstrass, a: 2, b: 3, generator: [1]", "two coordinates, .* has 1"),
    ],
)
def test_a_wrong_form_is_refused_with_its_cause(curve, message):
    with pytest.raises(SpecError, match=message):
        curve_of(f"{TOY}curve: {{{curve}}}")


@pytest.mark.parametrize(
    ("degree", "divisor", "remainder", "status"),
    [
        (3, 2, 1, Status.UNKNOWN),
        (3, 2, 0, Status.UNKNOWN),
        (4, 2, 0, Status.OK),
        (5, 4, 2, Status.OK),
        (5, 4, 0, Status.UNKNOWN),
        (6, 2, 1, Status.UNKNOWN),
        (6, 2, 0, Status.UNKNOWN),
    ],
)
def test_the_report_covers_index_calculus_and_descent(degree, divisor, remainder, status):
    def fits(curve):
        return curve.order * curve.cofactor % divisor == remainder and curve.order > curve.cofactor

    curve = curve_of(random_spec(Random(degree), "short", 8, degree, accept=fits))
    findings = {each.topic: each for each in curve.security.findings}
    assert findings["GHS"].status is status
    assert findings["index calculus"].values["dimension"] == degree
