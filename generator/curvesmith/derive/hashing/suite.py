"""Derives the parts of a suite that a spec leaves open, and checks those that it states."""

from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.derive.curve import Curve
from curvesmith.derive.endomorphism import NotAnEndomorphismError
from curvesmith.derive.field import Fq
from curvesmith.derive.hashing.isogenies import isogeny_onto
from curvesmith.derive.hashing.maps import MAPS, Elligator, Map, SimplifiedSwu, maps_named
from curvesmith.derive.multiplication import ComplexMultiplication
from curvesmith.derive.rational import Rational
from curvesmith.derive.scope import Scope
from curvesmith.derive.shapes import Elliptic, Montgomery, Morphism, TwistedEdwards, Weierstrass
from curvesmith.derive.stated_maps import compose, parse_steps
from curvesmith.spec.document import Document
from curvesmith.spec.limits import ISOGENY_ALLOWANCE
from curvesmith.spec.schema import IsogenySection, MapSection, SuiteSection

KEY = "hash_to_curve"
# The largest k that each hash may serve (sections 5.3.1 and 5.3.2). The first that does is the default.
_STRENGTHS = {"sha256": 128, "sha384": 192, "sha512": 256, "shake128": 128, "shake256": 256}
_MOST_DEGREE = 32  # of a stated isogeny
_AFTER_ANOTHER_MAP = "; if it was stated for another `map`, say `isogeny: auto`"
_FEWEST_BITS = 64

_Landing = tuple[Map, Morphism | None]


@dataclass(frozen=True, eq=False)
class Suite:
    hash: str
    k: int
    map: Map
    z: Fq
    isogeny: Morphism | None  # from the map's curve to the spec's, unless they are one
    cofactor: int

    @property
    def coefficient_bytes(self) -> int:
        """L, the bytes that are reduced to one coefficient."""
        return -(-(self.map.field.coefficient_bits + self.k) // 8)


def suite_obstacle(curve: Curve) -> str:
    return "is defined only for elliptic curves of odd characteristic" * (curve.is_binary or curve.genus > 1)


def derive_suite(document: Document, curve: Curve) -> Suite | None:
    """None if nothing is stated, and either the feature is left out or the curve has no suite."""
    spec = document.spec
    stated = SuiteSection() if spec.hash_to_curve == "auto" else spec.hash_to_curve
    is_stated, is_listed = stated != SuiteSection(), spec.features == "all" or KEY in spec.features
    if is_stated and (obstacle := suite_obstacle(curve)):
        raise document.error(f"hashing to a curve {obstacle}", KEY)
    if suite_obstacle(curve) or not (is_stated or is_listed):
        return None
    scope = Scope(document)
    (name, k), cofactor = _hash_and_level(document, stated, curve), _cofactor(scope, stated, curve)
    for chosen, isogeny in _landings(scope, stated, curve):
        if (z := chosen.find_z() if stated.z == "auto" else scope.element(stated.z, KEY, "z")) is not None:
            if fault := chosen.fault_of(z):
                raise document.error(f"for the map {chosen.name}, Z {fault}", KEY, "z")
            return Suite(name, k, chosen, z, isogeny, cofactor)
    if is_stated:
        raise document.error("no element of this field can be the map's Z", KEY)
    return None


def _hash_and_level(document: Document, stated: SuiteSection, curve: Curve) -> tuple[str, int]:
    bits = curve.order.bit_length()
    k = (128 if bits <= 256 else 192 if bits <= 384 else 256) if stated.k == "auto" else stated.k
    if not _FEWEST_BITS <= k <= max(_STRENGTHS.values()):
        raise document.error(f"expected from {_FEWEST_BITS} to {max(_STRENGTHS.values())} bits", KEY, "k")
    name = next(x for x, most in _STRENGTHS.items() if k <= most) if stated.hash == "auto" else stated.hash
    if k > _STRENGTHS[name]:
        problem = (
            f"{name} serves for k up to {_STRENGTHS[name]}, and k is {k}; take a longer hash, or state a lower `k`"
        )
        raise document.error(problem, KEY, "hash")
    return name, k


def _cofactor(scope: Scope, stated: SuiteSection, curve: Curve) -> int:
    if stated.cofactor == "auto":
        return curve.cofactor
    value, ring = scope.integer(stated.cofactor, KEY, "cofactor"), ComplexMultiplication.of(curve)
    if not 0 < value < curve.order * curve.cofactor or value % curve.order == 0:
        problem = "must be positive, below the number of points, and no multiple of the order"
        raise scope.document.error(problem, KEY, "cofactor")
    is_even_enough = value % (curve.cofactor & -curve.cofactor) == 0
    if value % curve.cofactor and not (ring and is_even_enough and ring.kills((value * curve.order, 0))):
        problem = "is not known to bring every point into the subgroup, as a multiple of the curve's cofactor does"
        raise scope.document.error(problem, KEY, "cofactor")
    return value


def _landings(scope: Scope, stated: SuiteSection, curve: Curve) -> Iterator[_Landing]:
    """Each map that can serve, on its curve, with the way from there."""
    shape, obstacles = curve.shape, list[str]()
    assert isinstance(shape, Elliptic)
    if isinstance(stated.isogeny, IsogenySection):
        usual = SimplifiedSwu if shape.is_weierstrass else Elligator
        options = iter([_stated_landing(scope, stated.isogeny, MAPS.get(stated.map, usual), curve)])
    else:
        ways = (_landing(each, curve, stated.isogeny == "auto") for each in maps_named(stated.map))
        options = (each for each in ways if each and (stated.isogeny == "auto" or not each[1]))
    for chosen, isogeny in options:
        obstacles.append(chosen.obstacle and f"the map {chosen.name} {chosen.obstacle}")
        if not chosen.obstacle:
            yield chosen, isogeny
    if all(obstacles):
        problem = next(iter(obstacles), f"this map does not land on a {shape.model} curve without an `isogeny`")
        problem += "; `isogeny: auto` looks for one that serves" * (stated.isogeny != "auto")
        raise scope.document.error(problem, KEY, "map" if stated.map != "auto" else "isogeny")


def _landing(kind: type[Map], curve: Curve, may_search: bool) -> _Landing | None:
    shape = curve.shape
    assert isinstance(shape, Elliptic)
    if kind.shape is Montgomery:
        if isinstance(shape, TwistedEdwards):  # Appendix D.1: (x, y) = (s / t, (s - 1) / (s + 1)).
            s = Rational.variable(shape.field)
            return kind(shape.montgomery), Morphism((s - 1) / (s + 1), s / shape.montgomery.square(s))
        return (kind(shape), None) if isinstance(shape, Montgomery) else None
    direct, back = kind(shape.weierstrass), None if isinstance(shape, Weierstrass) else shape.from_group
    if direct.obstacle and may_search and (found := isogeny_onto(shape.group, curve.order, curve.cofactor)):
        return kind(Weierstrass(shape.field, (found[0].a, found[0].b))), shape.from_group.after(found[1])
    return direct, back


def _stated_landing(scope: Scope, section: IsogenySection, kind: type[Map], curve: Curve) -> _Landing:
    document, target, path = scope.document, curve.shape, (KEY, "isogeny")
    source = kind.shape(scope.field, (scope.element(section.a, *path, "a"), scope.element(section.b, *path, "b")))
    if source.is_singular:
        raise document.error("these coefficients give a singular curve, not an elliptic one", *path)
    try:
        with document.blaming(*path):
            found = compose(
                scope, source, target, parse_steps(scope, MapSection(x=section.x, y=section.y), path, ISOGENY_ALLOWANCE)
            )
    except NotAnEndomorphismError:
        raise document.error("the map does not commute with negation, so it is no isogeny", *path) from None
    if found.frobenius or not 0 < found.even.degree <= _MOST_DEGREE or found.even.degree % curve.order == 0:
        raise document.error(f"its degree must be from 1 to {_MOST_DEGREE}, and no multiple of the order", *path)
    if not (
        found.odd * found.odd * source.square(Rational.variable(scope.field)) - target.square(found.even)
    ).is_zero():
        raise document.error(
            f"the map does not take {source.equation}, with these a and b, to the curve{_AFTER_ANOTHER_MAP}", *path
        )
    even = target.to_group.after(found).even
    if even.numerator.degree() <= even.denominator.degree():
        raise document.error("the map moves the identity, so it is no isogeny", *path)
    return kind(source), found
