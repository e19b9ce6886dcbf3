"""Runs one cell: generates its library, tests it with each compiler, and proves it."""

import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from curvesmith import host, pipeline
from curvesmith.errors import InputError
from curvesmith.matrix import fingerprints
from curvesmith.matrix.cache import Passes
from curvesmith.matrix.cell import Cell, CellResult, Compiler, Outcome, Settings, StepResult
from curvesmith.plan.request import Source
from curvesmith.spec.document import load_spec
from curvesmith.targets.registry import TARGETS, lacks_only_vectors, why_not_runnable
from curvesmith.targets.target import Target
from curvesmith.workers.children import Children

CURVESMITH = (sys.executable, "-m", "curvesmith")


@dataclass(frozen=True)
class _Step:
    command: str
    compiler: Compiler | None = None

    @property
    def name(self) -> str:
        return f"{self.command} with {self.compiler.label}" if self.compiler else self.command


_GENERATE, _VERIFY = _Step("generate"), _Step("verify")


def run_cell(cell: Cell, settings: Settings, children: Children, generated: StepResult | None = None) -> CellResult:
    """The CPU, the tools and the cache are those of the machine that this runs on.

    `generated` is the result of `generate_cell`, if that has filled the cell's folder already.
    """
    with tempfile.TemporaryDirectory(prefix="curvesmith-", ignore_cleanup_errors=True) as scratch:
        return CellResult(cell, _Run(cell, settings, children, cell.output or Path(scratch)).results(generated))


def generate_cell(cell: Cell, settings: Settings, children: Children) -> StepResult | None:
    """None for a cell without a folder of its own."""
    return _Run(cell, settings, children, cell.output).generate() if cell.output else None


class _Run:
    def __init__(self, cell: Cell, settings: Settings, children: Children, folder: Path) -> None:
        self._cell = cell
        self._settings = settings
        self._children = children
        self._folder = folder
        self._passes = Passes.of_this_user() if settings.use_cache else Passes(None)
        self._inputs = fingerprints.of_inputs(cell)

    def generate(self) -> StepResult:
        return self._known(_GENERATE) or self._execute(_GENERATE)

    def results(self, generated: StepResult | None) -> tuple[StepResult, ...]:
        checks = [*(_Step("test", each) for each in self._cell.compilers or [None]), _VERIFY]
        if self._cell.output:
            generated = generated or self.generate()
        else:
            # A scratch folder starts empty, so it is filled unless no step is left to read it.
            known = [result for step in (_GENERATE, *checks) if (result := self._known(step))]
            if len(known) == 1 + len(checks):
                return tuple(known)
            generated = self._execute(_GENERATE)
        if generated.outcome is Outcome.FAILED:
            return generated, *(StepResult(step.name, Outcome.SKIPPED, "generate failed") for step in checks)
        return generated, *(self._known(step) or self._execute(step) for step in checks)

    def _known(self, step: _Step) -> StepResult | None:
        if (
            step.command == "test"
            and (reason := why_not_runnable(own := self._target()))
            and not (self._cell.language == Source.C and lacks_only_vectors(own))
        ):
            return StepResult(step.name, Outcome.SKIPPED, reason)
        return StepResult(step.name, Outcome.CACHED) if self._passes.holds(self._key(step)) else None

    def _target(self) -> Target:
        try:
            return pipeline.target_for(load_spec(self._cell.spec), self._cell.target, Source(self._cell.language))
        except InputError:  # The spec was changed during the run, and `generate` tells what is wrong with it.
            return TARGETS[self._cell.target]

    def _execute(self, step: _Step) -> StepResult:
        key_before, start = self._key(step), time.monotonic()
        variables = {"CC": step.compiler.command} if step.compiler else {}
        try:
            status, output = self._children.run([*CURVESMITH, step.command, *self._arguments(step)], variables)
        except OSError as error:
            status, output = InputError.exit_status, f"error: cannot start {CURVESMITH[0]}: {error.strerror}"
        seconds = time.monotonic() - start
        if status != 0:
            return StepResult(step.name, Outcome.FAILED, output, status, seconds)
        # A pass says nothing about files that were edited while it ran. Only `generate` may change the folder.
        key = self._key(step)
        if key == key_before or (step is _GENERATE and not self._settings.check):
            self._passes.add(key)
        return StepResult(step.name, Outcome.PASSED, output, status, seconds)

    def _arguments(self, step: _Step) -> list[str]:
        if step is _GENERATE:
            check = ["--check"] if self._settings.check and self._cell.output else []
            options = ["--target", self._cell.target, "--language", self._cell.language, "--output", str(self._folder)]
            return [str(self._cell.spec), *options, *check]
        return [str(self._folder), *(["--no-cache"] if step is _VERIFY and not self._settings.use_cache else [])]

    def _key(self, step: _Step) -> str | None:
        """None where nothing may be remembered or recalled."""
        if not self._settings.use_cache or fingerprints.of_inputs(self._cell) != self._inputs:
            return None
        contents = fingerprints.of_folder(self._folder) if self._cell.output else "scratch"
        if contents is None:
            return None
        tools = (
            None if step is _GENERATE else fingerprints.of_toolchain(step.compiler, self._children, self._cell.language)
        )
        processor = host.processor_name() if step.command == "test" else None
        return fingerprints.digest(step.command, self._inputs, contents, tools, processor)
