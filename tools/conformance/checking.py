"""Runs the cases, a library at a time, and prints the counts."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence

from conformance.cases import Case
from conformance.files import MALFORMED, Vectors
from conformance.library import Build, Library
from curvesmith.errors import CurvesmithError

Builder = Callable[[Build], Library]


def _passes(library: Library, file: str, case: Case) -> bool:
    try:
        if case.kind.holds(library, case.values):
            return True
        problem = "the library's answer differs"
    except MALFORMED as error:
        problem = f"a value or a function is missing, or a value is malformed: {error}"
    print(f"{file}:{case.place}: {case.build}: {problem}", file=sys.stderr)
    return False


def _passing(build: Build, cases: Sequence[tuple[str, Case]], builder: Builder) -> list[Case]:
    try:
        library = builder(build)
    except CurvesmithError as error:
        print(f"{build}: cannot be built: {error}", file=sys.stderr)
        passing = []
    else:
        passing = [case for file, case in cases if _passes(library, file, case)]
    passed, totals = Counter(case.kind.plural for case in passing), Counter(case.kind.plural for _, case in cases)
    print(f"{build}:", ", ".join(f"{passed[kind]} of {total} {kind}" for kind, total in totals.items()), flush=True)
    return passing


def check(vectors: Vectors, builder: Builder) -> bool:
    """A case that did not run has failed, and so has a file that gave none."""
    for fault in vectors.faults:
        print(fault, file=sys.stderr)
    passing = []
    for build in dict.fromkeys(case.build for _, case in vectors.cases):
        passing += _passing(build, [(file, case) for file, case in vectors.cases if case.build == build], builder)
    apart = sum(case.kind.is_exception for case in passing)
    failed = len(vectors.cases) - len(passing) + len(vectors.faults)
    refused = f"{apart} outside the subgroup refused, " * (apart > 0)
    print(f"{len(passing) - apart} passed, {refused}{failed} failed")
    return not failed
