"""What some functions of a plan take: flash, stack and instructions."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import ceil

from curvesmith.budget.inventory import BYTES, Inventory
from curvesmith.components.component import Library
from curvesmith.emit.stack import body_depths, function_stacks
from curvesmith.language.module import reached_from
from curvesmith.plan import Plan
from curvesmith.plan.economy import Work

WEIGHTS_FILE = "weights.json"
"""For each target, the bytes that GCC makes of each thing in an inventory. `make flash-weights` measures them."""

Weights = Mapping[str, float]


@cache
def all_weights() -> Mapping[str, Weights]:
    return json.loads(files(__package__).joinpath(WEIGHTS_FILE).read_bytes())  # type: ignore[no-any-return]


def flash_of(counts: Mapping[str, int], weights: Weights) -> int:
    """A function of the runtime that was never measured counts as the largest one that was."""
    unknown = max(weights.values())
    return ceil(sum(count * (1 if kind == BYTES else weights.get(kind, unknown)) for kind, count in counts.items()))


@dataclass(frozen=True)
class Estimate:
    flash: int  # of all the functions in one program
    stacks: Mapping[str, int]  # bounds, of each
    work: Work  # of one call of each

    @property
    def stack(self) -> int:
        return max(self.stacks.values())

    @staticmethod
    def of(plan: Plan, names: Collection[str]) -> "Estimate":
        library = Library.declared(plan, names)
        module = library.module
        exports = [each for each in module.exports if each.name in names]
        stacks = function_stacks(plan, module, body_depths(plan, module, {}, {}))
        known = {name: Work(cost) for name, cost in plan.field.costs.items()}
        known |= {name: work for component in library for name, work in component.work().items()}
        parts = [known[x.name] for each in exports for x in reached_from([each]) if x.name in known]
        return Estimate(
            flash_of(Inventory(plan, module).of(exports), all_weights()[plan.target.name]),
            {each.name: stacks[each.name].optimised for each in exports},
            Work(sum(each.in_field for each in parts), sum(each.other for each in parts)),
        )
