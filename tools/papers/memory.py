"""Tables of working memory, measured by memory.c inside a built library."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from papers.page import grid, paragraph
from papers.probes import compile_inside
from papers.table import Bench, Result
from variants import Variant


@dataclass(frozen=True)
class Memory:
    label: str
    paper_registers: int  # that hold points
    paper_bytes: int  # with its temporaries
    variant: Variant
    function: str
    source: str  # the library's file whose names `points` uses
    points: str  # a C expression for the bytes of the points that the main loop keeps


@dataclass(frozen=True)
class MemoryTable:
    title: str
    note: str
    rows: Sequence[Memory]

    def variants(self, is_timed: bool) -> list[Variant]:
        return [row.variant for row in self.rows]

    def measure(self, bench: Bench) -> Result:
        heading = ["Row", "Paper's point registers", "Ours", "Paper's bytes", "Our bytes of points", "Our whole stack"]
        lines = []
        for row in self.rows:
            registers, points, stack = measure_memory(row.variant, row.function, row.source, row.points)
            lines.append([row.label, str(row.paper_registers), registers, str(row.paper_bytes), points, stack])
        return Result([paragraph(self.note), grid(heading, lines)])


def measure_memory(variant: Variant, function: str, source: str, points: str) -> list[str]:
    """The field elements and the bytes of `points`, and the bytes of stack."""
    prefix = variant.prefix
    macros = {"FUNCTION": f"{prefix}_{function}", "GENERATOR": f"{prefix}_point_generator", "POINTS": f"({points})"}
    return subprocess.check_output([compile_inside(variant, source, "memory.c", "memory", macros)], text=True).split()
