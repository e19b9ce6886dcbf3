"""Gives the prover a library's procedures as plain data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import PurePath
from typing import Any

from curvesmith.language import tree
from curvesmith.language.module import Module
from curvesmith.language.types import FLAG, SIZE, WORD, Array, Integer, Record, Slice, Type
from curvesmith_verify.procedures import syntax
from curvesmith_verify.procedures.memory import IN_LANES
from curvesmith_verify.procedures.summaries import EXPORTED
from curvesmith_verify.procedures.syntax import Block, Tree

_COPIES = {tree.Assign: "assign", tree.Lend: "lend", tree.Fill: "fill"}
_SIDE_BY_SIDE = re.compile(rf"{IN_LANES}\d+$")


def program_of(module: Module, exports: Sequence[tree.Function], summarised: Sequence[str]) -> syntax.Program:
    """The key of an export is its name. The bodies of the procedures that are `summarised` are left out."""
    writer = _Writer(module, summarised)
    for each in exports:
        writer.key(each)
    return syntax.Program(writer.functions, writer.tables, writer.integer(SIZE))


def _forwarded(module: Module) -> set[tree.Function]:
    """The procedures that have a summary because an export of their name only passes its arguments on to them."""
    found = set()
    for export in (each for each in module.exports if each.name in EXPORTED):
        match [each for each in export.body or () if not isinstance(each, tree.Note)]:
            case [tree.Evaluate(call=call)] if call.function.name == export.name:
                passed = map(_whole, (*call.results, *call.arguments))
                found |= {call.function} if [*passed] == [*export.results, *export.parameters] else set()
    return found


def _whole(x: tree.Expression) -> tree.Expression:
    """A view of all of a slice is that slice."""
    match x:
        case tree.View(base, tree.Literal(0), tree.Property("length", measured)) if measured == base:
            return base
    return x


def _is_lone(kind: Type) -> bool:
    """An array of one record with slices, which the prover takes as that record. It keeps no slice in an array."""
    if not (isinstance(kind, Array) and kind.length == 1 and isinstance(kind.element, Record)):
        return False
    return any(isinstance(each.type, Slice) for each in kind.element.members)


def _is_of_slices(kind: Type) -> bool:
    """Each such slice is only passed on whole, and the prover takes it as one unknown."""
    return isinstance(kind, Slice) and isinstance(kind.element, Slice)


def _frozen(value: Any) -> Any:
    return int(value) if isinstance(value, int) else tuple(map(_frozen, value))


class _Writer:
    def __init__(self, module: Module, summarised: Sequence[str]) -> None:
        self._sizes, own = module.sizes, [each for each in module.functions() if not each.declaration.export]
        names = Counter(each.name for each in own)  # Of several with one name, only one is linked under it.
        self._summarised = {x for x in own if x.name in summarised and x.declaration.is_shared and names[x.name] == 1}
        self._summarised |= _forwarded(module)
        self._is_in_lanes = False  # whether the function at hand is called by one that runs side by side, or is one
        self.functions: dict[str, syntax.Function] = {}
        self.tables: dict[str, syntax.Table] = {}
        self._keys: dict[tuple[tree.Function, bool], str] = {}

    def integer(self, kind: Integer) -> syntax.Integer:
        limit = 1 << self._sizes.bits(kind) - kind.is_signed
        return syntax.Integer(
            -limit * kind.is_signed, limit - 1, kind == WORD, not kind.is_signed and kind not in (FLAG, SIZE)
        )

    def type(self, kind: Type) -> syntax.Type:
        if isinstance(kind, Integer):
            return self.integer(kind)
        if isinstance(kind, Record):
            return syntax.Record(kind.name, tuple((each.name, self.type(each.type)) for each in kind.members))
        if _is_lone(kind):
            return self.type(kind.element)
        element = self.integer(SIZE) if _is_of_slices(kind) else self.type(kind.element)
        return syntax.Row(element, int(kind.length) if isinstance(kind, Array) else None)

    def key(self, function: tree.Function) -> str:
        """A procedure in lanes has other hints than its scalar namesake, and so another name."""
        is_followed, outer = function.body is not None and function not in self._summarised, self._is_in_lanes
        is_in_lanes = is_followed and (outer or bool(function.unit and _SIDE_BY_SIDE.match(function.unit.suffix)))
        if (function, is_in_lanes) not in self._keys:
            key = function.name if function.declaration.export else f"{function.name}.{len(self._keys)}"
            self._keys[function, is_in_lanes], self._is_in_lanes = key, is_in_lanes
            self.functions[key] = self._function(function, is_followed)
            self._is_in_lanes = outer
        return self._keys[function, is_in_lanes]

    def _function(self, function: tree.Function, is_followed: bool) -> syntax.Function:
        parameters = tuple(
            syntax.Parameter(
                x.name, self.type(x.type), x.role is not tree.Role.INPUT, x.role is tree.Role.RESULT, x.is_optional
            )
            for x in (*function.results, *function.parameters)
        )
        name, returned = (function.routine or function).name, function.returned and function.returned.type
        return syntax.Function(
            f"lanes_{_SIDE_BY_SIDE.sub('', name)}" if self._is_in_lanes else name,
            parameters,
            self.integer(returned) if isinstance(returned, Integer) else None,
            self._block(function.body or (), count(), {x.name for x in parameters}) if is_followed else None,
            PurePath(function.path).name,
        )

    def _block(self, block: Sequence[tree.Statement], loops: Iterator[int], outer: set[str]) -> Block:
        """The prover knows a variable by its name, so none may hide another."""
        names, found = {*outer}, []
        for each in (x for x in block if not isinstance(x, tree.Note | tree.Require)):
            own = (
                each.variable
                if isinstance(each, tree.Declare)
                else each.counter
                if isinstance(each, tree.For)
                else None
            )
            assert not own or own.name not in names, f"{own.name} hides another variable"
            found.append((each.line, self._statement(each, loops, names | {own.name} if own else names)))
            names |= {each.variable.name} if isinstance(each, tree.Declare) else set()
        return tuple(found)

    def _statement(self, x: tree.Statement, loops: Iterator[int], names: set[str]) -> Tree:
        value = self._expression
        match x:
            case tree.Declare():
                return "declare", x.variable.name, self.type(x.variable.type)
            case tree.Assign() | tree.Lend() | tree.Fill():
                return _COPIES[type(x)], value(x.place), value(x.value)
            case tree.Evaluate():
                return "evaluate", value(x.call)
            case tree.If():
                return (
                    "if",
                    value(x.condition),
                    self._block(x.then, loops, names),
                    self._block(x.otherwise, loops, names),
                )
            case tree.While():
                return "while", next(loops), value(x.condition), self._block(x.body, loops, names)
            case tree.For():
                bounds = map(value, (x.start, x.stop, x.step))
                return "for", next(loops), x.counter.name, *bounds, x.is_reversed, self._block(x.body, loops, names)
            case tree.Return():
                return "return", x.value and value(x.value)
            case tree.RunTasks():
                return "tasks", self.key(x.task), value(x.pool), value(x.job), value(x.count)
        assert isinstance(x, tree.Jump)
        return (x.keyword,)

    def _expression(self, x: tree.Expression) -> Tree:
        value = self._expression
        match x:
            case tree.Variable():
                return "variable", x.name
            case tree.Table():
                own = syntax.Table(self.type(x.type), _frozen(x.value))
                name = x.name if self.tables.setdefault(x.name, own) == own else f"{x.name}_{len(self.tables)}"
                self.tables[name] = own
                return "table", name
            case tree.Literal():
                return "number", int(x.value)
            case tree.MemberOf():
                return "member", value(x.base), x.name
            case tree.Index(base, tree.Literal(0)) if _is_lone(base.type):
                return value(base)
            case tree.Index():
                return "index", value(x.base), value(x.index)
            case tree.View(tree.Index(whole), tree.Literal(0), tree.Property("length", base)) if (
                _is_of_slices(whole.type) and base == x.base
            ):
                return value(x.base)
            case tree.View():
                return "view", value(x.base), value(x.start), x.length and value(x.length)
            case tree.Absent():
                return ("missing",) if x.is_missing else ("empty", self.type(x.type))
            case tree.Property():
                return x.name, value(x.base)
            case tree.Operation():
                return "operation", x.operator, self.type(x.type), *map(value, x.operands)
            case tree.Take():
                return "take", value(x.scratch), value(x.count), self.type(x.type), self._sizes.bytes(x.type.element)
        return "call", self.key(x.function), *map(value, (*x.results, *x.arguments))
