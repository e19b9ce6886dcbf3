"""A call of a function that is not followed, since a claim says what it does."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from curvesmith_verify.linked.blocks import Block
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.functions.diagrams import Bit, Word
from curvesmith_verify.linked.functions.numbers import padded
from curvesmith_verify.linked.functions.path import Byte, Path, Value, packed, unknown
from curvesmith_verify.linked.functions.steps import Stepper
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.linked.timing.values import Pointer, Region

_Range = tuple[Region, range, str]


@lru_cache(maxsize=16)
def _reading(code: Code, count: int) -> Block:
    b = code.builder()
    b.effect(Op.TIMED, 0, *code.arguments(b, [code.cpu.pointer_bits] * count))
    return b.finished(0)


@lru_cache(maxsize=2)
def _returning(code: Code) -> Block:
    b = code.builder()
    code.cpu.give_back(b, b.effect(Op.UNDEFINED, code.cpu.pointer_bits))
    return b.finished(0)


class Call:
    """Nothing is written until `finish`, so that the call can be tried again once a bit is decided."""

    def __init__(self, path: Path, stepper: Stepper, count: int, word_bits: int) -> None:
        self.path, self._stepper, self._word_bits = path, stepper, word_bits
        self.result: Value | None = None  # a word, or its lowest bits if the others are 0
        self.register: Value | None = None  # or else the whole register of the result
        self.changes: frozenset[str] | None = None  # the registers, if they are not all that C allows
        self.then: Callable[[Path, Stepper], None] | None = None  # what follows its return
        self.may_overlay = False  # whether an output may start where any input does
        self._read: list[_Range] = []
        self._written: list[tuple[Value, Sequence[Byte | None], str]] = []
        block = _reading(path.code, count)
        values = stepper.run(path, block)
        self.arguments = [values[each] for step in block.steps if step.op is Op.TIMED for each in step.operands]

    def read(self, address: Value, size: int, kind: str = "") -> list[Byte]:
        self.keeps_apart(address, size, kind)
        return self.path.read(address, size)

    def keeps_apart(self, address: Value, size: int, kind: str = "") -> None:
        """The function may read there."""
        if isinstance(address, Pointer) and size:
            self._read.append((*self.path.place(address, size), kind))

    def write(self, address: Value, parts: Sequence[Byte | None], kind: str = "") -> None:
        self._written.append((address, parts, kind))

    def word(self, value: Value) -> Word:
        """An argument of the C type `word`, which may not fill its register."""
        return self.path.word(value, self.path.code.cpu.pointer_bits)[: self._word_bits]

    def flag(self, value: Value, may_split: bool = True) -> Bit:
        low, *rest = self.word(value)
        if any(self.path.known(each) is not False for each in rest if each):
            raise unknown("a flag may be neither 0 nor 1")
        return low if self.path.is_digit(low) or not may_split else int(self.path.decide(low))

    def finish(self) -> None:
        """An output may be the same object as an input of its kind. The callee may use the stack below the caller's."""
        path, cpu = self.path, self.path.code.cpu
        stack, below = path.place(path.register(cpu.stack_pointer), 0)
        written = [(*path.place(address, len(parts)), kind) for address, parts, kind in self._written]
        for i, own in enumerate(written):
            apart = (x for x in self._read if not (self.may_overlay and (x[0], x[1].start) == (own[0], own[1].start)))
            others = [*written[:i], *(each for each in apart if each != own or not own[2])]
            if any(x is own[0] and y.start < own[1].stop and own[1].start < y.stop for x, y, _ in others):
                raise unknown("an output overlaps another argument")
        block = _returning(path.code)
        path.address = path.destination(self._stepper.run(path, block)[block.target])
        top = path.place(path.register(cpu.stack_pointer), 0)[1].start
        if any(x is stack and y.start < top for x, y, _ in (*written, *self._read)):
            raise unknown("an argument lies in the callee's own stack")
        for address, parts, _ in self._written:
            path.write(address, parts)
        path.calls += 1
        path.contents(stack).forget_below(below.start)
        changes = (
            cpu.registers.keys() - cpu.kept_registers if self.changes is None else self.changes - cpu.kept_registers
        )
        path.registers = {name: value for name, value in path.registers.items() if name not in changes}
        if self.register is not None:
            path.registers[cpu.result_register] = self.register
        elif self.result is not None:
            word, spare = (
                padded(path.word(self.result, self._word_bits), self._word_bits),
                cpu.pointer_bits - self._word_bits,
            )
            path.registers[cpu.result_register] = packed(
                word + (word[-1:] * spare if cpu.extends_signs or not spare else path.anything(spare))
            )


Rule = tuple[int, Callable[[Call], None]]
"""The number of a function's arguments, and what it does."""
