"""Halve-and-add, on a binary curve in lambda coordinates."""

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.linear_maps import TabledMaps
from curvesmith.algorithms.values import Affine, Point
from curvesmith.components.vartime.accumulating import accumulate, sum_odd_multiples
from curvesmith.components.vartime.digits import Digits
from curvesmith.components.vartime.interleave import END, Schedule
from curvesmith.language import Byte, Flag, Size, Unit, array, shared


class Halving:
    unit = Unit(
        "halving",
        "Halve-and-add, in variable time. From the top column down, the point is halved, and added to an accumulator "
        "for the size of each digit. Those are summed at the end.",
    )

    def __init__(self, g: Group, maps: TabledMaps, digits: Digits) -> None:
        self.f, self.g, self.digits, self._maps = g.f, g, digits, maps
        self._one = g.f.constant("ONE", (1,))
        self._a = g.f.constant("A", g.f.numbers.coefficients(g.curve.shape.coefficients["a"]))

    @shared(keeps_frame=True)
    def halve(self, p: Affine) -> Affine:
        """The half (u, s) of (x, l) has s^2 + s = x + a and u^2 = x (x + l + s + 1).

        Of the two s, the one is taken whose u has the trace 1 of a, since that half is a double itself.
        """
        s = self._maps.solve_quadratic(p.x + self._a)
        square = (p.x + p.l + s) * p.x
        if self._maps.trace(square):
            s += self._one
        else:
            square += p.x
        return Affine(x=self._maps.sqrt(square), l=s)

    @shared()
    def halve_and_add(self, p: Point, plan: Schedule, top: Size) -> Point:
        """r = the part of the plan in the columns up to `top`, where column i weighs 2^(i - top). p is finite."""
        g, entries = self.g, self.digits.entries
        images, accumulators = array(Affine, g.dimension), array(Point, entries)
        counts = array(Byte, entries)
        accumulators[0] = p
        g.affine_from_points(images, accumulators, 1)
        for i in range(entries):
            accumulators[i], counts[i] = g.identity(), 0
        for column in reversed(range(top + 1)):
            if column < top:
                images[0] = self.halve(images[0])
            following = plan.first[column]
            if following != END:
                for image in g.later_images:
                    images[image] = g.map_to(image, "entry")(images[g.source_of(image)])
            while following != END:
                a = plan.addends[following - 1]
                own = a.slot % entries
                counts[own] = accumulate(g, accumulators[own], counts[own], images[a.slot // entries], Flag(a.negate))
                following = a.following
        return sum_odd_multiples(g, int(entries), accumulators)
