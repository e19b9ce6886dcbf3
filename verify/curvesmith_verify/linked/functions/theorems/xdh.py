"""The function of RFC 7748, section 5."""

from itertools import count
from operator import truediv

from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.ladder import stepped
from curvesmith_verify.linked.functions.numbers import big_endian
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.theorem import theorem
from curvesmith_verify.reference.curves import Curve
from curvesmith_verify.reference.stated import Stated


def _clamped(t: Terms, k: Bytes) -> Word:
    low = t.stated.cofactor.bit_length() - 1
    return (0,) * low + t.integer(k[::-1])[low : t.stated.prime.bit_length() - 1] + (1,)


@theorem("fe fe <- little little", "climbs the ladder of RFC 7748", procedure="ladder_fraction")
def _fraction(t: Terms, k: Bytes, u: Bytes) -> tuple[Element, Element]:
    """The lowest bit is 0, which leaves nothing to swap at the end."""
    x = t.numbers.integers.element(
        t.path, [t.integer(u[::-1])[: t.stated.prime.bit_length()]], 2 * t.stated.prime
    ).normal()
    rungs, previous = [t.field.one, t.field.zero, x, t.field.one], 0
    for bit in reversed(_clamped(t, k)):
        rungs, previous = stepped(t.numbers, rungs, t.path.bits.differ(bit, previous), x), bit
    assert previous == 0
    return rungs[0], rungs[1]


@theorem("little <- little little -> int", "climbs the ladder of RFC 7748, and refuses a result of 0", "xdh")
def _xdh(t: Terms, k: Bytes, u: Bytes) -> tuple[Bytes, int]:
    result = truediv(*_fraction(t, k, u))
    return t.encoded(result)[::-1], -t.numbers.integers.is_zero(t.path, result)


def _base_u(stated: Stated) -> int:
    """The least positive x of a point of the subgroup."""
    curve = stated.group
    assert isinstance(curve, Curve)
    lifts = ((u, curve.lift(stated.field(u))) for u in count(1))
    return next(u for u, point in lifts if point and curve.multiply(stated.order, point) is None)


@theorem("little <- little", "multiplies the base point of RFC 7748 by k, clamped", "xdh_base")
def _xdh_base(t: Terms, k: Bytes) -> tuple[Bytes]:
    if t.stated.field(u := _base_u(t.stated)) != t.stated.base_point[0]:
        return (t.encoded(truediv(*_fraction(t, k, [*u.to_bytes(len(k), "little")])))[::-1],)
    point = t.times(t.residue(big_endian(_clamped(t, k), len(k))))
    return ([0] * len(k) if t.is_identity(point) else t.x_of(point)[::-1],)
