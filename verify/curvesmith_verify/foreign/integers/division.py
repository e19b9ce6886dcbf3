"""Quotients and remainders by powers of two, with no new unknown where an old one serves. This file is trusted.

The samples suggest that a sum never wraps, or that a remainder was met before. Each such guess is then proved.
"""

from collections.abc import Callable
from math import gcd

from curvesmith_verify.foreign.integers.bounds import GLANCE, LEMMA, Effort, is_narrow, is_within
from curvesmith_verify.foreign.integers.forms import Atom, Form, is_flag
from curvesmith_verify.foreign.integers.relations import related_quotient
from curvesmith_verify.foreign.integers.system import MOST_FLAGS, System, Values, assignments

Division = tuple[Form, Form]
"""The remainder and the quotient."""

_LONGEST_UNNAMED = 4
_MOST_ALIKE = 8  # values that the samples cannot tell apart


class Divider:
    def __init__(self, system: System) -> None:
        self.system = system
        self._known: dict[Values, dict[Form, None]] = {}  # values that are not negative
        self._splits: dict[Form, tuple[Form, int]] = {}  # into two digits, with the bits of the first
        self._done: dict[tuple[Form, int], Division] = {}
        self._factors: dict[Form, Form] = {}
        self._digits: dict[tuple[Form, int, int], Form] = {}
        self._tried: dict[tuple[Form, int, int, Effort], Form | None] = {}

    def remember(self, form: Form) -> Form:
        if form.atoms:
            self._known.setdefault(self.system.values(form), {})[form] = None
        return form

    def within(self, form: Form, low: int, high: int, effort: Effort = LEMMA) -> Form | None:
        """The same value, in a form whose atoms' ranges show that it is in this range."""
        system, key = self.system, (form, low, high, effort)
        least, most = system.interval(form)
        if low <= least and most <= high:
            is_long = len(form.terms) > _LONGEST_UNNAMED and not is_of_flags(form)
            if is_long and key not in self._tried:
                self._tried[key] = system.named(form, least, most)
            return self._tried[key] if is_long else form
        if key not in self._tried:
            is_shown = all(low <= x <= high for x in system.values(form)) and is_within(system, form, low, high, effort)
            self._tried[key] = system.named(form, max(low, least), min(high, most)) if is_shown else None
        return self._tried[key]

    def as_atom(self, form: Form) -> Form:
        """A factor with many terms would make a product with many more."""
        if len(form.atoms) > 1 and form not in self._factors:
            self._factors[form] = self.system.named(form, *self.system.interval(form))
        return self._factors.get(form, form)

    def known_remainder(self, form: Form, bits: int) -> Division | None:
        """If it, or its complement, is a value that was met before."""
        system, mask = self.system, (1 << bits) - 1
        values = tuple(each & mask for each in system.values(form))
        candidates = [Form.of(values[0])] if len(set(values)) == 1 else []
        candidates += [*self._known.get(values, ())][-_MOST_ALIKE:]
        candidates += [-x + mask for x in self._known.get(tuple(mask - each for each in values), ())][-_MOST_ALIKE:]
        for remainder in candidates:
            least, most = system.interval(remainder)
            if least >= 0 and most <= mask:
                multiple = system.expanded(form - remainder, lambda each: not each & mask, must_settle=True)
                if multiple is not None:
                    return remainder, multiple.mapped(lambda each: each >> bits)
        return None

    def known_digit(self, form: Form, bits: int) -> Form:
        """Its remainder if that is an atom already, or else itself."""
        if len(form.terms) == 1 and form == Form.atom(form.atoms[0]) and not self.system.interval(form)[1] >> bits:
            return form
        key = form, bits, len(self.system.ranges)
        if key not in self._digits:
            found = self.known_remainder(form, bits)
            split, low_bits = self._splits.get(form - form.offset, (form, bits))
            usual = split + form.offset if low_bits < bits and len(form.atoms) > 1 else form
            is_better = found and (len(found[0].atoms) <= 1 or not is_narrow(self.system.interval(found[1])))
            self._digits[key] = found[0] if found and is_better else usual
        return self._digits[key]

    def by_carries(self, form: Form, bits: int, is_wrap: bool = True) -> Division | None:
        """If the quotient is a sum of carries that exist."""
        if (guess := related_quotient(self.system, form, bits, is_wrap)) is None:
            return None
        remainder = self.within(form - guess * (1 << bits), 0, (1 << bits) - 1)
        return None if remainder is None else (remainder, guess)

    def divide(self, form: Form, bits: int, is_wrap: bool = False) -> Division:
        """`is_wrap` says that the code drops the quotient, so that it had better be known."""
        if (form, bits) not in self._done:
            remainder, quotient = self._divide(form, bits, is_wrap)
            self._done[form, bits] = self.remember(remainder), quotient
        return self._done[form, bits]

    def _divide(self, form: Form, bits: int, is_wrap: bool) -> Division:
        system, base = self.system, 1 << bits
        whole = Form(
            (x, y >> bits)
            for x, y in form.terms.items()
            if not x or not y % base or (y > base and y % base < 1 << bits // 2)
        )
        rest = form - whole * base
        for each, multiple in ((rest, whole), (form, Form())):
            if found := self._in_one_window(each, multiple, bits, None):
                return found
        if found := self._by_fields(rest, bits, is_wrap):
            return found[0], found[1] + whole
        for each, multiple in ((rest, whole), (form, Form())):
            varying = each - each.offset
            factor = 1 if varying in self._splits else gcd(*varying.terms.values())
            split = self._splits.get(varying.mapped(factor.__rfloordiv__))
            if split and (found := self._by_fields(split[0] * factor + each.offset, bits, is_wrap)):
                return found[0], found[1] + multiple
        least, most = (each >> bits for each in system.interval(form))
        if not is_of_flags(rest) and (found := self.known_remainder(form, bits)):
            return found[0], self._ranged(found[1], least, most)
        if (other := self._other_summand(form)) is not None:
            return self.divide(other, bits, is_wrap=True)
        effort, is_one_flag = (
            LEMMA if is_wrap or is_of_flags(rest) else GLANCE,
            is_of_flags(rest) and len(rest.atoms) == 1,
        )
        for each, multiple in () if is_one_flag else dict.fromkeys(((form, Form()), (rest, whole))):
            if found := self._in_one_window(each, multiple, bits, effort):
                return found
        small = self.as_flag(rest if rest.offset < base // 2 else rest - base)
        if is_of_flags(small) and (len(small.atoms) < 2 or system.selectors.issuperset(small.atoms)):
            small += base * (rest.offset >= base // 2)
            return self.tabulated(small, lambda x: x % base), self.tabulated(small, lambda x: x >> bits) + whole
        if found := self.by_carries(form, bits, is_wrap):
            return found
        low, high = (each >> bits for each in system.interval(rest))
        if whole.atoms and most - least <= high - low:
            rest, whole, low, high = form, Form(), least, most
        remainder, quotient = system.divided(rest, base, (low, high))
        if low == 0 and not is_of_flags(quotient):
            self.remember(quotient)
        self._splits.setdefault(rest - rest.offset, (remainder + quotient * base - rest.offset, bits))
        return remainder, self._ranged(quotient + whole, least, most)

    def _other_summand(self, form: Form) -> Form | None:
        """C finds the carry of a sum by comparing it with a summand. Their difference is the rest of the sum."""
        atom = max(form.atoms)
        rule, factor = self.system.in_quotients.get(atom), form.terms.get((atom,), 0)
        if rule is None or abs(factor) != 1 or atom in self.system.in_remainders:
            return None
        others = form - Form.atom(atom) * factor
        is_cancelled = all(rule.terms.get(x, 0) * factor == -y for x, y in others.terms.items() if x)
        return others + rule * factor if others.atoms and is_cancelled else None

    def _ranged(self, form: Form, low: int, high: int) -> Form:
        """It is known to be in this range."""
        least, most = self.system.interval(form)
        if (low <= least and most <= high and len(form.terms) <= _LONGEST_UNNAMED) or is_of_flags(form):
            return form
        return self.system.named(form, max(low, least), min(high, most))

    def _in_one_window(self, form: Form, multiple: Form, bits: int, effort: Effort | None) -> Division | None:
        """With no effort, by the atoms' ranges alone."""
        values = self.system.values(form) if effort else self.system.interval(form)
        if (window := min(values) >> bits) != max(values) >> bits:
            return None
        remainder = self.within(form - (window << bits), 0, (1 << bits) - 1, effort or GLANCE)
        return None if remainder is None else (remainder, multiple + window)

    def _by_fields(self, form: Form, bits: int, is_wrap: bool) -> Division | None:
        """Where it is a low field beside a high one, only the high one is divided."""
        ends = {(y & -y).bit_length() - 1 for x, y in form.terms.items() if x}
        for end in sorted(ends - {0}, reverse=True):
            high = Form((x, y >> end) for x, y in form.terms.items() if not x or not y % (1 << end))
            least, most = self.system.interval(low := form - high * (1 << end))
            if least >= 0 and not most >> end:
                if end < bits:
                    remainder, quotient = self.divide(high, bits - end, is_wrap)
                    return low + remainder * (1 << end), quotient
                remainder, quotient = self.divide(low, bits, is_wrap)
                return remainder, quotient + high * (1 << end - bits)
        return None

    def as_flag(self, form: Form) -> Form:
        """As one flag and a constant, if it is a sum with only two values, which are -1 and 0 or 0 and 1."""
        if (len(form.atoms) < 2 and is_of_flags(form)) or not form.is_linear:
            return form
        values = set(self.system.values(form))
        for low in (0, -1):
            if values <= {low, low + 1} and (flag := self.within(form, low, low + 1)) is not None:
                return flag
        return form

    def tabulated(self, form: Form, function: Callable[[int], int]) -> Form:
        """The function of a polynomial in flags, as another."""
        table = self._interpolated(form.atoms, lambda case: Form.of(function(form.given(case).offset)))
        return table if table.is_linear else self.selecting(table, form.atoms)

    def by_cases(self, flags: list[Atom], value: Callable[[dict[Atom, int]], Form]) -> Form:
        return self.selecting(self._interpolated(flags, value), flags)

    def _interpolated(self, flags: list[Atom], value: Callable[[dict[Atom, int]], Form]) -> Form:
        parts = []
        for case in assignments(flags):
            part = value(case)
            for flag, bit in case.items():
                part = part.given({flag: bit}) * (Form.atom(flag) if bit else -Form.atom(flag) + 1)
            parts.append(part)
        return Form.sum(parts)

    def selecting(self, form: Form, flags: list[Atom]) -> Form:
        self.system.decisions.update(flags)
        for flag in flags:
            if any(len(each) > 1 and flag in each for each in form.terms):
                self.system.select_by(flag)
        return form


def is_of_flags(form: Form) -> bool:
    return len(atoms := form.atoms) <= MOST_FLAGS and all(map(is_flag, atoms))
