"""Proves that a polynomial is not negative, by cases. This file is trusted, but for the choice of the cases."""

from collections.abc import Iterable
from dataclasses import dataclass

from flint import fmpq

from curvesmith_verify.foreign.integers.forms import Atom, Form
from curvesmith_verify.foreign.integers.relaxation import ZERO, Case, Linear, Relaxation
from curvesmith_verify.foreign.integers.simplex import Simplex
from curvesmith_verify.foreign.integers.system import Range, System


@dataclass(frozen=True)
class Effort:
    cases: int
    pivots: int  # in each
    work: int


GLANCE, LEMMA = Effort(16, 0, 100_000), Effort(24, 20, 400_000)
TRIAL, GOAL = Effort(100, 40, 1_000_000), Effort(400, 40, 4_000_000)


def is_narrow(values: Range) -> bool:
    """As a carry is."""
    return values[1] - values[0] < 4


def linear(form: Form) -> Linear:
    return {x: fmpq(y) for x, y in form.terms.items()}


def is_within(system: System, form: Form, low: int, high: int, effort: Effort, case: Case | None = None) -> bool:
    least, most = system.interval(form)
    goals = [form - low] * (least < low) + [-form + high] * (most > high)
    return all(is_nonnegative(system, each, effort, case) for each in goals)


def is_nonnegative(system: System, form: Form, effort: Effort, case: Case | None = None) -> bool:
    """A long routine suggests many false lemmas, so each gets less work once much has been wasted."""
    start, share = system.work, 10 if effort is LEMMA and system.wasted > 4 * LEMMA.work else 1
    is_shown = _by_cases(system, form, effort, dict(case or {}), start + effort.work // share)
    system.wasted += 0 if is_shown else system.work - start
    return is_shown


def _by_cases(system: System, form: Form, effort: Effort, case: dict[Atom, Range], limit: int) -> bool:
    """An integer above -1 is not negative."""
    goal, pending = linear(form), [case]
    for _ in range(effort.cases):
        if system.work > limit:
            break
        relaxation = Relaxation(system, own := pending.pop())
        split = _open_factor(relaxation, [form])
        if relaxation.is_empty:
            split = None
        elif not split and relaxation.lower_bound(goal, {}, -1) <= -1:
            if not effort.pivots:
                return False
            simplex = Simplex(relaxation, goal)
            if not _is_shown(relaxation, goal, simplex, effort) and not (split := _split(relaxation, form, simplex)):
                return False
        if split:
            atom, middle = split
            low, high = relaxation.ranges[atom]
            assert low <= middle < high
            pending += [own | {atom: (low, middle)}, own | {atom: (middle + 1, high)}]
        if not pending:
            return True
    return False


def _open_factor(relaxation: Relaxation, forms: Iterable[Form]) -> tuple[Atom, int] | None:
    """A flag that chooses between terms of these."""
    factors = (x for form in forms for each in form.terms if len(each) > 1 for x in each)
    return next(((x, 0) for x in factors if x in relaxation.system.selectors and relaxation.ranges[x] == (0, 1)), None)


def _is_shown(relaxation: Relaxation, goal: Linear, simplex: Simplex, effort: Effort) -> bool:
    return simplex.improve(-1, effort.pivots) and relaxation.lower_bound(goal, simplex.multipliers, -1) > -1


def _split(relaxation: Relaxation, form: Form, simplex: Simplex) -> tuple[Atom, int] | None:
    """An atom, and the last value of its first case."""
    system, ranges, point = relaxation.system, relaxation.ranges, simplex.point
    if near := _open_factor(relaxation, (system.in_remainders[x][0] for x in form.atoms if x in system.in_remainders)):
        return near
    weights: dict[Atom, fmpq] = {}
    for monomial, cost in simplex.costs.items():
        low, high = relaxation.box(monomial)
        is_loose = len(monomial) > 1 or point.get(monomial, ZERO).q != 1
        for atom in monomial if is_loose and cost else ():
            if atom in system.selectors and ranges[atom] == (0, 1):
                weights[atom] = weights.get(atom, ZERO) + abs(cost) * (high - low)
    if weights and max(weights.values()) * 4 >= -simplex.bound:
        return max(weights, key=weights.__getitem__), 0
    # A word of the goal has too many values. A sum of quotients there has few, however wide its range.
    own = {x for x in form.atoms if x in system.sums or is_narrow(ranges[x])}

    def rank(atom: Atom) -> tuple[int, ...]:
        return atom in own, is_narrow(ranges[atom]), atom in system.decisions, (atom,) in simplex.weights, atom

    atoms = (x[0] for x, y in point.items() if len(x) == 1 and y.q != 1 and ranges[x[0]][0] < y < ranges[x[0]][1])
    if fractional := [x for x in atoms if x in system.remainders or x in own or is_narrow(ranges[x])]:
        return (atom := max(fractional, key=rank)), int(point[atom,].floor())
    return (max(weights, key=weights.__getitem__), 0) if weights else None
