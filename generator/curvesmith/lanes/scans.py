"""Looks up an entry of a table without an access that depends on the index."""

from curvesmith.ir.lanes import Code, Kind, LaneParameter, LaneRoutine, Storage
from curvesmith.lanes.builder import WORD, Builder


def scan(entry: Storage, count: int, lanes: int, calls: int) -> LaneRoutine:
    """With several calls, each lane has a table and an index of its own."""
    b, size, anything = Builder(lanes), len(entry.maxima), [WORD - 1] * lanes
    if calls > 1:
        index = b.load("index", 0, [count - 1] * lanes)
        given = LaneParameter("index", Kind.DATA, Storage("word", (WORD - 1,)), count=lanes)
    else:
        index, given = b.bitwise(Code.SPREAD, parameter="index"), LaneParameter("index", Kind.INDEX)
    totals = dict.fromkeys(range(0, size, lanes), b.zero)
    for number in range(count):
        b.note = f"Entry {number}."
        is_it = b.bitwise(Code.EQUAL, index, b.constant(number))
        for offset, so_far in totals.items():
            words = b.load("table", number * size + offset, anything)
            totals[offset] = (
                b.bitwise(Code.GATHER_IF, so_far, is_it, words) if number else b.bitwise(Code.AND, is_it, words)
            )
    for offset, found in totals.items():
        b.store("r", offset, found)
    parameters = (
        LaneParameter("r", Kind.DATA, entry, True),
        LaneParameter("table", Kind.DATA, entry, count=count),
        given,
    )
    summary = f"r = table[index]{', lane by lane' * (calls > 1)}. Reads all {count} entries."
    return LaneRoutine(f"{entry.name}_lookup", summary, lanes, calls, parameters, b.finish())
