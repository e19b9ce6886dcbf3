"""Keys in DER: RFC 5480, 5915 and 5958, and RFC 8410 for those that are plain bytes."""

from dataclasses import dataclass

_EC_PUBLIC_KEY = "1.2.840.10045.2.1"


def tagged(tag: int, *parts: bytes) -> bytes:
    body = b"".join(parts)
    length = len(body).to_bytes((len(body).bit_length() + 7) // 8 or 1)
    return bytes([tag, *[0x80 + len(length)] * (len(body) > 127)]) + length + body


def _identifier(text: str) -> bytes:
    first, second, *rest = map(int, text.split("."))
    digits = (
        [arc >> shift & 0x7F | 0x80 * bool(shift) for shift in reversed(range(0, arc.bit_length() or 1, 7))]
        for arc in (40 * first + second, *rest)
    )
    return tagged(6, *map(bytes, digits))


@dataclass(frozen=True)
class Keys:
    oid: str
    are_bytes: bool

    @property
    def _algorithm(self) -> bytes:
        return tagged(0x30, *map(_identifier, [_EC_PUBLIC_KEY] * (not self.are_bytes) + [self.oid]))

    def public(self, key: bytes) -> bytes:
        return tagged(0x30, self._algorithm, tagged(3, b"\0", key))

    def sec1(self, secret: bytes, key: bytes = b"", names_curve: bool = True) -> bytes:
        parameters = tagged(0xA0, _identifier(self.oid)) * names_curve
        return tagged(
            0x30, tagged(2, b"\1"), tagged(4, secret), parameters, key and tagged(0xA1, tagged(3, b"\0", key))
        )

    def pkcs8(self, secret: bytes, key: bytes = b"", names_curve: bool = False, attributes: bytes = b"") -> bytes:
        """A key in bytes comes last, and makes it version 2."""
        inner = tagged(4, secret) if self.are_bytes else self.sec1(secret, key, names_curve)
        last = tagged(0x81, b"\0", key) if self.are_bytes and key else b""
        return tagged(0x30, tagged(2, bytes([bool(last)])), self._algorithm, tagged(4, inner), attributes, last)
