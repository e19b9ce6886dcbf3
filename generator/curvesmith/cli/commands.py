"""The commands. Each docstring is that command's help."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from curvesmith import modelling, pipeline, toolchain
from curvesmith.claims.folder import all_obligations
from curvesmith.claims.linked import link_library
from curvesmith.cli import proof_report, report
from curvesmith.cli.output import diagnose, print_facts, step
from curvesmith.cli.security_report import security_facts
from curvesmith.cli.settings import SetOption
from curvesmith.cli.verify_command import CpuSecondsOption, LinkedOption, NoCacheOption, prove
from curvesmith.derive.security.report import DEFAULT_FACTOR_SECONDS, security_report
from curvesmith.emit import folder
from curvesmith.emit.bindings import require_bindable
from curvesmith.emit.facts import plan_facts, subject_facts
from curvesmith.emit.manifest import MANIFEST, Language, Manifest, find_manifest
from curvesmith.errors import CheckError, InputError
from curvesmith.footprint import size_text, stack_text
from curvesmith.plan import CurvePlan, Plan
from curvesmith.spec.document import load_spec, shipped_specs
from curvesmith.targets.registry import NATIVE, TARGETS, find_target, is_emulated, lacks_only_vectors
from curvesmith.targets.target import Target
from curvesmith_verify.smt.runner import SECONDS_PER_CLAIM, all_pass

SpecArgument = Annotated[str, typer.Argument(metavar="SPEC", help="A YAML file, or the name of a shipped spec.")]
FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A generated library.")]
TargetOption = Annotated[str, typer.Option("--target", "-t", metavar="T", help=", ".join([NATIVE, *TARGETS]))]
OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="DIR", help="The library's folder.", show_default="build/NAME")
]
TuningOption = Annotated[
    str | None,
    typer.Option("--tuning", metavar="FILE|none", help="From `tune`.", show_default="the one beside the spec"),
]
BindingsOption = Annotated[
    list[str] | None,
    typer.Option("--bindings", metavar="python|rust|none", help="Repeatable.", show_default="those that DIR has"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_SUMMARY_FACTS = ("Field", "Curve", "Security", "Dimension")
_MOST_FACTOR_SECONDS = 1_000_000


def build(
    spec: SpecArgument,
    target: TargetOption = NATIVE,
    output: OutputOption = None,
    no_cache: NoCacheOption = False,
    tuning: TuningOption = None,
    bindings: BindingsOption = None,
    cpu_seconds: CpuSecondsOption = SECONDS_PER_CLAIM,
    is_linked: LinkedOption = None,
    settings: SetOption = None,
) -> None:
    """Generate a library, compile it, run its harness and prove it."""
    plan = plan_with_warnings(spec, target, tuning, settings)
    destination = _destination(plan, output)
    languages = pipeline.choose_bindings(bindings or None, destination)
    require_bindable(plan, languages)  # before the user is sent to install tools in vain
    toolchain.require_tools(plan.target, may_model=True)
    files = _render(plan, languages)
    products = Manifest.model_validate_json(files[MANIFEST]).products[: 1 + plan.target.platform.is_hosted]
    folder.plan_changes(destination, files | dict.fromkeys(products, b""))
    with toolchain.workshop(files, plan.target) as workshop:
        with step("Compiling"):
            workshop.make("all", "programs")
        is_modelled = lacks_only_vectors(plan.target)
        with step("Testing"):
            harness = modelling.run_harness(plan, files) if is_modelled else workshop.run_harness()
        if not harness.succeeded:
            raise CheckError(f"the harness failed, and nothing was written:\n{harness.output}")
        sizes = [("Size", size_text(workshop.folder / "obj/src"))]
        sizes += [] if is_modelled else [("Stack", stack_text(workshop.make("usage")))]
        made = (name for name in products if (workshop.folder / name).exists())  # bare metal has no shared library
        built = {name: (workshop.folder / name).read_bytes() for name in made}
        linked = link_library(plan, workshop, is_linked)
    verdicts = prove(all_obligations(plan, files | built, files, linked), no_cache, cpu_seconds)
    if not all_pass(verdicts):
        raise CheckError("\n".join(["a proof failed, and nothing was written:", *proof_report.failures(verdicts)]))
    _install(destination, files | built)
    facts = [fact for fact in subject_facts(plan) if fact[0] in _SUMMARY_FACTS]
    results = [*sizes, ("Harness", harness.output), ("Proofs", proof_report.tally(verdicts))]
    print_facts([("Name", plan.name), *facts, *plan_facts(plan), *results, ("Library", str(destination))])


def generate(
    spec: SpecArgument,
    target: TargetOption = NATIVE,
    output: OutputOption = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if DIR differs.")] = False,
    tuning: TuningOption = None,
    bindings: BindingsOption = None,
    settings: SetOption = None,
) -> None:
    """Write a library's sources. Needs no compiler."""
    plan = plan_with_warnings(spec, target, tuning, settings)
    destination = _destination(plan, output)
    files = _render(plan, pipeline.choose_bindings(bindings or None, destination))
    if not check:
        _install(destination, files)
        print(f"Wrote {plan.name} for {plan.target.name} to {destination}")
    elif differences := folder.compare(destination, files):
        raise CheckError("\n  ".join([f"{destination} is not what this spec generates:", *differences]))
    else:
        print(f"{destination} is up to date")


def test(directory: FolderArgument) -> None:
    """Compile a library as it is now, and run its harness."""
    manifest, files = pipeline.read_library(directory)
    target = pipeline.library_target(manifest, files)
    toolchain.require_tools(target, may_model=True)
    if lacks_only_vectors(target):
        files = modelling.modelled(pipeline.plan_library(directory), files)
    with toolchain.workshop(files, target) as workshop:
        with step("Compiling"):
            workshop.make("programs")
        with step("Testing"):
            harness = workshop.run_harness()
    print(harness.output)
    if not harness.succeeded:
        raise typer.Exit(CheckError.exit_status)


def inspect(
    spec: SpecArgument,
    target: TargetOption = NATIVE,
    as_json: JsonOption = False,
    tuning: TuningOption = None,
    factor_seconds: Annotated[
        float, typer.Option("--factor-seconds", metavar="S", help="The time for factoring in the security report.")
    ] = DEFAULT_FACTOR_SECONDS,
    settings: SetOption = None,
) -> None:
    """Show what follows from a spec, the plan for its library, and a security report."""
    if not 0 <= factor_seconds <= _MOST_FACTOR_SECONDS:
        raise InputError(f"--factor-seconds must be from 0 to {_MOST_FACTOR_SECONDS}")
    plan = plan_with_warnings(spec, target, tuning, settings)
    if isinstance(plan, CurvePlan):
        _inspect_curve(plan, factor_seconds, as_json)
    elif as_json:
        print(json.dumps(report.field_json(plan), indent=2))
    else:
        print_facts([("Name", plan.name), *subject_facts(plan), *plan_facts(plan)])


def _inspect_curve(plan: CurvePlan, factor_seconds: float, as_json: bool) -> None:
    findings = security_report(plan.curve, factor_seconds)
    if as_json:
        print(json.dumps(report.inspection_json(plan, findings), indent=2))
    else:
        print_facts(report.inspection_facts(plan))
        print("\nSecurity report:")
        print_facts(security_facts(findings))


def list_specs() -> None:
    """List the shipped specs and the targets."""
    print_facts([(name, load_spec(path).spec.description.strip()) for name, path in shipped_specs().items()])
    native = find_target(NATIVE)
    print("\nTargets:")
    print_facts([(name, each.description + " (native)" * (each is native)) for name, each in TARGETS.items()])


def bench(
    source: Annotated[str, typer.Argument(metavar="SPEC|DIR", help="A spec, or a generated library.")],
    target: TargetOption = NATIVE,
    tuning: TuningOption = None,
    settings: SetOption = None,
) -> None:
    """Time a library's public functions on this CPU."""
    if Path(source).is_dir() and find_manifest(Path(source)):
        manifest, files = pipeline.read_library(Path(source))
        if target not in (NATIVE, manifest.target):
            raise InputError(f"{source} was generated for {manifest.target}, not {target}")
        if tuning or settings:
            raise InputError(
                f"{source} is generated already, so {'--tuning' if tuning else '--set'} cannot apply to it"
            )
    else:
        files = _render(plan_with_warnings(source, target, tuning, settings))
        manifest = Manifest.model_validate_json(files[MANIFEST])
    require_real_time(pipeline.library_target(manifest, files))
    compiler = toolchain.compiler()
    with toolchain.workshop(files) as workshop:
        with step("Compiling"):
            workshop.make("obj/timing")
        with step("Timing"):
            table = workshop.run_program("obj/timing")
    print(f"{manifest.name} on {manifest.target}, compiled by {compiler}\n{table}")


def plan_with_warnings(spec: str, target: str, tuning: str | None, settings: Sequence[str] | None) -> Plan:
    plan = pipeline.plan_spec(spec, target, tuning, settings or ())
    for warning in plan.curve.warnings if isinstance(plan, CurvePlan) else ():
        diagnose("warning", warning)
    return plan


def _destination(plan: Plan, output: Path | None) -> Path:
    return output or Path("build", plan.name)


def _render(plan: Plan, bindings: Sequence[Language] = ()) -> dict[str, bytes]:
    with step(f"Generating {plan.name} for {plan.target.name}"):
        return pipeline.render_library(plan, bindings)


def _install(destination: Path, files: dict[str, bytes]) -> None:
    for path, kept in folder.install(destination, files).items():
        diagnose("warning", f"{destination / path} had been edited; that version is now {kept}")


def require_real_time(target: Target) -> None:
    if is_emulated(target):
        raise InputError(f"code for {target.name} runs here only under an emulator, whose times mean nothing")
    toolchain.require_tools(target)
