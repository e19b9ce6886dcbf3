"""Prints types, constants, tables and the headings of functions."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from curvesmith.backends.c.linking import Linking
from curvesmith.backends.c.text import INDENT, WIDTH, Text, comment, joined, prefixed, wrapped
from curvesmith.language.constants import Constant, named_in
from curvesmith.language.tree import Function, Role, Table, Variable
from curvesmith.language.types import (
    BYTE,
    FLAG,
    SCRATCH,
    SIZE,
    WORD,
    Array,
    Integer,
    Member,
    Record,
    Slice,
    Type,
    is_bytes,
)

PUBLIC = "public"
"""In place of a unit's name: a header for applications."""

_LEAST_INT_LIMIT = 1 << 15
_KEYWORDS = """auto case char const default do double enum extern float goto inline int long register restrict
    short signed sizeof static struct switch typedef union unsigned void volatile"""
_OF_THE_RUNTIME = "word fe base point affine entry plain pair rungs mumford arena gap returned wipe"


def number(value: int) -> str:
    return str(int(value)) if abs(value) < _LEAST_INT_LIMIT else f"{value:#x}{'u' * (value > 0)}"


class Declarations:
    """For one file."""

    def __init__(self, linking: Linking, file: str) -> None:
        self.linking, self.file, self.symbol = linking, file, linking.module.symbol
        self._taken = (
            set() if file == PUBLIC else {*_KEYWORDS.split(), *_OF_THE_RUNTIME.split(), *linking.taken_names(file)}
        )

    def name_of(self, item: Function | Table | Constant | Record) -> str:
        if self.file != PUBLIC:
            is_runtime = isinstance(item, Record) and item.is_public and item.runtime_header not in ("", "internal")
            return self.symbol(item) if is_runtime else self.linking.name_of(item, self.file)
        return self.symbol(item)

    def variable_name(self, variable: Variable) -> str:
        return variable.name + "_" * (variable.name in self._taken)

    def comment(self, text: str, indent: str = "", prefix: str = "") -> list[str]:
        """In a docstring, P_ stands for the prefix."""
        own = prefix or self.linking.prefix
        return comment(re.sub(r"\bP_(\w)", lambda x: f"{own.upper() if x[1].isupper() else own}_{x[1]}", text), indent)

    def documentation(self, item: Function | Constant | Record) -> list[str]:
        return self.comment(item.doc, prefix=self.linking.module.prefix_of(item))

    def constant(self, value: int, by_formula: bool = False) -> Text:
        is_hidden = self.file == PUBLIC and not all(each.is_public for each in named_in(value))
        if isinstance(value, Constant) and not is_hidden:
            if value.name and not by_formula:
                return Text(self.name_of(value))
            if value.formula:
                symbol, a, b = value.formula
                left = (
                    prefixed("(word)", self.constant(a))
                    if symbol == "<<" and value >= _LEAST_INT_LIMIT
                    else self.constant(a)
                )
                return joined(left, symbol.replace("//", "/"), self.constant(b))
        return Text(number(value), "unary" * (value < 0))

    def definition(self, value: Constant) -> list[str]:
        if value.is_public and self.file != PUBLIC:
            return [f"#define {value.name} {self.symbol(value)}"]
        text = self.constant(value, by_formula=True)
        return [*self.documentation(value), f"#define {self.name_of(value)} {text.within('unary')}"]

    def type_name(self, kind: Type) -> str:
        if isinstance(kind, Record):
            return self.name_of(kind)
        if not isinstance(kind, Integer):
            return self.type_name(kind.element)
        if kind in (WORD, FLAG):
            return f"uint{self.linking.module.sizes.word_bits}_t" if self.file == PUBLIC else "word"
        return {BYTE: "uint8_t", SIZE: "size_t"}.get(kind) or kind.name + "_t" * kind.name[-1].isdigit()

    def _dimensions(self, kind: Type) -> str:
        return f"[{self.constant(kind.length).code}]{self._dimensions(kind.element)}" if isinstance(kind, Array) else ""

    def declarator(self, kind: Type, name: str) -> str:
        """A slice of arrays of bytes is flat."""
        if not isinstance(kind, Slice):
            return name + self._dimensions(kind)
        if isinstance(kind.element, Array) and not is_bytes(kind):
            return f"(*{name}){self._dimensions(kind.element)}"
        return f"*{name}"

    def declared(self, kind: Type, name: str, is_const: bool = False) -> str:
        rom = "ROM " * (isinstance(kind, Slice) and kind.is_rom)
        return f"{'const ' * is_const}{rom}{self.type_name(kind)} {self.declarator(kind, name)}"

    def record(self, record: Record) -> list[str]:
        if record.is_public and self.file != PUBLIC:
            return [f"typedef {self.symbol(record)} {record.name};"]
        lines: list[str] = []
        for _, group in groupby(record.members, self._line_of):
            first, *others = group
            is_const = isinstance(first.type, Slice) and not first.type.is_writable
            text = ", ".join(
                [self.declared(first.type, first.name, is_const), *(self.declarator(x.type, x.name) for x in others)]
            )
            alignment = f"_Alignas({record.alignment}) " * bool(record.alignment and not lines)
            lines += wrapped(f"{alignment}{text};", INDENT)
            lines[-1] += f" /* {first.note} */" * bool(first.note)
        return [*self.documentation(record), "typedef struct {", *lines, f"}} {self.name_of(record)};"]

    def _line_of(self, member: Member) -> str:
        """Neighbours of one type share a line, unless one has a note or is a slice."""
        return member.name if member.note or isinstance(member.type, Slice) else self.type_name(member.type)

    def table_heading(self, table: Table) -> str:
        return f"const {'ROM ' * table.is_rom}{self.declared(table.type, self.name_of(table))}"

    def table(self, table: Table) -> list[str]:
        start = f"{'static ' * (not table.unit)}{self.table_heading(table)} = "
        doc = [] if table.unit else self.comment(table.doc)
        if not isinstance(table.type, Array):
            return [*doc, *wrapped(f"{start}{_initialiser(table.type, table.value)};")]
        items = [_initialiser(table.type.element, each) for each in table.value]
        if len(whole := f"{start}{{{', '.join(items)}}};") <= WIDTH:
            return [*doc, whole]
        lines, per_line = [], max(1, min(16, (WIDTH - 4) // (max(map(len, items)) + 2)))
        per_line = 1 if table.notes else per_line
        for index in range(0, len(items), per_line):
            lines += comment(table.notes.get(index, ""), INDENT)
            row = ", ".join(items[index : index + per_line]) + ","
            # Each field element of a long row gets a line.
            parts = re.sub(r"(?<=\}\}\},) ", "\n ", row).splitlines() if len(row) > WIDTH - len(INDENT) else [row]
            lines += [line for part in parts for line in wrapped(part, INDENT)]
        return [*doc, start + "{", *lines, "};"]

    def length_name(self, function: Function, variable: Variable) -> str:
        assert isinstance(variable.type, Slice)
        stem = "len" if variable.type.element == BYTE else "count"
        others = [
            x
            for x in function.parameters
            if x is not variable and x.has_length and (x.type == Slice(BYTE)) == (stem == "len")
        ]
        is_taken = others or any(
            isinstance(x, Variable) and x.name == stem for x in (*function.parameters, *function.expressions)
        )
        if function.declaration.export:  # There the first input has the plain name.
            first = next(
                (x for x in function.parameters if x.role is Role.INPUT and x in (variable, *others)), variable
            )
            is_taken = first is not variable
        return f"{variable.name}_{stem}" if is_taken else stem

    def parameters(self, function: Function) -> Iterator[tuple[str, str]]:
        """The declaration and the name of each, as C has them."""
        for each in (*function.results, *function.parameters):
            name, kind, is_const = self.variable_name(each), each.type, each.role is Role.INPUT
            if kind is SCRATCH and function.declaration.export:
                yield f"void *{name}", name
            elif isinstance(kind, Record):
                yield self.declared(kind, f"*{name}", is_const), name
            elif isinstance(kind, Slice) and isinstance(kind.element, Slice):
                yield f"const {self.type_name(kind)} *const *{name}", name
                yield "const size_t *lengths", "lengths"
            else:
                yield self.declared(kind, name, is_const and not isinstance(kind, Integer)), name
            if each.has_length:
                yield f"size_t {self.length_name(function, each)}", self.length_name(function, each)

    def result_type(self, function: Function) -> str:
        return self.type_name(function.returned.type) if function.returned else "void"

    def heading(self, function: Function, name: str = "") -> str:
        parameters = ", ".join(text for text, _ in self.parameters(function)) or "void"
        return f"{self.result_type(function)} {name or self.name_of(function)}({parameters})"


def _initialiser(kind: Type, value: Any) -> str:
    if isinstance(kind, Integer):
        return f"0x{value:02x}" if kind == BYTE and value > 9 else number(value)
    kinds = [each.type for each in kind.members] if isinstance(kind, Record) else [kind.element] * len(value)
    return "{" + ", ".join(map(_initialiser, kinds, value)) + "}"
