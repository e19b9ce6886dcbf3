"""What the planner is asked for. It refuses by naming a key of the spec, and never sees the spec's text."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING

from curvesmith.derive.curve import Curve
from curvesmith.derive.field import FiniteField
from curvesmith.derive.hashing.suite import Suite
from curvesmith.derive.pairing.groups import PairingGroups
from curvesmith.errors import RefusalError
from curvesmith.ir.formula import Replacements
from curvesmith.plan.economy import Economy
from curvesmith.spec.schema import Preferences
from curvesmith.spec.tuning import Choices
from curvesmith.targets.target import Target

if TYPE_CHECKING:
    from curvesmith.plan.whole import CurvePlan


class Source(StrEnum):
    """The language of a library."""

    C = "c"
    RUST = "rust"
    GO = "go"


@dataclass(frozen=True)
class Request:
    name: str
    prefix: str
    description: str
    resolved_spec: str  # which the library carries, and the prover starts from
    numbers: FiniteField
    curve: Curve | None
    suite: Suite | None  # of hashing to it
    preferences: Preferences
    target: Target
    choices: Choices  # from a tuning
    economy: Economy
    language: Source = Source.C
    replacements: Replacements = field(default_factory=Replacements)
    pairing: PairingGroups | None = None  # in the requests of both groups
    g1: "CurvePlan | None" = None  # in that of G2, whose procedures may call the exports of G1
    left_out: tuple[str, ...] = ()  # of `features: all`, each with the reason


@dataclass(frozen=True)
class Wish:
    """`features: all` allows a feature where it suits. Listing it, or setting its key, asks for it."""

    is_allowed: bool
    request: tuple[str | int, ...]  # the key that asks for it, if any does

    @staticmethod
    def of(preferences: Preferences, feature: str, key: str = "") -> "Wish":
        features = preferences.features
        is_allowed = features == "all" or feature in features
        if key and getattr(preferences, key) != "auto":
            if not is_allowed:
                raise RefusalError(f"this belongs to the feature `{feature}`, which `features` leaves out", key)
            return Wish(True, (key,))
        return Wish(is_allowed, ("features", features.index(feature)) if is_allowed and features != "all" else ())

    def unless(self, is_unsuitable: bool) -> "Wish":
        """Then only a request brings the feature."""
        return replace(self, is_allowed=self.is_allowed and (bool(self.request) or not is_unsuitable))

    def has_room(self, feature: str, target: Target) -> bool:
        """Of a feature that takes scratch memory. On a microcontroller, only a request brings it."""
        ram = target.platform.ram_bytes
        obstacle = f"`{feature}` needs more memory than the {ram} bytes of {target.name}" if ram else ""
        return self.unless(target.is_small).is_granted(obstacle)

    def is_granted(self, obstacle: str = "") -> bool:
        """An obstacle is an error if the spec asked for the feature. Otherwise the feature is just left out."""
        if obstacle and self.request:
            raise RefusalError(obstacle, *self.request)
        return self.is_allowed and not obstacle
