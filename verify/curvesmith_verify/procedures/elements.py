"""Field elements, as integers.

Each element is given a monomial in unknowns, of which every result but a product or an inverse brings a new one. The
monomials of one run embed in the integers, so that a product is a sum, an inverse a negative, and 1 is 0. Equal
integers then stand for equal elements. Nothing is said the other way.
"""

from curvesmith_verify.procedures.terms import ZERO, Fact, Term, atom, fact

ONE = ZERO


def is_valid(a: Term) -> Fact:
    """Whether its words are an element, as a routine may be given."""
    return fact("IsValid", a)


def is_zero(a: Term) -> Fact:
    return fact("IsZero", a)


def is_unit(a: Term) -> Fact:
    return is_valid(a) & ~is_zero(a)


def zero() -> Term:
    return atom("Zero")


def conjugate(a: Term) -> Term:
    return atom("Conjugate", a)


def gap(a: Term, b: Term) -> Term:
    """a - b."""
    return atom("Gap", a, b)


def twice(a: Term) -> Term:
    return atom("Plus", a, a)


def encoded(a: Term, index: int) -> Term:
    return atom(f"Byte{index}", a, bounds=(0, 255))


def axioms() -> list[Fact]:
    return [is_unit(ONE), is_valid(zero()), is_zero(zero()), conjugate(ONE) == ONE]
