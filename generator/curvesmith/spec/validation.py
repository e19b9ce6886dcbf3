"""Checks a YAML tree against the schema, and words the first fault for the user."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from curvesmith.errors import SpecError
from curvesmith.spec import schema
from curvesmith.spec.hints import digits_of
from curvesmith.spec.layers import EXTENDS
from curvesmith.spec.tree import KeyPath, Node, Places

_SECTIONS: dict[str, type[schema.Section]] = {
    "": schema.Spec,
    "field": schema.FieldSection,
    "curve": schema.CurveSection,
    "generator": schema.GeneratorSection,
    "endomorphisms": schema.MapSection,
    "steps": schema.PointSection,
    "hash_to_curve": schema.SuiteSection,
    "isogeny": schema.IsogenySection,
    "ecdsa": schema.EcdsaSection,
    "pairing": schema.PairingSection,
}
_SPEC_KEYS = list(schema.Spec.model_fields)
_USUAL_NAMES = {"p": "prime", "modulus": "prime", "n": "order", "h": "cofactor", "g": "generator", "h_eff": "cofactor"}
_EXPECTED = {
    "missing": "this key is required",
    "string_type": "expected one value, not a list or keys",
    "model_type": "expected keys, each as `key: value` on an indented line",
    "dict_type": "expected keys, each as `key: value` on an indented line",
    "list_type": "expected a list",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "too_short": "the list is empty",
}


def validate(tree: Node, places: Places) -> schema.Spec:
    for path in _unknown_empty_keys(tree, ()):
        # In a spec that extends another, or in a setting, it was meant to remove a key, which would stay in force.
        if (EXTENDS,) in places.positions or not places.of(*path).line:
            raise SpecError(places.of(*path), _unknown_key(path))
    try:
        spec = schema.Spec.model_validate(_without_empty_values(tree))
    except ValidationError as failure:
        # A mistyped key also leaves the right one missing, and is the better thing to report.
        error = min(failure.errors(), key=lambda each: each["type"] != "extra_forbidden")
        path = tuple(part for part in error["loc"] if not _is_union_branch(part))
        raise SpecError(places.of(*path), _problem(error, path)) from None
    if not spec.curve and (others := sorted(spec.model_fields_set - {*schema.FIELD_KEYS}, key=_SPEC_KEYS.index)):
        raise SpecError(places.of(others[0]), "this key needs a `curve`; a spec without one is for a field alone")
    return spec


def _unknown_empty_keys(node: Node, path: tuple[str, ...]) -> Iterator[KeyPath]:
    if isinstance(node, dict) and (section := _SECTIONS.get(path[-1] if path else "")):
        for key, value in node.items():
            if key in section.model_fields:
                yield from _unknown_empty_keys(value, (*path, key))
            elif _is_empty(key, value):
                yield *path, key


def _without_empty_values(node: Node) -> Node:
    if isinstance(node, list):
        return [_without_empty_values(item) for item in node]
    if isinstance(node, dict):
        return {key: _without_empty_values(value) for key, value in node.items() if not _is_empty(key, value)}
    return node


def _is_empty(key: str, value: Node) -> bool:
    """The tree has "" for YAML's null. In quotes that word counts too, unless any text is a value there."""
    return value == "" or (value in ("~", "null") and key not in ("name", "description"))


def _is_union_branch(part: str | int) -> bool:
    return isinstance(part, str) and (part.startswith(("list[", "literal[")) or part.endswith("Section"))


def _problem(error: ErrorDetails, path: KeyPath) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return _unknown_key(path)
        case "value_error":
            return str(context["error"])
        case "literal_error":
            return f"{str(error['input'])[:40]!r} is not one of {context['expected']}"
        case "too_long":
            return f"passes the limit of {context['max_length']} entries"
        case kind:
            return _EXPECTED.get(kind, error["msg"])


def _unknown_key(path: KeyPath) -> str:
    *parents, key = ["", *(part for part in path if isinstance(part, str))]
    known = list(_SECTIONS[parents[-1]].model_fields)
    if _USUAL_NAMES.get(key) in known:
        return f"unknown key; did you mean `{_USUAL_NAMES[key]}`?"
    for section in ("", "field", "curve"):
        if key in _SECTIONS[section].model_fields:
            return "unknown key here; it belongs " + (f"under `{section}`" if section else "at the top level")
    if parents[-1] == "curve" and re.fullmatch("a_[1-46]", key):
        return f"unknown key; did you mean `{key.replace('_', '')}`?"
    # A letter is a coefficient or a coordinate, and a number picks one: to guess either could give another curve.
    words = [each for each in known if len(each) > 1]
    if len(key) > 2 and not digits_of(key) and (nearest := get_close_matches(key, words, n=1, cutoff=0.6)):
        return f"unknown key; did you mean `{nearest[0]}`?"
    return f"unknown key; the keys here are {', '.join(known)}"
