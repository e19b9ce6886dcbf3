"""Shows that a function on an elliptic curve, such as the Z of a map's result, has no zero in the subgroup.

The function times its value at the negative is a polynomial in the coordinate that negation keeps. Each root of that
is tried in the reference model.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpz_mod_poly_ctx, fq_default_ctx, fq_default_poly_ctx

from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.reference.curves import Affine, AtInfinityError, Curve
from curvesmith_verify.reference.field import Field
from curvesmith_verify.smt.verdict import NotProvedError, Status, require


def require_no_zero(function: Function, equation: Function, curve: Curve, order: int, is_inverted: bool) -> None:
    for point in possible_zeros(function, equation, curve, is_inverted):
        require(curve.is_identity(point) or not is_killed(curve, order, point), "its Z is 0 at a point of the subgroup")


def is_killed(curve: Curve, factor: int, point: Affine) -> bool:
    """For an odd factor. A point that has a multiple at infinity has an even order."""
    try:
        return curve.multiply(factor, point) is None
    except AtInfinityError:
        return False


def possible_zeros(function: Function, equation: Function, curve: Curve, is_inverted: bool = False) -> Iterator[Affine]:
    """Up to sign. `equation` ties the point (s1, t1). The kept coordinate is s1, or 1 / t1 if `is_inverted`."""
    names, field = function.names - {"i", "w"}, curve.field
    require(not function.is_zero(), "its result is no point")
    if not names:
        return
    if function.ring.field.is_binary:  # There x = 0 only at the point of order 2, which is left out.
        is_power_of_x = function.scale_degrees(function.ring.integer(1), ["s1"]) is not None
        require(is_power_of_x, "its Z is not a power of x")
        return
    is_conjugate = names <= {"S1", "T1"}
    if not is_conjugate and not names <= {"s1", "t1"}:
        raise NotProvedError(Status.UNKNOWN, "its Z mixes a point with its conjugate")
    kept, other = ("t1", "s1") if is_inverted else ("s1", "t1")
    elements = flint_field(field)
    if is_conjugate:
        rows = rows_of(function, kept.upper(), other.upper(), elements, field.degree - 1)
    else:
        rows = rows_of(function, kept, other, elements, 0)
    for root, _ in _norm(rows, rows_of(equation, kept, other, elements, 0)).roots():
        if (value := field(*map(int, root.to_list()))) or not is_inverted:
            yield from filter(None, curve.points_with(field(1) / value if is_inverted else value)[:1])


def flint_field(field: Field) -> Any:
    return fq_default_ctx(field.p, modulus=fmpz_mod_poly_ctx(field.p)([*field.modulus]), check_prime=False)


def rows_of(function: Function, kept: str, other: str, elements: Any, conjugations: int) -> list[Any]:
    """The numerator's polynomial in `kept` at each power of `other`."""
    terms = function.numerator_terms([other, kept])
    height, width = (1 + max(each) for each in zip(*terms, strict=True))
    polynomials: Any = fq_default_poly_ctx(elements)
    return [
        polynomials([elements(terms.get((j, k), [0])).frobenius(conjugations) for k in range(width)])
        for j in range(height)
    ]


def _norm(rows: Sequence[Any], equation: Sequence[Any]) -> Any:
    """Up to a power of the equation's leading coefficient, which is 0 at no affine point."""
    (constant, middle, lead), rest = equation, [*rows, *[rows[0] * 0] * (2 - len(rows))]
    while len(rest) > 2:
        top = rest.pop()
        rest = [each * lead for each in rest]
        rest[-2:] = rest[-2] - top * constant, rest[-1] - top * middle
    a, b = rest
    return a if b.is_zero() else (lead * a - middle * b) * a + constant * b * b
