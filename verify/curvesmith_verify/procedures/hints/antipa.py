"""The test of an equation after it is scaled. Of the multiplier, only that finding it is safe is proved."""

from collections.abc import Sequence
from typing import ClassVar

from curvesmith_verify.procedures.fixed_tables import check_table
from curvesmith_verify.procedures.hints.multiples import PLAIN_SPLIT, Tables, of_generator, use_tables
from curvesmith_verify.procedures.hints.schedules import revealed
from curvesmith_verify.procedures.identities import scale_equation
from curvesmith_verify.procedures.memory import size
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.terms import Term, term
from curvesmith_verify.procedures.theorems import multiples
from curvesmith_verify.procedures.theory import Theory, big_endian, in_tables, signed, split_value


class Harmless(Contract):
    names: ClassVar[tuple[str, ...]] = ("combine_halves",)

    def ensures(self, v: State, old: State) -> Claims:
        return ()


class Multiplier(Harmless):
    names = ("short_multiplier_half", "short_multiplier_third")

    def loop_1(self, now: State, _: State, __: State | None) -> Claims:
        return term(now.low) + 2 <= size(now.larger)

    loop_2 = loop_1

    def measure_2(self, now: State) -> Term:
        return term(now.low)

    def loop_3(self, _: State, __: State, ___: State | None) -> Claims:
        return ()


def _own_tables(t: Theory, tags: Sequence[Term]) -> Tables:
    entries = t.hints["entries"]
    return Tables(lambda slot: in_tables(tags, entries, slot), len(tags) * entries, entries)


def _scalars(v: State) -> list[Term]:
    return [big_endian(each) for each in (v.va, v.vb, v.v, v.a, v.b)]


class Scheduled(Notes):
    """Names the product that has been scheduled by the split of its scalar, and keeps that scalar for the caller."""

    names = ("schedule_own", "schedule_third")

    def finish(self, now: State, old: State) -> None:
        t, is_fixed, whole = self.t, int(self.function.name == "schedule_third"), big_endian(old.k)
        base = revealed(t, is_fixed, old.table * t.ghosts["entries"](is_fixed)[0])
        self.session.mention(signed(now.s.limbs[0]) * base, split_value(PLAIN_SPLIT, whole) * base)
        t.ghosts["parts"] = [*t.ghosts.get("parts", ()), whole]


class Comparison(multiples.Comparison):
    names = multiples.Comparison.names

    def begin(self, now: State) -> None:
        self.t.ghosts["split"] = PLAIN_SPLIT

    def before_schedule_start(self, now: State) -> None:
        t = self.t
        use_tables(t, _own_tables(t, [t.tag(now.q), -t.tag(now.r)]), of_generator(t))

    def before_sum_of_2_vanishes(self, now: State) -> None:
        t, scalars = self.t, _scalars(now)
        scale_equation(t, scalars, [(scalars[0], 1)], [(scalars[1], 1)], (t.tag(now.q), -t.tag(now.r)))


class EnlargedComparison(multiples.EnlargedComparison):
    names = multiples.EnlargedComparison.names

    def begin(self, now: State) -> None:
        self.t.ghosts["split"] = PLAIN_SPLIT
        self._weights = [1 << i * self.t.hints["key_shift"] for i in range(3)]

    def before_schedule_start(self, now: State) -> None:
        t, weights, tag = self.t, self._weights, self.t.tag(now.q)
        entries = check_table(t, "THIRDS", weights)
        fixed = Tables(lambda slot: in_tables([*map(term, weights)], entries, slot), 3 * entries, entries)
        use_tables(t, _own_tables(t, [tag, tag * weights[1], -t.tag(now.r)]), fixed)

    def before_sum_of_3_vanishes(self, now: State) -> None:
        t, scalars, parts = self.t, _scalars(now), self.t.ghosts["parts"]
        t.spell(*scalars[:2], *parts[:5])
        of_a, of_b = ([*zip(each, self._weights, strict=False)] for each in (parts[:3], parts[3:5]))
        scale_equation(t, scalars, of_a, of_b, (t.tag(now.q), -t.tag(now.r)))
