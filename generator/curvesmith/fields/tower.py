"""Extension fields, lowered to forms over the prime field."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from operator import add
from typing import Protocol

from curvesmith.derive.field import FiniteField, Fq
from curvesmith.fields.representation import Form
from curvesmith.ir.expression import Apply, Expression, Integer, Name
from curvesmith.ir.polynomial import total

Forms = tuple[Form, ...]
"""An element's coefficients, lowest degree first."""


class Coefficients(Protocol):
    """What a tower needs of its base field. `Arithmetic` explains each."""

    base_modulus: int
    small_max: int

    def constant(self, value: int) -> Form: ...
    def multiply(self, f: Form, g: Form) -> Form: ...
    def factor(self, form: Form) -> Form: ...
    def lone_factor(self, form: Form) -> Form: ...


class AnyTower(Protocol):
    @property
    def base(self) -> Coefficients: ...
    def multiply(self, a: Forms, b: Forms) -> Forms: ...
    def square(self, a: Forms) -> Forms: ...
    def frobenius(self, a: Forms) -> Forms: ...
    def norm(self, a: Forms) -> Form: ...


@dataclass(frozen=True)
class PrimeTower:
    base: Coefficients

    def multiply(self, a: Forms, b: Forms) -> Forms:
        return (self.base.multiply(a[0], b[0]),)

    def square(self, a: Forms) -> Forms:
        return self.multiply(a, a)

    def frobenius(self, a: Forms) -> Forms:
        return a

    def norm(self, a: Forms) -> Form:
        return a[0]


@dataclass(frozen=True)
class QuadraticTower:
    """F_p[i] with i^2 = beta + gamma i."""

    base: Coefficients
    beta: Form
    gamma: Form
    karatsuba: bool

    def multiply(self, a: Forms, b: Forms) -> Forms:
        times = self.base.multiply
        low, high = times(a[0], b[0]), times(a[1], b[1])
        if self.karatsuba and all(part.degree > 0 for part in (*a, *b)):
            # Summing the parts as the products above saw them avoids working any of them out twice.
            a, b = (tuple(map(self.base.factor, each)) for each in (a, b))
            cross = times(a[0] + a[1], b[0] + b[1]) - low - high
        else:
            cross = times(a[0], b[1]) + times(a[1], b[0])
        return low + times(high, self.beta), cross + times(high, self.gamma)

    def square(self, a: Forms) -> Forms:
        """Two products: a0^2 + beta a1^2 = (a0 + a1)(a0 + beta a1) - (1 + beta) a0 a1."""
        is_cheap = not self.gamma and abs(self.beta.constant_term) <= self.base.small_max
        if not is_cheap or any(part.degree == 0 for part in a):
            return self.multiply(a, a)
        times = self.base.multiply
        a0, a1 = map(self.base.factor, a)
        cross = times(a0, a1)
        return times(self.base.lone_factor(a0 + a1), a0 + times(a1, self.beta)) - times(cross, self.beta + 1), cross * 2

    def frobenius(self, a: Forms) -> Forms:
        """The conjugate of i is gamma - i."""
        return a[0] + self.base.multiply(a[1], self.gamma), -a[1]

    def norm(self, a: Forms) -> Form:
        times = self.base.multiply
        return times(a[0], self.frobenius(a)[0]) - times(times(a[1], a[1]), self.beta)


@dataclass(frozen=True)
class PolynomialTower:
    """F_p[w] modulo any irreducible polynomial. For w^n - c, what is done below with constants comes to scalings."""

    base: Coefficients
    field: FiniteField
    karatsuba: bool

    def multiply(self, a: Forms, b: Forms) -> Forms:
        if self.karatsuba and all(part.degree > 0 for part in (*a, *b)):
            wide = self._karatsuba(*(tuple(map(self.base.factor, each)) for each in (a, b)))
        else:
            wide = self._schoolbook(a, b)
        return self._mapped(wide, [self.field(0, 1) ** i for i in range(len(wide))])

    def square(self, a: Forms) -> Forms:
        return self.multiply(a, a)

    def frobenius(self, a: Forms, times: int = 1) -> Forms:
        return self._mapped(a, [self.field(0, 1).frobenius(times) ** i for i in range(len(a))])

    def norm(self, a: Forms) -> Form:
        """In an even degree, down to the subfield of half that degree first."""
        degree = len(a)
        if degree % 2 == 0:
            degree //= 2
            a = self._factors(self.multiply(a, self.frobenius(a, degree)))
        result = a
        for times in range(1, degree):
            result = self.multiply(self._factors(result) if times > 1 else result, self.frobenius(a, times))
        return result[0]

    def _factors(self, a: Forms) -> Forms:
        return tuple(self.base.factor(part) if part.degree > 0 else part for part in a)

    def trace(self, a: Forms) -> Form:
        return self._mapped(a, [self.field(int((self.field(0, 1) ** i).trace())) for i in range(len(a))])[0]

    def _mapped(self, parts: Forms, images: list[Fq]) -> Forms:
        """The sum of each part times its element."""
        columns = zip(*map(self.field.coefficients, images), strict=True)
        return tuple(
            total(self.base.multiply(part, self.base.constant(c)) for part, c in zip(parts, column, strict=True))
            for column in columns
        )

    def _schoolbook(self, a: Forms, b: Forms) -> Forms:
        wide = [Form()] * (len(a) + len(b) - 1)
        for (i, s), (j, t) in product(enumerate(a), enumerate(b)):
            wide[i + j] += self.base.multiply(s, t)
        return tuple(wide)

    def _karatsuba(self, a: Forms, b: Forms) -> Forms:
        half, is_odd = divmod(len(a), 2)
        if is_odd:
            return self._schoolbook(a, b)
        low, high = self._karatsuba(a[:half], b[:half]), self._karatsuba(a[half:], b[half:])
        sums = self._karatsuba(*(tuple(map(add, each[:half], each[half:])) for each in (a, b)))
        wide = [*low, Form(), *high]
        for i, whole in enumerate(sums):
            wide[half + i] += whole - low[i] - high[i]
        return tuple(wide)


Tower = PrimeTower | QuadraticTower | PolynomialTower


def tower_over(base: Coefficients, modulus: tuple[int, ...], karatsuba: bool) -> Tower:
    if len(modulus) == 2:
        return PrimeTower(base)
    if len(modulus) == 3:
        return QuadraticTower(base, base.constant(-modulus[0]), base.constant(-modulus[1]), karatsuba)
    return PolynomialTower(base, FiniteField(base.base_modulus, modulus), karatsuba)


def evaluate(
    tower: AnyTower,
    degree: int,
    expression: Expression,
    names: Mapping[str, Forms],
    of_part: Callable[[Expression], Forms] | None = None,
) -> Forms:
    """Of the arithmetic in a formula. `of_part` takes its place for the operands."""
    zeros, of_part = [Form()] * (degree - 1), of_part or partial(evaluate, tower, degree, names=names)
    match expression:
        case Integer(value):
            return tower.base.constant(value), *zeros
        case Name(name):
            return names[name]
        case Apply("^", (a, Integer(2))):
            return tower.square(of_part(a))
        case Apply(function, arguments):
            operands = [*map(of_part, arguments)]
    match function, operands:
        case "+", [x, y]:
            return tuple(s + t for s, t in zip(x, y, strict=True))
        case "-", [x, y]:
            return tuple(s - t for s, t in zip(x, y, strict=True))
        case "neg", [x]:
            return tuple(-s for s in x)
        case "*", [x, y]:
            return tower.multiply(x, y)
        case "frob", [x]:
            return tower.frobenius(x)
        case "norm", [x]:
            return tower.norm(x), *zeros
        case "tr", [x] if isinstance(tower, PolynomialTower):
            return tower.trace(x), *zeros
    raise ValueError(f"`{function}` cannot stand here")
