"""The constants, types and tables that a type or a function refers to."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from curvesmith.language.constants import Constant, named_in
from curvesmith.language.tree import Function, Literal, MemberOf, Table, Take, Variable
from curvesmith.language.types import Array, Integer, Record, Type


def needs_of_type(kind: Type) -> Sequence[Constant | Record]:
    """Each after what it needs itself."""
    if isinstance(kind, Record):
        return _needs_of_record(kind)
    if isinstance(kind, Integer):
        return ()
    return [*needs_of_type(kind.element), *(named_in(kind.length) if isinstance(kind, Array) else ())]


@lru_cache(maxsize=256)
def _needs_of_record(record: Record) -> list[Constant | Record]:
    return [*{id(x): x for each in record.members for x in needs_of_type(each.type)}.values(), record]


def needs_of_signature(function: Function) -> Iterator[Constant | Record]:
    return (each for variable in (*function.results, *function.parameters) for each in needs_of_type(variable.type))


def needs_of(function: Function) -> Iterator[Constant | Record | Table]:
    yield from needs_of_signature(function)
    for part in {id(each): each for each in function.expressions}.values():
        if isinstance(part, Literal):
            yield from named_in(part.value)
        elif isinstance(part, Variable | Table | Take):
            yield from needs_of_type(part.type)
            if isinstance(part, Table):
                yield part
        elif isinstance(part, MemberOf) and isinstance(part.type, Array):
            yield from named_in(part.type.length)
