"""The optimal ate pairing by the textbook: both points on one curve over F_p^12, Miller's functions with their
vertical lines, and the final exponent as one integer. It finds the family and the twist for itself.
"""

from dataclasses import dataclass
from functools import cached_property
from math import isqrt

from curvesmith_verify.reference.curves import Affine, Group, Point
from curvesmith_verify.reference.field import Element, Field
from curvesmith_verify.reference.library import Library
from curvesmith_verify.reference.models import make_group

ENCODED_ORDER = (0, 2, 4, 1, 3, 5)
"""The powers of w, as the tower F_p^2[v][w] with v = w^2 lists them."""


@dataclass(frozen=True)
class Pairing:
    g1: Library
    g2: Library
    xi: Element  # of F_p^2. It is w^6.

    @cached_property
    def parameter(self) -> tuple[str, int]:
        """The family, and its x."""
        p, r = self.field.p, self.g1.order
        x = p - r * self.g1.cofactor
        if r == x**4 - x**2 + 1 and 3 * (p - x) == (x - 1) ** 2 * r:
            return "BLS12", x
        for x in (sign * isqrt(abs(p - r) // 6) for sign in (1, -1)):
            if p == 36 * x**4 + 36 * x**3 + 24 * x**2 + 6 * x + 1 == r + 6 * x**2:
                return "BN", x
        raise ValueError("the curve is of neither family")

    @property
    def power(self) -> int:
        """Of the textbook's pairing, that the usual libraries return."""
        family, x = self.parameter
        return 3 if family == "BLS12" else 2 * x * (6 * x**2 + 3 * x + 1)

    @cached_property
    def field(self) -> Field:
        """F_p[w], where w^6 is a root of the polynomial that xi and its conjugate satisfy."""
        trace, norm = (x.coefficients[0] for x in (self.xi + self.xi.frobenius(), self.xi * self.xi.frobenius()))
        return Field(p := self.xi.field.p, (norm, *[0] * 5, -trace % p, *[0] * 5, 1))

    def _embedded(self, a: Element) -> Element:
        low, high = (*a.coefficients, 0)[:2]
        of_xi = high * pow(self.xi.coefficients[1], -1, self.field.p)
        return self.field(low - of_xi * self.xi.coefficients[0], *[0] * 5, of_xi)

    def encode(self, a: Element) -> bytes:
        small, c = self.xi.field, a.coefficients
        return b"".join((small(c[k]) + small(c[k + 6]) * self.xi).encode() for k in ENCODED_ORDER)

    def decode(self, data: bytes) -> Element | None:
        """None unless the bytes are those of an element of GT."""
        size, total = self.xi.field.element_bytes, self.field(0)
        for place, k in enumerate(ENCODED_ORDER):
            if (part := self.xi.field.decode(data[place * size :][:size])) is None:
                return None
            total += self._embedded(part) * self.field(*[0] * k, 1)
        return total if total**self.g1.order == self.field(1) else None

    @cached_property
    def _curve(self) -> Group:
        x, y = map(self._embedded, self.g1.generator)
        return make_group("weierstrass", {"a": self.field(0), "b": y * y - x * x * x})

    def _untwisted(self, q: Affine) -> Affine:
        w, (x, y) = self.field(0, 1), map(self._embedded, q)
        images = ((x * scale**2, y * scale**3) for scale in (w, self.field(1) / w))
        return next(filter(self._curve.contains, images))

    def _sum(self, s: Affine, t: Affine, at: Affine) -> tuple[Affine, Element]:
        """With the value of the function whose divisor is (s) + (t) - (s + t) - (O)."""
        (x, y), total = s, self._curve.add(s, t)
        assert total
        slope = self.field(3) * x * x / (y + y) if s == t else (t[1] - y) / (t[0] - x)
        return total, (at[1] - y - slope * (at[0] - x)) / (at[0] - total[0])

    def _miller(self, n: int, q: Affine, at: Affine) -> tuple[Affine, Element]:
        """[n]q, and the value of the function whose divisor is n (q) - ([n]q) - (n - 1) (O)."""
        multiple, value = q, self.field(1)
        for bit in f"{abs(n):b}"[1:]:
            multiple, factor = self._sum(multiple, multiple, at)
            value = value * value * factor
            if bit == "1":
                multiple, factor = self._sum(multiple, q, at)
                value *= factor
        if n > 0:
            return multiple, value
        return (multiple[0], -multiple[1]), self.field(1) / (value * (at[0] - multiple[0]))

    def pair(self, p: Point, q: Point) -> Element:
        """As the usual libraries have it."""
        if p is None or q is None:
            return self.field(1)
        (family, x), at, q = self.parameter, tuple(map(self._embedded, p)), self._untwisted(q)
        multiple, value = self._miller(x if family == "BLS12" else 6 * x + 2, q, at)
        if family == "BN":
            once = tuple(each.frobenius() for each in q)
            for addend in (once, (once[0].frobenius(), -once[1].frobenius())):
                multiple, factor = self._sum(multiple, addend, at)
                value *= factor
        return value ** ((self.field.size - 1) // self.g1.order * (self.power % self.g1.order))

    @cached_property
    def generator(self) -> Element:
        return self.pair(self.g1.generator, self.g2.generator)
