"""The outcome of one claim."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    UNKNOWN = "unknown"  # also where the solver's counterexample does not replay
    COMPARED = "compared"  # it passes, but all that was shown is that the text is the generated one


class Level(StrEnum):
    """What a claim was shown of."""

    OBJECT = "object code"
    MIXED = "object code, with routines as C text"
    PROCEDURES = "procedures"  # as they are before they are printed, with what they call as its own claims have it
    C_TEXT = "C text"
    IR = "IR"
    ALGORITHM = "algorithm"  # a model of it with the library's parameters, not its C
    COMPARED = "compared"  # only that it is what was generated


Counterexample = dict[str, object]


class NotProvedError(Exception):
    def __init__(self, status: Status, detail: str, counterexample: Counterexample | None = None) -> None:
        super().__init__(detail)
        self.status = status
        self.detail = detail
        self.counterexample = counterexample


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise NotProvedError(Status.REFUTED, otherwise)


@dataclass(frozen=True)
class Verdict:
    kind: str
    claim: str
    status: Status
    detail: str
    seconds: float
    level: Level = Level.IR
    counterexample: Counterexample | None = None
    is_cached: bool = False

    @property
    def passes(self) -> bool:
        return self.status in (Status.PROVED, Status.COMPARED)
