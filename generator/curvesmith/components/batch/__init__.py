"""Many key exchanges at once, in constant time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeVar

from curvesmith.algorithms.shared_inversion import SharedInversion
from curvesmith.algorithms.values import Fe, FieldBytes, Point, ScalarBytes
from curvesmith.algorithms.words import clear_if, clear_scratch
from curvesmith.components.batch.affine_steps import AffineSteps
from curvesmith.components.batch.choice import TWIN_ROUTINE, Sharing, choose_batch
from curvesmith.components.batch.in_lanes import InLanes, Products
from curvesmith.components.batch.workspace import Workspace
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.ecdh import Ecdh
from curvesmith.components.exceptions import before_the_last, can_fail, claim, relations_of_images
from curvesmith.components.harness import HarnessPart
from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.windowed import WindowedMul
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Out,
    Scratch,
    Secret,
    Size,
    Slice,
    Unit,
    export,
    procedure,
    take,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.language.types import SCRATCH_ALIGNMENT
from curvesmith.plan import CurvePlan, Wish
from curvesmith_verify.smt.exceptions import prove_windows
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises

_IN_LANES = " Two multiplications run side by side, one in each lane of the vectors."
_IN_AFFINE_STEPS = (
    "\n\nWith its inversion shared, an affine addition is cheaper than a mixed one. So the tables of odd multiples are "
    "built in affine steps, and so is the sum of every two entries that a window adds."
)
_EXCEPTIONAL_SCALARS = 4

T = TypeVar("T", bound=Products)


@dataclass(frozen=True)
class BatchCases:
    scalars: list[bytes]
    group: int  # the exchanges that share their inversions


class Batch(CurveComponent):
    topic, feature = "Key exchange", "batch"

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._choice = choice = self.plan[Batch]
        self._ecdh, self._mul = library[Ecdh], library[Multiplication].method
        self._inversion, self._twin = SharedInversion(self.f), self.g.routines.get(TWIN_ROUTINE)
        self._affine = choice.affine and AffineSteps(self.g, choice.affine, self._inversion)
        self._group = Constant("GROUP", choice.group)
        self._point_mul, self._has_vectors = library[Multiplication].point_mul, library.paths.has_vectors
        self._fewest = Constant("FEWEST_IN_LANES", choice.fewest_side_by_side, "Fewer are quicker one by one.")
        self._in_lanes = InLanes(self._lane_method) if choice.side_by_side else None
        doc = "Many key exchanges at once, in constant time. They are taken in groups, which share their inversions."
        self.unit = Unit("batch", doc + _IN_LANES * choice.uses_twins + _IN_AFFINE_STEPS * bool(choice.affine))

    @property
    def _lane_method(self) -> WindowedMul:
        method = self.library.side_by_side[Multiplication].method
        assert isinstance(method, WindowedMul)
        return method

    @classmethod
    def choose(cls, plan: CurvePlan) -> Sharing | None:
        is_taken = Wish.of(plan.preferences, cls.feature).has_room(cls.feature, plan.target)
        return choose_batch(plan, plan[Multiplication]) if is_taken else None

    def declare(self, module: Module) -> None:
        module.publish(self.ecdh_batch, self.batch_scratch_bytes)

    def harness(self) -> Iterator[HarnessPart]:
        yield HarnessPart("batch", self._cases)

    def _cases(self) -> BatchCases:
        affine, order = self._choice.affine, self.plan.curve.order
        scalars = [0, 1, order, order - 1]
        own = affine.method if affine else self.plan[Multiplication].chosen.windowed
        for method in filter(None, (own, self._in_lanes.method if self._in_lanes else None)):
            scalars += method.exceptional_scalars()[:_EXCEPTIONAL_SCALARS]
            scalars += islice(method.decomposition.extreme_scalars(nearest_only=True), 2 * _EXCEPTIONAL_SCALARS)
        scalars += affine.exceptional_scalars()[:_EXCEPTIONAL_SCALARS] if affine else []
        encoded = [k.to_bytes(self.g.scalar_bytes) for k in dict.fromkeys(scalars)]
        return BatchCases(encoded, int(self._group))

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        if self._in_lanes:
            for each in self._lane_method.claims(premises):
                yield replace(each, claim=each.claim.replace("of mul", "of ecdh_batch in lanes"))
        if (affine := self._choice.affine) and can_fail(self.plan):
            whole, window, complete = (
                relations_of_images(self.plan, premises),
                affine.method.window,
                affine.complete_windows,
            )
            short = partial(whole.require_none_within, [2 << window] * len(premises.image_eigenvalues))
            yield claim("no affine step of ecdh_batch divides by zero", short)
            if complete < affine.method.windows:
                proof = partial(prove_windows, whole, affine.split.contract.bounds, window, complete * window)
                yield claim(f"no addition of ecdh_batch is exceptional{before_the_last(complete, 'window')}", proof)

    def facts(self) -> Facts:
        ranking = self._choice.side_by_side
        in_lanes = [("Batch in lanes", f"{self.plan.lanes_side_by_side}; {ranking.chosen}")] if ranking else []
        return [*[("Batch", self._choice.description)] * bool(self.plan.target.paths or not ranking), *in_lanes]

    @procedure()
    def lay_out(self, group: Size, scratch: Out[Secret[Scratch]]) -> Secret[Workspace]:
        inverses = self._affine.most_inverses(group) if self._affine else group
        return Workspace(
            points=take(scratch, Point, group),
            is_refused=take(scratch, Byte, group),
            denominators=take(scratch, Fe, inverses),
            inverses=take(scratch, Fe, inverses),
        )

    @procedure(keeps_frame=True)
    def read_peers(self, w: Out[Secret[Workspace]], peers: Slice[Bytes], count: Size) -> None:
        """The generator stands in for one that is refused."""
        for i in range(count):
            w.points[i], is_valid = self._ecdh.decode_peer(peers[i])
            w.is_refused[i] = not is_valid
            if not is_valid:
                w.points[i] = self.g.generator()

    @procedure()
    def multiply_each(self, w: Out[Secret[Workspace]], scalars: Secret[Slice[ScalarBytes]], count: Size) -> None:
        if self._twin:
            assert isinstance(self._mul, WindowedMul)
            for i in range(0, count - 1, 2):
                self._mul.point_mul_twin(self._twin, w.points[i:], scalars[i:])
        for i in range(count - count % 2 if self._twin else 0, count):
            w.points[i] = self._point_mul(w.points[i], scalars[i])

    @procedure()
    def multiply_in_lanes(
        self,
        w: Out[Secret[Workspace]],
        products: Out[Secret[Slice[T]]],
        scalars: Secret[Slice[ScalarBytes]],
        count: Size,
    ) -> None:
        in_lanes = self._in_lanes
        assert in_lanes
        for first in range(0, count, in_lanes.lanes):
            size = min(count - first, in_lanes.lanes)
            if size >= self._fewest:
                in_lanes.multiply(w.points[first:], scalars[first:], size, products[0])
            else:
                for i in range(first, count):
                    w.points[i] = self._point_mul(w.points[i], scalars[i])

    @procedure(keeps_frame=True)
    def write_results(self, w: Out[Secret[Workspace]], out: Out[Secret[Slice[FieldBytes]]], count: Size) -> None:
        """The generator stands in for the identity, which has no denominator."""
        for i in range(count):
            w.points[i], is_identity = self.g.admit(w.points[i])
            w.is_refused[i] |= is_identity
            w.denominators[i] = self.g.denominator(w.points[i])
        self._inversion.invert_all(w.inverses, w.denominators, w.denominators, count)
        for i in range(count):
            coordinate = self._ecdh.encoding.first_coordinate(w.points[i], w.inverses[i])
            out[i] = self.f.encode(coordinate)
            clear_if(Flag(w.is_refused[i]), out[i])

    @export()
    def ecdh_batch(
        self,
        out: Out[Secret[Slice[FieldBytes]]],
        statuses: Out[Secret[Slice[Int]]] | None,
        scalars: Secret[Slice[ScalarBytes]],
        peers: Slice[Bytes],
        scratch: Out[Secret[Scratch]],
    ) -> Secret[Int]:
        """P_ecdh for each i < count, and faster. Scalars and results follow each other with no gaps, and peer i has
        lengths[i] bytes. One that fails leaves the others right. Returns 0 if all succeed; `statuses` gets the status
        of each, unless it is NULL. `scratch` has P_batch_scratch_bytes(count) bytes, at any alignment, and is cleared.
        No two arguments overlap. If count is 0, the pointers may be NULL.
        """
        if len(peers) == 0:
            return 0
        w = self.lay_out(min(len(peers), self._group), scratch)
        if self._affine:
            memory = self._affine.lay_out(min(len(peers), self._group), scratch)
        if self._in_lanes:
            for_lanes = self._in_lanes.lay_out(scratch)
        any_fails: Byte = 0
        for first in range(0, len(peers), self._group):
            size = min(len(peers) - first, self._group)
            self.read_peers(w, peers[first:], size)
            if self._in_lanes and self._has_vectors():
                self.multiply_in_lanes(w, for_lanes.products, scalars[first:], size)
            elif self._affine:
                self._affine.multiply_all(w, memory, scalars[first:], size)
            else:
                self.multiply_each(w, scalars[first:], size)
            self.write_results(w, out[first:], size)
            for i in range(size):
                any_fails |= w.is_refused[i]
                if statuses is not None:
                    statuses[first + i] = -w.is_refused[i]
        clear_scratch(scratch)
        return -any_fails

    @export()
    def batch_scratch_bytes(self, count: Size) -> Size:
        """Enough for this many exchanges, or fewer. It soon stops growing."""
        scratch = zeros(Scratch)
        _ = self.lay_out(min(count, self._group), scratch)
        if self._affine:
            _ = self._affine.lay_out(min(count, self._group), scratch)
        if self._in_lanes:
            _ = self._in_lanes.lay_out(scratch)
        return scratch.used + SCRATCH_ALIGNMENT
