"""The steps of signing, with each hash as any function."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Any

from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import HASH_BYTES, Message, digest
from curvesmith_verify.linked.functions.kinds import SEED_MARGIN, kind_named
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.numbers import big_endian
from curvesmith_verify.linked.functions.path import Byte
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems import group as group  # Their procedures come first.
from curvesmith_verify.linked.functions.theorems import scalars as scalars
from curvesmith_verify.linked.functions.theorems.theorem import PastBoundError, theorem
from curvesmith_verify.reference.hashes import BLOCK_BYTES, DIGEST_BYTES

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
    name, block = t.stated.ecdsa.hash, BLOCK_BYTES[t.stated.ecdsa.hash]
    inner, outer = (t.xor([*key, *bytes(block - len(key))], [pad] * block) for pad in (0x36, 0x5C))
    return digest(t.path, [*outer, *digest(t.path, [*inner, *data], name)], name)


def _candidates(t: Terms, seed: Bytes) -> Iterator[Bytes]:
    """RFC 6979, section 3.2."""
    key: Bytes = [0] * DIGEST_BYTES[t.stated.ecdsa.hash]
    v: Bytes = [1] * len(key)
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
    return 8 + _CANDIDATES * (2 * -(-t.stated.scalar_bytes // DIGEST_BYTES[t.stated.ecdsa.hash]) + 4) - 4


_FOLLOWS = f"follows ECDSA and RFC 6979, for a digest of up to {{bytes}} bytes and the first {_CANDIDATES} nonces"


def _id_of(t: Terms, point: Multiple, is_negated: bool) -> Word:
    """Where a key can be recovered: the lowest bit of y, and whether x is at least the order."""
    stated, bits = t.stated, t.path.bits
    if (
        stated.model not in ("weierstrass", "long-weierstrass")
        or any(c for name in ("a1", "a3") for c in stated.coefficients.get(name, ()))
        or t.numbers.degree > 1
        or stated.prime > 2 * stated.order
    ):
        return int(is_negated), 0
    x, y = (t.numbers.integers.least(t.path, each)[0] for each in t.points.coordinates(t.path, point))
    return bits.differ(y[0], is_negated), bits.negation(bits.is_at_most(x, stated.order - 1))


@theorem(
    "signature <- scalar message -> word",
    _FOLLOWS,
    procedure="ecdsa_signature",
    most_hashes=_ecdsa_hashes,
    reads_digest=True,
    may_overlay=True,
    opaque_bits=3,
)
def _signature(t: Terms, key: Bytes, message: Message) -> Sequence[Any]:
    """It returns the id, and then a bit for failure."""
    [z], secret, order = read_digest(t, message), t.residue(key), t.stated.order
    fails = t.is_zero_residue(secret)
    secret = secret.field.one if fails else secret  # To take the same time, it then signs with 1 and keeps nothing.
    for nonce in _candidates(t, t.scalar(secret) + t.scalar(z)):
        if t.is_below(nonce, order) and not t.is_zero_residue(k := t.residue(nonce)):
            r = t.residue(t.x_of(point := t.times(k)))
            s = (z + r * secret) / k
            is_negated = t.stated.ecdsa.low_s and not t.is_below(t.scalar(s), order // 2 + 1)
            if not t.is_zero_residue(r) and not t.is_zero_residue(s := -s if is_negated else s):
                return (
                    ([0] * (2 * len(key)), (0, 0, 1))
                    if fails
                    else (t.scalar(r) + t.scalar(s), (*_id_of(t, point, is_negated), 0))
                )
    raise PastBoundError


@theorem("signature <- scalar message -> int", _FOLLOWS, "ecdsa_sign", most_hashes=_ecdsa_hashes, reads_digest=True)
def _ecdsa(t: Terms, key: Bytes, message: Message) -> tuple[Bytes, int]:
    signature, outcome = _signature(t, key, message)
    return signature, -t.path.decide(outcome[-1])


@theorem(
    "signature id <- scalar message -> int",
    f"{_FOLLOWS}, and gives the id",
    "ecdsa_sign_recoverable",
    most_hashes=_ecdsa_hashes,
    reads_digest=True,
)
def _recoverable(t: Terms, key: Bytes, message: Message) -> tuple[Bytes, Bytes, int]:
    signature, outcome = _signature(t, key, message)
    return signature, big_endian(outcome[:-1], kind_named(t, "id").size)[::-1], -t.path.decide(outcome[-1])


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
