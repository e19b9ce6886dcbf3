"""Runs lifted code on numbers. A bit that the manual leaves undefined is drawn at random."""

from random import Random

from curvesmith_verify.linked.blocks import FLASH, Exit, joined
from curvesmith_verify.linked.operations import PURE, Op, compute

END = 0xFFF0
"""A return address at which no test has code."""


class Run:
    def __init__(self, code, seed=0):
        self.code, self.rng, self.memory = code, Random(seed), {}
        self.registers = {name: self.rng.getrandbits(bits) for name, bits in code.cpu.registers.items()}
        self.registers |= code.cpu.fixed_registers

    def read(self, address, size, is_flash=False):
        """What was not written is as the program's file has it."""
        return bytes(
            self._loaded(each, is_flash) if is_flash or each not in self.memory else self.memory[each]
            for each in range(address, address + size)
        )

    def _loaded(self, address, is_flash):
        segment = self.code.program.segment_at(address, 1, is_flash)
        if not segment:
            return self.memory.setdefault(address, self.rng.getrandbits(8))
        return segment.data[address - segment.start] if address - segment.start < len(segment.data) else 0

    def write(self, address, data):
        self.memory.update(enumerate(data, address))

    def call(self, address, stack, arguments=(), widths=None):
        """Of a C function. The arguments have the width of a pointer, unless `widths` has others."""
        cpu, b = self.code.cpu, self.code.builder()
        widths = widths or [cpu.pointer_bits] * len(arguments)
        self.registers[cpu.stack_pointer] = stack
        cpu.link(b, END)
        for place, value, bits in zip(cpu.places(widths), arguments, widths, strict=True):
            self._pass_argument(b, place, b.constant(value, bits))
        self.run(self.block(b.finished(address)))

    def _pass_argument(self, b, place, value):
        """What is left of a register is undefined."""
        if isinstance(place, int):
            b.store(b[self.code.cpu.stack_pointer] + place, value)
            return
        size = self.code.cpu.registers[place[0]]
        spare = size * len(place) - value.bits
        whole = joined(value, b.effect(Op.UNDEFINED, spare)) if spare else value
        for name, part in zip(place, whole.split(size), strict=True):
            b[name] = part

    def run(self, address, end=END):
        while address != end:
            address = self.block(self.code.block(address))

    def block(self, block):
        values = []
        for step in block.steps:
            operands = [values[each] for each in step.operands]
            is_pure = step.op in PURE
            values.append(compute(step.op, step.bits, step.number, *operands) if is_pure else self.do(step, *operands))
        assert not (values[block.condition] and block.exit is Exit.STOP), "it traps"
        return values[block.target] if values[block.condition] else block.following

    def do(self, step, *operands):
        match step.op, operands:
            case Op.GET, _:
                return self.registers[step.name]
            case Op.SET, (value,):
                self.registers[step.name] = value
            case Op.LOAD, (address, 1):
                return int.from_bytes(self.read(address, step.bits // 8, step.name == FLASH), "little")
            case Op.STORE, (address, value, 1):
                self.write(address, value.to_bytes(step.bits // 8, "little"))
            case Op.COPY, (to, source, count):
                self.write(to, self.read(source, count))
            case Op.FILL, (to, byte, count):
                self.write(to, [byte] * count)
            case Op.UNDEFINED, _:
                return self.rng.getrandbits(step.bits)
        return 0
