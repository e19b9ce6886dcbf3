"""Doubles any point of the curve until its order is odd, in constant time."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.subgroup import double_often
from curvesmith.algorithms.values import Fe, Point
from curvesmith.language import Flag, Secret, Unit, select, shared


class Doubling:
    unit = Unit(
        "odd_order", "From the coordinates of any point of the curve to a point of odd order, in constant time."
    )

    def __init__(self, g: Group) -> None:
        self.f, self.g = g.f, g
        self.factor = g.curve.cofactor & -g.curve.cofactor

    @shared(keeps_frame=True)
    def point_of_odd_order(self, x: Secret[Fe], y: Secret[Fe], is_finite: Secret[Flag]) -> Secret[Point]:
        """r = [{self.factor}](x, y), or the identity unless the flag is set. Additions are right for such points."""
        # A point of the curve that this refuses has an order which divides the factor.
        p, is_reached = self.g.routines["point_from_xy"](x, y)
        identity = self.g.identity()
        p = select(is_finite & is_reached, p, identity)
        if self.factor > 1:
            return double_often(self.g, self.factor.bit_length() - 1, p)
        return p
