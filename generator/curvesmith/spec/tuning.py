"""A tuning file: the choices that `curvesmith tune` measured to be fastest for one curve, on each target."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from curvesmith import __version__
from curvesmith.errors import InputError
from curvesmith.spec.text import decode, read_limited

FORMAT: Final = 1
SUFFIX = ".tuning.json"
MAX_LAG = 3
_MAX_BYTES = 64 << 10

# The words of the format. A test holds them to what the planner has.
Coordinates = Literal["jacobian", "projective", "extended", "inverted", "lambda", "lopez-dahab", "mumford"]
Representation = Literal[
    "carry-less",
    "folding",
    "folding-loose",
    "folding-tight",
    "montgomery-1p",
    "montgomery-2p",
    "montgomery-4p",
    "montgomery-full",
    "short-montgomery-2p",
    "short-montgomery-4p",
    "short-montgomery-16p",
    "unsaturated",
]
MAX_WIDTH = 8  # of a window or a comb
_Width = Annotated[int, Field(ge=1, le=MAX_WIDTH)]


class LaneChoices(BaseModel):
    """Of the code on vectors."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    lanes: Literal[0, 4, 8] | None = None  # 0 keeps the scalar code
    limb_bits: Annotated[int, Field(ge=1, le=52)] | None = None
    karatsuba: bool | None = None
    eager: bool | None = None  # whether each product is carried at once
    fused: bool | None = None  # only across the lanes
    paired: bool | None = None  # whether the coefficients of a quadratic extension share a vector
    method: str | None = None
    window: _Width | None = None


class Choices(BaseModel):
    """What is left out is the cost model's choice. So is anything that the spec rules out."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    coordinates: Coordinates | None = None
    representation: Representation | None = None
    karatsuba: bool | None = None
    inversion: Literal["power", "divsteps"] | None = None
    method: str | None = None
    window: _Width | None = None
    fused: bool | None = None  # whether a whole window is one routine
    inlined: bool | None = None  # whether, in a wide field, the steps of loops hold their products or call them
    lag: Annotated[int, Field(ge=0, le=MAX_LAG)] = 0  # how many other steps may come between a step and its user
    comb_teeth: _Width | None = None
    packed: LaneChoices = LaneChoices()  # one call, with its products across the lanes
    side_by_side: LaneChoices = LaneChoices()  # a call in each lane
    tower: LaneChoices = LaneChoices()  # of a pairing, in the choices of G2
    g2: "Choices | None" = None  # of a library with a pairing
    processor: str = ""  # on which they were measured


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    format: Literal[1]
    curve: str  # a digest of the curve and its maps
    targets: dict[str, Choices]

    def text(self) -> str:
        targets = {name: each.model_dump(exclude_defaults=True) for name, each in sorted(self.targets.items())}
        return json.dumps({"format": self.format, "curve": self.curve, "targets": targets}, indent=2) + "\n"


@dataclass(frozen=True)
class TuningFile:
    path: Path
    tuning: Tuning

    def choices(self, curve: str, *targets: str) -> Choices:
        """For the first of the targets that it has."""
        if self.tuning.curve != curve:
            raise InputError(
                f"{self.path} was made for another curve or other maps; remove it, or pass `--tuning none`"
            )
        return next((self.tuning.targets[each] for each in targets if each in self.tuning.targets), Choices())


def tuning_beside(spec: Path) -> Path:
    return spec.with_name(spec.stem + SUFFIX)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if repeated := [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]:
        raise ValueError(f"the key {repeated[0][:40]!r} is repeated")
    return dict(pairs)


def read_tuning(path: Path) -> TuningFile:
    try:
        content = json.loads(decode(read_limited(path, _MAX_BYTES)), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a tuning file: {error}") from None
    if isinstance(content, dict) and isinstance(found := content.get("format"), int) and found > FORMAT:
        raise InputError(f"{path} has format {found}, which needs a newer curvesmith than {__version__}")
    try:
        return TuningFile(path, Tuning.model_validate_json(json.dumps(content)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: {place or 'the whole file'}: {first['msg']}") from None
