"""Decodes the instructions of an ATmega1281. This file is trusted."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.operations import signed

# As the manual has them, but with a letter for each kind of operand: see `_operand`. The first that fits is taken.
_ENCODINGS = """
    0000 0000 0000 0000 nop         0000 0001 pppp PPPP movw        0000 0010 hhhh HHHH muls
    0000 0011 0hhh 0HHH mulsu       0000 01Rr rrrr RRRR cpc         0000 10Rr rrrr RRRR sbc
    0000 11Rr rrrr RRRR add         0001 00Rr rrrr RRRR cpse        0001 01Rr rrrr RRRR cp
    0001 10Rr rrrr RRRR sub         0001 11Rr rrrr RRRR adc         0010 00Rr rrrr RRRR and
    0010 01Rr rrrr RRRR eor         0010 10Rr rrrr RRRR or          0010 11Rr rrrr RRRR mov
    0011 KKKK hhhh KKKK cpi         0100 KKKK hhhh KKKK sbci        0101 KKKK hhhh KKKK subi
    0110 KKKK hhhh KKKK ori         0111 KKKK hhhh KKKK andi        1110 KKKK hhhh KKKK ldi
    10K0 KK0r rrrr 0KKK ldd,Z       10K0 KK0r rrrr 1KKK ldd,Y       1001 000r rrrr 0000 lds
    10K0 KK1r rrrr 0KKK std,Z       10K0 KK1r rrrr 1KKK std,Y       1001 001r rrrr 0000 sts
    1001 000r rrrr 1100 ld,X        1001 000r rrrr 1101 ld,X+       1001 000r rrrr 1110 ld,-X
    1001 001r rrrr 1100 st,X        1001 001r rrrr 1101 st,X+       1001 001r rrrr 1110 st,-X
    1001 000r rrrr 1111 pop         1001 000r rrrr 1001 ld,Y+       1001 000r rrrr 1010 ld,-Y
    1001 001r rrrr 1111 push        1001 001r rrrr 1001 st,Y+       1001 001r rrrr 1010 st,-Y
    1001 000r rrrr 0100 lpm,Z       1001 000r rrrr 0001 ld,Z+       1001 000r rrrr 0010 ld,-Z
    1001 000r rrrr 0101 lpm,Z+      1001 001r rrrr 0001 st,Z+       1001 001r rrrr 0010 st,-Z
    1001 0101 1100 1000 lpm,Z       1001 000r rrrr 0110 elpm,Z      1001 000r rrrr 0111 elpm,Z+
    1001 010r rrrr 0000 com         1001 010r rrrr 0001 neg         1001 010r rrrr 0010 swap
    1001 010r rrrr 0011 inc         1001 010r rrrr 1010 dec         1001 010r rrrr 0101 asr
    1001 010r rrrr 0110 lsr         1001 010r rrrr 0111 ror         1001 11Rr rrrr RRRR mul
    1001 0100 0KKK 1000 bset        1001 0100 1KKK 1000 bclr        1001 0101 0000 1000 ret
    1001 0100 0000 1001 ijmp        1001 0100 0000 1100 jmp         1100 jjjj jjjj jjjj rjmp
    1001 0101 0000 1001 icall       1001 0100 0000 1110 call        1101 jjjj jjjj jjjj rcall
    1001 0110 KKww KKKK adiw        1001 0111 KKww KKKK sbiw        1011 0KKr rrrr KKKK in
    1011 1KKr rrrr KKKK out         1111 00jj jjjj jKKK brbs        1111 01jj jjjj jKKK brbc
    1111 100r rrrr 0KKK bld         1111 101r rrrr 0KKK bst         1111 110r rrrr 0KKK sbrc
    1111 111r rrrr 0KKK sbrs
"""
_WITH_ADDRESS = ("lds", "sts", "jmp", "call")

Operand = str | int
"""The name of a register, or a number."""


class Instruction(NamedTuple):
    mnemonic: str
    operands: tuple[Operand, ...]
    pointer: str = ""  # such as Y or -X
    size: int = 2


def _operand(letter: str, value: int, bits: int) -> Operand:
    """A register is any, a high one, the start of a pair, or that of one of the last four. A jump is in bytes."""
    register = {"r": value, "h": 16 + value, "p": 2 * value, "w": 24 + 2 * value}.get(letter.lower())
    if register is not None:
        return f"r{register}"
    return 2 * signed(value, bits) if letter == "j" else value


def _patterns() -> Iterator[tuple[str, str]]:
    words = _ENCODINGS.split()
    return (("".join(words[i : i + 4]), words[i + 4]) for i in range(0, len(words), 5))


_PATTERNS = dict(_patterns())


@cache
def _of_word(word: int) -> Instruction | None:
    digits = f"{word:016b}"
    for pattern, name in _PATTERNS.items():
        if all(x == y or x not in "01" for x, y in zip(pattern, digits, strict=True)):
            letters = sorted({*pattern} - {*"01"}, key=lambda each: each.isupper())
            fields = {each: "".join(y for x, y in zip(pattern, digits, strict=True) if x == each) for each in letters}
            operands = tuple(_operand(letter, int(field, 2), len(field)) for letter, field in fields.items())
            mnemonic, _, pointer = name.partition(",")
            return Instruction(mnemonic, operands, pointer)
    return None


def decoded(code: bytes) -> Instruction:
    found = _of_word(int.from_bytes(code[:2], "little"))
    if not found or len(code) < (4 if found.mnemonic in _WITH_ADDRESS else 2):
        raise NotModelledError
    if found.mnemonic in _WITH_ADDRESS:
        return Instruction(found.mnemonic, (*found.operands, int.from_bytes(code[2:4], "little")), size=4)
    return found
