"""What the routines and the runtime do, and the procedures that are proved as they are linked.

A summary gets a function's results and inputs, and then what it returns. Of a slice that is changed, it gets the new
state and the old. It yields what it needs, and then what holds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from curvesmith.ir.scalar_contract import ScalarContract
from curvesmith_verify.procedures.elements import ONE, encoded, is_valid, is_zero
from curvesmith_verify.procedures.formula_summaries import (
    FieldSummaries,
    Need,
    PointSummaries,
    PointSummariesInLanes,
    Summary,
)
from curvesmith_verify.procedures.identities import are_scaled
from curvesmith_verify.procedures.ladders import ladder, reduced
from curvesmith_verify.procedures.memory import Ref, kept, same, size, values
from curvesmith_verify.procedures.session import when
from curvesmith_verify.procedures.sums import trailing_zeros
from curvesmith_verify.procedures.syntax import Function, Integer
from curvesmith_verify.procedures.terms import (
    TRUE,
    Fact,
    Term,
    any_of,
    atom,
    choose,
    fact,
    number_of,
    term,
    truth,
)
from curvesmith_verify.procedures.theory import Theory, big_endian, signed, whole_of


def is_accepted(peer: Term) -> Fact:
    """Whether these bytes are a point of the curve whose multiple by the cofactor is not the identity."""
    return fact("IsAccepted", peer)


def cleared(peer: Term) -> Term:
    """The tag of that multiple."""
    return atom("Cleared", peer)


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
            return getattr(FieldSummaries(t), name, None)
        if not group or name not in group.formulas:
            return None
        points = (PointSummariesInLanes if is_in_lanes else PointSummaries)(t, name)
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
        if named := t.ghosts.pop("sum", None):  # A hint may name another tag of the same point.
            yield Need(t.vanishes(t.tag(p) + t.tag(q) - named()))
            yield t.holds(r, named(), frame)
            return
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

    def scale_scalars(self, va: Ref, vb: Ref, v: Ref, a: Ref, b: Ref, result: Term) -> Summary:
        yield (result != 0).implies(are_scaled(*map(big_endian, (va, vb, v, a, b))))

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


EXPORTED = tuple(name for name in vars(_Exported) if not name.startswith("_"))
LINKED = tuple(name for name in vars(_Linked) if not name.startswith("_"))
"""The procedures whose bodies are not followed here."""
