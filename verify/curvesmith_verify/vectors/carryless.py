"""Proves that a vector routine over a binary field runs its word IR in each pair of lanes. This file is trusted."""

from collections.abc import Mapping, Sequence
from itertools import product
from random import Random

from curvesmith.ir import word
from curvesmith.ir.field import Routine, Value
from curvesmith.ir.lanes import LaneRoutine
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.smt.verdict import NotProvedError, Status, require
from curvesmith_verify.vectors.avx512 import run_function
from curvesmith_verify.vectors.graph import Graph, Op
from curvesmith_verify.vectors.routines import integers_of, maxima_of, specialised

Pair = Sequence[int]
_LANEWISE = {word.Code.XOR: Op.XOR, word.Code.AND: Op.AND, word.Code.OR: Op.OR}
_SHIFTS = {word.Code.SHL: Op.SHL, word.Code.SHR: Op.SHR}


def prove_carryless_routine(data: bytes, symbol: str | Body, routine: LaneRoutine) -> None:
    """A call's flag has two bits of its mask, which are equal."""
    scalar, machine = routine.scalar, run_function(data, symbol, routine.parameters)
    assert scalar
    stated = [(x.name, x.is_output, x.type == "flag") for x in scalar.parameters]
    require(stated == [(x.name, x.is_output, not x.storage) for x in routine.parameters], "it has other parameters")
    source, names, maxima = (
        machine.graph,
        [x.name for x in routine.parameters if not x.storage],
        maxima_of(routine.parameters),
    )
    for call, values in product(range(routine.calls), product((0, 1), repeat=len(names))):
        slots = {(x.variable, x.place.coefficient): x.slots for x in integers_of(routine.parameters, call)}
        for cell, _ in (each for each in scalar.loads + scalar.stores if each[0].variable not in names):
            masks = [maxima[each] for each in slots[cell.variable, cell.index]]
            require(word.from_words(masks, 64) == cell.max, f"{cell.variable} has another range")
        written = [each for cell, _ in scalar.stores for each in slots[cell.variable, cell.index]]
        require(all(each in machine.stored for each in written), "it leaves a word of its result unset")
        flags = dict(zip(names, values, strict=True))
        bits = product(flags.items(), (2 * call, 2 * call + 1))
        leaves = {source.apply(Op.BIT, source.input((x, 0)), source.constant(i)): flag for (x, flag), i in bits}
        graph, found = specialised(source, [machine.stored[each] for each in written], leaves)
        given = {key: [*map(graph.input, each)] for key, each in slots.items()}
        given |= {(name, 0): [graph.constant(flag), graph.zero] for name, flag in flags.items()}
        if found != (wanted := _run(scalar, graph, given)):
            rng = Random(0)
            keys = (node.key for node in graph.nodes if node.op is Op.INPUT)
            run = graph.evaluate(inputs := {key: rng.getrandbits(64) & maxima.get(key, 0xFF) for key in keys})  # type: ignore[call-overload]
            if [run[each] for each in found] != [run[each] for each in wanted]:
                words = {str(key): hex(value) for key, value in inputs.items()}
                raise NotProvedError(
                    Status.REFUTED, f"call {call} gives other words than the proved IR", {**words, **flags}
                )
            raise unsupported("a word is not computed as the proved IR computes it")


def _run(routine: Routine, graph: Graph, given: Mapping[tuple[str, int], Sequence[int]]) -> list[int]:
    """The halves that it stores."""
    values = {value: _pairs(given[cell.variable, cell.index]) for cell, value in routine.loads}

    def constant(number: int) -> list[Pair]:
        return _pairs([*map(graph.constant, word.to_words(number, 2 * word.word_count(number, 128), 64))])

    def words_of(value: Value) -> list[Pair]:
        return constant(value.max) if value.is_constant else values[value]

    for step in routine.steps():
        known: dict[word.Word, Pair] = {}
        for formal, operand in zip(step.kernel.inputs, step.operands, strict=True):
            known.update(zip(formal, words_of(operand), strict=True))
        for op in step.kernel.ops:
            known[op.results[0]] = _apply(
                graph, op, [constant(x)[0] if isinstance(x, int) else known[x] for x in op.args]
            )
        values[step.result] = [constant(x)[0] if isinstance(x, int) else known[x] for x in step.kernel.output]
    padded = ([*words_of(value), *constant(0) * cell.words][: cell.words] for cell, value in routine.stores)
    return [half for each in padded for pair in each for half in pair]


def _pairs(halves: Sequence[int]) -> list[Pair]:
    return [halves[i : i + 2] for i in range(0, len(halves), 2)]


def _apply(graph: Graph, op: word.Op, args: list[Pair]) -> Pair:
    first, last = args[0], args[-1]
    picked = first[op.amount % 2], last[op.amount // 2 % 2]
    match op.code:
        case code if code in _LANEWISE:
            return [graph.apply(_LANEWISE[code], a, b) for a, b in zip(first, last, strict=True)]
        case code if code in _SHIFTS:
            return [graph.apply(_SHIFTS[code], each, graph.constant(op.amount)) for each in first]
        case word.Code.CLMUL:
            return graph.apply(Op.LOW_CARRYLESS, *picked), graph.apply(Op.HIGH_CARRYLESS, *picked)
        case word.Code.SHUFFLE:
            return picked
        case word.Code.SELECT if first[0] in graph.constants:
            return args[1] if graph.constants[first[0]] else last
    raise unsupported(f"{op.code.name} has no form on vectors")
