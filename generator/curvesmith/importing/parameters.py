"""A curve as a file states it, whatever the format, and the fields that it may be over."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from curvesmith import notation
from curvesmith.derive.field import is_prime
from curvesmith.errors import InputError
from curvesmith.spec.limits import MAX_PRIME_BITS

Coefficients = tuple[int, ...]  # lowest degree first


@dataclass(frozen=True)
class Parameters:
    prime: int
    model: str
    coefficients: dict[str, Coefficients]
    order: int | None
    cofactor: int | None
    generator: tuple[Coefficients, Coefficients] | None
    extension: Coefficients | None = None
    edwards_c: Coefficients | None = None  # of x^2 + y^2 = c^2*(1 + d*x^2*y^2), unless it is 1
    description: str = ""
    polynomial: int | None = None  # of a binary field, where the prime is 2 and a coefficient is a polynomial in z
    oid: str = ""  # as the file has it, which may be malformed


@contextmanager
def within(place: str) -> Iterator[None]:
    """Puts a file's or a curve's name before the message of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def checked_prime(prime: int) -> int:
    """The readers compute modulo the prime before `derive` sees it."""
    if prime.bit_length() > MAX_PRIME_BITS:
        raise InputError(f"a prime of {prime.bit_length()} bits passes the limit of {MAX_PRIME_BITS}")
    if not is_prime(prime):
        raise InputError(f"the field's modulus, {notation.integer(prime)}, is not prime")
    if prime < 5:
        raise InputError("the field's prime must be at least 5")
    return prime
