"""Prints the declarations by which Rust calls a module's C."""

from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.language.tree import Function, Role
from curvesmith.language.types import BYTE, INT, SCRATCH, SIZE, UNSIGNED, Array, Integer, Record, Sizes, Slice, Type

_KEYWORDS = {"in": "input"}
_INTEGERS = {BYTE: "u8", SIZE: "usize", INT: "Int", UNSIGNED: "u32"}
_SYSTEM_WORDS = 64  # room for a record that holds the system's types, such as its threads and locks


@dataclass(frozen=True)
class Layout:
    """A record, as an array of the integers that set its alignment."""

    c_name: str
    name: str
    bits: int
    count: int  # of a record with the system's types, an upper bound


def layout(record: Record, sizes: Sizes) -> Layout:
    name = record.name.title().replace("_", "")
    if record.runtime_header not in ("", "internal"):
        return Layout(record.name, name, 64, _SYSTEM_WORDS)
    bits = max(map(sizes.bits, _integers(record)))
    return Layout(record.name, name, bits, 8 * sizes.bytes(record) // bits)


def declaration(function: Function, prefix: str, sizes: Sizes) -> str:
    parameters = []
    for each in (*function.results, *function.parameters):
        pointer = "" if isinstance(each.type, Integer) else "*const " if each.role is Role.INPUT else "*mut "
        is_ragged = isinstance(each.type, Slice) and isinstance(each.type.element, Slice)
        pointer += "*const " * is_ragged
        parameters.append(f"{_KEYWORDS.get(each.name, each.name)}: {pointer}{_name(each.type, sizes)}")
        parameters += ["lengths: *const usize"] * is_ragged
        parameters += [f"{each.name}_len: usize"] * each.has_length
    result = f" -> {_name(function.returned.type, sizes)}" if function.returned else ""
    return f"pub fn {prefix}_{function.name}({', '.join(parameters)}){result};"


def _name(kind: Type, sizes: Sizes) -> str:
    if kind is SCRATCH:
        return "u8"
    if isinstance(kind, Record):
        return layout(kind, sizes).name
    if isinstance(kind, Integer):
        return _INTEGERS[kind]
    return _name(kind.element, sizes)


def _integers(kind: Type) -> Iterator[Integer]:
    if isinstance(kind, Integer):
        yield kind
    elif isinstance(kind, Array):
        yield from _integers(kind.element)
    elif isinstance(kind, Record):
        yield from (integer for each in kind.members for integer in _integers(each.type))
