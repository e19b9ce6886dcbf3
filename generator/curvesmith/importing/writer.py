"""Writes imported parameters as a short spec."""

import re
import sys

import yaml

from curvesmith import notation
from curvesmith.importing.binary import bits
from curvesmith.importing.limits import MAX_DESCRIPTION_LENGTH
from curvesmith.importing.numbers import prime_text, small_fraction
from curvesmith.importing.parameters import Coefficients, Parameters
from curvesmith.spec.limits import MAX_NAME_LENGTH


def legal_name(text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9._+-]+|\.{2,}", "-", text).strip("._+-")
    return name[:MAX_NAME_LENGTH] or "curve"


def name_line(name: str) -> str:
    return f"name: {_quoted(name)}"


def spec_text(name: str, curve: Parameters, insecure: bool) -> str:
    variable = "i" if curve.extension == (1, 0, 1) else "w"

    def element(value: Coefficients) -> str:
        if curve.polynomial:
            return str(value[0]) if value[0] < 2 else hex(value[0])
        fraction = None if any(value[1:]) else small_fraction(value[0], curve.prime)
        return fraction or notation.element(value, curve.prime, variable)

    coefficients = {key: element(value) for key, value in curve.coefficients.items()}
    generator = [element(value) for value in curve.generator or ()]
    lines = [name_line(name)]
    if description := _one_line(curve.description):
        lines.append(f"description: {_quoted(description)}")
    if curve.polynomial:
        lines += ["field:", f"  polynomial: {notation.polynomial(bits(curve.polynomial), 'z')}"]
    else:
        lines += ["field:", f"  prime: {prime_text(curve.prime)}"]
    if curve.extension:
        modulus = [notation.centred(c, curve.prime) for c in curve.extension]
        lines.append(f"  extension: {notation.polynomial(modulus, variable)}")
    if curve.edwards_c:
        lines += ["constants:", f"  c: {element(curve.edwards_c)}  # x and y are the original's over c"]
        coefficients["d"] = f"({coefficients['d']})*c^4"
        generator = [f"({text})/c" for text in generator]
    lines += ["curve:", f"  model: {curve.model}"]
    lines += [f"  {key}: {text}" for key, text in coefficients.items()]
    if curve.order is not None:
        lines.append(f"  order: {_count(curve.order)}")
    if curve.cofactor is not None:
        lines.append(f"  cofactor: {_count(curve.cofactor)}")
    if generator:
        lines += ["  generator:", f"    x: {generator[0]}", f"    y: {generator[1]}"]
    if curve.oid:
        lines.append(f"oid: {_quoted(curve.oid)}")
    if insecure:
        lines.append("insecure: true")
    return "\n".join(lines) + "\n"


def _count(number: int) -> str:
    return str(number) if number.bit_length() <= 32 else hex(number)


def _one_line(text: str) -> str:
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return line if len(line) <= MAX_DESCRIPTION_LENGTH else f"{line[: MAX_DESCRIPTION_LENGTH - 3]}..."


def _quoted(text: str) -> str:
    """In ASCII, so that the spec survives whatever encoding standard output has."""
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).strip()
