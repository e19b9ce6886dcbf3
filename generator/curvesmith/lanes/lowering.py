"""What a way of putting formulas on vectors provides."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Self

from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.lanes import LaneRoutine, Storage


class Lowering(ABC):
    @property
    @abstractmethod
    def lanes(self) -> int:
        """The words of a vector."""

    @property
    @abstractmethod
    def calls(self) -> int:
        """That a routine makes at once. With one, its products are across the lanes."""

    @property
    @abstractmethod
    def vectors(self) -> int:
        """Of one coefficient."""

    @property
    @abstractmethod
    def description(self) -> str: ...

    @property
    @abstractmethod
    def choices(self) -> dict[str, object]:
        """As a tuning names them."""

    @abstractmethod
    def storage(self, parameter: Parameter) -> Storage:
        """Of its type, in lanes."""

    @abstractmethod
    def lower(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> LaneRoutine:
        """The parameters `in_words` are the scalar code's records: one for each call."""

    def compact(self, is_frugal: bool) -> Self:
        """The same with less code, where that would be long. If it is frugal, even at some cost in time."""
        return self

    def name_of(self, name: str) -> str:
        return f"packed_{name}" if self.calls == 1 else f"{name}_x{self.calls}"
