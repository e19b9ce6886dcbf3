"""Reads and checks a spec's `field`."""

import re
from collections.abc import Mapping

from curvesmith import notation
from curvesmith.derive.binary.field import TOWER_MODULUS, BinaryField
from curvesmith.derive.budget import Budget
from curvesmith.derive.field import PRIME_FIELD_MODULUS, FiniteField, is_irreducible, is_prime
from curvesmith.derive.rational import DegreeError, Rational
from curvesmith.derive.values import integer_value, ring_value
from curvesmith.ir.expression import ExpressionError
from curvesmith.spec.document import FROBENIUS, Document, parse_value
from curvesmith.spec.limits import MAX_BINARY_DEGREE, MAX_DEGREE_UNDER_A_CURVE, MAX_EXTENSION_DEGREE, MAX_PRIME_BITS

RESERVED_NAMES = ("x", "y", FROBENIUS)


def read_field(document: Document, integers: Mapping[str, int]) -> FiniteField:
    """`integers` are the constants that the field's expressions may use."""
    section = document.spec.field
    if section.prime is None:
        return _binary_field(document, section.polynomial or "", section.extension)
    with document.blaming("field", "prime"):
        prime = checked_prime(integer_value(parse_value(section.prime, document.spec.constants), integers))
    if section.extension is None:
        return FiniteField(prime)
    most = MAX_DEGREE_UNDER_A_CURVE if document.spec.curve else MAX_EXTENSION_DEGREE
    with document.blaming("field", "extension"):
        modulus, variable = _polynomial(section.extension, prime, {**integers, "p": prime}, most)
        if len(modulus) == len(PRIME_FIELD_MODULUS):
            raise ExpressionError(f"expected a polynomial of a degree from 2 to {most}")
        _check_irreducible(modulus, prime)
    return FiniteField(prime, modulus, variable)


def checked_prime(prime: int) -> int:
    if prime.bit_length() > MAX_PRIME_BITS:
        raise ExpressionError(f"a prime of {prime.bit_length()} bits passes the limit of {MAX_PRIME_BITS}")
    if not is_prime(prime):
        raise ExpressionError(f"the value read, {notation.integer(prime)}, is not prime")
    if prime <= 3:
        raise ExpressionError("the prime must be at least 5; for GF(2^m), give `polynomial` instead")
    return prime


def binary_polynomial(text: str) -> tuple[int, str]:
    """As bits, with its variable."""
    coefficients, variable = _polynomial(text, 2, {}, MAX_BINARY_DEGREE)
    _check_irreducible(coefficients, 2)
    if sum(coefficients) not in (3, 5):
        raise ExpressionError(f"expected a trinomial or a pentanomial, but this has {sum(coefficients)} terms")
    return sum(bit << i for i, bit in enumerate(coefficients)), variable


def _binary_field(document: Document, text: str, extension: str | None) -> BinaryField:
    with document.blaming("field", "polynomial"):
        polynomial, variable = binary_polynomial(text)
    if extension is None:
        return BinaryField(2, PRIME_FIELD_MODULUS, "", polynomial, variable)
    with document.blaming("field", "extension"):
        modulus, generator = _polynomial(extension, 2, {}, len(TOWER_MODULUS) - 1)
        if modulus != TOWER_MODULUS or generator == variable:
            raise ExpressionError("the extension of a binary field is u^2 + u + 1, in a variable of its own")
        if (degree := polynomial.bit_length() - 1) % 2 == 0:
            raise ExpressionError(f"u^2 + u + 1 is reducible over GF(2^{degree}): the degree must be odd")
    return BinaryField(2, modulus, generator, polynomial, variable)


def _polynomial(text: str, prime: int, integers: Mapping[str, int], most: int) -> tuple[tuple[int, ...], str]:
    """The monic polynomial's coefficients, lowest degree first, and its variable."""
    unnumbered = re.sub(r"0[xX][0-9a-fA-F_]+|[0-9a-fA-F]{8,}", "", text)
    variables = set(re.findall(r"[A-Za-z][A-Za-z0-9_]*", unnumbered)).difference(integers)
    if len(variables) != 1:
        raise ExpressionError("expected a polynomial in one variable, such as i^2 + 1 or z^127 + z^63 + 1")
    (variable,) = variables
    base = FiniteField(prime)
    names = {name: Rational.constant(base, base(value)) for name, value in integers.items()}
    tree = parse_value(text, [variable, *names])
    names[variable] = Rational.variable(base)
    try:
        value = ring_value(
            tree, lambda n: Rational.constant(base, base(n)), names, integers, budget=Budget(prime.bit_length())
        )
    except DegreeError as error:
        raise ExpressionError(f"degree {error.degree} passes the limit of {most}") from None
    if (degree := value.numerator.degree()) > most:
        raise ExpressionError(f"degree {degree} passes the limit of {most}")
    if value.denominator.degree() > 0 or value.numerator.degree() < 1:
        raise ExpressionError(f"expected a polynomial in {variable}")
    if variable in RESERVED_NAMES:
        if prime > 2:
            raise ExpressionError(f"`{variable}` has its own meaning in maps; use a name such as i or w")
        variable = "z"  # The standards write binary polynomials in x, and their elements in hexadecimal.
    return tuple(base.rank(c) for c in value.numerator.monic().coeffs()), variable


def _check_irreducible(coefficients: tuple[int, ...], prime: int) -> None:
    if not is_irreducible(coefficients, prime):
        raise ExpressionError("the polynomial is reducible, so it defines no field")
