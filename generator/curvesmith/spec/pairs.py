"""Turns a generator that is typed as a pair into its keys, so that layers merge and compare it as any other."""

from itertools import accumulate

from curvesmith.errors import Place, SpecError
from curvesmith.spec.tree import Node, Places

_KEY = "generator"


def with_named_coordinates(keys: dict[str, Node], places: Places) -> dict[str, Node]:
    sections = {name: keys[name] for name in ("curve", "pairing") if name in keys}
    return keys | {name: _with_named_generator(each, places.of(name, _KEY)) for name, each in sections.items()}


def _with_named_generator(section: Node, place: Place) -> Node:
    given = section.get(_KEY) if isinstance(section, dict) else None
    if isinstance(given, str) and given.strip()[:1] + given.strip()[-1:] == "()":
        given = [*split_at_commas(given.strip()[1:-1], "(", ")")]
    if not isinstance(section, dict) or not isinstance(given, list):
        return section
    if len(given) != 2:
        raise SpecError(place, f"a pair has two coordinates, (x, y), and this has {len(given)}")
    names = "uv" if all(isinstance(each, list) for each in given) else "xy"
    return section | {_KEY: dict(zip(names, given, strict=True))}


def split_at_commas(text: str, opening: str, closing: str) -> list[str]:
    """At those that are outside all such brackets."""
    depths = accumulate((each in opening) - (each in closing) for each in text)
    cuts = [i for i, (each, depth) in enumerate(zip(text, depths, strict=True)) if each == "," and not depth]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
