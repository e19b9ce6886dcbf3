"""The libraries that a comparison is of: each spec, with each choice of the keys that vary."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path

from curvesmith.errors import InputError
from curvesmith.spec.pairs import split_at_commas

MOST_VARIANTS = 64


@dataclass(frozen=True)
class Variant:
    label: str
    spec: str
    settings: tuple[str, ...]


def list_variants(specs: Sequence[str], varied: Sequence[str], settings: Sequence[str]) -> list[Variant]:
    """Each of `varied` is KEY=VALUE,VALUE,..., where an empty value leaves the key out."""
    axes = [*map(_axis, varied)]
    if (count := len(specs) * prod(map(len, axes))) > MOST_VARIANTS:
        raise InputError(f"that makes {count} libraries, and passes the limit of {MOST_VARIANTS}")
    stems = [Path(each).stem if each.endswith((".yaml", ".yml")) else each for each in specs]
    names = stems if len({*stems}) == len({*specs}) else specs
    found = []
    for (name, spec), chosen in product(zip(names, specs, strict=True), product(*axes)):
        words = [f"no {each[:-1]}" if each.endswith("=") else each for each in chosen]
        label = ", ".join([name] * (len(specs) > 1 or not words) + words)
        found.append(Variant("".join(c if c.isprintable() else "?" for c in label), spec, (*settings, *chosen)))
    return [*dict.fromkeys(found)]


def _axis(text: str) -> list[str]:
    key, has_values, values = text.partition("=")
    if not has_values or not key.strip():
        raise InputError(f"--vary {text[:80]}: expected KEY=VALUE,VALUE, such as window=4,5")
    return [f"{key.strip()}={each}" for each in split_at_commas(values, "([{", ")]}")]
