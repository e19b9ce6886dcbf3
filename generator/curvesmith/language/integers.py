"""The types of integer expressions. A conversion that could change a value must be written out."""

import operator
from collections.abc import Callable
from typing import Any

from curvesmith.language.tree import Expression, LanguageError, Literal, Operation
from curvesmith.language.types import BYTE, FLAG, INT, INT8, INT16, INT32, SIZE, UINT16, UINT32, WORD, Integer, text_of

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
OPPOSITES = dict(zip(COMPARISONS, ("!=", "==", ">=", ">", "<=", "<"), strict=True))
SHIFTS = ("<<", ">>")
BITWISE = ("&", "|", "^")
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda item, whole: item in whole,
    "not in": lambda item, whole: item not in whole,
}
_WIDER: dict[Integer, tuple[Integer, ...]] = {
    FLAG: (BYTE, UINT16, UINT32, INT, INT32, SIZE, WORD),
    BYTE: (UINT16, UINT32, INT16, INT, INT32, SIZE, WORD),
    UINT16: (UINT32, SIZE, WORD),
    UINT32: (WORD,),
    INT8: (INT16, INT, INT32),
    INT16: (INT, INT32),
    INT: (INT32,),
}
_IN_ARITHMETIC = {FLAG: WORD, BYTE: INT, INT8: INT, INT16: INT, UINT16: SIZE}

Operand = Expression | int


def integer_type(value: Expression) -> Integer:
    if not isinstance(value.type, Integer):
        raise LanguageError(f"expected an integer, not {text_of(value.type)}")
    return value.type


def widens(source: Integer, target: Integer) -> bool:
    return source == target or target in _WIDER.get(source, ())


def fits(value: int, kind: Integer) -> bool:
    limit = 1 << (kind.bits or 64) - kind.is_signed
    return -limit * kind.is_signed <= value < limit


def widened(value: Operand, kind: Integer) -> Expression:
    if isinstance(value, int):
        if not fits(value, kind):
            raise LanguageError(f"{value} does not fit the type {kind.name}")
        return Literal(int(value) if isinstance(value, bool) else value, kind)
    match value:
        case Operation(operator="choose", operands=(condition, Literal() as a, Literal() as b)):
            return Operation("choose", (condition, widened(a.value, kind), widened(b.value, kind)), kind)
    if not widens(integer_type(value), kind):
        raise LanguageError(f"a value of the type {integer_type(value).name} must be converted to {kind.name}")
    return converted(value, kind)


def converted(value: Operand, kind: Integer) -> Expression:
    """To an unsigned type, it keeps the lowest bits. A signed type, a size or a flag must hold the value."""
    if isinstance(value, int):
        return widened(value, kind) if fits(value, kind) else Operation("convert", (Literal(value, INT),), kind)
    return value if integer_type(value) == kind else Operation("convert", (value,), kind)


def common_type(*operands: Operand) -> Integer:
    kinds = [integer_type(each) for each in operands if not isinstance(each, int)]
    numbers = [each for each in operands if isinstance(each, int)]
    for kind in (*kinds, *[WORD] * (FLAG in kinds and min(numbers, default=0) >= 0), INT):
        if all(widens(each, kind) for each in kinds) and all(fits(each, kind) for each in numbers):
            return kind
    raise LanguageError(f"the types {' and '.join(each.name for each in kinds)} do not mix; convert one")


def binary(symbol: str, a: Operand, b: Operand) -> Expression:
    if symbol in SHIFTS:
        if isinstance(a, int):
            raise LanguageError("say the type of what is shifted, as in Word(1) << count")
        own = integer_type(a)
        kind = own if symbol == ">>" else _IN_ARITHMETIC.get(own, own)
        return Operation(symbol, (widened(a, kind), widened(b, INT) if isinstance(b, int) else b), kind)
    kind = common_type(a, b)
    if symbol in COMPARISONS:
        return Operation(symbol, (widened(a, kind), widened(b, kind)), FLAG)
    if symbol in BITWISE:
        operands = widened(a, kind), widened(b, kind)
        return Operation(symbol, operands, FLAG if symbol == "&" and isinstance(b, int) and b == 1 else kind)
    if symbol not in ("+", "-", "*", "//", "%"):
        raise LanguageError(f"`{symbol}` does not apply to integers that are not known at planning time")
    kind = _IN_ARITHMETIC.get(kind, kind)
    return Operation(symbol, (widened(a, kind), widened(b, kind)), kind)


def unary(symbol: str, a: Expression) -> Expression:
    own = integer_type(a)
    if symbol == "not":
        return Operation(symbol, (a,), FLAG)
    kind = own if symbol == "~" and own != FLAG else _IN_ARITHMETIC.get(own, own)
    return Operation(symbol, (widened(a, kind),), kind)


def choice(condition: Expression, a: Operand, b: Operand) -> Expression:
    kind = common_type(a, b)
    return Operation("choose", (condition, widened(a, kind), widened(b, kind)), kind)
