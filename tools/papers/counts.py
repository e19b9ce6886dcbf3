"""Tables of weighted operation counts, and the rule that ours stay near the paper's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from papers.page import grid, paragraph
from papers.table import Bench, Result, Run
from variants import Variant

TOLERANCE = 0.05
_SYMBOLS = {"I": "I", "M": "M", "C": "C", "S": "S", "A": "A", "scanned": " scanned"}

Counts = Mapping[str, float]  # by the columns of `make count`


@dataclass(frozen=True)
class Reason:
    text: str
    cost: Callable[[Counts], float]  # the part of our weighted count that it explains, from our counts


_NO_REASON = Reason("No reason is known.", lambda _: 0)


@dataclass(frozen=True)
class Count:
    label: str
    run: Run
    weights: Counts
    paper_total: float
    paper_counts: Counts = field(default_factory=dict)  # if it gives more than the total
    reason: Reason | None = None


def weighted(counts: Counts, weights: Counts) -> float:
    """No paper counts products by constants apart, so they weigh as much as any product."""
    return sum(weight * counts.get(kind, 0) for kind, weight in {"C": weights["M"], **weights}.items())


def counts_of(run: Run, bench: Bench) -> Counts:
    parts = [bench.built[run.variant].counts[name] for name in run.functions]
    return {kind: sum(part[kind] for part in parts) for kind in parts[0]}


def spelled(counts: Counts, weights: Counts) -> str:
    terms = [(counts.get(kind, 0), symbol) for kind, symbol in _SYMBOLS.items() if weighted({kind: 1}, weights)]
    return " + ".join(f"{count:.0f}{symbol}" for count, symbol in terms if round(count))


@dataclass(frozen=True)
class CountTable:
    title: str
    note: str
    rows: Sequence[Count]

    def variants(self, is_timed: bool) -> list[Variant]:
        return [row.run.variant for row in self.rows]

    def measure(self, bench: Bench) -> Result:
        lines, failures = [], []
        remarks: dict[str, list[str]] = {}
        for row in self.rows:
            counts = counts_of(row.run, bench)
            total = weighted(counts, row.weights)
            excess = f"{total / row.paper_total - 1:+z.1%}"
            if _is_above(total, row):
                excess, reason = f"**{excess}**", row.reason or _NO_REASON
                cost = reason.cost(counts)
                remarks.setdefault(reason.text, []).append(
                    f"- {row.label}: that is {cost:.0f} of our {total:.0f}, "
                    f"and the rest is {(total - cost) / row.paper_total - 1:+z.1%} from the paper."
                )
                # A reason covers only its own cost, so it cannot hide a later regression.
                failures += [row.label] if _is_above(total - cost, row) else []
            operations = [spelled(each, row.weights) for each in (row.paper_counts, counts)]
            lines.append([row.label, *operations, f"{row.paper_total:.0f}", f"{total:.0f}", excess])
        heading = ["Row", "Paper's operations", "Our operations", "Paper", "Ours", "Excess"]
        if not any(row.paper_counts for row in self.rows):
            heading, *lines = ([line[0], *line[2:]] for line in (heading, *lines))
        blocks = [paragraph(self.note), grid(heading, lines)]
        for text, items in remarks.items():
            blocks += [paragraph(text), "\n".join(items)]
        return Result(blocks, failures)


def _is_above(total: float, row: Count) -> bool:
    return total > (1 + TOLERANCE) * row.paper_total
