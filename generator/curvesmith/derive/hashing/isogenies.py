"""Finds an isogeny onto a curve whose a or b is 0, from one where neither is."""

from collections.abc import Iterator
from functools import cache

from curvesmith.derive.field import Poly
from curvesmith.derive.found_maps import scaling
from curvesmith.derive.group import Group
from curvesmith.derive.rational import Rational
from curvesmith.derive.shapes import Morphism

# Up to 16. One of composite degree is a chain of these, of which the last that changes j would serve alone.
_DEGREES = (2, 3, 5, 7, 11, 13)


def isogeny_onto(target: Group, order: int, cofactor: int) -> tuple[Group, Morphism] | None:
    """The dual of Velu's isogeny of the least degree, to the curve whose a, and then b, has the least rank.

    Users' hashes depend on this choice, so it must never change.
    """
    field = target.field
    trace = field.size + 1 - order * cofactor
    for degree in (each for each in _DEGREES if each not in (order, field.prime)):
        # An ordinary curve with such a j has all the endomorphisms that it can have. Others then lie only below it.
        if (trace**2 - 4 * field.size) % degree**2 and trace % field.prime:
            continue
        codomains = (_codomain(target, each, degree) for each in _kernels(target, degree))
        if sources := [each for each in codomains if not (each.a * each.b).is_zero()]:
            source = min(sources, key=lambda each: (field.rank(each.a), field.rank(each.b)))
            # With the dual, Velu's isogeny makes the multiplication by the degree, which scales the curve by that.
            scaled = Group(field, target.a * degree**4, target.b * degree**6)
            kernel = next(each for each in _kernels(source, degree) if _codomain(source, each, degree) == scaled)
            return source, scaling(scaled, 1 / field(degree)).after(_velu(source, kernel, degree))
    return None


def _kernels(group: Group, degree: int) -> Iterator[Poly]:
    """Of each rational subgroup of this prime order, the monic polynomial whose roots are the x of its points."""
    field, cubic = group.field, group.field.polynomial([group.b, group.a, 0, 1])
    x = field.polynomial([0, 1])

    @cache
    def division(n: int) -> Poly:
        """The division polynomial, without its factor 2y if n is even."""
        a, b, m, scale = group.a, group.b, n // 2, 16 * cubic**2
        if n < 5:
            third = [-a * a, 12 * b, 6 * a, 0, 3]
            fourth = [-16 * b * b - 2 * a**3, -8 * a * b, -10 * a * a, 40 * b, 10 * a, 0, 2]
            return field.polynomial(([0], [1], [1], third, fourth)[n])  # type: ignore[arg-type]
        if n % 2 == 0:
            return division(m) * (division(m + 2) * division(m - 1) ** 2 - division(m - 2) * division(m + 1) ** 2)
        first, second = division(m + 2) * division(m) ** 3, division(m - 1) * division(m + 1) ** 3
        return first - scale * second if m % 2 else scale * first - second

    if degree == 2:
        yield from (x - root for root in field.roots(cubic.coeffs()))
        return
    factors = [each for each, _ in division(degree).factor()[1] if degree // 2 % each.degree() == 0]
    while factors:
        # The x of the multiples of a point whose own is a root of the first factor.
        first, multiples = factors[0], []
        for n in range(1, degree // 2 + 1):
            top, bottom = division(n - 1) * division(n + 1), division(n) ** 2
            top, bottom = (top * cubic * 4, bottom) if n % 2 else (top, bottom * cubic * 4)
            multiples.append((x - top * (bottom % first).inverse_mod(first)) % first)
        own = [each for each in factors if any(each.compose_mod(y, first).is_zero() for y in multiples)]
        factors, kernel = [each for each in factors if each not in own], field.polynomial([1])
        for each in own:
            kernel *= each
        if kernel.degree() == degree // 2:
            yield kernel


def _codomain(group: Group, kernel: Poly, degree: int) -> Group:
    """Velu's, from the sums of the powers of the kernel's roots."""
    count = kernel.degree()
    s1, s2, s3 = (kernel[count - i] * (-1) ** i if i <= count else group.field(0) for i in (1, 2, 3))
    squares, cubes = s1 * s1 - 2 * s2, s1**3 - 3 * s1 * s2 + 3 * s3
    t, w = 6 * squares + 2 * group.a * count, 10 * cubes + 6 * group.a * s1 + 4 * group.b * count
    if degree == 2:  # Its point is its own negative, and so counts once.
        t, w = t / 2, w / 2
    return Group(group.field, group.a - 5 * t, group.b - 7 * w)


def _velu(group: Group, kernel: Poly, degree: int) -> Morphism:
    """In Kohel's form, with the polynomial that has a root for each finite point of the kernel."""
    field, whole = group.field, kernel if degree == 2 else kernel**2
    x, slope = Rational.variable(field), Rational.of(field, whole.derivative(), whole)
    even = x * degree + whole[degree - 2] - (x * x * 3 + group.a) * slope
    even -= ((x * x + group.a) * x + group.b) * slope.derivative() * 2
    return Morphism(even, even.derivative())
