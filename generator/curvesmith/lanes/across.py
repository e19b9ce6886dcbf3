"""Lowers a formula for one call, with its independent products across the lanes.

The products go in stages. Each stage mixes its factors from the lanes of earlier stages, and multiplies once.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from curvesmith.derive.field import FiniteField
from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.lanes import Kind, LaneParameter, LaneRoutine
from curvesmith.lanes.forms import LaneField, LaneForms
from curvesmith.lanes.products import Products
from curvesmith.lanes.records import InLimbs, InWords, Layout, LimbLowering, Seat
from curvesmith.lanes.stages import Stages

_RUNNING = ("point", "rungs")  # what a loop changes. It is mixed before it is multiplied, so it is stored uncarried.
_RUNNING_ROOM, _MOST_RUNNING = 3, 1 << 61  # times a product


Multiples = tuple[tuple[str, Seat], ...]
"""Of members, which a type keeps in spare lanes because they save its routines a stage."""


@dataclass(frozen=True)
class Across(LimbLowering):
    multiples: Multiples = ()

    @property
    def calls(self) -> int:
        return 1

    def _seats(self, parameter: Parameter, in_words: Collection[str]) -> tuple[Seat, ...]:
        """A member that only scales others comes last, so that the rest lie in pairs."""
        own = tuple(map(Seat, parameter.members or ("",)))
        more = [seat for kind, seat in self.multiples if kind == parameter.type and parameter.name not in in_words]
        return tuple(sorted((*own, *more), key=lambda seat: any(seat.member == each.factor for each in more)))

    def layout(self, parameter: Parameter, in_words: Collection[str] = ()) -> Layout:
        if parameter.name in in_words:
            return InWords(self.field, self.words, True)
        is_running = parameter.type in _RUNNING and not self.field.is_eager
        return InLimbs(
            self.field, self._uncarried if is_running else self.field.limbs.carried, self._seats(parameter, ())
        )

    @cached_property
    def _uncarried(self) -> tuple[int, ...]:
        field, limbs = self.field, self.field.limbs
        forms = LaneForms(LaneField(limbs, field.modulus, 1, field.karatsuba), True)
        layout = InLimbs(forms.field, limbs.carried)
        x, y = (tuple(map(forms.variable, layout.load(forms.f, Parameter(each, "fe", False), 0))) for each in "xy")
        product = [forms.f.positive(forms.value(each)) for each in forms.tower.multiply(x, y)]
        lower, top = (
            max(limb.most for each in product for limb in each[part]) for part in (slice(-1), slice(-1, None))
        )
        maxima = (*[lower] * (limbs.count - 1), top)
        return tuple(
            max(least, min(_MOST_RUNNING, _RUNNING_ROOM * x)) for x, least in zip(maxima, limbs.carried, strict=True)
        )

    def lower(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> LaneRoutine:
        field, constants, ways = self.field, formula.constants_among(constants), []
        records = {each: self.layout(each, in_words) for each in formula.parameters if each.type != "flag"}
        seats = {each: self._seats(each, in_words) for each in records}
        for joins in (False, True):
            products = Products(formula, constants, FiniteField(field.limbs.prime, field.modulus), field.limbs, seats)
            products.finish_in_products(joins)
            ways.append((products, [*_stages(products, field.lanes // field.share)]))
        # A stage costs about as much for its reduction and carries as for each round of products.
        products, stages = min(ways, key=lambda x: sum(1 + max(len(x[0].sums[y]) for y in stage) for stage in x[1]))
        ops = Stages(field, formula, products, records).run(stages).finish(is_urgent=True)
        parameters = (
            records[x].describe(x) if x in records else LaneParameter(x.name, Kind.FLAG) for x in formula.parameters
        )
        return LaneRoutine(
            self.name_of(formula.name), formula.summary, field.lanes, 1, tuple(parameters), ops, formula, constants
        )


def _stages(products: Products, lanes: int) -> Iterator[list[int]]:
    """Of the products that are ready, a stage takes those with the longest chains after them."""
    needs = {atom: products.needs(atom) for atom in products.sums}

    @cache
    def height(atom: int) -> int:
        return 1 + max((height(each) for each in needs if atom in needs[each]), default=0)

    waiting = set(needs)
    while waiting:
        ready = sorted((x for x in waiting if waiting.isdisjoint(needs[x])), key=lambda x: (-height(x), x))
        yield ready[:lanes]
        waiting.difference_update(ready[:lanes])
