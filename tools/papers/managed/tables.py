"""Tables 4, 5, 6 and 9 of Dosso et al., beside Go's math/big."""

from collections.abc import Sequence
from dataclasses import dataclass

from papers.managed.running import Measured, has_go, time_functions, time_steps
from papers.page import grid, paragraph
from papers.table import Bench, Result
from variants import Variant

_SIZES = ((192, 269), (256, 358), (384, 538))
# At each size: on Android, with Java SE, and with GMP.
_STEPS = {
    ("product", "Product"): ("1.04 1.76 1.16", "1.00 1.83 1.17", "1.92 1.75 1.37"),
    ("reduction", "Reduction"): ("1.05 1.65 1.32", "1.08 1.81 1.32", "1.13 1.89 1.55"),
    ("both", "Modular product"): ("1.05 1.67 1.26", "1.06 1.81 1.27", "1.36 1.86 1.49"),
    ("allocation", "Allocation"): ("1.01 - -", "1.00 - -", "1.00 - -"),
}


def _obstacle(bench: Bench) -> str:
    return "not timed" if not bench.rounds else "" if has_go() else "not measured: needs golang-go"


def _ratio(above: Sequence[Measured], below: Sequence[Measured]) -> str:
    mean = sum(x.mean for x in above) / sum(x.mean for x in below)
    return f"{mean:.2f} ({sum(x.median for x in above) / sum(x.median for x in below):.2f})"


class BigIntegerSteps:
    title = "Tables 4 and 5, steps of a big-integer library"

    def variants(self, is_timed: bool) -> list[Variant]:
        return []

    def measure(self, bench: Bench) -> Result:
        obstacle = _obstacle(bench)
        times = {} if obstacle else time_steps(bench.rounds)
        lines = [
            [
                f"{label}, {long} over {short} bits",
                *figures.split(),
                obstacle or _ratio([times[f"{name}/{long}"]], [times[f"{name}/{short}"]]),
            ]
            for (name, label), rows in _STEPS.items()
            for (short, long), figures in zip(_SIZES, rows, strict=True)
        ]
        note = (
            "The cost of a chain's wider field. By the paper's inequality (3), chains beat W-GLV-SAC where the ratio "
            "of modular products is below 1.29. Ours is Go's math/big, with a new object for each result, as in Java. "
            "The ratio is of the mean times, which include garbage collection, with that of the medians in brackets."
        )
        heading = ["Row", "Paper, Android", "Paper, Java SE", "Paper, GMP", "Go's math/big"]
        return Result([paragraph(note), grid(heading, lines)])


@dataclass(frozen=True)
class Rival:
    name: str
    variant: Variant
    function: str
    whole: tuple[str, str]  # the paper's ratios, on Android and with GMP
    x_only: tuple[str, str]


@dataclass(frozen=True)
class BigIntegerChains:
    chains: Variant
    rivals: Sequence[Rival]
    title: str = "Tables 6 and 9, over a big-integer library"

    def variants(self, is_timed: bool) -> list[Variant]:
        return []

    def measure(self, bench: Bench) -> Result:
        whole, x_only = (self.chains, "eac_mul"), (self.chains, "eac_mul_x")
        subjects = [whole, x_only, *((x.variant, y) for x in self.rivals for y in (x.function, "point_encode"))]
        obstacle = _obstacle(bench)
        times = {} if obstacle else time_functions([*dict.fromkeys(subjects)], bench.rounds)
        lines = []
        for rival in self.rivals:
            own, encoding = (rival.variant, rival.function), (rival.variant, "point_encode")
            for label, figures, above, below in (
                ("EAC", rival.whole, whole, [own]),
                ("x-only EAC", rival.x_only, x_only, [own, encoding]),
            ):
                ours = obstacle or _ratio([times[above]], [times[each] for each in below])
                lines.append([f"{label} over {rival.name}", *figures, ours])
        note = (
            "Our generated Go procedures and formulas, with math/big in place of the field's routines, timed as for "
            "Tables 4 and 5. Each result is checked against the reference model. The scalar's split stays in words, so "
            "the paper's figures are those without the split."
        )
        return Result([paragraph(note), grid(["Row", "Paper, Android", "Paper, x64 with GMP", "Go's math/big"], lines)])
