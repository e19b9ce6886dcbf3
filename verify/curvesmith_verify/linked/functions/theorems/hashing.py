"""The steps of RFC 9380, with its maps in the straight-line forms of appendix F."""

from collections.abc import Sequence
from functools import partial, reduce

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import Message, digest
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.multiples import ZERO, Multiple
from curvesmith_verify.linked.functions.path import Byte, packed
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.clearing import cleared, of_odd_order
from curvesmith_verify.linked.functions.theorems.ratios import ratio_root, twisted_root, with_sign
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem
from curvesmith_verify.reference.hashes import BLOCK_BYTES, DIGEST_BYTES
from curvesmith_verify.reference.hashing import OVERSIZE, Suite
from curvesmith_verify.reference.polynomials import Polynomial
from curvesmith_verify.reference.ristretto import even_root
from curvesmith_verify.reference.stated import Stated

_LONGEST_TAG = 255


def _suite(library: Library) -> Suite:
    stated = library.premises.stated
    assert isinstance(stated, Stated) and stated.suite
    return stated.suite


def _simplified_swu(t: Terms, suite: Suite, u: Element) -> tuple[Element, Element]:
    a, b, z = map(t.field.constant, (suite.source.a4, suite.source.a6, suite.z))
    total = (scaled := z * u * u) * scaled + scaled
    top, bottom = b * (total + t.field.one), a * (z if t.numbers.is_zero(t.path, total) else -total)
    cube = bottom * bottom * bottom
    y, is_first = twisted_root(t, (top * top + a * bottom * bottom) * top + b * cube, cube, suite.z)
    top, y = (top, y) if is_first else (top * scaled, y * scaled * u)
    return top / bottom, with_sign(t, t.sign(u), y)[0]


def _shallue_woestijne(t: Terms, suite: Suite, u: Element) -> tuple[Element, Element]:
    curve, z, number, one = suite.source, suite.z, t.field.numbers, t.field.one
    g, h = curve.y_squared(z), number(3) * z * z + number(4) * curve.a4
    c1, c2, c3, c4 = map(t.field.constant, (g, -z / number(2), even_root(-g * h), -number(4) * g / h))
    plus, minus = one + c1 * u * u, one - c1 * u * u
    inverse = (plus * minus).inverse()
    offset, ratio = u * minus * inverse * c3, plus * plus * inverse
    for x in (c2 - offset, c2 + offset, last := ratio * ratio * c4 + t.field.constant(z)):
        y, (is_square,) = ratio_root(t, (x * x + t.field.constant(curve.a4)) * x + t.field.constant(curve.a6), one)
        if x is last or t.path.decide(is_square):
            break
    return x, with_sign(t, t.sign(u), y)[0]


def _elligator(t: Terms, suite: Suite, u: Element) -> tuple[Element, Element]:
    j, k, z = map(t.field.constant, (suite.source.a2, suite.source.scale, suite.z))
    u = t.field.zero if t.numbers.is_zero(t.path, z * u * u + t.field.one) else u
    top, bottom = -j, z * u * u + t.field.one
    square = ((top + j * bottom) * top + bottom * bottom) * top
    y, is_first = twisted_root(t, square, (scaled := k * bottom) * scaled * scaled, suite.z)
    top, y = (top, y) if is_first else (top * z * u * u, y * u)
    return top / bottom, with_sign(t, int(is_first), y)[0] * k


def _image(t: Terms, u: Element) -> Multiple:
    """Doubled until its order is odd. A pole of the isogeny gives the identity."""
    suite = _suite(t.library)
    x, y = {"sswu": _simplified_swu, "svdw": _shallue_woestijne, "elligator2": _elligator}[suite.map](t, suite, u)
    if not suite.isogeny:
        return of_odd_order(t, x, y, 1)[0]

    def at_x(polynomial: Polynomial) -> Element:
        return reduce(lambda total, c: total * x + t.field.constant(c), reversed(polynomial.terms), t.field.zero)

    (a, b), (c, d) = ([Polynomial.of(t.field.numbers, [*part]) for part in each] for each in suite.isogeny)
    common = b * d // b.bezout(d)[0].monic()
    inverse = at_x(common).inverse()
    even, odd = at_x(a * (common // b)) * inverse, y * at_x(c * (common // d)) * inverse
    x, y = (odd, even) if t.stated.keeps_y else (even, odd)
    return of_odd_order(t, x, y, int(not t.numbers.is_zero(t.path, inverse)))[0]


@theorem("point <- fe", "follows map_to_curve and clear_cofactor of RFC 9380", "", "map_one", opaque_bits=0)
def _map_one(t: Terms, u: Element) -> Sequence[Multiple]:
    return (cleared(t, _image(t, u)),)


@theorem("point <- fes", "adds two results of map_to_curve, and clears the cofactor", "", "map_two", opaque_bits=0)
def _map_two(t: Terms, u: Sequence[Element]) -> Sequence[Multiple]:
    return (cleared(t, _image(t, u[0]) + _image(t, u[1])),)


theorem("point <- fe", "follows map_to_curve and clear_cofactor of RFC 9380", "map_to_point")(_map_one)


def _expanded(t: Terms, message: Message, dst: Message, size: int) -> Bytes | None:
    """None if the tag is empty, or the size too large."""
    suite, path, length = _suite(t.library), t.path, t.path.lengths[dst.region]
    if size > suite.most_bytes or t.has_value(length, 0):
        return None

    def hashed(*parts: Byte | Message, size: int = 0) -> Bytes:
        return digest(path, parts, suite.hash, size)

    tag: Sequence[Byte | Message] = [dst, packed(length[:8])]
    if not path.decide(path.bits.is_at_most(length, _LONGEST_TAG)):
        tag = [*(short := hashed(*OVERSIZE, dst, size=(2 * suite.k + 7) // 8)), len(short)]
    if not DIGEST_BYTES[suite.hash]:
        return hashed(message, *size.to_bytes(2), *tag, size=size)
    first = hashed(*bytes(BLOCK_BYTES[suite.hash]), message, *size.to_bytes(2), 0, *tag)
    stream: Bytes = []
    while len(stream) < size:
        stream += hashed(
            *(t.xor(first, stream[-len(first) :]) if stream else first), len(stream) // len(first) + 1, *tag
        )
    return stream[:size]


def _hash(count: int, t: Terms, message: Message, dst: Message) -> tuple[Multiple, int]:
    size, degree = _suite(t.library).coefficient_bytes, t.numbers.degree
    if (data := _expanded(t, message, dst, count * degree * size)) is None:
        return ZERO, -1
    words = [t.integer(data[i : i + size]) for i in range(0, len(data), size)]
    u = [t.numbers.integers.element(t.path, words[i : i + degree], 256**size) for i in range(0, len(words), degree)]
    return (_map_one(t, u[0]) if count == 1 else _map_two(t, u))[0], 0


for _count, _name in enumerate(("encode_to", "hash_to"), 1):
    _statement = f"follows {_name}_curve of RFC 9380, for any message and tag"
    theorem("point <- message message -> int", _statement, f"{_name}_point")(partial(_hash, _count))


def _sizes(library: Library) -> Sequence[Case]:
    size = DIGEST_BYTES[_suite(library).hash] or 32
    return [Case(count=each) for each in (0, 1, size, 2 * size + 1, 257, _suite(library).most_bytes + 1)]


@theorem(
    "stream <- message message -> int",
    "follows RFC 9380, for any message and tag and for {counts} bytes",
    "expand_message",
    cases=_sizes,
    apart=(1,),
)
def _expand(t: Terms, message: Message, dst: Message) -> tuple[Bytes, int]:
    return ([0] * t.count, -1) if (data := _expanded(t, message, dst, t.count)) is None else (data, 0)
