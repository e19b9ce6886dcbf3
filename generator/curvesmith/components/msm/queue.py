"""The additions that wait for a shared inversion, and the states of their buckets."""

from curvesmith.algorithms.values import Layout
from curvesmith.language import Constant, Size, Struct

HAS_PLAIN = Constant("HAS_PLAIN", 1)
HAS_PROJECTIVE = Constant("HAS_PROJECTIVE", 2)
IS_QUEUED = Constant("IS_QUEUED", 4)


class Plain(Layout):
    """The (x, y) of a point on the Weierstrass curve, or an affine divisor."""


class Queued(Struct):
    """An addition to come. Both are places among the plain points."""

    addend: Size
    bucket: Size
