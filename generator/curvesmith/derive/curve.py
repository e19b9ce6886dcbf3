"""Everything that is true of a spec's curve, whatever the target. What the spec states is checked here."""

from dataclasses import dataclass
from hashlib import sha256

from curvesmith.derive.binary.curve import BinaryWeierstrass, gls_maps
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.binary.stated_maps import match_map
from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.field import FiniteField
from curvesmith.derive.found_maps import find_endomorphisms
from curvesmith.derive.generator import read_generator
from curvesmith.derive.genus2.curve import Quintic
from curvesmith.derive.genus2.maps import find_maps
from curvesmith.derive.group import Affine
from curvesmith.derive.scope import Scope
from curvesmith.derive.security.attacks import Security, assess, refuse_if_broken
from curvesmith.derive.shapes import Elliptic, Shape
from curvesmith.derive.splitting import Splitting, split_over
from curvesmith.derive.stated_maps import read_map
from curvesmith.derive.stated_shape import read_shape
from curvesmith.derive.subgroup import order_and_cofactor
from curvesmith.ir.sizes import bytes_for
from curvesmith.spec.document import Document


@dataclass(frozen=True)
class Curve:
    shape: Shape
    order: int
    cofactor: int
    generator: Affine  # in the spec's model
    splitting: Splitting
    security: Security
    remarks: tuple[str, ...]  # on the spec, as opposed to the curve

    @property
    def field(self) -> FiniteField:
        return self.shape.field

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.security.warnings, *self.remarks)

    @property
    def digest(self) -> str:
        """Of the field, the equation and how a scalar splits. Tuning files hold it, so it must never change."""
        field = self.field
        base = field.base_polynomial if isinstance(field, BinaryField) else field.prime
        numbers = [base, *field.modulus, self.order, self.splitting.dimension]
        numbers += [each for value in self.shape.coefficients.values() for each in field.coefficients(value)]
        return sha256(" ".join([self.shape.model, *map(hex, numbers)]).encode()).hexdigest()[:16]

    @property
    def scalar_bytes(self) -> int:
        return bytes_for(self.order.bit_length())

    @property
    def genus(self) -> int:
        return self.shape.group.genus

    @property
    def is_binary(self) -> bool:
        return self.field.prime == 2


def derive(document: Document) -> Curve:
    scope = Scope(document)
    shape = read_shape(scope)
    order, cofactor = order_and_cofactor(scope, shape.group)
    security = assess(shape, order, cofactor)
    refuse_if_broken(document, security)
    generator = read_generator(scope, shape, order, cofactor)
    on_group = shape.point_to_group(generator)
    stated = _stated_maps(scope, shape, order, on_group)
    is_automatic = document.spec.endomorphisms == "auto"
    most = 2 * shape.group.genus * scope.field.degree  # the rank of a commutative ring of maps on the rational points
    splitting = split_over(order, _found_maps(shape, order, on_group) if is_automatic else stated, most)
    remarks = tuple(
        f"{document.places.of('endomorphisms', index)}: not used, since it does not shorten the sub-scalars"
        for index, each in enumerate(stated)
        if each not in splitting.maps.values()
    )
    return Curve(shape, order, cofactor, generator, splitting, security, (*document.remarks, *remarks))


def _found_maps(shape: Shape, order: int, generator: Affine) -> list[Endomorphism]:
    if isinstance(shape, BinaryWeierstrass):
        return gls_maps(shape, order, generator)
    if isinstance(shape, Quintic):
        return find_maps(shape, order, generator)
    assert isinstance(shape, Elliptic)
    return find_endomorphisms(shape, order, generator)


def _stated_maps(scope: Scope, shape: Shape, order: int, generator: Affine) -> list[Endomorphism]:
    sections = scope.document.spec.endomorphisms
    if isinstance(sections, str):
        return []
    if isinstance(shape, BinaryWeierstrass):
        known = gls_maps(shape, order, generator)
        return [match_map(scope, shape.group, known, order, each, i) for i, each in enumerate(sections)]
    return [read_map(scope, shape, order, generator, each, i) for i, each in enumerate(sections)]
