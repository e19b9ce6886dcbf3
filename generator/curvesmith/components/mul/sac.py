"""Sign-aligned columns (Faz-Hernandez, Longa and Sanchez), with one table of sums for all the images."""

from collections.abc import Iterator
from functools import cached_property, partial

from curvesmith.algorithms.tables import AffineTables, Sums
from curvesmith.algorithms.values import Entry, Fe, Point, ScalarBytes
from curvesmith.algorithms.windows import DigitRows, Product
from curvesmith.components.exceptions import can_fail, claim, relations_of_images
from curvesmith.components.mul.windowed import Signs, WindowedMul
from curvesmith.language import Out, Secret, Size, Slice, Word, array, blank, procedure, select
from curvesmith.methods.sac import SignAligned
from curvesmith.plan.costs import Costs
from curvesmith_verify.smt.exceptions import prove_sums
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises


class SignAlignedMul(WindowedMul):
    name, shape = SignAligned.name, SignAligned
    method: SignAligned

    @staticmethod
    def table_cost(method: SignAligned, costs: Costs) -> float:
        seeds = sum(map(costs.point_map, range(1, method.splitting.dimension)))
        seeds += sum(costs["entry_from_point"] + each.doubled * costs["point_double"] for each in method.seeds)
        step = costs.model.table_step_cost(costs.routines, is_progression=False)
        return costs.model.table_cost(costs.routines) + seeds + sum(x.source >= 0 for x in method.table_steps) * step

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        if can_fail(self.plan):
            proof = partial(prove_sums, relations_of_images(self.plan, premises), [*self.method.table_sums()])
            yield claim("no sum in the table of mul is exceptional", proof)
        yield from super().claims(premises)

    @property
    def explanation(self) -> str:
        return (
            f"The signs move to the points. Then s0, which is odd, is a sum of +-2^i over all {self.method.columns} "
            "columns, and the others are written with digits that are 0 or have their column's sign (sign-aligned "
            "columns). So one table of sums serves all the images, and a window needs one addition."
        )

    @cached_property
    def _sums(self) -> Sums:
        return Sums.of(self.method, self.entries, self.library.module.records)

    @procedure()
    def digit_at(self, rows: Secret[DigitRows], term: Size, window: Size) -> Secret[Word]:
        """The rows' windows side by side. The top column of the first is the sign."""
        digit: Word = 0
        for row in range(self.g.dimension):
            digit = digit << self.window | self.window_of(rows.limbs[row], window)
        return digit

    @procedure(results=("rows", "signs"))
    def recode_with_signs(self, k: Secret[ScalarBytes]) -> tuple[Secret[DigitRows], Secret[Signs]]:
        whole, signs = self.g.scalar_from_bytes(k), blank(Signs)
        parts = self.split(whole)
        rows, negative = self.recode(parts)
        for i in range(self.g.dimension):
            signs.are_negative[i] = negative.limbs[i][0]
        return rows, signs

    @procedure()
    def find_seeds(self, seeds: Out[Secret[Slice[Point]]], p: Secret[Point], signs: Secret[Signs]) -> None:
        """The images of p with their sub-scalars' signs.{" The last is twice the first." * (self.window > 1)}"""
        g = self.g
        seeds[0] = p
        for image in g.later_images:
            seeds[image] = g.map_to(image)(seeds[g.source_of(image)])
        for i in range(g.dimension):
            opposite = -seeds[i]
            seeds[i] = select(g.as_flags(signs.are_negative[i]), opposite, seeds[i])
        for index, seed in enumerate(self.method.seeds):
            if seed.doubled:
                seeds[index] = g.double(seeds[seed.image])

    @procedure(results=("frame",))
    def build_tables(self, table: Out[Secret[Slice[Entry]]], p: Secret[Point], signs: Secret[Signs]) -> Secret[Fe]:
        seeds = array(Point, self._sums.seeds)
        self.find_seeds(seeds, p, signs)
        return self.tables.table_of_sums(self._sums, table, seeds)

    @procedure()
    def prepare_two(
        self, a: Out[Secret[Product]], b: Out[Secret[Product]], p: Secret[Slice[Point]], k: Secret[Slice[ScalarBytes]]
    ) -> None:
        """Two tables with one inversion."""
        assert isinstance(self.tables, AffineTables)
        seeds, sums, both = (
            array(Point, self._sums.seeds),
            array(Point, 2 * self.entries),
            array(Entry, 2 * self.entries),
        )
        a.rows, signs = self.recode_with_signs(k[0])
        self.find_seeds(seeds, p[0], signs)
        self.tables.sum_seeds(self._sums, sums, seeds)
        b.rows, signs = self.recode_with_signs(k[1])
        self.find_seeds(seeds, p[1], signs)
        self.tables.sum_seeds(self._sums, sums[self.entries :], seeds)
        a.frame = self.tables.entries_from_points(both, sums, 2 * self.entries)
        a.table, b.table = both[: self.entries], both[self.entries :]
