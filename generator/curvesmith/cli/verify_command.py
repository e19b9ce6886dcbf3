"""The command `verify`, for a generated library or for someone else's routine."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from curvesmith.claims.folder import folder_obligations
from curvesmith.claims.foreign import Layout, object_obligations
from curvesmith.claims.linked import Linked
from curvesmith.cli import proof_report
from curvesmith.cli.output import counted, diagnose, print_facts, step
from curvesmith.cli.settings import SetOption
from curvesmith.errors import CheckError, InputError
from curvesmith_verify.smt import cache
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.runner import SECONDS_PER_CLAIM, Options, all_pass, attempt_all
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
    file: Annotated[Path | None, _option("--object", "FILE", "Instead of DIR: an x86-64 ELF object.")] = None,
    symbol: Annotated[str | None, _option("--symbol", "S", "Its straight-line function.")] = None,
    field: Annotated[str | None, _option("--field", "SPEC", "A spec with the prime.")] = None,
    operation: Annotated[str | None, _option("--op", "OP", "mul, square or reduce.")] = None,
    limbs: Annotated[
        int | None, _option("--limbs", "N", "The 64-bit words of an element. Default: the fewest.")
    ] = None,
    limb_bits: Annotated[int, _option("--limb-bits", "B", "Limb i weighs 2^(B i). Default: 64.")] = 64,
    montgomery: Annotated[bool, typer.Option("--montgomery", help="The result is divided by 2^(B N).")] = False,
    input_max: Annotated[str | None, _option("--input-max", "X", "Of an input, or of each limb if B < 64.")] = None,
    output_max: Annotated[str | None, _option("--output-max", "X", "The same for the result. Both may use p.")] = None,
    arguments: Annotated[str | None, _option("--arguments", "ORDER", "Of the pointers. Default: r,a,b.")] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Also prove it where r is an input.")] = False,
    settings: SetOption = None,
) -> None:
    """Prove the code that is in a library now, or a reduction in an object file."""
    layout = Layout(limbs, limb_bits, montgomery, input_max, output_max, arguments, in_place)
    needed = {"--object": file, "--symbol": symbol, "--field": field, "--op": operation}
    if directory and (any(needed.values()) or settings or layout != Layout()):
        raise InputError("give either DIR, or --object and its options")
    if binary and not directory:
        raise InputError("--binary needs DIR, the library's folder")
    if binary and is_linked is False:
        raise InputError("give either --binary or --no-linked")
    linked = Linked()
    if smtlib and smtlib.exists() and any(smtlib.iterdir()):
        raise InputError(f"{smtlib} is not empty")
    if directory:
        with step("Reading the code"):
            listed, linked = folder_obligations(directory, binary, is_linked)
        choices = [listed]
    elif file and symbol and field and operation:
        choices = object_obligations(file, symbol, field, operation, layout, settings or ())
    else:
        missing = [name for name, value in needed.items() if not value]
        raise InputError(
            f"give DIR, or {', '.join(missing)}" if len(missing) == len(needed) else f"{', '.join(missing)} is missing"
        )
    if smtlib:
        smtlib.mkdir(parents=True, exist_ok=True)
    for listed in choices:
        for query in smtlib.glob("claim-*.smt2") if smtlib else ():  # of a choice that failed
            query.unlink()
        if all_pass(verdicts := prove(listed, no_cache, cpu_seconds, smtlib)):
            break
    if as_json:
        print(json.dumps(proof_report.as_json(verdicts) | {"not_covered": linked.left_out}, indent=2))
    else:
        print_facts(proof_report.each_claim(verdicts) if claims or file else proof_report.by_kind(verdicts))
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
    if not all_pass(verdicts):
        raise typer.Exit(CheckError.exit_status)


def prove(listed: list[Obligation], no_cache: bool, cpu_seconds: int, smtlib: Path | None = None) -> list[Verdict]:
    options = Options(None if no_cache else cache.default_folder(), smtlib, cpu_seconds)
    return list(counted("Proving", attempt_all(listed, options), len(listed)))
