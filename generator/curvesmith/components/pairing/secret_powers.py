"""Powers in GT with a secret exponent. Frobenius splits it as the maps of G2 split a scalar."""

from collections.abc import Callable

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Limbs, Scalar, ScalarBytes
from curvesmith.algorithms.words import is_zero_word
from curvesmith.components.pairing.choice import PairingChoice
from curvesmith.components.pairing.tower import Fp12, ScalarFp12, Tower
from curvesmith.language import WORD_BITS, Flag, Secret, Size, Slice, Unit, Word, array, procedure, select, shared

_HALF_DEGREE = 6


class SecretPowers:
    def __init__(self, g: Group, t: Tower, choice: PairingChoice) -> None:
        self.f, self.g, self.t, contract = g.f, g, t, choice.power_split.contract
        assert contract.recode
        self._split: Callable[[Scalar], Limbs] = g.routines[contract.split.name]
        self._recode: Callable[[Limbs], tuple[Limbs, Limbs]] = g.routines[contract.recode.name]
        self._columns, self._entries = choice.power.columns, choice.power.entries
        # Each image is the one before it in this order, under a few more Frobenius maps.
        order = sorted(enumerate(choice.frobenius_powers), key=lambda each: each[1] % _HALF_DEGREE)
        turns = [power % _HALF_DEGREE for _, power in order]
        self._images = tuple(
            (image, turns[i] - turns[max(0, i - 1)], power // _HALF_DEGREE) for i, (image, power) in enumerate(order)
        )
        terms = " + ".join(f"s{j} p^{k}" for j, k in enumerate(choice.frobenius_powers))
        doc = (
            f"Constant-time powers in GT. The exponent is split as {terms}. The signs move to the four elements, and "
            "the parts are written in sign-aligned columns, so that a column needs one product from one table."
        )
        self.unit = Unit(f"gt_power{t.suffix}", doc, t.suffix)

    @procedure()
    def invert_if(self, flag: Secret[Flag], a: Secret[Fp12]) -> Secret[Fp12]:
        inverse = self.t.conjugate(a)
        return select(flag, inverse, a)

    @procedure()
    def bit_at(self, row: Secret[Slice[Word]], column: Size) -> Secret[Flag]:
        return Flag(row[column // WORD_BITS] >> column % WORD_BITS & 1)

    @shared(name="gt_power")
    def power(self, a: Secret[ScalarFp12], k: Secret[ScalarBytes]) -> Secret[ScalarFp12]:
        """r = a^k, for a in GT."""
        t, dimension = self.t, self.g.dimension
        rows, negative = self._recode(self._split(self.g.scalar_from_bytes(k)))

        images, image = array(Fp12, dimension), t.enter(a) if t.is_packed else a
        for index, turns, is_inverse in self._images:
            for _ in (0,) * turns:
                image = t.frobenius(image)
            sign = Flag(negative.limbs[index][0])
            images[index] = self.invert_if(sign ^ 1 if is_inverse else sign, image)

        # Entry i is the first image, times image j + 1 for each bit j of i.
        table = array(Fp12, self._entries)
        table[0] = images[0]
        for j in range(1, dimension):
            done = Size(1) << (j - 1)
            for i in range(done):
                table[done + i] = table[i] * images[j]

        power = t.one()
        for column in reversed(range(self._columns)):
            # In a negative column, each digit is one less than its bit, so the inverse of another entry serves.
            is_negative = self.bit_at(rows.limbs[0], column)
            wanted: Word = 0
            for j in range(1, dimension):
                wanted |= Word(self.bit_at(rows.limbs[j], column) ^ is_negative) << (j - 1)
            factor = table[0]
            for i in range(1, self._entries):
                factor = select(is_zero_word(Word(i) ^ wanted), table[i], factor)
            power = t.cyclotomic_square(power) * self.invert_if(is_negative, factor)
        return t.leave(power) if t.is_packed else power
