"""Tables of points that are built at run time. Nothing here depends on the points' values.

Entries may lie on an isomorphic curve. Each procedure returns the frame that records which, for leave_frame.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.shared_inversion import SharedInversion
from curvesmith.algorithms.values import Entry, Fe, Point
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Int16,
    Out,
    Secret,
    Size,
    Slice,
    Struct,
    Unit,
    array,
    procedure,
    require,
    shared,
    zeros,
)
from curvesmith.language.annotations import Records
from curvesmith.language.tree import Table
from curvesmith.language.types import Array
from curvesmith.methods.images import ImageTables
from curvesmith.methods.sac import SignAligned
from curvesmith.models.jacobian import Jacobian
from curvesmith.models.model import AffineEntries

Entries = Out[Secret[Slice[Entry]]]
Work = Out[Secret[Slice[Point]]]


class TableStep(Struct):
    """An entry is a seed, or an earlier entry plus or minus a seed."""

    slot: Int16
    source: Int16  # -1 for none
    seed: Byte
    negate: Byte


@dataclass(frozen=True, eq=False)
class Sums:
    """How a table of sums is made from its seeds."""

    seeds: Constant
    entries: int
    steps: Any

    @staticmethod
    def of(method: SignAligned, entries: int, records: Records) -> "Sums":
        kind = Array(records.resolve(TableStep, None).type, entries)
        steps = Table("STEPS", kind, [[*map(int, each)] for each in method.table_steps])
        return Sums(Constant("SEEDS", len(method.seeds)), entries, steps)


class Tables(ABC):
    explanation: str

    def __init__(self, g: Group, images: ImageTables) -> None:
        self.f, self.g, self.images = g.f, g, images
        doc = f"Tables of points in {g.model.name} coordinates. Nothing here depends on the points' values."
        self.unit = Unit(f"tables{g.f.suffix}", f"{doc}\n\n{self.explanation}", g.f.suffix)
        doc = "This many of the images' tables are built by additions. The others are maps of those."
        self._summed = Constant("SUMMED_TABLES", images.summed, doc)
        doc = "This many of the images' tables exist as points before they become entries."
        self.work_tables = Constant("WORK_TABLES", images.work_tables, doc)

    @staticmethod
    def of(g: Group, images: ImageTables) -> "Tables":
        is_affine = isinstance(g.model, AffineEntries)
        return (SharedZ if isinstance(g.model, Jacobian) else AffineTables if is_affine else OwnZ)(g, images)

    @abstractmethod
    def entries_from_points(self, r: Entries, points: Secret[Slice[Point]], count: Size) -> Secret[Fe]: ...

    @abstractmethod
    def odd_multiples(self, tables: Entries, work: Work, count: Size, entries: Size) -> Secret[Fe]: ...

    @abstractmethod
    def table_of_sums(self, sums: Sums, table: Entries, seeds: Secret[Slice[Point]]) -> Secret[Fe]: ...

    @shared(results=("frame",))
    def image_tables(self, tables: Entries, work: Work, count: Size, entries: Size, dimension: Size) -> Secret[Fe]:
        """Builds the odd multiples of the first `dimension` images of `count` points, of which none is the identity.

        Point i is passed in work[i * entries], and the table of its image j starts at
        tables[(j * count + i) * entries]. `work` has room for WORK_TABLES * count * entries points.
        """
        g, summed = self.g, self.images.summed
        if g.dimension > 1:
            size = count * entries
        for image in g.later_images[: summed - 1]:
            if dimension > image:
                for i in range(0, size, entries):
                    work[image * size + i] = g.map_to(image)(work[g.source_of(image) * size + i])
        frame = self.odd_multiples(tables, work, count * min(dimension, self._summed), entries)
        for image in self.images.mapped:
            if dimension > image:
                for i in range(size):
                    if self.images.maps_entries:
                        tables[image * size + i] = g.map_to(image, "entry")(tables[g.source_of(image) * size + i])
                    else:
                        work[image * size + i] = g.map_to(image)(work[g.source_of(image) * size + i])
                        tables[image * size + i] = g.to_entry(work[image * size + i])
        return frame

    @procedure()
    def leave_frame(self, p: Out[Secret[Point]], frame: Secret[Fe]) -> None:
        """Brings a sum of entries back to the curve itself."""
        p.Z *= frame


class OwnZ(Tables):
    explanation = "Entries keep their own Z, so they stay on the curve itself and need no frame."

    @shared(results=("frame",))
    def entries_from_points(self, r: Entries, points: Secret[Slice[Point]], count: Size) -> Secret[Fe]:
        for i in range(count):
            r[i] = self.g.to_entry(points[i])
        return zeros(Fe)

    @procedure(results=("frame",))
    def odd_multiples(self, tables: Entries, work: Work, count: Size, entries: Size) -> Secret[Fe]:
        if entries > 1:
            for first in range(0, count * entries, entries):
                step = self.g.to_entry(self.g.double(work[first]))
                for i in range(first + 1, first + entries):
                    work[i] = self.g.add_entry(work[i - 1], step, 0)
        return self.entries_from_points(tables, work, count * entries)

    @shared(results=("frame",))
    def table_of_sums(self, sums: Sums, table: Entries, seeds: Secret[Slice[Point]]) -> Secret[Fe]:
        addends, points = array(Entry, sums.seeds), array(Point, sums.entries)
        frame = self.entries_from_points(addends, seeds, sums.seeds)
        for i in range(sums.entries):
            step = sums.steps[i]
            if step.source < 0:
                points[step.slot] = seeds[step.seed]
                table[step.slot] = addends[step.seed]
            else:
                points[step.slot] = self.g.add_entry(
                    points[step.source], addends[step.seed], self.g.in_every_call(step.negate)
                )
                table[step.slot] = self.g.to_entry(points[step.slot])
        return frame


class AffineTables(Tables):
    explanation = "Entries are affine, by one inversion for all, so they need no frame."

    @shared(results=("frame",))
    def entries_from_points(self, r: Entries, points: Secret[Slice[Point]], count: Size) -> Secret[Fe]:
        self.g.affine_from_points(r, points, count)  # type: ignore[arg-type]
        return zeros(Fe)

    @procedure(results=("frame",))
    def odd_multiples(self, tables: Entries, work: Work, count: Size, entries: Size) -> Secret[Fe]:
        if entries > 1:
            for first in range(0, count * entries, entries):
                twice = self.g.double(work[first])
                for i in range(first + 1, first + entries):
                    work[i] = self.g.add_unlike(work[i - 1], twice)
        return self.entries_from_points(tables, work, count * entries)

    @shared()
    def sum_seeds(self, sums: Sums, points: Work, seeds: Secret[Slice[Point]]) -> None:
        for i in range(sums.entries):
            step = sums.steps[i]
            points[step.slot] = seeds[step.seed]
            if step.negate:
                points[step.slot] = -points[step.slot]
            if step.source >= 0:
                points[step.slot] = self.g.add_unlike(points[step.source], points[step.slot])

    @shared(results=("frame",))
    def table_of_sums(self, sums: Sums, table: Entries, seeds: Secret[Slice[Point]]) -> Secret[Fe]:
        points = array(Point, sums.entries)
        self.sum_seeds(sums, points, seeds)
        return self.entries_from_points(table, points, sums.entries)


class SharedZ(Tables):
    explanation = (
        "The entries of a table are brought to one Z, the frame, and then used as if it were 1. That makes them affine "
        "points of an isomorphic curve, on which the formulas are the same."
    )

    @cached_property
    def _sharing(self) -> SharedInversion:
        return SharedInversion(self.f, ("x",), ("Z",), self.g.divided_entry)

    @procedure(results=("factor",))
    def settle_frame(self, frame: Out[Secret[Fe]]) -> Secret[Fe]:
        """Chooses a factor for the frame, and applies it."""
        assert isinstance(self.g.model, Jacobian)
        if self.g.model.table_z == "any":
            return self.f.one()  # With a = 0, any frame will do.
        if self.g.model.table_z == "real":
            # A map conjugates entries, so the frame must lie in F_p.
            factor: Fe = self.f.routines["fe_other_conjugates"](frame)
            frame *= factor
        else:
            # Doubling uses a, so the frame must be 1.
            factor = self.f.invert(frame)
            frame = self.f.one()
        return factor

    @shared(results=("frame",))
    def entries_from_points(self, r: Entries, points: Secret[Slice[Point]], count: Size) -> Secret[Fe]:
        self._sharing.multiply_up(r, points, count)
        frame = r[count - 1].x
        factor = self.settle_frame(frame)
        self._sharing.spread(r, points, points, count, factor)
        return frame

    @procedure(results=("frame",))
    def odd_multiples(self, tables: Entries, work: Work, count: Size, entries: Size) -> Secret[Fe]:
        """Each sum shares its Z with the next addend, which makes it cheap.

        Each Z is a multiple of the one before, across the tables too. Until an entry is written, its x holds
        that ratio.
        """
        g = self.g
        if entries == 1:
            return self.entries_from_points(tables, work, count)
        size = count * entries
        for first in range(0, size, entries):
            if first > 0:
                tables[first].x = work[first].Z
                scaled = g.scaled_entry(work[first], work[first - 1].Z)
                work[first] = Point(X=scaled.x, Y=scaled.y, Z=work[first].Z * work[first - 1].Z)
            twice = g.double(work[first])
            ratio = work[first].Y + work[first].Y  # Doubling multiplies Z by this.
            require(self.is_scaled_by(work[first], twice, ratio))
            if first > 0:
                tables[first].x *= ratio
            step = g.scaled_entry(work[first], ratio)
            work[first] = Point(X=step.x, Y=step.y, Z=twice.Z)
            step = Entry(x=twice.X, y=twice.Y)
            for i in range(first + 1, first + entries):
                work[i], step, tables[i].x = g.routines["point_add_co_z"](work[i - 1], step)

        frame = work[size - 1].Z
        factor = self.settle_frame(frame)
        for i in reversed(range(1, size)):
            current = factor
            factor *= tables[i].x
            tables[i] = g.scaled_entry(work[i], current)
        tables[0] = g.scaled_entry(work[0], factor)
        return frame

    @procedure()
    def is_scaled_by(self, p: Secret[Point], twice: Secret[Point], ratio: Secret[Fe]) -> Secret[Flag]:
        return self.f.is_zero(p.Z * ratio - twice.Z)

    @shared(results=("frame",))
    def table_of_sums(self, sums: Sums, table: Entries, seeds: Secret[Slice[Point]]) -> Secret[Fe]:
        """The seeds get a frame of their own first, so that every sum is a mixed addition."""
        addends, points = array(Entry, sums.seeds), array(Point, sums.entries)
        factor = self.f.one()
        self._sharing.multiply_up(addends, seeds, sums.seeds)
        frame = addends[sums.seeds - 1].x
        self._sharing.spread(addends, seeds, seeds, sums.seeds, factor)
        for i in range(sums.entries):
            step = sums.steps[i]
            if step.source < 0:
                points[step.slot] = self.g.from_entry(addends[step.seed], 0)
            else:
                points[step.slot] = self.g.add_entry(
                    points[step.source], addends[step.seed], self.g.in_every_call(step.negate)
                )

        self._sharing.multiply_up(table, points, sums.entries)
        frame *= table[sums.entries - 1].x
        factor = self.settle_frame(frame)
        self._sharing.spread(table, points, points, sums.entries, factor)
        return frame
