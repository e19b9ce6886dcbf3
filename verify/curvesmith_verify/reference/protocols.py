"""Signatures and the exchange of RFC 7748, straight from their definitions. A secret is never 0 modulo the order."""

import hmac
from collections.abc import Iterator
from hashlib import sha256
from typing import NamedTuple

from curvesmith_verify.reference.curves import Cubic, Point
from curvesmith_verify.reference.der import tagged
from curvesmith_verify.reference.hashes import DIGEST_BYTES
from curvesmith_verify.reference.library import Library


class EcdsaOptions(NamedTuple):
    hash: str = "sha256"
    low_s: bool = False


_USUAL = EcdsaOptions()


def ecdsa_sign(library: Library, secret: int, digest: bytes, options: EcdsaOptions = _USUAL) -> bytes:
    n, message = library.order, _leftmost_bits(library, digest)
    for k in _rfc6979_candidates(library, _octets(library, secret) + _octets(library, message), options.hash):
        r = _x_as_integer(library.mul(library.generator, k)) % n if k < n else 0
        if r and (s := (message + r * secret) * pow(k, -1, n) % n):
            return _octets(library, r) + _octets(library, min(s, n - s) if options.low_s else s)
    raise ValueError("no nonce gives a signature")


def ecdsa_recover(library: Library, signature: bytes, number: int, digest: bytes) -> Point:
    """None unless the number, from 0 to 3, gives a key."""
    n, size, field = library.order, library.scalar_bytes, library.curve.field
    r, s = int.from_bytes(signature[:size]), int.from_bytes(signature[size:])
    if not (0 < r < n and 0 < s < n and 0 <= number < 4 and (x := r + number // 2 * n) < field.p):
        return None
    try:
        commitment = library.decode(bytes([2 + number % 2]) + field(x).encode())
    except ValueError:
        return None
    return _combine(library, -_leftmost_bits(library, digest) * pow(r, -1, n), commitment, s * pow(r, -1, n))


def ecdsa_accepts(
    library: Library, signature: bytes, key: Point, digest: bytes, options: EcdsaOptions = _USUAL
) -> bool:
    n, size = library.order, library.scalar_bytes
    r, s = int.from_bytes(signature[:size]), int.from_bytes(signature[size:])
    if not (key and 0 < r < n and 0 < s < n) or (options.low_s and s > n - s):
        return False
    inverse = pow(s, -1, n)
    return _x_as_integer(_combine(library, _leftmost_bits(library, digest) * inverse, key, r * inverse)) % n == r


def der(signature: bytes) -> bytes:
    halves = (int.from_bytes(signature[: len(signature) // 2]), int.from_bytes(signature[len(signature) // 2 :]))
    return tagged(0x30, *(tagged(2, each.to_bytes(each.bit_length() // 8 + 1)) for each in halves))


def schnorr_sign(library: Library, secret: int, message: bytes, random: bytes) -> bytes:
    key = library.compress(library.mul(library.generator, secret))
    k = _schnorr_hash(library, b"nonce", _octets(library, secret) + key + random + message) or 1
    commitment = library.compress(library.mul(library.generator, k))
    return commitment + _octets(library, k + _schnorr_hash(library, b"challenge", commitment + key + message) * secret)


def schnorr_accepts(library: Library, signature: bytes, key: Point, message: bytes) -> bool:
    commitment, s = signature[: -library.scalar_bytes], int.from_bytes(signature[-library.scalar_bytes :])
    challenge = _schnorr_hash(library, b"challenge", commitment + library.compress(key) + message)
    return bool(key) and s < library.order and library.compress(_combine(library, s, key, -challenge)) == commitment


def bip340_sign(library: Library, secret: int, message: bytes, random: bytes) -> bytes:
    def with_even_y(k: int) -> tuple[int, bytes]:
        compressed = library.compress(library.mul(library.generator, k))
        return (k if compressed[0] == 2 else -k) % library.order, compressed[1:]

    secret, key = with_even_y(secret)
    masked = secret ^ int.from_bytes(_tagged(b"BIP0340/aux", random))
    k, commitment = with_even_y(int.from_bytes(_tagged(b"BIP0340/nonce", masked.to_bytes(32) + key + message)))
    challenge = int.from_bytes(_tagged(b"BIP0340/challenge", commitment + key + message))
    return commitment + _octets(library, k + challenge * secret)


def xdh(library: Library, k: bytes, u: bytes) -> bytes:
    """By the affine law, on whichever of the curve and its twist has a point with this x."""
    curve, field = library.curve, library.curve.field
    assert isinstance(curve, Cubic)
    top = 1 << (field.bits - 1)
    scalar = (int.from_bytes(k, "little") % top + top) // library.cofactor * library.cofactor
    x = field(int.from_bytes(u, "little") % (2 * top))
    scale = curve.scale * curve.y_squared(x)
    product = Cubic(scale, curve.a2, curve.a4, curve.a6).multiply(scalar, (x, field(1))) if scale else None
    return _x_as_integer(product).to_bytes(field.coefficient_bytes, "little")


def _combine(library: Library, of_generator: int, key: Point, of_key: int) -> Point:
    return library.curve.add(library.mul(library.generator, of_generator), library.mul(key, of_key))


def _octets(library: Library, value: int) -> bytes:
    return (value % library.order).to_bytes(library.scalar_bytes)


def _x_as_integer(p: Point) -> int:
    return int.from_bytes(p[0].encode()) if p else 0


def _leftmost_bits(library: Library, data: bytes) -> int:
    return int.from_bytes(data) >> max(0, 8 * len(data) - library.order.bit_length())


def _rfc6979_candidates(library: Library, seed: bytes, name: str) -> Iterator[int]:
    key, v = bytes(DIGEST_BYTES[name]), b"\x01" * DIGEST_BYTES[name]
    for marker in (b"\x00", b"\x01"):
        key = hmac.digest(key, v + marker + seed, name)
        v = hmac.digest(key, v, name)
    for _ in range(512):
        stream = b""
        while 8 * len(stream) < library.order.bit_length():
            stream += (v := hmac.digest(key, v, name))
        yield _leftmost_bits(library, stream)
        key = hmac.digest(key, v + b"\x00", name)
        v = hmac.digest(key, v, name)


def _tagged(tag: bytes, data: bytes) -> bytes:
    return sha256(2 * sha256(tag).digest() + data).digest()


def _schnorr_hash(library: Library, purpose: bytes, data: bytes) -> int:
    group = library.encode(library.generator) + library.order.to_bytes(library.scalar_bytes)
    seed, size = _tagged(b"curvesmith/schnorr/" + purpose + group, data), library.scalar_bytes + 16
    stream = b"".join(sha256(seed + bytes([i])).digest() for i in range(size // 32 + 1))
    return int.from_bytes(stream[:size]) % library.order
