"""The Weil descent of Gaudry, Hess and Smart, and Hess's generalisation of it.

A way to write b as a product of two elements gives a curve over a subfield, whose Jacobian holds the subgroup. Its
genus follows from the factors' annihilators: the least polynomials over GF(2), in the subfield's Frobenius, that
send them to 0. The original descent is the case in which one factor is 1.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement, count
from math import lgamma, log, log2

from flint import nmod_poly

from curvesmith.derive.binary.curve import BinaryGroup
from curvesmith.derive.security.finding import Finding, Status
from curvesmith.derive.security.odd_descent import TOPIC, UNKNOWN_ADVICE, odd_descent_finding
from curvesmith.derive.security.products import X_PLUS_ONE, Products
from curvesmith.derive.security.subfields import Origin, absolute_degree
from curvesmith.ir import bits
from curvesmith.ir.sizes import divisors

_LARGEST_FACTOR_BITS = 600


@dataclass(frozen=True)
class _Descent:
    subfield_bits: int
    annihilators: tuple[int, int]  # that of the higher degree first
    genus: int
    jacobian_bits: int  # of the field over which the Jacobian holds the subgroup

    @property
    def is_original(self) -> bool:
        return self.annihilators[1] == X_PLUS_ONE

    @property
    def bits(self) -> float:
        return _logarithm_bits(self.genus, self.jacobian_bits, is_hyperelliptic=self.is_original)

    @property
    def attack(self) -> str:
        return "the GHS descent" if self.is_original else "the generalised GHS descent"

    def __str__(self) -> str:
        text = f"genus {self.genus} over " + ("GF(2)" if self.subfield_bits == 1 else f"GF(2^{self.subfield_bits})")
        if self.jacobian_bits > self.subfield_bits:
            text += f", with the subgroup in the Jacobian over GF(2^{self.jacobian_bits})"
        return f"{text}, which leaves about {self.bits:.0f} bits of security"


def ghs_finding(origin: Origin, points: int, rho_bits: float) -> Finding | None:
    """None where there is no subfield to descend to. Isogenous curves are never tried, so the finding is ok only if
    no curve over the field has a better descent than the one that is reported."""
    group = origin.group
    if not isinstance(group, BinaryGroup):
        return odd_descent_finding(origin, points)
    products = Products(group.field, group.b)
    subfields = divisors(absolute_degree(group.field))[:-1]
    values: dict[str, object] = {"magic_numbers": {str(each): products.magic_number(each) for each in subfields}}
    descents = sorted(_descents(origin, rho_bits), key=lambda each: (each.bits, not each.is_original))
    if not descents:
        text = "no curve over this field descends to a genus that would help"
        return Finding(TOPIC, Status.OK, text, values=values)
    undecided = None
    for descent in descents:
        if (applies := products.has_factors(descent.subfield_bits, *descent.annihilators)) is None:
            undecided = undecided or descent
        elif applies:
            return _of_descent(descent, descents[0], values)
    if undecided:
        text = f"it would take too long to find out if this curve, or an isogenous one, descends to {undecided}"
    else:
        text = f"this curve has no descent that would help, but {_isogenous(descents[0])}"
    return Finding(TOPIC, Status.UNKNOWN, text, UNKNOWN_ADVICE, values=values)


def _of_descent(descent: _Descent, best: _Descent, values: dict[str, object]) -> Finding:
    values = values | {"attack": descent.attack, "genus": descent.genus, "subfield_bits": descent.subfield_bits}
    text = f"{descent.attack} reaches {descent}"
    finding = Finding.of_attack(TOPIC, descent.bits, text, "Choose another b, or a field of prime degree.", values)
    if finding.status is Status.OK and best.bits < descent.bits:
        return Finding(TOPIC, Status.UNKNOWN, f"{text}; {_isogenous(best)}", UNKNOWN_ADVICE, descent.bits, values)
    return finding


def _isogenous(best: _Descent) -> str:
    return f"isogenous curves were not tried, and the weakest curves over this field descend to {best}"


def _descents(origin: Origin, rho_bits: float) -> Iterator[_Descent]:
    """Those that would beat rho, whatever b is. None does from a quadratic extension."""
    for subfield in divisors(origin.subgroup_degree):
        degree = origin.subgroup_degree // subfield
        if degree <= 2:
            continue
        # A least common multiple of degree t gives a genus of at least 2^(t - 1) - 1.
        most = next(t for t in count(3) if _logarithm_bits(2**t - 1, subfield, is_hyperelliptic=False) >= rho_bits)
        for first, second, span in _annihilator_pairs(degree, most):
            genus = 2**span - sum(2 ** (span + 1 - each.bit_length()) for each in (first, second)) + 1
            # If a has trace 1, so must a factor have a trace that is not 0, or the cover extends the constants.
            full_power = 1 << (degree & -degree) | 1
            extends = origin.has_trace_one and all(bits.remainder(each, full_power) for each in (first, second))
            if extends and degree % 2 == 0:
                continue  # A larger subfield gives the same Jacobian.
            descent = _Descent(subfield, (first, second), genus, 2 * subfield if extends else subfield)
            if descent.bits < rho_bits:
                yield descent


def _annihilator_pairs(degree: int, most: int) -> Iterator[tuple[int, int, int]]:
    """With the degree of their least common multiple. The factors must generate the field: a cover that comes from
    a smaller one sends the subgroup to 0."""
    smaller = [1 << each | 1 for each in divisors(degree)[:-1]]
    for multiple in _divisors_of(1 << degree | 1, most):
        if all(bits.remainder(each, multiple) for each in smaller):
            parts = {each: _polynomial(each) for each in _divisors_of(multiple, most)}
            for second, first in combinations_with_replacement(parts, 2):
                span = parts[first].degree() + parts[second].degree() - parts[first].gcd(parts[second]).degree()
                if span == multiple.bit_length() - 1:
                    yield first, second, span


def _divisors_of(polynomial: int, most: int) -> list[int]:
    """Those of degree 1 to `most`, in rising order."""
    found = {1}
    for factor, exponent in _polynomial(polynomial).factor()[1]:
        prime = sum(int(c) << i for i, c in enumerate(factor.coeffs()))
        for _ in range(min(exponent, most)):
            multiples = (bits.carryless_product(each, prime) for each in found)
            found |= {each for each in multiples if each.bit_length() <= most + 1}
    return sorted(found - {1})


def _polynomial(value: int) -> nmod_poly:
    return nmod_poly([value >> i & 1 for i in range(value.bit_length())], 2)


@cache
def _logarithm_bits(genus: int, field_bits: int, is_hyperelliptic: bool) -> float:
    """Index calculus on the divisors of degree up to t, of which 1 in (genus / t)! is smooth: relations, and then
    linear algebra. With t = 1, large primes shrink the factor base, and more so on a curve with a plane model."""

    def work(t: int) -> float:
        base = field_bits * (t if t > 1 else 1 - 1 / (genus if is_hyperelliptic else genus - 1)) - log2(2 * t)
        return max(base + lgamma(genus / t + 1) / log(2), 2 * base)

    return min(map(work, range(1, 2 + _LARGEST_FACTOR_BITS // field_bits)))
