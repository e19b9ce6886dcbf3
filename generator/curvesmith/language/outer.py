"""Lets the procedures of one module call the exports of another, as an application would."""

from dataclasses import replace

from curvesmith.language.module import Module
from curvesmith.language.tree import Function, Variable
from curvesmith.language.types import Array, Record, Slice, Type
from curvesmith.language.vocabulary import Declaration

OUTER_HEADER = "outer"
"""In place of a header of the runtime."""


class OuterModule:
    """Each of its functions and types has a stand-in, whose name begins with `start`. The types are opaque."""

    def __init__(self, module: Module, start: str) -> None:
        self._module, self._start = module, start
        self._functions: dict[str, Function] = {}
        self._records: dict[Record, Record] = {}

    def __getitem__(self, name: str) -> Function:
        if name not in self._functions:
            own = next(each for each in self._module.exports if each.name == name)
            results, parameters = ([*map(self._variable, each)] for each in (own.results, own.parameters))
            declaration = Declaration(runtime_header=OUTER_HEADER)
            function = Function(self._start + name, own.doc, results, parameters, own.returned, declaration, outer=own)
            self._functions[name] = function
        return self._functions[name]

    def record(self, name: str) -> Record:
        return self._record(next(x for x in self._module.public if isinstance(x, Record) and x.name == name))

    def _record(self, own: Record) -> Record:
        size = self._module.sizes.bytes(own)
        stand_in = Record(self._start + own.name, (), runtime_header=OUTER_HEADER, opaque_bytes=size, outer=own)
        return self._records.setdefault(own, stand_in)

    def _variable(self, own: Variable) -> Variable:
        return replace(own, type=self._type(own.type))

    def _type(self, own: Type) -> Type:
        """A length is a plain number, since the outer module's constants are not this one's."""
        if isinstance(own, Array):
            return Array(self._type(own.element), int(own.length))
        if isinstance(own, Slice):
            return replace(own, element=self._type(own.element))
        return self._record(own) if isinstance(own, Record) else own
