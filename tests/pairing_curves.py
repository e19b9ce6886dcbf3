"""Specs of BN and BLS12 curves from random parameters. Nothing here comes from the generator."""

from itertools import count
from random import Random

from flint import fmpz

from curvesmith_verify.reference.field import Field
from curvesmith_verify.reference.models import make_group


def numbers_of(family, x):
    """The prime, the order and the cofactor. The first is 0 if it is not whole."""
    if family == "BN":
        order = 36 * x**4 + 36 * x**3 + 18 * x**2 + 6 * x + 1
        return order + 6 * x**2, order, 1
    order, (cofactor, rest) = x**4 - x**2 + 1, divmod((x - 1) ** 2, 3)
    return (cofactor * order + x) * (not rest), order, cofactor


def random_parameter(family, bits, sign, prime_mod_4, seed):
    """For a prime of about that many bits."""
    rng, size = Random(seed), (bits - 5) // 4 if family == "BN" else (bits + 2) // 6
    while True:
        x = sign * rng.randrange(7 << size - 3, 9 << size - 3)
        prime, order, _ = numbers_of(family, x)
        if prime % 4 == prime_mod_4 and fmpz(prime).is_probable_prime() and fmpz(order).is_probable_prime():
            return x


def pairing_spec(family, x, more="pairing: auto\n"):
    prime, order, cofactor = numbers_of(family, x)
    field, rng = Field(prime, (0, 1)), Random(x)

    def has_that_order(b):
        curve = make_group("weierstrass", {"a": field(0), "b": field(b)})
        return all(curve.multiply(order * cofactor, curve.random_point(rng)) is None for _ in range(8))

    curve = f"model: weierstrass, a: 0, b: {next(filter(has_that_order, count(1)))}"
    curve += f", order: {order:#x}, cofactor: {cofactor:#x}"
    return f"field: {{prime: {prime:#x}}}\ncurve: {{{curve}}}\ninsecure: true\n{more}"


_TOY = "pairing: auto\nfeatures: [bls]\nbase_table: 0\nwide_table: 2 KB\n"
TOYS = {
    family: pairing_spec(family, random_parameter(family, 62, sign, prime_mod_4, 1), _TOY)
    for family, sign, prime_mod_4 in (("BLS12", -1, 3), ("BN", 1, 1))
}
