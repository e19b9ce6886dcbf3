"""A comparison as Markdown, CSV, LaTeX or a chart. A label is a user's text, and stays text in each."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from curvesmith.comparing.comparison import Row
from curvesmith.rendering import render

_COUNTS = ("M", "S", "C", "A", "I")
_LEGEND = (
    "Mean operations in the field: products M, squares S, products by large constants C, additions A and inversions I."
)
_LATEX_WORDS = {"\\": "backslash", "^": "asciicircum", "~": "asciitilde", "<": "less", ">": "greater", "|": "bar"}
_BAR_PIXELS, _ROW_PIXELS, _LETTER_PIXELS = 360, 22, 7


def _cells(rows: Sequence[Row], unit: str) -> list[list[str]]:
    """The heading is first."""
    times = [f"Least {unit}", f"Median {unit}", "Ratio"] * any(each.timing for each in rows)
    lines = [["Function", "Library", *_COUNTS, *times]]
    for row in rows:
        lines.append([row.function, row.label, *(f"{row.counts[x]:.1f}".removesuffix(".0") for x in _COUNTS)])
        if row.timing:
            lines[-1] += [f"{row.timing.least:.0f}", f"{row.timing.median:.0f}", f"{row.ratio:.2f}"]
    return lines


def markdown(rows: Sequence[Row], method: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    heading, *lines = ([*map(plain, each)] for each in _cells(rows, "ns"))
    table = (heading, ["---"] * 2 + ["---:"] * (len(heading) - 2), *lines)
    return "".join(f"| {' | '.join(each)} |\n" for each in table) + f"\n{_LEGEND} {plain(method)}\n"


def comma_separated(rows: Sequence[Row], _: str) -> str:
    # A spreadsheet would run a cell that starts with one of these as a formula.
    cells = [[re.sub(r"^[=+@-]", r"'\g<0>", x) for x in each] for each in _cells(rows, "ns")]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(cells)
    return text.getvalue()


def latex(rows: Sequence[Row], method: str) -> str:
    def plain(text: str) -> str:
        def escaped(sign: re.Match[str]) -> str:
            return f"\\text{_LATEX_WORDS[sign[0]]}{{}}" if sign[0] in _LATEX_WORDS else f"\\{sign[0]}"

        return re.sub(r"[\\^~<>|#$%&_{}]", escaped, text).replace("--", "-{}-{}")

    heading, *lines = (" & ".join(map(plain, each)) + r" \\" for each in _cells(rows, "(ns)"))
    columns, body = "ll" + "r" * (heading.count(" & ") - 1), iter(lines)
    groups = ([*(next(body) for _ in own), r"\hline"] for _, own in groupby(rows, lambda each: each.function))
    table = [f"\\begin{{tabular}}{{{columns}}}", r"\hline", heading, r"\hline", *(x for each in groups for x in each)]
    return "\n".join([f"% {_LEGEND}", f"% {method}", *table, r"\end{tabular}"]) + "\n"


@dataclass(frozen=True)
class _Bar:
    y: int
    label: str
    length: float  # 0 for the heading of a function
    figure: str


@dataclass(frozen=True)
class _Chart:
    bars: list[_Bar]
    left: int
    width: int
    height: int
    method: str


def chart(rows: Sequence[Row], method: str) -> str:
    """Of the least times, or else of the products and squares. Each function has a scale of its own."""

    def size(row: Row) -> float:
        return row.timing.least if row.timing else sum(row.counts[each] for each in "MSC")

    bars = list[_Bar]()
    for function, group in groupby(rows, lambda each: each.function):
        most = max(map(size, own := [*group])) or 1
        bars.append(_Bar(_ROW_PIXELS * (len(bars) + 1), function, 0, ""))
        for row in own:
            figure = f"{size(row):,.0f} " + (f"ns ({row.ratio:.2f})" if row.timing else "M + S + C")
            length = round(_BAR_PIXELS * size(row) / most, 1)
            bars.append(_Bar(_ROW_PIXELS * (len(bars) + 1), escape(row.label), length, figure))
    left = _LETTER_PIXELS * (3 + max(len(x) for each in rows for x in (each.label, each.function)))
    width = left + _BAR_PIXELS + 24 * _LETTER_PIXELS
    return render("build/chart.svg.j2", _Chart(bars, left, width, bars[-1].y + _ROW_PIXELS, escape(method)))


FORMATS: dict[str, Callable[[Sequence[Row], str], str]] = {
    "markdown": markdown,
    "csv": comma_separated,
    "latex": latex,
    "svg": chart,
}
SUFFIXES = {".md": "markdown", ".csv": "csv", ".tex": "latex", ".svg": "svg"}
