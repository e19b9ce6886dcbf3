"""What each routine adds to the tallies of the counting build."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.choice import WINDOW_ROUTINE
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.ir.word import Code
from curvesmith.models.counts import operation_tally
from curvesmith.plan import CurvePlan

UNCOUNTED_SOURCES = ("power", "divsteps", "linear", "pool", "dispatch")
_ADDING_ROUTINES = ("point_add", "plain_add", "pair_step", "entry_add")


@dataclass(frozen=True)
class Tallies:
    """Products, squares, products by constants, additions, point doublings, point additions and word products."""

    routine_tallies: dict[str, tuple[int, ...]]


def routine_tallies(plan: CurvePlan, in_lanes: Sequence[LaneRoutine]) -> Tallies:
    ranking, prime, tallies = plan[Multiplication], plan.curve.field.prime, {}
    formulas, constants, small_max = plan.formulas, plan.meaning.constants, plan.field.code.representation.small_max
    for routine in plan.field_routines:
        counts = operation_tally(formula := formulas[routine.name], constants, prime, small_max)
        steps = _point_steps(formula, ranking.chosen.window * (1 + routine.is_twinned))
        words = sum(op.code in (Code.MUL, Code.CLMUL) for step in routine.steps() for op in step.kernel.ops)
        tallies[routine.name] = (*(counts[kind] for kind in "MSCA"), *steps, words)
    for each, formula in ((x, x.formula) for x in in_lanes if x.formula):
        counts = operation_tally(formula, dict(each.constants), prime, small_max)
        steps = _point_steps(formula, (ranking.packed or ranking).chosen.window)
        tallies[each.name] = (*(each.calls * x for x in (*(counts[kind] for kind in "MSCA"), *steps)), 0)
    return Tallies({name: counts for name, counts in tallies.items() if any(counts)})


def _point_steps(formula: Formula, window: int) -> tuple[int, int]:
    """Its doublings and additions."""
    name = formula.name
    if name.startswith((WINDOW_ROUTINE, "point_double_add")):
        return window if name.startswith(WINDOW_ROUTINE) else 1, sum(x.type == "entry" for x in formula.parameters)
    return int(name.startswith(("point_double", "entry_double"))), int(name.startswith(_ADDING_ROUTINES))
