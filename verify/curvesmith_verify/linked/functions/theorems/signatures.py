"""The steps of signing, with SHA-256 as any function."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import BLOCK_BYTES, HASH_BYTES, Message, digest
from curvesmith_verify.linked.functions.kinds import SEED_MARGIN
from curvesmith_verify.linked.functions.numbers import big_endian
from curvesmith_verify.linked.functions.path import Byte
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.theorem import PastBoundError, theorem

_CANDIDATES = 2
_Parts = Sequence[Byte | Message]


def _leftmost_bits(t: Terms, data: Bytes) -> Bytes:
    return big_endian(t.integer(data)[-t.stated.order.bit_length() :], t.stated.scalar_bytes)


@theorem(
    "residue <- bytes",
    "takes the leftmost bits of a digest of up to {bytes} bytes",
    "",
    "read_digest",
    takes_messages=True,
)
def read_digest(t: Terms, data: Bytes | Message) -> tuple[Element]:
    if isinstance(data, Message):
        return (t.numbers.residues.field.named(data),)
    return (t.residue(_leftmost_bits(t, data)),)


def _hmac(t: Terms, key: Bytes, data: _Parts) -> Bytes:
    inner, outer = (t.xor([*key, *bytes(BLOCK_BYTES - len(key))], [pad] * BLOCK_BYTES) for pad in (0x36, 0x5C))
    return digest(t.path, [*outer, *digest(t.path, [*inner, *data])])


def _candidates(t: Terms, seed: Bytes) -> Iterator[Bytes]:
    """RFC 6979, section 3.2."""
    key: Bytes = [0] * HASH_BYTES
    v: Bytes = [1] * HASH_BYTES
    for marker in (0, 1):
        key = _hmac(t, key, [*v, marker, *seed])
        v = _hmac(t, key, v)
    for _ in range(_CANDIDATES):
        stream: Bytes = []
        while 8 * len(stream) < t.stated.order.bit_length():
            stream += (v := _hmac(t, key, v))
        yield _leftmost_bits(t, stream)
        key = _hmac(t, key, [*v, 0])
        v = _hmac(t, key, v)


def _ecdsa_hashes(t: Terms) -> int:
    """Up to where the last of those candidates is thrown away."""
    return 8 + _CANDIDATES * (2 * -(-t.stated.scalar_bytes // HASH_BYTES) + 4) - 4


@theorem(
    "signature <- scalar message -> int",
    f"follows ECDSA and RFC 6979, for a digest of up to {{bytes}} bytes and the first {_CANDIDATES} nonces",
    "ecdsa_sign",
    most_hashes=_ecdsa_hashes,
    reads_digest=True,
)
def _ecdsa(t: Terms, key: Bytes, message: Message) -> tuple[Bytes, int]:
    [z], secret = read_digest(t, message), t.residue(key)
    fails = t.is_zero_residue(secret)
    secret = secret.field.one if fails else secret  # To take the same time, it then signs with 1 and keeps nothing.
    for nonce in _candidates(t, t.scalar(secret) + t.scalar(z)):
        if t.is_below(nonce, t.stated.order) and not t.is_zero_residue(k := t.residue(nonce)):
            r = t.residue(t.x_of(t.times(k)))
            s = (z + r * secret) / k
            if not t.is_zero_residue(r) and not t.is_zero_residue(s):
                return ([0] * (2 * len(key)), -1) if fails else (t.scalar(r) + t.scalar(s), 0)
    raise PastBoundError


def tagged(t: Terms, tag: bytes, data: _Parts) -> Bytes:
    return digest(t.path, [*sha256(tag).digest() * 2, *data])


def schnorr_hash(t: Terms, purpose: bytes, data: _Parts) -> Element:
    stated, size = t.stated, t.stated.scalar_bytes + SEED_MARGIN
    group = stated.group.encode(stated.base_point) + stated.order.to_bytes(stated.scalar_bytes)
    seed = tagged(t, b"curvesmith/schnorr/" + purpose + group, data)
    return t.residue([x for i in range(size // HASH_BYTES + 1) for x in digest(t.path, [*seed, i])][:size])


@theorem("schnorr <- keypair message optional -> int", "follows its scheme, for any message", "schnorr_sign")
def _schnorr(t: Terms, pair: Bytes, message: Message, random: Bytes) -> tuple[Bytes, int]:
    secret, key = t.residue(pair[: t.stated.scalar_bytes]), pair[t.stated.scalar_bytes :]
    if t.is_zero_residue(secret):
        return [0] * len(pair), -1
    k = schnorr_hash(t, b"nonce", [*t.scalar(secret), *key, *random, message])
    k = k.field.one if t.is_zero_residue(k) else k
    commitment = t.compressed(t.times(k))
    return commitment + t.scalar(k + schnorr_hash(t, b"challenge", [*commitment, *key, message]) * secret), 0


@theorem("hash <- keypair", "gives the key's x, or zeros if the secret is not below the order", "bip340_key")
def _bip340_key(t: Terms, pair: Bytes) -> tuple[Bytes]:
    return (pair[-HASH_BYTES:] if t.is_below(pair[:HASH_BYTES], t.stated.order) else [0] * HASH_BYTES,)


@theorem("signature <- keypair message optional -> int", "follows BIP-340, for any message", "bip340_sign")
def _bip340(t: Terms, pair: Bytes, message: Message, random: Bytes) -> tuple[Bytes, int]:
    def with_even_y(k: Element, compressed: Bytes) -> Element:
        return -k if t.path.decide(t.integer(compressed[:1])[0]) else k

    secret, key = pair[:HASH_BYTES], pair[HASH_BYTES:]
    if not t.is_below(secret, t.stated.order) or t.is_zero_residue(d := with_even_y(t.residue(secret), key)):
        return [0] * (2 * HASH_BYTES), -1
    masked = t.xor(t.scalar(d), tagged(t, b"BIP0340/aux", random))
    k = t.residue(tagged(t, b"BIP0340/nonce", [*masked, *key[1:], message]))
    commitment = t.compressed(t.times(k))
    if t.is_zero_residue(k := with_even_y(k, commitment)):
        return [0] * (2 * HASH_BYTES), -1
    challenge = t.residue(tagged(t, b"BIP0340/challenge", [*commitment[1:], *key[1:], message]))
    return commitment[1:] + t.scalar(k + challenge * d), 0
