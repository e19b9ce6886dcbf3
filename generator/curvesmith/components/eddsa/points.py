"""Reads the points of signatures and their keys, which may lie outside the subgroup."""

from typing import Annotated

from curvesmith.algorithms.values import Fe, Point
from curvesmith.algorithms.words import copy_reversed
from curvesmith.components.component import Library
from curvesmith.language import Byte, Flag, Out, Size, Sized, Slice, Unit, array, blank, shared

Key = Annotated[Slice[Byte], Sized(lambda owner: owner.key_bytes)]
Signature = Annotated[Slice[Byte], Sized(lambda owner: owner.signature_bytes)]


class PointReader:
    unit = Unit(
        "eddsa_points",
        "The points of EdDSA's signatures and keys, times the cofactor. With `is_strict`, each must be in its one "
        "encoding, and no key may have a small order. Without it, the rule is ZIP-215's.",
    )

    def __init__(self, library: Library, key_bytes: int, signature_bytes: int) -> None:
        self.f, self.g, self.key_bytes, self.signature_bytes = library.f, library.g, key_bytes, signature_bytes
        self._ratios, self._doubling, self.most_signatures = (
            library.many_ratios,
            library.doubling,
            library.many_ratios.most // 2,
        )
        self._a, self._d = map(self.f.named, ("EDWARDS_A", "EDWARDS_D"), self.g.curve.shape.values)

    @shared(keeps_frame=True)
    def eddsa_y(self, in_: Key, is_strict: Flag) -> tuple[Fe, Flag]:
        """Returns 0 if it must be below p, and is not."""
        f, integer = self.f, blank(Key)
        copy_reversed(integer, in_)
        integer[0] &= 0x7F
        y, is_reduced = f.decode(integer[self.key_bytes - f.bytes :])
        if is_reduced and (self.key_bytes == f.bytes or integer[0] == 0):
            return y, 1
        return f.reduce(integer), is_strict ^ 1

    @shared(keeps_frame=True)
    def eddsa_point(self, root: Fe, y: Fe, sign: Flag, is_strict: Flag) -> tuple[Point, Flag]:
        """With x = +-root. Returns 0 if x must have its sign, and cannot."""
        is_wrong = is_strict and sign and self.f.is_zero(root)
        return self._doubling.point_of_odd_order(self.f.with_sign(sign, root), y, 1), not is_wrong

    @shared(name="eddsa_points")
    def read(
        self, points: Out[Slice[Point]], sigs: Slice[Signature], keys: Slice[Key], count: Size, is_strict: Flag
    ) -> Flag:
        """Sets R and A of each of up to {self.most_signatures}. Returns 0 if one is refused."""
        most, one = self._ratios.most, self.f.one()
        x, y, tops, bottoms = array(Fe, most), array(Fe, most), array(Fe, most), array(Fe, most)
        are_points, signs = array(Flag, most), array(Flag, most)
        for i in range(2 * count):
            encoding = keys[i // 2] if i % 2 else sigs[i // 2]
            y[i], is_valid = self.eddsa_y(encoding, is_strict)
            if not is_valid:
                return 0
            square = y[i] ** 2
            tops[i], bottoms[i], signs[i] = (
                square - one,
                self._d * square - self._a,
                Flag(encoding[self.key_bytes - 1] >> 7),
            )
        self._ratios.roots_of_ratios(most, x, are_points, tops[: 2 * count], bottoms)
        for i in range(2 * count):
            if not are_points[i]:
                return 0
            points[i], is_valid = self.eddsa_point(x[i], y[i], signs[i], is_strict)
            if not is_valid or (is_strict and i % 2 and self.g.is_identity(points[i])):
                return 0
        return 1
