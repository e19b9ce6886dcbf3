"""A library's procedures, as plain data.

An expression or a statement is a tuple that starts with its kind:

    ("variable", name)   ("table", name)   ("number", value)   ("member", base, name)   ("index", base, index)
    ("view", base, start, length or None)   ("empty", type)   ("missing",)   ("length", base)   ("absent", base)
    ("operation", operator, type, *operands)   ("take", scratch, count, type, bytes of an element)
    ("call", key, *arguments)

    ("declare", name, type)   ("assign", place, value)   ("lend", place, value)   ("fill", place, byte)
    ("evaluate", call)   ("if", condition, then, otherwise)   ("while", number, condition, body)
    ("for", number, counter, start, stop, step, is reversed, body)   ("break",)   ("continue",)
    ("return", value or None)   ("tasks", key, pool, job, count)

A block is a tuple of statements, each with its line. The loops of a function are numbered from 0.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Tree = tuple[Any, ...]
Block = tuple[tuple[int, Tree], ...]


@dataclass(frozen=True)
class Integer:
    low: int
    high: int
    wraps: bool = False  # in its arithmetic
    is_cut: bool = False  # whether a conversion to it is modular


@dataclass(frozen=True)
class Row:
    element: "Type"
    length: int | None = None  # None for a slice, whose elements belong to something else


@dataclass(frozen=True)
class Record:
    name: str
    members: tuple[tuple[str, "Type"], ...]


Type = Integer | Row | Record


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Type
    is_written: bool
    is_result: bool  # Then it may be the same object as an input of its type.
    is_optional: bool


@dataclass(frozen=True)
class Function:
    name: str  # of a routine, that of the one that stands in for it
    parameters: tuple[Parameter, ...]
    returned: Integer | None
    body: Block | None  # None for a routine, a function of the runtime, or a procedure that is proved as linked
    source: str = ""


@dataclass(frozen=True)
class Table:
    type: Type
    value: Any  # nested tuples of integers


@dataclass(frozen=True)
class Program:
    functions: Mapping[str, Function]  # by their keys, since instances of one procedure may share a name
    tables: Mapping[str, Table]
    size: Integer


def parts(tree: Tree) -> Iterator[Tree]:
    """All the tuples in it. It is the first."""
    yield tree
    for each in tree:
        yield from parts(each) if isinstance(each, tuple) else ()


def of_kind(tree: Tree, *kinds: str) -> list[Tree]:
    return [each for each in parts(tree) if each and each[0] in kinds]
