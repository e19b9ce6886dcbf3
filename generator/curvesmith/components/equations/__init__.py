"""The test whether [a]G + [b]Q = R, by which signatures are verified."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from random import Random
from typing import Any

from curvesmith.algorithms.values import Entry, Point, ScalarBytes
from curvesmith.components.component import CurveComponent, Facts, Library
from curvesmith.components.equations.choice import Check, choose_check
from curvesmith.components.equations.multiplier import ShortMultiplier
from curvesmith.components.harness import Answer
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.scalars import Scalars
from curvesmith.components.vartime import VariableTime
from curvesmith.components.vartime.interleave import Addend, Schedule
from curvesmith.language import Constant, Flag, Int, Out, Size, Slice, Unit, array, export, procedure, shared, zeros
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan

_SIGNATURES = ("schnorr", "eddsa")
_SCALING = (
    "\n\nAfter Antipa, Brown, Gallant, Lambert, Struik and Vanstone, the equation is first multiplied by a v that is "
    "not 0, and for which v and v b are both short. The generator's tables take the long v a in parts. That leaves "
    "half the doublings, or a third with an enlarged key."
)


class Equations(CurveComponent):
    topic = DoubleProducts.topic

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.choice, self._double, self._vartime = self.plan[Equations], library[DoubleProducts], library[VariableTime]
        self.digits, self._multiplier = self._vartime.digits, ShortMultiplier(self.g)
        self.unit = Unit(
            "equations", "Tests whether [a]G + [b]Q = R, in variable time." + _SCALING * self.choice.scales
        )
        self._bits, doc = self.plan.curve.order.bit_length(), "An enlarged key is a point Q with [2^P_KEY_SHIFT_BITS]Q."
        self._shift = Constant("KEY_SHIFT_BITS", self.choice.shift, doc, is_public=True)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Check | None:
        return choose_check(plan, lambda: any(each.feature in _SIGNATURES and plan.find(each) for each in plan.offered))

    def declare(self, module: Module) -> None:
        module.publish(self.mul2_verify, *[self._shift, self.mul2_enlarged_verify] * bool(self.choice.shift))

    def facts(self) -> Facts:
        return [
            ("Verifying", "after Antipa et al." + ", also with enlarged keys" * bool(self._shift))
        ] * self.choice.scales

    def summary(self) -> Mapping[str, object]:
        return {
            "verify_method": "antipa-enlarged" if self.choice.shift else "antipa" if self.choice.scales else "plain"
        }

    def answers(self) -> Iterator[Answer]:
        """With the b for which Euclid's algorithm has no step, or one huge quotient."""
        model, rng, n, size = self.reference, Random(11), self.reference.order, self.reference.scalar_bytes
        secret, root = rng.randrange(1, n), 1 << self._bits // 2
        edges = [0, 1, n - 1, n, 256**size - 1, root - 1, root + 1, n // 2, n // 3, pow(root, -1, n)]
        cases = [(rng.randrange(256**size), secret, b) for b in (*edges, *(rng.randrange(n) for _ in range(4)))]
        for a, key, b in [*cases, (0, secret, 5), (7, 0, 5), (-5 * secret % n, secret, 5), (0, 0, 0)]:
            q, shifted = (model.encode(model.mul(model.generator, key << each)) for each in (0, self.choice.shift))
            for right in dict.fromkeys((a + b * key, a + b * key + 1, -a - b * key)):
                r, status = model.encode(model.mul(model.generator, right)), -bool((right - a - b * key) % n)
                yield Answer(self.mul2_verify, (a.to_bytes(size), q, b.to_bytes(size), r), (), status)
                if self.choice.shift:
                    yield Answer(
                        self.mul2_enlarged_verify, (a.to_bytes(size), q, shifted, b.to_bytes(size), r), (), status
                    )

    @cached_property
    def _thirds(self) -> Any:
        doc = "The odd multiples of G, of [2^KEY_SHIFT_BITS]G and of [2^(2 KEY_SHIFT_BITS)]G."
        return self._double.tables_of("THIRDS", doc, [i * self.choice.shift for i in range(3)])

    @shared(results=("va", "vb"), keeps_frame=True)
    def scale_scalars(self, v: ScalarBytes, a: ScalarBytes, b: ScalarBytes) -> tuple[ScalarBytes, ScalarBytes, Flag]:
        """Modulo the order. Returns 1 unless v is 0 there."""
        scalars = self.library[Scalars]
        factor = scalars.reduce(v)
        first, second = factor * scalars.reduce(a), factor * scalars.reduce(b)
        return scalars.encode(first), scalars.encode(second), scalars.is_zero(factor) ^ 1

    @procedure()
    def holds_as_it_stands(self, a: ScalarBytes, q: Point, b: ScalarBytes, r: Point) -> Int:
        return Int(self.g.is_identity(self.g.add_vartime(self._double.mul2_vartime(a, q, b), -r))) - 1

    @procedure()
    def schedule_own(self, plan: Out[Schedule], k: ScalarBytes, table: Size) -> None:
        s = self.digits.split(k)
        digits, count = self.digits.odd(s.limbs[0])
        self._vartime.scheduling.add(plan, digits[:count], table * self.digits.entries, 0)

    @procedure(name="sum_of_{points}_vanishes")
    def vanishes(self, points: int, fixed: Any, plan: Schedule, work: Out[Slice[Point]]) -> Int:
        """0 if it does. Point i is passed in work[i * ODD_ENTRIES]."""
        tables = array(Entry, points * self.digits.entries)
        frame = self.library.tables.image_tables(tables, work, points, self.digits.entries, 1)
        return Int(self.g.is_identity(self._vartime.interleaving.run(plan, 0, tables, fixed, frame))) - 1

    @export()
    def mul2_verify(self, a: ScalarBytes, q: Point, b: ScalarBytes, r: Point) -> Int:
        """Returns 0 if [a]G + [b]q = r, and otherwise fails. For public values only."""
        g, entries, double = self.g, self.digits.entries, self._double
        if not self.choice.scales:
            return self.holds_as_it_stands(a, q, b, r)
        v = self._multiplier.find("half", (self._bits + 1) // 2, b)
        va, vb, is_unit = self.scale_scalars(v, a, b)
        if not is_unit or g.is_identity(q) or g.is_identity(r):
            return self.holds_as_it_stands(a, q, b, r)
        room, work = array(Addend, double.wide_digits + 2 * self.digits.most), array(Point, 2 * entries)
        plan = self._vartime.scheduling.start(room)
        double.schedule_halves(plan, va, double.wide_width, double.half, 1)
        self.schedule_own(plan, vb, 0)
        self.schedule_own(plan, v, 1)
        work[0], work[entries] = q, -r
        return self.vanishes(2, double.table, plan, work)

    def _bytes_of_part(self, index: int, parts: int) -> tuple[int, int]:
        """From the lowest. The last part takes all that is left."""
        size, step = int(self.g.scalar_bytes), self.choice.shift // 8
        return min(size, index * step), size if index == parts - 1 else min(size, (index + 1) * step)

    @procedure(name="part_{index}_of_{parts}")
    def part(self, index: int, parts: int, k: ScalarBytes) -> ScalarBytes:
        size, span = self.g.scalar_bytes, self._bytes_of_part(index, parts)
        own = zeros(ScalarBytes)
        for i in range(span[1] - span[0]):
            own[size - 1 - i] = k[size - 1 - span[0] - i]
        return own

    @procedure()
    def schedule_third(self, plan: Out[Schedule], k: ScalarBytes, table: Size) -> None:
        width, s = self._double.wide_width, self.digits.split(k)
        digits, count = self.digits.wnaf(s.limbs[0], width)
        self._vartime.scheduling.add(plan, digits[:count], table << (width - 2), 1)

    @export(r="&secret")
    def mul2_enlarged_verify(self, a: ScalarBytes, q: Point, shifted: Point, b: ScalarBytes, r: Point) -> Int:
        """As P_mul2_verify, where shifted = [2^P_KEY_SHIFT_BITS]q. That is not checked, so work it out once from q, or
        take it from whoever vouches for q.
        """
        g, entries = self.g, self.digits.entries
        v = self._multiplier.find("third", self._bits - (self._bits + 2) // 3, b)
        va, vb, is_unit = self.scale_scalars(v, a, b)
        if not is_unit or g.is_identity(q) or g.is_identity(r):
            return self.holds_as_it_stands(a, q, b, r)
        room, work = array(Addend, 3 * (self._double.wide_digits + self.digits.most)), array(Point, 3 * entries)
        plan = self._vartime.scheduling.start(room)
        for third in (0, 1, 2):
            self.schedule_third(plan, self.part(third, 3, va), third)
        for half in (0, 1):
            self.schedule_own(plan, self.part(half, 2, vb), half)
        self.schedule_own(plan, v, 2)
        work[0], work[entries], work[2 * entries] = q, shifted, -r
        return self.vanishes(3, self._thirds, plan, work)
