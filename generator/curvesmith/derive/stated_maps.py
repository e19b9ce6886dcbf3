"""Reads the endomorphisms that a spec writes out."""

from collections.abc import Callable
from dataclasses import replace

from curvesmith import notation
from curvesmith.derive.endomorphism import Endomorphism, NotAnEndomorphismError, analyse
from curvesmith.derive.field import Fq
from curvesmith.derive.functions import CurveFunction
from curvesmith.derive.genus2.curve import Quintic
from curvesmith.derive.genus2.maps import analyse_on_divisors
from curvesmith.derive.group import Affine
from curvesmith.derive.rational import Rational
from curvesmith.derive.scope import Scope
from curvesmith.derive.shapes import Elliptic, Morphism, Shape
from curvesmith.derive.values import ring_value
from curvesmith.derive.written_map import WrittenMap, divisors_in, may_vanish, with_plain_constants
from curvesmith.ir.expression import Expression, ExpressionError
from curvesmith.spec.document import parse_value
from curvesmith.spec.limits import MAX_MAP_DEGREE
from curvesmith.spec.schema import MapSection
from curvesmith.spec.tree import KeyPath

_ORIGIN = "stated in the spec"
_EXPANDED_DEGREE = 4  # up to this, lowest terms are about as short as any way of writing the map
_FALLBACK_DEGREE = 20  # and up to this, they are still short enough to use


def read_map(
    scope: Scope, shape: Shape, order: int, generator: Affine, section: MapSection, index: int
) -> Endomorphism:
    document, path = scope.document, ("endomorphisms", index)
    steps = parse_steps(scope, section, path)
    try:
        with document.blaming(*path):
            found = _analyse(shape, order, generator, compose(scope, shape, shape, steps))
            if found.morphism.even.degree > _EXPANDED_DEGREE:
                written = with_plain_constants(scope, [(x, y) for x, y, _ in steps], f"map{index}_")
                if _is_defined_on_subgroup(shape, order, written):
                    found = replace(found, written=written)
                elif found.morphism.even.degree > _FALLBACK_DEGREE:
                    raise ExpressionError("as written, the map divides by zero at a point of the subgroup")
    except NotAnEndomorphismError as error:
        raise document.error(str(error), *path) from None
    check_eigenvalue(scope, section, found, order, path)
    return found


def _analyse(shape: Shape, order: int, generator: Affine, morphism: Morphism) -> Endomorphism:
    if isinstance(shape, Quintic):
        return analyse_on_divisors(shape, order, generator, morphism, _ORIGIN)
    assert isinstance(shape, Elliptic)
    return analyse(shape, order, generator, morphism, _ORIGIN)


def check_eigenvalue(scope: Scope, section: MapSection, found: Endomorphism, order: int, path: KeyPath) -> None:
    if section.eigenvalue and (scope.integer(section.eigenvalue, *path, "eigenvalue") - found.eigenvalue) % order:
        problem = f"wrong: the map multiplies the generator by {notation.integer(found.eigenvalue)}"
        raise scope.document.error(problem, *path, "eigenvalue")


def parse_steps(
    scope: Scope, section: MapSection, path: KeyPath, allowance: int = 1
) -> list[tuple[Expression, Expression, KeyPath]]:
    def parse(text: str, *at: str | int) -> Expression:
        with scope.document.blaming(*at):
            return scope.without_roots(parse_value(text, {*scope.elements, "x", "y"}, allowance))

    texts: list[tuple[str, str, KeyPath]]
    if section.steps and not (section.x or section.y):
        texts = [(step.x, step.y, (*path, "steps", i)) for i, step in enumerate(section.steps)]
    elif section.x and section.y and not section.steps:
        texts = [(section.x, section.y, path)]
    else:
        raise scope.document.error("a map has either both `x` and `y`, or `steps`", *path)
    return [(parse(x, *at, "x"), parse(y, *at, "y"), at) for x, y, at in texts]


def _function_field(
    shape: Shape, constants: dict[str, Fq]
) -> tuple[dict[str, CurveFunction], Callable[[int], CurveFunction]]:
    """The constants with the x and y of a general point, and the integers, as functions on the curve."""
    u = Rational.variable(shape.field)
    zero, square = u * 0, shape.square(u)
    names = {name: CurveFunction(zero + value, zero, square) for name, value in constants.items()}
    point = shape.swap((CurveFunction(u, zero, square), CurveFunction(zero, zero + 1, square)))
    names["x"], names["y"] = shape.sheared(point, -1, lambda value: CurveFunction(zero + value, zero, square))
    return names, lambda number: CurveFunction(zero + number, zero, square)


def compose(
    scope: Scope, source: Shape, target: Shape, steps: list[tuple[Expression, Expression, KeyPath]]
) -> Morphism:
    names, from_integer = _function_field(source, scope.elements)

    def evaluate(tree: Expression, *path: str | int) -> CurveFunction:
        with scope.document.blaming(*path):
            return ring_value(tree, from_integer, names, scope.integers, budget=scope.budget)

    for x, y, path in steps:
        names["x"], names["y"] = evaluate(x, *path, "x"), evaluate(y, *path, "y")
    one = from_integer(1)
    even, odd = target.swap(
        target.sheared((names["x"], names["y"]), 1, lambda c: one.with_parts(one.even * c, one.odd))
    )
    if even.twists != odd.twists and not (even.is_constant or odd.is_constant):
        raise ExpressionError("either every x and y of a map is under frob(...), or none is")
    if not (even.odd.is_zero() and odd.even.is_zero()):
        raise NotAnEndomorphismError("the map does not commute with negation, so it is not an endomorphism")
    if even.even.degree > MAX_MAP_DEGREE:
        raise ExpressionError(f"passes the limit of degree {MAX_MAP_DEGREE}")
    return Morphism(even.even, odd.odd, bool(even.twists))


def _is_defined_on_subgroup(shape: Shape, order: int, written: WrittenMap) -> bool:
    """The composition has no pole in the subgroup, but a step can still divide by zero there."""
    names, from_integer = _function_field(shape, written.constants)
    for step in written.steps:
        for divisor in dict.fromkeys(each for tree in step for each in divisors_in(tree)):
            function = ring_value(divisor, from_integer, names, {})
            if may_vanish(function, shape, lambda point: shape.group.multiply(order, point) is None):
                return False
        names["x"], names["y"] = [ring_value(tree, from_integer, names, {}) for tree in step]
    return True
