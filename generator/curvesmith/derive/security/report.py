"""The whole security report: the attacks, and the facts that take factoring or that bear only on some uses."""

from collections import Counter
from math import isqrt, prod

from curvesmith import notation
from curvesmith.derive.curve import Curve
from curvesmith.derive.security.factoring import Factors, Job, factor_within
from curvesmith.derive.security.finding import LARGEST_TWIST_COFACTOR, Finding, Status
from curvesmith.derive.security.static_diffie_hellman import static_diffie_hellman_finding
from curvesmith.derive.security.twist import assess_twist, weakening_transfer
from curvesmith.derive.shapes import Edwards, TwistedEdwards

DEFAULT_FACTOR_SECONDS = 3
_SMALL_DISCRIMINANT_BITS = 100
_LARGEST_SUPERSINGULAR_DEGREE = 12  # of embedding, in genus 2
_WAIT = "Give --factor-seconds more time if you need to know."


def security_report(curve: Curve, factor_seconds: float = DEFAULT_FACTOR_SECONDS) -> list[Finding]:
    jobs = [Job([curve.cofactor])]
    if curve.genus == 1:
        jobs += [Job(_twist_parts(curve)), Job(_discriminant_parts(curve), skips_squares=True)]
    (cofactor, *others), are_proved = factor_within(jobs, [curve.field.prime, curve.order], factor_seconds)
    findings = [_primality(are_proved), *curve.security.findings, _supersingular(curve)]
    findings += [_discriminant(curve, others[1]), _twist(curve, others[0])] if others else []
    oracle = static_diffie_hellman_finding(curve.security.origin, curve.order)
    return [*findings, _cofactor(curve, cofactor), _completeness(curve), oracle]


def _trace(curve: Curve) -> int:
    return curve.field.size + 1 - curve.order * curve.cofactor


def _twist_parts(curve: Curve) -> list[int]:
    """The twist of a GLS curve comes from a subfield, and its order is that of the two curves there."""
    size, trace = curve.field.size, _trace(curve)
    root = isqrt(size)
    below = isqrt(max(0, 2 * root - trace))
    comes_from_below = root * root == size and below * below == 2 * root - trace
    return [root + 1 - below, root + 1 + below] if comes_from_below else [size + 1 + trace]


def _discriminant_parts(curve: Curve) -> list[int]:
    """Of 4q - t^2."""
    size, trace = curve.field.size, _trace(curve)
    root = isqrt(size)
    return [
        each
        for each in ([2 * root - trace, 2 * root + trace] if root * root == size else [4 * size - trace**2])
        if each
    ]


def _primality(are_proved: bool) -> Finding:
    if are_proved:
        return Finding("primality", Status.OK, "the characteristic and the order are proved prime")
    text = "the characteristic and the order pass the Baillie-PSW test, but the time did not allow a proof"
    return Finding("primality", Status.UNKNOWN, text, _WAIT)


def _is_supersingular(curve: Curve) -> bool | None:
    """In genus 2, the order alone can only rule it out."""
    if curve.genus == 1:
        return _trace(curve) % curve.field.prime == 0
    degrees = range(1, _LARGEST_SUPERSINGULAR_DEGREE + 1)
    return None if any(pow(curve.field.size, k, curve.order) == 1 for k in degrees) else False


def _supersingular(curve: Curve) -> Finding:
    answer, advice = (
        _is_supersingular(curve),
        "Use it only if you need its pairing, and judge it by the embedding degree.",
    )
    status, text = {
        False: (Status.OK, "the curve is not supersingular"),
        True: (Status.NOTE, "the curve is supersingular"),
        None: (Status.UNKNOWN, "the embedding degree is as small as that of a supersingular curve"),
    }[answer]
    return Finding("supersingular", status, text, advice * (answer is not False), values={"is_supersingular": answer})


def _discriminant(curve: Curve, factors: Factors) -> Finding:
    topic = "CM discriminant"
    if _is_supersingular(curve):
        return Finding(topic, Status.OK, "a supersingular curve has none", values={"discriminant": None})
    if factors.composites:
        return Finding(topic, Status.UNKNOWN, _unfactored("t^2 - 4q", factors), _WAIT, values={"discriminant": None})
    core = -prod(prime for prime, exponent in Counter(factors.primes).items() if exponent % 2)
    discriminant = core if core % 4 == 1 else 4 * core
    values: dict[str, object] = {"discriminant": hex(discriminant)}
    if discriminant.bit_length() > _SMALL_DISCRIMINANT_BITS:
        return Finding(topic, Status.OK, f"large, with {discriminant.bit_length()} bits", values=values)
    advice = "No attack is known beyond the quicker rho, so change curves only if a policy asks for a large one."
    return Finding(topic, Status.NOTE, f"small: the fundamental discriminant is {discriminant}", advice, values=values)


def _twist(curve: Curve, factors: Factors) -> Finding:
    order, largest = prod(_twist_parts(curve)), max(factors.primes, default=1)
    advice = "This library checks that points lie on the curve, and any other code that takes x alone must do so too."
    values: dict[str, object] = {"order": hex(order), "largest_prime_bits": None, "security_bits": None}
    if any(each > largest for each in factors.composites):
        return Finding("twist", Status.UNKNOWN, _unfactored("its order", factors), advice, values=values)
    if largest < 3:
        values |= {"largest_prime_bits": largest.bit_length(), "security_bits": 0}
        return Finding("twist", Status.NOTE, "the twist's order is a power of two", advice, values=values)
    security = assess_twist(curve.shape, curve.order * curve.cofactor, largest)
    values |= {"largest_prime_bits": largest.bit_length(), "security_bits": round(security.bits, 1)}
    is_nearly_prime = order // largest <= LARGEST_TWIST_COFACTOR
    text = (
        f"the twist's order is {'nearly' if is_nearly_prime else 'far from'} prime: "
        f"its largest prime has {largest.bit_length()} bits"
    )
    if transfer := weakening_transfer(security, curve.security):
        return Finding("twist", Status.NOTE, f"{text}, but there {transfer.text}", advice, values=values)
    text += f", for about {security.bits:.0f} bits of security"
    if not is_nearly_prime:
        return Finding("twist", Status.NOTE, text, advice, values=values)
    if untried := next((each for each in security.findings if each.status is Status.UNKNOWN), None):
        return Finding("twist", Status.UNKNOWN, f"{text}, but there {untried.text}", advice, values=values)
    return Finding("twist", Status.OK, text, values=values)


def _cofactor(curve: Curve, factors: Factors) -> Finding:
    if curve.cofactor == 1:
        return Finding("cofactor", Status.OK, "1")
    powers = [notation.integer(prime) + f"^{e}" * (e > 1) for prime, e in Counter(factors.primes).items()]
    text = " * ".join([*powers, *(f"an unknown composite of {each.bit_length()} bits" for each in factors.composites)])
    advice = "This library tests or clears it for every peer's point, and other code for this curve must do so too."
    return Finding("cofactor", Status.NOTE, text, advice)


def _completeness(curve: Curve) -> Finding:
    shape, topic = curve.shape, "completeness"
    shape = shape.twisted if isinstance(shape, Edwards) else shape
    if isinstance(shape, TwistedEdwards):
        if shape.is_complete:
            return Finding(topic, Status.OK, "the Edwards law is complete", values={"is_complete": True})
        a, d = shape.values
        reasons = ["a is a non-square"] * (not a.is_square()) + ["d is a square"] * d.is_square()
        text = f"the Edwards law has exceptional cases, since {' and '.join(reasons)}"
    else:
        text = "the usual addition in this model has exceptional cases"
    advice = "This library adds any two points of the subgroup, but your own formulas must handle those."
    return Finding(topic, Status.NOTE, text, advice, values={"is_complete": False})


def _unfactored(what: str, factors: Factors) -> str:
    return (
        f"unknown: {what} has a composite factor of {max(factors.composites).bit_length()} bits that is not split yet"
    )
