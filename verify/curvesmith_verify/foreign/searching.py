"""Inputs that may show a fault which a proof has run into."""

from collections.abc import Iterator
from itertools import islice

from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.samples import Inputs
from curvesmith_verify.foreign.testing import Tester

_WORK = 40_000_000  # in operations that are evaluated
_WORK_OF_A_SAMPLE = 1500


def candidates(tester: Tester, contract: Contract, proof: object) -> Iterator[Inputs]:
    samples = tester.samples(contract, seed=1)
    yield from islice(iter(samples.hard, None), _WORK // (tester.size + _WORK_OF_A_SAMPLE))
