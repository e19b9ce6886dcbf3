"""Words as sums over GF(2), in a form that does not depend on how a compiler has ordered them.

A *flag* is an unknown bit, and an *atom* an unknown word of 64 bits, such as half a carry-less product. A term is a
product of flags, times a linear map of one atom. The map's matrix is an integer, with a row of 64 bits for each bit of
the word. The atom ONE is the constant 1.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from operator import and_, or_, xor

from curvesmith_verify.linked.operations import Op, compute

ATOM_BITS, ONE = 64, 0
_ROW = (1 << ATOM_BITS) - 1
_IDENTITY = sum(1 << (ATOM_BITS + 1) * i for i in range(ATOM_BITS))
_ROW_DIGITS = ATOM_BITS // 4
_TO_ROWS = {ord(each): each.zfill(_ROW_DIGITS) for each in "01"}
_MOST_TRIED = 8  # bits, on all whose values an operation is tried

_Term = tuple[frozenset[int], int]


@lru_cache(maxsize=4096)
def _rows(value: int) -> int:
    """The matrix of a constant."""
    return int(f"{value:b}".translate(_TO_ROWS), 16)


def _value(matrix: int) -> int:
    return int(f"{matrix:x}"[::-_ROW_DIGITS][::-1], 2)


class Form:
    def __init__(self, terms: Iterable[tuple[_Term, int]]) -> None:
        total: dict[_Term, int] = {}
        for term, matrix in terms:
            total[term] = total.get(term, 0) ^ matrix
        self.terms = {term: matrix for term, matrix in total.items() if matrix}

    @staticmethod
    def of(value: int, *flags: int) -> "Form":
        """The value, or 0 unless the flags are all set."""
        return Form([((frozenset(flags), ONE), _rows(value))])

    @cached_property
    def _key(self) -> Hashable:
        return frozenset(self.terms.items())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __xor__(self, other: "Form") -> "Form":
        return Form([*self.terms.items(), *other.terms.items()])

    def __and__(self, mask: "Form") -> "Form":
        """The mask has no atom."""
        pairs = ((x, y) for x in self.terms.items() for y in mask.terms.items())
        return Form(((flags | more, atom), x & y * _ROW) for ((flags, atom), x), ((more, _), y) in pairs)

    def _mapped(self, change: Callable[[int], int]) -> "Form":
        return Form((term, change(matrix)) for term, matrix in self.terms.items())

    def part(self, low: int, bits: int) -> "Form":
        return self._mapped(lambda matrix: matrix >> ATOM_BITS * low & (1 << ATOM_BITS * bits) - 1)

    def __lshift__(self, count: int) -> "Form":
        return self._mapped(lambda matrix: matrix << ATOM_BITS * count)

    def repeated(self, mask: int) -> "Form":
        """Of one bit, in each place of the mask."""
        return self._mapped(_rows(mask).__mul__)

    @property
    def has_atoms(self) -> bool:
        return any(atom != ONE for _, atom in self.terms)

    @property
    def constant(self) -> int | None:
        term = frozenset[int](), ONE
        return _value(self.terms.get(term, 0)) if self.terms.keys() <= {term} else None

    @property
    def support(self) -> int:
        """The bits that may be set."""
        rows = reduce(or_, self.terms.values(), 0)
        for shift in (32, 16, 8, 4, 2, 1):
            rows |= rows >> shift
        return _value(rows & _rows((1 << rows.bit_length() // ATOM_BITS + 1) - 1))

    def vanishes(self, flag: int, is_set: bool) -> bool:
        kept = (((x - {flag}, atom), matrix) for (x, atom), matrix in self.terms.items() if is_set or flag not in x)
        return not Form(kept).terms

    def images(self, flags: Sequence[int]) -> list[int] | None:
        """Its value where just one flag is set, for each. None unless it is linear in those."""
        terms = [(frozenset({each}), ONE) for each in flags]
        return [_value(self.terms.get(each, 0)) for each in terms] if self.terms.keys() <= {*terms} else None


ZERO = Form(())


def joined(parts: Iterable[Form], bits: int) -> Form:
    """Each has this many bits, and the lowest is first."""
    return Form(term for i, each in enumerate(parts) for term in (each << i * bits).terms.items())


def tabulated(function: Callable[..., int], operands: Sequence[Form]) -> Form | None:
    """None if the operands have too many values to try."""
    if any(each.has_atoms for each in operands):
        return None
    flags = sorted({flag for each in operands for product, _ in each.terms for flag in product})
    if len(flags) <= _MOST_TRIED:
        bits = [Form.of(1, each) for each in flags]
        places = {x: sum(1 << flags.index(each) for each in x[0]) for operand in operands for x in operand.terms}
    else:
        # Terms that change the operands alike count as one bit, which is their sum.
        changes = {x: tuple(y.terms.get(x, 0) for y in operands) for each in operands for x in each.terms if x[0]}
        if len(kinds := [*dict.fromkeys(changes.values())]) > _MOST_TRIED:
            return None
        bits = [Form((term, 1) for term, change in changes.items() if change == each) for each in kinds]
        places = {next(iter(each.terms)): 1 << i for i, each in enumerate(bits)} | {(frozenset(), ONE): 0}
    parts = [[(places[x], _value(y)) for x, y in each.terms.items() if x in places] for each in operands]
    table = [
        function(*(reduce(xor, (value for needed, value in each if case & needed == needed), 0) for each in parts))
        for case in range(1 << len(bits))
    ]
    for step in (1 << i for i in range(len(bits))):  # From values to the coefficients of a polynomial.
        table = [x ^ table[case ^ step] if case & step else x for case, x in enumerate(table)]
    products = (
        reduce(and_, (bit for i, bit in enumerate(bits) if case >> i & 1), Form.of(1)).repeated(value)
        for case, value in enumerate(table)
        if value
    )
    return reduce(xor, products, ZERO)


class Algebra:
    """Flags and atoms are numbered by their names, so that equal operations on equal forms give equal forms."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._merged: dict[Form, frozenset[Form]] = {}  # the operands of each `or`

    def number(self, name: Hashable) -> int:
        return self._numbers.setdefault(name, len(self._numbers) + 1)

    def unknown(self, name: Hashable, bits: int) -> Form:
        atoms = (Form([((frozenset(), self.number((name, i))), _IDENTITY)]) for i in range(0, bits, ATOM_BITS))
        return joined(atoms, ATOM_BITS).part(0, bits)

    def computed(self, op: Op, bits: int, number: int, *operands: Form) -> Form:
        a, b = operands[0], operands[-1]
        match op:
            case Op.XOR:
                return a ^ b
            case Op.AND if not (a.has_atoms and b.has_atoms):
                return b & a if b.has_atoms else a & b
            case Op.OR:
                return self._either(a, b, bits)
            case Op.SELECT if not a.has_atoms:
                return b ^ (operands[1] ^ b) & a.repeated((1 << bits) - 1)
            case Op.EXTRACT:
                return a.part(number, bits)
            case Op.CONCAT:
                return a ^ b << number
            case Op.SIGN_EXTEND:
                return a ^ a.part(number - 1, 1).repeated((1 << bits) - (1 << number))
            case Op.SHL if (count := b.constant) is not None:
                return (a << min(count, bits)).part(0, bits)
            case Op.SHR if (count := b.constant) is not None:
                return a.part(count, bits)
            case Op.SAR if (count := b.constant) is not None:
                count = min(count, bits - 1)
                return self.computed(Op.SIGN_EXTEND, bits, bits - count, a.part(count, bits))
            case Op.ADD if a == b or not a.support & b.support:
                return (a << 1).part(0, bits) if a == b else a ^ b
            case Op.CLMUL:
                return self._product(a, b, bits)
            case Op.EQUAL if (a ^ b).has_atoms:
                return Form.of(1, *(self.number((op, each)) for each in self._operands_of_or(a ^ b)))
        found = tabulated(lambda *values: compute(op, bits, number, *values), operands)
        return self.unknown((op, bits, number, *operands), bits) if found is None else found

    def _either(self, a: Form, b: Form, bits: int) -> Form:
        flags = {flag for product, atom in a.terms for flag in product if atom != ONE}
        is_choice = any(a.vanishes(x, y) and b.vanishes(x, not y) for x in flags for y in (False, True))
        if is_choice or not a.support & b.support:
            return a ^ b
        if not (a.has_atoms and b.has_atoms):
            return a ^ b ^ self.computed(Op.AND, bits, 0, a, b)
        parts = frozenset().union(*map(self._operands_of_or, (a, b)))
        self._merged[result := self.unknown((Op.OR, parts), bits)] = parts
        return result

    def _operands_of_or(self, form: Form) -> frozenset[Form]:
        """A compiler may apply their common mask afterwards."""
        mask = Form.of(form.support)
        parts = next((y for x, y in self._merged.items() if x & mask == form), None)
        return frozenset([form] if parts is None else (each & mask for each in parts))

    def _product(self, a: Form, b: Form, bits: int) -> Form:
        for factor, other in ((a.constant, b), (b.constant, a)):
            if factor is not None:
                return Form(x for i in range(bits) if factor >> i & 1 for x in (other << i).terms.items()).part(0, bits)
        return self.unknown((Op.CLMUL, bits, frozenset((a, b))), bits)
