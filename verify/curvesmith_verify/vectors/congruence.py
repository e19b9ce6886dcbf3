"""Finds the field element that a sum of words is congruent to. This file is trusted.

The sum is rewritten from its last word to its first. Each carry then cancels against the low part that it was split
from, and a multiple of p drops out. What is left are inputs, and products of words. Those are a quadratic form, which
linear algebra writes as products of a few sums of words. Each of these is treated in the same way.
"""

import heapq
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from curvesmith_verify.code.call import unsupported
from curvesmith_verify.vectors.inequalities import is_always_within
from curvesmith_verify.vectors.integers import Integers, Quotient, Sum
from curvesmith_verify.vectors.linear import ONE, Atoms, Form, combination

Words = dict[int, int]
"""Nodes with their coefficients."""
Input = tuple[Form, Mapping[Hashable, int]]
"""An integer that is given: what it is congruent to, and the weight of each of its words."""


@dataclass
class _Expansion:
    constant: int = 0
    rest: Words = field(default_factory=dict)  # inputs, and quotients that did not cancel
    products: dict[tuple[int, int], int] = field(default_factory=dict)


class Congruences:
    def __init__(self, integers: Integers, atoms: Atoms, inputs: list[Input]) -> None:
        self._integers, self._atoms, self._prime, self._inputs = integers, atoms, atoms.prime, inputs
        self._known: dict[frozenset[tuple[int, int]], Form] = {}
        self._exact: dict[int, bool] = {}

    def form_of(self, words: Words) -> Form:
        if (key := frozenset(words.items())) not in self._known:
            expansion, nodes = self._expanded(words, self._prime), self._integers.graph.nodes
            given = {nodes[x].key: c for x, c in expansion.rest.items() if not nodes[x].args}
            self._require_cancelling({x: c for x, c in expansion.rest.items() if nodes[x].args})
            parts = [
                (expansion.constant, {ONE: 1}),
                (1, self._of_products(expansion.products)),
                *self._of_inputs(given),
            ]
            self._known[key] = combination(parts, self._prime)
        return self._known[key]

    def _expanded(self, words: Words, modulus: int) -> _Expansion:
        result, waiting, order = _Expansion(), dict(words), [-each for each in words]
        heapq.heapify(order)
        while order:
            node = -heapq.heappop(order)
            c, meaning = waiting.pop(node) % modulus, self._integers.meanings[node]
            if c and isinstance(meaning, Quotient) and modulus == self._prime and self._is_exact(node, meaning):
                c, meaning = c * pow(2, -meaning.bits, modulus), meaning.dividend
            if c and isinstance(meaning, Sum):
                result.constant = (result.constant + c * meaning.constant) % modulus
                if meaning.product:
                    (s, a), (t, b) = map(self._unscaled, meaning.product)
                    pair = min(a, b), max(a, b)
                    result.products[pair] = (result.products.get(pair, 0) + c * s * t) % modulus
                for each, factor in meaning.terms:
                    if each not in waiting:
                        heapq.heappush(order, -each)
                    waiting[each] = waiting.get(each, 0) + c * factor
            elif c:
                result.rest[node] = (result.rest.get(node, 0) + c) % modulus
        return result

    def _unscaled(self, node: int) -> tuple[int, int]:
        """A word as a multiple of another."""
        meaning = self._integers.meanings[node]
        if isinstance(meaning, Sum) and not (meaning.constant or meaning.product) and len(dict(meaning.terms)) == 1:
            factor, source = self._unscaled(meaning.terms[0][0])
            return factor * sum(c for _, c in meaning.terms), source
        return 1, node

    def _is_exact(self, node: int, quotient: Quotient) -> bool:
        """As in Montgomery's method, whose low bits are dropped because they are 0."""
        if node not in self._exact:
            dividend = quotient.dividend
            low = self._expanded(dict(dividend.terms), 1 << quotient.bits)
            self._exact[node] = not (dividend.product or low.constant or low.rest or any(low.products.values()))
        return self._exact[node]

    def _require_cancelling(self, carries: Words) -> None:
        """Two carries may be equal for a reason that takes inequalities, as in a conditional subtraction of p."""
        p = self._prime
        if carries:
            unit = pow(next(iter(carries.values())), -1, p)
            small = {node: (c * unit + p // 2) % p - p // 2 for node, c in carries.items()}
            if len(small) > 2 or not is_always_within(self._integers, small, 0, 0):
                raise unsupported("a carry or the high half of a product is dropped, or has the wrong weight")

    def _of_inputs(self, given: dict[Hashable, int]) -> list[tuple[int, Form]]:
        parts = []
        for form, weights in self._inputs:
            c = given.get(next(iter(weights)), 0)  # The first weighs 1.
            if any((given.pop(key, 0) - c * weight) % self._prime for key, weight in weights.items()):
                raise unsupported("the words of an input do not have their weights")
            parts.append((c, form))
        if given:
            raise unsupported("it depends on a word that belongs to no input")
        return parts

    def _of_products(self, products: Mapping[tuple[int, int], int]) -> Form:
        """If R is the reduced echelon form of a symmetric M, and G is M at the pivots, then M = R^T G R."""
        p, matrix = self._prime, dict[int, Words]()
        for (a, b), c in products.items():
            for i, j in ((a, b), (b, a)):
                row = matrix.setdefault(i, {})
                row[j] = (row.get(j, 0) + c * pow(2, -1, p)) % p
        basis: dict[int, Words] = {}
        for row in matrix.values():
            if rest := combination([(1, row), *((-row.get(pivot, 0), each) for pivot, each in basis.items())], p):
                new = combination([(pow(rest[pivot := min(rest)], -1, p), rest)], p)
                basis = {x: combination([(1, y), (-y.get(pivot, 0), new)], p) for x, y in basis.items()} | {pivot: new}
        forms = {pivot: self.form_of(each) for pivot, each in basis.items()}
        return self._atoms.sum_of_products((matrix[i].get(j, 0), forms[i], forms[j]) for i in forms for j in forms)
