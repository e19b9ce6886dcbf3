"""The bytes that a routine may read and write. This file is trusted."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from curvesmith_verify.foreign.running.graph import Graph
from curvesmith_verify.linked.blocks import Bits, joined
from curvesmith_verify.linked.cpus.cpu import NotModelledError

Byte = tuple[Bits, int]
"""A value, and which of its bytes."""


@dataclass
class Region:
    readable: range
    writable: range
    initial: Callable[[int], Byte]
    read: set[int] = field(default_factory=set)  # before it was written


class Memory:
    def __init__(self, graph: Graph, regions: Mapping[str, Region]) -> None:
        self._graph, self.regions = graph, regions
        self.deepest = 0  # the lowest offset that was used. Only the stack has any below 0.
        self.written: dict[tuple[str, int], Byte] = {}

    def load(self, name: str, offset: int, size: int) -> Bits:
        region, self.deepest = self.regions[name], min(self.deepest, offset)
        if offset not in region.readable or offset + size - 1 not in region.readable:
            raise NotModelledError(f"it reads byte {offset} of {name}, {_limit(region.readable)}")
        region.read.update(x for x in range(offset, offset + size) if (name, x) not in self.written)
        return _whole([self._byte(self.written, (name, x)) for x in range(offset, offset + size)])

    def store(self, name: str, offset: int, value: Bits) -> None:
        size, allowed = value.bits // 8, self.regions[name].writable
        if offset not in allowed or offset + size - 1 not in allowed:
            raise NotModelledError(f"it writes byte {offset} of {name}, {_limit(allowed)}")
        self.deepest = min(self.deepest, offset)
        self.written.update(((name, offset + i), (value, i)) for i in range(size))

    def merge(self, condition: Bits, other: Mapping[tuple[str, int], Byte]) -> None:
        """Afterwards it holds the other's bytes where the condition is 1."""
        own = dict(self.written)
        changed = {x for x in own.keys() | other.keys() if own.get(x) != other.get(x)}
        while changed:
            name, offset = min(changed)
            value, index = other.get((name, offset)) or own[name, offset]
            keys = [(name, offset + i) for i in range(value.bits // 8 - index)]
            sides = (_whole([self._byte(side, each) for each in keys]) for side in (other, own))
            self.store(name, offset, condition.select(*sides))
            changed.difference_update(keys)

    def _byte(self, written: Mapping[tuple[str, int], Byte], key: tuple[str, int]) -> Byte:
        return written.get(key) or self.regions[key[0]].initial(key[1])


def _whole(parts: list[Byte]) -> Bits:
    runs = groupby(enumerate(parts), lambda each: (each[1][0], each[1][1] - each[0]))
    pieces = ((value, [index for _, (_, index) in run]) for (value, _), run in runs)
    return joined(*(value[8 * indices[0] : 8 * indices[-1] + 8] for value, indices in pieces))


def _limit(allowed: range) -> str:
    return f"which has {len(allowed)} bytes" if allowed and not allowed.start else "which it may not"
