"""Many ladders at once, one in each lane."""

from collections.abc import Callable
from typing import Any

from curvesmith.algorithms.side_by_side import ScalarFe as Element
from curvesmith.algorithms.side_by_side import SideBySideGroup
from curvesmith.algorithms.values import Fe, FieldBytes
from curvesmith.algorithms.words import bit_of
from curvesmith.components.xdh.ladder import Rungs
from curvesmith.language import Out, Secret, Size, Slice, Unit, Word, array, shared, zeros


class LaddersInLanes:
    def __init__(self, g: SideBySideGroup, bits: int) -> None:
        self.f, self.g, self._bits, self._field = g.f, g, bits, g.field
        self._step: Callable[..., Any] = g.routines["xdh_step"]
        self.unit = Unit(f"xdh{g.f.suffix}", f"{int(g.field.lanes)} ladders at once, one in each lane.", g.f.suffix)

    @shared()
    def climb(
        self, x: Out[Secret[Slice[Element]]], z: Out[Secret[Slice[Element]]], k: Secret[Slice[FieldBytes]], count: Size
    ) -> None:
        """Takes each x to the X of its multiple, and sets its Z. A spare lane repeats the last ladder."""
        lanes, each = self._field.lanes, array(Element, self._field.lanes)
        for lane in range(lanes):
            each[lane] = x[min(lane, count - 1)]
        start = self._field.load(each)
        state = Rungs(UX=self.f.one(), UZ=zeros(Fe), VX=start, VZ=self.f.one(), x=start)
        previous: Word = 0
        for i in range(8 * self.f.bytes - self._bits, 8 * self.f.bytes):
            bits: Word = 0
            for lane in range(lanes):
                bits |= Word(bit_of(k[min(lane, count - 1)], i)) << lane
            state = self._step(state, bits ^ previous)
            previous = bits
        each = self._field.store(state.UX)
        x[:count] = each[:count]
        each = self._field.store(state.UZ)
        z[:count] = each[:count]
