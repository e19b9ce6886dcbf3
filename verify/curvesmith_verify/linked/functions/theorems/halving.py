"""Halving on a binary curve whose a has the trace 1, in lambda coordinates."""

from collections.abc import Sequence

from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem


def _double(t: Terms) -> Sequence[Element]:
    """Of the point (u, s) of the subgroup. It has x = s^2 + s + a and y = u^2 + (s + 1) x, and both are doubles."""
    numbers, a = t.numbers, t.points.coefficients["a"]
    if not numbers.trace(t.path, a) or t.points.layouts["affine"] != ("x", "l"):
        raise unknown("one trace cannot tell which half is in the subgroup")
    x, u = t.field.unit(), t.field.of(Unknown())
    s = numbers.solution(x + a)
    t.path.witnesses["half"] = u, s
    for each in (x, u * u):
        t.path.assume(numbers.trace_bit(each))
    return x, x + u * u / x + s + t.field.one


def _cases(_: Library) -> list[Case]:
    return [Case(_double)]


@theorem(
    "fes <- fes", "gives the half that lies in the subgroup", procedure="halve", cases=_cases, is_for_procedures=True
)
def _halve(t: Terms, _: Sequence[Element]) -> tuple[object]:
    return (t.path.witnesses["half"],)
