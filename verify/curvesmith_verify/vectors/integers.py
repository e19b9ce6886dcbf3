"""Reads each word as an integer in an interval, and as a sum of earlier ones. This file is trusted.

A word is its integer modulo 2^64. So a sum may pass through values below 0, but an operation that looks at bits needs
its operand from 0 to 2^64 - 1, and a factor of an IFMA product must be below 2^52.
"""

from collections.abc import Hashable, Mapping
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from curvesmith.notation import upper_bound
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.vectors.graph import FACTOR_BITS, FACTOR_MAX, ONES, WORD, Graph, Op

Interval = tuple[int, int]


class Sum(NamedTuple):
    """A constant, multiples of earlier nodes, and perhaps the product of two."""

    constant: int = 0
    terms: tuple[tuple[int, int], ...] = ()  # each a node and its coefficient
    product: tuple[int, int] | None = None


class Quotient(NamedTuple):
    """The floor of a sum over 2^bits."""

    dividend: Sum
    bits: int


class Integers:
    """Of a graph without flags, in which each low part comes after the high part that goes with it."""

    def __init__(self, graph: Graph, maxima: Mapping[Hashable, int]) -> None:
        self.graph = graph
        self.intervals: list[Interval] = []
        self.meanings: list[Sum | Quotient | None] = []  # None for an input
        for number, (op, args, key) in enumerate(graph.nodes):
            meaning: Sum | Quotient | None = None
            if op is Op.INPUT:
                low, high = 0, maxima[key]
            elif op is Op.CONSTANT:
                low = high = graph.constants[number]
            else:
                meaning, (low, high) = self._read(op, *args)
            if isinstance(meaning, Sum) and (wraps := low // WORD) == high // WORD:
                meaning, low, high = meaning._replace(constant=meaning.constant - wraps * WORD), low % WORD, high % WORD
            self.meanings.append(Sum(low) if low == high else meaning)
            self.intervals.append((low, high))

    def require_within(self, node: int, most: int, what: str) -> Interval:
        low, high = self.intervals[node]
        if low < 0 or high > most:
            found = "be negative" if low < 0 else f"reach {high:#x}"
            raise unsupported(f"{what} must be {upper_bound(most)}, but by its interval it can {found}")
        return low, high

    def _read(self, op: Op, a: int, b: int) -> tuple[Sum | Quotient, Interval]:
        constant = self.graph.constants.get(b)
        match op, constant:
            case Op.ADD, _:
                return self._sum((a, 1), (b, 1))
            case Op.SUB, _:
                meaning, (low, high) = self._sum((a, 1), (b, -1))
                least, most = self._rest_of_division(a, b) or (low, high)
                return meaning, (max(low, least), min(high, most))
            case Op.MUL, int(factor):
                return self._sum((a, factor - WORD * (factor >> 63)))
            case Op.SHL, int(bits):
                return self._sum((a, 1 << min(bits, 64)))
            case Op.SHR, int(bits):
                low, high = self.require_within(a, ONES, "a word that is shifted right")
                return Quotient(Sum(0, ((a, 1),)), min(bits, 64)), (low >> bits, high >> bits)
            case Op.AND, int(mask) if not mask & mask + 1:
                low, high = self.require_within(a, ONES, "a word that is masked")
                rest = self.graph.apply(Op.SHR, a, self.graph.constant(mask.bit_length()))
                return Sum(0, ((a, 1), (rest, -mask - 1))), _lowest_bits(low, high, mask)
            case Op.LOW_PRODUCT | Op.HIGH_PRODUCT, _:
                x, y = (self.require_within(each, FACTOR_MAX, "a factor of an IFMA product") for each in (a, b))
                low, high, whole = x[0] * y[0], x[1] * y[1], self._product(a, b)
                if op is Op.HIGH_PRODUCT:
                    return Quotient(whole, FACTOR_BITS), (low >> FACTOR_BITS, high >> FACTOR_BITS)
                rest = self.graph.apply(Op.HIGH_PRODUCT, a, b)
                return whole._replace(terms=(*whole.terms, (rest, -FACTOR_MAX - 1))), _lowest_bits(
                    low, high, FACTOR_MAX
                )
        raise unsupported(f"{op.name} is not known as an operation on integers here")

    def _sum(self, *terms: tuple[int, int]) -> tuple[Sum, Interval]:
        ends = [sorted(c * each for each in self.intervals[node]) for node, c in terms]
        return Sum(0, terms), (sum(low for low, _ in ends), sum(high for _, high in ends))

    def _product(self, a: int, b: int) -> Sum:
        for known, other in ((b, a), (a, b)):
            if (factor := self.intervals[known])[0] == factor[1]:
                return Sum(0, ((other, factor[0]),))
        return Sum(product=(a, b))

    def _rest_of_division(self, a: int, b: int) -> Interval | None:
        """Of a - b, if b comes from a alone by scaling and rounding down, like an estimate of a multiple."""
        slope, least, most = Fraction(1), Fraction(0), Fraction(0)  # b is slope times the node, plus from least to most
        while b != a:
            meaning = self.meanings[b]
            inner, bits = meaning if isinstance(meaning, Quotient) else (meaning, 0)
            if b < a or not inner or inner.constant or inner.product or len(inner.terms) != 1 or inner.terms[0][1] < 0:
                return None
            ((b, c),) = inner.terms
            least -= slope * (1 - Fraction(1, 1 << bits))
            slope *= Fraction(c, 1 << bits)
        ends = [(1 - slope) * each for each in self.intervals[a]]
        return ceil(min(ends) - most), floor(max(ends) - least)


def _lowest_bits(low: int, high: int, mask: int) -> Interval:
    return (low & mask, high & mask) if low | mask == high | mask else (0, mask)
