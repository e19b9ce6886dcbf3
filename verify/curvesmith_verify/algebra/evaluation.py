"""Runs formulas on symbolic values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, Protocol, Self, TypeVar

from curvesmith.ir.expression import Apply, Expression, Integer, Name
from curvesmith.ir.formula import RETURN, Formula
from curvesmith_verify.smt.verdict import NotProvedError, Status


class Symbolic(Protocol):
    def __add__(self, other: Self, /) -> Self: ...
    def __sub__(self, other: Self, /) -> Self: ...
    def __mul__(self, other: Self, /) -> Self: ...
    def __truediv__(self, other: Self, /) -> Self: ...
    def __neg__(self) -> Self: ...
    def conjugate(self) -> Self: ...
    def is_zero(self) -> bool: ...


V = TypeVar("V", bound=Symbolic)


@dataclass
class Evaluator(Generic[V]):
    """Unless `decide` is given, a test for zero tells whether the function is zero."""

    formulas: Mapping[str, Formula]
    constants: dict[str, V]
    integer: Callable[[int], V]
    decide: Callable[[V], bool] = lambda value: value.is_zero()
    functions: Mapping[str, Callable[[V], V]] = field(default_factory=dict)

    def run(self, name: str, *arguments: Mapping[str, V] | V | bool) -> dict[str, V | bool]:
        """The outputs, by their names in the formula and in the order of its parameters."""
        formula = self.formulas[name]
        known: dict[str, V | bool] = dict(self.constants)
        for parameter, given in zip(
            (each for each in formula.parameters if not each.is_output), arguments, strict=True
        ):
            if isinstance(given, Mapping):
                known |= {f"{parameter.name}.{member}": x for member, x in given.items()}
            else:
                known[parameter.name] = given
        for line in formula.statements:
            known[line.target] = self._evaluate(line.expression, known)
        outputs, order = formula.outputs(), [*(x for each in formula.parameters for x in each.variables), RETURN]
        return {name: known[name] for name in order if name in outputs}

    def each_output(self, name: str, *arguments: Mapping[str, V] | V | bool) -> list[dict[str, V]]:
        """By position, as C passes them."""
        outputs = self.run(name, *arguments)
        return [members_of(outputs, each.name) for each in self.formulas[name].parameters if each.is_output]

    def members(self, name: str, *arguments: Mapping[str, V] | V | bool) -> dict[str, V]:
        return self.each_output(name, *arguments)[0]

    def flag(self, name: str, *arguments: Mapping[str, V] | V | bool) -> bool:
        return self.run(name, *arguments)[RETURN] is True

    def conjugate(self, x: V) -> V:
        return x.conjugate()

    def _evaluate(self, tree: Expression, known: Mapping[str, V | bool]) -> V | bool:
        match tree:
            case Integer(value):
                return self.integer(value)
            case Name(name):
                return known[name]
            case Apply("^", (base, Integer(2))):
                tree = Apply("square", (base,))
        operands = [self._evaluate(each, known) for each in tree.arguments]
        flags, values = [x for x in operands if isinstance(x, bool)], [x for x in operands if not isinstance(x, bool)]
        match tree.function, flags, values:
            case "select", [flag], [a, b] if operands[0] is flag:
                return a if flag else b
            case "both", [first, second], []:
                return first and second
            case "not", [flag], []:
                return not flag
            case "zero", [], [x]:
                return self.decide(x)
            case "square" | "neg" | "frob" as function, [], [x]:
                return x * x if function == "square" else -x if function == "neg" else self.conjugate(x)
            case function, [], [x] if function in self.functions:
                return self.functions[function](x)
            case "+" | "-" | "*" as function, [], [x, y]:
                return x + y if function == "+" else x - y if function == "-" else x * y
        raise NotProvedError(Status.UNKNOWN, f"no rule for `{tree.function}` here")


def members_of(outputs: Mapping[str, V | bool], parameter: str) -> dict[str, V]:
    """An element that is a whole parameter has the member name ``."""
    return {
        name.partition(".")[2]: value
        for name, value in outputs.items()
        if name.partition(".")[0] == parameter and not isinstance(value, bool)
    }
