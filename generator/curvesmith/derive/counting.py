"""Counts a curve's points: by formula if it has complex multiplication, else with PARI."""

from collections.abc import Iterator
from itertools import islice
from math import isqrt
from typing import Any

from flint import fmpz

from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.field import FiniteField
from curvesmith.derive.genus2.counting import count_divisors
from curvesmith.derive.genus2.jacobian import Jacobian
from curvesmith.derive.group import AbelianGroup, Group
from curvesmith.derive.order import COUNTING_LIMIT
from curvesmith.ir.bits import exponents

# The j-invariant of each imaginary quadratic order of class number one, by discriminant.
CM_INVARIANTS = {
    -3: 0,
    -4: 12**3,
    -7: -(15**3),
    -8: 20**3,
    -11: -(32**3),
    -12: 2 * 30**3,
    -16: 66**3,
    -19: -(96**3),
    -27: -3 * 160**3,
    -28: 255**3,
    -43: -(960**3),
    -67: -(5280**3),
    -163: -(640320**3),
}
_MOST_SAMPLES = 60
_PARI_STACK_BYTES = (1 << 26, 1 << 32)  # at first, and at most
INSTALL_PARI = "`pip install cypari`, which is curvesmith's extra `pari`"


class PariMissingError(Exception):
    pass


def count_by_formula(group: AbelianGroup) -> int | None:
    if isinstance(group, Jacobian):
        return count_divisors(group)
    assert isinstance(group, Group)
    if group.field.size <= COUNTING_LIMIT:
        return group.count_by_enumeration()
    j = group.j_invariant
    if isinstance(group.field, BinaryField):
        return _count_among(group, _koblitz_traces(group.field)) if j.is_one() else None
    discriminants = [d for d, invariant in CM_INVARIANTS.items() if group.field(invariant) == j]
    return _count_among(group, {t for d in discriminants for t in cm_traces(group.field.prime, group.field.degree, d)})


def count_with_pari(group: Group) -> int:
    """If j lies in F_p, a curve over an extension is a twist of one from F_p, whose points are far quicker to count."""
    field, j = group.field, group.j_invariant
    if isinstance(field, BinaryField):
        return _count_binary_with_pari(field, group)
    if field.degree > 1 and j.frobenius() == j:
        base = FiniteField(field.prime)
        j = base(field.rank(j))
        below = Group(base, 3 * j * (1728 - j), 2 * j * (1728 - j) ** 2)
        trace = extended_trace(field.prime + 1 - count_with_pari(below), field.prime, field.degree)
        if count := _count_among(group, {trace, -trace}):
            return count
    pari = _pari()
    if field.degree == 1:
        return int(pari.ellinit([field.rank(group.a), field.rank(group.b)], field.prime).ellcard())
    i = (pari.Polrev(list(field.modulus)) * pari.Mod(1, field.prime)).ffgen()
    a, b = (sum(c * i**k for k, c in enumerate(field.coefficients(each))) for each in (group.a, group.b))
    return int(pari.ellinit([a, b], i).ellcard())


def extended_trace(trace: int, size: int, degree: int) -> int:
    """Of Frobenius over an extension of this degree, from that over the field of this size."""
    previous, current = 2, trace
    for _ in range(degree - 1):
        previous, current = current, trace * current - size * previous
    return current


def _koblitz_traces(field: BinaryField) -> set[int]:
    """With j = 1 the curve is a twist of one over GF(2), whose Frobenius has t^2 - t + 2 = 0."""
    trace = extended_trace(1, 2, field.coefficient_bits * field.degree)
    return {trace, -trace}


def _count_binary_with_pari(field: BinaryField, group: Group) -> int:
    pari = _pari()
    t = (pari.Pol([int(bit) for bit in f"{field.absolute_polynomial:b}"]) * pari.Mod(1, 2)).ffgen()
    a, b = (sum((t**i for i in exponents(field.absolute(each))), 0 * t) for each in (group.a, group.b))
    return int(pari.ellinit([1, a, 0, 0, b], t).ellcard())


def _pari() -> Any:
    try:
        from cypari import pari
    except ImportError:
        raise PariMissingError from None
    pari.default("debugmem", 0)
    pari.allocatemem(*_PARI_STACK_BYTES, silent=True)
    return pari


def cm_traces(p: int, degree: int, discriminant: int) -> Iterator[int]:
    """Frobenius is (t + v sqrt(D)) / 2 times a unit. Where p does not split, the curve is supersingular."""
    solution = _cornacchia(p, discriminant)
    if solution is None:
        yield from (k * p ** (degree // 2) for k in range(-2, 3)) if degree % 2 == 0 else (0,)
        return
    t = extended_trace(solution[0], p, degree)
    v = isqrt((4 * p**degree - t * t) // -discriminant)
    others = {-3: [(t + 3 * v) // 2, (t - 3 * v) // 2], -4: [2 * v]}.get(discriminant, [])
    for trace in (t, *others):
        yield from (trace, -trace)


def splits(p: int, discriminant: int) -> bool:
    return int(fmpz(discriminant % p).jacobi(p)) == 1


def _cornacchia(p: int, discriminant: int) -> tuple[int, int] | None:
    """t and v with 4 p = t^2 - discriminant v^2."""
    if not splits(p, discriminant):
        return None
    larger, t = 2 * p, int(fmpz(discriminant % p).sqrtmod(p))
    if (t - discriminant) % 2:
        t = p - t
    while t * t > 4 * p:
        larger, t = t, larger % t
    return t, isqrt((4 * p - t * t) // -discriminant)


def _count_among(group: Group, traces: set[int]) -> int | None:
    """The true trace is among these. Points of the curve and of its twist rule the others out."""
    total, twist = group.field.size + 1, group.quadratic_twist()
    for point, twisted in islice(zip(group.sample_points(), twist.sample_points(), strict=True), _MOST_SAMPLES):
        traces = {t for t in traces if group.multiply(total - t, point) is None}
        if len(traces) > 1:
            traces = {t for t in traces if twist.multiply(total + t, twisted) is None}
        if len(traces) <= 1:
            return total - traces.pop() if traces else None
    return None
