"""Lifts x86-64 code for the System V ABI. Capstone gives the text of an instruction, and no more. This file is trusted.

There is one thread, so `lock` changes nothing.
"""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import capstone

from curvesmith_verify.linked.blocks import Bits, Builder, Exit
from curvesmith_verify.linked.cpus.cpu import Cpu, NotModelledError, Place
from curvesmith_verify.linked.cpus.x86_integers import INTEGERS
from curvesmith_verify.linked.cpus.x86_moves import MOVES, STRINGS, TRANSFERS, pop, push
from curvesmith_verify.linked.cpus.x86_operands import (
    FLAGS,
    GENERAL,
    LANES,
    MASKS,
    Instruction,
    Kind,
    Meaning,
    Operand,
    parse_operand,
)
from curvesmith_verify.linked.cpus.x86_shuffles import SHUFFLES
from curvesmith_verify.linked.cpus.x86_vectors import VECTORS
from curvesmith_verify.linked.operations import signed

_ON_VECTORS = {
    spelling: meaning
    for name, meaning in (VECTORS | SHUFFLES).items()
    for spelling in ((name,) if name[0] in "vk" else (name, "v" + name))
}
MEANINGS = INTEGERS | MOVES | TRANSFERS | _ON_VECTORS

# Only these are modelled with a mask or a broadcast, which are for elements of so many bits.
_WITH_UNITS = {
    32: """
        vmovdqa32 vmovdqu32 vmovaps vmovups vpaddd vpsubd vpmulld vpandd vpandnd vpord vpxord vandps vandnps vorps
        vxorps vpternlogd vpslld vpsrld vpsrad vpsllvd vpsrlvd vpsravd vprold vprord vpcmpeqd vpcmpgtd vpcmpneqd
        vptestmd vptestnmd vpblendmd vpbroadcastd vbroadcastss vpshufd vshufps vpermilps vpermd vpermt2d vpermi2d
        valignd vpunpckldq vpunpckhdq vshufi32x4 vinserti32x4
    """,
    64: """
        vmovdqa64 vmovdqu64 vmovapd vmovupd vpaddq vpsubq vpmullq vpandq vpandnq vporq vpxorq vandpd vandnpd vorpd
        vxorpd vpternlogq vpsllq vpsrlq vpsraq vpsllvq vpsrlvq vpsravq vprolq vprorq vpcmpeqq vpcmpgtq vpcmpneqq
        vptestmq vptestnmq vpblendmq vpbroadcastq vbroadcastsd vshufpd vpermilpd vpermq vpermt2q vpermi2q
        valignq vpunpcklqdq vpunpckhqdq vshufi64x2 vinserti64x2 vinserti64x4 vpmuludq vpmadd52luq vpmadd52huq
    """,
}
UNITS = {name: bits for bits, names in _WITH_UNITS.items() for name in names.split()}

_EVEX, _SIZE_PREFIX, _REPEAT_PREFIX = 0x62, 0x66, 0xF3
_BASED_SEGMENTS = frozenset((0x64, 0x65))  # fs and gs
_PREFIXES = re.compile(rb"([\x26\x2e\x36\x3e\x64-\x67\xf0\xf2\xf3]*)[\x40-\x4f]?(.)", re.DOTALL)
_STRING_OPCODES = (0xA4, 0xA5, 0xAA, 0xAB)
_HARMLESS = re.compile(r"^(?:lock |bnd |notrack |repz (?=ret))+")
_MASKING = re.compile(r" ?\{(k[1-7])\}( ?\{z\})?")
_ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")


def _meaning(mnemonic: str, code: bytes) -> Meaning:
    """Looks at the bytes for what the text leaves out."""
    found = _PREFIXES.match(code)
    assert found
    prefixes, opcode = found[1], found[2][0]
    if opcode in _STRING_OPCODES:
        is_plain = set(prefixes) <= {_SIZE_PREFIX, _REPEAT_PREFIX}
        is_known = is_plain and mnemonic in STRINGS and (_REPEAT_PREFIX in prefixes) == mnemonic.startswith("rep_")
    elif opcode == _EVEX:
        is_known = mnemonic in MEANINGS and code[0] == _EVEX
    else:
        is_known = mnemonic in MEANINGS and not (mnemonic in TRANSFERS and _SIZE_PREFIX in prefixes)
    # Of two segments the text has the last, which need not be the one that counts.
    if not is_known or (len(prefixes) > 1 and not _BASED_SEGMENTS.isdisjoint(prefixes)):
        raise NotModelledError
    return (STRINGS if opcode in _STRING_OPCODES else MEANINGS)[mnemonic]


def _rescaled(operand: Operand, code: bytes) -> Operand:
    """AVX-512 counts a displacement of one byte in operands. Capstone 5 gets that wrong for a store by vmovq."""
    mode, has_index = code[5] >> 6, code[5] & 7 == 4
    if operand.kind is not Kind.MEMORY or mode != 1:
        return operand
    return operand._replace(number=signed(code[6 + has_index], 8) * operand.bits // 8)


class X86(Cpu):
    name = "x86-64"
    machine = "EM_X86_64"
    pointer_bits = 64
    registers: ClassVar[Mapping[str, int]] = {
        **dict.fromkeys((*GENERAL, *MASKS, *(lane for each in LANES.values() for lane in each)), 64),
        **dict.fromkeys(FLAGS, 1),
    }
    stack_pointer = "rsp"
    stack_alignment = 16
    result_register = "rax"
    kept_registers = frozenset(("rbx", "rsp", "rbp", "r12", "r13", "r14", "r15"))

    LONGEST = 15

    def __init__(self) -> None:
        self._decoder = capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64)

    def _decoded(self, code: bytes, address: int) -> tuple[int, str, str]:
        for _, size, mnemonic, operands in self._decoder.disasm_lite(code, address, 1):
            return size, mnemonic, operands
        return 0, ".byte", code[:4].hex(" ")

    def lift(self, b: Builder, code: bytes) -> int:
        size, mnemonic, text = self._decoded(code, b.address)
        mnemonic, mask, is_zeroing = _HARMLESS.sub("", mnemonic).replace(" ", "_"), "", False
        if "{" in text and mnemonic not in UNITS:
            raise NotModelledError
        if masking := _MASKING.search(text):
            text, mask, is_zeroing = text.replace(masking[0], ""), masking[1], bool(masking[2])
        meaning = _meaning(mnemonic, code)
        operands = [*map(parse_operand, text.split(", "))] if text and mnemonic != "nop" else []
        if code[0] == _EVEX:
            operands = [_rescaled(each, code) for each in operands]
        meaning(Instruction(b, mnemonic, operands, b.address + size, mask, UNITS.get(mnemonic, 64), is_zeroing))
        return size

    def text(self, code: bytes, address: int) -> str:
        return " ".join(self._decoded(code, address)[1:]).strip()

    def places(self, bits: Sequence[int]) -> list[Place]:
        return [(_ARGUMENTS[i],) if i < len(_ARGUMENTS) else 8 * (i - len(_ARGUMENTS) + 1) for i in range(len(bits))]

    def link(self, b: Builder, address: int) -> None:
        push(b, b.constant(address, 64))

    def give_back(self, b: Builder, result: Bits) -> None:
        b["rax"] = result
        b.leave(Exit.RETURN, pop(b))
