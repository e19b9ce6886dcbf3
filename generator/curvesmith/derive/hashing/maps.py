"""The three maps of RFC 9380, section 6: which curves each is for, and which Z it may have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain, islice
from typing import ClassVar

from curvesmith.derive.field import Fq
from curvesmith.derive.shapes import Elliptic, Montgomery, Weierstrass

_MOST_CANDIDATES = 2000  # Each serves with a chance of 1 in 12 or more.


class Map(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    shape: ClassVar[type[Elliptic]] = Weierstrass

    def __init__(self, source: Elliptic) -> None:
        self.source, self.field = source, source.field
        self.a, self.b = source.values

    @property
    def obstacle(self) -> str:
        """Why it cannot land on this curve. Empty if it can."""
        return ""

    @abstractmethod
    def fault_of(self, z: Fq) -> str:
        """Empty if it may be Z."""

    @property
    def _first(self) -> Fq:
        return self.field(0, 1) if self.field.degree > 1 else self.field(1)

    def find_z(self) -> Fq | None:
        """As in appendix H. That walks along a line, which in an extension may hold no Z. Then all are tried."""
        line = (sign * (self._first + step) for step in range(self.field.prime) for sign in (1, -1))
        candidates = chain(*(islice(each, _MOST_CANDIDATES) for each in (line, self.field.scattered())))
        return next((each for each in candidates if not self.fault_of(each)), None)

    def cubic(self, x: Fq) -> Fq:
        return (x * x + self.a) * x + self.b


class SimplifiedSwu(Map):
    name, title = "sswu", "the simplified map of Shallue, van de Woestijne and Ulas"

    @property
    def obstacle(self) -> str:
        return "needs a Weierstrass curve whose a and b are not 0" * (self.a * self.b).is_zero()

    def fault_of(self, z: Fq) -> str:
        if z.is_square() or (z + 1).is_zero():
            return "must be neither a square nor -1"
        if self.field.roots([self.b - z, self.a, 0, 1]):
            return "must make x^3 + a*x + b - Z irreducible"
        return "" if self.cubic(self.b / (z * self.a)).is_square() else "must make b / (Z*a) the x of a point"


class ShallueWoestijne(Map):
    name, title = "svdw", "the map of Shallue and van de Woestijne"

    @property
    def _first(self) -> Fq:
        return self.field(1)

    def fault_of(self, z: Fq) -> str:
        product = -(3 * z * z + 4 * self.a) * self.cubic(z)
        if product.is_zero() or not product.is_square():
            return "must make -(3*Z^2 + 4*a) * (Z^3 + a*Z + b) a square other than 0"
        return "" if any(self.cubic(x).is_square() for x in (z, -z / 2)) else "must make Z or -Z/2 the x of a point"


class Elligator(Map):
    name, title, shape = "elligator2", "Elligator 2", Montgomery

    @property
    def obstacle(self) -> str:
        is_fit = not self.a.is_zero() and not (self.a * self.a - 4).is_square()
        return "" if is_fit else "needs a Montgomery curve whose a is not 0, and whose a^2 - 4 is no square"

    def fault_of(self, z: Fq) -> str:
        return "must not be a square" * z.is_square()


MAPS: dict[str, type[Map]] = {each.name: each for each in (Elligator, SimplifiedSwu, ShallueWoestijne)}
"""The quickest is first."""


def maps_named(name: str) -> Iterator[type[Map]]:
    return (each for each in MAPS.values() if name in ("auto", each.name))
