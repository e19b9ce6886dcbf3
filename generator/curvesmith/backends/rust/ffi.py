"""Prints the functions by which Rust calls a module's C. They have the headings that the module has as Rust."""

from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.backends.placement import as_shown
from curvesmith.backends.rust.declarations import Declarations, spelling
from curvesmith.backends.rust.text import indented, listed
from curvesmith.language.module import Module
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import SCRATCH, Array, Integer, Record, Slice, Type

_SYSTEM_WORDS = 64  # room for a record that holds the system's types, such as its threads and locks


@dataclass(frozen=True)
class Layout:
    """A record, as an array of the integers that set its alignment."""

    symbol: str
    name: str
    bits: int
    count: int  # of a record with the system's types, an upper bound


def layout(record: Record, module: Module) -> Layout:
    symbol, sizes = module.symbol(record), module.sizes
    if record.runtime_header not in ("", "internal"):
        return Layout(symbol, spelling(record), 64, _SYSTEM_WORDS)
    bits = max(map(sizes.bits, _integers(record)))
    return Layout(symbol, spelling(record), bits, 8 * sizes.bytes(record) // bits)


def wrapper(declarations: Declarations, function: Function) -> str:
    passed = [
        x for each in (*function.results, *function.parameters) for x in _c_parameters(declarations, function, each)
    ]
    symbol, returned = declarations.placement.module.symbol(function), declarations.returned(function)
    declaration = listed(f"fn {symbol}(", [f"{name}: {kind}" for name, kind, _ in passed], f"){returned};", 2)
    parameters = [f"{x}: {y.replace('&[&[u8]]', 'Strings')}" for x, y in declarations.parameters(function)]
    call = f"unsafe {{ {symbol}({', '.join(value for *_, value in passed)}) }}"
    body = ['extern "C" {', *indented(declaration), "}", call]
    return "\n".join([*listed(f"pub fn {function.name}(", parameters, f"){returned} {{"), *indented(body), "}"])


def _c_parameters(declarations: Declarations, function: Function, variable: Variable) -> Iterator[tuple[str, str, str]]:
    """Those that stand for it in C: the name and the type of each, and its value from that of the variable."""
    name, is_input = declarations.variable_name(variable.name), variable.role is Role.INPUT
    kind = as_shown(function, variable.type)
    pointer = "*const " if is_input else "*mut "
    if isinstance(kind, Slice) and isinstance(kind.element, Slice):
        yield name, "*const *const u8", f"{name}.pointers.as_ptr()"
        yield "lengths", "*const usize", f"{name}.lengths.as_ptr()"
        yield "count", "usize", f"{name}.lengths.len()"
        return
    if kind is SCRATCH:
        yield name, "*mut u8", f"{name}.as_mut_ptr()"
    elif isinstance(kind, Slice):
        address = f"{name}.as_{'mut_' * (not is_input)}ptr()"
        given = f"if {name}.is_empty() {{ 0 as _ }} else {{ {address} }}" if variable.is_optional else address
        yield name, pointer + declarations.type_name(kind.element), given
    else:
        yield name, pointer * (not isinstance(kind, Integer)) + declarations.type_name(kind), name
    if variable.has_length:
        yield f"{name}_len", "usize", f"{name}.len()"


def _integers(kind: Type) -> Iterator[Integer]:
    if isinstance(kind, Integer):
        yield kind
    elif isinstance(kind, Array):
        yield from _integers(kind.element)
    elif isinstance(kind, Record):
        yield from (integer for each in kind.members for integer in _integers(each.type))
