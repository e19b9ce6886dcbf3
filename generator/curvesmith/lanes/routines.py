"""One way to use a target's vectors, with the routines that have been lowered for it."""

from collections.abc import Collection, Mapping

from curvesmith.ir.formula import Element, Formula, Parameter, statement
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.lanes.lowering import Lowering
from curvesmith.targets.target import Target

_COST_PER_CYCLE = 3.2  # the scalar code's, in the units of `ir.integers.cost`, measured on Zen 5
_USUALLY_WHOLE = ("point_add_affine", "plain_add", "plain_sum_denominator", "fe_mul_many")


def copying(name: str, kind: str, members: tuple[str, ...], summary: str) -> Formula:
    result, source = Parameter("r", kind, True, members), Parameter("p", kind, False, members)
    lines = (statement(f"{x} = {y}") for x, y in zip(result.variables, source.variables, strict=True))
    return Formula(name, summary, (result, source), tuple(lines))


class Lanes:
    """A routine is lowered when it is first asked for, so a library has only those that it calls."""

    def __init__(self, lowering: Lowering, target: Target, steps: Collection[str] = ()) -> None:
        """`steps` names the routines of the loops that wait for each result, where a call to a kernel costs most."""
        assert target.vectors
        self._steps = steps
        self.lowering, self.calls, self._target, self._unit = lowering, lowering.calls, target, target.vectors
        self._routines: dict[Formula, LaneRoutine] = {}

    def routine(
        self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()
    ) -> LaneRoutine:
        if formula not in self._routines:
            lowering = (
                self.lowering if self._is_whole(formula.name) else self.lowering.compact(bool(self._target.paths))
            )
            self._routines[formula] = lowering.lower(formula, constants, {*in_words, *self.usually_in_words(formula)})
        return self._routines[formula]

    def has_room_for(self, formula: Formula) -> bool:
        """Across the lanes, each member of a record needs its own."""
        seats = self.lowering.lanes // (2 if self.lowering.choices.get("paired") else 1)
        return self.calls > 1 or all(len(each.members) <= seats for each in formula.parameters)

    def usually_in_words(self, formula: Formula) -> list[str]:
        """Fixed tables and buckets stay as the scalar code has them."""
        return [each.name for each in formula.parameters if each.type == ("affine" if self.calls == 1 else "plain")]

    def cost(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> float:
        """For each call."""
        return _COST_PER_CYCLE * self._unit.cycles(self.routine(formula, constants, in_words)) / self.calls

    @property
    def is_short_of_room(self) -> bool:
        """Then only the variable base, batches and buckets get code on vectors."""
        return bool(self._target.paths) and self.is_long

    @property
    def is_long(self) -> bool:
        """Whether a product takes so much code that most routines call it."""
        return self.lowering.compact(True) != self.lowering

    def _is_whole(self, name: str) -> bool:
        """Even in a wide field. A dispatching library has the scalar code too, and so less room."""
        return name in self._steps or (name in _USUALLY_WHOLE and not self._target.paths)

    def __str__(self) -> str:
        return f"{self.lowering.lanes if self.calls == 1 else self.calls} lanes of {self.lowering.description}"
