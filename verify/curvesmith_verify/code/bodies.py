"""A function's instructions without those that make and leave its frame."""

from dataclasses import dataclass

from curvesmith_verify.code.objects import Image
from curvesmith_verify.smt.verdict import require


@dataclass(frozen=True)
class Body:
    """It has its arguments and its result in C's registers, and must leave the stack pointer as it finds it."""

    start: int
    end: int
    frame: range  # the bytes that it may use, from the stack pointer
    kept: tuple[str, ...]  # the registers that it must restore


def start_of(image: Image, function: str | Body) -> int:
    if isinstance(function, Body):
        return function.start
    require(function in image.symbols, f"the object file does not define {function}")
    return image.symbols[function]
