"""Points of the curve that may lie outside the subgroup, and what the formulas do to them.

A `law` claim shows that a formula is right for a point in general position. If the formula is homogeneous, then at
every point it is right or *void*: all its members are 0. A void operand gives a void result. The claims give each Z
exactly, and so it is known where that happens: never in a doubling, nor in a sum of points of odd order, nor in a
Jacobian sum. A Jacobian map may be void, but only where its result is the identity. So beyond the subgroup, the
routines must take any Jacobian members with Z = 0 for that.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import gcd, isqrt

from flint import fmpz_mat

from curvesmith_verify.algebra import halving, weights
from curvesmith_verify.algebra.group import Group, GroupFacts, require_point
from curvesmith_verify.algebra.maps import any_point
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.algebra.zeros import possible_zeros
from curvesmith_verify.linked.functions.lemmas import WITH_EXCEPTIONS, Lemmas, once
from curvesmith_verify.linked.functions.multiples import UNIT, Base, Multiple, total
from curvesmith_verify.linked.functions.path import Path, unknown
from curvesmith_verify.reference.curves import Affine, Curve, Edwards
from curvesmith_verify.smt.verdict import require

VOID = "void"
"""A base that marks a multiple as right or void."""

IDENTITY = "identity"
"""Starts the name of a witness that the path has found to be that."""

_COPIES = ("point_negate", "point_double", "point_double_partial")
_UNIFIED = ("entry_from_point", "point_add_entry")
_WITHOUT_POLYNOMIALS = ("point_select", "point_is_identity", "point_equal")


@dataclass(frozen=True)
class Beyond:
    """A base point, after these maps. Unless it is any point, it is known to be outside the subgroup."""

    origin: Hashable
    is_any: bool = False
    maps: tuple[str, ...] = ()


class WholeCurve:
    """Without maps, a multiple of a `Beyond` by a multiple of the cofactor is one of its part in the subgroup."""

    def __init__(self, facts: GroupFacts, cofactor: int, lemmas: Lemmas) -> None:
        self._facts, self.cofactor, self._lemmas = facts, cofactor, lemmas
        self.even_part = cofactor & -cofactor
        self._can_be_void = facts.coordinates not in WITH_EXCEPTIONS

    def _rest(self, point: Multiple, divisor: int, keeps_images: bool = True) -> Multiple:
        def is_left(base: Base, c: int) -> bool:
            return base == VOID or (
                isinstance(base, Beyond) and bool((keeps_images and base.maps) or c % (divisor * UNIT))
            )

        return total((term, c) for term, c in point.terms.items() if is_left(term[0], c))

    def is_beyond(self, point: Multiple) -> bool:
        return self.cofactor > 1 and bool(self._rest(point, self.cofactor).terms)

    def may_be_even(self, point: Multiple) -> bool:
        """Of its order."""
        return self.cofactor > 1 and bool(self._rest(point, self.even_part, keeps_images=False).terms)

    def is_identity(self, path: Path, point: Multiple) -> bool:
        """Of one that `is_beyond`."""
        if VOID in point.bases:
            raise unknown("a point may be the result of a failed addition")
        rest, negative = self._rest(point, self.cofactor), point * -1
        bases = [base for base in rest.bases if isinstance(base, Beyond)]
        if len({each.origin for each in bases}) == 1 and not bases[0].is_any and self._is_one_to_one(rest):
            return False
        if len(point.terms) == 1 and not bases[0].is_any and not bases[0].maps:
            factor = next(iter(point.terms.values())) // UNIT
            if factor % self._facts.order and not self.is_small(path, bases[0]):
                return False
        if answer := path.decide(
            path.bits.named(frozenset(frozenset(x.terms.items()) for x in (point, negative)), 1)[0]
        ):
            path.witnesses[IDENTITY, frozenset(point.terms.items())] = point
        return answer

    def is_small(self, path: Path, base: Base) -> bool:
        """Whether its part in the subgroup is the identity."""
        return path.decide(path.bits.named(base, 1)[0])

    def _is_one_to_one(self, point: Multiple) -> bool:
        """As an endomorphism, on the points that the cofactor kills. It is if its norm is prime to that."""
        if any(image != 1 or signs or c % UNIT for (_, image, signs), c in point.terms.items()):
            return False
        terms = [(base.maps, c // UNIT) for (base, _, _), c in point.terms.items() if isinstance(base, Beyond)]
        names, field = sorted({name for maps, _ in terms for name in maps}), self._facts.field
        size = field.prime ** (len(field.modulus) - 1)
        if len(names) > 1 and (size + 1 - self._facts.order * self.cofactor) % field.prime == 0:
            return False  # The maps of a supersingular curve need not commute.
        matrices = dict(zip(names, _companions([*map(self._polynomial, names)]), strict=True))
        one = _companions([(-1, 1), *map(self._polynomial, names)])[0]
        parts = (reduce(fmpz_mat.__mul__, map(matrices.__getitem__, maps), one) * c for maps, c in terms)
        return gcd(int(reduce(fmpz_mat.__add__, parts).det()), self.cofactor) == 1

    @once
    def _polynomial(self, name: str) -> tuple[int, ...]:
        """That the map satisfies on all points, the lowest degree first.

        On the points over the field, its least power without a conjugation is a rational endomorphism. That has some
        equation x^2 - t x + d, in which d is its degree and t^2 <= 4d, and its eigenvalue is a root.
        """
        degrees, order = self._degrees(f"point_{name}", 0), self._facts.order
        power = len(degrees) if any(degrees[1:]) else 1
        most, root = sum(degrees) ** power, pow(self._facts.eigenvalues[name], power, order)
        pairs = ((t, (t - root) * root % order) for t in range(-2 * isqrt(most) - 2, 2 * isqrt(most) + 3))
        if len(found := [(t, d) for t, d in pairs if t * t <= 4 * d <= 4 * most]) != 1:
            raise unknown(f"the equation of {name} is not known")
        return found[0][1], *[0] * (power - 1), -found[0][0], *[0] * (power - 1), 1

    @once
    def _degrees(self, name: str, operand: int) -> tuple[int, ...]:
        if not (found := weights.homogeneous_degrees(self._facts, name, operand)):
            raise unknown(f"{name} is not homogeneous")
        return found

    def degree_of(self, name: str) -> int:
        """Of a map that is an automorphism, or one after Frobenius."""
        degrees = self._degrees(f"point_{name}", 0)
        if sum(degrees) != 1 or any(degrees[2:]):
            raise unknown(f"the degree of {name} is not known")
        return 1 if degrees[0] else self._facts.field.prime

    def admit(self, name: str, operand: int, point: Multiple) -> None:
        """Raises unless it is known what the routine does to this operand, which `is_beyond`."""
        is_map, coordinates = bool(self._facts.map_of(name)), self._facts.coordinates
        if coordinates == "lambda":
            is_known = name in (*_COPIES, *_WITHOUT_POLYNOMIALS) or (name, self.may_be_even(point)) == (
                "point_add_distinct",
                False,
            )
        else:
            additions = _UNIFIED if self._can_be_void else ("point_add_distinct",)
            is_known = name in (*_COPIES, *_WITHOUT_POLYNOMIALS, *additions) or (is_map and name.startswith("point_"))
        if not is_known:
            raise unknown("a point may be outside the subgroup")
        if name not in _WITHOUT_POLYNOMIALS:
            self._degrees(name, operand)
        if is_map and not self._can_be_void:
            self._fails_only_in_kernel(name)
        if (is_map or name in _COPIES) and not self._can_be_void:
            self._lemmas.keeps_zero_z(name)
        if name == "point_is_identity":
            self._tells_void() if self._can_be_void else self._lemmas.tests_only_z()

    def outcome(self, name: str, result: Multiple, operands: Sequence[Multiple]) -> Multiple:
        """With the mark, if the routine may have failed."""
        is_map = bool(self._facts.map_of(name))
        may_fail = is_map or (
            name.startswith("point_add") and self.even_part > 1 and any(map(self.may_be_even, operands))
        )
        is_marked = (self._can_be_void and may_fail) or any(VOID in each.bases for each in operands)
        return unmarked(result) + Multiple.of(VOID, is_marked)

    def sum(self, p: Multiple, q: Multiple) -> Multiple:
        """What the procedure `point_add` gives."""
        if self._facts.coordinates == "lambda" and (self.may_be_even(p) or self.may_be_even(q)):
            raise unknown("a point may have an even order")
        return self.outcome("point_add", p + q, (p, q)) if self.is_beyond(p) or self.is_beyond(q) else p + q

    def mapped(self, point: Multiple, name: str) -> Multiple:
        terms = unmarked(point).terms.items()
        if not all(isinstance(base, Beyond) for (base, _, _), _ in terms):
            raise unknown("a point may be outside the subgroup")
        return total(((replace(x, maps=(*x.maps, name)), y, z), c) for (x, y, z), c in terms if isinstance(x, Beyond))

    @once
    def _tells_void(self) -> None:
        """Neither that nor an Edwards point at infinity is the identity."""
        group, layout = Group(self._facts, is_generic=False), self._facts.layouts["point"]
        zero, other = group.ring.integer(0), group.ring.variable("f")
        for nonzero in (layout[:0], *(layout[:2] if self._facts.coordinates == "extended" else ())):
            members = {name: other if nonzero and name in (nonzero, "T") else zero for name in layout}
            self._lemmas.require_answer("point_is_identity", False, [members])

    @once
    def _fails_only_in_kernel(self, name: str) -> None:
        """Of a Jacobian map. Where its Z is 0, the image is found as a difference of two others."""
        group, layout = Group(self._facts, is_generic=False), self._facts.layouts["point"]
        (point, scale, equation), curve = any_point(group, group.chart), group.reference(self._facts.inner)

        def image(of: Affine) -> dict[str, Function]:
            x, y = (group.ring.element(each.coefficients) for each in of)
            return group.members(name, group.chart.members(layout, (x, y), scale))

        generator = tuple(curve.field(*each) for each in self._facts.inner.generator)
        z = group.members(name, group.chart.members(layout, point, scale))["Z"]
        for zero in (y for x in possible_zeros(z, equation, curve) for y in (x, curve.negate(x)) if y):
            if image(zero)["Z"].is_zero() and (moved := curve.add(zero, generator)):
                require_point(group.chart, image(moved), group.chart.read(image(generator)))

    @once
    def refuses_small_points(self) -> bool:
        """Whether point_from_xy does refuse some. It is one to one, and where its scale is 0 doublings kill."""
        group = Group(self._facts, is_generic=False)
        point, _, equation = any_point(group, group.chart_of(self._facts.outer))
        members, curve = group.members("point_from_xy", *point), group.reference(self._facts.outer)
        (denominator,) = group.members("point_denominator", members).values()
        back = group.each_output("point_to_xy", members, group.chart.one / denominator)
        require(all(x[""].equals(y) for x, y in zip(back, point, strict=True)), "point_from_xy is not one to one")
        zeros = [*possible_zeros(group.chart.scale_of(members), equation, curve)]
        require(all(self._is_killed(curve, each) for each in zeros), "point_from_xy fails at a point of large order")
        refuses = not self._lemmas.accepts(has_scale=False)
        require(refuses or not zeros, "point_from_xy accepts a point at which it fails")
        return refuses

    def _is_killed(self, curve: Curve, point: Affine) -> bool:
        """The reference model has no Edwards points at infinity, but x y = 0 only in orders up to 4."""
        is_special = isinstance(curve, Edwards) and not all(point)
        return is_special or curve.multiply(self.even_part, point) is None

    @once
    def has_residues(self) -> None:
        halving.prove_residues(self._facts, self.cofactor)


def operands_of_sums(facts: GroupFacts, cofactor: int) -> list[tuple[int, bool]]:
    """All that `WholeCurve.sum` takes beyond the subgroup: a factor of any point, and whether it is marked."""
    factors = {cofactor & -cofactor, *[1] * (facts.coordinates != "lambda")} - {cofactor}
    can_be_void = facts.coordinates not in WITH_EXCEPTIONS and cofactor > 1
    return [(each, False) for each in sorted(factors)] + [(1, True)] * can_be_void


def unmarked(point: Multiple) -> Multiple:
    return Multiple({term: c for term, c in point.terms.items() if term[0] != VOID})


def _companions(polynomials: Sequence[Sequence[int]]) -> list[fmpz_mat]:
    """How each variable acts on the ring in which each is a root of its polynomial."""
    basis = [*product(*(range(len(each) - 1) for each in polynomials))]

    def entry(axis: int, source: tuple[int, ...], target: tuple[int, ...]) -> int:
        if source[:axis] + source[axis + 1 :] != target[:axis] + target[axis + 1 :]:
            return 0
        wraps = source[axis] + 2 == len(polynomials[axis])
        return -polynomials[axis][target[axis]] if wraps else int(target[axis] == source[axis] + 1)

    return [fmpz_mat([[entry(axis, x, y) for y in basis] for x in basis]) for axis in range(len(polynomials))]
