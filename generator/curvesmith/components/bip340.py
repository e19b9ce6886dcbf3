"""The Schnorr signatures of BIP-340."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated, Any

from curvesmith.algorithms.encodings.points import TAG_EVEN
from curvesmith.algorithms.values import CompressedBytes, Point, ScalarBytes
from curvesmith.algorithms.words import are_equal, clear_if, take_limbs_if
from curvesmith.components.batch_verification import Scheme, Signed, Signing
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import Library
from curvesmith.components.harness import Answer, forgeries
from curvesmith.components.hashing import (
    SHA256,
    ZEROS,
    Digest,
    Sha256,
    tag_table,
)
from curvesmith.components.keys import Keypair, KeyPairs, UnreducedSecrets
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.points import Points
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import (
    Byte,
    Bytes,
    Flag,
    Int,
    Out,
    Secret,
    Sized,
    Slice,
    Unit,
    blank,
    export,
    procedure,
)
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan
from curvesmith_verify.reference import protocols

Bytes32 = Annotated[Slice[Byte], Sized(lambda _: 32)]
Signature = Annotated[Slice[Byte], Sized(lambda _: 64)]

# The field, curve and generator that the standard fixes.
_GROUP = (
    2**256 - 2**32 - 977,
    "weierstrass",
    [(0,), (7,)],
    [
        (0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798,),
        (0x483ADA7726A3C4655DA4FBFC0E1108A8FD17B448A68554199C47D08FFB10D4B8,),
    ],
)
_ELSEWHERE = "is defined only for the curve and generator of secp256k1; `schnorr` suits any group"

AUX_TAG: Any = tag_table("AUX_TAG", "BIP0340/aux")
NONCE_TAG: Any = tag_table("NONCE_TAG", "BIP0340/nonce")
CHALLENGE_TAG: Any = tag_table("CHALLENGE_TAG", "BIP0340/challenge")


class Bip340(Signing):
    topic, feature, needs = "BIP-340", "bip340", (Scalars, Sha256, KeyPairs)
    hash = SHA256
    unit = Unit(
        "bip340", "The Schnorr signatures of BIP-340. A point is its x alone, and stands for the one whose y is even."
    )

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._scalars, self._points = library[Scalars], library[Points]
        self._base, self._double = library[FixedBase], library[DoubleProducts]

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return UnreducedSecrets() if cls.is_wanted(plan) else None

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        curve = plan.curve
        numbers = ([*map(curve.field.coefficients, each)] for each in (curve.shape.values, curve.generator))
        return "" if (curve.field.size, curve.shape.model, *numbers) == _GROUP else _ELSEWHERE

    def declare(self, module: Module) -> None:
        module.publish(self.bip340_key, self.bip340_sign, self.bip340_verify)

    @property
    def schemes(self) -> Sequence[Scheme]:
        def sign(rng: Random) -> Signed:
            library, secret, message = (
                self.reference,
                rng.randrange(1, self.reference.order),
                rng.randbytes(rng.randint(1, 40)),
            )
            key = library.compress(library.mul(library.generator, secret))[1:]
            return protocols.bip340_sign(library, secret, message, bytes(32)), key, message

        return [Scheme("bip340", self.hash, 64, 32, self.read_equations, sign, "pair.key + 1")]

    def answers(self) -> Iterator[Answer]:
        library, rng, pairs = self.reference, Random(9), self.library[KeyPairs]
        for refused in map(pairs.pair_of, (0, 2**256 - 1)):
            yield Answer(self.bip340_key, (refused,), (bytes(32),))
            yield Answer(self.bip340_sign, (refused, b"", None), (bytes(64),), -1)
        pair = pairs.pair_of(secret := rng.randrange(1, library.order))
        yield Answer(self.bip340_key, (pair,), (key := pair[-32:],))
        for message, random in ((b"", None), *((rng.randbytes(size), rng.randbytes(32)) for size in (1, 32, 100))):
            signature = protocols.bip340_sign(library, secret, message, random or bytes(32))
            yield Answer(self.bip340_sign, (pair, message, random), (signature,))
            yield Answer(self.bip340_verify, (signature, key, message))
        yield Answer(self.bip340_verify, (signature, bytes(32), message), (), -1)
        yield from (Answer(self.bip340_verify, (each, key, message), (), -1) for each in forgeries(library, signature))

    @procedure()
    def hash_to_residue(
        self, tag: Digest, first: Secret[Bytes32], key: Secret[Bytes32], message: Bytes
    ) -> Secret[Residue]:
        """The nonce and the challenge are both hashes of 32 bytes, the key and the message."""
        state = self.hash.start_tagged(tag)
        self.hash.add(state, first)
        self.hash.add(state, key)
        self.hash.add(state, message)
        return self._scalars.reduce(self.hash.finish(state))

    @procedure()
    def make_even(self, a: Out[Secret[Residue]], compressed: Secret[CompressedBytes]) -> None:
        """Negates the logarithm of a compressed point whose y is odd."""
        negative = -a
        take_limbs_if(compressed[0] & 1, a, negative)

    @procedure()
    def mask_secret(self, secret: Secret[Residue], random: Secret[Bytes32]) -> Secret[Bytes32]:
        state = self.hash.start_tagged(AUX_TAG)
        self.hash.add(state, random)
        mask, masked = self.hash.finish(state), self._scalars.encode(secret)
        for i in range(32):
            masked[i] ^= mask[i]
        return masked

    @procedure()
    def lift_x(self, x: Bytes32) -> tuple[Point, Int]:
        compressed = blank(CompressedBytes)
        compressed[0], compressed[1:] = TAG_EVEN, x
        return self._points.decode(compressed)

    @procedure()
    def read_equations(
        self,
        points: Out[Slice[Point]],
        scalars: Out[Slice[ScalarBytes]],
        sigs: Slice[Signature],
        keys: Slice[Bytes32],
        messages: Slice[Bytes],
    ) -> Flag:
        for i in range(len(messages)):
            s, is_reduced = self._scalars.decode(sigs[i][32:])
            points[2 * i], first = self.lift_x(sigs[i])
            points[2 * i + 1], second = self.lift_x(keys[i])
            if not is_reduced or first != 0 or second != 0:
                return 0
            scalars[2 * i] = self._scalars.encode(s)
            scalars[2 * i + 1] = self._scalars.encode(
                self.hash_to_residue(CHALLENGE_TAG, sigs[i], keys[i], messages[i])
            )
        return 1

    @export()
    def bip340_key(self, pair: Secret[Keypair]) -> Secret[Bytes32]:
        """out = the pair's key as BIP-340 has it: x alone. Zeros if its secret was 0, or not below the order."""
        _, is_reduced = self._scalars.decode(pair.secret)
        x = blank(Bytes32)
        x[:32] = pair.key[1:]
        clear_if(is_reduced ^ 1, x)
        return x

    @export(results=("sig",), random="seed")
    def bip340_sign(
        self, pair: Secret[Keypair], message: Bytes, random: Secret[Bytes] | None
    ) -> tuple[Secret[Signature], Secret[Int]]:
        """The signature of BIP-340, of a message of any length. `random` is its 32 auxiliary bytes, or NULL for zeros.
        Fails, with sig set to zeros, for a pair whose secret was 0, or not below the order.
        """
        scalars = self._scalars
        secret, is_reduced = scalars.decode(pair.secret)
        self.make_even(secret, pair.key)
        masked = self.mask_secret(secret, ZEROS if random is None else random)
        k = self.hash_to_residue(NONCE_TAG, masked, pair.key[1:], message)
        point = self._base.point_mul_base(scalars.encode(k))
        commitment, _ = self._points.encoding.encode_compressed(point)
        self.make_even(k, commitment)

        s = self.hash_to_residue(CHALLENGE_TAG, commitment[1:], pair.key[1:], message) * secret + k
        sig, fails = blank(Signature), (is_reduced ^ 1) | scalars.is_zero(secret) | scalars.is_zero(k)
        sig[:32], sig[32:] = commitment[1:], scalars.encode(s)
        clear_if(fails, sig)
        return sig, -Int(fails)

    @export(sig="signature", key="pair.key + 1")
    def bip340_verify(self, sig: Signature, key: Bytes32, message: Bytes) -> Int:
        """Returns 0 if BIP-340 accepts sig. Otherwise fails."""
        scalars = self._scalars
        _, is_reduced = scalars.decode(sig[32:])
        p, status = self.lift_x(key)
        if not is_reduced or status != 0:
            return -1
        of_key = scalars.encode(-self.hash_to_residue(CHALLENGE_TAG, sig, key, message))
        p = self._double.mul2_vartime(sig[32:], p, of_key)
        compressed, _ = self._points.encoding.encode_compressed(p)
        return 0 if compressed[0] == TAG_EVEN and are_equal(compressed[1:], sig[:32]) else -1
