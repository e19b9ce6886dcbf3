"""Turns a generator that is typed as a pair into its keys, so that layers merge and compare it as any other."""

from itertools import accumulate

from curvesmith.errors import SpecError
from curvesmith.spec.tree import Node, Places

_PATH = ("curve", "generator")


def with_named_coordinates(keys: dict[str, Node], places: Places) -> dict[str, Node]:
    curve = keys.get("curve")
    given = curve.get("generator") if isinstance(curve, dict) else None
    if isinstance(given, str) and given.strip()[:1] + given.strip()[-1:] == "()":
        given = [*split_at_commas(given.strip()[1:-1], "(", ")")]
    if not isinstance(curve, dict) or not isinstance(given, list):
        return keys
    if len(given) != 2:
        raise SpecError(places.of(*_PATH), f"a pair has two coordinates, (x, y), and this has {len(given)}")
    names = "uv" if all(isinstance(each, list) for each in given) else "xy"
    return keys | {"curve": curve | {"generator": dict(zip(names, given, strict=True))}}


def split_at_commas(text: str, opening: str, closing: str) -> list[str]:
    """At those that are outside all such brackets."""
    depths = accumulate((each in opening) - (each in closing) for each in text)
    cuts = [i for i, (each, depth) in enumerate(zip(text, depths, strict=True)) if each == "," and not depth]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
