"""The plan of a library: every choice made, and every routine lowered."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial, reduce
from math import ceil
from operator import or_
from typing import Any, Protocol, TypeVar

from curvesmith.derive.curve import Curve
from curvesmith.errors import RefusalError
from curvesmith.ir.field import FieldMeaning, Routine
from curvesmith.ir.formula import Element, Formula
from curvesmith.ir.integers import routine_cost
from curvesmith.lanes.across import Across
from curvesmith.lanes.routines import Lanes
from curvesmith.lanes.side_by_side import SideBySide
from curvesmith.methods.membership import residue_tests
from curvesmith.methods.scalar_code import Split
from curvesmith.models.binary import Lambda
from curvesmith.models.edwards import Extended
from curvesmith.models.group_code import FINITE_DOUBLING, GroupCode, group_code, more_formulas, packed_code
from curvesmith.models.jacobian import Jacobian
from curvesmith.models.model import Model
from curvesmith.models.projective import Projective
from curvesmith.plan.choice import Choice, Contract, Lowered
from curvesmith.plan.coordinates import DOUBLINGS_PER_ADDITION, loop_price, rank_models
from curvesmith.plan.costs import Costs
from curvesmith.plan.field import FieldPlan, plan_field, routine_costs
from curvesmith.plan.lanes import WORTHWHILE, LanePrices, cheapest_lanes, kept_multiples, lane_options
from curvesmith.plan.request import Request
from curvesmith.spec.tuning import Choices, LaneChoices

_MOST_CRAMPED_BITS = 288
_MOST_FUSED_LIMBS = 3
_CHAIN_DELAY = 1.5  # Each scalar square of a power waits for the last, and so takes longer than its cost. Measured.

C_co = TypeVar("C_co", bound=Choice, covariant=True)


class Chooser(Protocol[C_co]):
    """A component's class, as a plan sees it."""

    def choose(self, plan: Any, /) -> C_co | None: ...


class Plan:
    """Of a field alone. Each component chooses when it is first asked for, so one may ask for another's choice."""

    def __init__(self, request: Request, field: FieldPlan, offered: Sequence[Any]) -> None:
        self.request, self.field, self.offered = request, field, offered
        self.name, self.prefix, self.target = request.name, request.prefix, request.target
        self.preferences, self.choices = request.preferences, request.choices
        self.components: list[Any] = []  # the classes of those that are in the library
        self.suffix = ""  # of the names of its routines on scalars
        self.lanes: Lanes | None = None  # if it is the view of another plan that `packed` or `side_by_side` gives
        self.g2: CurvePlan | None = None  # of a library with a pairing
        self._chosen: dict[object, Any] = {}

    @property
    def groups(self) -> list["Plan"]:
        """The plans of all that is in the library. Each gives a module, with a prefix and a field of its own."""
        return [self, *filter(None, [self.g2])]

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(x for each in (self.request.curve, self.request.pairing) if each for x in each.warnings)

    @property
    def root_prefix(self) -> str:
        """Of the whole library."""
        return (self.request.g1 or self).prefix

    @property
    def folder(self) -> str:
        """Within the library's, for what must have one name in each group. It is empty or ends in a slash."""
        return "g2/" * bool(self.request.g1)

    @property
    def may_use_vectors(self) -> bool:
        return bool(self.target.vectors) and self.preferences.optimize == "speed" and not self.lanes

    @cached_property
    def lanes_side_by_side(self) -> Lanes | None:
        """For a call in each lane. None if that cannot be."""
        tuned, unit = self.choices.side_by_side, self.target.vectors
        if not unit or not self.may_use_vectors or tuned.lanes == 0:
            return None
        options = lane_options(SideBySide, self.field.code, self.target, tuned.lanes or unit.lanes)
        return cheapest_lanes(options, tuned, self._price_side_by_side)

    def gains_in_lanes(self, lanes: Lanes | None, lowered: Lowered, names: Sequence[str]) -> bool:
        """Whether these routines are faster there. A tuning that names a number of lanes has measured that."""
        own = [each for each in lowered.routines if each.name in names]
        formulas = [lowered.code.formulas[each.name] for each in own]
        if not lanes or not all(map(lanes.has_room_for, formulas)):
            return False
        if (self.choices.packed if lanes.calls == 1 else self.choices.side_by_side).lanes:
            return True
        cost = sum(lanes.cost(each, lowered.code.constants) for each in formulas)
        return cost < WORTHWHILE * sum(map(routine_cost, own))

    @cached_property
    def fewest_roots_in_lanes(self) -> int:
        """From this many square roots on, their powers are quicker side by side. 0 if they never are."""
        lanes, formulas = self.lanes_side_by_side, self.field.formulas
        if not lanes or lanes.is_short_of_room or self.field.code.degree > 1 or not formulas.root_power:
            return 0
        ratio = lanes.calls * lanes.cost(formulas.formulas["fe_square"], {}) / self.field.costs["fe_square"]
        return fewest if (fewest := max(2, ceil(ratio / _CHAIN_DELAY))) <= lanes.calls else 0

    def _price_side_by_side(self, lanes: Lanes) -> float:
        return sum(lanes.cost(self.field.formulas.formulas[each], {}) for each in ("fe_mul", "fe_square", "fe_sub"))

    def find(self, component: Chooser[C_co]) -> C_co | None:
        """None if it is left out."""
        if component not in self._chosen:
            self._chosen[component] = component.choose(self)
        return self._chosen[component]  # type: ignore[no-any-return]

    def __getitem__(self, component: Chooser[C_co]) -> C_co:
        choice = self.find(component)
        assert choice, f"{component} is left out"
        return choice

    @property
    def parts(self) -> list[Choice]:
        return [self[each] for each in self.components]

    @property
    def aliases(self) -> dict[str, str]:
        return self.field.formulas.aliases

    @property
    def layouts(self) -> dict[str, tuple[str, ...]]:
        return {}

    @property
    def constants(self) -> dict[str, Element]:
        return self.field.formulas.constants

    @property
    def formulas(self) -> dict[str, Formula]:
        return self.field.formulas.formulas

    @property
    def field_routines(self) -> tuple[Routine, ...]:
        """Those that come from formulas."""
        return self.field.routines

    @property
    def long_routines(self) -> set[str]:
        return {x.name for each in self.parts if each.lowered and each.lowered.is_long for x in each.lowered.routines}

    @property
    def splits(self) -> list[Split]:
        """That of mul is first, if it has one."""
        return [split for each in self.parts for split in each.splits]

    @property
    def contracts(self) -> list[Contract]:
        return [*filter(None, [self.field.gcd]), *(contract for each in self.parts for contract in each.contracts)]

    @cached_property
    def routines(self) -> tuple[Routine, ...]:
        return (*self.field_routines, *(routine for each in self.contracts for routine in each.routines))

    @property
    def meaning(self) -> FieldMeaning:
        return self.field.code.meaning(self.constants)


class CurvePlan(Plan):
    def __init__(self, request: Request, curve: Curve, offered: Sequence[Any]) -> None:
        target, choices = request.target, request.choices
        self.curve = curve
        self.models = rank_models(curve, request.preferences.coordinates, choices.coordinates)
        self.model: Model = replace(self.models[0][0], replacements=request.replacements)
        self.group = group = group_code(self.model, residue_tests(curve))
        field = plan_field(request, partial(loop_price, group, curve.splitting.dimension))
        super().__init__(request, field, offered)
        self._law = self.lower(group)
        self.costs = self.priced(self._law, Costs(field.costs, self.model, group, target, field.limbs))

    def _price_side_by_side(self, lanes: Lanes) -> float:
        if not self._has_lane_formulas:
            return super()._price_side_by_side(lanes)
        return lanes.cost(self.group.formulas["point_double"], self.group.constants)

    @property
    def _has_lane_formulas(self) -> bool:
        """In the others, a sum that is right for all points needs tests for 0 on the way."""
        return isinstance(self.model, Jacobian | Projective | Extended | Lambda)

    @cached_property
    def side_by_side(self) -> "CurvePlan | None":
        """This plan as it would be with a call in each lane. Its costs are for each call."""
        lanes = self.lanes_side_by_side if self._has_lane_formulas else None
        return self._viewed(lanes, self.model, self.group, self.choices.side_by_side) if lanes else None

    @cached_property
    def packed(self) -> "CurvePlan | None":
        """This plan as it would be with the products of one call across the lanes.

        A Jacobian doubling is three or four products deep. A projective one is two or three, and its addition is
        complete, so that is taken unless the spec names the coordinates.
        """
        tuned, unit, model, group = self.choices.packed, self.target.vectors, self.model, self.group
        if not unit or not self.may_use_vectors or tuned.lanes == 0 or not self._has_lane_formulas:
            return None
        if isinstance(model, Lambda) or (isinstance(model, Jacobian) and self.preferences.coordinates != "auto"):
            return None
        if isinstance(model, Jacobian):
            model = Projective(self.curve, model.form)
            group = group_code(model, ())
        group, width = packed_code(model, group), tuned.lanes or unit.lanes
        multiples = kept_multiples(model) if width == unit.lanes else ()
        if any(kind == "point" for kind, _ in multiples):  # Then the complete doubling is the quicker one.
            group = replace(group, formulas={x: y for x, y in group.formulas.items() if x != FINITE_DOUBLING})
        doubling = FINITE_DOUBLING if FINITE_DOUBLING in group.formulas else "point_double"

        def price(lanes: Lanes) -> float:
            first, second = (lanes.cost(group.formulas[x], group.constants) for x in (doubling, "point_add_entry"))
            return DOUBLINGS_PER_ADDITION / self.curve.splitting.dimension * first + second

        steps = {doubling, "xdh_step", "point_window", *["point_add_entry"] * (not self.target.paths)}
        lanes = cheapest_lanes(
            lane_options(Across, self.field.code, self.target, width, steps, multiples), tuned, price
        )
        return self._viewed(lanes, model, group, tuned) if lanes else None

    def _viewed(self, lanes: Lanes, model: Model, group: GroupCode, tuned: LaneChoices) -> "CurvePlan":
        view = CurvePlan.__new__(CurvePlan)
        Plan.__init__(view, self.request, self.field, self.offered)
        view.curve, view.model, view.group, view.lanes = self.curve, model, group, lanes
        view.suffix = "_packed" if lanes.calls == 1 else f"_x{lanes.calls}"
        # A whole window in one routine spares its points the trips through memory. That shows if products are short.
        is_fused = lanes.lowering.vectors <= _MOST_FUSED_LIMBS if tuned.fused is None else tuned.fused
        may_fuse = lanes.calls == 1 and FINITE_DOUBLING not in group.formulas and not lanes.is_long
        view.choices = Choices(method=tuned.method, window=tuned.window, fused=is_fused and may_fuse)
        formulas, aliases = self.field.formulas.formulas | group.formulas, self.field.formulas.aliases | group.aliases
        formulas = {name: each.without_flag() for name, each in formulas.items()}
        if FINITE_DOUBLING in formulas:
            aliases |= dict.fromkeys(("point_double", "point_double_partial"), FINITE_DOUBLING)
        prices = LanePrices(lanes, formulas, group.constants, aliases, self.field.costs["fe_invert"])
        view.costs = Costs(
            prices, model, group, self.target, self.field.limbs if self.field.code.is_binary else lanes.lowering.vectors
        )
        return view

    def read(self, text: str, **constants: Element) -> GroupCode:
        """A component's own formulas."""
        return more_formulas(self.model, self.group, text, constants)

    def lower(self, code: GroupCode, is_long: bool = False) -> Lowered:
        constants = self.group.constants | code.constants
        if self.lanes:  # whose routines are lowered when they are first called
            return Lowered(code, ())
        field = self.field.code.for_long_formulas() if is_long else self.field.code
        return Lowered(code, tuple(field.lower(each, constants) for each in code.formulas.values()), is_long)

    def priced(self, lowered: Lowered, costs: Costs) -> Costs:
        """With these routines too."""
        more = routine_costs(lowered.routines, lowered.code.aliases, self.field.code, self.target)
        return replace(costs, routines={**costs.routines, **more}, group=costs.group | lowered.code)

    @property
    def _lowered(self) -> list[Lowered]:
        return [self._law, *(each.lowered for each in self.parts if each.lowered)]

    @cached_property
    def whole_group(self) -> GroupCode:
        """With the formulas of the components."""
        return reduce(or_, (each.code for each in self._lowered))

    @property
    def aliases(self) -> dict[str, str]:
        return self.group.aliases | super().aliases

    @property
    def layouts(self) -> dict[str, tuple[str, ...]]:
        return self.whole_group.layouts

    @property
    def constants(self) -> dict[str, Element]:
        return self.whole_group.constants | super().constants

    @property
    def formulas(self) -> dict[str, Formula]:
        return super().formulas | self.whole_group.formulas

    @property
    def field_routines(self) -> tuple[Routine, ...]:
        return (*self.field.routines, *(routine for each in self._lowered for routine in each.routines))

    def scanned_sizes(self, layout: str) -> list[int]:
        """The lengths of the tables that the look-up for this layout is used on."""
        scans = (scan for each in self.parts for scan in each.scans.items())
        return sorted({n for name, sizes in scans if name == layout or self.group.entries_are_affine for n in sizes})


def start_plan(request: Request, offered: Sequence[Any]) -> Plan:
    """With no component in it yet."""
    target, numbers, curve = request.target, request.numbers, request.curve
    bits = numbers.degree * numbers.coefficient_bits
    if target.platform.ram_bytes and bits > _MOST_CRAMPED_BITS:
        problem = f"a field of {bits} bits does not fit the memory of {target.name}; the limit is {_MOST_CRAMPED_BITS}"
        raise RefusalError(problem, "field")
    if not curve:
        return Plan(request, plan_field(request), offered)
    if target.platform.ram_bytes and curve.genus > 1:
        raise RefusalError(f"the formulas of genus 2 do not fit the memory of {target.name}", "curve", "model")
    return CurvePlan(request, curve, offered)
