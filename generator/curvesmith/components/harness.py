"""What a component gives the harness."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from curvesmith_verify.reference.library import Library


@dataclass(frozen=True)
class Answer:
    """A call and its outcome. A point or an element stands as its encoding, an int as a byte, and None for NULL.

    A slice of anything but bytes stands as a list. The argument for a parameter that is changed in place is what it
    must become.
    """

    export: Callable[..., Any]
    arguments: tuple[bytes | list[bytes] | None, ...]
    results: tuple[bytes, ...] = ()
    returned: int = 0


@dataclass(frozen=True)
class HarnessPart:
    """templates/harness/NAME.c.j2, which defines test_NAME. It can read the members of the dataclass `cases()`."""

    name: str
    cases: Callable[[], object]


def forgeries(library: Library, signature: bytes) -> Iterator[bytes]:
    """Changes to the first part, and to the scalar that ends it. In a toy group, one may be valid by chance."""
    n, size = library.order, library.scalar_bytes
    start, s = signature[:-size], int.from_bytes(signature[-size:])
    yield bytes(len(start)) + signature[-size:]
    yield bytes([signature[0] ^ 1]) + signature[1:]
    yield from (start + each.to_bytes(size) for each in (0, n, n - s, s + n) if each < 256**size)
