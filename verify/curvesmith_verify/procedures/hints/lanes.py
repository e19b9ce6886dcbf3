"""The masks of the calls that run side by side."""

from curvesmith_verify.procedures.elements import is_valid, is_zero
from curvesmith_verify.procedures.lanes import flag_in, is_mask
from curvesmith_verify.procedures.masks import bit_at
from curvesmith_verify.procedures.memory import lane_of
from curvesmith_verify.procedures.notes import Contract, State
from curvesmith_verify.procedures.session import Claims, Equals
from curvesmith_verify.procedures.terms import Term, choose, number_of, term


def least(a: Term, b: Term) -> Term:
    return choose(a < b, a, b)


def own_place(v: State, count: Term) -> Term:
    """A spare lane repeats the last call."""
    return least(lane_of(v.snapshot), count - 1)


class MaskFor(Contract):
    """Its result has a form whose bits can be read."""

    names, fixed, tried = ("lanes_mask_for",), ("call",), "flag"

    def requires(self, v: State) -> Claims:
        return term(v.flag) <= 1

    def ensures(self, v: State, old: State) -> Claims:
        share = self.t.share
        return Equals(v.returned, bit_at(old.flag, 0) * ((1 << share) - 1 << int(old.call) * share))


class ZeroLanes(Contract):
    names = ("lanes_zero_lanes",)

    def requires(self, v: State) -> Claims:
        return is_valid(v.a)

    def ensures(self, v: State, old: State) -> Claims:
        return is_mask(self.t, v.returned, v), flag_in(self.t, v.returned, v) == number_of(is_zero(old.a))
