"""Renders the headers and `src/`: all that an application compiles."""

from dataclasses import dataclass

from curvesmith.backends.c import files as printed
from curvesmith.backends.c.linking import Linking
from curvesmith.components.hashing import HASHES
from curvesmith.emit.banners import Files, with_banners
from curvesmith.emit.hashes import hash_files
from curvesmith.emit.program import Program
from curvesmith.emit.stack import GAP_WORDS
from curvesmith.emit.units import code_files, table_scans
from curvesmith.emit.views import Outline, RoutineFiles
from curvesmith.ir.field import Spacing
from curvesmith.language.constants import Constant
from curvesmith.language.stack import Depth
from curvesmith.language.types import SCRATCH_ALIGNMENT, Record
from curvesmith.models.model import Model
from curvesmith.plan import CurvePlan, Plan
from curvesmith.rendering import render

# The runtime's files, by the header that an external function names.
_RUNTIME = {
    "declassify": {"src/{}_declassify.c": "declassify.c"},
    "parallel": {"include/{}_parallel.h": "parallel.h", "src/{}_pool.c": "pool.c"},
}
_FRAMES = {
    "src/{}_internal.h": "frames/internal.h",
    "src/{}_procedures.h": "frames/procedures.h",
    "src/{}_wipe.h": "runtime/wipe.h",
    "src/{}_wipe.c": "runtime/wipe.c",
}
# A field's library has few files, so there the frames hold these.
_SMALL_HEADERS = {"src/{}_runtime.h": "runtime/runtime.h", "src/{}_words.h": "runtime/words.h"}


@dataclass(frozen=True)
class _Storage:
    """How elements and points are kept."""

    field_text: str
    degree: int
    limbs: int
    stored_max: int
    radix: int
    spacing: Spacing | None
    model: Model | None
    constants: dict[str, str]  # of the formulas
    integer_types: list[Record]
    aliases: dict[str, str]


@dataclass(frozen=True)
class _Printed:
    """The module's parts of the headers."""

    public_constants: dict[str, str]  # the symbol of each
    public_text: dict[str, str]  # of each header but the main one
    shared_data: str
    linked_names: list[str]
    prototypes: str
    shared_helpers: str


@dataclass(frozen=True)
class _Runtime:
    has_lone_routines: bool
    scratch_alignment: int = SCRATCH_ALIGNMENT
    gap_words: Depth = GAP_WORDS


@dataclass(frozen=True)
class _Header:
    """Of the whole library."""

    field_text: str
    declarations: list[str]  # of each group
    all_stacks: dict[str, Depth]


def source_files(plan: Plan, program: Program | None = None) -> Files:
    program = program or Program.of(plan)
    stacks = {x.library.module.label(y): x.stacks[y.name] for x in program.groups for y in x.library.module.exports}
    header = _Header(str(plan.field.numbers), [printed.public_text(x.linking) for x in program.groups], stacks)
    files = {f"include/{plan.prefix}.h": render("frames/public.h.j2", Outline.of(program), header)}
    for each in program.groups:
        files |= _group_files(each)
    return with_banners(plan, dict(sorted(files.items())))


def _group_files(program: Program) -> Files:
    plan, prefix, linking = program.plan, program.plan.prefix, program.linking
    outline, routines = Outline.of(program), RoutineFiles.of(plan)
    templates = _FRAMES | (_SMALL_HEADERS if outline.has_group else {})
    for header in program.runtime_headers:
        templates |= {path: f"runtime/{name}" for path, name in _RUNTIME.get(header, {}).items()}
    if routines.assembled and outline.has_group:
        templates["src/{}_sanitizer.h"] = "runtime/sanitizer.h"
    if plan.target.paths:
        templates["src/{}_dispatch.c"] = "targets/dispatch.c"
    runtime = _Runtime(bool(program.wipes.lone_routines))
    views = outline, routines, _storage(program), _printed(linking), runtime
    files = {path.format(prefix): render(f"{template}.j2", *views) for path, template in templates.items()}
    files |= {f"src/{prefix}_{name}.c": printed.unit_text(linking, name, program.wipes) for name in linking.units}
    for name in outline.hashes:
        files |= hash_files(outline, HASHES[name].hash)
    if lanes := program.lanes:
        files |= {lanes.path: lanes.code.text, f"src/{prefix}_lanes.h": render("frames/lanes.h.j2", outline, lanes)}
    return files | {each.path: each.text(prefix) for each in code_files(plan)}


def _storage(program: Program) -> _Storage:
    plan, numbers, representation = program.plan, program.plan.field.numbers, program.plan.field.code.representation
    used = set().union(*(formula.reads() for formula in plan.formulas.values()))
    return _Storage(
        field_text=str(numbers),
        degree=numbers.degree,
        limbs=plan.field.limbs,
        stored_max=representation.stored_max,
        radix=representation.radix,
        spacing=representation.spacing,
        model=plan.model if isinstance(plan, CurvePlan) else None,
        constants={name: numbers.text(numbers(*value)) for name, value in plan.constants.items() if name in used},
        integer_types=program.library.f.routines.integer_types,
        aliases=plan.aliases | ({"affine_lookup": "entry_lookup"} if len(table_scans(plan)) == 1 else {}),
    )


def _printed(linking: Linking) -> _Printed:
    headers = {each.declaration.export.header for each in linking.module.exports if each.declaration.export}
    return _Printed(
        public_constants={
            x.name: linking.module.symbol(x) for x in printed.public_items(linking) if isinstance(x, Constant)
        },
        public_text={header: printed.public_text(linking, header) for header in headers if header},
        shared_data=printed.shared_data(linking),
        linked_names=printed.linked_names(linking),
        prototypes=printed.prototypes(linking),
        shared_helpers=printed.shared_helpers(linking),
    )


def unused_sources(program: Program, exports: tuple[str, ...]) -> set[str]:
    """The units of procedures that a program does not link if it calls only these functions."""
    linking = program.linking
    waiting = [each.unit.name for each in linking.module.exports if each.name in exports and each.unit]
    needed: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += linking.units_used_by(name)
    unused = linking.units.keys() - needed
    runtime = {path.format(linking.prefix) for name in unused for path in _RUNTIME.get(name, {}) if path.endswith(".c")}
    return runtime | {f"src/{linking.prefix}_{name}.c" for name in unused}
