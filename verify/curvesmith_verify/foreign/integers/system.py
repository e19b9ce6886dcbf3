"""Integer unknowns, with their ranges and the equations that define them. This file is trusted.

Nearly every equation is a division, P = r + d q with 0 <= r < d. Solved for the remainders, the equations give a
polynomial with integer coefficients, which shows congruences. Solved for the quotients, they give one in unknowns that
fill their ranges almost independently, which shows bounds.
"""

from collections.abc import Callable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import product
from operator import add, mul

from curvesmith_verify.foreign.integers.forms import Atom, Form, Monomial, is_flag, times
from curvesmith_verify.smt.verdict import NotProvedError, Status

Range = tuple[int, int]
Values = tuple[int, ...]
"""One for each sample. Samples only suggest what to prove."""

MOST_FLAGS = 5  # whose combinations are tried
_MOST_WORK = 25_000_000  # in terms that are rewritten, so that the limit does not depend on the machine


class System:
    def __init__(self, sample_count: int) -> None:
        self.ranges: dict[Atom, Range] = {}
        self.samples: dict[Atom, Values] = {}
        self.places: dict[Atom, int] = {}
        self.depths: dict[Atom, int] = {}  # how many equations lie between each and the inputs
        self.place = 0  # of the instruction that is being translated
        self.in_quotients: dict[Atom, Form] = {}
        self.in_remainders: dict[Atom, tuple[Form, int]] = {}  # with a divisor
        self.facts: list[Atom] = []  # whose ranges say what the equations and the other ranges do not
        self.selectors: set[Atom] = set()  # flags that choose between values, and so are never rewritten
        self.decisions: set[Atom] = set()  # those, and flags that choose between constants
        self.sums: set[Atom] = set()  # of quotients that nearly cancel
        self.remainders: dict[Atom, Atom] = {}  # of each quotient
        self.count, self.work, self.wasted = sample_count, 0, 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > _MOST_WORK:
            raise NotProvedError(Status.UNKNOWN, "the prover has reached its limit of work")

    def new(self, low: int, high: int, samples: Sequence[int], source: Form | None = None) -> Atom:
        assert all(low <= each <= high for each in samples)
        atom = 2 * len(self.ranges) + ((low, high) == (0, 1))
        self.ranges[atom], self.samples[atom], self.places[atom] = (low, high), tuple(samples), self.place
        self.depths[atom] = 1 + max(self.depths[each] for each in source.atoms) if source and source.atoms else 0
        return atom

    def named(self, form: Form, low: int, high: int) -> Form:
        """The same value as one atom, which remembers that it is in this range."""
        offset = low if high - low <= 1 else 0
        if low == high:
            return Form.of(low)
        atom = self.new(low - offset, high - offset, self.values(form - offset), form)
        self.in_quotients[atom], self.in_remainders[atom] = form - offset, (form - offset, 1)
        return Form.atom(atom) + offset

    def assume(self, form: Form, low: int, high: int) -> None:
        atom = self.new(low, high, self.values(form), form)
        self.in_remainders[atom] = form, 1
        self.facts.append(atom)

    def divided(self, form: Form, divisor: int, quotients: Range) -> tuple[Form, Form]:
        """The remainder and the quotient, as new atoms."""
        least, most = quotients
        form -= least * divisor
        pairs = [divmod(each, divisor) for each in self.values(form)]
        q = self.new(0, most - least, [each for each, _ in pairs], form)
        r = self.new(0, divisor - 1, [each for _, each in pairs], form)
        self.remainders[q], self.in_quotients[r] = r, form - Form.atom(q) * divisor
        whole = max(form.atoms)
        if form == Form.atom(whole) and whole not in self.in_remainders and whole not in self.selectors:
            # The digits of a free atom take its place.
            self.in_remainders[whole] = Form.atom(r) + Form.atom(q) * divisor, 1
            self.facts += [whole] * (self.ranges[whole] != (0, (most - least + 1) * divisor - 1))
        else:
            self.in_remainders[q] = form - Form.atom(r), divisor
        return Form.atom(r), Form.atom(q) + least

    def select_by(self, atom: Atom) -> None:
        """From now on the atom is free, and its equation binds something else."""
        if atom in self.selectors:
            return
        self.selectors.add(atom)
        self.in_quotients.pop(atom, None)
        if definition := self.in_remainders.pop(atom, None):
            remainder = self.remainders.get(atom)
            if remainder is None or remainder in self.in_remainders or remainder in self.selectors:
                self.assume(definition[0] - Form.atom(atom) * definition[1], 0, 0)
            else:
                self.in_remainders[remainder] = self.in_quotients[remainder], 1
                self.facts.append(remainder)

    def values(self, form: Form) -> Values:
        total = [form.offset] * self.count
        for monomial, coefficient in form.terms.items():
            if monomial:
                own: Sequence[int] = self.samples[monomial[0]]
                for each in monomial[1:]:
                    own = [*map(mul, own, self.samples[each])]
                total = [*map(add, total, own if coefficient == 1 else map(coefficient.__mul__, own))]
        self.spend(2 * len(form.terms))
        return tuple(total)

    def interval(self, form: Form, ranges: Mapping[Atom, Range] | None = None) -> Range:
        """From the atoms' ranges alone."""
        flags = sorted({x for each in form.terms if len(each) > 1 for x in each if is_flag(x)})
        ends, ranges = [], ranges or self.ranges
        for case in assignments(flags if len(flags) <= MOST_FLAGS else []):
            if all(ranges[x][0] <= y <= ranges[x][1] for x, y in case.items()):
                boxes = [(y, box(x, ranges)) for x, y in (form.given(case) if case else form).terms.items()]
                ends += [sum(y * own[y < 0] for y, own in boxes), sum(y * own[y > 0] for y, own in boxes)]
                self.spend(len(form.terms))
        return min(ends), max(ends)

    def expanded(self, form: Form, is_settled: Callable[[int], bool], must_settle: bool = False) -> Form | None:
        """The same value, in which each term has only quotients and inputs, or else a settled coefficient.

        With `must_settle`, None unless each has the latter.
        """
        terms, rules = dict(form.terms), self.in_quotients

        def turn(monomial: Monomial) -> tuple[list[int], Monomial]:
            return [*(-x for x in reversed(monomial) if x in rules), 1], monomial

        heapify(pending := [turn(each) for each in terms])
        while pending:
            order, monomial = heappop(pending)
            if is_settled(terms[monomial]):
                continue
            if order == [1]:
                if must_settle:
                    return None
                continue
            place, coefficient = monomial.index(-order[0]), terms.pop(monomial)
            rest, rule = monomial[:place] + monomial[place + 1 :], rules[-order[0]].terms
            self.spend(len(rule))
            for own, factor in rule.items():
                if (whole := times(rest, own)) not in terms:
                    heappush(pending, turn(whole))
                terms[whole] = terms.get(whole, 0) + coefficient * factor
        assert not must_settle or all(map(is_settled, terms.values()))
        return Form(terms.items())


def assignments(flags: Sequence[Atom]) -> list[dict[Atom, int]]:
    return [dict(zip(flags, each, strict=True)) for each in product((0, 1), repeat=len(flags))]


def box(monomial: Monomial, ranges: Mapping[Atom, Range]) -> Range:
    if len(monomial) == 1:
        return ranges[monomial[0]]
    low = high = 1
    for atom in monomial:
        corners = [x * y for x in (low, high) for y in ranges[atom]]
        low, high = min(corners), max(corners)
    return (max(low, 0) if len(monomial) == 2 and monomial[0] == monomial[1] else low), high
