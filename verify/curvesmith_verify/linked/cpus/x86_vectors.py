"""What SSE, AVX and AVX-512 compute, as Intel's manual has it. This file is trusted.

A mnemonic of SSE stands also for that of AVX, which has a v before it.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, and_, mul, or_, sub, xor

from curvesmith_verify.linked.blocks import Bits, joined
from curvesmith_verify.linked.cpus.arithmetic import Handlers
from curvesmith_verify.linked.cpus.x86_integers import funnel, shifted
from curvesmith_verify.linked.cpus.x86_operands import LANES, Instruction, Kind
from curvesmith_verify.linked.operations import Op

VECTORS = Handlers()

SIZES = {"b": 8, "w": 16, "d": 32, "q": 64}
_Binary = Callable[[Bits, Bits], Bits]


def _is_less(a: Bits, b: Bits) -> Bits:
    """With signs."""
    sign = 1 << a.bits - 1
    return (a ^ sign).is_below(b ^ sign)


def _sized(stem: str, letters: str, function: _Binary) -> dict[str, tuple[int, _Binary]]:
    return {stem + each: (SIZES[each], function) for each in letters}


def _logic(stem: str, function: _Binary) -> dict[str, tuple[int, _Binary]]:
    return dict.fromkeys((f"p{stem}", f"{stem}ps", f"{stem}pd", f"vp{stem}d", f"vp{stem}q"), (64, function))


_ELEMENTWISE: dict[str, tuple[int, _Binary]] = {
    **_logic("and", and_),
    **_logic("andn", lambda a, b: ~a & b),
    **_logic("or", or_),
    **_logic("xor", xor),
    **_sized("padd", "bwdq", add),
    **_sized("psub", "bwdq", sub),
    **_sized("paddus", "bw", lambda a, b: (~a).is_below(b).select(a.builder.constant(-1, a.bits), a + b)),
    **_sized("psubus", "bw", lambda a, b: b.is_below(a).select(a - b, 0)),
    **_sized("pminu", "bwd", lambda a, b: a.is_below(b).select(a, b)),
    **_sized("pmaxu", "bwd", lambda a, b: a.is_below(b).select(b, a)),
    **_sized("pmins", "bwd", lambda a, b: _is_less(a, b).select(a, b)),
    **_sized("pmaxs", "bwd", lambda a, b: _is_less(a, b).select(b, a)),
    **_sized("pmull", "wd", mul),
    **_sized("vpsllv", "dq", lambda a, b: a << b),
    **_sized("vpsrlv", "dq", lambda a, b: a >> b),
    **_sized("vpsrav", "dq", Bits.shifted_with_sign),
    "vpmullq": (64, mul),
    "pmuludq": (64, lambda a, b: a[:32].resized(64) * b[:32].resized(64)),
    "pmuldq": (64, lambda a, b: a[:32].sign_extended(64) * b[:32].sign_extended(64)),
}
_COMPARISONS = {
    **_sized("pcmpeq", "bwdq", Bits.equals),
    **_sized("pcmpgt", "bwdq", lambda a, b: _is_less(b, a)),
    **_sized("vpcmpneq", "dq", lambda a, b: ~a.equals(b)),
    **_sized("vptestm", "dq", lambda a, b: ~(a & b).equals(0)),
    **_sized("vptestnm", "dq", lambda a, b: (a & b).equals(0)),
}
_ON_MASKS = {
    **_sized("kand", "bwdq", and_),
    **_sized("kandn", "bwdq", lambda a, b: ~a & b),
    **_sized("kor", "bwdq", or_),
    **_sized("kxor", "bwdq", xor),
    **_sized("kxnor", "bwdq", lambda a, b: ~(a ^ b)),
}
_SHIFTS = {
    stem + each: (op, SIZES[each])
    for stem, op in (("psll", Op.SHL), ("psrl", Op.SHR), ("psra", Op.SAR))
    for each in "wdq"
}
_SIGN_MASKS = {"pmovmskb": 8, "movmskps": 32, "movmskpd": 64}


def stem_of(x: Instruction) -> str:
    return x.mnemonic.removeprefix("v")


@VECTORS.of(*_ELEMENTWISE)
def _elementwise(x: Instruction) -> None:
    bits, function = _ELEMENTWISE.get(x.mnemonic) or _ELEMENTWISE[stem_of(x)]
    x.give_vector([*map(function, *x.sources(2, bits, x.guards()))])


@VECTORS.of(*_COMPARISONS)
def _compare(x: Instruction) -> None:
    bits, function = _COMPARISONS.get(x.mnemonic) or _COMPARISONS[stem_of(x)]
    results = [*map(function, *x.sources(2, bits, x.guards()))]
    if x.operands[0].kind is Kind.VECTOR:
        x.give_vector([each.sign_extended(bits) for each in results])
    else:
        x.give_mask(results)


@VECTORS.of(*_SHIFTS.keys() - {"psraq"}, "vpsraq")
def _shift(x: Instruction) -> None:
    op, bits = _SHIFTS[stem_of(x)]
    last = x.operands[-1]
    count = x.b.constant(x.immediate, 8) if last.kind is Kind.IMMEDIATE else x.elements(last)[0]
    x.give_vector([shifted(each, op, count) for each in x.elements(x.operands[-2], bits, x.guards())])


@VECTORS.of("vprold vprolq vprord vprorq")
def _rotate(x: Instruction) -> None:
    bits = SIZES[x.mnemonic[-1]]
    count, is_left = x.b.constant(x.immediate % bits, 8), x.mnemonic.startswith("vprol")
    x.give_vector([funnel(each, each, count, is_left) for each in x.elements(x.operands[1], bits, x.guards())])


@VECTORS.of("vpmadd52luq vpmadd52huq")
def _multiply_and_add(x: Instruction) -> None:
    def term(a: Bits, b: Bits) -> Bits:
        product = a[:52].resized(128) * b[:52].resized(128)
        return (product[:52] if x.mnemonic == "vpmadd52luq" else product[52:104]).resized(64)

    x.give_vector([total + term(a, b) for total, a, b in zip(*x.sources(3, 64, x.guards()), strict=True)])


@VECTORS.of("pclmulqdq")
def _multiply_without_carries(x: Instruction) -> None:
    a, b = x.sources(2)
    pairs = zip(a[x.immediate & 1 :: 2], b[x.immediate >> 4 & 1 :: 2], strict=True)
    x.give_vector([u.resized(128).apply(Op.CLMUL, v.resized(128)) for u, v in pairs])


def _tabulated(table: Sequence[int], inputs: list[Bits], zero: Bits) -> Bits:
    """Bit by bit, the entry of the table whose index has the first input as its highest bit.

    Where a compiler has joined two operations, they come apart again: an input that enters last is taken first.
    """
    if len({*table}) == 1:
        return ~zero if table[0] else zero

    def halves(index: int) -> tuple[list[int], list[int]]:
        bit = len(table) >> index + 1
        return [x for i, x in enumerate(table) if not i & bit], [x for i, x in enumerate(table) if i & bit]

    def enters_last(index: int) -> bool:
        if_clear, if_set = halves(index)
        return any(len({*each}) == 1 for each in (if_clear, if_set, map(xor, if_clear, if_set)))

    index = next(filter(enters_last, range(len(inputs))), 0)
    (if_clear, if_set), rest = halves(index), inputs[:index] + inputs[index + 1 :]
    otherwise = _tabulated(if_clear, rest, zero)
    if if_set == if_clear:
        return otherwise
    if all(if_set):
        return inputs[index] | otherwise
    return inputs[index] & _tabulated([*map(xor, if_set, if_clear)], rest, zero) ^ otherwise


@VECTORS.of("vpternlogd vpternlogq")
def _any_logic(x: Instruction) -> None:
    lanes = zip(*x.sources(3, 64, x.guards()), strict=True)
    table = [x.immediate >> i & 1 for i in range(8)]
    x.give_vector([_tabulated(table, [*each], x.b.constant(0, 64)) for each in lanes])


@VECTORS.of("ptest")
def _test(x: Instruction) -> None:
    a, b = x.sources(2)
    common, only_in_b = reduce(or_, map(and_, a, b)), reduce(or_, (~u & v for u, v in zip(a, b, strict=True)))
    x.set_flags(cf=only_in_b.equals(0), zf=common.equals(0), sf=0, of=0)


@VECTORS.of(*_SIGN_MASKS)
def _gather_signs(x: Instruction) -> None:
    x.give(joined(*(each[-1] for each in x.elements(x.operands[1], _SIGN_MASKS[stem_of(x)]))).resized(x.bits))


@VECTORS.of("vzeroupper vzeroall")
def _clear(x: Instruction) -> None:
    for i in range(16):
        for name in LANES[f"v{i}"][2 if x.mnemonic == "vzeroupper" else 0 :]:
            x.b[name] = 0


@VECTORS.of("kmovb kmovw kmovd kmovq knotb knotw knotd knotq")
def _move_mask(x: Instruction) -> None:
    value = x.read(x.operands[1])[: SIZES[x.mnemonic[-1]]]
    x.give((~value if x.mnemonic.startswith("knot") else value).resized(x.bits))


@VECTORS.of(*_ON_MASKS)
def _combine_masks(x: Instruction) -> None:
    bits, function = _ON_MASKS[x.mnemonic]
    x.give(function(*(each[:bits] for each in x.values(2))).resized(64))


@VECTORS.of("vpmovm2d vpmovm2q")
def _spread_mask(x: Instruction) -> None:
    bits = SIZES[x.mnemonic[-1]]
    x.give_vector([each.sign_extended(bits) for each in x.read(x.operands[1])[: x.bits // bits].split(1)])
