"""Other libraries' encodings of points."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from curvesmith_verify.reference.curves import Edwards, Group, Point
from curvesmith_verify.reference.field import Element
from curvesmith_verify.reference.library import Library

ENCODINGS = ("rfc8032", "zcash", "arkworks", "gnark", "pasta", "evm")


@dataclass(frozen=True)
class Form:
    """The bytes are one integer. Flags are at its top, above the coordinates."""

    coordinates: tuple[tuple[int, int, int], ...]  # 0 for x or 1 for y, a coefficient's degree, and its lowest bit
    size: int
    is_little_endian: bool
    flag_bits: int = 0
    flags: tuple[int, int] = (0, 0)  # for each sign
    identity: int = 0  # its flags, beside zeros. On an Edwards curve it has coordinates like any other point.
    by_parity: bool = False  # Otherwise the sign is 1 for the larger of an element and its negative.

    @property
    def byte_order(self) -> Literal["little", "big"]:
        return "little" if self.is_little_endian else "big"

    def sign(self, a: Element) -> int:
        return a.sign if self.by_parity else int(a.coefficients[::-1] > (-a).coefficients[::-1])

    def encode(self, curve: Group, p: Point) -> bytes:
        is_edwards, shift = isinstance(curve, Edwards), 8 * self.size - self.flag_bits
        whole = self.identity << shift
        if p := p or ((curve.field(0), curve.field(1)) if is_edwards else None):
            whole = sum(p[which].coefficients[degree] << low for which, degree, low in self.coordinates)
            whole |= self.flags[self.sign(p[not is_edwards])] << shift
        return whole.to_bytes(self.size, self.byte_order)


def forms_of(name: str, curve: Group) -> list[Form]:
    """The compressed one is first."""
    field, is_edwards = curve.field, isinstance(curve, Edwards)
    upwards, kept, width = range(field.degree), (int(is_edwards),), field.coefficient_bytes

    def little(which: tuple[int, ...], width: int, flag_bits: int, *flags: int, by_parity: bool = False) -> Form:
        places = tuple((x, i, 8 * width * (n * field.degree + i)) for n, x in enumerate(which) for i in upwards)
        size = max(width * len(places), (places[-1][2] + field.bits + flag_bits + 7) // 8)
        return Form(places, size, True, flag_bits, (0, flags[0] if flags else 0), sum(flags[1:]), by_parity)

    def big(which: tuple[int, ...], width: int, flag_bits: int = 0, *flags: int, order: range = upwards[::-1]) -> Form:
        parts = [(x, i) for x in which for i in order]
        places = tuple((x, i, 8 * width * (len(parts) - 1 - n)) for n, (x, i) in enumerate(parts))
        positive, negative, identity = flags or (0, 0, 0)
        return Form(places, width * len(parts), False, flag_bits, (positive, negative), identity)

    def with_three_flags(width: int) -> list[Form]:
        return [big(kept, width, 3, 0b100, 0b101, 0b110), big((0, 1), width, 3, 0, 0, 0b010)]

    words = (field.bits + 63) // 64 * 8
    match name, is_edwards, 8 * words - field.bits:
        case "rfc8032" | "pasta", _, _:
            return [little(kept, width, 1, 1, by_parity=True)]
        case "arkworks", True, _:
            return [little(kept, width, 1, 1), little((0, 1), width, 0)]
        case "arkworks", False, _:
            return [little(which, width, 2, 0b10, 0b01) for which in (kept, (0, 1))]
        case "zcash", _, _:
            return with_three_flags(width)
        case "evm", _, _:
            return [big((0, 1), 32) if field.bits <= 256 else big((0, 1), 64, order=upwards)]
        case _, True, _:
            return [little(kept, words, 1, 1)]
        case _, _, 0 | 1:
            return [big((0, 1), words)]
        case _, _, 2:
            return [big(kept, words, 2, 0b10, 0b11, 0b01), big((0, 1), words)]
    return with_three_flags(words)


def decode(library: Library, name: str, data: bytes) -> Point:
    """Raises ValueError unless the bytes are a form of a point of the subgroup."""
    curve = library.curve
    for form in (each for each in forms_of(name, curve) if each.size == len(data)):
        for point in _candidates(curve, form, data):
            if form.encode(curve, point) == data:
                return library.decode(library.encode(point))
    raise ValueError("the bytes encode no point of the curve")


def _candidates(curve: Group, form: Form, data: bytes) -> Iterator[Point]:
    field, whole = curve.field, int.from_bytes(data, form.byte_order)
    found = {(which, degree): (whole >> low) % (1 << field.bits) for which, degree, low in form.coordinates}
    given = tuple(field(*(found[x, i] for i in range(field.degree))) for x in (0, 1) if (x, 0) in found)
    yield None
    yield from curve.candidates(2, given)
