"""The nonces of RFC 6979, from HMAC."""

from typing import Annotated

from curvesmith.algorithms.values import ScalarBytes
from curvesmith.components.hashing import (
    INNER_PAD,
    OUTER_PAD,
    Digest,
    Hash,
    HashState,
)
from curvesmith.components.scalars import Residue, Scalars
from curvesmith.language import (
    Byte,
    Bytes,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    array,
    blank,
    fill,
    procedure,
    zeros,
)


class HmacKey(Struct):
    """It is kept as it is, or as the two states that HMAC starts from."""

    plain: Annotated[Slice[Byte], Sized(lambda owner: owner.hash.size * owner.keeps_key)]
    states: Annotated[Slice[HashState], Sized(lambda owner: 2 * (not owner.keeps_key))]


class NonceSource(Struct):
    """The generator of section 3.2."""

    key: HmacKey
    v: Digest


class Nonces:
    def __init__(self, scalars: Scalars, chosen: Hash, keeps_key: bool) -> None:
        self.f, self.g, self._scalars, self.hash, self.keeps_key = scalars.f, scalars.g, scalars, chosen, keeps_key

    @property
    def hashed_bytes(self) -> int:
        """About, for one nonce. Its five HMACs have three keys, and padding byte by byte costs about a block."""
        return int(self.hash.block) * (23 if self.keeps_key else 18)

    @procedure(keeps_frame=True)
    def start_padded(self, key: Secret[Digest], pad: Byte) -> Secret[HashState]:
        block = array(Byte, self.hash.block)
        fill(block, pad)
        for i in range(self.hash.size):
            block[i] ^= key[i]
        state = self.hash.start()
        self.hash.add(state, block)
        return state

    @procedure()
    def set_key(self, source: Out[Secret[NonceSource]], key: Secret[Digest]) -> None:
        if self.keeps_key:
            source.key.plain = key
        else:
            source.key.states[0] = self.start_padded(key, INNER_PAD)
            source.key.states[1] = self.start_padded(key, OUTER_PAD)

    @procedure(keeps_frame=True)
    def authenticate(self, key: Secret[HmacKey], v: Secret[Digest], more: Secret[Bytes]) -> Secret[Digest]:
        """out = HMAC(K, V || more)."""
        state = self.start_padded(key.plain, INNER_PAD) if self.keeps_key else key.states[0]
        self.hash.add(state, v)
        self.hash.add(state, more)
        inner = self.hash.finish(state)
        state = self.start_padded(key.plain, OUTER_PAD) if self.keeps_key else key.states[1]
        self.hash.add(state, inner)
        return self.hash.finish(state)

    @procedure()
    def next_v(self, source: Out[Secret[NonceSource]]) -> None:
        source.v = self.authenticate(source.key, source.v, source.v[:0])

    @procedure(keeps_frame=True)
    def mix_in(self, source: Out[Secret[NonceSource]], more: Secret[Bytes]) -> None:
        key = self.authenticate(source.key, source.v, more)
        self.set_key(source, key)
        self.next_v(source)

    @procedure()
    def throw_away(self, source: Out[Secret[NonceSource]]) -> None:
        separator = array(Byte, 1)
        separator[0] = 0
        self.mix_in(source, separator)

    @procedure(name="start_nonces", keeps_frame=True)
    def start(self, secret: Secret[Residue], message: Residue) -> Secret[NonceSource]:
        size = self.g.scalar_bytes
        seed, source = array(Byte, 1 + 2 * size), blank(NonceSource)
        seed[1:], seed[1 + size :] = self._scalars.encode(secret), self._scalars.encode(message)
        if self.keeps_key:
            fill(source.key.plain, 0)
        else:
            self.set_key(source, zeros(Digest))
        fill(source.v, 1)
        for separator in range(2):
            seed[0] = Byte(separator)
            self.mix_in(source, seed)
        return source

    @procedure()
    def leftmost_bits(self, bits: Out[Secret[ScalarBytes]], in_: Secret[Bytes]) -> None:
        """The integer in the leftmost ORDER_BITS bits, or in all if there are fewer. The two do not overlap."""
        size = self.g.scalar_bytes
        taken = min(len(in_), size)
        spare: Size = 8 * size - self._scalars.order_bits if taken == size else 0
        fill(bits, 0)
        for i in range(taken):
            bits[size - taken + i] = Byte(((Size(in_[i - 1]) << 8 if i > 0 else 0) | in_[i]) >> spare)

    @procedure(keeps_frame=True)
    def next_candidate(self, nonce: Out[Secret[ScalarBytes]], source: Out[Secret[NonceSource]]) -> None:
        if self.g.scalar_bytes <= self.hash.size:
            self.next_v(source)
            self.leftmost_bits(nonce, source.v[: self.g.scalar_bytes])
            return
        stream = array(Byte, self.g.scalar_bytes + self.hash.size)
        for done in range(0, self.g.scalar_bytes, self.hash.size):
            self.next_v(source)
            stream[done:] = source.v
        self.leftmost_bits(nonce, stream[: self.g.scalar_bytes])
