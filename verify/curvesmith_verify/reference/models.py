"""The reference model for each `model` of a spec."""

from curvesmith_verify.reference.binary import BinaryCurve
from curvesmith_verify.reference.curves import Cubic, Edwards, Group, LongCubic
from curvesmith_verify.reference.field import Element
from curvesmith_verify.reference.genus2 import Jacobian
from curvesmith_verify.reference.polynomials import Polynomial

EDWARDS_MODELS = ("twisted-edwards", "edwards")


def make_group(model: str, coefficients: dict[str, Element]) -> Group:
    field = next(iter(coefficients.values())).field
    zero, one = field(0), field(1)
    match model:
        case "weierstrass":
            return Cubic(one, zero, coefficients["a"], coefficients["b"])
        case "montgomery":
            return Cubic(coefficients["b"], coefficients["a"], one, zero)
        case "twisted-edwards":
            return Edwards(coefficients["a"], one, coefficients["d"])
        case "edwards":
            return Edwards(one, coefficients["c"], coefficients["d"])
        case "long-weierstrass":
            return LongCubic.of(*(coefficients[f"a{i}"] for i in (1, 2, 3, 4, 6)))
        case "binary-weierstrass":
            return BinaryCurve(**coefficients)
        case "genus2":
            return Jacobian(Polynomial.of(field, [*(coefficients[f"f{i}"] for i in range(5)), one]))
    raise ValueError(f"no reference model for {model}")
