"""The unit of work and its results, as plain values that can be sent to another process."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


@dataclass(frozen=True)
class Compiler:
    label: str  # as the file has it
    command: str  # for CC, with a relative path made absolute


@dataclass(frozen=True)
class Cell:
    """One spec on one target: generated and proved once, and tested with each compiler."""

    spec_label: str  # as the file has it
    spec: Path
    target: str
    compilers: tuple[Compiler, ...] = ()  # without any, CC stays as it is
    output: Path | None = None  # without one, the library goes to a scratch folder
    language: str = "c"

    @property
    def label(self) -> str:
        return f"{self.spec_label} on {self.target}" + f" in {self.language.title()}" * (self.language != "c")


@dataclass(frozen=True)
class Settings:
    check: bool = False
    use_cache: bool = True


class Outcome(StrEnum):
    PASSED = "passed"
    CACHED = "cached"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class StepResult:
    name: str
    outcome: Outcome
    output: str = ""  # what the step printed, or why it was skipped
    exit_status: int = 0
    seconds: float = 0


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    steps: tuple[StepResult, ...]

    @property
    def failures(self) -> list[StepResult]:
        return [step for step in self.steps if step.outcome is Outcome.FAILED]
