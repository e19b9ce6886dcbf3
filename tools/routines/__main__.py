"""Proves the routines that bench/routines/ lists, each in a process of its own, and gives its time and memory."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from curvesmith.claims.foreign.listing import Entry, read_routines
from routines.building import BUILD, LISTS, build
from routines.mutating import try_mutants

_MOST_SECONDS, _MOST_BYTES = 60, 2 << 30


def entries(lists: list[str], patterns: list[str]) -> list[Entry]:
    BUILD.mkdir(parents=True, exist_ok=True)
    found = {each.stem: read_routines(Path(shutil.copy(each, BUILD))) for each in sorted(LISTS.glob("*.yaml"))}
    symbols = defaultdict(list)
    for each in (x for listed in found.values() for x in listed):
        symbols[each.options.file.name].append(each.options.symbol)
    chosen = [x for name in lists for x in found[name] if not patterns or any(each in x.name for each in patterns)]
    for name in dict.fromkeys(each.options.file.name for each in chosen):
        newest = max(each.stat().st_mtime for each in LISTS.iterdir())
        if not (BUILD / name).exists() or (BUILD / name).stat().st_mtime < newest:
            build(name, dict.fromkeys(symbols[name]))
    return chosen


def prove(entry: Entry) -> bool:
    """As a user would: with the file, the symbol, the field and the operation."""
    options = entry.options
    command = [
        sys.executable,
        "-m",
        "curvesmith",
        "verify",
        "--infer",
        "--json",
        "--no-cache",
        "--op",
        options.operation,
    ]
    command += ["--object", str(options.file), "--symbol", options.symbol, "--field", options.field]
    command += ["--member", options.member] if options.member else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        answer = json.loads(process.stdout.read() or '{"ok": false, "claims": []}')
        usage = os.wait4(process.pid, 0)[2]
    seconds, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10
    passes = answer["ok"] and seconds < _MOST_SECONDS and memory < _MOST_BYTES
    print(f"{'proved' if passes else 'FAILED':<8}{entry.name:<64}{seconds:6.1f} s {memory >> 20:5} MB", flush=True)
    for each in answer["claims"]:
        print(f"          {each['claim'].partition(': ')[2]}" + f"\n          {each['detail']}" * bool(each["detail"]))
    return bool(passes)


def main() -> int:
    parser = argparse.ArgumentParser(prog="make routines OPTIONS=...", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only the routines with one of these in their symbol or file")
    parser.add_argument("--list", choices=sorted(each.stem for each in LISTS.glob("*.yaml")))
    parser.add_argument("--mutants", type=int, default=0, metavar="N", help="instead, plant N faults in each routine")
    arguments = parser.parse_args()
    lists = [arguments.list] if arguments.list else sorted(each.stem for each in LISTS.glob("*.yaml"))
    chosen = entries(lists, arguments.patterns)
    if arguments.mutants:
        return 0 if try_mutants(chosen, arguments.mutants) else 1
    proved = sum(map(prove, chosen))
    print(f"{proved} of {len(chosen)} routines proved")
    return 0 if chosen and proved == len(chosen) else 1


if __name__ == "__main__":
    sys.exit(main())
