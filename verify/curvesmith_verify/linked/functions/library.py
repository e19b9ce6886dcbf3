"""What the proof of a function is told of its library. Each fact is the spec's, or one that another claim proves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curvesmith.ir.field import Routine
from curvesmith.ir.formula import Formula
from curvesmith_verify.algebra.group import GroupFacts
from curvesmith_verify.smt.premises import Contract, FieldPremises


@dataclass(frozen=True)
class Library:
    prefix: str
    premises: FieldPremises
    routines: Mapping[str, Routine]  # without their lines
    formulas: Mapping[str, Formula]  # of the field's routines
    contracts: Sequence[Contract]  # whose routines have no lines either
    procedures: Sequence[str]  # that have a theorem of their own, which their callers may use
    group: GroupFacts | None = None
    scans: Mapping[str, Sequence[int]] = field(default_factory=dict)  # for each layout, the lengths of its tables
    basis: tuple[tuple[int, ...], ...] = ()  # of the relations among the images; a hint
    multiples: Sequence[int] = ()  # of the generator, which fixed tables hold; a hint

    def symbol(self, name: str) -> str:
        return f"{self.prefix}_internal_{name}"
