"""Several multiplications at once, one in each lane. The tables and the window loop are the single call's."""

from typing import Annotated

from curvesmith.algorithms.packed import ScalarPoint
from curvesmith.algorithms.side_by_side import ScalarFe, SideBySideGroup
from curvesmith.algorithms.values import Entry, Fe, Point, ScalarBytes
from curvesmith.algorithms.windows import DigitRows, WindowEntries, WindowLoop
from curvesmith.algorithms.words import mask_of
from curvesmith.components.mul.windowed import Signs, WindowedMul
from curvesmith.language import (
    Flag,
    Out,
    Scratch,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    Word,
    array,
    blank,
    procedure,
    shared,
    take,
    zeros,
)


class Products(Struct):
    """A multiplication under way in each lane."""

    table: Annotated[Slice[Entry], Sized(lambda owner: owner.terms * owner.entries)]
    frame: Fe
    rows: Annotated[Slice[DigitRows], Sized(lambda owner: owner.lanes)]


class ProductsMemory(Struct):
    products: Out[Slice[Products]]


class InLanes(WindowLoop):
    g: SideBySideGroup
    fuses_first = True

    def __init__(self, mul: WindowedMul) -> None:
        super().__init__(mul.g, mul.method, mul.scalar_split, int(mul.terms), int(mul.complete))
        self._mul, self.lanes = mul, self.g.field.lanes
        self._members = tuple((each.name,) for each in self.g.point.members)
        self._scan = self.g.routines.entry_scan(int(self.entries))
        doc = (
            f"{int(self.lanes)} multiplications at once, one in each lane. A flag is then a mask, with a bit for each."
        )
        self.unit = Unit(f"mul{self.f.suffix}", f"{doc}\n\n{mul.explanation}", self.f.suffix)

    @procedure(name="lay_out_lanes")
    def lay_out(self, scratch: Out[Secret[Scratch]]) -> Secret[ProductsMemory]:
        return ProductsMemory(products=take(scratch, Products, 1))

    @procedure()
    def fetch(self, m: Secret[Products], window: Size) -> Secret[WindowEntries]:
        field = self.g.field
        addends, indices = blank(WindowEntries), array(Word, self.lanes * field.share)
        for t in range(self.terms):
            addends.negate[t] = 0
            for lane in range(self.lanes):
                digit = self._mul.digit_at(m.rows[lane], t, window)
                negate = Flag(digit >> self._mul.index_bits)
                for word in tuple(range(field.share)):
                    indices[lane * field.share + word] = (digit ^ mask_of(negate)) & (self.entries - 1)
                addends.negate[t] |= field.mask_for(lane, negate)
            addends.entries[t] = self._scan(m.table[t * self.entries :], indices)
        return addends

    @procedure(keeps_frame=True)
    def prepare(self, m: Out[Secret[Products]], p: Secret[Point], k: Secret[Slice[ScalarBytes]], count: Size) -> None:
        """A spare lane repeats the last scalar."""
        masks = zeros(Signs)
        for lane in range(self.lanes):
            m.rows[lane], signs = self._mul.recode_with_signs(k[min(lane, count - 1)])
            for image in range(self.g.dimension):
                masks.are_negative[image] |= self.g.field.mask_for(lane, signs.are_negative[image])
        m.frame = self._mul.build_tables(m.table, p, masks)

    @shared(name="point_mul")
    def multiply(
        self, p: Out[Secret[Slice[ScalarPoint]]], k: Secret[Slice[ScalarBytes]], count: Size, m: Out[Secret[Products]]
    ) -> None:
        """p[i] = [k[i]]p[i] for each i < count <= CALLS_AT_ONCE. None is the identity."""
        field, total, each = self.g.field, blank(Point), array(ScalarFe, self.lanes)
        for member in self._members:
            for lane in range(self.lanes):
                each[lane] = p[min(lane, count - 1)][member]
            total[member] = field.load(each)
        self.prepare(m, total, k, count)
        total = self.sum_windows(m)
        if self.g.model.has_frames:
            self._mul.tables.leave_frame(total, m.frame)
        for member in self._members:
            each = field.store(total[member])
            for lane in range(count):
                p[lane][member] = each[lane]
