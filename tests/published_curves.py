"""Random curves in the forms that papers use, and PARI's answers on them, from the numbers of the equation alone."""

import pytest

from curvesmith.derive.field import FiniteField, is_irreducible, is_prime
from curvesmith.errors import SpecError
from support import curve_of

KEYS = {
    "short": ("a4", "a6"),
    "cubic": ("a2", "a4", "a6"),
    "long": ("a1", "a2", "a3", "a4", "a6"),
    "edwards": ("c", "d"),
}


def random_extension(rng, bits, degree):
    p = next(n for n in range(rng.randrange(2 ** (bits - 1), 2**bits), 0, -1) if is_prime(n))
    while degree > 1:
        if is_irreducible(modulus := (*(rng.randrange(p) for _ in range(degree)), 1), p):
            return FiniteField(p, modulus, "w")
    return FiniteField(p)


def written(field, model, values):
    lines = ["field:", f"  prime: {field.prime}", *[f"  extension: {field.modulus_text}"] * (field.degree > 1)]
    lines += ["curve:", f"  model: {model}", *(f"  {key}: {field.text(value)}" for key, value in values.items())]
    return "insecure: true\nbase_table: 2 KB\nwide_table: 4 KB\n" + "\n".join(lines) + "\n"


def disguised(rng, field, j):
    """A random twist with this invariant, after x -> x + r and y -> y + s x + t."""
    u, r, s, t = (field.random(rng) for _ in range(4))
    a, b = (field(0), u) if j == 0 else (3 * j * (1728 - j) * u**2, 2 * j * (1728 - j) ** 2 * u**3)
    values = 2 * s, 3 * r - s * s, 2 * t, a + 3 * r * r - 2 * s * t, b + r * a + r**3 - t * t
    return dict(zip(KEYS["long"], values, strict=True))


def random_spec(rng, form, bits, degree, j=None, accept=lambda curve: curve.order > curve.cofactor**3):
    pytest.importorskip("cypari", reason="needs the package cypari")
    while True:
        field = random_extension(rng, bits, degree)
        values = {key: field.random(rng) for key in KEYS[form]} if j is None else disguised(rng, field, j)
        text = written(field, "edwards" if form == "edwards" else "weierstrass", values)
        try:
            if accept(curve_of(text)):
                return text
        except SpecError:
            continue


class PariCurve:
    """Takes and gives uncompressed encodings."""

    def __init__(self, shape):
        self._pari = pari = pytest.importorskip("cypari", reason="needs the package cypari").pari
        pari.allocatemem(1 << 28, silent=True)
        self._field, self._size = shape.field, (shape.field.prime.bit_length() + 7) // 8
        self._variable = (pari.Polrev(list(shape.field.modulus)) * pari.Mod(1, shape.field.prime)).ffgen()
        given = {key: self._element(shape.field.coefficients(value)) for key, value in shape.coefficients.items()}
        self._scale = given.get("c", 1) if "d" in given else None
        if "d" in given:
            a, d = given.get("a", 1), given["d"] * self._scale**4
            self._gap = a - d
            coefficients = [0, 2 * (a + d), 0, self._gap**2, 0]
        else:
            coefficients = [given.get(key, 0) for key in KEYS["long"]] if "a6" in given else [*given.values()]
        self._curve = pari.ellinit(coefficients, self._variable)

    def points(self):
        return int(self._curve.ellcard())

    def has_order(self, encoded, order):
        return len(self._curve.ellmul(self._read(encoded), order)) == 1

    def mul(self, encoded, k):
        x, y = self._curve.ellmul(self._read(encoded), k)
        if self._scale is not None:
            x, y = self._scale * 2 * x / y, self._scale * (x - self._gap) / (x + self._gap)
        numbers = (int(c) for each in (x, y) for c in self._pari("e->e.pol")(each).Vecrev(self._field.degree))
        return b"\x04" + b"".join(each.to_bytes(self._size) for each in numbers)

    def _element(self, coefficients):
        return (
            sum(c * self._variable**i for i, c in enumerate(coefficients) if i) + coefficients[0] + 0 * self._variable
        )

    def _read(self, encoded):
        numbers = [int.from_bytes(encoded[i : i + self._size]) for i in range(1, len(encoded), self._size)]
        x, y = self._element(numbers[: self._field.degree]), self._element(numbers[self._field.degree :])
        if self._scale is not None:
            u = self._gap * (self._scale + y) / (self._scale - y)
            x, y = u, 2 * self._scale * u / x
        assert self._curve.ellisoncurve([x, y])
        return [x, y]
