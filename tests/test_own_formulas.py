"""A spec's own formulas: read as data, refused with a line and points if they are wrong, and otherwise used as ours."""

import re
import textwrap
from functools import cache

import pytest

from curvesmith import pipeline
from curvesmith.claims.plan import plan_obligations
from curvesmith.errors import SpecError
from curvesmith.facts.group import group_facts
from curvesmith.own_formulas.catalogue import formulas_text, replaceable
from curvesmith.own_formulas.proving import _habits, _outcome
from curvesmith.spec.layers import standalone
from support import (
    EDWARDS_CURVES,
    GENERAL_CURVE,
    ROOT,
    SMALL_CURVES,
    SMALL_TABLES,
    assert_harness_passes,
    contents,
    curvesmith,
    long,
    need_tools_for,
    plan_of,
    runner_settings,
    spec_text,
    write_library,
)

DOUBLING = (ROOT / "tests/fixtures/formulas/dbl-2009-l.formulas").read_text()
CURVE = SMALL_CURVES["Montgomery"]
EDWARDS = f"{SMALL_TABLES}features: []\n{EDWARDS_CURVES[8]}"
SYSTEMS = {
    "jacobian": CURVE.replace("features: []", "features: [eac]") + "coordinates: jacobian\n",
    "general": GENERAL_CURVE,
    "projective": f"{GENERAL_CURVE}coordinates: projective\n",
    "extended": EDWARDS,
    "inverted": f"{EDWARDS}coordinates: inverted\n",
    "lambda": spec_text("toy-binary-gls2"),
    "lopez-dahab": f"{SMALL_CURVES['binary']}coordinates: lopez-dahab\n",
    "mumford": spec_text("toy-g2-glv4"),
    "ladder": f"extends: Curve25519\nfeatures: [rfc7748]\n{SMALL_TABLES}",
}
QUICK = ("jacobian", "extended", "lambda")
every_system = pytest.mark.parametrize("system", [each if each in QUICK else long(each) for each in SYSTEMS])


def with_formulas(spec, text):
    return f"formulas: |\n{textwrap.indent(text, '  ')}\n{spec}"


@cache
def ours(system):
    plan = plan_of(SYSTEMS[system])
    return {name: formulas_text(plan, [each], {}, True) for name, each in replaceable(plan).items()}


def refusal(spec, text):
    with pytest.raises(SpecError) as caught:
        plan_of(with_formulas(spec, text))
    return caught.value.place.line - 1, caught.value.problem


def test_our_own_file_changes_nothing(tmp_path):
    (tmp_path / "a.yaml").write_text(f"name: a\n{SYSTEMS['jacobian']}")
    (tmp_path / "my.formulas").write_text(curvesmith("formulas", tmp_path / "a.yaml").stdout)
    plans = [
        pipeline.plan_spec(tmp_path / "a.yaml", "portable64", settings=each)
        for each in ([], [f"formulas={tmp_path}/my.formulas"])
    ]
    assert plans[0].request.resolved_spec == plans[1].request.resolved_spec and plans[0].formulas == plans[1].formulas


@every_system
def test_each_of_ours_is_accepted_in_other_words(system):
    text = "".join(re.sub(r"(?m)^(#|coordinates|layout).*", "", each) for each in ours(system).values())
    text = re.sub(r"(?m)^    (r\.\w+) = ((?!select).*)", r"    t = \2\n    \1 = t", text)
    plan = plan_of(with_formulas(SYSTEMS[system], text))
    assert "point_double" in plan.request.replacements.formulas
    assert plan_of(plan.request.resolved_spec).formulas == plan.formulas


@every_system
def test_a_wrong_output_of_each_routine_is_refused_with_points(system):
    for name, text in ours(system).items():
        if found := [*re.finditer(r"(?m)^    (r|sum)\.\w+ = ((?!select).*)", text)]:
            last = found[-1]
            line, problem = refusal(SYSTEMS[system], f"{text[: last.end()]} + 1{text[last.end() :]}")
            assert line > 3 and re.search(r"wrong\. The routine .* fails for\n  [pqU] = \(", problem), name


def test_a_changed_sign_is_refused_with_its_line_and_a_point_on_which_it_fails():
    line, problem = refusal(CURVE, DOUBLING.replace("- A - C", "+ A - C"))
    assert line == 8 and "one sign in this line is wrong" in problem
    p = 0xB5AD4ECEDA1CE2DB37
    (x, y), (right, _) = ([int(each, 0) % p for each in pair] for pair in re.findall(r"\((\S+), (\S+)\)", problem))
    assert (y * y - x**3 - 2) % p == 0 and ((3 * x * x) ** 2 - (right + 2 * x) * 4 * y * y) % p == 0
    assert (9 * x**4 - 4 * ((x + y * y) ** 2 + x * x - y**4) - right * 4 * y * y) % p


def test_a_wrong_addition_is_refused_with_a_pair():
    text = ours("jacobian")["point_add_entry"].replace("R * (V - r.X)", "R * (V + r.X)")
    assert re.search(r"\n  p = \(.*\n  q = \(.*\n  negate = 0$", refusal(CURVE, text)[1])


DEDICATED_ADDITION = """routine point_add_entry(out point r, point p, entry q, flag negate)
    # The addition of Hisil, Wong, Carter and Dawson that has no d, and fails for equal points.
    minus = select(negate, q.sum, q.difference)
    plus = select(negate, q.difference, q.sum)
    T = select(negate, -q.T2d, q.T2d)
    A = (p.Y - p.X) * plus
    B = (p.Y + p.X) * minus
    C = p.Z * T * d_inverse
    D = p.T * q.Z2
    r.X = (D + C) * (B - A)
    r.Y = (B + A) * (D - C)
    r.T = (D + C) * (D - C)
    r.Z = (B - A) * (B + A)
"""
TEXTBOOK_DOUBLING = """coordinates projective
routine point_double(out point r, point p)
    w = a*p.Z^2 + 3*p.X^2
    s = p.Y*p.Z
    B = p.X*p.Y*s
    h = w^2 - 8*B
    r.X = 2*h*s
    r.Y = w*(4*B - h) - 8*p.Y^2*s^2
    r.Z = 8*s^3
"""


def test_a_new_exceptional_case_is_refused_with_its_points():
    _, problem = refusal(EDWARDS, DEDICATED_ADDITION)
    first, second = re.findall(r"[pq] = (.*)", problem)
    assert "exceptional case that ours has not" in problem and first == second
    assert "p = the identity" in refusal(GENERAL_CURVE, TEXTBOOK_DOUBLING)[1]


def scaled_doubling(factor):
    return f"{DOUBLING}    k = {factor}\n    r.X = r.X * k^2\n    r.Y = r.Y * k^3\n    r.Z = r.Z * k\n"


def test_a_case_that_no_trial_meets_is_left_to_the_proof():
    text = ours("jacobian")["point_add_entry"] + "k = q.x - 5\nr.X = r.X * k^2\nr.Y = r.Y * k^3\nr.Z = r.Z * k\n"
    assert "not proved: Z can be 0 in a case that is not exceptional" in refusal(CURVE, text)[1]


def test_a_doubling_must_scale_z_as_the_tables_expect():
    assert "r.Z = 2 * p.Y * p.Z, with that very factor" in refusal(CURVE, scaled_doubling(3))[1]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("E = 3*A", "E = 3*AA", 9, "unknown name `AA`"),
        ("E = 3*A", "E = 6*A/2", 9, "cannot divide"),
        ("E = 3*A", "E = __import__('os').system('true')", 9, "unexpected|expected"),
        ("E = 3*A", "E 3*A", 9, "expected `NAME = EXPRESSION`"),
        ("E = 3*A", "p.X = 3*A", 9, "`p.X` is no output"),
        ("E = 3*A", "E = A^9", 9, "an exponent is a number from 1 to 8"),
        ("E = 3*A", "E = 1 + zero(A)", 9, "whole right side"),
        ("E = 3*A", "E = select(A, A, A)", 9, "name of a flag"),
        ("E = 3*A", "E = ((((((A^7)^7)^7)^7)^7)^7)^7)^7".replace("((", "(((", 1), 9, "limit of 2000 operators"),
        ("E = 3*A", "E = 3*A + C^8 - C^8", 4, "degree of 96 passes the limit"),
        ("    r.Z = 2*p.Y*p.Z\n", "", 4, "does not set r.Z"),
        ("point_double", "point_triple", 4, "routines are point_double, "),
        ("point p)", "point q)", 4, "expected `routine point_double\\(out point r, point p\\)`"),
        ("jacobian", "lambda", 2, "can have the coordinates jacobian, projective"),
        ("coordinates jacobian", "layout point: X Y Z T", 2, "is X Y Z$"),
        ("coordinates jacobian", "constant b = 3", 2, "already has a meaning"),
        ("coordinates jacobian", "constant half = 1/0", 2, "division by zero"),
        (
            "r.Z = 2*p.Y*p.Z\n",
            "r.Z = 2*p.Y*p.Z\nroutine point_double(out point r, point p)",
            14,
            "first stands on line 5",
        ),
    ],
)
def test_a_fault_in_the_file_is_refused_with_its_line(old, new, line, message):
    found, problem = refusal(CURVE, DOUBLING.replace(old, new))
    assert found == line and re.search(message, problem)


def test_a_file_as_people_type_it_gives_the_same_library(tmp_path):
    typed = (
        DOUBLING.replace("^2", "²")
        .replace(" - ", " \u2212 ")
        .replace("*", "·")
        .replace("    ", "\t")
        .replace(" = ", "=")
    )
    (tmp_path / "in").mkdir()
    (tmp_path / "in/my.formulas").write_bytes(typed.replace("\n", " ; # */ remark\r\n").encode("utf-16"))
    (tmp_path / "in/base.yaml").write_text(f"{CURVE}formulas: my.formulas\n")
    (tmp_path / "test.yaml").write_text("extends: in/base.yaml\n")
    clean = plan_of(with_formulas(CURVE, DOUBLING)).request.resolved_spec
    assert pipeline.plan_spec(tmp_path / "test.yaml", "portable64").request.resolved_spec == clean
    assert plan_of(standalone(tmp_path / "in/base.yaml")[0].decode()).request.resolved_spec.count("point_double") == 1


def test_a_missing_or_long_file_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text(f"{CURVE}formulas: my.formulas\n")
    with pytest.raises(SpecError, match=r"formulas: cannot read .*my\.formulas"):
        pipeline.plan_spec(tmp_path / "a.yaml")
    (tmp_path / "my.formulas").write_text("#" * 70_000)
    with pytest.raises(SpecError, match="limit of 64 KiB"):
        pipeline.plan_spec(tmp_path / "a.yaml")


AWKWARD_NAMES = "constant three = 6/2\n" + re.sub(
    r"\b[A-F]\b",
    lambda name: dict(zip("ABCDEF", ("int", "next_X", "t", "t1", "b", "p"), strict=True))[name[0]],
    DOUBLING.replace("3*A", "three*A"),
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "target", ["x86_64-avx512", *map(long, ("x86_64-adx", "portable32", "aarch64", "cortex-m4", "avr", "wasm32"))]
)
def test_it_is_lowered_tested_and_proved_like_ours(tmp_path, target):
    need_tools_for(target)
    spec = CURVE.replace("[]", "[batch]") if target.startswith("x86") else CURVE
    plan = plan_of(with_formulas(spec, AWKWARD_NAMES), target)
    write_library(plan, tmp_path)
    assert b"my_t1 = 2 * ((p.X + my_next_X)^2 - my_int - my_t)" in b"".join(contents(tmp_path / "src").values())
    assert_harness_passes(tmp_path, *runner_settings(target), flags="-Os" if target == "avr" else "-O1")
    assert pipeline.render_library(pipeline.plan_library(tmp_path)) == pipeline.render_library(plan)
    assert [x.claim for x in plan_obligations(plan) if "point_double" in x.claim and not x.attempt().passes] == []


def test_the_names_and_habits_of_the_database_are_read():
    pasted = re.sub(r"r\.(\w)", r"\g<1>3", re.sub(r"p\.(\w)", r"\g<1>1", DOUBLING))
    pasted = pasted.replace("^2\n    B", "^2; B").replace("3*A", "3*A,  // the slope")
    assert plan_of(with_formulas(CURVE, pasted)).request.replacements.formulas.keys() == {"point_double"}
    assert "one sign" in refusal(CURVE, pasted.replace("- A - C", "+ A - C"))[1]


def test_a_wrong_coefficient_names_the_lines_that_may_hold_it():
    assert "r.X, from the lines 6, 7, 8, 9, 10, 11, 12, is wrong" in refusal(CURVE, DOUBLING.replace("3*A", "2*A"))[1]


@pytest.mark.parametrize("system", ["jacobian", "inverted", "lopez-dahab", *map(long, ("extended", "lambda"))])
def test_a_flag_that_is_wrong_at_one_point_is_refused(system):
    text = formulas_text(plan := plan_of(SYSTEMS[system]), [plan.formulas["point_equal"]], {})
    members = plan.layouts["point"]
    text = text.replace("return =", "usual =") + (
        f"odd = zero(p.{members[0]} - five * p.Z{'^2' * (system == 'jacobian')})\n"
        "fine = not(odd)\nreturn = both(usual, fine)\nconstant five = "
    )
    text += "z^2 + 1" if plan.curve.field.prime == 2 else "5"
    assert re.search("routines are|methods also need|not proved", refusal(SYSTEMS[system], text)[1])


@pytest.mark.parametrize("system", ["jacobian", *map(long, ("general", "projective", "extended", "lambda"))])
def test_our_routines_have_the_habits_that_are_asked_of_others(system):
    """A lemma that fails for ours is not asked of a user's routine, so none may fail unnoticed."""
    plan = plan_of(SYSTEMS[system])
    facts = group_facts(plan)
    lacking = {(x, need) for x in replaceable(plan) for need, lemma in _habits(facts, x) if _outcome(lemma) is None}
    # Complete formulas never give Z = 0 as a sign of failure, and their entries keep a Z.
    unneeded = {"Z = 0 to give Z = 0", "r.Z = 1"} if system in ("projective", "extended") else set()
    assert {need for _, need in lacking} == unneeded
