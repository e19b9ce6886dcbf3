"""One core doubles while others add. The accumulators hold the columns below the round's first."""

from collections.abc import Iterator, Sequence

from curvesmith_verify.procedures.hints.multiples import PLAIN_SPLIT, spread, use_point
from curvesmith_verify.procedures.hints.schedules import Schedule, revealed
from curvesmith_verify.procedures.memory import Ref, size
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.sums import add_exponents
from curvesmith_verify.procedures.terms import ZERO, Term, choose, power, term
from curvesmith_verify.procedures.theory import Theory


def _weighted(t: Theory, accumulators: Sequence[Ref]) -> Term:
    entries = t.hints["entries"]
    return sum((t.tag(each) * (2 * (i % entries) + 1) for i, each in enumerate(accumulators)), ZERO)


def _below(plan: Schedule, column: Term) -> Term:
    return plan.total(choose(column < plan.columns, column, plan.columns))


class AddColumn(Contract):
    """The ghost `lowest` is the point's tag."""

    names = ("add_column",)

    def _base(self) -> Term:
        return self.t.ghost("lowest")()

    def requires(self, v: State) -> Iterator[Claims]:
        if "lowest" not in self.t.ghosts:  # Its own proof is for any.
            use_point(self.t, self.session.fresh("base"), PLAIN_SPLIT)
        yield [self.t.holds(each) for each in v.accumulators], Schedule(self.t, v.plan).is_sound()
        yield self.t.holds_finite(v.power, power(v.column) * self._base())

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        plan = Schedule(self.t, old.plan)
        added = _below(plan, old.column + 1) - _below(plan, old.column)
        yield [self.t.holds(each) for each in v.accumulators]
        yield _weighted(self.t, v.accumulators) == _weighted(self.t, old.accumulators) + added

    def loop_0(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        t, plan, weight = self.t, Schedule(self.t, now.plan), power(now.column)
        plan.total.unfold(now.column + 1)
        if start:
            plan.tail.unfold(start.following)
            slot = self.session.value_of(now.a.slot, 0, int(t.ghost("slots")(0)) - 1)
            for listed in (revealed(t, 0, slot) * sign for sign in (1, -1)):
                self.session.mention(weight * (listed + plan.tail(now.following)))
            self.session.mention(weight * revealed(t, 0, 0))
        yield [t.holds(each) for each in now.accumulators], now.following <= entry.following
        left, at_first = (weight * plan.tail(each.following) for each in (now, entry))
        yield _weighted(t, now.accumulators) + left == _weighted(t, entry.accumulators) + at_first

    def measure_0(self, now: State) -> Term:
        return term(now.following)


class Rounds(Notes):
    names = ("double_beside_adding",)

    def begin(self, now: State) -> None:
        self._tag = self.t.tag(now.p)
        use_point(self.t, self._tag, PLAIN_SPLIT)

    def loop_2(self, now: State, _: State, start: State | None) -> Iterator[Claims]:
        t, job, plan = self.t, now.job, Schedule(self.t, now.job.plan)
        sums = [job.sums[i] for i in range(int(now.adders) * t.hints["entries"])]
        for i in range(int(size(job.powers)) + 1):
            add_exponents(self.session, (start or now).first, i)
            self.session.mention(power((start or now).first) * (1 << i) * self._tag)
        powers = [t.holds_finite(each, power(now.first) * self._tag * (1 << i)) for i, each in enumerate(job.powers)]
        yield when(now.first < plan.columns, powers), [t.holds(each) for each in sums]
        yield _weighted(t, sums) == _below(plan, now.first)

    def finish(self, now: State, _: State) -> None:
        spread(self.t, now.s, self._tag)
