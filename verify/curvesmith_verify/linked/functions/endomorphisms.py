"""The endomorphisms of an ordinary curve whose j is 0 or 1728: all the integers (x + y sqrt(D)) / 2, for D = -3 or -4.

One kills every point over the field exactly if it is a multiple of Frobenius minus 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isqrt

from flint import fmpz_mat

from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.reference.curves import Cubic, Edwards
from curvesmith_verify.reference.stated import Stated


@dataclass(frozen=True)
class Endomorphism:
    x: int
    y: int
    discriminant: int

    def __add__(self, other: "Endomorphism") -> "Endomorphism":
        return Endomorphism(self.x + other.x, self.y + other.y, self.discriminant)

    def __mul__(self, other: "Endomorphism") -> "Endomorphism":
        x, y = self.x * other.x + self.discriminant * self.y * other.y, self.x * other.y + self.y * other.x
        return Endomorphism(x // 2, y // 2, self.discriminant)


def _discriminant(stated: Stated) -> int:
    curve, number = stated.group, stated.field
    if isinstance(curve, Edwards):  # It is a twist of this one, and so has the same j.
        d = curve.d * curve.c**4
        curve = Cubic(number(1), number(2) * (curve.a + d) / (curve.a - d), number(1), number(0))
    if isinstance(curve, Cubic) and not curve.a2 * curve.a2 - number(3) * curve.a4:
        return -3
    if (
        isinstance(curve, Cubic)
        and not (number(2) * curve.a2 * curve.a2 - number(9) * curve.a4) * curve.a2 + number(27) * curve.a6
    ):
        return -4
    raise unknown("the curve's endomorphisms are not known")


class Ring:
    def __init__(self, stated: Stated) -> None:
        self._order, self._discriminant = stated.order, _discriminant(stated)
        trace = stated.field.size + 1 - stated.order * stated.cofactor
        if trace % stated.prime == 0:
            raise unknown("the curve is supersingular")
        self._frobenius = self._with(trace, stated.field.size)[0]  # This choice says which root sqrt(D) is.

    def _with(self, trace: int, degree: int) -> list[Endomorphism]:
        y = isqrt(max(0, (trace**2 - 4 * degree) // self._discriminant))
        if trace**2 - self._discriminant * y * y != 4 * degree:
            raise unknown("an endomorphism is not in the ring")
        return [Endomorphism(trace, each, self._discriminant) for each in {y: 0, -y: 0}]

    def integer(self, value: int) -> Endomorphism:
        return Endomorphism(2 * value, 0, self._discriminant)

    def of_map(self, degree: int, eigenvalue: int) -> Endomorphism:
        """Its trace is at most twice the root of its degree. Frobenius has the eigenvalue 1, which gives sqrt(D)'s."""
        n, frobenius = self._order, self._frobenius
        trace = (eigenvalue + degree * pow(eigenvalue, -1, n) + n // 2) % n - n // 2
        found = [
            each
            for each in self._with(trace, degree)
            if ((each.x - 2 * eigenvalue) * frobenius.y + each.y * (2 - frobenius.x)) % n == 0
        ]
        if n * n <= 16 * degree or len(found) != 1:
            raise unknown("a map's eigenvalue does not tell which it is")
        return found[0]

    def kills(self, a: Endomorphism, known: Sequence[Endomorphism] = ()) -> bool:
        """Every point that the known ones kill: `a` is a sum of those and of a multiple of Frobenius minus 1."""
        step, d = self._frobenius + self.integer(-1), self._discriminant
        rows = [[each.x, each.y] for each in (step, step * Endomorphism(d, 1, d), *known)]
        return bool(fmpz_mat([*rows, [a.x, a.y]]).hnf() == fmpz_mat([*rows, [0, 0]]).hnf())
