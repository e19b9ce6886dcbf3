"""Points of the subgroup, as sums of multiples of a few base points and their images.

A multiple may depend on bits of a scalar. It is then a polynomial in their signs, 1 - 2 bit, whose squares are 1.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd

from curvesmith_verify.linked.functions.diagrams import Bit
from curvesmith_verify.linked.functions.path import unknown
from curvesmith_verify.smt.exceptions import Relations
from curvesmith_verify.smt.verdict import NotProvedError

UNIT = 1 << 32
"""Coefficients are kept times this, since a choice between two points has halves in it."""

Signs = frozenset[Bit]
Polynomial = dict[Signs, int]
Base = Hashable
_Term = tuple[Base, int, Signs]  # with the eigenvalue of the image


@dataclass(frozen=True)
class Multiple:
    terms: Mapping[_Term, int]

    @staticmethod
    def of(base: Base, times: int = 1) -> "Multiple":
        return total([((base, 1, frozenset()), times * UNIT)])

    def __add__(self, other: "Multiple") -> "Multiple":
        return total([*self.terms.items(), *other.terms.items()])

    def __sub__(self, other: "Multiple") -> "Multiple":
        return self + other * -1

    def __mul__(self, factor: int) -> "Multiple":
        return Multiple({term: c * factor for term, c in self.terms.items()})

    def mapped(self, eigenvalue: int, order: int) -> "Multiple":
        return total(((base, image * eigenvalue % order, signs), c) for (base, image, signs), c in self.terms.items())

    def modulo(self, order: int) -> frozenset[tuple[Base, Signs, int]]:
        """Equal for equal points."""
        merged = total(((base, 1, signs), c * image) for (base, image, signs), c in self.terms.items())
        return frozenset((base, signs, c % order) for (base, _, signs), c in merged.terms.items() if c % order)

    @property
    def bases(self) -> set[Base]:
        return {base for base, _, _ in self.terms}


ZERO = Multiple({})


def total(terms: Iterable[tuple[_Term, int]]) -> Multiple:
    result: dict[_Term, int] = {}
    for term, c in terms:
        result[term] = result.get(term, 0) + c
    return Multiple({term: c for term, c in result.items() if c})


def chosen(variables: Sequence[Bit], options: Sequence[Multiple]) -> Multiple:
    """Option i is for the variables that spell i, with the first as its lowest bit."""
    if not variables:
        return options[0]
    clear, set_ = (chosen(variables[1:], options[start::2]) for start in (0, 1))
    signed = (((base, image, signs ^ {variables[0]}), c) for (base, image, signs), c in (clear - set_).terms.items())
    twice = total([*clear.terms.items(), *set_.terms.items(), *signed])
    if any(c % 2 for c in twice.terms.values()):
        raise unknown("a point depends on too many bits at once")
    return Multiple({term: c // 2 for term, c in twice.terms.items()})


class Lattice:
    """Shows that a multiple of one base point is never the identity, whatever its bits are."""

    def __init__(self, relations: Relations) -> None:
        self._relations, self._clear = relations, [0] * len(relations.eigenvalues)

    def excludes_identity(self, point: Multiple, bounded: Sequence[tuple[Polynomial, int]]) -> bool:
        """Its vector of integers is not 0, by their low bits. Nor is it long enough to stand for 0."""
        parts: dict[int, Polynomial] = {each: {} for each in self._relations.eigenvalues}
        for (_, image, signs), c in point.terms.items():
            if image not in parts:
                return False
            parts[image][signs] = c
        # Changing a sign changes a part by a multiple of its step.
        starts = [sum(each.values()) for each in parts.values()]
        steps = [2 * gcd(*(c for signs, c in each.items() if signs)) for each in parts.values()]
        divisor, order = gcd(*starts, *steps), self._relations.order
        if not any(x % y if y else x for x, y in zip(starts, steps, strict=True)) or divisor % order == 0:
            return False
        radii = [_size(each, bounded) // divisor for each in parts.values()]
        if len(parts) < len(self._clear) or sum(map(bool, radii)) < 2:
            return sum(map(bool, radii)) < 2 and max(radii) < order
        if any(map(int.__gt__, radii, self._clear)):
            try:
                # A skewed lattice of all the images has too many vectors to try near a flat box.
                used = [i for i, each in enumerate(radii) if each]
                own = self._relations if len(used) == len(radii) else self._relations.among(used)
                own.require_none_within([radii[i] for i in used])
            except NotProvedError:
                return False
            self._clear = radii
        return True


def _size(part: Polynomial, bounded: Sequence[tuple[Polynomial, int]]) -> int:
    """At most. A part that is the top of a sub-scalar is smaller than its own terms show."""
    sizes = [sum(map(abs, part.values()))]
    top = max(filter(None, part), key=lambda signs: abs(part[signs]), default=None)
    for whole, most in (each for each in bounded if top in each[0]):
        assert top
        ratio = Fraction(whole[top], part[top])
        for up, down in ((ratio.numerator, ratio.denominator), (-ratio.numerator, ratio.denominator)):
            rest = sum(abs(down * whole.get(x, 0) - up * part.get(x, 0)) for x in whole.keys() | part.keys())
            sizes.append((down * most * UNIT + rest) // abs(up))
    return min(sizes)
