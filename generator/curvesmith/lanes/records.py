"""How a routine's parameters lie in memory, and their loads and stores."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple, Self

from curvesmith.ir.formula import Parameter
from curvesmith.ir.lanes import Kind, LaneParameter, Place, Storage
from curvesmith.lanes.arithmetic import LimbArithmetic, Number
from curvesmith.lanes.builder import Builder, Vector
from curvesmith.lanes.forms import LaneField
from curvesmith.lanes.lowering import Lowering
from curvesmith.lanes.shuffles import Source, columns_of, gathered, regrouped, rows_of
from curvesmith.lanes.words import Words, from_words, to_words

_NARROW = 4  # lanes
_MOST_INLINED_PRODUCTS = 50  # of limbs, in one of elements. Beyond that, a loop's code passes about 30 KB.

Pack = tuple[Number, ...]
"""A field element in each lane, as its coefficients."""


def _members(parameter: Parameter) -> tuple[str, ...]:
    return parameter.members or ("",)


def _cut(items: Sequence[Vector], size: int) -> Iterator[Number]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))


class Seat(NamedTuple):
    """What a lane holds of a record that lies across them: a member, times a constant or another member."""

    member: str
    factor: int | str = 1

    def variable(self, parameter: Parameter) -> str:
        return ".".join(filter(None, (parameter.name, self.member)))


@dataclass(frozen=True)
class InLimbs:
    """The vectors as they are. Either each member has vectors of its own, or each has a seat in the same ones."""

    field: LaneField
    maxima: tuple[int, ...]
    seats: tuple[Seat, ...] = ()

    @property
    def _width(self) -> int:
        """Half a vector is less to move."""
        is_narrow = 0 < len(self.seats) * self.field.share <= _NARROW
        return _NARROW if is_narrow else self.field.lanes

    def describe(self, parameter: Parameter) -> LaneParameter:
        field, width, places = self.field, self._width, []
        size, numbers = field.limbs.count * width, field.degree // field.share
        seats = self.seats or [*map(Seat, _members(parameter))]
        for (position, seat), coefficient in product(enumerate(seats), range(field.degree)):
            start = ((0 if self.seats else position) * numbers + coefficient // field.share) * size
            for call, lane in enumerate(
                [position * field.share + coefficient % field.share] if self.seats else range(width)
            ):
                places.append(
                    Place(seat.member, call, coefficient, tuple(range(start + lane, start + size, width)), seat.factor)
                )
        maxima = tuple(most for most in self.maxima for _ in range(width)) * numbers * (1 if self.seats else len(seats))
        name = f"packed_{parameter.type}" if self.seats else f"{parameter.type}_x{width}"
        storage = Storage(name, maxima, tuple(places), field.limbs.width, field.limbs.radix)
        return LaneParameter(parameter.name, Kind.DATA, storage, parameter.is_output)

    def load(self, f: LimbArithmetic, parameter: Parameter, index: int) -> Pack:
        maxima, width = self.maxima * (self.field.degree // self.field.share), self._width
        limbs = [f.b.load(parameter.name, (index * len(maxima) + i) * width, [x] * width) for i, x in enumerate(maxima)]
        return tuple(_cut(limbs, len(self.maxima)))

    def store(self, f: LimbArithmetic, parameter: Parameter, packs: dict[int, Pack], index: int) -> None:
        limbs = [limb for x in packs[index] for limb in f.fitted(x, self.maxima)]
        for i, limb in enumerate(limbs):
            f.b.store(parameter.name, (index * len(limbs) + i) * self._width, limb, self._width)


@dataclass(frozen=True)
class InWords:
    """The scalar code's own records. Either there is one for each lane, or each member of one goes to a lane."""

    field: LaneField
    form: Words
    is_across: bool

    def describe(self, parameter: Parameter) -> LaneParameter:
        cells = enumerate(product(_members(parameter), range(self.field.degree)))
        size = self.form.count
        places = tuple(Place(x, 0, j, tuple(range(i * size, (i + 1) * size))) for i, (x, j) in cells)
        storage = Storage(parameter.type, self._maxima(parameter), places, radix=self.form.radix, most=self.form.most)
        count = 1 if self.is_across else self.field.lanes
        return LaneParameter(parameter.name, Kind.DATA, storage, parameter.is_output, count)

    def _maxima(self, parameter: Parameter) -> tuple[int, ...]:
        return self.form.maxima * self.field.degree * len(_members(parameter))

    @property
    def _element_words(self) -> int:
        """Of one lane."""
        return self.field.degree // self.field.share * self.form.count

    def load(self, f: LimbArithmetic, parameter: Parameter, index: int) -> Pack:
        b, size = f.b, self._element_words
        maxima = self._maxima(parameter) * (1 if self.is_across else b.lanes)
        rows = [b.load(parameter.name, i, maxima[i : i + b.lanes]) for i in range(0, len(maxima), b.lanes)]
        if self.is_across:
            words = [gathered(b, self._of_each_member(b, rows, range(j, len(maxima), size))) for j in range(size)]
        else:
            words = columns_of(b, rows)[index * size : (index + 1) * size]
        return tuple(from_words(f, each, self.form) for each in _cut(words, self.form.count))

    @staticmethod
    def _of_each_member(b: Builder, rows: Sequence[Vector], offsets: range) -> list[Source]:
        """A spare lane repeats the last, since another word could be too large for its place."""
        padded = [*offsets, *[offsets[-1]] * (b.lanes - len(offsets))]
        return [(rows[each // b.lanes], each % b.lanes) for each in padded]

    def store(self, f: LimbArithmetic, parameter: Parameter, packs: dict[int, Pack], index: int) -> None:
        """All at once, when the last pack is there."""
        b, members = f.b, len(_members(parameter))
        if len(packs) < (1 if self.is_across else members):
            return
        columns = [word for _, pack in sorted(packs.items()) for x in pack for word in to_words(f, x, self.form)]
        if self.is_across:
            words = [(x, lane) for lane in range(members * self.field.share) for x in columns]
            rows, size = regrouped(b, words), len(words)
        else:
            rows, size = rows_of(b, columns), b.lanes * len(columns)
        for i, row in enumerate(rows):
            b.store(parameter.name, i * b.lanes, row, min(b.lanes, size - i * b.lanes))


Layout = InLimbs | InWords


@dataclass(frozen=True)
class LimbLowering(Lowering):
    field: LaneField
    words: Words

    @property
    def lanes(self) -> int:
        return self.field.lanes

    @property
    def vectors(self) -> int:
        return self.field.limbs.count

    @property
    def description(self) -> str:
        return f"{self.field.limbs}{', Karatsuba' * self.field.karatsuba}{', in pairs' * self.field.is_paired}"

    @property
    def choices(self) -> dict[str, object]:
        field = self.field
        return {
            "limb_bits": field.limbs.width,
            "karatsuba": field.karatsuba,
            "eager": field.is_eager,
            "paired": field.is_paired,
        }

    @abstractmethod
    def layout(self, parameter: Parameter, in_words: Collection[str] = ()) -> Layout: ...

    def storage(self, parameter: Parameter) -> Storage:
        storage = self.layout(parameter).describe(parameter).storage
        assert storage
        return storage

    def compact(self, is_frugal: bool) -> Self:
        is_long = (self.vectors * self.field.degree) ** 2 > _MOST_INLINED_PRODUCTS
        return replace(
            self,
            field=replace(
                self.field, calls_kernels=is_long, is_frugal=is_frugal and is_long and self.field.degree == 1
            ),
        )
