"""Deals the cells out to machines that share nothing but the matrix file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from curvesmith.errors import InputError
from curvesmith.matrix.cell import Cell


@dataclass(frozen=True)
class Shard:
    number: int  # from 1
    count: int

    @staticmethod
    def parse(text: str) -> "Shard":
        parts = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
        if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
            raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/4, not {text[:40]!r}")
        return Shard(int(parts[1]), int(parts[2]))

    def select(self, cells: Sequence[Cell]) -> list[Cell]:
        """Plain turns could give one shard every cell of a slow target, so a cell goes where it has the least kin."""
        hands: list[list[Cell]] = [[] for _ in range(min(self.count, len(cells)))]
        for cell in sorted(cells, key=lambda each: (-len(each.compilers), each.spec_label, each.target, each.language)):
            fewest = min(map(len, hands))
            min((hand for hand in hands if len(hand) == fewest), key=lambda hand: _kin(cell, hand)).append(cell)
        chosen = set(hands[self.number - 1] if self.number <= len(hands) else ())
        return [cell for cell in cells if cell in chosen]


def _kin(cell: Cell, hand: list[Cell]) -> int:
    return sum(other.spec == cell.spec or other.target == cell.target for other in hand)
