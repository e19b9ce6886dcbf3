"""BLS signatures as draft-irtf-cfrg-bls-signature-07 has them, with keys in G1."""

import hashlib
import hmac

from curvesmith_verify.reference.curves import Point
from curvesmith_verify.reference.encodings import forms_of
from curvesmith_verify.reference.hashing import Suite, hash_to_field, map_to_subgroup
from curvesmith_verify.reference.library import Library

USUAL_SALT = b"BLS-SIG-KEYGEN-SALT-"


def keygen(order: int, material: bytes, salt: bytes = b"", info: bytes = b"") -> int:
    """Section 2.3. With no salt, as in version 4 of the draft."""
    name = next(f"sha{bits}" for bits in (256, 384, 512) if bits >= min(512, order.bit_length()))
    salt, size = salt or hashlib.new(name, USUAL_SALT).digest(), -(-3 * order.bit_length() // 16)
    while True:
        key, blocks = hmac.digest(salt, material + b"\0", name), [b""]
        while len(stream := b"".join(blocks)) < size:
            blocks.append(hmac.digest(key, blocks[-1] + info + size.to_bytes(2) + bytes([len(blocks)]), name))
        if secret := int.from_bytes(stream[:size]) % order:
            return secret
        salt = hashlib.new(name, salt).digest()


def encode(group: Library, point: Point) -> bytes:
    """In Zcash's form if its three flags fit. Otherwise in the library's own, where the identity is all zeros."""
    if -group.curve.field.bits % 8 >= 3:
        return forms_of("zcash", group.curve)[0].encode(group.curve, point)
    return group.compress(point).ljust(1 + group.curve.field.element_bytes, b"\0")


def hashed_point(g2: Library, suite: Suite, message: bytes, dst: bytes) -> Point:
    return map_to_subgroup(g2, suite, *hash_to_field(suite, message, dst, 2))
