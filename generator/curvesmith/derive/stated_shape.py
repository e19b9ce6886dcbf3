"""Reads and checks a spec's equation."""

from curvesmith.derive.binary.curve import BinaryWeierstrass
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.field import Fq
from curvesmith.derive.genus2.curve import Quintic
from curvesmith.derive.genus2.stated import read_quintic
from curvesmith.derive.scope import Scope
from curvesmith.derive.shapes import Edwards, LongWeierstrass, Montgomery, Shape, TwistedEdwards, Weierstrass

SHAPES: dict[str, type[Shape]] = {
    each.model: each for each in (Weierstrass, Montgomery, TwistedEdwards, Edwards, BinaryWeierstrass, Quintic)
}
_KEYS = ("a", "b", "c", "d", "f", *LongWeierstrass.keys)
_DEFAULTS = {"c": "1"} | dict.fromkeys(LongWeierstrass.keys, "0")


def read_shape(scope: Scope) -> Shape:
    document, section = scope.document, scope.document.curve
    texts: dict[str, str] = {key: text for key in _KEYS if (text := getattr(section, key)) is not None}
    kind, is_binary = SHAPES[section.model], scope.field.prime == 2
    if kind is Weierstrass and texts.keys() & LongWeierstrass.keys:
        kind = LongWeierstrass
    elif (kind is BinaryWeierstrass) != is_binary:
        raise document.error(
            "binary-weierstrass goes with a field's `polynomial`, and the others with `prime`", "curve", "model"
        )
    keys = ("f",) if kind is Quintic else kind.keys
    if extra := [key for key in texts if key not in keys]:
        raise document.error(f"a {kind.model} curve, {kind.equation}, has no `{extra[0]}`", "curve", extra[0])
    if missing := [key for key in keys if key not in texts | _DEFAULTS]:
        raise document.error(f"this key is required for {kind.equation}", "curve", missing[0])
    if section.f is not None:
        return read_quintic(scope, section.f)
    values = tuple(scope.element((_DEFAULTS | texts)[key], "curve", key) for key in keys)
    shape = _binary(scope, *values) if is_binary and kind is LongWeierstrass else _plainest(kind(scope.field, values))
    if shape.is_singular:
        if kind is BinaryWeierstrass:
            raise document.error("b = 0 gives a singular curve, not an elliptic one", "curve", "b")
        raise document.error("these coefficients give a singular curve, not an elliptic one", "curve")
    return shape


def _plainest(shape: Shape) -> Shape:
    """The same equation, in a model that the standards know."""
    if isinstance(shape, LongWeierstrass) and all(each.is_zero() for each in shape.values[:3]):
        return Weierstrass(shape.field, shape.values[3:])
    return shape.twisted if isinstance(shape, Edwards) and shape.values[0].is_one() else shape


def _binary(scope: Scope, a1: Fq, a2: Fq, a3: Fq, a4: Fq, a6: Fq) -> Shape:
    assert isinstance(scope.field, BinaryField)
    if a1.is_one() and a3.is_zero() and a4.is_zero():
        return BinaryWeierstrass(scope.field, (a2, a6))
    problem = "a binary curve needs a1 = 1 and a3 = a4 = 0"
    if not a1.is_zero():
        b8 = a1 * a1 * a6 + a1 * a3 * a4 + a2 * a3 * a3 + a4 * a4
        discriminant = a1**4 * b8 + a3**4 + (a1 * a3) ** 3
        a, b = map(scope.field.text, ((a1 * a2 + a3) / a1**3, discriminant / a1**12))
        problem += f". This one is isomorphic to that with a2 = {a} and a6 = {b}"
    raise scope.document.error(problem, "curve")
