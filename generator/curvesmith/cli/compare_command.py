"""curvesmith compare."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from curvesmith import host, pipeline
from curvesmith.cli.commands import TargetOption, curve_plan, require_real_time
from curvesmith.cli.output import counted, step
from curvesmith.cli.settings import SetOption
from curvesmith.comparing.comparison import FUNCTIONS, USUAL_FUNCTIONS, build_subject, measure
from curvesmith.comparing.formats import FORMATS, SUFFIXES
from curvesmith.comparing.variants import list_variants
from curvesmith.cores import usable_cores
from curvesmith.errors import InputError
from curvesmith.files import write_whole
from curvesmith.plan import CurvePlan
from curvesmith.targets.registry import NATIVE, find_target

_ROUNDS, _MOST_ROUNDS = 101, 100_000


def compare(
    specs: Annotated[list[str], typer.Argument(metavar="SPEC...", help="YAML files, or names of shipped specs.")],
    varied: Annotated[
        list[str] | None, typer.Option("--vary", metavar="KEY=V1,V2", help="A library for each value. Repeatable.")
    ] = None,
    functions: Annotated[
        list[str] | None,
        typer.Option("--function", "-f", metavar="F", help="Repeatable.", show_default=", ".join(USUAL_FUNCTIONS)),
    ] = None,
    target: TargetOption = NATIVE,
    form: Annotated[
        str | None, typer.Option("--format", metavar="|".join(FORMATS), show_default="by FILE's suffix, or markdown")
    ] = None,
    outputs: Annotated[
        list[Path] | None, typer.Option("--output", "-o", metavar="FILE", help="Instead of printing. Repeatable.")
    ] = None,
    counts_only: Annotated[bool, typer.Option("--counts-only", help="Time nothing.")] = False,
    rounds: Annotated[
        int, typer.Option("--rounds", min=1, max=_MOST_ROUNDS, metavar="N", help="The timed batches of each row.")
    ] = _ROUNDS,
    tuning: Annotated[
        str | None, typer.Option("--tuning", metavar="none", help="Ignore the tunings beside the specs.")
    ] = None,
    settings: SetOption = None,
) -> None:
    """Count and time several specs, or the variants of one, and print a table or a chart."""
    wanted, rounds = [*dict.fromkeys(functions or USUAL_FUNCTIONS)], 0 if counts_only else rounds
    forms = [_format(form, each) for each in outputs] if outputs else [_format(form, None)]
    _require_functions(wanted, bool(rounds))
    if tuning not in (None, pipeline.NO_TUNING):
        raise InputError("a tuning is for one spec, so here --tuning can only be `none`")
    variants = list_variants(specs, varied or (), settings or ())
    require_real_time(find_target(target))
    plans = [curve_plan(each.spec, target, tuning, each.settings) for each in variants]
    with ExitStack() as stack:
        built = (build_subject(x.label, plan, stack) for x, plan in zip(variants, plans, strict=True))
        subjects = [*counted("Building and testing", built, len(plans))]
        with step("Timing" if rounds else "Counting"):
            rows = measure(subjects, wanted, rounds)
    texts = [FORMATS[each](rows, _method(plans, rounds)) for each in forms]
    for path, text in zip(outputs or (), texts, strict=False):
        write_whole(path, text)
    print("".join(f"Wrote {each}\n" for each in outputs) if outputs else texts[0], end="")


def _format(named: str | None, path: Path | None) -> str:
    if path and (path.is_dir() or not path.absolute().parent.is_dir()):
        raise InputError(f"cannot write {path}: {'it is a' if path.is_dir() else 'there is no such'} folder")
    if named is None and path and path.suffix.lower() not in SUFFIXES:
        raise InputError(f"the name {path.name} tells no format; end it with {', '.join(SUFFIXES)}, or give --format")
    chosen = named.lower() if named else SUFFIXES[path.suffix.lower()] if path else "markdown"
    if chosen not in FORMATS:
        raise InputError(f"there is no format {chosen[:40]!r}; choose from {', '.join(FORMATS)}")
    return chosen


def _require_functions(wanted: Sequence[str], is_timed: bool) -> None:
    for each in wanted:
        if each not in FUNCTIONS:
            raise InputError(f"{each[:40]!r} cannot be compared; choose from {', '.join(FUNCTIONS)}")
        if is_timed and each.startswith("mul_parallel") and int(each[-1]) > usable_cores():
            raise InputError(f"timing {each} needs {each[-1]} cores; --counts-only needs none")


def _method(plans: Sequence[CurvePlan], rounds: int) -> str:
    targets = " and ".join(dict.fromkeys(each.target.name for each in plans))
    if not rounds:
        return f"The target is {targets}."
    compiler = " ".join(map(str, host.compiler_version(host.compiler())))
    return (
        f"Times are of one call, from {rounds} batches in turns, for {targets} with {compiler} on "
        f"{host.processor_name()}. A ratio is of the least times, to the function's first row."
    )
