"""Proves where an incomplete addition cannot meet the identity, or equal or opposite points.

In each such case, the sum so far, or that plus or minus the addend, stands for 0 modulo the order. As an
integer vector it is never zero, since its digits are odd. So it is enough that no other vector that short
stands for 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

from flint import fmpq_mat, fmpz_mat

from curvesmith.ir.polynomial import Polynomial
from curvesmith_verify.smt.solver import counterexample, is_zero, outside, within
from curvesmith_verify.smt.verdict import NotProvedError, Status, require

Vector = tuple[int, ...]
_MOST_VECTORS = 1_000_000


@dataclass(frozen=True)
class Relations:
    """The vectors that stand for 0. The basis is checked, not trusted."""

    order: int
    eigenvalues: Vector
    basis: tuple[Vector, ...]

    def value(self, vector: Sequence[int]) -> int:
        return sum(v * each for v, each in zip(vector, self.eigenvalues, strict=True)) % self.order

    def among(self, indices: Sequence[int]) -> "Relations":
        """Those between some of the images. Dividing by the first one's eigenvalue changes none of them."""
        inverse, size = pow(self.eigenvalues[indices[0]], -1, self.order), len(indices)
        own = tuple(self.eigenvalues[each] * inverse % self.order for each in indices)
        rows = [[-own[i] if i else self.order, *(int(i == j) for j in range(1, size))] for i in range(size)]
        return Relations(self.order, own, tuple(tuple(map(int, row)) for row in fmpz_mat(rows).lll().tolist()))

    def require_none_within(self, radii: Sequence[int]) -> None:
        matrix, size = fmpz_mat([list(row) for row in self.basis]), len(self.basis)
        is_basis = self.eigenvalues[0] == 1 and abs(matrix.det()) == self.order and not any(map(self.value, self.basis))
        require(is_basis, "the rows are not a basis of all the relations")
        inverse = fmpq_mat(matrix).inv()
        reach = [int(sum(radius * abs(inverse[j, i]) for j, radius in enumerate(radii)).floor()) for i in range(size)]  # type: ignore[union-attr]
        if prod(2 * each + 1 for each in reach) > _MOST_VECTORS:
            raise NotProvedError(Status.UNKNOWN, "there are too many vectors to try")
        for multiples in filter(any, product(*(range(-each, each + 1) for each in reach))):
            vector = [sum(c * row[j] for c, row in zip(multiples, self.basis, strict=True)) for j in range(size)]
            require(any(abs(v) > r for v, r in zip(vector, radii, strict=True)), f"{vector} stands for 0")


def prove_windows(relations: Relations, bounds: Vector, window: int, remaining: int) -> None:
    """For every window with at least `remaining` columns below it. Those above it have shorter sums."""
    high, digit, low, part = map(Polynomial.variable, range(4))
    size, radii = (1 << window) - 1, []
    for bound in bounds:
        radii.append(radius := (bound >> remaining) + (2 << window))
        subscalar = (high * (1 << window) + digit) * (1 << remaining) + low
        facts = [
            within(subscalar, -bound, bound),
            within(digit, -size, size),
            within(low, 1 - (1 << remaining), (1 << remaining) - 1),
        ]
        facts.append(f"(or {is_zero(part)} {is_zero(part - digit)} {is_zero(part + digit)})")
        require(
            counterexample(facts, outside(high * (1 << window) + part, -radius, radius)) is None, "a sum can be longer"
        )
    relations.require_none_within(radii)


def prove_sums(relations: Relations, sums: Sequence[tuple[Vector, Vector]]) -> None:
    """That the two terms of each sum in a table are neither the identity, nor equal, nor opposite."""
    for a, b in sums:
        first, second = relations.value(a), relations.value(b)
        require(first and second and first not in (second, relations.order - second), f"{a} + {b} is exceptional")


def prove_comb(order: int, bound: int, columns: int, masks: Sequence[int], safe_steps: int) -> None:
    """Each step takes the columns of its mask. A sum over some columns is odd times 2^(the lowest)."""
    require(sum(masks) == (1 << columns) - 1 and sum(map(int.bit_count, masks)) == columns, "the steps miss a column")
    so_far, addend, rest = map(Polynomial.variable, range(3))
    for step in range(1, safe_steps):
        sizes = sum(masks[:step]), masks[step], sum(masks[step + 1 :])
        facts = [within(each, -size, size) for each, size in zip((so_far, addend, rest), sizes, strict=True)]
        facts.append(within(so_far + addend + rest, -bound, bound))
        taken = sizes[0] | sizes[1]
        limit = order * (taken & -taken) - 1
        too_long = f"(or {outside(so_far + addend, -limit, limit)} {outside(so_far - addend, -limit, limit)})"
        require(counterexample(facts, too_long) is None, f"addition {step} can meet a multiple of the order")


def prove_chains(relations: Relations, steps: int) -> None:
    """U, V, U + V and U - V are sums of P and its image with coefficients up to a Fibonacci number, and two
    chains' results differ by less. None is the zero vector, since each step's matrix is invertible."""
    smaller, larger = 1, 1
    for _ in range(steps):
        smaller, larger = larger, smaller + larger
    relations.require_none_within([larger, larger])


@dataclass(frozen=True)
class ChainFacts:
    steps: int
    relations: Relations  # between the two points that a chain starts from
    collide: bool = False

    def prove(self) -> None:
        """That no step is exceptional. Unless they `collide`, that all chains give different points too."""
        if not self.collide:
            prove_chains(self.relations, self.steps)
            return
        # With 0 < u < v, each step keeps that, and big steps rise the fastest.
        smaller, larger = self.relations.eigenvalues
        require(0 < smaller < larger, "the pair does not rise")
        for _ in range(self.steps + 1):
            smaller, larger = larger, smaller + larger
        require(larger < self.relations.order, "a chain can reach the order")
