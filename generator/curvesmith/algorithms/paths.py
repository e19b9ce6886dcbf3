"""The code that a dispatching library has picked at run time."""

from collections.abc import Callable

from curvesmith.language import Flag, Int, external, procedure
from curvesmith.language.vocabulary import Export


class Paths:
    def __init__(self, count: int) -> None:
        self._last = count - 1
        self.has_vectors: Callable[[], int] = self._is_on_last if count else lambda: True
        """Of a library with code on vectors: whether that may run now."""

    @external(export=Export())
    def path(self) -> Int:
        """The one in use, which is the best that the CPU and the system allow unless another was forced."""
        return 0

    @procedure(name="has_vectors")
    def _is_on_last(self) -> Flag:
        return self.path() == self._last
