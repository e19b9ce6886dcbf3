"""Sums of many products in variable time: Straus's method for few points, and Pippenger's for more."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from curvesmith.algorithms.values import Affine, Entry, Point, ScalarBytes
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.harness import HarnessPart
from curvesmith.components.msm.buckets import BucketShape, Pippenger
from curvesmith.components.msm.cases import msm_cases
from curvesmith.components.msm.choice import MsmSteps, choose_msm
from curvesmith.components.msm.in_lanes import QueueInLanes
from curvesmith.components.vartime import VariableTime
from curvesmith.components.vartime.interleave import Addend
from curvesmith.language import Constant, Out, Scratch, Size, Slice, Struct, Unit, empty, export, procedure, take, zeros
from curvesmith.language.module import Module
from curvesmith.language.tree import Table
from curvesmith.language.types import SCRATCH_ALIGNMENT, Array
from curvesmith.plan import CurvePlan, Wish
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises
from curvesmith_verify.smt.recodings import prove_booth


class MsmStep(Struct):
    """From this many points on, buckets of this shape are the cheapest way."""

    points: Size
    shape: BucketShape


class StrausMemory(Struct):
    tables: Out[Slice[Entry]]
    work: Out[Slice[Point]]
    addends: Out[Slice[Addend]]


class Msm(CurveComponent):
    topic, feature = "Multiples of public values", "msm"
    unit = Unit(
        "msm", "Sums of many products in variable time: Straus's method for few points, and Pippenger's for more."
    )

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._choice = choice = self.plan[Msm]
        self._vartime, self._tables, self._last_step = library[VariableTime], library.tables, choice.steps[-1][0]
        self.digits = self._vartime.digits
        in_lanes = QueueInLanes(library.field_side_by_side, library.module.records) if choice.is_in_lanes else None
        self._pippenger = Pippenger(self.g, self.digits, choice, in_lanes, library.paths)
        self._fewest = Constant("FEWEST_FOR_BUCKETS", choice.steps[0][0])
        steps = [[count, [x.windows, x.width, x.wider_windows, x.queue]] for count, x in choice.steps]
        self._steps: Any = Table("STEPS", Array(library.module.records.resolve(MsmStep, self).type, len(steps)), steps)

    @classmethod
    def choose(cls, plan: CurvePlan) -> MsmSteps | None:
        is_taken = Wish.of(plan.preferences, cls.feature).has_room(cls.feature, plan.target)
        return choose_msm(plan, plan[VariableTime]) if is_taken else None

    def declare(self, module: Module) -> None:
        module.publish(self.msm_vartime, self.msm_scratch_bytes)

    def harness(self) -> Iterator[HarnessPart]:
        yield HarnessPart("msm", lambda: msm_cases(self._choice, self.reference))

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        widths = [[x.width + (i < x.wider_windows) for i in range(x.windows)] for _, x in self._choice.steps]
        yield self._vartime.recoding_claim("Booth's recoding", partial(prove_booth, self._vartime.bound, widths))

    def facts(self) -> Facts:
        in_lanes = ", with its queue in lanes" * self._choice.is_in_lanes
        return [("Many scalars", f"Straus below {int(self._fewest)} points, then Pippenger{in_lanes}")]

    @procedure()
    def shape_for(self, count: Size) -> BucketShape:
        step: Size = len(self._steps) - 1
        while count < self._steps[step].points:
            step -= 1
        return self._steps[step].shape  # type: ignore[no-any-return]

    @procedure()
    def straus_lay_out(self, count: Size, scratch: Out[Scratch]) -> StrausMemory:
        return StrausMemory(
            tables=take(scratch, Entry, count * self.g.dimension * self.digits.entries),
            work=take(scratch, Point, count * self._tables.work_tables * self.digits.entries),
            addends=take(scratch, Addend, count * self.g.dimension * self.digits.most),
        )

    @procedure()
    def straus(self, points: Slice[Point], scalars: Slice[ScalarBytes], scratch: Out[Scratch]) -> Point:
        """Each point has its tables, and all share the doublings."""
        g, entries, count = self.g, self.digits.entries, len(scalars)
        memory = self.straus_lay_out(count, scratch)
        plan = self._vartime.scheduling.start(memory.addends)
        for i in range(count):
            # The identity has no table. The generator stands in for it, with no digits.
            if g.is_identity(points[i]):
                memory.work[i * entries] = g.generator()
                continue
            memory.work[i * entries] = points[i]
            s = self.digits.split(scalars[i])
            for j in range(g.dimension):
                digits, length = self.digits.odd(s.limbs[j])
                self._vartime.scheduling.add(plan, digits[:length], (j * count + i) * entries, 0)
        frame = self._tables.image_tables(memory.tables, memory.work, count, entries, g.dimension)
        return self._vartime.interleaving.run(plan, 0, memory.tables, empty(Affine), frame)

    @export()
    def msm_vartime(self, points: Slice[Point], scalars: Slice[ScalarBytes], scratch: Out[Scratch]) -> Point:
        """r = the sum of [scalar i]points[i] over i < count, for public values only. The scalars follow each other
        with no gaps. `scratch` has P_msm_scratch_bytes(count) bytes, at any alignment, and overlaps no other
        argument. If count is 0, r is the identity and the other pointers may be NULL.
        """
        if len(scalars) == 0:
            return self.g.identity()
        if len(scalars) < self._fewest:
            return self.straus(points, scalars, scratch)
        shape = self.shape_for(len(scalars))
        return self._pippenger.sum(points, scalars, shape, scratch)

    @export()
    def msm_scratch_bytes(self, count: Size) -> Size:
        """Enough for this many points, or fewer. It stops growing at {self._last_step} points."""
        few, many = zeros(Scratch), zeros(Scratch)
        _ = self.straus_lay_out(min(count, self._fewest - 1), few)
        if count >= self._fewest:
            _ = self._pippenger.lay_out(self.shape_for(count), many)
        return 0 if count == 0 else max(few.used, many.used) + SCRATCH_ALIGNMENT - 1
