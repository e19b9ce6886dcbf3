"""Prints types, constants, tables and the headings of functions."""

from collections.abc import Iterator
from typing import Any

from curvesmith.backends.go.syntax import KEYWORDS, Node, binary, indented, text
from curvesmith.backends.placement import OUTER, Placement, as_shown, is_public
from curvesmith.backends.prose import camel_case, capitalised, comment, number, with_names
from curvesmith.language.constants import Constant
from curvesmith.language.module import Item, Module
from curvesmith.language.tree import Function, Table, Variable
from curvesmith.language.types import (
    BYTE,
    FLAG,
    INT,
    SCRATCH,
    SIZE,
    UNSIGNED,
    WORD,
    Array,
    Integer,
    Member,
    Record,
    Type,
)

# A size never wraps, so it can have the type of Go's lengths.
_INTEGERS = {WORD: "word", FLAG: "word", SIZE: "int", INT: "int", UNSIGNED: "int", BYTE: "byte"}
_PREDECLARED = "any append bool byte cap close copy delete error false int len make new nil panic string true"
_OF_THE_RUNTIME = """abs aligned arena arenaAt bestPath bits cacheLine choose chooseLazily chosenPath clmul erase
    features fill flagOf init integer isChecking keep lane larger lent maxInt merge must onStack paint reserve result
    room rowWords smaller take topBit unsafe wipe word"""
_TABLE_WIDTH = 112


def spelling(item: Item) -> str:
    if isinstance(item, Function | Record) and item.outer:
        return f"{OUTER}.{capitalised(item.outer.name)}"
    if isinstance(item, Function) and item.declaration.export and item.body is not None:
        return camel_case(f"{item.name}_body")
    name = (item.routine.name if isinstance(item, Function) and item.routine else item.name).lower()
    return capitalised(name) if is_public(item) else camel_case(name)


class Declarations:
    def __init__(self, module: Module) -> None:
        reserved = {*KEYWORDS, *_PREDECLARED.split(), *_OF_THE_RUNTIME.split()}
        self.placement = Placement(module, spelling, reserved)
        self.name_of = self.placement.name_of

    @staticmethod
    def wrapper_name(export: Function) -> str:
        return capitalised(export.name)

    def variable_name(self, name: str) -> str:
        own = camel_case(name.lower())
        return own + "_" * (own in self.placement.taken)

    def comment(self, prose: str) -> list[str]:
        return comment(with_names(prose, lambda name: capitalised(name.lower())))

    def type_name(self, kind: Type) -> str:
        match kind:
            case Integer():
                return _INTEGERS.get(kind, kind.name)
            case Record():
                return self.name_of(kind)
            case Array():
                return f"[{text(self.constant(kind.length))}]{self.type_name(kind.element)}"
        return f"[]{self.type_name(kind.element)}"

    def constant(self, value: int, by_formula: bool = False) -> Node:
        if isinstance(value, Constant) and value.name and not by_formula:
            return self.name_of(value)
        if isinstance(value, Constant) and value.formula and min(value.formula[1:]) >= 0:
            symbol, a, b = value.formula
            return binary(self.constant(a), symbol.replace("//", "/"), self.constant(b))
        return number(value)

    def definition(self, value: Constant) -> list[str]:
        own = self.constant(int(value) if value.is_public else value, by_formula=True)
        return [*self.comment(value.doc), f"const {self.name_of(value)} = {text(own)}"]

    def record(self, record: Record) -> list[str]:
        lines, runs = list[str](), list[list[Member]]()
        for member in record.members:  # gofmt aligns the types anew after each comment.
            runs = [*runs, [member]] if member.note or not runs else [*runs[:-1], [*runs[-1], member]]
        for run in runs:
            width = max(len(member_name(each.name)) for each in run)
            lines += self.comment(run[0].note)
            lines += [f"{member_name(each.name):<{width}} {self.type_name(each.type)}" for each in run]
        return [*self.comment(record.doc), f"type {self.name_of(record)} struct {{", *indented(lines), "}"]

    def table(self, table: Table) -> list[str]:
        start = f"var {self.name_of(table)} = {self.type_name(table.type)}"
        if not isinstance(table.type, Array):
            return [*self.comment(table.doc), start + self._initialiser(table.type, table.value)]
        items, lines = [self._initialiser(table.type.element, each) for each in table.value], list[str]()
        per_line = 1 if table.notes else max(1, min(16, _TABLE_WIDTH // (max(map(len, items)) + 2)))
        for index in range(0, len(items), per_line):
            lines += [*comment(table.notes.get(index, "")), ", ".join(items[index : index + per_line]) + ","]
        return [*self.comment(table.doc), f"{start}{{", *indented(lines), "}"]

    def _initialiser(self, kind: Type, value: Any) -> str:
        """Without its type, which an element of an array need not repeat."""
        if isinstance(kind, Integer):
            return f"{value:#04x}" if kind == BYTE else number(value)
        if not isinstance(kind, Record):
            return f"{{{', '.join(self._initialiser(kind.element, each) for each in value)}}}"
        pairs = zip((each.type for each in kind.members), value, strict=True)
        members = (self.type_name(x) * (not isinstance(x, Integer)) + self._initialiser(x, y) for x, y in pairs)
        return f"{{{', '.join(members)}}}"

    def parameter_type(self, function: Function, variable: Variable) -> str:
        if variable.type is SCRATCH and function.declaration.export:
            return "[]byte"
        return "*" * isinstance(variable.type, Array | Record) + self.type_name(as_shown(function, variable.type))

    def parameters(self, function: Function) -> Iterator[tuple[str, str]]:
        for each in (*function.results, *function.parameters):
            yield self.variable_name(each.name), self.parameter_type(function, each)

    def heading(self, function: Function, name: str = "") -> str:
        parameters = ", ".join(f"{own} {kind}" for own, kind in self.parameters(function))
        returned = f" {self.type_name(function.returned.type)}" if function.returned else ""
        return f"func {name or self.name_of(function)}({parameters}){returned}"


def member_name(name: str) -> str:
    return (own := camel_case(name.lower())) + "_" * (own in KEYWORDS)
