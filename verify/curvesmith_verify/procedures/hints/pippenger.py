"""Pippenger's method: which bucket each digit goes to, and how the buckets are summed."""

from collections.abc import Callable, Iterator
from functools import partial

from curvesmith_verify.procedures.elements import is_unit
from curvesmith_verify.procedures.formula_summaries import denominator
from curvesmith_verify.procedures.hints.buckets import Buckets, weigh
from curvesmith_verify.procedures.hints.common import filled, spread_over_images, whole
from curvesmith_verify.procedures.hints.digits import is_short
from curvesmith_verify.procedures.hints.multiples import subscalars
from curvesmith_verify.procedures.memory import Ref, each, kept, size
from curvesmith_verify.procedures.notes import Contract, Invariant, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.sums import Sum, add_exponents, shift_further, shift_out
from curvesmith_verify.procedures.syntax import Tree
from curvesmith_verify.procedures.terms import ZERO, Term, choose, power, shifted_down
from curvesmith_verify.procedures.theorems.multiples import products
from curvesmith_verify.procedures.theory import Theory, signed

_SHAPE = ("b.shape.windows", "b.shape.width", "b.shape.wider_windows")


class Shape:
    """First come the buckets of the digits, window by window. Then each window has the sums of its rows and columns."""

    def __init__(self, shape: Ref) -> None:
        self.windows, self.width, self.wider = map(int, (shape.windows, shape.width, shape.wider_windows))
        self.side, self.digits = 1 << (self.width + 1) // 2, self.windows + self.wider << self.width - 1
        self.count = self.digits + 2 * self.side * self.windows

    def column(self, window: Term) -> Term:
        return window * self.width + choose(window < self.wider, window, self.wider)

    def first(self, window: Term) -> Term:
        return (window + choose(window < self.wider, window, self.wider)) * (1 << self.width - 1)

    def grid(self, is_wider: bool) -> tuple[int, int]:
        """Its rows and columns."""
        bits = self.width - 1 + is_wider
        return 1 << bits // 2, 1 << bits - bits // 2

    def of_bucket(self, k: Term, find: Callable[[Term, Term, int, int], Term]) -> Term:
        """From its window, its place there, and the window's rows and columns."""
        wide, narrow = divmod(k, 1 << self.width), divmod(k, 1 << self.width - 1)
        own = find(narrow[0] - self.wider, narrow[1], *self.grid(False))
        return choose(k < self.wider << self.width, find(*wide, *self.grid(True)), own) if self.wider else own

    def digit_weight(self, k: Term) -> Term:
        return choose(
            k < self.digits, self.of_bucket(k, lambda window, place, *_: power(self.column(window)) * (place + 1)), 0
        )

    def sum_weight(self, k: Term) -> Term:
        window, place = divmod(k - self.digits, 2 * self.side)

        def factor(rows: int, columns: int) -> Term:
            of_column = choose(place.within(self.side, self.side + columns - 1), place - self.side + 1, 0)
            return choose(place < rows - 1, (place + 1) * columns, of_column)

        own = choose(window < self.wider, factor(*self.grid(True)), factor(*self.grid(False)))
        return choose(k < self.digits, 0, power(self.column(window)) * own)

    def weigh_digits(self, t: Theory) -> None:
        weigh(t, self.digit_weight, lambda k: k < self.digits)

    def weigh_sums(self, t: Theory) -> None:
        weigh(t, self.sum_weight, lambda k: k >= self.digits)


def _negatives(t: Theory, b: Ref) -> int:
    """How far the negative of an image lies after it."""
    return len(t.eigenvalues) * t.hints["block_points"]


def _has_room(t: Theory, b: Ref) -> Iterator[Claims]:
    block = t.hints["block_points"]
    yield (
        (size(b.plains) == b.count + 2 * _negatives(t, b))
        & (size(b.parts) == block)
        & (size(b.block) == t.hints["point_images"] * block)
    )
    yield b.block_length <= block
    yield each(b.block, 0, b.block_length, lambda k: t.holds_finite(b.block[k]))


def _block_sum(t: Theory, b: Ref) -> Sum:
    return Sum(t.session, "block", lambda k: t.combined(subscalars(b.parts[k])) * t.tag(b.block[k]))


def _has_parts(t: Theory, b: Ref) -> Claims:
    return each(b.parts, 0, b.block_length, lambda k: [is_short(t, each) for each in b.parts[k].limbs])


class ListAdditions(Contract):
    names, fixed = ("list_additions",), _SHAPE

    def requires(self, v: State) -> Iterator[Claims]:
        shape = Shape(v.b.shape)
        yield is_short(self.t, v.s) & (size(v.r) >= shape.windows) & (v.image <= self.t.program.size.high // 2)
        yield (size(v.b.states) >= shape.digits) & (size(v.b.plains) >= shape.digits)

    def signed_weights(self, v: State, old: State) -> Sum:
        rows, weight = whole(v.r), Shape(old.b.shape).digit_weight
        return Sum(
            self.session,
            "listed",
            lambda k: choose(rows[k].addend == old.image, weight(rows[k].bucket), -weight(rows[k].bucket)),
        )

    def _are_listed(self, v: State, old: State, count: Term) -> Claims:
        digits, images = Shape(old.b.shape).digits, (old.image, old.image + _negatives(self.t, old.b))
        return filled(
            old.r,
            v.r,
            0,
            count,
            lambda k: (v.r[k].bucket < digits) & ((v.r[k].addend == images[0]) | (v.r[k].addend == images[1])),
        )

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        yield v.returned <= old.b.shape.windows, self._are_listed(v, old, v.returned)
        yield self.signed_weights(v, old).between(v.r.at.start, v.r.at.start + v.returned) == signed(old.s)

    def used(self, v: State, old: State) -> None:
        self.t.ghosts["lists"].append((self.signed_weights(v, old), v.r.at.start, v.returned, old.image))

    def loop_0(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        session, shape, s, total = self.session, Shape(now.b.shape), signed(now.s), self.signed_weights(now, entry)
        left = shifted_down(s, now.column) + choose(now.column > 0, shifted_down(s, now.column - 1) % 2, 0)
        if start:
            width, weight = shape.width + session.decide(start.window < shape.wider), power(start.column)
            for column, more in ((start.column - 1, 1), (start.column, width - 1), (start.column + width - 1, 1)):
                shift_further(session, s, column, more)
            add_exponents(session, start.column, width)
            self.t.spell(*[s] * session.holds(start.column == 0))
            digit = ZERO if start.count is now.count else now.size * (-1 if session.decide(now.negate == 1) else 1)
            session.mention(weight * (digit + left * (1 << width)), weight * (1 << width) * left, weight * now.size)
            total.relate(0, start.count, [(self.signed_weights(start, entry), 0, 1)])
            total.unfold(now.count)
        for column in (now.column - 1, now.column):
            shift_out(session, s, column, self.t.hints["columns"] - 1)
        yield (
            (now.column == shape.column(now.window))
            & (now.first == shape.first(now.window))
            & (now.count <= now.window)
        )
        yield self._are_listed(now, entry, now.count), total(now.count) + power(now.column) * left == s


class MakePlain(Contract):
    names = ("make_plain",)

    def requires(self, v: State) -> Claims:
        return _has_room(self.t, v.b), v.b.block_length >= 1

    def _tag(self, old: State, image: int, k: Term) -> Term:
        return self.t.tag(old.b.block[k]) * self.t.eigenvalues[image]

    def _each_image(self, old: State, rows: Ref, images: range, claims: Callable[[Ref, Term], Claims]) -> Claims:
        count = old.b.block_length

        def holds(image: int, k: Term) -> Claims:
            return claims(rows[count * image + k], self._tag(old, image, k))

        return [each(rows[count * image :], 0, count, partial(holds, image)) for image in images]

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        t, b, images = self.t, v.b, range(len(self.t.eigenvalues))
        yield kept(old.b.plains, b.plains, lambda k: k >= b.count)
        yield self._each_image(old, b.plains[b.count :], images, t.holds)
        yield self._each_image(old, b.plains[b.count + _negatives(t, b) :], images, lambda x, tag: t.holds(x, -tag))

    def begin(self, now: State) -> None:
        self._old = now

    def invariant(self, loop: Tree) -> Invariant:
        """The images of points, their denominators, the images of plain points, and the negatives."""
        points, images = self.t.hints["point_images"], len(self.t.eigenvalues)
        steps = [partial(self._mapped, each) for each in range(1, images)]
        return [*steps[: points - 1], self._denominators, *steps[points - 1 :], self._negated][loop[1]]  # type: ignore[return-value]

    def _mapped(self, image: int, now: State, entry: State, _: State | None) -> Claims:
        first, (before, rows) = (
            now.count * image,
            (x.b.block if image < self.t.hints["point_images"] else x.images for x in (entry, now)),
        )
        return filled(
            before,
            rows,
            first,
            first + now.i,
            lambda k: self.t.holds_finite(rows[k], self._tag(self._old, image, k - first)),
        )

    def _denominators(self, now: State, entry: State, _: State | None) -> Claims:
        rows = now.negatives
        return filled(
            entry.negatives,
            rows,
            0,
            now.i,
            lambda k: is_unit(rows[k].x) & (rows[k].x == denominator("point_plain_denominator", now.b.block[k])),
        )

    def _negated(self, now: State, entry: State, _: State | None) -> Claims:
        rows = now.negatives
        return filled(entry.negatives, rows, 0, now.i, lambda k: self.t.holds(rows[k], -self.t.tag(entry.images[k])))


class AddBlock(Contract):
    names, fixed = ("add_block",), _SHAPE

    def requires(self, v: State) -> Iterator[Claims]:
        t, shape = self.t, Shape(v.b.shape)
        shape.weigh_digits(t)
        yield Buckets(t, v.b).is_sound(), _has_room(t, v.b), _has_parts(t, v.b)
        yield (v.b.queue_length == 0) & (v.b.block_length >= 1) & (v.b.count == shape.count)

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        own, b = Buckets(self.t, v.b), v.b
        yield own.is_sound(), (b.queue_length == 0) & (b.block_length == 0)
        yield each(b.states, Shape(old.b.shape).digits, b.count, lambda k: b.states[k] == old.b.states[k])
        yield own.total == Buckets(self.t, old.b).total + _block_sum(self.t, old.b)(old.b.block_length)

    def begin(self, now: State) -> None:
        self._old, self.t.ghosts["lists"] = now, []

    def after_make_plain(self, now: State, before: State) -> None:
        Buckets(self.t, now.b).held.relate(0, now.b.count, [(Buckets(self.t, before.b).held, 0, 1)])
        self._plains = now.b.plains

    def _pending(self, v: State) -> tuple[Sum, Term]:
        """Of the additions that are listed, and the first of those that are next."""
        weight, rows = self.t.ghost("weight"), v.lists
        return Sum(
            self.session, "pending", lambda k: weight(rows[k].bucket) * self.t.tag(self._plains[rows[k].addend])
        ), (1 - v.i % 2) * (int(size(rows)) // 2)

    def loop_0(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        t, own, (pending, first), block = (
            self.t,
            Buckets(self.t, now.b),
            self._pending(now),
            _block_sum(self.t, self._old.b),
        )
        if start:
            for weights, offset, count, image in t.ghosts["lists"]:
                base = t.tag(self._plains[image])
                pending.relate(offset, count, [(weights, offset, base)], hint=partial(self._signs, now, base))
            block.unfold(now.i)
            spread_over_images(t, subscalars(now.b.parts[start.i]), t.tag(self._old.b.block[start.i]))
        self._start, rows = now, now.lists
        yield own.is_sound(), own.keeps_others(entry.b)
        yield (now.waiting <= int(size(rows)) // 2) & (now.i.within(1, now.count) | (now.waiting == 0))
        yield each(
            rows,
            first,
            first + now.waiting,
            lambda k: (own.is_target(rows[k].bucket), Buckets(t, entry.b).is_addend(rows[k].addend)),
        )
        done = choose(now.i < now.count, now.i, now.count)
        yield own.total + pending.between(first, first + now.waiting) == Buckets(t, entry.b).total + block(done)

    def _signs(self, v: State, base: Term, k: Term) -> None:
        weight = self.t.ghost("weight")(v.lists[k].bucket)
        self.session.mention(weight * base, weight * -base, -weight * base)

    def loop_2(self, now: State, entry: State, start: State | None) -> Claims:
        pending, first = self._pending(self._start)
        pending.unfold(*[first + now.j] if start else ())
        return Buckets(self.t, now.b).follows(Buckets(self.t, entry.b), pending.between(first, first + now.j))


class RowsAndColumns(Contract):
    names, fixed = ("sum_rows_and_columns",), _SHAPE
    _last: Sum  # of the buckets that were done when an invariant was last stated

    def requires(self, v: State) -> Iterator[Claims]:
        shape, b = Shape(v.b.shape), v.b
        shape.weigh_digits(self.t)
        self._before = Buckets(self.t, b)
        yield self._before.is_sound(), (b.queue_length == 0) & (b.count == shape.count)
        yield each(b.states, shape.digits, b.count, lambda k: b.states[k] == 0)

    def ensures(self, v: State, old: State) -> Claims:
        Shape(old.b.shape).weigh_sums(self.t)
        own = Buckets(self.t, v.b)
        return own.is_sound(), v.b.queue_length == 0, own.total == self._before.total

    def begin(self, now: State) -> None:
        self._shape, self._old = Shape(now.b.shape), now
        self._shape.weigh_sums(self.t)
        Buckets(self.t, now.b).held.relate(0, now.b.count, [])
        self._done(ZERO, ZERO, ZERO).relate(0, now.b.count, [])

    def _done(self, diagonal: Term, window: Term, row: Term) -> Sum:
        """The weighted buckets that come before this one."""

        def is_earlier(own_window: Term, place: Term, _: int, columns: int) -> Term:
            own_row, column = divmod(place, columns)
            own = column - own_row + choose(column < own_row, columns, 0)
            is_before = (own_window < window) | ((own_window == window) & (own_row < row))
            return choose((own < diagonal) | ((own == diagonal) & is_before), 1, 0)

        return Sum(
            self.session,
            "done",
            lambda k: choose(self._shape.of_bucket(k, is_earlier) == 1, self._before.held.value(k), 0),
        )

    def _has_done(self, now: State, start: State | None, *place: Term) -> Claims:
        done, count = self._done(*place), now.b.count
        if start:
            done.relate(0, count, [(self._last, 0, 1)], [now.source] if place[2] is not ZERO else [])
        self._last, own = done, Buckets(self.t, now.b)
        return own.is_sound(), own.keeps_others(self._old.b), own.total == done(count)

    def loop_0(self, now: State, _: State, start: State | None) -> Claims:
        return self._has_done(now, start, now.diagonal, ZERO, ZERO), now.b.queue_length == 0

    def loop_1(self, now: State, _: State, start: State | None) -> Claims:
        return self._has_done(now, start, now.diagonal, now.window, ZERO)

    def loop_2(self, now: State, _: State, start: State | None) -> Claims:
        if start:
            weight, value = power(self._shape.column(now.window)), self._before.value(now.source)
            columns, place = 1 << self.session.value_of(now.grid.column_bits, 0, 16), start.row + now.diagonal
            self.session.prove(now.column == place - choose(place < columns, 0, columns), "the column of a diagonal")
            parts = now.column + 1, start.row * columns
            self.session.mention(*(weight * each * value for each in (*parts, parts[0] + parts[1])))
        return self._has_done(now, start, now.diagonal, now.window, now.row)

    def finish(self, now: State, _: State) -> None:
        self._last.relate(0, now.b.count, [(self._before.held, 0, 1)])


def _ramp(own: Buckets, first: Term) -> Sum:
    return Sum(own.t.session, "ramp", lambda k: (k - first + 1) * own.value(k))


class AddWeighted(Contract):
    names, fixed = ("add_weighted",), ("doublings",)

    def requires(self, v: State) -> Claims:
        return Buckets(self.t, v.b).is_sound(), self.t.holds(v.total), v.first + v.count <= v.b.count

    def ensures(self, v: State, old: State) -> Claims:
        ramp = _ramp(Buckets(self.t, old.b), old.first)
        return self.t.holds(
            v.total, self.t.tag(old.total) * power(old.doublings) + ramp.between(old.first, old.first + old.count)
        )

    def loop_1(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        t, own, offset = self.t, Buckets(self.t, now.b), now.bucket - now.first
        ramp, running = _ramp(own, now.first), t.tag(now.running)
        if start:
            ramp.unfold(start.bucket)
            self.session.mention(offset * (t.tag(start.running) + own.value(now.bucket)))
        yield t.holds(now.running), t.holds(now.total)
        yield t.tag(now.total) + offset * running == t.tag(entry.total) + ramp.between(
            now.bucket, now.first + now.count
        )


class BucketSum(Notes):
    names = ("buckets_sum",)
    _start: State | None  # of this pass, until the block has been accounted for

    def begin(self, now: State) -> None:
        self._shape = Shape(now.shape)
        self._shape.weigh_digits(self.t)

    def before_add_block(self, now: State) -> None:
        """The block may have a point more."""
        if start := self._start:
            block = _block_sum(self.t, now.b)
            block.relate(0, start.b.block_length, [(_block_sum(self.t, start.b), 0, 1)])
            block.unfold(now.b.block_length)
        self._start = None

    def loop_0(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        t, b, own, total = self.t, now.b, Buckets(self.t, now.b), products(self.t, now)
        if start:
            self.before_add_block(now)
            total.unfold(now.i)
        elif now is entry:
            own.held.relate(0, b.count, [])
        self._start = now
        yield (
            own.is_sound(),
            _has_room(t, b),
            _has_parts(t, b),
            each(b.states, self._shape.digits, b.count, lambda k: b.states[k] == 0),
        )
        yield (
            (b.queue_length == 0)
            & (b.block_length < size(b.parts))
            & ((now.i < size(now.scalars)) | (b.block_length == 0))
        )
        yield own.total + _block_sum(t, b)(b.block_length) == total(now.i)

    def loop_1(self, now: State, entry: State, start: State | None) -> Claims:
        session, shape, own, tag = self.session, self._shape, Buckets(self.t, now.b), self.t.tag(now.r)
        first, weight = now.window * (2 * shape.side) + shape.digits, power(shape.column(now.window))
        if start:
            rows, columns = shape.grid(session.decide(now.window < shape.wider))
            parts = []
            for low, count, factor in ((first, rows - 1, columns), (first + shape.side, columns, 1)):
                ramp = _ramp(own, now.grid.row_sums if low is first else now.grid.column_sums)

                def hint(k: Term, low: Term = low, factor: int = factor) -> None:
                    session.mention(
                        weight * ((k - low + 1) * factor) * own.value(k),
                        (k - low + 1) * own.value(k) * (weight * factor),
                    )

                own.held.relate(low, count, [(ramp, low, weight * factor)], hint=hint)
                own.held.relate(low + count, shape.side - count, [])
                parts.append(ramp.between(low, low + count) * factor)
            width, before = (2 * rows * columns).bit_length() - 1, self.t.tag(start.r)
            add_exponents(session, shape.column(now.window), width)
            session.mention(weight * (before * (1 << width) + parts[0] + parts[1]), weight * (1 << width) * before)
        elif now is entry:
            own.held.relate(0, shape.digits, [])
        return self.t.holds(now.r), weight * tag == own.held.between(first, shape.count)
