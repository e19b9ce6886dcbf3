"""Builds the steps of a straight run of instructions. This file is trusted.

Equal values are one step, and a register is written once, at the end. So a flag that nothing reads costs nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from functools import reduce
from operator import attrgetter

from curvesmith_verify.linked.operations import PURE, Op, Step, compute

DATA, FLASH = "data", "flash"
"""The memories. Only the AVR has the second."""

_WITHOUT_EFFECT = PURE | {Op.GET, Op.UNDEFINED, Op.ENVIRONMENT}
_CONSTANT = Op.CONSTANT  # Looking it up would take longer than the test.
_index, _constant = attrgetter("index"), attrgetter("constant")


class Exit(Enum):
    JUMP = "jump"
    CALL = "call"  # which has put its return address where the CPU keeps that
    RETURN = "return"
    STOP = "stop"  # the program ends, as at a trap


@dataclass(frozen=True)
class Block:
    """If the step `condition` is 1, it leaves for the step `target`. Otherwise it goes on at `following`."""

    steps: tuple[Step, ...]
    exit: Exit
    condition: int
    target: int
    last: int  # the address of its last instruction
    following: int
    forgotten: frozenset[str] = frozenset()  # registers that are undefined afterwards


class Bits:
    """A value in the block being built. An int beside it takes its width. x[i] and x[i:j] are bits of it."""

    __slots__ = ("bits", "builder", "constant", "index")

    def __init__(self, builder: "Builder", index: int, bits: int) -> None:
        self.builder, self.index, self.bits = builder, index, bits
        step = builder.steps[index]
        self.constant = step.number if step.op is _CONSTANT else None

    def apply(self, op: Op, other: "Bits | int", bits: int = 0) -> "Bits":
        other = self._alike(other)
        assert other.bits == self.bits or op in (Op.SHL, Op.SHR, Op.SAR)
        return self.builder.pure(op, bits or self.bits, (self, other))

    def _alike(self, other: "Bits | int") -> "Bits":
        return self.builder.constant(other, self.bits) if isinstance(other, int) else other

    def __add__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.ADD, other)

    def __sub__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.SUB, other)

    def __mul__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.MUL, other)

    def __and__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.AND, other)

    def __or__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.OR, other)

    def __xor__(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.XOR, other)

    def __lshift__(self, count: "Bits | int") -> "Bits":
        return self.apply(Op.SHL, self._count(count))

    def __rshift__(self, count: "Bits | int") -> "Bits":
        return self.apply(Op.SHR, self._count(count))

    def shifted_with_sign(self, count: "Bits | int") -> "Bits":
        return self.apply(Op.SAR, self._count(count))

    def _count(self, count: "Bits | int") -> "Bits":
        return self.builder.constant(min(count, self.bits), 16) if isinstance(count, int) else count

    def __invert__(self) -> "Bits":
        return self ^ -1

    def __neg__(self) -> "Bits":
        return self._alike(0) - self

    def __getitem__(self, bits: int | slice) -> "Bits":
        low, high, _ = (bits % self.bits, bits % self.bits + 1, 1) if isinstance(bits, int) else bits.indices(self.bits)
        assert low < high
        return self.builder.pure(Op.EXTRACT, high - low, (self,), low)

    def __bool__(self) -> bool:
        raise TypeError("a value is not known while its instruction is lifted")

    def equals(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.EQUAL, other, 1)

    def is_below(self, other: "Bits | int") -> "Bits":
        return self.apply(Op.BELOW, other, 1)

    def select(self, a: "Bits", b: "Bits | int") -> "Bits":
        b = a._alike(b)
        assert (self.bits, a.bits) == (1, b.bits)
        return self.builder.pure(Op.SELECT, a.bits, (self, a, b))

    def resized(self, bits: int) -> "Bits":
        """Cut, or filled with zeros."""
        return self[:bits] if bits <= self.bits else joined(self, self.builder.constant(0, bits - self.bits))

    def sign_extended(self, bits: int) -> "Bits":
        return self[:bits] if bits <= self.bits else self.builder.pure(Op.SIGN_EXTEND, bits, (self,), self.bits)

    def counted(self, op: Op) -> "Bits":
        return self.builder.pure(op, self.bits, (self,))

    def split(self, bits: int) -> list["Bits"]:
        """The lowest part first."""
        return [self[low : low + bits] for low in range(0, self.bits, bits)]


def joined(*parts: Bits) -> Bits:
    """The lowest part first."""
    return reduce(lambda low, high: low.builder.pure(Op.CONCAT, low.bits + high.bits, (low, high), low.bits), parts)


class Builder:
    widens_carries = False
    """Whether a carry is the top bit of a wider sum, which suits algebra, or a comparison, which suits pointers."""

    def __init__(self, registers: Mapping[str, int]) -> None:
        self.steps: list[Step] = []
        self.address = 0  # of the instruction being lifted
        self.exit: tuple[Exit, Bits, Bits] | None = None
        self._widths = registers
        self._known: dict[Step, Bits] = {}
        self._constants: dict[tuple[int, int], Bits] = {}
        self._values: list[Bits] = []
        self._registers: dict[str, Bits] = {}
        self.assigned: set[str] = set()  # also those that keep their value

    def constant(self, value: int, bits: int) -> Bits:
        if (known := self._constants.get((value, bits))) is None:
            known = self._constants[value, bits] = self._shared(Step(_CONSTANT, bits, (), value & (1 << bits) - 1))
        return known

    def __getitem__(self, register: str) -> Bits:
        known = self._registers.get(register)
        return self._shared(Step(Op.GET, self._widths[register], name=register)) if known is None else known

    def __setitem__(self, register: str, value: Bits | int) -> None:
        value = self.constant(value, self._widths[register]) if isinstance(value, int) else value
        assert value.bits == self._widths[register]
        self._registers[register] = value
        self.assigned.add(register)

    def load(self, address: Bits, bits: int, when: Bits | None = None, memory: str = DATA) -> Bits:
        return self.effect(Op.LOAD, bits, address, self._guard(when), name=memory)

    def store(self, address: Bits, value: Bits, when: Bits | None = None) -> None:
        self.effect(Op.STORE, value.bits, address, value, self._guard(when))

    def effect(self, op: Op, bits: int, *operands: Bits, name: str = "") -> Bits:
        """A step that is not pure, and so is never shared."""
        return self._added(Step(op, bits, tuple(map(_index, operands)), 0, name, self.address))

    def leave(self, kind: Exit, target: Bits, when: Bits | None = None) -> None:
        self.exit = kind, self._guard(when), target

    def _guard(self, when: Bits | None) -> Bits:
        return self.constant(1, 1) if when is None else when

    def pure(self, op: Op, bits: int, operands: tuple[Bits, ...], number: int = 0) -> Bits:
        constants = [*map(_constant, operands)]
        if None not in constants:
            return self.constant(compute(op, bits, number, *constants), bits)
        if (simpler := self._simpler(op, bits, operands, number, constants)) is not None:
            return simpler
        return self._shared(Step(op, bits, tuple(map(_index, operands)), number))

    def _simpler(
        self, op: Op, bits: int, operands: tuple[Bits, ...], number: int, constants: list[int | None]
    ) -> Bits | None:
        """These rules also make an idiom such as `xor eax, eax` free of its operand."""
        first, last = operands[0], operands[-1]
        if op is Op.EXTRACT:
            return self._part(first, number, bits)
        if op is Op.SELECT:
            is_fixed = constants[0] is not None or operands[1] is last
            return (operands[1] if constants[0] else last) if is_fixed else None
        if op is Op.CONCAT:
            low, high = self.steps[first.index], self.steps[last.index]
            if low.op is high.op is Op.EXTRACT and (low.operands, low.number + number) == (high.operands, high.number):
                return self._values[low.operands[0]][low.number : low.number + bits]
        elif first is last and op in (Op.XOR, Op.SUB, Op.BELOW, Op.EQUAL, Op.AND, Op.OR):
            return first if op in (Op.AND, Op.OR) else self.constant(op is Op.EQUAL, bits)
        elif constants[-1] == 0 and op in (Op.ADD, Op.SUB, Op.OR, Op.XOR, Op.SHL, Op.SHR, Op.SAR):
            return first
        elif 0 in constants and op in (Op.AND, Op.MUL):
            return self.constant(0, bits)
        return None

    def _part(self, whole: Bits, low: int, bits: int) -> Bits | None:
        op, _, operands, number, _, _ = self.steps[whole.index]
        if bits == whole.bits:
            return whole
        if op is Op.EXTRACT:
            return self._values[operands[0]][number + low : number + low + bits]
        if op in (Op.CONCAT, Op.SIGN_EXTEND) and low + bits <= number:
            return self._values[operands[0]][low : low + bits]
        if op is Op.CONCAT and low >= number:
            return self._values[operands[1]][low - number : low - number + bits]
        return None

    def _shared(self, step: Step) -> Bits:
        if (value := self._known.get(step)) is None:
            value = self._known[step] = self._added(step)
        return value

    def _added(self, step: Step) -> Bits:
        self.steps.append(step)
        self._values.append(value := Bits(self, len(self._values), step.bits))
        return value

    def finished(self, following: int) -> Block:
        never = self.constant(0, 1)
        kind, condition, target = self.exit or (Exit.JUMP, never, never)
        for name, value in self._registers.items():
            if self.steps[value.index] != Step(Op.GET, value.bits, name=name):
                self.effect(Op.SET, value.bits, value, name=name)
        needed = {condition.index, target.index}
        for index, step in reversed([*enumerate(self.steps)]):
            if index in needed or step.op not in _WITHOUT_EFFECT:
                needed.update((index, *step.operands))
        places = {old: new for new, old in enumerate(sorted(needed))}
        kept = map(self.steps.__getitem__, places)
        steps = tuple(Step(x[0], x[1], tuple(map(places.__getitem__, x[2])), *x[3:]) for x in kept)
        return Block(steps, kind, places[condition.index], places[target.index], self.address, following)
