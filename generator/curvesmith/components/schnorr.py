"""Schnorr signatures for any group. docs/protocols.md has the scheme."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated

from curvesmith.algorithms.values import CompressedBytes, Point, ScalarBytes
from curvesmith.algorithms.words import are_equal, clear_if
from curvesmith.components.batch_verification import Scheme, Signed, Signing
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import Library
from curvesmith.components.equations import Equations
from curvesmith.components.harness import Answer, forgeries
from curvesmith.components.hashing import (
    SHA256,
    ZEROS,
    HashState,
    Sha256,
    tag_table,
)
from curvesmith.components.keys import KeyGeneration, Keypair, KeyPairs
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.points import Points
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Out,
    Secret,
    Sized,
    Slice,
    Unit,
    array,
    blank,
    export,
    procedure,
)
from curvesmith.language.module import Module
from curvesmith_verify.reference import protocols

Signature = Annotated[Slice[Byte], Sized(lambda owner: owner.signature_bytes)]


class Schnorr(Signing):
    topic, feature, needs = "Schnorr signatures", "schnorr", (Scalars, Sha256, KeyPairs)
    hash = SHA256
    unit = Unit(
        "schnorr",
        "Schnorr signatures R || s, with R and the key compressed:\n"
        "    k = H(nonce; secret, key, random, message), or 1 if that is 0\n"
        "    R = [k]G\n"
        "    s = k + H(challenge; R, key, message) secret",
    )

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._scalars, self._points, self._seed_bytes = (
            library[Scalars],
            library[Points],
            library[KeyGeneration].seed_bytes,
        )
        self._base, self._double, curve = library[FixedBase], library[DoubleProducts], self.plan.curve
        self.signature_bytes = Constant(
            "SCHNORR_BYTES", int(self.g.compressed_bytes) + curve.scalar_bytes, is_public=True
        )
        self._decodes_commitment = bool((check := self.plan.find(Equations)) and check.decodes)
        reference = self.reference
        group = reference.encode(reference.generator) + curve.order.to_bytes(curve.scalar_bytes)
        self._nonce_tag, self._challenge_tag = (
            tag_table(
                f"{each.upper()}_TAG", f"curvesmith/schnorr/{each}", group, ", the uncompressed generator and the order"
            )
            for each in ("nonce", "challenge")
        )

    def declare(self, module: Module) -> None:
        module.publish(self.schnorr_sign, self.schnorr_verify)

    @property
    def schemes(self) -> Sequence[Scheme]:
        def sign(rng: Random) -> Signed:
            library, secret, message = (
                self.reference,
                rng.randrange(1, self.reference.order),
                rng.randbytes(rng.randint(1, 40)),
            )
            key = library.compress(library.mul(library.generator, secret))
            return protocols.schnorr_sign(library, secret, message, bytes(32)), key, message

        return [
            Scheme(
                "schnorr",
                self.hash,
                self.signature_bytes,
                self.g.compressed_bytes,
                self.read_equations,
                sign,
                "pair.key",
            )
        ]

    def answers(self) -> Iterator[Answer]:
        library, rng, pairs = self.reference, Random(9), self.library[KeyPairs]
        point = library.mul(library.generator, secret := rng.randrange(1, library.order))
        key, zeros = library.compress(point), bytes(self.signature_bytes)
        yield Answer(self.schnorr_sign, (pairs.pair_of(0), b"", None), (zeros,), -1)
        for message, random in ((b"", None), (rng.randbytes(70), rng.randbytes(32))):
            signature = protocols.schnorr_sign(library, secret, message, random or bytes(32))
            yield Answer(self.schnorr_sign, (pairs.pair_of(secret), message, random), (signature,))
            yield Answer(self.schnorr_verify, (signature, key, message))
        yield Answer(self.schnorr_verify, (signature, bytes(len(key)), message), (), -1)
        for forged in forgeries(library, signature):
            is_valid = protocols.schnorr_accepts(library, forged, point, message)
            yield Answer(self.schnorr_verify, (forged, key, message), (), is_valid - 1)

    @procedure()
    def finish_as_residue(self, state: Out[Secret[HashState]]) -> Secret[Residue]:
        """Stretches the hash to SEED_BYTES, as SHA-256(hash || 0), SHA-256(hash || 1), ..., so that r has no bias."""
        seed, stream = array(Byte, self.hash.size + 1), array(Byte, self._seed_bytes + self.hash.size)
        seed[:] = self.hash.finish(state)
        for done in range(0, self._seed_bytes, self.hash.size):
            seed[self.hash.size] = Byte(done // self.hash.size)
            state = self.hash.start()
            self.hash.add(state, seed)
            stream[done:] = self.hash.finish(state)
        return self._scalars.reduce(stream[: self._seed_bytes])

    @procedure()
    def challenge(
        self, commitment: Secret[CompressedBytes], key: Secret[CompressedBytes], message: Bytes
    ) -> Secret[Residue]:
        state = self.hash.start_tagged(self._challenge_tag)
        self.hash.add(state, commitment)
        self.hash.add(state, key)
        self.hash.add(state, message)
        return self.finish_as_residue(state)

    @procedure()
    def read_equations(
        self,
        points: Out[Slice[Point]],
        scalars: Out[Slice[ScalarBytes]],
        sigs: Slice[Signature],
        keys: Slice[CompressedBytes],
        messages: Slice[Bytes],
    ) -> Flag:
        for i in range(len(messages)):
            s, is_reduced = self._scalars.decode(sigs[i][self.g.compressed_bytes :])
            points[2 * i], first = self._points.decode(sigs[i][: self.g.compressed_bytes])
            points[2 * i + 1], second = self._points.decode(keys[i])
            if not is_reduced or first != 0 or second != 0:
                return 0
            scalars[2 * i] = self._scalars.encode(s)
            scalars[2 * i + 1] = self._scalars.encode(self.challenge(sigs[i], keys[i], messages[i]))
        return 1

    @export(results=("sig",), random="seed")
    def schnorr_sign(
        self, pair: Secret[Keypair], message: Bytes, random: Secret[Bytes] | None
    ) -> tuple[Secret[Signature], Secret[Int]]:
        """A Schnorr signature of a message of any length, in the scheme of curvesmith's docs/protocols.md. `random` is
        32 fresh bytes, which harden it against faults, or NULL for zeros. Fails, with sig set to zeros, for a pair
        whose creation failed.
        """
        scalars = self._scalars
        secret, state = scalars.reduce(pair.secret), self.hash.start_tagged(self._nonce_tag)
        self.hash.add(state, scalars.encode(secret))
        self.hash.add(state, pair.key)
        self.hash.add(state, ZEROS[: self.hash.size] if random is None else random[: self.hash.size])
        self.hash.add(state, message)
        k = self.finish_as_residue(state)
        _ = scalars.replace_zero(k)
        point = self._base.point_mul_base(scalars.encode(k))
        commitment, _ = self._points.encoding.encode_compressed(point)

        s = self.challenge(commitment, pair.key, message) * secret + k
        sig, fails = blank(Signature), scalars.is_zero(secret)
        sig[:], sig[self.g.compressed_bytes :] = commitment, scalars.encode(s)
        clear_if(fails, sig)
        return sig, -Int(fails)

    @export(sig="signature", key="pair.key")
    def schnorr_verify(self, sig: Signature, key: CompressedBytes, message: Bytes) -> Int:
        """Returns 0 if key is a compressed point of the subgroup and sig is valid for it. Otherwise fails."""
        scalars, s = self._scalars, sig[self.g.compressed_bytes :]
        _, is_reduced = scalars.decode(s)
        p, status = self._points.decode(key)
        if not is_reduced or status != 0:
            return -1
        of_key = scalars.encode(-self.challenge(sig, key, message))
        if self._decodes_commitment:
            r, status = self._points.decode(sig[: self.g.compressed_bytes])
            return -1 if status != 0 else self.library[Equations].mul2_verify(s, p, of_key, r)
        p = self._double.mul2_vartime(s, p, of_key)
        commitment, length = self._points.encoding.encode_compressed(p)
        return 0 if length == len(commitment) and are_equal(sig, commitment) else -1
