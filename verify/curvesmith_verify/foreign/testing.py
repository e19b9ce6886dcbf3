"""Runs a routine on numbers, in the prover's own model, to find an input on which it fails."""

from collections.abc import Iterable
from itertools import islice
from random import Random

from curvesmith_verify.foreign.contract import WRONG, Contract
from curvesmith_verify.foreign.running.calling import Run
from curvesmith_verify.foreign.running.evaluating import evaluator
from curvesmith_verify.foreign.samples import Inputs, Samples
from curvesmith_verify.linked.operations import PURE
from curvesmith_verify.smt.verdict import NotProvedError, Status

_STRAY_TRIALS = 3
_PATH_TRIALS = 2000


class Tester:
    def __init__(self, run: Run) -> None:
        self.run, self.size = run, len(run.machine.needed_bits(run.roots))
        self.leaves = [term for each in run.inputs.values() for term in each]
        self._evaluate = evaluator(run.machine, self.leaves, run.roots)

    def samples(self, contract: Contract, seed: int = 0) -> Samples:
        return Samples(contract, self.run.inputs["a"] == self.run.inputs.get("b"), seed)

    def result(self, inputs: Inputs) -> list[int] | None:
        """None on a path that was not followed."""
        values, count = self._evaluate([x for each in inputs.values() for x in each]), len(self.run.outputs)
        return None if any(values[count:]) else values[:count]

    def first_fault(self, contract: Contract, candidates: Iterable[Inputs]) -> Inputs | None:
        return next((x for x in candidates if (y := self.result(x)) is None or contract.fault(x, y)), None)

    def require_only_operands(self, contract: Contract) -> None:
        """A counterexample would be no real one if the result also depended on something else."""
        machine, roots, rng = self.run.machine, self.run.roots, Random(0)
        strays = [x for x in machine.needed_bits(roots) if machine.steps[x].op not in PURE and x not in self.leaves]
        for inputs in islice(self.samples(contract), _STRAY_TRIALS if strays else 0):
            given = self._leaf_values(inputs)
            usual = machine.evaluate(roots, given)
            changes = {each: rng.getrandbits(machine.steps[each].bits) | 1 for each in strays}
            if machine.evaluate(roots, given | changes) != usual:
                changing = (x for x in strays if machine.evaluate(roots, given | {x: changes[x]}) != usual)
                stray = next(changing, strays[0])
                name = machine.steps[stray].name or f"what {machine.code.describe(machine.places[stray])} gives"
                raise NotProvedError(Status.UNKNOWN, f"the result depends on {name}, which is no operand")

    def _may_take_its_path(self) -> bool:
        """For some features of the CPU, wherever the operands lie, and with the file's own data."""
        machine, rng = self.run.machine, Random(0)
        conditions, sides = [each.index for each in machine.taken], [side for side, _ in machine.taken.values()]
        if not conditions or any(map(machine.has_address, conditions)):
            return not conditions
        free = [x for x in machine.needed_bits(conditions) if machine.steps[x].op not in PURE]
        initial = {term: value for term, (_, value) in machine.data.items()}
        for turn in range(_PATH_TRIALS):
            widths = ((x, machine.steps[x].bits) for x in free)
            given = {x: rng.getrandbits(bits) if turn % 2 else rng.choice((0, 0, 1, 2)) for x, bits in widths}
            if machine.evaluate(conditions, given | initial) == sides:
                return True
        return False

    def _leaf_values(self, inputs: Inputs) -> dict[int, int]:
        return dict(zip(self.leaves, (x for each in inputs.values() for x in each), strict=True))

    def refutation(self, contract: Contract, inputs: Inputs) -> NotProvedError:
        """Replays the inputs with the trusted meaning of each operation."""
        run, machine = self.run, self.run.machine
        values = machine.evaluate(run.roots, self._leaf_values(inputs))
        words = {name: [*map(hex, each)] for name, each in inputs.items()}
        result, reached = values[: len(run.outputs)], values[len(run.outputs) :]
        if any(reached):
            return NotProvedError(Status.UNKNOWN, f"{machine.hazards[reached.index(1)][1]}; that happens for {words}")
        problem = contract.fault(inputs, result)
        assert problem and not any(map(contract.inputs.fault, inputs.values()))
        if not self._may_take_its_path():
            return NotProvedError(
                Status.UNKNOWN, f"{problem} if {run.path}, and the prover cannot tell if that happens"
            )
        samples = self.samples(contract)
        usual = [samples.named(samples.uniform(), samples.uniform()) for _ in range(_STRAY_TRIALS)]
        if problem == WRONG and all(self.first_fault(contract, [each]) for each in usual):
            problem += ", as for random inputs: are the field, the operation and the layout right?"
        found = {"inputs": words, "result": [*map(hex, result)], "expected": hex(contract.expected(inputs))}
        return NotProvedError(Status.REFUTED, problem + f", where {run.path}" * bool(run.path), found)  # type: ignore[arg-type]
