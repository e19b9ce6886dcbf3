"""Splits a file of formulas into its parts, each with its place. What a line means is left for `reading`."""

import re
from dataclasses import dataclass, field, replace

from curvesmith.errors import Place, SpecError
from curvesmith.spec.limits import MAX_FORMULA_FILE_BYTES

NAME = r"[A-Za-z][A-Za-z0-9_]{0,63}"
_ASSIGNMENT = re.compile(rf"({NAME}(?:\.{NAME})?)\s*(?::=|=|\u2190)(.*)")
_KEYWORD = re.compile(r"(routine|layout|constant|coordinates)(?:\s+|:\s*)([A-Za-z].*)", re.IGNORECASE)
_EXPECTED = "expected `NAME = EXPRESSION`, or a line that starts with routine, constant, layout or coordinates"


@dataclass(frozen=True)
class Line:
    place: Place
    name: str
    rest: str

    def error(self, problem: str) -> SpecError:
        return SpecError(self.place, problem)


@dataclass
class Source:
    coordinates: Line | None = None
    layouts: list[Line] = field(default_factory=list)
    constants: list[Line] = field(default_factory=list)
    routines: list[tuple[Line, list[Line]]] = field(default_factory=list)


def read_source(text: str, start: Place) -> Source:
    """Indents do not count. A line in quotes is a remark, as is all that follows # or //."""
    if len(text.rstrip("\n#")) > MAX_FORMULA_FILE_BYTES:
        raise SpecError(start, f"passes the limit of {MAX_FORMULA_FILE_BYTES // 1024} KiB")
    source = Source()
    for number, typed in enumerate(text.split("\n"), start.line):
        if not (code := re.split("#|//", typed)[0].strip()).startswith(('"', "\u201c")):
            for step in filter(None, (each.strip(", \t") for each in code.split(";"))):
                _read_step(source, replace(start, line=number), step)
    if not source.routines:
        raise SpecError(start, "there is no routine here; `curvesmith formulas SPEC` prints ours to start from")
    return source


def _read_step(source: Source, place: Place, text: str) -> None:
    if keyword := _KEYWORD.fullmatch(text):
        _add(source, place, keyword[1].lower(), keyword[2])
    elif source.routines and (assignment := _ASSIGNMENT.fullmatch(text)):
        heading, body = source.routines[-1]
        body.append(Line(replace(place, key=heading.name), *assignment.groups()))
    else:
        raise SpecError(place, _EXPECTED if source.routines else "expected a line `routine NAME(...)` before this")


def _add(source: Source, place: Place, keyword: str, text: str) -> None:
    match keyword, re.fullmatch(rf"({NAME})\s*([(:=])(.*)", text):
        case "coordinates", _ if not source.coordinates:
            source.coordinates = Line(place, re.sub(r"[\s_]+", "-", text.lower()), "")
        case "layout", re.Match() as parts if parts[2] == ":":
            source.layouts.append(Line(place, parts[1], parts[3]))
        case "constant", re.Match() as parts if parts[2] == "=":
            source.constants.append(Line(place, parts[1], parts[3]))
        case "routine", re.Match() as parts if parts[2] == "(":
            source.routines.append((Line(replace(place, key=parts[1]), parts[1], f"({parts[3]}"), []))
        case _:
            forms = {"layout": "NAME: MEMBERS", "constant": "NAME = EXPRESSION", "routine": "NAME(PARAMETERS)"}
            raise SpecError(place, f"expected `{keyword} {forms[keyword]}`" if keyword in forms else "said twice")
