"""From one or two field elements to a point of the subgroup. Two share the time of inversions and roots."""

from functools import cached_property
from typing import Annotated, Any

from curvesmith.algorithms.subgroup import combine, digit_table
from curvesmith.algorithms.values import Fe, Point
from curvesmith.components.component import Library
from curvesmith.components.hash_to_curve.clearing import OddPart
from curvesmith.components.hash_to_curve.maps import MAPPINGS
from curvesmith.components.points import Points
from curvesmith.derive.hashing.suite import Suite
from curvesmith.language import Flag, Out, Secret, Sized, Slice, Unit, array, procedure, shared
from curvesmith.methods.membership import Combination

_UNIT = Unit("map_to_curve", "From field elements to a point of the subgroup, as in RFC 9380 and in constant time.")

Each = Annotated[Slice[Fe], Sized(lambda owner: owner.count)]


class Stages:
    """What does not depend on the number of elements."""

    unit = _UNIT

    def __init__(self, library: Library, suite: Suite, odd_part: OddPart | None) -> None:
        self.f, self.g, self.odd_part, self._subgroup = library.f, library.g, odd_part, library[Points].subgroup
        self.mapping, self._factor = MAPPINGS[suite.map.name](suite, library.ratios), library.doubling.factor
        self._keeps_x, self.has_isogeny = self.g.curve.shape.even_coordinate == "x", bool(suite.isogeny)
        if suite.isogeny:
            even, odd = suite.isogeny.even, suite.isogeny.odd
            common = even.denominator * odd.denominator // even.denominator.gcd(odd.denominator)
            parts = (*(each.numerator * (common // each.denominator) for each in (even, odd)), common)
            # With an odd degree, x and y lie over the square and the cube of the kernel's polynomial.
            kernel = common // even.denominator
            self._has_kernel = kernel.degree() > 0 and kernel**3 == common
            parts = (even.numerator, parts[1], kernel) if self._has_kernel else parts
            last = "ISOGENY_KERNEL" if self._has_kernel else "ISOGENY_BOTTOM"
            names = (*(f"ISOGENY_{each}" for each in ("XY" if self._keeps_x else "YX")), last)
            self._even, self._odd, self._bottom = (
                self.f.polynomial(x, y.coeffs()) for x, y in zip(names, parts, strict=True)
            )

    def _table(self, name: str, combination: Combination, doc: str) -> Any:
        assert self.odd_part
        labels = [*(each.label for each in self.g.curve.splitting.images[: self.odd_part.images]), "INNER"]
        terms = zip(combination.multiples, labels, strict=False)
        return digit_table(name, combination, doc + "".join(f"\n    [{x:#x}]{label}" for x, label in terms))

    @cached_property
    def _digits(self) -> Any:
        assert self.odd_part
        doc = f"On every point of the curve, this is the suite's cofactor over {self._factor}:"
        return self._table("CLEARING", self.odd_part.outer, doc)

    @cached_property
    def _inner_digits(self) -> Any:
        assert self.odd_part and self.odd_part.inner
        return self._table("INNER", self.odd_part.inner, "A sum that CLEARING multiplies again:")

    @procedure(results=("x", "y", "bottom"))
    def isogeny(self, s: Secret[Fe], t: Secret[Fe]) -> tuple[Secret[Fe], Secret[Fe], Secret[Fe]]:
        """The image of (s, t) on the library's curve is (x, y) / bottom."""
        f = self.f
        even, odd, bottom = f.evaluate(self._even, s), t * f.evaluate(self._odd, s), f.evaluate(self._bottom, s)
        if self._has_kernel:
            even *= bottom
            bottom *= bottom**2
        return (even, odd, bottom) if self._keeps_x else (odd, even, bottom)

    @shared(keeps_frame=True)
    def clear_odd_cofactor(self, p: Secret[Point]) -> Secret[Point]:
        """r = p times the suite's cofactor over {self._factor}, for p of odd order."""
        assert self.odd_part
        g, count, mapped = self.g, len(self.odd_part.outer.rows), self.odd_part.images
        images = array(Point, count)
        images[0] = p
        for image in g.later_images[: mapped - 1]:
            images[image] = g.map_to(image)(images[g.source_of(image)])
        if self.odd_part.inner:
            assert self._subgroup
            inner = self._subgroup.combine(mapped, images, self._inner_digits)
            images[mapped] = inner
        if not self._subgroup:
            return combine(g, images, self._digits)
        return self._subgroup.combine(count, images, self._digits)


class Images:
    unit = _UNIT

    def __init__(self, library: Library, stages: Stages, count: int) -> None:
        self.f, self.g, self.count, self._stages, self._mapping = library.f, library.g, count, stages, stages.mapping
        self._ratios, self._doubling, self._invert_two = (
            library.many_ratios,
            library.doubling,
            library.powers.fe_invert_two,
        )
        self._name = ("map_one", "map_two")[count - 1]
        self._doc = ("the image of u[0]", "the sum of the images of u[0] and u[1]")[count - 1]

    @procedure()
    def invert_each(self, a: Out[Secret[Each]]) -> None:
        if self.count == 1:
            a[0] = self.f.invert(a[0])
        else:
            a[:2] = self._invert_two(a)

    @procedure(name="{self._name}_to_source", keeps_frame=True)
    def to_source(self, x: Out[Secret[Each]], y: Out[Secret[Each]], u: Secret[Each]) -> None:
        """map_to_curve, before any isogeny."""
        each, kept = self._mapping.roots, array(self._mapping.kept, self.count)
        tops, bottoms = array(Fe, self.count * each), array(Fe, self.count * each)
        roots, are_squares = array(Fe, self.count * each), array(Flag, self.count * each)
        for i in range(self.count):
            kept[i] = self._mapping.start(tops[i * each :], bottoms[i * each :], u[i])
        self._ratios.roots_of_ratios(self.count * each, roots, are_squares, tops, bottoms)
        for i in range(self.count):
            x[i], y[i] = self._mapping.finish(kept[i], u[i], roots[i * each :], are_squares[i * each :])
        if self._mapping.gives_fraction:
            for i in range(self.count):
                bottoms[i] = kept[i].bottom
            self.invert_each(bottoms)
            for i in range(self.count):
                x[i] *= bottoms[i]

    @shared(name="{self._name}", keeps_frame=True)
    def point_from(self, u: Secret[Each]) -> Secret[Point]:
        """r = {self._doc}, times the suite's cofactor."""
        x, y, points = array(Fe, self.count), array(Fe, self.count), array(Point, self.count)
        self.to_source(x, y, u)
        if self._stages.has_isogeny:
            inverses = array(Fe, self.count)
            for i in range(self.count):
                x[i], y[i], inverses[i] = self._stages.isogeny(x[i], y[i])
            self.invert_each(inverses)
            for i in range(self.count):
                is_finite = self.f.is_zero(inverses[i]) ^ 1
                points[i] = self._doubling.point_of_odd_order(x[i] * inverses[i], y[i] * inverses[i], is_finite)
        else:
            for i in range(self.count):
                points[i] = self._doubling.point_of_odd_order(x[i], y[i], 1)
        if self.count > 1:
            points[0] = self.g.add(points[0], points[1])
        return self._stages.clear_odd_cofactor(points[0]) if self._stages.odd_part else points[0]
