"""The tables of odd multiples."""

from collections.abc import Callable, Iterator
from functools import partial

from curvesmith_verify.procedures.elements import ONE, is_unit
from curvesmith_verify.procedures.hints.common import filled
from curvesmith_verify.procedures.memory import Ref, each, kept, size
from curvesmith_verify.procedures.notes import Contract, Invariant, Notes, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.syntax import Tree
from curvesmith_verify.procedures.terms import Term
from curvesmith_verify.procedures.theorems import multiples
from curvesmith_verify.procedures.theory import Theory, odd_multiple


def frame_in_use(t: Theory, frame: Term | None) -> Term:
    assert t.library.group
    return frame if frame is not None and "point_add_in_frame" in t.library.group.formulas else ONE


def _of_seed(t: Theory, seeds: Ref, entries: int, k: Term) -> Term:
    return odd_multiple(k % entries, t.tag(seeds[k - k % entries]), entries)


class ImageTables(Contract):
    names, fixed = ("image_tables",), ("entries", "dimension")

    def requires(self, v: State) -> Iterator[Claims]:
        t, entries = self.t, int(v.entries)
        own = v.count * entries
        yield (v.count >= 1) & (size(v.tables) >= own * v.dimension) & (size(v.work) >= own * t.hints["work_tables"])
        yield each(v.work, 0, own, lambda k: when(k % entries == 0, t.holds_finite(v.work[k])))

    def _is_table(self, v: State, old: State, image: int, k: Term, rows: str = "tables") -> Claims:
        t, entries = self.t, int(old.entries)
        tag = _of_seed(t, old.work, entries, k) * t.eigenvalues[image]
        return t.holds_finite(getattr(v, rows)[old.count * entries * image + k], tag, frame_in_use(t, v.frame))

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        own = old.count * old.entries
        yield is_unit(frame_in_use(self.t, v.frame))
        for image in range(old.dimension):
            yield each(v.tables[own * image :], 0, own, partial(self._is_table, v, old, image))

    def begin(self, now: State) -> None:
        self._old = now

    def invariant(self, loop: Tree) -> Invariant:
        """There is a loop for each later image."""
        image = loop[1] + 1
        return partial(self._seeds if image < self.t.hints["summed_tables"] else self._maps, image)

    def _seeds(self, image: int, now: State, entry: State, _: State | None) -> Claims:
        t, first, entries = self.t, now.size * image, int(now.entries)

        def holds(k: Term) -> Claims:
            return when(
                k % entries == 0, t.holds_finite(now.work[k], t.tag(self._old.work[k - first]) * t.eigenvalues[image])
            )

        return filled(entry.work, now.work, first, first + now.i, holds)

    def _maps(self, image: int, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        first = now.size * image
        for rows in ("tables", "work")[: 1 + (image < self.t.hints["work_tables"])]:
            holds = partial(self._is_table, now, self._old, image, rows=rows)
            yield each(getattr(now, rows)[first:], 0, now.i, holds)
            yield kept(getattr(entry, rows), getattr(now, rows), lambda k: (k >= first) & (k < first + now.i))


class OddMultiples(Notes):
    names = ("odd_multiples",)

    def begin(self, now: State) -> None:
        self._tag: Callable[[Term], Term] = partial(_of_seed, self.t, now.work, int(now.entries))

    def loop_0(self, now: State, entry: State, _: State | None) -> Claims:
        t, work = self.t, now.work
        if not t.is_jacobian:
            return filled(
                entry.work, work, 0, now.first, lambda k: t.holds_finite(work[k], self._tag(k)), int(now.entries)
            )

        def holds(k: Term) -> Iterator[Claims]:
            ratio = now.tables[k].x
            yield t.has_members(work[k], self._tag(k)), ~t.vanishes(self._tag(k))
            yield when(k > 0, is_unit(ratio) & (ratio == t.scale(work[k]) - t.scale(work[k - 1])))

        return filled(entry.work, work, 0, now.first, holds, int(now.entries)), when(
            now.first > 0, t.holds(work[now.first - 1])
        )

    def loop_2(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        t = self.t
        yield is_unit(now.factor) & (now.factor == now.frame - t.scale(now.work[now.i - 1]))
        yield filled(
            entry.tables, now.tables, now.i, now.size, lambda k: t.holds(now.tables[k], self._tag(k), now.frame)
        )


class EntriesFromPoints(Notes):
    names = ("entries_from_points",)

    def loop_0(self, now: State, entry: State, _: State | None) -> Claims:
        return filled(entry.r, now.r, 0, now.i, lambda k: self.t.holds(now.r[k], self.t.tag(now.points[k])))


class Preparation(multiples.Preparation):
    names = multiples.Preparation.names

    def invariant(self, loop: Tree) -> Invariant | None:
        return self._tables if loop[1] == 2 else None

    def _tables(self, now: State, entry: State, _: State | None) -> Claims:
        t, rows = self.t, now.multiples
        entries = int(size(rows)) // len(multiples.table_factors(t))
        return filled(
            entry.multiples,
            rows,
            0,
            now.first,
            lambda k: t.holds_finite(rows[k], _of_seed(t, entry.multiples, entries, k)),
        )
