"""Lowers a formula for one call, with its independent products across the lanes.

The products go in stages. Each stage mixes its factors from the lanes of earlier stages, and multiplies once.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property

from curvesmith.derive.field import FiniteField
from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.lanes import Kind, LaneParameter, LaneRoutine
from curvesmith.ir.polynomial import total
from curvesmith.lanes.arithmetic import fits
from curvesmith.lanes.forms import LaneField, LaneForms
from curvesmith.lanes.mixing import mixed
from curvesmith.lanes.products import Linear, Mixture, Products
from curvesmith.lanes.records import InLimbs, InWords, Layout, LimbLowering, Pack

_RUNNING = ("point", "rungs")  # what a loop changes. It is mixed before it is multiplied, so it is stored uncarried.
_RUNNING_ROOM, _MOST_RUNNING = 3, 1 << 61  # times a product

Row = dict[int, Mixture]
"""What some of the lanes are to hold."""


class Across(LimbLowering):
    calls = 1

    def layout(self, parameter: Parameter, in_words: Collection[str] = ()) -> Layout:
        if parameter.name in in_words:
            return InWords(self.field, self.words, True)
        is_running = parameter.type in _RUNNING and not self.field.is_eager
        return InLimbs(self.field, self._uncarried if is_running else self.field.limbs.carried, True)

    @cached_property
    def _uncarried(self) -> tuple[int, ...]:
        field, limbs = self.field, self.field.limbs
        forms, layout = (
            LaneForms(LaneField(limbs, field.modulus, 1, field.karatsuba), True),
            InLimbs(field, limbs.carried, True),
        )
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
        constants, ways = formula.constants_among(constants), []
        for joins in (False, True):
            numbers = FiniteField(self.field.limbs.prime, self.field.modulus)
            products = Products(formula, constants, numbers, self.field.limbs.small_max)
            products.finish_in_products(joins)
            ways.append((products, [*_stages(products, self.field.lanes)]))
        # A stage costs about as much for its reduction and carries as for each round of products.
        products, stages = min(ways, key=lambda x: sum(1 + max(len(x[0].sums[y]) for y in stage) for stage in x[1]))
        records = {each: self.layout(each, in_words) for each in formula.parameters if each.type != "flag"}
        ops = _Lowering(self.field, formula, products, records).run(stages).b.finish()
        parameters = (
            records[x].describe(x) if x in records else LaneParameter(x.name, Kind.FLAG) for x in formula.parameters
        )
        name, lanes = self.name_of(formula.name), self.field.lanes
        return LaneRoutine(name, formula.summary, lanes, 1, tuple(parameters), ops, formula, constants)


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


class _Lowering:
    def __init__(
        self, field: LaneField, formula: Formula, products: Products, records: Mapping[Parameter, Layout]
    ) -> None:
        self._field, self._products, self._records = field, products, records
        self._forms = LaneForms(field, is_urgent=True)
        (self._flag,) = [each.name for each in formula.parameters if each.type == "flag"] or [""]
        self._places: dict[int, tuple[Pack, int]] = {}  # of each atom
        self._next_atom = len(products.inputs) + len(products.notes)

    def run(self, stages: Sequence[list[int]]) -> LaneForms:
        forms, products = self._forms, self._products
        for atom, (parameter, lane) in enumerate(products.inputs):
            forms.b.note = f"Loads {parameter.name}."
            self._places[atom] = self._records[parameter].load(forms.f, parameter, 0), lane
        for stage in stages:
            self._multiply(self._seated(stage))
        for parameter in (each for each in self._records if each.is_output):
            forms.b.note = f"Stores {parameter.name}."
            row = {i: products.outputs[x] for i, x in enumerate(parameter.variables) if x in products.outputs}
            self._records[parameter].store(forms.f, parameter, {0: self._mixed(row)}, 0)
        return forms

    def _seated(self, stage: list[int]) -> dict[int, int]:
        """A product's lane is that of the output that takes it, or else that of a factor. That spares shuffles."""
        products, seats = self._products, dict[int, int]()
        outputs = [
            (i, products.outputs.get(x)) for y in self._records for i, x in enumerate(y.variables) if y.is_output
        ]
        wishes = [(lane, atom) for lane, x in outputs if x for atom in x.atoms]
        for side in (0, 1):
            wishes += [(self._places[x][1], atom) for atom in stage for x in products.sums[atom][0][side].atoms]
        for lane, atom in (*wishes, *((lane, atom) for atom in stage for lane in range(self._field.lanes))):
            if atom in stage and lane not in seats and atom not in seats.values():
                seats[lane] = atom
        return dict(sorted(seats.items()))

    def _multiply(self, seats: dict[int, int]) -> None:
        forms, products = self._forms, self._products
        forms.b.note = "The products of " + ", ".join(products.notes[each] for each in seats.values()) + "."
        zero, rows = products.atom(0) * 0, list[Row]()
        for turn in range(max(len(products.sums[each]) for each in seats.values())):
            pairs = {x: (*products.sums[atom], *[(zero, zero)] * turn)[turn] for x, atom in seats.items()}
            ordered = {
                lane: sorted(pair, key=lambda x: all(map(self._is_ready, x.cases))) for lane, pair in pairs.items()
            }
            rows += [{lane: pair[side] for lane, pair in ordered.items()} for side in (0, 1)]
        factors = [tuple(forms.variable(forms.operand(x)) for x in self._mixed(row)) for row in self._shared(rows)]
        turns = [
            forms.tower.square(x) if x == y else forms.tower.multiply(x, y)
            for x, y in zip(factors[::2], factors[1::2], strict=True)
        ]
        pack = tuple(forms.value(total(each)) for each in zip(*turns, strict=True))
        self._places |= {atom: (pack, lane) for lane, atom in seats.items()}

    def _is_ready(self, linear: Linear) -> bool:
        """Whether it is a constant, or an atom that can be a factor as it is."""
        atoms = Mixture((linear, linear)).atoms
        is_bare = len(atoms) == 1 and linear == self._products.atom(atoms[0]).cases[0]
        return not atoms or (is_bare and all(fits(x, self._field.operand) for x in self._places[atoms[0]][0]))

    def _shared(self, rows: list[Row]) -> list[Row]:
        """If the factors' different values fill fewer vectors than the factors do, they are carried in those."""
        lanes, forms = self._field.lanes, self._forms
        unready = [[(i, x) for i, y in row.items() for x in y.cases if not self._is_ready(x)] for row in rows]
        wishes = {linear: lane for row in reversed(unready) for lane, linear in reversed(row)}
        count = -(-len(wishes) // lanes)
        if count >= len({tuple(row) for row in unready if row}):
            return rows
        seats: dict[tuple[int, int], Linear] = {}
        for is_choosy in (True, False):
            for linear in (x for x in dict.fromkeys(y for row in unready for _, y in row) if x not in seats.values()):
                options = [(i, j) for i in range(count) for j in ([wishes[linear]] if is_choosy else range(lanes))]
                seats |= dict.fromkeys([each for each in options if each not in seats][:1], linear)
        atoms: dict[Linear, Linear] = {}
        for index in range(count):
            row = {lane: Mixture((x, x)) for (i, lane), x in sorted(seats.items(), key=lambda x: x[0]) if i == index}
            pack = tuple(map(forms.operand, self._mixed(row)))
            for lane, each in row.items():
                atoms[each.cases[0]] = self._products.atom(self._next_atom).cases[0]
                self._places[self._next_atom] = pack, lane
                self._next_atom += 1
        return [{lane: x.mapped(lambda linear: atoms.get(linear, linear)) for lane, x in row.items()} for row in rows]

    def _mixed(self, row: Row) -> Pack:
        b = self._forms.b
        clear, set_ = (self._case({lane: x.cases[case] for lane, x in row.items()}) for case in (0, 1))
        return tuple(
            tuple(b.select(self._flag, s, t) for s, t in zip(x, y, strict=True))
            for x, y in zip(set_, clear, strict=True)
        )

    def _case(self, row: Mapping[int, Linear]) -> Pack:
        degree, pack = self._field.degree, []
        for parts in ({lane: linear[i] for lane, linear in row.items()} for i in range(degree)):
            sums = {
                lane: [
                    (source[number % degree], index, c)
                    for (number,), c in part.of_degree(1).terms
                    for source, index in [self._places[number // degree]]
                ]
                for lane, part in parts.items()
            }
            pack.append(mixed(self._forms.f, sums, {lane: part.constant_term for lane, part in parts.items()}))
        return tuple(pack)
