"""Finds the tower and the twist, and writes G2 as a spec of its own. What the spec states of them is checked."""

from dataclasses import dataclass, replace
from itertools import count, product
from math import isqrt

from curvesmith.derive.curve import Curve, derive
from curvesmith.derive.field import FiniteField, Fq
from curvesmith.derive.group import Group
from curvesmith.derive.order import kills_samples
from curvesmith.derive.pairing.families import Family, find_family
from curvesmith.derive.pairing.usual import departures
from curvesmith.derive.scope import Scope
from curvesmith.derive.security.attacks import LARGEST_EMBEDDING_DEGREE, embedding_degree
from curvesmith.derive.shapes import Weierstrass
from curvesmith.spec.document import Document
from curvesmith.spec.schema import CurveSection, FieldSection, GeneratorSection, PairingSection, Spec
from curvesmith.spec.tree import KeyPath

KEY = "pairing"
G2_SUFFIX = "_g2"
_LEAST_ORDER_BITS = 16  # Below that, a tangent can pass for a chord, and other maps for Frobenius.
# The other keys name choices that may suit one dimension and not another.
_KEYS_OF_BOTH_GROUPS = ("constants", "optimize", "insecure", "encodings", "ecdsa", "base_table", "wide_table", "module")
_ORIGINS: dict[KeyPath, KeyPath] = {
    ("field", "extension"): (KEY, "extension"),
    ("curve", "generator"): (KEY, "generator"),
    ("hash_to_curve",): (KEY, "hash_to_curve"),
    ("field",): (KEY,),
    ("curve",): (KEY,),
}


@dataclass(frozen=True)
class PairingGroups:
    """F_p^12 = F_p^2[w] / (w^6 - xi). G2 lies on y^2 = x^3 + b xi for a twist of type M, and b / xi for type D."""

    family: Family
    xi: Fq
    twist: str
    g2: Curve
    g2_document: Document
    warnings: tuple[str, ...]

    @property
    def frobenius_factors(self) -> list[Fq]:
        """(w^k)^p over w^k, for k = 0 to 5."""
        return [self.xi ** (k * (self.g2.field.prime - 1) // 6) for k in range(6)]


def derive_pairing(document: Document, g1: Curve) -> PairingGroups | None:
    if (stated := document.spec.pairing) == "none":
        return None
    stated = stated if isinstance(stated, PairingSection) else PairingSection()
    family, prime = _family_of(document, g1), g1.field.prime
    extension = _usual_extension(document, prime) if _is_auto(stated.extension) else stated.extension
    shared = {key: getattr(document.spec, key) for key in _KEYS_OF_BOTH_GROUPS}
    spec = Spec.model_construct(field=FieldSection(prime=hex(prime), extension=extension), **shared)
    places = replace(document.places, moved=_ORIGINS)
    scope = Scope(g2 := Document(spec, places, f"{document.name}-G2", None))
    if (field := scope.field).degree != 2:
        raise document.error("G2 lies over F_p^2, so this must have degree 2", KEY, "extension")
    xi = _usual_xi(field) if _is_auto(stated.xi) else scope.element(stated.xi, KEY, "xi")
    if not _gives_field(xi, field):
        raise document.error("w^6 - xi has a factor, since this is a square or a cube in F_p^2", KEY, "xi")
    twist, b, points = _twist(g1, field, xi)
    if point := stated.generator:
        x, y = (scope.element(text, KEY, "generator", key) for key, text in point)
        if y * y != x * x * x + b:
            equation = f"y^2 = x^3 + {field.text(b)}, of type {twist}, which xi = {field.text(xi)} gives"
            raise document.error(
                f"this point is not on the curve of G2: that is the twist {equation}", KEY, "generator"
            )
    curve = CurveSection(
        model="weierstrass",
        a="0",
        b=field.text(b),
        order=hex(g1.order),
        cofactor=hex(points // g1.order),
        generator=GeneratorSection(x=stated.generator.x, y=stated.generator.y) if stated.generator else None,
    )
    g2 = g2.with_keys(
        curve=curve,
        prefix=document.prefix + G2_SUFFIX,
        hash_to_curve=stated.hash_to_curve,
        features=_g2_features(document.spec),
    )
    return PairingGroups(family, xi, twist, derive(g2), g2, tuple(departures(stated, g1)))


def _is_auto(text: str) -> bool:
    return text.strip().lower() == "auto"


def _g2_features(spec: Spec) -> object:
    """A signature is a multiple of a hash."""
    is_needed = spec.features != "all" and "bls" in spec.features
    return [*spec.features, "hash_to_curve"] if is_needed else spec.features


def _family_of(document: Document, curve: Curve) -> Family:
    field, degree = curve.field, embedding_degree(curve.field, curve.order)
    is_possible = field.size == field.prime and curve.genus == 1
    if not (family := is_possible and find_family(field.prime, curve.order * curve.cofactor)):
        found = f"its embedding degree is {degree or f'above {LARGEST_EMBEDDING_DEGREE}'}"
        advice = ". If it is their G2, name G1 instead" * (degree == 6 and field.degree == 2)
        raise document.error(f"this is no BN or BLS12 curve over a prime field: {found}{advice}", KEY)
    if family.order != curve.order:
        problem = f"this {family.name} curve has x = {family.x:#x}, for which the family's order is not prime"
        raise document.error(f"{problem}; its embedding degree is {degree}", KEY)
    if not isinstance(curve.shape, Weierstrass):
        raise document.error(f"state this {family.name} curve as y^2 = x^3 + b, with `model: weierstrass`", KEY)
    if not curve.shape.coefficients["a"].is_zero():
        problem = f"this curve is only isogenous to a {family.name} curve: its embedding degree is {degree}"
        raise document.error(f"{problem}, but a pairing needs y^2 = x^3 + b", KEY)
    if curve.order.bit_length() < _LEAST_ORDER_BITS:
        raise document.error(f"a pairing needs an order of at least {_LEAST_ORDER_BITS} bits", KEY)
    return family


def _usual_extension(document: Document, prime: int) -> str:
    variable = next(x for x in (f"i{'_' * n}" for n in count()) if x not in document.spec.constants)
    constants = (sign * size for size in count(1) for sign in (1, -1))
    constant = next(each for each in constants if pow(-each, prime // 2, prime) != 1)
    return f"{variable}^2 {'+' if constant > 0 else '-'} {abs(constant)}"


def _usual_xi(field: FiniteField) -> Fq:
    return next(xi for k in count() if _gives_field(xi := field(k, 1), field))


def _gives_field(xi: Fq, field: FiniteField) -> bool:
    return not xi.is_zero() and all(xi ** ((field.size - 1) // each) != field(1) for each in (2, 3))


def _twist(g1: Curve, field: FiniteField, xi: Fq) -> tuple[str, Fq, int]:
    """Its type, its b and its number of points. Just one of the two sextic twists has points of the order.

    A few samples tell which, and the number is checked in full when G2 is derived.
    """
    prime, b = field.prime, field(*g1.field.coefficients(g1.shape.coefficients["b"]))
    trace = (prime + 1 - g1.order * g1.cofactor) ** 2 - 2 * prime  # over F_p^2
    conductor = isqrt((4 * prime**2 - trace**2) // 3)
    counts = (prime**2 + 1 - (trace + sign * 3 * conductor) // 2 for sign in (1, -1))
    options = product([each for each in counts if each % g1.order == 0], (("D", b / xi), ("M", b * xi)))
    return next((x, y, points) for points, (x, y) in options if kills_samples(Group(field, field(0), y), points, 4))
