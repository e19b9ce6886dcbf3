"""The keys of BLS signatures, which are points of G1."""

from collections.abc import Iterator, Sequence
from random import Random

from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.algorithms.words import clear_if
from curvesmith.components.bls.forms import Encoded, FixedForm, malformed
from curvesmith.components.bls.keygen import KeyDerivation
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.harness import Answer
from curvesmith.components.hashing import HASHES, Hashed
from curvesmith.components.scalars import Scalars
from curvesmith.language import Bytes, Constant, Int, Secret, Slice, Unit, export, procedure, zeros
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan
from curvesmith_verify.reference import bls

_LEAST_MATERIAL = Constant("LEAST_MATERIAL", 32)


class BlsKeys(CurveComponent):
    topic, feature, needs = "BLS keys", "bls", (Scalars,)
    unit = Unit("bls_keys", "The keys of BLS signatures.")

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        self.form, self._scalars = FixedForm(library, "BLS_KEY_BYTES", "A public key"), library[Scalars]
        self.hash = self.plan[BlsKeys].hashing.hash
        self._derivation = KeyDerivation(self._scalars, self.hash)

    @classmethod
    def choose(cls, plan: CurvePlan) -> Hashed | None:
        """The draft asks for a hash that is as long as the order."""
        if plan.request.g1 or not cls.is_wanted(plan):
            return None
        bits = plan.curve.order.bit_length()
        return Hashed(HASHES["sha256" if bits <= 256 else "sha384" if bits <= 384 else "sha512"])

    @classmethod
    def obstacle(cls, plan: CurvePlan) -> str:
        return "needs a pairing; on the G1 of a BN or BLS12 curve, add `pairing: auto`" * (not plan.request.pairing)

    def declare(self, module: Module) -> None:
        module.publish(self.form.size, self.bls_keygen, self.bls_key, self.bls_key_decode, self.bls_aggregate_keys)

    def timed_lengths(self) -> Sequence[int]:
        return (0, 32, 65, 130)

    def answers(self) -> Iterator[Answer]:
        model, rng, n, size = self.reference, Random(9), self.reference.order, self.reference.scalar_bytes
        yield Answer(self.bls_keygen, (bytes(31), b"", b""), (bytes(size),), -1)
        for lengths in ((150, self.hash.block + 1, 70), (33, self.hash.block, 0), (32, 20, 1), (32, 0, 0)):
            given = tuple(map(rng.randbytes, lengths))
            yield Answer(self.bls_keygen, given, (bls.keygen(n, *given).to_bytes(size),))
        a, b, nothing = rng.randrange(1, n), rng.randrange(1, n), bytes(self.form.size)
        keys = {k: bls.encode(model, model.mul(model.generator, k)) for k in (0, a, b, -a, 2 * a + b)}
        yield from (Answer(self.bls_key, (k.to_bytes(size),), (nothing,), -1) for k in (0, n))
        yield Answer(self.bls_key, (a.to_bytes(size),), (keys[a],))
        for key in (keys[0], *malformed(model)):
            yield Answer(self.bls_key_decode, (key,), (model.encode(None),), -1)
            yield Answer(self.bls_aggregate_keys, ([keys[a], key],), (nothing,), -1)
        yield Answer(self.bls_key_decode, (keys[a],), (model.encode(model.mul(model.generator, a)),))
        yield from (Answer(self.bls_aggregate_keys, (x,), (nothing,), -1) for x in ([], [keys[a], keys[-a]]))
        yield Answer(self.bls_aggregate_keys, ([keys[a], keys[b], keys[a]],), (keys[2 * a + b],))

    @export(results=("k",), material="seed, sizeof seed")
    def bls_keygen(self, material: Secret[Bytes], salt: Bytes, info: Bytes) -> tuple[Secret[ScalarBytes], Int]:
        """KeyGen of the draft, with {self.hash.title}: a secret k that is not 0. Fails, with k set to 0, unless the
        material has at least 32 bytes. It must be secret and hard to guess.

        An empty salt stands for the hash of "BLS-SIG-KEYGEN-SALT-", as in version 4 of the draft and in Ethereum.
        `info` may be empty, or tell apart several keys from the same material.
        """
        if len(material) < _LEAST_MATERIAL:
            return zeros(ScalarBytes), -1
        return self._scalars.encode(self._derivation.derive(material, salt, info)), 0

    @export(results=("key",))
    def bls_key(self, k: Secret[ScalarBytes]) -> tuple[Secret[Encoded], Secret[Int]]:
        """SkToPk of the draft. Fails, with the key set to zeros, if k is a multiple of the order."""
        point = self.library[FixedBase].point_mul_base(k)
        key, fails = self.form.write(point), self.g.is_identity(point)
        clear_if(fails, key)
        return key, -Int(fails)

    @procedure(name="read_key")
    def read(self, key: Encoded) -> tuple[Point, Int]:
        point, is_valid = self.form.read(key)
        if is_valid and not self.g.is_identity(point):
            return point, 0
        return self.g.identity(), -1

    @export(key="=bls_key")
    def bls_key_decode(self, key: Encoded) -> tuple[Point, Int]:
        """KeyValidate of the draft. Fails, with r set to the identity, unless the key is another point of G1."""
        return self.read(key)

    @export(results=("key",), keys="made.bls_key, 1")
    def bls_aggregate_keys(self, keys: Slice[Encoded]) -> tuple[Encoded, Int]:
        """The key under which the aggregate of their signatures on one message verifies. The keys follow each other
        with no gaps, and each needs a proof of possession. Fails, with the key set to zeros, if there is none, if one
        is not valid, or if their sum is the identity.
        """
        total = self.g.identity()
        for i in range(len(keys)):
            point, status = self.read(keys[i])
            if status != 0:
                return zeros(Encoded), -1
            total = self.g.add_vartime(total, point)
        if self.g.is_identity(total):
            return zeros(Encoded), -1
        return self.form.write(total), 0
