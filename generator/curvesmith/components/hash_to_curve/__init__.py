"""Hashing to the curve, as in RFC 9380."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Annotated, Any

from curvesmith.algorithms.values import Fe, Point
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.harness import Answer
from curvesmith.components.hash_to_curve.clearing import OddPart, choose_odd_part
from curvesmith.components.hash_to_curve.expansion import LONGEST_TAG, Expansion
from curvesmith.components.hash_to_curve.images import Images, Stages
from curvesmith.components.hashing import HASHES, Hashed
from curvesmith.components.scalars import Scalars
from curvesmith.derive.hashing.suite import Suite, suite_obstacle
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Int,
    Out,
    Secret,
    Sized,
    Slice,
    Unit,
    array,
    export,
    fill,
    procedure,
    shared,
)
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith_verify.reference import hashing as reference
from curvesmith_verify.reference.stated import read_stated

Uniform = Annotated[Slice[Byte], Sized(lambda owner: owner.uniform_bytes)]


@dataclass(frozen=True)
class Clearing(Hashed):
    suite: Suite
    odd_part: OddPart | None  # of the suite's cofactor


class HashToCurve(CurveComponent):
    topic, feature, needs = "Hashing", "hash_to_curve", (Scalars,)
    unit = Unit("hash_to_curve", "Hashing to the curve, as in RFC 9380 and in constant time.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        choice = self.plan[HashToCurve]
        suite = self._suite = choice.suite
        self._expansion, stages = Expansion(choice.hashing.hash, suite.k), Stages(library, suite, choice.odd_part)
        self._one, self._two = (Images(library, stages, count) for count in (1, 2))
        self._piece_bytes = Constant(
            "PIECE_BYTES", suite.coefficient_bytes, "L: this many are reduced to a coefficient."
        )
        self.uniform_bytes = self.f.degree * self._piece_bytes
        self._expander = (
            f"expand_message_{'xmd' if choice.hashing.hash.size else 'xof'} with {choice.hashing.hash.title}"
        )

    @classmethod
    def choose(cls, plan: CurvePlan) -> Clearing | None:
        if not cls.is_wanted(plan) or not (suite := plan.request.suite):
            return None
        return Clearing(HASHES[suite.hash], suite, choose_odd_part(plan, suite))

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        return suite_obstacle(plan.curve) or "cannot be derived: no element can be a map's Z" * (not plan.request.suite)

    def declare(self, module: Module) -> None:
        module.publish(self.hash_to_point, self.encode_to_point, self.map_to_point, self.expand_message)

    def facts(self) -> Facts:
        return [("Hash to curve", self._description)]

    @property
    def _description(self) -> str:
        suite, degree = self._suite, self._suite.isogeny.even.degree if self._suite.isogeny else 1
        parts = [self._expander, f"k = {suite.k}", suite.map.title, f"Z = {self.f.numbers.text(suite.z)}"]
        parts += [f"an isogeny of degree {degree}"] * (degree > 1)
        return ", ".join(parts + [f"h_eff = {suite.cofactor:#x}"] * (suite.cofactor != self.plan.curve.cofactor))

    def timed_lengths(self) -> Sequence[int]:
        return (0, 1, 130, LONGEST_TAG + 1)

    def answers(self) -> Iterator[Answer]:
        model, rng, suite = self.reference, Random(9), read_stated(self.plan.request.resolved_spec).suite
        assert suite
        field = model.curve.field
        for u in dict.fromkeys((field(0), field(1), field.random(rng), *reference.exceptional_elements(suite))):
            yield Answer(self.map_to_point, (u.encode(),), (model.encode(reference.map_to_subgroup(model, suite, u)),))
        for function, count in ((self.hash_to_point, 2), (self.encode_to_point, 1)):
            yield Answer(function, (b"message", b""), (model.encode(None),), -1)
            for message, dst in ((b"", b"t"), (rng.randbytes(150), rng.randbytes(LONGEST_TAG + count - 1))):
                point = reference.map_to_subgroup(model, suite, *reference.hash_to_field(suite, message, dst, count))
                yield Answer(function, (message, dst), (model.encode(point),))
        yield Answer(self.expand_message, (bytes(3), b"message", b""), (), -1)
        for size, tag_bytes in ((0, 1), (1, LONGEST_TAG + 1), (64, 20), (300, LONGEST_TAG)):
            arguments = rng.randbytes(size % 7), rng.randbytes(tag_bytes)
            yield Answer(self.expand_message, (reference.expand_message(suite, *arguments, size), *arguments))

    @cached_property
    def _variable(self) -> Any:
        return self.f.constant("FIELD_VARIABLE", (0, 1))

    @procedure()
    def element_from(self, uniform: Secret[Uniform]) -> Secret[Fe]:
        size = self._piece_bytes
        u = self.f.reduce(uniform[(self.f.degree - 1) * size :][:size])
        for i in reversed(range(self.f.degree - 1)):
            u = u * self._variable + self.f.reduce(uniform[i * size :][:size])
        return u

    @procedure(name="point_for_{images.count}")
    def point_from(self, images: Images, uniform: Secret[Bytes]) -> Secret[Point]:
        u = array(Fe, images.count)
        for i in range(images.count):
            u[i] = self.element_from(uniform[i * self.uniform_bytes :])
        return images.point_from(u)

    @shared()
    def hash_after(self, start: Secret[Bytes], message: Secret[Bytes], dst: Bytes) -> Secret[Point]:
        """As P_hash_to_point, of `start` followed by the message. dst is not empty."""
        expansion, uniform = self._expansion, array(Byte, 2 * self.uniform_bytes)
        state = expansion.start()
        expansion.hash.add(state, start)
        expansion.hash.add(state, message)
        expansion.finish(uniform, state, dst)
        return self.point_from(self._two, uniform)

    @procedure(name="hash_for_{images.count}")
    def hashed(self, images: Images, message: Secret[Bytes], dst: Bytes) -> tuple[Secret[Point], Int]:
        if len(dst) == 0:
            return self.g.identity(), -1
        uniform = array(Byte, images.count * self.uniform_bytes)
        self._expansion.expand(uniform, message, dst)
        return self.point_from(images, uniform), 0

    @export()
    def hash_to_point(self, message: Secret[Bytes], dst: Bytes) -> tuple[Secret[Point], Int]:
        """hash_to_curve of RFC 9380: a point of the subgroup that is as good as random, and whose logarithm nobody
        knows. dst is public, and names the application and the suite. Fails, with r set to the identity, if dst is
        empty.

        The suite has {self._description}.
        """
        return self.hashed(self._two, message, dst)

    @export()
    def encode_to_point(self, message: Secret[Bytes], dst: Bytes) -> tuple[Secret[Point], Int]:
        """encode_to_curve of RFC 9380. It is quicker than P_hash_to_point, but reaches only some of the points."""
        return self.hashed(self._one, message, dst)

    @export()
    def map_to_point(self, u: Secret[Fe]) -> Secret[Point]:
        """The suite's map_to_curve, and then its clear_cofactor. This is no hash: it can be undone."""
        alone = array(Fe, 1)
        alone[0] = u
        return self._one.point_from(alone)

    @export()
    def expand_message(self, out: Out[Secret[Bytes]], message: Secret[Bytes], dst: Bytes) -> Int:
        """The suite's {self._expander}: out_len uniform bytes, which may not overlap dst. Fails, with out set to
        zeros, if dst is empty or out_len is above {self._expansion.most_bytes}.
        """
        if len(dst) > 0 and len(out) <= self._expansion.most_bytes:
            self._expansion.expand(out, message, dst)
            return 0
        if len(out) > 0:
            fill(out, 0)
        return -1
