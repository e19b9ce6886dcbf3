"""What a component is, and the parts of a library that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from curvesmith.algorithms.divsteps import Divsteps
from curvesmith.algorithms.field import Field
from curvesmith.algorithms.group import Group
from curvesmith.algorithms.inversion import Powers
from curvesmith.algorithms.lane_routines import LaneRoutines
from curvesmith.algorithms.linear_maps import BinaryRoots, TabledMaps
from curvesmith.algorithms.odd_order import Doubling
from curvesmith.algorithms.packed import PackedGroup
from curvesmith.algorithms.paths import Paths
from curvesmith.algorithms.power_programs import Brevity
from curvesmith.algorithms.ratios import ManyRatios, Ratios
from curvesmith.algorithms.roots import Roots
from curvesmith.algorithms.side_by_side import SideBySideField, SideBySideGroup
from curvesmith.algorithms.tables import Tables
from curvesmith.components.harness import Answer, HarnessPart
from curvesmith.lanes.routines import Lanes
from curvesmith.language import Unit
from curvesmith.language.module import Module, key_of
from curvesmith.language.outer import OuterModule
from curvesmith.language.tree import Function
from curvesmith.language.types import Sizes
from curvesmith.plan import Choice, CurvePlan, Plan, Wish
from curvesmith.plan.economy import Work
from curvesmith.plan.reference import reference_library
from curvesmith_verify.reference import library as reference
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises

C = TypeVar("C", bound="Component")
Facts = Iterable[tuple[str, str]]

_WHOLE_FIELD = Unit("field", "The field's arithmetic: bytes, inversion and square roots, and the public functions.")


class Component(ABC):
    """One feature of a library. Only `declare` is required."""

    topic: ClassVar[str] = ""  # under which the library's README lists its functions
    feature: ClassVar[str] = ""  # its word in a spec's `features`, if it is optional
    needs: ClassVar[tuple[type["Component"], ...]] = ()
    is_on_demand: ClassVar[bool] = False  # whether it is in a library only if another needs it
    is_lifted: ClassVar[bool] = False  # in G2's module: whether what it publishes has the prefix of the whole library

    def __init__(self, library: "Library") -> None:
        self.library, self.plan, self.f = library, library.plan, library.f

    @classmethod
    def choose(cls, plan: Any) -> Choice | None:
        """Makes its choices. None leaves it out of the library."""
        return Choice() if not cls.feature or cls.is_wanted(plan) else None

    @classmethod
    def is_wanted(cls, plan: Any) -> bool:
        wish, obstacle = Wish.of(plan.preferences, cls.feature), ""
        if wish.is_allowed:
            has_needs = all(map(plan.find, cls.needs))
            obstacle = cls.obstacle(plan) if has_needs else f"is not offered on {plan.target.name}"
        return wish.is_granted(obstacle and f"`{cls.feature}` {obstacle}")

    @classmethod
    def obstacle(cls, plan: Any) -> str:
        """Why this curve or target cannot have the feature, to follow its name. Empty if it can."""
        return ""

    @abstractmethod
    def declare(self, module: Module) -> None:
        """Publishes its part of the API, and keeps what its harness calls."""

    def answers(self) -> Iterable[Answer]:
        """Calls of its exports, with what the reference model says that they give."""
        return ()

    def harness(self) -> Iterable[HarnessPart]:
        """Tests that need C of their own."""
        return ()

    def timed_lengths(self) -> Sequence[int]:
        """Those for which its exports that take one are proved constant-time, if the usual ones will not do."""
        return ()

    def facts(self) -> Facts:
        """Its choices in words."""
        return ()

    def work(self) -> Mapping[str, Work]:
        """Of one call of each of its long loops, by the function's name. A budget is spent where it saves most."""
        return {}

    def summary(self) -> Mapping[str, object]:
        """Its choices for `inspect --json`."""
        return {}


class CurveComponent(Component):
    """One that needs a group."""

    plan: CurvePlan

    def __init__(self, library: "Library") -> None:
        super().__init__(library)
        self.g = library.g

    @property
    def reference(self) -> reference.Library:
        return self.library.reference

    def claims(self, premises: Premises) -> Iterable[Obligation]:
        """What must be proved of its algorithm. Its routines get their claims without being asked."""
        return ()


class Library:
    def __init__(self, plan: Plan) -> None:
        platform, bits, field = plan.target.platform, plan.target.machine.word_bits, plan.field
        only_unit = None if isinstance(plan, CurvePlan) else _WHOLE_FIELD
        self.plan, self.module = plan, Module(Sizes(bits, platform.pointer_bytes), platform.has_flash, only_unit)
        self.module.prefix = plan.prefix
        self.f = f = Field(
            field.numbers, field.code, field.formulas, field.gcd, plan.routines, plan.aliases, plan.layouts, bits
        )
        self.divsteps = Divsteps(f.routines)
        brevity = Brevity.TABLED if plan.target.is_small else Brevity.WRITTEN_OUT
        is_bitwise = plan.request.economy.has_short_inversion and not field.code.is_binary
        self.powers = Powers(f, self.divsteps, Brevity.BITWISE if is_bitwise else brevity)
        linear = field.formulas.linear
        self.maps = TabledMaps(f, linear) if linear and isinstance(plan, CurvePlan) else None
        self.roots = BinaryRoots(f, linear.polynomial) if linear else Roots(f, self.powers)
        f.invert, f.sqrt = self.powers.fe_invert, self.roots.fe_sqrt
        self.paths = Paths(len(plan.target.paths))
        self.topics: dict[str, list[Function]] = {}  # of the exports
        self.features: dict[str, str] = {}  # that each export belongs to, by its name
        self._components: dict[type[Component], Component] = {}

    @property
    def _curve_plan(self) -> CurvePlan:
        assert isinstance(self.plan, CurvePlan)
        return self.plan

    @cached_property
    def g(self) -> Group:
        return Group(self.f, self._curve_plan.model)

    @cached_property
    def g1(self) -> "Library":
        """In the library of G2."""
        assert self.plan.request.g1
        return Library.declared(self.plan.request.g1)

    @cached_property
    def g1_exports(self) -> OuterModule:
        return OuterModule(self.g1.module, "g1_")

    def _lane_routines(self, lanes: Lanes, view: CurvePlan | None = None) -> LaneRoutines:
        formulas, constants, aliases = self.plan.formulas, self.plan.constants, self.plan.aliases
        if view and lanes.calls == 1:  # It may be in other coordinates.
            kept = {x: y for x, y in formulas.items() if x not in self._curve_plan.group.formulas}
            formulas, constants = kept | view.group.formulas, constants | view.group.constants
            aliases = view.aliases
        return LaneRoutines(lanes, self.f.routines, formulas, constants, aliases)

    def _viewed(self, plan: CurvePlan | None, g: Group) -> "Library":
        """Its components are made of the same procedures, for the types of that group."""
        assert plan
        view = copy(self)
        view.plan, view.f, view.g, view._components = plan, g.f, g, {}
        view.tables = Tables.of(g, plan.costs.images)
        return view

    @cached_property
    def packed_group(self) -> PackedGroup:
        plan = self._curve_plan.packed
        assert plan
        assert plan.lanes
        return PackedGroup(self.g, self._lane_routines(plan.lanes, plan), plan.model, plan.group.formulas)

    @cached_property
    def packed(self) -> "Library":
        return self._viewed(self._curve_plan.packed, self.packed_group)

    @cached_property
    def field_side_by_side(self) -> SideBySideField:
        assert self.plan.lanes_side_by_side
        return SideBySideField(self.f, self._lane_routines(self.plan.lanes_side_by_side))

    @cached_property
    def group_side_by_side(self) -> SideBySideGroup:
        return SideBySideGroup(self.field_side_by_side, self.g)

    @cached_property
    def side_by_side(self) -> "Library":
        return self._viewed(self._curve_plan.side_by_side, self.group_side_by_side)

    @cached_property
    def ratios(self) -> Ratios:
        assert isinstance(self.roots, Roots)
        return Ratios(self.roots, self.powers)

    @cached_property
    def many_ratios(self) -> ManyRatios:
        return ManyRatios(self.ratios, lambda: self.field_side_by_side, self.plan.fewest_roots_in_lanes, self.paths)

    @cached_property
    def doubling(self) -> Doubling:
        return Doubling(self.g)

    @cached_property
    def tables(self) -> Tables:
        return Tables.of(self.g, self._curve_plan.costs.images)

    @cached_property
    def reference(self) -> reference.Library:
        return reference_library(self._curve_plan.curve)

    def __getitem__(self, kind: type[C]) -> C:
        assert kind in self.plan.components or self.plan.lanes, (
            f"{kind.__name__} is not in this library; list it in `needs`"
        )
        if kind not in self._components:
            self._components[kind] = kind(self)
        return self._components[kind]  # type: ignore[return-value]

    def __iter__(self) -> Iterator[Component]:
        return (self[kind] for kind in self.plan.components)

    @staticmethod
    def declared(plan: Plan, only: Collection[str] | None = None, g1: "Library | None" = None) -> "Library":
        """With its module filled, or just enough to have those exports. G2's may be given that of G1."""
        library = Library(plan)
        if g1:
            library.g1 = g1
        module, f = library.module, library.f
        module.only, module.outer = only, library.g1.module if plan.request.g1 else None
        if isinstance(plan, CurvePlan):
            g = library.g
            g.point.is_public = g.affine.is_public = True
            g.point.doc = "A point of the subgroup. One point has many forms, so do not compare their bytes."
            module.publish(f.bytes, g.scalar_bytes, g.point_bytes, g.compressed_bytes, f.element, g.point, g.affine)
        for component in library:
            before, published = len(module.exports), len(module.public)
            component.declare(module)
            module.lifted.update(map(key_of, module.public[published:] * component.is_lifted))
            counted = (x for x in module.exports[before:] if any(each.has_length for each in x.parameters))
            module.timed_lengths |= dict.fromkeys(counted, component.timed_lengths())
            library.topics.setdefault(component.topic, []).extend(module.exports[before:])
            library.features |= {each.name: component.feature for each in module.exports[before:]}
        return library
