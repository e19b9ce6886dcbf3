"""Any odd prime, in Montgomery's representation: x is stored as x R, with R the weight of the limbs.

A product is shortened a word at a time, by adding the multiple of p that clears its lowest word.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from curvesmith.fields.folding import distance_to_power, fold_down_to
from curvesmith.fields.saturated import Saturated
from curvesmith.ir import columns, integers, multiword
from curvesmith.ir.builder import Builder, Machine, Multiplier
from curvesmith.ir.field import Congruent, Operation, Value
from curvesmith.ir.integers import operand
from curvesmith.ir.recorder import Recorder
from curvesmith.ir.word import Word

_FOLDING_GAIN_BITS = 16  # how much shorter than p its distance to 2^m must be for folds to converge quickly
_GUARD_BITS = 5


class _Modulus(NamedTuple):
    """p = plus - minus - friendly. If p = -1 modulo a word, `friendly` is 1: then the multiplier is the
    lowest word itself, and subtracting it clears that word with no arithmetic."""

    plus: int
    minus: int
    friendly: int


@dataclass(frozen=True)
class Montgomery(Saturated):
    estimates_quotients: bool = False  # for sums that reach many times p

    @staticmethod
    def variants(machine: Machine, prime: int) -> list["Montgomery"]:
        """A wider stored range saves conditional subtractions, if the limbs have room for it."""
        capacity = Montgomery(machine, prime, prime - 1).capacity
        ranges = [multiple * prime - 1 for multiple in (1, 2, 4)]
        if _folds_well(prime):
            ranges.append((1 << prime.bit_length()) - 1)
        return [Montgomery(machine, prime, each) for each in ranges if each <= capacity]

    @property
    def radix(self) -> int:
        return self.capacity + 1

    @property
    def operand_max(self) -> int:
        return min(self.capacity, 4 * self.stored_max + self.prime)

    @property
    def small_max(self) -> int:
        return 16

    @property
    def name(self) -> str:
        multiple, rest = divmod(self.stored_max + 1, self.prime)
        return "montgomery-full" if rest else f"montgomery-{multiple}p"

    @property
    def description(self) -> str:
        form = _cheapest_form(self.machine, self.prime)
        kinds = ["friendly"] * form.friendly
        if form.minus or 0 in Builder(self.machine).constant(form.plus).words[form.friendly :]:
            kinds.append("sparse")
        return "Montgomery" + (f", with a {' and '.join(kinds)} modulus" if kinds else "")

    def shorten(self, recorder: Recorder, wide: Value) -> Value:
        form = _cheapest_form(self.machine, self.prime)
        return recorder.apply(_reduction(self.machine, form, wide.max), wide)

    def reduce(self, recorder: Recorder, x: Value, limit: int) -> Value:
        if x.max <= limit:
            return x
        ways = [lambda: self.subtract_down_to(recorder, x, limit)]
        if _folds_well(self.prime):
            ways.append(lambda: self._fold(recorder, x, limit))
        if self.estimates_quotients and (estimate := _less_quotient(self.machine, self.prime, x.max)):
            ways.append(lambda: self.subtract_down_to(recorder, recorder.apply(estimate, x), limit))
        return recorder.cheapest(ways)

    def _fold(self, recorder: Recorder, x: Value, limit: int) -> Value:
        reachable = max(limit, (1 << self.prime.bit_length()) - 1)
        if x.max > reachable:
            x = recorder.apply(fold_down_to(self.machine, self.prime, x.max, reachable), x)
        return self.subtract_down_to(recorder, x, limit)


def _folds_well(prime: int) -> bool:
    return distance_to_power(prime).bit_length() <= prime.bit_length() - _FOLDING_GAIN_BITS


@cache
def _less_quotient(machine: Machine, prime: int, x_max: int) -> Operation | None:
    """x - q p, where q comes from the top bits of x, if those fit half a word, as the reciprocal of p does.

    Cutting x and rounding the reciprocal each lose less than 2^-g, so x / p - q < 1 + 2^(1 - g) for g guard bits.
    """
    cut, scale = prime.bit_length() - 1 - _GUARD_BITS, machine.word_bits // 2 + _GUARD_BITS
    reciprocal, maximum = (1 << cut + scale) // prime, prime + (prime >> _GUARD_BITS - 1)
    if x_max >> cut + scale - _GUARD_BITS or cut < 0:
        return None
    builder, size = Builder(machine), machine.words_for(maximum)
    x, (index, shift) = builder.input(x_max), divmod(cut, machine.word_bits)
    top = builder.shift(x.word(index), x.word(index + 1), shift)
    quotient = builder.shift(builder.mul(top, reciprocal)[0], 0, scale)
    taken, result = multiword.Accumulator(builder, []), multiword.Accumulator(builder, list(x.words[:size]))
    taken.add_row(builder.constant(prime).words, quotient, 0, size)
    result.subtract(taken.words, 0, size)
    output = builder.number(result.words, maximum)
    return integers.finish(builder, "subtract_quotient", output, Congruent(operand(0), prime))


@cache
def _cheapest_form(machine: Machine, prime: int) -> _Modulus:
    """Runs of ones become zero words, which cost nothing, if p is written as a power of two less the rest."""
    is_friendly = (prime + 1) % (1 << machine.word_bits) == 0
    power = 1 << prime.bit_length()
    forms = [
        form
        for friendly in range(1 + is_friendly)
        for form in (_Modulus(prime + friendly, 0, friendly), _Modulus(power, power - prime - friendly, friendly))
    ]
    return min(forms, key=lambda form: integers.cost(_reduction(machine, form, prime**2).kernel))


@cache
def _reduction(machine: Machine, form: _Modulus, wide_max: int) -> Operation:
    """By rows, it reduces the low half alone, which then never passes p, and adds the high half at the end."""
    prime = form.plus - form.minus - form.friendly
    limbs = machine.words_for(prime)
    radix = 1 << (limbs * machine.word_bits)
    builder = Builder(machine)
    wide = builder.input(wide_max)
    maximum = (wide_max + (radix - 1) * prime) // radix
    row, size = builder.constant(form.plus).words, machine.words_for(maximum)
    is_sparse = form.friendly and not form.minus and len(row) == limbs and columns.is_sparse(row)
    if is_sparse and machine.multiplier is Multiplier.STRIPS:
        words = columns.reduce_sparsely(builder, wide.words, row, limbs + size)[limbs:]
    else:
        low = list(wide.words[:limbs])
        for _ in range(limbs):
            low = _clear_lowest_word(builder, form, low, limbs)
        result = multiword.Accumulator(builder, low)
        result.add(wide.words[limbs:], 0, size)
        words = result.words
    output = builder.number(words, maximum)
    return integers.finish(builder, "montgomery_reduce", output, Congruent(operand(0), prime, radix))


@cache
def divide_by_word(machine: Machine, prime: int, x_max: int) -> Operation:
    """One round of the reduction, for any odd prime."""
    builder, base = Builder(machine), 1 << machine.word_bits
    maximum = (x_max + (base - 1) * prime) // base
    words = list(builder.input(x_max).words)
    words = _clear_lowest_word(builder, _Modulus(prime, 0, 0), words, machine.words_for(maximum))
    return integers.finish(
        builder, "divide_by_word", builder.number(words, maximum), Congruent(operand(0), prime, base)
    )


def _clear_lowest_word(builder: Builder, form: _Modulus, words: list[Word], limbs: int) -> list[Word]:
    """(words + m p) / B for the m that makes this exact. The sum fits limbs + 1 words, so it may be
    worked out modulo that size, in any order."""
    base = 1 << builder.bits
    factor = -pow(form.plus - form.minus - form.friendly, -1, base) % base
    m = builder.sub(0, words[0])[0] if factor == base - 1 else builder.mul(words[0], factor)[0]
    total = multiword.Accumulator(builder, [0, *words[1:]] if form.friendly else list(words))
    total.add_row(builder.constant(form.plus).words, m, 0, limbs + 1)
    if form.minus:
        taken = multiword.Accumulator(builder, [])
        row = builder.constant(form.minus).words
        taken.add_row(row, m, 0, min(limbs, len(row)) + 1)
        total.subtract(taken.words, 0, limbs + 1)
    return total.words[1:]
