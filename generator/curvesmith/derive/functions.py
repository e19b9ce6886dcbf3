"""The function field of a curve v^2 = f(u), where negation fixes u and negates v.

Every function is even(u) + odd(u) v in exactly one way, so identities between maps are decided exactly.
"""

from __future__ import annotations

from dataclasses import dataclass

from curvesmith.derive.rational import Rational
from curvesmith.ir.expression import ExpressionError


@dataclass(frozen=True, eq=False)
class CurveFunction:
    """A function of the point after `twists` Frobenius maps, which lies on v^2 = `square`(u)."""

    even: Rational
    odd: Rational
    square: Rational
    twists: int = 0

    @property
    def is_constant(self) -> bool:
        return self.odd.is_zero() and self.even.degree == 0

    def __add__(self, other: CurveFunction) -> CurveFunction:
        return self._common(other).with_parts(self.even + other.even, self.odd + other.odd)

    def __neg__(self) -> CurveFunction:
        return self.with_parts(-self.even, -self.odd)

    def __sub__(self, other: CurveFunction) -> CurveFunction:
        return self + -other

    def __mul__(self, other: CurveFunction) -> CurveFunction:
        common = self._common(other)
        even = self.even * other.even + self.odd * other.odd * common.square
        return common.with_parts(even, self.even * other.odd + self.odd * other.even)

    def __truediv__(self, other: CurveFunction) -> CurveFunction:
        if other.odd.is_zero():
            return self._common(other).with_parts(self.even / other.even, self.odd / other.even)
        conjugate = other.with_parts(other.even, -other.odd)
        return (self * conjugate) / (other * conjugate)

    def __pow__(self, exponent: int) -> CurveFunction:
        if self.odd.is_zero() or exponent == 0:
            return self.with_parts(self.even**exponent, self.odd * 0)
        if exponent == 1:
            return self
        half = (self * self) ** (exponent // 2)
        return half * self if exponent % 2 else half

    def frobenius(self) -> CurveFunction:
        if self.twists and self.even.field.degree > 2 and not self.is_constant:
            raise ExpressionError("above degree 2, a map takes frob(...) of x and y once; its powers follow from it")
        twists = (self.twists + 1) % self.even.field.degree
        return CurveFunction(self.even.frobenius(), self.odd.frobenius(), self.square.frobenius(), twists)

    def with_parts(self, even: Rational, odd: Rational) -> CurveFunction:
        return CurveFunction(even, odd, self.square, self.twists)

    def _common(self, other: CurveFunction) -> CurveFunction:
        if self.is_constant:
            return other
        if not other.is_constant and other.twists != self.twists:
            raise ExpressionError("either every x and y of a map is under frob(...), or none is")
        return self
