"""What the proof of a function is told of its library. Each fact is the spec's, or one that another claim proves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from curvesmith.ir.field import Routine
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine
from curvesmith_verify.algebra.group import GroupFacts
from curvesmith_verify.linked.binary.storage import Storage, span_of
from curvesmith_verify.reference.eddsa import Parameters
from curvesmith_verify.smt.exceptions import ChainFacts
from curvesmith_verify.smt.premises import Contract, FieldPremises


@dataclass(frozen=True)
class LaneFacts:
    routines: Mapping[str, LaneRoutine]  # without their code
    packed: GroupFacts | None  # under which the laws of those across lanes are proved


@dataclass(frozen=True)
class Forwarder:
    """A function of a dispatching library that calls the routine of the path in use."""

    arguments: int
    returns: bool
    symbols: Sequence[str]  # of those routines


@dataclass(frozen=True)
class Library:
    prefix: str
    premises: FieldPremises
    routines: Mapping[str, Routine]  # without their lines
    formulas: Mapping[str, Formula]  # of the field's routines
    contracts: Sequence[Contract]  # whose routines have no lines either
    word_bits: int  # of the C type `word`
    procedures: Sequence[str]  # that have a theorem of their own, which their callers may use
    reads_bits: bool = False  # whether `point_mul` takes the scalar's own bits for digits; a hint
    keeps_secrets: bool = False  # whether a key pair has its secret unreduced, as BIP-340 needs
    decodes_commitments: bool = False  # whether Schnorr's R is decoded, as in a batch, or else the sum is encoded
    group: GroupFacts | None = None
    scans: Mapping[str, Sequence[int]] = field(default_factory=dict)  # for each layout, the lengths of its tables
    basis: tuple[tuple[int, ...], ...] = ()  # of the relations among the images; a hint
    multiples: Sequence[int] = ()  # of the generator, which fixed tables hold; a hint
    chains: ChainFacts | None = None
    lanes: LaneFacts | None = None
    non_square: tuple[int, ...] = ()  # by which `fe_root_of_ratio` multiplies; its theorem checks that it is one
    paths: int = 0  # that it picks from at run time
    path_symbol: str = ""  # of the int that holds the number of the one in use
    forwarders: Mapping[str, Forwarder] = field(default_factory=dict)
    has_eddsa: bool = False  # whose digest, of twice a key's size, must be among the lengths that are proved

    @property
    def most_bytes(self) -> int:
        """Of an input whose every length is tried. That passes two blocks of the hash, an element and a seed."""
        numbers = self.premises.stated.field
        digest = 2 * Parameters(self.premises.stated.prime.bit_length()).size if self.has_eddsa else 0
        return max(130, numbers.degree * numbers.coefficient_bytes + 17, digest)

    @property
    def calls_at_once(self) -> int:
        """That a routine makes side by side."""
        return max((each.calls for each in self.lanes.routines.values()), default=1) if self.lanes else 1

    @property
    def reduces_bits(self) -> bool:
        """Whether the field is so small that it reads an integer bit by bit."""
        return self.premises.stated.field.coefficient_bytes == 1

    @property
    def storage(self) -> Storage:
        """Of a binary field."""
        (cell, _), *_ = self.routines["fe_mul"].loads
        return Storage(self.premises.stated.field, cell.max, span_of(cell)[1])

    def symbol(self, name: str) -> str:
        return f"{self.prefix}_internal_{name}"

    def versions(self, name: str) -> Sequence[str]:
        """The symbols of a routine, on each path."""
        return self.forwarders[name].symbols if name in self.forwarders else [self.symbol(name)]
