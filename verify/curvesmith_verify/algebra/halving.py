"""Proves the functions that tell whether a point is a double, on a curve of odd characteristic.

On y^2 = (x - e1)(x - e2)(x - e3), a point other than the identity is a double exactly if each x - e is a square. If the
points of order 2 make up the whole cofactor, the doubles are the subgroup.
"""

from typing import Any

from flint import fq_default_poly_ctx

from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.group import Group, GroupFacts
from curvesmith_verify.algebra.maps import any_point
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.algebra.zeros import flint_field, require_no_zero, rows_of
from curvesmith_verify.smt.verdict import require

PREFIX = "halving_residue_"


def prove_residues(facts: GroupFacts, cofactor: int) -> None:
    """At a point of the subgroup but the identity, each is a square other than 0. At any other point, one is not."""
    group = Group(facts, is_generic=False)
    curve, (*_, equation) = group.reference(facts.outer), any_point(group, group.chart_of(facts.outer))
    elements = flint_field(curve.field)
    cubic, top, bottom = _monic_cubic(facts, elements)
    roots, tested = [each for each, _ in cubic.roots()], set[int]()
    for name in (each for each in facts.formulas if each.startswith(PREFIX)):
        value = _normed(group, name)
        require_no_zero(value, equation, curve, facts.order, is_inverted=False)
        [polynomial] = rows_of(value, "s1", "t1", elements, 0)
        found = {i for i, e in enumerate(roots) if _is_square(polynomial * (top - bottom * e) * bottom)}
        require(found, f"{name} is not x - e times a square")
        tested |= found
    require(len(roots) + 1 == cofactor <= 1 << len(tested), "the residues do not tell the subgroup")


def _normed(group: Group, name: str) -> Function:
    """The polynomial whose norm it gives. An element is a square exactly if its norm is."""
    normed, result = list[Function](), group.ring.variable("f")

    def norm(value: Function) -> Function:
        normed.append(value)
        return result

    evaluator = Evaluator(group.formulas, group.constants, group.integer, functions={"norm": norm})
    (found,) = evaluator.members(name, group.ring.variable("s1")).values()
    is_plain = len(normed) == 1 and normed[0].names <= {"s1", "i"} and found.equals(result)
    require(is_plain, f"{name} is not the norm of a polynomial")
    return normed[0]


def _monic_cubic(facts: GroupFacts, elements: Any) -> tuple[Any, Any, Any]:
    """Of a curve y^2 = cubic(x) that is isomorphic to the spec's, and that x as a fraction in the kept coordinate."""
    u: Any = fq_default_poly_ctx(elements)
    c = {name: elements([*value]) for name, value in facts.outer.coefficients.items()}
    if facts.outer.model == "weierstrass":
        return u([c["b"], c["a"], 0, 1]), u([0, 1]), u([1])
    if facts.outer.model == "long-weierstrass":
        return u([c["c6"], c["c4"], c["c2"], 1]), u([0, 1]), u([1])
    if facts.outer.model == "montgomery":
        a, b, top, bottom = c["a"], c["b"], u([0, 1]), u([1])
    else:
        first, scale = (c.get(each, elements(1)) for each in "ac")
        d = c["d"] * scale**4
        a, b, top, bottom = 2 * (first + d) / (first - d), 4 / (first - d), u([scale, 1]), u([scale, -1])
    return u([0, b * b, a * b, 1]), top * b, bottom


def _is_square(polynomial: Any) -> bool:
    lead, factors = polynomial.factor()
    return bool(lead.is_square()) and all(count % 2 == 0 for _, count in factors)
