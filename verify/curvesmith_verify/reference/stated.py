"""Reads the group that a resolved spec states, with no help from the generator. This file is trusted."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import accumulate, product
from typing import Any

import yaml

from curvesmith_verify.reference.binary import BinaryField
from curvesmith_verify.reference.curves import Affine, Cubic, Group, LongCubic
from curvesmith_verify.reference.field import Element, Field
from curvesmith_verify.reference.hashing import Fraction, Suite
from curvesmith_verify.reference.models import EDWARDS_MODELS, make_group
from curvesmith_verify.reference.protocols import EcdsaOptions

Coefficients = tuple[int, ...]
"""Of a field element, the lowest degree first."""
_Terms = dict[tuple[int, int], int]
"""The integer at each power of the field's variable, and of any other."""

_NAME = re.compile(r"\b[^\W\d]\w*")
_GENUS_2_DEGREE = 5
_USUAL_ECDSA = EcdsaOptions()


@dataclass(frozen=True)
class StatedField:
    prime: int  # the characteristic
    modulus: tuple[int, ...]
    polynomial: int  # of a binary field, as bits, and otherwise 0

    @property
    def is_binary(self) -> bool:
        return bool(self.polynomial)

    @property
    def field(self) -> Field:
        return BinaryField(self.polynomial, self.modulus) if self.is_binary else Field(self.prime, self.modulus)


@dataclass(frozen=True)
class Stated(StatedField):
    model: str
    coefficients: dict[str, Coefficients]  # of a long Weierstrass curve, also c2, c4 and c6 of the completed square
    generator: tuple[Coefficients, ...]
    order: int
    eigenvalues: tuple[int, ...]
    cofactor: int
    suite: Suite | None = None  # of hashing to the curve
    ecdsa: EcdsaOptions = _USUAL_ECDSA

    @property
    def keeps_y(self) -> bool:
        """Of negation."""
        return self.model in EDWARDS_MODELS

    @property
    def group(self) -> Group:
        field = self.field
        return make_group(self.model, {name: field(*value) for name, value in self.coefficients.items()})

    @property
    def base_point(self) -> Affine:
        return tuple(self.field(*each) for each in self.generator)

    @property
    def scalar_bytes(self) -> int:
        return (self.order.bit_length() + 7) // 8


def read_stated_field(text: str) -> StatedField:
    base = yaml.load(text, yaml.BaseLoader)["field"]
    is_binary, variable = "polynomial" in base, _variable(base)
    number = sum(c << j for (_, j), c in _terms(base["polynomial" if is_binary else "prime"]).items())
    modulus = _row(_terms(base["extension"], variable)) if variable else (0, 1)
    return StatedField(2, modulus, number) if is_binary else StatedField(number, tuple(c % number for c in modulus), 0)


def read_stated(text: str) -> Stated:
    """Raises ValueError or KeyError for a spec that is not in the resolved form."""
    spec, base = yaml.load(text, yaml.BaseLoader), read_stated_field(text)
    curve, field, variable = dict(spec["curve"]), base.field, _variable(spec["field"])

    def element(text: str, power: int = 0) -> Coefficients:
        return field(*_row(_terms(text, variable), power)).coefficients

    model, order, point = curve.pop("model"), _integer(curve.pop("order")), curve.pop("generator")
    cofactor = _terms(curve.pop("cofactor"))[0, 0]
    if model == "genus2":
        *lower, lead = (element(curve["f"], i) for i in range(_GENUS_2_DEGREE + 1))
        if lead != field(1).coefficients or element(point["u"][-1]) != lead:
            raise ValueError("a polynomial is not monic")
        coefficients, parts = {f"f{i}": each for i, each in enumerate(lower)}, [*point["u"][:-1], *point["v"]]
    else:
        coefficients, parts = {name: element(each) for name, each in curve.items()}, [point["x"], point["y"]]
    maps = () if spec["endomorphisms"] == "none" else spec["endomorphisms"]
    eigenvalues = tuple(_integer(each["eigenvalue"]) for each in maps)
    generator = tuple(map(element, parts))
    stated = Stated(
        base.prime, base.modulus, base.polynomial, model, coefficients, generator, order, eigenvalues, cofactor
    )
    if isinstance(group := stated.group, LongCubic):
        cubic = {"c2": group.a2.coefficients, "c4": group.a4.coefficients, "c6": group.a6.coefficients}
        generator = tuple(each.coefficients for each in group.completed(stated.base_point))
        stated = replace(stated, coefficients=coefficients | cubic, generator=generator)
    if ecdsa := spec.get("ecdsa"):
        stated = replace(stated, ecdsa=EcdsaOptions(ecdsa["hash"], ecdsa["low_s"] == "true"))
    return replace(stated, suite=_suite(spec["hash_to_curve"], stated, variable)) if "hash_to_curve" in spec else stated


@dataclass(frozen=True)
class StatedPairing:
    """The key `pairing` of G1's spec."""

    modulus: tuple[int, ...]
    xi: Coefficients
    generator: tuple[Coefficients, ...]  # of G2
    suite: Suite | None  # of hashing to it


def read_stated_pairing(text: str, g2: Stated) -> StatedPairing:
    section, prime = yaml.load(text, yaml.BaseLoader)["pairing"], read_stated_field(text).prime
    variable = _variable(section)
    field = Field(prime, tuple(c % prime for c in _row(_terms(section["extension"], variable))))
    texts = (section["xi"], *map(section["generator"].get, "xy"))
    xi, *point = (field(*_row(_terms(each, variable))).coefficients for each in texts)
    suite = _suite(section["hash_to_curve"], g2, variable) if "hash_to_curve" in section else None
    return StatedPairing(field.modulus, xi, tuple(point), suite)


def _suite(section: dict[str, Any], stated: Stated, variable: str) -> Suite:
    field, source, isogeny = stated.field, stated.group, None

    def polynomial(text: str) -> tuple[Element, ...]:
        terms = _terms(text, variable)
        return tuple(field(*_row(terms, power)) for power in range(1 + max(j for _, j in terms)))

    def fraction(text: str) -> Fraction:
        top, bottom = map(polynomial, text.removeprefix("y * ").split(" / "))
        return top, bottom

    if (written := section["isogeny"]) != "none":
        model = "montgomery" if section["map"] == "elligator2" else "weierstrass"
        source = make_group(model, {key: polynomial(written[key])[0] for key in "ab"})
        even, odd = (written[key] for key in ("yx" if stated.keeps_y else "xy"))
        if isinstance(stated.group, LongCubic):  # A last term turns the y of the completed square into the spec's.
            odd = _first_term(odd)
        if "y" in even or not odd.startswith("y * "):
            raise ValueError("the isogeny is not in the resolved form")
        isogeny = fraction(even), fraction(odd)
    assert isinstance(source, Cubic)
    cofactor = _terms(section["cofactor"])[0, 0]
    return Suite(
        section["hash"], int(section["k"]), section["map"], polynomial(section["z"])[0], source, isogeny, cofactor
    )


def _first_term(text: str) -> str:
    depths = accumulate((each == "(") - (each == ")") for each in text)
    return text[: next((i for i, depth in enumerate(depths) if not depth and text[i] == "-"), len(text))].strip()


def _variable(section: dict[str, str]) -> str:
    return next(iter(_NAME.findall(section.get("extension", ""))), "")


def _integer(text: str) -> int:
    return int(text, 0)


def _row(terms: _Terms, power: int = 0) -> tuple[int, ...]:
    return tuple(terms.get((i, power), 0) for i in range(1 + max(i for i, _ in terms)))


def _terms(text: str, variable: str = "") -> _Terms:
    """With ** for ^, Python's grammar is that of the resolved form."""
    renamed = _NAME.sub(lambda name: "own" if name[0] == variable else "other", text)
    return _evaluate(ast.parse(renamed.replace("^", "**"), mode="eval").body)


def _evaluate(tree: ast.expr) -> _Terms:
    match tree:
        case ast.Constant(int(value)):
            return {(0, 0): value}
        case ast.Name(name):
            return {(1, 0) if name == "own" else (0, 1): 1}
        case ast.UnaryOp(ast.USub(), operand):
            return {powers: -c for powers, c in _evaluate(operand).items()}
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            total = Counter(_evaluate(left))
            (total.update if isinstance(sign, ast.Add) else total.subtract)(_evaluate(right))
            return total
        case ast.BinOp(left, ast.Mult(), right):
            total = Counter()
            for ((i, j), a), ((k, m), b) in product(_evaluate(left).items(), _evaluate(right).items()):
                total[i + k, j + m] += a * b
            return total
        case ast.BinOp(ast.Constant() | ast.Name() as base, ast.Pow(), ast.Constant(int(exponent))):
            return {(i * exponent, j * exponent): c**exponent for (i, j), c in _evaluate(base).items()}
    raise ValueError(f"{ast.unparse(tree)} is not in the resolved form")
