"""Builds and tests each variant, and gathers the rows of the table."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from curvesmith import pipeline, toolchain
from curvesmith.comparing.measuring import Call, Counts, Timing, read_counts, time_in_turns
from curvesmith.errors import CheckError, InputError
from curvesmith.plan import CurvePlan

FUNCTIONS = (
    "ecdh",
    "mul",
    "mul_base",
    "mul_vartime",
    "mul2_vartime",
    "mul2_prepared_vartime",
    "mul2_verify",
    "mul2_enlarged_verify",
    "point_double",
    "point_add",
    "point_encode",
    "eac_mul",
    "eac_mul_base",
    "eac_mul_x",
    "mul_parallel/2",
    "mul_parallel/4",
    "mul_parallel_vartime/2",
    "mul_parallel_vartime/4",
    "msm_vartime/16",
    "msm_vartime/4096",
)
USUAL_FUNCTIONS = ("ecdh", "mul", "mul_base", "mul_vartime")


@dataclass(frozen=True)
class Subject:
    label: str
    counts: Counts
    call: Call  # of no function yet


@dataclass(frozen=True)
class Row:
    function: str
    label: str
    counts: dict[str, float]
    timing: Timing | None = None
    ratio: float | None = None  # of its least time to that of the function's first row


def build_subject(label: str, plan: CurvePlan, stack: ExitStack) -> Subject:
    """Its folder lasts as long as the stack."""
    shop = stack.enter_context(toolchain.workshop(pipeline.render_library(plan), plan.target))
    shop.make(library := f"lib{plan.prefix}.so", "obj/count")
    if not (harness := shop.run_harness()).succeeded:
        raise CheckError(f"the harness of {label} failed:\n{harness.output}")
    call = Call(shop.folder / library, plan.prefix, "", plan.curve.scalar_bytes, plan.costs.bytes("point"))
    return Subject(label, read_counts(shop.run_program("obj/count")), call)


def measure(subjects: Sequence[Subject], functions: Sequence[str], rounds: int) -> list[Row]:
    """With no rounds, nothing is timed. A library that lacks a function has no row for it."""
    rows = []
    for function in functions:
        if not (having := [each for each in subjects if function in each.counts]):
            raise InputError(f"none of these libraries has {function}")
        own = [Row(function, each.label, each.counts[function]) for each in having]
        if rounds:
            timings = time_in_turns([replace(each.call, function=function) for each in having], rounds)
            own = [replace(x, timing=y, ratio=y.least / timings[0].least) for x, y in zip(own, timings, strict=True)]
        rows += own
    return rows
