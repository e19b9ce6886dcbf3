"""The code of a file, for whichever CPU it is for."""

from functools import lru_cache
from importlib import import_module

from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.program import NotAProgramError, load_program


@lru_cache(maxsize=2)
def load_code(data: bytes) -> Code:
    program = load_program(data)
    m, c = {"EM_X86_64": ("x86", "X86"), "EM_AARCH64": ("aarch64", "Aarch64"), "EM_ARM": ("thumb", "Thumb"), "EM_AVR": ("avr", "Avr")}[program.machine]
    return Code(program, getattr(import_module(f"curvesmith_verify.linked.cpus.{m}"), c)())
