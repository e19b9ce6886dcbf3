"""The generator of a spec's subgroup: derived if it is missing, and checked if it is not."""

from flint import fmpz

from curvesmith import notation
from curvesmith.derive.field import Fq, is_prime
from curvesmith.derive.genus2.curve import Quintic
from curvesmith.derive.genus2.stated import read_divisor
from curvesmith.derive.group import AbelianGroup, Affine
from curvesmith.derive.scope import Scope
from curvesmith.derive.shapes import Shape

_PATH = ("curve", "generator")
_FACTOR_BITS = 32


def read_generator(scope: Scope, shape: Shape, order: int, cofactor: int) -> Affine:
    section = scope.document.curve.generator
    if section is None:
        return derived_generator(shape, cofactor)
    keys = "uv" if isinstance(shape, Quintic) else "xy"
    for key, value in sorted(section, key=lambda item: item[1] is None):
        if (value is None) == (key in keys):
            problem = (
                "this key is required"
                if value is None
                else f"a {shape.model} generator has `{keys[0]}` and `{keys[1]}`"
            )
            raise scope.document.error(problem, *_PATH, key)
    if section.u and section.v:
        point = read_divisor(scope, section.u, section.v)
    else:
        point = shape.sheared([scope.element(getattr(section, key), *_PATH, key) for key in keys], 1)
    if not shape.contains(point):
        raise scope.document.error("this point is not on the curve", *_PATH)
    if shape.is_own_negative(point) or shape.group.multiply(order, shape.point_to_group(point)):
        in_decimal = shape.field.size == shape.field.prime and (section.x or "").strip().isdigit()
        raise scope.document.error(_wrong_order(shape, point, order, cofactor, in_decimal), *_PATH)
    return point


def derived_generator(shape: Shape, cofactor: int) -> Affine:
    """[cofactor] times the first point that this does not send to the identity."""
    for point in shape.listed_points():
        if multiple := shape.group.multiply(cofactor, point):
            return shape.point_from_group(multiple)
    raise AssertionError("the checked order guarantees a generator")


def _wrong_order(shape: Shape, point: Affine, order: int, cofactor: int, in_decimal: bool) -> str:
    """Tells the real order, and a point to state instead, in the notation that the spec uses."""
    group = shape.group
    on_group = None if shape.is_own_negative(point) else shape.point_to_group(point)
    if multiple := group.multiply(cofactor, on_group):
        small_part = group.multiply(order, on_group)
        assert small_part
        real = f"{_small_order(group, small_part, cofactor)} times that"
        source, better = f"{notation.integer(cofactor)} times this point", shape.point_from_group(multiple)
    else:
        real = _small_order(group, on_group, cofactor) if on_group else "1 or 2"
        source, better = "the generator that would be derived", derived_generator(shape, cofactor)

    def text(value: Fq | list[Fq]) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(text, value))}]"
        return str(shape.field.rank(value)) if in_decimal else shape.field.text(value)

    stated = "".join(f"\n  {key}: {text(value)}" for key, value in shape.stated_point(better).items())
    return f"this point's order is not the curve's `order`, but {real}. Use {source}:{stated}"


def _small_order(group: AbelianGroup, point: Affine, cofactor: int) -> str:
    """Of a point that the cofactor sends to the identity."""
    order, is_exact = cofactor, True
    for factor in (int(each) for each, _ in fmpz(cofactor).factor_smooth(_FACTOR_BITS)):
        while order % factor == 0 and group.multiply(order // factor, point) is None:
            order //= factor
        is_exact &= is_prime(factor) or order % factor > 0
    return "a divisor of " * (not is_exact) + notation.integer(order)
