"""Proves the endomorphisms, and the conversions between isomorphic curves.

A rational map from one elliptic curve into another, perhaps after Frobenius, is a homomorphism plus a fixed
point. If it sends G to Q and 2G to 2Q, that point is the identity, so it sends every [k]G to [k]Q. The
formula is that map wherever its Z is not 0.
"""

from collections.abc import Callable
from typing import NamedTuple

from curvesmith_verify.algebra.charts import Chart, Pair
from curvesmith_verify.algebra.group import CurveFacts, Group, GroupFacts, require_point
from curvesmith_verify.algebra.outputs import require_no_hidden_case
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.algebra.zeros import require_no_zero
from curvesmith_verify.reference.models import EDWARDS_MODELS
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

CONVERSIONS = ("point_from_xy", "point_to_xy", "point_from_plain", "plain_from_point")
DENOMINATORS = {"point_to_xy": "point_denominator", "plain_from_point": "point_plain_denominator"}


class _End(NamedTuple):
    curve: CurveFacts
    chart: Chart


_Image = Callable[[Pair, Function], tuple[Pair, Function]]
"""From a point and its scale, to the image and what must not be 0 for that."""


def prove_map(facts: GroupFacts, name: str) -> None:
    group = Group(facts, is_generic=False)
    inner = _End(facts.inner, group.chart)
    outer, plain = (_End(each, group.chart_of(each)) for each in (facts.outer, facts.plain))
    for each in (name, DENOMINATORS.get(name, name)):
        require_no_hidden_case(facts.formulas[each])

    def result(chart: Chart, *arguments: Function | dict[str, Function]) -> tuple[Pair, Function]:
        members = group.members(name, *arguments)
        require_point(chart, members, point := chart.read(members))
        return point, chart.scale_of(members)

    def divided(p: Pair, z: Function) -> tuple[Pair, Function]:
        point = inner.chart.members(facts.layouts["point"], p, z)
        (denominator,) = group.members(DENOMINATORS[name], point).values()
        outputs = group.each_output(name, point, inner.chart.one / denominator)
        x, y = (each[""] for each in outputs) if name == "point_to_xy" else plain.chart.read(outputs[0])
        return (x, y), denominator

    if name == "point_from_xy":
        _prove(group, outer, inner, 1, lambda p, _: result(inner.chart, *p))
        free = group.ring.variable("f"), group.ring.variable("g")
        on_curve, _ = group.unknown_point(2, outer.chart)
        require(group.flag(name, *on_curve) and not group.flag(name, *free), "its test of the equation is wrong")
    elif name == "point_from_plain":
        _prove(group, plain, inner, 1, lambda p, _: result(inner.chart, dict(zip("xy", p, strict=True))))
    elif name in DENOMINATORS:
        _prove(group, inner, outer if name == "point_to_xy" else plain, 1, divided)
    else:
        layout, _, endomorphism = name.partition("_")
        end = plain if layout == "plain" else inner
        _prove(
            group,
            end,
            end,
            facts.eigenvalues[endomorphism],
            lambda p, z: result(end.chart, end.chart.members(facts.layouts[layout], p, z)),
        )


def any_point(group: Group, chart: Chart) -> tuple[Pair, Function, Function]:
    """With a scale that clears its denominators, and the equation of its variables.

    On an Edwards curve, x = t / (a - c^2 d y^2) with t^2 = (c^2 - y^2)(a - c^2 d y^2). Then t occurs at most once in
    each term, as y does on the other curves, which keeps maps of high degree short.
    """
    if chart.model not in EDWARDS_MODELS or chart.coordinates == "inverted":
        point = group.ring.variable("s1"), group.ring.variable("t1")
        group.ring.assume_zero(equation := chart.equation(*point))
        return point, chart.one, equation
    y, t = group.ring.variable("s1"), group.ring.variable("t1")
    a, c = (chart.coefficients.get(each, chart.one) for each in "ac")
    scale = a - c * c * chart.coefficients["d"] * y * y
    group.ring.assume_zero(equation := t * t - (c * c - y * y) * scale)
    return (t / scale, y), scale, equation


def _prove(group: Group, source: _End, target: _End, factor: int, image: _Image) -> None:
    try:
        for k in (1, 2):
            (found, _), expected = (
                image(group.multiple(*source, k), source.chart.one),
                group.multiple(*target, k * factor),
            )
            require(all(map(Function.equals, found, expected)), f"it sends [{k}]G to another point")
        point, scale, equation = any_point(group, source.chart)
        (unscaled, z), (scaled, scaled_z) = image(point, scale), image(point, scale * group.ring.variable("z1"))
        require(all(map(Function.equals, scaled, unscaled)), "its result depends on the point's scale")
    except ZeroDivisionError:
        raise NotProvedError(Status.REFUTED, "it divides by zero") from None
    names = unscaled[0].names | unscaled[1].names
    if names & {"s1", "t1"} and names & {"S1", "T1"}:
        raise NotProvedError(Status.UNKNOWN, "it mixes a point with its conjugate")
    require(target.chart.equation(*unscaled).is_zero(), "its result is not on the curve")
    require(scaled_z.scale_degrees(z, ("z1", "Z1")), "its Z is 0 for some scale")
    is_inverted = source.chart.coordinates == "inverted"
    require_no_zero(z, equation, group.reference(source.curve), group.facts.order, is_inverted)
