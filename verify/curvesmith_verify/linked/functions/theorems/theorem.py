"""The form of a theorem."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.terms import Bytes, Terms

Meaning = Callable[..., Sequence[Any]]
M = TypeVar("M", bound=Meaning)


class PastBoundError(Exception):
    """The theorem says nothing of this case."""


@dataclass(frozen=True)
class Encoded:
    """An argument of any length, with as many bytes as the longest that is valid."""

    data: Bytes
    length: Word


@dataclass(frozen=True)
class Case:
    """A part of a proof. A theorem's cases together cover all that its meaning allows."""

    value: Callable[[Terms], Any] | None = None  # of each input, in place of any value of its kind
    holds: Callable[..., bool] | None = None  # of the terms, inputs, outputs and result, in place of the meaning


@dataclass(frozen=True)
class Theorem:
    """The meaning takes the terms and the inputs. It gives the outputs, and then what is returned.

    Besides those of `kinds.py`, an input may be a `flag` in an int, a `bit` in a word, an `optional` hash, or a
    pointer with a length: `bytes`, `encoded` or a `message`. None stands for an output that is of no use.
    """

    statement: str
    outputs: tuple[str, ...]
    inputs: tuple[str, ...]
    result: str  # "int", "word", "size", or empty
    meaning: Meaning
    most_hashes: Callable[[Terms], int] | None = None  # after which a path must be past the bound
    takes_messages: bool = False  # whether a caller may leave the length of its bytes open
    reads_digest: bool = False  # whether its message goes to `read_digest`, which has a bound
    trusts_sums: bool = False  # whether it calls `mul2_vartime`, whose claim is of the procedures
    is_exact: bool = False  # whether it depends on which integers are least residues
    is_in_place: bool = False  # whether its output is its first input, and is passed once
    is_for_procedures: bool = False  # whether only their proofs use it, so that it makes no rule
    cases: Callable[[Library], Sequence[Case]] = lambda _: [Case()]
    most_bytes: Callable[[Library], int] = lambda library: library.most_bytes  # of an input that is `bytes`

    @property
    def needs_group(self) -> bool:
        return not {*self.outputs, *self.inputs} <= {"fe", "base", "element", "flag", "bytes", "scalar", "residue"}

    def text(self, library: Library) -> str:
        return self.statement.format(bytes=self.most_bytes(library), steps=library.chains and library.chains.steps)


EXPORTS: dict[str, Theorem] = {}
PROCEDURES: dict[str, Theorem] = {}
"""Each may use those before it."""


def theorem(signature: str, statement: str, export: str = "", procedure: str = "", **options: Any) -> Callable[[M], M]:
    """As in "point <- point scalar -> int"."""
    outputs, _, rest = signature.partition("<-")
    inputs, _, result = rest.partition("->")

    def declare(meaning: M) -> M:
        stated = Theorem(statement, (*outputs.split(),), (*inputs.split(),), result.strip(), meaning, **options)
        EXPORTS.update({export: stated} if export else {})
        PROCEDURES.update({procedure: stated} if procedure else {})
        return meaning

    return declare
