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


def columns_of(b: Builder, vectors: Sequence[Vector]) -> list[Vector]:
    """The vectors hold a record for each lane, one after the other. Vector j of the result has word j of each.

    Among n words, a riffle takes word i to 2i mod (n - 1). So log2(lanes) of them transpose records of any length.
    """
    for _ in range(b.lanes.bit_length() - 1):
        words = _lanes_of(b, vectors)
        half = len(words) // 2
        vectors = regrouped(b, [each for pair in zip(words[:half], words[half:], strict=True) for each in pair])
    return [*vectors]


def rows_of(b: Builder, vectors: Sequence[Vector]) -> list[Vector]:
    """The inverse of `columns_of`."""
    for _ in range(b.lanes.bit_length() - 1):
        words = _lanes_of(b, vectors)
        vectors = regrouped(b, words[::2] + words[1::2])
    return [*vectors]
