"""KeyGen of the draft, section 2.3: HKDF of RFC 5869, tried with new salts until the secret is not 0."""

from typing import Annotated

from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.words import declassify
from curvesmith.components.hashing import INNER_PAD, OUTER_PAD, Digest, Hash, HashState
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import Byte, Bytes, Constant, Out, Secret, Sized, Slice, array, blank, procedure, zeros
from curvesmith_verify.reference.hashes import hashed

Block = Annotated[Slice[Byte], Sized(lambda owner: owner.hash.block)]
_USUAL_SALT = "BLS-SIG-KEYGEN-SALT-"


class KeyDerivation:
    def __init__(self, scalars: Scalars, chosen: Hash) -> None:
        self.f, self.g, self._scalars, self.hash = scalars.f, scalars.g, scalars, chosen
        size = -(-3 * int(scalars.order_bits) // 16)
        self._size = Constant("EXPANDED_BYTES", size, "L: half as many again as the order has.")
        self._salt = byte_table(
            "USUAL_SALT", hashed(chosen.name, _USUAL_SALT.encode()), f'The hash of "{_USUAL_SALT}".'
        )

    @procedure()
    def start_keyed(self, key: Secret[Bytes], pad: Byte) -> Secret[HashState]:
        """For a key of at most one block."""
        block = zeros(Block)
        for i in range(self.hash.block):
            block[i] = pad ^ key[i] if i < len(key) else pad
        state = self.hash.start()
        self.hash.add(state, block)
        return state

    @procedure()
    def finish_hmac(self, inner: Out[Secret[HashState]], key: Secret[Bytes]) -> Secret[Digest]:
        digest, outer = self.hash.finish(inner), self.start_keyed(key, OUTER_PAD)
        self.hash.add(outer, digest)
        return self.hash.finish(outer)

    @procedure()
    def candidate(self, material: Secret[Bytes], salt: Bytes, info: Bytes) -> Secret[Residue]:
        """For a salt of at most one block."""
        h = self.hash
        state = self.start_keyed(salt, INNER_PAD)
        h.add(state, material)
        h.add_byte(state, 0)
        key, stream = self.finish_hmac(state, salt), array(Byte, self._size + h.size)

        for done in range(0, self._size, h.size):
            state = self.start_keyed(key, INNER_PAD)
            if done > 0:
                h.add(state, stream[done - h.size :][: h.size])
            h.add(state, info)
            h.add_byte(state, int(self._size) >> 8)
            h.add_byte(state, int(self._size) & 0xFF)
            h.add_byte(state, Byte(done // h.size + 1))
            stream[done:] = self.finish_hmac(state, key)
        return self._scalars.reduce(stream[: self._size])

    @procedure(name="derive_secret", declassifies=("whether a candidate is 0",))
    def derive(self, material: Secret[Bytes], salt: Bytes, info: Bytes) -> Secret[Residue]:
        h, key = self.hash, zeros(Block)
        next_salt = h.digest(salt)
        if len(salt) == 0:
            key[: h.size], next_salt = self._salt, h.digest(self._salt)
        elif len(salt) > h.block:
            key[: h.size] = next_salt  # HMAC replaces a long key by its hash.
        else:
            key[: len(salt)] = salt

        secret = blank(Residue)
        while True:
            secret = self.candidate(material, key, info)
            # A candidate that is thrown away tells nothing of the one that is kept.
            if not declassify(self._scalars.is_zero(secret)):
                break
            key = zeros(Block)
            key[: h.size], next_salt = next_salt, h.digest(next_salt)
        return secret
