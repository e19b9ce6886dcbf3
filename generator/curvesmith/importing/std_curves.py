"""Reads the JSON of the std-curves database: a category of curves, or one curve."""

import textwrap
from collections.abc import Callable
from dataclasses import replace

from curvesmith.derive.stated_shape import SHAPES
from curvesmith.errors import InputError
from curvesmith.importing import binary
from curvesmith.importing.json_value import Value
from curvesmith.importing.parameters import Coefficients, Parameters, checked_prime

_MODELS = {
    "weierstrass": "weierstrass",
    "montgomery": "montgomery",
    "twistededwards": "twisted-edwards",
    "edwards": "twisted-edwards",
}
_LISTED_CHARACTERS = 2000


def choose(root: Value, wanted: str | None) -> tuple[str | None, Value]:
    """The name for the spec, and the entry. `wanted` picks among several curves, and renames a lone one."""
    listing = root if isinstance(root.data, list) else root.get("curves")
    entries = [root] if listing is None else listing.items()
    if not entries:
        raise InputError("the file holds no curve")
    if len(entries) == 1:
        stated = entries[0].get("name")
        return wanted or (stated.text() if stated else None), Value(entries[0].data)
    names = [entry["name"].text() for entry in entries]
    listed = textwrap.shorten(", ".join(names), _LISTED_CHARACTERS, placeholder=" ...")
    if not wanted:
        raise InputError(f"the file holds {len(names)} curves; pick one with --name: {listed}")
    matches = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if name.casefold() == wanted.casefold()
    ]
    if not matches:
        raise InputError(f"no curve is named {wanted[:80]}; the names are {listed}")
    if len(matches) > 1:
        raise InputError(f"{len(matches)} curves are named {wanted[:80]}")
    return names[matches[0]], Value(entries[matches[0]].data)


def read_entry(entry: Value) -> Parameters:
    if entry["field"]["type"].text().lower() == "binary":
        return _binary_entry(entry)
    prime, extension = _field(entry["field"])
    degree = len(extension) - 1 if extension else 1
    form, params = entry["form"].text().lower(), entry["params"]
    if form not in _MODELS:
        raise entry["form"].error("expected Weierstrass, Montgomery, Edwards or TwistedEdwards")

    def element(value: Value) -> Coefficients:
        return tuple(c % prime for c in _element(value, degree))

    one = (1,) + (0,) * (degree - 1)
    if form == "edwards":
        c, coefficients = element(params["c"]), {"a": one, "d": element(params["d"])}
    else:
        c, coefficients = one, {key: element(params[key]) for key in SHAPES[_MODELS[form]].keys}
    curve = _curve(entry, prime, _MODELS[form], coefficients, element)
    return replace(curve, extension=extension, edwards_c=None if c == one else c)


def _binary_entry(entry: Value) -> Parameters:
    polynomial = _binary_field(entry["field"])
    if entry["form"].text().lower() != "weierstrass":
        raise entry["form"].error("expected Weierstrass, since the field is binary")

    def element(value: Value) -> Coefficients:
        if isinstance(value.data, dict) and (terms := value.get("poly")):
            return (_binary_polynomial(terms, polynomial.bit_length() - 2),)
        return (binary.checked_element(_element(value, 1)[0], polynomial, value.path),)

    coefficients = {key: element(entry["params"][key]) for key in "ab"}
    return replace(_curve(entry, 2, binary.MODEL, coefficients, element), polynomial=polynomial)


def _curve(
    entry: Value,
    prime: int,
    model: str,
    coefficients: dict[str, Coefficients],
    element: Callable[[Value], Coefficients],
) -> Parameters:
    order, cofactor, point, description, oid = map(entry.get, ("order", "cofactor", "generator", "desc", "oid"))
    return Parameters(
        prime,
        model,
        coefficients,
        order.integer() if order else None,
        cofactor.integer() if cofactor else None,
        (element(point["x"]), element(point["y"])) if point and not _is_blank(point) else None,
        description=description.text() if description else "",
        oid=str(oid.data) if oid else "",
    )


def _binary_field(field: Value) -> int:
    if basis := field.get("basis"):
        if basis.text().lower() == "normal":
            binary.refuse_normal_basis()
        if basis.text().lower() != "poly":
            raise basis.error("expected poly or normal")
    degree = binary.checked_degree(field["degree"].integer())
    polynomial = _binary_polynomial(field["poly"], degree)
    if not polynomial >> degree:
        raise field["poly"].error(f"expected a polynomial of the field's degree, {degree}")
    return binary.checked_polynomial(polynomial)


def _binary_polynomial(terms: Value, degree: int) -> int:
    coefficients = _polynomial(terms, degree)
    if not set(coefficients) <= {0, 1}:
        raise terms.error("expected coefficients of 0 or 1")
    return sum(c << power for power, c in enumerate(coefficients))


def _field(field: Value) -> tuple[int, Coefficients | None]:
    match field["type"].text().lower():
        case "prime":
            return checked_prime(field["p"].integer()), None
        case "extension":
            prime = checked_prime(field["base"].integer())
            degree = field["degree"].integer()
            if degree != 2:
                shown = field["degree"].text()[:20]
                raise InputError(f"the field has degree {shown}; only F_p, F_p^2 and binary fields can be imported")
            return prime, tuple(c % prime for c in _polynomial(field["poly"], degree))
    raise field["type"].error("expected Prime, Extension or Binary")


def _is_blank(point: Value) -> bool:
    return all(each is None or each.data in ({}, {"raw": ""}) for each in map(point.get, "xy"))


def _element(value: Value, degree: int) -> Coefficients:
    if isinstance(value.data, dict):
        if terms := value.get("poly"):
            return _polynomial(terms, degree - 1)
        value = value["raw"]
    return (value.integer(),) + (0,) * (degree - 1)


def _polynomial(terms: Value, degree: int) -> Coefficients:
    coefficients: dict[int, int] = {}
    for term in terms.items():
        power = term["power"].integer()
        if not 0 <= power <= degree or power in coefficients:
            raise term["power"].error(f"expected each power from 0 to {degree} at most once")
        coefficients[power] = term["coeff"].integer()
    return tuple(coefficients.get(power, 0) for power in range(degree + 1))
