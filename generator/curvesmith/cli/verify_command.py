"""The command `verify`, for a generated library or for someone else's routine."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from curvesmith.claims.folder import folder_obligations
from curvesmith.claims.foreign.options import Options
from curvesmith.cli import proof_report
from curvesmith.cli.output import counted, diagnose, print_facts, step
from curvesmith.cli.routine_report import Prover, report_routine, report_routines
from curvesmith.cli.settings import SetOption
from curvesmith.errors import CheckError, InputError
from curvesmith.matrix import junit
from curvesmith_verify.smt import cache, runner
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.runner import SECONDS_PER_CLAIM, all_pass, attempt_all
from curvesmith_verify.smt.verdict import Level, Verdict

NoCacheOption = Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache of proved claims.")]
CpuSecondsOption = Annotated[
    int, typer.Option("--cpu-seconds", metavar="S", min=1, help="The CPU time after which a claim is unknown.")
]
LinkedOption = Annotated[
    bool | None,
    typer.Option(
        "--linked/--no-linked",
        help="Link the library, and prove its functions. Default: if the compiler and its flags are tested ones.",
        show_default=False,
    ),
]


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


def verify(
    directory: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A generated library.", show_default=False)
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    claims: Annotated[bool, typer.Option("--claims", help="List every claim, with its level and time.")] = False,
    smtlib: Annotated[Path | None, _option("--smtlib", "FOLDER", "Write each query to a new or empty folder.")] = None,
    no_cache: NoCacheOption = False,
    cpu_seconds: CpuSecondsOption = SECONDS_PER_CLAIM,
    binary: Annotated[
        Path | None, _option("--binary", "FILE", "Prove DIR's functions as FILE has them linked.")
    ] = None,
    is_linked: LinkedOption = None,
    file: Annotated[
        Path | None, _option("--object", "FILE", "Instead of DIR: an ELF object, archive or shared library.")
    ] = None,
    symbol: Annotated[str | None, _option("--symbol", "S", "Its routine.")] = None,
    member: Annotated[str | None, _option("--member", "NAME", "Of the archive, if several have the symbol.")] = None,
    field: Annotated[str | None, _option("--field", "F", "A prime, a binary polynomial, or a spec with one.")] = None,
    operation: Annotated[
        str | None, _option("--op", "OP", "mul, square, reduce, add, sub, negate or normalize.")
    ] = None,
    infer: Annotated[bool, typer.Option("--infer", help="Find the layout and the bounds that are not given.")] = False,
    limbs: Annotated[int | None, _option("--limbs", "N", "The words of an element. Default: the fewest.")] = None,
    word_bits: Annotated[int | None, _option("--word-bits", "W", "Of a word in memory. Default: the CPU's.")] = None,
    limb_bits: Annotated[
        str | None, _option("--limb-bits", "B", "The width of each limb, or a list such as 26,25. Default: W.")
    ] = None,
    signed: Annotated[
        bool | None, typer.Option("--signed/--no-signed", show_default=False, help="Limbs are in two's complement.")
    ] = None,
    montgomery: Annotated[
        bool | None,
        typer.Option("--montgomery/--no-montgomery", show_default=False, help="A product is divided by 2^(B N)."),
    ] = None,
    packed: Annotated[
        bool | None, typer.Option("--packed/--no-packed", show_default=False, help="The result is little-endian bytes.")
    ] = None,
    input_max: Annotated[str | None, _option("--input-max", "X", "Of an input, or of each limb if B < W.")] = None,
    output_max: Annotated[str | None, _option("--output-max", "X", "The same for the result. Both may use p.")] = None,
    arguments: Annotated[
        str | None, _option("--arguments", "ORDER", "Such as r,a,b,p,n0 or r=a,b. Default: r,a,b.")
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Also prove it where r is an input.")] = False,
    constant_time: Annotated[bool, typer.Option("--constant-time", help="Fail unless the routine is that.")] = False,
    program: Annotated[
        Path | None, _option("--counterexample", "FILE", "Write the C program of a refutation there.")
    ] = None,
    routines: Annotated[Path | None, _option("--routines", "FILE", "Instead of DIR: a list of routines.")] = None,
    report: Annotated[Path | None, _option("--junit", "FILE", "Write the routines' results as JUnit XML.")] = None,
    settings: SetOption = None,
) -> None:
    """Prove the code that is in a library now, or a field routine in anyone's object file."""
    needed = {"--object": file, "--symbol": symbol, "--field": field, "--op": operation}
    options = Options(
        file or Path(),
        symbol or "",
        field or "",
        operation or "",
        member,
        limbs,
        limb_bits,
        word_bits,
        signed,
        montgomery,
        packed,
        input_max,
        output_max,
        arguments,
        in_place,
        infer,
        constant_time,
        tuple(settings or ()),
    )
    has_options = program or options != Options(Path(), "", "", "")
    if directory and (has_options or routines or report):
        raise InputError("give either DIR, or --object and its options, or --routines")
    if routines and (has_options or smtlib):
        raise InputError("with --routines, each routine's options stand in the file, and --smtlib is not offered")
    if binary and not directory:
        raise InputError("--binary needs DIR, the library's folder")
    if binary and is_linked is False:
        raise InputError("give either --binary or --no-linked")
    if not directory and not routines and (missing := [name for name, value in needed.items() if not value]):
        raise InputError(
            f"give DIR, or {', '.join(missing)}" if len(missing) == len(needed) else f"{', '.join(missing)} is missing"
        )
    if smtlib and smtlib.exists() and any(smtlib.iterdir()):
        raise InputError(f"{smtlib} is not empty")
    if report:
        junit.require_replaceable(report)
    prover = partial(prove, no_cache=no_cache, cpu_seconds=cpu_seconds, smtlib=smtlib)
    if directory:
        passes = _report_library(directory, binary, is_linked, prover, as_json, claims)
    elif routines:
        passes = report_routines(routines, prover, as_json, report)
    else:
        passes = report_routine(options, prover, as_json, program, report)
    if not passes:
        raise typer.Exit(CheckError.exit_status)


def _report_library(
    directory: Path, binary: Path | None, is_linked: bool | None, prover: Prover, as_json: bool, claims: bool
) -> bool:
    with step("Reading the code"):
        listed, linked = folder_obligations(directory, binary, is_linked)
    verdicts = prover(listed)
    if as_json:
        print(json.dumps(proof_report.as_json(verdicts) | {"not_covered": linked.left_out}, indent=2))
    else:
        print_facts(proof_report.each_claim(verdicts) if claims else proof_report.by_kind(verdicts))
        print(
            "\n".join(
                [
                    *proof_report.left_out(linked.left_out),
                    *proof_report.failures(verdicts),
                    proof_report.tally(verdicts),
                ]
            )
        )
    if binary and any(each.level is Level.MIXED for each in verdicts):
        diagnose("warning", f"the routines in C were proved as text; that {binary} computes the same is not shown")
    if binary and any(each.level is Level.PROCEDURES for each in verdicts):
        diagnose("warning", f"some functions were proved as procedures; that {binary} does the same is not shown")
    return all_pass(verdicts)


def prove(listed: list[Obligation], no_cache: bool, cpu_seconds: int, smtlib: Path | None = None) -> list[Verdict]:
    if smtlib:
        smtlib.mkdir(parents=True, exist_ok=True)
        for query in smtlib.glob("claim-*.smt2"):  # of default bounds that failed
            query.unlink()
    options = runner.Options(None if no_cache else cache.default_folder(), smtlib, cpu_seconds)
    return list(counted("Proving", attempt_all(listed, options), len(listed)))
