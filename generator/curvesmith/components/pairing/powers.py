"""Fixed powers in F_p^12: the final exponentiation, and those that test whether an element is in GT."""

from collections.abc import Callable

from curvesmith.algorithms.field import Field
from curvesmith.algorithms.values import Fe
from curvesmith.components.pairing.choice import PairingChoice
from curvesmith.components.pairing.tower import Fp12, ScalarFp12, Tower
from curvesmith.derive.pairing.families import Bn
from curvesmith.language import Secret, Size, Unit, array, procedure, shared
from curvesmith.language.tree import Table
from curvesmith.language.types import INT8, Array


class FixedPowers:
    def __init__(self, f: Field, t: Tower, choice: PairingChoice) -> None:
        self.f, self.t, family, digits = f, t, choice.groups.family, choice.x_digits
        self._is_bn, self._first, self._entries = isinstance(family, Bn), digits[0], max(map(abs, digits)) // 2 + 1
        self._count, self.power = len(digits), "2x(6x^2 + 3x + 1)" if self._is_bn else "3"
        self._digits: Table = Table(
            "X_DIGITS", Array(INT8, len(digits)), digits, "x in signed digits, the highest first."
        )
        self._adjugate: Callable[[ScalarFp12], tuple[ScalarFp12, Fe]] = f.routines["fp12_adjugate"]
        self._scale: Callable[[ScalarFp12, Fe], ScalarFp12] = f.routines["fp12_scale"]
        doc = f"The final exponentiation for the {family.name} curve with x = {family.x:#x}. n is the order of GT."
        self.unit = Unit(f"final{t.suffix}", doc, t.suffix)

    @procedure()
    def invert_in_fp6(self, a: Secret[ScalarFp12]) -> Secret[ScalarFp12]:
        adjugate, norm = self._adjugate(a)
        return self._scale(adjugate, self.f.invert(norm))

    @procedure()
    def easy_part(self, a: Secret[Fp12]) -> Secret[Fp12]:
        """r = a^((p^6 - 1)(p^2 + 1)), which lies in the cyclotomic subgroup."""
        t = self.t
        opposite = t.conjugate(a)
        norm = a * opposite
        inverse = t.enter(self.invert_in_fp6(t.leave(norm))) if t.is_packed else self.invert_in_fp6(norm)
        unitary = opposite**2 * inverse
        return t.frobenius(t.frobenius(unitary)) * unitary

    @procedure()
    def power_x(self, a: Secret[Fp12]) -> Secret[Fp12]:
        """r = a^x, for a in the cyclotomic subgroup."""
        t = self.t
        odd = array(Fp12, self._entries)
        odd[0] = a
        if self._entries > 1:
            square = t.cyclotomic_square(a)
            for i in range(1, self._entries):
                odd[i] = odd[i - 1] * square

        power = odd[self._first // 2] if self._first > 0 else t.conjugate(odd[-self._first // 2])
        for i in range(1, self._count):
            power = t.cyclotomic_square(power)
            digit = self._digits[i]  # type: ignore[index]
            if digit > 0:
                power *= odd[Size(digit) // 2]
            elif digit < 0:
                power *= t.conjugate(odd[Size(-digit) // 2])
        return power

    @procedure(name="hard_part")
    def hard_part_of_bls12(self, a: Secret[Fp12]) -> Secret[Fp12]:
        """3 (p^4 - p^2 + 1) / n = (x - 1)^2 (x + p) (x^2 + p^2 - 1) + 3, after Hayashida, Hayasaka and Teruya."""
        t = self.t
        power = a
        for _ in range(2):
            power = self.power_x(power) * t.conjugate(power)
        power = self.power_x(power) * t.frobenius(power)
        rest = t.frobenius(t.frobenius(power)) * t.conjugate(power)
        power = self.power_x(self.power_x(power)) * rest
        return power * t.cyclotomic_square(a) * a

    @procedure(name="hard_part")
    def hard_part_of_bn(self, a: Secret[Fp12]) -> Secret[Fp12]:
        """2x (6x^2 + 3x + 1) (p^4 - p^2 + 1) / n = l0 + l1 p + l2 p^2 + l3 p^3, after Fuentes-Castaneda, Knapp and
        Rodriguez-Henriquez. Here l2 = 12x^3 + 6x^2 + 6x, l1 = l2 - 2x, l3 = l1 - 1 and l0 = l2 + 6x^2 + 1.
        """
        t = self.t
        two_x = t.cyclotomic_square(self.power_x(a))
        six_x = t.cyclotomic_square(two_x) * two_x
        six_xx = self.power_x(six_x)
        l2 = self.power_x(t.cyclotomic_square(six_xx)) * six_xx * six_x
        l1 = l2 * t.conjugate(two_x)
        power = t.frobenius(l1 * t.conjugate(a)) * l2
        power = t.frobenius(power) * l1
        return t.frobenius(power) * l2 * six_xx * a

    @shared(name="final_power")
    def final_power(self, a: Secret[ScalarFp12]) -> Secret[ScalarFp12]:
        """r = a to the power {self.power} (p^12 - 1) / n."""
        t = self.t
        cyclotomic = self.easy_part(t.enter(a) if t.is_packed else a)
        power = self.hard_part_of_bn(cyclotomic) if self._is_bn else self.hard_part_of_bls12(cyclotomic)
        return t.leave(power) if t.is_packed else power

    @shared(name="membership_sides", results=("left", "right"))
    def membership_sides(self, a: Secret[ScalarFp12]) -> tuple[Secret[ScalarFp12], Secret[ScalarFp12]]:
        """left = a^p and right = a^{"(6x^2)" if self._is_bn else "x"}, for a in the cyclotomic subgroup.
        They are equal exactly if a is in GT, as Scott showed.
        """
        t = self.t
        own = t.enter(a) if t.is_packed else a
        image, power = t.frobenius(own), self.power_x(own)
        if self._is_bn:
            power = t.cyclotomic_square(self.power_x(power))
            power *= t.cyclotomic_square(power)
        return t.leave(image) if t.is_packed else image, t.leave(power) if t.is_packed else power

    @shared(name="cyclotomic_sides", results=("left", "right"))
    def cyclotomic_sides(self, a: Secret[ScalarFp12]) -> tuple[Secret[ScalarFp12], Secret[ScalarFp12]]:
        """left = a^(p^4 + 1) and right = a^(p^2). They are equal exactly if a is 0 or in the cyclotomic subgroup."""
        t = self.t
        own = t.enter(a) if t.is_packed else a
        image = t.frobenius(t.frobenius(own))
        product = t.frobenius(t.frobenius(image)) * own
        return t.leave(product) if t.is_packed else product, t.leave(image) if t.is_packed else image
