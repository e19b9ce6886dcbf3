"""What the routines on elements and points do, as their `formula` and `law` claims say. See `summaries`."""

from collections.abc import Iterator
from dataclasses import dataclass

from curvesmith_verify.linked.functions.ladder import RUNGS
from curvesmith_verify.procedures.elements import ONE, conjugate, gap, is_unit, is_valid, is_zero, twice
from curvesmith_verify.procedures.ladders import stepped
from curvesmith_verify.procedures.memory import Ref, values
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.terms import (
    TRUE,
    Term,
    all_of,
    any_of,
    atom,
    choose,
    number_of,
    truth,
)
from curvesmith_verify.procedures.theory import Theory, negated


@dataclass(frozen=True)
class Need:
    claims: Claims


Summary = Iterator[Claims | Need]


def denominator(routine: str, p: Ref) -> Term:
    return atom(f"Denominator_{routine}", *values(p))


@dataclass
class FieldSummaries:
    t: Theory

    def fe_set_one(self, r: Term) -> Summary:
        yield r == ONE

    def fe_mul(self, r: Term, a: Term, b: Term) -> Summary:
        yield Need(is_valid(a) & is_valid(b))
        yield (r == a + b) & is_valid(r) & is_zero(r).iff(is_zero(a) | is_zero(b))

    def fe_square(self, r: Term, a: Term) -> Summary:
        return self.fe_mul(r, a, a)

    def fe_add(self, r: Term, a: Term, b: Term) -> Summary:
        yield Need(is_valid(a) & is_valid(b))
        yield (r == atom("Plus", a, b)) & is_valid(r)

    def fe_sub(self, r: Term, a: Term, b: Term) -> Summary:
        yield Need(is_valid(a) & is_valid(b))
        yield (r == gap(a, b)) & is_valid(r)

    def fe_is_zero(self, a: Term, result: Term) -> Summary:
        yield Need(is_valid(a))
        yield result == number_of(is_zero(a))

    def fe_other_conjugates(self, r: Term, a: Term) -> Summary:
        """Their product with a is its norm."""
        yield Need(is_valid(a))
        yield is_valid(r) & is_zero(r).iff(is_zero(a)) & (conjugate(a + r) == a + r)

    def fe_frobenius(self, r: Term, a: Term) -> Summary:
        yield Need(truth(self.t.library.premises.stated.field.degree == 2))
        yield from self.fe_other_conjugates(r, a)


@dataclass
class PointSummaries:
    """As their `law` claims and the lemmas say."""

    t: Theory
    name: str

    def __post_init__(self) -> None:
        assert self.t.library.group
        self._facts, self._lemmas = self.t.library.group, self.t.lemmas
        self._formula = self._facts.formulas[self.name]

    def _frame(self, point: Ref) -> Term:
        """In which the routine takes its operands."""
        is_framed = self.t.is_jacobian and self._lemmas.frame_conjugations(self.name) is not None
        return self.t.frame(point) if is_framed else ONE

    def _operand(self, point: Ref, frame: Term = ONE) -> Need:
        reads_t = any(each.endswith(".T") for each in self._formula.reads())
        return Need(self.t.holds(point, None, frame, truth(not reads_t)))

    def _result(self, r: Ref, tag: Term, frame: Term = ONE) -> Claims:
        conjugations = self._lemmas.frame_conjugations(self.name) if self.t.is_jacobian else 0
        for _ in range(conjugations or 0):
            frame = conjugate(frame)
        return self.t.holds(r, tag, frame, truth(not any(each.endswith(".T") for each in self._formula.outputs())))

    def point_set_identity(self, r: Ref) -> Summary:
        self._lemmas.keeps_identity(self.name)
        yield self.t.holds(r, 0)

    def point_set_generator(self, r: Ref) -> Summary:
        yield self.t.holds(r, 1)
        yield (r.Z == ONE) if self._lemmas.has_z_of_one(self.name) else TRUE

    def point_is_identity(self, p: Ref, result: Term) -> Summary:
        self._lemmas.tells_identity()
        if self.t.has_exceptions:
            self._lemmas.tests_only_z()
            yield from FieldSummaries(self.t).fe_is_zero(p.Z, result)
        else:
            yield self._operand(p)
            yield result == number_of(~self.t.is_finite(p))

    def point_select(self, r: Ref, flag: Term, p: Ref, q: Ref) -> Summary:
        self._lemmas.selects()
        yield Need([flag.within(0, 1), *map(is_valid, (*values(p), *values(q)))])
        yield [x == choose(flag == 1, y, z) for x, y, z in zip(*map(values, (r, p, q)), strict=True)]

    def point_negate(self, r: Ref, p: Ref) -> Summary:
        self._lemmas.keeps_identity(self.name)
        yield self._operand(p, frame := self._frame(p))
        yield self._result(r, -self.t.tag(p), frame)

    def point_double(self, r: Ref, p: Ref) -> Summary:
        t = self.t
        if t.has_exceptions:
            self._lemmas.keeps_identity(self.name)
        yield self._operand(p, frame := self._frame(p))
        yield self._result(r, t.tag(p) * 2, frame)
        if t.is_jacobian and self._lemmas.doubles_z_by_y(self.name):
            yield t.is_finite(p).implies((t.scale(r) == t.scale(p) + twice(p.Y)) & ~is_zero(twice(p.Y)))

    def _sum(self, r: Ref, first: Term, second: Term, frame: Term) -> Iterator[Claims]:
        """An incomplete addition gives Z = 0 in each case that it gets wrong."""
        t = self.t
        if not t.has_exceptions:
            yield self._result(r, first + second)
            return
        self._lemmas.keeps_zero_z(self.name)
        fails = any_of(map(t.vanishes, (first, first + second, first - second)))
        yield all_of(map(is_valid, values(r))) & is_zero(r.Z).iff(fails)
        yield (
            self._result(r, first + second, frame)
            if t.session.holds(~fails)
            else when(~fails, self._result(r, first + second, frame))
        )

    def _add_entry(self, doublings: int, r: Ref, p: Ref, q: Ref, negate: Term) -> Summary:
        yield self._operand(p, frame := self._frame(q))
        yield Need([self.t.holds(q, None, frame), negate.within(0, 1)])
        yield from self._sum(r, self.t.tag(p) * (1 << doublings), negated(negate, self.t.tag(q)), frame)

    def point_add_entry(self, r: Ref, p: Ref, q: Ref, negate: Term) -> Summary:
        return self._add_entry(0, r, p, q, negate)

    point_add_affine = point_add_entry

    def point_double_add_entry(self, r: Ref, p: Ref, q: Ref, negate: Term) -> Summary:
        return self._add_entry(1, r, p, q, negate)

    def point_add_ones(self, r: Ref, p: Ref, q: Ref, negate: Term) -> Summary:
        t, first, second = self.t, self.t.tag(p), negated(negate, self.t.tag(q))
        yield Need([t.holds_finite(p), p.Z == ONE, t.holds(q), negate.within(0, 1)])
        fails = t.vanishes(first + second) | t.vanishes(first - second)
        yield all_of(map(is_valid, values(r))) & is_zero(r.Z).iff(fails)
        yield when(~fails, t.holds(r, first + second))

    def point_add_in_frame(self, r: Ref, p: Ref, q: Ref, negate: Term, frame: Term) -> Summary:
        yield Need([self.t.holds(p, None, frame), self.t.holds(q), negate.within(0, 1), is_unit(frame)])
        self._lemmas.keeps_zero_z(self.name)
        first, second = self.t.tag(p), negated(negate, self.t.tag(q))
        fails = any_of(map(self.t.vanishes, (first, first + second, first - second)))
        yield all_of(map(is_valid, values(r))) & is_zero(r.Z).iff(fails)
        yield when(~fails, self.t.holds(r, first + second, frame))

    def point_add_distinct(self, r: Ref, p: Ref, q: Ref, _: Term | None = None) -> Summary:
        t = self.t
        yield Need(
            [t.holds_finite(p), t.holds_finite(q), ~t.vanishes(t.tag(p) - t.tag(q)), ~t.vanishes(t.tag(p) + t.tag(q))]
        )
        yield t.holds(r, t.tag(p) + t.tag(q))

    def point_from_entry(self, r: Ref, q: Ref, negate: Term) -> Summary:
        t = self.t
        if not t.has_exceptions and self._formula.parameters[1].type == "entry":
            self._lemmas.keeps_identity(self.name)
        yield Need([t.holds(q, None, t.frame(q)), negate.within(0, 1)])
        yield t.holds(r, negated(negate, t.tag(q)), t.frame(q))
        yield (r.Z == ONE) if self._lemmas.has_z_of_one(self.name) else TRUE
        t.session.mention(t.vanishes(-t.tag(q)))

    point_from_affine = point_from_entry

    def entry_from_point(self, r: Ref, p: Ref, factor: Term | None = None) -> Summary:
        t = self.t
        if factor is None:
            self._lemmas.keeps_identity(self.name)
            yield self._operand(p)
        elif t.is_jacobian:
            self._lemmas.ignores_z(self.name)
            yield Need([t.has_members(p, t.tag(p)), t.is_finite(p), is_unit(factor)])
        else:
            yield Need([t.holds_finite(p), is_valid(factor), factor == -p.Z])
        yield t.holds(r, t.tag(p), t.scale(p) + factor if factor is not None and t.is_jacobian else ONE)

    affine_from_point = entry_from_point

    def point_add_co_z(self, r: Ref, rescaled: Ref, ratio: Term, p: Ref, q: Ref) -> Summary:
        t, first, second = self.t, self.t.tag(p), self.t.tag(q)
        self._lemmas.ignores_z(self.name)
        yield Need(
            [t.holds_finite(p), t.holds(q, None, t.scale(p)), ~t.vanishes(first + second), ~t.vanishes(first - second)]
        )
        yield [
            t.holds(r, first + second),
            t.scale(r) == t.scale(p) + ratio,
            is_unit(ratio),
            t.holds(rescaled, second, t.scale(r)),
        ]

    def endomorphism(self, r: Ref, p: Ref) -> Summary:
        t, is_plain = self.t, self.name.startswith("plain_")
        yield self._operand(p, frame := ONE if is_plain else self._frame(p))
        if self.name == "point_tau":
            self._lemmas.keeps_identity(self.name)
        else:
            yield Need(t.is_finite(p))
        tag = t.tag(p) * self._facts.eigenvalues[self._facts.map_of(self.name)]
        yield t.holds(r, tag) if is_plain else self._result(r, tag, frame)

    def point_denominator(self, r: Term, p: Ref) -> Summary:
        yield Need(self.t.holds_finite(p))
        yield (r == denominator(self.name, p)) & is_unit(r)

    point_plain_denominator = point_denominator

    def point_to_xy(self, x: Term, y: Term, p: Ref, inverse: Term) -> Summary:
        yield Need([self.t.holds_finite(p), is_valid(inverse), inverse == -denominator("point_denominator", p)])
        yield (x == self.t.abscissa(self.t.tag(p))) & is_valid(x) & is_valid(y)

    def plain_from_point(self, r: Ref, p: Ref, inverse: Term) -> Summary:
        yield Need([self.t.holds_finite(p), is_valid(inverse), inverse == -denominator("point_plain_denominator", p)])
        yield self.t.holds(r, self.t.tag(p))

    def point_from_plain(self, r: Ref, q: Ref) -> Summary:
        yield Need(self.t.holds(q))
        yield self.t.holds(r, self.t.tag(q))

    def entry_double(self, r: Ref, p: Ref, inverse: Term) -> Summary:
        yield Need([self.t.holds(p), is_valid(inverse), inverse == -twice(p.y)])
        yield self.t.holds(r, self.t.tag(p) * 2)

    def entry_add(self, r: Ref, p: Ref, q: Ref, negate: Term, inverse: Term) -> Summary:
        t, own = self.t, gap(q.x, p.x)
        yield Need([t.holds(p), t.holds(q), negate.within(0, 1), ~is_zero(own), is_valid(inverse), inverse == -own])
        yield t.holds(r, t.tag(p) + negated(negate, t.tag(q)))

    def plain_negate(self, r: Ref, p: Ref) -> Summary:
        yield Need(self.t.holds(p))
        yield self.t.holds(r, -self.t.tag(p))

    def plain_sum_denominator(self, r: Term, p: Ref, q: Ref, before: Term) -> Summary:
        yield Need([self.t.holds(p), self.t.holds(q), is_valid(before)])
        own = gap(q.x, p.x)
        yield (r == before + own) & is_valid(r) & is_zero(r).iff(is_zero(before) | is_zero(own))

    def plain_add(self, r: Ref, rest: Term, p: Ref, q: Ref, inverse: Term, before: Term) -> Summary:
        t, own = self.t, gap(q.x, p.x)
        yield Need(
            [t.holds(p), t.holds(q), is_unit(before), ~is_zero(own), is_valid(inverse), inverse == -before - own]
        )
        yield [t.holds(r, t.tag(p) + t.tag(q)), rest == -before, is_valid(rest)]


class PointSummariesInLanes(PointSummaries):
    """What only the code in lanes needs."""

    def point_add_entry(self, r: Ref, p: Ref, q: Ref, negate: Term) -> Summary:
        t = self.t
        yield from super().point_add_entry(r, p, q, negate)
        if t.has_exceptions:
            self._lemmas.tells_equal_by_x(self.name)
            first, second = t.tag(p), negated(negate, t.tag(q))
            yield t.vanishes(first - second).implies(is_zero(r.X))
            yield when(t.vanishes(first + second), [self._result(r, first + second, self._frame(q)), ~is_zero(r.X)])

    def xdh_step(self, r: Ref, p: Ref, swaps: Term) -> Summary:
        before, after = ([getattr(rungs, each) for each in (*RUNGS, "x")] for rungs in (p, r))
        yield Need([*map(is_valid, before)])
        yield [
            (a == b) & is_valid(a)
            for a, b in zip(after, (*stepped(before[:-1], swaps, before[-1]), before[-1]), strict=True)
        ]
