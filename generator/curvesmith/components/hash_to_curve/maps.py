"""The maps of RFC 9380 from a field element to a point, after the straight-line forms of its appendix F.

Each is cut in two at its square roots, so that those of several elements can be found together.
"""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar

from curvesmith.algorithms.ratios import Ratios, Twist, even_root
from curvesmith.algorithms.values import Fe
from curvesmith.algorithms.words import clear_limbs_if, take_limbs_if
from curvesmith.derive.hashing.suite import Suite
from curvesmith.language import Flag, Out, Secret, Sized, Slice, Struct, blank, procedure

Elements = Secret[Slice[Fe]]


class Alternatives(Struct):
    """Either top / bottom is the x of a point, or t times that is. The second's y is the first's times the factor."""

    top: Fe
    bottom: Fe
    t: Fe
    factor: Fe


class Candidates(Struct):
    """At least one is the x of a point."""

    x: Annotated[Slice[Fe], Sized(lambda _: ShallueWoestijne.roots)]


class Mapping(ABC):
    roots: ClassVar[int] = 1
    kept: ClassVar[Any] = Alternatives  # from `start` to `finish`
    gives_fraction: ClassVar[bool] = True  # whether x is still to be divided by `bottom`

    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        self.f, doc = ratios.f, f"The map lands on {suite.map.source.equation}."
        self._a, self._b = self.f.named("MAP_A", suite.map.a, doc), self.f.named("MAP_B", suite.map.b)
        self._z = self.f.named("MAP_Z", suite.z)

    @abstractmethod
    def start(self, tops: Out[Elements], bottoms: Out[Elements], u: Secret[Fe]) -> Any:
        """Sets the ratios whose roots it needs."""

    @abstractmethod
    def finish(self, kept: Any, u: Secret[Fe], roots: Elements, are_squares: Secret[Slice[Flag]]) -> tuple[Fe, Fe]: ...


class _TwoWays(Mapping):
    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        super().__init__(suite, ratios)
        self._twist = Twist(ratios, suite.z, "Z")

    @procedure(results=("x", "y"))
    def choose(
        self, kept: Secret[Alternatives], root: Secret[Fe], is_first: Secret[Flag]
    ) -> tuple[Secret[Fe], Secret[Fe]]:
        x, y = kept.top, self._twist.root(root, is_first)
        take_limbs_if(is_first ^ 1, x, x * kept.t)
        take_limbs_if(is_first ^ 1, y, y * kept.factor)
        return x, y


class SimplifiedSwu(_TwoWays):
    @procedure(name="start_map")
    def start(self, tops: Out[Elements], bottoms: Out[Elements], u: Secret[Fe]) -> Secret[Alternatives]:
        """Sets the cubic at the first x, as a ratio. At the second it is t^3 times that."""
        kept = blank(Alternatives)
        kept.t = self._z * u**2
        kept.factor, total = kept.t * u, kept.t**2 + kept.t
        kept.top, kept.bottom = self._b * (total + self.f.one()), -total
        take_limbs_if(self.f.is_zero(total), kept.bottom, self._z)
        kept.bottom *= self._a
        square = kept.bottom**2
        bottoms[0] = square * kept.bottom
        tops[0] = (kept.top**2 + self._a * square) * kept.top + self._b * bottoms[0]
        return kept

    @procedure(name="finish_map", results=("x", "y"))
    def finish(
        self, kept: Secret[Alternatives], u: Secret[Fe], roots: Elements, are_squares: Secret[Slice[Flag]]
    ) -> tuple[Secret[Fe], Secret[Fe]]:
        x, y = self.choose(kept, roots[0], are_squares[0])
        y = self.f.with_sign(self.f.sign_of(u), y)
        return x, y


class Elligator(_TwoWays):
    @procedure(name="start_map")
    def start(self, tops: Out[Elements], bottoms: Out[Elements], u: Secret[Fe]) -> Secret[Alternatives]:
        """Sets (y / b)^2 at the first x, as a ratio. At the second it is t times that."""
        kept, one = blank(Alternatives), self.f.one()
        kept.t, kept.factor = self._z * u**2, u
        is_pole = self.f.is_zero(kept.t + one)
        clear_limbs_if(is_pole, kept.t)
        clear_limbs_if(is_pole, kept.factor)
        kept.top, kept.bottom = -self._a, kept.t + one
        tops[0] = ((kept.top + self._a * kept.bottom) * kept.top + kept.bottom**2) * kept.top
        scaled = self._b * kept.bottom
        bottoms[0] = scaled**2 * scaled
        return kept

    @procedure(name="finish_map", results=("x", "y"))
    def finish(
        self, kept: Secret[Alternatives], u: Secret[Fe], roots: Elements, are_squares: Secret[Slice[Flag]]
    ) -> tuple[Secret[Fe], Secret[Fe]]:
        """The sign of y / b tells which x it is."""
        x, y = self.choose(kept, roots[0], are_squares[0])
        y = self.f.with_sign(are_squares[0], y) * self._b
        return x, y


class ShallueWoestijne(Mapping):
    roots, kept, gives_fraction = 3, Candidates, False

    def __init__(self, suite: Suite, ratios: Ratios) -> None:
        super().__init__(suite, ratios)
        z, g, h = suite.z, suite.map.cubic(suite.z), 3 * suite.z**2 + 4 * suite.map.a
        doc = "With g the cubic and h = 3 Z^2 + 4a, these are g(Z), -Z / 2, sqrt(-g(Z) h) and -4 g(Z) / h."
        self._c1, values = self.f.named("C1", g, doc), (-z / 2, even_root(self.f.numbers, -g * h), -4 * g / h)
        self._c2, self._c3, self._c4 = map(self.f.named, ("C2", "C3", "C4"), values)

    @procedure(name="start_map")
    def start(self, tops: Out[Elements], bottoms: Out[Elements], u: Secret[Fe]) -> Secret[Candidates]:
        """Sets the cubic at each x."""
        kept, t, one = blank(Candidates), self._c1 * u**2, self.f.one()
        plus, minus = one + t, one - t
        inverse = self.f.invert(plus * minus)
        offset = u * minus * inverse * self._c3
        kept.x[0], kept.x[1] = self._c2 - offset, self._c2 + offset
        kept.x[2] = (plus**2 * inverse) ** 2 * self._c4 + self._z
        for i in range(self.roots):
            tops[i], bottoms[i] = (kept.x[i] ** 2 + self._a) * kept.x[i] + self._b, one
        return kept

    @procedure(name="finish_map", results=("x", "y"))
    def finish(
        self, kept: Secret[Candidates], u: Secret[Fe], roots: Elements, are_squares: Secret[Slice[Flag]]
    ) -> tuple[Secret[Fe], Secret[Fe]]:
        """With the first x that has a point."""
        x, y = kept.x[2], roots[2]
        for i in reversed(range(2)):
            take_limbs_if(are_squares[i], x, kept.x[i])
            take_limbs_if(are_squares[i], y, roots[i])
        y = self.f.with_sign(self.f.sign_of(u), y)
        return x, y


MAPPINGS: dict[str, type[Mapping]] = {"sswu": SimplifiedSwu, "svdw": ShallueWoestijne, "elligator2": Elligator}
