"""A call of each exported function, made from its signature, for the checks of constant time, wiping and stack.

The names are those of the variables in test/secret_calls.h and bench/usage.c.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.language.module import Module
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import BYTE, SCRATCH, Array, Integer, Record, Slice

_RESULTS = {"point": "&r", "fe": "&r_element", "keypair": "&pair", "prepared_key": "&prepared"}
_RECORDS = {
    "point": ("&secret", "&other"),
    "fe": ("&square", "&other_element"),
    "keypair": ("&pair",),
    "prepared_key": ("&prepared",),
}


@dataclass(frozen=True)
class SampleCall:
    name: str
    arguments: str
    is_wiped: bool  # whether it may be given a secret, and so must leave none behind
    is_constant_time: bool


def sample_calls(module: Module) -> list[SampleCall]:
    return [SampleCall(x.name, ", ".join(_arguments(x)), x.is_wiped, x.takes_secrets) for x in module.exports]


def _arguments(function: Function) -> Iterator[str]:
    assert function.declaration.export
    given, seen = {x.rstrip("_"): y for x, y in function.declaration.export.samples.items()}, Counter[object]()
    for each in function.results:
        yield _RESULTS[each.type.name] if isinstance(each.type, Record) else "out"
    for each in function.parameters:
        kind = each.type.element if isinstance(each.type, Slice) else each.type
        group = (kind.name if isinstance(kind, Record) else "bytes", each.role, isinstance(each.type, Slice))
        yield given.get(each.name) or _argument(function, each, seen[group])
        seen[group] += 1


def _argument(function: Function, parameter: Variable, earlier: int) -> str:
    """`earlier` counts the parameters of its kind before it."""
    is_secret, is_out = parameter.is_secret, parameter.role is Role.OUT
    match parameter.type:
        case Integer():
            return "k[0] & 1" if is_secret else "2"
        case Record() if parameter.type is SCRATCH:
            return "scratch" if is_secret else "work"
        case Record(name="pool"):
            return "&pools[0]" if function.is_wiped else "&unmanned"
        case Record(name=name):
            return _RECORDS[name][earlier]
        case Array():
            return ("k", "seed")[earlier] if is_secret or not function.is_wiped else "peer"
        case Slice(element=Slice()):
            return "peers, lengths, MANY"
        case Slice(element=Array()):
            return "results" if is_out else "k" if is_secret else "scalars, POINTS"
        case Slice(element=Record(name=name)):
            if name == "point":
                return "points" + ", 1" * parameter.has_length
            return ("products" if is_out else "elements") + ", COUNT_OF_ELEMENTS" * parameter.has_length
        case Slice(element=element) if element == BYTE:
            return "seed, sizeof seed" if is_secret else "peer, sizeof peer"
    return "statuses"
