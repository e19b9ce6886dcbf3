"""What a generated library must answer, call by call."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from random import Random

from curvesmith_verify.reference.curves import Affine, AtInfinityError, Group, Point

_MOST_TRIES = 8


@dataclass(frozen=True)
class Library:
    curve: Group
    order: int
    cofactor: int
    generator: Affine
    _doublings: dict[Point, list[Point]] = field(default_factory=dict, compare=False, repr=False)
    _decoded: dict[bytes, Point] = field(default_factory=dict, compare=False, repr=False)
    _members: set[Point] = field(default_factory=set, compare=False, repr=False)

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8

    def mul(self, p: Point, k: int) -> Point:
        """For a point of the subgroup. Its doublings are kept, since a harness multiplies it many times."""
        doublings = self._doublings.setdefault(p, [p])
        result: Point = None
        k %= self.order
        while len(doublings) <= k.bit_length():
            doublings.append(self.curve.add(doublings[-1], doublings[-1]))
        for doubling in doublings:
            # Rounding to a multiple of 4, up or down, leaves a third of the digits to add.
            if k % 2:
                digit = 2 - k % 4
                result, k = self.curve.add(result, doubling if digit > 0 else self.curve.negate(doubling)), k - digit
            k //= 2
        return result

    def encode(self, p: Point) -> bytes:
        return b"\x00" if p is None else self.curve.encode(p)

    def compress(self, p: Point) -> bytes:
        return b"\x00" if p is None else self.curve.compress(p)

    def decode(self, data: bytes) -> Point:
        """Raises ValueError for anything but the encoding of a point of the subgroup."""
        point = self._decode_on_curve(data)
        try:
            if point in self._members or self.curve.multiply(self.order, point) is None:
                self._members.update((point, self.curve.negate(point)))
                return point
        except AtInfinityError:
            pass
        raise ValueError("the point is outside the subgroup")

    def outside_subgroup(self) -> list[Affine]:
        """A random point outside the subgroup, and its multiple by the order. Empty if all are inside."""
        rng = Random(0)
        for _ in range(_MOST_TRIES * (self.cofactor > 1)):
            with suppress(AtInfinityError):
                if small := self.curve.multiply(self.order, point := self.curve.random_point(rng)):
                    return [point, small]
        return []

    def ecdh(self, k: int, peer: bytes) -> bytes:
        """Raises ValueError for a peer that is not on the curve, and for an identity result."""
        point = self._decode_on_curve(peer)
        twos = self.cofactor & -self.cofactor
        try:
            cleared = self.curve.multiply(self.cofactor // twos, self.curve.multiply(twos, point))
        except AtInfinityError:
            cleared = None  # Only a point of small order doubles to one at infinity.
        shared = self.mul(cleared, k)
        if shared is None:
            raise ValueError("the result is the identity")
        return shared[0].encode()

    def chain_scalar(self, chain: bytes, steps: int, eigenvalue: int) -> int:
        """The multiple that a Euclidean addition chain makes of P, from the pair (P, [eigenvalue]P)."""
        first, second = 1, eigenvalue
        for bit in "".join(f"{byte:08b}" for byte in chain)[:steps]:
            first, second = {"1": first, "0": second}[bit], first + second
        return (first + second) % self.order

    def is_decomposition(self, k: int, subscalars: Sequence[int], eigenvalues: Sequence[int]) -> bool:
        return sum(s * value for s, value in zip(subscalars, eigenvalues, strict=True)) % self.order == k % self.order

    def _decode_on_curve(self, data: bytes) -> Point:
        if data == b"\x00":
            return None
        if data not in self._decoded:
            self._decoded[data] = self._point_encoded_as(data)
        if self._decoded[data] is None:
            raise ValueError("the bytes encode no point of the curve")
        return self._decoded[data]

    def _point_encoded_as(self, data: bytes) -> Point:
        curve, size = self.curve, self.curve.field.element_bytes
        parts = [curve.field.decode(data[i : i + size]) for i in range(1, len(data), size)]
        elements = tuple(each for each in parts if each is not None)
        if len(data) != 1 + len(elements) * size:
            return None
        points = (
            p for p in curve.candidates(data[0], elements) if p and curve.contains(p) and not curve.is_identity(p)
        )
        return next((p for p in points if data in (curve.encode(p), curve.compress(p))), None)
