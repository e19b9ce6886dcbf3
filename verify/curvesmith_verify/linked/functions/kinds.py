"""How each kind of argument lies in memory."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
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

SEED_MARGIN = 16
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

    def holds(self, t: Terms, parts: Bytes, value: Element) -> bool:
        return t.numbers.is_zero(t.path, self.read(t, parts) - value)


@dataclass(frozen=True)
class Two(Kind):
    each: Kind

    def _halves(self, parts: Bytes) -> tuple[Bytes, Bytes]:
        return parts[: self.each.size], parts[self.each.size :]

    def read(self, t: Terms, parts: Bytes) -> list[Any]:
        return [self.each.read(t, half) for half in self._halves(parts)]

    def stored(self, t: Terms, value: Sequence[Any]) -> Sequence[Byte | None]:
        return [byte for half in value for byte in self.each.stored(t, half)]

    def any_value(self, t: Terms) -> list[Any]:
        return [self.each.any_value(t), self.each.any_value(t)]

    def holds(self, t: Terms, parts: Bytes, value: Sequence[Any]) -> bool:
        return all(self.each.holds(t, x, y) for x, y in zip(self._halves(parts), value, strict=True))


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
        return t.points.stored(t.points.at(value), "point", is_finite=False)

    def any_value(self, t: Terms) -> Multiple:
        return Multiple.of(object())

    def holds(self, t: Terms, parts: Bytes, value: Multiple) -> bool:
        return t.is_identity(self.read(t, parts) - value)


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
            return Two(2 * (each := kind_named(t, name[:-1])).size, each)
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
    }
    return ByteString.of(*parts[name])


def type_of(name: str) -> str:
    """An input may be the same object as an output of this kind."""
    return "point" if name in ("decoded", "peer") else name
