"""The claims about one routine: each is tested, then proved, and failing that searched. This file is trusted."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, product

from curvesmith_verify.foreign.bits import BinaryProof, DifferenceError
from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.files.loading import Source, load_routine
from curvesmith_verify.foreign.integers.proof import PrimeProof
from curvesmith_verify.foreign.running.calling import Aliases, Run, runs
from curvesmith_verify.foreign.searching import QUICK, THOROUGH, candidates
from curvesmith_verify.foreign.testing import Tester
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level, NotProvedError, Status


def obligations(source: Source, contract: Contract) -> list[Obligation]:
    listed = []
    for aliases in aliasings(contract):
        where = f", where r is {' and '.join(aliases)}" if aliases else ""
        claim = f"{source.symbol}: {contract.statement(where)}"
        listed.append(Obligation("foreign", claim, partial(prove, source, contract, aliases), Level.OBJECT))
    return listed


def timing_obligation(source: Source, contract: Contract) -> Obligation:
    proof = partial(_prove_constant_time, source, contract)
    claim = f"{source.symbol} is constant-time on {load_routine(source).processor}"
    return Obligation("constant-time", claim, proof, Level.OBJECT)


def aliasings(contract: Contract) -> Iterator[dict[str, str]]:
    """The first has as little in common as the order of the arguments allows."""
    is_replaced = "r=a" in contract.order
    options = [
        [True] if is_replaced and name == "a" else [False, True][: 1 + contract.in_place] for name in contract.operands
    ]
    for choice in product(*options):
        yield {name: "r" for name, is_result in zip(contract.operands, choice, strict=True) if is_result}


def distinct_runs(source: Source, contract: Contract, aliases: Aliases) -> Iterator[tuple[Run, Aliases]]:
    """Operands are only read, so that they may be one object matters only to code that compares their addresses."""
    routine, seen, pending = load_routine(source), set(), [aliases]
    for own in pending:
        for run in runs(routine, contract, own):
            if frozenset("ab") in run.machine.compared and len(pending) == 1:
                pending.append({**aliases, "b": "a"})
            if (shape := _shape(run)) not in seen:
                seen.add(shape)
                yield run, own


def _shape(run: Run) -> object:
    steps, needed = run.machine.steps, run.machine.needed_bits(run.roots)
    places = {term: i for i, term in enumerate(needed)}
    listed = (steps[x]._replace(operands=tuple(places.get(y, -1) for y in steps[x].operands)) for x in needed)
    return tuple(listed), tuple(places[each] for each in run.roots), len(run.outputs), bool(run.machine.leaks)


def proof_of(run: Run, contract: Contract) -> PrimeProof | BinaryProof:
    return BinaryProof(run, contract) if contract.is_binary else PrimeProof(run, contract)


def prove(source: Source, contract: Contract, aliases: Aliases) -> None:
    """A counterexample on one path counts for more than an unknown on another."""
    failures = []
    for run, own in distinct_runs(source, contract, aliases):
        try:
            _prove_run(run, contract)
        except NotProvedError as failure:
            if failure.counterexample:
                failure.counterexample["aliases"] = dict(own)
                raise
            failures.append(failure)
    if failures:
        raise failures[0]


def _prove_run(run: Run, contract: Contract) -> None:
    tester = Tester(run)
    tester.require_only_operands(contract)
    if found := tester.first_fault(
        contract, chain(islice(tester.samples(contract), 8), candidates(tester, contract, QUICK))
    ):
        raise tester.refutation(contract, found)
    proof = proof_of(run, contract)
    try:
        proof.prove_congruence()
        proof.prove_bounds(contract.outputs)
    except DifferenceError as difference:
        raise tester.refutation(contract, difference.inputs) from None
    except NotProvedError:
        if found := tester.first_fault(contract, candidates(tester, contract, THOROUGH)):
            raise tester.refutation(contract, found) from None
        raise


def _prove_constant_time(source: Source, contract: Contract) -> None:
    if leak := first_leak(source, contract):
        raise NotProvedError(Status.REFUTED, leak)


def first_leak(source: Source, contract: Contract) -> str | None:
    every_run = (run for each in aliasings(contract) for run, _ in distinct_runs(source, contract, each))
    return next((leak for run in every_run for leak in run.machine.leaks), None)
