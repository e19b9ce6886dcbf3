"""How SSE, AVX and AVX-512 move data, as Intel's manual has it. This file is trusted.

A mnemonic of SSE stands also for that of AVX, which has a v before it.
"""

from collections.abc import Callable, Sequence
from itertools import chain

from curvesmith_verify.linked.blocks import Bits
from curvesmith_verify.linked.cpus.arithmetic import Handlers
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.cpus.x86_operands import LANES, Instruction, Kind, Operand
from curvesmith_verify.linked.cpus.x86_vectors import SIZES, stem_of

SHUFFLES = Handlers()

_Elements = list[Bits]
_SCALARS = {"movd": 32, "movq": 64, "movss": 32, "movsd": 64}
_HALVES = {"movlps": 0, "movlpd": 0, "movhps": 1, "movhpd": 1}
_ELEMENTS = {"extractps": 32} | {stem + x: bits for stem in ("pinsr", "pextr") for x, bits in SIZES.items()}
_BROADCASTS = {"vbroadcastss": 32, "vbroadcastsd": 64} | {f"vpbroadcast{x}": bits for x, bits in SIZES.items()}
_WIDENINGS = [f"pmov{kind}x{sizes}" for kind in "sz" for sizes in ("bw", "bd", "bq", "wd", "wq", "dq")]
_BLENDS = {"pblendw": 16, "pblendd": 32, "blendps": 32, "blendpd": 64}
_BLENDS_BY_SIGN = {"pblendvb": 8, "blendvps": 32, "blendvpd": 64}
_BLOCKS = [kind + shape for kind in "if" for shape in ("128", "32x4", "64x2", "32x8", "64x4")]
_PACKS = {"packsswb": 16, "packuswb": 16, "packssdw": 32, "packusdw": 32}


def _four(elements: _Elements, n: int) -> _Elements:
    return [elements[n >> 2 * i & 3] for i in range(4)]


def _zeros(like: _Elements) -> _Elements:
    return [like[0].builder.constant(0, like[0].bits)] * len(like)


def _low_halves(_: int, a: _Elements, b: _Elements) -> _Elements:
    return [*chain(*zip(a, b, strict=True))][: len(a)]


def _high_halves(_: int, a: _Elements, b: _Elements) -> _Elements:
    return [*chain(*zip(a, b, strict=True))][len(a) :]


def _picked(index: Bits, elements: Sequence[Bits]) -> Bits:
    """By as many of the lowest bits as it takes."""
    for i in range(len(elements).bit_length() - 1):
        elements = [*map(index[i].select, elements[1::2], elements[::2])]
    return elements[0]


# These treat each 128 bits alike. Each has the bits of an element, how many sources it has, and a function of the
# immediate and of those sources' elements.
_UNPACKED = {"punpck{}bw": 8, "punpck{}wd": 16, "punpck{}dq": 32, "punpck{}qdq": 64, "unpck{}ps": 32, "unpck{}pd": 64}
_IN_BLOCKS: dict[str, tuple[int, int, Callable[..., _Elements]]] = {
    **{name.format("l"): (bits, 2, _low_halves) for name, bits in _UNPACKED.items()},
    **{name.format("h"): (bits, 2, _high_halves) for name, bits in _UNPACKED.items()},
    "movlhps": (64, 2, _low_halves),
    "movhlps": (64, 2, lambda _, a, b: [b[1], a[1]]),
    "movddup": (64, 1, lambda _, a: [a[0], a[0]]),
    "movsldup": (32, 1, lambda _, a: [a[0], a[0], a[2], a[2]]),
    "movshdup": (32, 1, lambda _, a: [a[1], a[1], a[3], a[3]]),
    "pshufd": (32, 1, lambda n, a: _four(a, n)),
    "pshuflw": (16, 1, lambda n, a: _four(a, n) + a[4:]),
    "pshufhw": (16, 1, lambda n, a: a[:4] + _four(a[4:], n)),
    "shufps": (32, 2, lambda n, a, b: _four(a, n)[:2] + _four(b, n)[2:]),
    "pslldq": (8, 1, lambda n, a: (_zeros(a)[:n] + a)[:16]),
    "psrldq": (8, 1, lambda n, a: (a[n:] + _zeros(a))[:16]),
    "palignr": (8, 2, lambda n, a, b: ((b + a)[n:] + _zeros(a))[:16]),
    "pshufb": (8, 2, lambda _, a, b: [(~each[7]).select(_picked(each, a), 0) for each in b]),
}


def _blocks(elements: _Elements, bits: int = 128) -> list[_Elements]:
    count = bits // elements[0].bits
    return [elements[i : i + count] for i in range(0, len(elements), count)]


@SHUFFLES.of(*_IN_BLOCKS)
def _in_blocks(x: Instruction) -> None:
    bits, count, function = _IN_BLOCKS[stem_of(x)]
    blocks = zip(*map(_blocks, x.sources(count, bits)), strict=True)
    x.give_vector([element for each in blocks for element in function(x.operands[-1].number & 0xFF, *each)])


@SHUFFLES.of("movaps movapd movups movupd movdqa movdqu vmovdqa32 vmovdqu32 vmovdqa64 vmovdqu64 vmovdqu8 vmovdqu16")
def _move(x: Instruction) -> None:
    x.give_vector(x.elements(x.operands[1], 64, x.guards()))


@SHUFFLES.of("vpmaskmovd vpmaskmovq")
def _move_by_sign(x: Instruction) -> None:
    bits = SIZES[x.mnemonic[-1]]
    guards = [each[-1] for each in x.elements(x.operands[1], bits)]
    elements = x.elements(x.operands[2], bits, guards)
    if x.operands[0].kind is Kind.MEMORY:
        x.store_vector(elements, guards)
    else:
        x.give_vector(elements)


@SHUFFLES.of("vpgatherdd vpgatherqq")
def _gather(x: Instruction) -> None:
    if len(x.operands) != 3:  # as AVX-512 has it
        raise NotModelledError
    (target, source, signs), bits = x.operands, SIZES[x.mnemonic[-1]]
    base, indices = x.address(source._replace(scaled="")), Operand(Kind.VECTOR, x.bits, source.scaled)
    elements = zip(*(x.elements(each, bits) for each in (indices, signs, target)), strict=True)
    loads = ((base + i.sign_extended(64) * source.scale, sign[-1], old) for i, sign, old in elements)
    x.give_vector([guard.select(x.b.load(address, bits, guard), old) for address, guard, old in loads])
    for name in LANES[signs.name]:
        x.b[name] = 0


@SHUFFLES.of(*_SCALARS)
def _move_scalar(x: Instruction) -> None:
    bits = _SCALARS[stem_of(x)]
    value = x.elements(x.operands[-1], bits)[0]
    if x.operands[0].kind is not Kind.VECTOR:
        x.give(value)
    elif stem_of(x) in ("movss", "movsd") and x.operands[-1].kind is Kind.VECTOR:
        x.give_vector([value, *x.elements(x.operands[-2], bits)[1:]])
    else:
        x.give_vector([value.resized(64), x.b.constant(0, 64)])


def _insert(x: Instruction, bits: int, place: int) -> None:
    elements = x.elements(x.operands[x.mnemonic.startswith("v")], bits)
    elements[place] = x.sources(1, bits)[0][0]
    x.give_vector(elements)


@SHUFFLES.of(*_HALVES)
def _move_half(x: Instruction) -> None:
    if x.operands[0].kind is Kind.MEMORY:
        x.give(x.elements(x.operands[1])[_HALVES[stem_of(x)]])
    else:
        _insert(x, 64, _HALVES[stem_of(x)])


@SHUFFLES.of(*_ELEMENTS)
def _move_element(x: Instruction) -> None:
    bits = _ELEMENTS[stem_of(x)]
    place = x.immediate % (128 // bits)
    if x.operands[0].kind is Kind.VECTOR:
        _insert(x, bits, place)
    else:
        x.give(x.elements(x.operands[1], bits)[place].resized(x.bits))


@SHUFFLES.of("insertps")
def _insert_and_clear(x: Instruction) -> None:
    (a, b), n = x.sources(2, 32), x.immediate
    a[n >> 4 & 3] = b[(n >> 6) % len(b)]
    x.give_vector([x.b.constant(0, 32) if n >> i & 1 else each for i, each in enumerate(a)])


@SHUFFLES.of(*(f"vinsert{each}" for each in _BLOCKS))
def _insert_block(x: Instruction) -> None:
    a, b = x.sources(2)
    start = x.immediate * len(b) % len(a)
    x.give_vector(a[:start] + b + a[start + len(b) :])


@SHUFFLES.of(*(f"vextract{each}" for each in _BLOCKS))
def _extract_block(x: Instruction) -> None:
    blocks = _blocks(x.elements(x.operands[1]), x.bits)
    x.give_vector(blocks[x.immediate % len(blocks)])


@SHUFFLES.of("vshufi32x4 vshuff32x4 vshufi64x2 vshuff64x2")
def _shuffle_blocks(x: Instruction) -> None:
    (a, b), n = map(_blocks, x.sources(2)), x.immediate
    picks = [a[n & 1], b[n >> 1 & 1]] if x.bits == 256 else [(a, b)[i // 2][n >> 2 * i & 3] for i in range(4)]
    x.give_vector([*chain(*picks)])


@SHUFFLES.of("valignd valignq")
def _align(x: Instruction) -> None:
    a, b = x.sources(2, SIZES[x.mnemonic[-1]])
    x.give_vector((b + a)[x.immediate % len(a) :][: len(a)])


@SHUFFLES.of("vperm2i128 vperm2f128")
def _pick_blocks(x: Instruction) -> None:
    blocks = _blocks([*chain(*x.sources(2))])
    picks = (x.immediate, x.immediate >> 4)
    x.give_vector([*chain(*(_zeros(blocks[0]) if n & 8 else blocks[n & 3] for n in picks))])


@SHUFFLES.of(*_BROADCASTS)
def _broadcast(x: Instruction) -> None:
    bits = _BROADCASTS[x.mnemonic]
    x.give_vector(x.elements(x.operands[1], bits, x.guards())[:1] * (x.bits // bits))


@SHUFFLES.of(*(f"vbroadcast{each}" for each in _BLOCKS))
def _broadcast_block(x: Instruction) -> None:
    x.give_vector(x.elements(x.operands[1]) * (x.bits // x.operands[1].bits))


@SHUFFLES.of(*_WIDENINGS)
def _widen(x: Instruction) -> None:
    narrow, wide = (SIZES[each] for each in x.mnemonic[-2:])
    widened = Bits.sign_extended if "sx" in x.mnemonic else Bits.resized
    x.give_vector([widened(each, wide) for each in x.elements(x.operands[1], narrow)[: x.bits // wide]])


@SHUFFLES.of(*_PACKS)
def _pack(x: Instruction) -> None:
    bits, is_signed = _PACKS[stem_of(x)] // 2, "ss" in x.mnemonic
    least = -(1 << bits - 1) if is_signed else 0

    def saturated(a: Bits) -> Bits:
        limit = a[-1].select(x.b.constant(least, bits), least - 1)
        return (a - least)[bits:].equals(0).select(a[:bits], limit)

    blocks = zip(*map(_blocks, x.sources(2, 2 * bits)), strict=True)
    x.give_vector([saturated(each) for a, b in blocks for each in a + b])


@SHUFFLES.of("pblendw vpblendd blendps blendpd")
def _blend(x: Instruction) -> None:
    pairs = zip(*x.sources(2, _BLENDS[stem_of(x)]), strict=True)
    x.give_vector([pair[x.immediate >> i % 8 & 1] for i, pair in enumerate(pairs)])


@SHUFFLES.of(*_BLENDS_BY_SIGN)
def _blend_by_sign(x: Instruction) -> None:
    x.give_vector([c[-1].select(b, a) for a, b, c in zip(*x.sources(3, _BLENDS_BY_SIGN[stem_of(x)]), strict=True)])


@SHUFFLES.of("vpblendmd vpblendmq")
def _blend_by_mask(x: Instruction) -> None:
    a, b = x.sources(2, x.unit, x.guards())
    x.give_vector(b, unmasked=a)


@SHUFFLES.of("shufpd vpermilpd")
def _pick_in_pairs(x: Instruction) -> None:
    n, sources = x.immediate, x.sources(2 if stem_of(x) == "shufpd" else 1)
    x.give_vector([sources[i % len(sources)][i & ~1 | n >> i & 1] for i in range(x.bits // 64)])


@SHUFFLES.of("vpermilps")
def _pick_in_fours(x: Instruction) -> None:
    x.give_vector([*chain(*(_four(each, x.immediate) for each in _blocks(x.elements(x.operands[1], 32))))])


@SHUFFLES.of("vpermq vpermpd vpermd vpermps")
def _permute(x: Instruction) -> None:
    if x.operands[-1].kind is Kind.IMMEDIATE:
        x.give_vector([*chain(*(_four(each, x.immediate) for each in _blocks(x.elements(x.operands[1]), 256)))])
    else:
        indices, a = x.sources(2, 32 if x.mnemonic in ("vpermd", "vpermps") else 64)
        x.give_vector([_picked(each, a) for each in indices])


@SHUFFLES.of("vpermt2d vpermt2q vpermi2d vpermi2q")
def _permute_two(x: Instruction) -> None:
    first, second, b = x.sources(3, SIZES[x.mnemonic[-1]])
    a, indices = (first, second) if x.mnemonic.startswith("vpermt") else (second, first)
    x.give_vector([_picked(each, a + b) for each in indices])
