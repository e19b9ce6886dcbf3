"""The blocks of a program, lifted as they are reached. This file is trusted."""

from collections.abc import Sequence
from dataclasses import replace

from curvesmith_verify.linked.blocks import Bits, Block, Builder, Exit, joined
from curvesmith_verify.linked.cpus.cpu import Cpu, NotModelledError, Place
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.linked.program import Program
from curvesmith_verify.smt.verdict import NotProvedError, Status

_COPIES = ("memcpy", "memmove", "__memcpy_chk", "__memmove_chk")
_FILLS = ("memset", "__memset_chk")
_ENDINGS = ("abort", "__stack_chk_fail")
_LONGEST_BLOCK = 4000  # steps

END = 2
"""The return address of an exported function. No program has a function there."""


class Code:
    def __init__(self, program: Program, cpu: Cpu) -> None:
        self.program, self.cpu = program, cpu
        self._blocks: dict[int, Block] = {}
        # These are taken on trust also where they are linked in, as the C library has one for each kind of processor.
        linked_in = ((x, name) for name in (*_COPIES, *_FILLS, *_ENDINGS) for x in program.symbols.get(name, ()))
        self.outside = dict(linked_in) | program.imports

    def block(self, address: int) -> Block:
        if address not in self._blocks:
            self._blocks[address] = self._outside(address) if address in self.outside else self._lifted(address)
        return self._blocks[address]

    def symbol(self, name: str) -> int:
        if len(found := self.program.symbols.get(name, [])) != 1:
            raise NotProvedError(Status.UNKNOWN, f"the file has {len(found) or 'no'} symbols named {name}")
        return found[0]

    def builder(self, address: int = 0) -> Builder:
        b = Builder(self.cpu.registers)
        b.address = address
        return b

    def describe(self, address: int) -> str:
        code = b"" if address in self.outside else self.program.code(address, self.cpu.LONGEST)
        return f"`{self.cpu.text(code, address - self.program.bias)}` at " * bool(code) + self.program.place(address)

    def failure(self, address: int, problem: str, status: Status = Status.UNKNOWN) -> NotProvedError:
        return NotProvedError(status, f"{self.describe(address)}: {problem}")

    def _lifted(self, address: int) -> Block:
        b = self.builder()
        while not b.exit and len(b.steps) < _LONGEST_BLOCK and address not in self.outside:
            b.address = address
            if not (code := self.program.code(address, self.cpu.LONGEST)):
                raise self.failure(address, "there is no code there that stays as it is")
            try:
                address += self.cpu.lift(b, code)
            except NotModelledError as error:
                raise self.failure(address, str(error) or "it is not modelled") from None
        return b.finished(address)

    def _outside(self, address: int) -> Block:
        b, name, bits = self.builder(address), self.outside[address], self.cpu.pointer_bits
        if name in _ENDINGS:
            b.leave(Exit.STOP, b.constant(0, bits))
        elif name in (*_COPIES, *_FILLS):
            to, source, count = self.arguments(b, [bits] * 3)
            b.effect(Op.COPY, 0, to, source, count) if name in _COPIES else b.effect(Op.FILL, 0, to, source[:8], count)
            return self._returning(b, to)
        else:
            raise NotProvedError(Status.UNKNOWN, f"it calls {name}, whose code is not in the file")
        return b.finished(address)

    def return_from(self, address: int) -> Block:
        """Of a function that is not followed, and has no result."""
        return self._returning(b := self.builder(address), b.effect(Op.UNDEFINED, self.cpu.pointer_bits))

    def _returning(self, b: Builder, result: Bits) -> Block:
        self.cpu.give_back(b, result)
        block = b.finished(b.address)
        kept = self.cpu.kept_registers | {each.name for each in block.steps if each.op is Op.SET}
        return replace(block, forgotten=frozenset(self.cpu.registers.keys() - kept))

    def arguments(self, b: Builder, widths: Sequence[int]) -> list[Bits]:
        """As a function finds them when it starts."""
        return [self._argument(b, place, bits) for place, bits in zip(self.cpu.places(widths), widths, strict=True)]

    def _argument(self, b: Builder, place: Place, bits: int) -> Bits:
        if isinstance(place, int):
            return b.load(b[self.cpu.stack_pointer] + place, bits)
        return joined(*(b[each] for each in place))[:bits]
