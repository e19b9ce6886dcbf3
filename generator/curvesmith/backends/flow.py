"""What the printers of Rust and Go both need to know of a function's variables and statements."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from curvesmith.language.integers import COMPARISONS, converted
from curvesmith.language.places import places_written, read_by, roots_of
from curvesmith.language.tree import (
    Assign,
    Declare,
    Expression,
    Function,
    If,
    Lend,
    Literal,
    Note,
    Operation,
    Property,
    Return,
    Statement,
    Variable,
    parts,
)
from curvesmith.language.types import BYTE, FLAG, SIZE, WORD, Slice


class Uses:
    def __init__(self, function: Function) -> None:
        statements = [*function.statements()]
        self.mentioned = {each for each in function.expressions if isinstance(each, Variable)}
        self.read = {x for each in statements for y in read_by(each) for x in parts(y)}
        self.writes = Counter(x for each in statements for y in places_written(each) for x in roots_of(y))


@dataclass(frozen=True)
class Line:
    """A statement, with the variables that are declared just before it, and the comment that follows it."""

    declared: list[Variable]
    statement: Statement
    remark: str
    starts_paragraph: bool


def lines_of(block: Sequence[Statement]) -> Iterator[Line]:
    declared, is_apart = list[Variable](), False
    for statement, following in zip(block, [*block[1:], None], strict=False):
        if isinstance(statement, Declare):
            declared.append(statement.variable)
        elif isinstance(statement, Note) and not statement.text:
            is_apart = True
        elif not (isinstance(statement, Note) and statement.is_trailing) or statement is block[0]:
            remark = following.text if isinstance(following, Note) and following.is_trailing else ""
            yield Line(declared, statement, remark, is_apart)
            declared, is_apart = [], False


def extreme(value: Expression) -> tuple[str, Sequence[Expression]] | None:
    """The name and the operands of a choice that is a `min`, a `max` or an `abs`."""
    match value:
        case Operation("choose", (Operation("<" | ">" as symbol, compared), *arms)) if [*compared] == arms:
            return "min" if symbol == "<" else "max", arms
        case Operation("choose", (Operation("<", (_, Literal(0))), Operation("negate", (a,)), b)) if a == b:
            return "abs", [a]
    return None


def as_branches(statement: Assign | Lend | Return) -> If | None:
    """Of one whose whole value is a choice."""
    match statement.value:
        case Operation("choose", (condition, *arms)) as value if not extreme(value):
            then, otherwise = (replace(statement, value=each) for each in arms)
            return If(condition, [then], [otherwise])
    return None


def as_size(value: Expression) -> Expression:
    """An index may be of any type."""
    return Literal(value.value, SIZE) if isinstance(value, Literal) else converted(value, SIZE)


def in_operands_type(value: Expression) -> Expression:
    """The lowest bit of any integer is a flag. This gives that operation the type in which it is computed."""
    is_bit = isinstance(value, Operation) and value.operator == "&" and value.type == FLAG
    if isinstance(value, Operation) and is_bit and value.operands[0].type not in (FLAG, WORD):
        return replace(value, type=value.operands[0].type)
    return value


def is_test(value: Expression) -> bool:
    """Then it is a bool, and not an integer."""
    if isinstance(value, Property):
        return value.name == "absent"
    return isinstance(value, Operation) and value.operator in (*COMPARISONS, "and", "or", "not")


def lists_of(export: Function) -> list[Variable]:
    """Those that C gives one count. The first is not optional."""
    variables = (*export.results, *export.parameters)
    lists = (each for each in variables if isinstance(each.type, Slice) and each.type.element != BYTE)
    return sorted(lists, key=lambda each: each.is_optional)
