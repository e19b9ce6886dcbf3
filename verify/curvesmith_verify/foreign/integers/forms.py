"""Polynomials with integer coefficients. This file is trusted."""

from collections.abc import Callable, Iterable, Mapping

Atom = int
"""An integer unknown. An odd number stands for a flag, which is 0 or 1."""

Monomial = tuple[Atom, ...]
"""Sorted, with no flag twice."""


def is_flag(atom: Atom) -> bool:
    return atom % 2 == 1


def times(a: Monomial, b: Monomial) -> Monomial:
    if not a or not b:
        return a or b
    return tuple(sorted((*a, *(each for each in b if not (each & 1 and each in a)))))


class Form:
    __slots__ = ("terms",)

    def __init__(self, terms: Iterable[tuple[Monomial, int]] = ()) -> None:
        total: dict[Monomial, int] = {}
        for monomial, coefficient in terms:
            total[monomial] = total.get(monomial, 0) + coefficient
        self.terms: Mapping[Monomial, int] = {x: y for x, y in total.items() if y}

    @classmethod
    def of(cls, value: "Form | int") -> "Form":
        return value if isinstance(value, Form) else cls([((), value)])

    @classmethod
    def atom(cls, atom: Atom) -> "Form":
        return cls([((atom,), 1)])

    @classmethod
    def sum(cls, forms: Iterable["Form"]) -> "Form":
        return cls(term for each in forms for term in each.terms.items())

    def __add__(self, other: "Form | int") -> "Form":
        return Form.sum((self, Form.of(other)))

    def __neg__(self) -> "Form":
        return self * -1

    def __sub__(self, other: "Form | int") -> "Form":
        return self + -other

    def __mul__(self, other: "Form | int") -> "Form":
        pairs = Form.of(other).terms.items()
        return Form((times(x, y), a * b) for x, a in self.terms.items() for y, b in pairs)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __repr__(self) -> str:
        return " + ".join("*".join([hex(y), *(f"x{each}" for each in x)]) for x, y in self.terms.items()) or "0"

    @property
    def offset(self) -> int:
        return self.terms.get((), 0)

    @property
    def atoms(self) -> list[Atom]:
        return sorted({atom for each in self.terms for atom in each})

    @property
    def is_linear(self) -> bool:
        return all(len(each) < 2 for each in self.terms)

    def mapped(self, change: Callable[[int], int]) -> "Form":
        return Form((x, change(y)) for x, y in self.terms.items())

    def given(self, values: Mapping[Atom, int]) -> "Form":
        def term(monomial: Monomial, coefficient: int) -> tuple[Monomial, int]:
            for each in monomial:
                coefficient *= values.get(each, 1)
            return tuple(each for each in monomial if each not in values), coefficient

        return Form(term(*each) for each in self.terms.items())
