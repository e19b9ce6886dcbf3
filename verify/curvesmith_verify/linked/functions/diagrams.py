"""Boolean functions as reduced, ordered decision diagrams, so that equal functions are equal numbers.

0 and 1 are the constants, a negative number is a variable, and any other is a node. The variables come in families,
one for each unknown integer. They are ordered by their weights, which keeps sums and comparisons of integers small.
"""

import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, reduce

from curvesmith_verify.smt.verdict import NotProvedError, Status

Bit = int
Word = tuple[Bit, ...]
"""The lowest bit first."""

FEW = 12
"""A function of up to this many variables may be tried on all their values."""

_FAMILY_BITS = 40
_DIGITS = bytes.maketrans(b"\0\1", b"01")
_MOST_DEPTH = 20_000  # A diagram of a few long integers has a level for each of their bits.
_MOST_NODES = 6_000_000


@lru_cache(maxsize=4096)
def constant(value: int, bits: int) -> Word:
    return tuple(value >> i & 1 for i in range(bits))


def value_of(word: Sequence[Bit]) -> int | None:
    return int(bytes(word[::-1]).translate(_DIGITS) or b"0", 2) if {*word} <= {0, 1} else None


def place_of(variable: Bit) -> tuple[int, int]:
    """Its family, and its weight there."""
    assert variable < 0
    weight, family = divmod(-variable, 1 << _FAMILY_BITS)
    return family, weight


def _variables_from(first: Bit, bits: int) -> range:
    return range(first, first - (bits << _FAMILY_BITS), -1 << _FAMILY_BITS)


def is_run(word: Word) -> bool:
    """Whether its bits are consecutive variables of one family."""
    return word[0] < 0 and word == tuple(_variables_from(word[0], len(word)))


def bytes_of_family(first: Bit, size: int) -> list[Word]:
    """The lowest bytes of the unknown integer whose lowest bit that is."""
    variables = iter(_variables_from(first, 8 * size))
    return [*zip(*[variables] * 8, strict=True)]


class Diagrams:
    def __init__(self) -> None:
        self._nodes: list[tuple[Bit, Bit, Bit]] = [
            (0, 0, 0),
            (0, 1, 1),
        ]  # a variable, and the function without and with
        self._numbers: dict[tuple[Bit, Bit, Bit], Bit] = {}
        self._choices: dict[tuple[Bit, Bit, Bit], Bit] = {}
        self._named: dict[Hashable, Word] = {}
        self._few: dict[Bit, frozenset[Bit] | None] = {0: frozenset(), 1: frozenset()}
        self._families: dict[Bit, frozenset[int]] = {0: frozenset(), 1: frozenset()}
        self._count = 0
        sys.setrecursionlimit(max(_MOST_DEPTH, sys.getrecursionlimit()))
        self.digits: set[Bit] = set()

    @property
    def is_large(self) -> bool:
        return len(self._nodes) > _MOST_NODES // 40

    def fresh(self, bits: int) -> Word:
        self._count += 1
        return tuple(_variables_from(-self._count, bits))

    def named(self, name: Hashable, bits: int) -> Word:
        if (name, bits) not in self._named:
            self._named[name, bits] = self.fresh(bits)
        return self._named[name, bits]

    def _parts(self, f: Bit) -> tuple[Bit, Bit, Bit]:
        return (f, 0, 1) if f < 0 else self._nodes[f]

    def choose(self, f: Bit, g: Bit, h: Bit) -> Bit:
        """g where f holds, and h elsewhere."""
        if f == 1 or g == h:
            return g
        if f == 0:
            return h
        if g == 1 and h == 0:
            return f
        if (known := self._choices.get((f, g, h))) is None:
            x, f0, f1 = (f, 0, 1) if f < 0 else self._nodes[f]  # as `_parts`, whose calls would take longer than this
            y, g0, g1 = (g, 0, 1) if g < 0 else self._nodes[g]
            z, h0, h1 = (h, 0, 1) if h < 0 else self._nodes[h]
            top = min(x, y, z)
            low = self.choose(f0 if x == top else f, g0 if y == top else g, h0 if z == top else h)
            high = self.choose(f1 if x == top else f, g1 if y == top else g, h1 if z == top else h)
            known = self._choices[f, g, h] = self._node(top, low, high)
        return known

    def _node(self, variable: Bit, low: Bit, high: Bit) -> Bit:
        if low == high or (low, high) == (0, 1):
            return low if low == high else variable
        if (number := self._numbers.get(node := (variable, low, high))) is None:
            if (number := len(self._nodes)) > _MOST_NODES:
                raise NotProvedError(Status.UNKNOWN, "its work on bits is too involved")
            self._nodes.append(node)
            self._numbers[node] = number
        return number

    def negation(self, f: Bit) -> Bit:
        return self.choose(f, 0, 1)

    def both(self, f: Bit, g: Bit) -> Bit:
        return self.choose(f, g, 0)

    def either(self, f: Bit, g: Bit) -> Bit:
        return self.choose(f, 1, g)

    def differ(self, f: Bit, g: Bit) -> Bit:
        return f if g == 0 else g if f == 0 else self.choose(f, self.negation(g), g)

    def all_of(self, bits: Iterable[Bit]) -> Bit:
        """From the bottom of the diagram up, so that each goes on top of the others and they are not built anew."""
        return reduce(self.both, sorted(bits, key=lambda each: self._parts(each)[0], reverse=True), 1)

    def added(self, a: Word, b: Word, carry: Bit = 0) -> Word:
        total = []
        for x, y in zip(a, b, strict=True):
            one = self.differ(x, y)
            total.append(self.differ(one, carry))
            carry = self.choose(one, carry, x)
        return tuple(total)

    def are_equal(self, a: Word, b: Word) -> Bit:
        return self.all_of(self.negation(self.differ(x, y)) for x, y in zip(a, b, strict=True))

    def is_below(self, a: Word, b: Word) -> Bit:
        result = 0
        for x, y in zip(a, b, strict=True):
            result = self.choose(self.differ(x, y), y, result)
        return result

    def is_at_most(self, a: Word, most: int) -> Bit:
        if (value := value_of(a)) is not None:
            return int(value <= most)
        return 1 if most + 1 >> len(a) else self.is_below(a, constant(most + 1, len(a)))

    def variables(self, f: Bit) -> frozenset[Bit] | None:
        """None if they are more than a few."""
        if f not in self._few:
            top, low, high = self._parts(f)
            first, second = self.variables(low), self.variables(high)
            found = None if first is None or second is None else first | second | {top}
            self._few[f] = found if found is not None and len(found) <= FEW else None
        return self._few[f]

    def families(self, f: Bit) -> frozenset[int]:
        if f not in self._families:
            top, low, high = self._parts(f)
            self._families[f] = self.families(low) | self.families(high) | {place_of(top)[0]}
        return self._families[f]

    def evaluate(self, f: Bit, values: Mapping[Bit, int]) -> int:
        while f not in (0, 1):
            top, low, high = self._parts(f)
            f = high if values[top] else low
        return f
