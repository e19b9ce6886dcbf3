"""From the points of both groups to the product of their Miller functions."""

from collections.abc import Callable
from typing import Annotated, Any

from curvesmith.algorithms.encodings.points import PointEncoding
from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Fe, FieldBytes, Point
from curvesmith.algorithms.words import are_zero, clear_limbs_if, take_limbs_if
from curvesmith.components.pairing.miller import Operands
from curvesmith.components.pairing.tower import ScalarFp12, ScalarXy, Tower
from curvesmith.language import (
    Bytes,
    Constant,
    Flag,
    Out,
    Public,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    Value,
    blank,
    procedure,
    shared,
    zeros,
)
from curvesmith.language.outer import OuterModule
from curvesmith.language.types import Record


class G1Point(Value):
    @staticmethod
    def record(owner: Any) -> Record:
        return owner.g1.record("point")  # type: ignore[no-any-return]


class MillerProduct(Struct):
    """Pairs wait until there are enough for one loop."""

    waiting: Annotated[Slice[Operands], Sized(lambda owner: owner.most_pairs)]
    value: ScalarFp12
    count: Public[Size]  # of those that wait
    has_value: Public[Flag]


class Products:
    unit = Unit("pairing_product", "Gathers pairs of points for Miller's loop.")

    def __init__(
        self,
        g: Group,
        t: Tower,
        g1: OuterModule,
        encoding: PointEncoding,
        most_pairs: Constant,
        loop: Callable[[Slice[Operands], int], ScalarFp12],
    ) -> None:
        self.f, self.g, self.t, self.g1, self.most_pairs = g.f, g, t, g1, most_pairs
        self._encoding, self._loop = encoding, loop
        self._encode_g1: Callable[[G1Point], tuple[Bytes, int]] = g1["point_encode"]

    @procedure()
    def coordinate(self, in_: Secret[Bytes]) -> Secret[Fe]:
        """r = an element of F_p, as one of F_p^2."""
        padded = zeros(FieldBytes)
        padded[: self.f.coefficient_bytes] = in_[: self.f.coefficient_bytes]
        element, _ = self.f.decode(padded)
        return element

    @shared(name="pairing_place")
    def place(self, p: Secret[G1Point], is_idle: Secret[Flag]) -> Secret[ScalarXy]:
        """r = the coordinates of p. If p is the identity or the flag is set, r = (0, 1).

        There each line has a value in F_p^4 that is not 0, which the final exponentiation makes 1.
        """
        encoded, _ = self._encode_g1(p)
        is_left_out, size = is_idle | are_zero(encoded[:1]), self.f.coefficient_bytes
        x, y = self.coordinate(encoded[1:][:size]), self.coordinate(encoded[1 + size :][:size])
        clear_limbs_if(is_left_out, x)
        take_limbs_if(is_left_out, y, self.f.one())
        return ScalarXy(x=x, y=y)

    @shared(name="pairing_twisted")
    def twisted(self, q: Secret[Point]) -> tuple[Secret[ScalarXy], Secret[Flag]]:
        """r = the coordinates of q. For the identity they are the generator's, and 1 is returned."""
        finite, is_identity = self.g.admit(q)
        x, y = self._encoding.affine_coordinates(finite)
        return ScalarXy(x=x, y=y), is_identity

    @procedure(name="start_product")
    def start(self) -> MillerProduct:
        product = blank(MillerProduct)
        product.count, product.has_value = 0, 0
        return product

    @procedure()
    def run_waiting(self, product: Out[Secret[MillerProduct]]) -> None:
        part = self._loop(product.waiting, product.count)
        if product.has_value:
            product.value *= part
        else:
            product.value = part
        product.count, product.has_value = 0, 1

    @shared(name="pairing_include")
    def include(self, product: Out[Secret[MillerProduct]], p: Secret[G1Point], q: Secret[Point]) -> None:
        """Multiplies the product by the Miller function of q at p."""
        if product.count == self.most_pairs:
            self.run_waiting(product)
        product.waiting[product.count].q, is_identity = self.twisted(q)
        product.waiting[product.count].p = self.place(p, is_identity)
        product.count += 1

    @shared(name="pairing_finish")
    def finish(self, product: Out[Secret[MillerProduct]]) -> Secret[ScalarFp12]:
        if product.count == 0:
            return self.t.one()
        self.run_waiting(product)
        return product.value
