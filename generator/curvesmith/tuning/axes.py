"""The alternatives to a plan, along one axis at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from curvesmith.components.batch import Batch
from curvesmith.components.comb import FixedBase
from curvesmith.components.mul import Multiplication
from curvesmith.emit.units import code_files, inlines_loops
from curvesmith.lanes.across import Across
from curvesmith.lanes.side_by_side import SideBySide
from curvesmith.plan import CurvePlan
from curvesmith.plan.field import field_options
from curvesmith.plan.lanes import lane_options
from curvesmith.spec.tuning import MAX_LAG
from curvesmith.targets.target import Language

Change = dict[str, object]
_WITHIN_REACH = 1.2  # times the best estimate; the cost model is not further off than this


@dataclass(frozen=True)
class Axis:
    function: str  # whose time decides
    changes: Callable[[CurvePlan], Iterator[Change]]


def _coordinates(plan: CurvePlan) -> Iterator[Change]:
    least = min(cost for _, cost in plan.models)
    return ({"coordinates": model.name} for model, cost in plan.models[1:] if cost < _WITHIN_REACH * least)


def _representations(plan: CurvePlan) -> Iterator[Change]:
    others = (each for each in field_options(plan.curve.field, plan.target) if each != plan.field.code)
    return ({"representation": each.representation.name, "karatsuba": each.karatsuba} for each in others)


def _inversion(plan: CurvePlan) -> Iterator[Change]:
    if not plan.field.code.is_binary:
        yield {"inversion": "power" if plan.field.gcd else "divsteps"}


def _methods(plan: CurvePlan) -> Iterator[Change]:
    least = min(each.cost for each in plan[Multiplication].candidates)
    near = (each for each in plan[Multiplication].candidates[1:] if each.cost < _WITHIN_REACH * least)
    return ({"method": each.kind.name, "window": each.window} for each in near)


def _inlining(plan: CurvePlan) -> Iterator[Change]:
    if plan[Multiplication].chosen.windowed:
        yield {"fused": not plan[Multiplication].whole_window}
    if plan.target.calls_wide_kernels and any(each.unit.callers for each in code_files(plan)):
        yield {"inlined": not inlines_loops(plan)}


def _schedules(plan: CurvePlan) -> Iterator[Change]:
    """A C compiler has its own."""
    is_assembly = plan.target.routines.language is Language.X86_64 and not plan.field.code.is_binary
    return ({"lag": lag} for lag in range(MAX_LAG + 1) if is_assembly and lag != plan.choices.lag)


def _combs(plan: CurvePlan) -> Iterator[Change]:
    comb = plan[FixedBase].comb
    return ({"comb_teeth": comb.teeth + step} for step in (-1, 1) if comb)


def _lanes(key: str, plan: CurvePlan) -> Iterator[Change]:
    """Of one call across the lanes, or of calls side by side: whether at all, how many lanes, the limbs, the method."""
    tuned, unit = getattr(plan.choices, key), plan.target.vectors
    if not unit or not plan.may_use_vectors or (key == "side_by_side" and not plan.find(Batch)):
        return
    is_packed = key == "packed"
    changes: list[Change] = [{"lanes": each} for each in (0, unit.lanes // 2, unit.lanes)[:: 1 if is_packed else 2]]
    if (view := getattr(plan, key)) and (
        ranking := plan[Multiplication].packed if is_packed else plan[Batch].side_by_side
    ):
        options = lane_options(
            Across if is_packed else SideBySide, plan.field.code, plan.target, view.lanes.lowering.lanes
        )
        changes += [each.lowering.choices for each in options] + [{"fused": not ranking.whole_window}] * is_packed
        near = (each for each in ranking.candidates[1:] if each.cost < _WITHIN_REACH * ranking.chosen.cost)
        changes += [{"method": each.kind.name, "window": each.window} for each in near]
    yield from ({key: tuned.model_copy(update=each)} for each in changes)


AXES = (
    Axis("ecdh", partial(_lanes, "packed")),
    *(Axis("ecdh", each) for each in (_methods, _schedules, _representations, _inlining, _inversion, _coordinates)),
    Axis("mul_base", _combs),
    Axis("ecdh_batch", partial(_lanes, "side_by_side")),
)
