"""What the prover is told of a pairing, and the claim that those groups have one. This file is trusted."""

from dataclasses import dataclass

from curvesmith_verify.reference.field import Element
from curvesmith_verify.reference.library import Library
from curvesmith_verify.reference.pairing import Pairing
from curvesmith_verify.reference.stated import Stated, StatedPairing
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

DEGREE = 12


@dataclass(frozen=True)
class PairingFacts:
    g1: Stated
    section: StatedPairing  # of the spec of G1
    g2: Stated  # a witness: the spec that all the claims about G2 start from

    @property
    def xi(self) -> Element:
        return self.g2.field(*self.section.xi)

    @property
    def twist(self) -> str:
        """Its type: D if the curve of G2 has b / xi for b, and M if it has b xi."""
        own, other = (self.g2.field(*each.coefficients["b"]) for each in (self.g1, self.g2))
        require(own in (other * self.xi, other / self.xi), "the curve of G2 is not a twist by xi")
        return "D" if own == other * self.xi else "M"

    @property
    def model(self) -> Pairing:
        first, second = (Library(x.group, x.order, x.cofactor, x.base_point) for x in (self.g1, self.g2))
        return Pairing(first, second, self.xi)


def prove_groups(facts: PairingFacts) -> None:
    """Other claims show that both fields are fields, and that each generator has its prime order."""
    g1, g2, xi, prime = facts.g1, facts.g2, facts.xi, facts.g1.prime
    require(g1.field.degree == 1 and g2.field.degree == 2 and g2.prime == prime, "the fields are not F_p and F_p^2")
    stated = facts.section.modulus, facts.section.generator, facts.section.suite
    require((g2.modulus, g2.generator, g2.suite) == stated, "G2 is not the stated one")
    require(all(x.model == "weierstrass" and not any(x.coefficients["a"]) for x in (g1, g2)), "a curve has j != 0")
    is_field = prime % 6 == 1 and xi and all(xi ** ((prime**2 - 1) // k) != g2.field(1) for k in (2, 3))
    require(is_field, "w^6 - xi has a factor")
    powers = [pow(prime, k, g1.order) for k in range(1, DEGREE + 1)]
    require(
        g2.order == g1.order and powers.count(1) == 1 == powers[-1], "the embedding degree is not 12 in both groups"
    )

    # G2 is the subgroup on which the Frobenius map of the untwisted curve multiplies by p.
    factor, (x, y) = xi ** ((prime - 1) // 6 * (1 if facts.twist == "D" else -1) % (prime**2 - 1)), g2.base_point
    image = x.frobenius() * factor**2, y.frobenius() * factor**3
    require(image == g2.group.multiply(prime % g2.order, g2.base_point), "Frobenius does not multiply G2 by p")
    try:
        _ = facts.model.parameter
    except ValueError as error:
        raise NotProvedError(Status.REFUTED, str(error)) from None
