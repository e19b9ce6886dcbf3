"""Writes generated/: four whole libraries, and a hash of the sources of every shipped spec on every target."""

import argparse
import json
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from curvesmith import host, modelling, pipeline, toolchain
from curvesmith.emit import folder
from curvesmith.emit.sources import source_files
from curvesmith.errors import CheckError, CurvesmithError, InputError
from curvesmith.files import write_whole
from curvesmith.spec.document import shipped_specs
from curvesmith.spec.text import decode
from curvesmith.spec.tuning import tuning_beside
from curvesmith.targets.registry import TARGETS

GENERATED = Path(__file__).resolve().parents[1] / "generated"
LIBRARIES = {"gls254": "x86_64-vpclmul", "fourq": "x86_64-adx", "ted127-glv4": "x86_64-adx", "secp256k1": "x86_64-adx"}
LEAN = "base_table: 8 KB\nwide_table: 4 KB\nfeatures: []\n"  # keeps the repository small
HASHES = "hashes.json"
REFUSED = "refused"

Pair = tuple[str, str]  # a spec and a target
Files = dict[str, bytes]


@dataclass(frozen=True)
class Scope:
    folder: Path
    libraries: Mapping[str, str]  # the target of each spec that is kept whole
    specs: Sequence[str]
    targets: Sequence[str]

    @property
    def pairs(self) -> list[Pair]:
        return [(spec, target) for spec in self.specs for target in self.targets]


def library(spec: str, target: str) -> Files:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            source, lean = shipped_specs()[spec], Path(scratch, f"{spec}.yaml")
            lean.write_text(source.read_text(encoding="utf-8") + LEAN, encoding="utf-8")
            tuning = tuning_beside(source)
            return pipeline.render_library(pipeline.plan_spec(lean, target, tuning if tuning.exists() else None))
    except CurvesmithError as error:
        # A SpecError cannot be unpickled, and would break the pool instead of being shown.
        raise InputError(f"{spec} on {target}: {error}") from None


def _digest(files: Mapping[str, str]) -> str:
    return sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()


def source_hash(spec: str, target: str) -> str:
    try:
        return _digest(source_files(pipeline.plan_spec(shipped_specs()[spec], target)))
    except CurvesmithError:
        return REFUSED


def harness_fault(spec: str, target: str, recorded: str) -> str:
    """Empty if the sources that have this hash compile, and pass their harness."""
    try:
        plan = pipeline.plan_spec(shipped_specs()[spec], target)
        host.require_tools(plan.target, may_model=True)
        files = pipeline.render_library(plan)
        if _digest({x: data.decode() for x, data in files.items() if x.startswith(("include/", "src/"))}) != recorded:
            return "differs; run `make regenerate`"
        with toolchain.workshop(modelling.runnable(plan, files), plan.target) as shop:
            shop.make("programs")
            run = shop.run_harness()
    except CurvesmithError as error:
        return str(error)
    return "" if run.succeeded else f"fails its harness: {run.output}"


def sample(scope: Scope, recorded: Mapping[Pair, str]) -> list[Pair]:
    """Each spec takes the next target in turn. A refusal shows no code, so it is taken only for want of another."""

    def first(pairs: Sequence[Pair]) -> Pair:
        return min(pairs, key=lambda pair: recorded.get(pair) == REFUSED)

    chosen = []
    for number, spec in enumerate(scope.specs):
        turn = number % len(scope.targets)
        chosen.append(first([(spec, target) for target in (*scope.targets[turn:], *scope.targets[:turn])]))
    covered = {target for _, target in chosen}
    return chosen + [first([(spec, each) for spec in scope.specs]) for each in scope.targets if each not in covered]


def compute(scope: Scope, pairs: Sequence[Pair], jobs: int | None) -> tuple[dict[str, Files], dict[Pair, str]]:
    with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            libraries = {spec: pool.submit(library, spec, target) for spec, target in scope.libraries.items()}
            hashes = {pair: pool.submit(source_hash, *pair) for pair in pairs}
            labels: dict[Future[Any], str] = {future: f"the library {spec}" for spec, future in libraries.items()}
            labels |= {future: f"{spec} on {target}" for (spec, target), future in hashes.items()}
            for number, future in enumerate(as_completed(labels), 1):
                print(f"{number}/{len(labels)}: {labels[future]}", file=sys.stderr, flush=True)
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
    return {spec: each.result() for spec, each in libraries.items()}, {
        key: each.result() for key, each in hashes.items()
    }


def read_hashes(path: Path) -> dict[Pair, str]:
    try:
        table = json.loads(decode(path.read_bytes()))
    except OSError as error:
        raise CheckError(f"cannot read {path}: {error.strerror}; run `make regenerate`") from None
    except ValueError as error:
        raise CheckError(f"{path} is not JSON: {error}; run `make regenerate`") from None
    if not isinstance(table, dict) or not all(isinstance(row, dict) and row for row in table.values()):
        raise CheckError(f"{path} is not a table of specs and targets; run `make regenerate`")
    return {(spec, target): value for spec, row in table.items() for target, value in row.items()}


def write_hashes(path: Path, hashes: Mapping[Pair, str]) -> None:
    table: dict[str, dict[str, str]] = {}
    for (spec, target), value in hashes.items():
        table.setdefault(spec, {})[target] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(table, indent=2, sort_keys=True) + "\n")


def regenerate(scope: Scope, jobs: int | None) -> str:
    libraries, hashes = compute(scope, scope.pairs, jobs)
    for spec, files in libraries.items():
        for path, kept in folder.install(scope.folder / spec, files).items():
            print(f"warning: {spec}/{path} had been edited; that version is now {kept}", file=sys.stderr)
    write_hashes(scope.folder / HASHES, hashes)
    size = sum(len(data) for files in libraries.values() for data in files.values())
    refused = sum(value == REFUSED for value in hashes.values())
    return f"Wrote {len(libraries)} libraries ({size / 1e6:.1f} MB) and {len(hashes)} hashes ({refused} refused)"


def check(scope: Scope, is_sampled: bool, jobs: int | None) -> str:
    recorded, expected = read_hashes(scope.folder / HASHES), set(scope.pairs)
    pairs = sample(scope, recorded) if is_sampled else scope.pairs
    libraries, hashes = compute(scope, [pair for pair in pairs if pair in recorded], jobs)
    faults = dict.fromkeys(expected - recorded.keys(), "is missing")
    faults |= dict.fromkeys(recorded.keys() - expected, "is no longer shipped")
    faults |= {pair: "differs" for pair, value in hashes.items() if value != recorded[pair]}
    drift = [
        f"{spec}/{line}" for spec, files in libraries.items() for line in folder.compare(scope.folder / spec, files)
    ]
    drift += [f"{HASHES}: {spec} on {target} {fault}" for (spec, target), fault in sorted(faults.items())]
    if drift:
        raise CheckError("\n  ".join([f"{scope.folder} is out of date; run `make regenerate`:", *drift]))
    return f"{len(libraries)} libraries and {len(hashes)} of {len(expected)} hashes are up to date"


def run_harnesses(scope: Scope, is_sampled: bool, jobs: int | None) -> str:
    recorded = read_hashes(scope.folder / HASHES)
    pairs = [x for x in (sample(scope, recorded) if is_sampled else scope.pairs) if recorded.get(x, "") != REFUSED]
    faults = []
    with ProcessPoolExecutor(jobs, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            futures = {pool.submit(harness_fault, *pair, recorded.get(pair, "")): pair for pair in pairs}
            for number, future in enumerate(as_completed(futures), 1):
                line = " on ".join(futures[future]) + f": {future.result() or 'passes'}"
                print(f"{number}/{len(pairs)}: {line}", file=sys.stderr, flush=True)
                faults += [line] * bool(future.result())
        finally:
            pool.shutdown(cancel_futures=True)
    if faults:
        raise CheckError("\n  ".join([f"{len(faults)} of {len(pairs)} recorded libraries do not work:", *faults]))
    return f"{len(pairs)} recorded libraries compile and pass their harness"


def main(arguments: Sequence[str], scope: Scope) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if generated/ differs")
    parser.add_argument("--test", action="store_true", help="write nothing, and run the harness of each recorded hash")
    parser.add_argument("--target", action="append", choices=scope.targets, help="test only these")
    parser.add_argument("--sample", action="store_true", help="check only enough hashes to cover each spec and target")
    parser.add_argument("--jobs", type=int, metavar="N", help="the processes to use; by default, one a CPU")
    options = parser.parse_args(arguments)
    if options.sample and not (options.check or options.test):
        parser.error("--sample needs --check or --test")
    if (options.target and not options.test) or (options.test and options.check):
        parser.error("--target needs --test, which does not go with --check")
    if options.jobs is not None and options.jobs < 1:
        parser.error("--jobs must be at least 1")
    try:
        if options.test:
            print(run_harnesses(replace(scope, targets=options.target or scope.targets), options.sample, options.jobs))
        else:
            print(check(scope, options.sample, options.jobs) if options.check else regenerate(scope, options.jobs))
    except (CurvesmithError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_status if isinstance(error, CurvesmithError) else InputError.exit_status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:], Scope(GENERATED, LIBRARIES, list(shipped_specs()), list(TARGETS))))
