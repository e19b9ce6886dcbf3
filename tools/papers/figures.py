"""Tables whose figures stand side by side, since the paper's are estimates or measure less than a whole call."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from papers.counts import Counts, counts_of, spelled
from papers.page import grid, paragraph
from papers.table import Bench, Result, Run
from variants import Variant


@dataclass(frozen=True)
class Figure:
    label: str
    paper: str
    ours: Callable[[Bench], str] | str  # or why we have none
    variants: Sequence[Variant] = ()


def operations(label: str, paper: str, run: Run, shown: Counts) -> Figure:
    return Figure(label, paper, lambda bench: spelled(counts_of(run, bench), shown), [run.variant])


def steps(label: str, paper: str, run: Run) -> Figure:
    def ours(bench: Bench) -> str:
        counts = counts_of(run, bench)
        return f"{counts['DBL']:.0f} doublings, {counts['ADD']:.0f} additions"

    return Figure(label, paper, ours, [run.variant])


@dataclass(frozen=True)
class FigureTable:
    title: str
    note: str
    rows: Sequence[Figure]

    def variants(self, is_timed: bool) -> list[Variant]:
        return [each for row in self.rows for each in row.variants]

    def measure(self, bench: Bench) -> Result:
        lines = [
            [x.label, x.paper, f"not reproduced: {x.ours}" if isinstance(x.ours, str) else x.ours(bench)]
            for x in self.rows
        ]
        return Result([paragraph(self.note), grid(["Row", "Paper", "Ours"], lines)])
