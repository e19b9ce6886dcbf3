"""Proves one run of a routine over a binary field, with each bit as a polynomial over GF(2). This file is trusted.

Such a polynomial has only one form, so a difference from the wanted one always gives a counterexample.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from curvesmith.ir.bits import exponents
from curvesmith_verify.foreign.contract import Contract, Elements
from curvesmith_verify.foreign.running.calling import Run
from curvesmith_verify.foreign.running.graph import Term
from curvesmith_verify.foreign.samples import Inputs
from curvesmith_verify.linked.operations import PURE, Op, Step
from curvesmith_verify.smt.verdict import NotProvedError, Status

Monomial = tuple[int, ...]
Bit = frozenset[Monomial] | Term
"""A term stands for a bit that grew too large there."""

ZERO, ONE = frozenset[Monomial](), frozenset[Monomial]({()})
_LARGEST_PRODUCT = 2048  # monomials


class DifferenceError(NotProvedError):
    def __init__(self, inputs: Inputs) -> None:
        super().__init__(Status.UNKNOWN, "the result is another polynomial in the operands' bits")
        self.inputs = inputs


def _sum(bits: Iterable[Bit]) -> Bit:
    listed = [each for each in bits if each != ZERO]
    if lost := [each for each in listed if isinstance(each, int)]:
        return lost[0]
    if len(listed) < 2:
        return listed[0] if listed else ZERO
    total: set[Monomial] = set()
    for each in listed:
        total ^= each  # type: ignore[arg-type]
    return frozenset(total)


def _product(a: Bit, b: Bit, term: Term) -> Bit:
    if ZERO in (a, b):
        return ZERO
    if ONE in (a, b) or a == b:
        return b if a == ONE else a
    if isinstance(a, int) or isinstance(b, int):
        return a if isinstance(a, int) else b
    if len(a) * len(b) > _LARGEST_PRODUCT and min(len(a), len(b)) > 1:
        return term
    total: set[Monomial] = set()
    for x in a:
        for y in b:
            total ^= {tuple(sorted({*x, *y}))}
    return term if max(map(len, total), default=0) > 8 else frozenset(total)


def _columns(a: Sequence[Bit], b: Sequence[Bit], count: int, term: Term) -> Iterable[list[Bit]]:
    first, second = ({i: x for i, x in enumerate(each) if x != ZERO} for each in (a, b))
    return ([_product(x, second[k - i], term) for i, x in first.items() if k - i in second] for k in range(count))


def _added(a: Sequence[Bit], b: Sequence[Bit], is_difference: bool, term: Term) -> list[Bit]:
    """With the carry or the borrow on top."""
    result: list[Bit] = []
    carry: Bit = ZERO
    for x, y in zip(a, b, strict=False):
        result.append(_sum((x, y, carry)))
        x = _sum((x, ONE)) if is_difference else x
        carry = _sum((_product(x, y, term), _product(carry, _sum((x, y)), term)))
    return [*result, carry]


def _computed(term: Term, step: Step, need: int, operands: list[list[Bit]]) -> list[Bit]:
    a, b = operands[0], operands[-1]
    pairs = zip(a[:need], b, strict=False)
    match step.op:
        case Op.XOR:
            return [*map(_sum, pairs)]
        case Op.AND:
            return [_product(x, y, term) for x, y in pairs]
        case Op.OR:
            return [_sum((x, y, _product(x, y, term))) for x, y in pairs]
        case Op.EXTRACT:
            return a[step.number :]
        case Op.CONCAT:
            return a + b
        case Op.SIGN_EXTEND:
            return a + a[-1:] * need
        case Op.SELECT:
            return [_sum((y, _product(a[0], _sum((x, y)), term))) for x, y in zip(operands[1], b, strict=False)]
        case Op.CLMUL:
            return [*map(_sum, _columns(a, b, need, term))]
        case Op.MUL:  # With gaps between the factors' bits, some columns get no carry.
            result, carry = list[Bit](), 0
            for column in _columns(a, b, need, term):
                result.append(term if carry else _sum(column))
                carry = carry + len(column) >> 1
            return result
        case Op.ADD | Op.SUB:
            return _added(a[:need], b, step.op is Op.SUB, term)
        case Op.BELOW:
            return _added(a, b, True, term)[-1:]
        case Op.EQUAL:
            return [reduce(lambda x, y: _product(x, y, term), (_sum((*each, ONE)) for each in zip(a, b, strict=True)))]
    return [term] * need


class BinaryProof:
    def __init__(self, run: Run, contract: Contract) -> None:
        self._run, self._contract, self._width = run, contract, contract.inputs.layout.word_bits
        self._result: list[Bit] = []
        self._leaves: dict[Term, list[Bit]] = {}
        for words in run.inputs.values():
            for term, most in zip(words, contract.inputs.maxima, strict=True):
                variables: list[Bit] = [frozenset({(term * self._width + i,)}) for i in range(most.bit_length())]
                self._leaves[term] = [*variables, *[ZERO] * self._width][: self._width]

    def prove_congruence(self) -> None:
        run, contract, values = self._run, self._contract, self._evaluated()
        for occurs, problem in run.machine.hazards:
            if values[occurs.index] != [ZERO]:
                raise NotProvedError(Status.UNKNOWN, f"{problem}, and the prover cannot rule that path out")
        self._result = [bit for each in run.outputs for bit in values[each]]
        a, b = ([x for each in run.inputs.get(name, run.inputs["a"]) for x in self._leaves[each]] for name in "ab")
        if contract.operation in ("mul", "square"):
            wanted = [*map(_sum, _columns(a, b, 2 * len(a), 0))]
        else:
            wanted = [*map(_sum, zip(a, b, strict=True))] if len(contract.operands) == 2 else a
        degree, *lower = sorted(exponents(contract.modulus), reverse=True)
        columns = [[*self._result[i : i + 1], *wanted[i : i + 1]] for i in range(max(len(wanted), len(self._result)))]
        while len(columns) > degree:
            top = _sum(columns.pop())
            for each in lower:
                columns[len(columns) - degree + each].append(top)
        self._require_zero(map(_sum, columns))

    def prove_bounds(self, outputs: Elements, _effort: object = None) -> None:
        self._require_zero(self._result[(outputs.most or 0).bit_length() :])

    def _require_zero(self, bits: Iterable[Bit]) -> None:
        for bit in bits:
            if isinstance(bit, int):
                place = self._run.machine.code.describe(self._run.machine.places[bit])
                raise NotProvedError(Status.UNKNOWN, f"{place}: the bits of its result are too large as polynomials")
            if bit:
                # Where only the variables of a shortest monomial are 1, no other monomial is.
                words = dict.fromkeys(self._leaves, 0)
                for variable in min(bit, key=lambda each: (len(each), each)):
                    words[variable // self._width] |= 1 << variable % self._width
                raise DifferenceError({name: [words[x] for x in each] for name, each in self._run.inputs.items()})

    def _evaluated(self) -> dict[Term, list[Bit]]:
        steps, roots = self._run.machine.steps, set(self._run.roots)
        needs = self._run.machine.needed_bits(roots)
        last_uses = {each: term for term in needs for each in steps[term].operands}
        values: dict[Term, list[Bit]] = {}
        for term, need in needs.items():
            step = steps[term]
            if step.op is Op.CONSTANT:
                values[term] = [ONE if step.number >> i & 1 else ZERO for i in range(need)]
            elif step.op in PURE:
                values[term] = _computed(term, step, need, [values.get(each, []) for each in step.operands])[:need]
            else:
                values[term] = self._leaves.get(term, [term] * need)[:need]
            for each in step.operands:
                if last_uses[each] == term and each not in roots:
                    values.pop(each, None)
        return values
