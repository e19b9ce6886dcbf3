"""Runs the lane IR on integers."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from curvesmith.ir.bits import carryless_product
from curvesmith.ir.lanes import FACTOR_BITS, FRAME, Code, Kind, LaneRoutine, Op

Memory = Mapping[str, list[int | None]]
"""The words of each parameter. One that is yet to be written is None."""

_WORD, _FACTOR = 1 << 64, 1 << FACTOR_BITS
_BY_LANE: dict[Code, Callable[..., int]] = {
    Code.ADD: operator.add,
    Code.SUB: operator.sub,
    Code.AND: operator.and_,
    Code.OR: operator.or_,
    Code.XOR: operator.xor,
    Code.TIMES: operator.mul,
    Code.LOW_PRODUCT: lambda c, a, b: c + a * b % _FACTOR,
    Code.HIGH_PRODUCT: lambda c, a, b: c + a % _FACTOR * (b % _FACTOR) // _FACTOR,
    Code.EQUAL: lambda a, b: -(a == b),
    Code.GATHER_IF: lambda c, a, b: c | a & b,
}


def run(routine: LaneRoutine, memory: Memory) -> None:
    flags = {each.name for each in routine.parameters if each.kind is Kind.FLAG}
    _run(routine.ops, routine.lanes, {x: [-(y[0] or 0)] if x in flags else y for x, y in memory.items()})


def _run(ops: Sequence[Op], lanes: int, memory: Memory) -> None:
    values: list[Any] = []
    for op in ops:
        operands, words = [values[each] for each in op.args], memory.get(op.parameter, [])
        active = [i for i in range(lanes) if op.mask is None or op.mask >> i & 1]
        if op.code is Code.STORE:
            for i in active:
                words[op.numbers[0] + i] = operands[0][i]
        elif op.kernel:
            size = lanes + max(each.numbers[0] for each in op.kernel.ops if each.parameter == FRAME)
            words = [*(word for each in operands for word in each), *[None] * size]
            _run(op.kernel.ops, lanes, {FRAME: words})
        found = words if op.code in (Code.STORE, Code.CALL) else _vector(op, lanes, active, operands, words)
        values.append(found)


def _vector(op: Op, lanes: int, active: Sequence[int], operands: Sequence[Any], words: Sequence[Any]) -> list[int]:
    """A word that is blank reads as 0, since a vector may hold members that a formula does not use."""
    n, every = op.numbers, range(lanes)
    match op.code, operands:
        case Code.CONSTANT, _:
            return [*n]
        case Code.LOAD, _:
            return [words[n[0] + i] or 0 if i in active else 0 for i in every]
        case Code.SPREAD, _:
            return [words[0]] * lanes
        case Code.RESULT, [frame]:
            return [*frame[n[0] * lanes :][:lanes]]
        case Code.SHL | Code.SHR, [a]:
            return [(x << k if op.code is Code.SHL else x >> k) % _WORD for x, k in zip(a, n * lanes, strict=False)]
        case Code.PICK, [a, *b]:
            return [[*a, *(b[0] if b else a)][each] for each in n]
        case Code.SELECT, [a, b]:
            return [(a if words[0] >> i & 1 else b)[i] for i in every]
        case Code.CARRYLESS, [a, b]:
            products = (carryless_product(a[i + n[0] % 2], b[i + n[0] // 2]) for i in range(0, lanes, 2))
            return [half for each in products for half in (each % _WORD, each // _WORD)]
    return [_BY_LANE[op.code](*(x[i] for x in operands)) % _WORD if i in active else operands[0][i] for i in every]
