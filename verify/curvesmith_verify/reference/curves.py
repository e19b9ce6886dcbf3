"""The affine group law of each model, straight from its definition. None is the identity."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random
from typing import ClassVar

from curvesmith_verify.reference.field import Element, Field

Affine = tuple[Element, ...]
"""(x, y), or the coefficients of a divisor."""
Point = Affine | None


class AtInfinityError(ArithmeticError):
    """The sum is a point of even order that has no affine Edwards coordinates."""


class Group(ABC):
    compressed_tags: ClassVar[range] = range(2, 4)

    @property
    @abstractmethod
    def field(self) -> Field: ...

    @abstractmethod
    def contains(self, p: Affine) -> bool: ...

    @abstractmethod
    def negate(self, p: Point) -> Point: ...

    @abstractmethod
    def _add(self, p: Affine, q: Affine) -> Point: ...

    @abstractmethod
    def random_point(self, rng: Random) -> Affine: ...

    @abstractmethod
    def compress(self, p: Affine) -> bytes: ...

    @abstractmethod
    def candidates(self, tag: int, elements: Affine) -> list[Point]:
        """Among which is the point, if any, that is encoded as this byte and these elements."""

    def encode(self, p: Affine) -> bytes:
        return b"\x04" + b"".join(each.encode() for each in p)

    def is_identity(self, p: Affine) -> bool:
        return False

    def add(self, p: Point, q: Point) -> Point:
        return self._add(p, q) if p and q else p or q

    def multiply(self, k: int, p: Point) -> Point:
        result: Point = None
        for bit in f"{abs(k):b}":
            result = self.add(result, result)
            if bit == "1":
                result = self.add(result, p)
        return result if k >= 0 else self.negate(result)


class Curve(Group):
    """An elliptic one."""

    @abstractmethod
    def y_squared(self, x: Element) -> Element | None:
        """None where no affine point has this x, over any field."""

    def contains(self, p: Affine) -> bool:
        return p[1] * p[1] == self.y_squared(p[0])

    def lift(self, x: Element) -> Affine | None:
        square = self.y_squared(x)
        y = None if square is None else square.sqrt()
        return None if y is None else (x, y)

    def compress(self, p: Affine) -> bytes:
        kept, sign = self._kept_and_sign(p)
        return bytes([self.compressed_tags[sign]]) + kept.encode()

    def candidates(self, tag: int, elements: Affine) -> list[Point]:
        if len(elements) == 1 and tag in self.compressed_tags:
            return self.points_with(elements[0])
        return [elements] if len(elements) == 2 else []

    def points_with(self, kept: Element) -> list[Point]:
        return [point := self.lift(kept), self.negate(point)]

    def random_point(self, rng: Random) -> Affine:
        while (point := self.lift(self.field.random(rng))) is None or self.is_identity(point):
            pass
        return point

    def _kept_and_sign(self, p: Affine) -> tuple[Element, int]:
        """The coordinate that negation keeps, and the bit that tells p from its negative."""
        return p[0], p[1].sign


@dataclass(frozen=True)
class Cubic(Curve):
    """scale y^2 = x^3 + a2 x^2 + a4 x + a6, which covers Weierstrass and Montgomery curves."""

    scale: Element
    a2: Element
    a4: Element
    a6: Element

    @property
    def field(self) -> Field:
        return self.scale.field

    def y_squared(self, x: Element) -> Element:
        return (((x + self.a2) * x + self.a4) * x + self.a6) / self.scale

    def negate(self, p: Point) -> Point:
        return p and (p[0], -p[1])

    def _add(self, p: Affine, q: Affine) -> Point:
        (x1, y1), (x2, y2) = p, q
        if x1 != x2:
            slope = (y2 - y1) / (x2 - x1)
        elif y1 + y2:
            slope = ((x1 + x1 + x1 + self.a2 + self.a2) * x1 + self.a4) / (self.scale * (y1 + y1))
        else:
            return None
        x3 = self.scale * slope * slope - self.a2 - x1 - x2
        return x3, slope * (x1 - x3) - y1


@dataclass(frozen=True)
class LongCubic(Cubic):
    """y^2 + a1 x y + a3 y = cubic(x), with its square completed. A point is (x, y + slope x + intercept)."""

    slope: Element
    intercept: Element

    @staticmethod
    def of(a1: Element, a2: Element, a3: Element, a4: Element, a6: Element) -> "LongCubic":
        s, t = a1 / a1.field(2), a3 / a1.field(2)
        return LongCubic(a1.field(1), a2 + s * s, a4 + a1 * t, a6 + t * t, s, t)

    def completed(self, written: Affine) -> Affine:
        return written[0], written[1] + self.slope * written[0] + self.intercept

    def encode(self, p: Affine) -> bytes:
        return super().encode((p[0], p[1] - self.slope * p[0] - self.intercept))

    def candidates(self, tag: int, elements: Affine) -> list[Point]:
        return super().candidates(tag, self.completed(elements) if len(elements) == 2 else elements)


@dataclass(frozen=True)
class Edwards(Curve):
    """a x^2 + y^2 = c^2 (1 + d x^2 y^2), where a or c is 1."""

    a: Element
    c: Element
    d: Element

    @property
    def field(self) -> Field:
        return self.a.field

    def y_squared(self, x: Element) -> Element | None:
        cc = self.c * self.c
        denominator = self.field(1) - cc * self.d * x * x
        return (cc - self.a * x * x) / denominator if denominator else None

    def is_identity(self, p: Affine) -> bool:
        return p == (self.field(0), self.c)

    def negate(self, p: Point) -> Point:
        return p and (-p[0], p[1])

    def _kept_and_sign(self, p: Affine) -> tuple[Element, int]:
        return p[1], p[0].sign

    def points_with(self, kept: Element) -> list[Point]:
        cc = self.c * self.c
        denominator = self.a - cc * self.d * kept * kept
        x = ((cc - kept * kept) / denominator).sqrt() if denominator else None
        return [] if x is None else [(x, kept), (-x, kept)]

    def _add(self, p: Affine, q: Affine) -> Point:
        """Edwards's law, or its dual where that fails. One of them gives every affine sum."""
        (x1, y1), (x2, y2) = p, q
        c, xx, yy = self.c, x1 * x2, y1 * y2
        t = c * self.d * xx * yy
        if (c + t) and (c - t):
            total = (x1 * y2 + y1 * x2) / (c + t), (yy - self.a * xx) / (c - t)
        elif (yy + self.a * xx) and (x1 * y2 - y1 * x2):
            total = c * (x1 * y1 + x2 * y2) / (yy + self.a * xx), c * (x1 * y1 - x2 * y2) / (x1 * y2 - y1 * x2)
        else:
            raise AtInfinityError
        return None if self.is_identity(total) else total
