"""The terms in which theorems are stated, on one path: integers, encodings, residues and multiples."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

from curvesmith_verify.linked.functions.diagrams import Bit, Word
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.field_rules import FieldRules
from curvesmith_verify.linked.functions.multiples import ZERO, Multiple, chosen
from curvesmith_verify.linked.functions.numbers import Numbers, big_endian
from curvesmith_verify.linked.functions.path import Byte, Path
from curvesmith_verify.linked.functions.points import GENERATOR, Points
from curvesmith_verify.reference.stated import Stated

Bytes = list[Byte]


class Terms:
    def __init__(self, numbers: Numbers) -> None:
        self.numbers, self.library, self.field = numbers, numbers.library, numbers.field
        self.field_rules = FieldRules(numbers)
        self.base_size, self.coefficient_bytes = self.field.numbers.base_size, self.field.numbers.coefficient_bytes
        self.field_bytes = self.coefficient_bytes * numbers.degree
        self.path: Path
        self.summarised: Sequence[str] = ()  # the procedures that are not followed
        self.count = 0  # of the case at hand
        self.uses = Counter[object]()  # of each witness, by the meaning that is being checked
        self.result: Callable[[], bool] | None = None  # while a function's return is checked

    @cached_property
    def points(self) -> Points:
        assert self.library.group
        return Points(self.numbers, self.library.group)

    @property
    def stated(self) -> Stated:
        assert isinstance(self.library.premises.stated, Stated)
        return self.library.premises.stated

    def returns_one(self) -> bool:
        """Where a theorem leaves that open."""
        return self.result() if self.result else self.path.choice("returns 1")

    def integer(self, data: Sequence[Byte]) -> Word:
        """Big-endian."""
        return self.path.word([*reversed(data)], 0)

    def is_below(self, data: Sequence[Byte], limit: int) -> bool:
        return self.path.decide(self.path.bits.is_at_most(self.integer(data), limit - 1))

    def all_hold(self, bits: Sequence[Bit]) -> bool:
        """The path is split only if none is known to fail."""
        return not any(self.path.known(each) is False for each in bits) and all(map(self.path.decide, bits))

    def has_value(self, word: Word, value: int) -> bool:
        return self.path.decide(
            self.path.bits.all_of(x if value >> i & 1 else self.path.bits.negation(x) for i, x in enumerate(word))
        )

    def xor(self, a: Sequence[Byte], b: Sequence[Byte]) -> Bytes:
        return big_endian(tuple(map(self.path.bits.differ, self.integer(a), self.integer(b))), len(a))

    def decoded(self, data: Sequence[Byte]) -> Element | None:
        """None if a coefficient is out of range."""
        size = self.coefficient_bytes
        parts = [data[i : i + size] for i in range(0, self.field_bytes, size)]
        if not all(self.is_below(each, self.base_size) for each in parts):
            return None
        return self.numbers.integers.element(self.path, [*map(self.integer, parts)], self.base_size - 1)

    def encoded(self, a: Element) -> Bytes:
        return [
            x for each in self.numbers.integers.least(self.path, a) for x in big_endian(each, self.coefficient_bytes)
        ]

    def sign(self, a: Element) -> Bit:
        """The lowest bit of the first coefficient that is not 0."""
        *lower, top = self.numbers.integers.least(self.path, a)
        sign, bits = top[0], self.path.bits
        for each in reversed(lower):
            sign = bits.choose(bits.is_at_most(each, 0), sign, each[0])
        return sign

    def residue(self, data: Sequence[Byte]) -> Element:
        """A big-endian integer, modulo the order."""
        return self.numbers.residues.element(self.path, [self.integer(data)], 256 ** len(data))

    def spell_in_bits(self, k: Sequence[Byte]) -> None:
        word = self.integer(k)
        parts = (chosen([bit], [ZERO, Multiple.of(None, 1 << i)]) for i, bit in enumerate(word))
        self.path.witnesses["digits", self.residue(k).normal()] = sum(parts, ZERO)
        self.path.bits.digits.update(word)

    def scalar(self, a: Element) -> Bytes:
        return big_endian(self.numbers.residues.least(self.path, a)[0], self.stated.scalar_bytes)

    def is_zero_residue(self, a: Element) -> bool:
        return self.numbers.residues.is_zero(self.path, a)

    def times(self, k: Element, point: Multiple | None = None) -> Multiple:
        """By default, of the generator."""
        return self.points.product(self.path, k, Multiple.of(GENERATOR) if point is None else point)

    def is_identity(self, point: Multiple) -> bool:
        return self.points.is_identity(self.path, point)

    def x_of(self, point: Multiple) -> Bytes:
        return self.encoded(self.points.coordinates(self.path, point)[0])

    def compressed(self, point: Multiple) -> Bytes:
        """The coordinate that negation keeps, and the sign of the other. Zeros for the identity."""
        if self.is_identity(point):
            return [0] * (1 + self.field_bytes)
        kept, other = self.points.coordinates(self.path, point)[:: -1 if self.stated.keeps_y else 1]
        sign = self.numbers.integers.least(self.path, other / kept)[0][0] if self.stated.is_binary else self.sign(other)
        return [*big_endian((sign, 1), 1), *self.encoded(kept)]
