"""Joye and Tunstall's regular recoding, with a table of odd multiples for each image."""

from collections.abc import Iterator

from curvesmith.algorithms.values import Entry, Fe, Point, ScalarBytes
from curvesmith.algorithms.windows import DigitRows, OddDigits
from curvesmith.components.exceptions import odd_multiples_claim
from curvesmith.components.mul.windowed import Signs, WindowedMul
from curvesmith.language import Out, Secret, Size, Slice, Word, array, procedure, zeros
from curvesmith.methods.regular import Regular
from curvesmith.plan.costs import Costs
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Premises


class RegularMul(WindowedMul, OddDigits):
    name, shape = Regular.name, Regular

    @staticmethod
    def table_cost(method: Regular, costs: Costs) -> float:
        return costs.image_tables(method.entries, method.tables)

    def claims(self, premises: Premises) -> Iterator[Obligation]:
        yield odd_multiples_claim(premises, self.method.entries)
        yield from super().claims(premises)

    @property
    def explanation(self) -> str:
        return (
            f"Every sub-scalar is odd, so it is a sum of +-2^i over all {self.method.columns} columns, and each "
            "window of WINDOW columns is an odd digit (Joye and Tunstall). Each image has a table of its odd "
            "multiples."
        )

    @procedure(results=("rows", "signs"))
    def recode_with_signs(self, k: Secret[ScalarBytes]) -> tuple[Secret[DigitRows], Secret[Signs]]:
        """The signs stay in the digits."""
        return self.recode_scalar(k), zeros(Signs)

    @procedure(results=("frame",))
    def build_tables(self, table: Out[Secret[Slice[Entry]]], p: Secret[Point], signs: Secret[Signs]) -> Secret[Fe]:
        work = array(Point, self.tables.work_tables * self.entries)
        work[0] = p
        return self.tables.image_tables(table, work, 1, self.entries, self.g.dimension)

    @procedure()
    def digit_at(self, rows: Secret[DigitRows], term: Size, window: Size) -> Secret[Word]:
        """A row marks negative columns, so a window m is the digit 2^WINDOW - 1 - 2m."""
        return self.window_of(rows.limbs[term], window) ^ (self.entries - 1)
