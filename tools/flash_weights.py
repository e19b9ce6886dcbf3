"""Measures how many bytes GCC makes of each thing in an inventory, and writes budget/weights.json.

Each sample is a program of one or a few functions of some library. A linear program finds the least weights with
which no sample is underestimated.
"""

import json
import os
import sys
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction
from itertools import product
from math import ceil
from pathlib import Path
from random import Random

import z3

from curvesmith import budget, pipeline, toolchain
from curvesmith.budget.estimate import WEIGHTS_FILE, flash_of
from curvesmith.budget.inventory import BYTES, Inventory
from curvesmith.emit.library import build_files
from curvesmith.emit.program import Program
from curvesmith.emit.sources import source_files
from curvesmith.errors import InputError
from curvesmith.weighing import linked_flash

TARGETS = ("cortex-m4", "cortex-m0", "riscv32", "riscv64", "avr")
_SPECS = ("P-256", "secp256k1", "Curve25519", "Ed25519", "Ed448", "P-384", "ted127-glv4", "fourq", "K-233", "gls254")
_SETTINGS = (["optimize=size"], ["base_table=2048", "wide_table=2048"])
_USUAL = (
    ("ecdsa_sign", "point_decode", "ecdsa_verify"),
    ("point_decode", "ecdsa_verify"),
    ("eddsa_sign", "eddsa_verify"),
    ("ecdh", "mul_base", "point_encode"),
    ("xdh",),
)
_RANDOM_PROGRAMS = 12
_IMPORTANCE = 60  # of a usual program, against any other
# On what is not counted in bytes, for the libraries that are not among the samples. With more on the Cortex-M4,
# a signer for P-256 would be refused the 6,500 bytes that it fits.
_HEADROOM = dict.fromkeys(TARGETS, Fraction("1.03")) | {"cortex-m4": Fraction("1.0125")}
_ROWS_AT_ONCE = 12

Sample = tuple[Counter[str], int, int]  # an inventory, its linked bytes, and its importance


def samples(target: str, spec: str, settings: Sequence[str]) -> list[Sample]:
    try:
        plan = pipeline.plan_spec(spec, target, None, settings)
    except InputError:  # It does not fit the chip.
        return []
    program, rng = Program.of(plan), Random(spec)
    module, sources = program.library.module, source_files(plan, program)
    files = {path: text.encode() for path, text in (sources | build_files(program, sources)).items()}
    exports = {each.name: each for each in module.exports}
    programs: list[Sequence[str]] = [each for each in _USUAL if exports.keys() >= {*each}]
    programs += [[each] for each in exports] + [rng.sample([*exports], 4) for _ in range(_RANDOM_PROGRAMS)]
    programs += [[*exports]] * (not plan.target.is_cramped)
    with toolchain.workshop(files, plan.target) as workshop:
        sizes = linked_flash(workshop, plan.prefix, programs)
    inventory = Inventory(plan, module)
    return [
        (inventory.of([exports[each] for each in names]), size, _IMPORTANCE if names in _USUAL else 1)
        for names, size in zip(programs, sizes, strict=True)
    ]


def fitted(rows: Sequence[Sample], headroom: Fraction) -> dict[str, float]:
    """The rows that the last solution misses by most are added, until it misses none."""
    kinds = sorted({kind for counts, *_ in rows for kind in counts} - {BYTES})
    unknowns, solver = {kind: z3.Real(kind) for kind in kinds}, z3.Optimize()
    solver.add(*(each >= 0 for each in unknowns.values()))
    prices = {x: ceil(1000 * sum(counts[x] * importance / size for counts, size, importance in rows)) for x in kinds}
    solver.minimize(z3.Sum([unknowns[each] * prices[each] for each in kinds]))
    exact = dict.fromkeys(kinds, Fraction(0))
    while True:
        shares = [
            (counts[BYTES] + sum(exact.get(x, 0) * n for x, n in counts.items())) / size for counts, size, _ in rows
        ]
        if not (missed := sorted((share, i) for i, share in enumerate(shares) if share < 1)):
            return {kind: ceil(100 * headroom * weight) / 100 for kind, weight in exact.items()}
        for counts, size, _ in (rows[i] for _, i in missed[:_ROWS_AT_ONCE]):
            solver.add(z3.Sum([unknowns[each] * counts[each] for each in kinds]) >= size - counts[BYTES])
        if solver.check() != z3.sat:
            raise SystemExit("no weights cover the samples")
        exact = {kind: solver.model().eval(each, True).as_fraction() for kind, each in unknowns.items()}


def main(targets: Sequence[str]) -> None:
    path = Path(budget.__file__).with_name(WEIGHTS_FILE)
    os.environ["CFLAGS"] = "-Os"  # as under a budget. Without one, a binary field is compiled for speed.
    for target in targets:
        with ProcessPoolExecutor() as pool:
            futures = [pool.submit(samples, target, *each) for each in product(_SPECS, _SETTINGS)]
        rows = [x for each in futures for x in each.result()]
        weights = fitted(rows, _HEADROOM[target])
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {target: weights}, indent=1, sort_keys=True) + "\n")
        ratios = sorted(flash_of(counts, weights) / size for counts, size, importance in rows if importance > 1)
        print(f"{target}: {len(rows)} programs; the usual ones are estimated at {ratios[0]:.2f} to {ratios[-1]:.2f}")


if __name__ == "__main__":
    main(sys.argv[1:] or TARGETS)
