"""Builds variants of the shipped specs under build/, and counts and times their functions."""

import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from curvesmith import pipeline
from curvesmith.comparing.measuring import Call, Counts, Timing, read_counts, time_in_turns
from curvesmith.emit.folder import install
from curvesmith.host import compiler
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_library
from curvesmith.spec.document import load_spec, shipped_specs
from curvesmith.targets.registry import NATIVE, scalar_target

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/variants"
SCALAR = "scalar"
"""As a target: what `native` is, without the lanes."""
WITHOUT_LANES = "VARIANTS_WITHOUT_LANES"
"""If this is set, `native` is that too. A variable also reaches the tools of an earlier commit."""


@dataclass(frozen=True)
class Variant:
    spec: str
    options: tuple[tuple[str, str], ...] = ()
    target: str = SCALAR

    @staticmethod
    def of(spec: str, target: str = SCALAR, **options: str | int) -> "Variant":
        return Variant(spec, tuple(sorted((key, str(value)) for key, value in options.items())), target)

    @property
    def prefix(self) -> str:
        return "v" + hashlib.sha256(repr(self).encode()).hexdigest()[:10]

    @property
    def is_field(self) -> bool:
        return ("curve", "") in self.options

    @property
    def folder(self) -> Path:
        return BUILD / f"{self.spec}-{self.prefix}"

    def __str__(self) -> str:
        return ", ".join([self.spec, *(f"{key}: {value}" for key, value in self.options)])


@dataclass(frozen=True)
class Built:
    scalar_bytes: int
    point_bytes: int
    counts: Counts
    sample_point: bytes = b""  # encoded
    multiplier: str = ""  # the instruction that its word products take
    has_lanes: bool = False  # whose products are not counted


def build_all(variants: Iterable[Variant]) -> dict[Variant, Built]:
    distinct = list(dict.fromkeys(variants))
    built = {}
    with ProcessPoolExecutor() as pool:
        for variant, result in zip(distinct, pool.map(_build, distinct), strict=True):
            built[variant] = result
            print(f"Built {len(built)} of {len(distinct)}: {variant}", file=sys.stderr)
    return built


def call_of(built: dict[Variant, Built], variant: Variant, function: str) -> Call:
    sizes = built[variant].scalar_bytes, built[variant].point_bytes
    return Call(variant.folder / f"lib{variant.prefix}.so", variant.prefix, function, *sizes)


def time_together(built: dict[Variant, Built], subjects: Sequence[tuple[Variant, str]], rounds: int) -> list[Timing]:
    """Each subject is a variant and a function."""
    return time_in_turns([call_of(built, *each) for each in subjects], rounds)


def _build(variant: Variant) -> Built:
    options = dict(variant.options) | {"prefix": variant.prefix}
    # The shipped tuning is for the shipped spec, but for the sizes of its fixed tables.
    tuning = None if options.keys() <= {"prefix", "base_table", "wide_table"} else pipeline.NO_TUNING
    target = variant.target
    if target == SCALAR or (target == NATIVE and os.environ.get(WITHOUT_LANES)):
        target = scalar_target(NATIVE, load_spec(shipped_specs()[variant.spec]).spec.field.polynomial is not None)
    plan = pipeline.plan_spec(shipped_specs()[variant.spec], target, tuning, [*map("=".join, options.items())])
    BUILD.mkdir(parents=True, exist_ok=True)
    install(variant.folder, pipeline.render_library(plan))
    make = ["make", "-s", "--no-print-directory", "-C", str(variant.folder), f"CC={compiler()}"]
    run([*make, "all", "test"])
    multiplier = "v" * plan.target.pairs_products + "pclmulqdq" if plan.field.code.is_binary else "mulx"
    if not isinstance(plan, CurvePlan):
        return Built(0, 0, {}, b"", multiplier)
    counts = read_counts(run([*make, "count"]))
    model = reference_library(plan.curve)
    point = model.encode(model.mul(model.generator, model.order // 3))
    return Built(model.scalar_bytes, plan.costs.bytes("point"), counts, point, multiplier, bool(plan.target.vectors))


def run(command: list[str], **variables: str) -> str:
    environment = {key: value for key, value in os.environ.items() if key not in ("MAKEFLAGS", "MFLAGS")}
    result = subprocess.run(command, env=environment | variables, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        raise RuntimeError(f"{shlex.join(command[:6])} failed:\n{result.stdout}")
    return result.stdout
