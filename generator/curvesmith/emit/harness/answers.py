"""Turns the components' known answers into C, from the signatures of their exports alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from curvesmith.components.component import Library
from curvesmith.components.harness import Answer
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import INT, Array, Integer, Record, Slice

_NULL = "-"
_ENCODED = ("point", "fe", "ristretto", "g1_point", "gt", "miller", "prepared_g2")
"""The records that an answer gives by their encodings. Any other is its own bytes."""


@dataclass(frozen=True)
class AnswerTest:
    name: str
    columns: list[str]  # declarations of the members of a case, before `returned`
    rows: list[list[str]]
    calls: list[list[str]]  # the statements of each: with the result apart, and over each input that it may alias


@dataclass(frozen=True)
class AnswerTests:
    answer_tests: list[AnswerTest]


def answer_tests(library: Library, most_cases: int = 0) -> AnswerTests:
    """With a limit, each function keeps its last cases."""
    tests = []
    for component in library:
        by_function: dict[Function, list[Answer]] = {}
        for answer in component.answers():
            by_function.setdefault(library.module.function(answer.export), []).append(answer)
        for function, answers in by_function.items():
            tests.append(_Test(library, function, answers[-most_cases:]).written())
    return AnswerTests(tests)


class _Test:
    def __init__(self, library: Library, function: Function, answers: Sequence[Answer]) -> None:
        self._symbol, self._function, self._answers = library.module.symbol, function, answers
        self._rows = [(*each.arguments, *each.results) for each in answers]
        columns = zip((*function.parameters, *function.results), zip(*self._rows, strict=True), strict=True)
        self._cells = dict(columns)
        self._longest = {variable: max(1, *(len(x or b"") for x in column)) for variable, column in self._cells.items()}

    def written(self) -> AnswerTest:
        function = self._function
        columns = [
            f"*{each.name}[{size + 1}]" if self._is_list(each) else f"{self._column(each)}[{2 * size + 1}]"
            for each, size in self._longest.items()
        ]
        rows = [
            [*map(_initialiser, row), str(int(answer.returned))]
            for row, answer in zip(self._rows, self._answers, strict=True)
        ]
        single = [each for each in function.parameters if not self._is_list(each)]
        aliased = [x for result in function.results[:1] for x in single if _may_alias(x, result)]
        return AnswerTest(function.name, columns, rows, [[*self._call(each)] for each in (None, *aliased)])

    def _is_list(self, variable: Variable) -> bool:
        return isinstance(self._cells[variable][0], list)

    def _column(self, variable: Variable) -> str:
        return f"{'expected_' * (variable in self._function.results)}{variable.name}"

    def _local(self, variable: Variable) -> str:
        """A record's own name may be that of an internal type."""
        start = "found_" if variable in self._function.results else "given_" * isinstance(variable.type, Record)
        return start + variable.name

    def _declared(self, variable: Variable, least_bytes: int) -> str:
        name = self._local(variable)
        if isinstance(variable.type, Record):
            return f"{self._symbol(variable.type)} {name};"
        size = int(variable.type.length) if isinstance(variable.type, Array) else self._longest[variable]
        return f"uint8_t {name}[{max(size, least_bytes)}];"

    def _call(self, aliased: Variable | None) -> Iterator[str]:
        function, arguments = self._function, list[str]()
        for index, each in enumerate(function.results):
            yield self._declared(each, self._longest[aliased] if aliased and index == 0 else 0)
            yield f"memset(&found_{each.name}, 1, sizeof found_{each.name});"
            arguments.append(f"{'&' * bool(_kind(each))}found_{each.name}")
        for each in function.parameters:
            name, text, kind = self._local(each), f"CASES[i].{each.name}", _kind(each)
            if isinstance(each.type, Integer):
                arguments.append(f"small_integer({text})")
                continue
            if each.role is Role.OUT:
                yield from self._changed(each, arguments)
                continue
            if self._is_list(each):
                yield from self._listed(each, arguments)
                continue
            if each is aliased:
                name = f"found_{function.results[0].name}"
            else:
                yield self._declared(each, 0)
            if kind:
                yield f"read_{kind}(&{name}, {text});" if kind in _ENCODED else f"from_hex((uint8_t *)&{name}, {text});"
                arguments.append(f"&{name}")
                continue
            room = f"hex_bytes({text})" if each is aliased else f"sizeof {name}"
            arguments += [f"placed({name}, {room}, {text})", *[f"hex_bytes({text})"] * each.has_length]
        call = f"{self._symbol(function)}({', '.join(arguments)})"
        label = f'"{function.name}{f" over {aliased.name}" if aliased else ""}"'
        yield f"check((int){call} == CASES[i].returned, {label}, i);" if function.returned else f"{call};"
        for each in (x for x in function.parameters if x.role is Role.OUT):
            name, text = each.name, f"CASES[i].{each.name}"
            is_bytes = f"equals_hex({name} + sizeof {name} - hex_bytes({text}), hex_bytes({text}), {text})"
            yield f"check({f'{name} == small_integer({text})' if each.type == Slice(INT) else is_bytes}, {label}, i);"
        for each in function.results:
            found, text, kind = f"found_{each.name}", f"CASES[i].expected_{each.name}", _kind(each)
            size = f"sizeof {found}" if kind else f"hex_bytes({text})"
            test = (
                f"is_{kind}(&{found}, {text})"
                if kind in _ENCODED
                else f"equals_hex((uint8_t *)&{found}, {size}, {text})"
            )
            yield f"check({test}, {label}, i);"

    def _listed(self, parameter: Variable, arguments: list[str]) -> Iterator[str]:
        """Its items in a case end with NULL."""
        assert isinstance(parameter.type, Slice)
        name, most, item = parameter.name, self._longest[parameter], parameter.type.element
        count, text = f"{name}_count", f"CASES[i].{name}[{name}_count]"
        if isinstance(item, Record):
            yield f"static {self._symbol(item)} {name}[{most}];"
            reading, passed = [f"read_{item.name}(&{name}[{count}], {text});"], [name]
        elif isinstance(item, Array):
            yield f"uint8_t {name}[{most} * {int(item.length)}];"
            reading, passed = [f"from_hex({name} + {count} * {int(item.length)}, {text});"], [name]
        else:
            longest = max(1, *(len(x) for cell in self._cells[parameter] for x in cell))
            yield from (
                f"uint8_t texts[{most}][{longest}];",
                f"const uint8_t *{name}[{most}];",
                f"size_t lengths[{most}];",
            )
            reading = [f"lengths[{count}] = from_hex(texts[{count}], {text});", f"{name}[{count}] = texts[{count}];"]
            passed = [name, "lengths"]
        yield from (f"size_t {count} = 0;", f"for (; {text}; {count}++) {{", *(f"    {each}" for each in reading), "}")
        arguments += [*(f"{count} ? {each} : NULL" for each in passed), *[count] * parameter.has_length]

    def _changed(self, parameter: Variable, arguments: list[str]) -> Iterator[str]:
        """Its argument in an answer is what it must become."""
        name, size = parameter.name, f"hex_bytes(CASES[i].{parameter.name})"
        if parameter.type == Slice(INT):
            arguments.append(f"&{name}")
            yield f"int {name} = -1;"
        else:
            arguments += [f"{name} + sizeof {name} - {size}", size]
            yield from (self._declared(parameter, 0), f"memset({name}, 1, sizeof {name});")


def _initialiser(cell: bytes | list[bytes] | None) -> str:
    if isinstance(cell, list):
        return "{" + ",\n          ".join([*map(_initialiser, cell), "NULL"]) + "}"
    return f'"{_NULL if cell is None else cell.hex()}"'


def _may_alias(parameter: Variable, result: Variable) -> bool:
    return (
        parameter.role is Role.INPUT and not isinstance(parameter.type, Integer) and _kind(parameter) == _kind(result)
    )


def _kind(variable: Variable) -> str:
    """Empty for bytes."""
    return variable.type.name if isinstance(variable.type, Record) else ""
