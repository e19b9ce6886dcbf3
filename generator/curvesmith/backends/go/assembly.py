"""Rewrites our assembly in the syntax of Go's assembler, one instruction for each.

Go passes arguments on the stack and claims the frame itself. No register but its own needs saving.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from curvesmith.backends.listing import Function, Line, Listing
from curvesmith.backends.prose import camel_case, comment
from curvesmith.targets.x86.instructions import ARGUMENT_REGISTERS

_FRAMING = ("SAVE", "RESTORE", "FRAME", "UNFRAME")
_PROBES = (("or", ("qword ptr [rsp]", "0")), ("str", ("xzr", "[sp]")))  # Go's own check of the stack replaces them.
_CONDITIONS = {"c": "CS", "nc": "CC", "o": "OS", "no": "OC", "z": "EQ", "nz": "NE"}
_LEGACY = ("ax", "bx", "cx", "dx", "si", "di", "bp", "sp")
_ARM_PAIR_REACH = 504
_ARM_MNEMONICS = {"mov": "MOVD", "ldr": "MOVD", "str": "MOVD"}


@dataclass(frozen=True)
class Entry:
    """How Go declares a function."""

    name: str
    arguments: Sequence[str]  # each of one word
    returns: bool


def assembly_text(listing: Listing, entries: Mapping[str, Entry], architecture: str, pool: str) -> str:
    """`pool` names the file's constants."""
    offsets, words = dict[str, int](), list[int]()
    for label, own in listing.constants.items():
        offsets[label], words = 8 * len(words), [*words, *own]
    printer = _X86(pool, offsets) if architecture == "x86_64" else _Arm()
    lines = ['#include "textflag.h"']
    for function in listing.functions:
        lines += ["", *comment(function.summary), *_function(printer, function, entries.get(function.name))]
    lines += [""] * bool(words) + [f"DATA {pool}<>+{8 * i}(SB)/8, ${each:#x}" for i, each in enumerate(words)]
    return "\n".join([*lines, *[f"GLOBL {pool}<>(SB), RODATA|NOPTR, ${8 * len(words)}"] * bool(words)]) + "\n"


def _function(printer: "_X86 | _Arm", function: Function, entry: Entry | None) -> Iterator[str]:
    lines = [x for x in function.lines if x.mnemonic not in _FRAMING and (x.mnemonic, x.operands) not in _PROBES]
    body = [x for each in lines for x in _line(printer, each)]
    if not entry:
        yield from (f"TEXT {camel_case(function.name)}<>(SB), NOSPLIT|NOFRAME, $0-0", *body, "\tRET")
        return
    frame = sum(int(each.operands[0]) for each in function.lines if each.mnemonic == "FRAME")
    # With a frame, the assembler saves the register of the frame or of the return address.
    is_frame_register_used = any(printer.saved_with_frame in each.operands for each in lines)
    frame = frame or 8 * is_frame_register_used
    size = 8 * len(entry.arguments)
    yield f"TEXT ·{entry.name}(SB), 0, ${frame}-{size + 8 * entry.returns}"
    for i, (name, register) in enumerate(zip(entry.arguments, printer.arguments, strict=False)):
        yield f"\t{printer.move} {name}+{8 * i}(FP), {printer.register(register)}"
    yield from body
    yield from [f"\t{printer.move} {printer.register(printer.returned)}, ret+{size}(FP)"] * entry.returns
    yield from printer.restoring * is_frame_register_used
    yield "\tRET"


def _line(printer: "_X86 | _Arm", line: Line) -> Iterator[str]:
    if line.mnemonic.endswith(":"):
        yield line.mnemonic.removeprefix(".L")
    elif not line.mnemonic:
        yield f"\t// {line.comment}" if line.comment else ""
    elif not line.mnemonic.startswith("."):
        for mnemonic, operands in printer.instructions(line.mnemonic, line.operands):
            yield f"\t{mnemonic} {', '.join(operands)}".rstrip()


@dataclass(frozen=True)
class _X86:
    pool: str
    offsets: Mapping[str, int]

    arguments, returned, move, saved_with_frame = ARGUMENT_REGISTERS, "rax", "MOVQ", "rbp"
    restoring = ()

    @staticmethod
    def register(name: str) -> str:
        if found := re.fullmatch(r"([xyz])mm(\d+)|(k)(\d)|(r)(\d+)[db]?", name):
            return "".join(filter(None, found.groups())).upper()
        return next(
            each
            for each in _LEGACY
            if name in (f"r{each}", f"e{each}", f"{each}l", f"{each[0]}l"[: 2 * (each[1] == "x")])
        ).upper()

    def instructions(self, mnemonic: str, operands: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
        if mnemonic in ("call", "jnz"):
            target = f"{camel_case(operands[0])}<>(SB)" if mnemonic == "call" else operands[0].removeprefix(".L")
            yield mnemonic.upper().replace("JNZ", "JNE"), [target]
            return
        decorations = re.findall(r"\{(\w+)\}", "".join(operands))
        plain = [self._operand(re.sub(r"\{\w+\}|\w+ ptr ", "", each)) for each in operands]
        masks = [each.upper() for each in decorations if each.startswith("k")]
        suffixes = ".BCST" * any(each.startswith("1to") for each in decorations) + ".Z" * ("z" in decorations)
        yield self._mnemonic(mnemonic, operands) + suffixes, [*plain[:0:-1], *masks, *plain[:1]]

    @staticmethod
    def _mnemonic(mnemonic: str, operands: Sequence[str]) -> str:
        size = "L" if operands and re.fullmatch(r"e\w\w|r\d+d", operands[0]) else "Q"
        if mnemonic.startswith(("v", "k")):
            return mnemonic.upper()
        if mnemonic.startswith("set"):
            return f"SET{_CONDITIONS[mnemonic[3:]]}"
        if mnemonic.startswith("cmov"):
            return f"CMOV{size}{_CONDITIONS[mnemonic[4:]]}"
        stem = {"movabs": "mov", "shrd": "shr"}.get(mnemonic, mnemonic)
        return stem.upper() + "3" * (mnemonic == "imul" and len(operands) == 3) + size

    def _operand(self, text: str) -> str:
        if found := re.fullmatch(r"\[(\w+)(?: \+ (\S+))?\]", text):
            base, offset = found.groups("")
            return (
                f"{self.pool}<>+{self.offsets[offset]}(SB)"
                if base == "rip"
                else f"{offset or '0'}({self.register(base)})"
            )
        return self.register(text) if text[0].isalpha() else f"${text}"


class _Arm:
    """Go keeps its goroutine in x28, so x30 stands in for that. The return address lies at the bottom of a frame."""

    arguments, returned, move, saved_with_frame = tuple(f"x{i}" for i in range(8)), "x0", "MOVD", "x28"
    restoring = ("\tMOVD 0(RSP), R30",)  # The assembler does not, in a function that calls nothing.

    @staticmethod
    def register(name: str) -> str:
        return {"xzr": "ZR", "sp": "RSP", "x28": "R30"}.get(name) or f"R{name[1:]}"

    def instructions(self, mnemonic: str, operands: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
        name = _ARM_MNEMONICS.get(mnemonic, mnemonic.upper())
        if found := re.fullmatch(r"\[(\w+), #(\d+)\]", operands[-1]):
            yield from self._access(
                name, mnemonic[0] == "s", [*map(self.register, operands[:-1])], found[1], int(found[2])
            )
            return
        own = [
            each.replace("#", "$") if each[0] == "#" else self.register(each) if each[0] == "x" else each.upper()
            for each in operands
        ]
        if mnemonic in ("movz", "movn", "movk"):
            # The assembler takes no 0 here.
            piece, shift = int(operands[1][1:], 0), int(operands[2].rpartition("#")[2])
            if piece:
                yield name, [f"$({piece:#x}<<{shift})", own[0]]
            else:
                yield {"movz": ("MOVD", ["ZR", own[0]]), "movn": ("MOVD", ["$-1", own[0]])}.get(
                    mnemonic, ("AND", [f"$~(0xffff<<{shift})", own[0], own[0]])
                )
        elif mnemonic == "csel":
            yield name, [own[3], own[1], own[2], own[0]]
        else:
            yield name, own[::-1]

    def _access(
        self, name: str, is_store: bool, registers: list[str], base: str, offset: int
    ) -> Iterator[tuple[str, Sequence[str]]]:
        """Beyond the reach of a pair, the assembler would take x27 for the address."""
        offset += 8 * (base == "sp")
        if len(registers) > 1 and offset > _ARM_PAIR_REACH:
            parts = [("MOVD", each, offset + 8 * i) for i, each in enumerate(registers)]
        else:
            parts = [(name, f"({', '.join(registers)})" if registers[1:] else registers[0], offset)]
        for mnemonic, own, at in parts:
            yield mnemonic, [own, f"{at}({self.register(base)})"][:: 1 if is_store else -1]
