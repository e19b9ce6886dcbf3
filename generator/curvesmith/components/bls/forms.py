"""The bytes of a key or a signature: Zcash's compressed form if its flags fit, and otherwise the library's own."""

from collections.abc import Iterator
from typing import Annotated

from curvesmith.algorithms.values import Point
from curvesmith.algorithms.words import are_zero
from curvesmith.components.component import Library
from curvesmith.components.encodings import Encodings
from curvesmith.components.encodings.forms import UnfitError, forms_of
from curvesmith.components.points import Points
from curvesmith.language import Byte, Constant, Flag, Secret, Sized, Slice, procedure
from curvesmith_verify.reference import bls
from curvesmith_verify.reference.library import Library as Model

Encoded = Annotated[Slice[Byte], Sized(lambda owner: owner.form.size)]


class FixedForm:
    def __init__(self, library: Library, size_name: str, subject: str) -> None:
        self.f, self.g, self.form, self._own = library.f, library.g, self, library[Points].encoding
        try:
            forms_of("zcash", self.g.curve)
        except UnfitError:
            self._zcash, doc = None, f"{subject}, in the compressed form. The identity is all zeros."
        else:
            self._zcash, doc = library[Encodings].codec("zcash").forms[0], f"{subject}, in Zcash's compressed form."
        self.size = Constant(
            size_name, int(self._zcash.size if self._zcash else self.g.compressed_bytes), doc, is_public=True
        )

    @procedure(name="bls_write")
    def write(self, p: Secret[Point]) -> Secret[Encoded]:
        if self._zcash:
            return self._zcash.write(p)
        out, _ = self._own.encode_compressed(p)
        return out

    @procedure(name="bls_read")
    def read(self, in_: Encoded) -> tuple[Point, Flag]:
        """Returns 1 if the bytes are those of a point of the subgroup, which may be the identity."""
        if self._zcash:
            return self._zcash.read(in_)
        if are_zero(in_):
            return self.g.identity(), 1
        return self._own.decode(in_, 1)


def malformed(model: Model) -> Iterator[bytes]:
    """For the harness: bytes that are no point, or one outside the subgroup."""
    usual = bls.encode(model, model.generator)
    yield from (
        bytes([usual[0] ^ 0x80]) + usual[1:],
        usual[:1] + b"\xff" * len(usual[1:]) if usual[0] < 4 else b"\x9f" + b"\xff" * len(usual[1:]),
    )
    yield from (bls.encode(model, each) for each in model.outside_subgroup())
