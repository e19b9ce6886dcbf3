"""Builds lane IR, with an interval for each lane of each vector.

Nothing here is trusted: the prover derives intervals of its own from the machine code.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from curvesmith.ir.lanes import FACTOR_BITS, Code, Kernel, Op, renumbered
from curvesmith.lanes.balancing import balanced, latency

Interval = tuple[int, int]
WORD = 1 << 64
FACTOR_MAX = (1 << FACTOR_BITS) - 1
_PER_CYCLE = 4  # operations
_ESTIMATE_BITS = 44  # of the part of a dividend that a quotient is estimated from


@dataclass(frozen=True, eq=False)
class Vector:
    """An interval may reach below 0. The word is then the integer modulo 2^64."""

    number: int
    intervals: tuple[Interval, ...]
    time: int  # about when it is ready, in cycles, if nothing waits for a unit

    @cached_property
    def least(self) -> int:
        return min(low for low, _ in self.intervals)

    @cached_property
    def most(self) -> int:
        return max(high for _, high in self.intervals)

    @property
    def span(self) -> int:
        """What it can reach once a bias has made it positive."""
        return max(self.most, 0) - min(self.least, 0)

    @property
    def is_zero(self) -> bool:
        return self.least == self.most == 0


class Builder:
    """A repeated operation gets its earlier result, and one whose result is known becomes a constant."""

    def __init__(self, lanes: int) -> None:
        self.lanes, self.note = lanes, ""
        self._ops: list[Op] = []
        self._vectors: list[Vector] = []
        self._known: dict[Op, Vector] = {}
        self._rests: set[int] = set()  # of divisions, whose bounds only show in that form
        self.zero = self.constant(0)

    def constant(self, values: int | Iterable[int]) -> Vector:
        numbers = self._each(values)
        return self._recorded(Op(Code.CONSTANT, numbers=numbers), [(each, each) for each in numbers])

    def load(self, parameter: str, offset: int, maxima: Sequence[int]) -> Vector:
        """As many words as there are maxima."""
        op = Op(Code.LOAD, (), (offset,), self._mask(range(len(maxima))), parameter)
        return self._emit(op, [(0, each) for each in (*maxima, *[0] * (self.lanes - len(maxima)))])

    def store(self, parameter: str, offset: int, a: Vector, count: int = 0) -> None:
        self._emit(Op(Code.STORE, (a.number,), (offset,), self._mask(range(count or self.lanes)), parameter), ())

    def add(self, a: Vector, b: Vector, lanes: Iterable[int] | None = None) -> Vector:
        mask, op = self._mask(lanes), self._ops[a.number]
        if b.is_zero or mask == 0:
            return a
        if mask is None and a.is_zero:
            return b
        if mask is None and self._is_constant(b) and op.code is Code.ADD and op.mask is None:
            earlier, last = (self._vectors[each] for each in op.args)
            if self._is_constant(last):
                return self.add(earlier, self._summed(Code.ADD, last, b, None))
        return self._summed(Code.ADD, a, b, mask)

    def sub(self, a: Vector, b: Vector, lanes: Iterable[int] | None = None) -> Vector:
        mask = self._mask(lanes)
        return a if b.is_zero or mask == 0 else self._summed(Code.SUB, a, b, mask)

    def scale(self, a: Vector, factors: int | Iterable[int]) -> Vector:
        numbers = self._each(factors)
        intervals = [
            (min(low * c, high * c), max(low * c, high * c))
            for (low, high), c in zip(a.intervals, numbers, strict=True)
        ]
        if set(numbers) == {1}:
            return a
        if (op := self._ops[a.number]).code is Code.SHL:
            return self.scale(self._vectors[op.args[0]], (c << n for c, n in zip(numbers, op.numbers, strict=True)))
        if set(numbers) == {2}:
            return self.add(a, a)
        if set(numbers) == {-1}:
            return self.sub(self.zero, a)
        if all(c > 0 and c.bit_count() == 1 for c in numbers):
            return self._emit(Op(Code.SHL, (a.number,), tuple(c.bit_length() - 1 for c in numbers)), intervals)
        return self._emit(Op(Code.TIMES, (a.number, self.constant(numbers).number)), intervals)

    def split(self, a: Vector, bits: int) -> tuple[Vector, Vector]:
        """The lowest bits, and the rest."""
        assert a.least >= 0
        if not a.most >> bits:
            return a, self.zero
        if bits == 0:
            return self.zero, a
        mask = (1 << bits) - 1
        lows = [(x & mask, y & mask) if x >> bits == y >> bits else (0, mask) for x, y in a.intervals]
        highs = [(x >> bits, y >> bits) for x, y in a.intervals]
        return (
            self._emit(Op(Code.AND, (a.number, self.constant(mask).number)), lows),
            self._emit(Op(Code.SHR, (a.number,), self._each(bits)), highs),
        )

    def divide(self, a: Vector, divisor: int) -> tuple[Vector, Vector]:
        """q and a - q divisor, where q is the quotient or slightly less."""
        if divisor.bit_count() == 1:
            rest, quotient = self.split(a, divisor.bit_length() - 1)
            return quotient, rest
        shift = max(0, a.most.bit_length() - _ESTIMATE_BITS)
        reciprocal = (1 << FACTOR_BITS + shift) // divisor
        quotient = self.high_product(self.zero, self.split(a, shift)[1], self.constant(reciprocal))
        # Each of the two roundings down adds to the rest, and so does the error of the reciprocal.
        most = divisor + (1 << shift) + ((a.most >> shift) * divisor >> FACTOR_BITS) + 1
        op = Op(Code.SUB, (a.number, self.scale(quotient, divisor).number))
        rest = self._emit(op, [(0, most)] * self.lanes)
        self._rests.add(rest.number)
        return quotient, rest

    def low_product(self, total: Vector, a: Vector, b: Vector) -> Vector:
        parts = [(x, y) if y <= FACTOR_MAX else (0, FACTOR_MAX) for x, y in self._products(a, b)]
        return self._accumulated(Code.LOW_PRODUCT, total, a, b, parts)

    def high_product(self, total: Vector, a: Vector, b: Vector) -> Vector:
        parts = [(x >> FACTOR_BITS, y >> FACTOR_BITS) for x, y in self._products(a, b)]
        return self._accumulated(Code.HIGH_PRODUCT, total, a, b, parts)

    def pick(self, a: Vector, b: Vector, indices: Sequence[int]) -> Vector:
        for start, source in ((0, a), (self.lanes, b)):
            if [*indices] == [*range(start, start + self.lanes)]:
                return source
        if all(each < self.lanes for each in indices):
            b = self.zero
        intervals = [(*a.intervals, *b.intervals)[each] for each in indices]
        return self._emit(Op(Code.PICK, (a.number, b.number), tuple(indices)), intervals)

    def select(self, flag: str, a: Vector, b: Vector) -> Vector:
        if a is b:
            return a
        hull = [(min(x[0], y[0]), max(x[1], y[1])) for x, y in zip(a.intervals, b.intervals, strict=True)]
        return self._emit(Op(Code.SELECT, (a.number, b.number), parameter=flag), hull)

    def bitwise(self, code: Code, *operands: Vector, numbers: tuple[int, ...] = (), parameter: str = "") -> Vector:
        """An operation whose result may be any word."""
        op = Op(code, tuple(each.number for each in operands), numbers, parameter=parameter)
        return self._emit(op, [(0, WORD - 1)] * self.lanes)

    def call(self, kernel: Kernel, operands: Sequence[Vector], results: Sequence[Vector]) -> list[Vector]:
        """`results` are the kernel's own, for their intervals."""
        call = self._emit(Op(Code.CALL, tuple(each.number for each in operands), kernel=kernel), ())
        return [self._emit(Op(Code.RESULT, (call.number,), (i,)), each.intervals) for i, each in enumerate(results)]

    def finish(self, is_urgent: bool = False) -> tuple[Op, ...]:
        """Without the operations that no store needs. If it is urgent, latency counts more than work."""
        needed = self._needed(number for number, op in enumerate(self._ops) if op.code is Code.STORE)
        ops = renumbered(self._ops, needed)
        if not is_urgent or any(op.kernel for op in ops):
            return ops
        return balanced(ops, {i for i, number in enumerate(needed) if number in self._rests}, self.lanes)

    def estimate(self, results: Sequence[Vector]) -> float:
        """The cycles until these are ready. It only serves to compare two ways to them."""
        work = sum(bool(self._ops[each].args) for each in self._needed(each.number for each in results))
        return max(each.time for each in results) + work / _PER_CYCLE

    def _needed(self, roots: Iterable[int]) -> list[int]:
        needed = set(roots)
        for number in reversed(range(len(self._ops))):
            if number in needed:
                needed.update(self._ops[number].args)
        return sorted(needed)

    def _summed(self, code: Code, a: Vector, b: Vector, mask: int | None) -> Vector:
        terms = b.intervals if code is Code.ADD else [(-high, -low) for low, high in b.intervals]
        intervals = [
            (x[0] + y[0], x[1] + y[1]) if mask is None or mask >> lane & 1 else x
            for lane, (x, y) in enumerate(zip(a.intervals, terms, strict=True))
        ]
        return self._emit(Op(code, (a.number, b.number), mask=mask), intervals)

    @staticmethod
    def _products(a: Vector, b: Vector) -> list[Interval]:
        assert all(each.least >= 0 and each.most <= FACTOR_MAX for each in (a, b))
        return [(x[0] * y[0], x[1] * y[1]) for x, y in zip(a.intervals, b.intervals, strict=True)]

    def _accumulated(self, code: Code, total: Vector, a: Vector, b: Vector, parts: list[Interval]) -> Vector:
        if not any(high for _, high in parts):
            return total
        intervals = [(x[0] + y[0], x[1] + y[1]) for x, y in zip(total.intervals, parts, strict=True)]
        return self._emit(Op(code, (total.number, a.number, b.number)), intervals)

    def _is_constant(self, a: Vector) -> bool:
        return self._ops[a.number].code is Code.CONSTANT

    def _each(self, values: int | Iterable[int]) -> tuple[int, ...]:
        return (values,) * self.lanes if isinstance(values, int) else tuple(values)

    def _mask(self, lanes: Iterable[int] | None) -> int | None:
        mask = None if lanes is None else sum(1 << lane for lane in lanes)
        return None if mask == (1 << self.lanes) - 1 else mask

    def _emit(self, op: Op, intervals: Sequence[Interval]) -> Vector:
        if intervals and all(low == high for low, high in intervals):
            return self.constant(low for low, _ in intervals)
        assert all(high - min(low, 0) < WORD for low, high in intervals), f"{op.code.name} overflows"
        return self._recorded(op, intervals)

    def _recorded(self, op: Op, intervals: Sequence[Interval]) -> Vector:
        if op not in self._known:
            start = max((self._vectors[each].time for each in op.args), default=0)
            self._known[op] = Vector(len(self._ops), tuple(intervals), start + latency(op))
            self._ops.append(op._replace(note=self.note))
            self._vectors.append(self._known[op])
        return self._known[op]
