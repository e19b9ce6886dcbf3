"""How a formula's result scales with its operands."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.algebra.group import GroupFacts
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


def _results(facts: GroupFacts, name: str, weights: Callable[[int], Sequence[int]]) -> Iterator[Sequence[_Weight]]:
    """For each value of the flags, its first output's members. `weights` gives those of each operand's."""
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
        results = [*_results(facts, name, lambda index: [each * (index == operand) for each in weights])]
    except (_MixedError, NotProvedError):
        return None
    degrees = results[0][-1].powers
    wanted = [_Weight(degrees and tuple(weight * each for each in degrees)) for weight in weights]
    return degrees if degrees and any(degrees) and all(each == wanted[: len(each)] for each in results) else None
