"""RFC 9496: section 4 where a = -1, and section 5 where a = 1. An element is any affine point of its class."""

from curvesmith_verify.reference.curves import Affine, Edwards, Point
from curvesmith_verify.reference.field import Element
from curvesmith_verify.reference.library import Library


def absolute(a: Element) -> Element:
    return -a if a.sign else a


def even_root(a: Element) -> Element:
    root = a.sqrt()
    assert root is not None
    return absolute(root)


class Quotient:
    def __init__(self, library: Library) -> None:
        assert isinstance(library.curve, Edwards)
        self._library, self._curve, self._field = library, library.curve, library.curve.field
        self.is_decaf, self.d, self._one = library.cofactor == 4, library.curve.d, self._field(1)
        self.size = self._field.coefficient_bytes
        # What multiplies a ratio that is no square: SQRT_M1, or -1.
        self.twist = -self._one if self.is_decaf else even_root(-self._one)
        # SQRT_MINUS_D and INVSQRT_MINUS_D, or SQRT_AD_MINUS_ONE and INVSQRT_A_MINUS_D.
        self.root = even_root(-self.d) if self.is_decaf else -even_root(-self.d - self._one)
        self.inverse_root = self._one / self.root if self.is_decaf else absolute(self._one / self.root)

    @property
    def scale(self) -> int:
        """The group's generator is this multiple of the curve's."""
        return 1 + self.is_decaf

    def multiple_of_generator(self, k: int) -> Point:
        return self._library.mul(self._library.generator, self.scale * k)

    def _ratio(self, u: Element, v: Element) -> tuple[bool, Element]:
        if not v:
            return not u, v
        return (is_square := (u / v).is_square()), even_root(u / v if is_square else self.twist * u / v)

    def decode(self, data: bytes) -> Affine | None:
        """By the Jacobi quartic's isogeny, of which the RFC's steps are the form with one root."""
        one, s, a = self._one, self._field.decode(data[::-1]), self._curve.a
        if s is None or s.sign or not (plus := one + a * s * s):
            return None
        minus = one - a * s * s
        square = (
            plus * plus - self._field(4) * self.d * s * s if self.is_decaf else -self.d * plus * plus - minus * minus
        )
        if not square or not square.is_square():
            return None
        t = even_root(square)
        if self.is_decaf:
            t = -t if ((s + s) * self.root / t).sign else t
            return ((s + s) / plus, minus / t) if s else (s, one)
        x, y = absolute((s + s) / t), plus / minus
        return None if (x * y).sign else (x, y)

    def encode(self, p: Point) -> bytes:
        (x, y), one = p or (self._field(0), self._one), self._one
        if self.is_decaf:
            u = x * x * (one - y * y)
            _, r = self._ratio(one, u * (one - self.d) * x * x)
            s = (one - self.d) * r * x * (self.inverse_root * absolute(r * u * self.root) - x * y)
        elif not x * y:
            s = self._field(0)
        else:
            x, y = (y * self.twist, x * self.twist) if (x * y).sign else (x, y)
            y = -y if x.sign else y
            s = even_root((one - y) / (one + y))
        return absolute(s).encode()[::-1]

    def _map(self, data: bytes) -> Affine:
        one, d = self._one, self.d
        t = self._field(int.from_bytes(data, "little") % (1 << self._field.bits))
        r = self.twist * t * t
        if self.is_decaf:
            u = d * (r - one)
            is_square, v = self._ratio(one - d - d, (r + one) * (u + one) * (u - r))
            v, sign = (v, one) if is_square else (t * v, -one)
            s = v * (r + one)
            return absolute(s) * self._field(2) / (s * s + one), (s * s - one) / (
                v * s * (r - one) * (one - d - d) + sign
            )
        v = (-one - r * d) * (r + d)
        is_square, s = self._ratio((r + one) * (one - d * d), v)
        s, c = (s, -one) if is_square else (-absolute(s * t), r)
        n = c * (r - one) * (d - one) * (d - one) - v
        return (s + s) * v / (n * self.root), (one - s * s) / (one + s * s)

    def from_uniform(self, data: bytes) -> Point:
        return self._curve.add(self._map(data[: self.size]), self._map(data[self.size :]))
