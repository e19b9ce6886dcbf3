"""What is known of a value on a path: its number, a range, where it points, that it is public, or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import count

_numbers = count()


class Unknown(Enum):
    PUBLIC = "the same for all secrets"
    SECRET = "anything"

    __hash__ = object.__hash__


PUBLIC, SECRET = Unknown.PUBLIC, Unknown.SECRET


@dataclass(frozen=True, slots=True)
class Span:
    """Public, and from `low` to `high`."""

    low: int
    high: int


class Region:
    """An object in memory. Its address is public, but not known."""

    def __init__(self, name: str, extent: range = range(0), default: Unknown = SECRET) -> None:
        self.name, self.extent, self.default = name, extent, default  # the extent is what may be written
        self.number = next(_numbers)
        self.alignment, self.residue = 1, 0  # of its address
        self.aliases: tuple[Region, ...] = ()  # inputs that may be the same object
        self.terms: Terms = ((self, 1),)


_STACK, _STACK_MODULUS = "the stack", 64  # the most that code aligns its frames to


def new_stack(extent: range, residue: int) -> Region:
    stack = Region(_STACK, extent)
    stack.alignment, stack.residue = _STACK_MODULUS, residue
    return stack


def stack_residues(moduli: Mapping[Region, int], alignment: int) -> Iterator[int]:
    """Each alignment of the stack that the code has been able to tell from another so far."""
    for residue in range(0, _STACK_MODULUS, alignment):
        if residue < max((y for x, y in moduli.items() if x.name == _STACK), default=1):
            yield residue


Terms = tuple[tuple[Region, int], ...]


@dataclass(frozen=True, slots=True)
class Pointer:
    """A sum of multiples of addresses, plus the offset, plus a public number from 0 to `spread`."""

    terms: Terms
    offset: int
    spread: int = 0

    @property
    def region(self) -> Region | None:
        return self.terms[0][0] if self.terms == self.terms[0][0].terms else None


@dataclass(frozen=True, slots=True)
class Initial:
    """What a register held when the function that is being summarised began. It is looked at only if it is used."""

    register: str


@dataclass(frozen=True, slots=True)
class Piece:
    """One of `size` bytes."""

    whole: Pointer | Initial
    index: int
    size: int


Byte = int | Unknown | Span | Piece | Initial
Value = Byte | Pointer | tuple[Byte, ...]
PLAIN = frozenset((int, Unknown, Span))


def bytes_of(value: Value, size: int) -> Sequence[Byte]:
    if isinstance(value, int):
        return value.to_bytes(size, "little")
    if isinstance(value, Unknown):
        return (value,) * size
    if isinstance(value, tuple):
        return value
    if isinstance(value, Span):
        # Below the first byte in which the ends differ, any byte is possible.
        ends = [(value.low >> 8 * i, value.high >> 8 * i) for i in range(size)]
        return [span(low & 255, high & 255, 8) if low >> 8 == high >> 8 else PUBLIC for low, high in ends]
    if isinstance(value, Pointer) or (isinstance(value, Initial) and size > 1):
        return [Piece(value, i, size) for i in range(size)]
    return (value,)


def from_bytes(parts: Sequence[Byte]) -> Value:
    first = parts[0]
    if len(parts) == 1 or (isinstance(first, Unknown) and parts.count(first) == len(parts)):
        return first
    if isinstance(first, Piece) and first.size == len(parts) and (whole := whole_of(parts)):
        return whole
    try:
        return int.from_bytes(parts, "little")  # type: ignore[arg-type]
    except TypeError:
        return tuple(parts)


def whole_of(parts: Sequence[Byte]) -> Pointer | Initial | None:
    """If these are its lowest bytes."""
    last = parts[-1]
    if not isinstance(last, Piece):
        return None
    is_whole = all(isinstance(x, Piece) and x.index == i and _is_byte_of(x, last.whole) for i, x in enumerate(parts))
    return last.whole if is_whole else None


def _is_byte_of(piece: Piece, whole: Pointer | Initial) -> bool:
    """A change of the higher bytes alone leaves it the same."""
    own = piece.whole
    if own is whole or not isinstance(own, Pointer) or not isinstance(whole, Pointer) or own.spread or whole.spread:
        return own == whole
    return own.terms == whole.terms and (own.offset - whole.offset) % 256 ** (piece.index + 1) == 0


def span(low: int, high: int, bits: int) -> int | Unknown | Span:
    """Of the integers from low to high, modulo 2^bits."""
    mask = (1 << bits) - 1
    if low >> bits != high >> bits or high - low == mask:
        return PUBLIC
    return low & mask if low == high else Span(low & mask, high & mask)


def is_public(value: Value) -> bool:
    if type(value) in PLAIN:
        return value is not SECRET
    if isinstance(value, tuple):
        return all(map(is_public, value))
    return not isinstance(value.whole if isinstance(value, Piece) else value, Initial)


def is_plain(value: Value) -> bool:
    """Whether it means the same on every path and to every function."""
    return PLAIN.issuperset(map(type, value)) if type(value) is tuple else type(value) in PLAIN


def is_exact(value: Value) -> bool:
    """Whether two values that are described so are equal."""
    if isinstance(value, tuple):
        return all(map(is_exact, value))
    whole = value.whole if isinstance(value, Piece) else value
    return isinstance(whole, int) or (isinstance(whole, Pointer) and not whole.spread)


def bounds(value: Value, bits: int) -> tuple[int, int]:
    if isinstance(value, int):
        return value, value
    if isinstance(value, Span):
        return value.low, value.high
    if isinstance(value, tuple):
        lows, highs = zip(*(bounds(each, 8) for each in value), strict=True)
        return int.from_bytes(lows, "little"), int.from_bytes(highs, "little")
    return 0, (1 << bits) - 1


def join(a: Value, b: Value, bits: int) -> Value:
    """What holds of both. It keeps no range, so that a loop soon brings nothing new."""
    if a == b:
        return a
    if bits > 8 and bits % 8 == 0:
        pairs = zip(bytes_of(a, bits // 8), bytes_of(b, bits // 8), strict=True)
        return from_bytes([join_bytes(x, y) for x, y in pairs])
    return PUBLIC if is_public(a) and is_public(b) else SECRET


def join_bytes(a: Byte, b: Byte) -> Byte:
    return a if a == b else PUBLIC if is_public(a) and is_public(b) else SECRET
