"""A call of a function from outside: its arguments, its stack, and what it must leave as it was."""

from collections.abc import Sequence

from curvesmith.ir.field import Routine
from curvesmith_verify.linked.code import END
from curvesmith_verify.linked.functions.diagrams import constant
from curvesmith_verify.linked.functions.path import Byte, Path, Value, bytes_of, unknown
from curvesmith_verify.linked.functions.steps import Stepper
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.linked.timing.values import Pointer, Region, new_stack

_MOST_STACK_BYTES = 1 << 20


def new_object(path: Path, name: str, parts: Sequence[Byte | None], size: int, is_written: bool = False) -> Pointer:
    region = Region(name, range(size * is_written))
    path.contents(region).write(0, parts)
    path.lengths[region] = constant(size, path.code.cpu.pointer_bits)
    return Pointer(region.terms, 0)


def enter(path: Path, stepper: Stepper, start: int, arguments: Sequence[Value], residue: int) -> dict[str, Value]:
    """Returns the registers that the function must restore."""
    cpu = path.code.cpu
    stack, size = new_stack(range(-_MOST_STACK_BYTES, 0), residue), cpu.pointer_bits // 8
    path.registers = {**cpu.fixed_registers, cpu.stack_pointer: Pointer(stack.terms, 0)}
    kept, b = {name: path.register(name) for name in cpu.kept_registers}, path.code.builder(start)
    cpu.link(b, END)
    stepper.run(path, linking := b.finished(start))
    top = path.place(path.register(cpu.stack_pointer), 0)[1].start
    for place, value in zip(cpu.places([cpu.pointer_bits] * len(arguments)), arguments, strict=True):
        if isinstance(place, int):
            stack.extent = range(stack.extent.start, top + place + size)
            path.write(Pointer(stack.terms, top + place), bytes_of(value, size))
        else:
            path.registers[place[0]] = value
    path.address, path.caller = start, Region("the caller")
    links = {step.name for step in linking.steps if step.op is Op.SET} - {cpu.stack_pointer}
    # In place of the number, an address of which only the lowest bit is known. Thumb has that set.
    path.caller.alignment = 2
    for name in links:
        path.registers[name] = Pointer(path.caller.terms, path.number(path.registers[name], 0) - END)
    if top:
        path.write(Pointer(stack.terms, top), bytes_of(Pointer(path.caller.terms, 0), size))
    return {name: value for name, value in kept.items() if name not in links}


def require_restored(path: Path, kept: dict[str, Value]) -> None:
    for name, value in kept.items():
        found, bits = path.register(name), path.code.cpu.registers[name]
        if found != value and (isinstance(value, Pointer) or path.word(found, bits) != path.word(value, bits)):
            raise unknown(f"it does not restore {name}")


def size_of(routine: Routine, index: int) -> int:
    name = routine.parameters[index].name
    return (
        max(x.offset + x.words for x, _ in routine.loads + routine.stores if x.parameter == name)
        * routine.word_bits
        // 8
    )
