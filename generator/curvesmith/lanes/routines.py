"""One way to use a target's vectors, with the routines that have been lowered for it."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from curvesmith.ir.formula import Element, Formula, Parameter, statement
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.lanes.across import Across
from curvesmith.lanes.side_by_side import SideBySide
from curvesmith.targets.target import Target

_COST_PER_CYCLE = 2.55  # the scalar code's, in the units of `ir.integers.cost`, measured on Zen 4
_MOST_INLINED_PRODUCTS = 50  # of limbs, in one of elements. Beyond that, a loop's code passes about 30 KB.
_ALWAYS_WHOLE = ("point_double", "point_add_entry", "xdh_step")
_USUALLY_WHOLE = ("point_add_affine", "plain_add", "plain_sum_denominator", "fe_mul_many")


def copying(name: str, kind: str, members: tuple[str, ...], summary: str) -> Formula:
    result, source = Parameter("r", kind, True, members), Parameter("p", kind, False, members)
    lines = (statement(f"{x} = {y}") for x, y in zip(result.variables, source.variables, strict=True))
    return Formula(name, summary, (result, source), tuple(lines))


class Lanes:
    """A routine is lowered when it is first asked for, so a library has only those that it calls."""

    def __init__(self, lowering: Across | SideBySide, target: Target) -> None:
        assert target.vectors
        self.lowering, self.field, self._target, self._unit = lowering, lowering.field, target, target.vectors
        self.calls = 1 if isinstance(lowering, Across) else self.field.lanes
        self._routines: dict[Formula, LaneRoutine] = {}

    def routine(
        self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()
    ) -> LaneRoutine:
        if formula not in self._routines:
            field = replace(self.field, calls_kernels=self._calls_kernels(formula.name))
            in_words = {*in_words, *self.usually_in_words(formula)}
            self._routines[formula] = replace(self.lowering, field=field).lower(formula, constants, in_words)
        return self._routines[formula]

    def usually_in_words(self, formula: Formula) -> list[str]:
        """Fixed tables and buckets stay as the scalar code has them."""
        return [each.name for each in formula.parameters if each.type == ("affine" if self.calls == 1 else "plain")]

    def cost(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> float:
        """For each call."""
        return _COST_PER_CYCLE * self._unit.cycles(self.routine(formula, constants, in_words)) / self.calls

    def _calls_kernels(self, name: str) -> bool:
        if (self.field.limbs.count * self.field.degree) ** 2 <= _MOST_INLINED_PRODUCTS:
            return False
        is_whole = (name in _ALWAYS_WHOLE and self.calls == 1) or (name in _USUALLY_WHOLE and not self._target.paths)
        return not is_whole

    def __str__(self) -> str:
        return f"{self.field.lanes} lanes of {self.field.limbs}" + ", Karatsuba" * self.field.karatsuba
