"""How a library trades speed for room. `optimize` sets this as a whole, and a budget piece by piece."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from curvesmith.fields.fused import Style
from curvesmith.spec.schema import Preferences
from curvesmith.targets.target import Target


class Sums(StrEnum):
    """How [a]G + [b]Q is worked out, from the most stack to the least."""

    SCHEDULED = "scheduled"  # by the loop that all methods in variable time share
    LISTED = "listed"  # from lists of digits, with tables of whole points
    BITWISE = "bitwise"  # with no table


class Work(NamedTuple):
    """Estimated instructions."""

    in_field: float
    other: float = 0  # that do not depend on the field's kernels


def has_styles(target: Target) -> bool:
    return target.calls_kernels and not target.field_machine.is_eager


@dataclass(frozen=True)
class Economy:
    field: Style | None = Style.LAZY  # None for the fastest
    inlines_loops: bool = True  # in a short field
    has_short_code: bool = False  # whether C is compiled for size, and calls are written for it
    rolls_hashes: bool = False  # whether a hash's rounds stay a loop
    has_short_hash: bool = False  # whether it also pads byte by byte, and HMAC keeps its key instead of two states
    has_short_inversion: bool = False  # whether it is a power, whatever divsteps would gain
    sums: Sums = Sums.SCHEDULED

    @staticmethod
    def of(preferences: Preferences, target: Target) -> "Economy":
        optimize, is_short = preferences.optimize, preferences.optimize == "size"
        is_bitwise = preferences.wide_table == 0 or (is_short and target.is_small and preferences.wide_table == "auto")
        return Economy(
            field=(Style.LOOPED if is_short else None) if has_styles(target) else Style.LAZY,
            inlines_loops=optimize == "speed",
            has_short_code=is_short or target.is_cramped,
            rolls_hashes=is_short or target.platform.is_bare_metal,
            has_short_hash=is_short or target.is_cramped,
            has_short_inversion=is_short and target.is_small,
            sums=Sums.BITWISE if is_bitwise else Sums.LISTED if target.is_small else Sums.SCHEDULED,
        )
