"""Chooses how a hashed point of odd order is multiplied by the rest of the suite's cofactor."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from curvesmith.components.points import group_costs
from curvesmith.derive.hashing.suite import Suite
from curvesmith.derive.multiplication import ComplexMultiplication
from curvesmith.methods.membership import Combination, GroupCosts
from curvesmith.models.jacobian import Jacobian
from curvesmith.plan import CurvePlan

_BASE_REACH = 2  # A family's parameter lies this near one of the multiples.


@dataclass(frozen=True)
class OddPart:
    """A sum of multiples of the images. With an `inner` sum of them, the last multiple is of that."""

    outer: Combination
    inner: Combination | None = None

    @property
    def images(self) -> int:
        return len((self.inner or self.outer).rows)

    def cost(self, costs: GroupCosts) -> float:
        sums = sum(each.cost(costs) for each in (self.outer, self.inner) if each)
        return sums + costs.maps * (self.images > 1)


def choose_odd_part(plan: CurvePlan, suite: Suite) -> OddPart | None:
    """Only in Jacobian coordinates is a map known to be right outside the subgroup."""
    if (whole := suite.cofactor // (plan.curve.cofactor & -plan.curve.cofactor)) == 1:
        return None
    ring = (
        ComplexMultiplication.of(plan.curve) if isinstance(plan.model, Jacobian) and plan.curve.cofactor > 1 else None
    )
    ways, costs = [OddPart(Combination.of([whole]))], group_costs(plan)
    if ring and (parts := ring.split(whole)) and any(parts[1:]):
        ways += [OddPart(Combination.of(parts)), *_nested(parts)]
    return min(ways, key=lambda each: each.cost(costs))


def _nested(multiples: Sequence[int]) -> Iterator[OddPart]:
    """By Horner's rule. On a curve from a family the multiples are short polynomials in a parameter, which has fewer
    digits that are not 0 than its square has."""
    for base in (abs(each) + step for each in multiples for step in range(-_BASE_REACH, _BASE_REACH + 1)):
        if base > 1 and any(quotients := [round(Fraction(each, base)) for each in multiples]):
            remainders = [each - base * quotient for each, quotient in zip(multiples, quotients, strict=True)]
            yield OddPart(Combination.of([*remainders, base]), Combination.of(quotients))
