"""Orders instructions by running them on a model of a core, which also estimates their cycles.

The model is Zen 5. Other cores take two turns for a 512-bit instruction, which the estimate allows for.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from curvesmith.ir.lanes import FRAME, Kernel
from curvesmith.targets.x86.vectors.selection import Instruction, Port, Stored, select

_UNITS = {
    Port.SIMPLE: 4,
    Port.SHIFT: 2,
    Port.SHUFFLE: 2,
    Port.MULTIPLY: 2,
    Port.CARRYLESS: 0.5,
    Port.MEMORY: 1,
    None: 4,
}
"""Instructions in a cycle. None stands for all but those on memory."""
_UNIT_LANES = 4  # of those other cores
_REACH = 48  # how far past the oldest waiting instruction another may be taken from
_MOST_LIVE = 24  # values, from which on the order is the program's. Constants and inputs want registers too.
_CALL_CYCLES = 11  # from a store to the next routine's load


class Schedule(NamedTuple):
    order: list[int]
    cycles: float


class _Units:
    def __init__(self) -> None:
        self._taken = Counter[tuple[Port | None, int]]()

    @staticmethod
    def _turns(port: Port, time: int) -> list[tuple[Port | None, int]]:
        own = port, time if _UNITS[port] >= 1 else int(time * _UNITS[port])
        return [own] if port is Port.MEMORY else [own, (None, time)]

    def first_free(self, port: Port, time: int) -> int:
        while any(self._taken[each] >= _UNITS[each[0]] for each in self._turns(port, time)):
            time += 1
        return time

    def take(self, port: Port, time: int) -> None:
        self._taken.update(self._turns(port, time))


def schedule(code: Sequence[Instruction], types: Mapping[str, str]) -> Schedule:
    """`types` has that of each parameter, since an output may be the same object as an input of its type."""
    before, after = _dependencies(code, types), [list[int]() for _ in code]
    heights, missing = [each.latency for each in code], [*map(len, before)]
    for number in reversed(range(len(code))):
        for x in before[number]:
            after[x].append(number)
            heights[x] = max(heights[x], code[x].latency + heights[number] * (x < number))
    uses = Counter(x for each in code for x in set(each.operands) if isinstance(x, int))
    barriers = [number for number, each in enumerate(code) if each.kernel or each.mnemonic == "result"]
    units, live, floor, done = _Units(), 0, 0, dict[int, int]()
    starts = {number: 0 for number, count in enumerate(missing) if not count}
    while starts:
        oldest = min(starts)
        end = (
            oldest + 1
            if live >= _MOST_LIVE
            else min([oldest + _REACH, *(max(x, oldest + 1) for x in barriers if x in starts)])
        )
        options = sorted((x for x in starts if x < end), key=lambda x: (starts[x], -heights[x], x))
        each, known = code[number := options[0]], starts[options[0]]
        starts[number] = time = units.first_free(each.port, max(floor, known))
        if time > known and options[1:]:
            continue
        units.take(each.port, starts.pop(number))
        done[number] = time + (round(kernel_cycles(each.kernel)) if each.kernel else each.latency)
        floor = done[number] - _CALL_CYCLES if each.kernel else floor
        for user in after[number]:
            missing[user] -= 1
            if not missing[user]:
                starts[user] = max(done[x] for x in before[user])
        for operand in (x for x in set(each.operands) if isinstance(x, int)):
            uses[operand] -= 1
            live -= not uses[operand]
        live += bool(uses[number])
    cycles = max(done.values())
    return Schedule([*done], (cycles + max(cycles, _narrow_cycles(code))) / 2 + _CALL_CYCLES)


def _narrow_cycles(code: Sequence[Instruction]) -> float:
    """The least that the work takes on a core with narrow units."""
    turns = defaultdict[Port | None, float](float)
    for each in code:
        for port in (each.port, *[None] * (each.port is not Port.MEMORY)):
            turns[port] += each.lanes / _UNIT_LANES / _UNITS[port]
    return max(turns.values())


@cache
def kernel_cycles(kernel: Kernel) -> float:
    return schedule(select(kernel.ops, kernel.lanes), {FRAME: FRAME}).cycles


def _dependencies(code: Sequence[Instruction], types: Mapping[str, str]) -> list[set[int]]:
    """A store waits for each instruction that reads what it may overwrite."""
    readers: dict[tuple[str, int], set[int]] = defaultdict(set)
    for number, each in enumerate(code):
        for source in (x for x in each.operands if isinstance(x, Stored)):
            readers[types[source.parameter], source.offset].add(number)
    before = [{x for x in each.operands if isinstance(x, int)} for each in code]
    for number, each in enumerate(code):
        if each.target:
            before[number] |= readers[types[each.target.parameter], each.target.offset] - {number}
    return before
