"""The registers and memory that a vector routine may use, under the System V ABI. This file is trusted."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from curvesmith.ir.lanes import LaneParameter
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.code.objects import Image
from curvesmith_verify.code.x86_state import SYSTEM_V
from curvesmith_verify.smt.verdict import require
from curvesmith_verify.vectors.graph import Graph

FRAME, UNALIGNED, OBJECT = "the frame", "the frame before it is aligned", "the object file"
ALIGNMENT = 64
_MOST_STACK_BYTES = 1 << 18
_ADDRESS = re.compile(r"\[(\w+)(?: ([+-]) (\d\w*))?\]")
_WORDS = {"x": 2, "y": 4, "z": 8}

Slot = tuple[str, int]
"""A parameter, and a word of it."""


class Address(NamedTuple):
    region: str
    offset: int  # in bytes


def words_of(register: str) -> int:
    return _WORDS[register[0]]


class Machine:
    """No address and no branch can depend on data, since no instruction that is modelled could make one."""

    def __init__(self, image: Image, parameters: Sequence[LaneParameter]) -> None:
        self.graph, self.image = Graph(), image
        self.stored: dict[Slot, int] = {}
        self.vectors: dict[int, list[int]] = {}
        self.masks: dict[str, list[int]] = {}
        self.general: dict[str, Address | int] = {
            register: Address(each.name, 0) if each.storage else self.graph.input((each.name, 0))
            for register, each in zip(SYSTEM_V.arguments, parameters, strict=False)
        }
        self.depth = self.given_frame = 0  # of the stack, now and at the start
        self.frame_bytes = 0
        self.next_address = 0
        self._parameters = {each.name: each for each in parameters}
        self._frame: dict[int, int] = {}
        self._overwritten: set[tuple[str, int]] = set()

    def move_stack(self, down: int) -> None:
        self.depth += down
        require(self.depth >= self.given_frame and down % 8 == 0, "the stack pointer leaves the function's own frame")
        require(self.depth <= _MOST_STACK_BYTES, "its frame is too large")
        self.frame_bytes = 0
        self._frame.clear()
        self.general = {x: y for x, y in self.general.items() if isinstance(y, int) or y.region in self._parameters}

    def vector(self, register: str) -> list[int]:
        if (words := self.vectors.get(int(register[3:]))) is None:
            raise unsupported("it reads a vector that it has not set")
        return words[: words_of(register)]

    def set_vector(self, register: str, words: Sequence[int]) -> None:
        """A VEX or EVEX instruction clears the rest of its register."""
        self.vectors[int(register[3:])] = [*words, *[self.graph.zero] * (8 - len(words))]

    def mask(self, register: str) -> list[int]:
        if register not in self.masks:
            raise unsupported("it reads a mask that it has not set")
        return self.masks[register]

    def word(self, register: str) -> int:
        if not isinstance(content := self.general.get(register), int):
            raise unsupported("it computes with an address, or with a register that it has not set")
        return content

    def address(self, operand: str) -> Address:
        found = _ADDRESS.search(operand)
        base = found and (Address(OBJECT, self.next_address) if found[1] == "rip" else self.general.get(found[1]))
        if not found or not isinstance(base, Address) or base.region == UNALIGNED or ":" in operand:
            raise unsupported("an address is not within an argument, the frame or the object file")
        return Address(base.region, base.offset + int(f"{found[2]}{found[3]}" if found[2] else "0", 0))

    def constant(self, start: Address, size: int) -> int:
        if start.region != OBJECT or len(data := self.image.bytes_at(start.offset, size)) < size:
            raise unsupported("it reads memory that is not a constant of this object file")
        return self.graph.constant(int.from_bytes(data, "little"))

    def load(self, start: Address, word: int) -> int:
        if start.region == OBJECT:
            return self.constant(Address(OBJECT, start.offset + 8 * word), 8)
        offset = self._word_at(start, word)
        if start.region == FRAME:
            require(offset in self._frame, "it reads a word of its frame that it has not written")
            return self._frame[offset]
        if (start.region, offset) in self.stored:
            return self.stored[start.region, offset]
        parameter = self._parameters[start.region]
        assert parameter.storage
        require(not parameter.is_output, f"it reads word {offset} of {parameter.name}, which is not set")
        # A lone result may be any record of an array.
        places = {(parameter.storage.name, each) for each in (offset, offset % len(parameter.storage.maxima))}
        is_array = any(each.is_output and each.count > 1 for each in self._parameters.values())
        is_stale = (parameter.storage.name, offset) in self._overwritten if is_array else places & self._overwritten
        require(not is_stale, f"it reads word {offset} of {parameter.name} after a store that may have changed it")
        return self.graph.input((parameter.name, offset))

    def store(self, start: Address, word: int, value: int) -> None:
        require(start.region != OBJECT, "it writes to its own object file")
        offset = self._word_at(start, word)
        if start.region == FRAME:
            self._frame[offset] = value
            return
        parameter = self._parameters[start.region]
        assert parameter.storage
        require(parameter.is_output, f"it writes to {parameter.name}, which it has no right to")
        self._overwritten.add((parameter.storage.name, offset))
        self.stored[start.region, offset] = value

    def _word_at(self, start: Address, word: int) -> int:
        if start.offset % 8:
            raise unsupported("it accesses memory across a word boundary")
        parameter, offset = self._parameters.get(start.region), start.offset // 8 + word
        size = (
            parameter.count * len(parameter.storage.maxima)
            if parameter and parameter.storage
            else self.frame_bytes // 8
        )
        require(0 <= offset < size, f"it accesses word {offset} of {start.region}, which has {size}")
        return offset
