"""EdDSA as in RFC 8032, on any curve that it is defined for."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Annotated

from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import FieldBytes, Point, ScalarBytes
from curvesmith.algorithms.words import are_zero, clear_if, copy_reversed
from curvesmith.components.batch_verification import Scheme, Signed, Signing
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import Library
from curvesmith.components.eddsa.cases import disputed_signatures
from curvesmith.components.eddsa.points import Key, PointReader, Signature
from curvesmith.components.encodings import Encodings
from curvesmith.components.equations import Equations
from curvesmith.components.harness import Answer
from curvesmith.components.hashing import Hashed, HashState, Sha512, Shake256
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.derive.curve import Curve
from curvesmith.derive.shapes import TwistedEdwards
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Flag,
    Int,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    array,
    blank,
    export,
    procedure,
    shared,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith_verify.reference import eddsa as reference

WITH_CONTEXT = Constant("WITH_CONTEXT", 0, "The forms of a signature. The first two are the RFC's phflag.")
PREHASHED, PURE = Constant("PREHASHED", 1), Constant("PURE", 2)
LONGEST_CONTEXT = Constant("LONGEST_CONTEXT", 255)
PREHASH_BYTES = Constant("EDDSA_PREHASH_BYTES", 64, is_public=True)

Prehash = Annotated[Slice[Byte], Sized(lambda _: PREHASH_BYTES)]


class EddsaKeypair(Struct):
    """What a secret expands to. Never put one together yourself: signing with a wrong key can reveal the scalar."""

    is_public = True
    scalar: ScalarBytes
    prefix: Key
    key: Key


def key_bytes(curve: Curve) -> int:
    """With a bit for the sign of x."""
    return curve.field.coefficient_bits // 8 + 1


def edwards_obstacle(curve: Curve) -> str:
    if not isinstance(curve.shape, TwistedEdwards) or curve.field.degree > 1:
        return "needs a twisted-edwards spec over a prime field"
    if not curve.shape.is_complete:
        return "needs a complete curve, where a is a square and d is not"
    return "" if curve.cofactor in (4, 8) else "needs the cofactor 4 or 8"


class Eddsa(Signing):
    topic, feature, needs = "EdDSA", "eddsa", (Scalars,)
    unit = Unit("eddsa", "EdDSA as in RFC 8032. Its integers are little-endian, unlike the rest of the library's.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.hash, curve = self.plan[Eddsa].hashing.hash, self.plan.curve
        self._scalars, self._base, self._double = library[Scalars], library[FixedBase], library[DoubleProducts]
        self._scales = bool((check := self.plan.find(Equations)) and check.scales)
        self.codec = library[Encodings].codec("rfc8032").forms[0]
        self.key_bytes = Constant("EDDSA_KEY_BYTES", key_bytes(curve), "A secret of EdDSA, or its key.", is_public=True)
        self.signature_bytes = Constant("EDDSA_BYTES", 2 * key_bytes(curve), is_public=True)
        self._top_bit = Constant("TOP_BIT", curve.field.coefficient_bits - 1, "Of a clamped scalar.")
        self._reader = PointReader(library, self.key_bytes, self.signature_bytes)
        # The RFC's dom2 goes with SHA-512, and is left out of pure signatures. Its dom4 goes with SHAKE256.
        text = "SigEd25519 no Ed25519 collisions" if self.hash.size else "SigEd448"
        self._domain, self._has_pure_form = byte_table("DOMAIN", text.encode(), f'"{text}"'), bool(self.hash.size)
        self._contexts = f"{int(self._has_pure_form)} to {int(LONGEST_CONTEXT)}"

    @classmethod
    def choose(cls, plan: CurvePlan) -> Hashed | None:
        return (
            Hashed(Sha512 if 2 * key_bytes(plan.curve) == Sha512.hash.size else Shake256)
            if cls.is_wanted(plan)
            else None
        )

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        return edwards_obstacle(plan.curve)

    def declare(self, module: Module) -> None:
        module.publish(
            self.eddsa_keypair_create, self.eddsa_key, self.eddsa_sign, self.eddsa_verify, self.eddsa_zip215_verify
        )
        module.publish(
            self.eddsa_context_sign, self.eddsa_context_verify, self.eddsa_prehashed_sign, self.eddsa_prehashed_verify
        )

    @property
    def schemes(self) -> Sequence[Scheme]:
        def sign(rng: Random) -> Signed:
            scheme, message = reference.Eddsa(self.reference), rng.randbytes(rng.randint(1, 40))
            while not scheme.expand(secret := rng.randbytes(scheme.size))[0] % self.reference.order:
                pass
            return scheme.sign(secret, message), scheme.expand(secret)[2], message

        rules = {"eddsa": partial(self.read_equations, 1), "eddsa_zip215": partial(self.read_equations, 0)}
        return [
            Scheme(x, self.hash, self.signature_bytes, self.key_bytes, y, sign, "=eddsa_key") for x, y in rules.items()
        ]

    def timed_lengths(self) -> Sequence[int]:
        return (0, 1, 64, LONGEST_CONTEXT, LONGEST_CONTEXT + 1)

    def answers(self) -> Iterator[Answer]:
        library, rng = self.reference, Random(9)
        scheme, zeros = reference.Eddsa(library), bytes(self.signature_bytes)
        while not (scalar := scheme.expand(secret := rng.randbytes(scheme.size))[0] % library.order):
            pass
        _, prefix, key = scheme.expand(secret)
        pair = scalar.to_bytes(library.scalar_bytes) + prefix + key
        yield from (Answer(self.eddsa_keypair_create, (secret,), (pair,)), Answer(self.eddsa_key, (pair,), (key,)))
        yield Answer(self.eddsa_sign, (bytes(len(pair)), b""), (zeros,), -1)
        signed = [(scheme.sign(secret, message), key, message) for message in (b"", rng.randbytes(200))]
        yield from (Answer(self.eddsa_sign, (pair, message), (signature,)) for signature, _, message in signed)
        for each in (*disputed_signatures(library, scheme), *signed):
            yield Answer(self.eddsa_verify, each, (), scheme.accepts(*each) - 1)
            yield Answer(self.eddsa_zip215_verify, each, (), scheme.accepts(*each, is_strict=False) - 1)
        message = rng.randbytes(PREHASH_BYTES)
        for form, sign, verify in (
            (reference.WITH_CONTEXT, self.eddsa_context_sign, self.eddsa_context_verify),
            (reference.PREHASHED, self.eddsa_prehashed_sign, self.eddsa_prehashed_verify),
        ):
            for context in map(rng.randbytes, (LONGEST_CONTEXT + 1, 0, LONGEST_CONTEXT, 3)):
                fails = len(context) > LONGEST_CONTEXT or (
                    not context and form == reference.WITH_CONTEXT and self._has_pure_form
                )
                signature = scheme.sign(secret, message, form, context[:LONGEST_CONTEXT])
                yield Answer(sign, (pair, message, context), (zeros if fails else signature,), -fails)
                yield Answer(verify, (signature, key, message, context), (), -fails)
            yield Answer(
                verify,
                (signature, key, message, b"other"),
                (),
                scheme.accepts(signature, key, message, form, b"other") - 1,
            )

    @procedure()
    def fits(self, form: Byte, length: Size) -> Flag:
        return length <= LONGEST_CONTEXT and not (self._has_pure_form and form == WITH_CONTEXT and length == 0)

    @procedure()
    def start_hash(self, form: Byte, context: Bytes) -> HashState:
        state = self.hash.start()
        if not self._has_pure_form or form != PURE:
            self.hash.add(state, self._domain)
            self.hash.add_byte(state, form == PREHASHED)
            self.hash.add_byte(state, Byte(len(context)))
            self.hash.add(state, context)
        return state

    @procedure()
    def finish_hash(self, state: Out[Secret[HashState]]) -> Secret[Signature]:
        """The hash is as long as a signature."""
        if self.hash.size:
            return self.hash.finish(state)
        digest = blank(Signature)
        self.hash.squeeze(digest, state)
        return digest

    @procedure()
    def finish_as_residue(self, state: Out[Secret[HashState]]) -> Secret[Residue]:
        digest, integer = self.finish_hash(state), blank(Signature)
        copy_reversed(integer, digest)
        return self._scalars.reduce(integer)

    @procedure()
    def challenge(
        self, commitment: Secret[Key], key: Secret[Key], message: Bytes, form: Byte, context: Bytes
    ) -> Secret[Residue]:
        state = self.start_hash(form, context)
        self.hash.add(state, commitment)
        self.hash.add(state, key)
        self.hash.add(state, message)
        return self.finish_as_residue(state)

    @shared(name="eddsa_expand")
    def expand(self, secret: Secret[Key]) -> tuple[Secret[EddsaKeypair], Secret[Flag]]:
        """Returns 0, with r set to zeros, if the clamped scalar is a multiple of the order."""
        state, pair, clamped = self.hash.start(), blank(EddsaKeypair), blank(FieldBytes)
        self.hash.add(state, secret)
        digest = self.finish_hash(state)
        copy_reversed(clamped, digest)
        clamped[0] = Byte(clamped[0] & (1 << self._top_bit % 8) - 1 | 1 << self._top_bit % 8)
        clamped[self.f.bytes - 1] &= 256 - self.plan.curve.cofactor
        scalar = self._scalars.reduce(clamped)
        pair.scalar, pair.prefix = self._scalars.encode(scalar), digest[self.key_bytes :]
        pair.key = self.codec.write(self._base.point_mul_base(pair.scalar))
        fails = self._scalars.is_zero(scalar)
        clear_if(fails, pair.prefix)
        clear_if(fails, pair.key)
        return pair, fails ^ 1

    @procedure(name="sign_in_form", results=("sig",), keeps_frame=True)
    def sign(
        self, pair: Secret[EddsaKeypair], message: Bytes, form: Byte, context: Bytes
    ) -> tuple[Secret[Signature], Secret[Int]]:
        if not self.fits(form, len(context)):
            return zeros(Signature), -1
        scalars, sig = self._scalars, zeros(Signature)
        secret, state = scalars.reduce(pair.scalar), self.start_hash(form, context)
        self.hash.add(state, pair.prefix)
        self.hash.add(state, message)
        nonce = self.finish_as_residue(state)
        sig[: self.key_bytes] = self.codec.write(self._base.point_mul_base(scalars.encode(nonce)))
        s = scalars.encode(self.challenge(sig, pair.key, message, form, context) * secret + nonce)
        copy_reversed(sig[self.key_bytes :][: self.g.scalar_bytes], s)
        fails = scalars.is_zero(secret)
        clear_if(fails, sig)
        return sig, -Int(fails)

    @procedure(results=("s", "challenge"))
    def read_scalars(
        self, sig: Signature, key: Key, message: Bytes, form: Byte, context: Bytes
    ) -> tuple[Residue, Residue, Flag]:
        """s = S times the cofactor. Returns 0 unless S is below the order."""
        integer, spare = blank(Key), self.key_bytes - self.g.scalar_bytes
        copy_reversed(integer, sig[self.key_bytes :])
        s, is_reduced = self._scalars.decode(integer[spare:])
        for _ in range(self.plan.curve.cofactor.bit_length() - 1):
            s += s
        challenge = self.challenge(sig, key, message, form, context)
        return s, challenge, is_reduced and (spare == 0 or are_zero(integer[:spare]))

    @procedure()
    def read_equations(
        self,
        is_strict: int,
        points: Out[Slice[Point]],
        scalars: Out[Slice[ScalarBytes]],
        sigs: Slice[Signature],
        keys: Slice[Key],
        messages: Slice[Bytes],
    ) -> Flag:
        """The RFC's, times the cofactor."""
        group = self._reader.most_signatures
        for first in range(0, len(messages), group):
            if not self._reader.read(
                points[2 * first :], sigs[first:], keys[first:], min(len(messages) - first, group), is_strict
            ):
                return 0
        for i in range(len(messages)):
            s, challenge, is_reduced = self.read_scalars(sigs[i], keys[i], messages[i], PURE, keys[i][:0])
            if not is_reduced:
                return 0
            scalars[2 * i], scalars[2 * i + 1] = self._scalars.encode(s), self._scalars.encode(challenge)
        return 1

    @procedure(name="verify_in_form", keeps_frame=True)
    def verify(self, sig: Signature, key: Key, message: Bytes, form: Byte, context: Bytes, is_strict: Flag) -> Int:
        if not self.fits(form, len(context)):
            return -1
        s, challenge, is_reduced = self.read_scalars(sig, key, message, form, context)
        sigs, keys, points = array(Signature, 1), array(Key, 1), array(Point, 2)
        sigs[0], keys[0] = sig, key
        if not is_reduced or not self._reader.read(points, sigs[:1], keys[:1], 1, is_strict):
            return -1
        of_generator, of_key = self._scalars.encode(s), self._scalars.encode(-challenge)
        if self._scales:
            return self.library[Equations].mul2_verify(of_generator, points[1], of_key, points[0])
        return 0 if self.g.are_equal(self._double.mul2_vartime(of_generator, points[1], of_key), points[0]) else -1

    @export(secret="seed")
    def eddsa_keypair_create(self, secret: Secret[Key]) -> tuple[Secret[EddsaKeypair], Secret[Int]]:
        """From the RFC's private key, which is any fresh random bytes. Fails, with r set to zeros, if they give a
        multiple of the order, which happens about once in that many tries.
        """
        pair, is_usable = self.expand(secret)
        return pair, Int(is_usable) - 1

    @export(results=("key",))
    def eddsa_key(self, pair: Secret[EddsaKeypair]) -> Secret[Key]:
        """The pair's public key."""
        return pair.key

    @export(results=("sig",))
    def eddsa_sign(self, pair: Secret[EddsaKeypair], message: Bytes) -> tuple[Secret[Signature], Secret[Int]]:
        """Pure EdDSA with {self.hash.title}, of a message of any length. The message is read twice, and must not change
        meanwhile. Fails, with sig set to zeros, for a pair whose creation failed.
        """
        return self.sign(pair, message, PURE, message[:0])

    @export(sig="=eddsa_sign", key="=eddsa_key")
    def eddsa_verify(self, sig: Signature, key: Key, message: Bytes) -> Int:
        """Returns 0 if sig is valid: R and the key A are canonical encodings of points of the curve, A does not have a
        small order, S is below the order, and the equation holds once it is multiplied by the cofactor.
        """
        return self.verify(sig, key, message, PURE, message[:0], 1)

    @export(sig="=eddsa_sign", key="=eddsa_key")
    def eddsa_zip215_verify(self, sig: Signature, key: Key, message: Bytes) -> Int:
        """By the rule of ZIP-215, which also takes a key of small order, and encodings that are not canonical."""
        return self.verify(sig, key, message, PURE, message[:0], 0)

    @export(results=("sig",))
    def eddsa_context_sign(
        self, pair: Secret[EddsaKeypair], message: Bytes, context: Bytes
    ) -> tuple[Secret[Signature], Secret[Int]]:
        """With a context, which names the use. It also fails unless that has {self._contexts} bytes."""
        return self.sign(pair, message, WITH_CONTEXT, context)

    @export(sig="=eddsa_sign", key="=eddsa_key")
    def eddsa_context_verify(self, sig: Signature, key: Key, message: Bytes, context: Bytes) -> Int:
        """As P_eddsa_verify, for what P_eddsa_context_sign gives."""
        return self.verify(sig, key, message, WITH_CONTEXT, context, 1)

    @export(results=("sig",))
    def eddsa_prehashed_sign(
        self, pair: Secret[EddsaKeypair], digest: Prehash, context: Bytes
    ) -> tuple[Secret[Signature], Secret[Int]]:
        """HashEdDSA, where the digest is {self.hash.title} of the message. The context has 0 to 255 bytes."""
        return self.sign(pair, digest, PREHASHED, context)

    @export(sig="=eddsa_sign", key="=eddsa_key", digest="peer")
    def eddsa_prehashed_verify(self, sig: Signature, key: Key, digest: Prehash, context: Bytes) -> Int:
        """As P_eddsa_verify, for what P_eddsa_prehashed_sign gives."""
        return self.verify(sig, key, digest, PREHASHED, context, 1)
