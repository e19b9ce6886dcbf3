"""What the instructions of an ATmega1281 do, while no interrupt comes. This file is trusted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar

from curvesmith_verify.linked.blocks import FLASH, Bits, Builder, Exit, joined
from curvesmith_verify.linked.cpus.arithmetic import Handlers, Sum, added, extended, inserted, refuse_if, subtracted
from curvesmith_verify.linked.cpus.avr_decoder import Instruction, Operand, decoded
from curvesmith_verify.linked.cpus.cpu import Cpu, NotModelledError, Place

AVR = Handlers()
_FLAGS = "CZNVSHTI"  # as SREG has them
_POINTERS = {"X": "r26", "Y": "r28", "Z": "r30"}
_PORTS = {0x3B: ("rampz", 0), 0x3D: ("sp", 0), 0x3E: ("sp", 8)}  # each with the lowest of its bits
_SREG, _RAM = 0x3F, 0x200
_CODE_BITS = 17
_SKIPPED_STEPS = ("inc", "dec", "com")  # each of one word and one cycle
_STARTS = {"add": "+", "sub": "-", "subi": "-", "cp": "-", "cpi": "-"}
_CONTINUATIONS = {"adc": "+", "sbc": "-", "sbci": "-", "cpc": "-"}


class Avr(Cpu):
    name = "AVR"
    machine = "EM_AVR"
    pointer_bits = 16
    registers: ClassVar[Mapping[str, int]] = (
        {f"r{i}": 8 for i in range(32)} | {"sp": 16, "rampz": 8} | dict.fromkeys(_FLAGS, 1)
    )
    stack_pointer = "sp"
    stack_alignment = 1
    result_register = "r24"
    long_result_registers = "r22", "r18"
    kept_registers = frozenset(("sp", "I", *(f"r{i}" for i in (*range(1, 18), 28, 29))))
    fixed_registers = MappingProxyType({"r1": 0})

    def lift(self, b: Builder, code: bytes) -> int:
        first = decoded(code)
        if first.mnemonic in _STARTS and (size := _lift_wide_sum(b, first, code[2:])):
            return size
        if first.mnemonic in ("sbrs", "sbrc") and (size := _lift_skipped_step(b, first, code[2:])):
            return size
        AVR[first.mnemonic](Context(b, first.mnemonic, first.pointer, code[first.size :]), *first.operands)
        return first.size

    def text(self, code: bytes, address: int) -> str:
        try:
            mnemonic, operands, pointer, _ = decoded(code)
        except NotModelledError:
            return code[:2].hex(" ")
        return f"{mnemonic} {', '.join(str(each) for each in (*operands, pointer) if each != '')}".strip()

    def places(self, bits: Sequence[int]) -> list[Place]:
        """From r25 down to r8, each at an even register. The stack pointer is below the return address."""
        places: list[Place] = []
        register, offset = 26, 3
        for size in (each // 8 for each in bits):
            register -= size + size % 2
            places.append(tuple(f"r{register + i}" for i in range(size)) if register >= 8 else offset)
            offset += size * (register < 8)
        return places

    def link(self, b: Builder, address: int) -> None:
        _push_address(b, address)

    def give_back(self, b: Builder, result: Bits) -> None:
        _set_pair(b, "r24", result)
        _return_from(b)


@dataclass
class Context:
    b: Builder
    mnemonic: str
    pointer: str
    following: bytes


def _byte(b: Builder, operand: Operand) -> Bits:
    return b.constant(operand, 8) if isinstance(operand, int) else b[operand]


def _above(low: str) -> str:
    return f"r{int(low[1:]) + 1}"


def _pair(b: Builder, low: str) -> Bits:
    return joined(b[low], b[_above(low)])


def _set_pair(b: Builder, low: str, value: Bits) -> None:
    b[low], b[_above(low)] = value.split(8)


def _set_flags(b: Builder, value: Bits, is_zero: Bits, overflow: Bits) -> None:
    b["Z"], b["N"], b["V"], b["S"] = is_zero, value[-1], overflow, value[-1] ^ overflow


def _set_flags_of_sum(b: Builder, first: Bits, second: Bits, total: Sum) -> None:
    _set_flags(b, total.value, total.is_zero, total.overflow)
    b["C"], b["H"] = total.carry, first[-4] ^ second[-4] ^ total.value[-4]


def _is_comparison(mnemonic: str) -> bool:
    return mnemonic.startswith("cp")


@AVR.of(*_STARTS, *_CONTINUATIONS)
def _sum(x: Context, to: str, source: Operand) -> None:
    b, is_addition = x.b, (_STARTS | _CONTINUATIONS)[x.mnemonic] == "+"
    first, second, carry = b[to], _byte(b, source), b["C"] if x.mnemonic in _CONTINUATIONS else None
    total = (added if is_addition else subtracted)(first, second, carry)
    if carry is not None and not is_addition:
        total = total._replace(is_zero=total.is_zero & b["Z"])
    _set_flags_of_sum(b, first, second, total)
    if not _is_comparison(x.mnemonic):
        b[to] = total.value


def _lift_wide_sum(b: Builder, low: Instruction, code: bytes) -> int:
    """Two bytes of a sum as one, so that a pointer stays whole. Returns their size, or 0 if they are not such."""
    try:
        between = [each for each in [decoded(code)] if each.mnemonic == "ldi"]
        high = decoded(code[2 * len(between) :])
    except NotModelledError:
        return 0
    sign, written = _STARTS[low.mnemonic], None if _is_comparison(low.mnemonic) else low.operands[0]
    if _CONTINUATIONS.get(high.mnemonic) != sign or any(written in each.operands for each in (*between, high)):
        return 0
    # Alone, the difference of a register and itself is free of its value.
    if sign == "-" and any(each.operands[0] == each.operands[1] for each in (low, high)):
        return 0
    lows = [_byte(b, each) for each in low.operands]
    for each in between:
        b[str(each.operands[0])] = _byte(b, each.operands[1])
    first, second = map(joined, lows, (_byte(b, each) for each in high.operands))
    total = added(first, second) if sign == "+" else subtracted(first, second)
    # adc, unlike sbc, forgets whether the lower byte was 0.
    _set_flags_of_sum(b, first, second, total._replace(is_zero=total.value[8:].equals(0)) if sign == "+" else total)
    for each, value in zip((low, high), total.value.split(8), strict=True):
        if not _is_comparison(each.mnemonic):
            b[str(each.operands[0])] = value
    return 4 + 2 * len(between)


@AVR.of("adiw sbiw")
def _add_to_pair(x: Context, to: str, number: int) -> None:
    total = (added if x.mnemonic == "adiw" else subtracted)(_pair(x.b, to), x.b.constant(number, 16))
    _set_pair(x.b, to, total.value)
    _set_flags(x.b, total.value, total.is_zero, total.overflow)
    x.b["C"] = total.carry


@AVR.of("inc dec")
def _count(x: Context, to: str) -> None:
    total = (added if x.mnemonic == "inc" else subtracted)(x.b[to], x.b.constant(1, 8))
    _set_flags(x.b, total.value, total.is_zero, total.overflow)
    x.b[to] = total.value


@AVR.of("neg")
def _negate(x: Context, to: str) -> None:
    zero = x.b.constant(0, 8)
    total = subtracted(zero, x.b[to])
    _set_flags_of_sum(x.b, zero, x.b[to], total)
    x.b[to] = total.value


_LOGIC: dict[str, Callable[[Bits, Bits], Bits]] = {"and": Bits.__and__, "or": Bits.__or__, "eor": Bits.__xor__}


@AVR.of("and andi or ori eor")
def _logic(x: Context, to: str, source: Operand) -> None:
    x.b[to] = value = _LOGIC[x.mnemonic.removesuffix("i")](x.b[to], _byte(x.b, source))
    _set_flags(x.b, value, value.equals(0), x.b.constant(0, 1))


@AVR.of("com")
def _invert(x: Context, to: str) -> None:
    x.b[to] = value = ~x.b[to]
    _set_flags(x.b, value, value.equals(0), x.b.constant(0, 1))
    x.b["C"] = 1


@AVR.of("lsr asr ror")
def _shift_right(x: Context, to: str) -> None:
    b, old = x.b, x.b[to]
    b[to] = value = joined(old[1:], {"lsr": b.constant(0, 1), "asr": old[7], "ror": b["C"]}[x.mnemonic])
    _set_flags(b, value, value.equals(0), value[7] ^ old[0])
    b["C"] = old[0]


@AVR.of("swap")
def _swap(x: Context, to: str) -> None:
    x.b[to] = joined(x.b[to][4:], x.b[to][:4])


@AVR.of("mul muls mulsu")
def _multiply(x: Context, first: str, second: str) -> None:
    product = extended(x.b[first], 16, x.mnemonic != "mul") * extended(x.b[second], 16, x.mnemonic == "muls")
    _set_pair(x.b, "r0", product)
    x.b["C"], x.b["Z"] = product[15], product.equals(0)


@AVR.of("mov ldi")
def _move(x: Context, to: str, source: Operand) -> None:
    x.b[to] = _byte(x.b, source)


@AVR.of("movw")
def _move_pair(x: Context, to: str, source: str) -> None:
    x.b[to], x.b[_above(to)] = x.b[source], x.b[_above(source)]


@AVR.of("bset bclr")
def _set_flag(x: Context, flag: int) -> None:
    x.b[_FLAGS[flag]] = x.mnemonic == "bset"


@AVR.of("bst")
def _take_bit(x: Context, source: str, bit: int) -> None:
    x.b["T"] = x.b[source][bit]


@AVR.of("bld")
def _put_bit(x: Context, to: str, bit: int) -> None:
    x.b[to] = inserted(x.b[to], x.b["T"], bit)


def _port(number: int) -> tuple[str, int]:
    refuse_if(number not in _PORTS, "of the ports, only SREG, the stack pointer and RAMPZ are modelled")
    return _PORTS[number]


@AVR.of("in")
def _read_port(x: Context, to: str, port: int) -> None:
    if port == _SREG:
        x.b[to] = joined(*(x.b[each] for each in _FLAGS))
    else:
        name, low = _port(port)
        x.b[to] = x.b[name][low : low + 8]


@AVR.of("out")
def _write_port(x: Context, source: str, port: int) -> None:
    if port == _SREG:
        for flag, value in zip(_FLAGS, x.b[source].split(1), strict=True):
            x.b[flag] = value
    else:
        name, low = _port(port)
        x.b[name] = inserted(x.b[name], x.b[source], low)


def _address(x: Context, moved: str, offset: int = 0) -> Bits:
    """Also steps the pointer. An instruction that has none has the address itself."""
    if not x.pointer:
        refuse_if(offset < _RAM, "that is the address of a register or a port")
        return x.b.constant(offset, 16)
    low = _POINTERS[x.pointer.strip("+-")]
    address = _pair(x.b, low) - 1 if x.pointer[0] == "-" else _pair(x.b, low) + offset
    if len(x.pointer) > 1:
        refuse_if(moved in (low, _above(low)))
        _set_pair(x.b, low, address + 1 if x.pointer[1] == "+" else address)
    return address


@AVR.of("ld ldd lds")
def _load(x: Context, to: str, offset: int = 0) -> None:
    x.b[to] = x.b.load(_address(x, to, offset), 8)


@AVR.of("st std sts")
def _store(x: Context, source: str, offset: int = 0) -> None:
    x.b.store(_address(x, source, offset), x.b[source])


@AVR.of("lpm")
def _load_from_flash(x: Context, to: str = "r0") -> None:
    x.b[to] = x.b.load(_address(x, to), 8, memory=FLASH)


@AVR.of("elpm")
def _load_from_far_flash(x: Context, to: str) -> None:
    address = joined(_address(x, to), x.b["rampz"])
    if x.pointer == "Z+":
        x.b["rampz"] = (address + 1)[16:]
    x.b[to] = x.b.load(address, 8, memory=FLASH)


def _push_byte(b: Builder, value: Bits) -> None:
    b.store(b["sp"], value)
    b["sp"] -= 1


def _pop_byte(b: Builder) -> Bits:
    b["sp"] += 1
    return b.load(b["sp"], 8)


@AVR.of("push")
def _push(x: Context, source: str) -> None:
    _push_byte(x.b, x.b[source])


@AVR.of("pop")
def _pop(x: Context, to: str) -> None:
    x.b[to] = _pop_byte(x.b)


def _push_address(b: Builder, address: int) -> None:
    for each in b.constant(address // 2, 16).split(8):
        _push_byte(b, each)


def _in_bytes(words: Bits) -> Bits:
    return joined(words.builder.constant(0, 1), words)


def _return_from(b: Builder) -> None:
    high, low = _pop_byte(b), _pop_byte(b)
    b.leave(Exit.RETURN, _in_bytes(joined(low, high)))


@AVR.of("ret")
def _return(x: Context) -> None:
    _return_from(x.b)


def _relative(b: Builder, offset: int) -> Bits:
    return b.constant(b.address + 2 + offset, _CODE_BITS)


def _target(x: Context, number: int) -> Bits:
    if x.mnemonic[0] == "r":
        return _relative(x.b, number)
    return _in_bytes(_pair(x.b, "r30") if x.mnemonic[0] == "i" else x.b.constant(number, 16))


@AVR.of("jmp rjmp ijmp")
def _jump(x: Context, number: int = 0) -> None:
    x.b.leave(Exit.JUMP, _target(x, number))


@AVR.of("call rcall icall")
def _call(x: Context, number: int = 0) -> None:
    """`rcall .+0` only makes room on the stack."""
    _push_address(x.b, x.b.address + (4 if x.mnemonic == "call" else 2))
    if (x.mnemonic, number) != ("rcall", 0):
        x.b.leave(Exit.CALL, _target(x, number))


@AVR.of("brbs brbc")
def _jump_on_flag(x: Context, offset: int, flag: int) -> None:
    x.b.leave(Exit.JUMP, _relative(x.b, offset), x.b[_FLAGS[flag]] ^ (x.mnemonic == "brbc"))


@AVR.of("sbrs sbrc")
def _skip_on_bit(x: Context, source: str, bit: int) -> None:
    x.b.leave(Exit.JUMP, _relative(x.b, decoded(x.following).size), _skips(x.b, x.mnemonic, source, bit))


def _skips(b: Builder, mnemonic: str, source: str, bit: int) -> Bits:
    return b[source][bit] ^ (mnemonic == "sbrc")


def _lift_skipped_step(b: Builder, skip: Instruction, code: bytes) -> int:
    """GCC moves a top bit so. The pair takes two cycles whether or not it skips, and so it is no branch."""
    if (second := decoded(code)).mnemonic not in _SKIPPED_STEPS:
        return 0
    source, bit = skip.operands
    assert isinstance(source, str)
    assert isinstance(bit, int)
    skips, before = _skips(b, skip.mnemonic, source, bit), {x: b[x] for x in (str(second.operands[0]), *_FLAGS)}
    AVR[second.mnemonic](Context(b, second.mnemonic, second.pointer, b""), *second.operands)
    for name, old in before.items():
        b[name] = skips.select(old, b[name])
    return skip.size + second.size


@AVR.of("cpse")
def _skip_if_equal(x: Context, first: str, second: str) -> None:
    x.b.leave(Exit.JUMP, _relative(x.b, decoded(x.following).size), x.b[first].equals(x.b[second]))


@AVR.of("nop")
def _nothing(_: Context) -> None:
    pass
