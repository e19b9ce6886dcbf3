"""What vector code computes, word by word: a graph in which equal words are one node. This file is trusted."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from curvesmith.ir.bits import carryless_product

WORD = 1 << 64
ONES = WORD - 1
FACTOR_BITS = 52
FACTOR_MAX = (1 << FACTOR_BITS) - 1


class Op(IntEnum):
    """templates/harness/lane_model.c.j2 has the same, for the harness."""

    INPUT = 0
    CONSTANT = 1
    ADD = 2
    SUB = 3
    MUL = 4
    AND = 5
    OR = 6
    XOR = 7
    SHL = 8
    SHR = 9
    BIT = 10
    EQUAL = 11
    LOW_PRODUCT = 12
    HIGH_PRODUCT = 13
    LOW_CARRYLESS = 14
    HIGH_CARRYLESS = 15
    SELECT = 16


_MEANINGS: dict[Op, Callable[..., int]] = {
    Op.ADD: lambda a, b: a + b,
    Op.SUB: lambda a, b: a - b,
    Op.MUL: lambda a, b: a * b,
    Op.AND: lambda a, b: a & b,
    Op.OR: lambda a, b: a | b,
    Op.XOR: lambda a, b: a ^ b,
    Op.SHL: lambda a, b: a << min(b, 64),
    Op.SHR: lambda a, b: a >> min(b, 64),
    Op.BIT: lambda a, b: a >> b & 1,
    Op.EQUAL: lambda a, b: -(a == b),
    Op.LOW_PRODUCT: lambda a, b: (a & FACTOR_MAX) * (b & FACTOR_MAX) & FACTOR_MAX,
    Op.HIGH_PRODUCT: lambda a, b: (a & FACTOR_MAX) * (b & FACTOR_MAX) >> FACTOR_BITS,
    Op.LOW_CARRYLESS: carryless_product,
    Op.HIGH_CARRYLESS: lambda a, b: carryless_product(a, b) >> 64,
    Op.SELECT: lambda bit, a, b: a if bit else b,
}
_COMMUTING = (Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQUAL, Op.LOW_PRODUCT, Op.HIGH_PRODUCT)
_NEUTRAL = {Op.ADD: 0, Op.SUB: 0, Op.MUL: 1, Op.AND: ONES, Op.OR: 0, Op.XOR: 0, Op.SHL: 0, Op.SHR: 0}
_VANISHING = (Op.MUL, Op.AND, Op.LOW_PRODUCT, Op.HIGH_PRODUCT)


class Node(NamedTuple):
    op: Op
    args: tuple[int, ...] = ()  # earlier nodes. Where their order is free, a constant is last.
    key: Hashable = None  # of an input, or a constant's value


class Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[int, int] = {}
        self._numbers: dict[Node, int] = {}
        self.zero = self.constant(0)

    def input(self, key: Hashable) -> int:
        return self._number(Node(Op.INPUT, key=key))

    def constant(self, value: int) -> int:
        number = self._number(Node(Op.CONSTANT, key=value % WORD))
        self.constants[number] = value % WORD
        return number

    def apply(self, op: Op, *args: int) -> int:
        if op is Op.SELECT:
            known = 1 if args[1] == args[2] else self.constants.get(args[0])
            return self._number(Node(op, args)) if known is None else args[1 if known else 2]
        a, b = args
        if op in _COMMUTING and (a in self.constants, a) > (b in self.constants, b):
            a, b = b, a
        if (last := self.constants.get(b)) is not None:
            if a in self.constants:
                return self.constant(_MEANINGS[op](self.constants[a], last))
            if last == _NEUTRAL.get(op):
                return a
            if last == 0 and op in _VANISHING:
                return self.zero
        return self._number(Node(op, (a, b)))

    def cone(self, roots: Iterable[int]) -> list[int]:
        """The nodes that these depend on, each after its arguments, in an order that only the code's shape decides."""
        found: dict[int, None] = {}
        waiting = [(each, False) for each in reversed([*roots])]
        while waiting:
            number, is_done = waiting.pop()
            if is_done:
                found[number] = None
            elif number not in found:
                waiting += [(number, True), *((each, False) for each in self.nodes[number].args)]
        return [*found]

    def evaluate(self, inputs: Mapping[Hashable, int]) -> list[int]:
        values: list[int] = []
        for number, (op, args, key) in enumerate(self.nodes):
            if args:
                values.append(_MEANINGS[op](*(values[each] for each in args)) % WORD)
            else:
                values.append(inputs[key] if op is Op.INPUT else self.constants[number])
        return values

    def _number(self, node: Node) -> int:
        if (number := self._numbers.setdefault(node, len(self.nodes))) == len(self.nodes):
            self.nodes.append(node)
        return number
