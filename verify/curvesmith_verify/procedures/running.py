"""Runs a procedure on symbols. A loop with an invariant, and a call with a contract, are not followed further."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter
from typing import Any

from curvesmith_verify.procedures import integers
from curvesmith_verify.procedures.formula_summaries import Need, Summary
from curvesmith_verify.procedures.integers import is_set
from curvesmith_verify.procedures.lanes import SideBySide
from curvesmith_verify.procedures.loops import JumpError, Loops
from curvesmith_verify.procedures.machine import Frame, Machine
from curvesmith_verify.procedures.memory import Place, each, is_slice
from curvesmith_verify.procedures.notes import RESULT, Contract, Notes, State
from curvesmith_verify.procedures.scratch import Scratch
from curvesmith_verify.procedures.summaries import Summaries
from curvesmith_verify.procedures.syntax import Block, Function, Integer, Row, Tree, of_kind
from curvesmith_verify.procedures.terms import ZERO, Term, choose, number_of, term
from curvesmith_verify.procedures.theory import Theory

_RUNTIME_OWNS = ("arena", "pool")
MOST_FIXED = 1023
_WITHOUT_FORKS = {"+", "-", "convert", "==", "!=", "<", "<=", ">", ">=", "and", "or"}
Value = Place | Term | None


@dataclass(frozen=True)
class Use:
    """How a contract was used, and so must be proved."""

    key: str
    fixed: tuple[tuple[str, int], ...] = ()
    missing: tuple[str, ...] = ()
    shared: tuple[tuple[str, str], ...] = ()  # an input, and the result that is the same object


@dataclass
class Runner:
    t: Theory
    m: Machine
    uses: dict[Use, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._session, self._summaries, self._loops = self.t.session, Summaries(self.t), Loops(self)
        self.scratch = Scratch(self.m)

    def notes_for(self, function: Function) -> Notes:
        return Notes.known.get(function.name, Notes)(self.t, function)

    def body(self, function: Function, arguments: Sequence[Value], notes: Notes) -> State:
        """Returns the state at its end."""
        frame, place = Frame(function, notes), self._session.place
        for parameter, value in zip(function.parameters, arguments, strict=True):
            frame.variables[parameter.name] = (
                self.m.holding(value, parameter.type) if isinstance(value, Term) else value
            )
        notes.begin(old := self.state(frame))
        try:
            self.block(function.body or (), frame)
        except JumpError as jump:
            frame.variables[RESULT] = jump.value
        notes.finish(now := self.state(frame), old)
        self._session.place = place
        return now

    def state(self, frame: Frame) -> State:
        return State(frame.variables, self.m.memory)

    def block(self, block: Block, frame: Frame) -> None:
        declared = list[Value]()
        try:
            for line, statement in block:
                self._session.place = f"{frame.function.name} at {frame.function.source}:{line}"
                self._statement(statement, frame)
                declared += [frame.variables[statement[1]]] if statement[0] == "declare" else []
        finally:
            for place in (x for x in declared if isinstance(x, Place)):
                place.thing.is_live = False

    def _changed(self, expression: Tree, frame: Frame) -> Place:
        place = self.place(expression, frame)
        if place.thing.is_given and place.thing.whole and getattr(place.thing.whole.type, "name", "") in _RUNTIME_OWNS:
            raise self._session.failure("it writes to what belongs to the runtime")
        return place

    def _row(self, expression: Tree, frame: Frame) -> Place:
        if not isinstance((place := self.place(expression, frame)).type, Row):
            raise self._session.failure("it looks into an encoded point")
        return place

    def _statement(self, statement: Tree, frame: Frame) -> None:
        m = self.m
        match statement:
            case ("declare", name, kind):
                frame.variables[name] = None if is_slice(kind) else m.new(name, kind)
                frame.declared[name] = m.things
            case ("assign", place, value):
                found = self.value(value, frame)
                m.assign(self._changed(place, frame), found)
            case ("lend", ("variable", name), value):
                m.require_inner(frame.declared[name])
                frame.variables[name] = self.value(value, frame)
            case ("lend", ("member", base, name), value):
                m.lend(self.place(base, frame), (name,), self.place(value, frame))
            case ("fill", place, ("number", 0)):
                m.write(
                    self._changed(place, frame), lambda _, __, kind: ZERO if isinstance(kind, Integer) else self.t.zero
                )
            case ("evaluate", call):
                self.value(call, frame)
            case ("if", condition, then, otherwise):
                self.block(then if self.decide(condition, frame) else otherwise, frame)
            case ("while" | "for", *_):
                self._loops.run(statement, frame)
            case ("break" | "continue" as keyword,):
                raise JumpError(keyword)
            case ("return", value):
                raise JumpError("return", value and self.integer(value, frame))
            case ("tasks", key, pool, job, count) if self.place(pool, frame).thing.is_given:
                self._tasks(key, self.place(job, frame), int(self.integer(count, frame)), frame)
            case _:
                raise self._session.failure("the prover has no rule for this statement")

    def _tasks(self, key: str, job: Place, count: int, frame: Frame) -> None:
        """They may run in any order, or together. So each knows nothing of what any may write, and they write apart."""
        name = self.m.program.functions[key].parameters[0].name
        for place in (places := self.m.affected(self.m.effects.of_function(key), {name: job})):
            self.m.forget(place)
        start, written = self.m.memory, list[Place]()
        merged = start.snapshot()
        for index in range(count):
            self.m.memory = start.snapshot()
            with self.m.fenced(places), self.m.recording() as own:
                self._call(key, [job, term(index)], frame)
            for place in own:
                self.m.require_apart(place, written)
                merged.write(place, self.m.memory.source(place))
            written += own
        self.m.memory = merged

    def decide(self, condition: Tree, frame: Frame) -> bool:
        return self._session.decide(is_set(self.integer(condition, frame)))

    def integer(self, expression: Tree, frame: Frame) -> Term:
        found = self.value(expression, frame)
        assert isinstance(found, Term)
        return found

    def place(self, expression: Tree, frame: Frame) -> Place:
        if not isinstance(found := self._located(expression, frame), Place):
            raise self._session.failure("it uses an argument that is left out")
        return found

    def value(self, expression: Tree, frame: Frame) -> Value:
        found = self._located(expression, frame)
        return self.m.memory.read(found) if isinstance(found, Place) and isinstance(found.type, Integer) else found

    def _located(self, expression: Tree, frame: Frame) -> Value:
        m, session = self.m, self._session
        match expression:
            case ("number", number):
                return term(number)
            case ("variable", name):
                return m.live(found) if isinstance(found := frame.variables[name], Place) else found
            case ("table", name):
                return self.t.table(name)
            case ("member", base, name):
                if m.memory.is_leaf((whole := self.place(base, frame)).type):
                    raise session.failure("it looks into an element")
                return m.live(m.memory.member(whole, name))
            case ("index", base, index):
                row, position = self._row(base, frame), self.integer(index, frame)
                m.session.prove((position >= 0) & (position < row.length), "that an index lies within its array")
                return m.memory.element(row, position)
            case ("view", base, start, length):
                row, first = self._row(base, frame), self.integer(start, frame)
                count = self.integer(length, frame) if length else row.length - first
                m.session.prove(
                    (first >= 0) & (count >= 0) & (first + count <= row.length), "that a view lies within its array"
                )
                return row.view(first, count)
            case ("empty", kind):
                return m.new("empty", kind)
            case ("length", base):
                return self._row(base, frame).length
            case ("absent", base):
                return term(self._located(base, frame) is None)
            case ("take", scratch, count, kind, size):
                return self.scratch.take(self.place(scratch, frame), self.integer(count, frame), kind, size)
            case ("call", key, *arguments):
                return self._call(key, [self.value(each, frame) for each in arguments], frame)
            case ("operation", symbol, kind, *operands):
                return self._operation(symbol, kind, operands, frame)
        return None

    def _operation(self, symbol: str, kind: Any, operands: Sequence[Tree], frame: Frame) -> Value:
        if symbol in ("and", "or") and _only_compares(operands[1]):
            first = is_set(self.integer(operands[0], frame))
            with self._session.supposing(first if symbol == "and" else ~first):
                second = is_set(self.integer(operands[1], frame))
            return number_of(first & second if symbol == "and" else first | second)
        if symbol in ("and", "or"):
            if self.decide(operands[0], frame) == (symbol == "or"):
                return term(symbol == "or")
            return number_of(is_set(self.integer(operands[1], frame)))
        if symbol != "choose":
            return integers.computed(self._session, symbol, kind, *(self.integer(each, frame) for each in operands))
        if isinstance(kind, Integer) and {each[0] for each in operands[1:]} in ({"variable"}, {"number", "variable"}):
            condition, a, b = (self.integer(each, frame) for each in operands)
            return choose(is_set(condition), a, b)
        return self._located(operands[1 if self.decide(operands[0], frame) else 2], frame)

    def passed(self, function: Function, arguments: Sequence[Value]) -> Iterator[Value]:
        """An array of a stated length is the start of what is passed."""
        for parameter, value in zip(function.parameters, arguments, strict=True):
            if isinstance(value, Place) and isinstance(kind := parameter.type, Row) and kind.length is not None:
                self.m.session.prove(value.length >= kind.length, "that an array is long enough")
                yield value.view(ZERO, term(kind.length))
            elif isinstance(value, Term) and not isinstance(parameter.type, Integer) and function.body is not None:
                raise self._session.failure("it looks into an encoded point")
            else:
                yield value

    def _call(self, key: str, arguments: Sequence[Value], frame: Frame) -> Term | None:
        function = self.m.program.functions[key]
        arguments, before = [*self.passed(function, arguments)], self.state(frame)
        getattr(frame.notes, f"before_{function.name}", _nothing)(before)
        result = None
        if function.body is None and function.name == "clear_scratch" and isinstance(arguments[0], Place):
            self.scratch.clear(arguments[0])
        elif summary := self._summaries.find(function):
            self.m.sharing(function, arguments, must_know=False)
            result = self._summarised(function, partial(_applied, summary, function), arguments)
        elif function.body is None and (routine := self.t.side_by_side.get(function.name)):
            self.m.sharing(function, arguments, must_know=False, has_lanes=bool(routine.formula))
            result = self._summarised(function, SideBySide(self.t, routine).summary, arguments)
        elif function.body is None:
            raise self._session.failure(f"the prover knows nothing of {function.name}")
        elif isinstance(notes := self.notes_for(function), Contract):
            result = self._by_contract(key, notes, arguments)
        else:
            result = self.body(function, arguments, notes).variables.get(RESULT)  # type: ignore[assignment]
        getattr(frame.notes, f"after_{function.name}", _nothing)(self.state(frame), before)
        return result

    def _summarised(
        self, function: Function, summary: Callable[[State, State, Term | None], Summary], arguments: Sequence[Value]
    ) -> Term | None:
        names = [each.name for each in function.parameters]
        old = State(dict(zip(names, arguments, strict=True)), self.m.memory)
        for parameter, value in zip(function.parameters, arguments, strict=True):
            if (parameter.is_result or (parameter.is_written and is_slice(parameter.type))) and isinstance(
                value, Place
            ):
                self.m.forget(value)
        now, result = State(old.variables, self.m.memory), self._result(function)
        for claims in summary(now, old, result):
            if isinstance(claims, Need):
                self._session.prove(claims.claims, f"what {function.name} needs")
            else:
                self._session.assume(claims)
        return result

    def _result(self, function: Function) -> Term | None:
        kind = function.returned
        return self._session.fresh(function.name, (kind.low, kind.high)) if kind else None

    def _by_contract(self, key: str, contract: Contract, arguments: Sequence[Value]) -> Term | None:
        function = self.m.program.functions[key]
        given = dict(zip((each.name for each in function.parameters), arguments, strict=True))
        if any(getattr(each.type, "name", "") == "arena" for each in function.parameters):
            raise self._session.failure("a contract cannot say what is taken from the scratch memory")
        old = State(given, self.m.memory)
        fixed = tuple((name, self._session.value_of(attrgetter(name)(old), 0, MOST_FIXED)) for name in contract.fixed)
        missing = tuple(name for name, value in given.items() if value is None)
        self.uses[Use(key, fixed, missing, self.m.sharing(function, arguments, must_know=True))] = None
        old = State(given | {name: term(value) for name, value in fixed}, self.m.memory)
        lengths = [
            x.length <= self.m.longest
            for place in given.values()
            if isinstance(place, Place)
            for x in self.m.memory.reached(place)
        ]
        self._session.prove([lengths, contract.requires(old)], what := f"what {function.name} needs")
        for lane in range(self.t.calls) if contract.rows_of_lanes else ():
            self._session.prove(contract.requires(old.in_lane(term(lane))), what)
        for place in self.m.affected(self.m.effects.of_function(key), given):
            self.m.forget(place)
        now = State(old.variables | {RESULT: (result := self._result(function))}, self.m.memory)
        self._session.assume(contract.ensures(now, old))
        for row in (getattr(now, name) for name in contract.rows_of_lanes):
            self._session.assume(
                each(row, 0, self.t.calls, lambda i: contract.ensures_in_lane(now.in_lane(i), old.in_lane(i)))
            )
        contract.used(now, old)
        return None if result is None else self._session.simplest(result)


def _applied(
    summary: Callable[..., Summary], function: Function, now: State, old: State, result: Term | None
) -> Summary:
    """It gets its results as they are afterwards, and its inputs as they were."""
    given: list[Any] = []
    for x in function.parameters:
        states = [now] if x.is_result else [now, old] if x.is_written and is_slice(x.type) else [old]
        given += [getattr(state, x.name) for state in states]
    return summary(*given, *[result] * (result is not None))


def _only_compares(expression: Tree) -> bool:
    """Then it needs no path of its own."""
    symbols = {each[1] for each in of_kind(expression, "operation")}
    return not of_kind(expression, "call", "take") and symbols <= _WITHOUT_FORKS


def _nothing(*_: State) -> None:
    pass
