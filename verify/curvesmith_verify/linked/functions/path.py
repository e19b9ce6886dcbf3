"""One path through a function: its registers, its memory, and what has been assumed on the way."""

from collections.abc import Hashable, Sequence
from copy import copy
from typing import NamedTuple, Self

from curvesmith_verify.linked.code import END, Code
from curvesmith_verify.linked.contents import Contents
from curvesmith_verify.linked.functions.diagrams import Bit, Diagrams, Word, constant, value_of
from curvesmith_verify.linked.timing import values as pointers
from curvesmith_verify.linked.timing.values import Piece, Pointer, Region
from curvesmith_verify.smt.verdict import NotProvedError, Status

Byte = int | Word | Piece
Value = Byte | Pointer | list[Byte]

ONLY_INT = frozenset((int,))
STACK_GUARD = "stack guard"
"""The one value of the environment that is known to stay the same."""


class Access(NamedTuple):
    region: Region
    offsets: range
    is_write: bool


class UndecidedError(Exception):
    """The step is tried again on two paths, one for each value of the bit."""

    def __init__(self, bit: Bit) -> None:
        self.bit = bit


def unknown(detail: str) -> NotProvedError:
    return NotProvedError(Status.UNKNOWN, detail)


def bytes_of(value: Value, size: int) -> Sequence[Byte]:
    if isinstance(value, int):
        return value.to_bytes(size, "little")
    if isinstance(value, tuple):
        return [packed(value[i : i + 8]) for i in range(0, 8 * size, 8)]
    if isinstance(value, Pointer):
        return [Piece(value, i, size) for i in range(size)]
    return value if isinstance(value, list) else [value]


def from_bytes(parts: Sequence[Byte]) -> Value:
    first = parts[0]
    if isinstance(first, Piece) and first.size == len(parts) and (whole := pointers.whole_of(parts)):  # type: ignore[arg-type]
        assert isinstance(whole, Pointer)
        return whole
    if len(parts) == 1:
        return first
    return int.from_bytes(parts, "little") if ONLY_INT.issuperset(map(type, parts)) else [*parts]  # type: ignore[arg-type]


def packed(word: Word) -> int | Word:
    return word if word[0] < 0 or (value := value_of(word)) is None else value


class Path:
    """A register or a byte that was not set has a value of its own, of which nothing is known."""

    def __init__(self, code: Code, bits: Diagrams) -> None:
        self.code, self.bits, self.address = code, bits, 0
        self.registers: dict[str, Value] = {}
        self.memory: dict[Region, Contents[Byte | None]] = {}
        self.lengths: dict[Region, Word] = {}  # of the inputs; all of an object's extent may be read too
        self.caller: Region | None = None
        self.changed: frozenset[Region] = frozenset()
        self.may_write_data = False  # of the program's own
        self.assumptions: tuple[Bit, ...] = ()
        self.witnesses: dict[Hashable, object] = {}  # what the code has found, such as a square root
        self.leaving: tuple[Value, Value] | None = None  # the condition and the target of a block that has run
        self.site = 0  # of the last jump
        self.hashes, self.calls = 0, 0
        self.accesses: set[Access] | None = None  # of the task that is running
        self.doubt = ""  # why a value first became unknown, for a message

    def copy(self) -> Self:
        other = copy(self)
        other.registers, other.memory = self.registers.copy(), {x: y.copy() for x, y in self.memory.items()}
        other.witnesses, other.accesses = self.witnesses.copy(), None if self.accesses is None else {*self.accesses}
        return other

    def anything(self, bits: int) -> Word:
        return self.bits.fresh(bits)

    def is_digit(self, bit: Bit) -> bool:
        """Whether it depends only on a few digits of scalars. Those are too many to split the path on."""
        return (found := self.bits.variables(bit)) is not None and found <= self.bits.digits

    def word(self, value: Value, bits: int) -> Word:
        if isinstance(value, tuple):
            return value
        if isinstance(value, int):
            return constant(value, bits)
        if isinstance(value, list):
            return tuple(bit for each in value for bit in self.word(each, 8))
        return self.anything(bits)  # of an address

    def known(self, bit: Bit) -> bool | None:
        """Only the assumptions that are linked to it by their variables are used."""
        if bit in (0, 1):
            return bool(bit)
        families, rest, given = self.bits.families(bit), self.assumptions, 1
        while linked := [each for each in rest if families & self.bits.families(each)]:
            given, rest = self.bits.all_of((given, *linked)), tuple(each for each in rest if each not in linked)
            families = families.union(*map(self.bits.families, linked))
        possible = self.bits.both(given, bit)
        return True if possible == given else False if possible == 0 else None

    def decide(self, bit: Bit) -> bool:
        if (answer := self.known(bit)) is None:
            raise UndecidedError(bit)
        return answer

    def choice(self, name: str) -> bool:
        """One that the function which is being called may make either way."""
        return self.decide(self.bits.named((name, self.calls), 1)[0])

    def assume(self, bit: Bit) -> None:
        self.assumptions += (bit,) * (bit not in self.assumptions)

    def settled(self, word: Word) -> Word:
        return tuple(bit if (answer := self.known(bit)) is None else int(answer) for bit in word)

    def number(self, value: Value, bits: int) -> int:
        """With a path for each value that it can have."""
        return (
            value if isinstance(value, int) else sum(self.decide(x) << i for i, x in enumerate(self.word(value, bits)))
        )

    def register(self, name: str) -> Value:
        if name not in self.registers:
            self.registers[name] = self.anything(self.code.cpu.registers[name])
        return self.registers[name]

    def destination(self, target: Value) -> int:
        if self.caller and target == Pointer(self.caller.terms, 0):
            return END
        if not isinstance(target, int) or target == END:
            raise unknown("the prover cannot tell where it goes")
        return target

    def place(self, address: Value, size: int) -> tuple[Region, range]:
        if not isinstance(address, Pointer) or not address.region:
            raise unknown("the prover cannot tell which memory it accesses")
        return address.region, range(address.offset, address.offset + size)

    def contents(self, region: Region) -> Contents[Byte | None]:
        return self.memory.get(region) or self.memory.setdefault(region, Contents(None))

    def note(self, access: Access) -> None:
        if self.accesses is not None:
            self.accesses.add(access)

    def read(self, address: Value, size: int) -> list[Byte]:
        if not size:
            return []
        if not isinstance(address, Pointer):
            if not isinstance(address, int):
                raise unknown("the prover cannot tell which memory it reads")
            if self.code.program.imports.get(address) == "__stack_chk_guard":
                return [*bytes_of(self.bits.named(STACK_GUARD, 8 * size), size)]
            if not self.code.program.segment_at(address, size):
                raise unknown("it reads memory that is neither an argument nor the program's")
            return [*(self.code.program.constant(address, size) or bytes_of(self.anything(8 * size), size))]
        region, offsets = self.place(address, size)
        self.note(Access(region, offsets, is_write=False))
        length, is_own = self.lengths.get(region), offsets[0] in region.extent and offsets[-1] in region.extent
        if not is_own and (
            not length or offsets[0] < 0 or self.known(self.bits.is_at_most(length, offsets[-1])) is not False
        ):
            raise unknown(f"it may read outside {region.name}")
        own = self.contents(region)
        if None in (parts := own.read(offsets)):
            own.write(offsets.start, parts := [self.anything(8) if each is None else each for each in parts])
        return parts  # type: ignore[return-value]

    def write(self, address: Value, parts: Sequence[Byte | None]) -> None:
        """None forgets a byte. The program's own data is never taken as known, so a write there needs no note."""
        program = self.code.program
        if isinstance(address, int) and program.segment_at(address, len(parts)):
            if not self.may_write_data or any(program.constant(address + i, 1) for i in range(len(parts))):
                raise unknown("it writes to the program's own data")
        elif parts:
            region, offsets = self.place(address, len(parts))
            if offsets[0] not in region.extent or offsets[-1] not in region.extent:
                raise unknown(f"it writes outside what it may of {region.name}")
            self.note(Access(region, offsets, is_write=True))
            self.changed |= {region}
            self.contents(region).write(offsets.start, parts)
