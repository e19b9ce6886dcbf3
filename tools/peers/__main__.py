"""Times our libraries beside the fastest hand-written ones, and writes a table, JSON and a chart."""

import argparse
import json
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import asdict

from curvesmith.host import compiler, processor_name
from peers.contests import CONTESTS, Contest, Earlier, Entrant, Library
from peers.libraries import ADAPTERS, BUILD, build_earlier, cpu_has, offers, shared_object
from peers.report import Result, Time, changes, chart, table
from variants import ROOT, WITHOUT_LANES, Built, Variant, build_all, run

_COUNTED_AS = {
    "mul2_encoded": "mul2_vartime",
    "ecdh_batch": "ecdh_batch/1024",
    "short_batch": "ecdh_batch/1024",
    "mul_y": "mul",
}
_RUNS = 3  # of a comparison with an earlier commit
Times = dict[tuple[Library, str], tuple[Time, str]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench OPTIONS=...", description=__doc__)
    parser.add_argument("words", nargs="*", help="only the contests whose titles hold one of these")
    parser.add_argument("--rounds", type=int, default=2000)
    parser.add_argument("--write", action="store_true", help="also replace the chart in docs/")
    parser.add_argument(
        "--against", metavar="COMMIT", default="", help="also time our libraries as of that commit, in three runs"
    )
    parser.add_argument("--scalar", action="store_true", help="time our C without AVX-512, though the CPU has it")
    options = parser.parse_args()
    os.environ[WITHOUT_LANES] = "1" * options.scalar
    contests = [each for each in CONTESTS if any(word in each.title for word in options.words or [""])]
    for each in [each for each in contests if each.needs and not cpu_has(each.needs)]:
        print(f"Leaving out {each.title}: its rival needs {each.needs}", file=sys.stderr)
        contests.remove(each)
    if options.scalar:  # Our Rust and Go dispatch, so they would still use AVX-512.
        contests = [each for each in contests if not each.in_c]
    if not contests:
        sys.exit("no contest has such a title")
    if not shutil.which(os.environ.get("CARGO", "cargo")):
        sys.exit("make bench needs cargo, which downloads the peers")

    entrants = [entrant for each in contests for entrant in each.entrants]
    built = build_all(
        [*(x.variant for x in contests), *(x.library for x in entrants if isinstance(x.library, Variant))]
    )
    if options.against:
        build_earlier(built, options.against)
    races = [_race(contests, built, options.rounds, options.against) for _ in range(_RUNS if options.against else 1)]
    runs = [[_result(each, built[each.variant], times, options.against) for each in contests] for times in races]
    results = runs[0]

    machine = {"cpu": processor_name(), "compiler": run([*shlex.split(compiler()), "--version"]).splitlines()[0]}
    record = machine | {"contests": [asdict(each) | {"ratio": each.ratio} for each in results]}
    (BUILD / "bench.json").write_text(json.dumps(record, indent=2) + "\n")
    (BUILD / "bench.md").write_text(table(results))
    for folder in [BUILD, *[ROOT / "docs"] * options.write]:
        (folder / "bench.svg").write_text(chart(results))
    print(*machine.values(), "", table(results), f"Wrote bench.json, bench.md and bench.svg to {BUILD}", sep="\n")
    if options.against:
        print(f"\n{changes(runs, options.against)}", end="")


def _race(contests: Sequence[Contest], built: dict[Variant, Built], rounds: int, commit: str) -> Times:
    points: dict[tuple[Library, str], str] = {}
    for contest in contests:
        facts = built[contest.variant]
        points["multiplier", facts.multiplier] = "00"
        for each in contest.entrants:
            point = (built[each.library] if isinstance(each.library, Variant) else facts).sample_point.hex() or "00"
            if each.agrees or (each.library, each.function) not in points:
                points[each.library, each.function] = point
            earlier = Earlier(contest.variant, commit)
            if (
                commit
                and each is contest.ours
                and not contest.in_c
                and not contest.variant.is_field
                and offers(earlier, each.function)
            ):
                points[earlier, each.function] = point
    arguments = [
        str(x) for (library, function), point in points.items() for x in (shared_object(library), function, point)
    ]
    program = str(BUILD / "race")
    run([*shlex.split(compiler()), "-O2", "-Wall", "-Wextra", "-o", program, str(ADAPTERS / "race.c"), "-ldl"])
    print("Timing ...", file=sys.stderr)
    rows = map(str.split, run([program, str(rounds), *arguments]).splitlines())
    return {key: (Time(float(row[0]), float(row[1])), row[2]) for key, row in zip(points, rows, strict=True)}


def _result(contest: Contest, built: Built, times: Times, commit: str) -> Result:
    ours, answer = times[contest.ours.library, contest.ours.function]
    for each in contest.entrants:
        if each.agrees and times[each.library, each.function][1] != answer:
            sys.exit(f"{contest.title}: {each.label} gives another answer")

    def best(entrants: Sequence[Entrant]) -> dict[str, Time]:
        """Of each label's variants, the least minimum and the least median."""
        own = {x.label: [times[y.library, y.function][0] for y in entrants if y.label == x.label] for x in entrants}
        return {label: Time(min(x.least for x in each), min(x.median for x in each)) for label, each in own.items()}

    products = built.counts.get(_COUNTED_AS.get(contest.ours.function, contest.ours.function), {}).get("words", 0)
    floor = (not built.has_lanes and not contest.in_c) * products * times["multiplier", built.multiplier][0].least
    earlier, same = times.get((Earlier(contest.variant, commit), contest.ours.function), (None, answer))
    earlier = None if contest.in_c else earlier
    if same != answer:
        sys.exit(f"{contest.title}: {commit} gives another answer")
    return Result(contest.title, ours, best(contest.rivals), floor, earlier)


main()
