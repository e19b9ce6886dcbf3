"""The code of a file, for whichever CPU it is for."""

from collections.abc import Callable
from functools import lru_cache

from curvesmith_verify.linked.code import GO, Code
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.linked.cpus.avr import Avr
from curvesmith_verify.linked.cpus.cpu import Cpu
from curvesmith_verify.linked.cpus.go import GoAarch64, GoX86
from curvesmith_verify.linked.cpus.thumb import Thumb
from curvesmith_verify.linked.cpus.x86 import X86
from curvesmith_verify.linked.program import NotAProgramError, load_program

_CPUS: dict[str, type[Cpu]] = {each.machine: each for each in (X86, Aarch64, Thumb, Avr)}
_GO_CPUS: dict[str, Callable[[int], Cpu]] = {X86.machine: GoX86, Aarch64.machine: GoAarch64}


@lru_cache(maxsize=2)
def load_code(data: bytes) -> Code:
    program = load_program(data)
    if program.machine not in _CPUS:
        known = ", ".join(each.name for each in _CPUS.values())
        raise NotAProgramError(f"it is for the machine {program.machine}, and only these are modelled: {known}")
    if (goroutine := program.symbols.get("runtime.g0")) and program.machine in _GO_CPUS:
        return Code(program, _GO_CPUS[program.machine](goroutine[0]), GO)  # Any goroutine is as public as this one.
    return Code(program, _CPUS[program.machine]())
