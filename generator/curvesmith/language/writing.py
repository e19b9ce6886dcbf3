"""Collects the statements of a procedure, and finds a place for each value that is not an integer."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from curvesmith.language import integers
from curvesmith.language.places import is_writable, may_overlap, places_read, roots_of
from curvesmith.language.tree import (
    Absent,
    Assign,
    Call,
    Declare,
    Evaluate,
    Expression,
    Fill,
    Function,
    Index,
    LanguageError,
    Lend,
    Literal,
    MemberOf,
    Operation,
    Property,
    Role,
    Statement,
    Table,
    Take,
    Variable,
    View,
)
from curvesmith.language.types import BYTE, SIZE, Array, Integer, Record, Slice, Type, is_bytes, text_of


@dataclass(frozen=True)
class Outcome:
    """A call whose results have no place yet."""

    function: Function
    arguments: tuple["Expression | Pending", ...]

    @property
    def type(self) -> Type:
        if len(self.function.results) != 1 or self.function.returned:
            raise LanguageError(f"{self.function.name} does not have exactly one result")
        return self.function.results[0].type


@dataclass(frozen=True)
class Fresh:
    """A new value: blank, all zeros, or with these members."""

    type: Type
    members: tuple[tuple[str, object], ...] = ()
    is_zero: bool = False


Pending = Outcome | Fresh


def reads_of(value: object) -> Iterator[Expression]:
    if isinstance(value, Outcome):
        for each in value.arguments:
            yield from reads_of(each)
    elif isinstance(value, Fresh):
        for _, member in value.members:
            yield from reads_of(member)
    elif isinstance(value, Expression):
        yield from places_read(value)


def is_read(place: Expression, *values: object) -> bool:
    return any(may_overlap(place, each) for value in values for each in reads_of(value))


def length_of(items: Expression) -> Expression | int:
    """Asking for that of a parameter makes it part of the signature."""
    match items:
        case _ if isinstance(items.type, Array):
            return items.type.length
        case View(length=None):
            whole, start = length_of(items.base), _known(items.start)
            if isinstance(whole, int) and isinstance(start, int):
                return whole - start
            return integers.binary("-", whole, start)
        case View() if items.length:
            return _known(items.length)
        case Variable(origin=None, type=Slice()):
            items.has_length = True
            return Property("length", items)
        case Variable() if items.origin and isinstance(length := length_of(items.origin), int):
            return length
        case Operation(operands=(_, a, b)) if isinstance(length := length_of(a), int) and length == length_of(b):
            return length
        case Index(base=Variable(type=Slice(element=Slice()))):
            return Property("length", items)
    raise LanguageError("this length is not kept; pass a count instead")


def _known(size: Expression) -> Expression | int:
    return size.value if isinstance(size, Literal) else size


def lies_in_rom(value: Expression) -> bool:
    in_table = any(isinstance(each, Table) and each.is_rom for each in roots_of(value))
    base = value.base if isinstance(value, Index | MemberOf) else None
    return in_table or (isinstance(value.type, Slice) and value.type.is_rom) or bool(base and lies_in_rom(base))


def slice_type(items: Expression) -> Slice:
    if not isinstance(items.type, Array | Slice):
        raise LanguageError(f"{text_of(items.type)} has no elements")
    return Slice(items.type.element, lies_in_rom(items))


def conformed(value: object, kind: Type, what: str) -> Expression | Pending:
    """`value`, if it can be passed or copied as a `kind`."""
    if isinstance(kind, Integer) and isinstance(value, int | Expression):
        return integers.widened(value, kind)
    if value is None:
        return Absent(kind, is_missing=True)
    if not isinstance(value, Expression | Pending):
        raise LanguageError(f"{what} must be {text_of(kind)}, not {type(value).__name__}")
    given = value.type
    if isinstance(kind, Array | Slice) and isinstance(given, Array | Slice):
        is_short = isinstance(kind, Array) and isinstance(given, Array) and given.length < kind.length
        if kind.element == given.element and not is_short:
            return value
    elif kind == given:
        return value
    raise LanguageError(f"{what} must be {text_of(kind)}, not {text_of(given)}")


class Writer:
    def __init__(self, keeps_tables_apart: bool) -> None:
        self.block: list[Statement] = []
        self.line = 0
        self._keeps_tables_apart = keeps_tables_apart
        self._temporaries: list[Variable] = []
        self._busy: set[Variable] = set()

    def add(self, statement: Statement) -> None:
        statement.line = self.line
        self.block.append(statement)

    @contextmanager
    def nested(self) -> Iterator[list[Statement]]:
        outer, line, self.block = self.block, self.line, []
        yield self.block
        self.block, self.line = outer, line

    def without_statements(self, make: Callable[[], Any]) -> Any:
        """For an expression that is evaluated more than once, or not always."""
        with self.nested() as block:
            value = make()
        if block:
            raise LanguageError("this needs a temporary here; give the value a name first")
        return value

    def end_statement(self) -> None:
        self._busy.clear()

    def temporary(self, kind: Type) -> Variable:
        free = next((each for each in self._temporaries if each.type == kind and each not in self._busy), None)
        if free is None:
            self._temporaries.append(free := Variable("t", kind, Role.TEMPORARY))
        self._busy.add(free)
        return free

    def settled(self, value: Expression | Pending) -> Expression:
        if isinstance(value, Expression):
            return value
        self.assign(place := self.temporary(value.type), value)
        return place

    def assign(self, place: Expression, value: object) -> None:
        if not is_writable(place):
            raise LanguageError("this changes an input or a table; declare the parameter Out")
        if isinstance(place.type, Slice) and isinstance(place, Variable | MemberOf):
            self.lend(place, value)
            return
        if isinstance(value, Outcome) and isinstance(place.type, Slice) and isinstance(value.type, Array):
            conformed(place, value.type, "the view")
        else:
            value = conformed(value, place.type, "the value")
        if isinstance(value, Outcome):
            self.place(value, [place], None)
        elif isinstance(value, Fresh):
            self._initialise(place, value)
        elif value != place:
            assert isinstance(value, Expression)
            self.add(Assign(self.with_length(place, value), value))

    def lend(self, place: Expression, value: object) -> None:
        lent = conformed(value, place.type, "the value")
        if not isinstance(lent, Expression):
            raise LanguageError("a slice can only stand for the elements of a variable")
        if isinstance(place.type, Slice) and isinstance(place.type.element, Slice):
            raise LanguageError("a slice of slices can only be passed on, since its lengths lie apart")
        self._require_reachable(lent, place.type)
        self.add(Lend(place, lent))

    @staticmethod
    def with_length(place: Expression, value: Expression | None = None) -> Expression:
        """A view with no end takes as many elements as the value has."""
        if not isinstance(place.type, Slice) or (isinstance(place, View) and place.length):
            return place
        length = integers.widened(length_of(value or place), SIZE)
        if isinstance(place, View):
            return replace(place, length=length)
        return View(place, Literal(0, SIZE), length, place.type)

    def call(self, function: Function, results: Sequence[Expression], given: Sequence[Expression | Pending]) -> Call:
        arguments: list[Expression] = []
        for index, (parameter, value) in enumerate(zip(function.parameters, given, strict=True)):
            others = (*arguments, *given[index + 1 :])
            if isinstance(value, Pending) and (room := self._room_in(results, value.type, others)):
                self.assign(room, value)
                value = room
            arguments.append(self._argument(parameter, self.settled(value)))
        return Call(function, tuple(results), tuple(arguments))

    def place(self, outcome: Outcome, places: Sequence[Expression], returned: Expression | None) -> None:
        function = outcome.function
        call = self.call(function, places, outcome.arguments)
        pairs = zip(places, function.results, strict=True)
        results = [self.temporary(own.type) if self._clashes(x, call) else x for x, own in pairs]
        call = replace(call, results=tuple(results))
        self.add(
            Assign(returned, integers.widened(call, integers.integer_type(returned))) if returned else Evaluate(call)
        )
        for result, place in zip(results, places, strict=True):
            self.assign(place, result)

    def _argument(self, parameter: Variable, value: Expression) -> Expression:
        if isinstance(value, Absent) and value.is_missing and not parameter.is_optional:
            raise LanguageError(f"{parameter.name} must be given")
        if parameter.role is Role.OUT and not is_writable(value):
            raise LanguageError(f"{parameter.name} is changed, so it cannot be an input or a table")
        if isinstance(value.type, Record) and self._keeps_tables_apart and lies_in_rom(value):
            self.assign(copy := self.temporary(value.type), value)
            return copy
        self._require_reachable(value, parameter.type)
        if parameter.has_length and not isinstance(value, Absent):
            return self.with_length(value) if isinstance(value.type, Slice) else value
        return value

    def _require_reachable(self, value: Expression, kind: Type) -> None:
        is_checked = self._keeps_tables_apart and not isinstance(value, Absent | Take | Operation)
        if is_checked and isinstance(kind, Array | Slice) and lies_in_rom(value) != getattr(kind, "is_rom", False):
            raise LanguageError("on this target, only a Rom slice can stand for a table, and for nothing else")

    @staticmethod
    def _room_in(results: Sequence[Expression], kind: Type, others: Sequence[object]) -> Expression | None:
        """An operand can wait where the result will go, unless that is still read, or may be one of our own inputs."""
        if len(results) != 1 or results[0].type != kind or is_read(results[0], *others):
            return None
        is_ours = all(isinstance(x, Variable) and x.role is not Role.RESULT for x in roots_of(results[0]))
        return results[0] if is_ours else None

    @staticmethod
    def _clashes(result: Expression, call: Call) -> bool:
        def is_allowed(argument: Expression) -> bool:
            are_bytes = call.function.body is not None and is_bytes(result.type) and is_bytes(argument.type)
            return isinstance(argument.type, Integer) or argument.type == result.type or are_bytes

        return any(may_overlap(result, each) and not is_allowed(each) for each in call.arguments)

    def _initialise(self, place: Expression, value: Fresh) -> None:
        if isinstance(place, Variable) and place.role is Role.LOCAL:
            self.add(Declare(place))  # It must outlast any loop that starts after this.
        if value.is_zero:
            self.add(Fill(self.with_length(place), Literal(0, BYTE)))
        if not isinstance(record := value.type, Record):
            return
        members = [MemberOf(place, name, _member_type(record, name)) for name, _ in value.members]
        values = [each for _, each in value.members]
        if any(is_read(member, *values[i + 1 :]) for i, member in enumerate(members)):
            self.assign(place, self.settled(value))
            return
        for member, each in zip(members, values, strict=True):
            self.assign(member, each)


def _member_type(record: Record, name: str) -> Type:
    if (member := record.member(name)) is None:
        raise LanguageError(f"{record.name} has no member {name}")
    return member.type


def member_of(base: Expression, name: str) -> MemberOf:
    if not isinstance(base.type, Record):
        raise LanguageError(f"{text_of(base.type)} has no members")
    return MemberOf(base, name, _member_type(base.type, name))
