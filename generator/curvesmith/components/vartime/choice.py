"""Ranks the variable-time methods, and refuses those that cannot work on the curve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files

from curvesmith.components.mul import Multiplication
from curvesmith.derive.binary.curve import BinaryWeierstrass
from curvesmith.errors import RefusalError
from curvesmith.methods.decomposition import Decomposition
from curvesmith.methods.images import MAX_ENTRIES, odd_multiples_fit
from curvesmith.methods.scalar_code import Split
from curvesmith.methods.tau import WIDTHS as TAU_WIDTHS
from curvesmith.methods.tau import Tau, TauDigits, is_koblitz, plan_tau
from curvesmith.methods.vartime import (
    JOINT_ENTRIES,
    Digits,
    columns_for,
    halving_decomposition,
    halving_split,
    plain_split,
)
from curvesmith.models.binary import Lambda
from curvesmith.models.model import Model
from curvesmith.plan import Choice, CurvePlan
from curvesmith.plan.costs import SMALL_TABLE_ENTRIES, Costs
from curvesmith.plan.lanes import WORTHWHILE

_WIDTHS = range(2, 9)
_SLIDING_DIGIT = 25  # for each digit of the NAF that the windows slide over
_JOINT_COLUMN = 30
_TAU_COLUMN = 30


@dataclass(frozen=True)
class Vartime(Choice):
    ranked: tuple[tuple[Digits, float], ...]  # with their costs, the chosen one first
    columns: int
    split: Split
    halving: Split | None  # the split of mul_vartime, if that halves
    tau: Tau | None
    yields_to_lanes: bool  # whether the constant-time multiplication on vectors is faster, and so stands in

    @property
    def digits(self) -> Digits:
        return self.ranked[0][0]

    @property
    def splits(self) -> Sequence[Split]:
        return [*filter(None, (self.split, self.halving, self.tau.split if self.tau else None))]


def choose_vartime(plan: CurvePlan) -> Vartime:
    costs = plan.costs
    splitting, machine = costs.model.curve.splitting, costs.target.machine
    decomposition = costs.decomposition((False,) * splitting.dimension)
    columns = columns_for(decomposition, with_slack=not halving_obstacle(costs.model))

    def preference(option: tuple[Digits, float]) -> tuple[int, float]:
        size = option[0].entries * splitting.dimension
        is_favoured = plan.preferences.optimize == "speed" and costs.fits_stack(size)
        return 0 if is_favoured else max(size, SMALL_TABLE_ENTRIES), option[1]

    options = [(each, vartime_cost(each, columns, splitting.dimension, costs)) for each in _options(plan)]
    ranked = tuple(sorted(options, key=preference))
    halves = ranked[0][0].halves
    halving = split_for_halving(decomposition, columns, columns - 1, "scalar_split_halving", costs) if halves else None
    spec, packed = plan.preferences, plan[Multiplication].packed
    is_free = {spec.vartime_method, spec.vartime_window, spec.vartime_points} == {"auto"}
    yields = bool(is_free and packed and packed.chosen.cost < WORTHWHILE * ranked[0][1])
    tau = plan_tau(plan.curve, machine, ranked[0][0].width) if ranked[0][0].is_tau else None
    names = ["accumulating"] * bool(tau or not halving_obstacle(costs.model)) + ["tau"] * bool(tau)
    text = "".join(files(__package__).joinpath(f"{each}.formulas").read_text(encoding="utf-8") for each in names)
    lowered = plan.lower(plan.read(text)) if text else None
    return Vartime(ranked, columns, plain_split(machine, decomposition, columns), halving, tau, yields, lowered=lowered)


def split_for_halving(usual: Decomposition, columns: int, top: int, name: str, costs: Costs) -> Split:
    own = halving_decomposition(usual, top, costs.target.machine.word_bits)
    if columns_for(own) > columns:
        raise AssertionError("the sub-scalars for halving are longer than the usual ones")
    return replace(halving_split(costs.target.machine, own, columns, top, name), halvings=top)


def vartime_cost(digits: Digits, columns: int, dimension: int, costs: Costs) -> float:
    additions = dimension * columns * digits.density
    if digits.is_tau:
        ends = costs["fe_invert"] + TauDigits(digits.width).final_additions * costs.full_addition
        # The first addend of an accumulator is free.
        additions = max(0, additions - digits.entries)
        return (
            ends
            + columns * (2 * costs["fe_square"] + _TAU_COLUMN)
            + additions * (costs["point_add_entry"] + costs.digit)
        )
    if digits.halves:
        maps = sum(costs[f"entry_{costs.images.splitting.map_of(image)}"] for image in range(1, dimension))
        ends = costs["fe_invert"] + 2 * (digits.entries - 1) * costs.full_addition
        return ends + columns * (costs.halving + maps) + additions * (costs["point_add_entry"] + costs.digit)
    if digits.is_joint:
        sums = costs.complete_addition + 2 * costs.normalising + _JOINT_COLUMN * columns / 2
        tables = (
            costs.model.table_cost(costs.routines) + dimension * sums + sum(map(costs.point_map, range(1, dimension)))
        )
    else:
        tables = (
            costs.image_tables(digits.entries, dimension) + digits.slides * dimension * columns / 3 * _SLIDING_DIGIT
        )
    return tables + columns * costs["point_double_partial"] + additions * (costs.public_addition + costs.digit)


def halving_obstacle(model: Model) -> str:
    """Empty if there is none."""
    shape = model.curve.shape
    if not isinstance(shape, BinaryWeierstrass):
        return "halving needs a binary curve"
    if not shape.halving_is_unique:
        return "halving needs an `a` of trace 1; here it is 0, so one trace cannot tell which half is in the subgroup"
    return (
        ""
        if isinstance(model, Lambda)
        else "halving gives points in lambda coordinates, so it needs `coordinates: lambda`"
    )


def _tau_obstacle(model: Model, window: int | str) -> str:
    if not is_koblitz(model.curve):
        return "the tau-adic method needs a Koblitz curve: one over GF(2^m) with a = 0 or 1, and b = 1"
    if window not in ("auto", *TAU_WIDTHS):
        return f"the tau-adic method has a `vartime_window` from {TAU_WIDTHS[0]} to {TAU_WIDTHS[-1]}"
    return "" if isinstance(model, Lambda) else "the tau-adic method needs `coordinates: lambda`"


def _options(plan: CurvePlan) -> list[Digits]:
    spec, curve = plan.preferences, plan.curve
    obstacles = {"wnaf": "", "sliding": "", "jsf": "", "halving": halving_obstacle(plan.model)}
    obstacles["tau"] = _tau_obstacle(plan.model, spec.vartime_window)
    if curve.splitting.dimension == 1:
        obstacles["jsf"] = "the joint sparse form pairs two sub-scalars, and without an endomorphism there is one"
    if obstacles.get(spec.vartime_method):
        raise RefusalError(obstacles[spec.vartime_method], "vartime_method")
    names = [name for name, obstacle in obstacles.items() if spec.vartime_method in ("auto", name) and not obstacle]
    key, options = "vartime_method", [Digits("jsf", JOINT_ENTRIES)] * ("jsf" in names)
    windowed = [name for name in names if name != "jsf"]
    if spec.vartime_points != "auto":
        key, options = "vartime_points", [Digits("sliding", spec.vartime_points)]
        if spec.vartime_window != "auto":
            raise RefusalError("give either this or `vartime_window`, since each sets the table's size", key)
        if "sliding" not in names:
            raise RefusalError("only `vartime_method: sliding` can use any number of points", key)
        if not 1 <= spec.vartime_points <= MAX_ENTRIES:
            raise RefusalError(f"expected auto or from 1 to {MAX_ENTRIES} points", key)
    elif spec.vartime_window != "auto":
        key = "vartime_window"
        if not windowed:
            raise RefusalError("the joint sparse form has no window", key)
        if spec.vartime_window not in _WIDTHS:
            raise RefusalError(f"expected auto or a width from {_WIDTHS[0]} to {_WIDTHS[-1]}", key)
        options = [Digits.of_width(name, spec.vartime_window) for name in windowed]
    else:
        options += [Digits.of_width(name, width) for name in windowed if name != "sliding" for width in _WIDTHS]
        options += [Digits("sliding", points) for points in range(1, MAX_ENTRIES + 1) if "sliding" in names]
    options = [each for each in options if not each.is_tau or each.width in TAU_WIDTHS]
    if not (fitting := [each for each in options if odd_multiples_fit(each.entries, curve.order)]):
        raise RefusalError("the group is too small for this method's table", key)
    return fitting
