"""The code of a file, for whichever CPU it is for."""

from functools import lru_cache

from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.linked.cpus.avr import Avr
from curvesmith_verify.linked.cpus.cpu import Cpu
from curvesmith_verify.linked.cpus.thumb import Thumb
from curvesmith_verify.linked.cpus.x86 import X86
from curvesmith_verify.linked.program import NotAProgramError, load_program

_CPUS: dict[str, type[Cpu]] = {each.machine: each for each in (X86, Aarch64, Thumb, Avr)}


@lru_cache(maxsize=2)
def load_code(data: bytes) -> Code:
    program = load_program(data)
    if program.machine not in _CPUS:
        known = ", ".join(each.name for each in _CPUS.values())
        raise NotAProgramError(f"it is for the machine {program.machine}, and only these are modelled: {known}")
    return Code(program, _CPUS[program.machine]())
