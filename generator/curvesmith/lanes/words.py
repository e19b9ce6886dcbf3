"""Between limbs and the whole words of the scalar code, which has a radix and a range of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from curvesmith.lanes.arithmetic import LimbArithmetic, Number
from curvesmith.lanes.builder import Builder, Vector

_WORD_BITS = 64
_MOST_TOP_BITS = 60


@dataclass(frozen=True)
class Words:
    """How the scalar code keeps a coefficient."""

    count: int
    most: int
    radix: int

    @property
    def maxima(self) -> tuple[int, ...]:
        return tuple(min((1 << _WORD_BITS) - 1, self.most >> _WORD_BITS * i) for i in range(self.count))


def _regrouped(b: Builder, parts: Sequence[Vector], old_bits: int, new_bits: int, shift: int = 0) -> Number:
    """The same integer, times 2^shift, in limbs of another width."""
    limbs: dict[int, Vector] = {}
    for i, rest in enumerate(parts):
        index, offset = divmod(old_bits * i + shift, new_bits)
        while not rest.is_zero:
            piece, rest = b.split(rest, new_bits - offset)
            limbs[index] = b.add(limbs.get(index, b.zero), b.scale(piece, 1 << offset))
            index, offset = index + 1, 0
    return tuple(limbs.get(i, b.zero) for i in range(max(limbs, default=0) + 1))


def _rescaled(f: LimbArithmetic, parts: Sequence[Vector], bits: int, exponent: int) -> Number:
    """Congruent to the integer times 2^exponent. That takes a whole product only if shifts would not do."""
    limbs, b = f.limbs, f.b
    rounds = max(0, -(exponent // limbs.width))
    largest = sum(each.most << bits * i for i, each in enumerate(parts))
    if rounds <= 2 and largest.bit_length() + exponent - limbs.top_shift <= _MOST_TOP_BITS:
        is_alike = (bits, exponent) == (limbs.width, 0)
        shifted = tuple(parts) if is_alike else _regrouped(b, parts, bits, limbs.width, exponent + rounds * limbs.width)
        return f.divided(shifted, rounds)
    whole, pairs = f.rippled((*_regrouped(b, parts, bits, limbs.width), b.zero)), []
    for start in range(0, len(whole), limbs.count):
        factor = f.constant(pow(2, exponent + limbs.width * start, limbs.prime))
        pairs.append((f.shortened(whole[start : start + limbs.count]), factor))
    return f.reduced(f.wide_product(pairs))


def _exponent(radix: int) -> int:
    assert radix.bit_count() == 1
    return radix.bit_length() - 1


def from_words(f: LimbArithmetic, words: Sequence[Vector], form: Words) -> Number:
    return _rescaled(f, words, _WORD_BITS, _exponent(f.limbs.radix) - _exponent(form.radix))


def to_words(f: LimbArithmetic, x: Number, form: Words) -> Number:
    limbs = f.limbs
    x = _rescaled(f, f.positive(x), limbs.width, _exponent(form.radix) - _exponent(limbs.radix))
    exact, least_top = [(1 << limbs.width) - 1] * (limbs.count - 1), limbs.top_divisor * 17 // 16
    top = min((form.most + 1 >> limbs.top_shift) - 1, 1 << _MOST_TOP_BITS)
    x = f.fitted(x, (*exact, top)) if top >= least_top else _least_residue(f, f.fitted(x, (*exact, least_top)))
    return (*_regrouped(f.b, x, limbs.width, _WORD_BITS), *[f.b.zero] * form.count)[: form.count]


def _least_residue(f: LimbArithmetic, x: Number) -> Number:
    """Of an x below 2p. If adding 2^bits - p carries out, then it is added, and the carry is dropped."""
    b, limbs = f.b, f.limbs
    gap = [*map(b.constant, limbs.digits((1 << limbs.prime.bit_length()) - limbs.prime))]
    is_large = b.split(f.rippled(tuple(map(b.add, x, gap)))[-1], limbs.top_bits)[1]
    x = f.rippled(tuple(b.low_product(limb, is_large, digit) for limb, digit in zip(x, gap, strict=True)))
    return (*x[:-1], b.split(x[-1], limbs.top_bits)[0])
