"""The lane IR: straight-line, single-assignment code on vectors of 64-bit words. It names no instruction set.

The prover never runs it. It reads the machine code, and takes from here only what that should compute.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from curvesmith.ir.field import Routine
from curvesmith.ir.formula import Element, Formula

FACTOR_BITS = 52
"""Of each factor of LOW_PRODUCT and HIGH_PRODUCT."""

FRAME = "frame"
"""In place of a parameter's name: the words through which a kernel gets its operands and gives its result."""


class Code(Enum):
    """Each works lane by lane, modulo 2^64. n is the operation's `numbers`, and m its `mask`, with a bit to a lane."""

    CONSTANT = "n"
    LOAD = "the words of the parameter from n[0] on, and 0 outside m"
    STORE = "(a): writes the lanes in m there"
    SPREAD = "the parameter, which is a word, in every lane"
    ADD = "(a, b): a + b, and a outside m"
    SUB = "(a, b): a - b, and a outside m"
    AND = "(a, b): a & b"
    OR = "(a, b): a | b"
    XOR = "(a, b): a ^ b"
    SHL = "(a): a << n"
    SHR = "(a): a >> n"
    TIMES = "(a, b): a b"
    LOW_PRODUCT = "(c, a, b): c + a b mod 2^52"
    HIGH_PRODUCT = "(c, a, b): c + floor(a b / 2^52)"
    PICK = "(a, b): lane n[i] of the two side by side"
    SELECT = "(a, b): a where the parameter, a flag or a mask, is set, and b elsewhere"
    EQUAL = "(a, b): all ones where they are equal, else 0"
    GATHER_IF = "(c, a, b): c | a & b"
    CARRYLESS = "(a, b): in each pair of lanes, the carry-less product of half n[0] % 2 of a and half n[0] // 2 of b"
    CALL = "(operands): runs the kernel"
    RESULT = "(call): vector n[0] of its result"


class Op(NamedTuple):
    """Its result has the number of its place in the code, and the arguments are such numbers."""

    code: Code
    args: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()
    mask: int | None = None  # None for all lanes
    parameter: str = ""
    kernel: "Kernel | None" = None
    note: str = ""  # the line of the formula that it belongs to


def renumbered(ops: Sequence[Op], order: Iterable[int]) -> tuple[Op, ...]:
    places = {number: place for place, number in enumerate(order)}
    return tuple(ops[x]._replace(args=tuple(map(places.__getitem__, ops[x].args))) for x in places)


@dataclass(frozen=True, eq=False)
class Kernel:
    """Code that several routines call, so that it is there only once. Its result takes the place of its operands."""

    name: str
    summary: str
    lanes: int
    ops: tuple[Op, ...]


class Kind(Enum):
    DATA = "a pointer to a record"
    FLAG = "a word that is 0 or 1"
    MASK = "a word with a bit for each lane, which is the flag of that lane's call"
    INDEX = "a word"


class Place(NamedTuple):
    """The words of one integer, which is a coefficient of a variable in one of the calls that are made at once."""

    member: str  # empty if the parameter is one element
    call: int
    coefficient: int
    words: tuple[int, ...]
    factor: int | str = 1  # if it holds the member times a constant, or times another member. Only in a prime field.


@dataclass(frozen=True)
class Storage:
    """A type of record. Word j of an integer weighs 2^(limb_bits j), and the integer is its value times `radix`."""

    name: str
    maxima: tuple[int, ...]  # of each word
    places: tuple[Place, ...] = ()
    limb_bits: int = 64
    radix: int = 1
    most: int = 0  # of each integer, if that is less than the words allow


@dataclass(frozen=True)
class LaneParameter:
    name: str
    kind: Kind
    storage: Storage | None = None
    is_output: bool = False
    count: int = 1  # of records in a row


@dataclass(frozen=True, eq=False)
class LaneRoutine:
    """Reads all its inputs before it writes, unless it is a scan. So an output may be an input of its own type."""

    name: str
    summary: str
    lanes: int
    calls: int  # how many times it computes its formula, each time on other operands
    parameters: tuple[LaneParameter, ...]
    ops: tuple[Op, ...]
    formula: Formula | None = None  # None for a scan of a table
    constants: Mapping[str, Element] = field(default_factory=dict)  # of the formula
    scalar: Routine | None = None  # over a binary field, the word IR that each call runs

    @property
    def kernels(self) -> list[Kernel]:
        return [*dict.fromkeys(op.kernel for op in self.ops if op.kernel)]
