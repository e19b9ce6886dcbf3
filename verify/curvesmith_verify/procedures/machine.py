"""The memory of one path, with the checks on each write."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import combinations

from curvesmith_verify.procedures.effects import Effect, Effects
from curvesmith_verify.procedures.memory import Memory, Path, Place, Source, Thing, is_slice, unknown_source
from curvesmith_verify.procedures.notes import Notes
from curvesmith_verify.procedures.session import Session
from curvesmith_verify.procedures.syntax import Function, Program, Record, Row, Type
from curvesmith_verify.procedures.terms import FALSE, ZERO, Fact, Term, all_of, any_of, term, truth


@dataclass
class Frame:
    function: Function
    notes: Notes
    variables: dict[str, Place | Term | None] = field(default_factory=dict)
    declared: dict[str, int] = field(default_factory=dict)  # how many things there were by then


@dataclass(frozen=True)
class _Fence:
    """Of the things that were there when a loop or a contract began, only these places may change."""

    things: int
    places: Sequence[Place]


def _extent(place: Place) -> list[tuple[Term, Term]]:
    """The range of each index that it fixes."""
    own = [(place.start, place.start + place.length)] * isinstance(place.type, Row)
    return [*((each, each + 1) for each in place.indices), *own]


def _overlap(a: Place, b: Place) -> Fact:
    if a.thing is not b.thing or any(x != y for x, y in zip(a.path, b.path, strict=False)):
        return FALSE
    return all_of((x[0] < y[1]) & (y[0] < x[1]) for x, y in zip(_extent(a), _extent(b), strict=False))


def _lies_in(inner: Place, outer: Place) -> Fact:
    """The leaves that both have."""
    own, other = _extent(inner), _extent(outer)
    if inner.thing is not outer.thing:
        return FALSE
    return all_of((y[0] <= x[0]) & (x[1] <= y[1]) for x, y in zip(own, other, strict=False)) & truth(
        len(own) >= len(other)
    )


class Machine:
    def __init__(self, program: Program, effects: Effects, session: Session, is_in_limbs: bool, lane: Term) -> None:
        self.program, self.effects, self.session = program, effects, session
        self.memory, self.things = Memory(session, is_in_limbs, lane), 0
        self.longest = program.size.high // 4  # of a slice
        self._fences: list[_Fence] = []
        self._records: list[tuple[int, list[Place]]] = []

    def new(self, name: str, kind: Type, source: Source | None = None, length: Term = ZERO) -> Place:
        self.things += 1
        thing = Thing(self.things, source or unknown_source(self.session.name(name)))
        thing.whole = Place(thing, kind, length=term(kind.length) if isinstance(kind, Row) and kind.length else length)
        return thing.whole

    def holding(self, value: Term, kind: Type) -> Place:
        return self.new("", kind, lambda *_: value)

    def assign(self, place: Place, value: Place | Term | None) -> None:
        assert value is not None
        if isinstance(value, Term):
            self.write(place, lambda *_: value)
            return
        if isinstance(place.type, Row):
            self.session.prove(value.length >= place.length, "that there is enough to copy")
        self.write(place, self.memory.source(value))
        for path, lent in self.memory.slices_in(value):
            self.lend(place, path, lent)

    def write(self, place: Place, source: Source) -> None:
        self._require_writable(place)
        self.memory.write(place, source)

    def forget(self, place: Place) -> None:
        self._require_writable(place)
        self.memory.forget(place)

    def lend(self, record: Place, path: Path, value: Place) -> None:
        self.require_inner(record.thing.number)
        if record.indices:
            raise self.session.failure("it keeps a slice in an array")
        self.memory.slices[record.thing, record.path + path] = value

    def require_inner(self, number: int) -> None:
        """A slice stays the same throughout a loop or a contract that it is older than."""
        if any(number <= each.things for each in self._fences):
            raise self.session.failure("it changes a slice that it should keep")

    def require_once(self) -> None:
        """Of what must not happen in a loop that has an invariant, or in a task."""
        if len(self._fences) > 1:
            raise self.session.failure("it takes or clears scratch memory in a loop")

    def live(self, place: Place) -> Place:
        if not place.thing.is_live:
            raise self.session.failure("it uses memory that it no longer has, or never had")
        return place

    def _require_writable(self, place: Place) -> None:
        if not place.thing.is_writable:
            raise self.session.failure("it writes to a table")
        for things, places in self._records:
            places += [place] * (place.thing.number <= things)
        for fence in (each for each in self._fences if place.thing.number <= each.things):
            for path, _, _ in self.memory.leaves(place.type, place.path):
                owners = (x for x in fence.places if any(path == y for y, _, _ in self.memory.leaves(x.type, x.path)))
                is_allowed = any_of(_lies_in(place, each) for each in owners)
                self.session.prove(is_allowed, "that it writes only where it may")

    @contextmanager
    def fenced(self, places: Sequence[Place]) -> Iterator[None]:
        self._fences.append(_Fence(self.things, places))
        self.things += 1
        try:
            yield
        finally:
            self._fences.pop()

    @contextmanager
    def recording(self) -> Iterator[list[Place]]:
        """What is written meanwhile to the things that are there now."""
        self._records.append((self.things, places := list[Place]()))
        try:
            yield places
        finally:
            self._records.pop()

    def affected(self, effects: Iterable[Effect], variables: Mapping[str, object]) -> list[Place]:
        found = ((variables.get(name), path) for name, path in effects)
        return [each for root, path in found if isinstance(root, Place) for each in self._below(root, path)]

    def _below(self, place: Place, path: Path) -> Iterator[Place]:
        """Below a row, a member stands for that member of each element."""
        if not path or self.memory.is_leaf(place.type):
            yield place
        elif isinstance(place.type, Record):
            is_lent = (
                not is_slice(dict(place.type.members)[path[0]])
                or (place.thing, (*place.path, path[0])) in self.memory.slices
            )
            yield from self._below(self.memory.member(place, path[0]), path[1:]) if is_lent else ()
        elif isinstance(place.type, Row):
            yield replace(place, type=_narrowed(place.type, path, self.memory))

    def require_apart(self, place: Place, others: Iterable[Place]) -> None:
        self.session.prove([~_overlap(place, each) for each in others], "that two arguments lie apart")

    def sharing(
        self, function: Function, arguments: Sequence[object], must_know: bool, has_lanes: bool = False
    ) -> tuple[tuple[str, str], ...]:
        """What a call writes lies apart from its other arguments, but that a result may be an input of its type.

        That may be an array only if it has a record for each lane.
        """
        given = [(x, y) for x, y in zip(function.parameters, arguments, strict=True) if isinstance(y, Place)]
        given += [(x, lent) for x, y in given for _, lent in self.memory.slices_in(y)]
        shared, given = [], [(x, self.live(y)) for x, y in given]
        for (x, a), (y, b) in combinations(given, 2):
            if x.is_written or y.is_written:
                is_alike = x.is_result and not y.is_written and (a.path, a.type) == (b.path, b.type)
                if not is_alike or isinstance(a.type, Row):
                    is_same = truth(is_alike and has_lanes) & (a.start == b.start)
                    self.session.prove(is_same | ~_overlap(a, b), "that two arguments lie apart")
                elif must_know and self.session.decide(_overlap(a, b)):
                    shared.append((y.name, x.name))
        return tuple(shared)


def _narrowed(kind: Type, path: Path, memory: Memory) -> Type:
    if not path or memory.is_leaf(kind):
        return kind
    if isinstance(kind, Row):
        return Row(_narrowed(kind.element, path, memory), kind.length)
    assert isinstance(kind, Record)
    return Record(kind.name, ((path[0], _narrowed(dict(kind.members)[path[0]], path[1:], memory)),))
