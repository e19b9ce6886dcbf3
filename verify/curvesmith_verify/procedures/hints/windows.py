"""The digits of a multiplication that takes its scalar a window at a time."""

from collections.abc import Iterator

from curvesmith_verify.procedures.memory import Ref, size, values
from curvesmith_verify.procedures.notes import Contract, State
from curvesmith_verify.procedures.session import Claims, Equals
from curvesmith_verify.procedures.terms import Term, power, shifted_down
from curvesmith_verify.procedures.theory import Theory, spelt, whole_of


class Windows:
    """A row marks the negative columns of a sub-scalar whose every column is 1 or -1."""

    def __init__(self, t: Theory, split: str, width: int, complete: int) -> None:
        self.t, self.split, self.width, self.complete = t, split, width, complete
        self.contract, self.images = t.splits[split], len(t.eigenvalues)
        self.windows = self.contract.columns // width

    def row(self, words: Ref) -> Term:
        bits = self.t.library.word_bits
        return whole_of(values(words[: -(-self.contract.columns // bits)]), bits)

    def bits(self, row: Term, window: Term) -> Term:
        return shifted_down(row, window * self.width) % (1 << self.width)

    def digit(self, row: Term, window: Term) -> Term:
        return (1 << self.width) - 1 - self.bits(row, window) * 2

    def high(self, row: Term, window: Term) -> Term:
        """What the digits from this window up spell."""
        return power((self.windows - window) * self.width) - 1 - shifted_down(row, window * self.width) * 2

    @property
    def radii(self) -> list[int]:
        """Of the vectors that are added before the complete windows."""
        return [(bound >> self.complete * self.width) + (2 << self.width) for bound in self.contract.bounds]


class Window(Contract):
    """The bits of one."""

    is_in_bits, tried = True, "window"

    def method(self) -> Windows:
        raise NotImplementedError

    def requires(self, v: State) -> Iterator[Claims]:
        method = self.method()
        yield (v.window < method.windows) & (size(v.row) * self.t.library.word_bits >= method.contract.columns)

    def ensures(self, v: State, old: State) -> Claims:
        method = self.method()
        row = method.row(old.row)
        return Equals(v.returned, method.bits(row if old.window.value is None else spelt(row), old.window))
