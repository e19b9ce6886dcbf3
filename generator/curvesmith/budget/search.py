"""Finds the fastest plan within a budget.

Planning takes a good part of a second, and the knobs have thousands of combinations. So each setting is planned once,
and a combination is predicted as the sum of its settings. They are then tried from the fastest on. That order does
not depend on the budget, so a larger budget never gets a plan that is expected to be slower.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import inf

from curvesmith.budget.estimate import Estimate
from curvesmith.budget.knobs import knobs, tiers
from curvesmith.components.registry import make_plan
from curvesmith.emit.fit import require_fit
from curvesmith.errors import RefusalError
from curvesmith.fields.fused import Style
from curvesmith.plan import Plan

_Levels = tuple[int, ...]  # the tier, and then each knob's setting


@dataclass(frozen=True)
class Needs:
    flash: float
    stack: float

    def fit(self, budget: "Needs") -> bool:
        return self.flash <= budget.flash and self.stack <= budget.stack


@dataclass(frozen=True, order=True)
class _Prediction:
    instructions: float
    flash: float
    stack: float
    levels: _Levels

    @property
    def needs(self) -> Needs:
        return Needs(self.flash, self.stack)

    def at_least(self, estimate: Estimate) -> Needs:
        """The budget from which its plan is taken."""
        return Needs(max(self.flash, estimate.flash), max(self.stack, estimate.stack))


class Search:
    def __init__(self, fastest: Plan, names: Sequence[str]) -> None:
        self._fastest, self._names = fastest, names
        self._tiers, self._knobs = tiers(fastest), [*knobs(fastest)]
        self._tried: dict[_Levels, tuple[Plan, Estimate] | None] = {}

    def best(self, budget: Needs) -> Plan | None:
        if self._fastest_within(budget):
            return self._fastest
        for each in self._predictions:
            if each.needs.fit(budget) and (tried := self._try(each.levels)) and each.at_least(tried[1]).fit(budget):
                return tried[0]
        return None

    def least(self, measure: Callable[[Needs], float], budget: Needs) -> float:
        """Of any plan within that budget."""
        found = measure(fastest) if (fastest := self._fastest_within(budget)) else inf
        for each in sorted((x for x in self._predictions if x.needs.fit(budget)), key=lambda x: measure(x.needs)):
            tried = self._try(each.levels) if measure(each.needs) < found else None
            if tried and (needs := each.at_least(tried[1])).fit(budget):
                found = min(found, measure(needs))
        return found

    def _fastest_within(self, budget: Needs) -> Needs | None:
        """What the fastest plan needs, if that fits both the chip and the budget."""
        estimate = self._estimate_of_fastest
        return needs if estimate and (needs := Needs(estimate.flash, estimate.stack)).fit(budget) else None

    @cached_property
    def _estimate_of_fastest(self) -> Estimate | None:
        try:
            return self._estimate(self._fastest)
        except RefusalError:
            return None

    def _estimate(self, plan: Plan) -> Estimate:
        """Refuses a plan that the chip cannot hold."""
        require_fit(plan)
        return Estimate.of(plan, self._names)

    def _try(self, levels: _Levels) -> tuple[Plan, Estimate] | None:
        """None if it cannot be made."""
        if levels not in self._tried:
            changes = [self._tiers[levels[0]], *(x.settings[i] for x, i in zip(self._knobs, levels[1:], strict=True))]
            try:
                plan = make_plan(reduce(lambda request, change: change(request), changes, self._fastest.request))
                self._tried[levels] = plan, self._estimate(plan)
            except RefusalError:
                self._tried[levels] = None
        return self._tried[levels]

    def _with(self, tier: int, **levels: int) -> tuple[Plan, Estimate] | None:
        return self._try((tier, *(levels.get(each.name, 0) for each in self._knobs)))

    @cached_property
    def _predictions(self) -> list[_Prediction]:
        """The knobs are measured in one tier for all that have the same kind of routines."""
        bases = {tier: tried for tier in range(len(self._tiers)) if (tried := self._with(tier))}
        kinds = {i: (plan.field.code.style is Style.LAZY, plan.field.is_inlined) for i, (plan, _) in bases.items()}
        last = {kind: tier for tier, kind in kinds.items()}
        return sorted(x for i, (_, base) in bases.items() for x in self._in_tier(i, base, last[kinds[i]]))

    def _in_tier(self, tier: int, base: Estimate, measured: int) -> Iterator[_Prediction]:
        plain = self._with(measured)
        assert plain
        slowness = base.work.in_field / plain[1].work.in_field if plain[1].work.in_field else 1
        names = [each.name for each in self._knobs]
        needed = [(i, names.index(each.beside)) for i, each in enumerate(self._knobs) if each.needs_it]
        start = _figures(base, 1)
        for chosen in product(*(self._steps(measured, index, slowness) for index in range(len(names)))):
            levels = [level for level, _ in chosen]
            if all(levels[other] or not levels[own] for own, other in needed):
                instructions, flash, *stacks = map(sum, zip(start, *(step for _, step in chosen), strict=True))
                yield _Prediction(instructions, flash, max(stacks), (tier, *levels))

    def _steps(self, tier: int, index: int, slowness: float) -> Iterator[tuple[int, list[float]]]:
        """What each setting of a knob adds to the figures. One that changes none ends the list, unless it is needed."""
        knob = self._knobs[index]
        beside = {x.name: min(1, len(x.settings) - 1) for x in self._knobs if x.name == knob.beside}
        first = self._with(tier, **beside)
        yield 0, [0] * (2 + len(self._names))
        is_needed = any(each.needs_it and each.beside == knob.name for each in self._knobs)
        for level in range(1, len(knob.settings)):
            if first and (tried := self._with(tier, **beside, **{knob.name: level})):
                before, after = _figures(first[1], slowness), _figures(tried[1], slowness)
                if before == after and not (is_needed and level == 1):
                    return
                yield level, [new - old for new, old in zip(after, before, strict=True)]


def _figures(estimate: Estimate, slowness: float) -> list[float]:
    return [estimate.work.in_field * slowness + estimate.work.other, estimate.flash, *estimate.stacks.values()]
