"""Inputs that make rare carries happen.

Such a carry needs a word that is all ones, or zero. Deep in a routine, no choice of extreme operands gives that.
But many words are affine, modulo the word size, in one word of an operand, and can be solved for.
"""

from collections.abc import Iterator
from itertools import islice

from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.running.evaluating import evaluator
from curvesmith_verify.foreign.samples import Inputs, Samples
from curvesmith_verify.foreign.testing import Tester
from curvesmith_verify.linked.operations import Op

QUICK, THOROUGH = 3_000_000, 100_000_000
"""In operations that are evaluated."""

_WORK_OF_A_SAMPLE = 1000
_STEERED = 6  # words for each starting point


def candidates(tester: Tester, contract: Contract, work: int) -> Iterator[Inputs]:
    samples = tester.samples(contract, seed=work)
    return islice(_mixed(tester, contract, samples), work // (tester.size + _WORK_OF_A_SAMPLE))


def _mixed(tester: Tester, contract: Contract, samples: Samples) -> Iterator[Inputs]:
    machine, rng, layout = tester.run.machine, samples.rng, contract.inputs.layout
    steps = ((term, machine.steps[term]) for term in machine.needed_bits(tester.run.roots))
    bits = machine.code.cpu.pointer_bits
    terms = [term for term, x in steps if x.bits == bits and x.op in (Op.ADD, Op.SUB, Op.MUL, Op.EXTRACT)]
    evaluate, base = evaluator(machine, tester.leaves, terms), 1 << bits
    while True:
        yield from (samples.hard() for _ in range(_STEERED))
        start = samples.sparse()
        name, index = rng.choice([*start]), rng.randrange(len(layout.widths))

        def moved(distance: int, start: Inputs = start, name: str = name, index: int = index) -> Inputs:
            words = [*start[name]]
            words[index] = (words[index] + distance) % (1 << layout.word_bits)
            return samples.replaced(start, name, words)

        columns = zip(*(evaluate([x for each in moved(i).values() for x in each]) for i in (0, 1, 5)), strict=True)
        affine = [(x, (y - x) % base) for x, y, z in columns if x != y and (z - x - 5 * (y - x)) % base == 0]
        for value, slope in rng.sample(affine, min(len(affine), _STEERED)):
            shortfall, step = (rng.choice((-1, -1, -1, 0, -2)) - value) % base, slope & -slope
            candidate = moved(shortfall // step * pow(slope // step, -1, base) % (base // step))
            if not contract.inputs.fault(candidate[name]):
                yield candidate
