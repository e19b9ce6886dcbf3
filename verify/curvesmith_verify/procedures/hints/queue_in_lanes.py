"""The queue of the buckets, with an addition in each lane. The groups are added from the last to the first."""

from collections.abc import Iterator

from curvesmith_verify.procedures.elements import gap, is_unit, is_valid, is_zero
from curvesmith_verify.procedures.hints.buckets import Buckets
from curvesmith_verify.procedures.hints.lanes import least
from curvesmith_verify.procedures.memory import Ref, each, lane_of, same, size
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.terms import Term, term


class Gather(Contract):
    names = ("lanes_gather",)

    def requires(self, v: State) -> Iterator[Claims]:
        yield v.count.within(1, size(v.queue)), [size(row) == self.t.calls for row in (v.p, v.q)]
        yield each(v.queue, 0, v.count, lambda k: [x < size(v.plains) for x in (v.queue[k].bucket, v.queue[k].addend)])

    def _are_gathered(self, v: State, count: Term) -> Iterator[Claims]:
        yield each(v.p, 0, count, lambda k: same(v.p[k], v.plains[v.queue[least(k, v.count - 1)].bucket]))
        yield each(v.q, 0, count, lambda k: same(v.q[k], v.plains[v.queue[least(k, v.count - 1)].addend]))

    def ensures(self, v: State, old: State) -> Claims:
        return self._are_gathered(v, term(self.t.calls))

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_gathered(now, now.lane)


class AddQueue(Notes):
    names = ("lanes_add_queue",)

    def begin(self, now: State) -> None:
        self._old = self._buckets(now)

    def _buckets(self, v: State) -> Buckets:
        return Buckets(self.t, Ref(self.t.ghosts["buckets"], v.snapshot), term(0))

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        b, before = self._old.b, now.m.before

        def holds(k: Term) -> Claims:
            item = b.queue[least(k * self.t.calls + lane_of(now.snapshot), now.count - 1)]
            own, after = gap(b.plains[item.addend].x, b.plains[item.bucket].x), before[k + 1]
            return after == before[k] + own, is_valid(before[k]), is_zero(after).iff(is_zero(before[k]) | is_zero(own))

        return each(before, 0, now.group, holds), is_valid(before[now.group])

    def loop_1(self, *_: State | None) -> Claims:
        """It only prefetches."""
        return ()

    def _wait(self, v: State, end: Term, low: Term, high: Term) -> Iterator[Claims]:
        """The additions before `end` are yet to be made, and those from `low` to `high`."""
        own, old = self._buckets(v), self._old

        def waits(k: Term) -> Claims:
            bucket = old.b.queue[k].bucket
            is_kept = same(own.b.plains[bucket], old.b.plains[bucket]) & (own.b.states[bucket] == old.b.states[bucket])
            return when((k < end) | ((k >= low) & (k < high)), is_kept)

        yield own.is_sound(), own.keeps_others(old.b), each(old.b.queue, 0, v.count, waits)
        yield own.total + old.waiting(end) + old.waiting.between(low, high) == old.total + old.waiting(v.count)

    def loop_2(self, now: State, _: State, __: State | None) -> Iterator[Claims]:
        before = now.m.before[now.group]
        yield is_unit(before) & is_valid(now.inverse) & (now.inverse == -before)
        yield self._wait(now, least(now.group * self.t.calls, now.count), now.count, now.count)

    def loop_3(self, now: State, _: State, start: State | None) -> Claims:
        if start:
            old, place = self._old, now.first + start.lane
            item = old.b.queue[place]
            self._buckets(now).account(self._buckets(start), item.bucket, self.t.tag(old.b.plains[item.addend]))
            old.waiting.unfold(place + 1)
        return self._wait(now, now.first, now.first + now.lane, least(now.first + self.t.calls, now.count))
