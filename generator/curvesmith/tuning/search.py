"""Changes one choice at a time, and keeps a change that wins a duel with the best library so far."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import cycle

from curvesmith.components.registry import make_plan
from curvesmith.emit.program import Program
from curvesmith.emit.sources import source_files, unused_sources
from curvesmith.errors import CheckError
from curvesmith.plan import CurvePlan
from curvesmith.rendering import render
from curvesmith.toolchain import Workshop
from curvesmith.tuning.axes import AXES, Change

_CLEAR_GAIN = 0.993  # a smaller one is noise, which must not end up in the file


@dataclass(frozen=True)
class Trial:
    change: Change
    function: str
    ratio: float  # its time over that of the best before it
    is_kept: bool


@dataclass(frozen=True)
class _Duel:
    prefix: str
    scalar_bytes: int


class Search:
    def __init__(self, start: CurvePlan, workshop: Workshop) -> None:
        self.start = self.best = start
        self._workshop = workshop
        self._libraries: dict[str, str] = {}  # by the choices, as JSON
        self._built: set[str] = set()
        workshop.add({"duel.c": render("build/duel.c.j2", _Duel(start.prefix, start.curve.scalar_bytes)).encode()})
        workshop.compile("duel", ["duel.c"], ["-ldl"])

    def trials(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> Iterator[Trial]:
        """Ends when a whole pass gains nothing, or when another trial as long as the last would pass the limit."""
        deadline, longest, idle_axes = clock() + seconds, 0.0, 0
        for axis in cycle(AXES):
            idle_axes += 1
            for change in list(axis.changes(self.best)):
                if (began := clock()) + longest > deadline:
                    return
                if trial := self._try(change, axis.function):
                    idle_axes = 1 if trial.is_kept else idle_axes
                    yield trial
                longest = max(longest, clock() - began)
            if idle_axes == len(AXES):
                return

    def ratio(self, challenger: CurvePlan, holder: CurvePlan, function: str) -> float:
        output = self._workshop.run_program("duel", function, self._library(challenger), self._library(holder))
        (first, answer), (second, other) = map(str.split, output.splitlines())
        if answer != other:
            raise CheckError(f"two libraries for this curve disagree on {function}, which is a fault in curvesmith")
        return float(first) / float(second)

    def _try(self, change: Change, function: str) -> Trial | None:
        """None if the change makes no other code."""
        best = self.best
        plan = make_plan(replace(best.request, choices=best.choices.model_copy(update=change)))
        assert isinstance(plan, CurvePlan)
        if self._library(plan) == self._library(best):
            return None
        ratio = self.ratio(plan, best, function)
        if ratio < _CLEAR_GAIN:
            ratio = max(ratio, self.ratio(plan, best, function))
        if ratio < _CLEAR_GAIN:
            self.best = plan
        return Trial(change, function, ratio, self.best is plan)

    def _library(self, plan: CurvePlan) -> str:
        if (key := plan.choices.model_dump_json()) not in self._libraries:
            program = Program.of(plan)
            files = {path: text.encode() for path, text in source_files(plan, program).items()}
            self._libraries[key] = name = f"./{sha256(b''.join(files.values())).hexdigest()[:16]}.so"
            if name not in self._built:
                untimed = unused_sources(
                    program, ("ecdh", "mul_base", *["ecdh_batch", "batch_scratch_bytes"] * bool(plan.target.vectors))
                )
                sources = [path for path in files if not path.endswith(".h") and path not in untimed]
                self._workshop.add(files)
                self._workshop.compile(name, sources, ["-shared"])
                self._built.add(name)
        return self._libraries[key]
