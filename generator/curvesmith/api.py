"""What a build script needs: the commands as functions. They print nothing, and raise a CurvesmithError."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from curvesmith import checking, pipeline
from curvesmith.claims.folder import folder_obligations
from curvesmith.emit.folder import compare, install
from curvesmith.errors import CheckError, CurvesmithError, InputError, SpecError
from curvesmith.plan import Plan
from curvesmith.targets.registry import NATIVE
from curvesmith_verify.smt import cache
from curvesmith_verify.smt.runner import SECONDS_PER_CLAIM, Options, all_pass, attempt_all
from curvesmith_verify.smt.verdict import Status

__all__ = [
    "CheckError",
    "CurvesmithError",
    "InputError",
    "Library",
    "SpecError",
    "drift",
    "generate",
    "load",
    "test",
    "verify",
]


@dataclass(frozen=True)
class Library:
    """A spec that has been checked and planned for one target."""

    name: str
    prefix: str
    target: str
    order: int  # of the subgroup, or 0 for a field alone
    cofactor: int
    warnings: tuple[str, ...]
    _plan: Plan = field(repr=False, compare=False)


def load(
    spec: str | Path,
    *,
    target: str = NATIVE,
    tuning: str | Path | None = None,
    settings: Iterable[str] = (),
    language: str = "c",
) -> Library:
    """`spec` is a file, or the name of a shipped spec. `tuning` is a file or "none"; by default, the spec's own.

    Each setting is KEY=VALUE, as for --set. `language` is "c", "rust" or "go".
    """
    with _file_errors():
        listed = [settings] if isinstance(settings, str) else [*settings]
        plan = pipeline.plan_spec(spec, target, tuning, listed, pipeline.choose_language(language))
    curve = plan.request.curve
    group = (curve.order, curve.cofactor, plan.warnings) if curve else (0, 0, ())
    return Library(plan.name, plan.prefix, plan.target.name, *group, plan)


def generate(
    library: Library, folder: str | Path, *, bindings: Iterable[str] | None = None, single_file: bool | None = None
) -> dict[str, Path]:
    """Writes the sources. Returns where each generated file that had been edited was kept."""
    with _file_errors():
        return install(Path(folder), _files(library, Path(folder), bindings, single_file))


def drift(
    library: Library, folder: str | Path, *, bindings: Iterable[str] | None = None, single_file: bool | None = None
) -> list[str]:
    """A line for each way in which the folder differs from what `generate` would write."""
    with _file_errors():
        return compare(Path(folder), _files(library, Path(folder), bindings, single_file))


def test(folder: str | Path) -> int:
    """Compiles the library as it is now and runs its harness. Returns the number of checks, which all passed."""
    with _file_errors():
        harness = checking.run_harness(Path(folder))
    if not harness.succeeded:
        raise CheckError(f"the harness failed:\n{harness.output}")
    return int(harness.output.splitlines()[-1].split()[0])


def verify(
    folder: str | Path,
    *,
    use_cache: bool = True,
    cpu_seconds: float = SECONDS_PER_CLAIM,
    binary: str | Path | None = None,
    linked: bool | None = None,
) -> int:
    """Proves the code that is in the folder now. Returns the number of proved claims, without those only compared.

    `binary` and `linked` are as the command's --binary and --linked.
    """
    with _file_errors():
        listed, _ = folder_obligations(Path(folder), None if binary is None else Path(binary), linked)
        with _main_module_hidden():
            options = Options(cache.default_folder() if use_cache else None, None, cpu_seconds)
            verdicts = list(attempt_all(listed, options))
    if not all_pass(verdicts):
        failures = [f"{x.status}: {x.claim}: {x.detail}" for x in verdicts if not x.passes]
        raise CheckError("\n".join(["a proof failed:", *failures]))
    return sum(each.status is Status.PROVED for each in verdicts)


def _files(
    library: Library, folder: Path, bindings: Iterable[str] | None, single_file: bool | None
) -> dict[str, bytes]:
    names = [bindings] if isinstance(bindings, str) else bindings
    language = library._plan.request.language
    is_joined = pipeline.choose_single_file(single_file, folder, language)
    return pipeline.render_library(library._plan, pipeline.choose_bindings(names, folder, language), is_joined)


@contextmanager
def _file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Otherwise each of the prover's processes would start by running the caller's script again."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
