"""Runs procedures whose integers are all known. What their routines work on may stand for anything."""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from curvesmith_verify.procedures.syntax import Block, Function, Integer, Program, Record, Row, Tree, Type
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

Rule = Callable[..., Any]
"""Of a function without a body: from the values of its inputs to that of its result, or to a tuple of several."""

_OPERATIONS: Mapping[str, Callable[..., int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "negate": operator.neg,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": operator.and_,
    "|": operator.or_,
    "not": operator.not_,
    "convert": int,
}


@dataclass(eq=False)
class Cell:
    """An object. A record holds a cell for each member, and an array a list of them, unless it is `opaque`."""

    value: Any = None

    def read(self) -> Any:
        require(self.value is not None, "it reads what was never set")
        return self.value

    def assign(self, other: "Cell") -> None:
        if isinstance(self.value, dict):
            for name, each in self.value.items():
                each.assign(other.value[name])
        elif isinstance(self.value, list):
            for each, source in zip(self.value, other.value, strict=True):
                each.assign(source)
        else:
            self.value = other.read()


class _ReturnError(Exception):
    pass


class Runner:
    """Arguments are passed by reference, as in C. What has no rule here, such as a `while`, is unknown."""

    def __init__(self, program: Program, rules: Mapping[str, Rule], is_opaque: Callable[[str], bool]) -> None:
        self._program, self._rules, self._is_opaque = program, rules, is_opaque

    def blank(self, kind: Type) -> Cell:
        if isinstance(kind, Record) and not self._is_opaque(kind.name):
            return Cell({name: self.blank(each) for name, each in kind.members})
        return Cell([self.blank(kind.element) for _ in range(kind.length or 0)] if isinstance(kind, Row) else None)

    def call(self, function: Function, arguments: Sequence[Cell]) -> None:
        given = [*zip(function.parameters, arguments, strict=True)]
        if function.returned or (function.body is None and function.name not in self._rules):
            raise NotProvedError(Status.UNKNOWN, f"there is no rule for {function.name}")
        if function.body is None:
            found = self._rules[function.name](*(cell.read() for each, cell in given if not each.is_result))
            results = [cell for each, cell in given if each.is_result]
            for cell, value in zip(results, found if len(results) > 1 else [found], strict=True):
                cell.value = value
            return
        try:
            self._run(function.body, {x.name: Cell(y.read()) if isinstance(x.type, Integer) else y for x, y in given})
        except _ReturnError:
            return

    def _run(self, block: Block, scope: dict[str, Cell]) -> None:
        for _, statement in block:
            match statement:
                case ("declare", name, kind):
                    scope[name] = self.blank(kind)
                case ("assign", place, value):
                    self._cell(place, scope).assign(self._cell(value, scope))
                case ("evaluate", ("call", key, *arguments)):
                    self.call(self._program.functions[key], [self._cell(each, scope) for each in arguments])
                case ("if", condition, then, otherwise):
                    self._run(then if self._integer(condition, scope) else otherwise, scope)
                case ("for", _, counter, start, stop, step, False, body):
                    for each in range(*(self._integer(x, scope) for x in (start, stop, step))):
                        self._run(body, scope | {counter: Cell(each)})
                case ("return", None):
                    raise _ReturnError
                case _:
                    raise NotProvedError(Status.UNKNOWN, f"there is no rule for this `{statement[0]}`")

    def _integer(self, tree: Tree, scope: Mapping[str, Cell]) -> int:
        return operator.index(self._cell(tree, scope).read())

    def _cell(self, tree: Tree, scope: Mapping[str, Cell]) -> Cell:
        found: Cell
        match tree:
            case ("variable", name):
                found = scope[name]
            case ("number", value):
                found = Cell(value)
            case ("table", name):
                found = Cell([*map(Cell, self._program.tables[name].value)])
            case ("member", base, name):
                found = self._cell(base, scope).read()[name]
            case ("index", base, index):
                items, at = self._cell(base, scope).read(), self._integer(index, scope)
                require(0 <= at < len(items), "an index is out of range")
                found = items[at]
            case ("operation", "and" | "or" as word, _, first, second):
                left = bool(self._integer(first, scope))
                found = Cell(left if left == (word == "or") else bool(self._integer(second, scope)))
            case ("operation", symbol, Integer(low, high), *operands) if symbol in _OPERATIONS:
                values = [self._integer(each, scope) for each in operands]
                found = Cell(int(_OPERATIONS[symbol](*values)))
                require(low <= found.value <= high and (symbol != "//" or min(values) >= 0), f"`{symbol}` overflows")
            case _:
                raise NotProvedError(Status.UNKNOWN, f"there is no rule for this `{tree[0]}`")
        return found
