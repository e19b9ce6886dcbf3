"""Builds the stages of one call. Each mixes its factors from the lanes of earlier ones, and multiplies.

An element has a seat, which is one lane, or two if its coefficients are paired.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count

from curvesmith.ir.formula import Formula, Parameter
from curvesmith.ir.polynomial import total
from curvesmith.lanes.arithmetic import fits
from curvesmith.lanes.builder import Builder
from curvesmith.lanes.forms import LaneField, LaneForms
from curvesmith.lanes.mixing import mixed
from curvesmith.lanes.products import Linear, Mixture, Products
from curvesmith.lanes.records import Layout, Pack

Row = dict[int, Mixture]
"""What some of the seats are to hold."""


class Stages:
    def __init__(
        self, field: LaneField, formula: Formula, products: Products, records: Mapping[Parameter, Layout]
    ) -> None:
        self._field, self._products, self._records = field, products, records
        self._forms, self._seats = LaneForms(field, is_urgent=True), range(field.lanes // field.share)
        (self._flag,) = [each.name for each in formula.parameters if each.type == "flag"] or [""]
        self._places: dict[int, tuple[Pack, int]] = {}  # of each atom
        self._new_atoms = count(len(products.inputs) + len(products.notes))

    def run(self, stages: Sequence[list[int]]) -> Builder:
        forms, products = self._forms, self._products
        for atom, (parameter, seat) in enumerate(products.inputs):
            forms.b.note = f"Loads {parameter.name}."
            self._places[atom] = self._records[parameter].load(forms.f, parameter, 0), seat
        for stage in stages:
            self._multiply(self._seated(stage))
        for parameter in (each for each in self._records if each.is_output):
            forms.b.note = f"Stores {parameter.name}."
            row = {seat: value for (x, seat), value in products.outputs.items() if x == parameter}
            self._records[parameter].store(forms.f, parameter, {0: self._mixed(row)}, 0)
        return forms.b

    def _seated(self, stage: list[int]) -> dict[int, int]:
        """A product's seat is that of the output that takes it, or else that of a factor. That spares shuffles."""
        products, seats = self._products, dict[int, int]()
        wishes = [(seat, atom) for (_, seat), x in products.outputs.items() for atom in x.atoms]
        for side in (0, 1):
            near = ((self._places[x][1], atom) for atom in stage for x in products.sums[atom][0][side].atoms)
            wishes += [(seat, atom) for seat, atom in near if seat < max(len(stage), len(self._seats) // 2)]
        for seat, atom in (*wishes, *((seat, atom) for atom in stage for seat in self._seats)):
            if atom in stage and seat not in seats and atom not in seats.values():
                seats[seat] = atom
        return dict(sorted(seats.items()))

    def _multiply(self, seats: dict[int, int]) -> None:
        forms, products, rows = self._forms, self._products, list[Row]()
        forms.b.note = "The products of " + ", ".join(products.notes[each] for each in seats.values()) + "."
        for turn in range(max(len(products.sums[each]) for each in seats.values())):
            zero = products.atom(0) * 0
            pairs = {x: (*products.sums[atom], *[(zero, zero)] * turn)[turn] for x, atom in seats.items()}
            ordered = {seat: sorted(pair, key=self._ease) for seat, pair in pairs.items()}
            rows += [{seat: pair[side] for seat, pair in ordered.items()} for side in (0, 1)]
        ways = ([self._factor(row) for row in self._lanewise(each)] for each in self._routes(rows))
        packs = min(ways, key=lambda way: forms.b.estimate([limb for pack in way for x in pack for limb in x]))
        factors = [tuple(map(forms.variable, each)) for each in packs]
        turns = [
            forms.tower.square(x) if x == y else forms.tower.multiply(x, y)
            for x, y in zip(factors[::2], factors[1::2], strict=True)
        ]
        pack = tuple(forms.value(total(each)) for each in zip(*turns, strict=True))
        self._places |= {atom: (pack, seat) for seat, atom in seats.items()}

    def _ease(self, x: Mixture) -> tuple[bool, int]:
        """The easier factor of each product goes into the same vector, which then needs less work."""
        return all(map(self._is_ready, x.cases)), -len(x.atoms)

    def _is_ready(self, linear: Linear) -> bool:
        """Whether it is a constant, or an atom that can be a factor as it is."""
        atoms = Mixture((linear, linear)).atoms
        is_bare = len(atoms) == 1 and linear == self._products.atom(atoms[0]).cases[0]
        return not atoms or (is_bare and all(fits(x, self._field.operand) for x in self._places[atoms[0]][0]))

    def _routes(self, rows: list[Row]) -> Iterator[list[Row]]:
        """The same factors, some of them in terms of vectors that are mixed and carried first."""
        yield rows
        if self._field.is_paired:
            named = [*map(self._named, rows)]
            named = [named[rows.index(row)] for row in rows]  # so that a square stays one
            yield named
            yield [row for pair in zip(named[::2], rows[1::2], strict=True) for row in pair]
        yield from filter(None, (self._shared(rows, stays) for stays in (False, True)))

    def _named(self, row: Row) -> Row:
        if not any(x.atoms for x in row.values()):
            return row
        pack, atoms = self._factor(row), {seat: next(self._new_atoms) for seat in row}
        self._places |= {atom: (pack, seat) for seat, atom in atoms.items()}
        return {seat: self._products.atom(atom) for seat, atom in atoms.items()}

    def _shared(self, rows: list[Row], stays: bool) -> list[Row] | None:
        """If the factors' different values fill fewer vectors than the factors do.

        Each gets the seat of a product that takes it, or if it `stays`, that of one of its terms.
        """
        unready = [[(i, x) for i, y in row.items() for x in y.cases if not self._is_ready(x)] for row in rows]
        wishes = {linear: [seat] for row in reversed(unready) for seat, linear in reversed(row)}
        if stays:
            wishes = {x: [self._places[atom][1] for atom in Mixture((x, x)).atoms] for x in wishes}
        vectors = range(-(-len(wishes) // len(self._seats)))
        if not wishes or len(vectors) >= len({tuple(row) for row in unready if row}) * self._field.share:
            return None
        seats: dict[tuple[int, int], Linear] = {}
        for is_choosy in (True, False):
            for linear in (x for x in dict.fromkeys(y for row in unready for _, y in row) if x not in seats.values()):
                options = [(i, j) for i in vectors for j in (wishes[linear] if is_choosy else self._seats)]
                seats |= dict.fromkeys([each for each in options if each not in seats][:1], linear)
        atoms: dict[Linear, Linear] = {}
        for index in vectors:
            row = {seat: Mixture((x, x)) for (i, seat), x in sorted(seats.items(), key=lambda x: x[0]) if i == index}
            atoms |= {row[seat].cases[0]: atom.cases[0] for seat, atom in self._named(row).items()}
        return [{seat: x.mapped(lambda linear: atoms.get(linear, linear)) for seat, x in row.items()} for row in rows]

    def _lanewise(self, rows: list[Row]) -> Iterator[Row]:
        """With i^2 = beta + gamma i, x y = x0 y + x1 (i y). If i^2 = -1, a square is ((x0 + x1)(x0 - x1), 2 x0 x1)."""
        if not self._field.is_paired:
            yield from rows
            return
        beta, gamma = (-self._forms.constant(c).constant_term for c in self._field.modulus[:2])

        def changed(row: Row, change: Callable[[Linear], Linear]) -> Row:
            return {
                seat: x.mapped(lambda linear: (y.centred(self._field.limbs.prime) for y in change(linear)))
                for seat, x in row.items()
            }

        for x, y in zip(rows[::2], rows[1::2], strict=True):
            if (beta, gamma) == (-1, 0) and x == y:
                yield from (changed(x, lambda a: (a[0] + a[1], a[0] * 2)), changed(x, lambda a: (a[0] - a[1], a[1])))
            else:
                yield from (changed(x, lambda a: (a[0], a[0])), y)
                yield from (
                    changed(x, lambda a: (a[1], a[1])),
                    changed(y, lambda a: (a[1] * beta, a[0] + a[1] * gamma)),
                )

    def _factor(self, row: Row) -> Pack:
        return tuple(map(self._forms.operand, self._mixed(row)))

    def _mixed(self, row: Row) -> Pack:
        b = self._forms.b
        clear, set_ = (self._case({seat: x.cases[case] for seat, x in row.items()}) for case in (0, 1))
        return tuple(
            tuple(b.select(self._flag, s, t) for s, t in zip(x, y, strict=True))
            for x, y in zip(set_, clear, strict=True)
        )

    def _case(self, row: Mapping[int, Linear]) -> Pack:
        degree, share, pack = self._field.degree, self._field.share, []
        for first in range(0, degree, share):
            parts = {seat * share + i: linear[first + i] for seat, linear in row.items() for i in range(share)}
            sums = {
                lane: [
                    (source[number % degree // share], seat * share + number % share, c)
                    for (number,), c in part.of_degree(1).terms
                    for source, seat in [self._places[number // degree]]
                ]
                for lane, part in parts.items()
            }
            pack.append(mixed(self._forms.f, sums, {lane: part.constant_term for lane, part in parts.items()}))
        return tuple(pack)
