"""Evaluates an expression as an integer, or in any ring."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from curvesmith.derive.budget import Budget
from curvesmith.ir.expression import Apply, Expression, ExpressionError, Integer, Name
from curvesmith.spec.document import FROBENIUS
from curvesmith.spec.limits import MAX_INTEGER_BITS

T = TypeVar("T")

_INVERSION = 16  # products
_OPERATORS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}


def integer_value(tree: Expression, names: Mapping[str, int], budget: Budget | None = None) -> int:
    value = _fraction(tree, names, budget or Budget())
    if value.denominator != 1:
        raise ExpressionError("expected a whole number, but the value is a fraction")
    return value.numerator


def _fraction(tree: Expression, names: Mapping[str, int], budget: Budget) -> Fraction:
    value: Fraction
    match tree:
        case Integer(number):
            value = Fraction(number)
        case Name(name) if name in names:
            value = Fraction(names[name])
        case Apply("^", (base_tree, exponent_tree)):
            base, exponent = _fraction(base_tree, names, budget), integer_value(exponent_tree, names, budget)
            _check_size((_bits(base) - 1) * abs(exponent))
            value = base**exponent
        case Apply(function, arguments) if function in _OPERATORS:
            value = _OPERATORS[function](*(_fraction(each, names, budget) for each in arguments))
        case _:
            raise ExpressionError("expected a whole number, but the value is a field element")
    _check_size(_bits(value))
    budget.spend_on_integer(_bits(value))
    return value


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _check_size(bits: int) -> None:
    if bits > MAX_INTEGER_BITS:
        raise ExpressionError(f"a value passes the limit of {MAX_INTEGER_BITS} bits")


def ring_value(
    tree: Expression,
    from_integer: Callable[[int], T],
    names: Mapping[str, T],
    integers: Mapping[str, int],
    frobenius: Callable[[T], T] = operator.methodcaller("frobenius"),
    budget: Budget | None = None,
) -> T:
    """`integers` are the names that an exponent may use."""
    work = budget or Budget()

    def walk(node: Expression) -> Any:
        match node:
            case Integer(number):
                return from_integer(number)
            case Name(name):
                return names[name]
            case Apply("^", (base, exponent_tree)):
                exponent = integer_value(exponent_tree, integers, work)
                work.spend_on_products(2 * exponent.bit_length() + _INVERSION * (exponent < 0))
                power = walk(base) ** abs(exponent)
                return power if exponent >= 0 else from_integer(1) / power
            case Apply(function, arguments) if function in _OPERATORS:
                work.spend_on_products(_INVERSION if function == "/" else 1)
                return _OPERATORS[function](*map(walk, arguments))
            case Apply(function, (argument,)) if function == FROBENIUS:
                work.spend_on_products(work.element_bits // 2)
                return frobenius(walk(argument))
        raise ExpressionError(f"{FROBENIUS} takes one argument")

    result: T = walk(tree)
    return result
