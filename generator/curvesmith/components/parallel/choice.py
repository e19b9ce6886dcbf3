"""Plans one multiplication over several cores: a share of the sub-scalars to each, or doubling beside halving."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from curvesmith.components.mul.choice import WINDOWS, loop_cost
from curvesmith.components.vartime.choice import Vartime, halving_obstacle, split_for_halving, vartime_cost
from curvesmith.derive.lattice import reduced_lattice
from curvesmith.methods.regular import Regular
from curvesmith.methods.scalar_code import Split
from curvesmith.plan import Choice, CurvePlan, Wish
from curvesmith.plan.costs import SMALL_TABLE_ENTRIES

_MOST_CORES = 4  # of a pool
_NO_JOINT_FORM = "accumulators cannot take the joint sparse form; choose another `vartime_method`"
_ONE_SUBSCALAR = "each core takes a sub-scalar, and without an endomorphism there is only one"


@dataclass(frozen=True)
class Shares:
    """The constant-time form. A share is a half or a quarter of the sub-scalars."""

    method: Regular
    needs_complete_addition: bool

    @cached_property
    def split(self) -> Split:
        return self.method.split()


@dataclass(frozen=True)
class Beside:
    """One core halves for the columns up to `top`, and another doubles for those above."""

    top: int
    split: Split


@dataclass(frozen=True)
class Division(Choice):
    shares: Shares | None  # None in one dimension
    beside: Beside | None  # None if the variable-time form uses shares too
    relays: bool = False  # whether instead one core doubles, and others add

    @property
    def most_cores(self) -> int:
        """That one multiplication can use."""
        return max(self.cores, 3 * self.relays)

    @property
    def cores(self) -> int:
        """Among which the sub-scalars are shared."""
        return min(self.shares.method.tables, _MOST_CORES) if self.shares else 2

    @property
    def splits(self) -> list[Split]:
        return [each.split for each in (self.shares, self.beside) if each]

    @property
    def scans(self) -> Mapping[str, set[int]]:
        return {"entry": {self.shares.method.entries}} if self.shares else {}


def choose_parallel(plan: CurvePlan, wish: Wish, vartime: Vartime) -> Division | None:
    costs, wanted = plan.costs, plan.preferences.parallel_method
    dimension, obstacle = plan.curve.splitting.dimension, halving_obstacle(plan.model)
    if vartime.digits.is_joint:
        obstacle = obstacle or "halving cannot take the joint sparse form; choose another `vartime_method`"
    obstacles = (
        f"{plan.target.name} has no threads" * (not plan.target.platform.is_hosted),
        obstacle * (wanted == "halving"),
        _NO_JOINT_FORM * (wanted == "doubling" and vartime.digits.is_joint),
        _ONE_SUBSCALAR * (dimension == 1 and wanted != "doubling" and bool(obstacle or wanted == "subscalars")),
    )
    if not all(map(wish.is_granted, obstacles)):
        return None
    shares = _shares(plan) if dimension > 1 else None
    if obstacle or wanted in ("subscalars", "doubling"):
        return Division(shares, None, wanted == "doubling")
    columns, doubled, halved = (
        vartime.columns,
        replace(vartime.digits, name="wnaf"),
        replace(vartime.digits, name="halving"),
    )

    def longer_side(top: int) -> float:
        return max(
            vartime_cost(halved, top + 1, dimension, costs), vartime_cost(doubled, columns - 1 - top, dimension, costs)
        )

    top = min(range(columns - 1), key=longer_side)
    if wanted == "auto" and shares and vartime_cost(doubled, columns, dimension // 2, costs) < longer_side(top):
        return Division(shares, None)
    split = split_for_halving(vartime.split.decomposition, columns, top, "scalar_split_beside", costs)
    return Division(shares, Beside(top, split))


def _shares(plan: CurvePlan) -> Shares:
    curve, costs = plan.curve, plan.costs
    splitting, size = curve.splitting, curve.splitting.dimension // 2
    decomposition = costs.decomposition(Regular.odd_subscalars(splitting.dimension))
    spec = plan.preferences
    is_stated = spec.method == Regular.name and spec.window != "auto"
    windows = [each for each in WINDOWS if each == spec.window or not is_stated]
    methods = [Regular(costs.target.machine, splitting, decomposition, window, "_shares") for window in windows]
    methods = [
        each
        for each in methods
        if each.table_is_sound(False)
        and (is_stated or spec.optimize == "speed" or size * each.entries <= SMALL_TABLE_ENTRIES)
    ]
    method = min(methods, key=lambda each: costs.image_tables(each.entries, size) + loop_cost(each, size, costs))
    # As in Method.exceptional_windows, on the lattice of one share. Its box holds those of the smaller shares.
    lattice = reduced_lattice(curve.order, splitting.eigenvalues[:size])
    is_safe = costs.model.addition_is_complete or lattice.avoids_box([max(method.radii(0))] * size)
    return Shares(method, not is_safe)
