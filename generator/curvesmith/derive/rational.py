"""Rational functions of one variable over a finite field, always in lowest terms."""

from __future__ import annotations

from dataclasses import dataclass

from curvesmith.derive.field import FiniteField, Fq, Poly
from curvesmith.ir.expression import ExpressionError
from curvesmith.spec.limits import MAX_MAP_DEGREE

# Checking a map against the curve's equation multiplies its degree by up to four.
_WORKING_DEGREE = 5 * MAX_MAP_DEGREE


class DegreeError(ExpressionError):
    """Its message is for a map. A reader of another polynomial names its own limit."""

    def __init__(self, degree: int) -> None:
        super().__init__(f"passes the limit of degree {MAX_MAP_DEGREE}; write frob(x) for x^p")
        self.degree = str(degree) if degree.bit_length() <= 64 else f"2^{degree.bit_length() - 1} or more"


def _check_degree(degree: int) -> None:
    if degree > _WORKING_DEGREE:
        raise DegreeError(degree)


@dataclass(frozen=True, eq=False)
class Rational:
    field: FiniteField
    numerator: Poly
    denominator: Poly  # monic

    @staticmethod
    def of(field: FiniteField, numerator: Poly, denominator: Poly) -> Rational:
        if denominator.is_zero():
            raise ZeroDivisionError
        _check_degree(max(numerator.degree(), denominator.degree()))
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        return Rational(field, numerator // common, denominator // common)

    @staticmethod
    def constant(field: FiniteField, value: Fq) -> Rational:
        return Rational(field, field.polynomial([value]), field.polynomial([1]))

    @staticmethod
    def variable(field: FiniteField) -> Rational:
        return Rational(field, field.polynomial([0, 1]), field.polynomial([1]))

    @property
    def degree(self) -> int:
        return max(self.numerator.degree(), self.denominator.degree())

    def is_zero(self) -> bool:
        return self.numerator.is_zero()

    def __add__(self, other: Rational | Fq | int) -> Rational:
        other = self._lift(other)
        numerator = self.numerator * other.denominator + other.numerator * self.denominator
        return Rational.of(self.field, numerator, self.denominator * other.denominator)

    def __neg__(self) -> Rational:
        return Rational(self.field, -self.numerator, self.denominator)

    def __sub__(self, other: Rational | Fq | int) -> Rational:
        return self + -self._lift(other)

    def __mul__(self, other: Rational | Fq | int) -> Rational:
        other = self._lift(other)
        return Rational.of(self.field, self.numerator * other.numerator, self.denominator * other.denominator)

    def __truediv__(self, other: Rational | Fq | int) -> Rational:
        other = self._lift(other)
        return Rational.of(self.field, self.numerator * other.denominator, self.denominator * other.numerator)

    def __pow__(self, exponent: int) -> Rational:
        if self.degree == 0:
            return Rational.constant(self.field, self.numerator.constant_coefficient() ** exponent)
        _check_degree(self.degree * exponent)
        return Rational(self.field, self.numerator**exponent, self.denominator**exponent)

    def derivative(self) -> Rational:
        top, bottom = self.numerator, self.denominator
        return Rational.of(self.field, top.derivative() * bottom - top * bottom.derivative(), bottom**2)

    def frobenius(self) -> Rational:
        """Conjugates the coefficients."""
        numerator, denominator = (
            self.field.polynomial([c.frobenius() for c in part.coeffs()]) for part in (self.numerator, self.denominator)
        )
        return Rational(self.field, numerator, denominator)

    def at(self, point: Fq) -> Fq:
        """Raises ZeroDivisionError at a pole."""
        value = self.numerator(point) / self.denominator(point)
        # Over a large prime field, python-flint returns a residue rather than a field element.
        return value if isinstance(value, Fq) else self.field(int(value))

    def after(self, inner: Rational) -> Rational:
        """The composition self(inner(u))."""
        _check_degree(self.degree * inner.degree)

        def homogeneous(part: Poly) -> Poly:
            result, power = self.field.polynomial([]), self.field.polynomial([1])
            for index in range(self.degree, -1, -1):
                result = result * inner.numerator + power * part[index]
                power *= inner.denominator
            return result

        return Rational.of(self.field, homogeneous(self.numerator), homogeneous(self.denominator))

    def _lift(self, value: Rational | Fq | int) -> Rational:
        if isinstance(value, Rational):
            return value
        return Rational.constant(self.field, self.field(value) if isinstance(value, int) else value)
