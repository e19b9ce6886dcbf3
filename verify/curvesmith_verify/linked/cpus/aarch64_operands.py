"""Reads and writes the operands of an AArch64 instruction, as Capstone prints them. This file is trusted."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from curvesmith_verify.linked.blocks import Bits, Builder, joined
from curvesmith_verify.linked.cpus.arithmetic import extended, inserted, refuse_if, shifted
from curvesmith_verify.linked.cpus.arm import FLAGS, number
from curvesmith_verify.linked.cpus.cpu import NotModelledError

SIZES = {"b": 8, "h": 16, "s": 32, "w": 32, "d": 64, "x": 64, "q": 128}
_GENERAL = {f"{size}{i}": (f"x{i}", SIZES[size]) for size in "wx" for i in range(31)}
_GENERAL |= {"sp": ("sp", 64), "wsp": ("sp", 32), "xzr": ("", 64), "wzr": ("", 32)}
_VECTOR = re.compile(r"([bhsdq])(\d+)|v(\d+)\.(\d*)([bhsdq])(?:\[(\w+)\])?")


def halves_of(vector: int) -> tuple[str, str]:
    return f"v{vector}.low", f"v{vector}.high"


class Shape(NamedTuple):
    """Of a vector, of a scalar in its lowest lane, or of the lane at `place`."""

    vector: int
    lanes: int
    bits: int
    place: int | None

    @staticmethod
    def of(text: str) -> "Shape":
        if not (match := _VECTOR.fullmatch(text)):
            raise NotModelledError
        scalar, register, vector, lanes, size, place = match.groups()
        return Shape(int(register or vector), int(lanes or 1), SIZES[scalar or size], place and number(place))  # type: ignore[arg-type]


class Instruction:
    def __init__(self, b: Builder, mnemonic: str) -> None:
        self.b, self.mnemonic = b, mnemonic

    def bits(self, text: str) -> int:
        if text in _GENERAL:
            return _GENERAL[text][1]
        shape = Shape.of(text)
        return shape.lanes * shape.bits

    def __getitem__(self, text: str) -> Bits:
        """A general register."""
        name, bits = self._general(text)
        return self.b[name][:bits] if name else self.b.constant(0, bits)

    def __setitem__(self, text: str, value: Bits) -> None:
        name, bits = self._general(text)
        assert value.bits == bits
        if name:
            self.b[name] = value.resized(64)

    def _general(self, text: str) -> tuple[str, int]:
        if text not in _GENERAL:
            raise NotModelledError
        return _GENERAL[text]

    def operand(self, bits: int, text: str, change: str = "") -> Bits:
        """A register or a number, after a change such as `lsr #3` or `sxtw #2`."""
        value = self.b.constant(number(text), bits) if text[0] == "#" else self[text]
        kind, _, count = change.partition(" ")
        if kind[1:3] == "xt":
            value, kind = extended(value[: SIZES[kind[3]]], bits, kind[0] == "s"), "lsl"
        return shifted(value.resized(bits), kind, number(count) if count else 0)

    def set_flags(self, values: Iterable[Bits | int]) -> None:
        for name, value in zip(FLAGS, values, strict=True):
            self.b[name] = value

    def address(self, text: str, step: str = "", moved: Sequence[str] = ()) -> Bits:
        """Also writes the base back. `moved` has the registers that are loaded or stored."""
        if text[0] == "#":
            return self.operand(64, text)
        base, *offset = text.strip("[]!").split(", ")
        address = self[base] + self.operand(64, *offset) if offset else self[base]
        if step or text[-1] == "!":
            refuse_if(any(each in _GENERAL and _GENERAL[each][0] == base for each in moved))
            self[base] = address + self.operand(64, step) if step else address
        return address

    def halves(self, text: str) -> list[Bits]:
        """All the bits of any register or lane, in pieces of at most 64."""
        if text in _GENERAL:
            return [self[text]]
        shape = Shape.of(text)
        names, bits = halves_of(shape.vector), shape.lanes * shape.bits
        half, low = divmod((shape.place or 0) * bits, 64)
        return [self.b[each] for each in names] if bits == 128 else [self.b[names[half]][low : low + bits]]

    def lanes(self, text: str) -> list[Bits]:
        bits = 64 if text in _GENERAL else Shape.of(text).bits
        return [lane for half in self.halves(text) for lane in half.split(bits)]

    def put(self, text: str, parts: Sequence[Bits]) -> None:
        """The lowest part first. The rest of the register is cleared, unless `text` is one lane."""
        assert sum(each.bits for each in parts) == self.bits(text)
        if text in _GENERAL:
            self[text] = joined(*parts)
            return
        shape = Shape.of(text)
        names = halves_of(shape.vector)
        if shape.place is not None:
            half, low = divmod(shape.place * shape.bits, 64)
            self.b[names[half]] = inserted(self.b[names[half]], joined(*parts), low)
            return
        count = 64 // parts[0].bits
        for name, half_parts in zip(names, (parts[:count], parts[count:]), strict=True):
            self.b[name] = joined(*half_parts).resized(64) if half_parts else 0

    def load(self, address: Bits, bits: int) -> list[Bits]:
        return [self.b.load(address + offset, min(bits, 64)) for offset in range(0, bits // 8, 8)]

    def store(self, address: Bits, pieces: Iterable[Bits]) -> None:
        for index, piece in enumerate(pieces):
            self.b.store(address + index * piece.bits // 8, piece)
