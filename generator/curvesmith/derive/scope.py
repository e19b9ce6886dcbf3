"""The field of a spec, and the names that its expressions can use."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter

from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.budget import Budget, TooMuchWorkError
from curvesmith.derive.field import Fq
from curvesmith.derive.stated_field import RESERVED_NAMES, read_field
from curvesmith.derive.values import integer_value, ring_value
from curvesmith.ir.expression import Apply, Expression, ExpressionError, Integer, Name, names_in
from curvesmith.spec.document import ROOT, Document, parse_value

_IDENTIFIER = r"[A-Za-z_][A-Za-z0-9_]*"
_PRODUCTS_FOR_A_BIT_OF_A_ROOT = 4


class Scope:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.integers: dict[str, int] = {}
        self.elements: dict[str, Fq] = {}
        self.budget = Budget()
        self.field = read_field(document, self._early_integers())
        self.budget.element_bits = self.field.size.bit_length()
        if isinstance(self.field, BinaryField):
            self.elements[self.field.base_variable] = self.field(2)
        else:
            self.integers["p"], self.elements["p"] = self.field.prime, self.field(0)
        if self.field.variable:
            self.elements[self.field.variable] = self.field(0, 1)
        self._define_constants()

    def integer(self, text: str, *path: str | int) -> int:
        with self.document.blaming(*path):
            return integer_value(parse_value(text, self.elements), self.integers, self.budget)

    def element(self, text: str, *path: str | int) -> Fq:
        with self.document.blaming(*path):
            return self._evaluate(parse_value(text, self.elements))

    def _evaluate(self, tree: Expression) -> Fq:
        plain = self.without_roots(tree)
        return ring_value(plain, self.field, self.elements, self.integers, self.field.conjugate, self.budget)

    def without_roots(self, tree: Expression) -> Expression:
        """Each is replaced by its value. One in an exponent stays, and is refused there as no integer."""
        if not isinstance(tree, Apply):
            return tree
        first, *others = tree.arguments
        if tree.function != ROOT:
            rest = others if tree.function == "^" else map(self.without_roots, others)
            return Apply(tree.function, (self.without_roots(first), *rest))
        if others or not self.elements.keys() >= {*names_in(first)}:
            raise ExpressionError(f"{ROOT} takes one argument, which has no x or y in it")
        self.budget.spend_on_products(_PRODUCTS_FOR_A_BIT_OF_A_ROOT * self.budget.element_bits)
        if (root := self.field.sqrt(square := self._evaluate(first))) is None:
            raise ExpressionError(f"{self.field.text(square)[:80]} has no square root in this field")
        *lower, top = map(Integer, self.field.coefficients(root))
        total: Expression = top
        for each in reversed(lower):
            total = Apply("+", (Apply("*", (total, Name(self.field.variable))), each))
        return total

    def _early_integers(self) -> dict[str, int]:
        """The constants that the field may use, and that are plain integers. Faults in any are reported later."""
        constants, section = self.document.spec.constants, self.document.spec.field
        trees: dict[str, Expression] = {}
        waiting = [name for name in constants if name in f"{section.prime} {section.extension}"]
        seen = set(waiting)
        while waiting:
            with self._if_an_integer(name := waiting.pop()):
                trees[name] = parse_value(constants[name], constants)
                waiting += set(names_in(trees[name])) - seen
                seen.update(waiting)
        known: dict[str, int] = {}
        for name in self._in_order(trees):
            with self._if_an_integer(name):
                known[name] = integer_value(trees[name], known, self.budget)
        return known

    def _define_constants(self) -> None:
        constants = self.document.spec.constants
        trees: dict[str, Expression] = {}
        for name, text in constants.items():
            with self.document.blaming("constants", name):
                if not re.fullmatch(_IDENTIFIER, name):
                    raise ExpressionError("a name is made of letters, digits and _, and starts with a letter")
                if name in (*RESERVED_NAMES, *self.elements):
                    raise ExpressionError("this name already has a meaning; choose another")
                trees[name] = parse_value(text, {*self.elements, *constants})
        for name in self._in_order(trees):
            with self.document.blaming("constants", name):
                self.elements[name] = self._evaluate(trees[name])
            with self._if_an_integer(name):
                self.integers[name] = integer_value(trees[name], self.integers, self.budget)

    def _in_order(self, trees: Mapping[str, Expression]) -> list[str]:
        """Each constant after those that it uses."""
        uses = {name: [each for each in names_in(tree) if each in trees] for name, tree in trees.items()}
        try:
            return list(TopologicalSorter(uses).static_order())
        except CycleError as cycle:
            names = cycle.args[1]
            problem = f"defined in terms of itself: {' -> '.join(names[:6])}"
            raise self.document.error(problem, "constants", names[0]) from None

    @contextmanager
    def _if_an_integer(self, name: str) -> Iterator[None]:
        """Passes over a constant that is a field element only: an exponent that names it gets its own message."""
        try:
            yield
        except TooMuchWorkError as error:
            raise self.document.error(str(error), "constants", name) from None
        except (ExpressionError, ZeroDivisionError):
            pass
