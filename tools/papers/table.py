"""What every kind of table is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from papers.probes import Probe
from variants import Built, Variant


@dataclass(frozen=True)
class Run:
    """Our side of a row: functions of one library, whose counts or times are summed."""

    variant: Variant
    functions: tuple[str, ...]
    probe: Probe | None = None  # whose time is added
    less: Probe | None = None  # whose time is taken off

    @property
    def cores(self) -> int:
        return max(int(name.partition("/")[2] or 1) for name in (*self.functions, ""))


def to_affine(variant: Variant, function: str) -> Run:
    """Our functions return projective points, and most of the papers include the final inversion."""
    return Run(variant, (function, "point_encode"))


@dataclass(frozen=True)
class Bench:
    built: dict[Variant, Built]
    rounds: int  # 0 times nothing
    cores: int


@dataclass(frozen=True)
class Result:
    blocks: Sequence[str]  # of Markdown
    failures: Sequence[str] = ()


class Table(Protocol):
    @property
    def title(self) -> str: ...

    def variants(self, is_timed: bool) -> list[Variant]: ...

    def measure(self, bench: Bench) -> Result: ...


@dataclass(frozen=True)
class Paper:
    authors: str
    tables: Sequence[Table]
