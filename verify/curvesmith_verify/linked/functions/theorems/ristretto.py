"""The steps of RFC 9496: section 4 where the cofactor is 8, and section 5 where it is 4."""

from collections.abc import Sequence

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.clearing import of_odd_order
from curvesmith_verify.linked.functions.theorems.ratios import twisted_root, with_sign
from curvesmith_verify.linked.functions.theorems.theorem import theorem
from curvesmith_verify.reference.library import Library
from curvesmith_verify.reference.ristretto import Quotient

Members = Sequence[Element]
"""x, y, z and t."""


class _Steps:
    def __init__(self, t: Terms) -> None:
        stated, self._t, self.one = t.stated, t, t.field.one
        self.group = group = Quotient(Library(stated.group, stated.order, stated.cofactor, stated.base_point))
        self.d, self.twist, self.root, self.inverse_root = map(
            t.field.constant, (group.d, group.twist, group.root, group.inverse_root)
        )

    def absolute(self, a: Element) -> Element:
        return with_sign(self._t, 0, a)[0]

    def is_negative(self, a: Element) -> bool:
        return self._t.path.decide(self._t.sign(a))

    def ratio(self, u: Element, v: Element) -> tuple[Element, bool]:
        root, was_square = twisted_root(self._t, u, v, self.group.twist)
        return self.absolute(root), was_square


def _at(t: Terms, x: Element, y: Element) -> Members:
    return x, y, t.field.one, x * y


def _from_products(w0: Element, w1: Element, w2: Element, w3: Element) -> Members:
    return w0 * w3, w2 * w1, w1 * w3, w0 * w2


@theorem("ristretto <-", "gives the identity", "ristretto_identity")
def _identity(t: Terms) -> tuple[Members]:
    return (_at(t, t.field.zero, t.field.one),)


@theorem("ristretto <- little -> int", "follows RFC 9496, or gives the identity and fails", "ristretto_decode")
def _decode(t: Terms, data: Bytes) -> tuple[Members, int]:
    c, refused = _Steps(t), (*_identity(t), -1)
    if (s := t.decoded(data[::-1])) is None or t.path.decide(t.integer(data[:1])[0]):
        return refused
    plus, minus = c.one + s * s, c.one - s * s
    if c.group.is_decaf:
        u2 = plus * plus - t.field.integer(4) * c.d * s * s
        r, was_square = c.ratio(c.one, u2 * plus * plus)
        x = c.absolute((s + s) * r * plus * c.root) * r * u2 * c.inverse_root
        return (_at(t, x, minus * r * plus), 0) if was_square else refused
    v = -(c.d * minus * minus) - plus * plus
    r, was_square = c.ratio(c.one, v * plus * plus)
    x, y = c.absolute((s + s) * r * plus), minus * r * r * plus * v
    return refused if not was_square or c.is_negative(x * y) or t.numbers.is_zero(t.path, y) else (_at(t, x, y), 0)


@theorem("little <- ristretto", "follows RFC 9496", "ristretto_encode")
def _encode(t: Terms, p: Members) -> tuple[Bytes]:
    c, (x, y, z, product) = _Steps(t), p
    if c.group.is_decaf:
        u1 = (x + product) * (x - product)
        r, _ = c.ratio(c.one, u1 * (c.one - c.d) * x * x)
        s = (c.one - c.d) * r * x * (c.inverse_root * c.absolute(r * u1 * c.root) * z - product)
    else:
        u1, u2 = (z + y) * (z - y), x * y
        r, _ = c.ratio(c.one, u1 * u2 * u2)
        z_inverse, inverse = r * r * u1 * u2 * product, r * u2
        if c.is_negative(product * z_inverse):
            x, y, inverse = y * c.twist, x * c.twist, r * u1 * c.inverse_root
        s = inverse * (z + y if c.is_negative(x * z_inverse) else z - y)
    return (t.encoded(c.absolute(s))[::-1],)


@theorem("ristretto <- fe", "follows the MAP of RFC 9496", procedure="ristretto_map", opaque_bits=0)
def _map(t: Terms, u: Element) -> Sequence[Members]:
    c = _Steps(t)
    one, d, r = c.one, c.d, c.twist * u * u
    if c.group.is_decaf:
        u0 = d * (r - one)
        v, was_square = c.ratio(one - d - d, (r + one) * (u0 + one) * (u0 - r))
        v, sign = (v, one) if was_square else (u * v, -one)
        size = c.absolute(s := v * (r + one))
        return (_from_products(size + size, s * s + one, s * s - one, v * s * (r - one) * (one - d - d) + sign),)
    v = (-one - r * d) * (r + d)
    s, was_square = c.ratio((r + one) * (one - d * d), v)
    s, factor = (s, -one) if was_square else (-c.absolute(s * u), r)
    n = factor * (r - one) * (d - one) * (d - one) - v
    return (_from_products((s + s) * v, n * c.root, one - s * s, one + s * s),)


@theorem("ristretto <- ristretto ristretto", "gives p + q by Edwards's law, in extended coordinates", "ristretto_add")
def _add(t: Terms, p: Members, q: Members) -> tuple[Members]:
    (x1, y1, z1, t1), (x2, y2, z2, t2), a, d = p, q, *(t.points.coefficients[each] for each in "ad")
    return (_from_products(x1 * y2 + y1 * x2, z1 * z2 + d * t1 * t2, y1 * y2 - a * x1 * x2, z1 * z2 - d * t1 * t2),)


@theorem("ristretto <- uniform", "follows the derivation of RFC 9496", "ristretto_from_uniform")
def _derive(t: Terms, data: Bytes) -> tuple[Members]:
    words = (
        t.integer(half[::-1])[: t.stated.prime.bit_length()] for half in (data[: t.field_bytes], data[t.field_bytes :])
    )
    return _add(t, *(_map(t, t.numbers.integers.element(t.path, [each], 2 * t.stated.prime))[0] for each in words))


@theorem("ristretto <- ristretto", "gives -p", "ristretto_negate")
def _negate(_: Terms, p: Members) -> tuple[Members]:
    return ((-p[0], p[1], p[2], -p[3]),)


@theorem("<- ristretto ristretto -> int", "follows RFC 9496", "ristretto_equal")
def _equal(t: Terms, p: Members, q: Members) -> tuple[int]:
    tests = [p[0] * q[1] - p[1] * q[0]] + [p[1] * q[1] - p[0] * q[0]] * (not _Steps(t).group.is_decaf)
    return (int(any(t.numbers.is_zero(t.path, each) for each in tests)),)


def _class_of(t: Terms, p: Multiple) -> tuple[Members]:
    return _identity(t) if t.is_identity(p) else (_at(t, *t.points.coordinates(t.path, p)),)


def _divided(t: Terms, p: Members, factor: Element, divisor: int) -> Multiple:
    """The point of the subgroup in p's class, times the factor and over the divisor."""
    [whole], inverse = (
        of_odd_order(t, p[0] / p[2], p[1] / p[2], 1),
        pow(t.stated.cofactor * divisor, -1, t.stated.order),
    )
    return t.times(factor * factor.field.integer(inverse), whole)


@theorem("ristretto <- ristretto scalar", "gives [k] times the point of the subgroup in p's class", "ristretto_mul")
def _mul(t: Terms, p: Members, k: Bytes) -> tuple[Members]:
    return _class_of(t, _divided(t, p, t.residue(k), 1))


@theorem("ristretto <- point", "gives the element with the logarithm of p", "ristretto_from_point")
def _from_point(t: Terms, p: Multiple) -> tuple[Members]:
    return _class_of(t, p * _Steps(t).group.scale)


@theorem("ristretto <- scalar", "gives [k] times the group's generator", "ristretto_mul_base")
def _mul_base(t: Terms, k: Bytes) -> tuple[Members]:
    return _from_point(t, t.times(t.residue(k)))


@theorem("point <- ristretto", "gives the point with the logarithm of p", "ristretto_to_point")
def _to_point(t: Terms, p: Members) -> tuple[Multiple]:
    return (_divided(t, p, t.numbers.residues.field.one, _Steps(t).group.scale),)
