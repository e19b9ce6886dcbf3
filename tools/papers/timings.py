"""Tables of timing ratios. Cycles of other processors say little here, so each row is a time over a baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from curvesmith.comparing.measuring import Call, time_in_turns
from papers.page import grid, paragraph
from papers.probes import probe_library
from papers.table import Bench, Result, Run
from variants import Variant, call_of


@dataclass(frozen=True)
class Timed:
    """A line of a paper's table of times."""

    label: str
    figure: float
    run: Run | str  # or why we have none


@dataclass(frozen=True)
class Ratio:
    label: str
    figures: tuple[str, ...]  # the paper's, one for each of the table's columns
    runs: tuple[Run, Run] | str  # the subject and its baseline, or why we have none


def over(baseline: Timed, *others: Timed) -> list[Ratio]:
    if isinstance(baseline.run, str):
        raise ValueError(f"the baseline {baseline.label} has nothing to run")
    return [
        Ratio(
            row.label,
            (
                f"{row.figure:,}" if isinstance(row.figure, int) else f"{row.figure:.2f}",
                f"{row.figure / baseline.figure:.2f}",
            ),
            row.run if isinstance(row.run, str) else (row.run, baseline.run),
        )
        for row in (baseline, *others)
    ]


@dataclass(frozen=True)
class TimingTable:
    title: str
    note: str
    rows: Sequence[Ratio]
    columns: tuple[str, ...] = ("Paper's cycles", "Paper's ratio")

    def variants(self, is_timed: bool) -> list[Variant]:
        return [run.variant for row in self.rows if is_timed and not isinstance(row.runs, str) for run in row.runs]

    def measure(self, bench: Bench) -> Result:
        lines = [[row.label, *row.figures, _our_ratio(row, bench)] for row in self.rows]
        return Result([paragraph(self.note), grid(["Row", *self.columns, "Our ratio"], lines)])


def _our_ratio(row: Ratio, bench: Bench) -> str:
    if isinstance(row.runs, str):
        return f"not reproduced: {row.runs}"
    subject, baseline = row.runs
    if subject == baseline:
        return "baseline"
    if (cores := max(subject.cores, baseline.cores)) > bench.cores:
        return f"not measured: needs {cores} cores"
    if not bench.rounds:
        return "not timed"
    # One run for each row, so that no other row's workers compete for the cores.
    above, below = _weighted_calls(subject, bench), _weighted_calls(baseline, bench)
    timings = time_in_turns([call for call, _ in (*above, *below)], bench.rounds)

    def ratio(times: Sequence[float]) -> float:
        parts = [weight * time for (_, weight), time in zip((*above, *below), times, strict=True)]
        return sum(parts[: len(above)]) / sum(parts[len(above) :])

    return f"{ratio([x.least for x in timings]):.2f} ({ratio([x.median for x in timings]):.2f})"


def _weighted_calls(run: Run, bench: Bench) -> list[tuple[Call, float]]:
    calls = [(call_of(bench.built, run.variant, function), 1.0) for function in run.functions]
    for probe, sign in ((run.probe, 1), (run.less, -1)):
        if probe:
            call = replace(call_of(bench.built, run.variant, probe.name), library=probe_library(run.variant, probe))
            calls.append((call, sign / probe.repeats))
    return calls
