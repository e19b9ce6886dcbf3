"""ECDSA signatures in DER."""

from collections.abc import Iterator
from typing import Annotated

from curvesmith.algorithms.values import ScalarBytes
from curvesmith.algorithms.words import are_equal
from curvesmith.components.component import CurveComponent, Library
from curvesmith.components.ecdsa import Ecdsa, Signature
from curvesmith.components.harness import Answer
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Int,
    Out,
    Size,
    Sized,
    Slice,
    Struct,
    Unit,
    blank,
    export,
    procedure,
    zeros,
)
from curvesmith.language.module import Module
from curvesmith.plan import Choice, CurvePlan
from curvesmith_verify.reference import protocols

INTEGER, SEQUENCE, LONG_FORM = Constant("INTEGER", 0x02), Constant("SEQUENCE", 0x30), Constant("LONG_FORM", 0x80)
_MALFORMED = (
    *("", "30", "3000", "3003020101", "3006020101020101ff", "30060201010201", "3106020101020101"),
    *("3006020101030101", "3006020181020101", "300702020001020101", "30050200020101"),  # in an integer
    *("308106020101020101", "300702810101020101", "30800201010201010000", "3007020101020101"),  # in a length
)

Encoded = Annotated[Slice[Byte], Sized(lambda owner: owner.most_bytes)]


class Reader(Struct):
    data: Bytes
    length: Size
    position: Size


def _with_header(length: int) -> int:
    return length + (2 if length < 128 else 3 if length < 256 else 4)


class Der(CurveComponent):
    topic = Ecdsa.topic
    unit = Unit(
        "der", "ECDSA signatures as SEQUENCE { INTEGER r, INTEGER s } in DER, where each has exactly one encoding."
    )

    @classmethod
    def choose(cls, plan: CurvePlan) -> Choice | None:
        return plan.find(Ecdsa) and Choice()

    def __init__(self, library: Library) -> None:
        super().__init__(library)
        most = _with_header(2 * _with_header(self.plan.curve.scalar_bytes + 1))
        self.most_bytes = Constant("ECDSA_DER_MAX_BYTES", most, is_public=True)

    def declare(self, module: Module) -> None:
        module.publish(self.ecdsa_to_der, self.ecdsa_from_der)

    def answers(self) -> Iterator[Answer]:
        size = self.reference.scalar_bytes
        for r, s in ((0, 1), (127, 128), (256**size - 1, 256**size - 1), (256**size // 2 - 1, 0)):
            encoded = protocols.der(signature := r.to_bytes(size) + s.to_bytes(size))
            yield Answer(self.ecdsa_to_der, (signature,), (encoded,), len(encoded))
            yield Answer(self.ecdsa_from_der, (encoded,), (signature,))
        too_long = protocols.der((b"\x01" + bytes(size)) + bytes(size + 1))
        for encoded in (*map(bytes.fromhex, _MALFORMED), too_long):
            yield Answer(self.ecdsa_from_der, (encoded,), (bytes(2 * size),), -1)

    @procedure()
    def put_header(self, buffer: Out[Encoded], end: Size, tag: Byte, length: Size) -> Size:
        """The writers go backwards from `end`, and return the start of what they wrote."""
        start = end - 1
        buffer[start] = Byte(length)
        if length > 0xFF:
            start -= 1
            buffer[start] = Byte(length >> 8)
        if length >= LONG_FORM:
            buffer[start - 1] = Byte(LONG_FORM | (end - start))
            start -= 1
        buffer[start - 1] = tag
        return start - 1

    @procedure()
    def put_integer(self, buffer: Out[Encoded], end: Size, value: ScalarBytes) -> Size:
        length: Size = len(value)
        while length > 1 and value[len(value) - length] == 0:
            length -= 1
        start = end - length
        buffer[start:][:length] = value[len(value) - length :]
        if buffer[start] >= 0x80:
            start -= 1
            buffer[start] = 0  # It would be negative.
        return self.put_header(buffer, start, INTEGER, end - start)

    @export(sig="signature")
    def ecdsa_to_der(self, sig: Signature) -> tuple[Encoded, Size]:
        """Writes sig in DER, and returns the length."""
        buffer = blank(Encoded)
        start = self.put_integer(buffer, len(buffer), sig[self.g.scalar_bytes :])
        start = self.put_integer(buffer, start, sig)
        start = self.put_header(buffer, start, SEQUENCE, len(buffer) - start)
        out = blank(Encoded)
        out[: len(buffer) - start] = buffer[start:]
        return out, len(buffer) - start

    @procedure()
    def next_byte(self, source: Out[Reader]) -> Byte:
        """Gives zeros after the end."""
        if source.position == source.length:
            return 0
        source.position += 1
        return source.data[source.position - 1]

    @procedure()
    def read_header(self, source: Out[Reader]) -> Size:
        """Skips the tag, and returns the length."""
        _ = self.next_byte(source)
        length: Size = self.next_byte(source)
        if length >= LONG_FORM:
            high: Size = self.next_byte(source) if length > LONG_FORM + 1 else 0
            length = high << 8 | self.next_byte(source)
        return length

    @procedure()
    def read_integer(self, source: Out[Reader]) -> ScalarBytes:
        """Keeps the lowest bytes."""
        value, left = zeros(ScalarBytes), self.read_header(source)
        while left > 0 and source.position < source.length:
            byte = self.next_byte(source)
            if left <= len(value):
                value[len(value) - left] = byte
            left -= 1
        return value

    @export(results=("sig",))
    def ecdsa_from_der(self, in_: Bytes) -> tuple[Signature, Int]:
        """Fails, with sig set to zeros, unless the len bytes are exactly what P_ecdsa_to_der writes for some sig."""
        # The readers check nothing. The input is right exactly if it is the encoding of what they found.
        source, found = Reader(data=in_, length=len(in_), position=0), blank(Signature)
        _ = self.read_header(source)
        found[:] = self.read_integer(source)
        found[self.g.scalar_bytes :] = self.read_integer(source)
        encoding, length = self.ecdsa_to_der(found)
        if length != len(in_) or not are_equal(encoding, in_):
            return zeros(Signature), -1
        return found, 0
