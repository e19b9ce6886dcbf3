"""Inputs for every routine, with the exact words that its word IR gives."""

from dataclasses import dataclass
from random import Random

from curvesmith.ir import interpreter
from curvesmith.ir.field import Cell, Routine
from curvesmith.ir.formula import Parameter
from curvesmith.ir.operands import limb_pattern
from curvesmith.plan import Plan
from curvesmith.rendering import braces, limbs_initializer


@dataclass(frozen=True)
class Call:
    label: str
    copies: dict[str, str]  # an output that starts as a copy of an input, and stands in for it
    arguments: list[str]


@dataclass(frozen=True)
class RoutineTest:
    routine: Routine
    cases: list[list[str]]  # C initializers: one for each parameter, then the returned value
    calls: list[Call]
    written: list[str]


@dataclass(frozen=True)
class RoutineTests:
    routine_tests: list[RoutineTest]


def routine_tests(plan: Plan) -> RoutineTests:
    rng = Random(2)
    prime, bits = plan.field.numbers.prime, plan.target.machine.word_bits  # of the C type `word`
    tests = []
    for routine in plan.routines:
        cases = [_case(routine, each, bits) for each in routine_inputs(routine, rng, prime, bits)]
        written = list(dict.fromkeys(cell.variable for cell, _ in routine.stores))
        tests.append(RoutineTest(routine, cases, _calls(routine), written))
    return RoutineTests(tests)


def routine_inputs(routine: Routine, rng: Random, prime: int, bits: int) -> list[tuple[int, ...]]:
    maxima = [cell.max for cell, _ in routine.loads]
    inputs = [
        tuple(maxima),
        tuple(0 if maximum == 1 else limb_pattern(rng, maximum, prime, bits) for maximum in maxima),
        tuple(rng.randint(0, maximum) for maximum in maxima),
    ]
    inputs = [tuple(x.clamped(y) for (_, x), y in zip(routine.loads, each, strict=True)) for each in inputs]
    return [*dict.fromkeys(inputs)]


def _case(routine: Routine, inputs: tuple[int, ...], bits: int) -> list[str]:
    outcome = interpreter.run(routine, inputs)
    cells = [cell for cell, _ in (*routine.loads, *routine.stores)]
    contents = dict(zip(cells, [*inputs, *outcome.stored], strict=True))
    texts = [_initializer(parameter, contents, routine.word_bits, bits) for parameter in routine.parameters]
    return texts if outcome.returned is None else [*texts, str(outcome.returned)]


def _initializer(parameter: Parameter, contents: dict[Cell, int], own_bits: int, bits: int) -> str:
    members = []
    for variable in parameter.variables:
        cells = [cell for cell in contents if cell.variable == variable]
        if parameter.type == "flag":
            return str(contents[cells[0]])
        values = [contents[cell] for cell in cells]
        members.append(
            limbs_initializer(values, -(-cells[0].words * own_bits // bits), bits)
            if cells
            else limbs_initializer([0], 1, bits)
        )
    return braces(members) if parameter.members else members[0]


def _calls(routine: Routine) -> list[Call]:
    """One with everything apart, and one for each output over each input of its type."""
    outputs = [each for each in routine.parameters if each.is_output]
    inputs = [each for each in routine.parameters if not each.is_output]

    def call(label: str, copies: dict[str, str]) -> Call:
        replaced = {source: f"&{output}" for output, source in copies.items()}
        arguments = [f"&{each.name}" for each in outputs]
        arguments += [
            replaced.get(each.name, f"{'' if each.type == 'flag' else '&'}cases[i].{each.name}") for each in inputs
        ]
        return Call(label, copies, arguments)

    return [call(routine.name, {})] + [
        call(f"{routine.name} over {source.name}", {output.name: source.name})
        for output in outputs
        for source in inputs
        if output.type == source.type
    ]
