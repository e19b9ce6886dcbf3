"""Lowers a formula over a binary field for several calls at once. Each has a pair of lanes, and runs the word IR."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from curvesmith.fields.lowering import FieldCode
from curvesmith.ir import word
from curvesmith.ir.formula import Element, Formula, Parameter
from curvesmith.ir.lanes import Code, Kind, LaneParameter, LaneRoutine, Place, Storage
from curvesmith.lanes.builder import WORD, Builder, Vector
from curvesmith.lanes.lowering import Lowering
from curvesmith.lanes.shuffles import columns_of, rows_of
from curvesmith.targets.program import Comment, Store, inline

_PAIR = 2
_LANEWISE = {word.Code.XOR: Code.XOR, word.Code.AND: Code.AND, word.Code.OR: Code.OR}
_SHIFTS = {word.Code.SHL: Code.SHL, word.Code.SHR: Code.SHR}


@dataclass(frozen=True)
class CarrylessLanes(Lowering):
    code: FieldCode
    width: int

    @property
    def lanes(self) -> int:
        return self.width

    @property
    def calls(self) -> int:
        return self.width // _PAIR

    @property
    def vectors(self) -> int:
        return self.code.representation.limbs

    @property
    def description(self) -> str:
        return f"{self.vectors} x 128 bits, carry-less" + ", Karatsuba" * self.code.karatsuba

    @property
    def choices(self) -> dict[str, object]:
        return {"karatsuba": self.code.karatsuba}

    def storage(self, parameter: Parameter, is_in_words: bool = False) -> Storage:
        calls, most = 1 if is_in_words else self.calls, self.code.representation.stored_max
        cells = [*product(parameter.members or ("",), range(self.code.degree))]
        places = [
            Place(member, call, coefficient, tuple(self._words(index, call, calls)))
            for (index, (member, coefficient)), call in product(enumerate(cells), range(calls))
        ]
        masks = word.to_words(most, _PAIR * self.vectors, 64)
        maxima = {offset: mask for each in places for offset, mask in zip(each.words, masks, strict=True)}
        name = parameter.type if is_in_words else self.name_of(parameter.type)
        return Storage(name, tuple(mask for _, mask in sorted(maxima.items())), tuple(places), most=most * is_in_words)

    def _words(self, cell: int, call: int, calls: int) -> Iterator[int]:
        for limb, half in product(range(self.vectors), range(_PAIR)):
            yield ((cell * self.vectors + limb) * calls + call) * _PAIR + half

    def lower(self, formula: Formula, constants: Mapping[str, Element], in_words: Collection[str] = ()) -> LaneRoutine:
        constants = formula.constants_among(constants)
        scalar, b = self.code.lower(formula, constants), Builder(self.lanes)
        program, inputs = inline(scalar), {x: self._loaded(b, x, x.name in in_words) for x in formula.parameters}
        flags = {var: slot.parameter.name for var, slot in program.inputs.items() if slot.parameter.type == "flag"}
        values = {var: inputs[slot.parameter][slot.offset] for var, slot in program.inputs.items() if var not in flags}
        results: dict[Parameter, dict[int, Vector]] = {each: {} for each in formula.parameters if each.is_output}

        def value(x: word.Word) -> Vector:
            return b.constant(word.to_words(x, _PAIR, 64) * self.calls) if isinstance(x, int) else values[x]

        for item in program.items:
            if isinstance(item, Comment):
                b.note = item.text
            elif isinstance(item, Store):
                results[item.slot.parameter][item.slot.offset] = value(item.word)
            elif item.code is word.Code.SELECT:
                values[item.results[0]] = b.select(flags[item.args[0]], *map(value, item.args[1:]))  # type: ignore[index]
            else:
                values[item.results[0]] = self._apply(b, item, [*map(value, item.args)])
        for parameter, vectors in results.items():
            if parameter.name in in_words:
                vectors = dict(enumerate(rows_of(b, [*vectors.values()], _PAIR)))
            for offset, vector in vectors.items():
                b.store(parameter.name, offset * self.lanes, vector)
        parameters = tuple(self._described(each, each.name in in_words) for each in formula.parameters)
        name, ops = self.name_of(formula.name), b.finish()
        return LaneRoutine(name, formula.summary, self.lanes, self.calls, parameters, ops, formula, constants, scalar)

    def _described(self, parameter: Parameter, is_in_words: bool) -> LaneParameter:
        if parameter.type == "flag":
            return LaneParameter(parameter.name, Kind.MASK)
        storage, count = self.storage(parameter, is_in_words), self.calls if is_in_words else 1
        return LaneParameter(parameter.name, Kind.DATA, storage, parameter.is_output, count)

    def _loaded(self, b: Builder, parameter: Parameter, is_in_words: bool) -> list[Vector]:
        size = 0 if parameter.type == "flag" else len(self.storage(parameter).maxima)
        rows = [b.load(parameter.name, offset, [WORD - 1] * self.lanes) for offset in range(0, size, self.lanes)]
        return columns_of(b, rows, _PAIR) if is_in_words else rows

    def _apply(self, b: Builder, op: word.Op, args: list[Vector]) -> Vector:
        if op.code in _LANEWISE:
            return b.bitwise(_LANEWISE[op.code], *args)
        if op.code in _SHIFTS:
            return b.bitwise(_SHIFTS[op.code], *args, numbers=(op.amount,) * self.lanes)
        if op.code is word.Code.CLMUL:
            return b.bitwise(Code.CARRYLESS, args[0], args[-1], numbers=(op.amount,))
        assert op.code is word.Code.SHUFFLE
        halves = op.amount % 2, self.lanes + op.amount // 2
        return b.pick(args[0], args[-1], [start + half for start in range(0, self.lanes, _PAIR) for half in halves])
