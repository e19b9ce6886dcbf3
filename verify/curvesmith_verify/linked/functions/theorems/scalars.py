"""The functions modulo the order."""

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.theorem import theorem


@theorem("residue <- bytes", "gives an integer of up to {bytes} bytes modulo the order", procedure="residue_reduce")
def _reduce_to_residue(t: Terms, data: Bytes) -> tuple[Element]:
    return (t.residue(data),)


@theorem(
    "residue <- scalar -> word", "reduces a scalar, and tells whether it was so", "", "residue_decode", is_exact=True
)
def _decode(t: Terms, data: Bytes) -> tuple[Element, int]:
    return t.residue(data), int(t.is_below(data, t.stated.order))


@theorem("scalar <- bytes", "gives an integer of up to {bytes} bytes modulo the order", "scalar_reduce")
def _reduce(t: Terms, data: Bytes) -> tuple[Bytes]:
    return (t.scalar(t.residue(data)),)


@theorem("scalar <- scalar scalar", "gives a + b modulo the order", "scalar_add")
def _add(t: Terms, a: Bytes, b: Bytes) -> tuple[Bytes]:
    return (t.scalar(t.residue(a) + t.residue(b)),)


@theorem("scalar <- scalar scalar", "gives a - b modulo the order", "scalar_sub")
def _sub(t: Terms, a: Bytes, b: Bytes) -> tuple[Bytes]:
    return (t.scalar(t.residue(a) - t.residue(b)),)


@theorem("scalar <- scalar scalar", "gives a b modulo the order", "scalar_mul")
def _mul(t: Terms, a: Bytes, b: Bytes) -> tuple[Bytes]:
    return (t.scalar(t.residue(a) * t.residue(b)),)


@theorem("scalar <- scalar", "gives -a modulo the order", "scalar_negate")
def _negate(t: Terms, a: Bytes) -> tuple[Bytes]:
    return (t.scalar(-t.residue(a)),)


@theorem("residue <- residue", "gives 1 / a modulo the order, or 0 for 0", procedure="residue_invert")
def _invert_residue(_: Terms, a: Element) -> tuple[Element]:
    return (a.inverse(),)


@theorem("scalar <- scalar", "gives 1 / a modulo the order, or 0 for 0", "scalar_invert")
def _invert(t: Terms, a: Bytes) -> tuple[Bytes]:
    return (t.scalar(t.residue(a).inverse()),)


@theorem(
    "scalar scalar <- scalar scalar scalar -> word",
    "gives v a and v b modulo the order, and tells whether v is not 0",
    procedure="scale_scalars",
    is_for_procedures=True,
)
def _scale(t: Terms, v: Bytes, a: Bytes, b: Bytes) -> tuple[Bytes, Bytes, int]:
    factor = t.residue(v)
    return t.scalar(factor * t.residue(a)), t.scalar(factor * t.residue(b)), int(not t.is_zero_residue(factor))
