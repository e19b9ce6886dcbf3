"""The curve y^2 + x y = x^3 + a x^2 + b, and its GLS map."""

from dataclasses import dataclass
from functools import cached_property
from random import Random

from flint import fmpz_mod_poly_ctx

from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.field import Fq
from curvesmith.derive.group import Affine, Group, Point
from curvesmith.derive.rational import Rational
from curvesmith.derive.shapes import Elliptic, Morphism


@dataclass(frozen=True)
class BinaryGroup(Group):
    field: BinaryField

    @property
    def is_singular(self) -> bool:
        return self.b.is_zero()

    @property
    def j_invariant(self) -> Fq:
        return 1 / self.b

    def cubic(self, x: Fq) -> Fq:
        return (x + self.a) * x * x + self.b

    def negate(self, point: Affine) -> Affine:
        return point[0], point[0] + point[1]

    def add(self, p: Point, q: Point) -> Point:
        if p is None or q is None:
            return p or q
        if q == self.negate(p):
            return None
        slope = p[0] + p[1] / p[0] if p == q else (p[1] + q[1]) / (p[0] + q[0])
        x = slope * slope + slope + p[0] + q[0] + self.a
        return x, slope * (p[0] + x) + x + p[1]

    def lift(self, x: Fq) -> Fq | None:
        ratio = None if x.is_zero() else self.field.solve_quadratic(self.cubic(x) / (x * x))
        return None if ratio is None else ratio * x

    def points_above(self, x: Fq) -> int:
        return 1 if x.is_zero() else 2 * (self.lift(x) is not None)

    def quadratic_twist(self) -> "BinaryGroup":
        rng = Random(0)
        while self.field.solve_quadratic(shift := self.field.random(rng)) is not None:
            pass
        return BinaryGroup(self.field, self.a + shift, self.b)


@dataclass(frozen=True)
class BinaryWeierstrass(Elliptic):
    field: BinaryField

    model = "binary-weierstrass"
    equation = "y^2 + x*y = x^3 + a*x^2 + b"
    keys = ("a", "b")
    is_weierstrass = True

    @property
    def is_singular(self) -> bool:
        return self.group.is_singular

    @property
    def halving_is_unique(self) -> bool:
        """If a has trace 1, the doubles form a group of odd order."""
        return self.field.solve_quadratic(self.group.a) is None

    def square(self, u: Rational) -> Rational:
        raise TypeError("in characteristic 2, the equation cannot be written as v^2 = f(u)")

    @cached_property
    def group(self) -> BinaryGroup:
        return BinaryGroup(self.field, *self.values)

    @property
    def weierstrass(self) -> Elliptic:
        return self

    @cached_property
    def to_group(self) -> Morphism:
        return Morphism(self._u, self._constant(1))

    def contains(self, point: Affine) -> bool:
        return point[1] * (point[1] + point[0]) == self.group.cubic(point[0])

    def lift(self, u: Fq) -> Fq | None:
        return self.group.lift(u)

    def is_own_negative(self, point: Affine) -> bool:
        return point[0].is_zero()


def gls_maps(shape: BinaryWeierstrass, order: int, generator: Affine) -> list[Endomorphism]:
    """(x, y) -> (frob x, frob y + s frob x), with s^2 + s = a + frob a, if b lies in the base field.

    Its square adds (s + frob s) x to y, which is negation unless the curve comes from the base field.
    """
    field, group = shape.field, shape.group
    shear = field.solve_quadratic(group.a + field.conjugate(group.a))
    if shear is None or field.conjugate(group.b) != group.b or field.conjugate(shear) == shear:
        return []
    roots = [int(root) for root, _ in fmpz_mod_poly_ctx(order)([1, 0, 1]).roots()]
    maps = (Morphism(shape.to_group.even, shape.to_group.odd, True, each) for each in (shear, shear + 1))
    return [
        Endomorphism(morphism, root, (1, 0, 1), "Frobenius and a twist (GLS)")
        for morphism in maps
        for root in roots
        if group.multiply(root, generator) == morphism.at(generator)
    ]
