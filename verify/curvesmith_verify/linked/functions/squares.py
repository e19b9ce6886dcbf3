"""Squares in the subfields of an extension of odd characteristic."""

from collections.abc import Iterator
from functools import cache, reduce
from random import Random

from curvesmith_verify.linked.functions.elements import Element, Field, Monomial, Unknown
from curvesmith_verify.reference import field as reference


def _conjugate(a: reference.Element, times: int) -> reference.Element:
    return reduce(lambda x, _: x.frobenius(), range(times), a)


def _samples(numbers: reference.Field, degree: int) -> Iterator[reference.Element]:
    """Traces down to the subfield."""
    rng = Random(0)
    while True:
        a = numbers.random(rng)
        yield sum((_conjugate(a, each) for each in range(degree, numbers.degree, degree)), a)


def gap(numbers: reference.Field, degree: int) -> reference.Element:
    """It lies in the subfield, and is negated by the conjugation that fixes half the degree."""
    return next(filter(None, (each - _conjugate(each, degree // 2) for each in _samples(numbers, degree))))


def non_square(numbers: reference.Field, degree: int) -> reference.Element:
    return next(each for each in _samples(numbers, degree) if each and root_in(each, degree) is None)


@cache
def root_in(a: reference.Element, degree: int) -> reference.Element | None:
    root = a.sqrt() if a != a.field(1) else a
    return root if root and _conjugate(root, degree) == root else None


def any_unit(field: Field, degree: int) -> Element:
    return field.of(Unknown(field.numbers.base_size**degree - 1))


def as_square(a: Element, degree: int) -> tuple[reference.Element, Element] | None:
    """c and y in the subfield, for a = c y^2. Only a polynomial in units is tried."""
    field, unknowns = a.field, [*dict.fromkeys(each for monomial in a.terms for each, _ in monomial)]
    if not unknowns or not all(each.order for each in unknowns):
        return None

    def leading(x: Element) -> tuple[Monomial, reference.Element]:
        return max(x.terms.items(), key=lambda term: [dict(term[0]).get(each, 0) for each in unknowns])

    top, c = leading(a)
    y = first = field.total([(field.monomial((each, exponent // 2) for each, exponent in top), field.numbers(1))])
    for _ in a.terms:
        if (rest := a - y * y * field.constant(c)).is_zero():
            return (c, y) if y.lies_in(degree) and _conjugate(c, degree) == c else None
        y += field.total([leading(rest)]) / (first * field.constant(c + c))
    return None
