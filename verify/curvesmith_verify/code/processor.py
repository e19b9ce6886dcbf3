"""What the lifters for AArch64, Thumb and AVR share: registers, one carry flag, the stack and the arguments.

This file is trusted. A function must be straight-line code, so no branch can depend on data, and every address
is a pointer plus a constant.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar

from curvesmith_verify.code.bodies import Body, start_of
from curvesmith_verify.code.call import RETURNED, Call, Pointer, unsupported
from curvesmith_verify.code.objects import load_object
from curvesmith_verify.code.terms import Term
from curvesmith_verify.smt.verdict import NotProvedError, require

STACK = "the stack"
Instruction = tuple[str, list[str]]
_MOST_BYTES = 1 << 20
_BODY_INSTRUCTION_BYTES = 4  # Only AArch64 has bodies.


class Processor(ABC):
    machine: ClassVar[str]  # as ELF names it
    saved: ClassVar[tuple[str, ...]]  # registers that the caller gets back as they were

    def __init__(self, call: Call) -> None:
        self.call, self.terms = call, call.terms
        self.registers: dict[str, Any] = {}
        self.stack_pointer = self._top = 0
        self._reserved = range(0)
        self.carry = self.terms.input("the carry flag", 1)
        self._stack: dict[int, Any] = {}
        self._word_bytes = self.terms.bits // 8

    @classmethod
    def run_function(cls, data: bytes, name: str | Body, call: Call) -> None:
        image, self, body = load_object(data, cls.machine), cls(call), name if isinstance(name, Body) else None
        if body:
            self.stack_pointer = self._top = -body.frame.stop
            self._reserved = range(self._top, self._top + body.frame.start)
        self.receive_arguments()
        before = {each: self.get(each) for each in (body.kept if body else cls.saved)}
        start = start_of(image, name) & ~1  # A Thumb function's address has its lowest bit set.
        code, count = image.bytes_at(start, body.end - start if body else _MOST_BYTES), 0
        for mnemonic, operands in self.decode(code):
            try:
                count += 1
                if self.step(mnemonic, operands):
                    require(not body, "it returns without leaving its frame")
                    break
            except NotProvedError as failure:
                raise NotProvedError(failure.status, f"`{mnemonic} {', '.join(operands)}`: {failure.detail}") from None
        else:
            if not body or _BODY_INSTRUCTION_BYTES * count != body.end - start:
                raise unsupported("it runs into bytes that are no known instruction")
        require(self.stack_pointer == self._top, "it does not restore the stack pointer")
        for register, value in before.items():
            require(self.get(register) == value, f"it does not restore {register}")
        if call.returns:
            call.stored[RETURNED] = self.returned()

    @abstractmethod
    def receive_arguments(self) -> None: ...

    @abstractmethod
    def decode(self, code: bytes) -> Iterator[Instruction]: ...

    @abstractmethod
    def step(self, mnemonic: str, operands: list[str]) -> bool:
        """Returns whether that was the return."""

    def returned(self) -> Term:
        raise unsupported("a returned value is not modelled")

    def get(self, register: str) -> Any:
        return self.registers.setdefault(register, self.terms.input(("on entry", register)))

    def word(self, operand: str) -> Term:
        """Of a register, or of an immediate that starts with #."""
        if operand.startswith("#"):
            return self.terms.constant(int(operand[1:], 0))
        if not isinstance(value := self.get(operand), int):
            raise unsupported("it computes with an address")
        return value

    def negated(self, flag: Term) -> Term:
        return self.terms.xor(flag, self.terms.one)

    def load(self, pointer: Any, offset: int) -> Any:
        argument, index = self._word_at(pointer, offset)
        if argument != STACK:
            return self.call.read(argument, index)
        require(index in self._stack, "it reads a word of the stack that it has not written")
        return self._stack[index]

    def store(self, pointer: Any, offset: int, value: Any) -> None:
        argument, index = self._word_at(pointer, offset)
        if argument == STACK:
            self._stack[index] = value
        elif isinstance(value, int):
            self.call.write(argument, index, value)
        else:
            raise unsupported("it stores an address in an argument")

    def move_stack(self, offset: int) -> None:
        """An interrupt may overwrite whatever lies below the stack."""
        require(offset <= self._top, "it moves the stack pointer above its frame")
        if offset > self.stack_pointer:
            self._stack = {i: value for i, value in self._stack.items() if i * self._word_bytes >= offset}
        self.stack_pointer = offset

    def _word_at(self, pointer: Any, offset: int) -> tuple[str, int]:
        if not isinstance(pointer, Pointer):
            raise unsupported("an address depends on data")
        if (address := pointer.offset + offset) % self._word_bytes:
            raise unsupported("an access is not to a whole word")
        is_own = self.stack_pointer <= address < 0 and address not in self._reserved
        require(pointer.argument != STACK or is_own, "it touches the stack outside its frame")
        return pointer.argument, address // self._word_bytes


def split_operands(text: str) -> list[str]:
    """At the commas that are outside brackets and braces."""
    return [each.strip() for each in re.findall(r"\s*(?:\[[^]]*\]!?|\{[^}]*\}|[^,]+)", text)]
