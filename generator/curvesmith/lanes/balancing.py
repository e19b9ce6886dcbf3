"""Regroups the sums of lane IR so that each is ready as early as it can be.

A product adds to an earlier sum for nothing, but must wait for it. So each goes to a partial sum that is ready when a
multiplier is free. The partial sums are then added in pairs, the earliest first.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from curvesmith.ir.lanes import Code, Op, renumbered

_PRODUCTS = (Code.LOW_PRODUCT, Code.HIGH_PRODUCT)
_SIMPLE_CYCLES, _PRODUCT_CYCLES, _SHUFFLE_CYCLES = 2, 4, 5
_CYCLES = {Code.CONSTANT: 0, Code.LOAD: 0, Code.TIMES: 3, **dict.fromkeys(_PRODUCTS, _PRODUCT_CYCLES)}
_MULTIPLIERS = 2
_LONGEST_CHAIN = 5  # of products, unless a multiplier would be idle


def latency(op: Op) -> int:
    """Roughly, in cycles. A shuffle within pairs of lanes is as quick as a sum."""
    if op.code is Code.PICK and any(x % len(op.numbers) >> 1 != i >> 1 for i, x in enumerate(op.numbers)):
        return _SHUFFLE_CYCLES
    return _CYCLES.get(op.code, _SIMPLE_CYCLES)


class _Part(NamedTuple):
    time: int
    sign: int
    number: int  # in the new code


@dataclass
class _Sum:
    terms: list[tuple[int, int]] = field(default_factory=list)  # each a sign, and a number in the old code
    products: list[Op] = field(default_factory=list)
    constant: list[int] = field(default_factory=list)
    parts: list[_Part] = field(default_factory=list)
    chains: int = 0  # that may still start from 0
    waiting: int = 0  # of its terms and products


def balanced(ops: Sequence[Op], kept: Collection[int], lanes: int) -> tuple[Op, ...]:
    """The sums that are `kept` do not dissolve into later ones."""
    return _Balancing(ops, _sums(ops, kept, lanes), lanes).run()


def _sums(ops: Sequence[Op], kept: Collection[int], lanes: int) -> dict[int, _Sum]:
    uses, sums = Counter(x for op in ops for x in op.args), dict[int, _Sum]()
    for number, op in enumerate(ops):
        if op.code not in (Code.ADD, Code.SUB, *_PRODUCTS) or op.mask is not None:
            continue
        total = sums[number] = _Sum(products=[op] * (op.code in _PRODUCTS), constant=[0] * lanes)
        for sign, x in zip((1, -1 if op.code is Code.SUB else 1), op.args[: 2 - len(total.products)], strict=False):
            inner = _Sum(terms=[(1, x)], constant=[0] * lanes)
            if ops[x].code is Code.CONSTANT:
                inner = _Sum(constant=[*ops[x].numbers])
            elif x in sums and uses[x] == 1 and x not in kept and (sign > 0 or not sums[x].products):
                inner = sums.pop(x)
            total.terms += [(sign * c, each) for c, each in inner.terms]
            total.products[:0] = inner.products
            total.constant = [c + sign * d for c, d in zip(total.constant, inner.constant, strict=True)]
    return sums


class _Balancing:
    def __init__(self, ops: Sequence[Op], sums: dict[int, _Sum], lanes: int) -> None:
        self._ops, self._sums, self._lanes = ops, sums, lanes
        self._new: list[Op] = []
        self._starts: list[int] = []
        self._done: dict[int, _Part] = {}
        self._users, self._heights = defaultdict[int, list[int]](list), Counter[int]()
        self._ready: list[tuple[int, int, Op]] = []  # products: when their factors are, their sum, and themselves
        self._live = {number for number, op in enumerate(ops) if op.code is Code.STORE}
        for number in (x for x in reversed(range(len(ops))) if x in self._live):
            for each, delay in self._inputs(number):
                self._live.add(each)
                self._heights[each] = max(self._heights[each], self._heights[number] + delay)
            for each in {x for x, _ in self._inputs(number)}:
                self._users[each].append(number)

    def _inputs(self, number: int) -> list[tuple[int, int]]:
        """Each with about how long before the result it is needed."""
        if not (total := self._sums.get(number)):
            return [(x, latency(self._ops[number])) for x in self._ops[number].args]
        chain = _PRODUCT_CYCLES * min(len(total.products), _LONGEST_CHAIN)
        return [(x, _SIMPLE_CYCLES) for _, x in total.terms] + [(x, chain) for y in total.products for x in y.args[1:]]

    def run(self) -> tuple[Op, ...]:
        for number, total in self._sums.items():
            total.chains = -(-len(total.products) // _LONGEST_CHAIN)
            total.waiting = len(total.terms) + len(total.products)
            total.parts = [self._constant(total.constant, number)] * any(total.constant)
        for number in sorted(x for x in self._live if not self._inputs(x)):
            self._finish(number)
        time = 0
        while self._ready:
            time = max(time + 1, min(each[0] for each in self._ready))
            for _ in range(_MULTIPLIERS):
                self._start_a_product(time)
        order = sorted(range(len(self._new)), key=self._starts.__getitem__)
        return renumbered(self._new, order)

    def _start_a_product(self, time: int) -> None:
        if options := [each for each in self._ready if each[0] <= time]:
            chosen = max(options, key=lambda each: self._priority(each[1], time))
            self._ready.remove(chosen)
            self._multiply(*chosen[1:], time)

    def _priority(self, number: int, time: int) -> tuple[bool, int]:
        total = self._sums[number]
        has_start = total.chains > 0 or any(x.sign > 0 and x.time <= time for x in total.parts)
        return has_start, self._heights[number] + total.waiting

    def _multiply(self, number: int, op: Op, time: int) -> None:
        total = self._sums[number]
        if total.waiting == 1:
            self._add_parts(number, time)
        if start := min((x for x in total.parts if x.sign > 0 and x.time <= time), default=None):
            total.parts.remove(start)
        else:
            start, total.chains = self._constant([0] * self._lanes, number), total.chains - 1
        args = (start.number, *(self._done[x].number for x in op.args[1:]))
        total.parts.append(self._emit(op._replace(args=args), time + _PRODUCT_CYCLES))
        total.waiting -= 1
        if not total.waiting:
            self._finish(number)

    def _add_parts(self, number: int, deadline: float) -> None:
        parts = self._sums[number].parts
        while len(parts) > 1 and (pair := sorted(parts)[:2])[1].time + _SIMPLE_CYCLES <= deadline:
            x, y = sorted(pair, key=lambda each: -each.sign)
            op = Op(Code.ADD if x.sign == y.sign else Code.SUB, (x.number, y.number), note=self._ops[number].note)
            parts[:] = [*sorted(parts)[2:], self._emit(op, pair[1].time + _SIMPLE_CYCLES, x.sign)]

    def _finish(self, first: int) -> None:
        """And all that then needs no multiplier."""
        waiting = [first]
        while waiting:
            number = waiting.pop()
            self._done[number] = part = self._result(number)
            for user in self._users[number]:
                if total := self._sums.get(user):
                    terms = [part._replace(sign=c) for c, x in total.terms if x == number]
                    total.parts += terms
                    total.waiting -= len(terms)
                    for op in (x for x in total.products if number in x.args[1:] and self._knows(x.args[1:])):
                        self._ready.append((max(self._done[x].time for x in op.args[1:]), user, op))
                waiting += [user] * (not total.waiting if total else self._knows(self._ops[user].args))

    def _knows(self, numbers: Sequence[int]) -> bool:
        return all(each in self._done for each in numbers)

    def _result(self, number: int) -> _Part:
        op = self._ops[number]
        if total := self._sums.get(number):
            if all(each.sign < 0 for each in total.parts):
                total.parts.append(self._constant([0] * self._lanes, number))
            self._add_parts(number, float("inf"))
            return total.parts[0]
        args = [self._done[each] for each in op.args]
        start = max((each.time for each in args), default=0)
        return self._emit(op._replace(args=tuple(each.number for each in args)), start + latency(op))

    def _constant(self, values: Sequence[int], number: int) -> _Part:
        return self._emit(Op(Code.CONSTANT, numbers=tuple(values), note=self._ops[number].note), 0)

    def _emit(self, op: Op, time: int, sign: int = 1) -> _Part:
        self._new.append(op)
        self._starts.append(time - latency(op))
        return _Part(time, sign, len(self._new) - 1)
