"""Prints the calls that a crate's harness makes, from the signatures alone."""

from collections.abc import Collection
from dataclasses import dataclass

from curvesmith.backends.rust.declarations import Declarations
from curvesmith.backends.rust.expressions import returns_its_result
from curvesmith.emit.native.cases import is_called_alone, scratch_function
from curvesmith.emit.native.ways import Ways
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import SCRATCH, Array, Integer, Slice, Type


@dataclass(frozen=True)
class Call:
    name: str
    reading: list[str]
    call: str
    outputs: list[str]
    is_wiped: bool


@dataclass(frozen=True)
class RustCalls:
    export_calls: list[Call]
    routine_calls: list[Call]

    @staticmethod
    def of(declarations: Declarations, ways: Ways, raw: Collection[str]) -> "RustCalls":
        exports = (each for each in declarations.placement.module.exports if is_called_alone(each))
        routines = {name: each for name, each in ways.routines.items() if each.routine}
        return RustCalls(
            [_export_call(declarations, each) for each in exports],
            [_routine_call(declarations, each, name, name in raw) for name, each in routines.items()],
        )


def _owned_type(declarations: Declarations, kind: Type) -> str:
    """With numbers for lengths, since not each of those is public."""
    if isinstance(kind, Array | Slice):
        element = _owned_type(declarations, kind.element)
        return f"[{element}; {int(kind.length)}]" if isinstance(kind, Array) else f"Vec<{element}>"
    return declarations.type_name(kind)


def _argument(variable: Variable, name: str) -> str:
    return name if isinstance(variable.type, Integer) else f"&{'mut ' * (variable.role is not Role.INPUT)}{name}"


def _export_call(declarations: Declarations, function: Function) -> Call:
    reading, arguments, outputs = list[str](), list[str](), list[str]()
    for i, each in enumerate((*function.results, *function.parameters)):
        name, kind, is_input = f"v{i}", each.type, each.role is Role.INPUT
        if kind is SCRATCH:
            reading.append(f"let mut {name} = vec![1; {scratch_function(function)}(read(fields[{i}]))];")
        elif isinstance(kind, Slice) and isinstance(kind.element, Slice):
            reading.append(f"let strings: Vec<Vec<u8>> = read(fields[{i}]);")
            reading.append(f"let {name}: Vec<&[u8]> = strings.iter().map(|each| &each[..]).collect();")
        else:
            own = _owned_type(declarations, kind)
            is_output = each.role is Role.RESULT or (isinstance(kind, Slice) and not is_input)
            reading.append(
                f"let {'mut ' * (not is_input)}{name}: {own} = {'blank' if is_output else 'read'}(fields[{i}]);"
            )
            outputs += [f"{name}.text()"] * is_output
        arguments.append(_argument(each, name))
    call = f"{function.name}({', '.join(arguments)})"
    return Call(function.name, reading, call, outputs, function.is_wiped)


def _routine_call(declarations: Declarations, function: Function, name: str, is_raw: bool) -> Call:
    variables = {f"v{i}": each for i, each in enumerate((*function.results, *function.parameters))}
    reading = []
    for i, (own, each) in enumerate(variables.items()):
        binding, reader = (own, "from_words") if each.role is Role.INPUT else (f"mut {own}", "filled")
        reading.append(f"let {binding}: {declarations.type_name(each.type)} = {reader}(fields[{i}]);")
    arguments = [_argument(each, own) for own, each in variables.items()]
    is_value = returns_its_result(function) and not is_raw
    call = f"{name}({', '.join(arguments[is_value:])})"
    outputs = [f"words(&v{i})" for i in range(len(function.results))]
    reading += [f"v0 = {call};"] * is_value
    return Call(name, reading, "0" if is_value else f"{call}.number()", outputs, is_wiped=False)
