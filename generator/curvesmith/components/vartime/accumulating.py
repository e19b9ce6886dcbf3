"""For the methods in variable time that add to an accumulator for each size of digit."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Affine, Point
from curvesmith.language import Byte, Flag, Out, Slice, procedure


@procedure()
def accumulate(g: Group, total: Out[Point], earlier: Byte, q: Affine, negate: Flag) -> Byte:
    """total += q, or -= q, on a binary curve. `earlier` counts its addends up to 2. Returns the new count."""
    if earlier > 1:
        result = g.add_affine(total, q, negate)
    elif earlier == 1:  # Its Z is still 1.
        result = g.routines["point_add_ones"](total, q, negate)
    else:
        total = g.from_affine(q, negate)
        return 1
    # Each quick addition gives Z = 0 in each case that it gets wrong.
    if g.is_identity(result):
        result = g.add_vartime(total, g.from_affine(q, negate))
    total = result
    return 2


@procedure()
def sum_odd_multiples(g: Group, entries: int, accumulators: Out[Slice[Point]]) -> Point:
    """r = the sum of 2i + 1 times accumulator i. They are used up."""
    # Knuth: with S(i) the sum of accumulators i and up, that is S(0) + 2 (S(1) + S(2) + ...).
    total = accumulators[entries - 1]
    for i in reversed(range(entries - 1)):
        accumulators[i] = g.add_vartime(accumulators[i], accumulators[i + 1])
        if i == 0:
            total = g.double(total)
        total = g.add_vartime(total, accumulators[i])
    return total
