"""The loop of the constant-time multiplications that take a scalar a window at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, TypeVar

from curvesmith.algorithms.group import Group
from curvesmith.algorithms.values import Entry, Fe, Flags, Limbs, Point, ScalarBytes
from curvesmith.algorithms.words import mask_of
from curvesmith.language import (
    WORD_BITS,
    Constant,
    Flag,
    Out,
    Secret,
    Size,
    Sized,
    Slice,
    Struct,
    Word,
    blank,
    lookup,
    procedure,
)
from curvesmith.language.types import Record
from curvesmith.methods.method import Method
from curvesmith.methods.scalar_code import Split

Source = TypeVar("Source")

_WHY_COMPLETE = (
    "point_add_entry fails only if the sum so far, or that minus the addend, stands for a vector of the lattice. "
    "Before the last COMPLETE_WINDOWS windows those vectors are shorter than any but zero, and are never zero, "
    "because the digits are odd."
)


class DigitRows(Limbs):
    """A recoded scalar: a row of bits for each sub-scalar."""

    @staticmethod
    def record(owner: Any) -> Record:
        return owner.recode.results[0].type  # type: ignore[no-any-return]


class WindowEntries(Struct):
    """The signed entries of one window."""

    entries: Annotated[Slice[Entry], Sized(lambda owner: owner.terms)]
    negate: Annotated[Slice[Flags], Sized(lambda owner: owner.terms)]


class Product(Struct):
    """One multiplication under way: the scalar's digits, and the tables that they index."""

    rows: DigitRows
    table: Annotated[Slice[Entry], Sized(lambda owner: owner.terms * owner.entries)]
    frame: Fe


class WindowLoop(ABC):
    """`whole_window` does all the doublings and additions of a window, if the plan has such a routine."""

    whole_window: Callable[..., Point] | None = None
    fuses_first = False  # whether a window's first addition joins its last doubling

    def __init__(self, g: Group, method: Method, split: Split, terms: int, complete_windows: int) -> None:
        self.f, self.g, self.method = g.f, g, method
        assert split.contract.recode
        self.split, self.recode = (g.routines[each.name] for each in split.contract.routines)
        self.window, self.windows = Constant("WINDOW", method.window), Constant("WINDOWS", method.windows)
        self.entries = Constant("TABLE_ENTRIES", method.entries)
        self.terms = Constant("TERMS", terms, "A window adds this many entries.")
        self.complete = Constant("COMPLETE_WINDOWS", complete_windows, _WHY_COMPLETE)

    @cached_property
    def first_finite(self) -> Constant:
        doc = "From this window up, the sum so far is never the identity: no vector of the lattice is so short."
        return Constant("FIRST_FINITE_WINDOW", self.method.exceptional_windows(), doc)

    @property
    def first_whole(self) -> int:
        """The lowest window that `whole_window` can take. Where that is partial, it cannot take the last."""
        return self.complete or int(bool(self.g.add_entry_partial))

    @abstractmethod
    def fetch(self, source: Any, window: Size) -> Secret[WindowEntries]: ...

    @procedure()
    def window_of(self, row: Secret[Slice[Word]], window: Size) -> Secret[Word]:
        """One window of a row of digits."""
        index, shift = window * self.window // WORD_BITS, window * self.window % WORD_BITS
        bits = row[index] >> shift
        if WORD_BITS % self.window and self.method.columns > WORD_BITS and shift + self.window > WORD_BITS:
            bits |= row[index + 1] << (WORD_BITS - shift)
        return bits & ((1 << self.window) - 1)

    @procedure()
    def add_window(self, total: Out[Secret[Point]], addends: Secret[WindowEntries], first: Size, window: Size) -> None:
        """Adds one window's entries, from `first` on."""
        g = self.g
        for t in range(first, self.terms):
            if self.complete and window < self.complete:
                total = g.add_any_entry(total, addends.entries[t], addends.negate[t])
            elif g.add_entry_partial and t == self.terms - 1 and window > 0:
                total = g.add_entry_partial(total, addends.entries[t], addends.negate[t])  # A doubling comes next.
            else:
                total = g.add_entry(total, addends.entries[t], addends.negate[t])

    @procedure()
    def top_window(self, addends: Secret[WindowEntries]) -> Secret[Point]:
        total = self.g.from_entry(addends.entries[0], addends.negate[0])
        if self.terms > 1:
            self.add_window(total, addends, 1, self.windows - 1)
        return total

    @procedure()
    def next_window(self, total: Out[Secret[Point]], addends: Secret[WindowEntries], window: Size) -> None:
        g = self.g
        if self.whole_window and (self.first_whole == 0 or window >= self.first_whole):
            total = self.whole_window(
                total, *(each for t in range(self.terms) for each in (addends.entries[t], addends.negate[t]))
            )
            return
        if g.double_finite and window >= self.first_finite:
            for _ in range(self.window):
                total = g.double_finite(total)
            self.add_window(total, addends, 0, window)
            return
        for _ in range(1, self.window):
            total = g.double_partial(total)
        if self.fuses_first and g.double_and_add and (not self.complete or window >= self.complete):
            total = g.double_and_add(total, addends.entries[0], addends.negate[0])
            self.add_window(total, addends, 1, window)
        else:
            total = g.double(total)
            self.add_window(total, addends, 0, window)

    @procedure()
    def sum_windows(self, source: Secret[Source]) -> Secret[Point]:
        """From the top window down: doubles WINDOW times, and adds the window's entries."""
        addends = self.fetch(source, self.windows - 1)
        total = self.top_window(addends)
        for window in reversed(range(self.windows - 1)):
            addends = self.fetch(source, window)
            self.next_window(total, addends, window)
        return total


class OddDigits(WindowLoop):
    """Each sub-scalar has odd digits, and a table of its image's odd multiples."""

    @procedure()
    def recode_scalar(self, k: Secret[ScalarBytes]) -> Secret[DigitRows]:
        whole = self.g.scalar_from_bytes(k)
        parts = self.split(whole)
        return self.recode(parts)  # type: ignore[no-any-return]

    @procedure()
    def fetch_odd(
        self, table: Secret[Slice[Entry]], row: Secret[Slice[Word]], window: Size
    ) -> tuple[Secret[Entry], Secret[Flag]]:
        """A row marks negative columns, so a window m is the digit 2^WINDOW - 1 - 2m. Returns if that is negative."""
        m = self.window_of(row, window)
        negate = Flag(m >> (self.window - 1))
        return lookup(table[: self.entries], ~(m ^ mask_of(negate)) & (self.entries - 1)), negate


class OddTables(OddDigits):
    """The entries are looked up as the loop comes to them."""

    @procedure()
    def fetch(self, m: Secret[Product], window: Size) -> Secret[WindowEntries]:
        addends = blank(WindowEntries)
        for t in range(self.terms):
            addends.entries[t], addends.negate[t] = self.fetch_odd(m.table[t * self.entries :], m.rows.limbs[t], window)
        return addends
