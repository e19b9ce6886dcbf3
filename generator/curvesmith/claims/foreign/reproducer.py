"""A C program that shows a counterexample on the user's own object."""

import re
from dataclasses import dataclass
from typing import Any

from curvesmith.claims.foreign.checking import Check
from curvesmith.rendering import render
from curvesmith_verify.foreign.contract import Contract, Layout
from curvesmith_verify.smt.verdict import Counterexample

MARK = "/* A counterexample, written by curvesmith verify."


@dataclass(frozen=True)
class _Array:
    name: str
    type: str
    count: int
    words: list[str]


@dataclass(frozen=True)
class _View:
    mark: str
    symbol: str  # as the content of a string
    is_exported: bool
    is_returned: bool
    is_binary: bool
    parameters: list[str]
    arguments: list[str]
    arrays: list[_Array]
    result: Layout
    result_type: str
    offsets: list[int]
    ranges: list[tuple[int, int]]
    size: int  # of a number, in words of 32 bits
    modulus: list[str]
    expected: list[str]
    most: list[str]
    degree: int


def _type(layout: Layout) -> str:
    return f"uint{layout.word_bits}_t"


def reproducer(check: Check, contract: Contract, found: Counterexample) -> str:
    details: dict[str, Any] = found
    aliases, layout, outputs = details["aliases"], contract.inputs.layout, contract.outputs
    word, limbs = _type(layout), contract.limb_layout
    shared = next((details["inputs"][name] for name, home in aliases.items() if home == "r"), None)
    count = -(-max(outputs.layout.size, layout.size * bool(shared)) * 8 // layout.word_bits)
    arrays = [_Array("r", word, count, shared or ["0"])]
    arrays += [_Array(x, word, len(y), y) for x, y in details["inputs"].items() if x not in aliases]
    arrays += [_Array("p", word, len(limbs.widths), [*map(hex, limbs.words(contract.modulus))])] * (
        "p" in contract.order
    )
    inverse = hex(contract.negated_inverse)
    arrays += [_Array("n0", word, 1, [inverse])] * ("&n0" in contract.order)
    passed = {
        "n0": (word if layout.word_bits == 64 else "uintptr_t", f"{inverse}u"),
        "n": ("uintptr_t", str(len(limbs.widths))),
        "&n0": ("void *", "n0"),
        "r=a": ("void *", "r"),
    }
    pairs = [passed.get(each, ("void *", aliases.get(each, each))) for each in contract.order if each != "return"]
    size = (outputs.layout.offsets[-1] + 64 + 31) // 32 + 1

    def words(value: int) -> list[str]:
        return [hex(value >> 32 * i & 0xFFFFFFFF) for i in range(max(1, -(-value.bit_length() // 32)))]

    symbol = re.sub(rb"[^\w.$]", lambda x: b"\\%03o" % x[0][0], check.options.symbol.encode()).decode()
    view = _View(
        MARK,
        symbol,
        check.routine.is_exported,
        "return" in contract.order,
        contract.is_binary,
        [each for each, _ in pairs],
        [each for _, each in pairs],
        arrays,
        outputs.layout,
        _type(outputs.layout).removeprefix("u" * outputs.layout.is_signed),
        outputs.layout.offsets,
        outputs.ranges,
        size,
        words(contract.modulus),
        words(int(details["expected"], 16)),
        words(outputs.most) if outputs.most is not None else [],
        contract.modulus.bit_length() - 1,
    )
    return render("harness/counterexample.c.j2", view)
