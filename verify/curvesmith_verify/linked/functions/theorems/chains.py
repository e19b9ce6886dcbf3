"""The functions on Euclidean addition chains."""

from functools import reduce

from curvesmith_verify.linked.functions.chains import first_factors, stepped, x_power
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.terms import Bytes, Terms
from curvesmith_verify.linked.functions.theorems.group import agreed
from curvesmith_verify.linked.functions.theorems.theorem import Encoded, theorem


def _factor(t: Terms, chain: Bytes) -> Element:
    """The first step is the top bit, and the result is the sum of the last pair."""
    assert t.library.chains
    bits = (*t.integer(chain)[::-1][: t.library.chains.steps], 1)
    return reduce(lambda factors, bit: stepped(t.numbers, factors, bit), bits, first_factors(t.numbers)).v


@theorem("scalar <- chain", "gives the factor k of a chain of {steps} steps", "eac_scalar")
def _scalar(t: Terms, chain: Bytes) -> tuple[Bytes]:
    return (t.scalar(_factor(t, chain)),)


@theorem("point <- point chain", "gives [k]p, for the k of a chain of {steps} steps", "eac_mul", "point_chain")
def _mul(t: Terms, p: Multiple, chain: Bytes) -> tuple[Multiple]:
    return (t.times(_factor(t, chain), p),)


@theorem("point <- chain", "gives [k]G, for the k of a chain of {steps} steps", "eac_mul_base")
def _mul_base(t: Terms, chain: Bytes) -> tuple[Multiple]:
    return (t.times(_factor(t, chain)),)


@theorem("element <- point chain -> int", "gives the stated power of the x of eac_mul's result", "eac_mul_x")
def _mul_x(t: Terms, p: Multiple, chain: Bytes) -> tuple[Bytes, int]:
    if t.is_identity(product := t.times(_factor(t, chain), p)):
        return [0] * t.field_bytes, -1
    return t.encoded(x_power(t.points, t.path, product)), 0


@theorem("element <- chain encoded -> int", "is ecdh, with the k of a chain of {steps} steps", "eac_ecdh")
def _ecdh(t: Terms, chain: Bytes, given: Encoded) -> tuple[Bytes, int]:
    return agreed(t, _factor(t, chain), given)
