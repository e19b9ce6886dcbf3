"""Picks an instruction for each operation of the lane IR. Its operands are still values, and not registers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from curvesmith.ir.lanes import Code, Kernel, Op

_WORD = 1 << 64
_OR_OF_AND = 0xF8  # the truth table of a | b & c


class Pooled(NamedTuple):
    """A vector in read-only memory."""

    words: tuple[int, ...]


class Stored(NamedTuple):
    """A vector of a parameter, or of the frame."""

    parameter: str
    offset: int  # in words


Operand = int | Pooled | Stored
"""An integer is the result of that instruction. The others can be read again whenever they are needed."""
Mask = int | str
"""A constant, or the parameter that it comes from."""


class Port(Enum):
    """The kinds of work that compete for execution units."""

    SIMPLE = "sums and logic"
    SHIFT = "shifts"
    SHUFFLE = "shuffles"
    MULTIPLY = "products"
    CARRYLESS = "carry-less products"
    MEMORY = "loads and stores"


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    port: Port
    latency: int
    sources: tuple[Operand, ...] = ()  # the last may be in memory
    merged: Operand | None = None  # what the destination holds before
    mask: Mask | None = None  # without `merged`, the other lanes become 0
    immediate: int | None = None
    commutes: bool = False
    target: Stored | None = None  # of a store
    kernel: Kernel | None = None
    parameter: str = ""  # a word that it reads
    note: str = ""

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.sources if self.merged is None else (self.merged, *self.sources)


_PLAIN = {
    Code.ADD: ("vpaddq", Port.SIMPLE, 1),
    Code.SUB: ("vpsubq", Port.SIMPLE, 1),
    Code.AND: ("vpandq", Port.SIMPLE, 1),
    Code.OR: ("vporq", Port.SIMPLE, 1),
    Code.XOR: ("vpxorq", Port.SIMPLE, 1),
    Code.TIMES: ("vpmullq", Port.MULTIPLY, 4),
    Code.EQUAL: ("vpcmpeqq", Port.SHUFFLE, 5),
}
_SHIFTS = {Code.SHL: "vpsll", Code.SHR: "vpsrl"}
_PRODUCTS = {Code.LOW_PRODUCT: "vpmadd52luq", Code.HIGH_PRODUCT: "vpmadd52huq"}


def is_zero(operand: Operand | None) -> bool:
    return isinstance(operand, Pooled) and not any(operand.words)


def select(ops: Sequence[Op]) -> list[Instruction]:
    code: list[Instruction] = []
    operands: list[Operand] = []
    for op in ops:
        if op.code is Code.CONSTANT:
            operands.append(Pooled(tuple(each % _WORD for each in op.numbers)))
        elif op.code is Code.LOAD and op.mask is None:
            operands.append(Stored(op.parameter, op.numbers[0]))
        else:
            operands.append(len(code))
            code.append(replace(_instruction(op, [operands[x] for x in op.args]), note=op.note))
    return code


def _instruction(op: Op, args: list[Operand]) -> Instruction:
    match op.code:
        case code if code in _PLAIN:
            merged = None if op.mask is None or is_zero(args[0]) else args[0]
            return Instruction(*_PLAIN[code], tuple(args), merged, op.mask, commutes=code is not Code.SUB)
        case code if code in _SHIFTS and len(set(op.numbers)) == 1:
            return Instruction(f"{_SHIFTS[code]}q", Port.SHIFT, 1, tuple(args), immediate=op.numbers[0])
        case code if code in _SHIFTS:
            return Instruction(f"{_SHIFTS[code]}vq", Port.SHIFT, 1, (*args, Pooled(op.numbers)))
        case code if code in _PRODUCTS:
            return Instruction(_PRODUCTS[code], Port.MULTIPLY, 4, tuple(args[1:]), args[0], commutes=True)
        case Code.CARRYLESS:
            immediate = op.numbers[0] % 2 | op.numbers[0] // 2 << 4
            return Instruction("vpclmulqdq", Port.CARRYLESS, 4, tuple(args), immediate=immediate)
        case Code.GATHER_IF:
            return Instruction("vpternlogq", Port.SIMPLE, 1, tuple(args[1:]), args[0], immediate=_OR_OF_AND)
        case Code.SELECT:
            return Instruction("vpblendmq", Port.SIMPLE, 1, (args[1], args[0]), mask=op.parameter)
        case Code.PICK:
            return _pick(args[0], args[1], op.numbers)
        case Code.SPREAD:
            return Instruction("vpbroadcastq", Port.SHUFFLE, 5, parameter=op.parameter)
        case Code.LOAD:
            return Instruction("vmovdqu64", Port.MEMORY, 1, (Stored(op.parameter, op.numbers[0]),), mask=op.mask)
        case Code.STORE:
            return Instruction(
                "vmovdqu64", Port.MEMORY, 1, tuple(args), mask=op.mask, target=Stored(op.parameter, *op.numbers)
            )
        case Code.CALL:
            return Instruction("call", Port.MEMORY, 1, tuple(args), kernel=op.kernel)
    return Instruction("result", Port.MEMORY, 1, tuple(args), immediate=op.numbers[0])


def _pick(a: Operand, b: Operand, indices: Sequence[int]) -> Instruction:
    """If one vector is 0 or stays in its lanes, this is a masked shuffle of the other."""
    lanes = len(indices)
    for kept, moved, start in ((b, a, 0), (a, b, lanes)):
        taken = {i: each - start for i, each in enumerate(indices) if 0 <= each - start < lanes}
        if is_zero(kept) or all(each % lanes == i for i, each in enumerate(indices) if i not in taken):
            mask = None if len(taken) == lanes else sum(1 << each for each in taken)
            return _shuffle(
                moved, [taken.get(i, i) for i in range(lanes)], None if is_zero(kept) or not mask else kept, mask
            )
    return Instruction("vpermt2q", Port.SHUFFLE, 4, (Pooled(tuple(indices)), b), a)


def _shuffle(source: Operand, indices: list[int], merged: Operand | None, mask: int | None) -> Instruction:
    if indices == [*range(len(indices))]:
        if merged is None:
            return Instruction("vmovdqa64", Port.SIMPLE, 1, (source,), mask=mask)
        return Instruction("vpblendmq", Port.SIMPLE, 1, (merged, source), mask=mask)
    if all(each >> 1 == i >> 1 for i, each in enumerate(indices)):
        halves = sum(each % 2 << i for i, each in enumerate(indices))
        return Instruction("vpermilpd", Port.SHUFFLE, 1, (source,), merged, mask, halves)
    if len(indices) == 4:
        return Instruction(
            "vpermq", Port.SHUFFLE, 4, (source,), merged, mask, sum(x << 2 * i for i, x in enumerate(indices))
        )
    return Instruction("vpermq", Port.SHUFFLE, 4, (Pooled(tuple(indices)), source), merged, mask)
