"""Many key exchanges, in groups that share an inversion."""

from collections.abc import Iterator
from functools import partial

from curvesmith_verify.procedures.elements import encoded, is_unit, is_valid, is_zero
from curvesmith_verify.procedures.formula_summaries import denominator
from curvesmith_verify.procedures.hints.common import filled
from curvesmith_verify.procedures.ladders import clamped_bytes, ladder, lowest_bits, reduced, spell_ladder
from curvesmith_verify.procedures.memory import Ref, each, kept, size
from curvesmith_verify.procedures.notes import Contract, Invariant, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.summaries import cleared, is_accepted
from curvesmith_verify.procedures.syntax import Tree, of_kind
from curvesmith_verify.procedures.terms import Fact, Term, all_of, choose, number_of, term
from curvesmith_verify.procedures.theorems import batches
from curvesmith_verify.procedures.theory import big_endian, whole_of


def _so_far(batch: batches.Batch, now: State, old: State, count: Term, is_unfolded: bool) -> Iterator[Claims]:
    failures = batch.failures(old)
    failures.unfold(*[count] * is_unfolded)
    yield (failures(count) >= 0) & (now.any_fails == number_of(failures(count) > 0))


class _Groups(batches.Batch):
    def loop_0(self, now: State, entry: State, _: State | None) -> Claims:
        self._old, count = entry, choose(now.first < size(now.out), now.first, size(now.out))
        return self.is_done(now, entry, count), _so_far(self, now, entry, count, False)


class Exchanges(_Groups, batches.Exchanges):
    names = batches.Exchanges.names

    def begin(self, now: State) -> None:
        self.t.ghosts["split"] = AFFINE_SPLIT if AFFINE_SPLIT in self.t.splits else None

    def loop_1(self, now: State, entry: State, start: State | None) -> Claims:
        count = now.first + now.i
        return self.is_done(now, self._old, count), _so_far(self, now, self._old, count, bool(start))


AFFINE_SPLIT = "scalar_split_batch"


def _stand_in(peer: Term) -> Term:
    return choose(is_accepted(peer), cleared(peer), 1)


class ReadPeers(Contract):
    names = ("read_peers",)

    def requires(self, v: State) -> Claims:
        return all_of(v.count <= size(each) for each in (v.w.points, v.w.is_refused, v.peers))

    def _are_read(self, v: State, count: Term) -> Iterator[Claims]:
        w, peers = v.w, v.peers
        yield each(
            w.points,
            0,
            count,
            lambda k: (self.t.holds_finite(w.points[k], _stand_in(peers[k])), self.t.is_as_decoded(w.points[k])),
        )
        yield each(w.is_refused, 0, count, lambda k: w.is_refused[k] == number_of(~is_accepted(peers[k])))

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_read(v, old.count)

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_read(now, now.i)


class MultiplyEach(Notes):
    names = ("multiply_each",)

    def begin(self, now: State) -> None:
        self._old = now.w.points

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        t, old, rows = self.t, self._old, now.w.points
        return filled(old, rows, 0, now.i, lambda k: t.holds(rows[k], t.multiple(now.scalars[k], t.tag(old[k]))))

    loop_1 = loop_0


class WriteResults(Contract):
    names = ("write_results",)

    def requires(self, v: State) -> Iterator[Claims]:
        w = v.w
        yield all_of(v.count <= size(each) for each in (w.points, w.is_refused, w.denominators, w.inverses, v.out)) & (
            v.count >= 1
        )
        yield (
            each(w.points, 0, v.count, lambda k: self.t.holds(w.points[k])),
            each(w.is_refused, 0, v.count, lambda k: w.is_refused[k] <= 1),
        )

    def _fails(self, old: State, k: Term) -> Fact:
        return (term(old.w.is_refused[k]) == 1) | ~self.t.is_finite(old.w.points[k])

    def _are_written(self, v: State, old: State, count: Term) -> Claims:
        def holds(k: Term) -> Claims:
            x = self.t.abscissa(self.t.tag(old.w.points[k]))
            return all_of(byte == choose(self._fails(old, k), 0, encoded(x, i)) for i, byte in enumerate(v.out[k]))

        return filled(old.out, v.out, 0, count, holds)

    def _are_marked(self, v: State, old: State, count: Term) -> Claims:
        return filled(
            old.w.is_refused, v.w.is_refused, 0, count, lambda k: v.w.is_refused[k] == number_of(self._fails(old, k))
        )

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_written(v, old, old.count), self._are_marked(v, old, old.count)

    def loop_0(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        t, w, self._old = self.t, now.w, entry

        def is_admitted(k: Term) -> Iterator[Claims]:
            own = entry.w.points[k]
            yield t.holds_finite(w.points[k], choose(t.is_finite(own), t.tag(own), 1))
            yield is_unit(w.denominators[k]) & (w.denominators[k] == denominator("point_denominator", w.points[k]))

        yield self._are_marked(now, entry, now.i), kept(entry.w.points, w.points, lambda k: k < now.i)
        yield (
            each(w.points, 0, now.i, is_admitted),
            each(w.denominators, 0, now.i, lambda k: is_unit(w.denominators[k])),
        )

    def loop_1(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_written(now, self._old, now.i)


class Ladders(_Groups, batches.Ladders):
    names = batches.Ladders.names

    def loop_1(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        """Of the identity, x is 0 and z is 1."""
        x, z = entry.x, entry.z
        yield filled(x, now.x, 0, now.i, lambda k: now.x[k] == choose(is_zero(z[k]), self.t.zero, x[k]))
        yield filled(z, now.z, 0, now.i, lambda k: now.z[k] == choose(is_zero(z[k]), 0, z[k]))

    def loop_2(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        count = now.first + now.i
        yield kept(entry.x, now.x, lambda k: k < now.i)
        yield self.is_done(now, self._old, count), _so_far(self, now, self._old, count, bool(start))


class Fractions(Notes):
    names = ("ladders",)

    def _are_climbed(self, v: State, count: Term) -> Claims:
        def holds(side: int, row: Ref, k: Term) -> Iterator[Claims]:
            yield is_valid(row[k]) & (row[k] == ladder(v.k[k], v.u[k])[side])

        return [each(row, 0, count, partial(holds, side, row)) for side, row in enumerate((v.x, v.z))]

    def invariant(self, loop: Tree) -> Invariant:
        """Only the last loop is there without lanes."""
        invariants: list[Invariant] = [self._in_lanes, self._read, lambda now, *_: self._are_climbed(now, now.i)]
        return invariants[int(loop[1]) - len(of_kind(self.function.body or (), "for", "while"))]

    def measure_0(self, now: State) -> Term:
        return term(now.count - now.done)

    def _in_lanes(self, now: State, _: State, __: State | None) -> Claims:
        return now.done <= now.count, self._are_climbed(now, now.done)

    def _read(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        def holds(k: Term) -> Iterator[Claims]:
            spell_ladder(self.t, now.k[k], now.u[k])
            yield is_valid(now.x[k]) & (now.x[k] == reduced(whole_of(lowest_bits(self.t, now.u[k]), 8)))
            yield big_endian(now.clamped[k]) == whole_of(clamped_bytes(self.t, now.k[k]), 8)

        yield filled(entry.x, now.x, now.done, now.i, holds)


class AreZero(Notes):
    names = ("are_zero",)

    def loop_0(self, now: State, _: State, __: State | None) -> Iterator[Claims]:
        are_zero = all_of((now.i <= k) | (byte == 0) for k, byte in enumerate(now.data))
        yield (now.bits <= now.i * 255) & (now.bits == 0).iff(are_zero)
