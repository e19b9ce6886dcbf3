"""The hashes, by their names in a spec."""

import hashlib

DIGEST_BYTES = {"sha256": 32, "sha384": 48, "sha512": 64, "shake128": 0, "shake256": 0}
"""0 where the caller chooses."""
BLOCK_BYTES = {"sha256": 64, "sha384": 128, "sha512": 128}


def hashed(name: str, data: bytes, size: int = 0) -> bytes:
    """`size` is for those whose output has any length."""
    if DIGEST_BYTES[name]:
        return hashlib.new(name, data).digest()
    return {"shake128": hashlib.shake_128, "shake256": hashlib.shake_256}[name](data).digest(size)
