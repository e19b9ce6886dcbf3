"""How an element of a binary field lies in memory."""

from dataclasses import dataclass

from curvesmith.ir.field import Cell
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.reference.field import Element, Field

WORD_BITS = 128


def span_of(cell: Cell) -> tuple[int, int]:
    """Its offset and its size, in bytes."""
    return cell.offset * WORD_BITS // 8, cell.words * WORD_BITS // 8


@dataclass(frozen=True)
class Storage:
    field: Field
    mask: int  # of the bits that a coefficient may have
    size: int  # of a coefficient, in bytes

    def element(self, stored: int, degree: int) -> Element:
        parts = [stored >> 8 * self.size * i & 256**self.size - 1 for i in range(degree)]
        if any(each & ~self.mask for each in parts):
            raise unknown("its result may have more bits than an element")
        return self.field(*parts)
