"""Renders every file of a library. The same plan always gives the same bytes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith.emit.banners import Files, regenerating_command, spec_file, with_banners
from curvesmith.emit.bindings import binding_files, require_bindable
from curvesmith.emit.counting import UNCOUNTED_SOURCES, routine_tallies
from curvesmith.emit.facts import Facts, plan_facts, subject_facts
from curvesmith.emit.firmware import firmware_files
from curvesmith.emit.harness.files import harness_files, part_names
from curvesmith.emit.integration import Build, integration_files
from curvesmith.emit.manifest import MANIFEST, Language, Manifest
from curvesmith.emit.native.library import native_files, native_readme
from curvesmith.emit.program import Program
from curvesmith.emit.single.files import single_files
from curvesmith.emit.sources import source_files
from curvesmith.emit.units import code_files
from curvesmith.emit.views import Outline, RoutineFiles
from curvesmith.footprint import main_functions
from curvesmith.plan import CurvePlan, Plan
from curvesmith.plan.request import Source
from curvesmith.rendering import render
from curvesmith.spec.tuning import FORMAT, Choices, Tuning, tuning_beside
from curvesmith.targets.platforms import CORTEX_M4, Platform


@dataclass(frozen=True)
class _Makefile:
    parts: list[str]  # of the harness
    tests: dict[str, list[str]]  # the sources of each group's harness, by its folder
    uncounted: list[str]
    main_functions: list[str]
    bare_arm: Platform = CORTEX_M4


@dataclass(frozen=True)
class _Readme:
    description: str
    fence: str
    facts: Facts
    topics: dict[str, list[str]]
    warnings: Sequence[str]
    command: str


def library_files(plan: Plan, bindings: Sequence[Language] = (), single_file: bool = False) -> Files:
    require_bindable(plan, bindings)
    program, spec, language = Program.of(plan), spec_file(plan), plan.request.language
    files = _c_files(program, bindings, single_file) if language is Source.C else _native_files(program)
    files |= with_banners(plan, {spec: plan.request.resolved_spec})
    if isinstance(plan, CurvePlan) and plan.choices != Choices():
        tuning = Tuning(format=FORMAT, curve=plan.curve.digest, targets={plan.target.name: plan.choices})
        files[tuning_beside(Path(spec)).name] = tuning.text()
    manifest = Manifest.describing(
        files, plan.name, plan.prefix, plan.target.name, spec, bindings, language, single_file
    )
    return dict(sorted((files | {MANIFEST: manifest.text()}).items()))


def _c_files(program: Program, bindings: Sequence[Language], single_file: bool) -> Files:
    plan = program.plan
    sources, outline, routines = source_files(plan, program), Outline.of(program), RoutineFiles.of(plan)
    others = {
        **{path: text for each in program.groups for path, text in _checking_files(each).items()},
        "README.md": render("build/README.md.j2", outline, routines, _readme(program, bindings, single_file)),
        **(single_files(plan.prefix, sources) if single_file else {}),
        **binding_files(program, outline, Build.of(plan, sources), bindings),
    }
    return sources | with_banners(plan, others) | build_files(program, sources)


def _checking_files(program: Program) -> Files:
    outline, routines = Outline.of(program), RoutineFiles.of(program.plan)
    return harness_files(program, outline, routines) | _bench_files(program, outline, routines)


def _native_files(program: Program) -> Files:
    readme = render("build/README.native.md.j2", Outline.of(program), _readme(program, ()), native_readme(program))
    return with_banners(program.plan, native_files(program) | {"README.md": readme})


def build_files(program: Program, sources: Collection[str]) -> Files:
    """The Makefile and the files for other build systems, for the paths that `source_files` gives."""
    plan, outline, build = program.plan, Outline.of(program), Build.of(program.plan, sources)
    uncounted = [
        *(each.path for each in (*code_files(plan), program.lanes) if each),
        *(f"src/{plan.prefix}_{x}.c" for x in UNCOUNTED_SOURCES),
        *(path for path in sources if plan.g2 and path.startswith(f"src/{plan.g2.prefix}_") and path[-2:] != ".h"),
    ]
    tests = {
        each.plan.folder: [f"{each.plan.folder}test/{x}.c" for x in ("harness", *part_names(each.library))]
        for each in program.groups
    }
    own = _Makefile(part_names(program.library), tests, uncounted, main_functions(outline.exports))
    makefile = render("build/Makefile.j2", outline, build, own)
    return with_banners(plan, {"Makefile": makefile} | integration_files(outline, build)) | firmware_files(
        plan, outline, build
    )


def _readme(program: Program, bindings: Sequence[Language], single_file: bool = False) -> _Readme:
    plan, description = program.plan, program.plan.request.description
    return _Readme(
        description=description,
        fence="`" * max(3, 1 + max(map(len, re.findall("`+", description)), default=0)),
        facts=subject_facts(plan) + plan_facts(plan),
        topics=_topics(program),
        warnings=plan.curve.security.warnings if isinstance(plan, CurvePlan) else (),
        command=regenerating_command(plan, bindings, single_file),
    )


def _topics(program: Program) -> dict[str, list[str]]:
    """G2's own functions are left out, since they are those of G1."""
    topics: dict[str, list[str]] = {}
    for library in (each.library for each in program.groups):
        for topic, exports in library.topics.items():
            if own := [each.name for each in exports if library.module.prefix_of(each) == program.plan.prefix]:
                topics.setdefault(topic, []).extend(own)
    return topics


def _bench_files(program: Program, outline: Outline, routines: RoutineFiles) -> Files:
    plan = program.plan
    names, views = ["usage.c", *["timing.c"] * outline.platform.is_hosted], list[object]((outline, routines))
    if isinstance(plan, CurvePlan) and not outline.platform.is_simulated and not plan.request.g1:
        names += ["count.c", "counting.h"]
        views.append(routine_tallies(plan, program.lanes.lane_routines if program.lanes else ()))
    return {f"{plan.folder}bench/{name}": render(f"build/{name}.j2", *views) for name in names}
