"""Many multiplications whose tables, and sums of pairs of entries, are built in affine coordinates."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.shared_inversion import SharedInversion
from curvesmith.algorithms.values import Entry, ScalarBytes
from curvesmith.algorithms.windows import OddDigits, WindowEntries
from curvesmith.components.batch.choice import CHUNK, AffineShape
from curvesmith.components.batch.workspace import AffineMemory, Workspace
from curvesmith.language import (
    Constant,
    Flag,
    Out,
    Scratch,
    Secret,
    Size,
    Slice,
    Struct,
    blank,
    procedure,
    take,
)


class FetchedEntries(Struct):
    """The entries that one multiplication adds, and their signs."""

    addends: Slice[Entry]
    negate: Slice[Flag]


class AffineSteps(OddDigits):
    def __init__(self, g: Group, choice: AffineShape, inversion: SharedInversion) -> None:
        self._pair = Constant(
            "PAIR", min(2, choice.method.tables), "This many entries are summed before they are added."
        )
        super().__init__(g, choice.method, choice.split, choice.method.tables // self._pair, choice.complete_windows)
        self._inversion, self._routines = inversion, g.routines

    @procedure()
    def most_inverses(self, group: Size) -> Size:
        return max(min(group, CHUNK) * self.windows * self.terms, group * (self.entries + 3) // 4 + group)

    @procedure(name="lay_out_affine")
    def lay_out(self, group: Size, scratch: Out[Secret[Scratch]]) -> Secret[AffineMemory]:
        fetched = min(group, CHUNK) * self.windows * self.g.dimension
        return AffineMemory(
            tables=take(scratch, Entry, group * self.entries),
            centres=take(scratch, Entry, group),
            mapped=take(scratch, Entry, (self.g.dimension - 1) * self.entries),
            addends=take(scratch, Entry, fetched),
            negate=take(scratch, Flag, fetched),
        )

    @procedure()
    def invert(self, w: Out[Secret[Workspace]], count: Size) -> None:
        self._inversion.invert_all(w.inverses, w.denominators, w.denominators, count)

    @procedure()
    def double_centres(self, w: Out[Secret[Workspace]], m: Out[Secret[AffineMemory]], count: Size) -> None:
        for i in range(count):
            w.denominators[i] = m.centres[i].y + m.centres[i].y
        self.invert(w, count)
        for i in range(count):
            m.centres[i] = self._routines["entry_double"](m.centres[i], w.inverses[i])

    @procedure()
    def spread_all(
        self, w: Out[Secret[Workspace]], m: Out[Secret[AffineMemory]], middle: Size, reach: Size, count: Size
    ) -> None:
        """Adds each centre, which is the multiple 2 `middle`, to its first entries. From 6 on, it also subtracts."""
        add = self._routines["entry_add"]
        for i in range(count):
            for j in range(reach):
                w.denominators[i * reach + j] = m.tables[i * self.entries + j].x - m.centres[i].x
        self.invert(w, count * reach)
        for i in range(count):
            table = m.tables[i * self.entries :]
            for j in range(reach):
                table[middle + j] = add(m.centres[i], table[j], 0, w.inverses[i * reach + j])
                if middle > 1:
                    table[middle - 1 - j] = add(m.centres[i], table[j], 1, w.inverses[i * reach + j])

    @procedure()
    def build_tables(self, w: Out[Secret[Workspace]], m: Out[Secret[AffineMemory]], count: Size) -> None:
        """3 = 2 + 1, and then each round doubles the table: 6 +- 1, 12 +- (1, 3), 24 +- (1, 3, 5, 7)."""
        g = self.g
        if g.curve.cofactor == 1 and g.model.form.shape == g.curve.shape:
            # A decoded point has Z = 1.
            for i in range(count):
                m.centres[i] = Entry(x=w.points[i].X, y=w.points[i].Y)
        else:
            g.affine_from_points(m.centres, w.points, count)  # type: ignore[arg-type]
        for i in range(count):
            m.tables[i * self.entries] = m.centres[i]
        self.double_centres(w, m, count)
        self.spread_all(w, m, 1, 1, count)
        for i in range(count):
            m.centres[i] = m.tables[i * self.entries + 1]
        reach: Size = 1
        while 4 * reach <= self.entries:
            self.double_centres(w, m, count)
            self.spread_all(w, m, 3 * reach, reach, count)
            reach *= 2

    @procedure()
    def fetch_all(self, m: Out[Secret[AffineMemory]], place: Size, number: Size, k: Secret[ScalarBytes]) -> None:
        """Looks up the entries for every window of one multiplication, which has this place in its chunk."""
        g, own = self.g, m.tables[number * self.entries :]
        rows = self.recode_scalar(k)
        for image in g.later_images:
            source = own if g.source_of(image) == 0 else m.mapped[(g.source_of(image) - 1) * self.entries :]
            for j in range(self.entries):
                m.mapped[(image - 1) * self.entries + j] = g.map_to(image, "entry")(source[j])
        for window in range(self.windows):
            for j in range(g.dimension):
                table = own if j == 0 else m.mapped[(j - 1) * self.entries :]
                i = (place * self.windows + window) * g.dimension + j
                m.addends[i], m.negate[i] = self.fetch_odd(table, rows.limbs[j], window)

    @procedure()
    def sum_pairs(self, w: Out[Secret[Workspace]], m: Out[Secret[AffineMemory]], count: Size) -> None:
        """+-A +- B is A +- B with the sign of A. It takes the place of A."""
        for i in range(count):
            w.denominators[i] = m.addends[2 * i + 1].x - m.addends[2 * i].x
        self.invert(w, count)
        for i in range(count):
            m.addends[2 * i] = self._routines["entry_add"](
                m.addends[2 * i], m.addends[2 * i + 1], m.negate[2 * i] ^ m.negate[2 * i + 1], w.inverses[i]
            )

    @procedure()
    def fetch(self, fetched: Secret[FetchedEntries], window: Size) -> Secret[WindowEntries]:
        addends = blank(WindowEntries)
        for t in range(self.terms):
            i = ((window + 1) * self.terms - 1 - t) * self._pair
            addends.entries[t], addends.negate[t] = fetched.addends[i], fetched.negate[i]
        return addends

    @procedure()
    def multiply_all(
        self, w: Out[Secret[Workspace]], m: Out[Secret[AffineMemory]], scalars: Secret[Slice[ScalarBytes]], count: Size
    ) -> None:
        each = self.windows * self.g.dimension
        self.build_tables(w, m, count)
        for first in range(0, count, CHUNK):
            size = min(count - first, CHUNK)
            for i in range(size):
                self.fetch_all(m, i, first + i, scalars[first + i])
            if self._pair > 1:
                self.sum_pairs(w, m, size * self.windows * self.terms)
            for i in range(size):
                fetched = FetchedEntries(addends=m.addends[i * each :], negate=m.negate[i * each :])
                w.points[first + i] = self.sum_windows(fetched)
