"""The loop of all variable-time methods that double: a sum of products, with the doublings shared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from curvesmith.algorithms.group import Addition, Group
from curvesmith.algorithms.tables import Tables
from curvesmith.algorithms.values import Affine, Fe, Point
from curvesmith.components.vartime.digits import Digit, Digits, Subscalars
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Out,
    Rom,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    array,
    procedure,
    shared,
)

T = TypeVar("T")
INTERLEAVE = Unit(
    "interleave", "The loop of all variable-time methods that double: a sum of products, with the doublings shared."
)
END = Constant("END", 0, "Ends a list of addends, which are numbered from 1.")


class Addend(Struct):
    """One addition to come: an entry of a table, with a sign."""

    following: Size  # in the same column
    slot: Size
    negate: Byte
    is_fixed: Byte  # whether the table is the generator's


class Schedule(Struct):
    """The additions of a sum of products, as a list for each column."""

    addends: Out[Slice[Addend]]
    count: Size
    first: Annotated[Slice[Size], Sized(lambda owner: owner.digits.columns)]


class Scheduling:
    unit = INTERLEAVE

    def __init__(self, digits: Digits) -> None:
        self.digits = digits

    @shared(name="schedule_start")
    def start(self, room: Out[Slice[Addend]]) -> Schedule:
        """`room` holds as many addends as will be scheduled."""
        plan = Schedule(addends=room, count=0)  # type: ignore[call-arg]
        for i in range(self.digits.columns):
            plan.first[i] = END
        return plan

    @shared(name="schedule_digits")
    def add(self, plan: Out[Schedule], digits: Slice[Digit], table: Size, is_fixed: Flag) -> None:
        """`table` is the slot of the multiple 1, which the other odd multiples follow."""
        for i in range(len(digits)):
            column, value = digits[i].column, digits[i].value
            plan.addends[plan.count] = Addend(
                following=plan.first[column], slot=table + Size(abs(value)) // 2, negate=value < 0, is_fixed=is_fixed
            )
            plan.count += 1
            plan.first[column] = plan.count

    @procedure(name="schedule_images")
    def add_images(self, plan: Out[Schedule], s: Subscalars) -> None:
        """That takes at most MOST_DIGITS addends for each image."""
        for j in range(self.digits.g.dimension):
            digits, count = self.digits.odd(s.limbs[j])
            self.add(plan, digits[:count], j * self.digits.entries, 0)


@dataclass(frozen=True)
class _Kind:
    """The routines for one layout of entries."""

    name: str
    lift: Callable[[Any, int], Point]
    add: Addition
    add_partial: Addition | None


class Interleaving:
    """A sum has tables of its own, which are of entries or else affine, and may use the generator's."""

    unit = INTERLEAVE

    def __init__(self, g: Group, digits: Digits, tables: Tables, has_rom: bool, own_are_affine: bool) -> None:
        self.f, self.g, self.digits, self._tables = g.f, g, digits, tables
        quick = g.routines.get("point_add_generic") or g.add_entry
        entry = _Kind("entry", g.from_entry, quick, g.add_entry_partial)
        self._fixed = (
            entry if g.entries_are_affine else _Kind("affine", g.from_affine, g.add_affine, g.add_affine_partial)
        )
        self._own = self._fixed if own_are_affine else entry
        self._is_uniform = self._own is self._fixed and not has_rom
        self.own_are_affine = own_are_affine

    @procedure(name="load_{kind.name}")
    def load(self, kind: _Kind, r: Out[Point], q: T, negate: Flag, frame: Fe | None) -> None:
        """r = +-q{", which is brought into the frame if one is given" * self.g.model.has_frames}."""
        if self.g.model.has_frames and frame is not None:
            r = kind.lift(q, 0)
            framed = self.g.scaled_entry(r, frame)
            r = kind.lift(framed, negate)
        else:
            r = kind.lift(q, negate)

    @procedure(name="add_{kind.name}")
    def add(self, kind: _Kind, r: Out[Point], p: Point, q: T, negate: Flag, frame: Fe | None, is_partial: Flag) -> None:
        """r = p +- q, where r is not p.{" A partial result is only fit for doubling." * bool(kind.add_partial)}"""
        g = self.g
        if g.model.has_frames and frame is not None:
            r = g.routines["point_add_in_frame"](p, q, negate, frame)
        elif kind.add_partial and is_partial:
            r = kind.add_partial(p, q, negate)
        else:
            r = kind.add(p, q, negate)
        # The quick addition gives Z = 0 in each case that it gets wrong.
        if not g.model.addition_is_complete and g.is_identity(r):
            self.load(kind, r, q, negate, frame)
            r = g.add_vartime(p, r)

    @shared(name="interleave{'_affine' * self.own_are_affine}")
    def run(
        self,
        plan: Schedule,
        lowest: Size,
        own: Slice[T],
        fixed: Rom[Slice[Affine]],
        frame: Fe | None,
    ) -> Point:
        """r = the sum over the columns i from `lowest` on of 2^(i - lowest) times their addends.

        The sum is kept in the frame of its own tables. Without those, there is none. Unused tables may be NULL.
        """
        g = self.g
        column: Size = self.digits.columns
        while column > lowest and plan.first[column - 1] == END:
            column -= 1
        if column == lowest:
            return g.identity()

        # Each addition goes from one of these to the other.
        sums = array(Point, 2)
        current: Size = 0
        column -= 1
        a = plan.addends[plan.first[column] - 1]
        if a.is_fixed:
            self.load(self._fixed, sums[0], fixed[a.slot], Flag(a.negate), frame)
        else:
            self.load(self._own, sums[0], own[a.slot], Flag(a.negate), None)
        following = a.following
        while True:
            while following != END:
                a = plan.addends[following - 1]
                following, negate = a.following, Flag(a.negate)
                is_partial = following == END and column > lowest
                if self._is_uniform:
                    table = fixed if a.is_fixed else own
                    self.add(
                        self._own,
                        sums[current ^ 1],
                        sums[current],
                        table[a.slot],
                        negate,
                        frame if a.is_fixed else None,
                        is_partial,
                    )
                elif a.is_fixed:
                    self.add(self._fixed, sums[current ^ 1], sums[current], fixed[a.slot], negate, frame, is_partial)
                else:
                    self.add(self._own, sums[current ^ 1], sums[current], own[a.slot], negate, None, is_partial)
                current ^= 1
            if column == lowest:
                break

            column -= 1
            following = plan.first[column]
            if g.double_and_add and self._is_uniform and following != END:
                # The first addend joins the doubling, unless that meets an exceptional case.
                a = plan.addends[following - 1]
                table = fixed if a.is_fixed else own
                sums[current ^ 1] = g.double_and_add(sums[current], table[a.slot], Flag(a.negate))
                if not g.is_identity(sums[current ^ 1]):
                    following = a.following
                    current ^= 1
                    continue
            if g.add_entry_partial and following == END and column > lowest:
                sums[current] = g.double_partial(sums[current])
            else:
                sums[current] = g.double(sums[current])
        if g.model.has_frames and frame is not None:
            self._tables.leave_frame(sums[current], frame)
        return sums[current]
