"""Orders instructions by running them on a model of a core, which also estimates their cycles.

The model is Zen 4, whose units are 256 bits wide, so that a 512-bit instruction takes two turns.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from curvesmith.ir.lanes import FRAME, Kernel
from curvesmith.targets.x86.vectors.selection import Instruction, Port, Stored, select

_UNITS = {Port.SIMPLE: 4, Port.SHIFT: 2, Port.SHUFFLE: 2, Port.MULTIPLY: 2, Port.CARRYLESS: 0.5, Port.MEMORY: 1}
_ALL_UNITS, _UNIT_LANES = 4, 4
_REACH = 48  # how far past the oldest waiting instruction another may be taken from
_MOST_LIVE = 24  # values, from which on the order is the program's. Constants and inputs want registers too.
_CALL_CYCLES = 12  # from a store to the next routine's load


class Schedule(NamedTuple):
    order: list[int]
    cycles: float


def schedule(code: Sequence[Instruction], lanes: int, types: Mapping[str, str]) -> Schedule:
    """`types` has that of each parameter, since an output may be the same object as an input of its type."""
    before = _dependencies(code, lanes, types)
    heights = [each.latency for each in code]
    for number in reversed(range(len(code))):
        for each in (x for x in before[number] if x < number):
            heights[each] = max(heights[each], code[each].latency + heights[number])
    uses = Counter(x for each in code for x in set(each.operands) if isinstance(x, int))
    free, turn = defaultdict[Port | None, float](float), lanes / _UNIT_LANES
    done: dict[int, float] = {}
    ready: dict[int, float] = {}
    waiting, live = [*range(len(code))], 0

    def start(number: int) -> float:
        return max(ready[number], free[code[number].port], free[None])

    while waiting:
        options = []
        for number in waiting:
            if number not in ready and all(each in done for each in before[number]):
                ready[number] = max((done[each] for each in before[number]), default=0)
            options += [number] * (number in ready)
            is_barrier = code[number].kernel or code[number].mnemonic == "result"
            if options and (is_barrier or live >= _MOST_LIVE or number - options[0] >= _REACH):
                options = options[:-1] if is_barrier and options[1:] and options[-1] == number else options
                break
        number = min(options, key=lambda x: (int(start(x)), -heights[x], x))
        each, time = code[number], start(number)
        # A real core looks ahead by itself, so an instruction that waits does not hold up those after it.
        free[each.port] = max(free[each.port], time - _REACH / _ALL_UNITS * turn) + turn / _UNITS[each.port]
        free[None] += turn / _ALL_UNITS * (each.port is not Port.MEMORY)
        done[number] = time + (kernel_cycles(each.kernel) if each.kernel else each.latency)
        if each.kernel:
            free = defaultdict(float, dict.fromkeys([*Port, None], done[number] - _CALL_CYCLES))
        waiting.remove(number)
        for operand in (x for x in set(each.operands) if isinstance(x, int)):
            uses[operand] -= 1
            live -= not uses[operand]
        live += bool(uses[number])
    return Schedule([*done], max(done.values()) + _CALL_CYCLES)


@cache
def kernel_cycles(kernel: Kernel) -> float:
    return schedule(select(kernel.ops), kernel.lanes, {FRAME: FRAME}).cycles


def _dependencies(code: Sequence[Instruction], lanes: int, types: Mapping[str, str]) -> list[set[int]]:
    """A store waits for each instruction that reads what it may overwrite."""
    readers: dict[tuple[str, int], set[int]] = defaultdict(set)
    for number, each in enumerate(code):
        for parameter, offset in (x for x in each.operands if isinstance(x, Stored)):
            readers[types[parameter], offset // lanes].add(number)
    before = [{x for x in each.operands if isinstance(x, int)} for each in code]
    for number, each in enumerate(code):
        if each.target:
            before[number] |= readers[types[each.target.parameter], each.target.offset // lanes] - {number}
    return before
