"""The arithmetic, logic and shifts of x86-64's general registers, as Intel's manual has them. This file is trusted."""

from collections.abc import Callable

from curvesmith_verify.linked.blocks import Bits, Exit, joined
from curvesmith_verify.linked.cpus.arithmetic import Handlers, wide_carry
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.cpus.x86_operands import Instruction, Kind, Operand, general, parse_operand
from curvesmith_verify.linked.operations import Op

INTEGERS = Handlers()

_LOGIC = {"and": Op.AND, "test": Op.AND, "or": Op.OR, "xor": Op.XOR}
_SHIFTS = {"shl": Op.SHL, "shr": Op.SHR, "sar": Op.SAR}
_BIT_CHANGES = {"bts": Op.OR, "btr": Op.AND, "btc": Op.XOR}
_LOWEST_BIT: dict[str, Callable[[Bits], tuple[Bits, Bits]]] = {  # the result, and CF
    "blsi": lambda a: (a & -a, ~a.equals(0)),
    "blsr": lambda a: (a & a - 1, a.equals(0)),
    "blsmsk": lambda a: (a ^ a - 1, a.equals(0)),
}


def _sum(a: Bits, b: Bits, carry: Bits | None = None) -> tuple[Bits, Bits]:
    partial = a + b
    total = partial if carry is None else partial + carry.resized(a.bits)
    if a.builder.widens_carries:
        return total, wide_carry(Op.ADD, a, b, carry)
    return total, partial.is_below(a) if carry is None else partial.is_below(a) | total.is_below(partial)


def add(x: Instruction, a: Bits, b: Bits, carry: Bits | None = None) -> Bits:
    result, carry = _sum(a, b, carry)
    x.set_flags(cf=carry, zf=result.equals(0), sf=result[-1], of=((a ^ result) & (b ^ result))[-1])
    return result


def subtract(x: Instruction, a: Bits, b: Bits, borrow: Bits | None = None) -> Bits:
    result, is_below, is_zero = a - b, a.is_below(b), a.equals(b)
    if borrow is not None:
        result = result - borrow.resized(a.bits)
        is_below = wide_carry(Op.SUB, a, b, borrow) if x.b.widens_carries else is_zero.select(borrow, is_below)
        is_zero = result.equals(0)
    x.set_flags(cf=is_below, zf=is_zero, sf=result[-1], of=((a ^ b) & (a ^ result))[-1])
    return result


def _logical(x: Instruction, result: Bits, carry: Bits | int = 0) -> Bits:
    x.set_flags(cf=carry, zf=result.equals(0), sf=result[-1], of=0)
    return result


@INTEGERS.of("add adc sub sbb cmp")
def _add_or_subtract(x: Instruction) -> None:
    a, b = x.values(2)
    carry = x.b["cf"] if x.mnemonic in ("adc", "sbb") else None
    result = (add if x.mnemonic in ("add", "adc") else subtract)(x, a, b, carry)
    if x.mnemonic != "cmp":
        x.give(result)


@INTEGERS.of("adcx adox")
def _add_with_one_flag(x: Instruction) -> None:
    (a, b), flag = x.values(2), "cf" if x.mnemonic == "adcx" else "of"
    result, x.b[flag] = _sum(a, b, x.b[flag])
    x.give(result)


@INTEGERS.of("inc dec")
def _step(x: Instruction) -> None:
    carry = x.b["cf"]
    x.give((add if x.mnemonic == "inc" else subtract)(x, x.read(x.operands[0]), x.b.constant(1, x.bits)))
    x.b["cf"] = carry


@INTEGERS.of("neg")
def _negate(x: Instruction) -> None:
    x.give(subtract(x, x.b.constant(0, x.bits), x.read(x.operands[0])))


@INTEGERS.of("not")
def _invert(x: Instruction) -> None:
    x.give(~x.read(x.operands[0]))


@INTEGERS.of(*_LOGIC)
def _logic(x: Instruction) -> None:
    a, b = x.values(2)
    result = _logical(x, a.apply(_LOGIC[x.mnemonic], b))
    if x.mnemonic != "test":
        x.give(result)


@INTEGERS.of("andn")
def _and_not(x: Instruction) -> None:
    a, b = x.values(2)
    x.give(_logical(x, ~a & b))


@INTEGERS.of(*_LOWEST_BIT)
def _lowest_bit(x: Instruction) -> None:
    x.give(_logical(x, *_LOWEST_BIT[x.mnemonic](x.read(x.operands[1]))))


def _low_bits(a: Bits, count: Bits) -> Bits:
    return a & ~(a.builder.constant(-1, a.bits) << count)


@INTEGERS.of("bzhi")
def _clear_high_bits(x: Instruction) -> None:
    a, count = x.values(2)
    x.give(_logical(x, _low_bits(a, count[:8]), ~count[:8].is_below(a.bits)))


@INTEGERS.of("bextr")
def _extract_bits(x: Instruction) -> None:
    a, field = x.values(2)
    x.give(_logical(x, _low_bits(a >> field[:8], field[8:16])))
    x.set_flags(sf=None)


def _pair(bits: int) -> tuple[Operand, Operand]:
    """Where a product or a dividend is."""
    return general("rax", bits), parse_operand("ah") if bits == 8 else general("rdx", bits)


def _product(a: Bits, b: Bits, is_signed: bool) -> list[Bits]:
    widened = Bits.sign_extended if is_signed else Bits.resized
    return (widened(a, 2 * a.bits) * widened(b, 2 * a.bits)).split(a.bits)


@INTEGERS.of("mul imul")
def _multiply(x: Instruction) -> None:
    is_signed, is_whole = x.mnemonic == "imul", len(x.operands) == 1
    a, b = (x.read(general("rax", x.bits)), x.read(x.operands[0])) if is_whole else x.values(2)
    low, high = _product(a, b, is_signed)
    if is_whole:
        for operand, half in zip(_pair(x.bits), (low, high), strict=True):
            x.write(operand, half)
    else:
        x.give(a * b)
    overflows = ~high.equals(low[-1].sign_extended(x.bits) if is_signed else 0)
    x.set_flags(cf=overflows, zf=None, sf=None, of=overflows)


@INTEGERS.of("mulx")
def _multiply_without_flags(x: Instruction) -> None:
    low, high = _product(x.read(general("rdx", x.bits)), x.read(x.operands[2]), is_signed=False)
    x.write(x.operands[1], low)
    x.give(high)


@INTEGERS.of("div idiv")
def _divide(x: Instruction) -> None:
    bits, places, divisor = x.bits, _pair(x.bits), x.read(x.operands[0])
    low, high = map(x.read, places)
    x.b.effect(Op.TIMED, 0, low, high, divisor)
    if x.mnemonic == "div":
        dividend = low if high.constant == 0 else joined(low, high)
        quotient, fits = dividend.apply(Op.DIVIDE, divisor.resized(dividend.bits))[:bits], high.is_below(divisor)
    else:
        a, b = joined(low, high), divisor.sign_extended(2 * bits)
        size = a[-1].select(-a, a).apply(Op.DIVIDE, b[-1].select(-b, b))
        whole = (a[-1] ^ b[-1]).select(-size, size)
        quotient = whole[:bits]
        fits = ~divisor.equals(0) & whole.equals(quotient.sign_extended(2 * bits))
    x.write(places[0], quotient)
    x.write(places[1], low - quotient * divisor)
    x.set_flags(cf=None, zf=None, sf=None, of=None)
    x.b.leave(Exit.STOP, x.b.constant(0, 64), ~fits)


def shifted(a: Bits, op: Op, count: Bits) -> Bits:
    """Whole bytes are moved as they are."""
    known = count.constant
    if not known or known % 8 or known >= a.bits:
        return a.apply(op, count)
    if op is Op.SHL:
        return joined(a.builder.constant(0, known), a[:-known])
    return a[known:].resized(a.bits) if op is Op.SHR else a[known:].sign_extended(a.bits)


def funnel(low: Bits, high: Bits, count: Bits, is_left: bool) -> Bits:
    """The high word of the pair shifted left, or the low word of it shifted right, by less than a word."""
    if (known := count.constant) is None:
        return (joined(low, high) << count)[low.bits :] if is_left else (joined(low, high) >> count)[: low.bits]
    if not known:
        return high if is_left else low
    start = low.bits - known if is_left else known
    return joined(low[start:], high[:start])


def _count(x: Instruction) -> Bits:
    return x.read(x.operands[-1])[:8] & (63 if x.bits == 64 else 31)


def _finish_shift(x: Instruction, result: Bits, count: Bits, overflow: Bits, **flags: Bits) -> None:
    """A count of 0 changes no flag, and only one of 1 defines OF."""
    flags["of"], is_idle = count.equals(1).select(overflow, x.undefined()), count.equals(0)
    x.set_flags(**{name: is_idle.select(x.b[name], value) for name, value in flags.items()})
    x.give(result)


def _last_out(a: Bits, op: Op, count: Bits) -> Bits:
    return a.apply(op, count - 1)[-1 if op is Op.SHL else 0]


@INTEGERS.of(*_SHIFTS)
def _shift(x: Instruction) -> None:
    op, a, count = _SHIFTS[x.mnemonic], x.read(x.operands[0]), _count(x)
    result, carry = shifted(a, op, count), _last_out(a, op, count)
    if x.bits < 32 and op is not Op.SAR:
        carry = count.is_below(x.bits).select(carry, x.undefined())
    _finish_shift(x, result, count, a[-1] ^ result[-1], cf=carry, zf=result.equals(0), sf=result[-1])


@INTEGERS.of("shld shrd")
def _shift_pair(x: Instruction) -> None:
    if x.bits < 32:  # where the count may exceed the width
        raise NotModelledError
    a, b, count, is_left = x.read(x.operands[0]), x.read(x.operands[1]), _count(x), x.mnemonic == "shld"
    result = funnel(b, a, count, is_left) if is_left else funnel(a, b, count, is_left)
    carry = _last_out(a, Op.SHL if is_left else Op.SHR, count)
    _finish_shift(x, result, count, a[-1] ^ result[-1], cf=carry, zf=result.equals(0), sf=result[-1])


@INTEGERS.of("rol ror")
def _rotate(x: Instruction) -> None:
    a, count, is_left = x.read(x.operands[0]), _count(x), x.mnemonic == "rol"
    result = funnel(a, a, count & x.bits - 1, is_left)
    _finish_shift(x, result, count, a[-1] ^ result[-1], cf=result[0 if is_left else -1])


@INTEGERS.of("shlx shrx sarx rorx")
def _shift_without_flags(x: Instruction) -> None:
    a, count = x.read(x.operands[1]), _count(x)
    x.give(funnel(a, a, count, False) if x.mnemonic == "rorx" else shifted(a, _SHIFTS[x.mnemonic[:3]], count))


@INTEGERS.of("bt", *_BIT_CHANGES)
def _test_bit(x: Instruction) -> None:
    if [each.kind for each in x.operands] == [Kind.MEMORY, Kind.REGISTER]:  # which reaches beyond its operand
        raise NotModelledError
    a, place = x.values(2)
    place &= x.bits - 1
    x.set_flags(cf=(a >> place)[0], sf=None, of=None)
    if op := _BIT_CHANGES.get(x.mnemonic):
        bit = x.b.constant(1, x.bits) << place
        x.give(a.apply(op, ~bit if op is Op.AND else bit))


def _trailing_zeros(a: Bits) -> Bits:
    return (~a & a - 1).counted(Op.POPULATION)


@INTEGERS.of("bsf bsr")
def _scan(x: Instruction) -> None:
    a, name = x.read(x.operands[1]), x.operands[0].name
    x.b.effect(Op.TIMED, 0, a)  # Some processors look at one bit after another.
    x.give(_trailing_zeros(a) if x.mnemonic == "bsf" else a.counted(Op.LEADING_ZEROS) ^ x.bits - 1)
    x.b[name] = a.equals(0).select(x.undefined(64), x.b[name])
    x.set_flags(cf=None, zf=a.equals(0), sf=None, of=None)


@INTEGERS.of("tzcnt lzcnt")
def _count_zeros(x: Instruction) -> None:
    """On a processor that has them. An older one runs the same bytes as bsf and bsr."""
    a = x.read(x.operands[1])
    result = _trailing_zeros(a) if x.mnemonic == "tzcnt" else a.counted(Op.LEADING_ZEROS)
    x.give(result)
    x.set_flags(cf=a.equals(0), zf=result.equals(0), sf=None, of=None)


@INTEGERS.of("popcnt")
def _count_ones(x: Instruction) -> None:
    x.give(_logical(x, x.read(x.operands[1]).counted(Op.POPULATION)))
