"""A routine's machine code, as the prover reads it, as steps that a harness can run on any CPU."""

import struct

from curvesmith.ir.lanes import LaneRoutine
from curvesmith_verify.vectors.avx512 import run_function
from curvesmith_verify.vectors.graph import Op

STORE = len(Op)
_STEP = struct.Struct("<4I")
STEP_BYTES = _STEP.size


def program_of(data: bytes, symbol: str, routine: LaneRoutine) -> bytes:
    """Steps of an operation and three numbers, which are earlier steps. The stores come last.

    An input has the number of its argument and of its word, a store those and its step, and a constant its two halves.
    """
    machine = run_function(data, symbol, routine.parameters)
    graph, arguments = machine.graph, [each.name for each in routine.parameters]
    places = {node: place for place, node in enumerate(graph.cone(machine.stored.values()))}
    steps: list[tuple[int, ...]] = []
    for node in places:
        op, args, key = graph.nodes[node]
        if isinstance(key, tuple):
            steps.append((op, arguments.index(key[0]), key[1], 0))
        elif op is Op.CONSTANT:
            steps.append((op, *divmod(graph.constants[node], 1 << 32), 0))
        else:
            steps.append((op, *(places[each] for each in args), 0)[:4])
    stores = [(STORE, arguments.index(name), word, places[node]) for (name, word), node in machine.stored.items()]
    return b"".join(_STEP.pack(*each) for each in (*steps, *stores))
