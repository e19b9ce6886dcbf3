"""Verifies many signatures of one scheme with one sum of products."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Annotated, Any

from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.components.component import CurveComponent
from curvesmith.components.harness import HarnessPart
from curvesmith.components.hashing import Hash, HashState
from curvesmith.components.msm import Msm
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Int,
    Out,
    Scratch,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    blank,
    export,
    procedure,
    take,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.language.types import SCRATCH_ALIGNMENT
from curvesmith.plan import Choice, CurvePlan

WEIGHT_BYTES = Constant("WEIGHT_BYTES", 16, "A wrong signature passes for one weight in 2^128.")
_TESTED_COUNT = 5

Signature = Annotated[Slice[Byte], Sized(lambda owner: owner.scheme.signature_bytes)]
Key = Annotated[Slice[Byte], Sized(lambda owner: owner.scheme.key_bytes)]
Seed = Annotated[Slice[Byte], Sized(lambda owner: owner.hash.size or 4 * WEIGHT_BYTES)]
Signed = tuple[bytes, bytes, bytes]
"""A signature, its key and its message."""


@dataclass(frozen=True)
class Scheme:
    name: str
    hash: Hash
    signature_bytes: int
    key_bytes: int
    # From the signatures, keys and messages, it sets R and A, and s and e, of each equation [s]G = R + [e]A. It returns
    # 0 if a part is malformed.
    read: Callable[[Slice[Point], Slice[ScalarBytes], Any, Any, Slice[Bytes]], int]
    sign: Callable[[Random], Signed]  # by the reference model
    sample_key: str  # for the checks, of what its signing function signs there


class Signing(CurveComponent):
    """One whose signatures can be verified together."""

    @property
    def schemes(self) -> Sequence[Scheme]:
        raise NotImplementedError


class Terms(Struct):
    """Each signature's commitment and key, and then the generator."""

    points: Out[Slice[Point]]
    scalars: Out[Slice[ScalarBytes]]


@procedure()
def lay_out_terms(owner: CurveComponent, count: Size, scratch: Out[Scratch]) -> Terms:
    return Terms(points=take(scratch, Point, 2 * count + 1), scalars=take(scratch, ScalarBytes, 2 * count + 1))


class _Verifier:
    def __init__(self, owner: "BatchVerification", scheme: Scheme) -> None:
        self.f, self.g, self.scheme, self.hash, self._owner = owner.f, owner.g, scheme, scheme.hash, owner
        self._scalars, self._msm = owner.library[Scalars], owner.library[Msm]
        doc = f"Many signatures of {scheme.name} at once: the sum of their equations, each with a weight."
        self.unit = Unit(f"{scheme.name}_batch", doc)

    @procedure()
    def finish_as_seed(self, state: Out[HashState]) -> Seed:
        if self.hash.size:
            return self.hash.finish(state)
        seed = blank(Seed)
        self.hash.squeeze(seed, state)
        return seed

    @export(
        name="{self.scheme.name}_batch_verify",
        sigs="={self.scheme.name.partition('_')[0]}_sign",
        keys="{self.scheme.sample_key}",
        messages="messages, message_lengths, 1",
    )
    def verify(self, sigs: Slice[Signature], keys: Slice[Key], messages: Slice[Bytes], scratch: Out[Scratch]) -> Int:
        """Returns 0 if P_{self.scheme.name}_verify would for each i < count, and is faster. It does not tell which
        fails. The signatures follow each other with no gaps, and so do the keys. `scratch` has
        P_batch_verify_scratch_bytes(count) bytes, at any alignment. If count is 0, the pointers may be NULL.
        """
        scalars = self._scalars
        if len(messages) == 0:
            return 0
        terms, state = lay_out_terms(self._owner, len(messages), scratch), self.hash.start()
        if not self.scheme.read(terms.points, terms.scalars, sigs, keys, messages):
            return -1
        for i in range(len(messages)):
            self.hash.add(state, sigs[i])
            self.hash.add(state, keys[i])
            self.hash.add(state, terms.scalars[2 * i + 1])

        # The weights come from a hash of all the input, so nobody can choose errors that cancel.
        total = zeros(Residue)
        for i in range(len(messages)):
            seed = self.finish_as_seed(state)
            state = self.hash.start()
            self.hash.add(state, seed)
            weight = scalars.reduce(seed[:WEIGHT_BYTES])
            total += weight * scalars.reduce(terms.scalars[2 * i])
            terms.scalars[2 * i + 1] = scalars.encode(weight * scalars.reduce(terms.scalars[2 * i + 1]))
            terms.scalars[2 * i] = scalars.encode(weight)
        last = 2 * len(messages)
        terms.points[last], terms.scalars[last] = self.g.generator(), scalars.encode(-total)
        difference = self._msm.msm_vartime(terms.points, terms.scalars[: last + 1], scratch)
        return 0 if self.g.is_identity(difference) else -1


@dataclass(frozen=True)
class _SchemeCases:
    name: str
    signature_bytes: int
    key_bytes: int
    signed: list[Signed]


@dataclass(frozen=True)
class BatchCases:
    schemes: list[_SchemeCases]
    is_toy: bool  # whether wrong signatures may cancel by chance


class BatchVerification(CurveComponent):
    topic, needs = "Many signatures at once", (Msm,)
    unit = Unit("batch_verify", "The scratch memory for verifying many signatures at once.")

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        signs = any(plan.find(each) for each in plan.offered if issubclass(each, Signing))
        return Choice() if signs and plan.find(Msm) else None

    @property
    def _schemes(self) -> Iterable[Scheme]:
        return (scheme for each in self.library if isinstance(each, Signing) for scheme in each.schemes)

    def declare(self, module: Module) -> None:
        module.publish(*(_Verifier(self, each).verify for each in self._schemes), self.batch_verify_scratch_bytes)

    def harness(self) -> Iterator[HarnessPart]:
        yield HarnessPart("batch_verify", self._cases)

    def _cases(self) -> BatchCases:
        def of_scheme(scheme: Scheme) -> _SchemeCases:
            rng = Random(9)
            signed = [scheme.sign(rng) for _ in range(_TESTED_COUNT)]
            return _SchemeCases(scheme.name, int(scheme.signature_bytes), int(scheme.key_bytes), signed)

        return BatchCases([*map(of_scheme, self._schemes)], self.plan.curve.order < 2**32)

    @export()
    def batch_verify_scratch_bytes(self, count: Size) -> Size:
        """Enough for this many signatures of any scheme, or fewer. SIZE_MAX if no memory is."""
        one, measured = zeros(Scratch), zeros(Scratch)
        _ = lay_out_terms(self, 1, one)
        if count > ~Size(0) // 2 // one.used:
            return ~Size(0)
        _ = lay_out_terms(self, count, measured)
        return measured.used + self.library[Msm].msm_scratch_bytes(2 * count + 1) + SCRATCH_ALIGNMENT - 1
