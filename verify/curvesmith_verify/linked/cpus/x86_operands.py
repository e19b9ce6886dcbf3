"""The operands of an x86-64 instruction, from their text in Intel's syntax. This file is trusted."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from curvesmith_verify.linked.blocks import Bits, Builder, joined
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.operations import Op

GENERAL = ("rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *(f"r{i}" for i in range(8, 16)))
FLAGS = ("cf", "zf", "sf", "of")
"""An instruction that reads PF or AF, or sets DF, is not modelled."""
LANES = {f"v{i}": tuple(f"v{i}.{lane}" for lane in range(8)) for i in range(32)}
MASKS = tuple(f"k{i}" for i in range(8))


class Kind(Enum):
    REGISTER = auto()  # a general one, or a mask
    VECTOR = auto()
    MEMORY = auto()
    IMMEDIATE = auto()
    STACK_GUARD = auto()


class Operand(NamedTuple):
    kind: Kind
    bits: int = 0
    name: str = ""  # of the whole register, or of an address's base
    number: int = 0  # an immediate, a displacement, or the lowest bit in the register
    scaled: str = ""  # an address's index register
    scale: int = 1
    copies: int = 1  # that a broadcast makes


def _parts(whole: str) -> dict[str, Operand]:
    stem = whole[1:]
    names = (whole + "d", whole + "w", whole + "b") if stem.isdigit() else ("e" + stem, stem, stem.rstrip("x") + "l")
    return {x: Operand(Kind.REGISTER, 64 >> i, whole) for i, x in enumerate((whole, *names))}


_SIZES = {"byte": 8, "word": 16, "dword": 32, "qword": 64, "xmmword": 128, "ymmword": 256, "zmmword": 512, None: 0}
_NAMED = {
    **{name: part for whole in GENERAL for name, part in _parts(whole).items()},
    **{f"{x}h": Operand(Kind.REGISTER, 8, f"r{x}x", 8) for x in "abcd"},
    **{x: Operand(Kind.REGISTER, 64, x) for x in MASKS},
    **{f"{x}mm{i}": Operand(Kind.VECTOR, _SIZES[f"{x}mmword"], f"v{i}") for x in "xyz" for i in range(32)},
    "qword ptr fs:[0x28]": Operand(Kind.STACK_GUARD, 64),
}
_NUMBER = re.compile(r"-?(0x[0-9a-f]+|\d+)")
_MEMORY = re.compile(r"(?:(\w+) ptr )?(?:[cd]s:)?\[(.+)\](?:\{1to(\d+)\})?")  # These two segments start at 0.


@lru_cache(maxsize=1 << 14)
def parse_operand(text: str) -> Operand:
    if text in _NAMED:
        return _NAMED[text]
    if _NUMBER.fullmatch(text):
        return Operand(Kind.IMMEDIATE, number=int(text, 0))
    if not (found := _MEMORY.fullmatch(text)) or found[1] not in _SIZES:
        raise NotModelledError
    base, displacement, index, scale = "", 0, "", 1
    for term in found[2].replace(" - ", " + -").split(" + "):
        register, _, factor = term.partition("*")
        if _NUMBER.fullmatch(term):
            displacement = int(term, 0)
        elif register in _NAMED and _NAMED[register].kind is Kind.VECTOR:
            index, scale = _NAMED[register].name, int(factor or 1)
        elif register not in (*GENERAL, "rip"):
            raise NotModelledError
        elif base or factor:
            index, scale = register, int(factor or 1)
        else:
            base = register
    return Operand(Kind.MEMORY, _SIZES[found[1]], base, displacement, index, scale, int(found[3] or 1))


def general(name: str, bits: int) -> Operand:
    return Operand(Kind.REGISTER, bits, name)


def regrouped(parts: Sequence[Bits], bits: int) -> list[Bits]:
    """The same bits, in parts of another size."""
    if (count := bits // parts[0].bits) > 1:
        return [joined(*parts[i : i + count]) for i in range(0, len(parts), count)]
    return [*parts] if count else [piece for each in parts for piece in each.split(bits)]


@dataclass(slots=True)
class Instruction:
    b: Builder
    mnemonic: str
    operands: Sequence[Operand]
    following: int
    mask: str = ""  # of AVX-512
    unit: int = 64  # how many bits of a vector each bit of the mask is for
    is_zeroing: bool = False

    @property
    def bits(self) -> int:
        return self.operands[0].bits

    @property
    def immediate(self) -> int:
        if self.operands[-1].kind is not Kind.IMMEDIATE:
            raise NotModelledError
        return self.operands[-1].number & 0xFF

    def address(self, operand: Operand, offset: int = 0) -> Bits:
        b, displacement = self.b, operand.number + offset
        if operand.scaled in LANES:
            raise NotModelledError
        if operand.name == "rip":
            return b.constant(self.following + displacement, 64)
        terms = [b[operand.name]] if operand.name else []
        if operand.scaled:
            terms.append(b[operand.scaled] << operand.scale.bit_length() - 1)
        return sum(terms[1:], terms[0]) + displacement if terms else b.constant(displacement, 64)

    def read(self, operand: Operand) -> Bits:
        """An immediate takes the width of the first operand."""
        match operand.kind:
            case Kind.REGISTER:
                whole = self.b[operand.name]
                return whole if operand.bits == 64 else whole[operand.number : operand.number + operand.bits]
            case Kind.IMMEDIATE:
                return self.b.constant(operand.number, self.bits or 64)
            case Kind.MEMORY if 0 < operand.bits <= 64:
                return self.b.load(self.address(operand), operand.bits)
            case Kind.STACK_GUARD:
                return self.b.effect(Op.ENVIRONMENT, 64, name="stack guard")
        raise NotModelledError

    def values(self, count: int) -> list[Bits]:
        """Of the last operands."""
        if len(self.operands) < count:
            raise NotModelledError
        return [self.read(each) for each in self.operands[-count:]]

    def write(self, operand: Operand, value: Bits) -> None:
        if operand.kind not in (Kind.REGISTER, Kind.MEMORY) or value.bits != operand.bits:
            raise NotModelledError
        if operand.kind is Kind.MEMORY:
            self.b.store(self.address(operand), value)
        elif operand.bits >= 32:
            self.b[operand.name] = value.resized(64)
        else:
            old, low = self.b[operand.name], operand.number
            self.b[operand.name] = joined(*([old[:low]] if low else []), value, old[low + value.bits :])

    def give(self, value: Bits) -> None:
        self.write(self.operands[0], value)

    def set_flags(self, **flags: Bits | int | None) -> None:
        """None is undefined."""
        for name, value in flags.items():
            self.b[name] = self.undefined() if value is None else value

    def undefined(self, bits: int = 1) -> Bits:
        return self.b.effect(Op.UNDEFINED, bits)

    def guards(self) -> list[Bits]:
        """The bits of the mask, if there is one."""
        return self.b[self.mask][: max(x.bits for x in self.operands) // self.unit].split(1) if self.mask else []

    def elements(self, operand: Operand, bits: int = 64, guards: Sequence[Bits] = ()) -> list[Bits]:
        """Guards share an operand in memory equally, and what only guards of 0 need is not accessed."""
        b = self.b
        if operand.kind is Kind.VECTOR:
            parts = [b[name] for name in LANES[operand.name][: operand.bits // 64]]
        elif operand.kind is not Kind.MEMORY:
            parts = [self.read(operand)]
        elif operand.bits <= 64:
            is_needed = ~joined(*guards).equals(0) if guards else None
            parts = [b.load(self.address(operand), operand.bits, is_needed)] * operand.copies
        else:
            parts = [b.load(*each) for each in self._accesses(operand, guards)]
        return regrouped(parts, bits)

    @property
    def _needs_alignment(self) -> bool:
        """Of a whole vector in memory. Without the prefix v, only the unaligned moves do not."""
        if self.mnemonic.startswith("v"):
            return self.mnemonic.startswith(("vmovap", "vmovdqa", "vmovnt"))
        return self.mnemonic not in ("movups", "movupd", "movdqu", "lddqu")

    def _accesses(self, operand: Operand, guards: Sequence[Bits]) -> list[tuple[Bits, int, Bits]]:
        if self._needs_alignment:
            self.b.effect(Op.ALIGNED, operand.bits, self.address(operand))
        guards = guards or [self.b.constant(1, 1)] * (operand.bits // 64)
        bits = operand.bits // len(guards)
        return [(self.address(operand, i * bits // 8), bits, guard) for i, guard in enumerate(guards)]

    def sources(self, count: int, bits: int = 64, guards: Sequence[Bits] = ()) -> list[list[Bits]]:
        """The last operands but an immediate. So the destination is the first of them, where it is also a source."""
        operands = [each for each in self.operands if each.kind is not Kind.IMMEDIATE]
        return [self.elements(each, bits, guards) for each in operands[-count:]]

    def store_vector(self, elements: Sequence[Bits], guards: Sequence[Bits]) -> None:
        accesses = self._accesses(self.operands[0], guards)
        for (address, _, guard), part in zip(accesses, regrouped(elements, accesses[0][1]), strict=True):
            self.b.store(address, part, guard)

    def give_vector(self, elements: Sequence[Bits], unmasked: Sequence[Bits] = ()) -> None:
        """An element that the mask leaves out is cleared, or taken from `unmasked`, or else kept."""
        b, target = self.b, self.operands[0]
        if target.kind not in (Kind.VECTOR, Kind.MEMORY) or sum(each.bits for each in elements) != target.bits:
            raise NotModelledError
        if target.kind is Kind.MEMORY:
            self.store_vector(elements, self.guards())
            return
        if self.mask:
            zeros = [b.constant(0, self.unit)] * 64
            others = zeros if self.is_zeroing else unmasked or self.elements(target, self.unit)
            elements = [*map(Bits.select, self.guards(), regrouped(elements, self.unit), others)]
        rest = [b.constant(0, 64)] * 8 if self.mnemonic.startswith("v") else []  # SSE keeps it, and AVX clears it.
        for name, lane in zip(LANES[target.name], regrouped(elements, 64) + rest, strict=False):
            b[name] = lane

    def give_mask(self, bits: Sequence[Bits]) -> None:
        value = joined(*bits).resized(64)
        self.give(value & self.b[self.mask] if self.mask else value)


Meaning = Callable[[Instruction], None]
