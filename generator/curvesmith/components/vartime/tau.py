"""Tau-and-add, on a Koblitz curve in lambda coordinates."""

from functools import cached_property
from typing import Annotated, Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Affine, Point, ScalarBytes
from curvesmith.components.vartime.accumulating import accumulate
from curvesmith.ir.word import to_words
from curvesmith.language import (
    WORD_BITS,
    Byte,
    Constant,
    Flag,
    Out,
    Size,
    Sized,
    Slice,
    Unit,
    Word,
    array,
    blank,
    procedure,
    shared,
)
from curvesmith.language.tree import Table
from curvesmith.language.types import WORD, Array
from curvesmith.methods.tau import Tau

Part = Annotated[Slice[Word], Sized(lambda owner: owner.words)]


class TauAndAdd:
    unit = Unit(
        "tau",
        "Solinas's tau-adic method, in variable time. tau squares the coordinates, and for a = 0 also negates, so that "
        "tau^2 - tau + 2 = 0. The scalar is split as x - y tau, in two's complement, and divided by tau again and "
        "again. Where x is odd, a digit is taken off first, and the point is added to that digit's accumulator. Those "
        "are summed at the end.",
    )

    def __init__(self, g: Group, tau: Tau) -> None:
        self.f, self.g, self._tau, digits = g.f, g, tau, tau.digits
        self.words, self._columns = Constant("TAU_WORDS", tau.split.words), Constant("TAU_COLUMNS", tau.columns)
        self._sizes = Constant("TAU_SIZES", len(digits.positive), "The digits, without their negatives.")
        self._residue = Constant("TAU_RESIDUE", digits.residue_of_tau, f"tau modulo tau^{digits.width}.")
        self._top = max(map(len, digits.expansions)) - 1

    @cached_property
    def _digits(self) -> Any:
        positive, words = self._tau.digits.positive, int(self.words)
        pairs = [*positive, *((-x, -y) for x, y in reversed(positive))]
        return Table(
            "TAU_DIGITS",
            Array(Array(Array(WORD, words), 2), len(pairs)),
            [[to_words(each, words, self.f.word_bits) for each in pair] for pair in pairs],
            f"The x and y of the shortest element that is 1, 3, 5, ... modulo tau^{self._tau.digits.width}.",
        )

    def _terms(self, power: int) -> tuple[tuple[int, int], ...]:
        """Each later digit that has this power of tau, with its sign."""
        rows = [*enumerate(self._tau.digits.expansions)][1:]
        return tuple((i, row[power]) for i, row in rows if power < len(row) and row[power])

    @procedure(name="subtract_words")
    def subtract(self, a: Out[Part], b: Part) -> None:
        borrow: Word = 0
        for i in range(self.words):
            difference = a[i] - b[i]
            is_short = Word(a[i] < b[i]) + Word(difference < borrow)
            a[i], borrow = difference - borrow, is_short

    @procedure()
    def divide_by_tau(self, x: Out[Part], y: Out[Part]) -> None:
        """(x, y) = (x/2 - y, x/2), for an even x."""
        half = array(Word, self.words)
        for i in range(self.words - 1):
            half[i] = (x[i] >> 1) + (x[i + 1] << (WORD_BITS - 1))
        half[self.words - 1] = (x[self.words - 1] >> 1) + (x[self.words - 1] >> (WORD_BITS - 1) << (WORD_BITS - 1))
        x[:] = half
        self.subtract(x, y)
        y[:] = half

    @procedure(name="is_used_up")
    def is_zero(self, x: Part, y: Part) -> Flag:
        for i in range(self.words):
            if x[i] != 0 or y[i] != 0:
                return 0
        return 1

    @procedure()
    def sum_later_digits(self, accumulators: Slice[Point]) -> Point:
        """r = the sum of each accumulator but the first times its digit, by Horner's rule in tau."""
        g = self.g
        total = g.identity()
        for power in tuple(range(self._top, -1, -1)):
            if power < self._top:
                total = g.routines["point_tau"](total)
            for term in self._terms(power):
                total = g.add_vartime(total, accumulators[term[0]] if term[1] > 0 else -accumulators[term[0]])
        return total

    @shared()
    def tau_and_add(self, p: Point, k: ScalarBytes) -> tuple[Point, Flag]:
        """r = [k]p, for a finite p. Returns 0 instead if the columns do not use k up, which no k is known to need."""
        g, sizes = self.g, self._sizes
        s = g.routines[self._tau.split.contract.split.name](g.scalar_from_bytes(k))
        x, y = array(Word, self.words), array(Word, self.words)
        x[:], y[:] = s.limbs[0], s.limbs[1]
        powers, accumulators, counts = array(Affine, 1), array(Point, sizes), array(Byte, sizes)
        accumulators[0] = p
        g.affine_from_points(powers, accumulators, 1)
        for i in range(sizes):
            accumulators[i], counts[i] = g.identity(), 0
        for _ in range(self._columns):
            if x[0] % 2 == 1:
                row = Size((x[0] - y[0] * self._residue) % (4 * sizes)) // 2
                own = row if row < sizes else 2 * sizes - 1 - row
                counts[own] = accumulate(g, accumulators[own], counts[own], powers[0], row >= sizes)
                self.subtract(x, self._digits[row][0])
                self.subtract(y, self._digits[row][1])
                if self.is_zero(x, y):
                    break
            self.divide_by_tau(x, y)
            powers[0] = g.routines["entry_tau"](powers[0])
        if not self.is_zero(x, y):
            return blank(Point), 0
        return g.add_vartime(self.sum_later_digits(accumulators), accumulators[0]), 1
