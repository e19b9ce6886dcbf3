"""Signing and verifying. Signatures are points of G2, and the three schemes differ in how they stop rogue keys."""

from collections.abc import Callable, Iterator, Sequence
from typing import Annotated

from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.algorithms.words import are_equal, clear_if
from curvesmith.components.bls.cases import SignatureCases
from curvesmith.components.bls.forms import Encoded, FixedForm
from curvesmith.components.bls.keys import BlsKeys
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.harness import Answer
from curvesmith.components.hash_to_curve import HashToCurve
from curvesmith.components.mul import Multiplication
from curvesmith.components.pairing import Pairing
from curvesmith.components.pairing.products import G1Point, MillerProduct
from curvesmith.language import (
    Byte,
    Bytes,
    Flag,
    Int,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Unit,
    empty,
    export,
    procedure,
    shared,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan

Key = Annotated[Slice[Byte], Sized(lambda owner: owner.key_bytes)]
LISTED_MESSAGES = "messages, message_lengths, 1"  # for the check of the stack


class BlsSignatures(CurveComponent):
    topic, feature, is_lifted, needs = "BLS signatures", "bls", True, (HashToCurve, Pairing)
    unit = Unit("bls", "BLS signatures, as in draft-irtf-cfrg-bls-signature-07.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        pairing, self.g1 = library[Pairing], library.g1_exports
        self.t, self.most_pairs, self.products, self._status = (
            pairing.t,
            pairing.most_pairs,
            pairing.products,
            pairing.status,
        )
        self.form, self.key_bytes = FixedForm(library, "BLS_BYTES", "A signature"), library.g1[BlsKeys].form.size
        self.hashed = library[HashToCurve].hash_after
        self.read_key: Callable[[Key], tuple[G1Point, int]] = self.g1["bls_key_decode"]
        self._key_of: Callable[[ScalarBytes], tuple[Key, int]] = self.g1["bls_key"]
        self._generator: Callable[[], G1Point] = self.g1["point_generator"]
        self._identity: Callable[[], G1Point] = self.g1["point_identity"]
        self._add: Callable[[G1Point, G1Point], G1Point] = self.g1["point_add"]
        self._is_identity: Callable[[G1Point], int] = self.g1["point_is_identity"]

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return Choice() if (g1 := plan.request.g1) and g1.find(BlsKeys) else None

    def declare(self, module: Module) -> None:
        module.publish(self.key_bytes, self.form.size, self.bls_sign, self.bls_verify, self.bls_aggregate)
        module.publish(self.bls_prove_possession, self.bls_possession_verify)
        module.publish(self.bls_aggregate_verify, self.bls_fast_aggregate_verify, self.bls_basic_aggregate_verify)
        module.publish(self.bls_decoded_verify)
        module.publish(self.bls_augmented_sign, self.bls_augmented_verify, self.bls_augmented_aggregate_verify)

    def timed_lengths(self) -> Sequence[int]:
        return (0, 32)

    def answers(self) -> Iterator[Answer]:
        return SignatureCases(self.library).answers(self)

    @procedure()
    def core_sign(
        self, k: Secret[ScalarBytes], start: Secret[Bytes], message: Secret[Bytes], dst: Bytes
    ) -> tuple[Secret[Encoded], Secret[Int]]:
        """CoreSign, of `start` followed by the message."""
        if len(dst) == 0:
            return zeros(Encoded), -1
        point = self.library[Multiplication].point_mul(self.hashed(start, message, dst), k)
        out, fails = self.form.write(point), self.g.is_identity(point)
        clear_if(fails, out)
        return out, -Int(fails)

    @shared(name="bls_balances")
    def balances(self, product: Out[MillerProduct], signature: Point) -> Int:
        """Returns 0 if the product of pairings is e(G, signature)."""
        self.products.include(product, self._generator(), -signature)
        return self._status(self.products.finish(product))

    @procedure()
    def verified(self, sig: Encoded, signer: G1Point, start: Bytes, message: Bytes, dst: Bytes) -> Int:
        """CoreVerify, once the key is known to be valid."""
        signature, is_valid = self.form.read(sig)
        if not is_valid or len(dst) == 0:
            return -1
        product = self.products.start()
        self.products.include(product, signer, self.hashed(start, message, dst))
        return self.balances(product, signature)

    @procedure()
    def verified_under(self, sig: Encoded, key: Key, start: Bytes, message: Bytes, dst: Bytes) -> Int:
        signer, status = self.read_key(key)
        if status != 0:
            return -1
        return self.verified(sig, signer, start, message, dst)

    @procedure()
    def verified_under_sum(self, sig: Encoded, signers: G1Point, message: Bytes, dst: Bytes) -> Int:
        """Valid keys can still add up to the identity."""
        if self._is_identity(signers):
            return -1
        return self.verified(sig, signers, empty(Byte), message, dst)

    @procedure()
    def are_same(self, messages: Slice[Bytes], keys: Slice[Key], i: Size, j: Size, is_augmented: Flag) -> Flag:
        if len(messages[i]) != len(messages[j]) or (is_augmented and not are_equal(keys[i], keys[j])):
            return 0
        for at in range(len(messages[i])):
            if messages[i][at] != messages[j][at]:
                return 0
        return 1

    @procedure()
    def is_repeat(self, messages: Slice[Bytes], keys: Slice[Key], i: Size, is_augmented: Flag) -> Flag:
        for j in range(i):
            if self.are_same(messages, keys, i, j, is_augmented):
                return 1
        return 0

    @procedure()
    def aggregate_verified(
        self, sig: Encoded, keys: Slice[Key], messages: Slice[Bytes], dst: Bytes, is_augmented: Flag
    ) -> Int:
        """CoreAggregateVerify. The signers of one message share a pairing, under the sum of their keys."""
        signature, is_valid = self.form.read(sig)
        if not is_valid or len(messages) == 0 or len(dst) == 0:
            return -1
        product = self.products.start()
        for i in range(len(messages)):
            if self.is_repeat(messages, keys, i, is_augmented):
                continue
            signers = self._identity()
            for j in range(i, len(messages)):
                if self.are_same(messages, keys, i, j, is_augmented):
                    signer, status = self.read_key(keys[j])
                    if status != 0:
                        return -1
                    signers = self._add(signers, signer)
            if self._is_identity(signers):
                return -1
            taken = Size(is_augmented) * self.key_bytes
            self.products.include(product, signers, self.hashed(keys[i][:taken], messages[i], dst))
        return self.balances(product, signature)

    @export(results=("sig",))
    def bls_sign(
        self, k: Secret[ScalarBytes], message: Secret[Bytes], dst: Bytes
    ) -> tuple[Secret[Encoded], Secret[Int]]:
        """Sign of the basic scheme, and of that with proofs of possession. dst is the name of the ciphersuite, which
        tells them apart. Fails, with sig set to zeros, if dst is empty or k is a multiple of the order.
        """
        return self.core_sign(k, empty(Byte), message, dst)

    @export(sig="=bls_sign", key="made.bls_key")
    def bls_verify(self, sig: Encoded, key: Key, message: Bytes, dst: Bytes) -> Int:
        """Returns 0 if sig is the signature of the message under the key. Both must be in their subgroups, and the key
        must not be the identity.
        """
        return self.verified_under(sig, key, empty(Byte), message, dst)

    @export(results=("sig",), sigs="made.bls_sign, 1")
    def bls_aggregate(self, sigs: Slice[Encoded]) -> tuple[Encoded, Int]:
        """The one signature that stands for these, which follow each other with no gaps. Fails, with sig set to zeros,
        if there is none, or if one is not a point of G2.
        """
        total = self.g.identity()
        for i in range(len(sigs)):
            point, is_valid = self.form.read(sigs[i])
            if not is_valid:
                return zeros(Encoded), -1
            total = self.g.add_vartime(total, point)
        if len(sigs) == 0:
            return zeros(Encoded), -1
        return self.form.write(total), 0

    @export(results=("proof",))
    def bls_prove_possession(self, k: Secret[ScalarBytes], dst: Bytes) -> tuple[Secret[Encoded], Secret[Int]]:
        """PopProve: shows that the owner of a key knows its secret. dst must differ from that of any signature. The
        draft's begins with "BLS_POP_". Fails as P_bls_sign does.
        """
        key, _ = self._key_of(k)
        return self.core_sign(k, key, empty(Byte), dst)

    @export(proof="=bls_sign", key="made.bls_key")
    def bls_possession_verify(self, proof: Encoded, key: Key, dst: Bytes) -> Int:
        """PopVerify. Returns 0 if the proof is that of the key."""
        return self.verified_under(proof, key, key, empty(Byte), dst)

    @export(sig="=bls_sign", keys="made.bls_key", messages=LISTED_MESSAGES)
    def bls_aggregate_verify(self, sig: Encoded, keys: Slice[Key], messages: Slice[Bytes], dst: Bytes) -> Int:
        """Returns 0 if sig is the aggregate of a signature of messages[i] under key i, for each i < count. Each key
        needs a proof of possession, or one signer can forge for the others.

        The keys follow each other with no gaps. Fails if count is 0, if a key is not valid, or if the keys of one
        message add up to the identity. Each message is compared with each other one.
        """
        return self.aggregate_verified(sig, keys, messages, dst, 0)

    @export(sig="=bls_sign", keys="made.bls_key, 1")
    def bls_fast_aggregate_verify(self, sig: Encoded, keys: Slice[Key], message: Bytes, dst: Bytes) -> Int:
        """As P_bls_aggregate_verify, where all have signed one message. Each key needs a proof of possession."""
        signers = self._identity()
        for i in range(len(keys)):
            signer, status = self.read_key(keys[i])
            if status != 0:
                return -1
            signers = self._add(signers, signer)
        return self.verified_under_sum(sig, signers, message, dst)

    @export(sig="=bls_sign")
    def bls_decoded_verify(self, sig: Encoded, keys: Slice[G1Point], message: Bytes, dst: Bytes) -> Int:
        """As P_bls_fast_aggregate_verify, for keys that P_bls_key_decode has given. That saves a square root and a
        test of the subgroup for each. With a count of 1 it is P_bls_verify, and the key needs no proof of possession.
        """
        signers = self._identity()
        for i in range(len(keys)):
            if self._is_identity(keys[i]):
                return -1
            signers = self._add(signers, keys[i])
        return self.verified_under_sum(sig, signers, message, dst)

    @export(sig="=bls_sign", keys="made.bls_key", messages=LISTED_MESSAGES)
    def bls_basic_aggregate_verify(self, sig: Encoded, keys: Slice[Key], messages: Slice[Bytes], dst: Bytes) -> Int:
        """As P_bls_aggregate_verify, in the basic scheme: it needs no proofs, and fails if two messages are equal."""
        for i in range(len(messages)):
            if self.is_repeat(messages, keys, i, 0):
                return -1
        return self.aggregate_verified(sig, keys, messages, dst, 0)

    @export(results=("sig",))
    def bls_augmented_sign(
        self, k: Secret[ScalarBytes], message: Secret[Bytes], dst: Bytes
    ) -> tuple[Secret[Encoded], Secret[Int]]:
        """As P_bls_sign, in the scheme that puts the signer's key before the message."""
        key, _ = self._key_of(k)
        return self.core_sign(k, key, message, dst)

    @export(sig="=bls_sign", key="made.bls_key")
    def bls_augmented_verify(self, sig: Encoded, key: Key, message: Bytes, dst: Bytes) -> Int:
        """As P_bls_verify, in that scheme."""
        return self.verified_under(sig, key, key, message, dst)

    @export(sig="=bls_sign", keys="made.bls_key", messages=LISTED_MESSAGES)
    def bls_augmented_aggregate_verify(self, sig: Encoded, keys: Slice[Key], messages: Slice[Bytes], dst: Bytes) -> Int:
        """As P_bls_aggregate_verify, in that scheme. It needs no proofs, and messages may be equal."""
        return self.aggregate_verified(sig, keys, messages, dst, 1)
