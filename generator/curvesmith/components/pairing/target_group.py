"""GT, the group of the pairing's values, for applications."""

from collections.abc import Iterator
from random import Random
from typing import Annotated

from curvesmith.algorithms.values import ScalarBytes
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.harness import Answer
from curvesmith.components.pairing import COEFFICIENTS, Pairing
from curvesmith.components.pairing.cases import outsiders
from curvesmith.components.pairing.powers import FixedPowers
from curvesmith.components.pairing.secret_powers import SecretPowers
from curvesmith.components.pairing.tower import Gt, ScalarFp12
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Secret,
    Size,
    Sized,
    Slice,
    Unit,
    blank,
    export,
    procedure,
    select,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith.plan.choice import Choice

Encoded = Annotated[Slice[Byte], Sized(lambda owner: owner.bytes)]
_MOST_EXTREME_SCALARS = 8


class TargetGroup(CurveComponent):
    topic, is_lifted = "GT", True
    unit = Unit("gt", "GT, for applications.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._pairing = pairing = library[Pairing]
        self.t = pairing.t
        self._powers = [SecretPowers(self.g, each, self.plan[Pairing]) for each in pairing.towers]
        doc = (
            "An element of GT: its coefficients at 1, w^2, w^4, w, w^3 and w^5, each as P_g2_fe_encode writes it. "
            f"Here {pairing.tower_text}."
        )
        self.bytes = Constant("GT_BYTES", len(COEFFICIENTS) * int(self.f.bytes), doc, is_public=True)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return Choice() if plan.find(Pairing) else None

    def declare(self, module: Module) -> None:
        module.publish(self.bytes, self.gt_one, self.gt_decode, self.gt_encode, self.gt_mul, self.gt_square)
        module.publish(self.gt_invert, self.gt_pow, self.gt_equal, self.gt_select)

    def answers(self) -> Iterator[Answer]:
        model, rng, n, size = self._pairing.model, Random(9), self.reference.order, self.reference.scalar_bytes
        unit, a = model.field(1), model.generator
        b = a ** rng.randrange(2, n)
        one, x, y = map(model.encode, (unit, a, b))
        yield Answer(self.gt_one, (), (one,))
        yield from (Answer(self.gt_decode, (each,), (one,), -1) for each in (b"", x[1:], x + b"\0", *outsiders(model)))
        for own, data in ((unit, one), (b, y)):
            yield Answer(self.gt_decode, (data,), (data,))
            yield Answer(self.gt_encode, (data,), (data,), len(data))
            yield Answer(self.gt_mul, (data, x), (model.encode(own * a),))
            yield Answer(self.gt_square, (data,), (model.encode(own * own),))
            yield Answer(self.gt_invert, (data,), (model.encode(unit / own),))
            yield Answer(self.gt_equal, (data, y), (), int(own == b))
        yield Answer(self.gt_equal, (y, model.encode(unit / b)), (), 0)
        yield from (Answer(self.gt_select, (bytes([flag]), x, y), (x if flag else y,)) for flag in (0, 1))
        yield Answer(self.gt_pow, (one, rng.randbytes(size)), (one,))
        extreme = [*self.plan[Pairing].power.decomposition.extreme_scalars()][:_MOST_EXTREME_SCALARS]
        for k in (0, 1, 2, n - 1, n, 256**size - 1, model.field.p % n, *extreme, rng.randrange(n)):
            yield Answer(self.gt_pow, (y, k.to_bytes(size)), (model.encode(b ** (k % n)),))

    @procedure(name="passes_tests{powers.t.suffix}")
    def passes(self, powers: FixedPowers, a: ScalarFp12) -> Flag:
        left, right = powers.cyclotomic_sides(a)
        zero = zeros(ScalarFp12)
        if not self._pairing.are_equal(left, right) or self._pairing.are_equal(a, zero):
            return 0
        left, right = powers.membership_sides(a)
        return self._pairing.are_equal(left, right)

    @procedure()
    def is_member(self, a: ScalarFp12) -> Flag:
        if self._pairing.in_lanes():
            return self.passes(self._pairing.powers[-1], a)
        return self.passes(self._pairing.powers[0], a)

    @export()
    def gt_one(self) -> Gt:
        """r = 1."""
        return Gt(value=self.t.one())

    @export(wipes=True, in_="=gt_encode")
    def gt_decode(self, in_: Bytes) -> tuple[Gt, Int]:
        """Fails, with r set to 1, unless the len bytes are what P_gt_encode writes for an element of GT.
        So this is the test of membership. As with a point, the encoding counts as public.
        """
        if len(in_) != self.bytes:
            return Gt(value=self.t.one()), -1
        value = blank(ScalarFp12)
        are_in_range: Flag = 1
        for place, member in enumerate(COEFFICIENTS):
            value[member], is_in_range = self.f.decode(in_[place * self.f.bytes :])
            are_in_range &= is_in_range
        if not are_in_range or not self.is_member(value):
            return Gt(value=self.t.one()), -1
        return Gt(value=value), 0

    @export()
    def gt_encode(self, a: Secret[Gt]) -> tuple[Secret[Encoded], Size]:
        """Writes the one encoding of a, and returns P_GT_BYTES."""
        out = blank(Encoded)
        for place, member in enumerate(COEFFICIENTS):
            out[place * self.f.bytes :] = self.f.encode(a.value[member])
        return out, self.bytes

    @export()
    def gt_mul(self, a: Secret[Gt], b: Secret[Gt]) -> Secret[Gt]:
        """r = a b."""
        return Gt(value=a.value * b.value)

    @export()
    def gt_square(self, a: Secret[Gt]) -> Secret[Gt]:
        """r = a^2."""
        return Gt(value=self.t.cyclotomic_square(a.value))

    @export()
    def gt_invert(self, a: Secret[Gt]) -> Secret[Gt]:
        """r = 1 / a."""
        return Gt(value=self.t.conjugate(a.value))

    @export()
    def gt_pow(self, a: Secret[Gt], k: Secret[ScalarBytes]) -> Secret[Gt]:
        """r = a^k, for a scalar k."""
        if self._pairing.in_lanes():
            return Gt(value=self._powers[-1].power(a.value, k))
        return Gt(value=self._powers[0].power(a.value, k))

    @export()
    def gt_equal(self, a: Secret[Gt], b: Secret[Gt]) -> Secret[Int]:
        """Returns 1 if a = b, else 0. This is an answer, not a status."""
        return self._pairing.are_equal(a.value, b.value)

    @export()
    def gt_select(self, flag: Secret[Int], a: Secret[Gt], b: Secret[Gt]) -> Secret[Gt]:
        """r = a if the flag is 1, or b if it is 0."""
        return Gt(value=select(Flag(flag), a.value, b.value))
