"""The square root of a ratio, or of a fixed non-square times it: one power, whichever has a root."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain
from typing import Annotated, Any

from curvesmith.algorithms.inversion import POWERS, Powers, PowersInLanes
from curvesmith.algorithms.paths import Paths
from curvesmith.algorithms.power_programs import power_program
from curvesmith.algorithms.roots import Roots
from curvesmith.algorithms.side_by_side import SideBySideField
from curvesmith.algorithms.values import Base, Fe
from curvesmith.algorithms.words import clear_limbs_if, take_limbs_if
from curvesmith.derive.field import FiniteField, Fq
from curvesmith.fields.field_formulas import FieldFormulas
from curvesmith.language import Constant, Flag, Out, Secret, Sized, Slice, Unit, procedure, select, shared, zeros

_FEWEST_AT_ONCE = 2

Several = Annotated[Slice[Fe], Sized(lambda owner: owner.most)]


def even_root(field: FiniteField, square: Fq) -> Fq:
    """The one whose first coefficient that is not 0 is even."""
    root = field.sqrt(square)
    assert root is not None
    return -root if next(filter(None, field.coefficients(root)), 0) % 2 else root


def non_square_of(field: FiniteField, formulas: FieldFormulas) -> Fq:
    return next(x for x in chain([field(*formulas.constants["root_of_unity"])], field.scattered()) if not x.is_square())


class Ratios:
    unit = POWERS

    def __init__(self, roots: Roots, powers: Powers) -> None:
        self.f, self._roots, self._powers, self._routines = roots.f, roots, powers, roots.f.routines
        self._numbers, self._two_adicity = self.f.numbers, self.f.formulas.two_adicity
        self._base_non_square = self._numbers(*self.f.formulas.constants["root_of_unity"])
        self.non_square = non_square_of(self._numbers, self.f.formulas)

    def _base_constant(self, name: str, value: Fq, doc: str = "") -> Any:
        stored = self.f.code.representation.stored(self._numbers.coefficients(value)[0])
        return self._routines.constant(name, self.f.base, [stored], doc)

    @cached_property
    def _twist(self) -> Any:
        return self.f.named("NON_SQUARE", self.non_square)

    @cached_property
    def _base_one(self) -> Any:
        return self._base_constant("BASE_ONE", self._numbers(1))

    @cached_property
    def _quadratic_constants(self) -> tuple[Any, Any]:
        numbers, below = self._numbers, self._base_non_square
        factor = even_root(numbers, self.non_square * self.non_square.frobenius() / below)
        return (
            self._base_constant("NORM_FACTOR", factor, "Its square is the norm of NON_SQUARE over the N of F_p."),
            self.f.named("RATIO_GAP", even_root(numbers, 1 / below), "Its square is the inverse of the N of F_p."),
        )

    @shared(keeps_frame=True)
    def root_from_power(
        self, u: Secret[Base], v: Secret[Base], power: Secret[Base]
    ) -> tuple[Secret[Base], Secret[Flag]]:
        """As base_root_of_ratio, given (u v)^((q - 1) / 2), where p - 1 = q 2^{self._two_adicity}."""
        # root^2 = error u / v for error = (u v)^q, whose order is a power of two.
        product, is_undefined, root = u * v, self._routines["base_is_zero"](v), power * u
        if not self._roots.root_power:
            clear_limbs_if(is_undefined, root)
        if self._two_adicity > 1:
            error, unit = power**2 * product, self._routines["base_set_root_of_unity"]()
            is_square = self._routines["base_is_one"](self._powers.square_times(error, self._two_adicity - 1))
            root, error = select(is_square, root, root * unit), select(is_square, error, error * unit)
            root = self._roots.tonelli_shanks(root, error)
        is_square = self._routines["base_is_root"](root * v, product)
        return root, is_square & (is_undefined ^ 1)

    @shared(keeps_frame=True)
    def base_root_of_ratio(self, u: Secret[Base], v: Secret[Base]) -> tuple[Secret[Base], Secret[Flag]]:
        """Returns 1 if u / v is a square, and r is its root. Otherwise r^2 = N u / v, where N is the root of unity
        whose order is 2^{self._two_adicity}. If v is 0, so are r and what is returned.
        """
        return self.root_from_power(u, v, self._roots.root_power(u * v) if self._roots.root_power else self._base_one)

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
        norm_factor, gap = self._quadratic_constants
        one = self._base_one
        s, is_square = self.base_root_of_ratio(self._routines["fe_norm"](a), one)
        take_limbs_if(is_square ^ 1, a, a * self._twist)
        top, trace = self._routines["fe_sqrt_start"](a, select(is_square, s, s * norm_factor))
        s, is_plain = self.base_root_of_ratio(one, trace)
        root = self._routines["fe_scale"](top, s)
        take_limbs_if(is_plain ^ 1, root, root * gap)
        return root, is_square & is_defined


class ManyRatios:
    """From `fewest` roots on, their powers are raised side by side."""

    unit = Unit("roots_in_lanes", "The powers of several square roots, each in its own lane.")

    def __init__(self, ratios: Ratios, side_by_side: Callable[[], SideBySideField], fewest: int, paths: Paths) -> None:
        self.f, self._ratios, self._fewest, self._has_vectors = ratios.f, ratios, fewest, paths.has_vectors
        self._lanes = side_by_side() if fewest else None
        self.most = Constant("ROOTS_AT_ONCE", int(self._lanes.lanes) if self._lanes else _FEWEST_AT_ONCE)

    @cached_property
    def _power(self) -> Callable[[Fe], Fe]:
        assert self._lanes and self.f.formulas.root_power
        program = power_program(self.f.formulas.root_power)
        return partial(PowersInLanes(self._lanes.f).power, "root_power_in_lanes", "r = a^((q - 1) / 2)", program)

    @shared(keeps_frame=True)
    def root_powers(self, a: Secret[Several]) -> Secret[Several]:
        """r[i] = a[i]^((q - 1) / 2), as root_from_power takes it."""
        assert self._lanes
        return self._lanes.store(self._power(self._lanes.load(a)))

    @procedure()
    def roots_of_ratios(
        self,
        most: int,
        roots: Out[Secret[Slice[Fe]]],
        are_squares: Out[Secret[Slice[Flag]]],
        u: Secret[Slice[Fe]],
        v: Secret[Slice[Fe]],
    ) -> None:
        """fe_root_of_ratio for each of up to {most}."""
        if self._lanes and self._fewest <= most <= self.most and len(u) >= self._fewest and self._has_vectors():
            powers = zeros(Several)
            for i in range(len(u)):
                powers[i] = u[i] * v[i]
            powers = self.root_powers(powers)
            for i in range(len(u)):
                roots[i], are_squares[i] = self._ratios.root_from_power(u[i], v[i], powers[i])  # type: ignore[arg-type]
            return
        for i in range(len(u)):
            roots[i], are_squares[i] = self._ratios.fe_root_of_ratio(u[i], v[i])


class Twist:
    """From the non-square of `Ratios` to one that a standard names."""

    def __init__(self, ratios: Ratios, non_square: Fq, name: str) -> None:
        self.f, self._name = ratios.f, name
        factor = even_root(self.f.numbers, non_square / ratios.non_square)
        doc = f"Its square is {name} over the non-square of fe_root_of_ratio."
        self._factor, self._differs = self.f.named("TWIST_FACTOR", factor, doc), non_square != ratios.non_square

    @procedure(name="twisted_root")
    def root(self, found: Secret[Fe], is_square: Secret[Flag]) -> Secret[Fe]:
        """r^2 = u / v, or else {self._name} u / v, from what fe_root_of_ratio has found."""
        root = found
        if self._differs:
            take_limbs_if(is_square ^ 1, root, root * self._factor)
        return root
