"""A field and a group with a value in each lane, so that a procedure on them makes that many calls at once.

Where a procedure has a flag, these have a mask: a word with a bit for each lane.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from curvesmith.algorithms.field import Field
from curvesmith.algorithms.group import Group
from curvesmith.algorithms.lane_routines import LaneRoutines
from curvesmith.algorithms.shared_inversion import SharedInversion
from curvesmith.algorithms.values import Entry, Fe, Point
from curvesmith.language import Constant, Flag, Secret, Size, Slice, Unit, Value, Word, array, procedure, select, shared
from curvesmith.language.types import WORD, Record

if TYPE_CHECKING:
    ScalarFe = Fe
else:

    class ScalarFe(Value):
        """An element as the rest of the library has it."""

        @staticmethod
        def record(owner: Any) -> Record:
            return owner.f.scalar.element


class SideBySideField:
    """`f` is the field for procedures."""

    def __init__(self, scalar: Field, routines: LaneRoutines) -> None:
        lanes = routines.lanes.calls
        self.routines = routines
        self.f = f = scalar.in_lanes(routines, f"_x{lanes}")
        self.unit = Unit(f"field_x{lanes}", f"Inversion and the test for 0, of {lanes} elements at once.", f.suffix)
        self.lanes = Constant("CALLS_AT_ONCE", lanes, "Each has its own part of the vectors.")
        self.share = routines.lanes.lowering.lanes // lanes  # the lanes of a call
        self.load: Callable[[Slice[Fe]], Fe] = routines.loading("fe")
        self.store: Callable[[Fe], Slice[Fe]] = routines.storing("fe")
        self._inversion = SharedInversion(scalar)
        f.invert, f.is_zero = self.fe_invert, self._are_all_zero

    @procedure()
    def mask_for(self, call: Size, flag: Secret[Word]) -> Secret[Word]:
        """The bits of a mask that are this call's flag."""
        return (flag if self.share == 1 else flag | flag << 1) << call * self.share

    @shared()
    def fe_invert(self, a: Secret[Fe]) -> Secret[Fe]:
        """The lanes share one inversion, so none may be 0."""
        each, inverses = self.store(a), array(ScalarFe, self.lanes)
        self._inversion.invert_all(inverses, each, each, self.lanes)
        return self.load(inverses)

    @shared()
    def zero_lanes(self, a: Secret[Fe]) -> Secret[Word]:
        """Returns the mask of the lanes that are 0."""
        each = self.store(a)
        mask: Word = 0
        for lane in range(self.lanes):
            mask |= self.mask_for(lane, self.f.scalar.is_zero(each[lane]))
        return mask

    @procedure(name="are_all_zero")
    def _are_all_zero(self, a: Secret[Fe]) -> Secret[Flag]:
        return Flag((self.zero_lanes(a) + 1) >> self.lanes * self.share)


class SideBySideGroup(Group):
    routines: LaneRoutines
    flag_type, as_flags = WORD, Word

    def __init__(self, field: SideBySideField, scalar: Group) -> None:
        self.field, self.scalar = field, scalar
        super().__init__(field.f, scalar.model)
        self._add_finite = self.routines.get("point_add_distinct")  # which returns nothing here
        self.in_every_call = self._in_every_call

    def _name_lookups(self) -> None:
        """Each lane has an index of its own, which `lookup` cannot express."""

    @procedure(name="in_every_lane")
    def _in_every_call(self, flag: Word) -> Word:
        return -flag

    @procedure()
    def add_any_entry(self, p: Secret[Point], q: Secret[Entry], negate: Secret[Word]) -> Secret[Point]:
        """r = p + q or p - q, for every p. In Jacobian and lambda coordinates, only equal points give X = Z = 0."""
        is_identity = self.field.zero_lanes(p.Z)
        total, whole = self.add_entry(p, q, negate), self.from_entry(q, negate)
        are_equal = self.field.zero_lanes(total.X) & self.field.zero_lanes(total.Z)
        twice = self.double(whole)
        total = select(are_equal, twice, total)
        return select(is_identity, whole, total)
