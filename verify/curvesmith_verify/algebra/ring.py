"""Rational functions of a few points' coordinates, modulo their curves' equations. This file is trusted.

The field's own generators are variables too. All the relations have leading terms in different variables,
so dividing by each in turn leaves a remainder that is zero only for the zero function.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpz_mod_mpoly_ctx

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import Element
from curvesmith_verify.reference.field import Field
from curvesmith_verify.smt.verdict import NotProvedError, Status

# In order of precedence. The point (S1, T1, Z1) is the conjugate of (s1, t1, z1).
_NAMES = (
    "t1",
    "t2",
    "t3",
    "T1",
    "s1",
    "s2",
    "s3",
    "S1",
    "z1",
    "z2",
    "z3",
    "Z1",
    "f",
    "g",
    "a",
    "b",
    "c",
    "d",
    "i",
    "w",
)
_FIELD_NAMES = _NAMES.index("i")
_SHORT = 8  # terms of a denominator that is tried as a divisor
_CONJUGATE_PAIRS = (("s1", "S1"), ("t1", "T1"), ("z1", "Z1"))
WITH_CONJUGATES = {"i", "w", *(name for pair in _CONJUGATE_PAIRS for name in pair)}


class Ring:
    """An element of the field is a polynomial in i, whose coefficients in a binary field are polynomials in w."""

    def __init__(self, field: FieldMeaning, reduces_early: bool) -> None:
        """Reducing by the curves after each product keeps high degrees short, but hides a polynomial's factors."""
        self._reduces_early = reduces_early
        self.field = field
        self._context: Any = fmpz_mod_mpoly_ctx.get(_NAMES, modulus=field.prime, ordering="lex")
        self._variables = dict(zip(_NAMES, self._context.gens(), strict=True))
        self.unit = self._context.constant(1)
        self._curves: list[Any] = []
        self._moduli = [self._in("i", field.modulus)] if len(field.modulus) > 2 else []
        self._moduli += [self._coefficient(field.polynomial)] if field.is_binary else []

    def variable(self, name: str) -> Function:
        return Function(self, self._variables[name], self.unit)

    def integer(self, value: int) -> Function:
        return Function(self, self._context.constant(value), self.unit)

    def element(self, coefficients: Element) -> Function:
        return Function(self, self._in("i", [self._coefficient(each) for each in coefficients]), self.unit)

    def assume_zero(self, monic: Function) -> None:
        """Of a polynomial whose leading term has no element of the field but 1."""
        for relation in (monic, *([monic.conjugate()] if "s1" in monic.names and len(self.field.modulus) > 2 else [])):
            if relation.bottom != self.unit or any(relation.top.monoms()[0][-2:]):
                raise ValueError("a curve's equation is not monic")
            self._curves.append(relation.top)

    def tidy(self, polynomial: Any) -> Any:
        for modulus in self._curves * self._reduces_early + self._moduli:
            polynomial %= modulus
        return polynomial

    def remainder(self, polynomial: Any) -> Any:
        for curve in self._curves:
            polynomial = self.tidy(polynomial % curve)
        return self.tidy(polynomial)

    def is_zero(self, polynomial: Any) -> bool:
        return bool(self.remainder(polynomial).is_zero())

    def leading_element(self, polynomial: Any) -> Any:
        """The element of the field in its first term."""
        terms = polynomial.to_dict()
        first = max(terms)[:_FIELD_NAMES]
        return self._context.from_dict(
            {(0,) * len(first) + key[_FIELD_NAMES:]: c for key, c in terms.items() if key[:_FIELD_NAMES] == first}
        )

    def conjugate(self, polynomial: Any) -> Any:
        modulus, degrees = self.field.modulus, dict(zip(_NAMES, polynomial.degrees(), strict=True))
        if len(modulus) > 3 and any(degrees[name] > 0 for _, name in _CONJUGATE_PAIRS):
            raise NotProvedError(Status.UNKNOWN, "a point is conjugated twice")
        root = Field(self.field.prime, modulus).frobenius_rows[1] if len(modulus) > 3 else (-modulus[1], -1)
        images = self._variables | {"i": self._in("i", root)}
        for plain, conjugate in _CONJUGATE_PAIRS:
            images[plain], images[conjugate] = images[conjugate], images[plain]
        return self.tidy(polynomial.compose(*images.values()))

    def _coefficient(self, value: int) -> Any:
        return self._in("w", [value >> i & 1 for i in range(value.bit_length())]) if self.field.is_binary else value

    def _in(self, name: str, coefficients: Sequence[Any]) -> Any:
        variable = self._variables[name]
        return sum((c * variable**i for i, c in enumerate(coefficients) if c != 0), self._context.constant(0))


@dataclass(frozen=True, eq=False)
class Function:
    ring: Ring
    top: Any
    bottom: Any

    def __add__(self, other: Function) -> Function:
        if self.bottom == other.bottom:
            return Function(self.ring, self.top + other.top, self.bottom)
        return self._of(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Function:
        return Function(self.ring, -self.top, self.bottom)

    def __sub__(self, other: Function) -> Function:
        return self + -other

    def __mul__(self, other: Function) -> Function:
        if self.bottom == other.top:
            return self._of(self.top, other.bottom)
        return self._of(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Function) -> Function:
        if other.is_zero():
            raise ZeroDivisionError
        return self * Function(self.ring, other.bottom, other.top)

    def __pow__(self, exponent: int) -> Function:
        return self._of(self.top**exponent, self.bottom**exponent)

    def conjugate(self) -> Function:
        return Function(self.ring, self.ring.conjugate(self.top), self.ring.conjugate(self.bottom))

    def is_zero(self) -> bool:
        return self.ring.is_zero(self.top)

    def equals(self, other: Function) -> bool:
        return (self - other).is_zero()

    def scale_degrees(self, other: Function, scales: Sequence[str]) -> tuple[int, ...] | None:
        """If this is `other` times a constant that is not 0 and a power of each scale: those exponents."""
        ring = self.ring
        ours, theirs = ring.remainder(self.top * other.bottom), ring.remainder(other.top * self.bottom)
        if ours.is_zero() or theirs.is_zero():
            return None
        degrees = tuple(int(ours.degrees()[i] - theirs.degrees()[i]) for i in map(_NAMES.index, scales))
        if any(each < 0 for each in degrees):
            return None
        for name, degree in zip(scales, degrees, strict=True):
            theirs *= ring.variable(name).top ** degree
        is_multiple = ring.is_zero(ours * ring.leading_element(theirs) - theirs * ring.leading_element(ours))
        return degrees if is_multiple else None

    def weighted_degrees(self, weights: Mapping[str, int]) -> set[int]:
        """Of the terms of a polynomial."""
        factors = [weights.get(name, 0) for name in _NAMES]
        return {sum(int(x) * y for x, y in zip(each, factors, strict=True)) for each in self.top.monoms()}

    def numerator_terms(self, names: Sequence[str]) -> dict[tuple[int, ...], list[int]]:
        """Of one in just these variables, and in odd characteristic: the element at each of their powers."""
        terms: dict[tuple[int, ...], list[int]] = {}
        for powers, coefficient in self.top.to_dict().items():
            key = tuple(int(powers[_NAMES.index(name)]) for name in names)
            terms.setdefault(key, [0] * (len(self.ring.field.modulus) - 1))[powers[_FIELD_NAMES]] = int(coefficient)
        return terms

    @property
    def names(self) -> set[str]:
        degrees = zip(_NAMES, self.top.degrees(), self.bottom.degrees(), strict=True)
        return {name for name, top, bottom in degrees if max(top, bottom) > 0}

    def _of(self, top: Any, bottom: Any) -> Function:
        """A common factor is not zero, since the denominator is not."""
        top, bottom = self.ring.tidy(top), self.ring.tidy(bottom)
        if len(bottom) <= _SHORT and (top % bottom).is_zero():
            return Function(self.ring, top / bottom, self.ring.unit)
        result = Function(self.ring, top, bottom)
        if bottom.is_constant() or result.names & {"i", "w"}:
            return result
        common = top.gcd(bottom)
        return Function(self.ring, top / common, bottom / common)
