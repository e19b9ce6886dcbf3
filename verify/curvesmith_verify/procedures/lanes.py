"""What the routines do that make several calls side by side: in each lane, what the scalar routine does.

Every proof is of one lane, of which it knows nothing, and so is a proof for each. An element in lanes is seen as its
value in that lane. By induction on the steps of a run, what a routine is shown to need there holds in all the lanes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine
from curvesmith_verify.procedures.elements import is_valid
from curvesmith_verify.procedures.formula_summaries import Need, Summary
from curvesmith_verify.procedures.masks import bit_at
from curvesmith_verify.procedures.memory import Ref, each, lane_of, same, size, values
from curvesmith_verify.procedures.notes import State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.summaries import Summaries
from curvesmith_verify.procedures.terms import Fact, Term, all_of
from curvesmith_verify.procedures.theory import Theory
from curvesmith_verify.vectors.types import COPIES

_SCALAR_NAMES = {"fe_mul_many": "fe_mul"}


def flag_in(t: Theory, mask: Term, v: State) -> Term:
    """That of the call in the state's lane."""
    return bit_at(mask, lane_of(v.snapshot) * t.share)


def is_mask(t: Theory, mask: Term, v: State) -> Fact:
    """Each bit of that call has its flag."""
    return all_of(bit_at(mask, lane_of(v.snapshot) * t.share + i) == flag_in(t, mask, v) for i in range(t.share))


@dataclass
class SideBySide:
    t: Theory
    routine: LaneRoutine

    def summary(self, now: State, old: State, _: Term | None) -> Summary:
        if not self.routine.formula:
            yield from self._scan(now, old)
            return
        yield from self._in_lane(now, old)
        for row in (getattr(now, x.name) for x in self.routine.parameters if x.is_output and x.count > 1):
            yield each(row, 0, self.routine.calls, lambda i: _held(self._in_lane(now.in_lane(i), old.in_lane(i))))

    def _in_lane(self, now: State, old: State) -> Summary:
        given: list[Any] = []
        for parameter in self.routine.parameters:
            value = getattr(now if parameter.is_output else old, parameter.name)
            if not parameter.storage:
                yield Need(is_mask(self.t, value, old))
                value = flag_in(self.t, value, old)
            elif parameter.count > 1:
                yield Need(size(value) == self.routine.calls)
                value = value[lane_of(old.snapshot)]
            given.append(value)
        yield from self._of_one_call()(*given)

    def _of_one_call(self) -> Callable[..., Summary]:
        library, formula = self.t.library, self.routine.formula
        assert formula
        if formula.name.endswith(COPIES):
            return _copy
        name = _SCALAR_NAMES.get(formula.name, formula.name)
        scalar = {**library.formulas, **(library.group.formulas if library.group else {})}.get(name)
        has_constants = self.routine.constants.items() <= library.premises.constants.items()
        summary = Summaries(self.t).of_formula(name, is_in_lanes=True)
        if not (scalar and _is_same(formula, scalar.without_flag()) and has_constants and summary):
            raise self.t.session.failure(f"the prover knows nothing of {self.routine.name}")
        return summary

    def _scan(self, now: State, old: State) -> Summary:
        """Each of a call's lanes has its index."""
        count, first = self.routine.parameters[1].count, lane_of(old.snapshot) * self.t.share
        index, *others = (old.index[first + i] for i in range(self.t.share))
        yield Need([size(old.table) == count, size(old.index) == self.routine.lanes])
        yield Need([index < count, *(each == index for each in others)])
        yield same(now.r, old.table[index])


def _is_same(a: Formula, b: Formula) -> bool:
    return (a.parameters, a.statements) == (b.parameters, b.statements)


def _copy(r: Ref | Term, p: Ref | Term) -> Summary:
    yield Need([*map(is_valid, values(p))])
    yield same(r, p)


def _held(summary: Summary) -> Iterator[Claims]:
    return (each.claims if isinstance(each, Need) else each for each in summary)
