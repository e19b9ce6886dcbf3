"""Ranks the methods and windows of the constant-time multiplication by their estimated work."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from curvesmith.components.mul.method import Candidate, MulMethod
from curvesmith.errors import RefusalError
from curvesmith.ir.formula import Formula, chained
from curvesmith.methods.images import MAX_ENTRIES
from curvesmith.methods.method import Method
from curvesmith.methods.scalar_code import Split
from curvesmith.models.group_code import GroupCode
from curvesmith.plan import Choice, CurvePlan
from curvesmith.plan.costs import SMALL_TABLE_ENTRIES, Costs
from curvesmith.plan.lanes import WORTHWHILE
from curvesmith.plan.whole import Chooser

WINDOW_ROUTINE = "point_window"
WINDOWS = range(1, MAX_ENTRIES.bit_length() + 1)
_FUSED_ADDITIONS = {1: "point_double_add_entry", 2: "point_double_add_entries"}  # by the number of tables


@dataclass(frozen=True)
class Ranking(Choice):
    candidates: tuple[Candidate, ...]  # the chosen one first
    packed: "Ranking | None" = None  # for the products across lanes, if that is faster

    @property
    def chosen(self) -> Candidate:
        return self.candidates[0]

    @property
    def needs(self) -> Sequence[type]:
        return [self.chosen.kind]

    @cached_property
    def splits(self) -> Sequence[Split]:
        own = [self.chosen.windowed.split()] if self.chosen.windowed else []
        return [*own, *(self.packed.splits if self.packed else ())]

    @property
    def scans(self) -> Mapping[str, set[int]]:
        return {"entry": {self.chosen.windowed.entries}} if self.chosen.windowed else {}

    @property
    def whole_window(self) -> Formula | None:
        return self.lowered.code.formulas[WINDOW_ROUTINE] if self.lowered else None


def rank_methods(plan: CurvePlan) -> Ranking:
    wishes, choices = plan.preferences, plan.choices
    if wishes.window != "auto" and wishes.window not in WINDOWS:
        raise RefusalError(f"expected auto or a window from 1 to {WINDOWS[-1]}", "window")
    candidates, refusals = list[Candidate](), list[RefusalError]()
    for kind in (each for each in plan.offered if issubclass(each, MulMethod) and wishes.method in ("auto", each.name)):
        try:
            candidates += kind.candidates(plan) if kind.suits_lanes or not plan.lanes else ()
        except RefusalError as refusal:
            refusals.append(refusal)
    if not candidates:
        raise refusals[0] if refusals else RefusalError("this method is not offered on vectors", "method")

    def preference(candidate: Candidate) -> tuple[int, bool, float]:
        is_tuned = choices.method in (None, candidate.kind.name) and choices.window in (None, candidate.window)
        size, optimize = candidate.table_entries, wishes.optimize
        is_favoured = (optimize == "speed" and plan.costs.fits_stack(size)) or (optimize == "size" and size == 0)
        return 0 if is_favoured else max(size, SMALL_TABLE_ENTRIES), not is_tuned, candidate.cost

    ranked = tuple(sorted(candidates, key=preference))
    method, is_wanted = ranked[0].windowed, False if plan.target.is_small else choices.fused
    window = _window_formula(plan.group, method, is_wanted) if method else None
    return Ranking(ranked, lowered=plan.lower(plan.group.only(window)) if window else None)


def faster_in_lanes(view: CurvePlan | None, component: Chooser[Ranking], cost: float, is_tuned: bool) -> Ranking | None:
    """The ranking of a plan's view on vectors, unless the scalar code of that cost is about as good."""
    with suppress(RefusalError):
        if view and (view[component].chosen.cost < WORTHWHILE * cost or is_tuned):
            return view[component]
    return None


def loop_cost(method: Method, tables: int, costs: Costs) -> float:
    addition, doubling = costs["point_add_entry"], costs["point_double"]
    window = (method.window - 1) * costs["point_double_partial"] + doubling
    if (fused := _FUSED_ADDITIONS.get(tables, "")) in costs.routines:
        window += costs[fused] - doubling - tables * addition
    additions = tables * (addition + costs.scan("entry", method.entries))
    return (method.windows - 1) * window + method.windows * additions


def _window_formula(group: GroupCode, method: Method, is_wanted: bool | None) -> Formula | None:
    """A whole window in one routine, whose points never go through memory.

    Unless a tuning asks for it, only where the model has a formula that fuses the last doubling with the additions.
    """
    doubling, fused = group.formulas["point_double"], group.formulas.get(_FUSED_ADDITIONS.get(method.tables, ""))
    if is_wanted is False or not (fused or (is_wanted and method.tables == 1)):
        return None
    last = fused or group.formulas.get("point_add_entry_partial") or group.formulas["point_add_entry"]
    doublings = method.window - bool(fused)
    whole = chained([*[doubling] * doublings, last], WINDOW_ROUTINE, f"As {last.name}, for [{1 << doublings}]p.")
    return whole.restricted_to(whole.outputs(), whole.name, whole.summary)
