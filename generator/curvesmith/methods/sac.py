"""Sign-aligned columns (Faz-Hernandez, Longa and Sanchez): one table for all the images.

The first sub-scalar is written with digits +-1, and every other with digits that are 0 or agree with the
first in their column. If m marks the negative columns, such a row has the value z - m for a plain binary
z, so recoding is one addition. That holds within any window too, which gives the table's index.
"""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from operator import mul
from typing import NamedTuple

from curvesmith.derive.lattice import Vector
from curvesmith.ir.field import Routine
from curvesmith.ir.integer_routine import IntegerRoutine
from curvesmith.ir.polynomial import Polynomial
from curvesmith.ir.scalar_contract import Reading
from curvesmith.methods.method import Method
from curvesmith.methods.scalar_code import negative_columns, signed_row


class Seed(NamedTuple):
    """An image of the point, or its double, from which table entries are summed."""

    image: int
    doubled: bool


class TableStep(NamedTuple):
    """entry[slot] = entry[source] +- seed; or the seed itself, if `source` is negative."""

    slot: int
    source: int
    seed: int
    negate: bool


class SignAligned(Method):
    name = "sac"

    @staticmethod
    def odd_subscalars(dimension: int) -> tuple[bool, ...]:
        return (True, *[False] * (dimension - 1))

    @property
    def least_columns(self) -> int:
        """The first sub-scalar is positive, so m < 2^(columns - 1), and z = s + m must fit."""
        first, *others = self.decomposition.bounds
        return max([first.bit_length(), *((bound - 1).bit_length() + 1 for bound in others)])

    @property
    def tables(self) -> int:
        return 1

    @property
    def entries(self) -> int:
        return 1 << (self.splitting.dimension * self.window - 1)

    @property
    def seeds(self) -> tuple[Seed, ...]:
        images = [Seed(image, False) for image in range(self.splitting.dimension)]
        return (*images, Seed(0, True)) if self.window > 1 else tuple(images)

    @property
    def last_table(self) -> list[Vector]:
        """Indexed by the windows of m, z1, z2, ... side by side, for a top column that is positive."""
        size = 1 << self.window
        rows = [range(size // 2), *[range(size)] * (self.splitting.dimension - 1)]
        return [(size - 1 - 2 * m, *(z - m for z in others)) for m, *others in product(*rows)]

    @cached_property
    def table_steps(self) -> tuple[TableStep, ...]:
        """One addition for each entry, found breadth first from the entries that are seeds."""
        entries, seeds = self.last_table, self._seed_vectors
        unreached = {vector: slot for slot, vector in enumerate(entries)}
        steps = [TableStep(unreached.pop(v), -1, i, False) for i, v in enumerate(seeds) if v in unreached]
        queue = deque(step.slot for step in steps)
        while queue:
            source = queue.popleft()
            for (index, seed), sign in product(enumerate(seeds), (1, -1)):
                vector = tuple(a + sign * b for a, b in zip(entries[source], seed, strict=True))
                if vector in unreached:
                    steps.append(TableStep(unreached.pop(vector), source, index, sign < 0))
                    queue.append(steps[-1].slot)
        return tuple(steps)

    def table_sums(self) -> Iterator[tuple[Vector, Vector]]:
        """The two terms of each addition in the table, for all the signs that the images can have."""
        entries, seeds = self.last_table, self._seed_vectors
        for signs, step in product(self.image_signs(), self.table_steps):
            if step.source >= 0:
                yield tuple(map(mul, entries[step.source], signs)), tuple(map(mul, seeds[step.seed], signs))

    def table_is_sound(self, addition_is_complete: bool) -> bool:
        value, order = self.decomposition.scalar_of, self.decomposition.order
        return addition_is_complete or all(value(a) not in (value(b), order - value(b)) for a, b in self.table_sums())

    def last_addend(self, subscalars: Vector) -> Vector:
        size = 1 << self.window
        m = (-1 - abs(subscalars[0])) // 2 % size
        digits = [size - 1 - 2 * m, *((abs(s) + m) % size - m for s in subscalars[1:])]
        return tuple(-digit if s < 0 else digit for digit, s in zip(digits, subscalars, strict=True))

    def image_signs(self) -> Iterator[Vector]:
        return product((1, -1), repeat=self.splitting.dimension)

    def recode_routine(self) -> Routine:
        code, bits = IntegerRoutine(self.machine), self.signed_bits
        subscalars = code.load("s", f"subscalars{self.suffix}", self.splitting.dimension, (1 << bits) - 1)
        signs, sizes = [], []
        for j, s in enumerate(subscalars):
            signs.append(code.line(f"sign{j}", f"whether s{j} is negative", code.quotient(s, bits - 1)))
            size = code.choose(signs[j], code.wrapping([(-1, s)], 0, bits), s)
            sizes.append(code.line(f"size{j}", f"|s{j}|", size))
        m = negative_columns(code, "m", sizes[0], self.columns)
        rows = [
            code.line(f"z{j}", f"|s{j}| + m", code.wrapping([(1, size), (1, m)], 0, self.columns))
            for j, size in enumerate(sizes[1:], 1)
        ]
        code.store("r", f"digit_rows{self.suffix}", [m, *rows])
        code.store("negative", f"negatives{self.suffix}", signs)
        summary = (
            "Row 0 of r marks the negative columns of |s0|, and row j is |sj| plus row 0. The signs go in negative."
        )
        return code.finish(f"scalar_recode{self.suffix}", summary)

    def readings(self) -> tuple[Reading, ...]:
        dimension, row = self.splitting.dimension, Polynomial.variable
        values = [signed_row(0, self.columns), *(row(j) - row(0) for j in range(1, dimension))]
        return tuple(Reading(value, negated_by=dimension + j) for j, value in enumerate(values))

    @property
    def _seed_vectors(self) -> list[Vector]:
        images = range(self.splitting.dimension)
        return [tuple((j == seed.image) * (1 + seed.doubled) for j in images) for seed in self.seeds]
