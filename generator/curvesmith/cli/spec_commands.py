"""The commands that help to write a spec. Each docstring is that command's help."""

import json
from pathlib import Path
from typing import Annotated

import typer

from curvesmith.cli.commands import SpecArgument, TargetOption, TuningOption, curve_plan
from curvesmith.cli.output import diagnose
from curvesmith.cli.settings import SetOption
from curvesmith.components.registry import known_words
from curvesmith.derive.curve import derive
from curvesmith.errors import InputError
from curvesmith.exporting import SYSTEMS, script
from curvesmith.importing.convert import import_curve
from curvesmith.own_formulas.catalogue import formulas_text, replaceable
from curvesmith.spec.document import load_spec
from curvesmith.spec.editors import json_schema
from curvesmith.targets.registry import NATIVE

FileArgument = Annotated[Path, typer.Argument(metavar="FILE", help="JSON, PEM, DER or OpenSSL's text.")]
NameOption = Annotated[
    str | None, typer.Option("--name", metavar="N", help="Picks one of a file's curves, or names its only one.")
]


def import_spec(file: FileArgument, name: NameOption = None) -> None:
    """Print a spec made from std-curves, ecgen, or OpenSSL's parameters, keys and certificates."""
    imported = import_curve(file, name)
    for warning in imported.warnings:
        diagnose("warning", warning)
    print(imported.text, end="")


def formulas(
    spec: SpecArgument, target: TargetOption = NATIVE, tuning: TuningOption = None, settings: SetOption = None
) -> None:
    """Print the routines that a spec's `formulas` can replace, as a file to start from."""
    plan = curve_plan(spec, target, tuning, settings)
    print(formulas_text(plan, replaceable(plan).values(), plan.request.replacements.constants, True), end="")


def export(
    spec: SpecArgument,
    form: Annotated[str, typer.Option("--format", metavar="|".join(SYSTEMS), help="PARI/GP or SageMath.")] = "gp",
    settings: SetOption = None,
) -> None:
    """Print a curve, with its maps and lattice, as a script that checks itself."""
    if (system := {"pari": "gp"}.get(form.lower(), form.lower())) not in SYSTEMS:
        raise InputError(f"there is no format {form[:40]!r}; choose from {', '.join(SYSTEMS)}")
    document = load_spec(spec, settings or ())
    if not document.spec.curve:
        raise InputError(f"{spec} has no curve")
    print(script(system, document.name, derive(document)), end="")


def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    print(json.dumps(json_schema(known_words()), indent=2))
