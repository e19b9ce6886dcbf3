"""Addresses as offsets into objects whose places are unknown. This file is trusted."""

from collections import Counter
from collections.abc import Callable, Mapping

from curvesmith_verify.foreign.running.graph import Graph, Term
from curvesmith_verify.foreign.running.memory import Region
from curvesmith_verify.linked.blocks import Bits
from curvesmith_verify.linked.operations import Op, Step, signed

STACK = "the stack"
STACK_MODULUS = 64  # the most that code aligns its frames to
_NEAR = 1 << 16  # No object lies this close to either end of memory.

_Sum = tuple[frozenset[tuple[str, int]], int]
"""Multiples of the addresses of objects, and an offset."""


class PointerGraph(Graph):
    def __init__(self, registers: Mapping[str, int], stack_residue: Callable[[int], int]) -> None:
        """`stack_residue` gives the first stack pointer modulo a power of two."""
        super().__init__(registers)
        self.regions: dict[str, Region] = {}
        self.compared: set[frozenset[str]] = set()  # pairs of objects that were taken to be different
        self._stack_residue = stack_residue
        self._sums: dict[Term, _Sum] = {}
        self._pointers: dict[_Sum, Bits] = {}

    def start_of(self, name: str, bits: int) -> Bits:
        return self._pointer((frozenset({(name, 1)}), 0), self.leaf(f"the address of {name}", bits))

    def target(self, address: Bits) -> tuple[str, int] | None:
        """The object that it points into, and the offset."""
        multiples, offset = self._sums.get(address.index, (frozenset(), 0))
        return (min(multiples)[0], offset) if [count for _, count in multiples] == [1] else None

    def has_address(self, term: Term) -> bool:
        return any(each in self._sums for each in self.needed_bits([term]))

    def _pointer(self, parts: _Sum, value: Bits) -> Bits:
        value = self._pointers.setdefault(parts, value)
        self._sums[value.index] = parts
        return value

    def pure(self, op: Op, bits: int, operands: tuple[Bits, ...], number: int = 0) -> Bits:
        if operands[0].index in self._sums or operands[-1].index in self._sums:
            known = self._sum(op, *operands) if op in (Op.ADD, Op.SUB) else self._told(op, bits, operands, number)
            if known is not None:
                return known
        return super().pure(op, bits, operands, number)

    def _sum(self, op: Op, a: Bits, b: Bits) -> Bits | None:
        total, offset = Counter[str](), 0
        for each, sign in ((a, 1), (b, 1 if op is Op.ADD else -1)):
            if each.index not in self._sums and each.constant is None:
                return None
            multiples, own = self._sums.get(each.index, (frozenset(), each.constant or 0))
            total.update({name: count * sign for name, count in multiples})
            offset += own * sign
        if not (multiples := frozenset(each for each in total.items() if each[1])):
            return self.constant(offset, a.bits)
        parts = multiples, signed(offset % (1 << a.bits), a.bits)
        return self._pointer(parts, self._shared(Step(op, a.bits, (a.index, b.index))))

    def _told(self, op: Op, bits: int, operands: tuple[Bits, ...], number: int) -> Bits | None:
        """What follows from the order of one object's bytes, and from the stack's alignment."""
        pointer, other = operands[0], operands[-1]
        first, second, mask = self.target(pointer), self.target(other), other.constant
        if not first or abs(first[1]) >= _NEAR:
            return None
        if op is Op.EQUAL and mask == 0:
            return self.constant(0, 1)
        if op in (Op.EQUAL, Op.BELOW) and second and abs(second[1]) < _NEAR:
            if first[0] == second[0]:
                return self.constant(first[1] == second[1] if op is Op.EQUAL else first[1] < second[1], 1)
            if op is Op.EQUAL and all(offset in self.regions[name].readable for name, offset in (first, second)):
                self.compared.add(frozenset((first[0], second[0])))
                return self.constant(0, 1)
        if first[0] != STACK:
            return None
        if op is Op.EXTRACT and 1 << number + bits <= STACK_MODULUS:
            return self.constant(self._low(first[1], (1 << number + bits) - 1) >> number, bits)
        if op is Op.AND and mask is not None and (cleared := ~mask % (1 << bits)) < STACK_MODULUS:
            return pointer - self._low(first[1], cleared)
        if op is Op.OR and mask is not None and mask < STACK_MODULUS:
            return pointer + (mask - self._low(first[1], mask))
        return None

    def _low(self, offset: int, mask: int) -> int:
        return self._stack_residue(1 << mask.bit_length()) + offset & mask
