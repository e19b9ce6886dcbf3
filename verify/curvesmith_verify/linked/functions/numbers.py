"""Field elements and residues in memory, and as the bits of integers."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from itertools import zip_longest

from curvesmith_verify.linked.functions.diagrams import Bit, Diagrams, Word, bytes_of_family, constant, value_of
from curvesmith_verify.linked.functions.elements import Element, Field, Unknown
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.path import Byte, Path, bytes_of, from_bytes, unknown
from curvesmith_verify.reference import binary
from curvesmith_verify.reference import field as reference
from curvesmith_verify.reference.stated import Stated

_MOST_SPELT = 96
_trace_of = cache(binary.trace)


def trimmed(word: Word) -> Word:
    return word[: max((i + 1 for i, bit in enumerate(word) if bit), default=0)]


def padded(word: Word, bits: int) -> Word:
    return word + (0,) * (bits - len(word))


def big_endian(word: Word, size: int) -> list[Byte]:
    return [*bytes_of(padded(word, 8 * size), size)][::-1]


def _number(path: Path, parts: Sequence[Byte]) -> int | None:
    """The tables hold thousands of plain bytes, which need not be taken apart."""
    return whole if isinstance(whole := from_bytes(parts), int) else value_of(path.word([*parts], 0))


@dataclass(frozen=True, slots=True)
class _Token:
    first: Bit
    size: int
    meaning: object


Folded = Sequence[Byte | _Token]


class Tokens:
    """Bytes that stand for something, and that may be copied but not changed."""

    def __init__(self, bits: Diagrams) -> None:
        self._bits = bits
        self._known: dict[Byte, _Token] = {}  # by their first bytes
        # A byte takes some 400 bytes here, and most tokens are soon overwritten. So the others are spelt out anew.
        self._spelt: Callable[[Bit, int], list[Byte]] = lru_cache(_MOST_SPELT)(bytes_of_family)  # type: ignore[assignment]

    def new(self, meaning: object, size: int) -> list[Byte]:
        [first] = self._bits.fresh(1)
        parts = self._spelt(first, size)
        self._known[parts[0]] = _Token(first, size, meaning)
        return parts

    def whole(self, start: Sequence[Byte]) -> list[Byte]:
        token = self._known[start[0]]
        return self._spelt(token.first, token.size)

    def meaning(self, parts: Sequence[Byte], is_start: bool = False) -> object:
        if not (token := self._known.get(parts[0])):
            return None
        whole = self._spelt(token.first, token.size)
        return token.meaning if [*parts] == (whole[: len(parts)] if is_start else whole) else None

    def folded(self, parts: Sequence[Byte | None]) -> Folded:
        """In little memory, to be kept. None is any byte."""
        found, start = list[Byte | _Token](), 0
        while start < len(parts):
            part = parts[start]
            token = None if part is None else self._known.get(part)
            if token and parts[start : start + token.size] == self._spelt(token.first, token.size):
                found.append(token)
                start += token.size
            else:
                found.append(self._bits.fresh(8) if part is None else part)
                start += 1
        return found

    def unfolded(self, folded: Folded) -> list[Byte]:
        parts: list[Byte] = []
        for each in folded:
            parts += self._spelt(each.first, each.size) if isinstance(each, _Token) else [each]
        return parts


class Integers:
    """Between a field and the least integers that stand for its coefficients."""

    def __init__(self, numbers: reference.Field, bits: Diagrams) -> None:
        self.field, self._bits, self._limit = Field(numbers), bits, numbers.base_size
        self._words: dict[Hashable, list[Word]] = {}
        self._elements: dict[tuple[Word, ...], Element] = {}
        self._families: dict[int, Word] = {}
        self.is_exact = False  # whether to split the path on whether an integer is least already

    def least(self, path: Path, a: Element) -> list[Word]:
        size, given = (self._limit - 1).bit_length(), a.unknown
        if (value := a.constant) is not None:
            return [constant(each, size) for each in value.coefficients]
        if self.is_exact and given and given.bits and path.decide(self._bits.is_at_most(given.bits, self._limit - 1)):
            return [padded(given.bits, size)[:size]]
        if (words := self._words.get(key := a.normal())) is None:
            words = self._words[key] = [self._bits.fresh(size) for _ in range(self.field.numbers.degree)]
            self._elements[tuple(words)] = a
            self._families |= {x: each for each in words for x in self._bits.families(each[0])}
        for each in words if self.is_exact else ():
            path.assume(self._bits.is_at_most(each, self._limit - 1))
        return words

    def element(self, path: Path, words: Sequence[Word], most: int) -> Element:
        """Of integers that must be at most `most`."""
        words = [trimmed(self._settled(path, each)) for each in words]
        if (known := self._elements.get(tuple(words))) and most >= self._limit - 1:
            return known
        if not all(path.known(self._bits.is_at_most(each, most)) for each in words):
            raise unknown("an integer may be too large")
        total = self.field.zero
        for i, each in enumerate(words):
            value = value_of(each)
            part = self.field.named(each, Unknown(bits=each)) if value is None else self.field.integer(value)
            total += part * self.field.constant(self.field.numbers(*[0] * i, 1))
        return total

    def _settled(self, path: Path, word: Word) -> Word:
        """Code may have changed an integer that it has found to be 0."""
        own = next((self._families.get(x) for x in self._bits.families(min(word))), None) if word else None
        return path.settled(word) if own and trimmed(word) != own and path.known(self._is_zero(own)) else word

    def _is_zero(self, word: Word) -> Bit:
        return self._bits.is_at_most(word, 0)

    def is_zero(self, path: Path, a: Element) -> bool:
        """As code that looks at the integers would find."""
        return path.decide(self._bits.all_of(map(self._is_zero, self.least(path, a))))


class Numbers:
    def __init__(self, library: Library, bits: Diagrams) -> None:
        self.library, self.tokens, stated = library, Tokens(bits), library.premises.stated
        self.integers = Integers(stated.field, bits)
        self.field, self.degree = self.integers.field, stated.field.degree
        self.field.piece_bits = 1 if library.reduces_bits else 8
        self._cell = library.routines["fe_mul"].loads[0][0]
        used = self._cell.words * library.routines["fe_mul"].word_bits // 8
        self.coefficient_size = used + -used % (library.word_bits // 8)  # The AVR's routines work on bytes.
        self.size, self.bits = self.degree * self.coefficient_size, bits

    @cached_property
    def residues(self) -> Integers:
        stated = self.library.premises.stated
        assert isinstance(stated, Stated)
        return Integers(reference.Field(stated.order), self.bits)

    def element(self, path: Path, parts: Sequence[Byte]) -> Element:
        """Of bytes that a routine has stored, or of constants in its range. No routine may be given any others."""
        if isinstance(found := self.tokens.meaning(parts), Element):
            return found
        size = self.coefficient_size
        if isinstance(found := self.tokens.meaning(parts[:size], is_start=True), Element) and not any(parts[size:]):
            return found if found.lies_in(1) else self.field.named(("first coefficient", found))
        stored = [_number(path, parts[i : i + size]) for i in range(0, len(parts), size)]
        return self.field.constant(self.constant(stored))

    def is_element(self, parts: Sequence[Byte]) -> bool:
        """Whether they are known bytes, or begin as something that a routine has stored."""
        return all(type(each) is int for each in parts) or self.tokens.meaning(parts[:1], is_start=True) is not None

    def constant(self, stored: Sequence[int | None]) -> reference.Element:
        """From the integers that its coefficients' words spell."""
        return self.field.numbers(*map(self._integer, stored)) * self._unscaling

    @cached_property
    def _unscaling(self) -> reference.Element:
        return self.field.numbers(1) / self.field.numbers(self.library.premises.radix)

    def _integer(self, value: int | None) -> int:
        cell = self._cell
        if value is not None and not cell.spacing and value <= cell.max:
            return value
        if value is not None and cell.spacing:
            limbs = [*zip_longest(cell.spacing.limbs(value), cell.spacing.limbs(cell.max), fillvalue=0)]
            if all(limb <= most for limb, most in limbs):
                return sum(limb << i * cell.spacing.limb_bits for i, (limb, _) in enumerate(limbs))
        raise unknown("an operand is not known to be an element of the field")

    def stored(self, a: Element, size: int = 0) -> list[Byte]:
        return self.tokens.new(a, size or self.size)

    def is_zero(self, path: Path, a: Element) -> bool:
        return path.decide(self.field.zero_test(path, a))

    def trace(self, path: Path, a: Element) -> bool:
        return path.decide(self.trace_bit(a))

    def trace_bit(self, a: Element) -> Bit:
        """Down to GF(2). It is the sum of its terms' traces."""
        bits = (self.bits.named(("trace", x, c), 1)[0] if x else _trace_of(c) for x, c in a.terms.items())
        return reduce(self.bits.differ, bits, 0)

    def solution(self, c: Element) -> Element:
        """One z with z^2 + z = c, if the trace of c is 0."""
        return self.field.named(("solution", c))
