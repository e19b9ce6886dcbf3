"""Lifts x86-64 code for the System V ABI. Capstone gives the text of an instruction, and no more. This file is trusted.

There is one thread, so `lock` changes nothing. The fault of a misaligned vector is not modelled.
"""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

import capstone

from curvesmith_verify.linked.blocks import Bits, Builder, Exit
from curvesmith_verify.linked.cpus.cpu import Cpu, NotModelledError, Place
from curvesmith_verify.linked.cpus.x86_integers import INTEGERS
from curvesmith_verify.linked.cpus.x86_moves import MOVES, STRINGS, TRANSFERS, pop, push
from curvesmith_verify.linked.cpus.x86_operands import FLAGS, GENERAL, LANES, MASKS, Instruction, Meaning, parse_operand
from curvesmith_verify.linked.cpus.x86_shuffles import SHUFFLES
from curvesmith_verify.linked.cpus.x86_vectors import VECTORS

_ON_VECTORS = {
    spelling: meaning
    for name, meaning in (VECTORS | SHUFFLES).items()
    for spelling in ((name,) if name[0] in "vk" else (name, "v" + name))
}
MEANINGS = INTEGERS | MOVES | TRANSFERS | _ON_VECTORS

# Only these are modelled in the encoding of AVX-512. The first have a bit of a mask for each 64 bits.
_WITH_MASKS = """
    vmovdqa64 vmovdqu64 vpaddq vpsubq vpmullq vpmuludq vpandq vpandnq vporq vpxorq vpternlogq vpsllq vpsrlq vpsllvq
    vpsrlvq vpmadd52luq vpmadd52huq vpcmpeqq vpblendmq vpbroadcastq vpermilpd vpermq vpermt2q vpunpcklqdq vpunpckhqdq
"""
MASKABLE = frozenset(_WITH_MASKS.split())
IN_AVX_512 = MASKABLE | {"vpandd", "vpandnd", "vpord", "vpxord", "vpclmulqdq", "vpmovm2q"}

_EVEX, _SIZE_PREFIX, _REPEAT_PREFIX = 0x62, 0x66, 0xF3
_PREFIXES = re.compile(rb"([\x26\x2e\x36\x3e\x64-\x67\xf0\xf2\xf3]*)[\x40-\x4f]?(.)", re.DOTALL)
_STRING_OPCODES = (0xA4, 0xA5, 0xAA, 0xAB)
_HARMLESS = re.compile(r"^(?:lock |bnd |notrack |repz (?=ret))+")
_MASKING = re.compile(r" ?\{(k[1-7])\}( ?\{z\})?")
_ARGUMENTS = ("rdi", "rsi", "rdx", "rcx", "r8", "r9")


def _meaning(mnemonic: str, code: bytes, is_masked: bool) -> Meaning:
    """Looks at the bytes for what the text leaves out."""
    found = _PREFIXES.match(code)
    assert found
    prefixes, opcode = found[1], found[2][0]
    if opcode in _STRING_OPCODES:
        is_plain = set(prefixes) <= {_SIZE_PREFIX, _REPEAT_PREFIX}
        is_known = is_plain and mnemonic in STRINGS and (_REPEAT_PREFIX in prefixes) == mnemonic.startswith("rep_")
    elif opcode == _EVEX:
        is_known = mnemonic in (MASKABLE if is_masked else IN_AVX_512)
    else:
        is_known = mnemonic in MEANINGS and not (mnemonic in TRANSFERS and _SIZE_PREFIX in prefixes)
    if not is_known:
        raise NotModelledError
    return (STRINGS if opcode in _STRING_OPCODES else MEANINGS)[mnemonic]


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
        if masking := _MASKING.search(text):
            text, mask, is_zeroing = text.replace(masking[0], ""), masking[1], bool(masking[2])
        meaning = _meaning(mnemonic, code, bool(mask))
        operands = [*map(parse_operand, text.split(", "))] if text and mnemonic != "nop" else []
        meaning(Instruction(b, mnemonic, operands, b.address + size, mask, is_zeroing))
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
