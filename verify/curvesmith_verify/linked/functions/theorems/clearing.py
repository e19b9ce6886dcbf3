"""From any point of the curve to one of the subgroup."""

from collections.abc import Sequence
from functools import reduce
from operator import add, mul

from curvesmith_verify.linked.functions.diagrams import Bit
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.endomorphisms import Endomorphism, Ring
from curvesmith_verify.linked.functions.multiples import UNIT, ZERO, Multiple
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.linked.functions.points import Given
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.linked.functions.theorems import group as group  # Its procedures come first.
from curvesmith_verify.linked.functions.theorems.theorem import Case, theorem
from curvesmith_verify.linked.functions.whole_curve import IDENTITY, Beyond


@theorem(
    "odd <- fe fe open",
    "doubles (x, y) until its order is odd, or gives the identity without the flag or a point",
    procedure="point_of_odd_order",
    opaque_bits=0,
)
def of_odd_order(t: Terms, x: Element, y: Element, is_finite: Bit) -> Sequence[Multiple]:
    """Doublings kill each point of the curve that `point_from_xy` refuses."""
    point = t.points.given(t.path, x, y) if t.path.decide(is_finite) else None
    is_killed = point is None or ("refused", Given(x, y)) in t.path.witnesses
    return (ZERO if point is None or is_killed else point * t.points.whole.even_part,)


def _odd_cofactor(t: Terms) -> int:
    assert t.stated.suite
    return t.stated.suite.cofactor // t.points.whole.even_part


def _is_identity_with(t: Terms, p: Multiple, point: Multiple, others: Sequence[Multiple]) -> bool:
    """Whether the point is the identity for every p for which the others are. Each is a sum of images of p."""
    if any(not (point + each).terms for each in others):
        return True
    ring, [start] = Ring(t.stated), p.bases
    assert isinstance(start, Beyond) and t.library.group

    def of_term(base: Beyond, times: int) -> Endomorphism:
        maps = (ring.of_map(t.points.whole.degree_of(x), t.points.facts.eigenvalues[x]) for x in base.maps)
        return reduce(mul, maps, ring.integer(times))

    def of_sum(total: Multiple) -> Endomorphism | None:
        terms = [
            (x, c // UNIT) for (x, image, signs), c in total.terms.items() if image == 1 and not signs and not c % UNIT
        ]
        own = [of_term(x, c) for x, c in terms if isinstance(x, Beyond) and x.origin is start.origin]
        return reduce(add, own, ring.integer(0)) if len(own) == len(total.terms) else None

    wanted = of_sum(point)
    return wanted is not None and ring.kills(wanted, [each for each in map(of_sum, others) if each])


def _clears(t: Terms, p: Multiple, result: Multiple) -> bool:
    stated, whole = t.stated, t.points.whole
    multiple = _odd_cofactor(t) * whole.even_part
    if multiple % stated.cofactor and not (ring := Ring(stated)).kills(ring.integer(multiple * stated.order)):
        return False
    difference = result - p * _odd_cofactor(t)
    if not whole.is_beyond(p) or not difference.terms:
        return t.is_identity(difference)
    # The code may have put the identity in place of a point that it found to be that.
    found = [
        x
        for name, x in t.path.witnesses.items()
        if isinstance(name, tuple) and name[0] == IDENTITY and isinstance(x, Multiple)
    ]
    if any(_is_image(t, p, each) for each in found):
        return all(_is_image(t, p, Multiple.of(each, whole.even_part)) for each in result.bases)
    return _is_identity_with(t, p, difference, found)


def _is_image(t: Terms, p: Multiple, point: Multiple) -> bool:
    """Of p, by maps that kill no point."""
    [start], base = p.bases, next(iter(point.bases))
    assert isinstance(start, Beyond)
    if (
        not isinstance(base, Beyond)
        or base.origin is not start.origin
        or point != Multiple.of(base, t.points.whole.even_part)
    ):
        return False
    return all(map(t.points.whole.degree_of, base.maps))


@theorem(
    "cleared <- odd",
    "multiplies a point of odd order by what is left of the suite's cofactor, and so gives one of the subgroup",
    procedure="clear_odd_cofactor",
    opaque_bits=0,
    cases=lambda _: [Case(holds=_clears)],
)
def _clear(t: Terms, p: Multiple) -> Sequence[Multiple]:
    return (p * _odd_cofactor(t),)


def cleared(t: Terms, p: Multiple) -> Multiple:
    """From a point that has been doubled until its order is odd."""
    assert t.stated.suite
    if t.stated.suite.cofactor % t.points.whole.even_part:
        raise unknown("the suite's cofactor leaves points of even order")
    return p if _odd_cofactor(t) == 1 else _clear(t, p)[0]
