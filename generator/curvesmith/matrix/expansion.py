"""From the groups of a matrix file to its cells. Paths start at the file's folder."""

import os
import re
import shlex
from itertools import product
from pathlib import Path

from curvesmith.emit.native.library import target_in
from curvesmith.errors import InputError, Place, SpecError
from curvesmith.matrix.cell import Cell, Compiler
from curvesmith.matrix.groups import Value, read_groups
from curvesmith.pipeline import choose_language
from curvesmith.plan.request import Source
from curvesmith.spec.document import load_spec
from curvesmith.spec.shipped import find_shipped, shipped_hint
from curvesmith.targets.registry import NATIVE, TARGETS


def load_matrix(file: Path) -> list[Cell]:
    """Where two groups have the same spec, target and language, the later one holds."""
    base = file.parent.resolve()
    cells: dict[tuple[Path, str, str], tuple[Cell, Value | None]] = {}
    for group in read_groups(file):
        targets = [_target(each) for each in group.targets]
        languages = [_language(each, group.targets) for each in group.languages] or [Source.C.value]
        compilers = tuple(dict.fromkeys(_compiler(each, base) for each in group.compilers))
        for entry in group.specs:
            spec = _spec(entry, base)
            name = load_spec(spec).name
            for target, language in product(targets, languages):
                output = _output(group.output, base, name, target, language) if group.output else None
                own = compilers if language == Source.C else ()
                cells[spec, target, language] = Cell(entry.text, spec, target, own, output, language), group.output
    _require_separate_folders(
        [(cell, cell.output, value.place) for cell, value in cells.values() if cell.output and value]
    )
    return [cell for cell, _ in cells.values()]


def _spec(entry: Value, base: Path) -> Path:
    """A file beside the matrix wins over a shipped spec. The working folder plays no part."""
    path = base / entry.text
    try:
        if path.is_file():
            # A link keeps its own name, which names the library and its tuning file.
            return path.parent.resolve() / path.name
    except OSError as error:
        raise SpecError(entry.place, f"cannot read this file: {error.strerror}") from None
    if shipped := find_shipped(entry.text):
        return shipped
    raise SpecError(entry.place, f"{path} is not a file, and no shipped spec has that name; {shipped_hint(entry.text)}")


def _target(entry: Value) -> str:
    name = entry.text.lower()
    if name in TARGETS:
        return name
    problem = f"`{NATIVE}` depends on the machine" if name == NATIVE else f"there is no target {entry.text[:40]!r}"
    raise SpecError(entry.place, f"{problem}; choose from {', '.join(TARGETS)}")


def _language(entry: Value, targets: list[Value]) -> str:
    try:
        language = choose_language(entry.text.lower())
        for each in targets:
            target_in(language, TARGETS[_target(each)], is_binary=False)
    except InputError as error:
        raise SpecError(entry.place, str(error)) from None
    return language.value


def _compiler(entry: Value, base: Path) -> Compiler:
    try:
        program, *options = shlex.split(entry.text)
    except ValueError as error:
        raise SpecError(entry.place, f"not a command: {error}") from None
    return Compiler(
        entry.text, shlex.join([(base / program).as_posix() if Path(program).name != program else program, *options])
    )


def _output(pattern: Value, base: Path, name: str, target: str, language: str) -> Path:
    fields = {"{name}": name, "{target}": target, "{language}": language}

    def fill(field: re.Match[str]) -> str:
        if (value := fields.get(field[0].lower().replace(" ", ""))) is None:
            raise SpecError(pattern.place, f"{field[0][:40]!r} is not one of {', '.join(fields)}")
        return value

    return Path(os.path.realpath(base / re.sub(r"\{[^{}]*\}|[{}]", fill, pattern.text)))


def _require_separate_folders(writers: list[tuple[Cell, Path, Place]]) -> None:
    """Case is ignored, since the project may also be checked out where file names ignore it."""
    owners: dict[Path, Cell] = {}
    for cell, output, place in sorted(writers, key=lambda writer: len(writer[1].parts)):
        folder = Path(str(output).casefold())
        if other := owners.get(folder):
            problem = f"{other.label} and {cell.label} would both write {output}"
            fields = "{name} and {target}" if other.language == cell.language else "{language}"
            raise SpecError(place, f"{problem}; tell them apart with {fields}")
        if other := next((owners[parent] for parent in folder.parents if parent in owners), None):
            raise SpecError(place, f"{cell.label} would write {output}, inside the folder of {other.label}")
        owners[folder] = cell
