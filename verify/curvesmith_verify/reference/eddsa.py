"""EdDSA as in RFC 8032, section 3, with the parameters that docs/protocols.md derives from a curve."""

from dataclasses import dataclass

from curvesmith_verify.reference.curves import Affine, Point
from curvesmith_verify.reference.hashes import hashed
from curvesmith_verify.reference.library import Library

PURE, WITH_CONTEXT, PREHASHED = None, 0, 1
PREHASH_BYTES = 64


@dataclass(frozen=True)
class Parameters:
    bits: int  # of the prime

    @property
    def size(self) -> int:
        """Of a key, which has a bit more than the prime."""
        return self.bits // 8 + 1

    @property
    def hash(self) -> str:
        return "sha512" if self.size == 32 else "shake256"

    def domain(self, form: int | None) -> bytes:
        """dom2 or dom4, up to the length of the context. Empty if there is neither."""
        if self.hash == "shake256":
            return b"SigEd448" + bytes([form or 0])
        return b"" if form is PURE else b"SigEd25519 no Ed25519 collisions" + bytes([form])


class Eddsa:
    def __init__(self, library: Library) -> None:
        self._library, self._curve, self._field = library, library.curve, library.curve.field
        self.parameters = Parameters(self._field.bits)
        self.size = self.parameters.size

    def encode(self, p: Point) -> bytes:
        x, y = (each.coefficients[0] for each in p) if p else (0, 1)
        return (y | x % 2 << 8 * self.size - 1).to_bytes(self.size, "little")

    def decode(self, data: bytes, is_strict: bool) -> Affine | None:
        """Any point of the curve, with the identity as (0, 1)."""
        sign, y = divmod(int.from_bytes(data, "little"), 1 << 8 * self.size - 1)
        points = self._curve.candidates(2, (self._field(y),))
        found = next((p for p in points if p and (p[0].sign == sign or not p[0])), None)
        return found if found and (self.encode(found) == data or not is_strict) else None

    def _integer(self, form: int | None, context: bytes, data: bytes) -> int:
        domain = self.parameters.domain(form)
        start = domain and domain + bytes([len(context)]) + context
        return int.from_bytes(hashed(self.parameters.hash, start + data, 2 * self.size), "little")

    def expand(self, secret: bytes) -> tuple[int, bytes, bytes]:
        """The scalar, the prefix of the nonces, and the key."""
        digest, top = hashed(self.parameters.hash, secret, 2 * self.size), 1 << self._field.bits - 1
        scalar = top + int.from_bytes(digest[: self.size], "little") % top & -self._library.cofactor
        return scalar, digest[self.size :], self.encode(self._library.mul(self._library.generator, scalar))

    def sign(self, secret: bytes, message: bytes, form: int | None = PURE, context: bytes = b"") -> bytes:
        scalar, prefix, key = self.expand(secret)
        nonce = self._integer(form, context, prefix + message)
        commitment = self.encode(self._library.mul(self._library.generator, nonce))
        return self.complete(nonce, commitment, scalar, key, message, form, context)

    def complete(
        self,
        nonce: int,
        start: bytes,
        scalar: int,
        key: bytes,
        message: bytes,
        form: int | None = PURE,
        context: bytes = b"",
    ) -> bytes:
        """The last step of signing, which a test may give any commitment and key."""
        s = (nonce + self._integer(form, context, start + key + message) * scalar) % self._library.order
        return start + s.to_bytes(self.size, "little")

    def accepts(
        self,
        signature: bytes,
        key: bytes,
        message: bytes,
        form: int | None = PURE,
        context: bytes = b"",
        is_strict: bool = True,
    ) -> bool:
        """By the equation with the cofactor. The rule that is not strict is ZIP-215's."""
        library, start, s = self._library, signature[: self.size], int.from_bytes(signature[self.size :], "little")
        points = [self.decode(each, is_strict) for each in (start, key)]
        if not all(points) or s >= library.order:
            return False
        r, a = (self._curve.multiply(library.cofactor, each) for each in points)
        right = self._curve.add(r, library.mul(a, self._integer(form, context, start + key + message)))
        return bool(a or not is_strict) and library.mul(library.generator, library.cofactor * s) == right
