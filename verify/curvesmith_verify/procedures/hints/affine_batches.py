"""Many multiplications whose tables, and sums of pairs of entries, are built in affine coordinates."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from curvesmith_verify.procedures.elements import gap, is_unit, twice
from curvesmith_verify.procedures.hints.batches import AFFINE_SPLIT
from curvesmith_verify.procedures.hints.common import filled
from curvesmith_verify.procedures.hints.windows import Window, Windows
from curvesmith_verify.procedures.memory import Ref, each, kept, size
from curvesmith_verify.procedures.notes import Contract, Invariant, Notes, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.sums import by_cases
from curvesmith_verify.procedures.syntax import Tree, of_kind
from curvesmith_verify.procedures.terms import FALSE, ZERO, Term, choose, chosen, term
from curvesmith_verify.procedures.theory import Theory, big_endian, negated, odd_multiple, split_value


class _Method(Windows):
    def __init__(self, t: Theory) -> None:
        super().__init__(t, AFFINE_SPLIT, t.hints["batch_window"], t.hints["batch_complete"])
        self.entries, self.pair, self.each = 1 << self.width - 1, min(2, self.images), self.windows * self.images

    def addend(self, whole: Term, tag: Term, window: Term, image: int) -> Term:
        return self.digit(self.t.rows(AFFINE_SPLIT, whole)[image], window) * (tag * self.t.eigenvalues[image])

    def are_tables(self, tables: Ref, count: Term, seed: Callable[[Term], Term], known: int) -> Claims:
        """Their first so many entries."""

        def holds(k: Term) -> Claims:
            return when(
                k % self.entries < known,
                self.t.holds(tables[k], odd_multiple(k % self.entries, seed(k // self.entries), self.entries)),
            )

        return each(tables, 0, count * self.entries, holds, self.entries)


def _is_fetched(t: Theory, source: Ref, k: Term, tag: Term) -> Claims:
    return t.holds(source.addends[k]), negated(source.negate[k], t.tag(source.addends[k])) == tag


class BuildTables(Contract):
    names = ("build_tables",)

    def requires(self, v: State) -> Iterator[Claims]:
        t, w, entries = self.t, v.w, _Method(self.t).entries
        yield (
            (v.count >= 1)
            & (size(w.points) >= v.count)
            & (size(v.m.centres) >= v.count)
            & (size(v.m.tables) >= v.count * entries)
        )
        yield [size(row) >= v.count * max(1, entries // 4) for row in (w.denominators, w.inverses)]
        yield each(w.points, 0, v.count, lambda k: (t.holds_finite(w.points[k]), t.is_as_decoded(w.points[k])))

    def ensures(self, v: State, old: State) -> Claims:
        method = _Method(self.t)
        return method.are_tables(v.m.tables, old.count, lambda k: self.t.tag(old.w.points[k]), method.entries)

    def begin(self, now: State) -> None:
        self._points, self.t.ghosts["seed"] = now.w.points, self._seed

    def _seed(self, k: Term) -> Term:
        return self.t.tag(self._points[k])

    def invariant(self, loop: Tree) -> Invariant | None:
        """The first loop is left out where the points need an inversion."""
        loops = len(of_kind(self.function.body or (), "for", "while"))
        invariants: list[Invariant | None] = [partial(self._centres, 1), self._firsts, partial(self._centres, 3), None]
        return invariants[int(loop[1]) - loops]

    def _centres(self, factor: int, now: State, _: State, __: State | None) -> Claims:
        return each(now.m.centres, 0, now.i, lambda k: self.t.holds(now.m.centres[k], self._seed(k) * factor))

    def _firsts(self, now: State, _: State, __: State | None) -> Claims:
        return _Method(self.t).are_tables(now.m.tables, now.i, self._seed, 1)


class DoubleCentres(Contract):
    names = ("double_centres",)

    def requires(self, v: State) -> Iterator[Claims]:
        yield [v.count.within(1, size(row)) for row in (v.m.centres, v.w.denominators, v.w.inverses)]
        yield each(v.m.centres, 0, v.count, lambda k: self.t.holds(v.m.centres[k]))

    def _are_doubled(self, v: State, old: State, count: Term) -> Claims:
        return filled(
            old.m.centres,
            v.m.centres,
            0,
            count,
            lambda k: self.t.holds(v.m.centres[k], self.t.tag(old.m.centres[k]) * 2),
        )

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_doubled(v, old, old.count)

    def loop_0(self, now: State, _: State, start: State | None) -> Claims:
        rows = now.w.denominators
        if start:
            self.t.have_slope(now.m.centres[start.i])
        return each(rows, 0, now.i, lambda k: is_unit(rows[k]) & (rows[k] == twice(now.m.centres[k].y)))

    def loop_1(self, now: State, entry: State, _: State | None) -> Claims:
        return self._are_doubled(now, entry, now.i)


class SpreadAll(Contract):
    names, fixed = ("spread_all",), ("middle", "reach")

    def _known(self, v: State) -> int:
        return max(1, int(v.middle - v.reach))

    def requires(self, v: State) -> Iterator[Claims]:
        method, seed, centres = _Method(self.t), self.t.ghost("seed"), v.m.centres
        yield v.count.within(1, size(centres)) & (size(v.m.tables) >= v.count * method.entries)
        yield [size(row) >= v.count * v.reach for row in (v.w.denominators, v.w.inverses)]
        yield each(centres, 0, v.count, lambda k: self.t.holds(centres[k], seed(k) * v.middle * 2))
        yield method.are_tables(v.m.tables, v.count, seed, self._known(v))

    def ensures(self, v: State, old: State) -> Claims:
        return _Method(self.t).are_tables(v.m.tables, old.count, self.t.ghost("seed"), int(old.middle + old.reach))

    def loop_0(self, now: State, _: State, start: State | None) -> Claims:
        t, rows, reach, entries = self.t, now.w.denominators, int(now.reach), _Method(self.t).entries

        def operands(k: Term) -> tuple[Ref, Ref]:
            return now.m.centres[k // reach], now.m.tables[k // reach * entries + k % reach]

        for j in range(reach) if start else ():
            t.have_slope(*operands((now.i - 1) * reach + j))
            t.session.mention(
                *(t.vanishes(t.ghost("seed")(now.i - 1) * (now.middle * 2 + x * (2 * j + 1))) for x in (1, -1))
            )
        return each(
            rows,
            0,
            now.i * reach,
            lambda k: is_unit(rows[k]) & (rows[k] == gap(operands(k)[1].x, operands(k)[0].x)),
            reach,
        )

    def loop_2(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        method = _Method(self.t)
        yield method.are_tables(now.m.tables, now.i, self.t.ghost("seed"), int(now.middle + now.reach))
        yield kept(entry.m.tables, now.m.tables, lambda k: k < now.i * method.entries)


class WindowOf(Window):
    names = ("window_of",)

    def method(self) -> Windows:
        return _Method(self.t)


class FetchOdd(Contract):
    names = ("fetch_odd",)

    def requires(self, v: State) -> Iterator[Claims]:
        method = _Method(self.t)
        yield WindowOf(self.t, self.function).requires(v), size(v.table) >= method.entries
        yield [self.t.holds(v.table[i], self.t.tag(v.table[0]) * (2 * i + 1)) for i in range(method.entries)]

    def ensures(self, v: State, old: State) -> Claims:
        method = _Method(self.t)
        return self.t.holds(v.r), negated(v.returned, self.t.tag(v.r)) == method.digit(
            method.row(old.row), old.window
        ) * self.t.tag(old.table[0])

    def finish(self, now: State, old: State) -> None:
        t, method = self.t, _Method(self.t)

        def holds(bits: Term) -> Claims:
            return negated(now.returned, t.tag(now.r)) == ((1 << method.width) - 1 - bits * 2) * t.tag(old.table[0])

        by_cases(self.session, now.m, range(2 * method.entries), holds)


class FetchAll(Contract):
    names = ("fetch_all",)

    def requires(self, v: State) -> Iterator[Claims]:
        t, method, m = self.t, _Method(self.t), v.m
        first = v.number * method.entries
        yield [size(row) >= (v.place + 1) * method.each for row in (m.addends, m.negate)]
        yield (size(m.tables) >= first + method.entries) & (size(m.mapped) >= (method.images - 1) * method.entries)
        yield [t.holds(m.tables[first + i], t.tag(m.tables[first]) * (2 * i + 1)) for i in range(method.entries)]

    def _are_fetched(self, v: State, old: State, windows: Term) -> Iterator[Claims]:
        t, method, m = self.t, _Method(self.t), v.m
        first, tag, whole = old.place * method.each, t.tag(old.m.tables[old.number * method.entries]), big_endian(old.k)

        def holds(k: Term) -> Claims:
            window = (k - first) // method.images
            return _is_fetched(
                t, m, k, chosen(k % method.images, range(method.images), partial(method.addend, whole, tag, window))
            )

        yield filled(old.m.addends, m.addends, first, end := first + windows * method.images, holds, method.images)
        yield kept(old.m.negate, m.negate, lambda k: (k >= first) & (k < end))

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_fetched(v, old, term(_Method(self.t).windows))

    def invariant(self, loop: Tree) -> Invariant | None:
        return (lambda now, entry, _: self._are_fetched(now, entry, now.window)) if loop[2] == "window" else None


class SumPairs(Contract):
    names = ("sum_pairs",)

    def requires(self, v: State) -> Iterator[Claims]:
        t, rows = self.t, v.m.addends

        def holds(k: Term) -> Claims:
            if (is_first := k % 2 == 0) is FALSE:
                return ()
            t.ghosts.get("pair", lambda _: None)(k)
            a, b = rows[k], rows[k + 1]
            return when(
                is_first, [t.holds(a), t.holds(b), ~t.vanishes(t.tag(a) + t.tag(b)), ~t.vanishes(t.tag(a) - t.tag(b))]
            )

        yield [v.count.within(1, size(row)) for row in (v.w.denominators, v.w.inverses)]
        yield [size(row) >= v.count * 2 for row in (rows, v.m.negate)]
        yield each(rows, 0, v.count * 2, holds, _Method(t).images)

    def _are_summed(self, v: State, old: State, count: Term) -> Claims:
        def holds(k: Term) -> Claims:
            parts = (negated(old.m.negate[each], self.t.tag(old.m.addends[each])) for each in (k, k + 1))
            return when(k % 2 == 0, _is_fetched(self.t, v.m, k, sum(parts, ZERO)))

        return filled(old.m.addends, v.m.addends, 0, count * 2, holds, 2)

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_summed(v, old, old.count)

    def loop_0(self, now: State, _: State, start: State | None) -> Claims:
        rows, addends = now.w.denominators, now.m.addends
        if start:
            self.t.have_slope(addends[start.i * 2], addends[start.i * 2 + 1])
        return each(
            rows, 0, now.i, lambda k: is_unit(rows[k]) & (rows[k] == gap(addends[k * 2 + 1].x, addends[k * 2].x))
        )

    def loop_1(self, now: State, entry: State, _: State | None) -> Claims:
        return self._are_summed(now, entry, now.i)


class SumWindows(Contract):
    """Of the ghosts `scalar` and `point`."""

    names = ("sum_windows",)

    def _given(self) -> tuple[_Method, Term, Term]:
        return _Method(self.t), self.t.ghost("scalar")(), self.t.ghost("point")()

    def requires(self, v: State) -> Iterator[Claims]:
        (method, whole, tag), source = self._given(), v.source

        def of_pair(window: Term, first: int) -> Term:
            return sum((method.addend(whole, tag, window, first + i) for i in range(method.pair)), ZERO)

        def holds(k: Term) -> Claims:
            own = (
                when(k % method.images == first, _is_fetched(self.t, source, k, of_pair(k // method.images, first)))
                for first in range(0, method.images, method.pair)
            )
            return [*own]

        yield [size(row) >= method.each for row in (source.addends, source.negate)], ~self.t.vanishes(tag)
        yield each(source.addends, 0, method.each, holds, method.images)

    def ensures(self, v: State, old: State) -> Claims:
        _, whole, tag = self._given()
        return self.t.holds(v.total, split_value(AFFINE_SPLIT, whole) * tag)

    def loop_0(self, now: State, entry: State, start: State | None) -> Claims:
        t, (method, whole, tag) = self.t, self._given()
        rows = t.rows(AFFINE_SPLIT, whole)
        if start or now is entry:
            _spell_window(t, now.window)
        return t.holds(now.total, t.combined([method.high(row, now.window) for row in rows]) * tag)


def _spell_window(t: Theory, window: Term) -> tuple[list[Term], list[Term]]:
    """Returns what the windows above it spell once they are doubled, and its digits."""
    method, tag = _Method(t), t.ghost("point")()
    rows = t.rows(AFFINE_SPLIT, t.ghost("scalar")())

    def holds(own: Term) -> Iterator[Claims]:
        for row, bound in zip(rows, method.contract.bounds, strict=True):
            high, most = method.high(row, own), (bound >> method.complete * method.width) + 1
            yield high == method.high(row, own + 1) * (1 << method.width) + method.digit(row, own)
            yield (own < method.complete) | high.within(-most, most)
            yield (own + 1 == method.windows) | (method.high(row, own + 1) != 0)

    if window.value is None and t.ghosts.get("spelt") is not window:
        by_cases(t.session, window, range(method.windows), holds)
    t.ghosts["spelt"] = window
    above, digits = (
        [method.high(row, window + 1) * (1 << method.width) for row in rows],
        [method.digit(row, window) for row in rows],
    )
    t.session.mention(t.combined([x + y for x, y in zip(above, digits, strict=True)]) * tag)
    return above, digits


class AddWindow(Notes):
    names = ("add_window",)

    def before_point_add_entry(self, now: State) -> None:
        """The last pair is added first."""
        t, method = self.t, _Method(self.t)
        (above, digits), end = _spell_window(t, now.window), method.images - int(now.t) * method.pair
        for sign in (0, 1, -1):
            factors = [1 if i >= end else sign * (i >= end - method.pair) for i in range(method.images)]
            t.is_no_relation(
                [x + y * factor for x, y, factor in zip(above, digits, factors, strict=True)],
                method.radii,
                t.ghost("point")(),
            )


class MultiplyAll(Contract):
    names = ("multiply_all",)

    def requires(self, v: State) -> Iterator[Claims]:
        method, m = _Method(self.t), v.m
        chunk = choose(v.count < self.t.hints["batch_chunk"], v.count, self.t.hints["batch_chunk"])
        yield BuildTables(self.t, self.function).requires(v), size(v.scalars) >= v.count
        yield [size(row) >= chunk * method.each for row in (m.addends, m.negate)]
        yield [size(row) >= chunk * (method.each // method.pair) for row in (v.w.denominators, v.w.inverses)]
        yield size(m.mapped) >= (method.images - 1) * method.entries

    def _are_multiplied(self, v: State, old: State, count: Term) -> Claims:
        t, rows = self.t, v.w.points
        return each(rows, 0, count, lambda k: t.holds(rows[k], t.multiple(old.scalars[k], t.tag(old.w.points[k]))))

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_multiplied(v, old, old.count)

    def begin(self, now: State) -> None:
        self._old, self.t.ghosts["split"] = now, AFFINE_SPLIT

    def _job(self, number: Term) -> tuple[Term, Term]:
        return big_endian(self._old.scalars[number]), self.t.tag(self._old.w.points[number])

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_multiplied(now, self._old, choose(now.first < now.count, now.first, now.count))

    def loop_1(self, now: State, _: State, __: State | None) -> Claims:
        t, method = self.t, _Method(self.t)

        def holds(k: Term) -> Claims:
            place, window = divmod(k // method.images, method.windows)
            addend = partial(method.addend, *self._job(now.first + place), window)
            return _is_fetched(t, now.m, k, chosen(k % method.images, range(method.images), addend))

        return each(now.m.addends, 0, now.i * method.each, holds, method.images)

    def before_sum_pairs(self, now: State) -> None:
        t, method = self.t, _Method(self.t)

        def differ(k: Term) -> None:
            (place, window), first = divmod(k // method.images, method.windows), (k % method.images).value
            whole, tag = self._job(now.first + place)
            digits = [method.digit(row, window) for row in t.rows(AFFINE_SPLIT, whole)]
            for a, b in product((1, -1), repeat=2) if first is not None else ():
                vector = [digit * {first: a, (first or 0) + 1: b}.get(i, 0) for i, digit in enumerate(digits)]
                t.is_no_relation(vector, [2 << method.width] * method.images, tag)

        t.ghosts["pair"] = differ

    def loop_2(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_multiplied(now, self._old, now.first + now.i)

    def before_sum_windows(self, now: State) -> None:
        whole, tag = self._job(now.first + now.i)
        self.t.ghosts |= {"scalar": lambda: whole, "point": lambda: tag}
