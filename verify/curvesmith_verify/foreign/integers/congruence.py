"""Proves that a polynomial is a multiple of the prime. This file is trusted, but for the choice of the parts.

Once it is written in quotients and inputs, the terms that do not vanish are the carries that the code drops.
"""

from collections.abc import Iterator
from math import gcd, isqrt, lcm

from curvesmith_verify.foreign.integers.bounds import GOAL, LEMMA, Effort, is_narrow, is_nonnegative, is_within
from curvesmith_verify.foreign.integers.forms import Form, Monomial
from curvesmith_verify.foreign.integers.relaxation import Case
from curvesmith_verify.foreign.integers.system import System

_NEAR_RATIOS = (1, 1 << 12)
_MOST_SPLITS = 6
_MOST_SCALES = 12


def unexplained(system: System, form: Form, prime: int) -> Form:
    """What is left of it that could not be shown to vanish. The congruence is proved if that is nothing."""

    def reduced(whole: Form) -> Form:
        return whole.mapped(lambda each: _centred(each, prime))

    rest = reduced(system.expanded(form, lambda each: not each % prime) or Form())
    tried = set()
    for effort, limit in ((LEMMA, _NEAR_RATIOS[0]), (GOAL, _NEAR_RATIOS[1]), (GOAL, prime)):
        for scale, part in _parts(rest, prime, limit):
            values = set(system.values(part))
            is_new = (part, effort) not in tried
            tried |= {(part, effort), (-part, effort)}
            if is_new and len(values) == 1 and _equals(system, part, value := values.pop(), effort, {}):
                rest = reduced(rest - (part - value) * scale)
                _learn(system, part, value)
    return Form() if _vanishes(system, rest, prime, {}, GOAL) else rest


def _centred(value: int, prime: int) -> int:
    return (value + prime // 2) % prime - prime // 2


def _equals(system: System, form: Form, value: int, effort: Effort, case: Case) -> bool:
    """Its wide quotients nearly cancel. As one atom, their sum has few cases."""
    wide = Form((x, y) for x, y in form.terms.items() if len(x) == 1 and not is_narrow(system.ranges[x[0]]))
    if len(wide.terms) > 1:
        factor = gcd(*wide.terms.values())
        total = wide.mapped(lambda each: each // factor)
        system.sums.update((named := system.named(total, *system.interval(total))).atoms)
        form += named * factor - wide
    return is_within(system, form, value, value, effort, case)


def _learn(system: System, part: Form, value: int) -> None:
    atom = part.atoms[0]
    if part == Form.atom(atom):
        system.select_by(atom)
        system.ranges[atom] = value, value
    else:
        system.assume(part, value, value)


def _parts(form: Form, prime: int, limit: int) -> Iterator[tuple[int, Form]]:
    """Sums with small coefficients, each with its factor in the form, the earliest first."""
    terms = {x: y for x, y in sorted(form.terms.items(), key=lambda each: each[0][::-1]) if x}
    if limit == prime and terms:
        scaled = ((y, _scaled(terms, y, prime)) for y in [*dict.fromkeys(terms.values())][-_MOST_SCALES:])
        yield min(scaled, key=lambda each: max(map(abs, each[1].terms.values())))
        return
    limit, parts = min(limit, isqrt(isqrt(prime))), []
    while terms:
        first = next(iter(terms.values()))
        inverse = pow(first, -1, prime)
        ratios = {x: y for x, own in terms.items() if (y := _ratio(own * inverse % prime, prime, limit))}
        scale = first * pow(lcm(*ratios.values()), -1, prime) % prime
        parts.append((scale, _scaled({each: terms.pop(each) for each in ratios}, scale, prime)))
    yield from sorted(parts, key=lambda each: each[1].atoms[-1])


def _scaled(terms: dict[Monomial, int], scale: int, prime: int) -> Form:
    inverse = pow(scale, -1, prime)
    return Form((x, _centred(y * inverse, prime)) for x, y in terms.items())


def _ratio(residue: int, prime: int, limit: int) -> int | None:
    """The denominator, if it is a fraction of two numbers up to the limit."""
    (a, x), (b, y) = (prime, 0), (residue, 1)
    while b > limit and abs(y) <= limit:
        (a, x), (b, y) = (b, y), (a % b, x - a // b * y)
    return abs(y) if abs(y) <= limit else None


def _vanishes(system: System, form: Form, prime: int, case: Case, effort: Effort) -> bool:
    """By cases on its carries. In each, it is a multiple of the prime, or the case cannot occur."""
    form = form.given({x: y for x, (y, _) in case.items()}).mapped(lambda each: _centred(each, prime))
    if not form.terms:
        return True
    narrow = [x for x in form.atoms if is_narrow(system.ranges[x])]
    if not narrow or len(case) == _MOST_SPLITS:
        if not form.atoms:
            return is_nonnegative(system, Form.of(-1), effort, case)
        scale, part = next(_parts(form, prime, prime))
        value = _centred(-form.offset * pow(scale, -1, prime), prime)
        return _equals(system, part, value, effort, case)
    atom = max(narrow, key=lambda each: (each in system.selectors, each))
    low, high = system.ranges[atom]
    return all(_vanishes(system, form, prime, {**case, atom: (x, x)}, effort) for x in range(low, high + 1))
