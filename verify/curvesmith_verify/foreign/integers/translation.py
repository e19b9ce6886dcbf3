"""The terms of a graph as polynomials. This file is trusted.

A term is first known only modulo a power of two, which costs nothing. A division is made where the code needs the
term as a number: where it takes high bits, compares, or widens.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from curvesmith_verify.foreign.integers.division import Divider, is_of_flags
from curvesmith_verify.foreign.integers.forms import Atom, Form
from curvesmith_verify.foreign.integers.system import MOST_FLAGS, System, assignments
from curvesmith_verify.foreign.running.graph import BITWISE, Graph, Term
from curvesmith_verify.linked.blocks import Bits
from curvesmith_verify.linked.operations import PURE, Op, compute, signed

_WORD_BITS = 64
_BIT = Op.EXTRACT, 1
_MOST_LOGIC = 12  # operations in one expression of masks


class Translation:
    def __init__(self, graph: Graph, system: System, leaves: Mapping[Term, Form], roots: Sequence[Term]) -> None:
        self._graph, self._system, self._divider = graph, system, Divider(system)
        self._leaves, self._needs = leaves, graph.needed_bits(roots)
        self._residues: dict[tuple[Term, int], Form] = {}
        self._numbers: dict[tuple[Term, int, bool], Form] = {}
        self._of_masks: dict[tuple[Term, int], bool] = {}
        self.opaque: dict[Atom, Op] = {}  # results of which little or nothing is known
        # One bit of a bitwise operation comes from its operands' bits, unless the whole is needed anyway.
        users = (graph.steps[each] for each in self._needs)
        self._words = {
            *roots,
            *(x for y in users if y.op not in BITWISE and (y.op, y.bits) != _BIT for x in y.operands),
        }
        for each in leaves.values():
            self._divider.remember(each)
        # Quotients come first, so that a sum is known by its remainder wherever the code keeps its carry.
        for term in self._needs:
            step = graph.steps[term]
            if step.op is Op.BELOW or (step.op is Op.EXTRACT and step.number):
                self.residue(term, 1)

    def number(self, term: Term, is_signed: bool = False, bits: int = 0) -> Form:
        """Of the term, or of so many of its low bits."""
        bits = bits or self._graph.steps[term].bits
        if (key := (term, bits, is_signed)) not in self._numbers:
            form = self.residue(term, bits)
            self._system.place = self._graph.places[term]
            self._numbers[key] = self._signed(term, form, bits) if is_signed else self._wrapped(form, bits)
        return self._numbers[key]

    def _wrapped(self, form: Form, bits: int) -> Form:
        return self._divider.divide(form, bits, is_wrap=True)[0]

    def _signed(self, term: Term, form: Form, bits: int) -> Form:
        half = 1 << bits - 1
        if (direct := self._divider.within(form, -half, half - 1)) is not None:
            return direct
        if found := self._divider.by_carries(form + half, bits):
            return found[0] - half
        whole = self.number(term, bits=bits)
        return whole - (self._divider.divide(whole, bits - 1)[1] if bits > 1 else whole) * (2 * half)

    def residue(self, term: Term, bits: int) -> Form:
        """A polynomial that is congruent to it modulo 2^bits."""
        bits = min(self._graph.steps[term].bits, max(bits, self._needs.get(term, 0)))
        if (term, bits) not in self._residues:
            self._residues[term, bits] = self._residue(term, bits)
        form = self._residues[term, bits]
        if self._graph.steps[term].op in (Op.ADD, Op.SUB, Op.MUL, Op.EXTRACT) and not is_of_flags(form):
            return self._divider.known_digit(form, bits)
        return form

    def _residue(self, term: Term, bits: int) -> Form:
        op, width, operands, number, _, _ = self._graph.steps[term]
        if op is Op.CONSTANT:
            return Form.of(_least(number, bits))
        if op not in PURE:
            return self._leaves.get(term) or self._unknown(term, [0] * self._system.count, bits)
        first, last = operands[0], operands[-1]
        match op:
            case Op.ADD | Op.SUB | Op.MUL:
                a, b = self.residue(first, bits), self.residue(last, bits)
                return a + b if op is Op.ADD else a - b if op is Op.SUB else self._product(a, b)
            case Op.EXTRACT:
                if not number:
                    return self.residue(first, bits)
                if bits == 1 and self._graph.steps[first].op in BITWISE and first not in self._words:
                    a_bit, b_bit = (each[number] for each in self._graph.operands(self._graph.value(first)))
                    return self.residue(a_bit.apply(self._graph.steps[first].op, b_bit).index, 1)
                is_top = number + bits == self._graph.steps[first].bits <= _WORD_BITS
                form = self._unwrapped(first, number + bits) if is_top else self.residue(first, number + bits)
                return self._quotient(term, form, number)
            case Op.CONCAT | Op.SIGN_EXTEND if bits <= number:
                return self.residue(first, bits)
            case Op.CONCAT:
                return self.number(first) + self.residue(last, bits - number) * (1 << number)
            case Op.SIGN_EXTEND:
                return self.number(first, is_signed=True)
            case Op.BELOW:
                return -self._quotient(term, self.number(first) - self.number(last), self._graph.steps[first].bits)
            case Op.EQUAL:
                difference = self.number((self._graph.value(first) - self._graph.value(last)).index)
                return -self._quotient(term, difference - 1, self._graph.steps[first].bits)
            case Op.SELECT:
                flag, a, b = self.number(first), self.residue(operands[1], bits), self.residue(last, bits)
                flag = self._divider.as_flag(flag)
                return b + self._product(flag, a - b)
            case Op.AND | Op.OR | Op.XOR:
                return self._logic(term, bits)
            case Op.DIVIDE if divisor := self._graph.value(last).constant:
                low, high = self._system.interval(dividend := self.number(first))
                self._system.place = self._graph.places[term]
                return self._system.divided(dividend, divisor, (low // divisor, high // divisor))[1]
        given = zip(*(self._system.values(self.number(each)) for each in operands), strict=True)
        return self._unknown(term, [compute(op, width, number, *each) for each in given], bits)

    def _unwrapped(self, term: Term, bits: int) -> Form:
        """Its residue, as the number itself if that takes no new unknown."""
        form = self.residue(term, bits)
        self._system.place = self._graph.places[term]
        exact = None if is_of_flags(form) else self._divider.within(form, 0, (1 << bits) - 1)
        return form if exact is None else self._divider.remember(exact)

    def _product(self, a: Form, b: Form) -> Form:
        if not is_of_flags(a) and not is_of_flags(b):
            a, b = self._divider.as_atom(a), self._divider.as_atom(b)
        self._system.spend(len(a.terms) * len(b.terms))
        flags = [atom for each in (a, b) if is_of_flags(each) for atom in each.atoms]
        return self._divider.selecting(a * b, flags)

    def _quotient(self, term: Term, form: Form, bits: int) -> Form:
        self._system.place = self._graph.places[term]
        return self._divider.divide(form, bits)[1]

    def _unknown(self, term: Term, samples: Sequence[int], bits: int) -> Form:
        self._system.place = self._graph.places[term]
        atom = self._system.new(0, (1 << bits) - 1, [each % (1 << bits) for each in samples])
        self.opaque[atom] = self._graph.steps[term].op
        return Form.atom(atom)

    def _logic(self, term: Term, bits: int) -> Form:
        graph, op = self._graph, self._graph.steps[term].op
        first, second = graph.steps[term].operands
        if op is Op.XOR and ~(graph.value(second).constant or 0) % (1 << bits) == 0:
            return -self.residue(first, bits) + (1 if bits == 1 else -1)
        leaves = [*self._logic_leaves(term, bits)]
        masks = {x: mask for x in leaves if (mask := self._mask(x, bits)) is not None}
        flags = sorted({atom for each in masks.values() for atom in each.atoms})
        self._system.place = graph.places[term]
        if {first, second} <= masks.keys() and (both := self._of_truths(op, masks[first], masks[second], bits)):
            return both
        if masks and len(flags) <= MOST_FLAGS:
            for each in leaves:
                self._unwrapped(each, bits)
            for flag in flags if bits > 1 and len(masks) == 1 and graph.value(second).constant is not None else ():
                self._system.select_by(flag)

            def in_case(case: dict[Atom, int]) -> Form:
                values = {x: graph.constant(y.given(case).offset, graph.steps[x].bits) for x, y in masks.items()}
                return self.residue(self._rebuilt(graph.value(term), values).index, bits)

            return self._divider.by_cases(flags, in_case)
        common, factor = self._common(term, bits), 1 if op is Op.OR else 2
        if op is Op.AND:
            return common
        if not self.opaque.keys() & common.atoms or graph.value(second).constant is not None:
            return self.residue(first, bits) + self.residue(second, bits) - common * factor
        total = self.number(first, bits=bits) + self.number(second, bits=bits) - common * factor
        return self._system.named(total, 0, self._system.interval(common)[1])

    def _logic_leaves(self, term: Term, bits: int) -> Iterator[Term]:
        """A mask may stand for the whole expression's operand, as in x ^ (x ^ y) & mask."""
        pending = [*self._graph.steps[term].operands]
        for count, each in enumerate(pending):
            step = self._graph.steps[each]
            if step.op in BITWISE and count < _MOST_LOGIC and not self._is_of_masks(each, bits):
                pending += step.operands
            elif step.op is not Op.CONSTANT:
                yield each

    def _is_of_masks(self, term: Term, bits: int) -> bool:
        if (term, bits) not in self._of_masks:
            step = self._graph.steps[term]
            if step.op in BITWISE and self._graph.possible[term] > 1 and bits > 1:
                self._of_masks[term, bits] = all(self._is_of_masks(each, bits) for each in step.operands)
            else:
                self._of_masks[term, bits] = self._mask(term, bits) is not None
        return self._of_masks[term, bits]

    def _mask(self, term: Term, bits: int) -> Form | None:
        """Its residue, if a few flags settle that."""
        form = self.residue(term, bits)
        self._system.place = self._graph.places[term]
        form = self._divider.as_flag(form) if bits > 1 else self.number(term, bits=1)
        return form if is_of_flags(form) else None

    def _of_truths(self, op: Op, first: Form, second: Form, bits: int) -> Form | None:
        """If each has only two values. C adds two carries with `|` where they cannot both be 1."""
        truths = self._truth(first, bits), self._truth(second, bits)
        if not truths[0] or not truths[1]:
            return None
        (a, own), (b, other), system = truths[0], truths[1], self._system
        table = [[_least(compute(op, bits, 0, x, y), bits) for y in other] for x in own]
        is_sum = (a + b).is_linear and op is not Op.AND and table[0][1] == table[1][0]
        if is_sum and (total := self._divider.within(a + b, 0, 1)) is not None:
            return total * (table[0][1] - table[0][0]) + table[0][0]
        entries = [*table[0], *table[1]]
        odd = [i for i, each in enumerate(entries) if entries.count(each) == 1]
        if len(odd) != 1 or len(set(entries)) != 2 or len((a * b).atoms) < 2:
            return None  # An exclusive or stays a polynomial, so that a sign times itself is 1.
        a, b = (x if is_set else -x + 1 for x, is_set in zip((a, b), divmod(odd[0], 2), strict=True))
        both, usual = Form.atom(system.new(0, 1, system.values(a * b), a * b)), entries[odd[0] - 1]
        system.decisions.update((*(a * b).atoms, *both.atoms))
        for each in (a - both, b - both, a + b - both):
            system.assume(each, 0, 1)
        return both * (entries[odd[0]] - usual) + usual

    def _truth(self, form: Form, bits: int) -> tuple[Form, list[int]] | None:
        """A bit, and the values that it chooses between."""
        values = sorted({form.given(each).offset % (1 << bits) for each in assignments(form.atoms)})
        if len(values) != 2:
            return None
        return self._divider.tabulated(form, lambda each: values.index(each % (1 << bits))), values

    def _rebuilt(self, value: Bits, constants: Mapping[Term, Bits], depth: int = 0) -> Bits:
        op = self._graph.steps[value.index].op
        if value.index in constants or op not in BITWISE or depth > _MOST_LOGIC:
            return constants.get(value.index, value)
        a, b = (self._rebuilt(each, constants, depth + 1) for each in self._graph.operands(value))
        self._graph.address = self._graph.places[value.index]
        return a.apply(op, b)

    def _common(self, term: Term, bits: int) -> Form:
        """The `and` of the term's operands."""
        graph, system = self._graph, self._system
        first, second = graph.operands(graph.value(term))
        graph.address = graph.places[term]
        if not graph.possible[first.index] & graph.possible[second.index] & (1 << bits) - 1:
            return Form()
        if second.constant is not None:
            runs = _runs(second.constant & graph.possible[first.index] & (1 << bits) - 1)
            return Form.sum(self.number(first[low:high].index) * (1 << low) for low, high in runs)
        a, b = (self.number(each.index, bits=bits) for each in (first, second))
        samples = system.values(a), system.values(b)
        seen = [reduce(or_, each) for each in samples]
        if not seen[0] & seen[1] and self._are_apart(first, second, seen, bits):
            return Form()
        cover = (1 << max(system.interval(a)[1], system.interval(b)[1]).bit_length()) - 1
        common = self._unknown(term, [x & y for x, y in zip(*samples, strict=True)], cover.bit_length())
        for each in (a - common, b - common, a + b - common):
            system.assume(each, 0, cover)
        return common

    def _are_apart(self, first: Bits, second: Bits, seen: list[int], bits: int) -> bool:
        """Whether in each field one of them is zero."""
        overlap = self._graph.possible[first.index] & self._graph.possible[second.index] & (1 << bits) - 1
        for value, fields in ((first, overlap & ~seen[0]), (second, overlap & seen[0])):
            for low, high in _runs(fields):
                if self._divider.within(self.number(value[low:high].index), 0, 0) is None:
                    return False
        return True


def _runs(mask: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each run of ones."""
    while mask:
        carried = mask + (lowest := mask & -mask)
        yield lowest.bit_length() - 1, (carried & -carried).bit_length() - 1
        mask &= carried


def _least(value: int, bits: int) -> int:
    """Its residue of least magnitude."""
    return signed(value % (1 << bits), bits) if bits > 1 else value & 1
