"""Solinas's tau-adic digits, for a Koblitz curve.

There the map (x, y) -> (x^2, y^2), or else its negative, is a root T of T^2 - T + 2. We write an element of Z[T] as
the pair (x, y) for x - y T. If x is even, dividing by T gives (x/2 - y, x/2).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from flint import fmpz_mod_poly_ctx

from curvesmith.derive.binary.curve import BinaryWeierstrass
from curvesmith.derive.curve import Curve
from curvesmith.ir.builder import Machine
from curvesmith.methods.decomposition import decompose
from curvesmith.methods.scalar_code import Split, make_split, signed_width

Pair = tuple[int, int]
WIDTHS = range(2, 7)
_SLACK = 256  # in the bounds, for the digits


def is_koblitz(curve: Curve) -> bool:
    shape, field = curve.shape, curve.field
    return (
        isinstance(shape, BinaryWeierstrass)
        and field.degree == 1
        and [*map(field.rank, shape.values)] in ([0, 1], [1, 1])
    )


def tau_eigenvalue(curve: Curve) -> int:
    group, (x, y) = curve.shape.group, curve.generator
    sign = 1 if curve.shape.values[0].is_one() else -1
    roots = (int(each) for each, _ in fmpz_mod_poly_ctx(curve.order)([2, -1, 1]).roots())
    return next(each for each in roots if group.multiply(sign * each % curve.order, (x, y)) == (x * x, y * y))


def _norm(pair: Pair) -> int:
    x, y = pair
    return x * x - x * y + 2 * y * y


@dataclass(frozen=True)
class TauDigits:
    """A digit is the element of least norm in its odd class modulo T^width."""

    width: int

    @cached_property
    def residue_of_tau(self) -> int:
        """Modulo T^width, every element is an integer modulo 2^width."""
        return next(t for t in range(0, 1 << self.width, 2) if (t * t - t + 2) % (1 << self.width) == 0)

    @cached_property
    def positive(self) -> list[Pair]:
        """Those of the classes 1, 3, 5, ... below 2^(width - 1). The others are their negatives."""
        near = range(-2 * self.width, 2 * self.width + 1)
        size, small = 1 << self.width, sorted(product(near, near), key=_norm)
        return [
            next(x for x in small if (x[0] - x[1] * self.residue_of_tau) % size == u) for u in range(1, size // 2, 2)
        ]

    @cached_property
    def expansions(self) -> list[list[int]]:
        """Each of those as a sum of powers of T with the digits -1, 0 and 1, the lowest first."""
        return [[*_non_adjacent_form(*each)] for each in self.positive]

    @property
    def final_additions(self) -> int:
        return sum(digit != 0 for each in self.expansions for digit in each) - 1


def _non_adjacent_form(x: int, y: int) -> Iterator[int]:
    while x or y:
        yield (digit := x % 2 and 2 - (x - 2 * y) % 4)
        x, y = (x - digit) // 2 - y, (x - digit) // 2


@dataclass(frozen=True)
class Tau:
    digits: TauDigits
    eigenvalue: int
    split: Split  # into a pair
    unit: int  # throughout, |x| <= 10 unit, |y| <= 6 unit and |x - y| <= 8 unit
    columns: int


def plan_tau(curve: Curve, machine: Machine, width: int) -> Tau:
    eigenvalue = tau_eigenvalue(curve)
    parts = decompose(curve.order, (1, curve.order - eigenvalue), (False, False), machine.word_bits)
    unit = max(parts.bounds) // 4 + _SLACK
    split = make_split(machine, parts, signed_width(machine, (11 * unit).bit_length()), "_tau")
    # Each column halves the norm, until that is as small as a digit's.
    columns = _norm((parts.bounds[0], -parts.bounds[1])).bit_length() + 3 * width
    return Tau(TauDigits(width), eigenvalue, split, unit, columns)
