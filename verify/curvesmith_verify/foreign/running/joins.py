"""Where the two sides of a branch meet again. A wrong answer costs only time, or the proof."""

from curvesmith_verify.linked.blocks import Exit
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.cpus.cpu import NotModelledError

_RETURN = -1
_MOST_INSTRUCTIONS = 20_000


class Joins:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._successors: dict[int, list[int]] = {_RETURN: []}

    def after(self, branch: int) -> int | None:
        """The first instruction that lies on every way from there to a return, if any does."""
        way = self._way_out(branch)
        positions, seen, farthest = {address: i for i, address in enumerate(way)}, set[int](), 0
        for position, address in enumerate(way[:-1]):
            if position and farthest <= position:
                return address
            pending = [*self._following(address)]
            while pending:
                if (each := pending.pop()) in positions:
                    farthest = max(farthest, positions[each])
                elif each not in seen:
                    seen.add(each)
                    pending += self._following(each)
        return None

    def _way_out(self, start: int) -> list[int]:
        before, pending = {start: start}, [start]
        for address in pending:
            for each in self._following(address):
                if each not in before:
                    before[each] = address
                    pending.append(each)
        way = [_RETURN] if _RETURN in before else [start]
        while way[-1] != start:
            way.append(before[way[-1]])
        return way[::-1]

    def _following(self, address: int) -> list[int]:
        if address not in self._successors:
            self._successors[address] = self._lifted(address) if len(self._successors) < _MOST_INSTRUCTIONS else []
        return self._successors[address]

    def _lifted(self, address: int) -> list[int]:
        code, b = self._code, self._code.builder(address)
        if address in code.outside:
            return [] if code.runtime.endings.fullmatch(code.outside[address]) else [_RETURN]
        if not (text := code.program.code(address, code.cpu.LONGEST)):
            return []
        try:
            following = address + code.cpu.lift(b, text)
        except NotModelledError:
            return []
        if not b.exit:
            return [following]
        kind, condition, target = b.exit
        if kind is Exit.CALL:
            return [following] if target.constant not in code.outside or self._lifted(target.constant or 0) else []
        taken = [] if kind is Exit.STOP else [_RETURN if target.constant is None else target.constant]
        return taken + [following] * (condition.constant != 1)
