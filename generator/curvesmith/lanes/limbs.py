"""The ways to keep a coefficient in limbs that the vector unit can multiply."""

from dataclasses import dataclass, replace
from functools import cached_property

from curvesmith import notation
from curvesmith.ir.lanes import FACTOR_BITS
from curvesmith.lanes.builder import FACTOR_MAX

LEAST_PRIME_BITS = 56
_LEAST_TOP_BITS = 16  # of the prime's top limb, from which quotients are estimated
_LEAST_SLACK, _AMPLE_SLACK = 2, 12  # bits of a Montgomery radix beyond the prime's
_OPERAND_SLACK = 4  # bits by which a factor's limb may pass the width
_MEDIUM_MAX = 1 << 24
_NEAR_BITS = 10  # a prime this close to a power of two is trimmed by a shift


@dataclass(frozen=True)
class Limbs:
    """Limb i weighs 2^(width i). Its word has spare bits, so sums need no carries until they are multiplied."""

    prime: int
    count: int
    width: int
    is_montgomery: bool  # else a product is folded, as 2^(width count) is congruent to one limb
    multiple: int = 1  # about how many times the prime a stored value can be

    @staticmethod
    def variants(prime: int) -> list["Limbs"]:
        """Limbs of 52 bits must be carried one after the other. Narrower ones can all be carried at once."""
        bits = prime.bit_length()
        fewest = -(-bits // FACTOR_BITS)
        options = (Limbs(prime, fewest, width, False) for width in sorted({-(-bits // fewest), FACTOR_BITS}))
        folding = [x for x in options if x.fold >> x.width == 0 and x.top_bits < FACTOR_BITS and x.is_sound]
        if folding:
            return folding
        count = -(-(bits + _LEAST_SLACK) // FACTOR_BITS)
        widths = sorted({min(FACTOR_BITS, -(-(bits + _AMPLE_SLACK) // count)), FACTOR_BITS})
        # The product of two values of up to sqrt(R / p) p is reduced to 2p.
        roomy = [Limbs(prime, count, x, True, max(2, 1 << (count * x - bits - 2) // 2)) for x in widths]
        tight = [replace(each, multiple=4 * each.multiple) for each in roomy if each.multiple <= 4]
        return [each for each in (*roomy, *tight) if each.is_sound and each.carried[-1] <= each.operand[-1]]

    @property
    def is_sound(self) -> bool:
        return self.prime.bit_length() >= LEAST_PRIME_BITS and self.top_bits >= _LEAST_TOP_BITS

    @property
    def radix(self) -> int:
        """An element is stored times this."""
        return 1 << self.width * self.count if self.is_montgomery else 1

    @property
    def fold(self) -> int:
        return pow(2, self.width * self.count, self.prime)

    @property
    def top_shift(self) -> int:
        return self.width * (self.count - 1)

    @property
    def top_bits(self) -> int:
        return self.prime.bit_length() - self.top_shift

    @cached_property
    def top_divisor(self) -> int:
        """A top limb of this size is a little more than the prime."""
        bits = self.prime.bit_length()
        is_near = not ((1 << bits) - self.prime) >> bits - _NEAR_BITS
        return 1 << self.top_bits if is_near else (self.prime >> self.top_shift) + 1

    @property
    def small_max(self) -> int:
        """The largest coefficient by which a limb is just scaled."""
        return 1 << 60 - self.width

    @property
    def medium_max(self) -> int:
        """The largest by which a number is multiplied with no reduction but for the one limb that it gains."""
        return self.small_max if self.is_montgomery else max(self.small_max, _MEDIUM_MAX)

    @property
    def operand(self) -> tuple[int, ...]:
        """The maxima of a factor's limbs."""
        return (min(FACTOR_MAX, (1 << self.width + _OPERAND_SLACK) - 1),) * self.count

    @property
    def carried(self) -> tuple[int, ...]:
        """The maxima of limbs that were carried once."""
        return (*[min(FACTOR_MAX, 9 << self.width - 3)] * (self.count - 1), self.multiple * self.top_divisor * 9 // 8)

    def digits(self, number: int) -> list[int]:
        """The last takes all that is left."""
        mask = (1 << self.width) - 1
        return [*(number >> self.width * i & mask for i in range(self.count - 1)), number >> self.top_shift]

    def stored(self, element: int) -> list[int]:
        return self.digits(element * self.radix % self.prime)

    def __str__(self) -> str:
        folding = f"folding by 2^{self.width * self.count} = {notation.integer(self.fold)}"
        return f"{self.count} x {self.width} bits, {'Montgomery' if self.is_montgomery else folding}"
