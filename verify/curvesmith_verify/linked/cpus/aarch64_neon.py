"""What the integer instructions of NEON do, with PMULL. This file is trusted."""

from collections.abc import Callable, Sequence
from functools import reduce

from curvesmith_verify.linked.blocks import Bits, joined
from curvesmith_verify.linked.cpus.aarch64_operands import Instruction, Shape
from curvesmith_verify.linked.cpus.arithmetic import (
    Handlers,
    extended,
    is_less,
    refuse_if,
    reversed_within,
    shifted,
    shifted_by,
)
from curvesmith_verify.linked.cpus.arm import LOGIC, number
from curvesmith_verify.linked.operations import Op

NEON, STRUCTURES = Handlers(), Handlers()
"""The instructions that compute, and those that load and store."""


def _repeated(x: Instruction, to: str, lane: Bits) -> list[Bits]:
    return [lane] * (x.bits(to) // lane.bits)


def _immediate(x: Instruction, to: str, text: str, shift: str = "lsl #0") -> Bits:
    """One lane. msl shifts ones in."""
    kind, count = shift.split()
    ones = (1 << number(count)) - 1 if kind == "msl" else 0
    return x.b.constant(number(text) << number(count) | ones, Shape.of(to).bits)


def _operand(x: Instruction, to: str, text: str) -> list[Bits]:
    """A number or a single lane stands for as many lanes as `to` has."""
    lanes = [_immediate(x, to, text)] if text[0] == "#" else x.lanes(text)
    return lanes * Shape.of(to).lanes if len(lanes) == 1 else lanes


@NEON.of("movi mvni")
def _move_number(x: Instruction, to: str, *source: str) -> None:
    lane = _immediate(x, to, *source)
    x.put(to, _repeated(x, to, ~lane if x.mnemonic == "mvni" else lane))


@NEON.of("mov fmov umov smov")
def _move(x: Instruction, to: str, source: str) -> None:
    x.put(to, [extended(each, min(x.bits(to), 64), x.mnemonic == "smov") for each in x.halves(source)])


@NEON.of("dup")
def _duplicate(x: Instruction, to: str, source: str) -> None:
    x.put(to, _repeated(x, to, x.halves(source)[0][: Shape.of(to).bits]))


@NEON.of(*LOGIC)
def _logic(x: Instruction, to: str, *sources: str) -> None:
    if sources[0][0] == "#":
        first, second = x.halves(to), _repeated(x, to, joined(*[_immediate(x, to, *sources)] * 4)[:64])
    else:
        first, second = map(x.halves, sources)
    x.put(to, [*map(LOGIC[x.mnemonic], first, second)])


@NEON.of("mvn")
def _invert(x: Instruction, to: str, source: str) -> None:
    x.put(to, [~each for each in x.halves(source)])


@NEON.of("bsl bit bif")
def _blend(x: Instruction, to: str, first: str, second: str) -> None:
    order = {"bsl": (to, first, second), "bit": (second, first, to), "bif": (second, to, first)}[x.mnemonic]
    x.put(to, [a & mask | b & ~mask for mask, a, b in zip(*map(x.halves, order), strict=True)])


def _shifted_either_way(a: Bits, count: Bits, right: str) -> Bits:
    return count[7].select(shifted_by(a, right, -count[:8]), a << count[:8])


# A result of one bit fills its lane.
_LANEWISE: dict[str, Callable[..., Bits]] = {
    "neg": lambda a: -a,
    "fneg": lambda a: a ^ 1 << a.bits - 1,  # by which Clang makes a constant
    "abs": lambda a: a[-1].select(-a, a),
    "cnt": lambda a: a.counted(Op.POPULATION),
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "umax": lambda a, b: a.is_below(b).select(b, a),
    "umin": lambda a, b: a.is_below(b).select(a, b),
    "smax": lambda a, b: is_less(a, b).select(b, a),
    "smin": lambda a, b: is_less(a, b).select(a, b),
    "ushl": lambda a, b: _shifted_either_way(a, b, "lsr"),
    "sshl": lambda a, b: _shifted_either_way(a, b, "asr"),
    "cmeq": lambda a, b: a.equals(b),
    "cmtst": lambda a, b: ~(a & b).equals(0),
    "cmhi": lambda a, b: b.is_below(a),
    "cmhs": lambda a, b: ~a.is_below(b),
    "cmgt": lambda a, b: is_less(b, a),
    "cmge": lambda a, b: ~is_less(a, b),
    "cmlt": lambda a, b: is_less(a, b),
    "cmle": lambda a, b: ~is_less(b, a),
}


@NEON.of(*_LANEWISE)
def _lanewise(x: Instruction, to: str, *sources: str) -> None:
    results = map(_LANEWISE[x.mnemonic], *(_operand(x, to, each) for each in sources))
    x.put(to, [each.sign_extended(Shape.of(to).bits) for each in results])


# Each takes the old lane of the result, and then the operands.
_ACCUMULATING: dict[str, Callable[[Bits, Bits, Bits], Bits]] = {
    "mla": lambda old, a, b: old + a * b,
    "mls": lambda old, a, b: old - a * b,
}


@NEON.of(*_ACCUMULATING)
def _accumulate(x: Instruction, to: str, first: str, second: str) -> None:
    x.put(to, [*map(_ACCUMULATING[x.mnemonic], x.lanes(to), x.lanes(first), _operand(x, to, second))])


_SHIFTS: dict[str, Callable[[Bits, Bits, int], Bits]] = {
    "shl": lambda _, a, n: shifted(a, "lsl", n),
    "ushr": lambda _, a, n: shifted(a, "lsr", n),
    "sshr": lambda _, a, n: shifted(a, "asr", n),
    "usra": lambda old, a, n: old + shifted(a, "lsr", n),
    "ssra": lambda old, a, n: old + shifted(a, "asr", n),
    "sli": lambda old, a, n: joined(old[:n], a[:-n]) if n else a,
    "sri": lambda old, a, n: joined(a[n:], old[-n:]) if n < a.bits else old,
}


@NEON.of(*_SHIFTS)
def _shift(x: Instruction, to: str, source: str, count: str) -> None:
    x.put(to, [_SHIFTS[x.mnemonic](*each, number(count)) for each in zip(x.lanes(to), x.lanes(source), strict=True)])


def _widened(x: Instruction, to: str, source: str) -> list[Bits]:
    """A mnemonic that ends in 2 names a whole vector, and takes its upper half."""
    shape = Shape.of(to)
    return [extended(each, shape.bits, x.mnemonic[0] == "s") for each in _operand(x, to, source)[-shape.lanes :]]


_WIDENING = {"addl": "add", "addw": "add", "subl": "sub", "subw": "sub", "mull": "mul", "mlal": "mla", "mlsl": "mls"}


@NEON.of(*(sign + name + half for sign in "us" for name in _WIDENING for half in ("", "2")))
def _widen(x: Instruction, to: str, *sources: str) -> None:
    name, lanes = _WIDENING[x.mnemonic[1:5]], [_widened(x, to, each) for each in sources]
    x.put(to, [*(map(_LANEWISE[name], *lanes) if name in _LANEWISE else map(_ACCUMULATING[name], x.lanes(to), *lanes))])


@NEON.of("ushll ushll2 sshll sshll2 shll shll2")
def _widen_and_shift(x: Instruction, to: str, source: str, count: str) -> None:
    x.put(to, [shifted(each, "lsl", number(count)) for each in _widened(x, to, source)])


@NEON.of("pmull pmull2")
def _multiply_polynomials(x: Instruction, to: str, *sources: str) -> None:
    pairs = zip(*(_widened(x, to, each) for each in sources), strict=True)
    x.put(to, [piece for a, b in pairs for piece in a.apply(Op.CLMUL, b).split(64)])


def _put_narrowed(x: Instruction, to: str, lanes: Sequence[Bits], low: int) -> None:
    """A mnemonic that ends in 2 writes the upper half."""
    half = joined(*(each[low : low + each.bits // 2] for each in lanes))
    x.put(to, [x.halves(to)[0], half] if x.mnemonic.endswith("2") else [half])


@NEON.of("xtn xtn2 shrn shrn2")
def _narrow(x: Instruction, to: str, source: str, count: str = "#0") -> None:
    _put_narrowed(x, to, x.lanes(source), number(count))


@NEON.of("addhn addhn2 subhn subhn2")
def _narrow_sum(x: Instruction, to: str, first: str, second: str) -> None:
    _put_narrowed(x, to, [*map(_LANEWISE[x.mnemonic[:3]], x.lanes(first), x.lanes(second))], Shape.of(to).bits)


def _all_lanes(x: Instruction, to: str, sources: Sequence[str]) -> list[Bits]:
    return [extended(lane, Shape.of(to).bits, x.mnemonic[0] == "s") for each in sources for lane in x.lanes(each)]


def _combining(mnemonic: str) -> Callable[[Bits, Bits], Bits]:
    return _LANEWISE["add" if "add" in mnemonic else mnemonic[:-1]]


@NEON.of("addp uaddlp saddlp umaxp uminp smaxp sminp")
def _pairwise(x: Instruction, to: str, *sources: str) -> None:
    lanes = _all_lanes(x, to, sources)
    x.put(to, [*map(_combining(x.mnemonic), lanes[::2], lanes[1::2])])


@NEON.of("addv uaddlv saddlv umaxv uminv smaxv sminv")
def _across(x: Instruction, to: str, source: str) -> None:
    x.put(to, [reduce(_combining(x.mnemonic), _all_lanes(x, to, [source]))])


# Where lane i of the result is in the 2n lanes of both operands, for the first or the second (k = 1) of a pair.
_PERMUTATIONS: dict[str, Callable[[int, int, int], int]] = {
    "zip": lambda i, n, k: i % 2 * n + i // 2 + k * n // 2,
    "uzp": lambda i, _, k: 2 * i + k,
    "trn": lambda i, n, k: i % 2 * n + i // 2 * 2 + k,
}


@NEON.of(*(name + k for name in _PERMUTATIONS for k in "12"))
def _permute(x: Instruction, to: str, first: str, second: str) -> None:
    lanes, count = x.lanes(first) + x.lanes(second), Shape.of(to).lanes
    x.put(to, [lanes[_PERMUTATIONS[x.mnemonic[:3]](i, count, int(x.mnemonic[3]) - 1)] for i in range(count)])


@NEON.of("ext")
def _extract(x: Instruction, to: str, first: str, second: str, start: str) -> None:
    refuse_if(number(start) >= Shape.of(to).lanes, "it is no instruction")
    x.put(to, (x.lanes(first) + x.lanes(second))[number(start) :][: Shape.of(to).lanes])


@NEON.of("rev16 rev32 rev64")
def _reverse(x: Instruction, to: str, source: str) -> None:
    x.put(to, [reversed_within(each, Shape.of(to).bits, int(x.mnemonic[3:])) for each in x.halves(source)])


def _listed(text: str) -> list[str]:
    """`{v0.s, v1.s}[2]` lists v0.s[2] and v1.s[2]."""
    vectors, _, place = text[1:].partition("}")
    return [each + place for each in vectors.split(", ")]


@NEON.of("tbl tbx")
def _look_up(x: Instruction, to: str, table: str, indices: str) -> None:
    """By selection, so that an index which is known just moves a byte."""
    entries = [lane for each in _listed(table) for lane in x.lanes(each)]
    results = x.lanes(to) if x.mnemonic == "tbx" else _repeated(x, to, x.b.constant(0, 8))
    for place, entry in enumerate(entries):
        results = [index.equals(place).select(entry, old) for index, old in zip(x.lanes(indices), results, strict=True)]
    x.put(to, results)


@STRUCTURES.of("ld1 ld2 ld3 ld4")
def _load(x: Instruction, listed: str, place: str, step: str = "") -> None:
    """ld1 fills one register after another. The others deal the lanes out in turn."""
    targets, address = _listed(listed), x.address(place, step)
    bits, count = x.bits(targets[0]), len(targets)
    pieces = [piece for i in range(count) for piece in x.load(address + i * bits // 8, bits)]
    lanes = [lane for piece in pieces for lane in piece.split(Shape.of(targets[0]).bits)]
    each = len(pieces) // count
    for i, to in enumerate(targets):
        x.put(to, pieces[i * each :][:each] if x.mnemonic == "ld1" else lanes[i::count])


@STRUCTURES.of("ld1r")
def _load_and_duplicate(x: Instruction, listed: str, place: str, step: str = "") -> None:
    (to,) = _listed(listed)
    x.put(to, _repeated(x, to, x.b.load(x.address(place, step), Shape.of(to).bits)))


@STRUCTURES.of("st1 st2 st3 st4")
def _store(x: Instruction, listed: str, place: str, step: str = "") -> None:
    sources = _listed(listed)
    pieces = [half for each in sources for half in x.halves(each)]
    if x.mnemonic != "st1":
        lanes = [lane for turn in zip(*map(x.lanes, sources), strict=True) for lane in turn]
        count = len(lanes) // len(pieces)
        pieces = [joined(*lanes[i : i + count]) for i in range(0, len(lanes), count)]
    x.store(x.address(place, step), pieces)
