"""A multiplication in each lane, with a table for each image or with one table of sums.

A *base* is the tag of an image. With a table of sums, it has the sign of its sub-scalar.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from curvesmith_verify.procedures.elements import is_unit
from curvesmith_verify.procedures.hints.common import filled
from curvesmith_verify.procedures.hints.lanes import least, own_place
from curvesmith_verify.procedures.hints.windows import Window, Windows
from curvesmith_verify.procedures.lanes import flag_in, is_mask
from curvesmith_verify.procedures.memory import IN_LANES, Ref, lane_of, size, values
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.sums import by_cases
from curvesmith_verify.procedures.terms import ZERO, Term, chosen, shifted_down, term
from curvesmith_verify.procedures.theorems import lanes
from curvesmith_verify.procedures.theory import Theory, big_endian, negated, split_value, whole_of

_SIGNS = (0, 1, -1)


class _Method(Windows):
    """With a table of sums, each later row is its sub-scalar plus the first row."""

    def __init__(self, t: Theory) -> None:
        super().__init__(t, f"scalar_split{IN_LANES}{t.calls}", t.hints["lane_window"], t.hints["lane_complete"])
        self.has_sums, images = self.contract.readings[0].negated_by is not None, range(self.images)
        self.terms = [[*images]] if self.has_sums else [[each] for each in images]  # the images of each table

    def digits(self, rows: Sequence[Term], window: Term) -> list[Term]:
        if not self.has_sums:
            return [self.digit(row, window) for row in rows]
        first, *others = (self.bits(row, window) for row in rows[: self.images])
        return [self.digit(rows[0], window), *(each - first for each in others)]

    def highs(self, rows: Sequence[Term], window: Term) -> list[Term]:
        if not self.has_sums:
            return [self.high(row, window) for row in rows]
        first, *others = (shifted_down(row, window * self.width) for row in rows[: self.images])
        return [self.high(rows[0], window), *(each - first for each in others)]

    @property
    def entries(self) -> list[list[int]]:
        """Of all the tables, as vectors."""
        count, images = 1 << self.width, range(self.images)
        if not self.has_sums:
            return [[odd * (i == image) for i in images] for image in images for odd in range(1, count, 2)]
        windows = product(range(count // 2), *[range(count)] * (self.images - 1))
        return [[count - 1 - 2 * first, *(each - first for each in others)] for first, *others in windows]

    def signs(self, rows: Sequence[Term]) -> Sequence[Term]:
        return rows[self.images :] or [ZERO] * self.images

    def bases(self, signs: Sequence[Term], tag: Term) -> list[Term]:
        return [negated(sign, tag * each) for sign, each in zip(signs, self.t.eigenvalues, strict=True)]

    def is_table(self, table: Ref, frame: Term, bases: Sequence[Term]) -> Claims:
        own = lanes.frame_or_one(self.t, frame)
        return [self.t.holds(table[i], _dot(vector, bases), own) for i, vector in enumerate(self.entries)]

    def rows_in(self, v: State, products: Ref) -> list[Term]:
        return [*map(self.row, products.rows[lane_of(v.snapshot)].limbs)]


def _dot(vector: Sequence[Term | int], bases: Sequence[Term]) -> Term:
    return sum((term(x) * y for x, y in zip(vector, bases, strict=True)), ZERO)


class WindowOf(Window):
    names = ("lanes_window_of",)

    def method(self) -> Windows:
        return _Method(self.t)


class Recode(Contract):
    names = ("lanes_recode_with_signs",)

    def ensures(self, v: State, old: State) -> Claims:
        method = _Method(self.t)
        rows, found = self.t.rows(method.split, big_endian(old.k)), [*map(method.row, v.rows.limbs)]
        pairs = zip((*found, *v.signs.are_negative), (*rows[: method.images], *method.signs(rows)), strict=True)
        return [x == y for x, y in pairs]

    def finish(self, now: State, _: State) -> None:
        for sign in now.negative.limbs if "negative" in now.variables else ():
            self.t.spell(whole_of(values(sign), self.t.library.word_bits))


class BuildTables(Contract):
    names = ("lanes_build_tables",)

    def requires(self, v: State) -> Iterator[Claims]:
        yield self.t.holds_finite(v.p), size(v.table) >= len(_Method(self.t).entries)
        yield [is_mask(self.t, each, v) for each in v.signs.are_negative]

    def _signs(self, v: State) -> list[Term]:
        return [flag_in(self.t, each, v) if _Method(self.t).has_sums else ZERO for each in v.signs.are_negative]

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        t, method = self.t, _Method(self.t)
        yield method.is_table(v.table, v.frame, method.bases(self._signs(old), t.tag(old.p)))
        if t.is_jacobian:
            yield is_unit(v.frame) & (v.frame == lanes.frame_or_one(t, v.frame))

    def begin(self, now: State) -> None:
        """Names the multiples of the point that must not be the identity."""
        t, method = self.t, _Method(self.t)
        if not method.has_sums:
            bases = method.bases(self._signs(now), t.tag(now.p))
            self.session.mention(*(t.vanishes(_dot(each, bases)) for each in method.entries))
        elif t.has_exceptions:
            bases = method.bases([term(self.session.decide(x == 1)) for x in self._signs(now)], t.tag(now.p))
            seeds, entries = [*bases, bases[0] * 2], [_dot(each, bases) for each in method.entries]
            tags = [*(x * sign for x in seeds for sign in (1, -1)), *entries]
            self.session.mention(*(t.vanishes(x + y * sign) for x, y, sign in product(tags, seeds, (0, 1, -1))))


class Fetch(Contract):
    """Of the ghost `base`."""

    names = ("lanes_fetch",)

    def _bases(self) -> list[Term]:
        return [*map(self.t.ghost("base"), range(len(self.t.eigenvalues)))]

    def requires(self, v: State) -> Claims:
        method = _Method(self.t)
        return v.window < method.windows, method.is_table(v.m.table, v.m.frame, self._bases())

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        t, method, bases, found = self.t, _Method(self.t), self._bases(), getattr(v, self.function.parameters[0].name)
        digits = method.digits(method.rows_in(old, old.m), old.window)
        for entry, mask, images in zip(found.entries, found.negate, method.terms, strict=True):
            yield t.holds(entry, None, lanes.frame_or_one(t, old.m.frame)), is_mask(t, mask, v)
            yield negated(flag_in(t, mask, v), t.tag(entry)) == sum((digits[i] * bases[i] for i in images), ZERO)

    def begin(self, now: State) -> None:
        self.session.forks_on_masks = False

    def finish(self, now: State, _: State) -> None:
        method = _Method(self.t)
        rows, options = method.rows_in(now, now.m), range(1 << method.width)

        def is_linear(base: Term, bits: Term) -> Claims:
            return bits * base == chosen(bits, options, lambda i: base * i)

        def is_entry(signed: Term, base: Term, bits: Term) -> Claims:
            return signed == (options[-1] - bits * 2) * base

        for image, base in enumerate(self._bases()):
            for row in dict.fromkeys((image, 0 if method.has_sums else image)):
                by_cases(self.session, method.bits(rows[row], now.window), options, partial(is_linear, base))
        self.session.value_of(lane_of(now.snapshot), 0, self.t.calls - 1)
        found = getattr(now, self.function.parameters[0].name)
        for image, base in enumerate(self._bases() if not method.has_sums else ()):
            signed = negated(flag_in(self.t, found.negate[image], now), self.t.tag(found.entries[image]))
            bits = method.bits(rows[image], now.window)
            by_cases(self.session, bits, options, partial(is_entry, signed, base))


class AnySum(lanes.AnySum):
    names = lanes.AnySum.names

    def finish(self, _: State, old: State) -> None:
        t, first = self.t, self.t.tag(old.p)
        second = self.sum_of(old) - first
        self.session.mention(*map(t.vanishes, (-first, second - first, second * 2, second, -t.tag(old.q))))


class SumWindows(Contract):
    """Of the ghosts `scalar` and `point`."""

    names = ("lanes_sum_windows",)

    def _given(self) -> tuple[_Method, list[Term], Term]:
        method = _Method(self.t)
        return method, self.t.rows(method.split, self.t.ghost("scalar")()), self.t.ghost("point")()

    def requires(self, v: State) -> Iterator[Claims]:
        (method, rows, tag), source = self._given(), v.source
        yield ~self.t.vanishes(tag), [x == y for x, y in zip(method.rows_in(v, source), rows, strict=False)]
        yield method.is_table(source.table, source.frame, method.bases(method.signs(rows), tag))

    def ensures(self, v: State, old: State) -> Claims:
        t = self.t
        tag = split_value(_Method(t).split, t.ghost("scalar")()) * t.ghost("point")()
        return t.holds(v.total, tag, lanes.frame_or_one(t, old.source.frame))

    def begin(self, now: State) -> None:
        self._method, self._rows, self._tag = method, rows, tag = self._given()
        self._bases = method.bases(method.signs(rows), tag)
        self.t.ghosts["base"] = self._bases.__getitem__

    def _signed(self, vector: Sequence[Term]) -> list[Term]:
        """Names the products by which the signs move from the bases to it."""
        signed = [*map(negated, self._method.signs(self._rows), vector)]
        for i in range(self._method.images) if self._method.has_sums else ():
            x, image = vector[i], self._tag * self.t.eigenvalues[i]
            self.session.mention(x * image, -x * image, x * -image)
            self.session.prove(signed[i] * image == x * self._bases[i], "the sign of a product")
        self.session.prove(self.t.combined(signed) * self._tag == _dot(vector, self._bases), "a sum of products")
        return signed

    def _spell(self, window: Term) -> Iterator[Claims]:
        method, rows = self._method, self._rows
        own, above = method.highs(rows, window), method.highs(rows, window + 1)
        yield [
            x == y * (1 << method.width) + z for x, y, z in zip(own, above, method.digits(rows, window), strict=True)
        ]
        if self.t.has_exceptions:
            limits = (radius - (2 << method.width) + 1 for radius in method.radii)
            yield [(window < method.complete) | x.within(-y, y) for x, y in zip(own, limits, strict=True)]
            yield (window + 1 == method.windows) | (above[0] != 0)

    def after_lanes_fetch(self, now: State, _: State) -> None:
        method, rows = self._method, self._rows
        if "window" in now.variables:
            by_cases(self.session, window := now.window, range(method.windows - 1), self._spell)
        else:
            window = term(method.windows - 1)
        above, digits = [x * (1 << method.width) for x in method.highs(rows, window + 1)], method.digits(rows, window)
        for own, x, y, base in zip(method.highs(rows, window), above, digits, self._bases, strict=True):
            self.session.prove([own == x + y, own * base == (x + y) * base], "the multiple of one base")
        tags: list[Term] = []
        self.t.ghosts["sums"] = tags.__getitem__
        for images, sign in product(method.terms if self.t.has_exceptions else (), _SIGNS):
            factors = [sign if i in images else int(i < images[0]) for i in range(method.images)]
            vector = [x + y * factor for x, y, factor in zip(above, digits, factors, strict=True)]
            self.t.is_no_relation(self._signed(vector), method.radii, self._tag)
            tags.append(_dot(vector, self._bases))

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        tag = _dot(self._method.highs(self._rows, now.window), self._bases)
        return self.t.holds(now.total, tag, lanes.frame_or_one(self.t, now.source.frame), now.window > 0)

    def finish(self, _: State, __: State) -> None:
        self._signed(self._method.highs(self._rows, ZERO))


class AddWindow(Notes):
    """Of the ghost `sums`: for each term, the sum so far, and that plus and minus the term."""

    names = ("lanes_add_window",)

    def before_point_add_entry_x8(self, now: State) -> None:
        t, index = self.t, int(now.t)
        addend = negated(flag_in(t, now.addends.negate[index], now), t.tag(now.addends.entries[index]))
        for i, sign in enumerate(_SIGNS if t.has_exceptions else ()):
            own, tag = t.tag(now.total) + addend * sign, t.ghost("sums")(index * len(_SIGNS) + i)
            self.session.prove([own == tag, ~t.vanishes(tag), ~t.vanishes(own)], "that an addition is not exceptional")


class Multiples(lanes.Multiples):
    names, tried = lanes.Multiples.names, "count"

    def begin(self, now: State) -> None:
        place = own_place(now, now.count)
        whole, tag = big_endian(now.k[place]), self.t.tag(now.p[place])
        self.t.ghosts |= {"split": _Method(self.t).split, "scalar": lambda: whole, "point": lambda: tag}


class MultiplyInLanes(Notes):
    names = ("multiply_in_lanes",)

    def begin(self, now: State) -> None:
        self._old = now.w.points

    def _are_multiplied(self, v: State, count: Term) -> Claims:
        t, old, rows = self.t, self._old, v.w.points
        return filled(old, rows, 0, count, lambda k: t.holds(rows[k], t.multiple(v.scalars[k], t.tag(old[k]))))

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_multiplied(now, least(now.first, now.count))

    def loop_1(self, now: State, _: State, __: State | None) -> Claims:
        return self._are_multiplied(now, now.i)
