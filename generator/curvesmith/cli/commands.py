"""The commands. Each docstring is that command's help."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from curvesmith import checking, host, pipeline, toolchain
from curvesmith.cli import proof_report, report
from curvesmith.cli.building import build_in_c, build_natively, render
from curvesmith.cli.output import diagnose, print_facts, step
from curvesmith.cli.security_report import security_facts
from curvesmith.cli.settings import SetOption
from curvesmith.cli.verify_command import CpuSecondsOption, LinkedOption, NoCacheOption, prove
from curvesmith.derive.security.report import DEFAULT_FACTOR_SECONDS, security_report
from curvesmith.emit import folder
from curvesmith.emit.bindings import require_bindable
from curvesmith.emit.facts import plan_facts, subject_facts
from curvesmith.emit.manifest import MANIFEST, Manifest, find_manifest
from curvesmith.errors import CheckError, InputError
from curvesmith.native_toolchain import native_workshop
from curvesmith.plan import CurvePlan, Plan
from curvesmith.plan.request import Source
from curvesmith.spec.document import load_spec, shipped_specs
from curvesmith.targets.registry import NATIVE, TARGETS, find_target, is_emulated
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
LanguageOption = Annotated[str, typer.Option("--language", metavar="|".join(Source), help="Of the library.")]
SingleFileOption = Annotated[
    bool | None,
    typer.Option(
        "--single-file/--no-single-file",
        help="Also write the library as one source file and one header, in single/.",
        show_default="as DIR has it",
    ),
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
    language: LanguageOption = Source.C,
    single_file: SingleFileOption = None,
) -> None:
    """Generate a library, compile it, run its harness and prove it."""
    plan = plan_with_warnings(spec, target, tuning, settings, language)
    destination = _destination(plan, output)
    languages = pipeline.choose_bindings(bindings or None, destination, plan.request.language)
    require_bindable(plan, languages)  # before the user is sent to install tools in vain
    is_joined = pipeline.choose_single_file(single_file, destination, plan.request.language)
    is_c = plan.request.language is Source.C
    built = (
        build_in_c(plan, languages, destination, is_linked, is_joined)
        if is_c
        else build_natively(plan, destination, is_linked)
    )
    verdicts = prove(built.claims, no_cache, cpu_seconds)
    if not all_pass(verdicts):
        raise CheckError("\n".join(["a proof failed, and nothing was written:", *proof_report.failures(verdicts)]))
    _install(destination, built.files)
    facts = [fact for fact in subject_facts(plan) if fact[0] in _SUMMARY_FACTS]
    results = [*built.facts, ("Proofs", proof_report.tally(verdicts))]
    print_facts([("Name", plan.name), *facts, *plan_facts(plan), *results, ("Library", str(destination))])


def generate(
    spec: SpecArgument,
    target: TargetOption = NATIVE,
    output: OutputOption = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if DIR differs.")] = False,
    tuning: TuningOption = None,
    bindings: BindingsOption = None,
    settings: SetOption = None,
    language: LanguageOption = Source.C,
    single_file: SingleFileOption = None,
) -> None:
    """Write a library's sources. Needs no compiler."""
    plan = plan_with_warnings(spec, target, tuning, settings, language)
    destination = _destination(plan, output)
    is_joined = pipeline.choose_single_file(single_file, destination, plan.request.language)
    files = render(plan, pipeline.choose_bindings(bindings or None, destination, plan.request.language), is_joined)
    if not check:
        _install(destination, files)
        print(f"Wrote {plan.name} for {plan.target.name} to {destination}")
    elif differences := folder.compare(destination, files):
        raise CheckError("\n  ".join([f"{destination} is not what this spec generates:", *differences]))
    else:
        print(f"{destination} is up to date")


def test(directory: FolderArgument) -> None:
    """Compile a library as it is now, and run its harness."""
    with step("Compiling and testing"):
        harness = checking.run_harness(directory)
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
    language: Annotated[str | None, typer.Option("--language", metavar="|".join(Source), help="For a spec.")] = None,
) -> None:
    """Time a library's public functions on this CPU."""
    if Path(source).is_dir() and find_manifest(Path(source)):
        manifest, files = pipeline.read_library(Path(source))
        if target not in (NATIVE, manifest.target):
            raise InputError(f"{source} was generated for {manifest.target}, not {target}")
        if tuning or settings or language not in (None, manifest.language):
            option = "--tuning" if tuning else "--set" if settings else "--language"
            raise InputError(f"{source} is generated already, so {option} cannot apply to it")
    else:
        files = render(plan_with_warnings(source, target, tuning, settings, language or Source.C))
        manifest = Manifest.model_validate_json(files[MANIFEST])
    own = pipeline.library_target(manifest, files)
    if manifest.language is Source.C:
        require_real_time(own)
        compiler = host.compiler()
        with toolchain.workshop(files) as workshop:
            with step("Compiling"):
                workshop.make("obj/timing")
            with step("Timing"):
                table = workshop.run_program("obj/timing")
    else:
        _require_no_emulator(own)
        with native_workshop(manifest.language, manifest.prefix, files, own) as native, step("Compiling and timing"):
            native.require_runnable()
            compiler, table = native.version, native.timings()
    print(f"{manifest.name} on {manifest.target}, compiled by {compiler}\n{table}")


def plan_with_warnings(
    spec: str, target: str, tuning: str | None, settings: Sequence[str] | None, language: str = Source.C
) -> Plan:
    plan = pipeline.plan_spec(spec, target, tuning, settings or (), pipeline.choose_language(language))
    for warning in plan.warnings:
        diagnose("warning", warning)
    return plan


def curve_plan(spec: str, target: str, tuning: str | None, settings: Sequence[str] | None) -> CurvePlan:
    if not isinstance(plan := plan_with_warnings(spec, target, tuning, settings), CurvePlan):
        raise InputError(f"{spec} has no curve")
    return plan


def _destination(plan: Plan, output: Path | None) -> Path:
    return output or Path("build", plan.name)


def _install(destination: Path, files: dict[str, bytes]) -> None:
    old, new = find_manifest(destination), Manifest.model_validate_json(files[MANIFEST])
    if old and old.language is not new.language:
        diagnose(
            "warning", f"{destination} was in {old.language.title()}; `--language {old.language}` brings that back"
        )
    for path, kept in folder.install(destination, files).items():
        diagnose("warning", f"{destination / path} had been edited; that version is now {kept}")


def require_real_time(target: Target) -> None:
    _require_no_emulator(target)
    host.require_tools(target)


def _require_no_emulator(target: Target) -> None:
    if is_emulated(target):
        raise InputError(f"code for {target.name} runs here only under an emulator, whose times mean nothing")
