"""Finding the key from an ECDSA signature, as in SEC 1, section 4.1.6."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random

from curvesmith.algorithms.encodings.points import TAG_EVEN
from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import CompressedBytes, Point, ScalarBytes
from curvesmith.algorithms.words import is_below
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.ecdsa import FAILED, Ecdsa, Signature, can_recover
from curvesmith.components.harness import Answer, forgeries
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.points import Points
from curvesmith.components.scalars import Scalars
from curvesmith.language import Byte, Bytes, Int, Out, Secret, Size, Slice, Unit, blank, export
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan
from curvesmith_verify.reference import protocols


class Recovery(CurveComponent):
    topic = Ecdsa.topic
    unit = Unit("ecdsa_recovery", "ECDSA signatures that come with two bits, from which their key can be found.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._ecdsa, self._scalars, self._points = library[Ecdsa], library[Scalars], library[Points]
        self._double, size = library[DoubleProducts], self.g.scalar_bytes
        prime, order = self.f.numbers.prime, self.plan.curve.order
        limits = b"".join(max(0, min(order, prime - each)).to_bytes(size) for each in (0, order))
        self._limits = byte_table(
            "LIMITS", limits, "Below the first, r is an x. Below the second, r plus the order is."
        )
        self._order = self.f.named("ORDER_IN_FIELD", self.f.numbers(order))

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return Choice() if plan.find(Ecdsa) and can_recover(plan.curve) else None

    def declare(self, module: Module) -> None:
        module.publish(self.ecdsa_sign_recoverable, self.ecdsa_recover)

    def timed_lengths(self) -> Sequence[int]:
        return (0, 32, 130)

    def answers(self) -> Iterator[Answer]:
        library, rng, size = self.reference, Random(9), self.reference.scalar_bytes
        key = library.mul(library.generator, secret := rng.randrange(1, library.order))

        def recovery(signature: bytes, number: int, digest: bytes) -> Answer:
            found = protocols.ecdsa_recover(library, signature, number, digest)
            arguments = signature, number.to_bytes(signed=True), digest
            return Answer(self.ecdsa_recover, arguments, (library.encode(found),), -(not found))

        yield Answer(self.ecdsa_sign_recoverable, (b"\0", bytes(size), b""), (bytes(2 * size),), -1)
        for digest in map(rng.randbytes, (0, 20, 32)):
            with suppress(ValueError):  # In the smallest groups, a digest may have no signature.
                signature = protocols.ecdsa_sign(library, secret, digest, self._ecdsa.options)
                number = next(x for x in range(4) if protocols.ecdsa_recover(library, signature, x, digest) == key)
                yield Answer(
                    self.ecdsa_sign_recoverable, (bytes([number]), secret.to_bytes(size), digest), (signature,)
                )
                yield recovery(signature, number, digest)
                if not digest:
                    yield from (recovery(signature, each, digest) for each in (-1, number ^ 1, number ^ 2, number + 4))
                    yield from (recovery(each, number, digest) for each in forgeries(library, signature))
        # Only a small r can come from an x past the order. With s = z = r, the generator's gives the identity.
        yield from (recovery(r.to_bytes(size) * 2, 2, b"") for r in range(1, 5))
        x = library.generator[0].coefficients[0]
        spare = 8 * size - library.order.bit_length()
        r, number = x % library.order, library.generator[1].sign + 2 * (x >= library.order)
        yield recovery(r.to_bytes(size) * 2, number, (r << spare).to_bytes(size))

    @export(results=("sig",), id="statuses")
    def ecdsa_sign_recoverable(
        self, id_: Out[Secret[Slice[Int]]], k: Secret[ScalarBytes], digest: Bytes
    ) -> tuple[Secret[Signature], Secret[Int]]:
        """As P_ecdsa_sign. It also sets *id to the number from 0 to 3 for P_ecdsa_recover, or to 0 if it fails."""
        sig, number = self._ecdsa.sign(k, digest)
        id_[0] = Int(number & (FAILED - 1))
        return sig, -Int(number >> 2)

    @export(results=("key",), sig="signature", id="0")
    def ecdsa_recover(self, sig: Signature, id_: Int, digest: Bytes) -> tuple[Point, Int]:
        """The key for which sig is a signature of the digest, in variable time. Bit 0 of id is that of the y of the
        nonce's point, and bit 1 tells that its x is r plus the order. s may lie in either half. Fails, with key set to
        the identity, if there is no such key. Nearly every sig gives some key, so compare it with the one you expect.
        """
        scalars, size, f = self._scalars, self.g.scalar_bytes, self.f
        r, has_r = self._ecdsa.read_nonzero(sig)
        s, has_s = self._ecdsa.read_nonzero(sig[size:])
        if not has_r or not has_s or id_ < 0 or id_ > 3:
            return self.g.identity(), -1
        x = f.reduce(sig[:size])
        if id_ > 1:
            x += self._order
        if not is_below(sig, self._limits[size * Size(id_ > 1) :][:size]):
            return self.g.identity(), -1
        compressed = blank(CompressedBytes)
        compressed[0], compressed[1:] = Byte(TAG_EVEN + (id_ & 1)), f.encode(x)
        message = self._ecdsa.read_digest(digest)
        p, status = self._points.decode(compressed)
        if status != 0:
            return self.g.identity(), -1
        r = scalars.invert(r)
        p = self._double.mul2_vartime(scalars.encode(-message * r), p, scalars.encode(s * r))
        return p, -Int(self.g.is_identity(p))
