"""Reads a list of routines. Its keys are the options of `verify --object`, and its paths start at its folder."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from curvesmith.claims.foreign.options import Options
from curvesmith.errors import Place, SpecError
from curvesmith.spec.limits import MAX_FILE_BYTES
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.tree import KeyPath, Node, Places, read_tree

_ROUTINES = "routines"
_REQUIRED = ("object", "symbol", "field", "op")
_NUMBERS = ("limbs", "word_bits")
_LISTS = ("limb_bits", "input_max", "output_max", "arguments")
_FLAGS = ("signed", "montgomery", "packed", "in_place", "infer", "constant_time")
_KEYS = (*_REQUIRED, "name", "member", *_NUMBERS, *_LISTS, *_FLAGS)
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_MOST_ROUTINES = 1000


@dataclass(frozen=True)
class Entry:
    name: str
    options: Options
    place: Place


def read_routines(file: Path) -> list[Entry]:
    """A key at the top holds for each routine that does not have it. An empty value takes it away."""
    tree, places = read_tree(decode(read_limited(file, MAX_FILE_BYTES)), str(file))
    if not isinstance(tree, dict) or not isinstance(listed := tree.get(_ROUTINES), list) or not listed:
        raise SpecError(places.of(), "expected the key `routines`, with `- ` before each routine")
    if len(listed) > _MOST_ROUTINES:
        raise SpecError(places.of(_ROUTINES), f"the limit is {_MOST_ROUTINES} routines")
    shared = _values({key: value for key, value in tree.items() if key != _ROUTINES}, (), places)
    entries = []
    for number, node in enumerate(listed):
        path, place = (_ROUTINES, number), places.of(_ROUTINES, number)
        values = {key: value for key, value in (shared | _values(node, path, places)).items() if value is not None}
        if missing := [key for key in _REQUIRED if key not in values]:
            raise SpecError(place, f"this routine has no `{missing[0]}`")
        name = values.pop("name", f"{values['symbol']} in {values['object']}")
        paths = {"file": file.parent / values.pop("object"), "folder": file.parent}
        entries.append(Entry(name, Options(operation=values.pop("op"), **paths, **values), place))
    return entries


def _values(node: Node, path: KeyPath, places: Places) -> dict[str, Any]:
    if not isinstance(node, dict):
        raise SpecError(places.of(*path), f"expected keys, such as {', '.join(_REQUIRED)}")
    return {key: _value(key, value, places.of(*path, key)) for key, value in node.items()}


def _value(key: str, node: Node, place: Place) -> object:
    if key not in _KEYS:
        nearest = get_close_matches(key, _KEYS, 1)
        raise SpecError(
            place, "unknown key; " + (f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(_KEYS)}")
        )
    if key in _LISTS and isinstance(node, list) and all(isinstance(each, str) for each in node):
        node = ",".join(map(str, node))
    if not isinstance(node, str) or "\0" in node:
        raise SpecError(place, "expected one value")
    if not node:
        return None
    if key in _FLAGS and node.lower() not in _TRUTH:
        raise SpecError(place, "expected true or false")
    if key in _NUMBERS and not re.fullmatch("[0-9]{1,4}", node):
        raise SpecError(place, "expected a whole number")
    return _TRUTH[node.lower()] if key in _FLAGS else int(node) if key in _NUMBERS else node
