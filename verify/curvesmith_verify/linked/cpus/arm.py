"""What AArch64 and Thumb share: Capstone's text, the conditions and the logical operations. This file is trusted."""

import re
from collections.abc import Callable

from capstone import Cs

from curvesmith_verify.linked.blocks import Bits, Builder
from curvesmith_verify.linked.cpus.arithmetic import added, subtracted
from curvesmith_verify.linked.cpus.cpu import NotModelledError

FLAGS = "NZCV"
CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al")
"""In the order of their codes. Each odd one is the opposite of the one before it."""

_EVEN_CONDITIONS: tuple[Callable[[Builder], Bits], ...] = (
    lambda b: b["Z"],
    lambda b: b["C"],
    lambda b: b["N"],
    lambda b: b["V"],
    lambda b: b["C"] & ~b["Z"],
    lambda b: b["N"].equals(b["V"]),
    lambda b: b["N"].equals(b["V"]) & ~b["Z"],
    lambda b: b.constant(1, 1),
)
LOGIC: dict[str, Callable[[Bits, Bits], Bits]] = {
    "and": lambda a, b: a & b,
    "orr": lambda a, b: a | b,
    "eor": lambda a, b: a ^ b,
    "bic": lambda a, b: a & ~b,
    "orn": lambda a, b: a | ~b,
}
_OPERAND = re.compile(r"\[.*?\]!?|\{.*?\}[^,]*|[^, ][^,]*")


def decoded(decoder: Cs, code: bytes, address: int) -> tuple[int, str, list[str]]:
    """The size, the mnemonic and the operands."""
    for _, size, mnemonic, operands in decoder.disasm_lite(code[:4], address, 1):
        return size, mnemonic, _OPERAND.findall(operands)
    raise NotModelledError("it is no instruction")


def described(decoder: Cs, code: bytes, address: int) -> str:
    try:
        _, mnemonic, operands = decoded(decoder, code, address)
    except NotModelledError:
        return code[:4].hex(" ")
    return f"{mnemonic} {', '.join(operands)}".strip()


def number(text: str) -> int:
    if not re.fullmatch(r"#?-?(0x[0-9a-f]+|\d+)", text):
        raise NotModelledError
    return int(text.removeprefix("#"), 0)


def holds(b: Builder, condition: str) -> Bits:
    if condition not in CONDITIONS:
        raise NotModelledError
    pair, is_opposite = divmod(CONDITIONS.index(condition), 2)
    return ~_EVEN_CONDITIONS[pair](b) if is_opposite else _EVEN_CONDITIONS[pair](b)


def sum_and_flags(name: str, a: Bits, b: Bits, carry: Bits) -> tuple[Bits, tuple[Bits, ...]]:
    """Of add, adc, sub or sbc. ARM's carry is the opposite of a borrow."""
    if name in ("add", "adc"):
        total = added(a, b, carry if name == "adc" else None)
        return total.value, (total.value[-1], total.is_zero, total.carry, total.overflow)
    total = subtracted(a, b, ~carry if name == "sbc" else None)
    return total.value, (total.value[-1], total.is_zero, ~total.carry, total.overflow)
