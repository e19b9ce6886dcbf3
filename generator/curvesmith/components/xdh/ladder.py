"""Montgomery's ladder on x alone."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import FieldBytes, Layout
from curvesmith.algorithms.words import bit_of
from curvesmith.language import Flag, Out, Secret, procedure


class Rungs(Layout):
    """The x = X / Z of the points U and V of a ladder, and the x of U - V."""


@procedure()
def climb(g: Group, bits: int, state: Out[Secret[Rungs]], k: Secret[FieldBytes]) -> None:
    """From U = the identity and V = P, to U = [k]P."""
    # A step leaves the pair swapped if its bit is 1. The last bit is 0.
    previous: Flag = 0
    for i in range(8 * g.f.bytes - bits, 8 * g.f.bytes):
        bit = bit_of(k, i)
        state = g.routines["xdh_step"](state, bit ^ previous)
        previous = bit
