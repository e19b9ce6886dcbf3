"""Finds the widest inputs for which a routine can be proved, and the narrowest results.

It only proposes contracts. Each is then proved like one that a user has stated.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from curvesmith_verify.foreign.bits import BinaryProof
from curvesmith_verify.foreign.contract import Contract, Elements, Layout
from curvesmith_verify.foreign.files.loading import Source
from curvesmith_verify.foreign.integers.bounds import GOAL, TRIAL
from curvesmith_verify.foreign.integers.proof import PrimeProof
from curvesmith_verify.foreign.layouts import whatever_fits
from curvesmith_verify.foreign.proof import aliasings, distinct_runs, first_leak, proof_of
from curvesmith_verify.foreign.testing import Tester
from curvesmith_verify.smt.verdict import NotProvedError

_TRIALS = 300
_WORK = 8_000_000  # after which no wider bound is tried
_SIGNIFICANT_BITS = 4  # of a limb's bound


@dataclass(frozen=True)
class Findings:
    contracts: list[Contract]  # the narrowest first
    leak: str | None

    @property
    def closed(self) -> Contract | None:
        """The widest whose results are valid inputs."""
        return next((each for each in reversed(self.contracts) if each.feeds_back), None)


class Widening:
    def __init__(self, source: Source, narrowest: Contract, outputs: Elements | None) -> None:
        """If there are `outputs`, every result has to be among them."""
        self._source, self._narrowest, self._required = source, narrowest, outputs
        self._runs = [run for run, _ in distinct_runs(source, narrowest, next(aliasings(narrowest)))]
        self._testers = [*map(Tester, self._runs)]
        self._found: dict[Elements, Contract | None] = {}
        self._work = 0

    def findings(self, may_widen: bool) -> Findings:
        start, leak = self._narrowest, first_leak(self._source, self._narrowest)
        if not (first := self._attempt(start.inputs)):
            return Findings([replace(start, outputs=self._required or start.outputs)], leak)
        ladder = [each for each in self._ladder(start.inputs.layout) if start.inputs.are_among(each) and may_widen]
        ladder = ladder[: bisect_left(ladder, True, key=lambda each: not self._seems_right(self._with(each)))]
        contracts = [first, *self._widest(ladder)]
        if not any(each.feeds_back for each in contracts):
            covering = [each for each in ladder if first.outputs.are_among(each)]
            contracts[1:1] = islice((x for x in map(self._attempt, covering[:3]) if x and x.feeds_back), 1)
        if not any(each.feeds_back for each in contracts) and self._is_meant_to_reduce(first):
            return Findings([replace(first, outputs=start.inputs)], leak)
        needed = [x for x, y in pairwise(contracts) if self._adds_to(x, y)]
        return Findings([*needed, contracts[-1]], leak)

    def _adds_to(self, narrow: Contract, wide: Contract) -> bool:
        is_reduced = narrow.outputs.most is not None and not wide.outputs.are_among(narrow.outputs)
        return is_reduced or (narrow.feeds_back and not wide.feeds_back)

    def _is_meant_to_reduce(self, contract: Contract) -> bool:
        """A result that is below p for random operands, but not for all, and then is no valid input, is a fault."""
        if self._required or contract.outputs.layout != contract.inputs.layout or contract.is_binary:
            return False
        samples, reduced = self._testers[0].samples(contract), replace(contract, outputs=contract.inputs)
        usual = (samples.named(samples.uniform(), samples.uniform()) for _ in range(_TRIALS))
        return contract.inputs.layout.is_saturated and not self._testers[0].first_fault(reduced, usual)

    def _widest(self, ladder: Sequence[Elements]) -> list[Contract]:
        """Most routines can be proved as far as they seem right, so the top is tried first."""
        low, high, middle, best = 0, len(ladder), len(ladder) - 1, []
        while low < high and self._work < _WORK:
            if found := self._attempt(ladder[middle]):
                low, best = middle + 1, [found]
            else:
                high = middle
            middle = (low + high) // 2
        return best

    def _with(self, inputs: Elements) -> Contract:
        return replace(self._narrowest, inputs=inputs, outputs=self._required or self._narrowest.outputs)

    def _seems_right(self, contract: Contract) -> bool:
        return not any(x.first_fault(contract, islice(x.samples(contract), _TRIALS)) for x in self._testers)

    def _attempt(self, inputs: Elements) -> Contract | None:
        if inputs not in self._found:
            contract = self._with(inputs)
            proofs = [proof_of(each, contract) for each in self._runs] if self._seems_right(contract) else []
            try:
                for each in proofs:
                    each.prove_congruence()
                self._found[inputs] = self._with_narrowest_outputs(contract, proofs) if proofs else None
            except NotProvedError:
                self._found[inputs] = None
            self._work += sum(each.system.work for each in proofs if isinstance(each, PrimeProof))
        return self._found[inputs]

    def _with_narrowest_outputs(self, start: Contract, proofs: Sequence[PrimeProof | BinaryProof]) -> Contract | None:
        layout = start.outputs.layout
        options = [Elements.up_to(layout, self._narrowest.top), *(self._ladder(layout) if layout.is_saturated else ())]
        if not layout.is_saturated:
            bounds = zip(*(each.magnitudes() for each in proofs if isinstance(each, PrimeProof)), strict=True)
            fitting = whatever_fits(layout).maxima[0]
            options.append(Elements(layout, tuple(min(fitting, _rounded_up(max(each))) for each in bounds)))
        options = options[bisect_left(options, True, key=lambda x: self._seems_right(replace(start, outputs=x))) :]
        effort = GOAL if self._required or start.inputs == self._narrowest.inputs else TRIAL
        for outputs in [self._required] if self._required else [*options[:2], *options[2:][-1:]]:
            try:
                for each in proofs:
                    each.prove_bounds(outputs, effort)
                return replace(start, outputs=outputs)
            except NotProvedError:
                continue
        return None

    def _ladder(self, layout: Layout) -> list[Elements]:
        """Ever wider ranges."""
        contract, fitting = self._narrowest, whatever_fits(layout)
        if fitting.most is not None:
            bits = range(self._narrowest.top.bit_length(), fitting.most.bit_length() + 1)
            tops = {(1 << each) - 1 for each in bits}
            tops |= set() if contract.is_binary else {(contract.modulus << each) - 1 for each in range(1, len(bits))}
            start = (
                contract.inputs.most
                if layout == contract.inputs.layout and contract.inputs.most
                else self._narrowest.top
            )
            return [
                Elements.up_to(layout, each)
                for each in sorted(tops)
                if min(start, fitting.most - 1) < each <= fitting.most
            ]
        # The last limb has fewer bits if the modulus leaves it fewer.
        own = (contract.inputs.most or 0).bit_length() - layout.offsets[-1]
        widths = [*layout.widths[:-1], own if 0 < own < layout.widths[-1] else layout.widths[-1]]
        eighths = (x << shift for shift in range(layout.word_bits - min(widths)) for x in range(8, 16))
        listed = (tuple(min(fitting.maxima[0], (x << each >> 3) - 1) for each in widths) for x in eighths)
        return [Elements(layout, each) for each in dict.fromkeys([*listed, fitting.maxima])]


def _rounded_up(maximum: int) -> int:
    return maximum | (1 << max(0, maximum.bit_length() - _SIGNIFICANT_BITS)) - 1
