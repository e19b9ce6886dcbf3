"""Tau-and-add. What is left of the scalar, times the point's current image, makes up for what is not added yet."""

from collections.abc import Iterator

from curvesmith_verify.procedures import identities
from curvesmith_verify.procedures.hints.schedules import are_accumulators
from curvesmith_verify.procedures.memory import values
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.terms import ZERO, Fact, Term, all_of, number_of, term
from curvesmith_verify.procedures.theory import Theory, big_endian, integer, signed, split_value
from curvesmith_verify.smt.premises import TAU_SPLIT


def _fits(t: Theory, value: Term, words: int) -> Fact:
    limit = 1 << t.library.word_bits * words - 1
    return value.within(-limit, limit - 1)


def _pair(v: State) -> identities.Pair:
    return signed(v.x), signed(v.y)


class Subtract(Contract):
    names = ("subtract_words",)

    def requires(self, v: State) -> Claims:
        return _fits(self.t, signed(v.a) - signed(v.b), len(values(v.a)))

    def ensures(self, v: State, old: State) -> Claims:
        return signed(v.a) == signed(old.a) - signed(old.b)

    def finish(self, now: State, old: State) -> None:
        self.t.spell(signed(now.a), signed(old.a), signed(old.b))


class Divide(Contract):
    names = ("divide_by_tau",)

    def requires(self, v: State) -> Claims:
        x, y = _pair(v)
        return x % 2 == 0, _fits(self.t, x // 2 - y, len(values(v.x)))

    def ensures(self, v: State, old: State) -> Claims:
        return signed(old.x) == signed(v.y) * 2, signed(v.x) == signed(v.y) - signed(old.y)

    def begin(self, now: State) -> None:
        self.t.spell(signed(now.x))

    def before_subtract_words(self, now: State) -> None:
        self.t.spell(signed(now.x), signed(now.half))


class IsUsedUp(Contract):
    names = ("is_used_up",)

    def ensures(self, v: State, old: State) -> Claims:
        return term(v.returned) == number_of(all_of(each == 0 for each in _pair(old)))

    def begin(self, now: State) -> None:
        self.t.spell(*_pair(now))


class TauAndAdd(Notes):
    names = ("tau_and_add",)

    def begin(self, now: State) -> None:
        t, bits = self.t, self.t.library.word_bits
        self._whole = split_value(TAU_SPLIT, big_endian(now.k))
        self._product = self._whole * t.tag(now.p)
        rows = t.program.tables["TAU_DIGITS"].value
        wholes = [[(int(integer([ZERO + x for x in part], bits)), bits * len(part)) for part in row] for row in rows]
        self._digits = [(x - (x >> size - 1 << size), y - (y >> size - 1 << size)) for (x, size), (y, _) in wholes]

    def _added(self, v: State) -> Term:
        tau = self.t.premises.tau
        return sum(
            (self.t.tag(x) * (a - b * tau) for x, (a, b) in zip(v.accumulators, self._digits, strict=False)), ZERO
        )

    def _excess(self, v: State) -> Term:
        return self._added(v) + identities.tau_multiple(_pair(v), self.t.tag(v.powers[0])) - self._product

    def loop_1(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        t, (x, y), unit = self.t, _pair(now), self.t.hints["tau_unit"]
        if now is entry:
            identities.spell_tau_multiple(t, (x, y), t.tag(now.powers[0]), self._whole)
        if start:
            even = self._before
            tag, image = t.tag(even.powers[0]), t.tag(now.powers[0])
            identities.divide_by_tau(t, _pair(even), (x, y), tag, image)
            t.subtracts(self._excess(even), self._excess(even) - self._excess(now))
        t.spell(x)
        yield are_accumulators(t, now), t.holds(now.powers[0]), t.vanishes(self._excess(now))
        yield x.within(-10 * unit, 10 * unit), y.within(-6 * unit, 6 * unit), (x - y).within(-8 * unit, 8 * unit)

    def before_accumulate(self, now: State) -> None:
        self._odd, self._row = now, self.session.value_of(now.row, 0, len(self._digits) - 1)

    def after_subtract_words(self, now: State, _: State) -> None:
        tag = self.t.tag(now.powers[0])
        identities.take_tau_digit(self.t, _pair(self._odd), _pair(now), tag, self._digits[self._row])

    def before_subtract_words(self, now: State) -> None:
        table = self.t.table("TAU_DIGITS")
        row = State({"table": table}, now.snapshot).table[self._row]
        self.t.spell(signed(row[0]), signed(row[1]))

    def before_divide_by_tau(self, now: State) -> None:
        self._before: State = now

    def before_point_add_vartime(self, now: State) -> None:
        identities.spell_tau_multiple(self.t, _pair(now), self.t.tag(now.powers[0]), ZERO)
        self.session.prove(self.t.vanishes(self._added(now) - self._product), "that the accumulators hold the product")
        self.t.ghosts |= {"sum": lambda: self._product, "split": TAU_SPLIT}
