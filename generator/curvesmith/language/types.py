"""The types of values, and their sizes on a target."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from curvesmith.language.constants import Constant


@dataclass(frozen=True)
class Integer:
    name: str
    bits: int = 0  # 0 if the target decides
    is_signed: bool = False


WORD = Integer("word")  # the only type whose arithmetic wraps
FLAG = Integer("flag", 1)  # a word that is 0 or 1
SIZE = Integer("size")
INT = Integer("int", is_signed=True)
BYTE = Integer("byte", 8)
INT8 = Integer("int8", 8, is_signed=True)
INT16 = Integer("int16", 16, is_signed=True)
INT32 = Integer("int32", 32, is_signed=True)
UINT16 = Integer("uint16", 16)
UNSIGNED = Integer("unsigned", 16)  # C's, which has at least these bits
UINT32 = Integer("uint32", 32)


@dataclass(frozen=True)
class Array:
    element: "Type"
    length: int


@dataclass(frozen=True)
class Slice:
    """A run of elements that belong to something else."""

    element: "Type"
    is_rom: bool = False  # whether they are in a table, which some targets keep in an address space of its own
    is_writable: bool = field(default=False, compare=False)  # of a member


class Member(NamedTuple):
    name: str
    type: "Type"
    is_public: bool = False  # even if the rest of its record is secret
    note: str = ""


@dataclass(eq=False)
class Record:
    name: str
    members: tuple[Member, ...]
    doc: str = ""
    is_public: bool = False  # whether applications see it
    runtime_header: str = ""  # that defines it, if the module does not
    opaque_bytes: int = 0  # at most, of such a one
    alignment: int = 0
    outer: "Record | None" = None  # the type of the outer module that it stands for
    operations: dict[str, object] = field(default_factory=dict)  # what its operators, `select` and `lookup` call

    def member(self, name: str) -> Member | None:
        return next((each for each in self.members if each.name == name), None)


Type = Integer | Array | Slice | Record
SCRATCH = Record("arena", (Member("used", SIZE, is_public=True),), runtime_header="runtime", opaque_bytes=16)
SCRATCH_ALIGNMENT = Constant("SCRATCH_ALIGNMENT", 64)  # a line of the cache


def text_of(kind: Type) -> str:
    if isinstance(kind, Array | Slice):
        return f"{text_of(kind.element)}[{int(kind.length) if isinstance(kind, Array) else ''}]"
    return kind.name


def parts_of(kind: Type) -> Iterator[Type]:
    """The type itself comes last."""
    if isinstance(kind, Array | Slice):
        yield from parts_of(kind.element)
    elif isinstance(kind, Record):
        for member in kind.members:
            yield from parts_of(member.type)
    yield kind


def is_bytes(kind: Type) -> bool:
    return isinstance(kind, Array | Slice) and (kind.element == BYTE or is_bytes(kind.element))


@dataclass(frozen=True)
class Sizes:
    word_bits: int
    pointer_bytes: int

    def bits(self, kind: Integer) -> int:
        pointer_bits = 8 * self.pointer_bytes
        return kind.bits or {WORD: self.word_bits, SIZE: pointer_bits, INT: min(pointer_bits, 32)}[kind]

    def bytes(self, kind: Type) -> int:
        """At most: a target may align less."""
        match kind:
            case Integer():
                return self.bits(WORD if kind == FLAG else kind) // 8
            case Slice():
                return self.pointer_bytes
            case Array():
                return int(kind.length) * self.bytes(kind.element)
        size = 0
        for member in kind.members:
            size = _rounded(size, self._alignment(member.type)) + self.bytes(member.type)
        return kind.opaque_bytes or _rounded(size, self._alignment(kind))

    def _alignment(self, kind: Type) -> int:
        if isinstance(kind, Record):
            return kind.alignment or max((self._alignment(each.type) for each in kind.members), default=8)
        return self._alignment(kind.element) if isinstance(kind, Array) else self.bytes(kind)


def _rounded(size: int, unit: int) -> int:
    return -(-size // unit) * unit
