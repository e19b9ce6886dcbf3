"""How a routine's parameters lie in memory, and their loads and stores."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

from curvesmith.ir.formula import Parameter
from curvesmith.ir.lanes import Kind, LaneParameter, Place, Storage
from curvesmith.lanes.arithmetic import LimbArithmetic, Number
from curvesmith.lanes.builder import Builder, Vector
from curvesmith.lanes.forms import LaneField
from curvesmith.lanes.lowering import Lowering
from curvesmith.lanes.shuffles import Source, columns_of, gathered, regrouped, rows_of
from curvesmith.lanes.words import Words, from_words, to_words

_MOST_INLINED_PRODUCTS = 50  # of limbs, in one of elements. Beyond that, a loop's code passes about 30 KB.

Pack = tuple[Number, ...]
"""A field element in each lane, as its coefficients."""


def _members(parameter: Parameter) -> tuple[str, ...]:
    return parameter.members or ("",)


def _cut(items: Sequence[Vector], size: int) -> Iterator[Number]:
    return (tuple(items[start : start + size]) for start in range(0, len(items), size))


@dataclass(frozen=True)
class InLimbs:
    """The vectors as they are. Either each member has vectors of its own, or each has a lane of the same ones."""

    field: LaneField
    maxima: tuple[int, ...]
    is_across: bool

    def describe(self, parameter: Parameter) -> LaneParameter:
        field, members, lanes = self.field, _members(parameter), self.field.lanes
        count, places = field.limbs.count, []
        for (position, member), coefficient in product(enumerate(members), range(field.degree)):
            start = ((0 if self.is_across else position) * field.degree + coefficient) * count * lanes
            for call, lane in enumerate([position] if self.is_across else range(lanes)):
                places.append(
                    Place(member, call, coefficient, tuple(range(start + lane, start + count * lanes, lanes)))
                )
        maxima = tuple(most for most in self.maxima for _ in range(lanes)) * field.degree * self._packs(parameter)
        name = f"packed_{parameter.type}" if self.is_across else f"{parameter.type}_x{lanes}"
        storage = Storage(name, maxima, tuple(places), field.limbs.width, field.limbs.radix)
        return LaneParameter(parameter.name, Kind.DATA, storage, parameter.is_output)

    def _packs(self, parameter: Parameter) -> int:
        return 1 if self.is_across else len(_members(parameter))

    def load(self, f: LimbArithmetic, parameter: Parameter, index: int) -> Pack:
        maxima, lanes = self.maxima * self.field.degree, f.b.lanes
        limbs = [f.b.load(parameter.name, (index * len(maxima) + i) * lanes, [x] * lanes) for i, x in enumerate(maxima)]
        return tuple(_cut(limbs, len(self.maxima)))

    def store(self, f: LimbArithmetic, parameter: Parameter, packs: dict[int, Pack], index: int) -> None:
        limbs = [limb for x in packs[index] for limb in f.fitted(x, self.maxima)]
        for i, limb in enumerate(limbs):
            f.b.store(parameter.name, (index * len(limbs) + i) * f.b.lanes, limb)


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
        return self.field.degree * self.form.count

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
            rows, size = regrouped(b, [(x, lane) for lane in range(members) for x in columns]), members * len(columns)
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
        return f"{self.field.limbs}{', Karatsuba' * self.field.karatsuba}"

    @property
    def choices(self) -> dict[str, object]:
        return {"limb_bits": self.field.limbs.width, "karatsuba": self.field.karatsuba, "eager": self.field.is_eager}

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
