"""Works out a different linear combination in each lane."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from operator import and_

from curvesmith.lanes.arithmetic import MOST_SPAN, LimbArithmetic, Number
from curvesmith.lanes.builder import Builder, Vector

Term = tuple[Number, int, int]
"""A number, a lane of it, and a coefficient."""
_Column = dict[int, tuple[int, int]]  # for some lanes of the result: the lane that it takes, and its coefficient
_Terms = Mapping[int, Sequence[tuple[int, int]]]
_SMALL_ROOM = 8  # since small coefficients add up
_COLUMN_COST, _SCALED_COLUMN_COST = 2, 3  # operations: a shuffle, perhaps a product, and a sum


def mixed(f: LimbArithmetic, sums: Mapping[int, Sequence[Term]], constants: Mapping[int, int]) -> Number:
    """Each lane of `sums` gets that sum and its constant. The other lanes get whatever costs least."""
    b, limbs, by_source = f.b, f.limbs, defaultdict[Number, dict[int, list[tuple[int, int]]]](dict)
    large = {
        lane: [abs(c) for _, _, c in terms if abs(c) > _SMALL_ROOM * limbs.small_max] for lane, terms in sums.items()
    }
    if any(large.values()) and not limbs.is_montgomery:
        return _in_two_parts(f, sums, constants, {lane: min(x) for lane, x in large.items() if x})
    if _span(sums) > MOST_SPAN:
        sums = {lane: [(f.fitted(x, limbs.carried), i, c) for x, i, c in terms] for lane, terms in sums.items()}
    if _span(sums) > MOST_SPAN:
        return _in_two_parts(f, sums, constants, dict.fromkeys(sums, limbs.small_max // _SMALL_ROOM))
    for lane, terms in sums.items():
        for source, index, c in sorted(terms, key=lambda term: (term[1] != lane, term[1] != lane ^ 1, -term[2])):
            by_source[source].setdefault(lane, []).append((index, c))
    parts = [(1, f.constant([constants.get(lane, 0) for lane in range(b.lanes)]))]
    for source, lanes in by_source.items():
        for column in _columns(lanes):
            sign = -1 if all(c < 0 for _, c in column.values()) else 1
            parts.append((sign, tuple(_moved(b, limb, column, sign, sums.keys()) for limb in source)))
    return f.linear(parts)


def _in_two_parts(
    f: LimbArithmetic, sums: Mapping[int, Sequence[Term]], constants: Mapping[int, int], units: Mapping[int, int]
) -> Number:
    """A coefficient is so many of its lane's unit, and a rest."""
    many, rests = dict[int, list[Term]](), {**sums}
    for lane, unit in units.items():
        parts = [(x, i, c, (c + unit // 2) // unit) for x, i, c in sums[lane]]
        many[lane] = [(x, i, k) for x, i, _, k in parts if k]
        rests[lane] = [(x, i, c - k * unit) for x, i, c, k in parts if c != k * unit]
    inner, is_large = mixed(f, many, {}), max(units.values()) > f.limbs.small_max
    if is_large:
        inner = f.enlarged(inner, [units.get(lane, 0) for lane in range(f.b.lanes)])
    for lane, unit in units.items():
        rests[lane] = [*rests[lane], (inner, lane, 1 if is_large else unit)]
    return mixed(f, rests, constants)


def _span(sums: Mapping[int, Sequence[Term]]) -> int:
    """A lane that is not used may get up to twice each source."""
    spans = {x: max(limb.span for limb in x) for terms in sums.values() for x, _, _ in terms}
    return max([2 * sum(spans.values()), *(sum(abs(c) * spans[x] for x, _, c in terms) for terms in sums.values())])


def _columns(lanes: _Terms) -> list[_Column]:
    """A column takes up to one term for each lane. The terms that need no shuffle may have one of their own."""
    staying = {lane: x for lane, terms in lanes.items() for x in terms if x[0] == lane}
    moving = {lane: [x for x in terms if x is not staying.get(lane)] for lane, terms in lanes.items()}
    return min([*filter(None, [staying]), *_by_sign(moving)], [*_by_sign(lanes)], key=_work)


def _work(columns: Sequence[_Column]) -> tuple[int, int]:
    """Its operations, and how many columns are both shuffled and scaled."""
    is_moved = [any(lane != index for lane, (index, _) in each.items()) for each in columns]
    is_scaled = [{c for _, c in each.values()} not in ({1}, {-1}) for each in columns]
    return len(columns) + sum(is_moved) + sum(is_scaled), sum(map(and_, is_moved, is_scaled))


def _by_sign(lanes: _Terms) -> Iterator[_Column]:
    """Some only add, some only subtract, and the rest are scaled."""
    counts = [(len(x), *(sum(c == sign for _, c in x) for sign in (1, -1))) for x in lanes.values()]

    def scaled(plus: int, minus: int) -> int:
        return max(size - min(plus, ones) - min(minus, others) for size, ones, others in counts)

    most = range(1 + max(size for size, _, _ in counts))
    plus, minus = min(
        product(most, most), key=lambda x: (_COLUMN_COST * sum(x) + _SCALED_COLUMN_COST * scaled(*x), scaled(*x))
    )
    waiting = {lane: [*terms] for lane, terms in lanes.items()}
    for kind in (*[1] * plus, *[-1] * minus, *[None] * scaled(plus, minus)):
        firsts = ((lane, next((x for x in terms if kind in (None, x[1])), None)) for lane, terms in waiting.items())
        column = {lane: term for lane, term in firsts if term}
        for lane, term in column.items():
            waiting[lane].remove(term)
        yield column


def _moved(b: Builder, source: Vector, column: _Column, sign: int, used: Collection[int]) -> Vector:
    """A lane that takes no term gets 0, unless it is not used and nothing moves."""
    lanes = range(b.lanes)
    is_in_place = all(column[i][0] == i if i in column else source.intervals[i] == (0, 0) for i in used)
    term = (
        source if is_in_place else b.pick(source, b.zero, [column[i][0] if i in column else b.lanes + i for i in lanes])
    )
    factors = {lane: sign * c for lane, (_, c) in column.items()}
    spare = 2 if set(factors.values()) == {2} else 1
    return b.scale(term, [factors.get(i, spare) for i in lanes])
