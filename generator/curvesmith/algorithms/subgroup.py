"""Tests whether a public point lies in the subgroup, and clears the cofactor."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.linear_maps import TabledMaps
from curvesmith.algorithms.packed import PackedGroup
from curvesmith.algorithms.paths import Paths
from curvesmith.algorithms.roots import Roots
from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import Fe, Point, ScalarBytes
from curvesmith.language import Flag, Int8, Secret, Size, Slice, Unit, Value, array, procedure, shared
from curvesmith.language.tree import Table
from curvesmith.language.types import INT8, Array, Record
from curvesmith.methods.membership import Combination, Membership
from curvesmith.notation import integer

_BEYOND_CONTRACTS = (
    "\n\nThe maps and additions are used here beyond their contracts, which speak of the subgroup. On any other point "
    "they are either right, or make every coordinate 0. That stays so, and never passes for the identity."
)


def digit_table(name: str, combination: Combination, doc: str = "") -> Any:
    digits = [digit for column in zip(*combination.rows, strict=True) for digit in column]
    return Table(name, Array(INT8, len(digits)), digits, doc)


if TYPE_CHECKING:
    PackedPoint = Point
else:

    class PackedPoint(Value):
        @staticmethod
        def record(owner: Any) -> Record:
            return owner.packed.point


@procedure()
def combine(g: Group, points: Secret[Slice[Point]], digits: Slice[Int8]) -> Secret[Point]:
    """r = a sum of multiples of the points. A column has a digit -1, 0 or 1 for each, and the top one is first."""
    first: Size = 0
    while digits[first] == 0:
        first += 1
    total = points[first]
    if digits[first] < 0:
        total = -total
    for i in range(first + 1, len(digits)):
        if len(points) == 1 and digits[i] == 0 and i + 1 < len(digits):
            total = g.double_partial(total)
        elif i % len(points) == 0:
            total = g.double(total)
        if digits[i] > 0:
            total = g.add(total, points[i % len(points)])
        elif digits[i] < 0:
            opposite = -points[i % len(points)]
            total = g.add(total, opposite)
    return total


@procedure()
def double_often(g: Group, doublings: int, p: Secret[Point]) -> Secret[Point]:
    """Doublings are right for every point, and leave one of odd order, for which additions are too."""
    total = p
    for _ in range(1, doublings):
        total = g.double_partial(total)
    return g.double(total)


class Subgroup:
    def __init__(
        self,
        g: Group,
        way: Membership,
        mul: Callable[[Point, ScalarBytes], Point],
        tools: TabledMaps | Roots,
        packed: PackedGroup | None,
        paths: Paths,
    ) -> None:
        # A projective sum fails at a point of order 2, and back in other coordinates that would pass for the identity.
        self.packed = packed if packed and (packed.model is g.model or g.curve.cofactor % 2) else None
        self._has_vectors = paths.has_vectors
        self.f, self.g, self.way, self._mul, self._tools = g.f, g, way, mul, tools
        doc = (
            f"Points of the curve outside the subgroup, whose cofactor is {integer(g.curve.cofactor)}. They are public."
        )
        self.unit = Unit("subgroup", doc + _BEYOND_CONTRACTS * g.model.judges_any_point)
        self._odd_part = digit_table("ODD_PART", way.odd_part or Combination.of([1]), "Of the cofactor.")
        self._inverse = byte_table("INVERSE_COFACTOR", way.inverse_cofactor.to_bytes(g.scalar_bytes))
        self._reduced = byte_table("REDUCED_COFACTOR", (way.shortcut or 0).to_bytes(g.scalar_bytes))

    @cached_property
    def _relation(self) -> Any:
        relation = self.way.relation
        assert relation
        terms = zip(relation.multiples, self.g.curve.splitting.images, strict=False)
        doc = "This combination of the images kills the subgroup. Its norm is prime to the cofactor, "
        doc += "so it kills nothing else."
        doc += "".join(f"\n    [{multiple:#x}]{image.label}" for multiple, image in terms)
        return digit_table("RELATION", relation, doc if len(relation.rows) > 1 else "The order.")

    @cached_property
    def _a(self) -> Any:
        return self.f.constant("A", self.f.numbers.coefficients(self.g.curve.shape.coefficients["a"]))

    @procedure(name="combine_here")
    def combine(self, count: int, points: Secret[Slice[Point]], digits: Slice[Int8]) -> Secret[Point]:
        if self.packed and self._has_vectors():
            entered = array(PackedPoint, count)
            for i in range(count):
                entered[i] = self.packed.enter(points[i])
            total = combine(self.packed, entered, digits)
            return self.packed.leave(total)
        return combine(self.g, points[:count], digits)

    @shared()
    def has_halves(self, x: Fe, y: Fe) -> Flag:
        """Returns 1 if (x, y) is in the subgroup. A point is a double if x + a has trace 0."""
        maps = self._tools
        assert isinstance(maps, TabledMaps)
        t = x + self._a
        if self.way.traces == 1:
            return not maps.trace(t)
        if maps.trace(t):
            return 0
        # Its halves have s^2 + s = x + a and u^2 = y + s x. They are doubles if u + a has trace 0, and here a has.
        t = maps.solve_quadratic(t) * x + y
        return not maps.trace(t)

    @shared()
    def has_square_residues(self, coordinate: Fe) -> Flag:
        """Returns 1 if the points with this coordinate are doubles, and so in the subgroup."""
        roots = self._tools
        assert isinstance(roots, Roots)
        for index in tuple(range(self.way.residues)):
            residue = self.g.routines[f"halving_residue_{index}"](coordinate)
            if self.g.routines["base_is_zero"](residue):
                return 0
            residue, is_square = roots.base_sqrt(residue)
            if not is_square:
                return 0
        return 1

    @shared()
    def is_in_subgroup(self, p: Point) -> Flag:
        g = self.g
        if not self.way.relation:
            # Multiplying by the cofactor, and then by its inverse modulo the order, leaves p's part in the subgroup.
            part = self._mul(self.clear_cofactor(p), self._inverse)
            return not g.is_identity(part) and g.are_equal(part, p)
        images = array(Point, len(self.way.relation.rows))
        images[0] = p
        for image in g.later_images[: len(images) - 1]:
            images[image] = g.map_to(image)(images[g.source_of(image)])
        total = self.combine(len(self.way.relation.rows), images, self._relation)
        return g.is_identity(total)

    @shared()
    def clear_cofactor(self, p: Point) -> Point:
        """r = [cofactor]p, which lies in the subgroup."""
        # The cofactor is so long that testing an honest point, and then using the maps on it, is quicker.
        if self.way.shortcut and self.is_in_subgroup(p):
            return self._mul(p, self._reduced)
        total = p
        if self.way.doublings:
            if self.packed and self._has_vectors():
                entered = self.packed.enter(total)
                entered = double_often(self.packed, self.way.doublings, entered)
                total = self.packed.leave(entered)
            else:
                total = double_often(self.g, self.way.doublings, total)
        if self.way.odd_part:
            alone = array(Point, 1)
            alone[0] = total
            total = self.combine(1, alone, self._odd_part)
        return total
