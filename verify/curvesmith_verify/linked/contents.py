"""The bytes of one object in memory. This file is trusted.

They are kept in pages, since a slice of a list is copied or compared many times faster than as many keys.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import is_not
from typing import Generic, TypeVar

T = TypeVar("T")
_PAGE = 256


class Contents(Generic[T]):
    __slots__ = ("_blank", "_pages")

    def __init__(self, default: T, parts: Sequence[T] = ()) -> None:
        """It starts with these parts at offset 0, and has the default everywhere else."""
        self._blank = [default] * _PAGE
        self._pages: dict[int, list[T]] = {}
        self.write(0, parts)

    def copy(self) -> "Contents[T]":
        other = Contents(self._blank[0])
        other._pages = {number: page.copy() for number, page in self._pages.items()}
        return other

    def read(self, offsets: range) -> list[T]:
        (number, start), size = divmod(offsets.start, _PAGE), len(offsets)
        parts = self._pages.get(number, self._blank)[start : start + size]
        while len(parts) < size:
            number += 1
            parts += self._pages.get(number, self._blank)[: size - len(parts)]
        return parts

    def write(self, offset: int, parts: Sequence[T]) -> None:
        (number, start), done = divmod(offset, _PAGE), 0
        if (stop := start + len(parts)) <= _PAGE and (page := self._pages.get(number)):
            page[start:stop] = parts
            return
        while piece := parts[done : done + _PAGE - start]:
            if (page := self._pages.get(number)) is None:
                page = self._pages[number] = self._blank.copy()
            page[start : start + len(piece)] = piece
            number, start, done = number + 1, 0, done + len(piece)

    def forget_below(self, offset: int) -> None:
        number, start = divmod(offset, _PAGE)
        for each in [x for x in self._pages if x < number]:
            del self._pages[each]
        if number in self._pages:
            self._pages[number][:start] = self._blank[:start]

    def stretches(self) -> Iterator[tuple[int, list[T]]]:
        """Each with its offset, in order. Between them there is only the default."""
        for first in sorted(each for each in self._pages if each - 1 not in self._pages):
            last = first
            while last in self._pages:
                last += 1
            yield first * _PAGE, self.read(range(first * _PAGE, last * _PAGE))

    def differences(self, other: "Contents[T]") -> list[tuple[int, T, T]]:
        """Offsets with what each has there. At all others they are equal."""
        found: list[tuple[int, T, T]] = []
        for number in self._pages.keys() | other._pages.keys():
            own, theirs = self._pages.get(number, self._blank), other._pages.get(number, other._blank)
            if own != theirs:
                offsets = range(number * _PAGE, (number + 1) * _PAGE)
                found += compress(zip(offsets, own, theirs, strict=True), map(is_not, own, theirs))
        return found
