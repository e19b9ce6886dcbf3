"""The registers of Go's compiled code, as its document abi-internal.md assigns them. This file is trusted."""

from collections.abc import Sequence

from curvesmith_verify.linked.blocks import Builder
from curvesmith_verify.linked.cpus.aarch64 import Aarch64
from curvesmith_verify.linked.cpus.cpu import Place
from curvesmith_verify.linked.cpus.x86 import X86
from curvesmith_verify.linked.cpus.x86_operands import LANES

_LOAD_OF_GOROUTINE = bytes.fromhex("644c8b3425f8ffffff")  # mov r14, fs:[-8]


def _places(bits: Sequence[int], registers: Sequence[str]) -> list[Place]:
    """A slice has three words. An argument that does not fit the registers that are left goes whole on the stack."""
    places, offset = list[Place](), 8
    for words in (-(-each // 64) for each in bits):
        if words <= len(registers):
            places, registers = [*places, tuple(registers[:words])], registers[words:]
        else:
            places, offset = [*places, offset], offset + 8 * words
    return places


class GoX86(X86):
    kept_registers = frozenset(("rsp", "rbp", "r14", *LANES["v15"][:2]))

    def __init__(self, goroutine: int) -> None:
        super().__init__()
        self.fixed_registers = {"r14": goroutine, **dict.fromkeys(LANES["v15"][:2], 0)}

    def lift(self, b: Builder, code: bytes) -> int:
        if not code.startswith(_LOAD_OF_GOROUTINE):
            return super().lift(b, code)
        b["r14"] = b.constant(self.fixed_registers["r14"], 64)
        return len(_LOAD_OF_GOROUTINE)

    def places(self, bits: Sequence[int]) -> list[Place]:
        return _places(bits, ("rax", "rbx", "rcx", "rdi", "rsi", "r8", "r9", "r10", "r11"))


class GoAarch64(Aarch64):
    kept_registers = frozenset(("sp", "x28", "x29", "x30"))

    def __init__(self, goroutine: int) -> None:
        super().__init__()
        self.fixed_registers = {"x28": goroutine}

    def places(self, bits: Sequence[int]) -> list[Place]:
        return _places(bits, [f"x{i}" for i in range(16)])
