"""Lets a library run on a CPU without its vector unit, with the prover's model in the place of the instructions."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

from curvesmith import toolchain
from curvesmith.emit.lanes import LaneFile
from curvesmith.emit.program import Program
from curvesmith.errors import CheckError
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.plan import Plan
from curvesmith.rendering import render
from curvesmith.targets.registry import lacks_only_vectors
from curvesmith_verify.smt.verdict import NotProvedError
from curvesmith_verify.vectors.graph import Op
from curvesmith_verify.vectors.model import STEP_BYTES, program_of

_NOTICE = "Putting the prover's model in the place of the vector instructions, which this CPU lacks"
_STEPS, _SOURCE, _LABEL = "model/steps", "model/lanes.c", "model_steps"
_WITHOUT_AVX_512 = b"""#include <immintrin.h>
#define AVX_512
#define HALF(a, b, i, n) _mm_clmulepi64_si128(_mm256_extracti128_si256(a, n), _mm256_extracti128_si256(b, n), i)
#undef _mm256_clmulepi64_epi128
#define _mm256_clmulepi64_epi128(a, b, i) _mm256_set_m128i(HALF(a, b, i, 1), HALF(a, b, i, 0))
"""


@dataclass(frozen=True)
class _Model:
    prefix: str
    programs: list[tuple[LaneRoutine, int, int]]  # each with its first step and their number
    longest: int
    operations: tuple[str, ...] = tuple(each.name for each in Op)
    steps_label: str = _LABEL


def runnable(plan: Plan, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files themselves, if this CPU can run them."""
    return modelled(plan, files) if lacks_only_vectors(plan.target) else dict(files)


def run_harness(plan: Plan, files: Mapping[str, bytes]) -> toolchain.HarnessRun:
    with toolchain.workshop(runnable(plan, files), plan.target) as shop:
        shop.make("programs")
        return shop.run_harness()


def modelled(plan: Plan, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The file of vector routines is assembled as it is now, and replaced by one that runs what the prover reads.

    The C of a binary field is compiled for AVX2 instead, with each pair of carry-less products as two.
    """
    logging.getLogger("curvesmith").info(_NOTICE)
    files = {x: _WITHOUT_AVX_512 * x.endswith("_carryless.c") + data for x, data in files.items()}
    for each in Program.of(plan).groups:
        files |= _modelled_lanes(each.plan, each.lanes, files) if each.lanes else {}
    return files


def _modelled_lanes(plan: Plan, lanes: LaneFile, files: Mapping[str, bytes]) -> dict[str, bytes]:
    steps = plan.folder + _STEPS
    with toolchain.workshop(files, plan.target) as shop:
        code = shop.assemble(lanes.path)
        try:
            programs = [program_of(code, f"{plan.prefix}_internal_{x.name}", x) for x in lanes.lane_routines]
        except NotProvedError as failure:
            raise CheckError(f"the prover's model cannot run {lanes.path}: {failure.detail}") from None
        counts = [len(each) // STEP_BYTES for each in programs]
        listed = [*zip(lanes.lane_routines, accumulate(counts, initial=0), counts, strict=False)]
        shop.add({_SOURCE: render("harness/lane_model.c.j2", _Model(plan.prefix, listed, max(counts))).encode()})
        data = f'.data\n.p2align 4\n{_LABEL}:\n.incbin "{steps}"\n'.encode()
        return {lanes.path: shop.compile_to_assembly(_SOURCE) + data, steps: b"".join(programs)}
