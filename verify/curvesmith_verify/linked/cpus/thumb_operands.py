"""Reads and writes the operands of a Thumb instruction, as Capstone prints them. This file is trusted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from curvesmith_verify.linked.blocks import Bits, Builder, Exit, joined
from curvesmith_verify.linked.cpus.arithmetic import refuse_if, shifted
from curvesmith_verify.linked.cpus.arm import FLAGS, number
from curvesmith_verify.linked.cpus.cpu import NotModelledError

_GENERAL = {each: each for each in (*(f"r{i}" for i in range(9)), "sp", "lr")}
_GENERAL |= {"sb": "r9", "sl": "r10", "fp": "r11", "ip": "r12"}
_NAMES = _GENERAL | {f"s{i}": f"s{i}" for i in range(32)}
WORDS = tuple(_NAMES.values())


def words_of(*operands: str) -> list[str]:
    """The registers of 32 bits in these registers and lists."""
    names = (name for each in operands for name in each.strip("{}").split(", "))
    return [word for name in names for word in _DOUBLES.get(name, (name,))]


_DOUBLES = {f"d{i}": (f"s{2 * i}", f"s{2 * i + 1}") for i in range(16)}


@dataclass
class Choice:
    """The instructions of an IT block that depend on one bit.

    Both sides are kept, so that a register which each side writes is free of its old value.
    """

    bit: Bits
    sides: dict[str, list[Bits]] = field(default_factory=dict)  # of a register, if the bit is 0 and if it is 1


@dataclass
class Instruction:
    b: Builder
    name: str  # without an s that sets the flags
    size: int
    sets_flags: bool
    choice: Choice | None = None
    side: int = 1  # it runs if the bit of the choice is this

    @property
    def when(self) -> Bits | None:
        if not self.choice:
            return None
        return self.choice.bit if self.side else ~self.choice.bit

    def get(self, register: str) -> Bits:
        sides = self.choice and self.choice.sides.get(register)
        return sides[self.side] if sides else self.b[register]

    def set(self, register: str, value: Bits) -> None:
        if self.choice:
            sides = self.choice.sides.setdefault(register, [self.b[register]] * 2)
            sides[self.side] = value
            value = self.choice.bit.select(sides[1], sides[0])
        self.b[register] = value

    def set_flags(self, values: Iterable[Bits]) -> None:
        """N first. Those that are left out stay."""
        if self.sets_flags:
            for flag, value in zip(FLAGS, values, strict=False):
                self.set(flag, value)

    def __getitem__(self, text: str) -> Bits:
        if text[0] == "#":
            return self.b.constant(number(text), 32)
        if text == "pc":
            return self.b.constant(self.b.address + 4, 32)
        return self.get(self._register(text))

    def __setitem__(self, text: str, value: Bits) -> None:
        self.set(self._register(text), value)

    def _register(self, text: str) -> str:
        if text not in _NAMES:
            raise NotModelledError
        return _NAMES[text]

    def base(self, text: str) -> Bits:
        """The place of a literal counts from a whole word."""
        return self[text] & -4 if text == "pc" else self[text]

    def operand(self, text: str, shift: str = "") -> tuple[Bits, Bits]:
        """With the carry that a logical instruction would leave."""
        value = self[text]
        if text[0] == "#":
            # Of the numbers above 255, those that fit 8 bits are made by a rotation, and the others by repetition.
            n = number(text) % 2**32
            return value, value[31] if n > 255 and n // (n & -n) <= 255 else self.get("C")
        if shift == "rrx":
            return joined(value[1:], self.get("C")), value[0]
        kind, _, text = shift.partition(" ")
        if not (count := number(text or "0")):
            return value, self.get("C")
        return shifted(value, kind, count), value[-count if kind == "lsl" else count - 1]

    def address(self, text: str, step: str = "", moved: Sequence[str] = ()) -> Bits:
        """Also writes the base back. `moved` has the registers that are loaded or stored."""
        base, *offset = text.strip("[]!").split(", ")
        address = self.base(base) + self.operand(*offset)[0] if offset else self.base(base)
        if step or text[-1] == "!":
            refuse_if(base in moved)
            self[base] = address + self[step] if step else address
        return address

    def load(self, address: Bits, names: Sequence[str], kind: Exit = Exit.JUMP) -> None:
        """`kind` is what a load of pc does."""
        for index, name in enumerate(names):
            value = self.b.load(address + 4 * index, 32, self.when)
            if name == "pc":
                self.exchange(kind, value)
            else:
                self[name] = value

    def store(self, address: Bits, names: Sequence[str]) -> None:
        refuse_if("pc" in names)
        for index, name in enumerate(names):
            self.b.store(address + 4 * index, self[name], self.when)

    def leave(self, kind: Exit, target: Bits, when: Bits | None = None) -> None:
        refuse_if(self.choice is not None)
        self.b.leave(kind, target, when)

    def exchange(self, kind: Exit, marked: Bits) -> None:
        """An address without Thumb's mark makes the CPU fault. Here it becomes odd, and so is refused."""
        self.leave(kind, marked ^ 1)
