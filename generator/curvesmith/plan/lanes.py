"""Chooses how a field lies in the lanes of the target's vectors, and prices formulas there."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from itertools import product

from curvesmith.fields.lowering import FieldCode
from curvesmith.ir.formula import Element, Formula
from curvesmith.lanes.across import Across, Multiples
from curvesmith.lanes.carryless import CarrylessLanes
from curvesmith.lanes.forms import LaneField
from curvesmith.lanes.limbs import Limbs
from curvesmith.lanes.records import Seat
from curvesmith.lanes.routines import Lanes
from curvesmith.lanes.side_by_side import SideBySide
from curvesmith.lanes.words import Words
from curvesmith.models.model import Model
from curvesmith.models.projective import Projective
from curvesmith.spec.tuning import LaneChoices
from curvesmith.targets.target import Target

WORTHWHILE = 0.8
"""Vector code is taken if its estimate is below this share of the scalar code's. It leaves out calls and spills."""

_MOST_SMALL, _LEAST_KEPT = 16, 256  # of a constant
_EAGER_WIDTH = 48  # up to which a sum of carried limbs can be a factor


class LanePrices(Mapping[str, float]):
    """The cost of each routine for one call, which is worked out when it is asked for."""

    def __init__(
        self,
        lanes: Lanes,
        formulas: Mapping[str, Formula],
        constants: Mapping[str, Element],
        aliases: Mapping[str, str],
        inversion: float,
    ) -> None:
        self._lanes, self._constants, self._inversion = lanes, constants, inversion
        self._formulas = {**formulas, **{x: formulas[y] for x, y in aliases.items() if y in formulas}}

    def __getitem__(self, name: str) -> float:
        if name == "fe_invert":
            return self._inversion / self._lanes.calls
        return self._lanes.cost(self._formulas[name], self._constants)

    def __contains__(self, name: object) -> bool:
        return name in self._formulas

    def __iter__(self) -> Iterator[str]:
        return iter(self._formulas)

    def __len__(self) -> int:
        return len(self._formulas)


def kept_multiples(model: Model) -> Multiples:
    """A ladder's step and a complete doubling are three products deep, of which one is by a constant.

    If the multiples by that constant are kept too, and are worked out beside the rest, they are two deep.
    """
    field, found = model.curve.field, [("rungs", Seat(each, "x")) for each in ("VX", "VZ")]
    if field.degree > 1:
        return ()
    if isinstance(model, Projective):
        a, b = (model.constants()[each][0] for each in "ab")
        if _size(a, field.prime) <= _MOST_SMALL and _size(3 * b, field.prime) > _LEAST_KEPT:
            found.append(("point", Seat("Z", b)))
    return tuple(found)


def _size(number: int, prime: int) -> int:
    return min(number % prime, -number % prime)


def lane_options(
    kind: type[Across | SideBySide],
    code: FieldCode,
    target: Target,
    lanes: int,
    steps: Collection[str] = (),
    multiples: Multiples = (),
) -> Iterator[Lanes]:
    own = code.representation
    if code.is_binary and kind is SideBySide:
        yield from (
            Lanes(CarrylessLanes(replace(code, karatsuba=x), lanes), target) for x in (False, True)[: code.degree]
        )
    if code.is_binary or own.spacing:
        return
    words, prime = Words(own.limbs, own.stored_max, own.radix), own.base_modulus
    # In pairs, a product by the field's generator must be a scaling.
    pairs = (
        kind is Across and (lanes, code.degree) == (8, 2) and all(_size(c, prime) <= _MOST_SMALL for c in code.modulus)
    )
    towers = [(False, False), *[(True, False)] * (code.degree > 1), *[(False, True)] * pairs]
    for limbs, (karatsuba, is_paired), is_eager in product(Limbs.variants(prime), towers, (False, True)):
        if limbs.width <= _EAGER_WIDTH or not is_eager:
            field = LaneField(limbs, code.modulus, lanes, karatsuba, is_eager, is_paired=is_paired)
            yield Lanes(Across(field, words, multiples) if kind is Across else SideBySide(field, words), target, steps)


def cheapest_lanes(options: Iterator[Lanes], tuned: LaneChoices, price: Callable[[Lanes], float]) -> Lanes | None:
    listed = [*options]
    wanted = [
        x for x in listed if all(getattr(tuned, key) in (None, value) for key, value in x.lowering.choices.items())
    ]
    listed = wanted or listed
    # Where coefficients can be paired, a formula's products leave lanes enough for that.
    listed = [x for x in listed if x.lowering.choices.get("paired")] or listed
    return min(listed, key=price) if listed[1:] else next(iter(listed), None)
