"""The contracts in lanes whose callers get more than their proofs state, or whose proofs more than their callers do."""

from collections.abc import Iterator

from curvesmith_verify.procedures.elements import ONE, is_unit
from curvesmith_verify.procedures.lanes import flag_in, is_mask
from curvesmith_verify.procedures.memory import each, kept, lane_of, size
from curvesmith_verify.procedures.notes import Contract, State
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.terms import Term, term
from curvesmith_verify.procedures.theory import Theory, negated


def frame_or_one(t: Theory, frame: Term) -> Term:
    """Only on some curves does a doubling work in any frame."""
    return frame if t.is_jacobian and t.lemmas.frame_conjugations("point_double") == 0 else ONE


class SharedInverse(Contract):
    """Each call is shown to have a unit in any lane, and so has one in all."""

    names = ("lanes_fe_invert",)

    def requires(self, v: State) -> Claims:
        return is_unit(v.a)

    def supposes(self, v: State) -> Claims:
        return [is_unit(v.in_lane(term(i)).a) for i in range(self.t.calls)]

    def ensures(self, v: State, old: State) -> Claims:
        return is_unit(v.r), v.r == -old.a


class AnySum(Contract):
    """Its proof may find another tag of the same point. A caller knows the result by no other, and so gets the sum."""

    names = ("lanes_add_any_entry",)

    def _frame(self, v: State) -> Term:
        return frame_or_one(self.t, self.t.frame(v.q))

    def sum_of(self, old: State) -> Term:
        return self.t.tag(old.p) + negated(flag_in(self.t, old.negate, old), self.t.tag(old.q))

    def requires(self, v: State) -> Claims:
        return [self.t.holds(each, None, self._frame(v)) for each in (v.p, v.q)], is_mask(self.t, v.negate, v)

    def shows(self, v: State, old: State) -> Claims:
        excess = self.t.tag(v.r) - self.sum_of(old)
        return self.t.holds(v.r, None, self._frame(old)), (excess == 0) | self.t.vanishes(excess)

    def ensures(self, v: State, old: State) -> Claims:
        return self.t.holds(v.r, self.sum_of(old), self._frame(old))


class Multiples(Contract):
    """As with `point_mul`, its proof and each caller may choose the split whose integer stands for a scalar."""

    names, rows_of_lanes = ("lanes_point_mul",), ("p",)

    def requires(self, v: State) -> Iterator[Claims]:
        yield v.count.within(1, self.t.calls) & (size(v.p) >= v.count) & (size(v.k) >= v.count)
        yield each(v.p, 0, v.count, lambda k: self.t.holds_finite(v.p[k]))

    def ensures(self, v: State, old: State) -> Claims:
        return kept(old.p, v.p, lambda k: k < old.count)

    def ensures_in_lane(self, v: State, old: State) -> Claims:
        t, lane = self.t, lane_of(v.snapshot)
        return when(lane < old.count, t.holds(v.p[lane], t.multiple(old.k[lane], t.tag(old.p[lane]))))
