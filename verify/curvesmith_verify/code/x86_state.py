"""The registers, flags and memory of an x86-64 processor, holding terms. This file is trusted."""

from collections.abc import Callable
from typing import Any, NamedTuple

from capstone import x86

from curvesmith_verify.code.call import RETURNED, Call, Pointer, unsupported
from curvesmith_verify.code.objects import Image
from curvesmith_verify.code.terms import BITS, Term
from curvesmith_verify.smt.verdict import require

STACK, CONSTANTS = "the stack", "the object file"

_FAMILIES = [(f"r{x}x", f"e{x}x", f"{x}l") for x in "abcd"]
_FAMILIES += [(f"r{x}", f"e{x}", f"{x}l") for x in ("si", "di", "bp", "sp")]
_FAMILIES += [(f"r{i}", f"r{i}d", f"r{i}b") for i in range(8, 16)]
_WHOLE_REGISTER = {name: family[0] for family in _FAMILIES for name in family}


class Abi(NamedTuple):
    arguments: tuple[str, ...]
    first_on_stack: int  # the word of the next argument, counted from the return address
    callee_saved: tuple[str, ...]
    saved_vectors: range  # their low 128 bits
    red_zone: int  # the bytes below the stack pointer that nothing else may write
    given_frame: int = 0  # the bytes above it that are the function's own already


_ALWAYS_SAVED = ("rbx", "rbp", "r12", "r13", "r14", "r15")
SYSTEM_V = Abi(("rdi", "rsi", "rdx", "rcx", "r8", "r9"), 1, _ALWAYS_SAVED, range(0), 128)
WINDOWS = Abi(("rcx", "rdx", "r8", "r9"), 5, (*_ALWAYS_SAVED, "rdi", "rsi"), range(6, 16), 0)


class Byte(NamedTuple):
    """A place of which only the low byte is known."""

    term: Term


class Saved(NamedTuple):
    """What the caller left in a register. It can be moved, but not computed with."""

    register: str


Content = Term | Pointer | Byte | Saved


class State:
    def __init__(self, image: Image, call: Call, abi: Abi) -> None:
        self.terms, self.image, self._call, self._abi = call.terms, image, call, abi
        self.flags: dict[str, Callable[[], Term]] = {}  # one that is missing is undefined
        self.vectors = {number: self._vector_on_entry(number) for number in abi.saved_vectors}
        self.registers: dict[str, Content] = {family[0]: Saved(family[0]) for family in _FAMILIES}
        self.registers["rsp"] = Pointer(STACK, -abi.given_frame)
        given = [Pointer(each.name, 0) if each.is_pointer else call.read(each.name, 0) for each in call.arguments]
        self.registers.update(zip(abi.arguments, given, strict=False))
        self._stack: dict[int, Content] = dict(enumerate(given[len(abi.arguments) :], abi.first_on_stack))

    def _vector_on_entry(self, number: int) -> list[Term]:
        return [self.terms.input(("on entry", number, word)) for word in range(4)]

    def leave(self) -> None:
        require(
            self.registers["rsp"] == Pointer(STACK, -self._abi.given_frame), "it returns with another stack pointer"
        )
        for register in self._abi.callee_saved:
            require(self.registers[register] == Saved(register), f"it does not restore {register}")
        for number in self._abi.saved_vectors:
            require(self.vectors[number][:2] == self._vector_on_entry(number)[:2], f"it does not restore xmm{number}")
        if self._call.returns:
            self._call.stored[RETURNED] = self.number(self.registers["rax"], 8)

    def flag(self, name: str) -> Term:
        if name not in self.flags:
            raise unsupported(f"it reads {name} where that is undefined, or not modelled")
        return self.flags[name]()

    def number(self, content: Content, size: int) -> Term:
        """The low `size` bytes."""
        if isinstance(content, Byte) and size == 1:
            return content.term
        if not isinstance(content, int):
            raise unsupported("it computes with an address, or with a register or byte that it has not set")
        return self.terms.low(content, 8 * size)

    def read(self, instruction: Any, operand: Any) -> Content:
        if operand.type == x86.X86_OP_IMM:
            return self.terms.constant(operand.imm)
        if operand.type == x86.X86_OP_REG:
            content = self.registers[self._register(instruction, operand.reg)]
        else:
            content = self.load(self.address(instruction, operand))
        return content if operand.size == 8 else self.number(content, operand.size)

    def write(self, instruction: Any, operand: Any, content: Content) -> None:
        """A 32-bit result clears the rest of its register. A byte keeps the rest."""
        if operand.size != 8:
            content = self.number(content, operand.size)
        if operand.type == x86.X86_OP_REG:
            register = self._register(instruction, operand.reg)
            old = self.registers[register]
            keeps_more = operand.size == 1 and not (isinstance(old, int) and self.terms.maxima[old] < 256)
            self.registers[register] = Byte(self.number(content, 1)) if keeps_more else content
        elif operand.size == 8:
            self.store(self.address(instruction, operand), content)
        else:
            raise unsupported("it stores less than a word")

    def address(self, instruction: Any, operand: Any) -> Pointer:
        parts = self.address_parts(instruction, operand)
        pointers = [each for each in parts if isinstance(each, Pointer)]
        offsets = [self.terms.values.get(self.number(each, 8)) for each in parts if not isinstance(each, Pointer)]
        if len(pointers) != 1 or None in offsets:
            raise unsupported("an address depends on data, or is not within an argument, the stack or the object file")
        return self.moved(pointers[0], sum(filter(None, offsets)))

    def address_parts(self, instruction: Any, operand: Any) -> list[Content]:
        memory = operand.mem
        if memory.segment or instruction.addr_size != 8:
            raise unsupported("it uses a segment, or a short address")
        parts: list[Content] = [self.terms.constant(memory.disp)]
        if memory.base == x86.X86_REG_RIP:
            parts.append(Pointer(CONSTANTS, instruction.address + instruction.size))
        elif memory.base:
            parts.append(self.registers[self._register(instruction, memory.base)])
        if memory.index:
            index = self.registers[self._register(instruction, memory.index)]
            parts.append(
                index
                if memory.scale == 1
                else self.terms.shift_left(self.number(index, 8), memory.scale.bit_length() - 1)
            )
        return parts

    @staticmethod
    def moved(pointer: Pointer, distance: int) -> Pointer:
        half = 1 << (BITS - 1)
        return Pointer(pointer.argument, (pointer.offset + distance + half) % (2 * half) - half)

    def load(self, pointer: Pointer) -> Content:
        if pointer.argument == CONSTANTS:
            data = self.image.bytes_at(pointer.offset, 8)
            if len(data) < 8:
                raise unsupported("it reads memory that is not a constant of this object file")
            return self.terms.constant(int.from_bytes(data, "little"))
        word = self._word_of(pointer)
        if pointer.argument != STACK:
            return self._call.read(pointer.argument, word)
        return self._stack.get(word, Saved(STACK))

    def store(self, pointer: Pointer, content: Content) -> None:
        require(pointer.argument != CONSTANTS, "it writes to its own object file")
        word = self._word_of(pointer)
        if pointer.argument == STACK:
            self._stack[word] = content
        else:
            self._call.write(pointer.argument, word, self.number(content, 8))

    def check_stack_pointer(self) -> None:
        """A signal can overwrite whatever lies below the red zone."""
        top = self.registers["rsp"]
        if not isinstance(top, Pointer) or top.argument != STACK or top.offset > -self._abi.given_frame:
            raise unsupported("the stack pointer leaves the function's own frame")
        if self._stack and 8 * min(self._stack) < top.offset - self._abi.red_zone:
            self._stack = {
                word: each for word, each in self._stack.items() if 8 * word >= top.offset - self._abi.red_zone
            }

    def _word_of(self, pointer: Pointer) -> int:
        if pointer.offset % 8:
            raise unsupported("it accesses memory across a word boundary")
        if pointer.argument == STACK:
            top = self.registers["rsp"]
            is_own = isinstance(top, Pointer) and top.offset - self._abi.red_zone <= pointer.offset < 0
            require(is_own or pointer.offset // 8 in self._stack, "it accesses the stack outside its own frame")
        return pointer.offset // 8

    @staticmethod
    def _register(instruction: Any, number: int) -> str:
        if (name := instruction.reg_name(number)) not in _WHOLE_REGISTER:
            raise unsupported(f"the register {name} is not modelled here")
        return _WHOLE_REGISTER[name]
