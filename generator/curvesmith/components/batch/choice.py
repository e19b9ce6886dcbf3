"""Plans many key exchanges at once. All share their last inversion, and some share more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from itertools import product
from math import ceil

from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.choice import WINDOW_ROUTINE, Ranking, faster_in_lanes
from curvesmith.ir.formula import twinned
from curvesmith.language import Constant
from curvesmith.methods.regular import Regular
from curvesmith.methods.scalar_code import Split
from curvesmith.models.jacobian import Jacobian
from curvesmith.plan import Choice, CurvePlan, Lowered
from curvesmith.plan.costs import Costs

TWIN_ROUTINE = "point_window_twin"

_WINDOWS = range(2, 7)
CHUNK = Constant("CHUNK", 32, "The sums of this many multiplications share an inversion, and stay in the cache.")


@dataclass(frozen=True)
class AffineShape:
    """Tables are built, and each window's entries are added in pairs, in affine coordinates."""

    method: Regular
    complete_windows: int

    @cached_property
    def split(self) -> Split:
        return self.method.split()

    def exceptional_scalars(self) -> list[int]:
        """Scalars whose last addition, of the first one or two images' entries, adds a point to itself."""
        parts, size = self.method.decomposition, 1 << self.method.window
        terms = min(2, self.method.tables)
        addends = [
            (*each, *[0] * (self.method.tables - terms)) for each in product(range(1 - size, size, 2), repeat=terms)
        ]
        doubles = {each: 2 * parts.scalar_of(each) % parts.order for each in addends}
        return [
            k
            for each, k in doubles.items()
            if [s % (2 * size) - size for s in parts.split(k)[:terms]] == [*each[:terms]]
        ]


@dataclass(frozen=True)
class Sharing(Choice):
    affine: AffineShape | None = None
    side_by_side: Ranking | None = None  # for a multiplication in each lane, if that is faster
    fewest_side_by_side: int = 0  # of those, below which single ones are

    @property
    def group(self) -> int:
        """This many exchanges share their inversions."""
        return 128 if self.affine or self.side_by_side else 32

    @property
    def thresholds(self) -> list[int]:
        """The counts past which a batch goes another way."""
        own = [int(CHUNK)] if self.affine else [] if self.side_by_side else [self.group]
        return [*own, *[self.fewest_side_by_side - 1] * bool(self.side_by_side)]

    @property
    def uses_twins(self) -> bool:
        return bool(self.lowered) and not self.affine

    @property
    def splits(self) -> Sequence[Split]:
        return [*([self.affine.split] if self.affine else []), *(self.side_by_side.splits if self.side_by_side else ())]

    @property
    def scans(self) -> Mapping[str, set[int]]:
        return {"entry": {self.affine.method.entries}} if self.affine else {}

    @property
    def description(self) -> str:
        if self.affine:
            return f"affine steps, window {self.affine.method.window}"
        return "two at a time, in vector lanes" if self.uses_twins else "one inversion for many"


def choose_batch(plan: CurvePlan, single: Ranking) -> Sharing:
    view, alone = plan.side_by_side, (single.packed or single).chosen.cost
    ranking = faster_in_lanes(view, Multiplication, alone, bool(plan.choices.side_by_side.lanes))
    if not (ranking and view and view.lanes):
        return _scalar_sharing(plan, single) if plan.target.paths or not single.packed else Sharing()
    fewest = min(view.lanes.calls, ceil(view.lanes.calls * ranking.chosen.cost / alone))
    scalar = _scalar_sharing(plan, single) if plan.target.paths else Sharing()
    return replace(scalar, side_by_side=ranking, fewest_side_by_side=fewest)


def _scalar_sharing(plan: CurvePlan, single: Ranking) -> Sharing:
    costs, field = plan.costs, plan.field.code
    if plan.preferences.optimize != "speed":
        return Sharing()
    if field.is_binary and plan.target.pairs_products and single.whole_window:
        twin = twinned(single.whole_window, TWIN_ROUTINE, f"{WINDOW_ROUTINE} twice, once in each lane.")
        # No lane is left for a product's second coefficient, so Karatsuba's method saves a whole product.
        routine = replace(field, karatsuba=field.degree > 1).lower(twin, plan.group.constants)
        return Sharing(lowered=Lowered(plan.group.only(twin), (replace(routine, is_twinned=True),)))
    if isinstance(plan.model, Jacobian) and costs.images.summed == 1:
        steps = plan.lower(plan.read(files(__package__).joinpath("affine.formulas").read_text(encoding="utf-8")))
        cost, method = min(_priced(plan.priced(steps, costs)), key=lambda x: x[0], default=(0, None))
        if method and cost < single.chosen.cost:
            return Sharing(AffineShape(method, method.exceptional_windows()), lowered=steps)
    return Sharing()


def _priced(costs: Costs) -> list[tuple[float, Regular]]:
    splitting, addition = costs.model.curve.splitting, costs["entry_add"]
    dimension, inverse = splitting.dimension, 3 * costs["fe_mul"] + costs["fe_sub"]
    decomposition = costs.decomposition(Regular.odd_subscalars(dimension))
    maps = sum(costs[f"entry_{splitting.map_of(image)}"] for image in range(1, dimension))

    def cost(method: Regular) -> float:
        table = method.entries * (addition + inverse / 2 + maps) + (method.window - 1) * (addition + inverse)
        sums = dimension // 2 * (addition + inverse) + -(-dimension // 2) * costs["point_add_entry"]
        window = sums + dimension * costs.scan("entry", method.entries)
        return table + method.windows * window + (method.columns - method.window) * costs["point_double"]

    methods = [Regular(costs.target.machine, splitting, decomposition, window, "_batch") for window in _WINDOWS]
    # A zero denominator would spoil the whole batch. Only a toy group has relations as short as these.
    return [(cost(each), each) for each in methods if splitting.lattice.avoids_box([2 << each.window] * dimension)]
