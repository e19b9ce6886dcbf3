"""How each kind of argument lies in memory."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.hashes import HASH_BYTES
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.numbers import big_endian, padded
from curvesmith_verify.linked.functions.path import Byte, Path, bytes_of, unknown
from curvesmith_verify.linked.functions.points import Point
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.whole_curve import Beyond
from curvesmith_verify.reference.eddsa import PREHASH_BYTES, Parameters
from curvesmith_verify.reference.encodings import ENCODINGS, Form, forms_of

SEED_MARGIN, _INT_BYTES = 16, 4
NUMBERS = 4  # of an int, this many values are each tried, and then all others at once
SCRATCH_ALIGNMENT = 64
MANY = "many:"
"""Before a kind: as many of it as the case says, with no gaps."""
_POOL_BYTES = 8  # Only `pool_run` looks past its number of workers.


@dataclass(frozen=True)
class Kind(ABC):
    size: int

    def read(self, t: Terms, parts: Bytes) -> Any:
        """Raises unless they are a value of this kind."""
        return parts

    def stored(self, t: Terms, value: Any) -> Sequence[Byte | None]:
        return [*value]

    @abstractmethod
    def any_value(self, t: Terms) -> Any: ...

    def named(self, t: Terms, name: Hashable) -> Any:
        """Any value, but the same for the same name."""
        return big_endian(t.path.bits.named(name, 8 * self.size), self.size)

    def holds(self, t: Terms, parts: Bytes, value: Any) -> bool:
        found, wanted = (t.path.word(each, 0) for each in (parts, [*self.stored(t, value)]))  # type: ignore[arg-type]
        return are_equal(t.path, found, wanted)


def are_equal(path: Path, a: Word, b: Word) -> bool:
    return all(x == y or path.known(path.bits.differ(x, y)) is False for x, y in zip(a, b, strict=True))


@dataclass(frozen=True)
class ByteString(Kind):
    parts: Sequence[int] = ()  # their sizes, if it has several

    @staticmethod
    def of(*parts: int) -> "ByteString":
        return ByteString(sum(parts), parts)

    def any_value(self, t: Terms) -> Bytes:
        """The bits of each part are ordered as those of a big-endian integer, which keeps comparisons small."""
        return [byte for size in self.parts or [self.size] for byte in big_endian(t.path.anything(8 * size), size)]


class Fe(Kind):
    def read(self, t: Terms, parts: Bytes) -> Element:
        return t.numbers.element(t.path, parts)

    def stored(self, t: Terms, value: Element) -> Bytes:
        return t.numbers.stored(value, self.size)

    def any_value(self, t: Terms) -> Element:
        return t.field.anything()

    def named(self, t: Terms, name: Hashable) -> Element:
        return t.field.named(name)

    def holds(self, t: Terms, parts: Bytes, value: Element) -> bool:
        return t.numbers.is_zero(t.path, self.read(t, parts) - value)


@dataclass(frozen=True)
class Row(Kind):
    each: Kind

    @staticmethod
    def of(count: int, each: Kind) -> "Row":
        return Row(count * each.size, each)

    def _items(self, parts: Bytes) -> list[Bytes]:
        return [parts[i : i + self.each.size] for i in range(0, self.size, self.each.size)]

    def read(self, t: Terms, parts: Bytes) -> list[Any]:
        return [self.each.read(t, item) for item in self._items(parts)]

    def stored(self, t: Terms, value: Sequence[Any]) -> Sequence[Byte | None]:
        return [byte for item in value for byte in self.each.stored(t, item)]

    def any_value(self, t: Terms) -> list[Any]:
        return [self.each.any_value(t) for _ in range(0, self.size, self.each.size)]

    def named(self, t: Terms, name: Hashable) -> list[Any]:
        return [self.each.named(t, (name, i)) for i in range(0, self.size, self.each.size)]

    def holds(self, t: Terms, parts: Bytes, value: Sequence[Any]) -> bool:
        return all(self.each.holds(t, x, y) for x, y in zip(self._items(parts), value, strict=True))


class Residue(Kind):
    def read(self, t: Terms, parts: Bytes) -> Element:
        return t.numbers.residues.element(t.path, [t.path.word(parts, 0)], t.stated.order - 1)

    def stored(self, t: Terms, value: Element) -> Bytes:
        return [*bytes_of(padded(t.numbers.residues.least(t.path, value)[0], 8 * self.size), self.size)]

    def any_value(self, t: Terms) -> Element:
        return t.numbers.residues.field.of(Unknown())


class PointOfSubgroup(Kind):
    """On the curve itself, and so in no frame."""

    def read(self, t: Terms, parts: Bytes) -> Multiple:
        point = t.points.read(t.path, parts, "point")
        t.points.frame_of(point, t.points.at(Multiple.of("any")))
        if t.points.whole.is_beyond(point.multiple):
            raise unknown("a point may be outside the subgroup")
        return point.multiple

    def stored(self, t: Terms, value: Multiple) -> Sequence[Byte | None]:
        is_finite = len(value.terms) == 1 and t.points.is_surely_finite(t.path, value)
        return t.points.stored(t.points.at(value), "point", is_finite)

    def any_value(self, t: Terms) -> Multiple:
        return self.named(t, object())

    def named(self, t: Terms, name: Hashable) -> Multiple:
        return Multiple.of(name)

    def holds(self, t: Terms, parts: Bytes, value: Multiple) -> bool:
        return t.is_identity(self.read(t, parts) - value)


class OfOddOrder(PointOfSubgroup):
    def read(self, t: Terms, parts: Bytes) -> Multiple:
        point = t.points.read(t.path, parts, "point")
        t.points.frame_of(point, t.points.at(Multiple.of("any")))
        if t.points.whole.may_be_even(point.multiple):
            raise unknown("a point may have an even order")
        return point.multiple

    def named(self, t: Terms, name: Hashable) -> Multiple:
        return Multiple.of(Beyond(name, is_any=True), t.points.whole.even_part)


class Cleared(OfOddOrder):
    """Its theorem must show that it lies in the subgroup."""

    named = PointOfSubgroup.named


class FramedPoint(Kind):
    def read(self, t: Terms, parts: Bytes) -> Point:
        return t.points.read(t.path, parts, "point")

    def stored(self, t: Terms, value: Point) -> Sequence[Byte | None]:
        return t.points.stored(value, "point", t.points.is_surely_finite(t.path, value.multiple))

    def any_value(self, t: Terms) -> Point:
        frame = t.field.named("frame", Unknown(t.field.numbers.size - 1)) if t.points.has_frames else None
        return t.points.at(Multiple.of(object()), frame)

    def holds(self, t: Terms, parts: Bytes, value: Point) -> bool:
        t.points.frame_of(found := self.read(t, parts), value)
        return t.is_identity(found.multiple - value.multiple)


class Decoded(PointOfSubgroup):
    """As `point_from_xy` gives it: any point of the curve, but for those that pass for the identity."""

    def read(self, t: Terms, parts: Bytes) -> Multiple:
        point = t.points.read(t.path, parts, "point")
        if point.frame != t.field.one or not t.points.is_given(t.path, point.multiple):
            raise unknown("its point is not one that was just decoded")
        if t.points.decodes_to_z_of_one and point.scale != t.field.one:
            raise unknown("its Z is not 1")
        return point.multiple

    def stored(self, t: Terms, value: Multiple) -> Sequence[Byte | None]:
        return t.points.stored(t.points.decoded(value), "point", t.points.is_surely_finite(t.path, value))


def kind_named(t: Terms, name: str) -> Kind:
    match name:
        case "fe" | "base":
            return Fe(t.numbers.size if name == "fe" else t.numbers.coefficient_size)
        case "fes" | "points" | "scalars":
            return Row.of(2, kind_named(t, name[:-1]))
        case "ristretto" | "lanes":
            return Row.of(4 if name == "ristretto" else t.library.calls_at_once, kind_named(t, "fe"))
        case "odd" | "cleared":
            return (OfOddOrder if name == "odd" else Cleared)(t.points.size("point"))
        case "stream" | "id":
            return ByteString(t.count if name == "stream" else _INT_BYTES)
        case _ if name.startswith(MANY):
            return Row.of(t.count, kind_named(t, name.removeprefix(MANY)))
        case _ if name.partition(":")[0] in ENCODINGS:
            return ByteString(form_named(t, name).size)
        case "chain":
            assert t.library.chains
            return ByteString(-(-t.library.chains.steps // 8))
        case "point" | "framed":
            return (PointOfSubgroup if name == "point" else FramedPoint)(t.points.size("point"))
        case "decoded" | "peer":
            return (Decoded if name == "decoded" or t.stated.cofactor == 1 else PointOfSubgroup)(t.points.size("point"))
        case "residue":
            return Residue(t.stated.scalar_bytes + -t.stated.scalar_bytes % (t.library.word_bits // 8))
        case "element" | "compressed" | "encoding":
            return ByteString({"element": 0, "compressed": 1, "encoding": 1 + t.field_bytes}[name] + t.field_bytes)
        case "little":
            return ByteString(t.field_bytes)
        case "pool":
            return ByteString(_POOL_BYTES)
        case "hash":
            return ByteString(HASH_BYTES)
    scalar, compressed = t.stated.scalar_bytes, (1, *[t.coefficient_bytes] * t.numbers.degree)
    parts = {
        "scalar": (scalar,),
        "seed": (scalar + SEED_MARGIN,),
        "signature": (scalar, scalar),
        "keypair": (scalar, *compressed),
        "schnorr": (*compressed, scalar),
        "eddsa_key": (key := Parameters(t.stated.prime.bit_length()).size,),
        "eddsa": (key, key),
        "eddsa_pair": (scalar, key, key),
        "prehash": (PREHASH_BYTES,),
        "uniform": (t.field_bytes, t.field_bytes),
    }
    return ByteString.of(*parts[name])


def form_named(t: Terms, name: str) -> Form:
    """As in `zcash:0`, which is the first form of that encoding."""
    encoding, _, index = name.partition(":")
    return forms_of(encoding, t.stated.group)[int(index)]


def type_of(name: str) -> str:
    """An input may be the same object as an output of this kind."""
    return "point" if name in ("decoded", "peer", "odd", "cleared") else name


def terms_bytes(t: Terms) -> int:
    """What a batch may take for itself: two points and scalars for each signature, and one more."""
    sizes = ((2 * t.count + 1) * kind_named(t, each).size for each in ("point", "scalar"))
    return sum(each + -each % SCRATCH_ALIGNMENT for each in sizes)
