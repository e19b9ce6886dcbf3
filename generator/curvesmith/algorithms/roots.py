"""Square roots in odd characteristic. fields/square_root.formulas has the straight-line pieces."""

from collections.abc import Callable
from functools import cached_property, partial

from curvesmith.algorithms.field import Field
from curvesmith.algorithms.inversion import POWERS, Powers
from curvesmith.algorithms.power_programs import power_program
from curvesmith.algorithms.values import Base, Fe
from curvesmith.language import Flag, Secret, procedure, select, shared


class Roots:
    unit = POWERS

    def __init__(self, f: Field, powers: Powers) -> None:
        self.f, self._powers, self._routines = f, powers, f.routines
        self._two_adicity = f.formulas.two_adicity
        f.base_invert, f.base_sqrt = powers.base_invert, self.base_sqrt
        f.base.operations["select"] = f.routines["base_select"]

    @cached_property
    def root_power(self) -> Callable[[Base], Base] | None:
        chain, doc = (
            self.f.formulas.root_power,
            f"r = a^((q - 1) / 2), where p - 1 = q 2^{self._two_adicity} and q is odd",
        )
        return None if chain is None else partial(self._powers.power, "root_power", doc, power_program(chain))

    @procedure()
    def tonelli_shanks(self, start: Secret[Base], first_error: Secret[Base]) -> Secret[Base]:
        """r^2 = start^2 / first_error, for a square whose order is a power of two. Each pass halves that order."""
        root, error, unit = start, first_error, self._routines["base_set_root_of_unity"]()
        for squarings in reversed(range(self._two_adicity - 1)):
            is_done = self._routines["base_is_one"](self._powers.square_times(error, squarings))
            root = select(is_done, root, root * unit)
            unit = unit**2
            error = select(is_done, error, error * unit)
        return root

    @shared(keeps_frame=True)
    def base_sqrt(self, a: Secret[Base]) -> tuple[Secret[Base], Secret[Flag]]:
        """Returns 1 and sets r to a root if a is a square. Otherwise returns 0, and r is of no use."""
        if self.root_power:
            # With p - 1 = q 2^s, the root starts as a^((q + 1) / 2), which is right if s = 1.
            error = self.root_power(a)
            root = error * a
            if self._two_adicity > 1:
                error *= root
        else:
            root, error = a, a
        if self._two_adicity > 1:
            root = self.tonelli_shanks(root, error)
        is_square = self._routines["base_is_root"](root, a)
        return root, is_square

    @shared(keeps_frame=True)
    def quadratic_sqrt(self, a: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """a is a square if its norm is. The root is top / sqrt(trace), and every trace has a root in F_p^2."""
        s = self._routines["middle_norm" if self.f.degree > 2 else "fe_norm"](a)
        s, is_square = self.base_sqrt(s)
        top, trace = self._routines["fe_sqrt_start"](a, s)
        direct, is_plain = self.base_sqrt(trace)
        swapped = self._routines["base_swap_character"](trace)
        swapped, _ = self.base_sqrt(swapped)
        s = self._powers.base_invert(select(is_plain, direct, swapped))
        return self._routines["fe_sqrt_finish"](top, s, is_plain), is_square

    @shared(keeps_frame=True)
    def fe_sqrt(self, a: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """Returns 1 and sets r to a root if a is a square. Otherwise returns 0, and r is of no use."""
        if self.f.degree == 1:
            return self.base_sqrt(a)  # type: ignore[arg-type]
        if self.f.degree == 2:
            return self.quadratic_sqrt(a)
        if self._powers.subfields:
            return self._powers.subfields.sqrt(int(self.f.degree), a)
        # That takes elements of F_p^2, and this is the same step over that field.
        s = self._routines["upper_norm"](a)
        s, is_square = self.quadratic_sqrt(s)
        top, direct, swapped = self._routines["upper_sqrt_start"](a, s)
        direct, is_plain = self.quadratic_sqrt(direct)
        swapped, _ = self.quadratic_sqrt(swapped)
        top, s = self._routines["upper_sqrt_parts"](top, direct, swapped, is_plain)
        s = self._powers.fe_invert(s)
        return top * s, is_square
