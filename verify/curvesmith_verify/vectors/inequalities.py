"""Bounds a sum of words where their intervals alone do not, by giving Z3 the operations just before them."""

from collections.abc import Iterator, Mapping

from curvesmith.ir.polynomial import Polynomial, total
from curvesmith_verify.smt import solver
from curvesmith_verify.vectors.graph import Op
from curvesmith_verify.vectors.integers import Integers, Quotient, Sum

_DEPTHS = (16, 32, 64, 128)
_variable = Polynomial.variable


def is_always_within(integers: Integers, words: Mapping[int, int], least: int, most: int) -> bool:
    """Over the reals, but for the words that can only be 0 or 1."""
    ends = [sorted(c * each for each in integers.intervals[node]) for node, c in words.items()]
    if least <= sum(low for low, _ in ends) and sum(high for _, high in ends) <= most:
        return True
    violation = solver.outside(total(_variable(node) * c for node, c in words.items()), least, most)
    return any(solver.is_impossible_over_reals([*_facts(integers, {*words}, depth)], violation) for depth in _DEPTHS)


def _facts(integers: Integers, roots: set[int], depth: int) -> Iterator[str]:
    seen, layer = set[int](), roots
    for distance in range(depth + 1):
        seen |= layer
        below = set[int]()
        for node in sorted(layer):
            low, high = integers.intervals[node]
            yield solver.within(_variable(node), low, high)
            if high == low + 1:
                yield f"(or {solver.is_zero(_variable(node) - low)} {solver.is_zero(_variable(node) - high)})"
            meaning = integers.meanings[node]
            inner, bits = meaning if isinstance(meaning, Quotient) else (meaning, 0)
            if distance < depth and isinstance(inner, Sum) and not inner.product and not _is_wide(integers, node):
                value = total(_variable(each) * c for each, c in inner.terms) + inner.constant
                yield solver.within(value - _variable(node) * (1 << bits), 0, (1 << bits) - 1)
                below |= {each for each, _ in inner.terms}
        layer = below - seen


def _is_wide(integers: Integers, node: int) -> bool:
    """A product, unless one factor is a flag. What lies behind it slows Z3 down, and bounds nothing."""
    op, args, _ = integers.graph.nodes[node]
    return op in (Op.LOW_PRODUCT, Op.HIGH_PRODUCT) and all(integers.intervals[each][1] > 1 for each in args)
