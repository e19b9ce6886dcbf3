"""The curve equations that a spec can use, each with its isomorphism to the curve of its `group`.

All are written as v^2 = f(u), where u is the coordinate that negation keeps and v the one it negates.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from curvesmith.derive.field import FiniteField, Fq
from curvesmith.derive.group import AbelianGroup, Affine, Group
from curvesmith.derive.rational import Rational

T = TypeVar("T")
Stated = dict[str, Fq | list[Fq]]
"""Keys of a spec with their values. A list is a polynomial in x, with the lowest degree first."""


@dataclass(frozen=True, eq=False)
class Morphism:
    """(u, v) -> (even(u), odd(u) v), after the Frobenius map if `frobenius` is set.

    Every homomorphism between such curves has this form.
    """

    even: Rational
    odd: Rational
    frobenius: bool = False
    shear: Fq | None = None  # in characteristic 2, v also gains shear * u; such a map is only ever evaluated

    def at(self, point: Affine) -> Affine:
        """On a point given as (u, v). Raises ZeroDivisionError if the image is not affine."""
        u, v = map(self.even.field.conjugate, point) if self.frobenius else point
        return self.even.at(u), self.odd.at(u) * v + (0 if self.shear is None else self.shear * u)

    def after(self, inner: Morphism) -> Morphism:
        even, odd = inner.even, inner.odd
        if self.frobenius:
            even, odd = even.frobenius(), odd.frobenius()
        return Morphism(self.even.after(even), self.odd.after(even) * odd, self.frobenius != inner.frobenius)

    def inverse(self) -> Morphism:
        """Of an isomorphism without Frobenius, whose even part is a Moebius map."""
        field, top, bottom = self.even.field, self.even.numerator, self.even.denominator
        even = Rational.of(field, field.polynomial([-top[0], bottom[0]]), field.polynomial([top[1], -bottom[1]]))
        return Morphism(even, Rational.constant(field, field(1)) / self.odd.after(even))


@dataclass(frozen=True)
class Shape(ABC):
    field: FiniteField
    values: tuple[Fq, ...]

    model: ClassVar[str]
    equation: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    even_coordinate: ClassVar[str] = "x"
    is_weierstrass: ClassVar[bool] = False

    @property
    def shear(self) -> tuple[Fq, Fq] | None:
        """s and t, if the y of a spec and of an encoding is v - (s u + t). Everywhere else, a point's y is its v."""
        return None

    def sheared(self, point: Sequence[Any], sign: int, constant: Callable[[Fq], Any] = lambda x: x) -> tuple[Any, Any]:
        """With the sign 1, from (x, y) as it is written; with -1, back to that. `constant` lifts an element."""
        x, y = point
        return (x, y + constant(self.shear[0] * sign) * x + constant(self.shear[1] * sign)) if self.shear else (x, y)

    @property
    def coefficients(self) -> dict[str, Fq]:
        return dict(zip(self.keys, self.values, strict=True))

    @property
    def stated(self) -> Stated:
        """The equation's keys in a spec."""
        return dict(self.coefficients)

    def stated_point(self, point: Affine) -> Stated:
        return dict(zip("xy", self.sheared(point, -1), strict=True))

    @property
    @abstractmethod
    def is_singular(self) -> bool: ...

    @abstractmethod
    def square(self, u: Rational) -> Rational:
        """f(u)."""

    @property
    @abstractmethod
    def group(self) -> AbelianGroup: ...

    @property
    @abstractmethod
    def to_group(self) -> Morphism: ...

    @cached_property
    def from_group(self) -> Morphism:
        return self.to_group.inverse()

    def swap(self, pair: Sequence[T]) -> tuple[T, T]:
        """From (x, y) to (u, v), and back."""
        first, second = pair
        return (first, second) if self.even_coordinate == "x" else (second, first)

    def contains(self, point: Affine) -> bool:
        u, v = self.swap(point)
        try:
            return v * v == self.square(self._u).at(u)
        except ZeroDivisionError:
            return False

    def lift(self, u: Fq) -> Fq | None:
        """The smaller v of a point with this u whose order is above 2, if there is one."""
        square = self.square(self._u)
        v = None if square.denominator(u).is_zero() else self.field.sqrt(square.at(u))
        return None if v is None or v.is_zero() else v

    def listed_points(self) -> Iterator[Affine]:
        """Of `group`, in the fixed order from which a generator is derived."""
        return (self.to_group.at((u, v)) for u in self.field.scattered() if (v := self.lift(u)) is not None)

    def is_own_negative(self, point: Affine) -> bool:
        return self.swap(point)[1].is_zero()

    def point_to_group(self, point: Affine) -> Affine:
        """For a point (x, y) whose order is above 2."""
        return self.to_group.at(self.swap(point))

    def point_from_group(self, point: Affine) -> Affine:
        """For a point of odd order."""
        return self.swap(self.from_group.at(point))

    @property
    def _u(self) -> Rational:
        return Rational.variable(self.field)

    def _constant(self, value: Fq | int) -> Rational:
        return self._u * 0 + value


class Elliptic(Shape):
    @property
    @abstractmethod
    def group(self) -> Group: ...

    @property
    def weierstrass(self) -> Elliptic:
        """The curve of `group`."""
        return Weierstrass(self.field, (self.group.a, self.group.b))


class Weierstrass(Elliptic):
    model = "weierstrass"
    equation = "y^2 = x^3 + a*x + b"
    keys = ("a", "b")
    is_weierstrass = True

    @property
    def is_singular(self) -> bool:
        return self.group.is_singular

    def square(self, u: Rational) -> Rational:
        a, b = self.values
        return (u * u + a) * u + b

    @cached_property
    def group(self) -> Group:
        return Group(self.field, *self.values)

    @cached_property
    def to_group(self) -> Morphism:
        return Morphism(self._u, self._constant(1))


class LongWeierstrass(Elliptic):
    """Completing the square gives v = y + (a1 x + a3) / 2."""

    model = "long-weierstrass"
    equation = "y^2 + a1*x*y + a3*y = x^3 + a2*x^2 + a4*x + a6"
    keys = ("a1", "a2", "a3", "a4", "a6")
    is_weierstrass = True

    @property
    def shear(self) -> tuple[Fq, Fq] | None:
        a1, _, a3, _, _ = self.values
        return None if a1.is_zero() and a3.is_zero() else (a1 / 2, a3 / 2)

    @cached_property
    def _cubic(self) -> tuple[Fq, Fq, Fq]:
        a1, a2, a3, a4, a6 = self.values
        return a2 + a1 * a1 / 4, a4 + a1 * a3 / 2, a6 + a3 * a3 / 4

    @property
    def is_singular(self) -> bool:
        return self.group.is_singular

    def square(self, u: Rational) -> Rational:
        c2, c4, c6 = self._cubic
        return ((u + c2) * u + c4) * u + c6

    @cached_property
    def group(self) -> Group:
        c2, c4, c6 = self._cubic
        return Group(self.field, c4 - c2 * c2 / 3, c6 - c2 * c4 / 3 + 2 * c2**3 / 27)

    @cached_property
    def to_group(self) -> Morphism:
        return Morphism(self._u + self._cubic[0] / 3, self._constant(1))


class Montgomery(Elliptic):
    model = "montgomery"
    equation = "b*y^2 = x^3 + a*x^2 + x"
    keys = ("a", "b")

    @property
    def is_singular(self) -> bool:
        a, b = self.values
        return (b * (a * a - 4)).is_zero()

    def square(self, u: Rational) -> Rational:
        a, b = self.values
        return ((u + a) * u + 1) * u / b

    @cached_property
    def group(self) -> Group:
        a, b = self.values
        return Group(self.field, (3 - a * a) / (3 * b * b), (2 * a**3 - 9 * a) / (27 * b**3))

    @cached_property
    def to_group(self) -> Morphism:
        a, b = self.values
        return Morphism((self._u + a / 3) / b, self._constant(1 / b))


class TwistedEdwards(Elliptic):
    model = "twisted-edwards"
    equation = "a*x^2 + y^2 = 1 + d*x^2*y^2"
    keys = ("a", "d")
    even_coordinate = "y"

    @property
    def is_singular(self) -> bool:
        a, d = self.values
        return (a * d * (a - d)).is_zero()

    @property
    def is_complete(self) -> bool:
        a, d = self.values
        return a.is_square() and not d.is_square()

    def square(self, u: Rational) -> Rational:
        a, d = self.values
        return (u * u - 1) / (u * u * d - a)

    @cached_property
    def montgomery(self) -> Montgomery:
        a, d = self.values
        return Montgomery(self.field, (2 * (a + d) / (a - d), 4 / (a - d)))

    @cached_property
    def group(self) -> Group:
        return self.montgomery.group

    @cached_property
    def to_group(self) -> Morphism:
        # The Montgomery point is (w, w / x) with w = (1 + y) / (1 - y), and 1 / x = x / f(y).
        w = (self._u + 1) / (-self._u + 1)
        return self.montgomery.to_group.after(Morphism(w, w / self.square(self._u)))


class Edwards(Elliptic):
    """Dividing both coordinates by c gives a twisted Edwards curve with a = 1."""

    model = "edwards"
    equation = "x^2 + y^2 = c^2*(1 + d*x^2*y^2)"
    keys = ("c", "d")
    even_coordinate = "y"

    @cached_property
    def twisted(self) -> TwistedEdwards:
        c, d = self.values
        return TwistedEdwards(self.field, (self.field(1), d * c**4))

    @property
    def is_singular(self) -> bool:
        return self.twisted.is_singular

    def square(self, u: Rational) -> Rational:
        c, d = self.values
        return (u * u - c * c) / (u * u * (c * c * d) - 1)

    @property
    def group(self) -> Group:
        return self.twisted.group

    @cached_property
    def to_group(self) -> Morphism:
        c = self.values[0]
        return self.twisted.to_group.after(Morphism(self._u / c, self._constant(1 / c)))
