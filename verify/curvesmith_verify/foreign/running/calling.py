"""Calls a routine as its contract says, on each of its paths. This file is trusted."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from curvesmith_verify.foreign.contract import Contract
from curvesmith_verify.foreign.files.loading import Routine
from curvesmith_verify.foreign.running.graph import Term
from curvesmith_verify.foreign.running.machine import Choices, Machine
from curvesmith_verify.foreign.running.memory import Byte, Region
from curvesmith_verify.foreign.running.pointers import STACK
from curvesmith_verify.linked.blocks import Bits
from curvesmith_verify.linked.code import END
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.smt.verdict import NotProvedError, Status

Aliases = Mapping[str, str]
"""The operands that are the same object as another argument."""

_STACK_BYTES = 1 << 20
_LINK_REGISTERS = ("lr", "x30")


@dataclass
class Run:
    machine: Machine
    inputs: dict[str, list[Term]]
    outputs: list[Term]

    @property
    def roots(self) -> list[Term]:
        return [*self.outputs, *(each.index for each, _ in self.machine.hazards)]

    @property
    def path(self) -> str:
        """The branches that were chosen, for a message."""
        place = self.machine.code.program.place
        sides = (f"{place(at)} is {'not ' * (not side)}taken" for side, at in self.machine.taken.values())
        return " and ".join(f"the branch at {each}" for each in sides)


def runs(routine: Routine, contract: Contract, aliases: Aliases) -> Iterator[Run]:
    for machine, inputs in calls(routine, contract, aliases):
        layout, written = contract.outputs.layout, machine.memory.written
        if missing := [i for i in range(layout.size) if ("r", i) not in written and "r" not in aliases.values()]:
            problem = f"it does not write byte {missing[0]} of the {layout.size} of r; is the layout right?"
            raise NotProvedError(Status.UNKNOWN, problem)
        size = layout.word_bits // 8
        outputs = [machine.memory.load("r", start, size).index for start in range(0, layout.size, size)]
        yield Run(machine, inputs, outputs)


def with_its_data(routine: Routine, contract: Contract, aliases: Aliases) -> Contract:
    """Assembly often keeps constants in a writable section. The claim then names those that its result needs."""
    needed = (x.machine.data.get(y) for x in runs(routine, contract, aliases) for y in x.machine.needed_bits(x.roots))
    return replace(contract, unchanged=tuple(sorted({each[0] for each in needed if each})))


def calls(routine: Routine, contract: Contract, aliases: Aliases) -> Iterator[tuple[Machine, dict[str, list[Term]]]]:
    """The machine once the routine has returned, and the words of each operand."""
    for choices in Choices().each():
        machine, cpu = Machine(routine.code, choices, contract.unchanged), routine.code.cpu
        machine.address = routine.address
        inputs = _set_up(machine, contract, aliases)
        before = {name: machine[name] for name in sorted(cpu.kept_registers) if name not in _LINK_REGISTERS}
        cpu.link(machine, END)
        machine.call(routine.address)
        if changed := [name for name, value in before.items() if machine[name] is not value]:
            raise NotProvedError(Status.UNKNOWN, f"it does not preserve {', '.join(changed)}, as the ABI asks")
        yield machine, inputs


def _set_up(m: Machine, contract: Contract, aliases: Aliases) -> dict[str, list[Term]]:
    cpu, layout, limbs = m.code.cpu, contract.inputs.layout, contract.limb_layout
    pointer_bits, word_bits = cpu.pointer_bits, layout.word_bits
    inputs, result = {}, range(contract.outputs.layout.size)
    m.regions["r"] = Region(result, result, _leftover(m, "r"))
    for name in contract.operands:
        home = aliases.get(name, name)
        owner = next(each for each in contract.operands if aliases.get(each, each) == home)
        words = [m.leaf(f"{owner}[{i}]", word_bits, is_secret=True) for i in range(len(layout.widths))]
        inputs[name] = [each.index for each in words]
        writable = result if home == "r" else range(0)
        m.regions[home] = Region(range(max(layout.size, len(writable))), writable, _holding(m, home, words))
    modulus = [m.constant(each, word_bits) for each in limbs.words(contract.modulus)]
    m.regions["p"] = Region(range(limbs.size), range(0), _holding(m, "p", modulus))
    numbers = {"n": len(limbs.widths), "n0": contract.negated_inverse}
    m.regions["&n0"] = Region(range(word_bits // 8), range(0), _holding(m, "", [m.constant(numbers["n0"], word_bits)]))

    m[cpu.stack_pointer] = top = m.start_of(STACK, pointer_bits)
    values = []
    for name in contract.order:
        if name in numbers:
            values.append(m.constant(numbers[name], max(pointer_bits, word_bits * (name == "n0"))))
        elif name == "return" and isinstance(cpu, Aarch64):
            m["x8"] = m.start_of("r", pointer_bits)
        else:
            values.append(m.start_of("r" if name in ("return", "r=a") else aliases.get(name, name), pointer_bits))
    places = cpu.places([each.bits for each in values])
    # No call has more arguments than x86-64 has registers for, so no return address lies below those on the stack.
    ends = [place + x.bits // 8 for place, x in zip(places, values, strict=True) if isinstance(place, int)]
    frame = range(-_STACK_BYTES, max(ends, default=0))
    m.regions[STACK] = Region(frame, frame, _leftover(m, STACK))
    for place, value in zip(places, values, strict=True):
        if isinstance(place, int):
            m.store(top + place, value)
        else:
            for register, part in zip(place, value.split(pointer_bits), strict=True):
                m[register] = part
    return inputs


def _leftover(m: Machine, name: str) -> Callable[[int], Byte]:
    return lambda offset: (m.leaf(f"what {name} held at byte {offset & -8}", 64), offset % 8)


def _holding(m: Machine, name: str, words: list[Bits]) -> Callable[[int], Byte]:
    size, rest = words[0].bits // 8, _leftover(m, name)
    return lambda offset: (words[offset // size], offset % size) if offset < size * len(words) else rest(offset)
