"""Montgomery's ladder on x alone."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Fe, FieldBytes, Layout
from curvesmith.algorithms.words import bit_of
from curvesmith.language import Flag, Out, Secret, procedure


class Rungs(Layout):
    """The x = X / Z of the points U and V of a ladder."""


@procedure()
def climb(g: Group, bits: int, state: Out[Secret[Rungs]], k: Secret[FieldBytes], x: Secret[Fe]) -> None:
    """From (the identity, P) to U = [k]P, for the P with this x."""
    # A step leaves the pair swapped if its bit is 1. The last bit is 0.
    previous: Flag = 0
    for i in range(8 * g.f.bytes - bits, 8 * g.f.bytes):
        bit = bit_of(k, i)
        state = g.routines["xdh_step"](state, bit ^ previous, x)
        previous = bit
