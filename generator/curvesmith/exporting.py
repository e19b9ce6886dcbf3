"""A curve as a script for a system of computer algebra. The two systems read the same expressions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curvesmith import notation
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.curve import Curve
from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.field import Fq
from curvesmith.derive.shapes import Elliptic, LongWeierstrass
from curvesmith.emit.resolved_spec import map_steps, rational_text
from curvesmith.rendering import render

SYSTEMS = ("gp", "sage")
_NUMBER = re.compile(r"\b0x[0-9a-f]+|(?<![\w^])[0-9]+")


@dataclass(frozen=True)
class _Map:
    name: str
    origin: str
    steps: Sequence[tuple[str, str]]
    on_divisors: str  # in genus 2: c, d and e of (c x + d, e y), and whether Frobenius comes first
    eigenvalue: int
    polynomial: str


@dataclass(frozen=True)
class _Script:
    name: str
    prime: str
    base_polynomial: str  # of a binary field, in t
    modulus: str  # in t, or empty
    genus: int
    equation: str
    coefficients: dict[str, str]
    constants: dict[str, str]
    weierstrass: list[str]  # a1, a2, a3, a4 and a6
    to_weierstrass: Sequence[str]
    generator: list[str]
    order: int
    cofactor: int
    maps: list[_Map]
    images: list[tuple[str, int]]  # after the generator: a map, and the earlier image that it is applied to
    eigenvalues: Sequence[int]
    basis: Sequence[Sequence[int]]


def script(system: str, name: str, curve: Curve) -> str:
    """The field's generator is w there, whatever the spec calls it."""
    field, shape, splitting = curve.field, curve.shape, curve.splitting
    written = (each.written.constants for each in splitting.maps.values() if each.written)
    view = _Script(
        name=name,
        prime=notation.integer(field.prime),
        base_polynomial=field.polynomial_text.replace(field.base_variable, "t")
        if isinstance(field, BinaryField)
        else "",
        modulus=notation.polynomial([notation.centred(c, field.prime) for c in field.modulus], "t")
        * (field.degree > 1),
        genus=curve.genus,
        equation=shape.equation,
        coefficients={key: _value(curve, value) for key, value in shape.stated.items()},
        constants={key: _value(curve, value) for each in written for key, value in each.items()},
        weierstrass=_weierstrass(curve),
        to_weierstrass=_to_weierstrass(curve),
        generator=[_value(curve, each) for each in shape.stated_point(curve.generator).values()],
        order=curve.order,
        cofactor=curve.cofactor,
        maps=[_map(curve, *each) for each in splitting.maps.items()],
        images=[(splitting.map_of(i).title(), each.source) for i, each in enumerate(splitting.images) if i],
        eigenvalues=splitting.eigenvalues,
        basis=splitting.lattice.basis,
    )
    return render(f"export/curve.{system}.j2", view)


def _expression(curve: Curve, text: str) -> str:
    """In a binary field, a number stands for the polynomial of its bits."""
    text = _NUMBER.sub(lambda x: x[0] if x[0] in "01" else f"from_bits({x[0]})", text) if curve.is_binary else text
    return re.sub(rf"\b{curve.field.variable}\b", "w", text) if curve.field.variable else text


def _value(curve: Curve, value: Fq | list[Fq]) -> str:
    """A list is a polynomial in t."""
    if isinstance(value, list):
        return " + ".join(f"{_value(curve, c)}*t^{i}" for i, c in enumerate(value))
    return f"K({_expression(curve, curve.field.text(value))})"


def _weierstrass(curve: Curve) -> list[str]:
    if not isinstance(shape := curve.shape, Elliptic):
        return []
    if shape.is_weierstrass:
        return [*shape.keys] if isinstance(shape, LongWeierstrass) else [*("1a00b" if curve.is_binary else "000ab")]
    return ["0", "0", "0", *(_value(curve, each) for each in shape.weierstrass.values)]


def _to_weierstrass(curve: Curve) -> Sequence[str]:
    if curve.shape.is_weierstrass or curve.genus > 1:
        return "x", "y"
    (u, v), morphism = curve.shape.swap(("x", "y")), curve.shape.to_group
    return [
        _expression(curve, each) for each in (rational_text(morphism.even, u, ""), rational_text(morphism.odd, u, v))
    ]


def _map(curve: Curve, name: str, found: Endomorphism) -> _Map:
    even, odd = found.morphism.even.numerator, found.morphism.odd.numerator
    scalings = [*(_value(curve, each) for each in (even[1], even[0], odd[0])), str(int(found.morphism.frobenius))]
    steps = [(_expression(curve, x), _expression(curve, y)) for x, y in map_steps(curve.shape, found)]
    # PARI has a function psi of its own.
    equation = notation.polynomial(found.polynomial, "L")
    return _Map(name.title(), found.origin, steps, ", ".join(scalings), found.eigenvalue, equation)
