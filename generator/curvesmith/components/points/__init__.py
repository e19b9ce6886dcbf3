"""The group law and the encodings of points, for applications."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from curvesmith.algorithms.encodings.divisors import DivisorEncoding
from curvesmith.algorithms.encodings.encoding import TAG_IDENTITY, Encoding
from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.roots import Roots
from curvesmith.algorithms.subgroup import Subgroup
from curvesmith.algorithms.values import CompressedBytes, Point, PointBytes
from curvesmith.algorithms.words import are_zero
from curvesmith.components.component import CurveComponent, Facts
from curvesmith.components.harness import HarnessPart
from curvesmith.components.mul import Multiplication
from curvesmith.components.points.cases import group_cases
from curvesmith.language import Bytes, Int, Secret, Size, Unit, export, shared
from curvesmith.language.module import Module
from curvesmith.methods.membership import GroupCosts, Membership, choose_membership
from curvesmith.plan import Choice, CurvePlan

API = Unit("api", "The public functions on points: the group law, encodings, and Diffie-Hellman.")


@dataclass(frozen=True)
class SubgroupTest(Choice):
    membership: Membership


def group_costs(plan: CurvePlan) -> GroupCosts:
    costs = plan.costs
    maps = sum(map(costs.point_map, range(1, plan.curve.splitting.dimension)))
    addition = costs["point_add_entry"] + costs["entry_from_point"] + costs.routines.get("point_add_distinct", 0) / 2
    return GroupCosts(costs["point_double"], addition, plan[Multiplication].chosen.cost, maps)


class Points(CurveComponent):
    topic = "Points"
    unit = API

    @classmethod
    def choose(cls, plan: CurvePlan) -> SubgroupTest:
        return SubgroupTest(choose_membership(plan.curve, group_costs(plan), plan.model.judges_any_point))

    def declare(self, module: Module) -> None:
        module.publish(self.point_identity, self.point_generator, self.point_decode, self.point_encode)
        module.publish(self.point_encode_compressed, self.point_add, self.point_double, self.point_negate)
        module.publish(self.point_equal, self.point_is_identity)
        module.keep(are_zero, self.g.add, self.g.add_vartime, self.g.scalar_from_bytes)

    def harness(self) -> Iterator[HarnessPart]:
        yield HarnessPart(
            "group", lambda: group_cases(self.plan, self.reference, self.library[Multiplication].special_scalars)
        )

    def facts(self) -> Facts:
        return [("Subgroup test", self.plan[Points].membership.description)] * (self.plan.curve.cofactor > 1)

    @cached_property
    def subgroup(self) -> Subgroup | None:
        tools = self.library.maps or self.library.roots
        assert self.library.maps or isinstance(tools, Roots)
        mul = self.library[Multiplication].point_mul
        packed = self.library.packed_group if self.plan[Multiplication].packed else None
        if self.plan.curve.cofactor == 1:
            return None
        return Subgroup(self.g, self.plan[Points].membership, mul, tools, packed, self.library.paths)  # type: ignore[arg-type]

    @cached_property
    def encoding(self) -> Encoding:
        kind = DivisorEncoding if self.plan.curve.genus > 1 else PointEncoding
        return kind(self.g, self.subgroup, self.library.maps)

    @export()
    def point_identity(self) -> Point:
        """r = the identity."""
        return self.g.identity()

    @export()
    def point_generator(self) -> Point:
        """r = the generator."""
        return self.g.generator()

    @shared(name="point_decode")
    def decode(self, in_: Bytes) -> tuple[Point, Int]:
        """As P_point_decode, but without its wipe."""
        p, is_valid = self.encoding.decode(in_, 1)
        if is_valid:
            return p, 0
        return self.g.identity(), 0 if len(in_) == 1 and in_[0] == TAG_IDENTITY else -1

    @export(wipes=True, in_="encoded, sizeof encoded")
    def point_decode(self, in_: Bytes) -> tuple[Point, Int]:
        """Reads a point from len bytes. Fails, with r set to the identity, unless they are exactly what one of the
        two functions below writes for some point of the subgroup.
        """
        return self.decode(in_)

    @export()
    def point_encode(self, p: Secret[Point]) -> tuple[Secret[PointBytes], Secret[Size]]:
        """Writes p and returns the length, which is 1 for the identity. Any bytes after it are 0."""
        return self.encoding.encode(p)

    @export()
    def point_encode_compressed(self, p: Secret[Point]) -> tuple[Secret[CompressedBytes], Secret[Size]]:
        """The same in compressed form."""
        return self.encoding.encode_compressed(p)

    @export()
    def point_add(self, p: Secret[Point], q: Secret[Point]) -> Secret[Point]:
        """r = p + q, for every p and q."""
        return self.g.add(p, q)

    @export()
    def point_double(self, p: Secret[Point]) -> Secret[Point]:
        """r = 2p."""
        return self.g.double(p)

    @export()
    def point_negate(self, p: Secret[Point]) -> Secret[Point]:
        """r = -p."""
        return -p

    @export()
    def point_equal(self, p: Secret[Point], q: Secret[Point]) -> Secret[Int]:
        """Returns 1 if p = q, else 0. This is an answer, not a status."""
        return self.g.are_equal(p, q)

    @export()
    def point_is_identity(self, p: Secret[Point]) -> Secret[Int]:
        """Returns 1 if p is the identity, else 0. This is an answer, not a status."""
        return self.g.is_identity(p)
