"""The functions and constants of a file of assembly, without the frame that suits it to C's preprocessor."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_FUNCTION = re.compile(r"(?ms)^(/\*(?:(?!\*/).)*\*/)\n(FUNCTION|KERNEL) (\w+)\n(.*?)^RETURN")
_FOR_WINDOWS = ("BODY", "SAVE_VECTORS", "RESTORE_VECTORS")


@dataclass(frozen=True)
class Line:
    """An instruction, a directive or a label with its colon. Without any, it is a comment or a blank line."""

    mnemonic: str
    operands: tuple[str, ...]
    comment: str


@dataclass(frozen=True)
class Function:
    name: str  # without the library's prefix
    summary: str
    lines: list[Line]
    is_kernel: bool  # which only this file's functions call


@dataclass(frozen=True)
class Listing:
    functions: list[Function]
    constants: dict[str, list[int]]  # the words at each label, in their order

    def of(self, names: Collection[str]) -> "Listing":
        """These functions, and what they need."""
        called = {x for each in self.functions if each.name in names for line in each.lines for x in line.operands}
        functions = [each for each in self.functions if each.name in (called if each.is_kernel else names)]
        operands = {x for each in functions for line in each.lines for x in line.operands}
        labels = {label for each in operands for label in re.findall(r"\.L\w+", each)}
        return Listing(functions, {label: words for label, words in self.constants.items() if label in labels})


def read_listing(text: str) -> Listing:
    functions = []
    for contract, kind, symbol, body in _FUNCTION.findall(text):
        lines = [each for each in map(_line, body.splitlines()) if each.mnemonic not in _FOR_WINDOWS]
        prose = re.sub(r"(?m)^ ?(/\*|\*/|\*) ?| \*/$", "", contract).strip()
        summary = re.sub(r"\s*Takes \w+ in (?s:.*)", "", prose.split("\n\n")[-1])
        functions.append(Function(symbol.rpartition("_internal_")[2], summary, lines, kind == "KERNEL"))
    pool = re.findall(r"(?m)^(\.L\w+): \.quad (.*)", text)
    return Listing(functions, {label: [int(each, 0) for each in words.split(",")] for label, words in pool})


def _line(text: str) -> Line:
    code, _, comment = text.removesuffix("*/").partition("/*")
    mnemonic, _, rest = code.strip().partition(" ")
    operands = re.findall(r"(?:\[[^]]*\]|[^,])+", rest)
    return Line(mnemonic, tuple(each.strip() for each in operands), comment.strip())
