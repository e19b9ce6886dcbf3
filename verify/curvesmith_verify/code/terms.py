"""Values of words as a graph in which equal terms are one node. This file is trusted.

Each operation is simplified by rules that hold for all values within the terms' maxima.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from curvesmith.ir.bits import carryless_product
from curvesmith.ir.word import Code, execute

BITS = 64
ONES = (1 << BITS) - 1

Term = int
"""The number of a node. Arguments have lower numbers than their results."""


class Node(NamedTuple):
    code: Code | None  # None for a leaf
    args: tuple[Term, ...]
    amount: int = 0
    result: int = 0  # among the operation's results


def compute(node: Node, values: Sequence[int], bits: int) -> int:
    """As in the word IR, but that ADD, SUB and XOR take any number of operands, and CLMUL takes whole words."""
    mask = (1 << bits) - 1
    match node.code:
        case Code.ADD | Code.SUB:
            exact = sum(values) if node.code is Code.ADD else values[0] - sum(values[1:])
            return abs(exact >> bits) if node.result else exact & mask
        case Code.XOR:
            return reduce(int.__xor__, values)
        case Code.CLMUL:
            return carryless_product(*values) >> (bits * node.result) & mask
    assert node.code
    return execute(node.code, values, node.amount, bits)[node.result]


class Terms:
    def __init__(self, bits: int = BITS) -> None:
        self.bits, self.mask = bits, (1 << bits) - 1
        self.nodes: list[Node] = []
        self.maxima: list[int] = []
        self.values: dict[Term, int] = {}  # of the constants
        self.names: dict[Term, object] = {}  # of the inputs
        self._numbers: dict[object, Term] = {}
        self.zero, self.one, self.ones = map(self.constant, (0, 1, self.mask))

    def constant(self, value: int) -> Term:
        term = self._intern(value & self.mask, Node(None, ()), value & self.mask)
        self.values[term] = value & self.mask
        return term

    def input(self, name: object, maximum: int = ONES) -> Term:
        term = self._intern(("input", name), Node(None, ()), min(maximum, self.mask))
        self.names[term] = name
        return term

    def add(self, *terms: Term) -> tuple[Term, Term]:
        """The low word and the carry."""
        args = sorted(each for each in terms if each != self.zero)
        if len(args) < 2:
            return (args[0] if args else self.zero), self.zero
        most = sum(self.maxima[each] for each in args)
        return self._both(Code.ADD, args, most)

    def sub(self, a: Term, *terms: Term) -> tuple[Term, Term]:
        """The low word and the borrow."""
        rest = sorted(each for each in terms if each != self.zero)
        if a in rest:
            rest.remove(a)
            a = self.zero
        if not rest:
            return a, self.zero
        if a == self.zero and len(rest) == 1 and self.is_flag(rest[0]):
            return self.select(rest[0], self.ones, self.zero), rest[0]
        if a == self.zero and len(rest) == 1 and (flag := self.flag_of_mask(rest[0])) is not None:
            return flag, flag
        if rest == [self.one] and self.is_flag(a):
            return self.select(a, self.zero, self.ones), self.xor(a, self.one)
        shortfall = sum(self.maxima[each] for each in rest) - self.values.get(a, 0)
        borrow = self._node(Node(Code.SUB, (a, *rest), 0, 1), max(0, -(-shortfall >> self.bits)))
        return self._node(
            Node(Code.SUB, (a, *rest)), self.values[a] if a in self.values and shortfall <= 0 else self.mask
        ), borrow

    def mul(self, a: Term, b: Term, *addends: Term) -> tuple[Term, Term]:
        """The low and the high word of a b + addends."""
        a, b = sorted((a, b))
        if a in (self.zero, self.one):
            return self.add(b if a == self.one else a, *addends)
        for factor, other in ((a, b), (b, a)):
            if self.values.get(factor, 0).bit_count() == 1 and set(addends) <= {self.zero}:
                amount = self.values[factor].bit_length() - 1
                return self.shift_left(other, amount), self.shift_right(other, self.bits - amount)
        rest = sorted(each for each in addends if each != self.zero)
        return self._both(Code.MUL, [a, b, *rest], self.maxima[a] * self.maxima[b] + sum(self.maxima[x] for x in rest))

    def low_product(self, a: Term, b: Term) -> Term:
        return Terms.mul(self, a, b)[0]

    def flag_of_mask(self, term: Term) -> Term | None:
        """The flag, if the term is all ones where that is 1, and otherwise 0."""
        code, args, _, _ = self.nodes[term]
        if term in (self.zero, self.ones):
            return self.low(term, 1)
        if code is Code.SELECT and {*args[1:]} == {self.zero, self.ones}:
            return args[0] if args[1] == self.ones else self.xor(args[0], self.one)
        return None

    def clmul(self, a: Term, b: Term) -> tuple[Term, Term]:
        if self.zero in (a, b):
            return self.zero, self.zero
        return self._both(Code.CLMUL, sorted((a, b)), (1 << 2 * self.bits - 1) - 1)

    def shift(self, low: Term, high: Term, amount: int) -> Term:
        """The word that starts at bit `amount` of the pair."""
        if amount in (0, self.bits):
            return high if amount else low
        low = low if self.maxima[low] >> amount else self.zero
        most = (self.maxima[low] | self.maxima[high] << self.bits) >> amount
        return self._node(Node(Code.SHIFT, (low, high), amount), min(self.mask, most))

    def shift_left(self, a: Term, amount: int) -> Term:
        return self.shift(self.zero, a, self.bits - amount) if amount < self.bits else self.zero

    def shift_right(self, a: Term, amount: int) -> Term:
        code, args, _, _ = self.nodes[a]
        if amount == self.bits - 1 and code is Code.AND:
            # The top bit of ~x & (x - 1) is how C tests for zero without a branch.
            for complement, less in (args, args[::-1]):
                x = self._sum((complement, self.ones))
                if self.nodes[less] == Node(Code.SUB, (x, self.one)):
                    return self.is_zero(x)
        return self.shift(a, self.zero, min(amount, self.bits))

    def low(self, a: Term, amount: int) -> Term:
        code, args, _, _ = self.nodes[a]
        if amount == 1 and code is Code.SELECT and args[2] == self.zero and not self.is_flag(a):
            return self.select(args[0], self.low(args[1], 1), self.zero)
        return self._node(Node(Code.LOW, (a,), amount), (1 << amount) - 1) if self.maxima[a] >> amount else a

    def select(self, flag: Term, a: Term, b: Term) -> Term:
        if not self.is_flag(flag):
            raise ValueError("a choice is not on a flag")
        if flag in self.values or a == b:
            return a if flag == self.one else b
        if self._summands(a) ^ self._summands(b) == {self.one}:
            return self.xor(b, flag)
        if b == self.zero and self.is_flag(a):
            return self.bit_and(flag, a)
        return self._node(Node(Code.SELECT, (flag, a, b)), max(self.maxima[a], self.maxima[b]))

    def bit_and(self, a: Term, b: Term) -> Term:
        for mask, other in ((a, b), (b, a)):
            if (value := self.values.get(mask)) is not None and value & (value + 1) == 0:
                return self.low(other, value.bit_length())
        for mask, other in ((a, b), (b, a)):
            code, args, _, _ = self.nodes[mask]
            if code is Code.SELECT and {*args[1:]} == {self.zero, self.ones}:
                return self.select(args[0], *(other if arm == self.ones else arm for arm in args[1:]))
        return a if a == b else self._node(Node(Code.AND, (min(a, b), max(a, b))), min(self.maxima[a], self.maxima[b]))

    def bit_or(self, a: Term, b: Term) -> Term:
        a, b = sorted((a, b))
        if a in (self.zero, b):
            return b
        for first, second in ((self.nodes[a], self.nodes[b]), (self.nodes[b], self.nodes[a])):
            are_shifts = first.code is second.code is Code.SHIFT and first.amount == second.amount
            if are_shifts and first.args[1] == second.args[0] == self.zero:
                return self.shift(first.args[0], second.args[1], first.amount)
        return self._node(Node(Code.OR, (a, b)), self._covering((a, b)))

    def xor(self, *terms: Term) -> Term:
        if len(terms) == 2 and self.ones in terms and (flag := self.flag_of_mask(sum(terms) - self.ones)) is not None:
            return self.select(self.xor(flag, self.one), self.ones, self.zero)
        if len(terms) == 2:
            # b ^ (flag ? a ^ b : 0) is how C chooses without a branch.
            for chosen, b in (terms, terms[::-1]):
                code, args, _, _ = self.nodes[chosen]
                if code is Code.SELECT and args[2] == self.zero and b != self.zero:
                    return self.select(args[0], self._sum((args[1], b)), b)
        return self._sum(terms)

    def is_zero(self, a: Term) -> Term:
        code, args, _, _ = self.nodes[a]
        return self.bit_and(*map(self.is_zero, args)) if code is Code.OR else self.sub(a, self.one)[1]

    def is_flag(self, term: Term) -> bool:
        return self.maxima[term] <= 1

    def cone(self, roots: Iterable[Term], stops: Callable[[Term], bool] = lambda _: False) -> list[Term]:
        """The terms that the roots depend on, arguments first. It includes those that `stops`, but goes no further."""
        seen, pending = set(), list(roots)
        while pending:
            if (term := pending.pop()) not in seen:
                seen.add(term)
                pending += () if stops(term) else self.nodes[term].args
        return sorted(seen)

    def evaluate(self, cone: Sequence[Term], inputs: Mapping[Term, int]) -> dict[Term, int]:
        known = dict(inputs)
        for term in cone:
            node = self.nodes[term]
            if node.code:
                known[term] = compute(node, [known[each] for each in node.args], self.bits)
            elif term in self.values:
                known[term] = self.values[term]
        return known

    def rebuilt(self, term: Term, replaced: Mapping[Term, Term]) -> Term:
        """The term's operation on other arguments."""
        code, old, amount, index = self.nodes[term]
        args = [replaced.get(each, each) for each in old]
        match code:
            case None:
                return replaced.get(term, term)
            case Code.AND:
                return self.bit_and(*args)
            case Code.OR:
                return self.bit_or(*args)
            case Code.XOR:
                return self.xor(*args)
            case Code.SELECT:
                return self.select(*args)
            case Code.SHIFT:
                return self.shift(args[0], args[1], amount)
            case Code.LOW:
                return self.low(args[0], amount)
        pairs: dict[Code, Callable[..., tuple[Term, Term]]]
        pairs = {Code.ADD: self.add, Code.SUB: self.sub, Code.MUL: self.mul, Code.CLMUL: self.clmul}
        return pairs[code](*args)[index]

    def _summands(self, term: Term) -> set[Term]:
        node = self.nodes[term]
        return set(node.args) if node.code is Code.XOR else {term} - {self.zero}

    def _sum(self, terms: Iterable[Term]) -> Term:
        summands = reduce(set.__xor__, map(self._summands, terms))
        constants = summands & self.values.keys()
        merged = self.constant(reduce(int.__xor__, (self.values[each] for each in constants), 0))
        args = sorted((summands - constants | {merged}) - {self.zero})
        if len(args) < 2:
            return args[0] if args else self.zero
        return self._node(Node(Code.XOR, tuple(args)), self._covering(args))

    def _covering(self, args: Iterable[Term]) -> int:
        return (1 << max(self.maxima[each] for each in args).bit_length()) - 1

    def _both(self, code: Code, args: Sequence[Term], most: int) -> tuple[Term, Term]:
        return self._node(Node(code, tuple(args)), min(self.mask, most)), self._node(
            Node(code, tuple(args), 0, 1), most >> self.bits
        )

    def _node(self, node: Node, maximum: int) -> Term:
        if maximum == 0:
            return self.zero
        if (known := self._numbers.get(node)) is not None:
            return known
        unknown = [each for each in node.args if each not in self.values]
        if not unknown:
            return self.constant(compute(node, [self.values[each] for each in node.args], self.bits))
        code, arms, _, _ = self.nodes[unknown[0]]
        is_mask = code is Code.SELECT and {*arms[1:]} == {self.zero, self.ones}
        if is_mask and node.code in (Code.LOW, Code.SHIFT) and len(unknown) == 1:
            cases = ([self.values.get(each, self.values[arm]) for each in node.args] for arm in arms[1:])
            return self.select(arms[0], *(self.constant(compute(node, each, self.bits)) for each in cases))
        return self._intern(node, node, maximum)

    def _intern(self, key: object, node: Node, maximum: int) -> Term:
        if key not in self._numbers:
            self._numbers[key] = len(self.nodes)
            self.nodes.append(node)
            self.maxima.append(maximum)
        return self._numbers[key]
