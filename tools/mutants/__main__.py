"""Plants faults in generated code, in formulas and in the seams between claims. The prover must refuse each."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product

from mutants.code import LIBRARIES, run_mutant
from mutants.outcome import MISSED, Outcome
from mutants.seams import SEAMS, run_seam


def _outcomes(count: int, rounds: int, first_seed: int) -> Iterator[Outcome]:
    seeds = range(first_seed, first_seed + -(-count // len(LIBRARIES)))
    with ProcessPoolExecutor() as pool:
        futures = [pool.submit(run_seam, *each) for each in product(SEAMS, range(first_seed, first_seed + rounds))]
        futures += [pool.submit(run_mutant, *each) for each in product(range(len(LIBRARIES)), seeds)]
        for done, future in enumerate(futures, 1):
            outcome = future.result()
            print(f"{done} of {len(futures)}: {outcome.result}: {outcome.description}", file=sys.stderr)
            yield outcome


def main() -> int:
    parser = argparse.ArgumentParser(prog="make mutants", description=__doc__)
    parser.add_argument("--count", type=int, default=900, help="the faults in code and formulas")
    parser.add_argument("--rounds", type=int, default=4, help="how often each fault in a seam is planted")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    tally = Counter((x.kind, x.result) for x in _outcomes(arguments.count, arguments.rounds, arguments.seed))
    for (kind, result), count in sorted(tally.items()):
        print(f"{kind:<22}{result:<24}{count:>4}")
    missed = sum(count for (_, result), count in tally.items() if result == MISSED)
    print(f"{tally.total()} mutants, {missed} missed")
    return 1 if missed or not tally else 0


if __name__ == "__main__":
    sys.exit(main())
