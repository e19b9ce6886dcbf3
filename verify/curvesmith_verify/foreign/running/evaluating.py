"""Evaluates a graph on many inputs quickly. Nothing is concluded from this alone."""

from collections.abc import Callable, Sequence
from functools import partial

from curvesmith_verify.foreign.running.graph import Graph, Term
from curvesmith_verify.linked.operations import PURE, Op, compute

_PYTHON = {
    Op.CONSTANT: "{n}",
    Op.ADD: "{0} + {1} & {mask}",
    Op.SUB: "{0} - {1} & {mask}",
    Op.MUL: "{0} * {1} & {mask}",
    Op.AND: "{0} & {1}",
    Op.OR: "{0} | {1}",
    Op.XOR: "{0} ^ {1}",
    Op.EQUAL: "+({0} == {1})",
    Op.BELOW: "+({0} < {1})",
    Op.SELECT: "{1} if {0} else {2}",
    Op.EXTRACT: "{0} >> {n} & {mask}",
    Op.CONCAT: "{0} | {1} << {n}",
}


def evaluator(graph: Graph, leaves: Sequence[Term], roots: Sequence[Term]) -> Callable[[Sequence[int]], list[int]]:
    """Other leaves are 0. The Python that this writes holds nothing of the routine but numbers."""
    needed, places = graph.needed_bits(roots), {term: i for i, term in enumerate(leaves)}
    lines, scope, names = ["def run(x):"], dict[str, object](), dict[Term, str]()
    for term in needed:
        op, bits, operands, number, _, _ = graph.steps[term]
        given = [names.get(each, "0") for each in operands]
        if op not in PURE or op is Op.CONSTANT:
            names[term] = f"x[{places[term]}]" if term in places else hex(number)
        elif op is Op.CONCAT and given[1] in ("0", "0x0"):
            names[term] = given[0]
        elif op in _PYTHON:
            names[term] = f"t{term}"
            lines.append(f" t{term} = " + _PYTHON[op].format(*given, n=number, mask=hex((1 << bits) - 1)))
        else:
            names[term], scope[f"f{term}"] = f"t{term}", partial(compute, op, bits, number)
            lines.append(f" t{term} = f{term}({', '.join(given)})")
    exec("\n".join([*lines, f" return [{', '.join(names[each] for each in roots)}]"]), scope)
    return scope["run"]  # type: ignore[return-value]
