"""The square root of a ratio, or of a fixed non-square times it: one power, whichever has a root."""

from functools import cached_property
from itertools import chain
from typing import Any

from curvesmith.algorithms.inversion import POWERS, Powers
from curvesmith.algorithms.roots import Roots
from curvesmith.algorithms.values import Base, Fe
from curvesmith.algorithms.words import clear_limbs_if, take_limbs_if
from curvesmith.derive.field import FiniteField, Fq
from curvesmith.language import Flag, Secret, procedure, select, shared


def even_root(field: FiniteField, square: Fq) -> Fq:
    """The one whose first coefficient that is not 0 is even."""
    root = field.sqrt(square)
    assert root is not None
    return -root if next(filter(None, field.coefficients(root)), 0) % 2 else root


class Ratios:
    unit = POWERS

    def __init__(self, roots: Roots, powers: Powers) -> None:
        self.f, self._roots, self._powers, self._routines = roots.f, roots, powers, roots.f.routines
        self._numbers, self._two_adicity = self.f.numbers, self.f.formulas.two_adicity
        self._base_non_square = self._numbers(*self.f.formulas.constants["root_of_unity"])

    @cached_property
    def non_square(self) -> Fq:
        return next(x for x in chain([self._base_non_square], self._numbers.scattered()) if not x.is_square())

    def _base_constant(self, name: str, value: Fq, doc: str = "") -> Any:
        stored = self.f.code.representation.stored(self._numbers.coefficients(value)[0])
        return self._routines.constant(name, self.f.base, [stored], doc)

    @cached_property
    def _twist(self) -> Any:
        return self.f.named("NON_SQUARE", self.non_square)

    @cached_property
    def _quadratic_constants(self) -> tuple[Any, Any, Any]:
        numbers, below = self._numbers, self._base_non_square
        factor = even_root(numbers, self.non_square * self.non_square.frobenius() / below)
        return (
            self._base_constant("BASE_ONE", numbers(1)),
            self._base_constant("NORM_FACTOR", factor, "Its square is the norm of NON_SQUARE over the N of F_p."),
            self.f.named("RATIO_GAP", even_root(numbers, 1 / below), "Its square is the inverse of the N of F_p."),
        )

    @shared(keeps_frame=True)
    def base_root_of_ratio(self, u: Secret[Base], v: Secret[Base]) -> tuple[Secret[Base], Secret[Flag]]:
        """Returns 1 if u / v is a square, and r is its root. Otherwise r^2 = N u / v, where N is the root of unity
        whose order is 2^{self._two_adicity}. If v is 0, so are r and what is returned.
        """
        product, is_undefined = u * v, self._routines["base_is_zero"](v)
        if self._roots.root_power:
            # With p - 1 = q 2^s, root^2 = error u / v for error = (u v)^q. If s is 1, that is 1 or -1.
            error = self._roots.root_power(product)
            root = error * u
            if self._two_adicity > 1:
                error = error**2 * product
        else:
            root, error = u, product
            clear_limbs_if(is_undefined, root)
        if self._two_adicity > 1:
            unit = self._routines["base_set_root_of_unity"]()
            is_square = self._routines["base_is_one"](self._powers.square_times(error, self._two_adicity - 1))
            root, error = select(is_square, root, root * unit), select(is_square, error, error * unit)
            root = self._roots.tonelli_shanks(root, error)
        is_square = self._routines["base_is_root"](root * v, product)
        return root, is_square & (is_undefined ^ 1)

    @shared(keeps_frame=True)
    def fe_root_of_ratio(self, u: Secret[Fe], v: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """As base_root_of_ratio, in the whole field and with its NON_SQUARE for N."""
        f = self.f
        if f.degree == 1:
            return self.base_root_of_ratio(u, v)  # type: ignore[arg-type]
        a, is_defined = u * f.invert(v), f.is_zero(v) ^ 1
        if f.degree != 2:
            root, is_square = f.sqrt(a)
            other, _ = f.sqrt(a * self._twist)
            take_limbs_if(is_square ^ 1, root, other)
            return root, is_square & is_defined
        # An element is a square if its norm is. Its root is then top / sqrt(trace).
        one, norm_factor, gap = self._quadratic_constants
        s, is_square = self.base_root_of_ratio(self._routines["fe_norm"](a), one)
        take_limbs_if(is_square ^ 1, a, a * self._twist)
        top, trace = self._routines["fe_sqrt_start"](a, select(is_square, s, s * norm_factor))
        s, is_plain = self.base_root_of_ratio(one, trace)
        root = self._routines["fe_scale"](top, s)
        take_limbs_if(is_plain ^ 1, root, root * gap)
        return root, is_square & is_defined


class TwistedRatios:
    """With a non-square that a standard names."""

    def __init__(self, ratios: Ratios, non_square: Fq, name: str) -> None:
        self.f, self._ratios, self._name = ratios.f, ratios, name
        factor = even_root(self.f.numbers, non_square / ratios.non_square)
        doc = f"Its square is {name} over the non-square of fe_root_of_ratio."
        self._factor, self._differs = self.f.named("TWIST_FACTOR", factor, doc), non_square != ratios.non_square

    @procedure(name="root_of_ratio")
    def root(self, u: Secret[Fe], v: Secret[Fe]) -> tuple[Secret[Fe], Secret[Flag]]:
        """Returns 1 if r^2 = u / v. Otherwise r^2 = {self._name} u / v, or else v and r are 0."""
        root, is_square = self._ratios.fe_root_of_ratio(u, v)
        if self._differs:
            take_limbs_if(is_square ^ 1, root, root * self._factor)
        return root, is_square
