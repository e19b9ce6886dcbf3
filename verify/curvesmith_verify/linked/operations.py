"""The operations on bit-vectors that every instruction is lifted to. This file is trusted."""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from curvesmith.ir.bits import carryless_product


class Op(Enum):
    """Operands have the width of the result, unless said otherwise. n is the step's `number`."""

    CONSTANT = "n"
    ADD = "(a, b): a + b"
    SUB = "(a, b): a - b"
    MUL = "(a, b): a b"
    CLMUL = "(a, b): their carry-less product"
    DIVIDE = "(a, b): floor(a / b) without signs, or 0 if b is 0"
    AND = "(a, b): a & b"
    OR = "(a, b): a | b"
    XOR = "(a, b): a ^ b"
    SHL = "(a, b): a 2^b, for b of any width and size"
    SHR = "(a, b): floor(a / 2^b)"
    SAR = "(a, b): the same, for a in two's complement"
    EQUAL = "(a, b): one bit"
    BELOW = "(a, b): one bit, for a < b without signs"
    SELECT = "(bit, a, b): a if the bit is set, else b"
    EXTRACT = "(a): its bits from n up"
    CONCAT = "(low, high), where low has n bits"
    SIGN_EXTEND = "(a), which has n bits"
    LEADING_ZEROS = "(a)"
    POPULATION = "(a): how many bits are set"

    GET = "the register that is named"
    SET = "(a): writes it"
    LOAD = "(address, bit): little-endian, from the memory that is named. If the bit is 0, no access, and 0"
    STORE = "(address, a, bit)"
    UNDEFINED = "what the manual leaves open, which may depend on anything"
    ENVIRONMENT = "what the CPU or the system says of itself, which is unknown but no secret"
    TIMED = "(operands): the instruction's time depends on them"
    ALIGNED = "(address): the instruction faults unless that is a multiple of the step's bytes"
    COPY = "(to, from, count): as C's memmove"
    FILL = "(to, byte, count): as C's memset"

    __hash__ = object.__hash__  # Enum's own is written in Python, and every step would wait for it.


class Step(NamedTuple):
    """Its result has the number of its place in the block, and its operands are such numbers."""

    op: Op
    bits: int
    operands: tuple[int, ...] = ()
    number: int = 0
    name: str = ""
    address: int = 0  # of its instruction, if it has an effect


def signed(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)


# Each takes the width, n and the operands. Its result is then cut to the width.
_MEANINGS: dict[Op, Callable[..., int]] = {
    Op.CONSTANT: lambda _, n: n,
    Op.ADD: lambda _, __, a, b: a + b,
    Op.SUB: lambda _, __, a, b: a - b,
    Op.MUL: lambda _, __, a, b: a * b,
    Op.CLMUL: lambda _, __, a, b: carryless_product(a, b),
    Op.DIVIDE: lambda _, __, a, b: b and a // b,
    Op.AND: lambda _, __, a, b: a & b,
    Op.OR: lambda _, __, a, b: a | b,
    Op.XOR: lambda _, __, a, b: a ^ b,
    Op.SHL: lambda bits, _, a, b: a << min(b, bits),
    Op.SHR: lambda bits, _, a, b: a >> min(b, bits),
    Op.SAR: lambda bits, _, a, b: signed(a, bits) >> min(b, bits),
    Op.EQUAL: lambda _, __, a, b: a == b,
    Op.BELOW: lambda _, __, a, b: a < b,
    Op.SELECT: lambda _, __, bit, a, b: a if bit else b,
    Op.EXTRACT: lambda _, n, a: a >> n,
    Op.CONCAT: lambda _, n, low, high: low | high << n,
    Op.SIGN_EXTEND: lambda _, n, a: signed(a, n),
    Op.LEADING_ZEROS: lambda bits, _, a: bits - a.bit_length(),
    Op.POPULATION: lambda _, __, a: a.bit_count(),
}
PURE = frozenset(_MEANINGS)


def compute(op: Op, bits: int, number: int, *operands: int) -> int:
    return _MEANINGS[op](bits, number, *operands) & (1 << bits) - 1
