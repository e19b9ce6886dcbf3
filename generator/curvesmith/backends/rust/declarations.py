"""Prints types, constants, tables and the headings of functions."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from curvesmith.backends.placement import OUTER, Placement, as_shown, is_public
from curvesmith.backends.prose import capitalised, comment, number, with_names
from curvesmith.backends.rust.text import KEYWORDS, Text, cast, documentation, indented, joined
from curvesmith.language.constants import Constant, named_in
from curvesmith.language.integers import fits
from curvesmith.language.module import Item, Module
from curvesmith.language.tree import Function, Literal, Role, Table, Variable
from curvesmith.language.types import (
    BYTE,
    FLAG,
    INT,
    INT32,
    SCRATCH,
    SIZE,
    UNSIGNED,
    WORD,
    Array,
    Integer,
    Record,
    Slice,
    Type,
    parts_of,
)

_INTEGERS = {WORD: "Word", FLAG: "Word", SIZE: "usize", INT: "i32", UNSIGNED: "u32"}
_OF_THE_RUNTIME = "apart as_array as_array_mut choose copy depth given padded wiped Arena Pool Word"
_TABLE_WIDTH = 112


def spelling(item: Item) -> str:
    if isinstance(item, Function | Record) and (own := item.outer):
        return f"{OUTER}::{spelling(own) if isinstance(own, Record) else own.name}"
    if isinstance(item, Record):
        return capitalised(item.name)
    if isinstance(item, Function):
        is_wrapped = item.declaration.export is not None and item.body is not None
        return item.routine.name if item.routine else item.name.lower() + "_body" * is_wrapped
    return item.name.upper()


def borrows(kind: Type) -> bool:
    """Then it has a lifetime."""
    return any(isinstance(each, Slice) or each is SCRATCH for each in parts_of(kind))


def integer_name(kind: Integer) -> str:
    return _INTEGERS.get(kind) or f"{'ui'[kind.is_signed]}{kind.bits}"


class Declarations:
    def __init__(self, module: Module) -> None:
        self.placement = Placement(module, spelling, {*KEYWORDS, *_OF_THE_RUNTIME.split()})
        self.name_of, self._word_bits = self.placement.name_of, module.sizes.word_bits
        self._uses: dict[str, Counter[Integer]] = defaultdict(Counter)
        for part in (x for each in self.placement.functions for x in each.expressions if isinstance(x, Literal)):
            for constant in named_in(part.value):
                self._uses[constant.name][WORD if part.type == FLAG else part.type] += 1

    def variable_name(self, name: str) -> str:
        own = "input" if name == "in" else name.lower()
        return own + "_" * (own in self.placement.taken)

    def comment(self, text: str) -> list[str]:
        return comment(with_names(text, str))

    def doc(self, item: Item) -> list[str]:
        return documentation(with_names(item.doc, "`{}`".format)) if is_public(item) else self.comment(item.doc)

    def type_name(self, kind: Type, lifetime: str = "'_") -> str:
        match kind:
            case Integer():
                return integer_name(kind)
            case Record():
                return self.name_of(kind) + f"<{lifetime}>" * borrows(kind)
            case Array():
                return f"[{self.type_name(kind.element, lifetime)}; {self.constant(kind.length, SIZE).code}]"
        return f"[{'&' * isinstance(kind.element, Slice)}{self.type_name(kind.element, lifetime)}]"

    def zero(self, kind: Type) -> str:
        match kind:
            case Integer():
                return "0"
            case Record():
                return f"{self.name_of(kind)}::{'empty()' if borrows(kind) else 'ZERO'}"
            case Array() if borrows(kind):
                return f"[{', '.join([self.zero(kind.element)] * kind.length)}]"
            case Array():
                return f"[{self.zero(kind.element)}; {self.constant(kind.length, SIZE).code}]"
        return "&mut []" if kind.is_writable else "&[]"

    def suffix(self, kind: Integer) -> str:
        return integer_name(kind).replace("Word", f"u{self._word_bits}")

    def constant(self, value: int, kind: Integer, by_formula: bool = False) -> Text:
        """A formula is kept if each of its steps fits the type."""
        if isinstance(value, Constant) and value.name and not by_formula:
            name, own = Text(self.name_of(value)), self._type_of(value)
            return name if integer_name(own) == integer_name(kind) else cast(name, integer_name(kind))
        if isinstance(value, Constant) and value.formula and _stays_within(value, kind):
            symbol, a, b = value.formula
            left = self.constant(a, kind)
            text = joined(left, symbol.replace("//", "/"), self.constant(b, kind))
            return text._replace(is_typed=left.is_typed) if symbol == "<<" else text
        return Text(f"{value:#04x}" if kind == BYTE and value > 31 else number(value), "unary" * (value < 0), False)

    def _type_of(self, value: Constant) -> Integer:
        """That of most of its uses. Lengths and whatever applications see are sizes."""
        usual = [] if value.is_public else [x for x, _ in self._uses[value.name].most_common(1)]
        return next(each for each in (*usual, SIZE, INT32) if fits(value, self._narrowest(each)))

    def _narrowest(self, kind: Integer) -> Integer:
        return Integer(kind.name, kind.bits or (self._word_bits if kind == WORD else 32), kind.is_signed)

    def definition(self, value: Constant) -> list[str]:
        kind = self._type_of(value)
        text = self.constant(int(value) if value.is_public else value, kind, by_formula=True).code
        return [*self.doc(value), f"{visibility(value)} const {self.name_of(value)}: {integer_name(kind)} = {text};"]

    def record(self, record: Record) -> list[str]:
        name, members = self.name_of(record), list[str]()
        for each in record.members:
            reference = f"&'a {'mut ' * each.type.is_writable}" if isinstance(each.type, Slice) else ""
            kind = reference + self.type_name(each.type, "'a")
            members += [*self.comment(each.note), f"pub(crate) {each.name.lower()}: {kind},"]
        zeros = f"Self {{ {', '.join(f'{x.name.lower()}: {self.zero(x.type)}' for x in record.members)} }}"
        if borrows(record):
            empty = ["pub(crate) fn empty() -> Self {", *indented(_struct_lines(zeros)), "}"]
            definition = [f"pub(crate) struct {name}<'a> {{", *indented(members), "}"]
            return [*self.doc(record), *definition, "", f"impl {name}<'_> {{", *indented(empty), "}"]
        layout = ["#[derive(Clone, Copy)]", f"#[repr(C{f', align({record.alignment})' * bool(record.alignment)})]"]
        definition = [*layout, f"{visibility(record)} struct {name} {{", *indented(members), "}"]
        zero = f"{visibility(record)} const ZERO: Self = {zeros};"
        return [*self.doc(record), *definition, "", f"impl {name} {{", *indented([zero]), "}"]

    def table(self, table: Table) -> list[str]:
        start = f"pub(crate) static {self.name_of(table)}: {self.type_name(table.type)} = "
        heading = [*self.comment(table.doc), "#[rustfmt::skip]"]
        if not isinstance(table.type, Array):
            return [*heading, f"{start}{self.initialiser(table.type, table.value)};"]
        items, lines = [self.initialiser(table.type.element, each) for each in table.value], list[str]()
        per_line = 1 if table.notes else max(1, min(16, _TABLE_WIDTH // (max(map(len, items)) + 2)))
        for index in range(0, len(items), per_line):
            lines += [*comment(table.notes.get(index, "")), ", ".join(items[index : index + per_line]) + ","]
        return [*heading, f"{start}[", *indented(lines), "];"]

    def initialiser(self, kind: Type, value: Any) -> str:
        if isinstance(kind, Integer):
            return f"{value:#04x}" if kind == BYTE else number(value)
        if isinstance(kind, Record):
            pairs = zip(kind.members, value, strict=True)
            members = (f"{x.name.lower()}: {self.initialiser(x.type, y)}" for x, y in pairs)
            return f"{self.name_of(kind)} {{ {', '.join(members)} }}"
        return f"[{', '.join(self.initialiser(kind.element, each) for each in value)}]"

    def parameter_type(self, function: Function, variable: Variable) -> str:
        """Where a result borrows, it does so from the parameters that are changed in place."""
        kind, is_changed = as_shown(function, variable.type), variable.role is not Role.INPUT
        if isinstance(kind, Integer):
            return integer_name(kind)
        if kind is SCRATCH and function.declaration.export:
            return "&mut [u8]"
        lends = lends_to_result(function) and is_changed
        own = "'a " * (lends and isinstance(kind, Slice)) + "mut " * is_changed
        text = "&" + own + self.type_name(kind, "'a" if lends else "'_")
        return f"Option<{text}>" if variable.is_optional and not isinstance(kind, Slice) else text

    def parameters(self, function: Function) -> Iterator[tuple[str, str]]:
        for each in (*function.results, *function.parameters):
            yield self.variable_name(each.name), self.parameter_type(function, each)

    def returned(self, function: Function) -> str:
        return f" -> {self.type_name(function.returned.type)}" if function.returned else ""


def lends_to_result(function: Function) -> bool:
    return any(borrows(each.type) for each in function.results)


def visibility(item: Item) -> str:
    return "pub" if is_public(item) else "pub(crate)"


def _stays_within(value: int, kind: Integer) -> bool:
    operands = value.formula[1:] if isinstance(value, Constant) and value.formula else ()
    own = Integer(kind.name, kind.bits or 32, kind.is_signed)
    return value >= 0 and fits(value, own) and all(_stays_within(each, kind) for each in operands)


def _struct_lines(literal: str) -> list[str]:
    if len(literal) < 190:
        return [literal]
    return ["Self {", *indented(f"{each}," for each in literal[7:-2].split(", ")), "}"]
