"""The functions on points of the subgroup."""

from operator import truediv

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.multiples import ZERO, Multiple
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.points import EDWARDS, GENERATOR, Given, Point
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.field import root_of
from curvesmith_verify.linked.functions.theorems.theorem import Encoded, theorem


@theorem("point <-", "gives the identity", "point_identity")
def _identity(_: Terms) -> tuple[Multiple]:
    return (ZERO,)


@theorem("point <-", "gives the generator G", "point_generator")
def _generator(_: Terms) -> tuple[Multiple]:
    return (Multiple.of(GENERATOR),)


@theorem("framed <- framed framed", "gives p + q, for all p and q", procedure="point_add")
def _add_in_frame(t: Terms, p: Point, q: Point) -> tuple[Point]:
    if (frame := t.points.frame_of(p, q)) != t.field.one and not t.points.has_frames:
        raise unknown("it is not right in a frame")
    return (t.points.at(p.multiple + q.multiple, frame),)


@theorem("point <- point point", "gives p + q, for all p and q", "point_add")
def _add(_: Terms, p: Multiple, q: Multiple) -> tuple[Multiple]:
    return (p + q,)


@theorem("point <- point", "gives 2p", "point_double")
def _double(_: Terms, p: Multiple) -> tuple[Multiple]:
    return (p * 2,)


@theorem("point <- point", "gives -p", "point_negate")
def _negate(_: Terms, p: Multiple) -> tuple[Multiple]:
    return (p * -1,)


@theorem("<- point point -> int", "tells whether p = q", "point_equal")
def _equal(t: Terms, p: Multiple, q: Multiple) -> tuple[int]:
    return (int(t.is_identity(p - q)),)


@theorem("<- point -> int", "tells whether p is the identity", "point_is_identity")
def _is_identity(t: Terms, p: Multiple) -> tuple[int]:
    return (int(t.is_identity(p)),)


@theorem("encoding <- point -> size", "writes 4, x and y, or 0 for the identity", "point_encode")
def _encode(t: Terms, p: Multiple) -> tuple[Bytes, int]:
    size = 1 + 2 * t.field_bytes
    if t.is_identity(p):
        return [0] * size, 1
    x, y = t.points.coordinates(t.path, p)
    return [4, *t.encoded(x), *t.encoded(y)], size


@theorem(
    "compressed <- point -> size", "writes a sign and a coordinate, or 0 for the identity", "point_encode_compressed"
)
def _compress(t: Terms, p: Multiple) -> tuple[Bytes, int]:
    return t.compressed(p), 1 + t.field_bytes * (not t.is_identity(p))


def _coordinates(t: Terms, given: Encoded) -> tuple[Element | None, Element | None]:
    size, tag = t.field_bytes, t.integer(given.data[:1])
    if t.has_value(given.length, 1 + 2 * size) and t.has_value(tag, 4):
        return t.decoded(given.data[1 : 1 + size]), t.decoded(given.data[1 + size :])
    if not t.has_value(given.length, 1 + size) or not t.has_value(tag[1:], 1):
        return None, None
    kept = t.decoded(given.data[1 : 1 + size])
    root = kept and root_of(t, truediv(*t.points.other_square(kept)))
    other = root and next((x for x in (root, -root) if t.path.decide(t.sign(x)) == t.path.decide(tag[0])), None)
    return (other, kept) if t.stated.model == EDWARDS else (kept, other)


def finite_point(t: Terms, given: Encoded) -> Multiple | None:
    """None unless the bytes encode a point of the curve other than the identity."""
    x, y = _coordinates(t, given)
    point = t.points.given(t.path, x, y) if x and y else None
    if point is None and Given in t.path.witnesses:
        raise unknown("it works on a point that may be outside the subgroup")
    return None if point is None or t.is_identity(point) else point


@theorem("point <- encoded -> int", "reads each encoding of a point, and refuses all other bytes", "point_decode")
def _decode(t: Terms, given: Encoded) -> tuple[Multiple, int]:
    if point := finite_point(t, given):
        return point, 0
    return ZERO, 0 if t.has_value(given.length, 1) and t.has_value(t.integer(given.data[:1]), 0) else -1


@theorem("point <- point scalar", "gives [k]p", "mul", "point_mul")
def _mul(t: Terms, p: Multiple, k: Bytes) -> tuple[Multiple]:
    return (t.times(t.residue(k), p),)


@theorem("point <- scalar", "gives [k]G", "mul_base", "point_mul_base")
def _mul_base(t: Terms, k: Bytes) -> tuple[Multiple]:
    return (t.times(t.residue(k)),)


@theorem(
    "element <- scalar encoded -> int",
    "gives the x of [cofactor k]peer, and refuses the identity and all that is not a point of the curve",
    "ecdh",
)
def _ecdh(t: Terms, k: Bytes, given: Encoded) -> tuple[Bytes, int]:
    if (peer := finite_point(t, given)) is None or t.is_identity(
        product := t.times(t.residue(k), peer * t.stated.cofactor)
    ):
        return [0] * t.field_bytes, -1
    return t.x_of(product), 0


@theorem("scalar point <- seed -> int", "gives the seed modulo the order, and that multiple of G", "keygen")
def _keygen(t: Terms, seed: Bytes) -> tuple[Bytes, Multiple, int]:
    secret = t.residue(seed)
    return t.scalar(secret), t.times(secret), -t.is_zero_residue(secret)


@theorem("keypair <- scalar -> int", "gives the secret and its compressed key", "keypair_create")
def _keypair(t: Terms, secret: Bytes) -> tuple[Bytes, int]:
    fails = t.is_identity(key := t.times(t.residue(secret)))
    kept = secret if t.library.keeps_secrets else t.scalar(t.residue(secret))
    return [*([0] * len(secret) if fails else kept), *t.compressed(key)], -fails
