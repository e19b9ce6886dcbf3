"""Proves one run of a routine over a prime field. This file is trusted."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from curvesmith_verify.foreign.contract import Contract, Elements
from curvesmith_verify.foreign.integers.bounds import GOAL, Effort, is_within, linear
from curvesmith_verify.foreign.integers.congruence import unexplained
from curvesmith_verify.foreign.integers.forms import Form
from curvesmith_verify.foreign.integers.relaxation import Relaxation
from curvesmith_verify.foreign.integers.system import System
from curvesmith_verify.foreign.integers.translation import Translation
from curvesmith_verify.foreign.running.calling import Run
from curvesmith_verify.foreign.running.machine import MOST_INSTRUCTIONS
from curvesmith_verify.foreign.samples import Samples
from curvesmith_verify.smt.verdict import NotProvedError, Status

_SAMPLES = 64


class PrimeProof:
    """A run as constraints on integers. The congruence is known only once `prove_congruence` returns."""

    def __init__(self, run: Run, contract: Contract) -> None:
        self._run, self._contract, self.system = run, contract, System(_SAMPLES)
        self._leaves: dict[int, Form] = {}
        self._operands = self._assume_inputs()

    def prove_congruence(self) -> None:
        contract, run, layout = self._contract, self._run, self._contract.outputs.layout
        with _deep_recursion():
            self._translation = Translation(run.machine, self.system, self._leaves, run.roots)
            hazards = [(self._translation.number(each.index), problem) for each, problem in run.machine.hazards]
            self.limbs = [self._translation.number(each, layout.is_signed) for each in run.outputs]
        for occurs, problem in hazards:
            if not is_within(self.system, occurs, 0, 0, GOAL):
                raise NotProvedError(Status.UNKNOWN, f"{problem}, and the prover cannot rule that path out")
        self.result = _weighted(self.limbs, layout.offsets)
        a, b = self._operands["a"], self._operands.get("b", self._operands["a"])
        wanted = a * b if contract.operation in ("mul", "square") else a
        wanted = {"add": a + b, "sub": a - b, "negate": -a}.get(contract.operation, wanted)
        rest = unexplained(self.system, self.result * (1 << contract.radix_bits) - wanted, contract.modulus)
        if rest.terms:
            raise NotProvedError(Status.UNKNOWN, self._blame(rest))

    def prove_bounds(self, outputs: Elements, effort: Effort = GOAL) -> None:
        describe = self._run.machine.code.describe
        places = [describe(self._run.machine.places[each]) for each in self._run.outputs]
        for index, (limb, (low, high)) in enumerate(zip(self.limbs, outputs.ranges, strict=True)):
            is_implied = outputs.most is not None and low == 0 and high >= outputs.most >> outputs.layout.offsets[index]
            if not is_within(self.system, limb, low, self.system.interval(limb)[1] if is_implied else high, effort):
                problem = f"the prover cannot show that limb {index} of r, from {places[index]}, keeps its bound"
                raise NotProvedError(Status.UNKNOWN, problem)
        if outputs.most is not None and not is_within(self.system, self.result, 0, outputs.most, effort):
            problem = f"the prover cannot show that r, whose top limb is from {places[-1]}, keeps its bound"
            raise NotProvedError(Status.UNKNOWN, problem)

    def magnitudes(self) -> list[int]:
        """Of each limb, a bound that is quick to find."""
        relaxation = Relaxation(self.system, {})
        ends = [[relaxation.lower_bound(linear(x), {}).ceil() for x in (each, -each)] for each in self.limbs]
        return [max(0, -int(min(each))) for each in ends]

    def _assume_inputs(self) -> dict[str, Form]:
        contract, system, words = self._contract, self.system, self._run.inputs
        layout, most = contract.inputs.layout, contract.inputs.most
        samples = [*islice(Samples(contract, words["a"] == words.get("b")), _SAMPLES)]
        limbs, values = {}, {}
        for name, terms in words.items():
            columns = zip(*(layout.limbs(each[name]) for each in samples), strict=True)
            for term, (low, high), column in zip(terms, contract.inputs.ranges, columns, strict=True):
                if term not in self._leaves:
                    self._leaves[term] = Form.atom(system.new(low, high, column)) if high else Form()
            limbs[name] = [self._leaves[each] for each in terms]
            values[name] = _weighted(limbs[name], layout.offsets)
        if most is None or system.interval(values["a"])[1] <= most:
            return values
        if contract.operation in ("mul", "square"):
            # A sum of products is bounded row by row, and as a whole.
            other = contract.operands[-1]
            system.assume(values["a"] * values[other], 0, most * most)
            for whole, rows in dict.fromkeys((("a", other), (other, "a"))):
                for limb in limbs[rows]:
                    system.assume((-values[whole] + most) * limb, 0, most * system.interval(limb)[1])
        for value in dict.fromkeys(values.values()):
            system.assume(value, 0, most)
        return values

    def _blame(self, rest: Form) -> str:
        system, describe = self.system, self._run.machine.code.describe
        inputs = {atom for each in self._leaves.values() for atom in each.atoms}
        divided = (system.in_quotients.get(system.remainders.get(each, each), Form()) for each in rest.atoms)
        sources = (atom for each in divided for atom in each.atoms)
        if opaque := [each for each in (*rest.atoms, *sources) if each in self._translation.opaque]:
            return f"{describe(system.places[opaque[0]])}: the prover has no rule for its result here"
        if not (carries := [each for each in rest.atoms if each not in inputs]):
            return "the result is not the operation's, as a polynomial in the limbs"
        atom = min(carries, key=lambda each: (each in system.selectors, len(set(system.samples[each])), each))
        return f"{describe(system.places[atom])}: a carry is dropped there, and the prover cannot show that it is spare"


def _weighted(limbs: list[Form], offsets: list[int]) -> Form:
    return Form.sum(limb * (1 << offset) for limb, offset in zip(limbs, offsets, strict=True))


@contextmanager
def _deep_recursion() -> Iterator[None]:
    """A chain of sums may be as long as the routine."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(20 * MOST_INSTRUCTIONS)
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)
