"""Reads the keys of a matrix file. Values stay text here, each with its place."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from curvesmith.errors import Place, SpecError
from curvesmith.spec.limits import MAX_FILE_BYTES
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.tree import KeyPath, Node, Places, read_tree

_GROUPS = "groups"
_KEYS = ("specs", "targets", "languages", "compilers", "output")
_REQUIRED = ("specs", "targets")
_EMPTY = ("", "~", "null")
_UNSET_BY = {"compilers": "default", "output": "none"}
_UNQUOTED_OUTPUT = re.compile(r"(?i)[\s-]*output\s*:\s*\{")
_QUOTE_IT = "put quotes around a folder that starts with {"


@dataclass(frozen=True)
class Value:
    text: str
    place: Place


@dataclass(frozen=True)
class Group:
    specs: list[Value]
    targets: list[Value]
    compilers: list[Value]
    output: Value | None
    languages: list[Value]


def read_groups(file: Path) -> list[Group]:
    """The top level comes first, if it has specs and targets. A group takes what it leaves out from there."""
    tree, places = _read(file)
    if not tree or not isinstance(tree, dict):
        raise SpecError(places.of(), "this is not a matrix: expected the keys `specs` and `targets`")
    top = _values_by_key(tree, (), places)
    listed = tree.get(_GROUPS, "")
    if listed in _EMPTY:
        listed = []
    if not isinstance(listed, list):
        raise SpecError(places.of(_GROUPS), "expected a list, with `- ` before each group")
    groups = [_group(top, (), places)] if not listed or all(key in top for key in _REQUIRED) else []
    for number, node in enumerate(listed):
        path = (_GROUPS, number)
        groups.append(_group(top | _values_by_key(node, path, places), path, places))
    return groups


def _read(file: Path) -> tuple[Node, Places]:
    text = decode(read_limited(file, MAX_FILE_BYTES))
    try:
        return read_tree(text, str(file))
    except SpecError as error:
        line = "".join(text.split("\n")[error.place.line - 1 : error.place.line])
        if not error.place.key and _UNQUOTED_OUTPUT.match(line):
            raise SpecError(error.place, f"output: {_QUOTE_IT}") from None
        raise


def _group(values: dict[str, list[Value]], path: KeyPath, places: Places) -> Group:
    for key in _REQUIRED:
        if not values.get(key):
            raise SpecError(places.of(*path, key), "the list is empty" if key in values else "this key is required")
    output = next(iter(values.get("output", [])), None)
    return Group(values["specs"], values["targets"], values.get("compilers", []), output, values.get("languages", []))


def _values_by_key(node: Node, path: KeyPath, places: Places) -> dict[str, list[Value]]:
    known = _KEYS if path else (*_KEYS, _GROUPS)
    if not isinstance(node, dict):
        raise SpecError(places.of(*path), f"expected keys, among {', '.join(known)}")
    for key in node:
        if key not in known:
            nearest = get_close_matches(key, known, n=1)
            hint = f"did you mean `{nearest[0]}`?" if nearest else f"the keys here are {', '.join(known)}"
            raise SpecError(places.of(*path, key), f"unknown key; {hint}")
    return {key: _values(node[key], path, key, places) for key in _KEYS if node.get(key, "") not in _EMPTY}


def _values(node: Node, path: KeyPath, key: str, places: Places) -> list[Value]:
    """One value stands for a list of one."""
    if isinstance(node, str):
        return [] if node.strip().lower() == _UNSET_BY.get(key) else [_value(node, places.of(*path, key))]
    if key == "output":
        raise SpecError(places.of(*path, key), _QUOTE_IT if isinstance(node, dict) else "expected one folder")
    if isinstance(node, dict):
        raise SpecError(places.of(*path, key), "expected a list, not keys")
    return [_value(item, places.of(*path, key, number)) for number, item in enumerate(node)]


def _value(node: Node, place: Place) -> Value:
    if not isinstance(node, str):
        raise SpecError(place, "expected one value, not a list or keys")
    if not (text := node.strip()):
        raise SpecError(place, "the value is empty")
    if not text.isprintable():
        raise SpecError(place, "the value holds a line break or a control character")
    return Value(text, place)
