"""Works out a different linear combination in each lane."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from curvesmith.lanes.arithmetic import MOST_SPAN, LimbArithmetic, Number
from curvesmith.lanes.builder import Builder, Vector
from curvesmith.lanes.shuffles import gathered

Term = tuple[Number, int, int]
"""A number, a lane of it, and a coefficient."""
_Column = dict[int, tuple[int, int]]  # for some lanes of the result: the lane that it takes, and its coefficient


def mixed(f: LimbArithmetic, sums: Mapping[int, Sequence[Term]], constants: Mapping[int, int]) -> Number:
    """Each lane of `sums` gets that sum and its constant. The other lanes get whatever costs least."""
    b, total, filled = f.b, f.linear([]), set[int]()
    if max((_span(terms) for terms in sums.values()), default=0) > MOST_SPAN:
        sums = {lane: [(f.fitted(x, f.limbs.carried), i, c) for x, i, c in terms] for lane, terms in sums.items()}
    for source, column in _columns(sums):
        spare = set(range(b.lanes)) - sums.keys()
        total = tuple(_added(b, x, y, column, filled, spare) for x, y in zip(total, source, strict=True))
        filled |= column.keys()
    return tuple(map(b.add, total, f.constant([constants.get(lane, 0) for lane in range(b.lanes)])))


def _span(terms: Sequence[Term]) -> int:
    return sum(abs(c) * max(limb.span for limb in x) for x, _, c in terms)


def _columns(sums: Mapping[int, Sequence[Term]]) -> list[tuple[Number, _Column]]:
    """A column takes one term of each lane from one number. The first needs no shuffle, if that can be."""
    by_source: dict[Number, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for lane, terms in sums.items():
        for source, index, c in sorted(terms, key=lambda term: (term[1] != lane, term[1] != lane ^ 1, -term[2])):
            by_source[source][lane].append((index, c))
    columns = [
        (source, {lane: term for lane, term in zip(lanes, row, strict=True) if term})
        for source, lanes in by_source.items()
        for row in zip_longest(*lanes.values())
    ]
    return sorted(columns, key=lambda each: any(c < 0 for _, c in each[1].values()))


def _added(b: Builder, total: Vector, source: Vector, column: _Column, filled: set[int], spare: set[int]) -> Vector:
    lanes, coefficients = range(b.lanes), {c for _, c in column.values()}
    is_whole = len(column) + len(spare) == b.lanes
    if coefficients == {1} and filled.isdisjoint(column) and not is_whole:
        return b.pick(total, source, [b.lanes + column[i][0] if i in column else i for i in lanes])
    # Within a pair of lanes a shuffle is quicker, so a lane that takes nothing follows its neighbour.
    follows = {i: column[i ^ 1][0] ^ 1 for i in lanes if i ^ 1 in column and column[i ^ 1][0] >> 1 == i >> 1}
    term = gathered(b, [(source, column[i][0] if i in column else follows.get(i, i)) for i in lanes])
    if coefficients <= {1, -1}:
        plus, minus = ({i for i, (_, c) in column.items() if c == sign} for sign in (1, -1))
        total = b.add(total, term, None if is_whole and not minus else plus)
        return b.sub(total, term, None if is_whole and not plus else minus)
    if all(c > 0 and c.bit_count() == 1 for c in coefficients):
        return b.add(total, b.scale(term, [column.get(i, (0, 1))[1] for i in lanes]), None if is_whole else column)
    return b.add(total, b.scale(term, [column.get(i, (0, 0))[1] for i in lanes]))
