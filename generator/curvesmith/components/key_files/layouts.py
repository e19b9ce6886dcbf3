"""DER gives a key of a known curve one of a few layouts, each of which is fixed bytes around the key's own."""

from collections.abc import Sequence
from dataclasses import dataclass

SEQUENCE, ATTRIBUTES = 0x30, 0xA0
_INTEGER, _BIT_STRING, _OCTET_STRING, _IDENTIFIER = 0x02, 0x03, 0x04, 0x06
_PARAMETERS, _PUBLIC_KEY, _LAST_KEY = 0xA0, 0xA1, 0x81
_EC_PUBLIC_KEY = "1.2.840.10045.2.1"


@dataclass(frozen=True)
class Layout:
    """Of what the outer SEQUENCE holds: the head, the secret, the middle, and the public key."""

    head: bytes
    secret_bytes: int = 0
    middle: bytes = b""
    key_bytes: int = 0

    @property
    def size(self) -> int:
        return len(self.head) + self.secret_bytes + len(self.middle) + self.key_bytes

    def after(self, start: bytes) -> "Layout":
        return Layout(start + self.head, self.secret_bytes, self.middle, self.key_bytes)

    def within(self, tag: int) -> "Layout":
        return self.after(header(tag, self.size))


def header(tag: int, length: int) -> bytes:
    digits = length.to_bytes(-(-length.bit_length() // 8))
    return bytes([tag, length]) if length < 0x80 else bytes([tag, 0x80 | len(digits)]) + digits


def _whole(tag: int, content: bytes) -> bytes:
    return header(tag, len(content)) + content


def _identifier(oid: str) -> bytes:
    """Seven bits to a byte, of which all but a number's last have the top bit set."""
    first, second, *others = map(int, oid.split("."))
    content = b""
    for arc in (40 * first + second, *others):
        digits = [arc & 0x7F]
        while arc := arc >> 7:
            digits.insert(0, arc & 0x7F | 0x80)
        content += bytes(digits)
    return _whole(_IDENTIFIER, content)


def _version(number: int) -> bytes:
    return _whole(_INTEGER, bytes([number]))


def _bits(tag: int, size: int) -> bytes:
    """Up to the bytes themselves. None of their bits is unused."""
    return header(tag, size + 1) + b"\0"


@dataclass(frozen=True)
class Layouts:
    """The first of each kind is the one that is written, as OpenSSL does."""

    public: Sequence[Layout]
    pkcs8: Sequence[Layout]
    sec1: Sequence[Layout] = ()


def of_points(oid: str, secret_bytes: int, key_sizes: Sequence[int]) -> Layouts:
    """RFC 5480, 5915 and 5958."""
    algorithm, named = (
        _whole(SEQUENCE, _identifier(_EC_PUBLIC_KEY) + _identifier(oid)),
        _whole(_PARAMETERS, _identifier(oid)),
    )

    def private(parameters: bytes, size: int) -> Layout:
        key = header(_PUBLIC_KEY, len(bits := _bits(_BIT_STRING, size)) + size) + bits
        return Layout(
            _version(1) + header(_OCTET_STRING, secret_bytes), secret_bytes, parameters + key * bool(size), size
        )

    inner = (private(parameters, size) for parameters in (b"", named) for size in (*key_sizes, 0))
    return Layouts(
        [Layout(algorithm + _bits(_BIT_STRING, size), key_bytes=size) for size in key_sizes],
        [each.within(SEQUENCE).within(_OCTET_STRING).after(_version(0) + algorithm) for each in inner],
        [private(named, size) for size in (*key_sizes, 0)],
    )


def of_bytes(oid: str, size: int) -> Layouts:
    """RFC 8410. Only the second version has the public key."""
    algorithm = _whole(SEQUENCE, _identifier(oid))
    head = algorithm + Layout(b"", size).within(_OCTET_STRING).within(_OCTET_STRING).head
    versions = [Layout(_version(0) + head, size), Layout(_version(1) + head, size, _bits(_LAST_KEY, size), size)]
    return Layouts([Layout(algorithm + _bits(_BIT_STRING, size), key_bytes=size)], versions)
