"""Empties the queue of the buckets with an addition in each lane."""

from curvesmith.algorithms.side_by_side import SideBySideField
from curvesmith.algorithms.values import Fe
from curvesmith.algorithms.words import prefetch
from curvesmith.components.msm.queue import IS_QUEUED, Plain, Queued
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Out,
    Scratch,
    Size,
    Slice,
    Struct,
    Unit,
    array,
    procedure,
    shared,
    take,
)
from curvesmith.language.annotations import Records

FEWEST_IN_LANES = Constant("FEWEST_IN_LANES", 16, "A shorter queue is not worth the lanes' longer inversion.")


class LaneProducts(Struct):
    """In each lane, the product of the denominators before each group of the queue."""

    before: Out[Slice[Fe]]


class QueueInLanes:
    def __init__(self, field: SideBySideField, records: Records) -> None:
        self.f = self.g = field.f
        self._field, self._lanes, self._routines = field, field.lanes, field.f.routines
        self.products = records.resolve(LaneProducts, self).type
        doc = f"The queue of the buckets, {int(field.lanes)} additions at a time. Each lane has a chain of its own."
        self.unit = Unit(f"buckets{self.f.suffix}", doc, self.f.suffix)

    @procedure(name="lay_out_lanes")
    def lay_out(self, longest: Size, scratch: Out[Scratch]) -> LaneProducts:
        return LaneProducts(before=take(scratch, Fe, longest // self._lanes + 2))

    @procedure()
    def gather(
        self, p: Out[Slice[Plain]], q: Out[Slice[Plain]], plains: Slice[Plain], queue: Slice[Queued], count: Size
    ) -> None:
        """The first buckets and addends of the queue. A spare lane repeats the last addition."""
        for lane in range(self._lanes):
            item = queue[min(lane, count - 1)]
            p[lane], q[lane] = plains[item.bucket], plains[item.addend]

    @shared()
    def add_queue(
        self,
        plains: Out[Slice[Plain]],
        states: Out[Slice[Byte]],
        queue: Slice[Queued],
        count: Size,
        m: Out[LaneProducts],
    ) -> Flag:
        """Returns 0, and changes no bucket, if a sum has no denominator."""
        p, q, groups = array(Plain, self._lanes), array(Plain, self._lanes), (count + self._lanes - 1) // self._lanes
        m.before[0] = self.f.one()
        for group in range(groups):
            first = group * self._lanes
            for i in range(first + 2 * self._lanes, min(count, first + 3 * self._lanes)):
                prefetch(plains[queue[i].bucket :])
                prefetch(plains[queue[i].addend :])
            self.gather(p, q, plains, queue[first:], count - first)
            m.before[group + 1] = self._routines["plain_sum_denominator"](p, q, m.before[group])
        if self._field.zero_lanes(m.before[groups]):
            return 0
        inverse = self.f.invert(m.before[groups])
        for group in reversed(range(groups)):
            first = group * self._lanes
            self.gather(p, q, plains, queue[first:], count - first)
            p, inverse = self._routines["plain_add"](p, q, inverse, m.before[group])
            for lane in range(min(count - first, self._lanes)):
                plains[queue[first + lane].bucket] = p[lane]
                states[queue[first + lane].bucket] ^= IS_QUEUED
        return 1
