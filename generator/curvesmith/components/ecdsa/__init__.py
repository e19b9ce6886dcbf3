"""ECDSA as in SEC 1, with the nonces of RFC 6979."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Annotated

from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.algorithms.words import clear_if, declassify
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.ecdsa.nonces import Nonces
from curvesmith.components.harness import Answer, forgeries
from curvesmith.components.hashing import ZEROS, Hashing
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.points import Points
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Secret,
    Sized,
    Slice,
    Unit,
    blank,
    export,
    procedure,
    shared,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith_verify.reference import protocols

MOST_CANDIDATES = Constant(
    "MOST_CANDIDATES",
    512,
    "A candidate is usable about half of the time or more, unless the group is a toy with hardly any nonces.",
)

Signature = Annotated[Slice[Byte], Sized(lambda owner: 2 * owner.g.scalar_bytes)]


class Ecdsa(CurveComponent):
    topic, feature, needs = "ECDSA", "ecdsa", (Scalars, Hashing)
    unit = Unit("ecdsa", "ECDSA as in SEC 1, with the nonces of RFC 6979 from HMAC-SHA-256.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._scalars, self._nonces, self._encoding = (
            library[Scalars],
            Nonces(library[Scalars]),
            library[Points].encoding,
        )
        self._base, self._double = library[FixedBase], library[DoubleProducts]

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        return "is defined only for elliptic curves; `schnorr` suits any group" * (plan.curve.genus > 1)

    def declare(self, module: Module) -> None:
        module.publish(self.ecdsa_sign, self.ecdsa_verify)

    def answers(self) -> Iterator[Answer]:
        library, rng, size = self.reference, Random(9), self.reference.scalar_bytes
        key = library.mul(library.generator, secret := rng.randrange(1, library.order))
        yield Answer(self.ecdsa_sign, (bytes(size), bytes(size)), (bytes(2 * size),), -1)
        for digest in (b"", rng.randbytes(size - 1), b"\xff" * (size + 1), rng.randbytes(32)):
            with suppress(ValueError):  # In the smallest groups, a digest may have no signature.
                signature = protocols.ecdsa_sign(library, secret, digest)
                yield Answer(self.ecdsa_sign, (secret.to_bytes(size), digest), (signature,))
                yield Answer(self.ecdsa_verify, (signature, library.encode(key), digest))
                yield Answer(self.ecdsa_verify, (signature, library.encode(None), digest), (), -1)
                for forged in forgeries(library, signature) if len(digest) == 32 else ():
                    is_valid = protocols.ecdsa_accepts(library, forged, key, digest)
                    yield Answer(self.ecdsa_verify, (forged, library.encode(key), digest), (), is_valid - 1)

    @shared(keeps_frame=True)
    def read_digest(self, digest: Bytes) -> Residue:
        return self._scalars.reduce(self._nonces.leftmost_bits(digest))

    @procedure()
    def read_nonzero(self, in_: Secret[ScalarBytes]) -> tuple[Secret[Residue], Secret[Flag]]:
        """Returns 1 if the bytes are an integer from 1 to the order minus 1."""
        value, is_reduced = self._scalars.decode(in_)
        return value, is_reduced & (self._scalars.is_zero(value) ^ 1)

    @procedure()
    def residue_of_x(self, p: Secret[Point]) -> Secret[Residue]:
        """r = the encoding of x modulo the order, or 0 for the identity."""
        encoding, _ = self._encoding.encode(p)
        return self._scalars.reduce(encoding[1:][: self.f.bytes])

    @procedure(results=("r", "s"), declassifies=("whether a nonce is in range", "whether its r or s is 0"))
    def sign_with(
        self, nonce: Secret[ScalarBytes], secret: Secret[Residue], message: Residue
    ) -> tuple[Secret[Residue], Secret[Residue], Flag]:
        """Returns 1 if the nonce gives a signature. That may be known, since one that does not is thrown away."""
        scalars = self._scalars
        k, is_usable = self.read_nonzero(nonce)
        if not declassify(is_usable):
            return blank(Residue), blank(Residue), 0
        commitment = self._base.point_mul_base(nonce)
        x = self.residue_of_x(commitment)
        k = scalars.invert(k)
        k *= x * secret + message
        return x, k, declassify((scalars.is_zero(x) | scalars.is_zero(k)) ^ 1)

    @export(results=("sig",))
    def ecdsa_sign(self, k: Secret[ScalarBytes], digest: Bytes) -> tuple[Secret[Signature], Secret[Int]]:
        """ECDSA: sig = r || s, where r is the encoding of x modulo the order. The digest is the message's hash, of any
        length, and is cut to the order's bits. The nonce is that of RFC 6979 with SHA-256; the time shows how many
        candidates it threw away, and nothing else. s may lie in either half. Fails, with sig set to zeros, if k is a
        multiple of the order.
        """
        scalars = self._scalars
        secret, message = scalars.reduce(k), self.read_digest(digest)
        has_no_key = scalars.replace_zero(secret)
        source = self._nonces.start(secret, message)
        for _ in range(MOST_CANDIDATES):
            nonce = self._nonces.next_candidate(source)
            r, s, is_signed = self.sign_with(nonce, secret, message)
            if is_signed:
                sig = blank(Signature)
                sig[:], sig[self.g.scalar_bytes :] = scalars.encode(r), scalars.encode(s)
                clear_if(has_no_key, sig)
                return sig, -Int(has_no_key)
            self._nonces.mix_in(source, ZEROS[:1])
        return zeros(Signature), -1

    @export(sig="signature")
    def ecdsa_verify(self, sig: Signature, key: Point, digest: Bytes) -> Int:
        """Returns 0 if sig is valid. Fails if it is not, if r or s is 0 or not below the order, or if key is the
        identity.
        """
        scalars = self._scalars
        r, has_r = self.read_nonzero(sig)
        s, has_s = self.read_nonzero(sig[self.g.scalar_bytes :])
        if not has_r or not has_s or self.g.is_identity(key):
            return -1
        s = scalars.invert(s)
        of_generator, of_key = scalars.encode(self.read_digest(digest) * s), scalars.encode(r * s)
        commitment = self._double.mul2_vartime(of_generator, key, of_key)
        difference = -self.residue_of_x(commitment) + r
        return 0 if scalars.is_zero(difference) else -1
