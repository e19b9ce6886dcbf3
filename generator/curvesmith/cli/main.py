"""The entry point: turns every expected failure into one message and an exit status."""

import gc
import io
import logging
import signal
import sys
from types import FrameType
from typing import Annotated

import typer

from curvesmith import __version__
from curvesmith.cli import (
    commands,
    compare_command,
    matrix_command,
    search_command,
    spec_commands,
    tune_command,
    verify_command,
)
from curvesmith.cli.output import diagnose
from curvesmith.errors import CurvesmithError, InputError
from curvesmith.processes import ENDING_SIGNALS

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (commands.build, commands.generate, commands.test, verify_command.verify, commands.inspect):
    app.command()(command)
app.command("list")(commands.list_specs)
app.command()(commands.bench)
app.command()(compare_command.compare)
app.command()(tune_command.tune)
app.command()(matrix_command.matrix)
app.command()(search_command.search)
app.command("import")(spec_commands.import_spec)
app.command()(spec_commands.export)
app.command()(spec_commands.formulas)
app.command()(spec_commands.schema)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"curvesmith {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Generate a constant-time elliptic-curve library, with tests and proofs, from a short spec."""


def _unwind(number: int, _frame: FrameType | None) -> None:
    """An exit, unlike the default death, ends child processes and removes scratch folders."""
    sys.exit(128 + number)


def main() -> None:
    # The IR is a great many small objects without cycles, which frequent collections would only walk again.
    gc.freeze()
    gc.set_threshold(100_000)
    for number in ENDING_SIGNALS:
        if signal.getsignal(number) == signal.SIG_DFL:  # Under nohup, SIGHUP stays ignored.
            signal.signal(number, _unwind)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A file's name can hold what the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    progress = logging.StreamHandler(sys.stderr)
    progress.setFormatter(logging.Formatter("%(message)s ..."))
    logging.getLogger("curvesmith").addHandler(progress)
    logging.getLogger("curvesmith").setLevel(logging.INFO)
    try:
        app(prog_name="curvesmith")
    except CurvesmithError as error:
        diagnose("error", str(error))
        sys.exit(error.exit_status)
    except OSError as error:
        diagnose("error", f"{error.filename}: {error.strerror}" if error.filename else str(error))
        sys.exit(InputError.exit_status)
