"""Prints the expressions of one function."""

from functools import reduce

from curvesmith.backends.flow import extreme, in_operands_type, is_test
from curvesmith.backends.go.declarations import Declarations, member_name
from curvesmith.backends.go.syntax import Applied, Node, Selected, Unary, binary, call, may_panic, text, unary
from curvesmith.language.integers import COMPARISONS, OPPOSITES, SHIFTS, integer_type
from curvesmith.language.tree import (
    Absent,
    Call,
    Expression,
    Function,
    Index,
    Literal,
    MemberOf,
    Operation,
    Property,
    Role,
    Table,
    Take,
    Variable,
    View,
    parts,
)
from curvesmith.language.types import BYTE, SCRATCH, SIZE, Array, Integer, Record, Slice, Type, parts_of

LENT_SCRATCH = "lent"
_SYMBOLS = {"//": "/", "negate": "-", "~": "^", "min": "smaller", "max": "larger"}
_VECTOR_BYTES = 32


def is_realigned(variable: Variable) -> bool:
    """Go aligns nothing beyond a word. So a local vector is a pointer into spare room, and spans few cache lines."""
    records = (each for each in parts_of(variable.type) if isinstance(each, Record))
    is_vector = any(each.runtime_header == "lanes" and each.alignment >= _VECTOR_BYTES for each in records)
    is_flat = not any(isinstance(each, Slice) for each in parts_of(variable.type))
    return variable.role in (Role.LOCAL, Role.TEMPORARY) and is_vector and is_flat


class Expressions:
    def __init__(self, declarations: Declarations, function: Function) -> None:
        self._declarations, self._function = declarations, function

    def name(self, variable: Variable) -> str:
        is_lent = variable.type is SCRATCH and variable.role is Role.OUT and self._function.declaration.export
        return LENT_SCRATCH if is_lent else self._declarations.variable_name(variable.name)

    def value(self, value: Expression) -> Node:
        match value:
            case Literal() if value.type == BYTE and type(value.value) is int and value.value > 31:
                return f"{value.value:#04x}"
            case Literal():
                return self._declarations.constant(value.value)
            case Table():
                return self._declarations.name_of(value)
            case Variable():
                return Unary("*", self.name(value)) if self._is_pointer(value) else self.name(value)
            case MemberOf():
                return Selected(self._base(value.base), member_name(value.name))
            case Index():
                return Applied(self._base(value.base), "[]", (self.value(value.index),))
            case View():
                return self.items(value)
            case Absent():
                return "nil"
            case Take():
                kind = self._declarations.type_name(value.type.element)
                return call(f"take[{kind}]", self.pointer(value.scratch, SCRATCH), self._size(value.count))
            case Property(name="length"):
                return self.length(value.base)
            case Call():
                return self._call(value)
            case Operation(type=Record()):
                return Unary("*", self.pointer(value, value.type))
            case Operation() if not is_test(value):
                return self._operation(value)
        return call("flagOf", self.condition(value))

    def typed(self, value: Expression) -> Node:
        """A constant has no type of its own."""
        return self._converted(self.value(value), value.type) if _is_constant(value) else self.value(value)

    def condition(self, value: Expression, holds: bool = True) -> Node:
        match value:
            case Literal():
                return str(bool(value.value) == holds).lower()
            case Property(name="absent"):
                return binary(self._base(value.base), "==" if holds else "!=", "nil")
            case Operation("not", (inner,)):
                return self.condition(inner, not holds)
            case Operation("and" | "or" as word, operands):
                symbol = "&&" if (word == "and") == holds else "||"
                return reduce(lambda a, b: binary(a, symbol, b), (self.condition(each, holds) for each in operands))
            case Operation(symbol, (a, b)) if symbol in COMPARISONS:
                return binary(self.value(a), symbol if holds else OPPOSITES[symbol], self.value(b))
        return binary(self.value(in_operands_type(value)), "!=" if holds else "==", "0")

    def length(self, items: Expression) -> Node:
        if isinstance(items.type, Array):
            return self._declarations.constant(items.type.length)
        if isinstance(items, View) and items.length:
            return self._size(items.length)
        return call("len", self.value(items))

    def items(self, place: Expression, is_cut: bool = True) -> Node:
        """As a slice."""
        if not isinstance(place, View):
            return Applied(self._base(place), "[]", ("", "")) if isinstance(place.type, Array) else self.value(place)
        is_cut &= place.length != Property("length", place.base)
        base, end = self._base(place.base), self.value(place.length) if place.length and is_cut else ""
        if text(start := self.value(place.start)) == "0":
            return Applied(base, "[]", ("", end)) if end else self.items(place.base)
        rest = Applied(base, "[]", (start, ""))
        return Applied(rest, "[]", ("", end)) if end else rest

    def pointer(self, place: Expression, kind: Type) -> Node:
        """What a parameter of this type takes."""
        match place:
            case Absent():
                return "nil"
            case Operation("choose", (condition, *arms)):
                name = "*" * (not isinstance(kind, Slice)) + self._declarations.type_name(kind)
                return self._choice(condition, [self.pointer(each, kind) for each in arms], name)
        if isinstance(kind, Slice):
            return self.items(place)
        if isinstance(kind, Array) and place.type != kind:
            return call(f"(*{self._declarations.type_name(kind)})", self.items(place, is_cut=False))
        own = self.value(place)
        return own.operand if isinstance(own, Unary) else Unary("&", own)

    def _is_pointer(self, variable: Variable) -> bool:
        is_passed = variable.role not in (Role.LOCAL, Role.TEMPORARY) and self.name(variable) != LENT_SCRATCH
        return (is_passed and isinstance(variable.type, Array | Record)) or is_realigned(variable)

    def _base(self, place: Expression) -> Node:
        """Of a member or an index, for which Go follows a pointer itself."""
        return own.operand if isinstance(own := self.value(place), Unary) else own

    def _size(self, value: Expression) -> Node:
        return self._convert(value, SIZE)

    def _call(self, called: Call) -> Node:
        function, arguments = called.function, list[Node]()
        # Go's compiler needs no barrier. A call would count against what it is willing to inline.
        if function.body is None and function.name in ("opaque", "mask_of") and not _is_constant(called.arguments[0]):
            own = self.value(called.arguments[0])
            return unary("-", own) if function.name == "mask_of" else own
        for parameter, given in zip(
            (*function.results, *function.parameters), (*called.results, *called.arguments), strict=True
        ):
            if parameter.type is SCRATCH and function.declaration.export:
                arguments.append(Applied(Selected(self._base(given), "rest"), "()", ()))
            else:
                is_number = isinstance(parameter.type, Integer)
                arguments.append(self.value(given) if is_number else self.pointer(given, parameter.type))
        return call(self._declarations.name_of(function), *arguments)

    def _choice(self, condition: Expression, arms: list[Node], kind: str) -> Node:
        """Both arms are worked out, unless one of them could then fail."""
        if not any(map(may_panic, arms)):
            return call(f"choose[{kind}]", self.condition(condition), *arms)
        delayed = (f"func() {kind} {{ return {text(each)} }}" for each in arms)
        return call(f"chooseLazily[{kind}]", self.condition(condition), *delayed)

    def _operation(self, operation: Operation) -> Node:
        symbol, operands, kind = operation.operator, operation.operands, operation.type
        if not isinstance(kind, Integer):
            return self.pointer(operation, kind)
        if found := extreme(operation):
            return call(_SYMBOLS.get(found[0], found[0]), *map(self.value, found[1]))
        if symbol == "choose":
            return self._choice(operands[0], [*map(self.value, operands[1:])], self._declarations.type_name(kind))
        if symbol == "convert" or in_operands_type(operation) is not operation:
            return self._convert(operands[0] if symbol == "convert" else operation, kind)
        if symbol == "~" and kind == SIZE and isinstance(operands[0], Literal):
            return binary("maxInt", "-", self.value(operands[0])) if operands[0].value else "maxInt"
        first = self.typed(operands[0]) if symbol in (*SHIFTS, "~") else self.value(operands[0])
        symbol = _SYMBOLS.get(symbol, symbol)
        return binary(first, symbol, self.value(operands[1])) if operands[1:] else unary(symbol, first)

    def _convert(self, value: Expression, kind: Integer) -> Node:
        own, name = in_operands_type(value), self._declarations.type_name
        if isinstance(own, Literal) and own.value < 0 and not kind.is_signed:
            return unary("^", self._converted(str(~own.value), kind))
        is_same = name(integer_type(own)) == name(kind)
        return self.value(own) if is_same else self._converted(self.value(own), kind)

    def _converted(self, node: Node, kind: Type) -> Node:
        return call(self._declarations.type_name(kind), node)


def _is_constant(value: Expression) -> bool:
    """To Go, which computes those without a type, and refuses one that wraps."""
    operators = (x.operator if isinstance(x, Operation) else "" for x in parts(value) if not isinstance(x, Literal))
    return all(each not in ("", "convert") for each in operators)
