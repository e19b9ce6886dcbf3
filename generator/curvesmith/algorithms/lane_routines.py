"""Routines on vectors, as functions that procedures can call. Each stands in for the scalar one of its formula."""

from collections.abc import Callable, Collection, Mapping
from functools import cache, partial

from curvesmith import notation
from curvesmith.algorithms.routines import Routines
from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.lanes import LaneRoutine, Storage
from curvesmith.lanes.routines import Lanes, copying
from curvesmith.lanes.scans import scan
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import FLAG, WORD, Array, Member, Record, Type
from curvesmith.language.vocabulary import Declaration

LANES_HEADER = "lanes"


class LaneRoutines(Routines):
    """What has no formula, such as the split of a scalar, stays with the `scalar` routines."""

    def __init__(
        self,
        lanes: Lanes,
        scalar: Routines,
        formulas: Mapping[str, Formula],
        constants: Mapping[str, Element],
        aliases: Mapping[str, str],
    ) -> None:
        super().__init__((), aliases, scalar.types, scalar.word_bits)
        self.lanes, self._scalar, self._formulas, self._constants = lanes, scalar, formulas, constants
        self._layouts = {x.type: x.members for each in formulas.values() for x in each.parameters if x.type != "flag"}
        self._records: dict[str, Record] = {}
        kept = ("affine", "base") if lanes.calls == 1 else ("plain", "base")
        self.types |= {kind: self._record(kind) for kind in ("fe", *self._layouts) if kind not in kept}
        if lanes.calls > 1 and "entry" in self._layouts and scalar.types["affine"] is scalar.types["entry"]:
            self.types["affine"] = self.types["entry"]

    def _storage(self, kind: str) -> Storage:
        return self.lanes.lowering.storage(Parameter("", kind, False, self._layouts.get(kind, ())))

    def _width(self, storage: Storage) -> int:
        """The words of its vectors."""
        words = storage.places[0].words
        return words[1] - words[0] if self.lanes.calls == 1 else self.lanes.lowering.lanes

    def _record(self, kind: str) -> Record:
        storage, lowering, names = self._storage(kind), self.lanes.lowering, self._layouts.get(kind, ())
        width = self._width(storage)
        if lowering.calls > 1 and names:
            members, doc = tuple(Member(each, self._record("fe")) for each in names), f"Each call's {kind}."
        else:
            size = lowering.vectors * width
            rows = Array(Array(Array(WORD, width), lowering.vectors), len(storage.maxima) // size)
            held = (
                x.member
                if x.factor == 1
                else f"{x.member} times {notation.integer(x.factor) if isinstance(x.factor, int) else x.factor}"
                for x in storage.places
            )
            holds = ", ".join(dict.fromkeys(held)) or ("one element" if lowering.calls == 1 else "each call's element")
            maxima = ", ".join(map(hex, storage.maxima[:size:width]))
            doc = f"The lanes hold {holds}, in {lowering.description}. The limbs are at most {maxima}."
            members = (Member("limbs", rows),)
        record = Record(storage.name, members, doc, runtime_header=LANES_HEADER, alignment=8 * width)
        return self._records.setdefault(storage.name, record)

    def __getitem__(self, name: str) -> Function:
        if (formula := self._formulas.get(self._aliases.get(name, name))) is None:
            return self._scalar[name]
        return self.function(formula.without_flag())

    def get(self, name: str) -> Function | None:
        return self[name] if name in self._formulas and name not in self._aliases else None

    def function(self, formula: Formula, in_words: Collection[str] = ()) -> Function:
        if formula.name not in self._functions:
            in_words, lanes = {*in_words, *self.lanes.usually_in_words(formula)}, self.lanes
            kinds = [self._type_of(each, each.name in in_words) for each in formula.parameters]
            lower = partial(lanes.routine, formula, self._constants, in_words)
            name = lanes.lowering.name_of(formula.name)
            self._functions[formula.name] = _function(name, formula.summary, formula.parameters, kinds, lower)
        return self._functions[formula.name]

    def _type_of(self, parameter: Parameter, is_in_words: bool) -> Type:
        if parameter.type == "flag":
            return FLAG if self.lanes.calls == 1 else WORD
        if not is_in_words:
            return self.types[parameter.type]
        record = self._scalar.types[parameter.type]
        return record if self.lanes.calls == 1 else Array(record, self.lanes.calls)

    def loading(self, kind: str) -> Function:
        """From the scalar code's form."""
        return self.function(copying(f"{kind}_load", kind, self._layouts.get(kind, ()), "r = p, in lanes."), ["p"])

    def storing(self, kind: str) -> Function:
        return self.function(copying(f"{kind}_store", kind, self._layouts.get(kind, ()), "r = p, in words."), ["r"])

    def entry_scan(self, count: int) -> Function:
        """It takes an array of entries, and an index in each lane."""
        lanes, entry, storage = self.lanes, self.types["entry"], self._storage("entry")
        if (name := f"{entry.name}_lookup") not in self._functions:
            lower = cache(partial(scan, storage, count, self._width(storage), lanes.calls))
            index = WORD if lanes.calls == 1 else Array(WORD, lanes.lowering.lanes)
            parameters = [Parameter(each, "", each == "r") for each in ("r", "table", "index")]
            self._functions[name] = _function(
                name, "r = table[index].", parameters, [entry, Array(entry, count), index], lower
            )
        return self._functions[name]


def _function(
    name: str, doc: str, parameters: Collection[Parameter], kinds: list[Type], lower: Callable[[], LaneRoutine]
) -> Function:
    variables = [
        Variable(each.name, kind, Role.RESULT if each.is_output else Role.INPUT, True)
        for each, kind in zip(parameters, kinds, strict=True)
    ]
    results, inputs = ([x for x in variables if x.role is role] for role in (Role.RESULT, Role.INPUT))
    return Function(name, doc, results, inputs, None, Declaration(runtime_header=LANES_HEADER), lane_routine=lower)
