"""Looks for the multipliers that give the best lower bound, by the dual simplex method. They are checked elsewhere.

With each free monomial at the better end of its range, some other monomial is usually outside its own. A pivot holds
that one at its end instead. So only the few constraints that matter ever get a row.
"""

from collections.abc import Iterable
from math import prod

from flint import fmpq

from curvesmith_verify.foreign.integers.forms import Monomial
from curvesmith_verify.foreign.integers.relaxation import ZERO, Linear, Relaxation


class Simplex:
    def __init__(self, relaxation: Relaxation, goal: Linear) -> None:
        self._relaxation, system = relaxation, relaxation.system
        self.costs = dict(goal)  # the goal, in the monomials that have no row
        self.weights = {x: abs(y) for x, y, _ in relaxation.rewriting(self.costs)}
        self._rows: dict[Monomial, Linear] = {}  # of the free monomials that a pivot has bound
        self._urgent = [(each,) for each in (*reversed([*relaxation.case]), *system.facts)]
        self._order = self._reachable([*goal, *self._urgent])
        # A remainder is tied to the rest only by its quotient, even where the code drops that.
        while missing := {(q,) for q, r in system.remainders.items() if (r,) in self._order} - self._order.keys():
            self._order = self._reachable(sorted(missing), self._order)
        system.spend(3 * len(self._order))
        self._held: dict[Monomial, fmpq] = {}
        self.point: Linear = {}
        self._visited: list[tuple[Monomial, fmpq]] = []
        # What the goal leaves alone starts as in a sample, where it meets every constraint.
        ranges, samples = relaxation.case.items(), system.samples
        sample = max(
            range(1, system.count), key=lambda i: sum(low <= samples[x][i] <= high for x, (low, high) in ranges)
        )
        for each in self._order:
            if relaxation.rule(each) is None:
                low, high = relaxation.box(each)
                self._held[each] = fmpq(max(low, min(high, prod(samples[x][sample] for x in each))))

    def _reachable(self, starts: list[Monomial], known: Iterable[Monomial] = ()) -> dict[Monomial, None]:
        """Each after those that its rule mentions."""
        order = dict.fromkeys(known)
        pending = [(each, False) for each in starts]
        while pending:
            monomial, is_ready = pending.pop()
            if is_ready:
                order[monomial] = None
            elif monomial not in order:
                pending += [(monomial, True), *((x, False) for x in self._relaxation.rule(monomial) or ())]
        return order

    @property
    def multipliers(self) -> Linear:
        return {x: y for x, y in self.costs.items() if y and self._relaxation.rule(x) is not None}

    @property
    def bound(self) -> fmpq:
        return sum((self._relaxation.least(*each) for each in self.costs.items()), ZERO)

    def improve(self, enough: int, pivots: int) -> bool:
        """Whether the bound passes `enough`."""
        for _ in range(pivots):
            if self.bound > enough:
                return True
            self._evaluate()
            if (violated := self._violated()) is None:
                return False
            self._pivot(violated, enough)
        return bool(self.bound > enough)

    def _evaluate(self) -> None:
        relaxation, work = self._relaxation, 0
        for monomial, cost in self.costs.items():
            if cost:
                self._held[monomial] = fmpq(relaxation.box(monomial)[cost < 0])
        point = self.point = dict(self._held)
        for monomial, row in self._rows.items():
            point[monomial] = sum((y * point[x] for x, y in row.items()), ZERO)
            work += len(row)
        for monomial in self._order:
            if monomial not in point:
                rule = relaxation.rule(monomial) or {}
                point[monomial] = sum((y * point[x] for x, y in rule.items()), ZERO)
                work += len(rule)
        relaxation.system.spend((work + len(point)) // 2)

    def _excess(self, monomial: Monomial) -> fmpq:
        (low, high), value = self._relaxation.box(monomial), self.point[monomial]
        return value - high if value > high else value - low if value < low else ZERO

    def _violated(self) -> Monomial | None:
        """Of the rest, the one that weighs most in the goal."""
        if first := next((x for x in (*self._rows, *self._urgent) if self._excess(x)), None):
            return first
        excesses = ((self._excess(x), x) for x in self._order)
        return max(((abs(y) * self.weights.get(x, ZERO), x) for y, x in excesses if y), default=(0, None))[1]

    def _row(self, monomial: Monomial) -> Linear:
        if monomial in self._rows:
            return self._rows.pop(monomial)
        row = {monomial: fmpq(1)}
        self._visited = [(x, abs(y)) for x, y, _ in self._relaxation.rewriting(row)]
        for each in [x for x in row if x in self._rows]:
            _add(row, self._rows[each], row.pop(each))
        return row

    def _pivot(self, monomial: Monomial, enough: int) -> None:
        """Raises the monomial's multiplier while the bound grows. Each cost that changes its sign slows the growth."""
        relaxation, excess = self._relaxation, self._excess(monomial)
        self._visited.clear()
        row, sign = self._row(monomial), -1 if excess > 0 else 1
        turns = []
        for each, factor in row.items():
            low, high = relaxation.box(each)
            if factor and (room := high - self._held[each] if factor * sign > 0 else self._held[each] - low):
                turns.append((abs(self.costs.get(each, ZERO) / factor), -abs(factor) * room, each))
        slope, entering, step = abs(excess), None, ZERO
        for step, loss, each in sorted(turns):  # noqa: B007 (the last step is used)
            if (slope := slope + loss) <= 0:
                entering = each
                break
            self._held[each] = fmpq(relaxation.box(each)[row[each] * sign > 0])
        if entering is None:  # Nothing meets the constraints, so the bound grows without end.
            step += (enough + 1 - self.bound) / slope
        _add(self.costs, row, -step * sign)
        self.costs[monomial] = step * sign
        self._held[monomial] = fmpq(relaxation.box(monomial)[sign < 0])
        for each, weight in self._visited:
            self.weights[each] = max(self.weights.get(each, ZERO), weight * step)
        if entering is not None:
            self._enter(entering, monomial, row)

    def _enter(self, entering: Monomial, leaving: Monomial, row: Linear) -> None:
        factor = row.pop(entering)
        solved = {x: -y / factor for x, y in row.items() if y} | {leaving: 1 / factor}
        for other in self._rows.values():
            if coefficient := other.pop(entering, ZERO):
                _add(other, solved, coefficient)
                self._relaxation.system.spend(len(solved))
        self.costs.pop(entering, None)
        del self._held[entering]
        if self._relaxation.rule(entering) is None:
            self._rows[entering] = solved


def _add(total: Linear, terms: Linear, factor: fmpq) -> None:
    for monomial, coefficient in terms.items() if factor else ():
        total[monomial] = total.get(monomial, ZERO) + coefficient * factor
