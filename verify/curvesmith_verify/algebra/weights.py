"""How a formula's result scales with its operands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.group import Group, GroupFacts
from curvesmith_verify.algebra.outputs import calls
from curvesmith_verify.algebra.ring import Function
from curvesmith_verify.smt.verdict import NotProvedError


class _MixedError(Exception):
    pass


@dataclass(frozen=True)
class _Weight:
    """The power of each conjugate of a factor by which a value is scaled. None for the constant 0."""

    powers: tuple[int, ...] | None

    def __add__(self, other: "_Weight") -> "_Weight":
        if None not in (self.powers, other.powers) and self != other:
            raise _MixedError
        return other if self.powers is None else self

    __sub__ = __truediv__ = __add__

    def __mul__(self, other: "_Weight") -> "_Weight":
        return _Weight(self.powers and other.powers and tuple(map(int.__add__, self.powers, other.powers)))

    def __neg__(self) -> "_Weight":
        return self

    def conjugate(self) -> "_Weight":
        return _Weight(self.powers and (self.powers[-1], *self.powers[:-1]))

    def is_zero(self) -> bool:
        return False


_Weights = Callable[[int], Sequence[int]]
"""Those of each operand's members."""
_FREE = (*(f"{x}{i}" for i in (1, 2, 3) for x in "stz"), "f", "g", "a", "b", "c", "d")


def _results(facts: GroupFacts, name: str, weights: _Weights) -> list[Sequence[_Weight]]:
    """For each value of the flags, its first output's members."""
    try:
        return [*_line_by_line(facts, name, weights)]
    except _MixedError:  # A line such as (X + Z)^2 - XX - ZZ has terms that cancel.
        if any(calls(line.expression, "frob") for line in facts.formulas[name].statements):
            raise
        return [*_expanded(facts, name, weights)]


def _expanded(facts: GroupFacts, name: str, weights: _Weights) -> Iterator[Sequence[_Weight]]:
    group, inputs = Group(facts, is_generic=False), [x for x in facts.formulas[name].parameters if not x.is_output]
    free = iter(_FREE)
    names = [{member: next(free) for member in each.members} for each in inputs]
    powers = {x: y for i, each in enumerate(names) for x, y in zip(each.values(), weights(i), strict=False)}

    def weight(value: Function) -> _Weight:
        if len(found := value.weighted_degrees(powers)) > 1:
            raise _MixedError
        return _Weight((found.pop(), *[0] * (len(facts.field.modulus) - 2)) if found else None)

    if any(not each.members and each.type != "flag" for each in inputs):
        raise _MixedError
    evaluator = Evaluator(group.formulas, group.constants, group.integer, lambda tested: not weight(tested).powers)
    for flags in map(iter, product((False, True), repeat=sum(each.type == "flag" for each in inputs))):
        members = ({member: group.ring.variable(x) for member, x in each.items()} for each in names)
        outputs = evaluator.each_output(name, *(each or next(flags) for each in members))
        yield [*map(weight, outputs[0].values())] if outputs else ()


def _line_by_line(facts: GroupFacts, name: str, weights: _Weights) -> Iterator[Sequence[_Weight]]:
    formula, degree = facts.formulas[name], len(facts.field.modulus) - 1

    def weight(power: int) -> _Weight:
        return _Weight((power, *[0] * (degree - 1)))

    constants = {x: weight(0) if any(y) else _Weight(None) for x, y in facts.field.constants.items()}
    evaluator = Evaluator({name: formula}, constants, lambda value: weight(0) if value else _Weight(None))
    inputs = [each for each in formula.parameters if not each.is_output]
    for flags in map(iter, product((False, True), repeat=sum(each.type == "flag" for each in inputs))):
        members = (dict(zip(x.members, map(weight, weights(i)), strict=False)) for i, x in enumerate(inputs))
        outputs = evaluator.each_output(name, *(each or next(flags) for each in members))
        yield [*outputs[0].values()] if outputs else ()


def frame_conjugations(facts: GroupFacts, name: str) -> int | None:
    """From Jacobian operands in one frame, its result is in that frame, conjugated this often. None if in none."""
    try:
        found = {_conjugations(*each) if each else 0 for each in _results(facts, name, lambda _: (2, 3, 0))}
    except (_MixedError, NotProvedError):
        return None
    return found.pop() if len(found) == 1 else None


def _conjugations(x: _Weight, y: _Weight, z: _Weight | None = None) -> int | None:
    if not x.powers or not (scale := z.powers if z else (0,) * len(x.powers)):
        return None
    for count in range(len(scale)):
        whole = _Weight(tuple(each + (i == count) for i, each in enumerate(scale)))
        if (x, y) == (whole * whole, whole * whole * whole):
            return count
    return None


def homogeneous_degrees(facts: GroupFacts, name: str, operand: int) -> tuple[int, ...] | None:
    """Scaling that operand scales the result, by these powers of the factor's conjugates. None if that is not so."""
    weights = (2, 3, 1) if facts.coordinates == "jacobian" else (1,) * 4
    try:
        results = _results(facts, name, lambda index: [each * (index == operand) for each in weights])
    except (_MixedError, NotProvedError):
        return None
    degrees = results[0][-1].powers
    wanted = [_Weight(degrees and tuple(weight * each for each in degrees)) for weight in weights]
    return degrees if degrees and any(degrees) and all(each == wanted[: len(each)] for each in results) else None
