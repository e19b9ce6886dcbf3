"""The cases of the harness as text, which each language reads.

A line has a function's name, a field for each of its results and parameters, and the integer that it returns. A field
is a role and a value: `<` is given, `>` must come out, and `!` must come out of a parameter of that length. Bytes are
hexadecimal, integers decimal, and each item of a list ends in a comma. A point or an element stands as its encoding.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

from curvesmith.components.batch_verification import BatchCases
from curvesmith.components.component import Library
from curvesmith.components.ecdh.cases import InputCase
from curvesmith.components.harness import Answer
from curvesmith.components.msm import Msm
from curvesmith.components.points.cases import GroupCases
from curvesmith.emit.harness.routine_cases import routine_inputs
from curvesmith.ir import interpreter
from curvesmith.ir.field import Cell, Routine
from curvesmith.ir.word import to_words
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import INT, Integer, Sizes, Slice
from curvesmith.plan import CurvePlan
from curvesmith.plan.reference import reference_library

Value = bytes | int | Sequence[bytes] | Sequence[int] | None
_Case = tuple[str, Sequence[Value], int]  # a function, its results and then its arguments, and what it returns

# The harness calls these for what the cases of others need.
_NOT_CALLED_ALONE = ("path", "force_path", "pool_start", "pool_stop", "key_prepare_vartime")
_MOST_SUMMED = 140
_LONG_BATCH = 35  # which passes four vectors, and a group of 32


def is_called_alone(export: Function) -> bool:
    return export.name not in _NOT_CALLED_ALONE and not export.name.endswith("_scratch_bytes")


def scratch_function(export: Function) -> str:
    """That tells how much it needs."""
    stem = "batch_verify" if export.name.endswith("_verify") else "batch" if export.name.endswith("_batch") else "msm"
    return f"{stem}_scratch_bytes"


def export_cases(library: Library) -> str:
    """Those of a function follow each other. Its last is a usual one, which the benchmark times."""
    exports = {each.name: each for each in library.module.exports}
    answers = [*(_of_answer(library, each) for component in library for each in component.answers())]
    cases = [*answers, *_of_field(answers), *(_OfGroup(library, exports, answers).cases() if "mul" in exports else ())]
    cases += _of_preparing(library, answers) if "pairing_prepare" in exports else ()
    lines: dict[str, list[str]] = {name: [] for name in exports}
    for name, values, returned in sorted((each for each in cases if each[0] in exports), key=lambda x: x[2] >= 0):
        variables = (*exports[name].results, *exports[name].parameters)
        lines[name].append(" ".join([name, *map(_field, variables, values), str(int(returned))]))
    return "".join(f"{line}\n" for own in lines.values() for line in dict.fromkeys(own))


def _of_answer(library: Library, answer: Answer) -> _Case:
    function, values = library.module.function(answer.export), list[Value]()
    for variable, data in zip(
        (*function.results, *function.parameters), (*answer.results, *answer.arguments), strict=True
    ):
        if isinstance(data, list) or not (isinstance(variable.type, Integer) or variable.type == Slice(INT)):
            values.append(data)
        else:
            number = int.from_bytes(data or b"", signed=True)
            values.append(number if isinstance(variable.type, Integer) else [number])
    return function.name, values, answer.returned


def _field(variable: Variable, value: Value) -> str:
    def text(item: Value) -> str:
        if isinstance(item, bytes | int | None):
            return str(item) if isinstance(item, int) else (item or b"").hex()
        return "".join(f"{text(each)}," for each in item)

    is_given = variable.role is Role.INPUT or (not isinstance(variable.type, Slice) and variable.role is Role.OUT)
    return ("<" if is_given else "!" if variable.role is Role.OUT else ">") + text(value)


def _of_field(answers: Sequence[_Case]) -> Iterator[_Case]:
    products = [values for name, values, _ in answers if name == "fe_mul"]
    yield from (("fe_select", [own[2 - flag], flag, *own[1:]], 0) for own in products for flag in (0, 1))
    for count in (0, 1, _LONG_BATCH):
        rows = [*islice(cycle(products), count)]
        yield "fe_mul_many", [[row[i] for row in rows] for i in range(3)], 0  # type: ignore[misc]


def _of_preparing(library: Library, answers: Sequence[_Case]) -> Iterator[_Case]:
    """As a result, a prepared point stands as its pairing with the generator of G1."""
    generator = library.g1.reference.encode(library.g1.reference.generator)
    for value, p, q in (values for name, values, _ in answers if name == "pairing"):
        yield from [("pairing_prepare", [value, q], 0)] * (p == generator)


class _OfGroup:
    """From the data of those parts of the harness that are written in C."""

    def __init__(self, library: Library, exports: Iterable[str], answers: Sequence[_Case]) -> None:
        assert isinstance(library.plan, CurvePlan)
        self._plan, self._model, self._answers = library.plan, reference_library(library.plan.curve), answers
        self._parts = {part.name: part for component in library for part in component.harness()}

    def _part(self, name: str) -> Any:
        return self._parts[name].cases()

    def cases(self) -> Iterator[_Case]:
        inputs = self._part("inputs").input_cases
        yield from self._points(group := self._part("group"))
        yield from self._products(group)
        yield from self._exchanges(inputs)
        yield from self._sums() if "msm" in self._parts else ()
        yield from self._batches(self._part("batch_verify")) if "batch_verify" in self._parts else ()

    def _points(self, group: GroupCases) -> Iterator[_Case]:
        model, points = self._model, group.points
        yield from (("point_identity", [points[0]], 0), ("point_generator", [points[1]], 0))
        for i, j, total in group.sums:
            yield "point_equal", [points[i], points[j]], i == j
            yield "point_add", [total, points[i], points[j]], 0
            yield from [("point_double", [total, points[i]], 0)] * (i == j)
        for data, point in zip(points, map(model.decode, points), strict=True):
            yield "point_is_identity", [data], point is None
            yield "point_negate", [model.encode(model.curve.negate(point)), data], 0
            yield "point_encode", [data, data], len(data)
            yield "point_encode_compressed", [short := model.compress(point), data], len(short)

    def _products(self, group: GroupCases) -> Iterator[_Case]:
        model, points, rng = self._model, group.points, Random(6)
        zero, usual = bytes(model.scalar_bytes), [rng.randbytes(model.scalar_bytes) for _ in range(2)]
        scalars = [*self._part("methods").scalars, *usual]
        own = [(1, k, model.encode(model.mul(model.generator, int.from_bytes(k)))) for k in scalars]
        for i, k, product in [*group.products, *own]:
            yield from ((name, [product, points[i], k], 0) for name in ("mul", "mul_vartime"))
            for name in ("mul_parallel", "mul_parallel_vartime"):
                yield name, [product, points[i], k, rng.choice((2, 4))], 0
            for name in ("mul2_vartime", "mul2_prepared_vartime"):
                yield name, [product, zero, points[i], k], 0
                yield from [(name, [product, k, points[0], zero], 0)] * (i == 1)
            yield from [("mul_base", [product, k], 0)] * (i == 1)
        both = model.encode(model.mul(model.generator, sum(map(int.from_bytes, usual))))
        for i, a, b, total in [*group.combinations, (1, usual[0], usual[1], both)]:
            yield from ((name, [total, a, points[i], b], 0) for name in ("mul2_vartime", "mul2_prepared_vartime"))

    def _exchanges(self, inputs: Sequence[InputCase]) -> Iterator[_Case]:
        zeros, inputs = bytes(self._model.curve.field.element_bytes), inputs[::-1]
        for each in inputs:
            yield "point_decode", [each.uncompressed or self._model.encode(None), each.data], each.decodes - 1
            yield "ecdh", [each.shared or zeros, each.k, each.data], bool(each.shared) - 1
        ladders = [(*values, returned) for name, values, returned in self._answers if name == "xdh"]
        exchanges = [(x.shared or zeros, x.k, x.data, bool(x.shared) - 1) for x in inputs]
        for name, rows, scratch in (("ecdh_batch", exchanges, True), ("xdh_batch", ladders, False)):
            valid = [each for each in rows if each[-1] == 0]
            for own in ([], rows[:1], rows, [*islice(cycle(valid), _LONG_BATCH)]):
                shared, secrets, peers, statuses = ([row[i] for row in own] for i in range(4))
                values = [shared, statuses, secrets, peers, *[len(own)] * scratch]
                yield name, values, min(statuses, default=0)  # type: ignore[misc, type-var]

    def _sums(self) -> Iterator[_Case]:
        """On both sides of each change of method. The points repeat, with their negatives and the identity."""
        model, rng, steps = self._model, Random(7), [count for count, _ in self._plan[Msm].steps]
        logarithms = [0, *(sign * k for k in (1, *(rng.randrange(model.order) for _ in range(4))) for sign in (1, -1))]
        points = {k: model.encode(model.mul(model.generator, k % model.order)) for k in logarithms}
        for count in sorted({0, 1, 2, *(x - y for x in steps for y in (0, 1) if x <= max(_MOST_SUMMED, steps[0]))}):
            terms = [(rng.choice(logarithms), rng.randbytes(model.scalar_bytes)) for _ in range(count)]
            total = model.mul(model.generator, sum(x * int.from_bytes(k) for x, k in terms) % model.order)
            yield "msm_vartime", [model.encode(total), [points[x] for x, _ in terms], [k for _, k in terms], count], 0

    def _batches(self, cases: BatchCases) -> Iterator[_Case]:
        for scheme in cases.schemes:
            for count in (0, 1, 2 * len(scheme.signed)):
                rows = [*islice(cycle(scheme.signed), count)]
                signatures, keys, messages = ([row[i] for row in rows] for i in range(3))
                yield f"{scheme.name}_batch_verify", [signatures, keys, messages, count], 0
                if count and not cases.is_toy:
                    changed = [*messages[:-1], messages[-1] + b"!"]
                    yield f"{scheme.name}_batch_verify", [signatures, keys, changed, count], -1


def routine_cases(functions: dict[str, Function], sizes: Sizes, prime: int) -> str:
    """Here a record is the list of its words. One that a routine need not write is left empty."""
    rng, lines = Random(2), []
    for name, function in functions.items():
        if not (routine := function.routine):
            continue
        for inputs in routine_inputs(routine, rng, prime, sizes.word_bits):
            outcome = interpreter.run(routine, inputs)
            cells = [cell for cell, _ in (*routine.loads, *routine.stores)]
            contents = dict(zip(cells, [*inputs, *outcome.stored], strict=True))
            fields = [_words(routine, each, contents, sizes) for each in (*function.results, *function.parameters)]
            lines.append(" ".join([name, *fields, str(outcome.returned or 0)]))
    return "".join(f"{each}\n" for each in lines)


def _words(routine: Routine, variable: Variable, contents: dict[Cell, int], sizes: Sizes) -> str:
    bits, is_input = sizes.word_bits, variable.role is Role.INPUT
    words, scale = ["0" * is_input] * (8 * sizes.bytes(variable.type) // bits), routine.word_bits // bits
    for cell, value in contents.items():
        if cell.parameter == variable.name:
            for i, word in enumerate(to_words(value, cell.words * scale, bits)[: len(words)], cell.offset * scale):
                words[i] = f"{word:x}"
    return "><"[is_input] + "".join(f"{each}," for each in words)
