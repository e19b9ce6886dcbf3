"""What a constant-time method of multiplication provides. The cheapest of those that are registered is taken."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from curvesmith.algorithms.values import Point, ScalarBytes
from curvesmith.components.component import CurveComponent
from curvesmith.language import Secret, Unit
from curvesmith.language.module import Module
from curvesmith.methods.method import Method
from curvesmith.plan import CurvePlan


@dataclass(frozen=True)
class Candidate:
    """One way to use a method."""

    kind: type["MulMethod"]
    steps: int
    cost: float  # estimated instructions for one multiplication
    windowed: Method | None = None  # its recoding and tables, if it has any
    complete_steps: int = 0  # the last ones, which use the complete addition

    @property
    def window(self) -> int:
        return self.windowed.window if self.windowed else 1

    @property
    def table_entries(self) -> int:
        return self.windowed.tables * self.windowed.entries if self.windowed else 0

    def __str__(self) -> str:
        if not (method := self.windowed):
            return f"{self.kind.name}: {self.steps} steps, no table"
        tables = f"{method.tables} tables" if method.tables > 1 else "a table"
        return f"{self.kind.name}, window {method.window}: {self.steps} steps, {tables} of {method.entries}"


class MulMethod(CurveComponent):
    name: ClassVar[str]  # for the spec's `method`
    suits_lanes: ClassVar[bool] = False  # whether its procedures also work on a group in lanes
    is_on_demand = True

    @property
    @abstractmethod
    def unit(self) -> Unit:
        """Its file, with the comment that explains it."""

    @classmethod
    @abstractmethod
    def candidates(cls, plan: CurvePlan) -> Iterable[Candidate]:
        """Raises RefusalError if the spec's keys leave it none."""

    @abstractmethod
    def point_mul(self, p: Secret[Point], k: Secret[ScalarBytes]) -> Secret[Point]:
        """r = [k]p, for p in the subgroup."""

    def declare(self, module: Module) -> None:
        """Multiplication publishes it."""
