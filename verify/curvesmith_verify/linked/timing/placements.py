"""Splits a claim into cases by where its objects are in memory, for code that tests their addresses.

A compiler may take bytes one by one up to a word's boundary, or use vectors only where two objects do not overlap.
If both outcomes of such a test are followed and then joined, the count of the loop after it is lost.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from curvesmith_verify.linked.timing.values import Pointer, Region

Pair = tuple[str, str]
"""The names of two objects, in sorted order. Their distance is the first's address less the second's."""

ORIGIN = Region("address 0")
"""The program's own tables are at known offsets from it."""


@dataclass(frozen=True)
class Placement:
    alignments: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # a modulus and a residue
    distances: Mapping[Pair, int] = field(default_factory=dict)


class Distances:
    """Orders pointers into different objects, and notes the distances at which an answer changes."""

    def __init__(self) -> None:
        self._names: dict[Region, str] = {}
        self._fixed: Mapping[Pair, int] = {}
        self._cuts: dict[Pair, set[int]] = {}  # each is the least distance on its side

    def fix(self, regions: Mapping[str, Region], distances: Mapping[Pair, int]) -> None:
        self._names = {region: name for name, region in regions.items()} | {ORIGIN: ORIGIN.name}
        self._fixed = distances

    def is_below(self, a: Pointer, b: Pointer) -> int | None:
        """Of exact pointers that do not wrap around the end of memory. None if their distance is not fixed."""
        first, second = (self._names.get(each.terms[0][0]) for each in (a, b))
        if first is None or second is None or first == second:
            return None
        is_sorted = first < second
        pair, cut = ((first, second), b.offset - a.offset) if is_sorted else ((second, first), a.offset - b.offset + 1)
        self._cuts.setdefault(pair, set()).add(cut)
        return int((self._fixed[pair] < cut) == is_sorted) if pair in self._fixed else None

    def are_equal(self, a: Pointer, b: Pointer) -> int | None:
        orders = self.is_below(a, b), self.is_below(b, a)
        return None if None in orders else int(not any(orders))

    def splits(self) -> Iterator[Iterator[Placement]]:
        """Each covers all placements. One that fails may have got as far as a new pair, which the next takes in."""
        pairs: list[Pair] = []
        while len(pairs) < len(self._cuts):
            yield self._placements(pairs := [*self._cuts])

    def _placements(self, pairs: Sequence[Pair]) -> Iterator[Placement]:
        """One between each two cuts. A case may reach new comparisons, so this goes on until none does."""
        done = set[tuple[int, ...]]()
        while True:
            cases = product(*([min(self._cuts[each]) - 1, *sorted(self._cuts[each])] for each in pairs))
            if (case := next((each for each in cases if each not in done), None)) is None:
                return
            done.add(case)
            yield Placement(distances=dict(zip(pairs, case, strict=True)))


def aligned_placements(moduli: Mapping[Region, int]) -> Iterator[Placement]:
    """All that the code could tell apart, for each output whose low bits it tested."""
    choices = {
        region.name: [(modulus, each) for each in range(0, modulus, region.alignment)]
        for region, modulus in moduli.items()
        if region.extent and modulus > region.alignment
    }
    for each in product(*choices.values()) if choices else ():
        yield Placement(alignments=dict(zip(choices, each, strict=True)))
