"""Lemmas that hold only modulo the order, which tags are not reduced by. This file is trusted."""

from collections.abc import Sequence

from curvesmith_verify.procedures.terms import ZERO, Fact, Term, atom, fact
from curvesmith_verify.procedures.theory import Theory, split_value

Pair = tuple[Term, Term]


def tau_multiple(pair: Pair, tag: Term) -> Term:
    """(x - y tau) times the tag."""
    return atom("TauMultiple", *pair, tag)


def spell_tau_multiple(t: Theory, pair: Pair, tag: Term, factor: Term) -> None:
    t.session.assume((pair[0] - pair[1] * t.premises.tau == factor).implies(tau_multiple(pair, tag) == factor * tag))


def take_tau_digit(t: Theory, pair: Pair, rest: Pair, tag: Term, digit: tuple[int, int]) -> None:
    is_rest = (rest[0] == pair[0] - digit[0]) & (rest[1] == pair[1] - digit[1])
    taken = tag * (digit[0] - digit[1] * t.premises.tau)
    t.session.assume(is_rest.implies(tau_multiple(pair, tag) == tau_multiple(rest, tag) + taken))


def divide_by_tau(t: Theory, pair: Pair, quotient: Pair, tag: Term, image: Term) -> None:
    """Since 2 = tau (1 - tau), 2h - y tau is tau ((h - y) - h tau)."""
    tau = t.premises.tau
    if (tau * tau - tau + 2) % t.premises.stated.order:
        raise t.session.failure("tau does not satisfy its equation")
    is_quotient = (pair[0] == quotient[1] * 2) & (quotient[0] == quotient[1] - pair[1]) & (image == tag * tau)
    t.session.assume(is_quotient.implies(t.vanishes(tau_multiple(pair, tag) - tau_multiple(quotient, image))))


def are_scaled(va: Term, vb: Term, v: Term, a: Term, b: Term) -> Fact:
    """Modulo the order, v is not 0, and va and vb are those products."""
    return fact("AreScaled", va, vb, v, a, b)


def scale_equation(
    t: Theory, scalars: Sequence[Term], of_a: Sequence[tuple[Term, int]], of_b: Sequence[tuple[Term, int]], points: Pair
) -> None:
    """The order is prime, so a + b q + r vanishes exactly if v times it does.

    The scalars are those of `are_scaled`. Each of va and vb is given as a sum of parts times their weights.
    """
    (va, vb, v, a, b), (q, r), split = scalars, points, t.ghosts["split"]
    if t.halvings(split):
        raise t.session.failure("its split is not of the scalar itself")
    are_parts = (sum((x * y for x, y in of_a), ZERO) == va) & (sum((x * y for x, y in of_b), ZERO) == vb)
    scaled = sum(
        (split_value(split, x) * (tag * y) for tag, parts in ((ZERO + 1, of_a), (q, of_b)) for x, y in parts), ZERO
    )
    plain = split_value(split, a) + split_value(split, b) * q + r
    is_alike = t.vanishes(scaled + split_value(split, v) * r).iff(t.vanishes(plain))
    t.session.assume((are_scaled(va, vb, v, a, b) & are_parts).implies(is_alike))
