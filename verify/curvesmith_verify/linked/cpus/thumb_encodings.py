"""The encodings that the manual calls unpredictable, but that Capstone prints as sound ones. This file is trusted."""

import re
from collections.abc import Sequence

from curvesmith_verify.linked.cpus.thumb_operands import words_of

# The bits of each halfword from the top, as the manual has them.
_PATTERNS = (
    "1110101. ........ 1....... ........",  # arithmetic with a shifted register, and a bit set that should be 0
    "11111010 0....... 1111.... 11......",  # the same of an extension,
    "11110111 ...0.... 0....... ........",  # of a bit field,
    "11110.11 ...0.... 0....... ..1.....",
    "11111000 .011.... 1111.... ........",  # of pld,
    "01000111 .....(?!000)...",  # and of bx
    r"11111010 10.1(....) 1111.... 10..(?!\1)....",  # rev or clz, whose two copies of the source differ
)
_ANY = re.compile("|".join(_PATTERNS).replace(" ", ""))
_SOUND = {"mrs": "11110011 11101111 1000.... ........", "msr": "11110011 1000.... 1000(?!00)..00 ........"}


def is_unpredictable(instruction: bytes, mnemonic: str, operands: Sequence[str]) -> bool:
    bits = "".join(f"{instruction[i ^ 1]:08b}" for i in range(len(instruction)))
    if _ANY.fullmatch(bits):
        return True
    if mnemonic in _SOUND:
        return not re.fullmatch(_SOUND[mnemonic].replace(" ", ""), bits)
    if mnemonic in ("bfi", "bfc"):  # whose field ends before it starts
        return bits[27:] < bits[17:20] + bits[24:26]
    if mnemonic.startswith(("vldm", "vstm", "vpush", "vpop")):  # whose list is empty, or passes the last register
        return instruction[2] != len(words_of(operands[-1]))
    if mnemonic.startswith(("add", "sub")) and len(instruction) == 4:  # which may only step or offset sp
        return "sp" in operands[2:] or operands[0] == "sp" != operands[1]
    return False
