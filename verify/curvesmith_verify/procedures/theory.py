"""The terms in which theorems are stated: points, scalars and tables.

A point of the subgroup has a *tag*, an integer by which the generator must be multiplied to give it. A tag is not
reduced, so two of one point may differ. The first member of a point tells its tag and its scale, and fixes the others.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any

from curvesmith.ir.scalar_contract import ScalarContract
from curvesmith_verify.linked.functions.lemmas import WITH_EXCEPTIONS
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.procedures import elements
from curvesmith_verify.procedures.elements import ONE, is_valid, is_zero
from curvesmith_verify.procedures.exceptions import LemmasOfExceptions
from curvesmith_verify.procedures.memory import IN_LANES, Indices, Path, Place, Ref, Thing, values
from curvesmith_verify.procedures.session import Claims, Equals, Session, as_fact
from curvesmith_verify.procedures.syntax import Integer, Program, Record, Row, Type
from curvesmith_verify.procedures.terms import (
    FALSE,
    TRUE,
    ZERO,
    Fact,
    Term,
    all_of,
    any_of,
    atom,
    choose,
    chosen,
    fact,
    linear,
    term,
    truth,
)
from curvesmith_verify.smt.exceptions import Relations
from curvesmith_verify.smt.premises import TAU_SPLIT, Premises

_require_none_within = cache(Relations.require_none_within)
_LAYOUTS = ("point", "affine", "entry", "plain")


class Theory:
    def __init__(self, program: Program, library: Library, hints: Mapping[str, int]) -> None:
        self.program, self.library, self.hints = program, library, hints
        self.ghosts: dict[str, Any] = {}
        self.tables: dict[str, Place] = {}
        self._coordinates = coordinates = library.group.coordinates if library.group else ""
        self.is_jacobian, self.has_exceptions = coordinates == "jacobian", coordinates in WITH_EXCEPTIONS
        self.side_by_side = {x: y for x, y in (library.lanes.routines if library.lanes else {}).items() if y.calls > 1}
        # Each of so many calls has a share of the lanes.
        ((self.calls, self.share),) = {(x.calls, x.lanes // x.calls) for x in self.side_by_side.values()} or {(1, 1)}

    def start(self, session: Session) -> None:
        """A path."""
        self.session, self.ghosts, self.tables = session, {}, {}
        self.session.assume(elements.axioms())

    def ghost(self, name: str) -> Callable[..., Term]:
        """A function that a contract holds for, whatever it is. A caller's hint chooses it."""
        return self.ghosts.get(name) or (lambda *operands: atom(f"Ghost_{name}", *map(term, operands)))

    @property
    def zero(self) -> Term:
        return elements.zero()

    @cached_property
    def lemmas(self) -> LemmasOfExceptions:
        assert self.library.group
        return LemmasOfExceptions(self.library.group)

    @cached_property
    def premises(self) -> Premises:
        assert isinstance(self.library.premises, Premises)
        return self.library.premises

    @cached_property
    def eigenvalues(self) -> list[int]:
        """Of the images, as products that are not reduced."""
        found = [1]
        for name, source in self.premises.images:
            found.append(found[source] * self.premises.eigenvalues[name])
        return found

    def table(self, name: str) -> Place:
        def leaf(kind: Type, value: Any, path: Path, indices: Indices) -> Term:
            if isinstance(kind, Row):
                return chosen(indices[0], range(len(value)), lambda i: leaf(kind.element, value[i], path, indices[1:]))
            if isinstance(kind, Record):
                position = [name for name, _ in kind.members].index(path[0])
                return leaf(kind.members[position][1], value[position], path[1:], indices)
            return term(value)

        def source(path: Path, indices: Indices, kind: Type) -> Term:
            if isinstance(kind, Integer):
                return leaf(table.type, table.value, path, indices)
            return atom("_".join(("Table", name, *path)), *indices)

        table = self.program.tables[name]
        if name not in self.tables:
            length = term(table.type.length or 0) if isinstance(table.type, Row) else ZERO
            self.tables[name] = Place(Thing(0, source, is_writable=False), table.type, length=length)
        return self.tables[name]

    def vanishes(self, tag: Term) -> Fact:
        """Whether the order divides it. That stays so if it is multiplied by what the order does not divide."""
        order = self.premises.stated.order
        parts = [(x, c) for x, c in tag.parts if c % order]
        if not parts:
            least = truth(tag.constant % order == 0)
        else:
            scale = pow(parts[0][1], -1, order)
            least = fact("Vanishes", linear([(x, c * scale % order) for x, c in parts], tag.constant * scale % order))
        if (found := fact("Vanishes", tag)) is not least:
            found.facts = [found.iff(least)]
        else:
            found.facts = [(tag == 0).implies(found)]
        return found

    def subtracts(self, a: Term, b: Term) -> None:
        """A lemma: the order divides the difference of two of its multiples."""
        self.session.assume((self.vanishes(a) & self.vanishes(b)).implies(self.vanishes(a - b)))

    def _layout(self, point: Ref) -> str:
        """Where entries are affine, the two are one."""
        assert isinstance(point.at.type, Record)
        name = point.at.type.name.removesuffix(f"{IN_LANES}{self.calls}")
        return "affine" if name == "entry" and self._has_affine_entries else name

    @cached_property
    def _has_affine_entries(self) -> bool:
        assert self.library.group
        layouts = self.library.group.layouts
        return layouts.get("affine") in (None, layouts["entry"])

    def tag(self, point: Ref) -> Term:
        return self.session.simplest(atom("Tag", _first(point)))

    def scale(self, point: Ref) -> Term:
        return atom("Scale", _first(point))

    def frame(self, point: Ref) -> Term:
        """Of one that is not the identity. Jacobian members may be those of an isomorphic curve."""
        if not self.is_jacobian:
            return ONE
        return term(self.scale(point) - point.Z if self._layout(point) == "point" else self.scale(point))

    def is_finite(self, point: Ref) -> Fact:
        return ~self.vanishes(self.tag(point))

    def has_members(self, point: Ref, tag: Term, may_be_partial: Fact = FALSE) -> Iterator[Claims]:
        """But for a Z that tells the identity. In Jacobian coordinates they are those of an entry too."""
        kind, first = point.at.type, _first(point)
        assert isinstance(kind, Record)
        layout = self._layout(point)
        yield atom("Layout", first) == _LAYOUTS.index("point" if self.is_jacobian and layout == "affine" else layout)
        yield Equals(atom("Tag", first), tag)
        yield is_valid(first) & ~is_zero(self.scale(point))
        for i, (name, _) in enumerate(kind.members[1:]):
            if (layout, name) != ("point", "Z") or not self.has_exceptions:
                is_right = (getattr(point, name) == atom(f"Member{i}", first)) & is_valid(getattr(point, name))
                yield may_be_partial | is_right if (layout, name) == ("point", "T") else is_right

    def holds(
        self, point: Ref, tag: Term | int | None = None, frame: Term = ONE, may_be_partial: Fact = FALSE
    ) -> Iterator[Claims]:
        """That it is a point of its layout, by default with any tag. A partial one has no T."""
        tag = self.tag(point) if tag is None else term(tag)
        layout, vanishes = self._layout(point), self.vanishes(tag)
        yield from self.has_members(point, tag, may_be_partial)
        self.session.mention(vanishes)
        if layout == "point" and self.has_exceptions:
            yield (
                is_valid(point.Z) & is_zero(point.Z).iff(vanishes) & (vanishes | (self.scale(point) - frame == point.Z))
            )
        elif layout == "point":
            yield is_zero(point.Z).iff(vanishes & truth(self._coordinates == "projective"))
        elif self.has_exceptions or layout == "plain":
            yield ~vanishes & (self.scale(point) == frame)

    def holds_finite(self, point: Ref, tag: Term | int | None = None, frame: Term = ONE) -> Iterator[Claims]:
        yield from self.holds(point, tag, frame)
        yield ~self.vanishes(self.tag(point) if tag is None else term(tag))

    def abscissa(self, tag: Term) -> Term:
        """The x of a point other than the identity, on the spec's curve."""
        return atom("Abscissa", tag)

    @cached_property
    def splits(self) -> dict[str, ScalarContract]:
        return {each.split.name: each for each in self.library.contracts if isinstance(each, ScalarContract)}

    def halvings(self, split: str) -> int:
        """Its sub-scalars are those of k times 2 to this power."""
        first, order = self.splits[split].eigenvalues[0], self.premises.stated.order
        return next(each for each in range(2 * order.bit_length()) if (first << each) % order == 1)

    def multiple(self, k: Ref, tag: Term) -> Term:
        """A tag of [k] times a point. A hint may choose the split whose integer stands for k."""
        whole = big_endian(k)
        if not (split := self.ghosts.get("split")):
            return whole * tag
        return split_value(split, whole) * self.halved(tag, self.halvings(split))

    def halved(self, tag: Term, count: int) -> Term:
        return atom(f"Halved{count}", tag) if count else tag

    def is_chosen(self, point: Ref) -> Iterator[Fact]:
        """The order is odd, so a point has a tag that any power of 2 divides. The identity has 0."""
        tag = self.tag(point)
        yield self.vanishes(tag).implies(tag == 0)
        for count in sorted({self.halvings(each) for each in self.splits} - {0}):
            yield tag == self.halved(tag, count) * (1 << count)

    def are_subscalars(self, split: str, whole: Term, parts: Sequence[Term]) -> Iterator[Claims]:
        is_tau = split == TAU_SPLIT
        yield (parts[0] - parts[1] * self.premises.tau if is_tau else self.combined(parts)) == split_value(split, whole)
        yield [x.within(-bound, bound) for x, bound in zip(parts, self.splits[split].bounds, strict=True)]

    def rows(self, split: str, whole: Term) -> list[Term]:
        """What the split and its recoding make of a scalar. They spell its sub-scalars, as the contract reads them."""
        contract = self.splits[split]
        assert contract.recode
        rows = [atom(f"Row{i}_{split}", whole, bounds=(0, x.max)) for i, (_, x) in enumerate(contract.recode.stores)]
        if any(each.value.degree > 1 for each in contract.readings):
            raise self.session.failure("its digits are not read as a sum")
        parts = [
            sum((rows[x[0]] * c if x else term(c) for x, c in each.value.terms), ZERO) for each in contract.readings
        ]
        signs = (ZERO if each.negated_by is None else rows[each.negated_by] for each in contract.readings)
        parts = [*map(negated, signs, parts)]
        rows[0].facts = [as_fact(self.are_subscalars(split, whole, parts))]
        return rows

    def is_no_relation(self, vector: Sequence[Term], radii: Sequence[int], tag: Term) -> None:
        """A lemma: a short vector other than 0 takes no finite point to the identity."""
        _require_none_within(
            Relations(self.premises.stated.order, self.premises.image_eigenvalues, self.library.basis), tuple(radii)
        )
        is_short = all_of(x.within(-r, r) for x, r in zip(vector, radii, strict=True)) & any_of(x != 0 for x in vector)
        self.session.assume((is_short & ~self.vanishes(tag)).implies(~self.vanishes(self.combined(vector) * tag)))

    def have_slope(self, p: Ref, q: Ref | None = None) -> None:
        """A lemma on affine Weierstrass points: the chord or the tangent is not vertical, unless they are opposite."""
        assert self.is_jacobian
        if q is None:
            self.session.assume(as_fact(self.holds(p)).implies(~is_zero(elements.twice(p.y))))
            return
        differ = ~self.vanishes(self.tag(p) + self.tag(q)) & ~self.vanishes(self.tag(p) - self.tag(q))
        self.session.assume(as_fact([self.holds(p), self.holds(q), differ]).implies(~is_zero(elements.gap(q.x, p.x))))

    def is_as_decoded(self, peer: Ref) -> Fact:
        is_affine = (
            self.is_jacobian and self.premises.stated.cofactor == 1 and self.lemmas.has_z_of_one("point_from_xy")
        )
        return term(peer.Z) == ONE if is_affine else TRUE

    def spell(self, *wholes: Term) -> None:
        self.session.assume(each == spelt(each) for each in wholes)

    def combined(self, subscalars: Sequence[Term]) -> Term:
        return sum((x * y for x, y in zip(subscalars, self.eigenvalues, strict=True)), ZERO)


def _first(point: Ref) -> Term:
    assert isinstance(point.at.type, Record)
    return term(getattr(point, point.at.type.members[0][0]))


def integer(parts: Sequence[Term], bits: int) -> Term:
    """The lowest part is first."""
    return sum((each * (1 << bits * i) for i, each in enumerate(parts)), ZERO)


def whole_of(parts: Sequence[Term], bits: int, is_signed: bool = False) -> Term:
    """An atom for the integer, which keeps long coefficients from Z3 until a hint spells it."""
    return atom(f"{'Signed' if is_signed else 'Whole'}_{bits}_{len(parts)}", *parts)


def spelt(whole: Term) -> Term:
    kind, bits, _ = whole.op.split("_")
    parts, size = [each for each in whole.operands if isinstance(each, Term)], int(bits)
    sign = parts[-1] // (1 << size - 1) if kind == "Signed" else ZERO
    return integer(parts, size) - sign * (1 << size * len(parts))


def signed(words: Ref) -> Term:
    """In two's complement."""
    assert isinstance(words.at.type, Row) and isinstance(words.at.type.element, Integer)
    return whole_of(values(words), words.at.type.element.high.bit_length(), is_signed=True)


def big_endian(data: Ref) -> Term:
    return whole_of(values(data)[::-1], 8)


def split_value(split: str, whole: Term) -> Term:
    """The sum of the sub-scalars that this routine gives, each times its eigenvalue."""
    return atom(f"Split_{split}", whole)


def negated(flag: Term, x: Term) -> Term:
    return choose(flag != 0, -x, x)


def odd_multiple(index: Term, tag: Term, entries: int) -> Term:
    """Of a table of 1, 3, 5, ... times a point."""
    return (
        (index * 2 + 1) * tag if tag.value is not None else chosen(index, range(entries), lambda i: tag * (2 * i + 1))
    )


def in_tables(tags: Sequence[Term], entries: int, slot: Term) -> Term:
    """Of such tables, one after the other."""
    return chosen(slot // entries, range(len(tags)), lambda i: odd_multiple(slot % entries, tags[i], entries))
