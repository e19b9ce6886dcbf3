"""All the endomorphisms of an ordinary curve whose a or b is 0, which tell what a map does outside the subgroup."""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt

from flint import fmpz_mat

from curvesmith.derive.curve import Curve
from curvesmith.derive.group import Group
from curvesmith.derive.lattice import Lattice, Vector

Pair = tuple[int, int]
"""x + y w, where w is an automorphism of order 3 or 4."""


@dataclass(frozen=True)
class ComplexMultiplication:
    curve: Curve
    trace_of_w: int  # w^2 = trace w - 1

    @staticmethod
    def of(curve: Curve) -> "ComplexMultiplication | None":
        group, field = curve.shape.group, curve.field
        if curve.is_binary or not isinstance(group, Group) or not (group.a * group.b).is_zero():
            return None
        is_ordinary = (field.size + 1 - curve.order * curve.cofactor) % field.prime
        return ComplexMultiplication(curve, -group.a.is_zero()) if is_ordinary else None

    def _with(self, trace: int, degree: int) -> list[Pair]:
        y = isqrt((4 * degree - trace**2) // (4 - self.trace_of_w**2))
        return [((trace - self.trace_of_w * each) // 2, each) for each in (y, -y)]

    @cached_property
    def _killer(self) -> Pair:
        """Frobenius minus 1, whose kernel is the points over the field."""
        size = self.curve.field.size
        x, y = self._with(size + 1 - self.curve.order * self.curve.cofactor, size)[0]
        return x - 1, y

    def _product(self, a: Pair, b: Pair) -> Pair:
        return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0] + self.trace_of_w * a[1] * b[1]

    def _residue(self, a: Pair) -> Pair:
        """Times the killer's conjugate. That is 0 modulo the number of points exactly if a kills them all."""
        x, y = self._killer
        return self._product(a, (x + self.trace_of_w * y, -y))

    def kills(self, a: Pair) -> bool:
        return not any(each % (self.curve.order * self.curve.cofactor) for each in self._residue(a))

    def _images(self) -> list[Pair] | None:
        """None unless each map is an automorphism or a twist of Frobenius, and its eigenvalue tells which."""
        curve, order, maps = self.curve, self.curve.order, list[Pair]()
        if order**2 <= 16 * curve.field.prime or self._killer[1] % order == 0:
            return None
        w = -self._killer[0] * pow(self._killer[1], -1, order)
        for each in curve.splitting.maps.values():
            if each.morphism.even.degree > 1:
                return None
            degree = curve.field.prime if each.morphism.frobenius else 1
            trace = (each.eigenvalue + degree * pow(each.eigenvalue, -1, order) + order // 2) % order - order // 2
            maps.append(
                next((x, y) for x, y in self._with(trace, degree) if (x + y * w - each.eigenvalue) % order == 0)
            )
        images = [(1, 0)]
        for image in curve.splitting.images[1:]:
            images.append(self._product(images[image.source], maps[image.map]))
        return images

    def split(self, multiple: int) -> Vector | None:
        """Short multiples of the images, whose sum is this multiple of every point of the curve."""
        if not (images := self._images()):
            return None
        size, count = len(images), self.curve.order * self.curve.cofactor
        # With so heavy a residue, the short rows are those that have none.
        heavy = count << 2 * size
        rows = [
            [*(int(i == j) for j in range(size)), *(heavy * x for x in self._residue(a))] for i, a in enumerate(images)
        ]
        rows += [[0] * size + [heavy * count * (i == j) for j in range(2)] for i in range(2)]
        reduced = fmpz_mat(rows).lll(False, 0.99, 0.51, "zbasis", "exact").tolist()
        lattice = Lattice(tuple(tuple(map(int, row[:size])) for row in reduced if not any(row[size:])))
        whole = [multiple] + [0] * (size - 1)
        nearest = lattice.combination([*map(round, lattice.coordinates(whole))])
        return tuple(a - b for a, b in zip(whole, nearest, strict=True))
