"""Verifies many BLS signatures with one final exponentiation, and one pairing for all the signatures."""

from collections.abc import Callable, Iterator

from curvesmith.algorithms.values import ScalarBytes
from curvesmith.components.batch_verification import WEIGHT_BYTES
from curvesmith.components.bls.cases import SignatureCases
from curvesmith.components.bls.forms import Encoded
from curvesmith.components.bls.signatures import LISTED_MESSAGES, BlsSignatures, Key
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.harness import Answer
from curvesmith.components.hashing import SHA256, Digest, Sha256
from curvesmith.components.pairing.products import G1Point
from curvesmith.components.scalars import Scalars
from curvesmith.components.vartime import VariableTime
from curvesmith.language import Byte, Bytes, Int, Slice, Unit, empty, export, procedure
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan


class BlsBatch(CurveComponent):
    topic, is_lifted, needs = BlsSignatures.topic, True, (Sha256,)
    unit = Unit("bls_batch", "Many BLS signatures at once: the product of their equations, each with a weight.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self._bls = bls = library[BlsSignatures]
        self.hash, self.form, self.key_bytes = SHA256, bls.form, bls.key_bytes
        self._weighted: Callable[[G1Point, ScalarBytes], G1Point] = bls.g1["mul_vartime"]

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return Choice() if plan.find(BlsSignatures) else None

    def declare(self, module: Module) -> None:
        module.publish(self.bls_batch_verify)

    def answers(self) -> Iterator[Answer]:
        return SignatureCases(self.library).batch_answers(self.bls_batch_verify)

    @procedure()
    def seed_of(self, sigs: Slice[Encoded], keys: Slice[Key], messages: Slice[Bytes], dst: Bytes) -> Digest:
        """The weights come from a hash of all the input, so nobody can choose errors that cancel."""
        h, state = self.hash, self.hash.start()
        h.add(state, h.digest(dst))
        for i in range(len(messages)):
            h.add(state, sigs[i])
            h.add(state, keys[i])
            h.add(state, h.digest(messages[i]))
        return h.finish(state)

    @export(sigs="made.bls_sign", keys="made.bls_key", messages=LISTED_MESSAGES)
    def bls_batch_verify(self, sigs: Slice[Encoded], keys: Slice[Key], messages: Slice[Bytes], dst: Bytes) -> Int:
        """Returns 0 if count is not 0 and P_bls_verify would for each i < count, and is faster. It does not tell which
        fails. The signatures follow each other with no gaps, and so do the keys.
        """
        bls, scalars = self._bls, self.library[Scalars]
        if len(messages) == 0 or len(dst) == 0:
            return -1
        seed, product, total = self.seed_of(sigs, keys, messages, dst), bls.products.start(), self.g.identity()
        for i in range(len(messages)):
            signature, is_valid = self.form.read(sigs[i])
            signer, status = bls.read_key(keys[i])
            if not is_valid or status != 0:
                return -1
            seed = self.hash.digest(seed)
            weight = scalars.encode(scalars.reduce(seed[:WEIGHT_BYTES]))
            total = self.g.add_vartime(total, self.library[VariableTime].mul_vartime(signature, weight))
            bls.products.include(product, self._weighted(signer, weight), bls.hashed(empty(Byte), messages[i], dst))
        return bls.balances(product, total)
