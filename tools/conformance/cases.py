"""What the readers of the files give."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conformance.library import Build, Library

Values = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    plural: str
    holds: Callable[[Library, Values], bool]
    is_exception: bool = False  # whether the library is documented to refuse what the file accepts


@dataclass(frozen=True)
class Case:
    place: int | str  # in its file: a line, a position or a name
    build: Build
    kind: Kind
    values: Values


Reader = Callable[[Path], Iterable[Case]]


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="latin-1").splitlines()
