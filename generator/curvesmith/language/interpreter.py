"""Runs functions in Python. It is stricter than C: it checks preconditions, bounds, overflow and blank values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from types import SimpleNamespace
from typing import Any

from curvesmith.ir import interpreter as routines
from curvesmith.ir import lane_interpreter
from curvesmith.ir.field import Cell, Routine
from curvesmith.ir.word import from_words, to_words
from curvesmith.language import tree
from curvesmith.language.integers import OPERATIONS, SHIFTS
from curvesmith.language.tree import Expression, Function, Statement, Table, Variable
from curvesmith.language.types import (
    BYTE,
    FLAG,
    SCRATCH_ALIGNMENT,
    SIZE,
    WORD,
    Array,
    Integer,
    Record,
    Sizes,
    Slice,
    Type,
)

_Frame = dict[Variable, Any]


class RunError(Exception):
    """The message starts with the file and line of the statement."""


class _FaultError(Exception):
    pass


@dataclass
class Items:
    """An array, or a view of one. An integer that is yet to be written is None."""

    elements: list[Any]
    start: int = 0
    stop: int | None = None

    def __len__(self) -> int:
        return (len(self.elements) if self.stop is None else self.stop) - self.start

    def __iter__(self) -> Iterator[Any]:
        return iter(self.elements[self.start : self.stop])

    def __getitem__(self, index: int) -> Any:
        return self.elements[self._position(index)]

    def __setitem__(self, index: int, value: Any) -> None:
        self.elements[self._position(index)] = value

    def view(self, start: int, length: int | None) -> "Items":
        length = len(self) - start if length is None else length
        if start < 0 or length < 0 or start + length > len(self):
            raise _FaultError(f"{length} elements from {start} on do not lie within {len(self)}")
        return Items(self.elements, self.start + start, self.start + start + length)

    def _position(self, index: int) -> int:
        if not 0 <= index < len(self):
            raise _FaultError(f"the index {index} is not below {len(self)}")
        return self.start + index


def blank(kind: Type, value: int | None = None) -> Any:
    match kind:
        case Array():
            return Items([blank(kind.element, value) for _ in range(kind.length)])
        case Record():
            return SimpleNamespace(**{each.name: blank(each.type, value) for each in (kind.outer or kind).members})
    return None if isinstance(kind, Slice) else value


def _loaded(kind: Type, value: Any) -> Any:
    """From a table's value, or from an argument that Python gives."""
    if isinstance(value, Items | SimpleNamespace) or value is None or isinstance(kind, Integer):
        return value
    if isinstance(kind, Record):
        return SimpleNamespace(**{x.name: _loaded(x.type, y) for x, y in zip(kind.members, value, strict=True)})
    return Items([_loaded(kind.element, each) for each in value])


def _words(kind: Type, value: Any) -> Iterator[int | None]:
    """As they lie in memory."""
    if isinstance(kind, Integer):
        yield value
    elif isinstance(kind, Record):
        yield from (word for each in kind.members for word in _words(each.type, getattr(value, each.name)))
    else:
        yield from (word for each in value for word in _words(kind.element, each))


def _of_words(kind: Type, words: Iterator[int | None]) -> Any:
    if isinstance(kind, Record):
        return SimpleNamespace(**{each.name: _of_words(each.type, words) for each in kind.members})
    return (
        Items([_of_words(kind.element, words) for _ in range(kind.length)]) if isinstance(kind, Array) else next(words)
    )


def _copy(kind: Type, target: Any, source: Any) -> None:
    if isinstance(kind, Record):
        types = {each.name: each.type for each in (kind.outer or kind).members}
        for name, value in vars(source).items():
            if isinstance(types.get(name), Array | Record):
                _copy(types[name], getattr(target, name), value)
            else:
                setattr(target, name, value)
    elif isinstance(kind, Array | Slice):
        values = [*source][: len(target)]
        if len(values) < len(target):
            raise _FaultError(f"{len(values)} elements cannot fill {len(target)}")
        if isinstance(kind.element, Integer):
            target.elements[target.start : target.start + len(values)] = values
        else:
            for each, value in zip(target, values, strict=True):
                _copy(kind.element, each, value)


@cache
def _used_loads(function: Function) -> list[bool]:
    assert function.routine
    used = {x for step in function.routine.steps() for x in step.operands} | {x for _, x in function.routine.stores}
    return [value in used or value == function.routine.returns for _, value in function.routine.loads]


class Interpreter:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._tables: dict[Table, Any] = {}
        self.executed: set[Statement] = set()

    def run(self, function: Function, *arguments: object) -> Any:
        """Takes and gives bytes for arrays of them. One result comes alone, and several as a tuple."""
        given = [_loaded(each.type, value) for each, value in zip(function.parameters, arguments, strict=True)]
        results = [blank(each.type) for each in function.results]
        returned = self._call(function, results, given)
        kinds = (each.type for each in function.results)
        found = [
            bytes(takewhile(lambda byte: byte is not None, x)) if isinstance(y, Array) and y.element == BYTE else x
            for x, y in zip(results, kinds, strict=True)
        ]
        found += [returned] * bool(function.returned)
        return tuple(found) if len(found) > 1 else next(iter(found), None)

    def _call(self, function: Function, results: Sequence[Any], arguments: Sequence[Any]) -> Any:
        function = function.outer or function
        variables = (*function.results, *function.parameters)
        frame = {
            each: value.view(0, each.type.length) if isinstance(each.type, Array) and value is not None else value
            for each, value in zip(variables, (*results, *arguments), strict=True)
        }
        if function.routine:
            return self._routine(function, function.routine, {each.name: value for each, value in frame.items()})
        if function.lane_routine:
            memory = {each.name: [*_words(each.type, value)] for each, value in frame.items()}
            lane_interpreter.run(function.lane_routine(), memory)
            for each in function.results:
                _copy(each.type, frame[each], _of_words(each.type, iter(memory[each.name])))
            return None
        if function.model:
            value = function.model(*(frame[each] for each in function.parameters))
            if function.results:
                _copy(function.results[0].type, frame[function.results[0]], _loaded(function.results[0].type, value))
            return self._fitted(value, function.returned.type, wraps=True) if function.returned else None
        ending = self._block(function.body or [], frame, function.path)
        return ending[1] if ending else None

    def _routine(self, function: Function, routine: Routine, values: dict[str, Any]) -> int | None:
        def row(cell: Cell) -> Any:
            whole, member = values[cell.parameter], cell.variable.partition(".")[2]
            return (getattr(whole, member) if member else whole).limbs[cell.index]

        inputs, bits = [], self._sizes.word_bits
        for (cell, _), is_used in zip(routine.loads, _used_loads(function), strict=True):
            words = [values[cell.parameter]] if isinstance(values[cell.parameter], int) else [*row(cell)]
            if is_used and None in words:
                raise _FaultError(f"{routine.name} reads {cell.variable}, which is blank")
            inputs.append(from_words(words, bits) if is_used else 0)
        try:
            outcome = routines.run(routine, inputs, lambda step, operands: routines.least_result(step.claim, operands))
        except routines.RangeError as error:
            raise _FaultError(error) from None
        for result in function.results:
            _copy(result.type, values[result.name], blank(result.type))
        for (cell, _), value in zip(routine.stores, outcome.stored, strict=True):
            row(cell).elements[:] = to_words(value, len(row(cell)), bits)
        return outcome.returned

    def _block(self, block: Sequence[Statement], frame: _Frame, path: str) -> tuple[str, Any] | None:
        """The keyword that ends it early, if any does, with the returned value."""
        for statement in block:
            self.executed.add(statement)
            try:
                if ending := self._statement(statement, frame, path):
                    return ending
            except _FaultError as error:
                raise RunError(f"{path}:{statement.line}: {error}") from None
        return None

    def _statement(self, statement: Statement, frame: _Frame, path: str) -> tuple[str, Any] | None:
        match statement:
            case tree.Evaluate():
                self._value(statement.call, frame)
            case tree.Declare():
                frame[statement.variable] = blank(statement.variable.type)
            case tree.Assign() if not isinstance(statement.place.type, Integer):
                source = self._value(statement.value, frame)
                _copy(statement.place.type, self._value(statement.place, frame), source)
            case tree.Assign() | tree.Lend():
                self._store(statement.place, self._value(statement.value, frame), frame)
            case tree.Fill():
                kind, target = statement.place.type, self._value(statement.place, frame)
                kind = Array(kind.element, len(target)) if isinstance(kind, Slice) else kind
                _copy(kind, target, blank(kind, self._value(statement.value, frame)))
            case tree.If():
                return self._block(
                    statement.then if self._value(statement.condition, frame) else statement.otherwise, frame, path
                )
            case tree.For() | tree.While():
                for _ in self._passes(statement, frame):
                    if (ending := self._block(statement.body, frame, path)) and ending[0] != "continue":
                        return ending if ending[0] == "return" else None
            case tree.Jump():
                return statement.keyword, None
            case tree.Return():
                return "return", statement.value and self._value(statement.value, frame)
            case tree.Require() if not self._value(statement.condition, frame):
                raise _FaultError("this precondition fails")
            case tree.RunTasks():
                for index in range(self._value(statement.count, frame)):
                    self._call(statement.task, (), (self._value(statement.job, frame), index))
        return None

    def _passes(self, loop: tree.For | tree.While, frame: _Frame) -> Iterator[None]:
        if isinstance(loop, tree.While):
            while self._value(loop.condition, frame):
                yield
            return
        bounds = [self._value(each, frame) for each in (loop.start, loop.stop, loop.step)]
        for value in reversed(range(*bounds)) if loop.is_reversed else range(*bounds):
            frame[loop.counter] = value
            yield
            if bounds != [self._value(each, frame) for each in (loop.start, loop.stop, loop.step)]:
                raise _FaultError("the bounds of this loop change")

    def _store(self, place: Expression, value: Any, frame: _Frame) -> None:
        match place:
            case Variable():
                frame[place] = value
            case tree.MemberOf():
                setattr(self._value(place.base, frame), place.name, value)
            case tree.Index():
                self._value(place.base, frame)[self._value(place.index, frame)] = value

    def _value(self, expression: Expression, frame: _Frame) -> Any:
        match expression:
            case tree.Literal():
                return self._fitted(int(expression.value), expression.type)
            case Variable():
                value = frame[expression]
            case tree.MemberOf():
                value = getattr(self._value(expression.base, frame), expression.name)
            case tree.Index():
                value = self._value(expression.base, frame)[self._value(expression.index, frame)]
            case tree.Operation():
                return self._operation(expression, frame)
            case tree.Call():
                results, arguments = (
                    [self._value(x, frame) for x in y] for y in (expression.results, expression.arguments)
                )
                return self._call(expression.function, results, arguments)
            case tree.View():
                length = expression.length and self._value(expression.length, frame)
                return self._value(expression.base, frame).view(self._value(expression.start, frame), length)
            case tree.Property():
                base = self._value(expression.base, frame)
                return len(base) if expression.name == "length" else int(base is None)
            case tree.Take():
                return self._take(
                    expression, self._value(expression.scratch, frame), self._value(expression.count, frame)
                )
            case Table():
                if expression not in self._tables:
                    self._tables[expression] = _loaded(expression.type, expression.value)
                return self._tables[expression]
            case tree.Absent():
                return None if expression.is_missing else Items([])
        if value is None and isinstance(expression.type, Integer):
            raise _FaultError("this reads an integer that is blank")
        return value

    def _take(self, take: tree.Take, scratch: Any, count: int) -> Items | None:
        scratch.used += -(-count * self._sizes.bytes(take.type.element) // int(SCRATCH_ALIGNMENT)) * int(
            SCRATCH_ALIGNMENT
        )
        if not hasattr(scratch, "size"):
            return None
        if scratch.used > scratch.size:
            raise _FaultError(f"this needs {scratch.used} bytes of scratch memory, and there are {scratch.size}")
        return Items([blank(take.type.element) for _ in range(count)])

    def _operation(self, operation: tree.Operation, frame: _Frame) -> Any:
        symbol, (first, *others) = operation.operator, operation.operands
        a = self._value(first, frame)
        if symbol == "choose":
            return self._value(others[not a], frame)
        if symbol in ("and", "or"):
            return int(bool(a) if bool(a) == (symbol == "or") else bool(self._value(others[0], frame)))
        if not others:
            value = {"not": int(not a), "negate": -a, "~": ~a, "convert": a}[symbol]
            if symbol == "~" and operation.type == SIZE:
                value += 1 << self._sizes.bits(SIZE)
            return self._fitted(value, operation.type, wraps=symbol in ("~", "convert"))
        b = self._value(others[0], frame)
        assert isinstance(first.type, Integer)
        if symbol in ("//", "%", *SHIFTS) and (a < 0 or b < 0 or (b == 0 and symbol not in SHIFTS)):
            raise _FaultError(f"languages differ on {a} {symbol} {b}")
        if symbol in SHIFTS and b >= max(self._sizes.bits(first.type), 16):
            raise _FaultError(f"a shift by {b} is too long")
        return self._fitted(int(OPERATIONS[symbol](a, b)), operation.type)

    def _fitted(self, value: int, kind: Type, wraps: bool = False) -> int:
        assert isinstance(kind, Integer)
        limit = 1 << self._sizes.bits(kind) - kind.is_signed
        if kind == WORD or (wraps and not kind.is_signed and kind not in (FLAG, SIZE)):
            return value % limit
        if not -limit * kind.is_signed <= value < limit:
            raise _FaultError(f"{value} does not fit the type {kind.name}")
        return value
