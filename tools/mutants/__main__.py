"""Plants faults in generated code, formulas, linked files and the seams between claims. The prover must refuse each."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, product

from curvesmith.cores import usable_cores
from curvesmith.targets.registry import find_target, makes_elf, why_not_runnable
from mutants.code import LIBRARIES, run_mutant
from mutants.linked import CURVES, TARGET, run_linked
from mutants.outcome import MISSED, Outcome
from mutants.seams import SEAMS, run_seam


def _seeds(first: int, count: int, libraries: int) -> range:
    return range(first, first + -(-count // libraries))


def _outcomes(count: int, rounds: int, linked: int, first_seed: int) -> Iterator[Outcome]:
    seeds, linked_seeds = _seeds(first_seed, count, len(LIBRARIES)), _seeds(first_seed, linked, len(CURVES))
    with ProcessPoolExecutor(usable_cores()) as pool:
        futures = [pool.submit(run_seam, *each) for each in product(SEAMS, range(first_seed, first_seed + rounds))]
        futures += [pool.submit(run_mutant, *each) for each in product(range(len(LIBRARIES)), seeds)]
        batches = [pool.submit(run_linked, each, linked_seeds) for each in CURVES if linked_seeds]
        total = len(futures) + len(batches) * len(linked_seeds)
        outcomes = chain((each.result() for each in futures), (x for each in batches for x in each.result()))
        for done, outcome in enumerate(outcomes, 1):
            print(f"{done} of {total}: {outcome.result}: {outcome.description}", file=sys.stderr)
            yield outcome


def main() -> int:
    parser = argparse.ArgumentParser(prog="make mutants", description=__doc__)
    parser.add_argument("--count", type=int, default=1100, help="the faults in code and formulas")
    parser.add_argument("--rounds", type=int, default=4, help="how often each fault in a seam is planted")
    parser.add_argument("--linked", type=int, default=1000, help="the changed bytes in linked shared objects")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.linked and (why_not_runnable(find_target(TARGET)) or not makes_elf()):
        parser.error(f"the linked mutants need a system that runs ELF for {TARGET}; --linked 0 leaves them out")
    outcomes = _outcomes(arguments.count, arguments.rounds, arguments.linked, arguments.seed)
    tally = Counter((each.kind, each.result) for each in outcomes)
    for (kind, result), count in sorted(tally.items()):
        print(f"{kind:<24}{result:<24}{count:>4}")
    missed = sum(count for (_, result), count in tally.items() if result == MISSED)
    print(f"{tally.total()} mutants, {missed} missed")
    return 1 if missed or not tally else 0


if __name__ == "__main__":
    sys.exit(main())
