"""Pippenger's method, on split scalars and with signed digits."""

from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.paths import Paths
from curvesmith.algorithms.shared_inversion import SharedInversion
from curvesmith.algorithms.values import Fe, Point, ScalarBytes
from curvesmith.algorithms.words import prefetch
from curvesmith.components.msm.choice import MsmSteps
from curvesmith.components.msm.in_lanes import FEWEST_IN_LANES, LaneProducts, QueueInLanes
from curvesmith.components.msm.queue import HAS_PLAIN, HAS_PROJECTIVE, IS_QUEUED, Plain, Queued
from curvesmith.components.vartime.digits import Digits, Subscalar, Subscalars
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Out,
    Scratch,
    Size,
    Sized,
    Slice,
    Struct,
    Uint16,
    Unit,
    Value,
    Word,
    array,
    fill,
    procedure,
    shared,
    take,
)

LANES = Constant(
    "LANES", 2, "The denominators are multiplied up in this many products, which do not wait for each other."
)
FETCH_AHEAD = Constant(
    "FETCH_AHEAD", 12, "A bucket is fetched into the cache this many places of the queue before its turn."
)

_EXPLANATION = """Pippenger's method, on split scalars and with signed digits.

The points are read once, in blocks, and each goes into one bucket of every window. So the memory depends on the shape \
alone. The buckets of a window are then summed by rows and by columns, into further buckets, which leaves few for the \
running sums at the end.

A bucket is the sum of two parts. Additions to its plain part wait in a queue, and share an inversion. A point that \
finds its bucket waiting goes to the projective part, so no input makes the queue stall."""


class BucketShape(Struct):
    """The columns are cut into windows of `width`, or one more. `queue` additions share an inversion."""

    windows: Uint16
    width: Uint16
    wider_windows: Uint16
    queue: Uint16


if TYPE_CHECKING:
    ProductsInLanes = LaneProducts
else:

    class ProductsInLanes(Value):
        @staticmethod
        def record(owner: Any) -> Any:
            return owner.in_lanes.products if owner.in_lanes else owner.f.element


class Buckets(Struct):
    shape: BucketShape
    states: Out[Slice[Byte]]  # of HAS_PLAIN, HAS_PROJECTIVE and IS_QUEUED
    plains: Out[Slice[Plain]]  # those of the buckets, then the block's images, and then their negatives
    projective: Out[Slice[Point]]
    queue: Out[Slice[Queued]]
    products: Out[Slice[Fe]]  # of the denominators before each place of the queue, in its lane
    block: Out[Slice[Point]]  # points that are not the identity; image j of point i is at j * block_length + i
    parts: Out[Slice[Subscalars]]  # of their scalars
    for_lanes: Annotated[Slice[ProductsInLanes], Sized(lambda owner: bool(owner.in_lanes) * 1)]
    count: Size
    queue_length: Size
    block_length: Size


class Grid(Struct):
    """A window has a bucket for each size of digit. They form a grid of 2^row_bits by 2^column_bits."""

    first: Size
    row_bits: Size
    column_bits: Size
    row_sums: Size  # the first bucket of those
    column_sums: Size


class Pippenger:
    unit = Unit("buckets", _EXPLANATION)

    def __init__(self, g: Group, digits: Digits, choice: MsmSteps, in_lanes: QueueInLanes | None, paths: Paths) -> None:
        self.in_lanes, self._has_vectors = in_lanes, paths.has_vectors
        self.f, self.g, self.digits, self._routines = g.f, g, digits, g.routines
        self._block_points = Constant("BLOCK_POINTS", choice.block_points)
        doc = "This many images are made as points. The others are maps of plain ones."
        self._point_images = Constant("POINT_IMAGES", choice.point_images, doc)
        self._most_windows = Constant("MOST_WINDOWS", choice.steps[0][1].windows)

    @cached_property
    def _to_plain(self) -> SharedInversion:
        first = (self._routines.types["plain"].members[0].name,)
        return SharedInversion(self.f, first, first, self._routines["plain_from_point"])

    @procedure()
    def grid_of(self, shape: BucketShape, window: Size) -> Grid:
        """The lowest windows are one column wider. A window past the last tells where the buckets end."""
        width, wider = Size(shape.width), Size(shape.wider_windows)
        bits, side = width - 1 + (window < wider), Size(1) << ((width + 1) // 2)
        sums = ((shape.windows + wider) << (width - 1)) + 2 * side * window
        first = (window + min(window, wider)) << (width - 1)
        return Grid(
            first=first, row_bits=bits // 2, column_bits=bits - bits // 2, row_sums=sums, column_sums=sums + side
        )

    @shared(name="buckets_lay_out")
    def lay_out(self, shape: BucketShape, scratch: Out[Scratch]) -> Buckets:
        end = self.grid_of(shape, shape.windows)
        count = end.row_sums
        b = Buckets(  # type: ignore[call-arg]
            shape=shape,
            states=take(scratch, Byte, count),
            plains=take(scratch, Plain, count + 2 * self.g.dimension * self._block_points),
            projective=take(scratch, Point, count),
            queue=take(scratch, Queued, shape.queue),
            products=take(scratch, Fe, shape.queue + LANES),
            block=take(scratch, Point, self._point_images * self._block_points),
            parts=take(scratch, Subscalars, self._block_points),
            count=count,
            queue_length=0,
            block_length=0,
        )
        if self.in_lanes:
            b.for_lanes[0] = self.in_lanes.lay_out(shape.queue, scratch)
        return b

    @procedure()
    def add_point(self, b: Out[Buckets], bucket: Size, q: Point) -> None:
        if b.states[bucket] & HAS_PROJECTIVE:
            b.projective[bucket] = self.g.add_vartime(b.projective[bucket], q)
        else:
            b.projective[bucket] = q
            b.states[bucket] |= HAS_PROJECTIVE

    @procedure()
    def add_projective(self, b: Out[Buckets], bucket: Size, addend: Size) -> None:
        whole = self._routines["point_from_plain"](b.plains[addend])
        self.add_point(b, bucket, whole)

    @procedure()
    def multiply_denominators(self, b: Out[Buckets], sifts: Flag) -> Fe:
        """r = the product of all the queue's denominators. With `sifts`, sums that have none leave the queue."""
        b.products[0], b.products[1] = self.f.one(), self.f.one()
        i: Size = 0
        while i < b.queue_length:
            item = b.queue[i]
            if i + FETCH_AHEAD < b.queue_length:
                prefetch(b.plains[b.queue[i + FETCH_AHEAD].bucket :])
                prefetch(b.plains[b.queue[i + FETCH_AHEAD].addend :])
            b.products[i + LANES] = self._routines["plain_sum_denominator"](
                b.plains[item.bucket], b.plains[item.addend], b.products[i]
            )
            if sifts and self.f.is_zero(b.products[i + LANES]):
                b.states[item.bucket] ^= IS_QUEUED
                self.add_projective(b, item.bucket, item.addend)
                b.queue_length -= 1
                b.queue[i] = b.queue[b.queue_length]
            else:
                i += 1
        return b.products[b.queue_length] * b.products[b.queue_length + 1]

    @procedure()
    def empty_queue(self, b: Out[Buckets]) -> None:
        if b.queue_length == 0:
            return
        if self.in_lanes and self._has_vectors() and b.queue_length >= FEWEST_IN_LANES:
            is_done = self.in_lanes.add_queue(b.plains, b.states, b.queue, b.queue_length, b.for_lanes[0])
            if is_done:
                b.queue_length = 0
                return
        whole = self.multiply_denominators(b, 0)
        if self.f.is_zero(whole):
            whole = self.multiply_denominators(b, 1)
        length, inverses = b.queue_length, array(Fe, LANES)
        whole = self.f.invert(whole)
        inverses[length % LANES] = whole * b.products[length + 1]
        inverses[(length + 1) % LANES] = whole * b.products[length]
        for i in reversed(range(length)):
            item = b.queue[i]
            b.plains[item.bucket], inverses[i % LANES] = self._routines["plain_add"](
                b.plains[item.bucket], b.plains[item.addend], inverses[i % LANES], b.products[i]
            )
            b.states[item.bucket] ^= IS_QUEUED
        b.queue_length = 0

    @procedure()
    def add_to_bucket(self, b: Out[Buckets], bucket: Size, addend: Size) -> None:
        state = b.states[bucket]
        if not state & HAS_PLAIN:
            b.plains[bucket] = b.plains[addend]
            b.states[bucket] = state | HAS_PLAIN
        elif state & IS_QUEUED:
            self.add_projective(b, bucket, addend)
        else:
            b.states[bucket] = state | IS_QUEUED
            b.queue[b.queue_length] = Queued(addend=addend, bucket=bucket)
            b.queue_length += 1
            if b.queue_length == b.shape.queue:
                self.empty_queue(b)

    @procedure()
    def list_additions(self, r: Out[Slice[Queued]], b: Buckets, image: Size, s: Subscalar) -> Size:
        """Booth's digit is a window's value with its top bit negative, plus the top bit of the window below."""
        shape = b.shape
        count: Size = 0
        column: Size = 0
        first: Size = 0
        for window in range(shape.windows):
            width = Size(shape.width) + (window < shape.wider_windows)
            bits = self.digits.bits_at(s, column - 1) if column > 0 else s[0] << 1
            negate = bits >> width & 1
            size = Size(((bits ^ -negate) & ((Word(1) << width) - 1)) + 1) // 2
            if size > 0:
                addend = image + Size(negate) * (self.g.dimension * self._block_points)
                r[count] = Queued(addend=addend, bucket=first + size - 1)
                count += 1
                prefetch(b.states[first + size - 1 :])
                prefetch(b.plains[first + size - 1 :])
            column += width
            first += Size(1) << (width - 1)
        return count

    @procedure()
    def make_plain(self, b: Out[Buckets]) -> None:
        """Finds the block's images and their negatives. Until those are written, they hold the denominators."""
        g, count = self.g, b.block_length
        images, negatives = b.plains[b.count :], b.plains[b.count + g.dimension * self._block_points :]
        for image in g.later_images[: self._point_images - 1]:
            for i in range(count):
                b.block[image * count + i] = g.map_to(image)(b.block[g.source_of(image) * count + i])
        for i in range(self._point_images * count):
            negatives[i][self._to_plain.denominator] = self._routines["point_plain_denominator"](b.block[i])
        self._to_plain.invert_all(images, b.block, negatives, self._point_images * count)
        for image in g.later_images[self._point_images - 1 :]:
            for i in range(count):
                images[image * count + i] = g.map_to(image, "plain")(images[g.source_of(image) * count + i])
        for i in range(g.dimension * count):
            negatives[i] = self._routines["plain_negate"](images[i])

    @procedure()
    def add_block(self, b: Out[Buckets]) -> None:
        count, size = b.block_length, self.g.dimension * self._most_windows
        self.make_plain(b)

        # One point's buckets are fetched while the point before it goes into its own.
        lists = array(Queued, 2 * size)
        waiting: Size = 0
        for i in range(count + 1):
            length: Size = 0
            if i < count:
                for j in range(self.g.dimension):
                    length += self.list_additions(
                        lists[i % 2 * size + length :], b, b.count + j * count + i, b.parts[i].limbs[j]
                    )
            earlier = lists[(1 - i % 2) * size :]
            for j in range(waiting):
                self.add_to_bucket(b, earlier[j].bucket, earlier[j].addend)
            waiting = length
        self.empty_queue(b)  # It names images of this block.
        b.block_length = 0

    @procedure()
    def add_bucket(self, b: Out[Buckets], target: Size, source: Size) -> None:
        if b.states[source] & HAS_PLAIN:
            self.add_to_bucket(b, target, source)
        if b.states[source] & HAS_PROJECTIVE:
            part = b.projective[source]
            self.add_point(b, target, part)

    @procedure()
    def sum_rows_and_columns(self, b: Out[Buckets]) -> None:
        """A diagonal meets each row and column once, so none of its sums waits for another. Row 0 has the weight 0."""
        widest = self.grid_of(b.shape, 0)
        for diagonal in range(Size(1) << widest.column_bits):
            for window in range(b.shape.windows):
                grid = self.grid_of(b.shape, window)
                if diagonal >> grid.column_bits:
                    continue
                for row in range(Size(1) << grid.row_bits):
                    column = (row + diagonal) & ((Size(1) << grid.column_bits) - 1)
                    source = grid.first + (row << grid.column_bits) + column
                    self.add_bucket(b, grid.column_sums + column, source)
                    if row > 0:
                        self.add_bucket(b, grid.row_sums + row - 1, source)
            self.empty_queue(b)

    @procedure()
    def add_weighted(self, total: Out[Point], doublings: Size, b: Buckets, first: Size, count: Size) -> None:
        """total = 2^doublings total + the sum of (i + 1) times bucket first + i.

        Each bucket joins a running sum, which is added after each.
        """
        g = self.g
        running = g.identity()
        for _ in range(doublings):
            total = g.double(total)
        for bucket in reversed(range(first, first + count)):
            if b.states[bucket] & HAS_PLAIN:
                part = self._routines["point_from_plain"](b.plains[bucket])
                running = g.add_vartime(running, part)
            if b.states[bucket] & HAS_PROJECTIVE:
                running = g.add_vartime(running, b.projective[bucket])
            total = g.add_vartime(total, running)

    @shared(name="buckets_sum")
    def sum(
        self, points: Slice[Point], scalars: Slice[ScalarBytes], shape: BucketShape, scratch: Out[Scratch]
    ) -> Point:
        b = self.lay_out(shape, scratch)
        fill(b.states[: b.count], 0)
        for i in range(len(scalars)):
            if not self.g.is_identity(points[i]):
                b.parts[b.block_length] = self.digits.split(scalars[i])
                b.block[b.block_length] = points[i]
                b.block_length += 1
            if b.block_length == self._block_points or (i + 1 == len(scalars) and b.block_length > 0):
                self.add_block(b)

        # A bucket counts row * 2^column_bits + column + 1 times.
        self.sum_rows_and_columns(b)
        total = self.g.identity()
        for window in reversed(range(shape.windows)):
            grid = self.grid_of(shape, window)
            self.add_weighted(total, grid.row_bits + 1, b, grid.row_sums, (Size(1) << grid.row_bits) - 1)
            self.add_weighted(total, grid.column_bits, b, grid.column_sums, Size(1) << grid.column_bits)
        return total
