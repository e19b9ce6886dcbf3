"""The lists of additions, and the loops that run them.

The ghost `listed(is_fixed, slot)` is the tag that a table has or will have there, and `slots(is_fixed)` its length.
"""

from collections.abc import Callable, Iterator

from curvesmith_verify.procedures.elements import ONE, is_unit
from curvesmith_verify.procedures.hints.common import filled, spread_over_images, whole
from curvesmith_verify.procedures.hints.digits import joint_digit, value_of
from curvesmith_verify.procedures.hints.tables import frame_in_use
from curvesmith_verify.procedures.memory import Ref, each, size
from curvesmith_verify.procedures.notes import Contract, Notes, State
from curvesmith_verify.procedures.session import Claims
from curvesmith_verify.procedures.sums import Chain, Definition, Sum, add_exponents, at_exponent, by_cases
from curvesmith_verify.procedures.terms import ZERO, Term, choose, power, term
from curvesmith_verify.procedures.theory import Theory, negated, signed


def revealed(t: Theory, is_fixed: Term | int, slot: Term | int) -> Term:
    listed = t.ghost("listed")
    return listed.revealed(is_fixed, slot) if isinstance(listed, Definition) else listed(is_fixed, slot)


class Schedule:
    def __init__(self, t: Theory, plan: Ref) -> None:
        self._plan, self._slots, listed, rows = plan, t.ghost("slots"), t.ghost("listed"), plan.addends
        self.columns = int(size(plan.first))
        self.tail = Chain(
            t.session,
            "list",
            lambda k: negated(rows[k].negate, listed(rows[k].is_fixed, rows[k].slot)),
            lambda k: rows[k].following,
        )
        self.total = Sum(t.session, "columns", lambda k: power(k) * self.tail(plan.first[k]))

    def is_sound(self) -> Iterator[Claims]:
        plan = self._plan

        def holds(k: Term) -> Iterator[Claims]:
            own = plan.addends[k]
            yield (
                (own.following <= k) & (own.negate <= 1) & (own.is_fixed <= 1) & (own.slot < self._slots(own.is_fixed))
            )

        yield plan.count <= size(plan.addends)
        yield each(plan.first, 0, self.columns, lambda k: plan.first[k] <= plan.count)
        yield each(plan.addends, 0, plan.count, holds)

    @property
    def value(self) -> Term:
        return self.total(self.columns)


class Start(Notes):
    names = ("schedule_start",)

    def loop_0(self, now: State, _: State, __: State | None) -> Claims:
        return each(now.r.first, 0, now.i, lambda k: now.r.first[k] == 0)

    def finish(self, now: State, _: State) -> None:
        plan = Schedule(self.t, now.r)
        plan.total.relate(0, plan.columns, [])


def _slot(v: State, value: Term) -> Term:
    return term(v.table + choose(value < 0, -value, value) // 2)


class AddDigits(Contract):
    names = ("schedule_digits",)

    def _entry(self, v: State) -> Callable[[Term], Term]:
        listed = self.t.ghost("listed")
        return lambda value: choose(
            value < 0, -listed(v.is_fixed, _slot(v, value)), listed(v.is_fixed, _slot(v, value))
        )

    def _added(self, old: State) -> Sum:
        return value_of(self.session, old.digits, self._entry(old))

    def requires(self, v: State) -> Iterator[Claims]:
        plan, slots = Schedule(self.t, v.plan), self.t.ghost("slots")(v.is_fixed)
        # Where an int has 16 bits, so few slots rule out the one digit that has no negative.
        most = self.t.program.size.high
        yield plan.is_sound(), v.plan.count + size(v.digits) <= size(v.plan.addends)
        yield slots <= (most if most >> 16 else 1 << 14)
        yield each(
            v.digits,
            0,
            size(v.digits),
            lambda k: v.digits[k].column.within(0, plan.columns - 1) & (_slot(v, v.digits[k].value) < slots),
        )

    def _has_added(self, v: State, old: State, count: Term) -> Iterator[Claims]:
        plan, first = Schedule(self.t, v.plan), old.digits.at.start
        yield plan.is_sound(), v.plan.count == old.plan.count + count
        yield plan.value == Schedule(self.t, old.plan).value + self._added(old).between(first, first + count)

    def ensures(self, v: State, old: State) -> Claims:
        return self._has_added(v, old, size(old.digits))

    def loop_0(self, now: State, entry: State, start: State | None) -> Claims:
        if start:
            plan, before, digit = Schedule(self.t, now.plan), Schedule(self.t, start.plan), now.digits[start.i]
            plan.tail.agrees(before.tail, start.plan.count)
            plan.tail.unfold(now.plan.count)
            plan.total.relate(0, plan.columns, [(before.total, 0, 1)], [digit.column])
            self._added(entry).unfold(now.i)
            self.session.mention(
                power(digit.column) * (before.tail(start.plan.first[digit.column]) + self._entry(entry)(digit.value))
            )
        return self._has_added(now, entry, now.i)

    def used(self, _: State, old: State) -> None:
        """The digits' entries are multiples of the first one or two of their table."""
        session, rows, first = self.session, whole(old.digits), old.digits.at.start
        entries, is_joint = self.t.ghosts["entries"](int(old.is_fixed))
        bases = [revealed(self.t, old.is_fixed, old.table + i) for i in range(1 + is_joint)]
        digits: list[Callable[[Term], Term]] = (
            [lambda x: joint_digit(0, x), lambda x: joint_digit(1, x)] if is_joint else [lambda x: x]
        )

        def multiple(value: Term) -> Term:
            return sum((digit(value) * base for digit, base in zip(digits, bases, strict=True)), ZERO)

        def is_multiple(value: Term) -> Claims:
            if value.value is not None or bases[0].value is not None:
                revealed(self.t, old.is_fixed, _slot(old, value))
            return self._entry(old)(value) == multiple(value)

        def hint(k: Term) -> None:
            if bases[0].value is None:
                by_cases(session, rows[k].value, range(1 - 2 * entries, 2 * entries, 2), is_multiple)
            else:
                session.prove(is_multiple(rows[k].value), "that a digit names its multiple")
            session.mention(power(rows[k].column) * multiple(rows[k].value))

        parts = [(value_of(session, old.digits, digit), first, base) for digit, base in zip(digits, bases, strict=True)]
        self._added(old).relate(first, size(old.digits), parts, hint=hint)


class Halves(Notes):
    names = ("schedule_halves",)

    def loop_1(self, now: State, entry: State, _: State | None) -> Iterator[Claims]:
        rows, old = now.digits, entry.digits
        self._old = old
        yield now.lower <= now.count
        yield filled(
            old,
            rows,
            now.lower,
            now.count,
            lambda k: (
                (rows[k].column == old[k].column - now.upper) & (rows[k].column >= 0) & (rows[k].value == old[k].value)
            ),
        )

    def measure_1(self, now: State) -> Term:
        return term(now.lower)

    def finish(self, now: State, _: State) -> None:
        spread_over_images(self.t, [*map(signed, now.s.limbs)], revealed(self.t, now.is_fixed, 0))

    def before_schedule_digits(self, now: State) -> None:
        if self._old is None:
            return
        session, rows, upper = self.session, now.digits, int(now.upper)
        total, old, self._old = value_of(session, rows), value_of(session, self._old), None

        def hint(k: Term) -> None:
            add_exponents(session, rows[k].column, upper)
            session.mention(power(rows[k].column) * (1 << upper) * rows[k].value)

        old.relate(0, now.lower, [(total, 0, 1)])
        old.relate(now.lower, now.count - now.lower, [(total, now.lower, 1 << upper)], hint=hint)
        if upper >= self.t.hints["columns"]:
            session.mention(rows[now.lower].column)
            session.prove(now.lower == now.count, "that no digit is moved")
        low, high = total(now.lower), total.between(now.lower, now.count)
        base = revealed(self.t, now.is_fixed, now.j * now.entries)
        session.mention(
            (low + high * (1 << upper)) * base, high * (base * (1 << upper)), signed(now.s.limbs[now.j]) * base
        )


class Interleave(Contract):
    names, fixed = ("interleave", "interleave_affine"), ("lowest",)

    def requires(self, v: State) -> Iterator[Claims]:
        t, slots = self.t, self.t.ghost("slots")
        frame = frame_in_use(t, v.frame)
        yield Schedule(t, v.plan).is_sound(), v.lowest < size(v.plan.first), is_unit(frame)
        yield (slots(0) <= size(v.own)) & (slots(1) <= size(v.fixed))
        yield each(v.own, 0, slots(0), lambda k: t.holds(v.own[k], revealed(t, 0, k), frame))
        yield each(v.fixed, 0, slots(1), lambda k: t.holds(v.fixed[k], revealed(t, 1, k)))

    def ensures(self, v: State, old: State) -> Claims:
        plan = Schedule(self.t, old.plan)
        return self.t.holds(v.r), self.t.tag(v.r) * power(old.lowest) == plan.total.between(old.lowest, plan.columns)

    def loop_0(self, now: State, _: State, start: State | None) -> Iterator[Claims]:
        plan = Schedule(self.t, now.plan)
        plan.total.unfold(*[start.column] if start else ())
        yield now.column.within(now.lowest, plan.columns) & (plan.total.between(now.column, plan.columns) == 0)

    def measure_0(self, now: State) -> Term:
        return term(now.column)

    measure_1 = measure_0

    def _so_far(self, v: State) -> Term:
        """With what the column has yet to add."""
        return self.t.tag(v.sums[v.current]) + Schedule(self.t, v.plan).tail(v.following)

    def _is_running(self, v: State) -> Iterator[Claims]:
        t = self.t
        yield (v.current <= 1) & (v.following <= v.plan.count)
        yield t.holds(v.sums[v.current], None, frame_in_use(t, v.frame), (v.following == 0) & (v.column > v.lowest))

    def loop_1(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        session, plan = self.session, Schedule(self.t, now.plan)
        if start or now is entry:
            plan.total.unfold(now.column + 1)
            plan.tail.unfold(now.plan.first[now.column])
        if start:
            add_exponents(session, now.column, 1)
            own = self._so_far(start) * 2 + plan.tail(now.plan.first[now.column])
            session.mention(power(now.column) * own, power(now.column) * 2 * self._so_far(start))
        at_exponent(session, now.column, int(now.lowest), self._so_far(now))
        yield self._is_running(now), now.column.within(now.lowest, plan.columns - 1)
        yield power(now.column) * self._so_far(now) == plan.total.between(now.column, plan.columns)

    def loop_2(self, now: State, entry: State, start: State | None) -> Claims:
        Schedule(self.t, now.plan).tail.unfold(*[start.following] if start else ())
        return self._is_running(now), self._so_far(now) == self._so_far(entry)

    def measure_2(self, now: State) -> Term:
        return term(now.following)


def are_accumulators(t: Theory, v: State) -> Iterator[Claims]:
    for total, count in zip(v.accumulators, v.counts, strict=True):
        yield t.holds(total), (count == 0).implies(t.tag(total) == 0)
        yield (count == 1).implies((total.Z == ONE) & t.is_finite(total))


class HalveAndAdd(Notes):
    """The point's multiples are listed. Its tag is 2^top times the ghost `lowest`."""

    names = ("halve_and_add",)

    def _base(self) -> Term:
        return self.t.ghost("lowest")()

    def _sum(self, v: State) -> Term:
        """Times 2^top."""
        return sum((self.t.tag(each) * (2 * i + 1 << int(v.top)) for i, each in enumerate(v.accumulators)), ZERO)

    def _are_points(self, v: State) -> Claims:
        return are_accumulators(self.t, v)

    def loop_1(self, now: State, _: State, start: State | None) -> Iterator[Claims]:
        t, plan = self.t, Schedule(self.t, now.plan)
        plan.total.unfold(*[start.column] if start else ())
        column = choose(now.column > now.top, now.top, now.column)
        at_exponent(self.session, column, int(now.top), self._base())
        yield self._are_points(now), t.holds(now.images[0], power(column) * self._base())
        yield self._sum(now) == plan.total.between(now.column, now.top + 1)

    def before_halve(self, now: State) -> None:
        add_exponents(self.session, now.column, 1)
        self.session.mention(power(now.column) * 2 * self._base())
        self.t.ghosts["half"] = lambda: power(now.column) * self._base()

    def loop_2(self, now: State, entry: State, start: State | None) -> Iterator[Claims]:
        session, tail, weight = self.session, Schedule(self.t, now.plan).tail, power(now.column)
        at_exponent(session, now.column, int(now.top), self._base())
        if start:
            tail.unfold(start.following)
            slot = session.value_of(now.a.slot, 0, int(self.t.ghost("slots")(0)) - 1)
            for entry_ in (revealed(self.t, 0, slot) * sign for sign in (1, -1)):
                session.mention(weight * (entry_ + tail(now.following)))
            session.mention(weight * revealed(self.t, 0, 0), weight * (self._base() * (1 << int(now.top))))
            session.mention(weight * self._base())
        yield self._are_points(now), now.following <= entry.following
        yield self._sum(now) + weight * tail(now.following) == self._sum(entry) + weight * tail(entry.following)

    def measure_2(self, now: State) -> Term:
        return term(now.following)
