"""Polynomials modulo p that stay short, because each new product gets a name. This file is trusted.

An element is a linear form in atoms. An atom is an input, the constant 1, or stands for a quadratic form in earlier
atoms. So equal forms are equal elements, and a formula and its code give equal forms if they take the same products,
however they group them.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import TypeVar

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.polynomial import Polynomial, total
from curvesmith_verify.reference.field import Field

K = TypeVar("K", bound=Hashable)
Form = dict[int, int]
ONE = 0


def combination(terms: Iterable[tuple[int, Mapping[K, int]]], modulus: int) -> dict[K, int]:
    total: dict[K, int] = {}
    for c, vector in terms:
        for key, x in vector.items():
            total[key] = (total.get(key, 0) + c * x) % modulus
    return {key: x for key, x in total.items() if x}


class Atoms:
    def __init__(self, meaning: FieldMeaning) -> None:
        self.meaning, self.prime = meaning, meaning.prime
        self._numbers = count(ONE + 1)
        self._named: dict[tuple[int, int], tuple[dict[tuple[int, int], int], Form]] = {}  # by their last monomials

    def fresh(self) -> Form:
        return {next(self._numbers): 1}

    def sum_of_products(self, products: Iterable[tuple[int, Form, Form]]) -> Form:
        p = self.prime
        whole = combination(
            ((c * x, {(min(i, j), max(i, j)): y for j, y in b.items()}) for c, a, b in products for i, x in a.items()),
            p,
        )
        linear = {j: c for (i, j), c in whole.items() if i == ONE}
        rest = {monomial: c for monomial, c in whole.items() if monomial[0] != ONE}
        while rest:
            c = rest[last := max(rest)]
            if last not in self._named:
                self._named[last] = combination([(pow(c, -1, p), rest)], p), self.fresh()
            quadratic, atom = self._named[last]
            rest, linear = combination([(1, rest), (-c, quadratic)], p), combination([(1, linear), (c, atom)], p)
        return linear

    def is_zero(self, form: Form) -> bool:
        """As a polynomial in the inputs. That can be long, so equal forms are the better test."""
        meanings = {atom: quadratic for quadratic, named in self._named.values() for atom in named}

        @cache
        def expanded(atom: int) -> Polynomial:
            if atom not in meanings:
                return Polynomial.constant(1) if atom == ONE else Polynomial.variable(atom)
            return total(expanded(i) * expanded(j) * c for (i, j), c in meanings[atom].items()).centred(self.prime)

        return not total(expanded(atom) * c for atom, c in form.items()).centred(self.prime)

    def element(self, coefficients: Sequence[int]) -> Element:
        padded = [*coefficients, *[0] * (len(self.meaning.modulus) - 1 - len(coefficients))]
        return Element(self, tuple(combination([(c, {ONE: 1})], self.prime) for c in padded))


@dataclass(frozen=True)
class Element:
    """Of the whole field, for the evaluator of formulas."""

    atoms: Atoms
    coefficients: tuple[Form, ...]

    def _mapped(self, rows: Iterable[Iterable[int]], forms: Sequence[Form]) -> Element:
        return Element(self.atoms, tuple(combination(zip(row, forms, strict=True), self.atoms.prime) for row in rows))

    def __add__(self, other: Element) -> Element:
        pairs = zip(self.coefficients, other.coefficients, strict=True)
        return Element(self.atoms, tuple(combination([(1, x), (1, y)], self.atoms.prime) for x, y in pairs))

    def __neg__(self) -> Element:
        return Element(self.atoms, tuple(combination([(-1, x)], self.atoms.prime) for x in self.coefficients))

    def __sub__(self, other: Element) -> Element:
        return self + -other

    def __mul__(self, other: Element) -> Element:
        field = self._field
        powers = [(field(0, 1) ** k if k else field(1)).coefficients for k in range(2 * field.degree - 1)]
        pairs = [
            (powers[i + j], x, y) for i, x in enumerate(self.coefficients) for j, y in enumerate(other.coefficients)
        ]
        sums = (self.atoms.sum_of_products((power[k], x, y) for power, x, y in pairs) for k in range(field.degree))
        return Element(self.atoms, tuple(sums))

    def __truediv__(self, other: Element) -> Element:
        raise NotImplementedError

    def conjugate(self) -> Element:
        return self._mapped(zip(*self._field.frobenius_rows, strict=True), self.coefficients)

    def is_zero(self) -> bool:
        raise NotImplementedError

    @property
    def _field(self) -> Field:
        return Field(self.atoms.prime, self.atoms.meaning.modulus)
