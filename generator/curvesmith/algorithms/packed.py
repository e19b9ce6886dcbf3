"""A group whose point has its coordinates across the lanes of a vector. The procedures on it are the usual ones."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.lane_routines import LaneRoutines
from curvesmith.algorithms.values import Entry, Point
from curvesmith.ir.formula import Formula
from curvesmith.language import Secret, Slice, Value, Word, procedure, require, select
from curvesmith.language.types import Record
from curvesmith.models.group_code import FINITE_DOUBLING
from curvesmith.models.model import Model

if TYPE_CHECKING:
    ScalarPoint = Point
else:

    class ScalarPoint(Value):
        """A point as the rest of the library has it."""

        @staticmethod
        def record(owner: Any) -> Record:
            return owner.g.scalar.point


class PackedGroup(Group):
    """Its addition is complete. Points come in by `enter`, and go back by `leave`."""

    routines: LaneRoutines

    def __init__(self, scalar: Group, routines: LaneRoutines, model: Model, formulas: Mapping[str, Formula]) -> None:
        self.scalar = scalar
        super().__init__(scalar.f.in_lanes(routines, "_packed"), model)
        self._converts = model is not scalar.model
        self.double_finite = routines.get(FINITE_DOUBLING)
        self._load: Callable[[ScalarPoint], Point] = routines.loading("point")
        self._store: Callable[[Point], ScalarPoint] = routines.storing("point")
        if self._converts:
            self._load = routines.function(formulas["point_from_jacobian"], ["p"])
            self._store = routines.function(formulas["point_to_jacobian"], ["r"])

    def _name_lookups(self) -> None:
        self.entry.operations["lookup"] = self._lookup

    def expect_tables(self, entries: int) -> None:
        self._scan: Callable[[Slice[Entry], Word], Entry] = self.routines.entry_scan(entries)
        self._entries = entries

    @procedure(name="look_up")
    def _lookup(self, table: Secret[Slice[Entry]], count: Word, index: Secret[Word]) -> Secret[Entry]:
        require(count == self._entries)
        return self._scan(table, index)

    @procedure(name="enter_lanes")
    def enter(self, p: Secret[ScalarPoint]) -> Secret[Point]:
        if not self._converts:
            return self._load(p)
        # Only the usual form of the identity has a projective one.
        usual = self.scalar.identity()
        usual = select(self.scalar.is_identity(p), usual, p)
        return self._load(usual)

    @procedure(name="leave_lanes")
    def leave(self, p: Secret[Point]) -> Secret[ScalarPoint]:
        if not self._converts:
            return self._store(p)
        q, identity = self._store(p), self.scalar.identity()
        return select(self.scalar.is_identity(q), identity, q)
