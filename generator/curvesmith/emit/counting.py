"""What each routine adds to the tallies of the counting build."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.choice import WINDOW_ROUTINE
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
    window, formulas = plan[Multiplication].chosen.window, plan.formulas
    constants, tallies = plan.meaning.constants, {}
    small_max = plan.field.code.representation.small_max
    for routine in plan.field_routines:
        name, formula = routine.name, formulas[routine.name]
        counts = operation_tally(formula, constants, plan.curve.field.prime, small_max)
        doublings, additions = (
            int(name.startswith(("point_double", "entry_double"))),
            int(name.startswith(_ADDING_ROUTINES)),
        )
        if name.startswith((WINDOW_ROUTINE, "point_double_add")):
            doublings = window * (1 + routine.is_twinned) if name.startswith(WINDOW_ROUTINE) else 1
            additions = sum(each.type == "entry" for each in formula.parameters)
        words = sum(op.code in (Code.MUL, Code.CLMUL) for step in routine.steps() for op in step.kernel.ops)
        tallies[name] = (*(counts[kind] for kind in "MSCA"), doublings, additions, words)
    for each, formula in ((x, x.formula) for x in in_lanes if x.formula):
        counts = operation_tally(formula, dict(each.constants), plan.curve.field.prime, small_max)
        is_double, is_sum = (
            formula.name.startswith(x) for x in ("point_double", (*_ADDING_ROUTINES, "point_double_add"))
        )
        tallies[each.name] = (*(each.calls * x for x in (*(counts[kind] for kind in "MSCA"), is_double, is_sum)), 0)
    return Tallies({name: counts for name, counts in tallies.items() if any(counts)})
