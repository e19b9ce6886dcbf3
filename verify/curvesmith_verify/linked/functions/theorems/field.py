"""The functions on field elements."""

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.theorem import theorem

_MOST_BYTES_BY_BITS = 16


@theorem("fe <- element -> int", "reads an element, or gives 0 and fails if it is out of range", "fe_decode")
def _decode(t: Terms, data: Bytes) -> tuple[Element, int]:
    return (t.field.zero, -1) if (a := t.decoded(data)) is None else (a, 0)


@theorem("element <- fe", "writes the least coefficients of a", "fe_encode", "fe_encode")
def _encode(t: Terms, a: Element) -> tuple[Bytes]:
    return (t.encoded(a),)


@theorem(
    "fe <- bytes",
    "gives an integer of up to {bytes} bytes modulo the prime, or the polynomial",
    "fe_reduce",
    most_bytes=lambda library: _MOST_BYTES_BY_BITS if library.reduces_bits else library.most_bytes,
)
def _reduce(t: Terms, data: Bytes) -> tuple[Element]:
    return (t.numbers.integers.element(t.path, [t.integer(data)], 256 ** len(data)),)


@theorem("fe <- fe fe", "gives a + b", "fe_add")
def _add(_: Terms, a: Element, b: Element) -> tuple[Element]:
    return (a + b,)


@theorem("fe <- fe fe", "gives a - b", "fe_sub")
def _sub(_: Terms, a: Element, b: Element) -> tuple[Element]:
    return (a - b,)


@theorem("fe <- fe fe", "gives a b", "fe_mul")
def _mul(_: Terms, a: Element, b: Element) -> tuple[Element]:
    return (a * b,)


@theorem("fe <- fe", "gives -a", "fe_negate")
def _negate(_: Terms, a: Element) -> tuple[Element]:
    return (-a,)


@theorem("fe <- fe", "gives a^2", "fe_square")
def _square(_: Terms, a: Element) -> tuple[Element]:
    return (a * a,)


@theorem("fe <- fe", "gives 1 / a, or 0 for 0", "fe_invert", "fe_invert")
def _invert(_: Terms, a: Element) -> tuple[Element]:
    return (a.inverse(),)


@theorem("<- fe fe -> int", "tells whether a = b", "fe_equal")
def _equal(t: Terms, a: Element, b: Element) -> tuple[int]:
    return (int(t.numbers.is_zero(t.path, a - b)),)


@theorem("fe <- flag fe fe", "gives a if the flag is 1, and b if it is 0", "fe_select")
def _select(_: Terms, flag: int, a: Element, b: Element) -> tuple[Element]:
    return (a if flag else b,)
