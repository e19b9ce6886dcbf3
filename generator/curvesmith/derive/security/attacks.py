"""The known attacks on a curve's logarithms. All are quick to estimate, so every spec is checked for them."""

from dataclasses import dataclass
from math import log, log2, pi

from curvesmith.derive.field import FiniteField
from curvesmith.derive.found_maps import isomorphisms
from curvesmith.derive.genus2.curve import Quintic
from curvesmith.derive.genus2.maps import count_isomorphisms
from curvesmith.derive.group import Group
from curvesmith.derive.security.finding import Finding, Status
from curvesmith.derive.security.ghs import ghs_finding
from curvesmith.derive.security.index_calculus import index_calculus_finding
from curvesmith.derive.security.subfields import Origin, absolute_degree, origin_of
from curvesmith.derive.shapes import Shape
from curvesmith.ir.sizes import divisors
from curvesmith.spec.document import Document

LARGEST_EMBEDDING_DEGREE = 1000
_SPECIAL_PRIME_BITS = 64  # of the c in 2^m - c


@dataclass(frozen=True)
class Security:
    findings: tuple[Finding, ...]  # that of Pollard's rho first
    origin: Origin

    @property
    def rho(self) -> Finding:
        return self.findings[0]

    @property
    def best_attack(self) -> Finding:
        return min((each for each in self.findings if each.bits is not None), key=lambda each: each.bits or 0)

    @property
    def bits(self) -> float:
        return self.best_attack.bits or 0

    @property
    def warnings(self) -> tuple[str, ...]:
        """An attack that is slower than rho adds nothing to the warning about that."""
        weak = (each for each in self.findings if each.status in (Status.WEAK, Status.BROKEN))
        return tuple(f"{each.text}. {each.advice}" for each in weak if (each.bits or 0) <= (self.rho.bits or 0))

    def __str__(self) -> str:
        return f"about {self.bits:.0f} bits; the best known attack is {self.best_attack.values['attack']}"


def assess(shape: Shape, order: int, cofactor: int) -> Security:
    origin = origin_of(shape.group, order, cofactor)
    rho = _rho(order, _symmetries(shape, origin))
    transfers = (_anomalous(shape.field, order), _embedding(shape.field, order), index_calculus_finding(origin))
    ghs = ghs_finding(origin, order * cofactor, rho.bits or 0)
    return Security((rho, *transfers, *([ghs] if ghs else [])), origin)


def refuse_if_broken(document: Document, security: Security) -> None:
    attack = security.best_attack
    if attack.status is Status.BROKEN and not document.spec.insecure:
        advice = "; add `insecure: true` to use it anyway"
        if security.rho.status is not Status.BROKEN:
            raise document.error(attack.text + advice, "curve")
        if document.curve.order is None:
            raise document.error(f"this curve has no large prime subgroup: {security.rho.text}{advice}", "curve")
        raise document.error(security.rho.text + advice, "curve", "order")


def rho_bits(order: int, symmetries: int = 2) -> float:
    """The walk takes sqrt(pi n / 2) steps on the n classes of points that cheap maps relate."""
    return max(0, (log2(order) + log2(pi / 2 / symmetries)) / 2)


def _symmetries(shape: Shape, origin: Origin) -> int:
    """The isomorphisms to the curve from itself and its conjugates, as far as they move the subgroup. An attacker has
    them, whatever the spec says."""
    field, group = shape.field, shape.group
    if isinstance(shape, Quintic):
        return count_isomorphisms(shape)
    assert isinstance(group, Group)
    if field.prime == 2:
        return 2 * origin.subgroup_degree // origin.curve_degree
    conjugates = (Group(field, group.a.frobenius(i), group.b.frobenius(i)) for i in range(origin.subgroup_degree))
    return sum(len(isomorphisms(each, group)) for each in conjugates)


def _rho(order: int, symmetries: int) -> Finding:
    bits = rho_bits(order, symmetries)
    text = (
        f"a group of {order.bit_length()} bits, in which cheap maps relate {symmetries} points, "
        f"gives about {bits:.0f} bits of security"
    )
    values = {"attack": "Pollard's rho", "symmetries": symmetries}
    return Finding.of_attack("rho", bits, text, "Choose a curve with a larger prime subgroup.", values)


def _anomalous(field: FiniteField, order: int) -> Finding:
    if order != field.prime:
        return Finding("anomalous", Status.OK, "the order is not p")
    text = "the curve is anomalous: its order is p, so logarithms take polynomial time"
    return Finding.of_attack("anomalous", 0, text, "Do not use this curve.", {"attack": "that on anomalous curves"})


def embedding_degree(field: FiniteField, order: int) -> int | None:
    """None if it is above LARGEST_EMBEDDING_DEGREE."""
    power, degree = field.size % order, 1
    while power != 1 and degree <= LARGEST_EMBEDDING_DEGREE:
        power, degree = power * field.size % order, degree + 1
    return degree if degree <= LARGEST_EMBEDDING_DEGREE else None


def _embedding(field: FiniteField, order: int) -> Finding:
    if not (degree := embedding_degree(field, order)):
        return Finding("embedding degree", Status.OK, f"above {LARGEST_EMBEDDING_DEGREE}", values={"degree": None})
    # The pairing's values can lie in a smaller field than the extension of that degree.
    whole = degree * absolute_degree(field)
    least = next(each for each in divisors(whole) if pow(field.prime, each, order) == 1)
    bits = _field_logarithm_bits(field.prime, least)
    text = (
        f"the embedding degree is {degree}: a pairing moves logarithms to a field of "
        f"{least * log2(field.prime):.0f} bits, which leaves about {bits:.0f} bits of security"
    )
    if field.prime > 2 and len(divisors(least)) > 2:
        text += " against the tower number field sieve (Kim and Barbulescu, CRYPTO 2016)"
    advice = "Choose a curve with a larger embedding degree, or if you need the pairing, a larger field."
    return Finding.of_attack("embedding degree", bits, text, advice, {"attack": "a pairing", "degree": degree})


def _field_logarithm_bits(prime: int, degree: int) -> float:
    """The number field sieve, scaled as FIPS 140 does: 80 bits at 1024. The special one applies to 2^m +- c and to
    the families of pairing curves, as the tower sieve where the degree is composite.
    In characteristic 2, the time is quasi-polynomial."""
    size = degree * log(prime)
    if prime == 2:
        return log2(degree + 1) * log2(log2(degree + 2)) + 1
    power = 1 << prime.bit_length()
    is_special = degree > 2 or min(power - prime, prime - power // 2).bit_length() <= _SPECIAL_PRIME_BITS
    return max(0, float(((32 if is_special else 64) / 9 * size * log(size) ** 2) ** (1 / 3) - 4.69) / log(2))
