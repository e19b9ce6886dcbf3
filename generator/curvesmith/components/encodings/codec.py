"""Reads and writes one form of another library's encoding."""

from typing import Annotated

from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import Fe, Point
from curvesmith.algorithms.words import are_equal, are_zero, copy_reversed, is_below, mask_of, take_bytes_if
from curvesmith.components.encodings.forms import Form
from curvesmith.language import (
    Byte,
    Constant,
    Flag,
    Secret,
    Size,
    Sized,
    Slice,
    Unit,
    blank,
    export,
    procedure,
    shared,
    zeros,
)

Encoded = Annotated[Slice[Byte], Sized(lambda owner: owner.size)]
Coordinates = Annotated[Slice[Byte], Sized(lambda owner: owner.form.coordinates * owner.f.bytes)]
"""Each as `fe_encode` writes it."""


class FormCodec:
    def __init__(self, name: str, form: Form, unit: Unit, own: PointEncoding, is_public: bool) -> None:
        self.f, self.g, self.name, self.form, self.unit, self._own = own.f, own.g, name, form, unit, own
        count, self._each = form.coordinates * int(self.f.degree), self.f.coefficient_bytes
        self.size = Constant(f"{name.upper()}_BYTES", count * form.width + form.extra_bytes, is_public=is_public)
        self.kind = "compressed" if form.coordinates == 1 else "uncompressed"
        self._flag_byte = int(self.size) - 1 if form.is_little_endian else 0
        self._places = [(i * self._each, self._start(i)) for i in range(count)]
        self._is_padded = self.size != count * self._each
        self._is_signed = form.signs[0] != form.signs[1]
        self._half = byte_table("HALF_PRIME", (self.f.numbers.prime // 2).to_bytes(self._each), "Rounded down.")
        identity = bytearray(self.size)
        identity[self._flag_byte] = form.identity
        if not own.keeps_x:  # It is (0, 1), and each such form is little-endian.
            identity[self._start(count - int(self.f.degree))] |= 1
        self._identity = byte_table(f"{name.upper()}_IDENTITY", bytes(identity))

    def _start(self, index: int) -> int:
        coordinate, degree = divmod(index, whole := int(self.f.degree))
        place = coordinate * whole + (whole - 1 - degree if self.form.is_descending else degree)
        return place * self.form.width + (0 if self.form.is_little_endian else self.form.width - int(self._each))

    @procedure(name="{self.name}_sign")
    def sign_of(self, a: Secret[Fe]) -> Secret[Flag]:
        """{"The lowest bit" if self.form.by_parity else "1 if a is above -a, by the highest degree first"}."""
        if self.form.by_parity:
            return self.f.sign_of(a)
        data = self.f.encode(a)
        is_larger = is_below(self._half, data[: self._each])
        for start in range(self._each, self.f.bytes, self._each):
            is_larger = is_below(self._half, data[start:][: self._each]) | (
                are_zero(data[start:][: self._each]) & is_larger
            )
        return is_larger

    @procedure(name="{self.name}_lay_out")
    def lay_out(self, coordinates: Secret[Coordinates], flags: Secret[Byte]) -> Secret[Encoded]:
        out = zeros(Encoded)
        for own, start in self._places:
            if self.form.is_little_endian:
                copy_reversed(out[start:][: self._each], coordinates[own:])
            else:
                out[start:][: self._each] = coordinates[own:]
        out[self._flag_byte] |= flags
        return out

    @procedure(name="{self.name}_coordinates")
    def coordinates_in(self, in_: Encoded) -> Coordinates:
        bare, coordinates = blank(Encoded), blank(Coordinates)
        bare[:] = in_
        if self.form.mask:
            bare[self._flag_byte] &= 0xFF ^ self.form.mask
        for own, start in self._places:
            if self.form.is_little_endian:
                copy_reversed(coordinates[own:][: self._each], bare[start:])
            else:
                coordinates[own:][: self._each] = bare[start:]
        return coordinates

    @shared(name="{self.name}_write")
    def write(self, p: Secret[Point]) -> Secret[Encoded]:
        f, signs = self.f, self.form.signs
        x, y = self._own.affine_coordinates(p)
        coordinates = blank(Coordinates)
        if self.form.coordinates == 1:
            coordinates[:] = f.encode(x if self._own.keeps_x else y)
        else:
            coordinates[:], coordinates[f.bytes :] = f.encode(x), f.encode(y)
        flags: Byte = signs[0]
        if self._is_signed:
            flags ^= Byte(mask_of(self.sign_of(y if self._own.keeps_x else x)) & (signs[0] ^ signs[1]))
        out = self.lay_out(coordinates, flags)
        take_bytes_if(self.g.is_identity(p), out, self._identity)
        return out

    @procedure(name="{self.name}_read")
    def read(self, in_: Encoded) -> tuple[Point, Flag]:
        """Returns 1 if the bytes are what {self.name}_write gives for a point of the subgroup."""
        f, signs = self.f, self.form.signs
        if are_equal(in_, self._identity):
            return self.g.identity(), 1
        coordinates, flags = self.coordinates_in(in_), in_[self._flag_byte] & self.form.mask
        sign = flags != signs[0]
        if sign and (not self._is_signed or flags != signs[1]):
            return blank(Point), 0
        if self._is_padded:
            again = self.lay_out(coordinates, Byte(flags))
            if not are_equal(in_, again):
                return blank(Point), 0
        first, is_in_range = f.decode(coordinates)
        if not is_in_range:
            return blank(Point), 0
        if self.form.coordinates == 1:
            second, is_valid = f.sqrt(self._own.lifting_value(first))
            if is_valid and self.sign_of(second) != sign:
                second = -second
        else:
            second, is_valid = f.decode(coordinates[f.bytes :])
        # 0 has only one sign.
        if not is_valid or (self._is_signed and self.sign_of(second) != sign):
            return blank(Point), 0
        if self.form.coordinates == 1 and not self._own.keeps_x:
            return self._own.point_at(second, first, 1)
        return self._own.point_at(first, second, 1)

    @export(name="point_encode_{self.name}")
    def encode(self, p: Secret[Point]) -> tuple[Secret[Encoded], Size]:
        """Writes p in the {self.kind} form of the encoding {self.name.partition("_")[0]}, and returns its length, which
        is the same for every point.
        """
        return self.write(p), self.size
