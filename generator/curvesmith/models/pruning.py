"""Leaves out the terms of a formula that a constant of 0 makes vanish, and the lines that only they need."""

from collections.abc import Collection
from dataclasses import replace

from curvesmith.derive.written_map import expression_text
from curvesmith.ir.expression import Apply, Expression, Integer, Name
from curvesmith.ir.formula import Formula, Statement

_ZERO = Integer(0)


def statement_of(target: str, tree: Expression) -> Statement:
    return Statement(target, tree, f"{target} = {expression_text(tree).replace('*', ' * ')}")


def without_zeros(formula: Formula, constants: Collection[str]) -> Formula:
    zeros, outputs, kept = set(constants), formula.outputs(), []
    for line in formula.statements:
        tree = _pruned(line.expression, zeros)
        if tree == _ZERO and line.target not in outputs:
            zeros.add(line.target)
        elif tree == line.expression:
            kept.append(line)
        else:
            kept.append(statement_of(line.target, tree))
    return replace(formula, statements=tuple(kept)).restricted_to(outputs, formula.name, formula.summary)


def _pruned(tree: Expression, zeros: Collection[str]) -> Expression:
    if not isinstance(tree, Apply):
        return _ZERO if isinstance(tree, Name) and tree.text in zeros else tree
    arguments = tuple(_pruned(each, zeros) for each in tree.arguments)
    if _ZERO not in arguments:
        return Apply(tree.function, arguments)
    match tree.function, arguments:
        case "*" | "^" | "neg", _:
            return _ZERO
        case ("+" | "-", (kept, Integer(0))) | ("+", (_, kept)):
            return kept
        case "-", (_, kept):
            return Apply("neg", (kept,))
    return Apply(tree.function, arguments)
