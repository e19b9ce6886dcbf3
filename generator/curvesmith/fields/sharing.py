"""Lazy arithmetic for long formulas, in which a sum of products stays at double width while other sums need it.

Such a sum W stands in a form as the product of W and the integer 1, which has the right weight and costs nothing.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import partial

from curvesmith.fields.arithmetic import Factors, SaturatedArithmetic
from curvesmith.fields.representation import Form, form_of
from curvesmith.fields.saturated import Saturated
from curvesmith.ir.expression import Apply, Expression, names_in
from curvesmith.ir.field import Value
from curvesmith.ir.formula import Formula
from curvesmith.ir.polynomial import Polynomial
from curvesmith.ir.recorder import Recorder


class SharingArithmetic(SaturatedArithmetic):
    def __init__(self, representation: Saturated, recorder: Recorder) -> None:
        super().__init__(representation, recorder)
        self._unit = recorder.constant(1)

    def gathered(self, form: Form) -> Form:
        """The same, with its products added up."""
        values, products = self.recorder.values, form.of_degree(2)
        if not products:
            return form
        factors = [(c, values[a], values[b]) for (a, b), c in products.terms]

        def total(moved: Callable[[], list[Factors]]) -> Value:
            return self._signed_sum([(c, self._product(a, b)) for c, a, b in moved()], 0, lambda wide: wide)

        wide = self.recorder.cheapest([partial(total, each) for each in self._coefficient_moves(factors)])
        return form - products + form_of(self._unit) * form_of(wide)

    def as_linear(self, form: Form) -> Form:
        """A gathered form as a line's result is recorded: with the element that the integer 1 stands for."""
        unit = Polynomial.constant(pow(self.representation.radix, -1, self.prime))
        return form.of_degree(2).substitute(
            lambda number: unit if number == self._unit.number else Polynomial.variable(number)
        ) + (form - form.of_degree(2))

    def _coefficient_moves(self, products: list[Factors]) -> list[Callable[[], list[Factors]]]:
        if any(self._unit in each[1:] for each in products):
            return [lambda: products]
        return super()._coefficient_moves(products)

    def _product(self, a: Value, b: Value) -> Value:
        return b if a == self._unit else a if b == self._unit else super()._product(a, b)


class Uses:
    """Which parts of a formula are worth keeping at double width."""

    def __init__(self, formula: Formula, constants: Collection[str]) -> None:
        self._constants = constants
        parts = [part for each in formula.statements for part in _parts(each.expression)]
        products = [each for each in parts if self._is_product(each)]
        factors = {name for each in products for name in names_in(each)}
        self.summands = {each.target for each in formula.statements} - factors - formula.outputs()
        """The lines that are only added up."""
        # A product by a constant of an extension reads each coefficient more than once.
        scaled = (
            other
            for each in parts
            if each.function == "*"
            for constant, other in (each.arguments, each.arguments[::-1])
            if self._is_constant(constant) and any(names_in(constant))
        )
        self.shared: set[Expression] = {each for each, count in Counter(products).items() if count > 1} | {*scaled}

    def _is_constant(self, expression: Expression) -> bool:
        return all(name in self._constants for name in names_in(expression))

    def _is_product(self, part: Apply) -> bool:
        is_scaling = part.function == "*" and any(map(self._is_constant, part.arguments))
        return part.function not in ("+", "-", "neg") and not is_scaling


def _parts(expression: Expression) -> Iterator[Apply]:
    if isinstance(expression, Apply):
        yield expression
        for each in expression.arguments:
            yield from _parts(each)
