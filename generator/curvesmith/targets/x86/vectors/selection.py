"""Picks an instruction for each operation of the lane IR. Its operands are still values, and not registers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple

from curvesmith.ir.lanes import Code, Kernel, Op

_WORD = 1 << 64
_NARROW = 4  # lanes
_OR_OF_AND = 0xF8  # the truth table of a | b & c


class Pooled(NamedTuple):
    """A vector in read-only memory."""

    words: tuple[int, ...]


class Stored(NamedTuple):
    """A vector of a parameter, or of the frame."""

    parameter: str
    offset: int  # in words
    lanes: int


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
    lanes: int = 0

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.sources if self.merged is None else (self.merged, *self.sources)


_PLAIN = {
    Code.ADD: ("vpaddq", Port.SIMPLE, 2),
    Code.SUB: ("vpsubq", Port.SIMPLE, 2),
    Code.AND: ("vpandq", Port.SIMPLE, 2),
    Code.OR: ("vporq", Port.SIMPLE, 2),
    Code.XOR: ("vpxorq", Port.SIMPLE, 2),
    Code.TIMES: ("vpmullq", Port.MULTIPLY, 3),
    Code.EQUAL: ("vpcmpeqq", Port.SHUFFLE, 5),
}
_SHIFTS = {Code.SHL: "vpsll", Code.SHR: "vpsrl"}
_PRODUCTS = {Code.LOW_PRODUCT: "vpmadd52luq", Code.HIGH_PRODUCT: "vpmadd52huq"}


def is_zero(operand: Operand | None) -> bool:
    return isinstance(operand, Pooled) and not any(operand.words)


def select(ops: Sequence[Op], lanes: int) -> list[Instruction]:
    """An operation of which only the low lanes are needed gets a 256-bit instruction."""
    code: list[Instruction] = []
    operands: list[Operand] = []
    for op, needed in zip(ops, _needed_lanes(ops, lanes), strict=True):
        involved = [*needed, *(op.numbers[i] % lanes for i in needed if op.code is Code.PICK)]
        width = _NARROW if max(involved, default=0) < _NARROW else lanes
        whole = (1 << width) - 1
        op = op._replace(mask=None if op.mask is None or op.mask & whole == whole else op.mask & whole)
        if op.code is Code.CONSTANT:
            operands.append(Pooled(tuple(each % _WORD for each in op.numbers)))
        elif op.code is Code.LOAD and op.mask is None:
            operands.append(Stored(op.parameter, op.numbers[0], width))
        else:
            args = [operands[x] for x in op.args]
            operands.append(len(code))
            chosen = _pick(args, op.numbers, needed, width) if op.code is Code.PICK else _instruction(op, args, width)
            code.append(_with_short_constants(replace(chosen, note=op.note, lanes=width), needed))
    return code


def _needed_lanes(ops: Sequence[Op], lanes: int) -> list[set[int]]:
    needed = [set[int]() for _ in ops]
    for op, own in reversed([*zip(ops, needed, strict=True)]):
        within = {i for i in range(lanes) if op.mask is None or op.mask >> i & 1}
        if op.code in (Code.STORE, Code.CALL, Code.RESULT, Code.CARRYLESS):
            own |= within
        if op.code is Code.LOAD and len(within) == _NARROW:
            own &= within  # A narrow load clears the rest.
        for side, each in enumerate(op.args):
            picked = (op.numbers[i] for i in own) if op.code is Code.PICK else (side * lanes + i for i in own)
            needed[each] |= {x % lanes for x in picked if x // lanes == side}
    return needed


def _with_short_constants(each: Instruction, needed: set[int]) -> Instruction:
    """A constant that is the same in all the lanes that matter is one word in memory."""

    def short(operand: Operand) -> Operand:
        if not isinstance(operand, Pooled):
            return operand
        words = {operand.words[i] for i in needed}
        is_uniform = len(words) == 1 and each.port is not Port.SHUFFLE and not each.mnemonic.startswith("vperm")
        return Pooled((*words,) * each.lanes if is_uniform else operand.words[: each.lanes])

    return replace(
        each, sources=(*map(short, each.sources),), merged=None if each.merged is None else short(each.merged)
    )


def _instruction(op: Op, args: list[Operand], width: int) -> Instruction:
    match op.code:
        case code if code in _PLAIN:
            merged = None if op.mask is None or is_zero(args[0]) else args[0]
            return Instruction(*_PLAIN[code], tuple(args), merged, op.mask, commutes=code is not Code.SUB)
        case code if code in _SHIFTS and len(set(op.numbers)) == 1:
            return Instruction(f"{_SHIFTS[code]}q", Port.SHIFT, 2, tuple(args), immediate=op.numbers[0])
        case code if code in _SHIFTS:
            return Instruction(f"{_SHIFTS[code]}vq", Port.SHIFT, 2, (*args, Pooled(op.numbers)))
        case code if code in _PRODUCTS:
            return Instruction(_PRODUCTS[code], Port.MULTIPLY, 4, tuple(args[1:]), args[0], commutes=True)
        case Code.CARRYLESS:
            immediate = op.numbers[0] % 2 | op.numbers[0] // 2 << 4
            return Instruction("vpclmulqdq", Port.CARRYLESS, 5, tuple(args), immediate=immediate)
        case Code.GATHER_IF:
            return Instruction("vpternlogq", Port.SIMPLE, 2, tuple(args[1:]), args[0], immediate=_OR_OF_AND)
        case Code.SELECT:
            return Instruction("vpblendmq", Port.SIMPLE, 2, (args[1], args[0]), mask=op.parameter)
        case Code.SPREAD:
            return Instruction("vpbroadcastq", Port.SHUFFLE, 5, parameter=op.parameter)
        case Code.LOAD:
            return Instruction("vmovdqu64", Port.MEMORY, 1, (Stored(op.parameter, op.numbers[0], width),), mask=op.mask)
        case Code.STORE:
            return Instruction(
                "vmovdqu64",
                Port.MEMORY,
                1,
                tuple(args),
                mask=op.mask,
                target=Stored(op.parameter, op.numbers[0], width),
            )
        case Code.CALL:
            return Instruction("call", Port.MEMORY, 1, tuple(args), kernel=op.kernel)
    return Instruction("result", Port.MEMORY, 1, tuple(args), immediate=op.numbers[0])


def _pick(args: Sequence[Operand], numbers: Sequence[int], needed: set[int], width: int) -> Instruction:
    """If one vector is 0 or stays in its lanes, this is a masked shuffle of the other."""
    (a, b), lanes = args, len(numbers)
    for kept, moved, side in ((b, a, 0), (a, b, 1)):
        taken = {i: numbers[i] % lanes for i in needed if numbers[i] // lanes == side}
        if is_zero(kept) or all(numbers[i] % lanes == i for i in needed - taken.keys()):
            mask = None if len(taken) == len(needed) else sum(1 << each for each in taken)
            return _shuffle(moved, taken, width, None if is_zero(kept) or mask is None else kept, mask)
    indices = tuple(numbers[i] // lanes * width + numbers[i] % width for i in range(width))
    return Instruction("vpermt2q", Port.SHUFFLE, _crossing(width), (Pooled(indices), b), a)


def _crossing(width: int) -> int:
    return 4 if width == _NARROW else 5


def _shuffle(
    source: Operand, taken: dict[int, int], width: int, merged: Operand | None, mask: int | None
) -> Instruction:
    if all(i == each for i, each in taken.items()):
        if merged is None:
            return Instruction("vmovdqa64", Port.SIMPLE, 2, (source,), mask=mask)
        return Instruction("vpblendmq", Port.SIMPLE, 2, (merged, source), mask=mask)
    if all(each >> 1 == i >> 1 for i, each in taken.items()):
        halves = sum(each % 2 << i for i, each in taken.items())
        return Instruction("vpermilpd", Port.SIMPLE, 2, (source,), merged, mask, halves)
    pattern = {i % _NARROW: each % _NARROW for i, each in taken.items()}
    if all(each == i // _NARROW * _NARROW + pattern[i % _NARROW] for i, each in taken.items()):
        return Instruction(
            "vpermq", Port.SHUFFLE, 4, (source,), merged, mask, sum(x << 2 * i for i, x in pattern.items())
        )
    indices = Pooled(tuple(taken.get(i, i) for i in range(width)))
    return Instruction("vpermq", Port.SHUFFLE, _crossing(width), (indices, source), merged, mask)
