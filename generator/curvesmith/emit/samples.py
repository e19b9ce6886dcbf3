"""A call of each exported function, made from its signature, for the checks of constant time, wiping and stack.

The names are those of the variables in test/secret_calls.h and bench/usage.c.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith.language.module import Module
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import BYTE, SCRATCH, Array, Integer, Record, Slice

_RESULTS = {
    "point": "&r",
    "fe": "&r_element",
    "keypair": "&pair",
    "prepared_key": "&prepared",
    "eddsa_keypair": "&made.eddsa_pair",
    "ristretto": "&made.result",
    "gt": "&made.r_gt",
    "miller": "&made.r_miller",
    "prepared_g2": "&made.prepared",
}
_RECORDS = {
    "point": ("&secret", "&other"),
    "fe": ("&square", "&other_element"),
    "keypair": ("&pair",),
    "prepared_key": ("&prepared",),
    "eddsa_keypair": ("&made.eddsa_pair",),
    "ristretto": ("&made.element", "&made.other_element"),
    "g1_point": ("&made.g1",),
    "gt": ("&made.gt", "&made.other_gt"),
    "miller": ("&made.miller", "&made.miller"),
    "prepared_g2": ("&made.prepared",),
}
_MADE_BY = "="
_VARIABLE = re.compile(r"[\w.]+")
_OPEN_OUTPUT_BYTES = 48


@dataclass(frozen=True)
class SampleCall:
    name: str
    symbol: str
    arguments: str
    is_wiped: bool  # whether it may be given a secret, and so must leave none behind
    is_constant_time: bool


def sample_calls(module: Module) -> list[SampleCall]:
    return [
        SampleCall(x.name, module.symbol(x), ", ".join(_arguments(x)), x.is_wiped, x.takes_secrets)
        for x in module.exports
    ]


@dataclass(frozen=True)
class SampleData:
    most_bytes: int  # of any array of bytes that is passed
    made: list[tuple[str, int, str]]  # the exports whose output is another's input, with its size and their arguments

    @staticmethod
    def of(module: Module) -> "SampleData":
        kinds = (x.type for each in module.exports for x in (*each.results, *each.parameters))
        sizes = (int(each.length) for each in kinds if isinstance(each, Array) and each.element == BYTE)
        given = {
            x for each in module.exports if each.declaration.export for x in each.declaration.export.samples.values()
        }
        makers = (each for each in module.exports if _MADE_BY + each.name in given)
        return SampleData(
            max(_OPEN_OUTPUT_BYTES, *sizes),
            [(x.name, module.sizes.bytes(x.results[0].type), ", ".join([*_arguments(x)][1:])) for x in makers],
        )

    def bit(self, variable: str) -> int:
        """Stands for one of the variables that only some calls read."""
        return 1 << self._optional.index(variable)

    def needs(self, arguments: str) -> int:
        """The bits of those that must be prepared for a call with these arguments."""
        read = {*_VARIABLE.findall(arguments)}
        for name, _, own in reversed(self.made):
            read.update(_VARIABLE.findall(own) if f"made.{name}" in read else ())
        return sum(self.bit(each) for each in self._optional if each in read)

    @property
    def _optional(self) -> list[str]:
        return ["pair", "made.eddsa_pair", "made.element", *(f"made.{name}" for name, _, _ in self.made)]


def _given(text: str, parameter: Variable) -> str:
    made = f"made.{text.removeprefix(_MADE_BY)}"
    return made + f", sizeof {made}" * parameter.has_length if text.startswith(_MADE_BY) else text


def _arguments(function: Function) -> Iterator[str]:
    assert function.declaration.export
    given, seen = {x.rstrip("_"): y for x, y in function.declaration.export.samples.items()}, Counter[object]()
    for each in function.results:
        yield _RESULTS[each.type.name] if isinstance(each.type, Record) else "out"
    for each in function.parameters:
        kind = each.type.element if isinstance(each.type, Slice) else each.type
        group = (kind.name if isinstance(kind, Record) else "bytes", each.role, isinstance(each.type, Slice))
        yield _given(given.get(each.name, ""), each) or _argument(function, each, seen[group])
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
            if name == "fe":
                return ("products" if is_out else "elements") + ", COUNT_OF_ELEMENTS" * parameter.has_length
            is_summed = any(each.type is SCRATCH for each in function.parameters)
            return ("points" if is_summed else _RECORDS[name][0]) + ", 1" * parameter.has_length
        case Slice(element=element) if element == BYTE:
            if is_out:
                return f"out, {_OPEN_OUTPUT_BYTES}"
            return "seed, sizeof seed" if is_secret else "peer, PEER_BYTES"
    return "statuses"
