"""Gives each function, table, type and constant a file and a name, in a language whose files share one namespace."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import count

from curvesmith.backends.needs import needs_of, needs_of_signature, needs_of_type
from curvesmith.language.constants import Constant, named_in
from curvesmith.language.module import Item, Module, key_of, reached_from
from curvesmith.language.tree import Function, RunTasks, Table
from curvesmith.language.types import Array, Record, Type
from curvesmith.language.vocabulary import Unit

TYPES = Unit("types", "The types, and the constants that are public or that several files use.")
HELPERS = Unit("helpers", "The small functions and tables that several files use.")
OUTER = "g1"
"""The name under which G2's module imports the exports of G1's."""
_MADE_OF_ELEMENTS = ("", "internal", "lanes")  # Records of any other header are the runtime's.


def is_public(item: Item) -> bool:
    if isinstance(item, Function):
        return item.declaration.export is not None
    return not isinstance(item, Table) and item.is_public


def as_shown(function: Function, kind: Type) -> Type:
    """The heading of an export names no constant that is not public."""
    is_hidden = isinstance(kind, Array) and not all(each.is_public for each in named_in(kind.length))
    return (
        Array(kind.element, int(kind.length)) if is_hidden and isinstance(kind, Array) and is_public(function) else kind
    )


class Placement:
    """Only what the exports reach is placed."""

    def __init__(self, module: Module, spell: Callable[[Item], str], reserved: Collection[str]) -> None:
        self.module, self._spell = module, spell
        self.functions = reached_from(module.exports)
        self.tasks = {x.task for each in self.functions for x in each.statements() if isinstance(x, RunTasks)}
        self.contents: dict[Unit, list[Item]] = defaultdict(list)
        self._names: dict[object, str] = {}
        self.taken = {*reserved, *(spell(each) for each in self.functions if each.body is None)}
        self.taken |= {OUTER} if module.outer else set()
        homes = self._homes()
        # What applications see has the first choice of names.
        for item, _ in sorted(homes.values(), key=lambda each: not is_public(each[0])):
            stem = spell(item)
            options = (f"{stem}{number}" if number > 1 else stem for number in count(1))
            self._names[key_of(item)] = name = next(each for each in options if each not in self.taken)
            self.taken.add(name)
        for item, unit in homes.values():
            self.contents[unit].append(item)

    def name_of(self, item: Item) -> str:
        return self._names.get(key_of(item)) or self._spell(item)

    def _homes(self) -> dict[object, tuple[Item, Unit]]:
        """Whatever has no unit of its own goes with its users, if those are all in one."""
        users: dict[object, set[Unit]] = defaultdict(set)
        units: dict[Function, Unit] = {}

        def home(item: Item, common: Unit) -> Unit:
            return next(iter(own)) if len(own := users[key_of(item)]) == 1 else common

        for function in reversed(self.functions):
            units[function] = unit = function.unit or home(function, HELPERS)
            for each in (*function.callees, *needs_of(function)):
                users[key_of(each)].add(unit if function.body is not None else TYPES)
                for length in needs_of_type(each) if isinstance(each, Record) else ():
                    users[key_of(length)].add(TYPES)
            for each in needs_of_signature(function) if function.declaration.export else ():
                users[key_of(each)].add(TYPES)
        published = [x for each in self.module.public if not isinstance(each, Function) for x in _with_needs(each)]
        needs = (x for each in self.functions for x in (needs_of(each) if each.body else needs_of_signature(each)))
        homes: dict[object, tuple[Item, Unit]] = {}
        for item in (*published, *needs):
            if isinstance(item, Table):
                homes[item] = item, item.unit or home(item, HELPERS)
            elif isinstance(item, Constant):
                homes.setdefault(key_of(item), (item, TYPES if item.is_public else home(item, TYPES)))
            elif item.runtime_header in _MADE_OF_ELEMENTS:
                homes[item] = item, TYPES
        return homes | {each: (each, units[each]) for each in self.functions if each.body is not None}


def _with_needs(item: Table | Constant | Record) -> Iterable[Table | Constant | Record]:
    if isinstance(item, Table):
        return (*needs_of_type(item.type), item)
    return needs_of_type(item) if isinstance(item, Record) else named_in(item)
