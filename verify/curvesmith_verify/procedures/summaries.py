"""What the routines and the runtime do, and the procedures that are proved as they are linked.

A summary gets a function's results and inputs, and then what it returns. Of a slice that is changed, it gets the new
state and the old. It yields what it needs, and then what holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from curvesmith.ir.scalar_contract import ScalarContract
from curvesmith_verify.linked.functions.ladder import RUNGS
from curvesmith_verify.procedures.elements import ONE, conjugate, encoded, gap, is_unit, is_valid, is_zero, twice
from curvesmith_verify.procedures.ladders import ladder, reduced, stepped
from curvesmith_verify.procedures.memory import Ref, kept, same, size, values
from curvesmith_verify.procedures.session import Claims, when
from curvesmith_verify.procedures.sums import trailing_zeros
from curvesmith_verify.procedures.syntax import Function, Integer
from curvesmith_verify.procedures.terms import (
    TRUE,
    Fact,
    Term,
    all_of,
    any_of,
    atom,
    choose,
    fact,
    number_of,
    term,
    truth,
)
from curvesmith_verify.procedures.theory import Theory, big_endian, negated, signed, whole_of


@dataclass(frozen=True)
class Need:
    claims: Claims


Summary = Iterator[Claims | Need]


def is_accepted(peer: Term) -> Fact:
    """Whether these bytes are a point of the curve whose multiple by the cofactor is not the identity."""
    return fact("IsAccepted", peer)


def cleared(peer: Term) -> Term:
    """The tag of that multiple."""
    return atom("Cleared", peer)


def denominator(routine: str, p: Ref) -> Term:
    return atom(f"Denominator_{routine}", *values(p))


class Summaries:
    def __init__(self, t: Theory) -> None:
        self._t = t

    def find(self, function: Function) -> Callable[..., Summary] | None:
        t, name = self._t, function.name
        if function.body is not None:
            return None
        if name in t.library.procedures:
            return getattr(_Linked(t), name, None)
        if name in EXPORTED:
            return getattr(_Exported(t), name, None)
        if name in t.library.formulas or (t.library.group and name in t.library.group.formulas):
            return self.of_formula(name)
        for contract in t.splits.values():
            if name in (each.name for each in contract.routines):
                return partial(_split if name == contract.split.name else _recode, t, contract)
        return getattr(_Runtime(t, function), name, None)

    def of_formula(self, name: str, is_in_lanes: bool = False) -> Callable[..., Summary] | None:
        t, group = self._t, self._t.library.group
        if name in t.library.formulas:
            return getattr(_Field(t), name, None)
        if not group or name not in group.formulas:
            return None
        points = (_PointsInLanes if is_in_lanes else _Points)(t, name)
        return getattr(points, "endomorphism" if group.map_of(name) else name.removesuffix("_partial"), None)


@dataclass
class _Runtime:
    t: Theory
    function: Function

    def mask_of(self, flag: Term, result: Term) -> Summary:
        assert self.function.returned
        yield Need(flag.within(0, 1))
        yield result == flag * self.function.returned.high

    def trailing_zeros(self, bits: Term, result: Term) -> Summary:
        kind = self.function.parameters[0].type
        assert isinstance(kind, Integer)
        yield Need(bits != 0)
        yield (result == trailing_zeros(bits)) & (result < kind.high.bit_length())

    def entry_lookup(self, r: Ref, table: Ref, count: Term, index: Term) -> Summary:
        yield Need(
            any_of(count == each for each in self.t.library.scans["entry"]) & (index < count) & (count <= size(table))
        )
        yield same(r, table[index])

    def prefetch(self, _: Ref) -> Summary:
        yield TRUE

    def path(self, _: Term) -> Summary:
        """Another thread may force a path between two calls."""
        yield TRUE


def _split(t: Theory, contract: ScalarContract, r: Ref, k: Ref) -> Summary:
    name, bits = contract.split.name, t.library.word_bits
    yield Need((whole := whole_of(values(k), bits)) <= contract.split.loads[0][0].max)
    if contract.recode:
        yield fact(f"IsSplit_{name}", *values(r)) & (atom(f"Source_{name}", *values(r)) == whole)
        return
    yield Need(truth(all(cell.max + 1 == 1 << bits * int(size(r.limbs[0])) for cell, _ in contract.split.stores)))
    yield t.are_subscalars(name, whole, [*map(signed, r.limbs)])


def _recode(t: Theory, contract: ScalarContract, *arguments: Ref) -> Summary:
    """Its results are the rows, and with some methods the signs."""
    name, (*results, parts) = contract.split.name, arguments
    yield Need(fact(f"IsSplit_{name}", *values(parts)))
    rows = t.rows(name, atom(f"Source_{name}", *values(parts)))
    stored = [row for each in results for row in each.limbs]
    yield [whole_of(values(x), t.library.word_bits) == y for x, y in zip(stored, rows, strict=True)]


@dataclass
class _Field:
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
class _Linked:
    t: Theory

    def fe_invert(self, r: Term, a: Term) -> Summary:
        yield Need(is_valid(a))
        yield is_valid(r) & is_zero(r).iff(is_zero(a)) & (is_zero(a) | (r == -a))

    def fe_encode(self, out: Ref, a: Term) -> Summary:
        yield Need(is_valid(a))
        yield [(x == encoded(a, i)) & is_zero(a).implies(x == 0) for i, x in enumerate(out)]

    def point_add(self, r: Ref, p: Ref, q: Ref) -> Summary:
        t = self.t
        has_frames = t.is_jacobian and all(
            t.lemmas.frame_conjugations(x) == 0 for x in ("point_double", "point_add_distinct")
        )
        frame = choose(t.is_finite(p), t.frame(p), t.frame(q)) if has_frames else ONE
        yield Need([t.holds(p, None, frame), t.holds(q, None, frame)])
        yield t.holds(r, t.tag(p) + t.tag(q), frame)
        yield t.is_finite(p) | t.is_finite(q) | t.vanishes(t.tag(p) + t.tag(q))

    point_add_vartime = point_add

    def point_mul(self, r: Ref, p: Ref, k: Ref) -> Summary:
        yield Need(self.t.holds(p))
        yield self.t.holds(r, self.t.multiple(k, self.t.tag(p)))

    point_mul_here = point_mul

    def point_mul_base(self, r: Ref, k: Ref) -> Summary:
        yield self.t.holds(r, self.t.multiple(k, term(1)))

    def point_mul_twin(self, r: Ref, p: Ref, k: Ref) -> Summary:
        yield Need((size(p) >= 2) & (size(k) >= 2))
        for i in (0, 1):
            yield from self.point_mul(r[i], p[i], k[i])
        yield kept(p, r, lambda i: i < 2)

    def decode_peer(self, r: Ref, peer: Term, result: Term) -> Summary:
        yield result == number_of(is_accepted(peer))
        yield when(is_accepted(peer), [self.t.holds_finite(r, cleared(peer)), self.t.is_as_decoded(r)])

    def halve(self, r: Ref, p: Ref) -> Summary:
        """A hint names the half of the tag."""
        half = self.t.ghost("half")()
        yield Need(self.t.holds(p, half * 2))
        yield self.t.holds(r, half)

    def ladder_fraction(self, top: Term, bottom: Term, k: Ref, u: Ref) -> Summary:
        yield [(x == y) & is_valid(x) for x, y in zip((top, bottom), ladder(k, u), strict=True)]


@dataclass
class _Exported:
    """An export does nothing but call each of these, so that its theorem is theirs."""

    t: Theory

    def fe_reduce(self, r: Term, data: Ref) -> Summary:
        yield Need(size(data) <= self.t.library.most_bytes)
        yield (r == reduced(big_endian(data))) & is_valid(r)


@dataclass
class _Points:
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
            yield from _Field(self.t).fe_is_zero(p.Z, result)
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


class _PointsInLanes(_Points):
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


EXPORTED = tuple(name for name in vars(_Exported) if not name.startswith("_"))
LINKED = tuple(name for name in vars(_Linked) if not name.startswith("_"))
"""The procedures whose bodies are not followed here."""
