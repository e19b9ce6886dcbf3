"""Renders the harness: the components' parts, and those that every library has."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from curvesmith.components.component import Library
from curvesmith.components.harness import HarnessPart
from curvesmith.emit.harness.answers import answer_tests
from curvesmith.emit.harness.compact import compact_cases, compact_parts
from curvesmith.emit.harness.routine_cases import routine_tests
from curvesmith.emit.harness.split_cases import split_cases
from curvesmith.emit.program import Program
from curvesmith.emit.views import Outline, RoutineFiles
from curvesmith.rendering import render
from curvesmith.targets.platforms import CORTEX_M4


@dataclass(frozen=True)
class _Parts:
    parts: list[str]


def part_names(library: Library) -> list[str]:
    is_simulated = library.plan.target.platform.is_simulated
    return compact_parts(library) if is_simulated else [each.name for each in _parts(library)]


def harness_files(program: Program, outline: Outline, routines: RoutineFiles) -> dict[str, str]:
    library, views = program.library, dict[str, list[object]]({name: [] for name in _checking_files(outline)})
    if outline.platform.is_simulated:
        views["compact.c"] = [*compact_cases(library)]
    else:
        views |= {f"harness.{kind}": [_Parts(part_names(library))] for kind in "ch"}
        views |= {f"{each.name}.c": [each.cases()] for each in _parts(library)}
    folder = f"{program.plan.folder}test"
    return {f"{folder}/{name}": render(f"harness/{name}.j2", outline, routines, *own) for name, own in views.items()}


def _parts(library: Library) -> Iterator[HarnessPart]:
    yield HarnessPart("routines", partial(routine_tests, library.plan))
    if library.plan.splits:
        yield HarnessPart("split", partial(split_cases, library))
    yield from (part for component in library for part in component.harness())
    yield HarnessPart("answers", partial(answer_tests, library))


def _checking_files(outline: Outline) -> list[str]:
    """The checks for side channels, and what lets a program run on the platform. Both groups share the latter."""
    platform = outline.platform
    support = [
        *["compare_traces.c"] * platform.may_use_qemu,
        CORTEX_M4.support if platform.may_be_bare_metal else platform.support,
    ]
    return [
        "secret_calls.h",
        "wiping.c",
        *["constant_time.c"] * platform.is_hosted,
        *["trace.c"] * platform.is_hosted,
        *["emulated_trace.c"] * platform.may_use_qemu,
        *["cycles.c", "simulate.c", "simulator.h"] * platform.is_simulated,
        *filter(None, support * (outline.prefix == outline.root)),
    ]
