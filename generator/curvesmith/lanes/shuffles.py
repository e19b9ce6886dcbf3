"""Moves words between lanes."""

from collections.abc import Sequence

from curvesmith.lanes.builder import Builder, Vector

Source = tuple[Vector, int] | None
"""A lane of a vector, or None if any word will do."""


def gathered(b: Builder, sources: Sequence[Source]) -> Vector:
    """The first pick takes two vectors, and each later one adds another."""
    vectors = [*dict.fromkeys(each[0] for each in sources if each)] or [b.zero]
    total, places = vectors[0], [each[1] if each and each[0] is vectors[0] else i for i, each in enumerate(sources)]
    for vector in vectors[1:]:
        indices = [b.lanes + x[1] if x and x[0] is vector else places[i] for i, x in enumerate(sources)]
        total, places = b.pick(total, vector, indices), [*range(b.lanes)]
    return b.pick(total, b.zero, places)


def _lanes_of(b: Builder, vectors: Sequence[Vector]) -> list[Source]:
    return [(vector, lane) for vector in vectors for lane in range(b.lanes)]


def regrouped(b: Builder, words: Sequence[Source]) -> list[Vector]:
    padded = [*words, *[None] * (-len(words) % b.lanes)]
    return [gathered(b, padded[start : start + b.lanes]) for start in range(0, len(padded), b.lanes)]


def _units(b: Builder, vectors: Sequence[Vector], size: int) -> list[list[Source]]:
    words = _lanes_of(b, vectors)
    return [words[start : start + size] for start in range(0, len(words), size)]


def columns_of(b: Builder, vectors: Sequence[Vector], size: int = 1) -> list[Vector]:
    """The vectors hold records in a row, in units of `size` words. Vector j of the result has unit j of each.

    Among n units, a riffle takes unit i to 2i mod (n - 1). So a few of them transpose records of any length.
    """
    for _ in range((b.lanes // size).bit_length() - 1):
        units = _units(b, vectors, size)
        half = len(units) // 2
        vectors = regrouped(b, [each for x, y in zip(units[:half], units[half:], strict=True) for each in x + y])
    return [*vectors]


def rows_of(b: Builder, vectors: Sequence[Vector], size: int = 1) -> list[Vector]:
    """The inverse of `columns_of`."""
    for _ in range((b.lanes // size).bit_length() - 1):
        units = _units(b, vectors, size)
        vectors = regrouped(b, [each for unit in units[::2] + units[1::2] for each in unit])
    return [*vectors]
