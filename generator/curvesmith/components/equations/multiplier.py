"""Finds a short v for which v b is short too, modulo the order, by Lehmer's form of Euclid's algorithm.

Only the time depends on it: the test that it serves is right for every v.
"""

from functools import cached_property
from typing import Annotated, Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import ScalarBytes
from curvesmith.ir.word import to_words
from curvesmith.language import WORD_BITS, Byte, Constant, Out, Size, Sized, Slice, Word, blank, procedure, zeros
from curvesmith.language.tree import Table
from curvesmith.language.types import WORD, Array

Halves = Annotated[Slice[Word], Sized(lambda owner: owner.halves)]


class ShortMultiplier:
    def __init__(self, g: Group) -> None:
        self.f, self.g, bits = g.f, g, g.f.word_bits // 2
        self._bits = Constant(
            "HALF_BITS", bits, "Each word holds so many bits of a number, which leaves room for products."
        )
        self.halves = Constant("HALVES", max(2, 8 * int(g.scalar_bytes) // bits + 1))
        self._rounds = Constant("MOST_ROUNDS", 4 * int(self.halves))

    @cached_property
    def _order(self) -> Any:
        halves = to_words(self.g.curve.order, int(self.halves), int(self._bits))
        return Table("ORDER_HALVES", Array(WORD, self.halves), halves)

    def _goals(self, bits: int) -> Any:
        goals = [
            min(1 << bits >> int(self._bits) * i, (1 << self.f.word_bits) - 1) for i in range(int(self.halves) - 1)
        ]
        return Table(f"GOALS_{bits}", Array(WORD, len(goals)), goals, f"2^{bits}, as seen from each half upwards.")

    @procedure(name="combine_halves")
    def combine(self, u: Word, x: Halves, v: Word, y: Halves) -> Halves:
        """r = u x + v y, all in two's complement."""
        total = blank(Halves)
        carry: Word = 0
        for i in range(self.halves):
            carry += u * x[i] + v * y[i]
            total[i] = carry % (Word(1) << self._bits)
            carry = (carry >> self._bits) - (carry >> (WORD_BITS - 1) << self._bits)
        return total

    @procedure()
    def transform(self, x: Out[Halves], y: Out[Halves], u0: Word, v0: Word, u1: Word, v1: Word) -> None:
        first = self.combine(u0, x, v0, y)
        second = self.combine(u1, x, v1, y)
        x[:], y[:] = first, second

    @procedure(name="short_multiplier_{share}", results=("v",))
    def find(self, share: str, bits: int, b: ScalarBytes) -> ScalarBytes:
        """Nearly always, v b is below 2^{bits}, and v or -v below the order over that."""
        size, step = self.g.scalar_bytes, int(self._bits) // 8
        larger, smaller, t0, t1 = zeros(Halves), zeros(Halves), zeros(Halves), zeros(Halves)
        larger[:], t1[0] = self._order, 1
        for i in range(size):
            smaller[i // step] += Word(b[size - 1 - i]) << 8 * (i % step)
        # Throughout, larger = t0 b and smaller = t1 b modulo the order.
        low: Size = self.halves - 2
        for _ in range(self._rounds):
            while low > 0 and larger[low + 1] == 0 and smaller[low + 1] == 0:
                low -= 1
            # Euclid's steps on the leading bits, as far as they are sure to leave the whole numbers positive.
            x, y = (larger[low + 1] << self._bits) + larger[low], (smaller[low + 1] << self._bits) + smaller[low]
            u0: Word = 1
            v0: Word = 0
            u1: Word = 0
            v1: Word = 1
            for _ in range(WORD_BITS):
                if y == 0 or y < self._goals(bits)[low]:
                    break
                quotient = x // y
                rest, u2, v2 = x - quotient * y, u0 - quotient * u1, v0 - quotient * v1
                reach = min(u2, -u2) + min(v2, -v2)
                if rest < reach or (reach | quotient) >> (self._bits - 2) != 0:
                    break
                x, y, u0, v0, u1, v1 = y, rest, u1, v1, u2, v2
            if v0 == 0 and u0 == 1:
                break
            self.transform(larger, smaller, u0, v0, u1, v1)
            self.transform(t0, t1, u0, v0, u1, v1)
        positive = self.combine(1, t1, t1[self.halves - 1] >> (self._bits - 1), self._order)
        v = blank(ScalarBytes)
        for i in range(size):
            v[size - 1 - i] = Byte(positive[i // step] >> 8 * (i % step))
        return v
