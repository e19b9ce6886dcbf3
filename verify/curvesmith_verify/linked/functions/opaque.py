"""A proved procedure that its callers need know no more of than that it is a function of its inputs.

Their theorems are stated with the same function, so its cases do not multiply theirs.
"""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.hashes import is_same_byte
from curvesmith_verify.linked.functions.kinds import kind_named
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.path import Path, packed
from curvesmith_verify.linked.functions.terms import Terms


def _parts(path: Path, value: Any) -> list[Any]:
    """A bit counts as a byte."""
    if isinstance(value, list):
        are_bytes = not any(isinstance(each, Element) for each in value)
        return [packed(path.word(x, 8)) for x in value] if are_bytes else [x.normal() for x in value]
    if isinstance(value, int):
        return [packed((value, *bytes(7)))]
    return [
        frozenset(value.terms.items())
        if isinstance(value, Multiple)
        else value.normal()
        if isinstance(value, Element)
        else value
    ]


def _is_same(path: Path, a: Any, b: Any) -> bool:
    return is_same_byte(path, a, b) if isinstance(a, int | tuple) and isinstance(b, int | tuple) else bool(a == b)


def results_of(t: Terms, name: str, outputs: Sequence[str], result_bits: int, inputs: Sequence[Any]) -> list[Any]:
    """What is returned comes last, as a word. Bits that it was given before may look otherwise now."""
    path, parts = t.path, tuple(part for each in inputs for part in _parts(t.path, each))
    earlier: Any = path.witnesses.get(("calls", name), ())
    known = next((x for x in earlier if len(x) == len(parts) and all(map(partial(_is_same, path), x, parts))), None)
    if known is None:
        path.witnesses["calls", name] = (*earlier, known := parts)
    call: Hashable = name, known
    values = [kind_named(t, kind).named(t, (call, index)) for index, kind in enumerate(outputs)]
    return values + [path.bits.named(call, result_bits)] * bool(result_bits)
