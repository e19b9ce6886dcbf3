"""Terms over bit-vectors, in which shifts and masks by constants are cuts and joins. This file is trusted."""

from collections.abc import Iterable, Mapping, Sequence

from curvesmith_verify.linked.blocks import Bits, Builder, joined
from curvesmith_verify.linked.operations import PURE, Op, Step, compute

Term = int
"""The number of a step. Its operands have lower ones."""

BITWISE = (Op.AND, Op.OR, Op.XOR)
_MOST_LOGIC = 24  # operations through which a cut is moved
_COMMUTING = (*BITWISE, Op.ADD, Op.MUL, Op.CLMUL, Op.EQUAL)
_LOW_BITS_SUFFICE = (*BITWISE, Op.ADD, Op.SUB, Op.MUL, Op.CLMUL)


class Graph(Builder):
    """A step that is not pure is a leaf: a word of an operand, or something that the routine finds when it starts."""

    widens_carries = True

    def __init__(self, registers: Mapping[str, int]) -> None:
        super().__init__(registers)
        self.places: list[int] = []  # of the instruction that first made each term
        self.is_secret: list[bool] = []  # whether it depends on an operand
        self._logic_sizes: list[int] = []  # of the tree of bitwise operations that ends in each
        self.possible: list[int] = []  # the bits that can be 1

    def value(self, term: Term) -> Bits:
        return self._values[term]

    def leaf(self, name: str, bits: int, is_secret: bool = False) -> Bits:
        value = self._shared(Step(Op.GET, bits, name=name))
        self.is_secret[value.index] |= is_secret
        return value

    def _added(self, step: Step) -> Bits:
        self.places.append(self.address)
        self.is_secret.append(any(self.is_secret[each] for each in step.operands))
        size = 1 + sum(self._logic_sizes[each] for each in step.operands) if step.op in BITWISE else 0
        self._logic_sizes.append(min(size, _MOST_LOGIC + 1))
        self.possible.append(self._possible(step) & (1 << step.bits) - 1)
        return super()._added(step)

    def _possible(self, step: Step) -> int:
        parts = [self.possible[each] for each in step.operands]
        if step.op in (Op.CONSTANT, Op.AND, Op.EXTRACT, Op.CONCAT, Op.SIGN_EXTEND):
            return compute(step.op, step.bits, step.number, *parts)
        if step.op in (Op.OR, Op.XOR, Op.SELECT):
            return parts[-1] | parts[-2]
        if step.op is Op.ADD:
            return (1 << sum(parts).bit_length()) - min(each & -each for each in (*parts, 1 << step.bits) if each)
        if step.op is Op.MUL and 0 not in parts:
            return (1 << (parts[0] * parts[1]).bit_length()) - (parts[0] & -parts[0]) * (parts[1] & -parts[1])
        return -1

    def pure(self, op: Op, bits: int, operands: tuple[Bits, ...], number: int = 0) -> Bits:
        if op in _COMMUTING:
            operands = tuple(sorted(operands, key=lambda each: (each.constant is not None, each.index)))
        value = super().pure(op, bits, operands, number)
        return value if self.possible[value.index] else self.constant(0, bits)

    def _simpler(
        self, op: Op, bits: int, operands: tuple[Bits, ...], number: int, constants: list[int | None]
    ) -> Bits | None:
        if (simpler := super()._simpler(op, bits, operands, number, constants)) is not None:
            return simpler
        if op in BITWISE:
            return self._simpler_logic(op, *operands)
        if op is Op.SELECT:
            return self._simpler_choice(*operands)
        first, count = operands[0], constants[-1]
        if op in (Op.SHL, Op.SHR, Op.SAR) and count is not None:
            if op is Op.SAR:
                return first[min(count, bits - 1) :].sign_extended(bits)
            if count >= bits:
                return self.constant(0, bits)
            return joined(self.constant(0, count), first[:-count]) if op is Op.SHL else first[count:].resized(bits)
        if op is Op.EQUAL and count == 0 and self.steps[first.index].op is Op.XOR:
            a, b = self.operands(first)
            return a.equals(b)
        if op is Op.EQUAL and first.bits == 1:
            return ~(first ^ operands[1])
        if op is Op.SIGN_EXTEND and not self.possible[first.index] >> number - 1:
            return first.resized(bits)
        return None

    def _simpler_choice(self, bit: Bits, a: Bits, b: Bits) -> Bits | None:
        """Nested branches often choose between only two values."""
        for inner, other, is_first in ((a, b, True), (b, a, False)):
            if self.steps[inner.index].op is Op.SELECT and any(other is each for each in self.operands(inner)[1:]):
                own, x, y = self.operands(inner)
                return ((bit if is_first else ~bit) & (own if other is y else ~own)).select(
                    x if other is y else y, other
                )
        return None

    def _simpler_logic(self, op: Op, a: Bits, b: Bits) -> Bits | None:
        mask, ones = b.constant, (1 << a.bits) - 1
        if op is Op.XOR:
            for nested, other in ((a, b), (b, a)):
                if self.steps[nested.index].op is Op.XOR:
                    x, y = self.operands(nested)
                    if other is x or other is y:
                        return y if other is x else x
                    if None not in (y.constant, other.constant):
                        return x ^ (y ^ other)
        elif mask == ones:
            return a if op is Op.AND else b
        elif op is Op.AND and mask and not mask & mask + (mask & -mask):  # one run of ones
            low = (mask & -mask).bit_length() - 1
            field = a[low : mask.bit_length()].resized(a.bits - low)
            return joined(self.constant(0, low), field) if low else field
        elif op is Op.AND and mask is None:
            # Beside a short operand, a compiler leaves anything in the other's high bits.
            width = (self.possible[a.index] & self.possible[b.index]).bit_length()
            return (a[:width] & b[:width]).resized(a.bits) if 0 < width < a.bits else None
        return None

    def _part(self, whole: Bits, low: int, bits: int) -> Bits | None:
        if (part := super()._part(whole, low, bits)) is not None:
            return part
        op, number, end = self.steps[whole.index].op, self.steps[whole.index].number, low + bits
        if op is Op.CONCAT:
            return joined(whole[low:number], whole[number:end])
        if op is Op.SIGN_EXTEND:
            return self.operands(whole)[0][min(low, number - 1) :].sign_extended(bits)
        if op in BITWISE and self._logic_sizes[whole.index] <= _MOST_LOGIC:
            a, b = self.operands(whole)
            if low == 0 or b.constant is not None:
                return a[low:end].apply(op, b[low:end])
        return None

    def likely(self, condition: Bits) -> Bits | None:
        """If the condition is that a small number is not 1, that it is 0: a compiler may know that it is a flag."""
        for value, number in self.implied(condition).items():
            if self.steps[value.index].op is Op.EQUAL and not number:
                x, other = self.operands(value)
                if other.constant in (0, 1) and self.possible[x.index] < 8:
                    return x.equals(1 - (other.constant or 0))
        return None

    def implied(self, condition: Bits) -> dict[Bits, int]:
        """Some of the values that follow if the condition is 1."""
        known, pending = {}, [(condition, 1)]
        for value, number in pending:
            known[value], step, parts = number, self.steps[value.index], self.operands(value)
            other = parts[-1].constant if parts else None
            if step.op is Op.XOR and other is not None:
                pending.append((parts[0], number ^ other))
            elif step.op is Op.EQUAL and other is not None and (number or self.possible[parts[0].index] == 1 >= other):
                pending.append((parts[0], other if number else 1 - other))
            elif step.op is Op.CONCAT:
                pending += [(parts[0], number % (1 << step.number)), (parts[1], number >> step.number)]
        return known

    def operands(self, value: Bits) -> list[Bits]:
        return [self._values[each] for each in self.steps[value.index].operands]

    def needed_bits(self, roots: Iterable[Term]) -> dict[Term, int]:
        """The terms that the roots depend on, in order, each with how many of its low bits matter."""
        needs = {each: self.steps[each].bits for each in roots}
        for term in range(max(needs, default=0), -1, -1):
            if not (need := needs.get(term)):
                continue
            op, _, operands, number, _, _ = self.steps[term]
            for place, each in enumerate(operands if op in PURE else ()):
                own = self.steps[each].bits
                if op is Op.EXTRACT:
                    own = number + need
                elif op is Op.CONCAT and place:
                    own = need - number
                elif op in (*_LOW_BITS_SUFFICE, Op.CONCAT, Op.SIGN_EXTEND, Op.SELECT):
                    own = min(own, need)
                if own > needs.get(each, 0):
                    needs[each] = own
        return dict(sorted(needs.items()))

    def evaluate(self, roots: Sequence[Term], leaves: Mapping[Term, int]) -> list[int]:
        """A leaf that is not given is 0."""
        values = [0] * (max(roots) + 1)
        for term in self.needed_bits(roots):
            op, bits, operands, number, _, _ = self.steps[term]
            is_pure = op in PURE
            values[term] = compute(op, bits, number, *(values[x] for x in operands)) if is_pure else leaves.get(term, 0)
        return [values[each] for each in roots]
