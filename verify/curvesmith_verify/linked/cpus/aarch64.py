"""What the general instructions of AArch64 do, as one thread sees them. This file is trusted."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from capstone import CS_ARCH_ARM64, CS_MODE_ARM, Cs

from curvesmith_verify.linked.blocks import Bits, Builder, Exit, joined
from curvesmith_verify.linked.cpus.aarch64_neon import NEON, STRUCTURES
from curvesmith_verify.linked.cpus.aarch64_operands import SIZES, Instruction, halves_of
from curvesmith_verify.linked.cpus.arithmetic import (
    Handlers,
    extended,
    inserted,
    quotient,
    refuse_if,
    reversed_within,
    shifted,
    shifted_by,
)
from curvesmith_verify.linked.cpus.arm import (
    CONDITIONS,
    FLAGS,
    LOGIC,
    decoded,
    described,
    holds,
    number,
    sum_and_flags,
)
from curvesmith_verify.linked.cpus.cpu import Cpu, Place
from curvesmith_verify.linked.operations import Op

GENERAL = Handlers(STRUCTURES)


class Aarch64(Cpu):
    name = "AArch64"
    machine = "EM_AARCH64"
    pointer_bits = 64
    registers: ClassVar[Mapping[str, int]] = (
        {f"x{i}": 64 for i in range(31)}
        | {half: 64 for i in range(32) for half in halves_of(i)}
        | {"sp": 64}
        | dict.fromkeys(FLAGS, 1)
    )
    stack_pointer = "sp"
    stack_alignment = 16
    result_register = "x0"
    kept_registers = frozenset(("sp", *(f"x{i}" for i in range(19, 31)), *(halves_of(i)[0] for i in range(8, 16))))

    def __init__(self) -> None:
        self._decoder = Cs(CS_ARCH_ARM64, CS_MODE_ARM)

    def lift(self, b: Builder, code: bytes) -> int:
        refuse_if(b.address % 4 != 0, "it is not aligned")
        size, mnemonic, operands = decoded(self._decoder, code, b.address)
        # Bits 25 to 28 tell apart the instructions of SVE, of NEON and the others, which share mnemonics.
        group = code[3] >> 1 & 15
        refuse_if(group < 4 and mnemonic != "udf", "SVE and SME are not modelled")
        # These have no use for the register in bits 10 to 14, which should be ones. Capstone does not look.
        refuse_if(mnemonic in ("umulh", "smulh", "stxr", "stlxr") and code[1] & 0x7C != 0x7C)
        (NEON if group & 7 == 7 else GENERAL)[mnemonic](Instruction(b, mnemonic), *operands)
        return size

    def text(self, code: bytes, address: int) -> str:
        return described(self._decoder, code, address)

    def places(self, bits: Sequence[int]) -> list[Place]:
        return [(f"x{i}",) if i < 8 else 8 * (i - 8) for i in range(len(bits))]

    def link(self, b: Builder, address: int) -> None:
        b["x30"] = address

    def give_back(self, b: Builder, result: Bits) -> None:
        b["x0"] = result
        b.leave(Exit.RETURN, b["x30"])


# Each stands for an instruction that has the zero register in this place.
_ALIASES = {
    "cmp": ("subs", 0),
    "cmn": ("adds", 0),
    "tst": ("ands", 0),
    "neg": ("sub", 1),
    "negs": ("subs", 1),
    "ngc": ("sbc", 1),
    "ngcs": ("sbcs", 1),
    "mvn": ("orn", 1),
    "mul": ("madd", 3),
    "mneg": ("msub", 3),
    "umull": ("umaddl", 3),
    "smull": ("smaddl", 3),
    "umnegl": ("umsubl", 3),
    "smnegl": ("smsubl", 3),
    "bfc": ("bfi", 1),
}


@GENERAL.of(*_ALIASES)
def _alias(x: Instruction, *operands: str) -> None:
    name, place = _ALIASES[x.mnemonic]
    zero = "xzr" if x.bits(operands[0]) == 64 else "wzr"
    GENERAL[name](Instruction(x.b, name), *operands[:place], zero, *operands[place:])


@GENERAL.of("add adds adc adcs sub subs sbc sbcs")
def _sum(x: Instruction, to: str, first: str, *second: str) -> None:
    a, b = x[first], x.operand(x.bits(to), *second)
    if x.mnemonic in ("add", "sub"):
        x[to] = a + b if x.mnemonic == "add" else a - b
        return
    x[to], flags = sum_and_flags(x.mnemonic[:3], a, b, x.b["C"])
    if x.mnemonic.endswith("s"):
        x.set_flags(flags)


@GENERAL.of("ccmp ccmn")
def _compare_if(x: Instruction, first: str, second: str, otherwise: str, condition: str) -> None:
    name, bit = "sub" if x.mnemonic == "ccmp" else "add", holds(x.b, condition)
    _, flags = sum_and_flags(name, x[first], x.operand(x.bits(first), second), x.b["C"])
    x.set_flags([bit.select(flag, number(otherwise) >> 3 - i & 1) for i, flag in enumerate(flags)])


_LOGIC = LOGIC | {"eon": lambda a, b: ~(a ^ b)}


@GENERAL.of(*_LOGIC, "ands bics")
def _logic(x: Instruction, to: str, first: str, *second: str) -> None:
    x[to] = value = _LOGIC[x.mnemonic[:3]](x[first], x.operand(x.bits(to), *second))
    if x.mnemonic.endswith("s"):
        x.set_flags((value[-1], value.equals(0), 0, 0))


@GENERAL.of("mov movz movn adr adrp")
def _move(x: Instruction, to: str, *source: str) -> None:
    value = x.operand(x.bits(to), *source)
    x[to] = ~value if x.mnemonic == "movn" else value


@GENERAL.of("movk")
def _move_part(x: Instruction, to: str, part: str, shift: str = "lsl #0") -> None:
    x[to] = inserted(x[to], x.operand(16, part), number(shift.removeprefix("lsl ")))


@GENERAL.of("lsl lsr asr ror")
def _shift(x: Instruction, to: str, source: str, count: str) -> None:
    a, kind = x[source], x.mnemonic
    x[to] = shifted(a, kind, number(count)) if count[0] == "#" else shifted_by(a, kind, x[count][:8] & a.bits - 1)


@GENERAL.of("extr")
def _shift_pair(x: Instruction, to: str, high: str, low: str, count: str) -> None:
    start = number(count)
    x[to] = joined(x[low][start:], x[high][:start]) if start else x[low]


@GENERAL.of("uxtb uxth sxtb sxth sxtw")
def _extend(x: Instruction, to: str, source: str) -> None:
    x[to] = x.operand(x.bits(to), source, x.mnemonic)


@GENERAL.of("ubfx sbfx bfxil")
def _take_field(x: Instruction, to: str, source: str, low: str, width: str) -> None:
    field = x[source][number(low) :][: number(width)]
    x[to] = inserted(x[to], field, 0) if x.mnemonic == "bfxil" else extended(field, x.bits(to), x.mnemonic == "sbfx")


@GENERAL.of("ubfiz sbfiz bfi")
def _put_field(x: Instruction, to: str, source: str, low: str, width: str) -> None:
    field, bits = x[source][: number(width)], x.bits(to)
    if x.mnemonic == "bfi":
        x[to] = inserted(x[to], field, number(low))
    else:
        x[to] = inserted(x.b.constant(0, bits), extended(field, bits - number(low), x.mnemonic == "sbfiz"), number(low))


_UNARY: dict[str, Callable[[Bits], Bits]] = {
    "clz": lambda a: a.counted(Op.LEADING_ZEROS),
    "rbit": lambda a: reversed_within(a, 1, a.bits),
    "rev": lambda a: reversed_within(a, 8, a.bits),
    "rev16": lambda a: reversed_within(a, 8, 16),
    "rev32": lambda a: reversed_within(a, 8, 32),
}


@GENERAL.of(*_UNARY)
def _unary(x: Instruction, to: str, source: str) -> None:
    x[to] = _UNARY[x.mnemonic](x[source])


@GENERAL.of("madd msub umaddl umsubl smaddl smsubl")
def _multiply(x: Instruction, to: str, first: str, second: str, base: str) -> None:
    a, b = (extended(x[each], x.bits(to), x.mnemonic[0] == "s") for each in (first, second))
    x[to] = a * b + x[base] if "add" in x.mnemonic else x[base] - a * b


@GENERAL.of("umulh smulh")
def _multiply_high(x: Instruction, to: str, *factors: str) -> None:
    a, b = (extended(x[each], 128, x.mnemonic == "smulh") for each in factors)
    x[to] = (a * b)[64:]


@GENERAL.of("udiv sdiv")
def _divide(x: Instruction, to: str, first: str, second: str) -> None:
    x.b.effect(Op.TIMED, 0, x[first], x[second])
    x[to] = quotient(x[first], x[second], x.mnemonic == "sdiv")


_CHANGES: dict[str, Callable[[Bits], Bits]] = {
    "el": lambda a: a,
    "inc": lambda a: a + 1,
    "inv": lambda a: ~a,
    "neg": lambda a: -a,
}


@GENERAL.of("csel csinc csinv csneg")
def _select(x: Instruction, to: str, first: str, second: str, condition: str) -> None:
    x[to] = holds(x.b, condition).select(x[first], _CHANGES[x.mnemonic[2:]](x[second]))


@GENERAL.of("cinc cinv cneg")
def _change_if(x: Instruction, to: str, source: str, condition: str) -> None:
    x[to] = holds(x.b, condition).select(_CHANGES[x.mnemonic[1:]](x[source]), x[source])


@GENERAL.of("cset csetm")
def _set_if(x: Instruction, to: str, condition: str) -> None:
    x[to] = extended(holds(x.b, condition), x.bits(to), x.mnemonic == "csetm")


@GENERAL.of("mrs")
def _read_flags(x: Instruction, to: str, source: str) -> None:
    refuse_if(source != "nzcv", "of the system registers, only the flags are modelled")
    x[to] = inserted(x.b.constant(0, 64), joined(*(x.b[each] for each in FLAGS[::-1])), 28)


@GENERAL.of("msr")
def _write_flags(x: Instruction, to: str, source: str = "") -> None:
    refuse_if(to != "nzcv", "of the system registers, only the flags are modelled")
    x.set_flags(x[source][28:32].split(1)[::-1])


@GENERAL.of("ldr ldur ldar ldxr ldaxr")
def _load(x: Instruction, to: str, place: str, step: str = "") -> None:
    x.put(to, x.load(x.address(place, step, [to]), x.bits(to)))


@GENERAL.of("ldrb ldrh ldrsb ldrsh ldrsw ldurb ldurh ldursb ldursh ldursw ldarb")
def _load_part(x: Instruction, to: str, place: str, step: str = "") -> None:
    value = x.b.load(x.address(place, step, [to]), SIZES[x.mnemonic[-1]])
    x[to] = extended(value, x.bits(to), x.mnemonic[-2] == "s")


@GENERAL.of("ldp ldpsw")
def _load_pair(x: Instruction, first: str, second: str, place: str, step: str = "") -> None:
    refuse_if(first == second)
    address, has_sign = x.address(place, step, [first, second]), x.mnemonic == "ldpsw"
    bits = 32 if has_sign else x.bits(first)
    for to, offset in ((first, 0), (second, bits // 8)):
        x.put(to, [each.sign_extended(64) if has_sign else each for each in x.load(address + offset, bits)])


@GENERAL.of("str stur stlr")
def _store(x: Instruction, source: str, place: str, step: str = "") -> None:
    x.store(x.address(place, step, [source]), x.halves(source))


@GENERAL.of("strb strh sturb sturh stlrb")
def _store_part(x: Instruction, source: str, place: str, step: str = "") -> None:
    x.b.store(x.address(place, step, [source]), x[source][: SIZES[x.mnemonic[-1]]])


@GENERAL.of("stp")
def _store_pair(x: Instruction, first: str, second: str, place: str, step: str = "") -> None:
    x.store(x.address(place, step, [first, second]), x.halves(first) + x.halves(second))


@GENERAL.of("stxr stlxr")
def _store_exclusive(x: Instruction, status: str, source: str, place: str) -> None:
    refuse_if(status[1:] in (source[1:], place[2:-1]))
    has_failed = x.b.effect(Op.ENVIRONMENT, 1)
    x.b.store(x.address(place), x[source], when=~has_failed)
    x[status] = has_failed.resized(32)


@GENERAL.of("casal")
def _compare_and_swap(x: Instruction, expected: str, source: str, place: str) -> None:
    old = x.b.load(x.address(place), x.bits(source))
    x.b.store(x.address(place), x[source], when=old.equals(x[expected]))
    x[expected] = old


@GENERAL.of("ldaddal")
def _add_to_memory(x: Instruction, source: str, to: str, place: str) -> None:
    old = x.b.load(x.address(place), x.bits(source))
    x.b.store(x.address(place), old + x[source])
    x[to] = old


@GENERAL.of("prfm prfum")
def _prefetch(x: Instruction, *operands: str) -> None:
    """Capstone leaves out a kind of prefetch that has no name."""
    x.b.effect(Op.TIMED, 0, x.address(operands[-1]))


@GENERAL.of("nop bti isb dmb paciasp autiasp pacibsp autibsp")
def _nothing(*_: object) -> None:
    """A return address is signed and checked only on some CPUs, and the two together leave it as it was."""


@GENERAL.of("b br")
def _jump(x: Instruction, target: str) -> None:
    x.b.leave(Exit.JUMP, x.operand(64, target))


@GENERAL.of(*(f"b.{each}" for each in CONDITIONS))
def _jump_if(x: Instruction, target: str) -> None:
    x.b.leave(Exit.JUMP, x.operand(64, target), holds(x.b, x.mnemonic[2:]))


@GENERAL.of("cbz cbnz tbz tbnz")
def _jump_on_zero(x: Instruction, source: str, *rest: str) -> None:
    is_zero = x[source].equals(0) if x.mnemonic[0] == "c" else ~x[source][number(rest[0])]
    x.b.leave(Exit.JUMP, x.operand(64, rest[-1]), ~is_zero if "n" in x.mnemonic else is_zero)


@GENERAL.of("bl blr")
def _call(x: Instruction, target: str) -> None:
    x.b.leave(Exit.CALL, x.operand(64, target))
    x.b["x30"] = x.b.address + 4


@GENERAL.of("ret")
def _return(x: Instruction, target: str = "x30") -> None:
    x.b.leave(Exit.RETURN, x[target])


@GENERAL.of("brk udf")
def _trap(x: Instruction, _: str) -> None:
    x.b.leave(Exit.STOP, x.b.constant(0, 64))
