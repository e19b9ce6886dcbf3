"""Writes a spec back with everything derived filled in, in one fixed form.

A library carries this text. Generating from it gives the same library, whatever the original looked like.
"""

import json
import textwrap
from collections.abc import Iterable, Iterator

from curvesmith import notation
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.curve import Curve
from curvesmith.derive.endomorphism import Endomorphism
from curvesmith.derive.field import FiniteField, Fq, Poly
from curvesmith.derive.hashing.suite import Suite
from curvesmith.derive.pairing.groups import PairingGroups
from curvesmith.derive.rational import Rational
from curvesmith.derive.shapes import Morphism, Shape
from curvesmith.derive.written_map import expression_text
from curvesmith.spec.document import Document
from curvesmith.spec.schema import EcdsaSection

_CHOICES = ("coordinates", "method", "vartime_method", "window", "optimize")
_FINER_CHOICES = (
    "vartime_window",
    "vartime_points",
    "base_table",
    "wide_table",
    "chain_bits",
    "parallel_method",
    "chain_start",
    "verify_method",
)


def resolved_field_spec(document: Document, field: FiniteField) -> str:
    return (
        "\n".join(
            [*_heading(document), *_field_lines(field), f"optimize: {document.spec.optimize}", *_budget_lines(document)]
        )
        + "\n"
    )


def _budget_lines(document: Document) -> list[str]:
    spec = document.spec
    lines = [f"{key}: {size}" for key, size in (("flash", spec.flash), ("stack", spec.stack)) if size is not None]
    return lines + [f"exports: [{', '.join(sorted(set(spec.exports)))}]"] * (spec.exports != "all")


def _heading(document: Document) -> list[str]:
    lines = [f"name: {json.dumps(document.name)}", f"prefix: {json.dumps(document.prefix)}"]
    lines += [f"module: {json.dumps(document.spec.module)}"] * bool(document.spec.module)
    description = plain_description(document)
    return lines + [f"description: {json.dumps(description, ensure_ascii=False)}"] * bool(description)


def _field_lines(field: FiniteField) -> list[str]:
    base = f"prime: {notation.integer(field.prime)}"
    if isinstance(field, BinaryField):
        base = f"polynomial: {field.polynomial_text}"
    return ["field:", f"  {base}", *[f"  extension: {field.modulus_text}"] * (field.degree > 1)]


def resolved_spec(document: Document, curve: Curve, suite: Suite | None, more: Iterable[str] = ()) -> str:
    spec, field, lines = document.spec, curve.field, _heading(document)
    lines += [*equation_lines(curve.shape, curve.order, curve.cofactor), "  generator:"]
    lines += [f"    {key}: {text}" for key, text in generator_texts(curve).items()]
    lines.append("endomorphisms:" + ("" if curve.splitting.maps else " none"))
    constants: dict[str, Fq] = {}
    for each in curve.splitting.maps.values():
        (x, y), *later = steps = map_steps(curve.shape, each)
        chain = ["  - steps:", *(line for x, y in steps for line in (f"      - x: {x}", f"        y: {y}"))]
        lines += chain if later else [f"  - x: {x}", f"    y: {y}"]
        lines.append(f"    eigenvalue: {each.eigenvalue:#x}")
        constants |= each.written.constants if each.written else {}
    if constants:
        lines += ["constants:", *(f"  {name}: {field.text(value)}" for name, value in constants.items())]
    lines += [f"{key}: {getattr(spec, key)}" for key in _CHOICES]
    lines += [f"{key}: {getattr(spec, key)}" for key in _FINER_CHOICES if getattr(spec, key) != "auto"]
    lines += _budget_lines(document)
    if spec.features != "all":
        lines.append(f"features: [{', '.join(sorted(set(spec.features)))}]")
    if spec.insecure:
        lines.append("insecure: true")
    if spec.ecdsa != EcdsaSection():
        lines += ["ecdsa:", f"  hash: {spec.ecdsa.hash}", f"  low_s: {json.dumps(spec.ecdsa.low_s)}"]
    lines += [f"encodings: [{', '.join(sorted(set(spec.encodings)))}]"] * bool(spec.encodings)
    lines += ["formulas: |", textwrap.indent(spec.formulas.rstrip(), "  ")] if spec.formulas else []
    lines += [f"oid: {spec.oid}"] * bool(spec.oid)
    return "\n".join([*lines, *(_suite_lines(curve.shape, suite) if suite else ()), *more]) + "\n"


def pairing_lines(groups: PairingGroups, suite: Suite | None) -> Iterator[str]:
    """`suite` is that of G2."""
    g2 = groups.g2
    yield from (
        "pairing:",
        f"  extension: {g2.field.modulus_text}",
        f"  xi: {g2.field.text(groups.xi)}",
        "  generator:",
    )
    yield from (f"    {key}: {text}" for key, text in generator_texts(g2).items())
    yield from (f"  {each}" for each in (_suite_lines(g2.shape, suite) if suite else ()))


def _suite_lines(shape: Shape, suite: Suite) -> Iterator[str]:
    field = shape.field
    yield from ("hash_to_curve:", f"  hash: {suite.hash}", f"  k: {suite.k}", f"  map: {suite.map.name}")
    yield from (f"  z: {field.text(suite.z)}", "  isogeny:" + " none" * (not suite.isogeny))
    if suite.isogeny:
        even, odd = (
            " / ".join(f"({_polynomial(field, part, 'x')})" for part in (each.numerator, each.denominator))
            for each in (suite.isogeny.even, suite.isogeny.odd)
        )
        odd = f"y * {odd}{_unshearing(shape, suite.isogeny, 'x')}"
        texts = coefficient_texts(suite.map.source) | dict(zip("xy", shape.swap((even, odd)), strict=True))
        yield from (f"    {key}: {text}" for key, text in texts.items())
    yield f"  cofactor: {notation.integer(suite.cofactor)}"


def equation_lines(shape: Shape, order: int, cofactor: int) -> list[str]:
    """The key `field`, and `curve` without its generator."""
    return [
        *_field_lines(shape.field),
        "curve:",
        f"  model: {shape.model}",
        *(f"  {key}: {text}" for key, text in coefficient_texts(shape).items()),
        f"  order: {order:#x}",
        f"  cofactor: {notation.integer(cofactor)}",
    ]


def coefficient_texts(shape: Shape) -> dict[str, str]:
    field = shape.field
    return {
        key: _polynomial(field, field.polynomial(value), "x") if isinstance(value, list) else field.text(value)
        for key, value in shape.stated.items()
    }


def generator_texts(curve: Curve) -> dict[str, str]:
    text = curve.field.text
    return {
        key: f"[{', '.join(map(text, value))}]" if isinstance(value, list) else text(value)
        for key, value in curve.shape.stated_point(curve.generator).items()
    }


def plain_description(document: Document) -> str:
    """One line, without the characters that can hide or reorder text."""
    return " ".join("".join(c if c.isprintable() else " " for c in document.spec.description).split())


def map_steps(shape: Shape, endomorphism: Endomorphism) -> list[tuple[str, str]]:
    if endomorphism.written:
        return [(expression_text(x), expression_text(y)) for x, y in endomorphism.written.steps]
    return [morphism_text(shape, endomorphism.morphism)]


def morphism_text(shape: Shape, morphism: Morphism) -> tuple[str, str]:
    u, v = (f"frob({name})" if morphism.frobenius else name for name in shape.swap(("x", "y")))
    if morphism.shear is not None:
        return u, f"{v} + {_term(shape.field, morphism.shear, u)}"
    if shape.shear:
        slope, intercept = (each.frobenius(morphism.frobenius) for each in shape.shear)
        v = f"({v} + {_polynomial(shape.field, shape.field.polynomial([intercept, slope]), u)})"
    odd = rational_text(morphism.odd, u, v) + _unshearing(shape, morphism, u)
    return shape.swap((rational_text(morphism.even, u, ""), odd))


def _unshearing(target: Shape, morphism: Morphism, variable: str) -> str:
    """What turns the v of the image into its y."""
    if not target.shear:
        return ""
    return f" - ({rational_text(morphism.even * target.shear[0] + target.shear[1], variable, '')})"


def rational_text(function: Rational, variable: str, factor: str) -> str:
    top, bottom = (_polynomial(function.field, part, variable) for part in (function.numerator, function.denominator))
    if factor:
        top = factor if top == "1" else f"{_grouped(top)}*{factor}"
    return top if bottom == "1" else f"{top if factor else _grouped(top)} / ({bottom})"


def _polynomial(field: FiniteField, polynomial: Poly, variable: str) -> str:
    terms = [
        _term(field, c, notation.power(variable, exponent))
        for exponent, c in reversed(list(enumerate(polynomial.coeffs())))
        if not c.is_zero()
    ]
    return " + ".join(terms)


def _term(field: FiniteField, coefficient: Fq, power: str) -> str:
    text = _grouped(field.text(coefficient))
    return text if not power else power if text == "1" else f"{text}*{power}"


def _grouped(text: str) -> str:
    is_group = text.startswith("(") and text.endswith(")") and "(" not in text[1:]
    return f"({text})" if " " in text and not is_group else text
