"""A function after it has been specialised to a plan. Printers, the checker and the interpreter all start from this.

Only an integer is returned. Every other result is written to a place that the caller gives.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any, get_args

from curvesmith.ir.field import Routine
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.language.types import FLAG, SIZE, Array, Integer, Record, Slice, Type
from curvesmith.language.vocabulary import Declaration, Unit


class LanguageError(Exception):
    """A procedure breaks a rule of the language. The message starts with its file and line."""


class Role(Enum):
    LOCAL = "local"
    TEMPORARY = "dead between statements"
    INPUT = "input"
    OUT = "changed in place"
    RESULT = "result"


@dataclass(eq=False)
class Variable:
    name: str
    type: Type
    role: Role = Role.LOCAL
    is_secret: bool = False  # as a signature declares it
    is_optional: bool = False
    has_length: bool = False  # whether a slice is passed with its length, as it is if the procedure asks for that
    origin: "Expression | None" = None  # of a local slice


@dataclass(eq=False)
class Table:
    """Constant data. A record's value is the list of its members' values."""

    name: str
    type: Array | Record
    value: Any
    doc: str = ""
    is_rom: bool = False
    unit: Unit | None = None  # None if each unit that reads it has a copy
    notes: Mapping[int, str] = field(default_factory=dict)  # that stand before elements


@dataclass(frozen=True)
class Literal:
    value: int
    type: Integer


@dataclass(frozen=True)
class MemberOf:
    base: "Expression"
    name: str
    type: Type


@dataclass(frozen=True)
class Index:
    base: "Expression"
    index: "Expression"
    type: Type


@dataclass(frozen=True)
class View:
    base: "Expression"
    start: "Expression"
    length: "Expression | None"  # None for all the rest
    type: Slice


@dataclass(frozen=True)
class Absent:
    """An empty slice, or else an optional argument that is left out."""

    type: Type
    is_missing: bool = False


@dataclass(frozen=True)
class Property:
    """The `length` of a slice, or whether a parameter is `absent`. Neither is ever secret."""

    name: str
    base: "Expression"

    @property
    def type(self) -> Integer:
        return SIZE if self.name == "length" else FLAG


@dataclass(frozen=True)
class Operation:
    """One of Python's operators, or `negate`, `convert`, or `choose` with a condition and two values."""

    operator: str
    operands: tuple["Expression", ...]
    type: Type


@dataclass(frozen=True)
class Take:
    scratch: "Expression"
    count: "Expression"
    type: Slice


@dataclass(frozen=True)
class Call:
    function: "Function"
    results: tuple["Expression", ...]
    arguments: tuple["Expression", ...]

    @property
    def type(self) -> Type:
        assert self.function.returned
        return self.function.returned.type


Expression = Variable | Table | Literal | MemberOf | Index | View | Absent | Property | Operation | Take | Call


@dataclass(eq=False)
class Statement:
    line: int = field(default=0, kw_only=True)

    def expressions(self) -> Sequence[Expression]:
        return [each for each in vars(self).values() if type(each) in _EXPRESSIONS]

    @cached_property
    def parts(self) -> list[Expression]:
        """Of its own expressions, and not of its blocks."""
        return [part for each in self.expressions() for part in parts(each)]

    def blocks(self) -> Sequence[list["Statement"]]:
        return ()


@dataclass(eq=False)
class Note(Statement):
    """A comment. An empty one starts a paragraph."""

    text: str
    is_trailing: bool = False


@dataclass(eq=False)
class Declare(Statement):
    variable: Variable


@dataclass(eq=False)
class Assign(Statement):
    """Copies the value. Into a view, it copies the view's length of elements."""

    place: Expression
    value: Expression


@dataclass(eq=False)
class Lend(Statement):
    """Makes a slice stand for other elements."""

    place: Expression
    value: Expression


@dataclass(eq=False)
class Fill(Statement):
    """Sets each byte."""

    place: Expression
    value: Expression


@dataclass(eq=False)
class Evaluate(Statement):
    call: Call


@dataclass(eq=False)
class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]

    def blocks(self) -> Sequence[list[Statement]]:
        return self.then, self.otherwise


@dataclass(eq=False)
class While(Statement):
    condition: Expression
    body: list[Statement]

    def blocks(self) -> Sequence[list[Statement]]:
        return (self.body,)


@dataclass(eq=False)
class For(Statement):
    counter: Variable
    start: Expression
    stop: Expression
    step: Expression
    is_reversed: bool
    body: list[Statement]

    def blocks(self) -> Sequence[list[Statement]]:
        return (self.body,)


@dataclass(eq=False)
class Jump(Statement):
    keyword: str  # break or continue


@dataclass(eq=False)
class Return(Statement):
    value: Expression | None


@dataclass(eq=False)
class Require(Statement):
    condition: Expression


@dataclass(eq=False)
class RunTasks(Statement):
    task: "Function"
    pool: Expression
    job: Expression
    count: Expression


@dataclass(eq=False)
class Function:
    """Its body is a procedure's statements, a routine, or the runtime's, which `model` stands for.

    A result may be the same object as an argument of its own type.
    """

    name: str
    doc: str
    results: list[Variable]
    parameters: list[Variable]
    returned: Variable | None
    declaration: Declaration = field(default_factory=Declaration)
    body: list[Statement] | None = None
    routine: Routine | None = None
    lane_routine: Callable[[], LaneRoutine] | None = None  # which is lowered only if the module calls it
    model: Callable[..., Any] | None = None
    unit: Unit | None = None
    path: str = ""  # of its source
    outer: "Function | None" = None  # the export of the outer module that it stands for

    def __call__(self, *arguments: object) -> Any:
        raise TypeError(f"only a procedure can call {self.name}")

    @property
    def argument_count(self) -> int:
        """As C passes them."""
        return len(self.results) + sum(1 + each.has_length for each in self.parameters)

    @property
    def takes_secrets(self) -> bool:
        return any(each.is_secret for each in self.parameters)

    @property
    def is_wiped(self) -> bool:
        """Whether an application calls it through a wrapper that leaves no secret behind."""
        export = self.declaration.export
        return export is not None and (export.wipes or self.takes_secrets)

    def statements(self) -> Iterator[Statement]:
        return statements_in(self.body or [])

    @cached_property
    def expressions(self) -> list[Expression]:
        """Of a finished body, with all their parts."""
        return [part for statement in self.statements() for part in statement.parts]

    @cached_property
    def callees(self) -> list["Function"]:
        called = [each.function for each in self.expressions if isinstance(each, Call)]
        return [*dict.fromkeys(called + [each.task for each in self.statements() if isinstance(each, RunTasks)])]


def statements_in(block: Sequence[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks():
            yield from statements_in(inner)


_OPERANDS: dict[type, Callable[[Any], Sequence[Expression]]] = {
    MemberOf: lambda x: (x.base,),
    Property: lambda x: (x.base,),
    Index: lambda x: (x.base, x.index),
    View: lambda x: (x.base, x.start, x.length) if x.length else (x.base, x.start),
    Operation: lambda x: x.operands,
    Take: lambda x: (x.scratch, x.count),
    Call: lambda x: x.results + x.arguments,
}
_EXPRESSIONS = frozenset(get_args(Expression))


def operands_of(expression: Expression) -> Sequence[Expression]:
    listed = _OPERANDS.get(type(expression))
    return listed(expression) if listed else ()


def parts(expression: Expression) -> list[Expression]:
    """It is the first."""
    found = [expression]
    for each in found:
        if listed := _OPERANDS.get(type(each)):
            found += listed(each)
    return found


def ends_in_jump(block: Sequence[Statement]) -> bool:
    last = next((each for each in reversed(block) if not isinstance(each, Note)), None)
    if isinstance(last, If):
        return ends_in_jump(last.then) and ends_in_jump(last.otherwise)
    return isinstance(last, Return | Jump)
