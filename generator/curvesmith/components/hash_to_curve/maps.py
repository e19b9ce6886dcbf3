"""The maps of RFC 9380 from a field element to a point, in the straight-line forms of its appendix F."""

from abc import ABC, abstractmethod

from curvesmith.algorithms.ratios import Ratios, TwistedRatios, even_root
from curvesmith.algorithms.values import Fe
from curvesmith.algorithms.words import clear_limbs_if, take_limbs_if
from curvesmith.derive.hashing.suite import Suite
from curvesmith.derive.shapes import Morphism
from curvesmith.language import Flag, Out, Secret, Unit, procedure, shared

MAP = Unit("map_to_curve", "From a field element to a point of the curve, as in RFC 9380 and in constant time.")


class Mapping(ABC):
    unit = MAP

    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        self.f, self._suite, self._ratios = ratios.f, suite, ratios
        doc = f"The map lands on {suite.map.source.equation}."
        self._a, self._b = self.f.named("MAP_A", suite.map.a, doc), self.f.named("MAP_B", suite.map.b)
        self._z = self.f.named("MAP_Z", suite.z)

    @abstractmethod
    def map_to_curve(self, u: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe]]: ...


class SimplifiedSwu(Mapping):
    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        super().__init__(suite, ratios)
        self._twisted = TwistedRatios(ratios, suite.z, "Z")

    @shared(results=("x", "y"), keeps_frame=True)
    def map_to_curve(self, u: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe]]:
        """Of x = top / bottom and t x, one has a point: the cubic at the second is t^3 times that at the first."""
        f = self.f
        t = self._z * u**2
        sum_ = t**2 + t
        top, bottom = self._b * (sum_ + f.one()), -sum_
        take_limbs_if(f.is_zero(sum_), bottom, self._z)
        bottom *= self._a
        square = bottom**2
        cube = square * bottom
        y, is_first = self._twisted.root((top**2 + self._a * square) * top + self._b * cube, cube)
        take_limbs_if(is_first ^ 1, top, top * t)
        take_limbs_if(is_first ^ 1, y, y * t * u)
        y = f.with_sign(f.sign_of(u), y)
        return top * f.invert(bottom), y


class ShallueWoestijne(Mapping):
    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        super().__init__(suite, ratios)
        z, g, h = suite.z, suite.map.cubic(suite.z), 3 * suite.z**2 + 4 * suite.map.a
        self._c1 = self.f.named(
            "C1", g, "With g the cubic and h = 3 Z^2 + 4a, these are g(Z), -Z / 2, sqrt(-g(Z) h) and -4 g(Z) / h."
        )
        values = -z / 2, even_root(self.f.numbers, -g * h), -4 * g / h
        self._c2, self._c3, self._c4 = map(self.f.named, ("C2", "C3", "C4"), values)

    @procedure()
    def lift(self, x: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """Returns 1 if (x, r) is a point."""
        return self._ratios.fe_root_of_ratio((x**2 + self._a) * x + self._b, self.f.one())

    @procedure()
    def prefer(self, x: Out[Secret[Fe]], y: Out[Secret[Fe]], other: Secret[Fe]) -> None:
        """(x, y) = a point with the other x, if there is one."""
        root, is_point = self.lift(other)
        take_limbs_if(is_point, x, other)
        take_limbs_if(is_point, y, root)

    @shared(results=("x", "y"), keeps_frame=True)
    def map_to_curve(self, u: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe]]:
        """Of three values of x, at least one has a point."""
        f = self.f
        t, one = self._c1 * u**2, f.one()
        plus, minus = one + t, one - t
        inverse = f.invert(plus * minus)
        offset = u * minus * inverse * self._c3
        x = (plus**2 * inverse) ** 2 * self._c4 + self._z
        y, _ = self.lift(x)
        self.prefer(x, y, self._c2 + offset)
        self.prefer(x, y, self._c2 - offset)
        y = f.with_sign(f.sign_of(u), y)
        return x, y


class Elligator(Mapping):
    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        super().__init__(suite, ratios)
        self._twisted = TwistedRatios(ratios, suite.z, "Z")

    @shared(results=("x", "y"), keeps_frame=True)
    def map_to_curve(self, u: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe]]:
        """Of x = top / bottom and t x, one has a point. The sign of y / b tells which."""
        f = self.f
        factor, one = u, f.one()
        t = self._z * factor**2
        is_pole = f.is_zero(t + one)
        clear_limbs_if(is_pole, t)
        clear_limbs_if(is_pole, factor)
        top, bottom = -self._a, t + one
        scaled = self._b * bottom
        y, is_first = self._twisted.root(((top + self._a * bottom) * top + bottom**2) * top, scaled**2 * scaled)
        take_limbs_if(is_first ^ 1, top, top * t)
        take_limbs_if(is_first ^ 1, y, y * factor)
        y = f.with_sign(is_first, y) * self._b
        return top * f.invert(bottom), y


MAPPINGS: dict[str, type[Mapping]] = {"sswu": SimplifiedSwu, "svdw": ShallueWoestijne, "elligator2": Elligator}


class Isogeny:
    unit = MAP

    def __init__(self, ratios: Ratios, morphism: Morphism, keeps_x: bool) -> None:
        self.f, self._keeps_x = ratios.f, keeps_x
        self._even, self._odd = (
            [
                self.f.polynomial(f"{name}_{x}", y.coeffs())
                for x, y in (("TOP", each.numerator), ("BOTTOM", each.denominator))
            ]
            for name, each in zip("XY" if keeps_x else "YX", (morphism.even, morphism.odd), strict=True)
        )

    @shared(results=("x", "y"), keeps_frame=True)
    def map_isogeny(self, s: Secret[Fe], t: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe], Secret[Flag]]:
        """(x, y) = the image of (s, t) on the library's curve. Returns 0 if that has no coordinates."""
        f = self.f
        first, second = f.evaluate(self._even[1], s), f.evaluate(self._odd[1], s)
        inverse = first * second
        is_finite = f.is_zero(inverse) ^ 1
        inverse = f.invert(inverse)
        even, odd = f.evaluate(self._even[0], s) * second * inverse, t * f.evaluate(self._odd[0], s) * first * inverse
        return (even, odd, is_finite) if self._keeps_x else (odd, even, is_finite)
