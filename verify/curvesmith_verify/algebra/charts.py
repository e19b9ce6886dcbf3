"""The affine group laws, and what the members of each layout stand for. This file is trusted.

A chart has two affine coordinates (s, t). They are (x, y), but for (1 / x, 1 / y) in inverted coordinates
and (x, x + y / x) in lambda coordinates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.smt.verdict import NotProvedError, Status

Pair = tuple[Function, Function]
_WEIGHTS = {"jacobian": (2, 3), "lopez-dahab": (1, 2)}


@dataclass(frozen=True)
class Chart:
    model: str
    coefficients: Mapping[str, Function]  # with the inverse of each, as 1/a
    coordinates: str = ""

    @property
    def one(self) -> Function:
        return next(iter(self.coefficients.values())).ring.integer(1)

    @property
    def weights(self) -> tuple[int, int]:
        return _WEIGHTS.get(self.coordinates, (1, 1))

    def native(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Of functions, or of the reference model's elements."""
        if self.coordinates == "inverted":
            return x / x / x, y / y / y
        return (x, x + y / x) if self.coordinates == "lambda" else (x, y)

    def xy(self, s: Function, t: Function) -> Pair:
        return (s, s * (s + t)) if self.coordinates == "lambda" else self.native(s, t)

    def equation(self, s: Function, t: Function) -> Function:
        """Zero on the curve, and monic in s and t."""
        c = self.coefficients
        if self.model == "long-weierstrass":
            return t * t - ((s + c["c2"]) * s + c["c4"]) * s - c["c6"]
        if self.model == "edwards":
            return s * s * t * t + (self.one - (s * s + t * t) * c["1/c"] ** 2) * c["1/d"]
        a = c["a"]
        match self.model, self.coordinates:
            case "weierstrass", _:
                return t * t - (s * s + a) * s - c["b"]
            case "montgomery", _:
                return t * t - ((s + a) * s + self.one) * s * c["1/b"]
            case "twisted-edwards", "inverted":
                return s * s * t * t + c["d"] - a * t * t - s * s
            case "twisted-edwards", _:
                return s * s * t * t + (self.one - a * s * s - t * t) * c["1/d"]
            case _, "lambda":
                return (t * t + t + a + s * s) * s * s + c["b"]
        return t * (t + s) + (s + a) * s * s + c["b"]

    def negative(self, p: Pair) -> Pair:
        x, y = self.xy(*p)
        return self.native(*{"twisted-edwards": (-x, y), "binary-weierstrass": (x, x + y)}.get(self.model, (x, -y)))

    def sum(self, p: Pair, q: Pair | None = None) -> Pair:
        """p + q for points that differ, or 2p."""
        (x1, y1), (x2, y2), a = self.xy(*p), self.xy(*(q or p)), self.coefficients["a"]
        if self.model == "twisted-edwards":
            cross = self.coefficients["d"] * x1 * x2 * y1 * y2
            return self.native((x1 * y2 + y1 * x2) / (self.one + cross), (y1 * y2 - a * x1 * x2) / (self.one - cross))
        if self.model == "binary-weierstrass":
            slope = (y1 + y2) / (x1 + x2) if q else x1 + y1 / x1
            x3 = slope * slope + slope + x1 + x2 + a
            return self.native(x3, slope * (x1 + x3) + x3 + y1)
        if self.model == "montgomery":
            b = self.coefficients["b"]
            slope = (y2 - y1) / (x2 - x1) if q else ((x1 + x1 + x1 + a + a) * x1 + self.one) / (b * (y1 + y1))
            x3 = b * slope * slope - a - x1 - x2
            return x3, slope * (x1 - x3) - y1
        slope = (y2 - y1) / (x2 - x1) if q else ((x1 + x1 + x1) * x1 + a) / (y1 + y1)
        x3 = slope * slope - x1 - x2
        return x3, slope * (x1 - x3) - y1

    def denominator(self, p: Pair, q: Pair) -> Function:
        """What the Z of a unified addition is, apart from the scales. For points of odd order it is not 0.

        That is Theorem 1 of Hisil, Wong, Carter and Dawson in extended coordinates. In inverted ones it is 0 if the
        sum is the identity, and so is that of Bosma and Lenstra's law, whose other two coordinates then are not.
        """
        (s1, t1), (s2, t2), c = p, q, self.coefficients
        match self.model, self.coordinates:
            case "twisted-edwards", "extended":
                return self.one - (c["d"] * s1 * s2 * t1 * t2) ** 2
            case "twisted-edwards", "inverted":
                return (s1 * t2 + t1 * s2) * (s1 * s2 - c["a"] * t1 * t2)
            case "weierstrass", "projective":
                three = self.one + self.one + self.one
                first = (t1 + t2) * (t1 * t2 + c["a"] * (s1 + s2) + three * c["b"])
                return first + (s1 * t2 + s2 * t1) * (three * s1 * s2 + c["a"])
        raise NotProvedError(Status.UNKNOWN, "no unified addition is known in these coordinates")

    def doubling_denominator(self, p: Pair) -> Function:
        """It is 0 only at points of order 2 or 4."""
        s, t = p
        others = {"jacobian": t, "lambda": t * t + t + self.coefficients["a"], "lopez-dahab": s * s}
        return others.get(self.coordinates) or self.denominator(p, p)

    def members(self, layout: Sequence[str], p: Pair, z: Function) -> dict[str, Function]:
        """A layout without a Z is affine, and has no use for z."""
        z = z if self.scale_member(layout) else self.one
        first, second = (each * z**weight for each, weight in zip(p, self.weights, strict=True))
        meanings = dict.fromkeys("Xx", first) | dict.fromkeys("YyLl", second) | dict.fromkeys("Zz", z)
        if self.coordinates == "extended":
            product = first * p[1]
            scaled = product * self.coefficients["d"]
            meanings |= {"T": product, "Td": scaled, "T2d": scaled + scaled, "Z2": z + z}
            meanings |= {"sum": second + first, "difference": second - first}
        return {name: meanings[name] for name in layout}

    def scale_member(self, layout: Sequence[str]) -> str:
        return next((name for name in layout if name in ("Z", "z", "Z2")), "")

    def scale_of(self, members: Mapping[str, Function]) -> Function:
        name = self.scale_member(list(members))
        return members[name] / (self.one + self.one) if name == "Z2" else members.get(name, self.one)

    def read(self, members: Mapping[str, Function]) -> Pair:
        """Of a layout that starts with its two coordinates."""
        first, second = (members[next(name for name in names if name in members)] for names in ("Xx", "YyLl"))
        z = self.scale_of(members)
        return first / z ** self.weights[0], second / z ** self.weights[1]
