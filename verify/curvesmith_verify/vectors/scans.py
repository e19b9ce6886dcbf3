"""Proves that the machine code of a scan on vectors gives the indexed entry."""

from curvesmith.ir.lanes import LaneRoutine
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.smt.verdict import require
from curvesmith_verify.vectors.avx512 import run_function
from curvesmith_verify.vectors.routines import integers_of, specialised


def prove_lane_scan(data: bytes, symbol: str | Body, routine: LaneRoutine) -> None:
    """The index is a symbol while the code runs, so no access can depend on it."""
    machine, (result, table, index) = run_function(data, symbol, routine.parameters), routine.parameters
    assert result.storage
    size, source = len(result.storage.maxima), machine.graph
    for call in range(routine.calls):
        # Any word belongs to a lone call. Otherwise the places say whose it is.
        offsets = [*range(size)] if routine.calls == 1 else [x for y in integers_of([result], call) for _, x in y.slots]
        require(all((result.name, each) in machine.stored for each in offsets), "it leaves a word of its result unset")
        roots = [machine.stored[result.name, each] for each in offsets]
        share = routine.lanes // routine.calls if routine.calls > 1 else 1
        own = range(call * share, (call + 1) * share)  # Each of a call's lanes has its index.
        for entry in range(table.count):
            graph, found = specialised(source, roots, {source.input((index.name, each)): entry for each in own})
            wanted = [graph.input((table.name, entry * size + each)) for each in offsets]
            require(found == wanted, f"it does not give entry {entry} of {table.count}")
