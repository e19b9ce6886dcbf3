"""Steps of a library that it does not export, built so that they can be timed."""

import hashlib
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from curvesmith.host import compiler
from variants import Variant

_NEEDED_BY_THE_TIMER = ("mul_base", "point_add", "point_encode")


@dataclass(frozen=True)
class Probe:
    source: str  # the library's file whose names the statement uses
    statement: str  # C, on the variables of probe.c
    repeats: int = 64  # in one call, which hides the cost of the call. 1 where each scalar must be new.

    @property
    def name(self) -> str:
        return "probe_" + hashlib.sha256(repr(self).encode()).hexdigest()[:10]


@cache
def probe_library(variant: Variant, probe: Probe) -> Path:
    macros = {"PROBE": f"{variant.prefix}_{probe.name}", "STATEMENT": probe.statement, "REPEATS": str(probe.repeats)}
    needed = [f"-Wl,-u,{variant.prefix}_{each}" for each in _NEEDED_BY_THE_TIMER]
    return compile_inside(variant, probe.source, "probe.c", f"{probe.name}.so", macros, "-shared", "-fPIC", *needed)


def compile_inside(
    variant: Variant, source: str, program: str, output: str, macros: Mapping[str, str], *flags: str
) -> Path:
    """Compiles one of our C files, which includes a source of the library, and links it with the rest."""
    folder, prefix = variant.folder, variant.prefix
    options = ["-std=c11", "-O2", "-pthread", "-iquote", str(folder / "include"), "-iquote", str(folder / "src")]
    options += [f"-D{name}={value}" for name, value in {"SOURCE": f'"{prefix}_{source}.c"', **macros}.items()]
    inputs, path = [str(Path(__file__).with_name(program)), str(folder / f"lib{prefix}.a")], folder / "obj" / output
    subprocess.run([*shlex.split(compiler()), *options, *flags, "-o", str(path), *inputs], check=True)
    return path
