"""Turns the options of `search` into a request, or refuses them with the reason."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, combinations

from curvesmith.derive.binary.curve import BinaryWeierstrass
from curvesmith.derive.field import is_irreducible, is_prime
from curvesmith.derive.shapes import Montgomery, TwistedEdwards, Weierstrass
from curvesmith.derive.stated_field import binary_polynomial, checked_prime
from curvesmith.derive.values import integer_value
from curvesmith.errors import InputError
from curvesmith.methods.chains import order_bound
from curvesmith.search.obstacles import CM_CURVES, least_cofactor, obstacle
from curvesmith.search.request import Family, Request
from curvesmith.spec.document import parse_value
from curvesmith.spec.limits import MAX_BINARY_DEGREE, MAX_PRIME_BITS
from curvesmith.spec.numerals import normalise
from curvesmith.spec.values import model_keyword

LEAST_BASE_BITS = 8
LARGEST_COFACTOR = 1 << 16
_MOST_EAC_SECURITY = 700
_ODD_MODELS = (Weierstrass.model, TwistedEdwards.model, Montgomery.model)
_SHAPE = re.compile(r"2\^\(?(m|[0-9]{1,6})\)?-c")


@dataclass(frozen=True)
class Options:
    """As typed. None stands for the default."""

    family: Family
    bits: int | None = None
    discriminant: int | None = None
    model: str | None = None
    max_cofactor: int | None = None
    prime: str | None = None
    polynomial: str | None = None
    twist_secure: bool = False
    complete: bool = False
    eac_security: int | None = None


def make_request(options: Options) -> Request:
    _check_ranges(options)
    family, model = options.family, _model(options)
    base_bits, prime, polynomial = _stated_field(options)
    draft = Request(family, 0, model, 0, (), prime, polynomial, options.twist_secure, options.complete)
    costs = {each: options.max_cofactor or least_cofactor(draft, each) for each in _discriminants(options)}
    obstacles = {each: obstacle(replace(draft, max_cofactor=cofactor), each) for each, cofactor in costs.items()}
    allowed = [each for each, reason in obstacles.items() if not reason]
    if not allowed:
        raise InputError("\n".join(dict.fromkeys(obstacles.values())))
    # One prime has few curves, so every discriminant is tried on it.
    allowed = allowed if prime else allowed[:1]
    cofactor = max(costs[each] for each in allowed)
    base_bits = _base_bits(options, base_bits, _chain_bits(options, allowed, cofactor), cofactor)
    if family is Family.GLS and not prime:
        prime = next(n for n in range(2**base_bits - 1, 0, -4) if is_prime(n))
    if family is Family.BINARY_GLS and not polynomial:
        polynomial = _least_polynomial(base_bits)
    return replace(
        draft,
        base_bits=base_bits,
        max_cofactor=cofactor,
        discriminants=tuple(filter(None, allowed)),
        prime=prime,
        polynomial=polynomial,
        eac_security=options.eac_security or 0,
    )


def _check_ranges(options: Options) -> None:
    limits = (
        ("--bits", options.bits, 2 * MAX_PRIME_BITS),
        ("--max-cofactor", options.max_cofactor, LARGEST_COFACTOR),
        ("--eac-security", options.eac_security, _MOST_EAC_SECURITY),
    )
    for name, value, most in limits:
        if value is not None and not 1 <= value <= most:
            raise InputError(f"{name} must be from 1 to {most}")


def _model(options: Options) -> str:
    known = (BinaryWeierstrass.model,) if options.family is Family.BINARY_GLS else _ODD_MODELS
    if options.complete and TwistedEdwards.model not in known:
        raise InputError("--complete asks for an Edwards law, which a binary curve does not have")
    with _blaming("--model"):
        model = model_keyword(options.model or (TwistedEdwards.model if options.complete else known[0]))
    if model not in known:
        raise InputError(f"--model: a {options.family} curve can be {' or '.join(known)}")
    if options.complete and model != TwistedEdwards.model:
        raise InputError(f"--complete asks for an Edwards law, so the model must be {TwistedEdwards.model}")
    return str(model)


def _discriminants(options: Options) -> list[int]:
    if not options.family.has_cm:
        if options.discriminant is not None:
            raise InputError(f"--discriminant: a {options.family} curve has a large one; use --family glv-gls")
        return [0]
    if options.discriminant is None:
        return list(CM_CURVES)
    if -abs(options.discriminant) not in CM_CURVES:
        known = ", ".join(map(str, sorted(CM_CURVES, reverse=True)))
        raise InputError(f"--discriminant: only {known} have an endomorphism that is cheap enough")
    return [-abs(options.discriminant)]


def _stated_field(options: Options) -> tuple[int, int, int]:
    """Its bits, and its prime or polynomial. Each is 0 where the options leave it open."""
    is_binary = options.family is Family.BINARY_GLS
    if (options.prime if is_binary else options.polynomial) is not None:
        raise InputError("--polynomial goes with the family binary-gls, and --prime with the others")
    if options.polynomial is not None:
        with _blaming("--polynomial"):
            polynomial, _ = binary_polynomial(options.polynomial)
        if not is_prime(degree := polynomial.bit_length() - 1):
            raise InputError(f"--polynomial: the degree {degree} is not prime, which invites Weil descent")
        return degree, 0, polynomial
    if options.prime is None:
        return 0, 0, 0
    with _blaming("--prime"):
        if shape := _SHAPE.fullmatch(normalise(options.prime, ["m", "c"]).replace(" ", "")):
            return 0 if shape[1] == "m" else max(1, int(shape[1])), 0, 0
        prime = checked_prime(integer_value(parse_value(options.prime, []), {}))
    return prime.bit_length(), prime, 0


def _chain_bits(options: Options, discriminants: list[int], cofactor: int) -> int:
    """Of the number of points that chains of twice the security level need. Frobenius has x^2 + 1, as -4 does."""
    if options.eac_security is None:
        return 0
    polynomials = [((each % 2 - each) // 4, each % 2, 1) for each in (x or -4 for x in discriminants)]
    return max(order_bound(each, 2 * options.eac_security) * cofactor for each in polynomials).bit_length()


def _base_bits(options: Options, stated: int, for_chains: int, cofactor: int) -> int:
    degree, wanted = options.family.degree, options.bits or for_chains
    if not stated and not wanted:
        raise InputError("give the size: --bits, --prime or --eac-security")
    base_bits = stated or -(-wanted // degree)
    if options.family is Family.BINARY_GLS and not stated:
        primes = (m for m in range(3, 2 * MAX_PRIME_BITS) if is_prime(m) and degree * m >= for_chains)
        base_bits = min(primes, key=lambda m: abs(degree * m - wanted))
    limit = MAX_BINARY_DEGREE if options.family is Family.BINARY_GLS else MAX_PRIME_BITS
    if not LEAST_BASE_BITS <= base_bits <= limit:
        raise InputError(f"a {options.family} curve can have from {degree * LEAST_BASE_BITS} to {degree * limit} bits")
    if (
        stated
        and options.bits
        and not 0 <= degree * stated + degree - options.bits <= cofactor.bit_length() + 2 * degree
    ):
        raise InputError(f"over that field a {options.family} curve has {degree * stated} bits, not {options.bits}")
    if degree * base_bits < for_chains:
        raise InputError(
            f"chains of {options.eac_security} bits of security need {for_chains} bits, not {degree * base_bits}"
        )
    return base_bits


def _least_polynomial(degree: int) -> int:
    """A trinomial if there is one, as the standards choose."""
    trinomials = ((k,) for k in range(1, degree))
    pentanomials = ((*lower, top) for top in range(3, degree) for lower in combinations(range(1, top), 2))
    candidates = (sum(1 << each for each in (0, *middle, degree)) for middle in chain(trinomials, pentanomials))
    return next(each for each in candidates if is_irreducible([each >> i & 1 for i in range(degree + 1)], 2))


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"{option}: {'division by zero' if isinstance(error, ZeroDivisionError) else error}") from None
