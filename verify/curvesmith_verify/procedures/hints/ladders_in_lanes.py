"""A ladder in each lane."""

from collections.abc import Iterator

from curvesmith_verify.procedures import ladders
from curvesmith_verify.procedures.elements import is_valid
from curvesmith_verify.procedures.hints.lanes import own_place
from curvesmith_verify.procedures.lanes import flag_in
from curvesmith_verify.procedures.masks import spell_bit
from curvesmith_verify.procedures.memory import each, kept, lane_of, size, values
from curvesmith_verify.procedures.notes import Contract, Invariant, State
from curvesmith_verify.procedures.session import Claims, Equals, when
from curvesmith_verify.procedures.syntax import Tree
from curvesmith_verify.procedures.terms import term
from curvesmith_verify.procedures.theory import big_endian


class Clamp(Contract):
    names = ("clamp",)

    def ensures(self, v: State, old: State) -> Claims:
        return [x == y for x, y in zip(values(v.out)[::-1], ladders.clamped_bytes(self.t, old.k), strict=True)]


class BitOf(Contract):
    names = ("lanes_bit_of",)

    def requires(self, v: State) -> Claims:
        return term(v.position) < size(v.data) * 8

    def ensures(self, v: State, old: State) -> Claims:
        return Equals(v.returned, ladders.bit_from_top(old.data, old.position))

    def finish(self, _: State, old: State) -> None:
        spell_bit(self.session, old.data[old.position // 8], self.session.value_of(7 - old.position % 8, 0, 7))


class Climb(Contract):
    names, tried, rows_of_lanes = ("lanes_climb",), "count", ("x", "z")

    def requires(self, v: State) -> Iterator[Claims]:
        yield v.count.within(1, self.t.calls), [size(row) >= v.count for row in (v.x, v.z, v.k)]
        yield each(v.x, 0, v.count, lambda k: is_valid(v.x[k]))

    def ensures(self, v: State, old: State) -> Claims:
        return [kept(*rows, lambda k: k < old.count) for rows in ((old.x, v.x), (old.z, v.z))]

    def ensures_in_lane(self, v: State, old: State) -> Claims:
        lane = lane_of(v.snapshot)
        last = ladders.rungs(big_endian(old.k[lane]), old.x[lane], size(old.k[lane]) * 8)
        return when(
            lane < old.count, [is_valid(row[lane]) & (row[lane] == last[i]) for i, row in enumerate((v.x, v.z))]
        )

    def invariant(self, loop: Tree) -> Invariant | None:
        return self._steps if loop[2] == "i" else None

    def _steps(self, now: State, _: State, start: State | None) -> Iterator[Claims]:
        t, place = self.t, own_place(now, now.count)
        k, x = now.k[place], now.x[place]
        ladders.take_step(t, k, x, (start or now).i)
        wanted = [*ladders.rungs(big_endian(k), x, now.i), x]
        yield [is_valid(a) & (a == b) for a, b in zip(values(now.state), wanted, strict=True)]
        yield flag_in(t, now.previous, now) == ladders.previous_bit(t, k, now.i)
