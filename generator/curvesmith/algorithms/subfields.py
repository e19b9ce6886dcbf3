"""Inversion and square roots in an extension of any degree, which come down to its subfields.

An element of a subfield is kept as one of the whole field. Degrees 2 and 4 have routines of their own for this.
"""

from functools import cache, cached_property
from typing import Any

from curvesmith.algorithms.field import Field
from curvesmith.algorithms.routines import byte_table
from curvesmith.algorithms.values import Base, Fe
from curvesmith.algorithms.words import bit_of, take_limbs_if
from curvesmith.ir.sizes import bytes_for
from curvesmith.language import Flag, Secret, Size, Unit, blank, procedure, shared, zeros


class Subfields:
    def __init__(self, f: Field, unit: Unit) -> None:
        self.unit = unit
        self.f, self._frobenius, self._scale = f, f.routines["fe_frobenius"], f.routines["fe_scale"]
        self.gap = cache(self._gap)

    @cached_property
    def _half_power(self) -> Any:
        exponent = (self.f.numbers.prime + 1) // 2
        return byte_table("HALF_POWER", exponent.to_bytes(bytes_for(exponent.bit_length())), "(p + 1) / 2.")

    def _gap(self, degree: int) -> Any:
        numbers = self.f.numbers
        powers = (numbers(0, 1) ** i for i in range(numbers.degree))
        traces = (sum((x.frobenius(i) for i in range(0, numbers.degree, degree)), numbers(0)) for x in powers)
        gap = next(each for each in (x - x.frobenius(degree // 2) for x in traces) if not each.is_zero())
        doc = f"It lies in F_p^{degree}, and its square in F_p^{degree // 2}, where that is no square."
        return self.f.constant(f"GAP_{degree}", numbers.coefficients(gap), doc)

    @procedure()
    def conjugate(self, a: Secret[Fe], times: Size) -> Secret[Fe]:
        """r = a^(p^times)."""
        image = a
        for _ in range(times):
            image = self._frobenius(image)
        return image

    @procedure(name="norm_in_degree_{degree}", results=("norm", "others"))
    def norm(self, degree: int, a: Secret[Fe]) -> tuple[Secret[Base], Secret[Fe]]:
        """For a in F_p^{degree}: its norm, and the product of its other conjugates, after Itoh and Tsujii."""
        product = a  # of the first conjugates, whose number follows the bits of degree - 1
        for shift in tuple(range((degree - 1).bit_length() - 1, 0, -1)):
            product *= self.conjugate(product, degree - 1 >> shift)
            if degree - 1 >> shift - 1 & 1:
                product = self._frobenius(product) * a
        others = self._frobenius(product)
        product = others * a
        norm = blank(Base)
        norm.limbs[0] = product.limbs[0]
        return norm, others

    @procedure()
    def odd_root_numerator(self, degree: int, a: Secret[Fe]) -> Secret[Fe]:
        """r^2 = a times its norm, for r = a h^(p + p^3 + ... + p^({degree} - 2)) and h = a^((p + 1) / 2)."""
        h = self.f.one()
        for i in range(8 * len(self._half_power)):
            h = h**2
            if bit_of(self._half_power, i):
                h *= a
        root = a
        for i in range(1, degree, 2):
            root *= self.conjugate(h, i)
        return root

    @shared(name="sqrt_in_degree_{degree}", keeps_frame=True)
    def sqrt(self, degree: int, a: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """For a in F_p^{degree}: returns 1 and sets r to a root if it has one there. It has if its norm has."""
        if degree == 1:
            root, s = zeros(Fe), blank(Base)
            s.limbs[0] = a.limbs[0]
            s, is_square = self.f.base_sqrt(s)
            root.limbs[0] = s.limbs[0]
            return root, is_square
        if degree % 2:
            s, _ = self.norm(degree, a)
            s, is_square = self.f.base_sqrt(s)
            return self._scale(self.odd_root_numerator(degree, a), self.f.base_invert(s)), is_square
        # For shift^2 = the norm down to half the degree, (a + shift)^2 = a trace. One sign gives a trace that is not 0.
        other = self.conjugate(a, degree // 2)
        shift, is_square = self.sqrt(degree // 2, a * other)
        other += a
        take_limbs_if(self.f.is_zero(other + shift + shift), shift, -shift)
        top, trace = a + shift, other + shift + shift

        # Either the trace has a root in the half field, or its product with the gap's square has.
        direct, is_plain = self.sqrt(degree // 2, trace)
        bottom, _ = self.sqrt(degree // 2, trace * self.gap(degree) ** 2)
        root = top * self.gap(degree)
        take_limbs_if(is_plain, root, top)
        take_limbs_if(is_plain, bottom, direct)
        return root * self.f.invert(bottom), is_square
