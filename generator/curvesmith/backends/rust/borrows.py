"""Where Rust's rule of one mutable borrow is stricter than the language of procedures."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from curvesmith.backends.flow import Uses
from curvesmith.language.places import roots_of
from curvesmith.language.tree import (
    Expression,
    Function,
    Index,
    MemberOf,
    Operation,
    Property,
    Table,
    Variable,
    View,
    operands_of,
)
from curvesmith.language.types import Integer

_Path = tuple[Variable | Table | str | None, ...]  # a root, and members. None is an index, and ends it.

uses_of = lru_cache(maxsize=8)(Uses)


def is_inlined(function: Function, local: Expression) -> bool:
    """Whether it is a slice of something that changes. That is kept as its start, and borrowed anew at each use."""
    if not isinstance(local, Variable) or not isinstance(local.origin, View):
        return False
    return any(uses_of(function).writes[each] for each in roots_of(local))


def unwound(function: Function, items: Expression) -> tuple[Expression, list[Expression]]:
    """What a slice is cut from, and the starts of the cuts. An inlined slice stands for its start."""
    starts: list[Expression] = []
    while True:
        if isinstance(items, View):
            starts, items = [items.start, *starts], items.base
        elif isinstance(items, Variable) and is_inlined(function, items):
            assert items.origin
            starts, items = [items, *starts], unwound(function, items.origin)[0]
        else:
            return items, starts


class Conflicts:
    """Of the places that one call borrows mutably."""

    def __init__(self, function: Function, changed: Sequence[Expression]) -> None:
        self._function = function
        self._changed = [(each, path) for each in changed for path in self._paths(each)]

    def meets(self, place: Expression) -> bool:
        return any(self._met(place))

    def first_met(self, place: Expression) -> Expression:
        return next(self._met(place))

    def integers_in(self, value: Expression) -> Iterator[Expression]:
        if (isinstance(value, Property) and self.meets(value.base)) or (
            isinstance(value, MemberOf | Index) and isinstance(value.type, Integer) and self.meets(value)
        ):
            yield value
        else:
            yield from (each for operand in operands_of(value) for each in self.integers_in(operand))

    def _met(self, place: Expression) -> Iterator[Expression]:
        for changed, path in self._changed:
            for own in self._paths(place):
                if all(x == y for x, y in zip(path, own, strict=False) if x and y):
                    yield changed

    def _paths(self, place: Expression) -> list[_Path]:
        match unwound(self._function, place)[0]:
            case Variable() | Table() as root:
                return [(root,)]
            case MemberOf(base, name):
                return [each if each[-1] is None else (*each, name) for each in self._paths(base)]
            case Index(base):
                return [each if each[-1] is None else (*each, None) for each in self._paths(base)]
            case Operation("choose", (_, *arms)):
                return [each for arm in arms for each in self._paths(arm)]
        return []
