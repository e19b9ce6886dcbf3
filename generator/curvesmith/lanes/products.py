"""Reads a formula as its products, and the linear maps between them. The products are what fills the lanes."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import gcd

from curvesmith.derive.field import FiniteField, Fq
from curvesmith.ir.expression import Apply, Expression, Integer, Name
from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.polynomial import Polynomial, total
from curvesmith.lanes.limbs import Limbs
from curvesmith.lanes.records import Seat

Linear = tuple[Polynomial, ...]
"""An element's coefficients. In degree d, variable d a + i is coefficient i of atom a: an input, or a product."""


@dataclass(frozen=True)
class Mixture:
    """A linear combination of atoms, if the formula's flag is clear and if it is set."""

    cases: tuple[Linear, Linear]

    @staticmethod
    def of_atom(atom: int, degree: int) -> "Mixture":
        linear = tuple(Polynomial.variable(atom * degree + i) for i in range(degree))
        return Mixture((linear, linear))

    def mapped(self, change: Callable[[Linear], Iterable[Polynomial]]) -> "Mixture":
        return Mixture((tuple(change(self.cases[0])), tuple(change(self.cases[1]))))

    def __add__(self, other: "Mixture") -> "Mixture":
        clear, set_ = (tuple(map(Polynomial.__add__, x, y)) for x, y in zip(self.cases, other.cases, strict=True))
        return Mixture((clear, set_))

    def __mul__(self, factor: int) -> "Mixture":
        return self.mapped(lambda linear: (each * factor for each in linear))

    @property
    def _parts(self) -> list[Polynomial]:
        return [each for linear in self.cases for each in linear]

    @property
    def atoms(self) -> list[int]:
        return sorted({number // len(self.cases[0]) for each in self._parts for number in each.variables})

    @property
    def largest(self) -> int:
        return max((abs(c) for each in self._parts for monomial, c in each.terms if monomial), default=0)

    def primitive(self) -> tuple[int, "Mixture"]:
        """An integer, and what is left without it. Most of its coefficients are then positive."""
        coefficients = [c for each in self._parts for _, c in each.terms]
        signs = sum(1 if c > 0 else -1 for c in coefficients)
        common = gcd(*coefficients) * (-1 if signs < 0 else 1)
        return common, self.mapped(lambda linear: (Polynomial.of((m, c // common) for m, c in x.terms) for x in linear))


Pair = tuple[Mixture, Mixture]
Seats = Mapping[Parameter, Sequence[Seat]]


class Products:
    """`sums` has each atom that is not an input, as a sum of products. `outputs` are by parameter and seat."""

    def __init__(
        self, formula: Formula, constants: Mapping[str, Element], field: FiniteField, limbs: Limbs, seats: Seats
    ) -> None:
        self._field, self._small_max, self._medium_max = field, limbs.small_max, limbs.medium_max
        self.inputs = [(x, i) for x, own in seats.items() if not x.is_output for i in range(len(own))]
        self.sums: dict[int, list[Pair]] = {}
        self.notes: dict[int, str] = {}
        self._depths: dict[int, int] = {}
        self._names = {name: self._constant(field(*each)) for name, each in constants.items()}
        given = {(x, seats[x][i]): self.atom(atom) for atom, (x, i) in enumerate(self.inputs)}
        self._names |= {seat.variable(x): atom for (x, seat), atom in given.items() if seat.factor == 1}
        self._multiples = {self._parts(x, seat): atom for (x, seat), atom in given.items() if seat.factor != 1}
        self._factors = [*dict.fromkeys(factor for _, factor in self._multiples)]
        for line in formula.statements:
            self._names[line.target] = self._evaluate(line.expression)
            self.notes |= {atom: line.target for atom in self.sums if atom not in self.notes}
        self.outputs = {
            (x, i): self._times(*self._parts(x, seat))
            for x, own in seats.items()
            for i, seat in enumerate(own)
            if x.is_output and seat.variable(x) in formula.outputs()
        }
        needed = {x for each in self.outputs.values() for x in each.atoms}
        for atom in reversed(self.sums):
            needed |= self.needs(atom) if atom in needed else set()
        self.notes = {atom: self.notes.get(atom, "a multiple") for atom in self.sums}
        self.sums = {atom: pairs for atom, pairs in self.sums.items() if atom in needed}

    def _parts(self, parameter: Parameter, seat: Seat) -> Pair:
        factor = seat.factor
        second = (
            self._names[f"{parameter.name}.{factor}"]
            if isinstance(factor, str)
            else self._constant(self._field(factor))
        )
        return self._names[seat.variable(parameter)], second

    def atom(self, number: int) -> Mixture:
        return Mixture.of_atom(number, self._field.degree)

    def needs(self, atom: int) -> set[int]:
        return {each for pair in self.sums[atom] for operand in pair for each in operand.atoms}

    def finish_in_products(self, joins: bool) -> None:
        """A product that only one output takes gets its coefficient beforehand, when a factor is mixed anyway.

        With `joins`, those of one output become one sum, which has one lane and one reduction.
        """
        uses = Counter(x for each in self.outputs.values() for x in each.atoms)
        uses.update(x for atom in self.sums for x in self.needs(atom))
        for name, output in self.outputs.items():
            own: list[int] = []
            for atom in (each for each in output.atoms if each in self.sums and uses[each] == 1):
                c = dict(output.cases[0][0].terms).get((atom * self._field.degree,), 0)
                ((a, b),), rest = self.sums[atom], output + self.atom(atom) * -c
                a, b = (b, a) if not a.atoms or 0 < b.largest < a.largest else (a, b)
                if atom in rest.atoms or (a * c).largest > self._small_max:
                    continue
                self.sums[atom], output = [(a * c, b)], rest + self.atom(atom)
                own.append(atom)
            for atom in own[1:] if joins else ():
                self.sums[own[0]] += self.sums.pop(atom)
                output += self.atom(atom) * -1
            self.outputs[name] = output

    def _constant(self, element: Fq) -> Mixture:
        linear = tuple(Polynomial.constant(c).centred(self._field.prime) for c in self._field.coefficients(element))
        return Mixture((linear, linear))

    def _evaluate(self, expression: Expression) -> Mixture:
        match expression:
            case Integer(value):
                return self._constant(self._field(value))
            case Name(name):
                return self._names[name]
            case Apply("^", (a, Integer(2))):
                return self._times(*[self._evaluate(a)] * 2)
            case Apply("select", (_, a, b)):
                return Mixture((self._evaluate(b).cases[0], self._evaluate(a).cases[1]))
            case Apply(function, arguments):
                operands = [*map(self._evaluate, arguments)]
        match function, operands:
            case "+" | "-", [x, y]:
                return x + y * (1 if function == "+" else -1)
            case "neg", [x]:
                return x * -1
            case "*", [x, y]:
                return self._times(x, y)
            case "frob", [x]:
                return self._conjugate(x)
        raise ValueError(f"`{function}` cannot stand here")

    def _times(self, x: Mixture, y: Mixture) -> Mixture:
        for constant, other in ((x, y), (y, x)):
            if not constant.atoms and constant.cases[0] == constant.cases[1]:
                element = self._field(*(each.constant_term for each in constant.cases[0]))
                scaled = self._image(other, [element * each for each in self._basis])
                if scaled.largest <= self._medium_max:
                    return scaled
                for factor in (each for each in self._factors if not each.atoms):
                    ratio = self._constant(element / self._field(factor.cases[0][0].constant_term))
                    if abs(c := ratio.cases[0][0].constant_term) <= self._small_max:
                        return self._multiple(other, factor) * c
                common, other = other.primitive()
                return self._product(other, self._constant(element * common))
        if x in self._factors or y in self._factors:
            return self._multiple(*((y, x) if x in self._factors else (x, y)))
        return self._plain_product(x, y)

    def _multiple(self, x: Mixture, factor: Mixture) -> Mixture:
        """The factor goes into the products that x is made of, down to the inputs' multiples, if that is less deep."""
        if (x, factor) not in self._multiples:
            ways = [self._plain_product(x, factor)]
            if len(x.atoms) == 1 and x == self.atom(x.atoms[0]):
                for a, b in self.sums.get(x.atoms[0], ()):
                    ways += [self._plain_product(self._multiple(s, factor), t) for s, t in ((a, b), (b, a)) if s.atoms]
            elif not any(linear.constant_term for (linear,) in x.cases):
                clear, set_ = (
                    sum((self._multiple(self.atom(atom), factor) * c for (atom,), c in linear.terms), x * 0)
                    for (linear,) in x.cases
                )
                ways.append(Mixture((clear.cases[0], set_.cases[1])))
            self._multiples[x, factor] = min(ways, key=self._depth)
        return self._multiples[x, factor]

    def _depth(self, x: Mixture) -> int:
        return max((self._depths.get(each, 0) for each in x.atoms), default=0)

    def _plain_product(self, x: Mixture, y: Mixture) -> Mixture:
        (c, x), (d, y) = x.primitive() if x.atoms else (1, x), y.primitive() if y.atoms else (1, y)
        if abs(c * d) > self._small_max:
            return self._product(x * c, y * d)
        return self._product(x, y) * (c * d)

    def _conjugate(self, x: Mixture) -> Mixture:
        images = [each.frobenius() for each in self._basis]
        if (whole := self._image(x, images)).largest <= self._small_max:
            return whole
        zero, one = self._field(0), self._field(1)
        parts = (self._image(x, [one if j == i else zero for j in range(len(images))]) for i in range(len(images)))
        return sum((self._times(part, self._constant(y)) for part, y in zip(parts, images, strict=True)), x * 0)

    @property
    def _basis(self) -> list[Fq]:
        return [self._field(*[0] * i, 1) for i in range(self._field.degree)]

    def _image(self, x: Mixture, images: list[Fq]) -> Mixture:
        """Under the linear map that takes the basis to these."""
        rows = [*zip(*map(self._field.coefficients, images), strict=True)]
        return x.mapped(
            lambda linear: (total(map(Polynomial.__mul__, linear, row)).centred(self._field.prime) for row in rows)
        )

    def _product(self, x: Mixture, y: Mixture) -> Mixture:
        known = (atom for atom, (pair,) in self.sums.items() if pair in ((x, y), (y, x)))
        atom = next(known, len(self.inputs) + len(self.sums))
        self.sums.setdefault(atom, [(x, y)])
        self._depths[atom] = 1 + max(self._depth(x), self._depth(y))
        return self.atom(atom)
