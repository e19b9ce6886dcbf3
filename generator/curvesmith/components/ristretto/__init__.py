"""The groups of RFC 9496, such as ristretto255 and decaf448, whose elements are classes of points."""

from collections.abc import Iterator
from random import Random
from typing import Annotated

from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import Fe, FieldBytes, Point, ScalarBytes
from curvesmith.algorithms.words import clear_limbs_if, copy_reversed, take_limbs_if
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.eddsa import edwards_obstacle
from curvesmith.components.harness import Answer
from curvesmith.components.mul import Multiplication
from curvesmith.components.points import Points
from curvesmith.components.ristretto.formulas import UNIT, CofactorEight, CofactorFour, Ristretto
from curvesmith.components.scalars import Scalars
from curvesmith.language import Byte, Constant, Flag, Int, Secret, Sized, Slice, blank, export, procedure, zeros
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith_verify.reference.ristretto import Quotient

# By the cofactor: a, and what p must be modulo the cofactor.
_CONSTRUCTIONS = {8: (-1, 5, CofactorEight), 4: (1, 3, CofactorFour)}

Encoded = Annotated[Slice[Byte], Sized(lambda owner: owner.bytes)]
Uniform = Annotated[Slice[Byte], Sized(lambda owner: owner.uniform_bytes)]


class RistrettoGroup(CurveComponent):
    topic, feature, needs = "RFC 9496", "ristretto", (Scalars,)
    unit = UNIT

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        curve, self._scalars, encoding = self.plan.curve, library[Scalars], library[Points].encoding
        assert isinstance(encoding, PointEncoding)
        self._encoding, self._doubling = encoding, library.doubling
        self._mul, self._mul_base = library[Multiplication].point_mul, library[FixedBase].point_mul_base
        self._a, _, kind = _CONSTRUCTIONS[curve.cofactor]
        self._steps = kind(library.ratios, curve.shape.values[1])
        self.bytes = Constant("RISTRETTO_BYTES", int(self.f.bytes), is_public=True)
        self.uniform_bytes = Constant("RISTRETTO_UNIFORM_BYTES", 2 * int(self.f.bytes), is_public=True)
        residue = self.g.routines.types["residue"]
        self._inverse_cofactor = self.g.routines.constant(
            "INVERSE_COFACTOR", residue, [pow(curve.cofactor, -1, curve.order)]
        )
        inverse = pow(curve.cofactor * self._steps.scale, -1, curve.order).to_bytes(curve.scalar_bytes)
        self._to_point = byte_table("TO_POINT", inverse, f"The inverse of {curve.cofactor * self._steps.scale}.")

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        curve = plan.curve
        if obstacle := edwards_obstacle(curve):
            return obstacle
        a, residue, _ = _CONSTRUCTIONS[curve.cofactor]
        is_fit = curve.shape.values[0] == curve.field(a) and curve.field.prime % curve.cofactor == residue
        return (
            ""
            if is_fit
            else f"needs a = {a} and p = {residue} mod {curve.cofactor}, since the cofactor is {curve.cofactor}"
        )

    def declare(self, module: Module) -> None:
        module.publish(
            self.ristretto_identity, self.ristretto_decode, self.ristretto_encode, self.ristretto_from_uniform
        )
        module.publish(
            self.ristretto_add, self.ristretto_negate, self.ristretto_equal, self.ristretto_mul, self.ristretto_mul_base
        )
        module.publish(self.ristretto_from_point, self.ristretto_to_point)

    def answers(self) -> Iterator[Answer]:
        library, rng, group = self.reference, Random(9), Quotient(self.reference)
        n, size, p = library.order, group.size, library.curve.field.p
        logarithms = [0, 1, *(rng.randrange(n) for _ in range(3))]

        def element(k: int) -> bytes:
            return group.encode(group.multiple_of_generator(k))

        yield Answer(self.ristretto_identity, (), (element(0),))
        for s in (0, 1, p - 1, p, p + 3, 256**size - 2, *(rng.randrange(0, p, 2) for _ in range(10))):
            is_valid = group.decode(data := (s % 256**size).to_bytes(size, "little")) is not None
            yield Answer(self.ristretto_decode, (data,), (data if is_valid else element(0),), is_valid - 1)
        for data in (bytes(2 * size), b"\xff" * 2 * size, *(rng.randbytes(2 * size) for _ in range(4))):
            yield Answer(self.ristretto_from_uniform, (data,), (group.encode(group.from_uniform(data)),))
        for a, b in zip(logarithms, (*logarithms[1:], 256**library.scalar_bytes - 1), strict=True):
            k, point = b.to_bytes(library.scalar_bytes), library.encode(library.mul(library.generator, a))
            yield Answer(self.ristretto_encode, (element(a),), (element(a),))
            yield Answer(self.ristretto_negate, (element(a),), (element(-a),))
            for other in (a, -a, b):
                yield Answer(self.ristretto_add, (element(a), element(other)), (element(a + other),))
                yield Answer(self.ristretto_equal, (element(a), element(other)), (), (a - other) % n == 0)
            yield Answer(self.ristretto_mul, (element(a), k), (element(a * b),))
            yield Answer(self.ristretto_mul_base, (k,), (element(b),))
            yield Answer(self.ristretto_from_point, (point,), (element(a),))
            yield Answer(self.ristretto_to_point, (element(a),), (point,))

    @procedure()
    def element_at(self, x: Secret[Fe], y: Secret[Fe], is_identity: Secret[Flag]) -> Secret[Ristretto]:
        """r = (x, y), or the identity if the flag is set."""
        element = Ristretto(x=x, y=y, z=self.f.one())  # type: ignore[call-arg]
        clear_limbs_if(is_identity, element.x)
        take_limbs_if(is_identity, element.y, element.z)
        element.t = element.x * element.y
        return element

    @procedure()
    def class_of(self, p: Secret[Point]) -> Secret[Ristretto]:
        x, y = self._encoding.affine_coordinates(p)
        return self.element_at(x, y, self.g.is_identity(p))

    @procedure()
    def scaled_class_of(self, p: Secret[Point]) -> Secret[Ristretto]:
        """The group's generator is the class of [{self._steps.scale}]G."""
        return self.class_of(self.g.double(p) if self._steps.scale > 1 else p)

    @procedure()
    def times_cofactor(self, p: Secret[Ristretto]) -> Secret[Point]:
        """That is the same for all the points of a class, and lies in the subgroup."""
        inverse = self.f.invert(p.z)
        return self._doubling.point_of_odd_order(p.x * inverse, p.y * inverse, 1)

    @procedure()
    def sum_of(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Ristretto]:
        """By the law of Hisil, Wong, Carter and Dawson, which is right for all points of this curve."""
        xx, yy, tt, zz = p.x * q.x, p.y * q.y, self._steps.d * p.t * q.t, p.z * q.z
        cross = (p.x + p.y) * (q.x + q.y) - xx - yy
        return self._steps.from_products(cross, zz + tt, yy - xx if self._a > 0 else yy + xx, zz - tt)

    @procedure()
    def mapped(self, in_: Secret[Encoded]) -> Secret[Ristretto]:
        integer = blank(FieldBytes)
        copy_reversed(integer, in_)
        integer[0] &= 0xFF >> -self.f.numbers.coefficient_bits % 8
        return self._steps.ristretto_map(self.f.reduce(integer))

    @export()
    def ristretto_identity(self) -> Ristretto:
        """r = the identity of the group of RFC 9496, by {self._steps.title}. Its order is the subgroup's."""
        return Ristretto(x=zeros(Fe), y=self.f.one(), z=self.f.one(), t=zeros(Fe))

    @export(in_="=ristretto_encode")
    def ristretto_decode(self, in_: Secret[Encoded]) -> tuple[Secret[Ristretto], Secret[Int]]:
        """Fails, with r set to the identity, unless the bytes are the one encoding of an element."""
        integer = blank(FieldBytes)
        copy_reversed(integer, in_)
        s, is_canonical = self.f.decode(integer)
        x, y, is_element = self._steps.coordinates(s)
        fails = (is_canonical & is_element & (integer[self.f.bytes - 1] & 1 ^ 1)) ^ 1
        return self.element_at(x, y, Flag(fails)), -Int(fails)

    @export()
    def ristretto_encode(self, p: Secret[Ristretto]) -> Secret[Encoded]:
        """Equal elements give equal bytes. The identity gives zeros."""
        integer, out = self.f.encode(self._steps.encoding(p)), blank(Encoded)
        copy_reversed(out, integer)
        return out

    @export(in_="seed")
    def ristretto_from_uniform(self, in_: Secret[Uniform]) -> Secret[Ristretto]:
        """The element that uniform bytes, such as a hash, derive. Nobody knows its logarithm."""
        return self.sum_of(self.mapped(in_), self.mapped(in_[self.bytes :]))

    @export()
    def ristretto_add(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Ristretto]:
        """r = p + q."""
        return self.sum_of(p, q)

    @export()
    def ristretto_negate(self, p: Secret[Ristretto]) -> Secret[Ristretto]:
        """r = -p."""
        opposite = p
        opposite.x, opposite.t = -opposite.x, -opposite.t
        return opposite

    @export()
    def ristretto_equal(self, p: Secret[Ristretto], q: Secret[Ristretto]) -> Secret[Int]:
        """Returns 1 if p = q, else 0. This is an answer, not a status."""
        return self._steps.are_equal(p, q)

    @export()
    def ristretto_mul(self, p: Secret[Ristretto], k: Secret[ScalarBytes]) -> Secret[Ristretto]:
        """r = [k]p. As everywhere in this library, k is big-endian; the RFC's scalars are little-endian."""
        divided = self._scalars.encode(self._scalars.reduce(k) * self._inverse_cofactor)
        return self.class_of(self._mul(self.times_cofactor(p), divided))

    @export()
    def ristretto_mul_base(self, k: Secret[ScalarBytes]) -> Secret[Ristretto]:
        """r = [k] times the group's generator."""
        return self.scaled_class_of(self._mul_base(k))

    @export()
    def ristretto_from_point(self, p: Secret[Point]) -> Secret[Ristretto]:
        """r = the element with the logarithm that p has. With P_ristretto_to_point, this lets every function on points,
        such as a sum of products, serve the group too.
        """
        return self.scaled_class_of(p)

    @export()
    def ristretto_to_point(self, p: Secret[Ristretto]) -> Secret[Point]:
        """The inverse of P_ristretto_from_point. It takes as long as a multiplication."""
        return self._mul(self.times_cofactor(p), self._to_point)
