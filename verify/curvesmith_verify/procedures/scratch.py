"""The runtime's arena, which hands out a caller's scratch memory. Nothing else may change it."""

from curvesmith_verify.procedures import integers
from curvesmith_verify.procedures.machine import Machine
from curvesmith_verify.procedures.memory import Place, Thing
from curvesmith_verify.procedures.syntax import Type
from curvesmith_verify.procedures.terms import Term

ALIGNMENT = 64


class Scratch:
    def __init__(self, m: Machine) -> None:
        self._m, self._taken = m, list[Thing]()

    def take(self, arena: Place, count: Term, kind: Type, element_bytes: int) -> Place:
        """An arena of the procedure's own only counts bytes, and has no memory to give."""
        m, used = self._m, self._m.memory.member(arena, "used")
        end = m.memory.read(used) + (count * element_bytes + ALIGNMENT - 1) // ALIGNMENT * ALIGNMENT
        m.require_once()
        m.assign(used, integers.fitted(m.session, end, m.program.size))
        place = m.new("scratch", kind, length=count)
        place.thing.is_live = arena.thing.is_given
        self._taken += [place.thing] * arena.thing.is_given
        return place

    def clear(self, arena: Place) -> None:
        self._m.require_once()
        for each in self._taken if arena.thing.is_given else ():
            each.is_live = False

    @property
    def is_cleared(self) -> bool:
        return not any(each.is_live for each in self._taken)
