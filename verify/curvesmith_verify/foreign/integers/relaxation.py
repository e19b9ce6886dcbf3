"""Lower bounds of a polynomial, with each monomial taken as a real number in its range. This file is trusted."""

from collections.abc import Iterator, Mapping
from heapq import heapify, heappop, heappush
from operator import itemgetter

from flint import fmpq

from curvesmith_verify.foreign.integers.forms import Atom, Form, Monomial, is_flag, times
from curvesmith_verify.foreign.integers.system import Range, System, box
from curvesmith_verify.smt import solver

Linear = dict[Monomial, fmpq]
Case = Mapping[Atom, Range]
"""Narrower ranges for some atoms."""

ZERO = fmpq(0)


class Relaxation:
    def __init__(self, system: System, case: Case) -> None:
        self.system, self.case = system, case
        self.ranges = {**system.ranges, **case} if case else system.ranges
        self.is_empty = bool(case) and not self._propagate()
        self._boxes: dict[Monomial, Range] = {}
        self._rules: dict[Monomial, Linear | None] = {}

    def _propagate(self) -> bool:
        """Narrows the ranges to what each equation allows. Returns whether none became empty."""
        changed, ranges = set(self.case), self.ranges
        equations = sorted(self.system.in_remainders.items(), key=itemgetter(0))
        self.system.spend(len(equations))
        for atom, (form, divisor) in (*reversed(equations), *equations):
            if atom in changed or any(x in changed for each in form.terms for x in each):
                for each, (low, high) in self._allowed(atom, form, divisor):
                    low, high = max(low, ranges[each][0]), min(high, ranges[each][1])
                    if low > high:
                        return False
                    if (low, high) != ranges[each]:
                        ranges[each] = low, high
                        changed.add(each)
        return True

    def _allowed(self, atom: Atom, form: Form, divisor: int) -> list[tuple[Atom, Range]]:
        """In form = divisor * atom, no term can leave its own end by more than the room that the others have."""
        least, most = self.system.interval(form, self.ranges)
        allowed = [(atom, (-(-least // divisor), most // divisor))]
        up, down = self.ranges[atom][1] * divisor - least, most - self.ranges[atom][0] * divisor
        for monomial, factor in form.terms.items() if form.is_linear else ():
            if monomial:
                (low, high), size = self.ranges[monomial[0]], abs(factor)
                above, below = (up, down) if factor > 0 else (down, up)
                allowed.append((monomial[0], (high - below // size, low + above // size)))
        return allowed

    def box(self, monomial: Monomial) -> Range:
        if monomial not in self._boxes:
            self._boxes[monomial] = box(monomial, self.ranges)
        return self._boxes[monomial]

    def rule(self, monomial: Monomial) -> Linear | None:
        """What it equals, one step nearer to the free atoms. None if it has only those."""
        if monomial not in self._rules:
            self._rules[monomial] = self._rule(monomial)
        return self._rules[monomial]

    def _rule(self, monomial: Monomial) -> Linear | None:
        definitions = self.system.in_remainders
        for place, atom in enumerate(monomial if len(monomial) > 1 else ()):
            if self.ranges[atom][0] == self.ranges[atom][1] and (atom in self.case or atom not in definitions):
                return {monomial[:place] + monomial[place + 1 :]: fmpq(self.ranges[atom][0])}
        for place in sorted(range(len(monomial)), key=lambda each: -self.system.depths[monomial[each]]):
            if definition := definitions.get(monomial[place]):
                rest, rule = monomial[:place] + monomial[place + 1 :], dict[Monomial, fmpq]()
                for own, coefficient in definition[0].terms.items():
                    whole = times(rest, own)
                    rule[whole] = rule.get(whole, ZERO) + fmpq(coefficient, definition[1])
                return rule
        return None

    def least(self, monomial: Monomial, coefficient: fmpq) -> fmpq:
        return coefficient * self.box(monomial)[coefficient < 0]

    def rewriting(self, terms: Linear) -> Iterator[tuple[Monomial, fmpq, list[tuple[Monomial, fmpq]]]]:
        """Rewrites the terms in place, the latest first. Yields each, its coefficient, and the old ones it changed."""

        def turn(monomial: Monomial) -> tuple[list[int], Monomial]:
            # A product of words waits, since its range is lost once its factors are rewritten.
            is_product = sum(not is_flag(x) for x in monomial) > 1
            return [is_product, *sorted(-depths[x] for x in monomial if x in definitions), 1, -len(monomial)], monomial

        definitions, depths = self.system.in_remainders, self.system.depths
        heapify(pending := [turn(each) for each in terms if self.rule(each) is not None])
        while pending:
            monomial = heappop(pending)[1]
            if not (coefficient := terms.pop(monomial)):
                continue
            changed, rule = [], self.rule(monomial) or {}
            self.system.spend(len(rule) * len(monomial))
            for own, factor in rule.items():
                if (old := terms.get(own)) is None and self.rule(own) is not None:
                    heappush(pending, turn(own))
                changed.append((own, old or ZERO))
                terms[own] = coefficient * factor + (old or ZERO)
            yield monomial, coefficient, changed

    def lower_bound(self, goal: Linear, multipliers: Linear, enough: int | None = None) -> fmpq:
        """Holds for any multipliers. Those terms are bounded as they stand, and the rest at each step of rewriting."""
        terms = dict(goal)
        for monomial, multiplier in multipliers.items():
            terms[monomial] = terms.get(monomial, ZERO) - multiplier
        best = bound = sum((self.least(*x) for each in (terms, multipliers) for x in each.items()), ZERO)
        used, steps = [], self.rewriting(terms)
        while (enough is None or best <= enough) and (step := next(steps, None)):
            monomial, coefficient, changed = step
            bound -= self.least(monomial, coefficient)
            for own, old in changed:
                bound += self.least(own, terms[own]) - self.least(own, old)
            best = max(best, bound)
            used.append(monomial)
        if enough is not None and best > enough:
            solver.record(lambda: self._query(goal, multipliers, used, enough), "unsat")
        return best

    def _query(self, goal: Linear, multipliers: Linear, used: list[Monomial], enough: int) -> str:
        """The same step in SMT-LIB, for another solver to check."""

        def name(monomial: Monomial) -> str:
            return "_".join(["x", *map(str, monomial)])

        def total(terms: Linear) -> str:
            products = (f"(* (/ {solver.number(int(y.p))} {y.q}) {name(x)})" for x, y in terms.items())
            return f"(+ 0 0 {' '.join(products)})"

        rules = {each: self.rule(each) or {} for each in used}
        monomials = sorted({*goal, *multipliers, *rules, *(x for each in rules.values() for x in each)})
        ends = [(name(each), *map(solver.number, self.box(each))) for each in monomials]
        lines = [f"(declare-const {x} Real)(assert (<= {low} {x} {high}))" for x, low, high in ends]
        lines += [f"(assert (= {name(each)} {total(rule)}))" for each, rule in rules.items()]
        return "\n".join([*lines, f"(assert (<= {total(goal)} {solver.number(enough)}))\n"])
