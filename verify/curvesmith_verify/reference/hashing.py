"""Hashing to a curve, straight from the definitions of RFC 9380."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from curvesmith_verify.reference.curves import Affine, AtInfinityError, Cubic, Edwards, Point
from curvesmith_verify.reference.field import Element
from curvesmith_verify.reference.hashes import BLOCK_BYTES, DIGEST_BYTES, hashed
from curvesmith_verify.reference.library import Library

OVERSIZE = b"H2C-OVERSIZE-DST-"
Fraction = tuple[Sequence[Element], Sequence[Element]]
"""Of two polynomials, each with the lowest degree first."""


@dataclass(frozen=True)
class Suite:
    hash: str
    k: int
    map: str
    z: Element
    source: Cubic  # that the map lands on
    # The coordinate that negation keeps, and the other divided by the source's y. None if the source is the curve.
    isogeny: tuple[Fraction, Fraction] | None
    cofactor: int

    @property
    def coefficient_bytes(self) -> int:
        return (self.z.field.bits + self.k + 7) // 8

    @property
    def most_bytes(self) -> int:
        """That a message can be expanded to."""
        return 255 * DIGEST_BYTES[self.hash] or 65535


def expand_message(suite: Suite, message: bytes, dst: bytes, size: int) -> bytes:
    name = suite.hash
    if len(dst) > 255:
        dst = hashed(name, OVERSIZE + dst, (2 * suite.k + 7) // 8)
    dst += bytes([len(dst)])
    if not DIGEST_BYTES[name]:
        return hashed(name, message + size.to_bytes(2) + dst, size)
    first = hashed(name, bytes(BLOCK_BYTES[name]) + message + size.to_bytes(2) + b"\0" + dst)
    blocks = [hashed(name, first + b"\1" + dst)]
    while len(blocks) * len(first) < size:
        mixed = bytes(a ^ b for a, b in zip(first, blocks[-1], strict=True))
        blocks.append(hashed(name, mixed + bytes([len(blocks) + 1]) + dst))
    return b"".join(blocks)[:size]


def hash_to_field(suite: Suite, message: bytes, dst: bytes, count: int) -> list[Element]:
    field, size = suite.z.field, suite.coefficient_bytes
    data = expand_message(suite, message, dst, count * field.degree * size)
    integers = [int.from_bytes(data[i : i + size]) for i in range(0, len(data), size)]
    return [field(*integers[i : i + field.degree]) for i in range(0, len(integers), field.degree)]


def _inverse_or_zero(a: Element) -> Element:
    return a.field(1) / a if a else a


def _first_point(curve: Cubic, *candidates: tuple[Element, int]) -> Affine:
    """With the first x that has one, and the sign that goes with it."""
    (x, y), sign = next((point, sign) for x, sign in candidates if (point := curve.lift(x)))
    return x, y if y.sign == sign else -y


def _simplified_swu(curve: Cubic, z: Element, u: Element) -> Affine:
    a, b, t = curve.a4, curve.a6, z * u * u
    x = -b / a * (u.field(1) + u.field(1) / (t * t + t)) if t * t + t else b / (z * a)
    return _first_point(curve, (x, u.sign), (t * x, u.sign))


def _shallue_woestijne(curve: Cubic, z: Element, u: Element) -> Affine:
    number, g = u.field, curve.y_squared(z)
    h = number(3) * z * z + number(4) * curve.a4
    plus, minus, root = number(1) + u * u * g, number(1) - u * u * g, (-g * h).sqrt()
    assert root
    inverse = _inverse_or_zero(minus * plus)
    offset, ratio = u * minus * inverse * (-root if root.sign else root), plus * plus * inverse
    xs = -z / number(2) - offset, -z / number(2) + offset, z - number(4) * g / h * ratio * ratio
    return _first_point(curve, *((x, u.sign) for x in xs))


def _elligator(curve: Cubic, z: Element, u: Element) -> Affine:
    """On the curve scaled so that y^2 has the coefficient 1."""
    k, one = curve.scale, u.field(1)
    scaled = Cubic(one, curve.a2 / k, one / (k * k), u.field(0))
    first = -scaled.a2 * _inverse_or_zero(one + z * u * u) or -scaled.a2
    x, y = _first_point(scaled, (first, 1), (-first - scaled.a2, 0))
    return x * k, y * k


def map_to_curve(library: Library, suite: Suite, u: Element) -> Point:
    """None also for a point at infinity on an Edwards curve, which the cofactor kills."""
    x, y = {"sswu": _simplified_swu, "svdw": _shallue_woestijne, "elligator2": _elligator}[suite.map](
        suite.source, suite.z, u
    )
    if not suite.isogeny:
        return x, y
    (a, b), (c, d) = ([reduce(lambda sum_, c: sum_ * x + c, reversed(part)) for part in each] for each in suite.isogeny)
    if not b or not d:
        return None
    point = (y * c / d, a / b) if isinstance(library.curve, Edwards) else (a / b, y * c / d)
    return None if library.curve.is_identity(point) else point


def map_to_subgroup(library: Library, suite: Suite, *elements: Element) -> Point:
    """The sum of their images, times the cofactor. Its even part comes first, which keeps sums from infinity."""
    curve, twos, total = library.curve, suite.cofactor & -suite.cofactor, None
    for each in elements:
        try:
            total = curve.add(total, curve.multiply(twos, map_to_curve(library, suite, each)))
        except AtInfinityError:
            continue  # Only a point of small order doubles to one at infinity.
    return curve.multiply(suite.cofactor // twos, total)


def exceptional_elements(suite: Suite) -> list[Element]:
    """Those, other than 0, for which the map would divide by 0."""
    one, z = suite.z.field(1), suite.z
    squares = [sign / suite.source.y_squared(z) for sign in (one, -one)] if suite.map == "svdw" else [-one / z]
    return [root for each in squares if (root := each.sqrt())]
