"""Lazy reduction on vectors. As in the scalar code, a tower is built on polynomials in numbers that exist."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import gcd

from curvesmith.fields.representation import Form
from curvesmith.fields.tower import tower_over
from curvesmith.ir.lanes import FRAME, Kernel
from curvesmith.ir.polynomial import Polynomial
from curvesmith.lanes.arithmetic import MOST_SPAN, LimbArithmetic, Number, span_of
from curvesmith.lanes.builder import Builder
from curvesmith.lanes.limbs import Limbs

_MOST_WIDE_SPAN = 1 << 60  # a reduction adds to it
_KERNEL_ROOM = 4  # times a stored value, for a kernel's operand


@dataclass(frozen=True)
class LaneField:
    """One way to implement a field on vectors."""

    limbs: Limbs
    modulus: tuple[int, ...]
    lanes: int
    karatsuba: bool = False
    is_eager: bool = False  # whether each product is carried at once, so that sums of a few need no carry
    calls_kernels: bool = False  # whether products are calls, which is a little slower and much smaller
    is_frugal: bool = False  # whether each call is of one product, so that there are fewer kernels
    is_paired: bool = False  # whether the two coefficients of an element are in neighbouring lanes of one vector

    @property
    def degree(self) -> int:
        return len(self.modulus) - 1

    @property
    def share(self) -> int:
        """The lanes of one element."""
        return 1 + self.is_paired

    @property
    def operand(self) -> tuple[int, ...]:
        most = self.limbs.operand
        return (*most[:-1], min(most[-1], _KERNEL_ROOM * self.limbs.carried[-1])) if self.calls_kernels else most


class LaneForms:
    def __init__(self, field: LaneField, is_urgent: bool) -> None:
        self.field, self.b, self._is_urgent = field, Builder(field.lanes), is_urgent
        self.f = LimbArithmetic(self.b, field.limbs, is_urgent, field.is_frugal)
        self.base_modulus, self.small_max = field.limbs.prime, field.limbs.small_max
        # Calls cannot share a product.
        self.tower = tower_over(
            self, (0, 1) if field.is_paired else field.modulus, field.karatsuba and not field.calls_kernels
        )
        self._numbers: list[Number] = []
        self._carried: dict[Number, Number] = {}

    def variable(self, x: Number) -> Form:
        if x not in self._numbers:
            self._numbers.append(x)
        return Polynomial.variable(self._numbers.index(x))

    def constant(self, value: int) -> Form:
        return Polynomial.constant(value).centred(self.base_modulus)

    def multiply(self, f: Form, g: Form) -> Form:
        f, g = (g, f) if g.degree == 0 else (f, g)
        if f.degree > 0:
            return self.factor(f) * self.factor(g)
        scaled = (g * f).centred(self.base_modulus)
        if self._is_small(scaled):
            return scaled
        (((number,), coefficient),) = self.factor(g).terms
        return Polynomial.variable(number) * self.variable(self.f.constant(coefficient * f.constant_term))

    def factor(self, form: Form) -> Form:
        is_simple = len(form.terms) == form.degree == 1 and form.terms[0][1] ** 2 <= self.small_max
        outside = form.terms[0][1] if is_simple else 1
        inside = Polynomial.variable(form.variables[0]) if is_simple else form
        return self.variable(self.operand(self.value(inside))) * outside

    lone_factor = factor

    def operand(self, x: Number) -> Number:
        """Later sums take this in the place of x, which then needs no registers."""
        if x not in self._carried:
            self._carried[x] = self.f.fitted(x, self.field.operand)
        return self._carried[x]

    def value(self, form: Form) -> Number:
        linear = [(c, self._numbers[number]) for (number,), c in form.of_degree(1).terms]
        terms = [(c, self._carried.get(x, x)) for c, x in linear] + self._products(form.of_degree(2))
        terms += [(1, self.f.constant(form.constant_term))] * bool(form.constant_term)
        total = self.combined(terms)
        return self.f.fitted(total, self.field.limbs.carried) if self.field.is_eager and form.degree == 2 else total

    def combined(self, terms: Sequence[tuple[int, Number]]) -> Number:
        """If the sum could overflow, the terms are carried first, and if need be the partial sums too."""
        f, carried = self.f, self.field.limbs.carried
        if span_of(terms) <= MOST_SPAN:
            return f.linear(terms)
        total = f.linear([])
        for c, x in terms:
            term = c, f.fitted(x, carried)
            total = f.linear(
                [(1, total if span_of([(1, total), term]) <= MOST_SPAN else f.fitted(total, carried)), term]
            )
        return total

    def _products(self, form: Form) -> list[tuple[int, Number]]:
        """Their common coefficient waits until they are reduced."""
        if not form:
            return []
        if self.field.is_frugal and len(form.terms) > 1:
            return [each for term in form.terms for each in self._products(Polynomial((term,)))]
        common = gcd(*(c for _, c in form.terms)) * (1 if any(c > 0 for _, c in form.terms) else -1)
        order = [*dict.fromkeys(number for monomial, _ in form.terms for number in monomial)]
        shape = Polynomial.of((tuple(sorted(map(order.index, x))), c // common) for x, c in form.terms)
        operands = [self._numbers[each] for each in order]
        if not self.field.calls_kernels:
            return [(common * c, x) for c, x in _sum_of_products(self.f, shape, operands, self.field.karatsuba)]
        kernel, results = _kernel(self.field, self._is_urgent, shape)
        return [(common, tuple(self.b.call(kernel, [limb for x in operands for limb in x], results)))]

    def _is_small(self, form: Form) -> bool:
        return all(abs(c) <= self.small_max for monomial, c in form.terms if monomial)


def _sum_of_products(
    f: LimbArithmetic, shape: Polynomial, operands: Sequence[Number], shares: bool
) -> list[tuple[int, Number]]:
    """Products with one coefficient go into the same columns, unless another sum `shares` them."""
    groups: dict[object, tuple[int, list[tuple[Number, Number]]]] = {}
    for (i, j), c in shape.terms:
        groups.setdefault((c, i, j) if shares else c, (c, []))[1].append((operands[i], operands[j]))
    wide = [(c, f.wide_product(pairs)) for c, pairs in groups.values()]
    if span_of(wide) <= _MOST_WIDE_SPAN:
        return [(1, f.reduced(f.linear(wide)))]
    return [(c, f.reduced(x)) for c, x in wide]


@cache
def _kernel(field: LaneField, is_urgent: bool, shape: Polynomial) -> tuple[Kernel, Number]:
    forms, count = LaneForms(field, is_urgent), field.limbs.count
    b = forms.b
    operands = [
        tuple(b.load(FRAME, (i * count + j) * b.lanes, [most] * b.lanes) for j, most in enumerate(field.operand))
        for i in shape.variables
    ]
    result = forms.f.positive(forms.combined(_sum_of_products(forms.f, shape, operands, False)))
    for j, limb in enumerate(result):
        b.store(FRAME, j * b.lanes, limb)
    name = "square" if shape.terms == (((0, 0), 1),) else "product" if len(shape.terms) == 1 else "products"
    text = " + ".join(f"{f'{c} ' * (c != 1)}x{i} x{j}" for (i, j), c in shape.terms)
    return Kernel(name, f"x0 = {text}, reduced.", b.lanes, b.finish(is_urgent)), result
