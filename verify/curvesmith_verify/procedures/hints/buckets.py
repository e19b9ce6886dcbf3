"""The buckets of Pippenger's method, and their queue.

Each bucket has a *weight*, by which it counts in the result. The weighted sum of the buckets and of the additions that
wait changes only by what is added. Only the *targets* are added to, and no addend is one.
"""

from collections.abc import Callable, Iterator, Sequence

from curvesmith_verify.procedures.elements import gap, is_unit, is_valid, is_zero
from curvesmith_verify.procedures.memory import Ref, each, same, size
from curvesmith_verify.procedures.notes import Contract, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.sums import Sum
from curvesmith_verify.procedures.terms import ZERO, Fact, Term, choose, number_of, term
from curvesmith_verify.procedures.theory import Theory

HAS_PLAIN, HAS_PROJECTIVE, IS_QUEUED = 1, 2, 4


def has(state: Term, bit: int) -> Fact:
    return state // bit % 2 == 1


def weigh(t: Theory, weight: Callable[[Term], Term], is_target: Callable[[Term], Fact]) -> None:
    t.ghosts |= {"weight": weight, "is_target": lambda k: number_of(is_target(k))}


class Buckets:
    def __init__(self, t: Theory, b: Ref, length: Term | None = None) -> None:
        """By default with its whole queue."""
        self.t, self.b, self.length = t, b, b.queue_length if length is None else length
        self.weight, self._is_target = t.ghost("weight"), t.ghost("is_target")
        self.held = Sum(t.session, "buckets", lambda k: self.weight(k) * self.value(k))
        self.waiting = Sum(
            t.session, "queue", lambda k: self.weight(b.queue[k].bucket) * t.tag(b.plains[b.queue[k].addend])
        )

    def value(self, k: Term) -> Term:
        b, tag = self.b, self.t.tag
        return choose(has(b.states[k], HAS_PLAIN), tag(b.plains[k]), 0) + choose(
            has(b.states[k], HAS_PROJECTIVE), tag(b.projective[k]), 0
        )

    @property
    def total(self) -> Term:
        return self.held(self.b.count) + self.waiting(self.length)

    def is_target(self, k: Term) -> Fact:
        return (self._is_target(k) == 1) & (k < self.b.count)  # type: ignore[no-any-return]

    def is_addend(self, k: Term) -> Claims:
        return ~self.is_target(k) & (k < size(self.b.plains)), self.t.holds(self.b.plains[k])

    def is_sound(self, room: int = 1) -> Iterator[Claims]:
        """With room for so many more in the queue."""
        t, b = self.t, self.b

        def bucket(k: Term) -> Iterator[Claims]:
            yield when(has(b.states[k], HAS_PLAIN), t.holds(b.plains[k]))
            yield when(has(b.states[k], HAS_PROJECTIVE), t.holds(b.projective[k]))

        def waits(k: Term) -> Iterator[Claims]:
            own = b.queue[k]
            yield self.is_target(own.bucket), self.is_addend(own.addend)
            yield has(b.states[own.bucket], HAS_PLAIN) & has(b.states[own.bucket], IS_QUEUED)
            yield each(b.queue, 0, k, lambda other: b.queue[other].bucket != own.bucket)

        yield (size(b.states) == b.count) & (size(b.projective) == b.count) & (size(b.plains) >= b.count)
        yield (
            (size(b.queue) == b.shape.queue)
            & (size(b.products) == b.shape.queue + 2)
            & (self.length + room <= b.shape.queue)
        )
        if "for_lanes" in dict(getattr(b.at.type, "members", ())):
            yield size(b.for_lanes.before) == b.shape.queue // t.calls + 2
        yield each(b.states, 0, b.count, bucket), each(b.queue, 0, self.length, waits)

    def keeps_others(self, old: Ref) -> Iterator[Claims]:
        b = self.b
        yield each(b.plains, 0, size(b.plains), lambda k: self.is_target(k) | same(b.plains[k], old.plains[k]))
        yield each(
            b.states,
            0,
            b.count,
            lambda k: self.is_target(k) | ((b.states[k] == old.states[k]) & same(b.projective[k], old.projective[k])),
        )

    def follows(self, before: "Buckets", added: Term = ZERO, room: int = 1) -> Claims:
        return self.is_sound(room), self.keeps_others(before.b), self.total == before.total + added

    def account(self, before: "Buckets", bucket: Term, tag: Term, places: Sequence[Term] = ()) -> None:
        """The bucket may have had this added to it, and the queue may have changed at its end and at these places."""
        common = choose(self.length < before.length, self.length, before.length)
        self.held.relate(0, self.b.count, [(before.held, 0, 1)], [bucket])
        self.waiting.relate(0, common, [(before.waiting, 0, 1)], places)
        self.waiting.unfold(self.length)
        before.waiting.unfold(before.length)
        self.t.session.mention(self.weight(bucket) * (before.value(bucket) + tag), self.weight(bucket) * tag)

    def has_products(self, count: Term) -> Claims:
        """Of the denominators so far, in two lanes."""
        b = self.b

        def holds(k: Term) -> Iterator[Claims]:
            own, before, after = (
                gap(b.plains[b.queue[k].addend].x, b.plains[b.queue[k].bucket].x),
                b.products[k],
                b.products[k + 2],
            )
            yield (after == before + own) & is_valid(before) & is_zero(after).iff(is_zero(before) | is_zero(own))

        return each(b.queue, 0, count, holds), [is_valid(b.products[count + i]) for i in (0, 1)]


class AddToBucket(Contract):
    names = ("add_to_bucket",)

    def requires(self, v: State) -> Claims:
        own = Buckets(self.t, v.b)
        return own.is_sound(), own.is_target(v.bucket), own.is_addend(v.addend)

    def ensures(self, v: State, old: State) -> Claims:
        before = Buckets(self.t, old.b)
        return Buckets(self.t, v.b).follows(before, before.weight(old.bucket) * self.t.tag(old.b.plains[old.addend]))

    def begin(self, now: State) -> None:
        self._old: State | None = now

    def before_empty_queue(self, now: State) -> None:
        if old := self._old:
            Buckets(self.t, now.b).account(Buckets(self.t, old.b), old.bucket, self.t.tag(old.b.plains[old.addend]))
        self._old = None

    def finish(self, now: State, _: State) -> None:
        self.before_empty_queue(now)


class AddBucket(Contract):
    names = ("add_bucket",)

    def requires(self, v: State) -> Claims:
        own = Buckets(self.t, v.b)
        return own.is_sound(), own.is_target(v.target), ~own.is_target(v.source), v.source < v.b.count

    def ensures(self, v: State, old: State) -> Claims:
        before = Buckets(self.t, old.b)
        return Buckets(self.t, v.b).follows(before, before.weight(old.target) * before.value(old.source))

    def after_add_point(self, now: State, before: State) -> None:
        Buckets(self.t, now.b).account(Buckets(self.t, before.b), now.target, self.t.tag(now.part))

    def finish(self, _: State, old: State) -> None:
        weight, tag = self.t.ghost("weight")(old.target), self.t.tag
        parts = tag(old.b.plains[old.source]), tag(old.b.projective[old.source])
        self.session.mention(*(weight * each for each in (*parts, parts[0] + parts[1])))


class Denominators(Contract):
    names, fixed = ("multiply_denominators",), ("sifts",)

    def requires(self, v: State) -> Claims:
        return Buckets(self.t, v.b).is_sound(room=0)

    def _so_far(self, v: State, old: State, count: Term) -> Iterator[Claims]:
        own = Buckets(self.t, v.b)
        yield own.follows(Buckets(self.t, old.b), room=0), own.has_products(count)
        yield [when(old.sifts == 1, ~is_zero(v.b.products[count + i])) for i in (0, 1)]

    def ensures(self, v: State, old: State) -> Claims:
        a, b = (v.b.products[v.b.queue_length + i] for i in (0, 1))
        return self._so_far(v, old, v.b.queue_length), (v.r == a + b) & is_valid(v.r) & is_zero(v.r).iff(
            is_zero(a) | is_zero(b)
        )

    def loop_0(self, now: State, entry: State, start: State | None) -> Claims:
        if start and start.i is now.i:
            Buckets(self.t, now.b).account(
                Buckets(self.t, start.b), now.item.bucket, self.t.tag(start.b.plains[now.item.addend]), [now.i]
            )
        return now.i <= now.b.queue_length, self._so_far(now, entry, now.i)

    def measure_0(self, now: State) -> Term:
        return term(now.b.queue_length - now.i)


class EmptyQueue(Contract):
    names = ("empty_queue",)

    def requires(self, v: State) -> Claims:
        return Buckets(self.t, v.b).is_sound(room=0), v.b.shape.queue >= 1

    def ensures(self, v: State, old: State) -> Claims:
        return Buckets(self.t, v.b).follows(Buckets(self.t, old.b)), v.b.queue_length == 0

    def before_lanes_add_queue(self, now: State) -> None:
        self.t.ghosts["buckets"] = now.b.at

    def loop_0(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        own = Buckets(self.t, now.b, now.i)
        if start:
            own.account(Buckets(self.t, start.b, start.i), now.item.bucket, self.t.tag(start.b.plains[now.item.addend]))
        yield own.follows(Buckets(self.t, entry.b), room=0), own.has_products(now.i)
        for k in (now.i, now.i + 1):
            yield (
                is_unit(now.b.products[k]) & is_valid(now.inverses[k % 2]) & (now.inverses[k % 2] == -now.b.products[k])
            )
