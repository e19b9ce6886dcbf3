"""Writes a public exponent in signed digits, for groups where an inverse costs nothing."""

from collections.abc import Iterator

_WIDEST = 5


def signed_digits(number: int, doubling: float, addition: float, most_width: int = _WIDEST) -> list[int]:
    """The cheapest way, with the highest digit first. Each is 0 or odd, and the first is not 0."""

    def cost(digits: list[int]) -> float:
        table = max(map(abs, digits)) // 2
        return doubling * (len(digits) + bool(table)) + addition * (table + sum(map(bool, digits)))

    size = abs(number)
    options = [[*map(int, f"{size:b}")], *(x for width in range(2, most_width + 1) for x in _windowed(size, width))]
    return [digit if number > 0 else -digit for digit in min(options, key=cost)]


def _windowed(number: int, width: int) -> Iterator[list[int]]:
    """The non-adjacent form. Its last steps can make it longer, so the top few bits are also tried as they are."""
    low: list[int] = []
    while number:
        if number.bit_length() <= width + 1:
            yield [*map(int, f"{number:b}"), *low]
        half = 1 << width - 1
        low.insert(0, (number + half) % (2 * half) - half if number % 2 else 0)
        number = (number - low[0]) // 2
    yield low
