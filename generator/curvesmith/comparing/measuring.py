"""Reads a library's counting build, and times functions of several libraries in turns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith.resources import resource_folder
from curvesmith.toolchain import workshop

Counts = dict[str, dict[str, float]]
"""By function, and then by the columns of `make count`."""


@dataclass(frozen=True)
class Call:
    library: Path
    prefix: str
    function: str  # as templates/build/compare.c names it
    scalar_bytes: int
    point_bytes: int


@dataclass(frozen=True)
class Timing:
    least: float  # nanoseconds
    median: float
    scratch_bytes: int


def read_counts(output: str) -> Counts:
    (_, *columns), *rows = map(str.split, output.splitlines())
    return {name: dict(zip(columns, map(float, values), strict=True)) for name, *values in rows}


def time_in_turns(calls: Sequence[Call], rounds: int) -> list[Timing]:
    words = [str(x) for each in calls for x in vars(each).values()]
    with workshop({"compare.c": (resource_folder("templates") / "build/compare.c").read_bytes()}) as shop:
        shop.compile("compare", ["compare.c"], ["-ldl"])
        rows = map(str.split, shop.run_program("compare", str(rounds), *words).splitlines())
    return [Timing(float(least), float(median), int(scratch)) for least, median, scratch in rows]
