"""Words, bytes and limbs, in constant time unless a signature says otherwise."""

from typing import Annotated, TypeVar

from curvesmith.algorithms.values import Limbs
from curvesmith.language import (
    WORD_BITS,
    Byte,
    Bytes,
    Flag,
    Out,
    Scratch,
    Secret,
    Size,
    Sized,
    Slice,
    Word,
    external,
    procedure,
)

T = TypeVar("T")
L = TypeVar("L", bound=Limbs)


@external()
def opaque(value: Secret[Word]) -> Secret[Word]:
    """The value, of which a compiler then knows nothing."""
    return value


@external()
def mask_of(flag: Secret[Flag]) -> Secret[Word]:
    """All ones for the flag 1, and zero for 0. A compiler cannot turn its uses into branches."""
    return -flag


@external()
def low_mul_add(a: Secret[Word], b: Secret[Word], c: Secret[Word], d: Secret[Word]) -> Secret[Word]:
    """The low word of a b + c + d."""
    return a * b + c + d


@external()
def trailing_zeros(bits: Word) -> Size:
    """Of a word that is not 0."""
    return (bits & -bits).bit_length() - 1


@external()
def prefetch(items: Annotated[Slice[T], Sized(lambda _: 1)]) -> None:
    """Asks for the first one to be brought into the cache."""


@external()
def clear_scratch(scratch: Out[Secret[Scratch]]) -> None:
    """Sets all that was taken from it to zero."""


@external(header="declassify")
def declassify(flag: Secret[Flag]) -> Flag:
    """The one way to make a secret public. Say at each call why that tells nothing."""
    return flag


@procedure()
def is_zero_word(bits: Secret[Word]) -> Secret[Flag]:
    return Flag(((bits >> 1 | bits & 1) - 1) >> (WORD_BITS - 1))


@procedure()
def are_zero(data: Secret[Bytes]) -> Secret[Flag]:
    bits: Word = 0
    for i in range(len(data)):
        bits |= data[i]
    return Flag((bits - 1) >> (WORD_BITS - 1))


@procedure()
def are_equal(a: Secret[Bytes], b: Secret[Bytes]) -> Secret[Flag]:
    """Whether a starts with all of b."""
    bits: Word = 0
    for i in range(len(b)):
        bits |= a[i] ^ b[i]
    return Flag((bits - 1) >> (WORD_BITS - 1))


@procedure()
def is_below(a: Secret[Bytes], b: Secret[Bytes]) -> Secret[Flag]:
    """Of big-endian integers, each as long as b."""
    borrow: Word = 0
    for i in reversed(range(len(b))):
        borrow = opaque((Word(a[i]) - b[i] - borrow) >> (WORD_BITS - 1))
    return Flag(borrow)


@procedure()
def copy_reversed(out: Out[Secret[Bytes]], in_: Secret[Bytes]) -> None:
    """Between big-endian and little-endian. The two do not overlap."""
    for i in range(len(out)):
        out[i] = in_[len(out) - 1 - i]


@procedure()
def take_bytes_if(flag: Secret[Flag], out: Out[Secret[Bytes]], in_: Secret[Bytes]) -> None:
    mask = Byte(mask_of(flag))
    for i in range(len(out)):
        out[i] ^= mask & (out[i] ^ in_[i])


@procedure()
def clear_if(flag: Secret[Flag], data: Out[Secret[Bytes]]) -> None:
    keep = Byte(~mask_of(flag))
    for i in range(len(data)):
        data[i] &= keep


@procedure()
def bit_of(data: Secret[Bytes], position: Size) -> Secret[Flag]:
    """Position 0 is the top bit of the first byte."""
    return data[position // 8] >> (7 - position % 8) & 1


@procedure()
def words_from_bytes(r: Out[Secret[Slice[Word]]], in_: Secret[Bytes]) -> None:
    """Reads a big-endian integer into words that are large enough."""
    for i in range(len(r)):
        value: Word = 0
        for j in range(WORD_BITS // 8):
            place = i * (WORD_BITS // 8) + j
            if place < len(in_):
                value |= Word(in_[len(in_) - 1 - place]) << 8 * j
        r[i] = value


@procedure()
def bytes_from_words(out: Out[Secret[Bytes]], value: Secret[Slice[Word]]) -> None:
    for i in range(len(out)):
        out[len(out) - 1 - i] = Byte(value[i // (WORD_BITS // 8)] >> 8 * (i % (WORD_BITS // 8)))


@procedure(name="{a.type.name}_clear_if")
def clear_limbs_if(flag: Secret[Flag], a: Out[Secret[L]]) -> None:
    keep = ~mask_of(flag)
    for i in range(len(a.limbs)):
        for j in range(len(a.limbs[0])):
            a.limbs[i][j] &= keep


@procedure(name="{a.type.name}_take_if")
def take_limbs_if(flag: Secret[Flag], a: Out[Secret[L]], b: Secret[L]) -> None:
    """a = b if the flag is set."""
    mask = mask_of(flag)
    for i in range(len(a.limbs)):
        for j in range(len(a.limbs[0])):
            a.limbs[i][j] ^= mask & (a.limbs[i][j] ^ b.limbs[i][j])
