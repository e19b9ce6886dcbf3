"""Signatures on which verifiers disagree: small and mixed orders, and encodings that are not canonical."""

from collections.abc import Iterator
from random import Random

from curvesmith.components.batch_verification import Signed
from curvesmith_verify.reference.curves import Point
from curvesmith_verify.reference.eddsa import Eddsa
from curvesmith_verify.reference.library import Library


def disputed_signatures(library: Library, scheme: Eddsa) -> Iterator[Signed]:
    rng, curve, size, n = Random(9), library.curve, scheme.size, library.order
    small: list[Point] = [library.outside_subgroup()[1]]
    small += [curve.add(small[0], small[0]), None]
    scalar, nonce, message = rng.randrange(1, n), rng.randrange(1, n), b"disputed"
    key, commitment = (library.mul(library.generator, each) for each in (scalar, nonce))

    def signed(nonce: int, commitment: bytes, scalar: int, key: bytes) -> Signed:
        return scheme.complete(nonce, commitment, scalar, key, message), key, message

    good_key, good_commitment = scheme.encode(key), scheme.encode(commitment)
    yield signed(nonce, scheme.encode(curve.add(commitment, small[0])), scalar, good_key)
    yield signed(nonce, good_commitment, scalar, scheme.encode(curve.add(key, small[0])))
    # The identity with the sign of x set, and with y + p; and a y that may have no point.
    strange = [(each % 256**size).to_bytes(size, "little") for each in (1 + 256**size // 2, 1 + curve.field.p, 2, 3)]
    for each in (*map(scheme.encode, small), *strange):
        yield signed(0, each, scalar, good_key)
        yield signed(nonce, good_commitment, 0, each)
    signature = signed(nonce, good_commitment, scalar, good_key)[0]
    s = int.from_bytes(signature[size:], "little")
    for other in (s + n, s + 256**size // 2, n - s):
        yield good_commitment + other.to_bytes(size, "little"), good_key, message
