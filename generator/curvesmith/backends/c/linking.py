"""Gives each function, table, type and constant of a module a file, and a name there."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count

from curvesmith.backends.needs import needs_of, needs_of_signature, needs_of_type
from curvesmith.language.constants import Constant, named_in
from curvesmith.language.module import Item, Module, key_of
from curvesmith.language.outer import OUTER_HEADER
from curvesmith.language.tree import Function, LanguageError, RunTasks, Table
from curvesmith.language.types import Record
from curvesmith.language.vocabulary import Unit

HEADER = ""
"""In place of a unit's name: the header that all units share."""

FRAME_CONSTANTS = ("WORD_BITS", "DEGREE", "LIMBS", "STORED_BITS", "SCRATCH_ALIGNMENT")
"""The headers of the routines and of the runtime define these."""


class Linking:
    def __init__(self, module: Module) -> None:
        self.module, self.prefix = module, module.prefix
        self.units: dict[str, Unit] = {}
        self.contents: dict[str, dict[object, Item]] = defaultdict(dict)  # of each file, each after what it needs
        self.linked: list[Function | Table] = []  # those that other units can see, apart from the exports
        self._functions = module.functions()
        self.called = [each for each in self._functions if each.body is None]
        self.tasks = {x.task for each in self._functions for x in each.statements() if isinstance(x, RunTasks)}
        self._place_data(self._place_functions())
        common = self._named([*self.linked, *self.contents[HEADER].values()], {})
        self._names = {file: self._named(self.contents[file].values(), common) for file in (HEADER, *self.units)}

    def name_of(self, item: Item, file: str) -> str:
        return self._names[file].get(key_of(item)) or self._own_name(item)

    def taken_names(self, file: str) -> set[str]:
        return {*self._names[file].values(), *self._common_names}

    @cached_property
    def _common_names(self) -> set[str]:
        records = (x for each in self.called for x in needs_of_signature(each))
        return {self._own_name(each) for each in (*self.called, *records)}

    def includes(self, file: str) -> list[str]:
        """The runtime's headers that a unit needs, besides those that every one has."""
        functions = [each for each in self.contents[file].values() if isinstance(each, Function)]
        headers = {x.declaration.runtime_header for each in functions for x in each.callees}
        headers |= {x.runtime_header for each in functions for x in self._needs[each] if isinstance(x, Record)}
        if any(each.is_wiped or "parallel" in headers for each in functions):
            headers.add("wipe")
        return sorted(headers - {"", "internal", "runtime", "declassify", "lanes", OUTER_HEADER})

    def units_used_by(self, file: str) -> set[str]:
        functions = [each for each in self.contents[file].values() if isinstance(each, Function)]
        used = (x for each in functions for x in (*each.callees, *each.expressions) if isinstance(x, Function | Table))
        return {each.unit.name for each in used if each.unit}

    def _own_name(self, item: Item) -> str:
        if isinstance(item, Function) and item.declaration.export:
            return f"{item.name}_body" if item.is_wiped else self.module.symbol(item)
        return self.module.symbol(item) if isinstance(item, Function | Record) and item.outer else item.name

    def _place_functions(self) -> dict[Function, list[str]]:
        """A helper goes with its callers: into the header if it has several and is only arithmetic, else to each."""
        is_light: dict[Function, bool] = {}
        for each in self._functions:
            is_helper = (
                each.body is not None and not each.unit and not any(isinstance(x, Table) for x in each.expressions)
            )
            is_light[each] = each.declaration.runtime_header == "runtime" or (
                is_helper and all(is_light[x] for x in each.callees)
            )
        users: dict[Function, dict[str, None]] = {each: {} for each in self._functions}
        files: dict[Function, list[str]] = {}
        for each in (x for x in reversed(self._functions) if x.body is not None):
            is_kept = any(each is x for x in self.module.kept)
            if each.unit:
                files[each] = [self._unit(each.unit)]
                # The proofs find one with a frame of its own by its symbol.
                is_needed = is_kept or each.declaration.keeps_frame or {*users[each]} - {each.unit.name}
                if is_needed and not each.declaration.export:
                    self.linked.insert(0, each)
            else:
                is_common = is_kept or len(users[each]) > 1
                files[each] = [HEADER] if is_common and is_light[each] else [*users[each]]
            for callee in each.callees:
                if callee.is_wiped:
                    raise LanguageError(f"{each.name} calls {callee.name}, whose wipe is for the outermost call")
                users[callee] |= dict.fromkeys(files[each])
        return {each: files[each] for each in self._functions if each in files}

    def _unit(self, unit: Unit) -> str:
        return self.units.setdefault(unit.name, unit).name

    def _place_data(self, files: dict[Function, list[str]]) -> None:
        self._needs = needs = {each: [*{id(x): x for x in needs_of(each)}.values()] for each in files}
        users: dict[int, set[str]] = defaultdict(set)
        for function, items in needs.items():
            for item in items:
                users[id(item)].update(files[function])
        tables = (x for x in (*self.module.kept, *(y for each in needs.values() for y in each)) if isinstance(x, Table))
        self.linked += dict.fromkeys(each for each in tables if each.unit)
        self._add(HEADER, (each for each in self.module.kept if isinstance(each, Constant)))
        for each in self.linked:
            self._add(HEADER, needs_of_type(each.type) if isinstance(each, Table) else needs_of_signature(each))
        for function, items in needs.items():
            for item in (x for x in items if not isinstance(x, Table)):
                if HEADER in files[function] or len(users[id(item)]) > 1 or item.is_public:
                    self._add(HEADER, needs_of_type(item) if isinstance(item, Record) else named_in(item))
        for function, items in needs.items():
            for file in files[function]:
                self._add(file, [*(x for x in items if not (isinstance(x, Table) and x.unit)), function])
        for each in self.linked:
            if isinstance(each, Table) and each.unit:
                self._add(self._unit(each.unit), [each])

    def _add(self, file: str, items: Iterable[Item]) -> None:
        for item in items:
            is_framed = item.runtime_header if isinstance(item, Record) else item.name in FRAME_CONSTANTS
            if not is_framed and key_of(item) not in self.contents[HEADER]:
                self.contents[file].setdefault(key_of(item), item)

    def _named(self, items: Iterable[Item], outer: Mapping[object, str]) -> dict[object, str]:
        """Two instances of one procedure, for different types or plans, are told apart by a number."""
        names, taken = dict(outer), {*outer.values()}
        for item in items:
            if key_of(item) not in names:
                stem = self._own_name(item)
                options = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
                names[key_of(item)] = name = next(each for each in options if each not in taken)
                taken.add(name)
        return names
