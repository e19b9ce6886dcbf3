"""Guesses from the samples that a quotient is a sum of carries that exist already. The guess is proved elsewhere."""

from itertools import islice

from flint import nmod_mat

from curvesmith_verify.foreign.integers.forms import Form, Monomial, is_flag
from curvesmith_verify.foreign.integers.system import System

_PRIME = 2**61 - 1
_MOST_CANDIDATES = 24
_RECENT = 8
_LARGEST_FACTOR = 1 << 16


def related_quotient(system: System, form: Form, bits: int, is_wrap: bool) -> Form | None:
    """A carry that the code keeps is seldom another one again, unless it is a sign."""
    wanted = [each >> bits for each in system.values(form)]
    if len(set(wanted)) == 1:
        return None
    candidates = _near(system, form)
    if is_wrap:
        recent = (x for x in reversed(system.ranges) if is_flag(x))
        candidates += [(x,) for x in (*sorted(system.selectors)[-_RECENT:], *islice(recent, _RECENT))]
    elif len(form.atoms) > 1:
        return None
    monomials = [*dict.fromkeys([(), *candidates])][:_MOST_CANDIDATES]
    columns = [system.values(Form([(each, 1)])) for each in monomials]
    rows = [[each % _PRIME for each in row] for row in zip(*columns, wanted, strict=True)]
    reduced, rank = nmod_mat(rows, _PRIME).rref()
    terms = []
    for row in ([int(reduced[i, j]) for j in range(len(monomials) + 1)] for i in range(rank)):
        factor = (row[-1] + _PRIME // 2) % _PRIME - _PRIME // 2
        if 1 not in row[:-1] or abs(factor) > _LARGEST_FACTOR:
            return None
        terms.append((monomials[row.index(1)], factor))
    return guess if [*system.values(guess := Form(terms))] == wanted else None


def _near(system: System, form: Form) -> list[Monomial]:
    """The quotients and the products of flags in it, and in what its atoms stand for."""
    found: list[Monomial] = []
    forms = [form]
    for _ in range(3):
        for monomial in (x for each in forms for x in each.terms):
            if flags := tuple(filter(is_flag, monomial)):
                found += [flags, *((each,) for each in flags)]
            elif len(monomial) == 1 and monomial[0] in system.remainders:
                found.append(monomial)
        forms = [system.in_quotients[x] for each in forms for x in each.atoms if x in system.in_quotients]
        if len(found) > _MOST_CANDIDATES:
            break
    return [*dict.fromkeys(found)][: _MOST_CANDIDATES - _RECENT]
