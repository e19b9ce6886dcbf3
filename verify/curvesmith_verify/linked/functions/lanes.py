"""The routines on vectors that a theorem follows. Each has the rule of its formula.

A record in lanes is a token, which stands for the bytes that its members would be in words.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import mul
from typing import Any

from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneParameter, LaneRoutine, Storage
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.group_rules import look_up, rule_of
from curvesmith_verify.linked.functions.kinds import Row, kind_named
from curvesmith_verify.linked.functions.ladder import ladder_rule
from curvesmith_verify.linked.functions.numbers import Numbers
from curvesmith_verify.linked.functions.path import Byte, Value, unknown
from curvesmith_verify.linked.functions.points import Points
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.vectors.types import COPIES

_WORD_BYTES = 8
_IN_ANY_COORDINATES = ("fe", "base", "flag", "rungs", "affine")

_Apply = Callable[[Call], None]


@dataclass(frozen=True)
class _Record:
    storage: str
    parts: Sequence[Any]  # folded bytes, or side by side an element for each lane


class _InWords(Call):
    """The call as it would be if no argument were in lanes."""

    def __init__(self, call: Call, numbers: Numbers, parameters: Sequence[LaneParameter]) -> None:
        vars(self).update(vars(call))
        self._numbers, self._parameters = numbers, dict[tuple[Value, bool], LaneParameter]()
        for each, address in ((x, y) for x, y in zip(parameters, call.arguments, strict=True) if x.storage):
            call.path.place(address, 0)
            other = self._parameters.setdefault((address, each.is_output), each)
            if (other.storage, other.count) != (each.storage, each.count):
                raise unknown("two of its arguments overlap")

    def _storage(self, address: Value, is_output: bool) -> Storage:
        storage = self._parameters[address, is_output].storage
        assert storage
        return storage

    def read(self, address: Value, size: int, kind: str = "") -> list[Byte]:
        storage, count = self._storage(address, False), self._parameters[address, False].count
        own = _WORD_BYTES * len(storage.maxima)
        parts = super().read(address, count * own, storage.name if count == 1 else "")
        if storage.most:  # It is in words, and the routine's claim needs each of them in range.
            step = min(own, self._numbers.size)
            for start in range(0, own, step):
                self._numbers.element(self.path, parts[start : start + step])
        else:
            records = [self._numbers.tokens.meaning(parts[i : i + own]) for i in range(0, count * own, own)]
            known = [each for each in records if isinstance(each, _Record) and each.storage == storage.name]
            if len(known) < count:
                raise unknown(f"an operand is not known to be a {storage.name}")
            parts = self._numbers.tokens.unfolded([part for each in known for part in each.parts])
        if len(parts) != size:
            raise unknown(f"{storage.name} has other members than its formula")
        return parts

    def write(self, address: Value, parts: Sequence[Byte | None], kind: str = "") -> None:
        storage = self._storage(address, True)
        size = _WORD_BYTES * len(storage.maxima)
        if not storage.most:
            record = _Record(storage.name, self._numbers.tokens.folded(parts))
            parts = self._numbers.tokens.new(record, size)
        if len(parts) != size:
            raise unknown(f"{storage.name} has other members than its formula")
        super().write(address, parts, storage.name)


def _side_by_side(t: Terms, routine: LaneRoutine, operation: Callable[..., Element], call: Call) -> None:
    """Of one on elements. Each is in words, or else a record that stands for one in each lane."""
    row, (result, *operands) = (
        Row.of(routine.calls, kind_named(t, "fe")),
        zip(routine.parameters, call.arguments, strict=True),
    )

    def layout(parameter: LaneParameter) -> tuple[Storage, int]:
        assert parameter.storage
        return parameter.storage, parameter.count * _WORD_BYTES * len(parameter.storage.maxima)

    def read(parameter: LaneParameter, address: Value) -> Sequence[Element]:
        storage, size = layout(parameter)
        parts = call.read(address, size, storage.name)
        if storage.most and size == row.size:
            return row.read(t, parts)
        if not isinstance(found := t.numbers.tokens.meaning(parts), _Record) or found.storage != storage.name:
            raise unknown(f"an operand is not known to be a {storage.name}")
        return found.parts

    (storage, size), values = layout(result[0]), [*map(operation, *(read(*each) for each in operands))]
    is_in_words = storage.most and size == row.size
    call.write(
        result[1],
        row.stored(t, values) if is_in_words else t.numbers.tokens.new(_Record(storage.name, values), size),
        storage.name,
    )


def _on_elements(t: Terms, formula: Formula) -> Callable[..., Element] | None:
    if formula.name in ("fe_load", "fe_store"):
        return lambda a: a
    own = t.library.formulas.get(formula.name)
    is_same = own and (own.parameters, own.statements) == (formula.parameters, formula.statements)
    operations: dict[str, Callable[..., Element]] = {"fe_mul": mul, "fe_square": lambda a: a * a}
    return operations.get(formula.name) if is_same else None


def lane_rules(t: Terms) -> Iterator[tuple[str, Rule]]:
    lanes = t.library.lanes
    for routine in lanes.routines.values() if lanes else ():
        if routine.calls > 1 and routine.formula and (operation := _on_elements(t, routine.formula)):
            yield routine.name, (len(routine.parameters), partial(_side_by_side, t, routine, operation))
    points = Points(t.numbers, lanes.packed, t.points) if lanes and lanes.packed and t.library.group else None
    for routine in lanes.routines.values() if lanes and points else ():
        assert points
        if routine.calls == 1 and (rule := _rule(t, points, routine)):
            yield routine.name, (len(routine.parameters), partial(_apply, t.numbers, routine, rule))


def _apply(numbers: Numbers, routine: LaneRoutine, rule: _Apply, call: Call) -> None:
    rule(_InWords(call, numbers, routine.parameters))


def _rule(t: Terms, points: Points, routine: LaneRoutine) -> _Apply | None:
    if not (formula := routine.formula):
        return partial(_scan, points, routine.parameters[1].count)
    if formula.name in _CONVERSIONS:
        is_known = (t.points.facts.coordinates, points.facts.coordinates) == ("jacobian", "projective")
        in_words = [bool(each.storage and each.storage.most) for each in routine.parameters]
        convert, wanted = _CONVERSIONS[formula.name]
        return partial(convert, t.points, points) if is_known and in_words == wanted else None
    if points.facts.coordinates != t.points.facts.coordinates and _has_point_in_words(routine, formula):
        return None
    if formula.name.endswith(COPIES):
        return partial(_copy, t.numbers.size * max(1, len(formula.parameters[0].members)))
    if formula.name == "xdh_step":  # The theorem names one step, whichever routine takes it.
        is_same = formula.statements == t.points.facts.formulas[formula.name].statements
        return ladder_rule(t.numbers)[1] if is_same else None
    if formula.name in t.library.formulas:
        return partial(t.field_rules.evaluate, formula) if formula.name in points.facts.formulas else None
    return rule_of(points, formula)


def _has_point_in_words(routine: LaneRoutine, formula: Formula) -> bool:
    pairs = zip(routine.parameters, formula.parameters, strict=True)
    return any(x.storage and x.storage.most and y.type not in _IN_ANY_COORDINATES for x, y in pairs)


def _copy(size: int, call: Call) -> None:
    call.write(call.arguments[0], call.read(call.arguments[1], size))


def _scan(points: Points, count: int, call: Call) -> None:
    result, table, index = call.arguments
    call.arguments = [result, table, count, index]
    look_up(points, "entry", [count], call)


def _from_jacobian(scalar: Points, points: Points, call: Call) -> None:
    """Beyond the subgroup, the identity may have any X and Y, and then has no projective form."""
    p = scalar.read(call.path, call.read(call.arguments[1], scalar.size("point")), "point")
    if p.multiple.terms and p.frame != scalar.field.one:
        raise unknown("its point is in a frame")
    if scalar.whole.is_beyond(p.multiple) and scalar.is_identity(call.path, p.multiple):
        raise unknown("its point may be an identity of no known form")
    points.lemmas.takes_jacobian_identity()
    call.write(call.arguments[0], points.stored(points.at(p.multiple), "point", is_finite=False))


def _to_jacobian(scalar: Points, points: Points, call: Call) -> None:
    """Of the identity, only Z is of use."""
    p, field = points.read(call.path, call.read(call.arguments[1], points.size("point")), "point"), points.field
    if points.is_identity(call.path, p.multiple):
        points.lemmas.keeps_zero_z("point_to_jacobian")
        members = field.anything(), field.anything(), field.zero
        call.write(call.arguments[0], [byte for each in members for byte in points.numbers.stored(each)])
    else:
        call.write(call.arguments[0], scalar.stored(scalar.at(p.multiple), "point", is_finite=True))


_CONVERSIONS = {
    "point_from_jacobian": (_from_jacobian, [False, True]),
    "point_to_jacobian": (_to_jacobian, [True, False]),
}
"""Each with which of its arguments are in words."""
