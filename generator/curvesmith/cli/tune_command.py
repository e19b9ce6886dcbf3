"""curvesmith tune."""

from pathlib import Path
from typing import Annotated

import typer

from curvesmith import pipeline, toolchain
from curvesmith.cli.commands import SpecArgument, TargetOption, plan_with_warnings, require_real_time
from curvesmith.cli.output import print_facts, timed
from curvesmith.cli.settings import SetOption
from curvesmith.emit.facts import choices_text, listed
from curvesmith.errors import InputError
from curvesmith.files import write_whole
from curvesmith.plan import CurvePlan
from curvesmith.spec.document import load_spec, locate_spec
from curvesmith.spec.tuning import FORMAT, Choices, Tuning, read_tuning, tuning_beside
from curvesmith.targets.registry import NATIVE
from curvesmith.tuning.search import Search

SecondsOption = Annotated[
    int, typer.Option("--seconds", min=1, metavar="N", help="About the longest that it may take.")
]
FileOption = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="The tuning file.", show_default="NAME.tuning.json beside the spec"
    ),
]


def tune(
    spec: SpecArgument,
    target: TargetOption = NATIVE,
    output: FileOption = None,
    seconds: SecondsOption = 180,
    settings: SetOption = None,
) -> None:
    """Search for the fastest choices on this CPU, and write them to a file that `generate` reads."""
    document = load_spec(spec, settings or ())
    if document.spec.optimize != "speed":
        raise document.error("tune looks for speed alone, so it needs `optimize: speed`", "optimize")
    if document.spec.pairing != "none":  # Only G1 is tuned.
        settings = [*(settings or ()), "pairing=none", "features=all"]
    plan = plan_with_warnings(spec, target, pipeline.NO_TUNING, settings)
    if not isinstance(plan, CurvePlan):
        raise document.error("tune times ecdh and mul_base, so it needs a curve", "curve")
    require_real_time(plan.target)
    beside = tuning_beside(locate_spec(spec))
    destination = output or (beside if Path(spec).is_file() else Path(beside.name))
    _other_targets(destination, plan.curve.digest)

    with toolchain.workshop({}) as workshop, timed(f"Tuning {plan.name}", seconds) as report:
        search = Search(plan, workshop)
        for trial in search.trials(seconds):
            change = listed(
                Choices().model_copy(update=trial.change).model_dump(include={*trial.change}, exclude_none=True)
            )
            report(f"{change}: {trial.function} takes {trial.ratio:.3f} of the time" + ", kept" * trial.is_kept)
        ratios = [f"{name} {search.ratio(search.best, plan, name):.2f}" for name in ("ecdh", "mul_base")]

    choices = search.best.choices.model_copy(update={"processor": toolchain.processor_name()})
    targets = _other_targets(destination, plan.curve.digest) | {plan.target.name: choices}
    write_whole(destination, Tuning(format=FORMAT, curve=plan.curve.digest, targets=targets).text())
    use = "" if destination.resolve() == beside.resolve() else "; name it with --tuning"
    facts = [("Target", plan.target.name), ("Choices", choices_text(choices))]
    print_facts([*facts, ("Time", f"{', '.join(ratios)} of the untuned library's"), ("Wrote", f"{destination}{use}")])


def _other_targets(path: Path, curve: str) -> dict[str, Choices]:
    """What the file holds already. A file that is not this curve's tuning is never replaced."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: there is no such folder")
    if not path.exists():
        return {}
    if (tuning := read_tuning(path).tuning).curve != curve:
        raise InputError(f"{path} was made for another curve or other maps; remove it, or choose another with -o")
    return tuning.targets
