"""C's types and integer arithmetic, on constants and on terms. This file is trusted.

Anything whose meaning is undefined, or that is not modelled, makes the claim unknown.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from curvesmith_verify.code.call import unsupported
from curvesmith_verify.code.terms import Term, Terms


class Integer(NamedTuple):
    bits: int
    is_signed: bool


@dataclass(frozen=True)
class Array:
    element: Type
    length: int


@dataclass(frozen=True, eq=False)
class Struct:
    members: dict[str, Type]


@dataclass(frozen=True)
class PointerTo:
    target: Type | None  # None for void


Type = Integer | Array | Struct | PointerTo
# These have at least 16 bits, and on most targets more. So a value that needs more, or that wraps, is not modelled.
INT, UNSIGNED = Integer(16, True), Integer(16, False)
BYTE = Integer(8, False)
SIZE = Integer(17, False)  # as UNSIGNED, but it can also be wider than a word


def slots_of(kind: Type) -> int:
    """Memory is modelled as one slot for each integer or pointer."""
    if isinstance(kind, Array):
        return kind.length * slots_of(kind.element)
    return sum(map(slots_of, kind.members.values())) if isinstance(kind, Struct) else 1


def is_made_of(kind: Type, word: Integer) -> bool:
    if isinstance(kind, Array):
        return is_made_of(kind.element, word)
    return all(is_made_of(x, word) for x in kind.members.values()) if isinstance(kind, Struct) else kind == word


class Constant(NamedTuple):
    value: int
    type: Integer


class Sum(NamedTuple):
    """factors[0] * factors[1] + plus - minus, kept whole so that it becomes one operation with a carry."""

    type: Integer
    plus: tuple[Term, ...]
    minus: tuple[Term, ...] = ()
    factors: tuple[Term, ...] = ()


Number = Constant | Sum

_EXACT: dict[str, Callable[[int, int], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_, "^": operator.xor,
    "/": operator.floordiv, "%": operator.mod, "<<": operator.lshift, ">>": operator.rshift,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip


def wrapped(value: int, kind: Integer) -> Constant:
    half = 1 << (kind.bits - 1) if kind.is_signed else 0
    return Constant((value + half) % (1 << kind.bits) - half, kind)


def _converted(value: int, kind: Integer) -> Constant:
    if kind in (INT, UNSIGNED, SIZE) and wrapped(value, INT if kind.is_signed else UNSIGNED).value != value:
        raise unsupported(f"{value} may not fit an int or a size_t; use a type of fixed width")
    return wrapped(value, kind)


def _promoted(kind: Integer) -> Integer:
    return kind if kind.bits >= INT.bits else INT


def common_type(a: Integer, b: Integer) -> Integer:
    """Where the type of a result depends on the target, it is SIZE, which holds only values that all agree on."""
    kind = max(_promoted(a), _promoted(b), key=lambda each: (each.bits, not each.is_signed))
    is_uncertain = SIZE in (a, b) if kind.bits < 64 else SIZE in (a, b) and kind.is_signed
    return SIZE if is_uncertain or (UNSIGNED in (a, b) and kind == Integer(32, True)) else kind


class Arithmetic:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.word_type, self._wide = Integer(terms.bits, False), Integer(2 * terms.bits, False)

    def number(self, term: Term, kind: Integer | None = None) -> Number:
        kind = kind or self.word_type
        value = self.terms.values.get(term)
        return Sum(kind, (term,)) if value is None else wrapped(value, kind)

    def word(self, number: Number) -> Term:
        """The lowest word."""
        if isinstance(number, Constant):
            return self.terms.constant(number.value)
        return (
            number.plus[0]
            if len(number.plus) == 1 and not number.minus and not number.factors
            else self._words(number)[0]
        )

    def convert(self, number: Number, kind: Integer) -> Number:
        if isinstance(number, Constant):
            return number if number.type == kind else _converted(number.value, kind)
        if kind == number.type == self._wide:
            return number
        if kind.bits < self.terms.bits or (kind.bits > self.terms.bits and (kind.is_signed or number.type.is_signed)):
            raise unsupported("data is converted to a type that is not modelled")
        return self.number(self.word(number), kind)

    def binary(self, symbol: str, a: Number, b: Number) -> Number:
        kind = _promoted(a.type) if symbol in ("<<", ">>") else common_type(a.type, b.type)
        is_shift = symbol in ("<<", ">>")
        if is_shift and not (isinstance(b, Constant) and 0 <= b.value < kind.bits - (kind == SIZE)):
            raise unsupported("a shift is by data, or beyond the width")
        if isinstance(a, Constant) and isinstance(b, Constant):
            left, right = _converted(a.value, kind).value, b.value if is_shift else _converted(b.value, kind).value
            return self._constant(symbol, left, right, kind)
        if kind == SIZE:
            raise unsupported("arithmetic on data and a size_t is not modelled")
        if kind not in (self.word_type, self._wide):
            raise unsupported("signed arithmetic on data is not modelled")
        terms = self.terms
        if symbol in ("+", "-") and (joined := self._joined(symbol, a, b, kind)):
            return joined
        if symbol == ">>" and kind == self._wide and isinstance(a, Sum) and b.value == self.terms.bits:  # type: ignore[union-attr]
            return Sum(self._wide, (self._words(a)[1],))
        x, y = self._single(a, kind), self._single(b, kind)
        match symbol:
            case "+":
                return Sum(kind, (x, y))
            case "-":
                return Sum(kind, (x,), (y,))
            case "*":
                return Sum(kind, (), (), (x, y))
            case "&" | "|" | "^":
                operations: dict[str, Callable[[Term, Term], Term]] = {
                    "&": terms.bit_and,
                    "|": terms.bit_or,
                    "^": terms.xor,
                }
                return self.number(operations[symbol](x, y), kind)
            case "<<" | ">>" if kind == self.word_type:
                return self.number((terms.shift_left if symbol == "<<" else terms.shift_right)(x, terms.values[y]))
        raise unsupported(f"`{symbol}` on data is not modelled, and may not be constant-time")

    def _joined(self, symbol: str, a: Number, b: Number, kind: Integer) -> Sum | None:
        """A sum has up to three words, or a product and two; a difference takes away up to two."""
        if not isinstance(a, Sum) or a.type != kind:
            return None
        if symbol == "+" and not a.minus and len(a.plus) < (2 if a.factors else 3):
            return a._replace(plus=(*a.plus, self._single(b, kind)))
        if symbol == "-" and not a.factors and len(a.plus) == 1 and len(a.minus) < 2:
            return a._replace(minus=(*a.minus, self._single(b, kind)))
        return None

    def _single(self, number: Number, kind: Integer) -> Term:
        """As one word, which in double width must be its whole value."""
        if kind == self._wide:
            if isinstance(number, Constant):
                fits = 0 <= number.value < 1 << self.terms.bits
            else:
                fits = number.type == self.word_type or (
                    number.type == self._wide and self._words(number)[1] == self.terms.zero
                )
            if not fits:
                raise unsupported("this double-word arithmetic is not modelled")
        return self.word(number)

    def _words(self, number: Sum) -> tuple[Term, Term]:
        """The two words of the value in double width."""
        terms = self.terms
        if number.factors:
            return terms.mul(*number.factors, *number.plus)
        if not number.minus:
            return terms.add(*number.plus)
        low, borrow = terms.sub(number.plus[0], *number.minus)
        return low, terms.sub(terms.zero, borrow)[0]

    @staticmethod
    def _constant(symbol: str, a: int, b: int, kind: Integer) -> Constant:
        if symbol in ("/", "%") and (a < 0 or b <= 0):
            raise unsupported("this division is not modelled")
        exact = _EXACT[symbol](a, b)
        if isinstance(exact, bool):
            return Constant(int(exact), INT)
        if (result := _converted(exact, kind)).value != exact and kind.is_signed:
            raise unsupported("a signed integer overflows")
        return result
