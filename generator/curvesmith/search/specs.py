"""Makes a spec of a hit, with the smallest coefficients, and checks it as any other spec is checked."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import chain

from curvesmith.derive.binary.curve import BinaryWeierstrass
from curvesmith.derive.binary.field import TOWER_MODULUS, BinaryField
from curvesmith.derive.curve import Curve, derive
from curvesmith.derive.field import FiniteField, Fq, least_non_square
from curvesmith.derive.forms import edwards_form
from curvesmith.derive.order import is_point_count
from curvesmith.derive.security.attacks import Security, assess
from curvesmith.derive.security.finding import LARGEST_TWIST_COFACTOR, REFUSED_BELOW_BITS
from curvesmith.derive.security.twist import assess_twist, twist_order, weakening_transfer
from curvesmith.derive.shapes import Elliptic, Montgomery, Shape, TwistedEdwards, Weierstrass
from curvesmith.emit.resolved_spec import equation_lines
from curvesmith.methods.chains import longest_chain, order_bound
from curvesmith.search.candidates import Hit, gls_curve, small_cofactor
from curvesmith.search.obstacles import CM_CURVES
from curvesmith.search.request import Family, Request
from curvesmith.spec.document import read_spec

_SMALL_ELEMENTS = 500


def spec_of(request: Request, hit: Hit, number: int) -> tuple[str, Curve] | None:
    """None if the curve lacks something that its number of points does not show. It is the `number`th that is found."""
    shape = shape_of(request, hit)
    if shape is None:
        return None
    security = assess(shape, hit.order, hit.cofactor)
    if security.best_attack is not security.rho or (request.twist_secure and _has_weak_twist(shape, hit, security)):
        return None
    lines = [f"description: {json.dumps(f'Found by {request.command} --count {number}')}"]
    lines += equation_lines(shape, hit.order, hit.cofactor)
    lines += [f"chain_bits: {2 * request.eac_security}"] * bool(request.eac_security)
    weakest = min(round(security.bits), request.eac_security or round(security.bits))
    text = "\n".join([*lines, *["insecure: true"] * (weakest < REFUSED_BELOW_BITS), ""])
    curve = derive(read_spec(text, f"{request.stem}-{number}.yaml"))
    quadratic = next((each for each in curve.splitting.maps.values() if each.rank == 2), None)
    has_chains = not request.eac_security or (
        quadratic and longest_chain(partial(order_bound, quadratic.polynomial), curve.order) >= 2 * request.eac_security
    )
    return (text, curve) if has_chains and curve.splitting.dimension >= request.family.dimension else None


def _has_weak_twist(shape: Shape, hit: Hit, security: Security) -> bool:
    points = hit.order * hit.cofactor
    order = twist_order(shape, points)
    prime = order // small_cofactor(order, LARGEST_TWIST_COFACTOR)
    return weakening_transfer(assess_twist(shape, points, prime), security) is not None


def shape_of(request: Request, hit: Hit) -> Shape | None:
    if request.family is Family.BINARY_GLS:
        tower = BinaryField(2, TOWER_MODULUS, "u", request.polynomial)
        return BinaryWeierstrass(tower, (tower(0, 1), tower(hit.parameter)))
    field = FiniteField(hit.base_size) if request.family is Family.GLV else _quadratic_field(hit.base_size)
    if request.family is Family.GLS:
        return gls_curve(request.model, field, hit.parameter, _least_with_character(field, is_square=False))
    points = hit.order * hit.cofactor
    found = next((x for x in _twists(field, hit.parameter) if is_point_count(x.group, points, hit.order)), None)
    return found if found is None or request.model == Weierstrass.model else _in_other_model(request, found)


def _quadratic_field(prime: int) -> FiniteField:
    if prime % 4 == 3:
        return FiniteField(prime, (1, 0, 1), "i")
    return FiniteField(prime, (prime - least_non_square(prime), 0, 1), "w")


def _small_elements(field: FiniteField) -> Iterator[Fq]:
    """1, 2, 3, ... over F_p, and i, 1 + i, 2 + i, ... over F_p^2."""
    found = (field(k, 1) if field.degree > 1 else field(k + 1) for k in range(_SMALL_ELEMENTS))
    return (each for each in found if not each.is_zero())


def _least_with_character(field: FiniteField, is_square: bool) -> Fq:
    return next(each for each in chain([field(1), field(-1)], _small_elements(field)) if each.is_square() == is_square)


def _twists(field: FiniteField, discriminant: int) -> Iterator[Elliptic]:
    a, b = CM_CURVES[discriminant]
    if a and b:
        twists = (_least_with_character(field, each) for each in (True, False))
        found = (Weierstrass(field, (a * u**2, b * u**3)) for u in twists)
    else:
        found = (Weierstrass(field, (a * u, b * u)) for u in _small_elements(field))
    return (each for each in found if not each.is_singular)


def _in_other_model(request: Request, curve: Elliptic) -> Shape | None:
    if (form := edwards_form(curve)) is None:
        return None
    field, (a, d) = curve.field, form.shape.values
    if request.model == Montgomery.model:
        return Montgomery(field, (2 * (a + d) / (a - d), _least_with_character(field, (a - d).is_square())))
    if not request.complete:
        return form.shape
    # Swapping a and d, or dividing both by a square, gives an isomorphic curve.
    a, d = (a, d) if a.is_square() else (d, a)
    unit = field(-1) if field(-1).is_square() else field(1)
    return TwistedEdwards(field, (unit, unit * d / a)) if a.is_square() and not d.is_square() else None
