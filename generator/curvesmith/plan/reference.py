"""The reference model of a curve. It gets the defining numbers, and nothing that was derived from them."""

from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.curve import Curve
from curvesmith.derive.field import FiniteField, Fq
from curvesmith_verify.reference import binary
from curvesmith_verify.reference.field import Field
from curvesmith_verify.reference.library import Library
from curvesmith_verify.reference.models import make_group
from curvesmith_verify.reference.pairing import Pairing


def reference_field(source: FiniteField) -> Field:
    if isinstance(source, BinaryField):
        return binary.BinaryField(source.base_polynomial, source.modulus)
    return Field(source.prime, source.modulus)


def reference_library(curve: Curve) -> Library:
    source, field = curve.field, reference_field(curve.field)
    values = {key: field(*source.coefficients(value)) for key, value in curve.shape.coefficients.items()}
    generator = tuple(field(*source.coefficients(value)) for value in curve.generator)
    return Library(make_group(curve.shape.model, values), curve.order, curve.cofactor, generator)


def reference_pairing(g1: Library, g2: Library, xi: Fq) -> Pairing:
    return Pairing(g1, g2, g2.curve.field(*map(int, xi.to_list())))
