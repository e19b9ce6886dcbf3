"""Finds the body of a function in Go's assembly, and proves the frame that Go's assembler has put around it.

Such a function has its arguments and its result on the stack. The instructions before the body must bring the
arguments into C's registers, and those after it must store the result and return. This file is trusted.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from capstone import CS_ARCH_ARM64, CS_ARCH_X86, CS_MODE_64, CS_MODE_ARM, Cs

from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.call import Call, unsupported
from curvesmith_verify.linked.blocks import Block, Exit
from curvesmith_verify.linked.code import END, Code
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.timing.state import State, World
from curvesmith_verify.linked.timing.values import Byte, Pointer, Region, Value, bytes_of, from_bytes, new_stack
from curvesmith_verify.smt.verdict import NotProvedError

_LONGEST_PROLOGUE = 32
_MOST_FRAME_BYTES = 1 << 20


@dataclass(frozen=True)
class _Convention:
    mode: tuple[int, int]  # for Capstone
    arguments: tuple[str, ...]
    kept: tuple[str, ...]  # by every function
    framing: tuple[str, ...]  # which the body must keep, unless the frame restores them
    epilogue: re.Pattern[str]  # It is only a hint of where the body ends.


_CONVENTIONS = {
    "EM_X86_64": _Convention(
        (CS_ARCH_X86, CS_MODE_64),
        ("rdi", "rsi", "rdx", "rcx", "r8", "r9"),
        (),
        ("rbp",),
        re.compile(r"(add|sub) rsp, .*|pop rbp|mov (rbp, qword ptr \[rsp.*|qword ptr \[rsp.*, rax)"),
    ),
    "EM_AARCH64": _Convention(
        (CS_ARCH_ARM64, CS_MODE_ARM),
        tuple(f"x{i}" for i in range(8)),
        ("x18", "x28"),
        ("x29", "x30"),
        re.compile(r"add (sp|x29), sp, .*|(ldu?r|ldp) x(29|30), .*\[sp.*|str x0, \[sp.*"),
    ),
}


class _Noting(State):
    used: frozenset[int] = frozenset()  # the offsets that were written. Only the stack can be.

    def write(self, region: Region, offsets: range, parts: Sequence[Byte]) -> None:
        super().write(region, offsets, parts)
        self.used |= {*offsets}


def read_in_go(lifter: Callable[[bytes, Body, Call], None], data: bytes, symbol: str, call: Call) -> None:
    lifter(data, body_of(data, symbol, len(call.arguments), call.returns), call)


def body_of(data: bytes, symbol: str, argument_count: int, returns: bool) -> Body:
    code = load_code(data)
    own, cpu, start = _CONVENTIONS[code.program.machine], code.cpu, code.symbol(symbol)
    if argument_count > len(own.arguments):
        raise unsupported("it has more arguments than C has registers for")
    first = 8 * (cpu.machine == "EM_AARCH64")  # There the caller has its own return address at the stack pointer.
    result = range(first + 8 * argument_count, first + 8 * (argument_count + returns))
    state, stack = _Noting(World(code, {}, None)), new_stack(range(-_MOST_FRAME_BYTES, result.stop), 0)
    before: dict[str, Value] = {name: _marker(name) for name in (*own.kept, *own.framing)}
    before |= {**cpu.fixed_registers, cpu.stack_pointer: Pointer(stack.terms, 0), "x29": Pointer(stack.terms, -8)}
    state.registers = {x: y for x, y in before.items() if x in cpu.registers}
    cpu.link(b := code.builder(start), END)
    state.run(b.finished(start))
    arguments = {name: _marker(name) for name in own.arguments[:argument_count]}
    state.write(stack, range(first, result.start), [x for each in arguments.values() for x in bytes_of(each, 8)])

    start = _run_prologue(state, start, arguments)
    frame, end = _free_bytes(state, stack), _epilogue_start(code, start, own)
    for kept in (own.kept, (*own.kept, *own.framing)):
        leaving, value = state.copy(), _marker("the result")
        leaving.registers = {x: state.registers[x] for x in (*kept, cpu.stack_pointer)} | {cpu.result_register: value}
        restored = [each for each in (*own.kept, *own.framing, cpu.stack_pointer) if each != "x30"]
        is_left = _returns(leaving, end) and all(leaving.register(x) == before[x] for x in restored)
        if is_left and (not returns or from_bytes(leaving.read(stack, result)) == value):
            return Body(start - code.program.bias, end - code.program.bias, frame, kept)
    raise code.failure(end, "from here it does not give back its result and leave its frame")


def _marker(name: str) -> Pointer:
    """A value that equals no other, and through which nothing can be written."""
    return Pointer(Region(name, range(0)).terms, 0)


def _instructions(code: Code, address: int) -> Iterator[Block]:
    while True:
        b = code.builder(address)
        try:
            size = code.cpu.lift(b, code.program.code(address, code.cpu.LONGEST) or b"\xff" * 4)
        except NotModelledError:
            raise code.failure(address, "it is not modelled") from None
        yield b.finished(address + size)
        address += size


def _run_prologue(state: State, start: int, arguments: dict[str, Pointer]) -> int:
    """It may only leave for Go's runtime to grow the stack."""
    for block in islice(_instructions(state.world.code, start), _LONGEST_PROLOGUE):
        condition, target = state.run(block)
        if condition != 0 and (condition, target) != (1, block.following):
            break
        if all(state.register(name) == value for name, value in arguments.items()):
            return block.following
    raise state.world.code.failure(start, "it does not start by loading its arguments")


def _free_bytes(state: _Noting, stack: Region) -> range:
    """Those above the stack pointer that the prologue has not used."""
    top = state.register(state.world.code.cpu.stack_pointer)
    if not isinstance(top, Pointer) or top.region is not stack or top.spread or top.offset > 0:
        raise unsupported("the stack pointer leaves the function's own frame")
    used = {each - top.offset for each in state.used} | {*range(-top.offset - 8, -top.offset + 8)}
    start = next((each for each in range(-top.offset) if each not in used), 0)
    return range(start, min(each for each in used if each >= start))


def _epilogue_start(code: Code, start: int, own: _Convention) -> int:
    following = min((each for each in code.program.functions if each > start), default=start + _MOST_FRAME_BYTES)
    for at, size, mnemonic, operands in Cs(*own.mode).disasm_lite(code.program.code(start, following - start), start):
        if mnemonic == "ret":
            return start
        start = start if own.epilogue.fullmatch(f"{mnemonic} {operands}") else at + size
    raise unsupported("it runs into bytes that are no known instruction")


def _returns(state: State, address: int) -> bool:
    block = state.world.code.block(address)
    try:
        return state.run(block) == (1, END) and block.exit is Exit.RETURN
    except NotProvedError:
        return False
