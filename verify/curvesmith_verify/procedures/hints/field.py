"""Choices between elements, powers, and Montgomery's trick."""

from collections.abc import Iterator

from curvesmith_verify.procedures.elements import is_unit, is_valid
from curvesmith_verify.procedures.hints.common import callees, filled
from curvesmith_verify.procedures.memory import Ref, size, values
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.sums import add_exponents, at_exponent
from curvesmith_verify.procedures.syntax import Record, Row
from curvesmith_verify.procedures.terms import Term, choose, power, term
from curvesmith_verify.procedures.theorems import field


class Lookup(Contract):
    names, fixed, tried = ("fe_lookup",), ("count",), "index"

    def requires(self, v: State) -> Iterator[Claims]:
        yield (v.index < v.count) & (v.count <= size(v.table))

    def ensures(self, v: State, old: State) -> Iterator[Claims]:
        yield v.r == old.table[old.index]


class Products(field.Products):
    names = field.Products.names

    def loop_0(self, now: State, entry: State, _: State | None) -> Claims:
        return filled(
            entry.r, now.r, entry.i, now.i, lambda k: is_valid(now.r[k]) & (now.r[k] == entry.a[k] + entry.b[k])
        )

    loop_1 = loop_0  # for those that fill no vector


class Power(field.Power):
    names = field.Power.names

    def loop_1(self, now: State, _: State, start: State | None) -> Claims:
        """Four bits at a time."""
        session, data = self.session, now.exponent
        total, left = field.big_endian(session, data), (size(data) * 2 - now.i) * 4
        if start:
            byte, below = data[start.i // 2], (size(data) - 1 - start.i // 2) * 8
            total.unfold(start.i // 2 + 1)
            add_exponents(session, left, 4)
            add_exponents(session, below, 4)
            for nibble in (byte // 16, byte % 16):
                session.mention(power(left) * (start.r * 16 + nibble), power(left) * 16 * start.r, power(left) * nibble)
            session.mention(power(below) * 16 * (byte // 16), power(below) * (byte // 16 * 16 + byte % 16))
        at_exponent(session, left, 0, now.r)
        half = choose(now.i % 2 == 1, power(left) * (data[now.i // 2] // 16), 0)
        return is_valid(now.r) & (power(left) * term(now.r) == total(now.i // 2) + half)


def _product(row: Ref, k: Term) -> Term:
    """A result's first member holds it."""
    return values(row[k])[0]


def _denominator(row: Ref, k: Term) -> Term:
    kind = row.at.type
    assert isinstance(kind, Row) and isinstance(kind.element, Record)
    return term(row[k].Z if kind.element.name == "point" else values(row[k])[0])


class MultiplyUp(Notes):
    names = ("multiply_up",)

    def begin(self, now: State) -> None:
        self._old = now

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        def holds(k: Term) -> Claims:
            own = _product(now.r, k)
            return is_unit(own) & (own == choose(k == 0, 0, _product(now.r, k - 1)) + _denominator(old.denominators, k))

        old = self._old
        return filled(old.r, now.r, 0, now.i, holds)


class Spread(Notes):
    names = ("spread",)

    def loop_0(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        t, total = self.t, entry.factor + _product(entry.r, now.count - 1)

        def is_finished(k: Term) -> Claims:
            others = total - _denominator(entry.denominators, k)
            if callees(self, self.function.body or ())[-1] == "fe_mul":
                return is_unit(now.r[k]), now.r[k] == others
            source, is_scaled = (
                entry.sources[k],
                t.is_jacobian and "plain_from_point" not in callees(self, self.function.body or ()),
            )
            return (
                t.holds(now.r[k], t.tag(source), t.scale(source) + others)
                if is_scaled
                else t.holds(now.r[k], t.tag(source))
            )

        yield is_unit(now.factor) & (now.factor == total - _product(entry.r, now.i - 1))
        yield filled(entry.r, now.r, now.i, now.count, is_finished)
