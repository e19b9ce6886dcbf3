"""Plans a pairing: its routines, the steps of its loops, and whether it runs across the lanes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from importlib.resources import files

from curvesmith.derive.pairing.families import Bn
from curvesmith.derive.pairing.groups import KEY, PairingGroups
from curvesmith.errors import RefusalError
from curvesmith.ir.formula import Element
from curvesmith.lanes.across import Across
from curvesmith.lanes.routines import Lanes
from curvesmith.methods.sac import SignAligned
from curvesmith.methods.scalar_code import Split
from curvesmith.methods.signed_digits import signed_digits
from curvesmith.models.group_code import GroupCode, more_formulas
from curvesmith.plan import CurvePlan
from curvesmith.plan.choice import Choice
from curvesmith.plan.lanes import WORTHWHILE, cheapest_lanes, lane_options

_DEGREE = 12
_SQUARING = "fp12_cyclotomic_square"
_WHOLE_IN_LANES = (_SQUARING,)  # The others call their products, so that Miller's loop fits the instruction cache.


class Step(IntEnum):
    """Of Miller's loop. Each multiplies by one line."""

    DOUBLE = 0
    ADD = 2
    SUBTRACT = 3
    MAP_AND_ADD = 4  # after Q has been replaced by its image under Frobenius
    MAP_AND_SUBTRACT = 5


@dataclass(frozen=True)
class InLanes:
    lanes: Lanes
    code: GroupCode


@dataclass(frozen=True)
class PairingChoice(Choice):
    groups: PairingGroups
    starts_negative: bool  # whether Miller's loop starts from -Q
    steps: list[Step]
    x_digits: list[int]
    power: SignAligned  # of GT, over the eigenvalues of G2's images
    power_split: Split
    frobenius_powers: list[int]  # for each of those eigenvalues, the k for which it is p^k
    in_lanes: InLanes | None
    cost: float  # of one pairing in scalar code

    @property
    def splits(self) -> Sequence[Split]:
        return [self.power_split]


def choose_pairing(plan: CurvePlan, groups: PairingGroups) -> PairingChoice:
    if plan.target.platform.ram_bytes:
        raise RefusalError(f"a pairing does not fit the memory of {plan.target.name}", KEY)
    lowered = plan.lower(_formulas(plan, groups, is_in_lanes=False), is_long=True)
    costs, curve, family = plan.priced(lowered, plan.costs), plan.curve, groups.family
    doubling, addition = (costs[each] + costs["fp12_mul_line"] for each in ("miller_double", "miller_add"))
    first, *digits = signed_digits(family.loop, doubling + costs["fp12_square"], addition, 2)
    steps = [x for digit in digits for x in (Step.DOUBLE, *[Step.ADD if digit > 0 else Step.SUBTRACT] * abs(digit))]
    steps += [Step.MAP_AND_ADD, Step.MAP_AND_SUBTRACT] * isinstance(family, Bn)
    x_digits = signed_digits(family.x, costs[_SQUARING], costs["fp12_mul"])
    odd = SignAligned.odd_subscalars(curve.splitting.dimension)
    power = SignAligned(plan.target.machine, curve.splitting, costs.decomposition(odd), 1, "_gt")
    roots = [pow(curve.field.prime, k, curve.order) for k in range(_DEGREE)]
    if not {*roots} >= {*curve.splitting.eigenvalues}:
        raise RefusalError("the maps of this G2 are not all powers of Frobenius", KEY)
    powers = [roots.index(each) for each in curve.splitting.eigenvalues]
    cost = len(steps) * (doubling + costs["fp12_square"] + 5 * costs[_SQUARING])
    in_lanes = _in_lanes(plan, groups, costs[_SQUARING])
    return PairingChoice(
        groups, first < 0, steps, x_digits, power, power.split(), powers, in_lanes, cost, lowered=lowered
    )


def _formulas(plan: CurvePlan, groups: PairingGroups, is_in_lanes: bool) -> GroupCode:
    text = "\n".join(
        files(__package__).joinpath(f"{x}.formulas").read_text(encoding="utf-8") for x in ("tower", "lines")
    )
    conditions = {groups.family.name, groups.twist, *["in lanes"] * is_in_lanes}
    return more_formulas(plan.model, plan.group, text, _constants(groups), conditions.__contains__)


def _constants(groups: PairingGroups) -> dict[str, Element]:
    """The twist's x and y are those of the curve over w^2 and w^3 for type D, and times them for type M."""
    factors, sign = groups.frobenius_factors, 1 if groups.twist == "D" else -1
    values = {"xi": groups.xi, "twist_b": groups.g2.shape.coefficients["b"]}
    values |= {f"frobenius{k}": each for k, each in enumerate(factors) if k}
    values |= {"twist_frobenius_x": factors[2] ** sign, "twist_frobenius_y": factors[3] ** sign}
    return {name: groups.g2.field.coefficients(value) for name, value in values.items()}


def _in_lanes(plan: CurvePlan, groups: PairingGroups, scalar_cost: float) -> InLanes | None:
    """The six coefficients of an element each need a lane."""
    tuned, unit = plan.choices.tower, plan.target.vectors
    if not unit or not plan.may_use_vectors or tuned.lanes == 0:
        return None
    code = _formulas(plan, groups, is_in_lanes=True)

    def price(lanes: Lanes) -> float:
        return lanes.cost(code.formulas[_SQUARING], code.constants)

    options = lane_options(Across, plan.field.code, plan.target, unit.lanes, _WHOLE_IN_LANES)
    lanes = cheapest_lanes((each for each in options if not each.lowering.choices["paired"]), tuned, price)
    return InLanes(lanes, code) if lanes and (tuned.lanes or price(lanes) < WORTHWHILE * scalar_cost) else None
