"""What the templates know of a library. Each template gets the few of these that it needs."""

from dataclasses import dataclass

from curvesmith import __version__
from curvesmith.components.hashing import HASHES
from curvesmith.emit.program import Program
from curvesmith.emit.samples import SampleCall, SampleData, sample_calls
from curvesmith.emit.units import (
    MATRIX_FUNCTIONS,
    CodeFile,
    code_files,
    code_paths,
    hosted_assembly,
    shared_routines,
    table_scans,
)
from curvesmith.ir.field import Routine
from curvesmith.language.stack import Depth
from curvesmith.plan import CurvePlan, Plan
from curvesmith.targets.platforms import Platform
from curvesmith.targets.target import Scan


@dataclass(frozen=True)
class Outline:
    """The library as an application sees it."""

    name: str
    prefix: str
    PREFIX: str
    root: str  # the prefix of the whole library, which that of G2 begins with
    ROOT: str
    has_g2: bool  # whether this is the root of a library with a pairing
    version: str
    platform: Platform
    word_bits: int
    has_group: bool
    dimension: int  # of a scalar's split, or 0 without a group
    features: frozenset[str]
    hashes: list[str]
    is_rolled: bool  # whether a hash's rounds stay a loop
    has_short_hash: bool  # whether it also pads byte by byte
    has_signatures: bool
    declassifies: bool
    has_lanes: bool  # whether it has routines on vectors
    needs_vectors: bool  # whether it runs only on a CPU that has them
    exports: dict[str, SampleCall]
    samples: SampleData
    stacks: dict[str, Depth]

    @staticmethod
    def of(program: Program) -> "Outline":
        plan = program.plan
        return Outline(
            name=plan.name,
            prefix=plan.prefix,
            PREFIX=plan.prefix.upper(),
            root=plan.root_prefix,
            ROOT=plan.root_prefix.upper(),
            has_g2=bool(plan.g2),
            version=__version__,
            platform=plan.target.platform,
            word_bits=plan.target.machine.word_bits,
            has_group=isinstance(plan, CurvePlan),
            dimension=plan.curve.splitting.dimension if isinstance(plan, CurvePlan) else 0,
            features=frozenset(each.feature for each in plan.components if each.feature),
            hashes=[each for each in HASHES if each in program.runtime_headers],
            is_rolled=plan.request.economy.rolls_hashes,
            has_short_hash=plan.request.economy.has_short_hash,
            has_signatures=any(each.name.endswith("_verify") for each in program.library.module.exports),
            declassifies="declassify" in program.runtime_headers,
            has_lanes=bool(program.lanes),
            needs_vectors=bool(plan.target.vectors and not plan.target.paths),
            exports={each.name: each for each in sample_calls(program.library.module)},
            samples=SampleData.of(program.library.module),
            stacks=program.stacks,
        )


@dataclass(frozen=True)
class RoutineFiles:
    """The routines, and the files that define them."""

    routines: tuple[Routine, ...]
    scans: list[Scan]
    has_matrices: bool
    layouts: dict[str, tuple[str, ...]]
    symbols: list[str]
    routines_file: str
    assembled: list[Routine]  # where a sanitizer cannot see
    assembled_scans: list[Scan]
    dispatched: list[Routine]
    paths: dict[str, list[CodeFile]]  # empty unless the library picks one at run time

    @staticmethod
    def of(plan: Plan) -> "RoutineFiles":
        scans, assembly, is_binary = table_scans(plan), hosted_assembly(plan), plan.field.code.is_binary
        return RoutineFiles(
            routines=plan.routines,
            scans=scans,
            has_matrices=is_binary,
            layouts=plan.layouts,
            symbols=[
                *(x.name for x in plan.routines),
                *(f"{x.type}_lookup" for x in scans),
                *MATRIX_FUNCTIONS * is_binary,
            ],
            routines_file=" and ".join(each.path.removeprefix("src/") for each in code_files(plan)),
            assembled=[x for x in plan.routines if x.name in {name for each in assembly for name in each.functions}],
            assembled_scans=[scan for each in assembly for scan in each.scans],
            dispatched=[*plan.routines[: len(plan.routines) - len(shared_routines(plan))]],
            paths=code_paths(plan) if plan.target.paths else {},
        )
