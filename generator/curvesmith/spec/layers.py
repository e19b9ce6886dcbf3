"""A spec is made of layers: the files that it extends, its own text, and the settings of the command line."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import yaml

from curvesmith.errors import InputError, Place, SpecError
from curvesmith.spec.limits import MAX_DEPTH, MAX_EXTENDED_SPECS, MAX_FILE_BYTES, MAX_FORMULA_FILE_BYTES
from curvesmith.spec.pairs import with_named_coordinates
from curvesmith.spec.published import published_for_another
from curvesmith.spec.schema import FIELD_KEYS
from curvesmith.spec.shipped import find_shipped, shipped_hint
from curvesmith.spec.text import decode, read_limited
from curvesmith.spec.tree import KeyPath, Node, Places, key_under, read_tree
from curvesmith.spec.tuning import tuning_beside

EXTENDS, FORMULAS = "extends", "formulas"
FORMULAS_TEXT = (FORMULAS, "text")
"""Under this path, the places have the first line of the formulas."""
_SETTING = "--set"
_OF_THE_GROUP = ("field", "constants", "curve", "endomorphisms")  # a tuning holds while these stay
_NOT_INHERITED = ("name", "prefix", "module")


@dataclass(frozen=True)
class Layer:
    keys: dict[str, Node]
    places: Places
    tuning: Path | None = None
    remarks: tuple[str, ...] = ()


def read_layers(text: str, file: str, path: Path, settings: Sequence[str]) -> Layer:
    """`file` is how messages name the text, and `path` is where it lies."""
    given = [*map(_setting, settings)]
    own = reduce(_over, (each for each in given if EXTENDS in each.keys), _read(text, file, path))
    return reduce(_over, given, _extended(own, (path,), given))


def standalone(path: Path) -> tuple[bytes, Path | None]:
    """A spec that needs no other file, and its tuning. One that cannot be read is left for its reader to refuse."""
    with suppress(InputError):
        data = read_limited(path, MAX_FILE_BYTES)
        whole = read_layers(decode(data), path.name, path, ())
        own = {key: value for key, value in whole.keys.items() if key != EXTENDS}
        is_alone = own == whole.keys and FORMULAS not in own
        return data if is_alone else yaml.safe_dump(own, sort_keys=False).encode(), whole.tuning
    return path.read_bytes() if path.is_file() else b"", None


def locate_spec(file_or_name: str | Path, folder: Path = Path()) -> Path:
    """A file wins over a shipped spec of the same name; a folder, such as earlier output, does not."""
    path = folder / file_or_name
    try:
        if path.exists() and not path.is_dir():
            return path
    except OSError as error:
        raise InputError(f"cannot read {str(path)[:80]}: {error.strerror}") from None
    if shipped := find_shipped(str(file_or_name)):
        return shipped
    what = "a folder, not a spec file" if path.is_dir() else "not a file"
    raise InputError(f"{path} is {what}, and no shipped spec has that name; {shipped_hint(str(file_or_name))}")


def _read(text: str, file: str, path: Path) -> Layer:
    tree, places = read_tree(text, file)
    if not tree or not isinstance(tree, dict):
        raise SpecError(places.of(), "this is not a spec: expected the keys `field` and `curve`")
    return Layer(
        _completed(tree, places, path.parent), places, tuning if (tuning := tuning_beside(path)).is_file() else None
    )


def _completed(keys: dict[str, Node], places: Places, folder: Path) -> dict[str, Node]:
    """With the text of its formulas for the name of their file, so that it may be inherited from any folder."""
    given, place = keys.get(FORMULAS), places.of(FORMULAS)
    if isinstance(given, str) and "\n" in given.strip():
        places.positions[FORMULAS_TEXT] = place.file, place.line + 1, 1
    elif isinstance(given, str) and given.strip():
        try:
            text = decode(read_limited(path := folder / given.strip(), MAX_FORMULA_FILE_BYTES))
        except (InputError, ValueError) as error:
            raise SpecError(place, str(error)) from None
        # A last comment keeps it from passing for a file's name when this is read again.
        keys, places.positions[FORMULAS_TEXT] = keys | {FORMULAS: f"{text}\n#\n#"}, (str(path), 1, 1)
    return with_named_coordinates(keys, places)


def _extended(layer: Layer, children: tuple[Path, ...], settings: Sequence[Layer] = ()) -> Layer:
    """The last of `children` is the layer's own file. The `settings` will go over the result."""
    if not (name := layer.keys.get(EXTENDS)):
        return layer
    place, folder = layer.places.of(EXTENDS), children[-1].parent
    if not isinstance(name, str):
        raise SpecError(place, "expected one shipped spec or file")
    try:
        path = locate_spec(name, folder if place.line else Path())
        text = decode(read_limited(path, MAX_FILE_BYTES))
    except InputError as error:
        raise SpecError(place, str(error)) from None
    if path.resolve() in map(Path.resolve, children):
        raise SpecError(place, f"a spec cannot extend itself: {' -> '.join(each.name for each in (*children, path))}")
    if len(children) > MAX_EXTENDED_SPECS:
        raise SpecError(place, f"passes the limit of {MAX_EXTENDED_SPECS} specs that extend each other")
    parent = _extended(_read(text, path.name if path == find_shipped(name) else str(path), path), (*children, path))
    dropped = published_for_another(parent.keys, reduce(_over, (layer, *settings), parent).keys)
    inherited = {key: value for key, value in parent.keys.items() if key not in (*_NOT_INHERITED, *dropped)}
    unsaid = [f"`{key}`" for key in dropped if not any(key in each.keys for each in (layer, *settings))]
    remarks = [
        f"this is not the curve or the generator of {name}, so it does not inherit {' or '.join(unsaid)}"
    ] * bool(unsaid)
    return _over(Layer(inherited, parent.places, parent.tuning, (*parent.remarks, *remarks)), layer, layer.places.file)


def _setting(text: str) -> Layer:
    """KEY=VALUE, where dots lead into maps, and the value is YAML."""
    dotted, has_value, value = text.partition("=")
    parts = dotted.split(".")
    if not has_value or not all(map(str.strip, parts)) or len(parts) > MAX_DEPTH:
        raise InputError(f"{_SETTING} {text[:80]}: expected KEY=VALUE, such as window=5 or curve.b=7")
    keys: list[str] = []
    for part in parts:
        keys.append(key_under(tuple(keys), part))
    try:
        node, _ = read_tree(f"{'constants' if keys == ['constants'] else 'value'}: {value}", _SETTING)
    except SpecError as error:
        raise SpecError(Place(_SETTING, 0, 0, ".".join(keys)[:80]), error.problem) from None
    if not isinstance(node, dict) or len(node) != 1:
        raise SpecError(Place(_SETTING, 0, 0, ".".join(keys)[:80]), "expected one value")
    (node,) = node.values()
    for key in reversed(keys):
        node = {key: node}
    assert isinstance(node, dict)
    places = Places(_SETTING, dict.fromkeys(_paths_in(node, ()), (_SETTING, 0, 0)))
    return Layer(_completed(node, places, Path()), places)


def _paths_in(node: Node, path: KeyPath) -> list[KeyPath]:
    parts = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [each for key, part in parts for each in ((*path, key), *_paths_in(part, (*path, key)))]


def _over(lower: Layer, upper: Layer, file: str = "") -> Layer:
    """Maps merge key by key, and any other value is replaced whole. An empty `curve` takes its other keys with it."""
    positions = dict(lower.places.positions)

    def merged(below: Node | None, above: Node, path: KeyPath) -> Node:
        if isinstance(below, dict) and isinstance(above, dict):
            return below | {key: merged(below.get(key), value, (*path, key)) for key, value in above.items()}
        for each in _paths_in(below or "", path):
            positions.pop(each, None)
        return above

    has_curve = upper.keys.get("curve") != ""
    keys = merged({key: x for key, x in lower.keys.items() if has_curve or key in FIELD_KEYS}, upper.keys, ())
    assert isinstance(keys, dict)
    is_same_group = all(keys.get(each) == lower.keys.get(each) for each in _OF_THE_GROUP)
    places = Places(file or lower.places.file, positions | upper.places.positions)
    return Layer(keys, places, upper.tuning or (lower.tuning if is_same_group else None), lower.remarks)
