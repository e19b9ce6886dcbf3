"""Memory as functions of indices. A field element is one integer, of which `elements.py` says more."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from curvesmith_verify.procedures.elements import zero
from curvesmith_verify.procedures.session import Claims, Each, Session
from curvesmith_verify.procedures.syntax import Integer, Record, Row, Type
from curvesmith_verify.procedures.terms import FALSE, TRUE, ZERO, Fact, Term, all_of, atom, choose, term

Path = tuple[str, ...]
Indices = tuple[Term, ...]
Source = Callable[[Path, Indices, Type], Term]
"""The value of a leaf, by its members' names and its indices."""

ELEMENTS = ("fe", "base")
IN_LANES = "_x"  # and their number, after the name of a type


@dataclass(eq=False)
class Thing:
    """A variable, a table, or a part of the scratch memory. Those that are made later have larger numbers."""

    number: int
    initial: Source
    is_writable: bool = True
    whole: "Place | None" = None
    is_live: bool = True
    is_given: bool = False  # by the caller of the procedure that is being proved


@dataclass(eq=False, slots=True)
class Place:
    thing: Thing
    type: Type
    path: Path = ()
    indices: Indices = ()
    start: Term = ZERO  # of a row, with the next
    length: Term = ZERO

    def inner(self, kind: Type, path: Path, indices: Indices) -> "Place":
        length = kind.length if isinstance(kind, Row) else 0
        return Place(self.thing, kind, path, indices, ZERO, term(length or 0))

    def view(self, start: Term, length: Term) -> "Place":
        return replace(self, start=self.start + start, length=length)

    def contains(self, indices: Indices) -> Fact:
        """Of a leaf that has its path."""
        same = [x == y for x, y in zip(indices, self.indices, strict=False)]
        if isinstance(self.type, Row):
            index = indices[len(self.indices)]
            same += [index >= self.start, index < self.start + self.length]
        return all_of(same)

    def relative(self, indices: Indices) -> Indices:
        own = indices[len(self.indices) :]
        return (own[0] - self.start, *own[1:]) if isinstance(self.type, Row) else own

    def absolute(self, indices: Indices) -> Indices:
        own = (indices[0] + self.start, *indices[1:]) if isinstance(self.type, Row) else indices
        return (*self.indices, *own)


@dataclass(eq=False)
class _Layer:
    """What was written over the layer below."""

    where: Callable[[Indices], Fact]
    value: Callable[[Indices], Term]
    below: "_Layer | None"


@dataclass
class Memory:
    session: Session
    is_in_limbs: bool = False  # whether elements are seen as their words
    lane: Term = ZERO  # in which an element in lanes is seen
    layers: dict[tuple[Thing, Path], _Layer] = field(default_factory=dict)
    slices: dict[tuple[Thing, Path], Place] = field(default_factory=dict)  # that are members
    epochs: dict[Thing, str] = field(default_factory=dict)  # one ends when all of a thing is forgotten

    def snapshot(self) -> "Memory":
        own = self.layers.copy(), self.slices.copy(), self.epochs.copy()
        return Memory(self.session, self.is_in_limbs, self.lane, *own)

    def array(self, place: Place) -> Hashable:
        """What is known of it in an earlier epoch is of no more use."""
        return place.thing, place.path, len(place.indices), self.epochs.get(place.thing)

    def is_leaf(self, kind: Type) -> bool:
        is_element = isinstance(kind, Record) and kind.name in ELEMENTS and not self.is_in_limbs
        return isinstance(kind, Integer) or is_element or _is_in_lanes(kind)

    def leaves(
        self, kind: Type, path: Path = (), lengths: Sequence[int] = ()
    ) -> Iterator[tuple[Path, Type, Sequence[int]]]:
        """With the lengths of the arrays on the way. A slice that is a member has none of its own."""
        if self.is_leaf(kind):
            yield path, kind, lengths
        elif isinstance(kind, Row):
            yield from self.leaves(kind.element, path, (*lengths, kind.length or 0))
        elif isinstance(kind, Record):
            for name, member in (each for each in kind.members if not is_slice(each[1])):
                yield from self.leaves(member, (*path, name), lengths)

    def member(self, place: Place, name: str) -> Place:
        assert isinstance(place.type, Record)
        kind, path = dict(place.type.members)[name], (*place.path, name)
        return self.slices[place.thing, path] if is_slice(kind) else place.inner(kind, path, place.indices)

    def element(self, place: Place, index: Term) -> Place:
        assert isinstance(place.type, Row)
        self.session.look_at(self.array(place), place.start + index)
        return place.inner(place.type.element, place.path, (*place.indices, place.start + index))

    def read(self, place: Place) -> Term:
        return self._leaf(place.thing, place.path, place.indices, place.type)

    def _leaf(self, thing: Thing, path: Path, indices: Indices, kind: Type) -> Term:
        layer, options = self.layers.get((thing, path)), []
        while layer and (where := layer.where(indices)) is not TRUE:
            options += [(where, layer.value(indices))] if where is not FALSE else []
            layer = layer.below
        found = layer.value(indices) if layer else thing.initial(path, indices, kind)
        for where, value in reversed(options):
            found = choose(where, value, found)
        return found

    def source(self, place: Place) -> Source:
        """What is there now."""
        then = self.snapshot()

        def leaf(path: Path, indices: Indices, kind: Type) -> Term:
            if isinstance(place.type, Row):
                then.element(place, indices[0])
            return then._leaf(place.thing, place.path + path, place.absolute(indices), kind)

        return leaf

    def write(self, place: Place, source: Source) -> None:
        for path, kind, _ in self.leaves(place.type):

            def value(indices: Indices, path: Path = path, kind: Type = kind) -> Term:
                return source(path, place.relative(indices), kind)

            key = place.thing, place.path + path
            self.layers[key] = _Layer(place.contains, value, self.layers.get(key))

    def forget(self, place: Place) -> None:
        anything, whole = unknown_source(name := self.session.name("any")), place.thing.whole
        if whole and place.type == whole.type and place.start is whole.start and place.length is whole.length:
            self.epochs[place.thing] = name
        self.write(place, lambda path, indices, kind: anything(path, place.absolute(indices), kind))

    def reached(self, place: Place) -> list[Place]:
        return [place, *(each for _, each in self.slices_in(place))]

    def slices_in(self, place: Place) -> list[tuple[Path, Place]]:
        own = ((path, x) for (thing, path), x in self.slices.items() if thing is place.thing)
        return [(path[len(place.path) :], x) for path, x in own if path[: len(place.path)] == place.path]


def is_slice(kind: Type) -> bool:
    return isinstance(kind, Row) and kind.length is None


def _is_in_lanes(kind: Type) -> bool:
    """Of an element."""
    return isinstance(kind, Record) and kind.name.startswith(f"fe{IN_LANES}")


def lane_of(memory: Memory) -> Term:
    return memory.lane


def unknown_source(name: str) -> Source:
    def leaf(path: Path, indices: Indices, kind: Type) -> Term:
        bounds = (kind.low, kind.high) if isinstance(kind, Integer) else (None, None)
        return atom("_".join((name, *path, str(len(indices)))), *indices, bounds=bounds)

    return leaf


class Ref:
    """A place as it was at one time, for a statement or a hint. A member or an element that is a leaf is its value."""

    def __init__(self, place: Place, memory: Memory) -> None:
        self.at, self.memory = place, memory

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = found = seen(self.memory.member(self.at, name), self.memory)
        return found

    def __getitem__(self, index: Term | int | slice) -> Any:
        if isinstance(index, slice):
            start = term(0 if index.start is None else index.start)
            return Ref(self.at.view(start, (self.at.length if index.stop is None else index.stop) - start), self.memory)
        return seen(self.memory.element(self.at, term(index)), self.memory)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(self.at.length))


def seen(place: Place, memory: Memory) -> Any:
    if not memory.is_leaf(place.type):
        return Ref(place, memory)
    found = memory.read(place)
    return atom("InLane", found, memory.lane) if _is_in_lanes(place.type) and found is not zero() else found


def size(row: Ref) -> Term:
    return row.at.length


def each(row: Ref, low: Term | int, high: Term | int, claims: Callable[[Term], Claims], period: int = 1) -> Each:
    return Each(row.memory.array(row.at), row.at.start, term(low), term(high), claims, period)


def values(x: Ref | Term) -> list[Term]:
    """Of all its leaves."""
    if isinstance(x, Term):
        return [x]
    if isinstance(kind := x.at.type, Record):
        return [leaf for name, member in kind.members if not is_slice(member) for leaf in values(getattr(x, name))]
    return [leaf for part in x for leaf in values(part)]


def same(a: Ref | Term, b: Ref | Term) -> Fact:
    return all_of(x == y for x, y in zip(values(a), values(b), strict=True))


def kept(before: Ref, now: Ref, changes: Callable[[Term], Fact]) -> Each:
    """The elements of a row, but for those at which it may have changed."""
    return each(now, 0, size(now), lambda k: changes(k) | same(before[k], now[k]))
