"""Prints binary-field routines as C over a small set of vector operations, which each target defines.

A `lane` is one 128-bit word. A `pair` is two of them, from two steps that run side by side.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from curvesmith.ir.field import Cell, Line, Routine, Step, Value
from curvesmith.ir.word import Code, Kernel, Op, Word, to_words, word_count
from curvesmith.rendering import block_comment, literal, prototype, render
from curvesmith.targets.c_kernels import describe, operand_name
from curvesmith.targets.pairing import schedule
from curvesmith.targets.target import Unit

_WORD_BITS = 128
_SHUFFLES = ("lows", "middle", "outer", "highs")


@dataclass(frozen=True)
class _Text:
    unit: Unit
    pairs: bool
    is_evex: bool  # whether the compiler may use the 32 registers and the three-way logic of AVX-512
    functions: list[str]


def print_unit(unit: Unit, operations: str, pairs: bool, is_evex: bool = False) -> str:
    """`operations` is the template that defines the vector operations."""
    kernels = _Kernels()
    routines = [_RoutinePrinter(routine, kernels, pairs).text() for routine in unit.routines]
    return render(operations, _Text(unit, pairs, is_evex, [*kernels.texts, *routines]))


def _constant(kind: str, value: int) -> str:
    low, high = map(literal, to_words(value, 2, 64))
    lane = f"lane_of({low}, {high})"
    return lane if kind == "lane" else f"pair_join({lane}, {lane})"


class _Kernels:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self._names: dict[tuple[Kernel, str], str] = {}
        self._stems: Counter[str] = Counter()

    def name(self, step: Step, kind: str) -> str:
        if (step.kernel, kind) not in self._names:
            stem = f"{step.kernel.name}_{kind}s"
            self._stems[stem] += 1
            self._names[step.kernel, kind] = name = stem + (f"_v{self._stems[stem]}" if self._stems[stem] > 1 else "")
            self.texts.append(f"{block_comment(describe(step.claim))}\n{_function(name, step.kernel, kind)}")
        return self._names[step.kernel, kind]


def _function(name: str, kernel: Kernel, kind: str) -> str:
    names: dict[Word, str] = {
        v: f"{operand_name(i)}[{j}]" for i, vs in enumerate(kernel.inputs) for j, v in enumerate(vs)
    }

    def text(word: Word) -> str:
        return _constant(kind, word) if isinstance(word, int) else names[word]

    read = kernel.read_vars()
    body = [f"(void){operand_name(i)};" for i, words in enumerate(kernel.inputs) if read.isdisjoint(words)]
    for position, op in enumerate(kernel.ops):
        names[op.results[0]] = f"t{position}"
        body.append(f"const {kind} t{position} = {kind}_{_call(op, [text(arg) for arg in op.args])};")
    body += [f"r[{i}] = {text(word)};" for i, word in enumerate(kernel.output)]
    parameters = [f"{kind} r[{len(kernel.output)}]"]
    parameters += [f"const {kind} {operand_name(i)}[{len(words)}]" for i, words in enumerate(kernel.inputs)]
    return "\n".join([f"KERNEL void {name}({', '.join(parameters)})", "{", *(f"    {line}" for line in body), "}"])


def _call(op: Op, args: list[str]) -> str:
    match op.code:
        case Code.SHUFFLE:
            return f"{_SHUFFLES[op.amount]}({', '.join(args)})"
        case Code.CLMUL:
            return f"clmul({args[0]}, {op.amount % 2}, {args[1]}, {op.amount // 2})"
        case Code.SHL | Code.SHR:
            return f"{op.code.value}({args[0]}, {op.amount})"
        case _:
            return f"{op.code.value}({', '.join(args)})"


def _side_by_side(line: Line, twin: Line) -> list[tuple[tuple[Step, ...], list[Line]]]:
    """What depends on constants alone is worked out in the first line, for both."""
    constants: set[Value] = set()
    others, groups = iter(twin.steps), list[tuple[Step, ...]]()
    for step in line.steps:
        if all(each.is_constant or each in constants for each in step.operands):
            constants.add(step.result)
        groups.append((step,) if step.result in constants else (step, next(others)))
    return [(group, [line] * (index == 0)) for index, group in enumerate(groups)]


class _RoutinePrinter:
    def __init__(self, routine: Routine, kernels: _Kernels, pairs: bool) -> None:
        self._routine = routine
        self._kernels = kernels
        self._pairs = pairs
        self._cells = {value: cell for cell, value in routine.loads}
        self._flags = {each.name for each in routine.parameters if each.type == "flag"}
        self._lanes: dict[Value, str] = {}
        self._halves: dict[Value, tuple[str, int]] = {}
        self._joined: dict[tuple[Value, Value], str] = {}
        self._numbers = count()
        self._body: list[str] = []

    def text(self) -> str:
        routine = self._routine
        for group, lines in self._groups():
            self._body += [line for each in lines for line in ("", f"/* {each.comment} */")]
            self._step(group)
        # Every input is read before the first store, which may overwrite one.
        stores = [self._store(cell, value) for cell, value in routine.stores]
        returns = [] if routine.returns is None else [f"return lane_to_word({self._lane(routine.returns)}[0]);"]
        body = "\n".join(f"    {line}".rstrip() for line in [*self._body, "", *stores, *returns]).strip("\n")
        return f"{block_comment(routine.summary)}\nROUTINE {prototype(routine)}\n{{\n{body}\n}}"

    def _groups(self) -> list[tuple[tuple[Step, ...], list[Line]]]:
        """In a tower the partners are a line's two coefficients; otherwise they come from different lines."""
        routine = self._routine
        if routine.is_twinned and self._pairs:
            return [
                group
                for twins in zip(routine.lines[::2], routine.lines[1::2], strict=True)
                for group in _side_by_side(*twins)
            ]
        line_of = {step.result: line for line in routine.lines for step in line.steps}
        packed = {(a, b) for (x, a), (y, b) in pairwise(routine.loads) if x.variable == y.variable}
        scopes = [line.steps for line in routine.lines] if packed else [tuple(routine.steps())]
        groups = (
            [g for scope in scopes for g in schedule(scope, packed)] if self._pairs else [(s,) for s in routine.steps()]
        )
        announced: set[str] = set()
        result = []
        for group in groups:
            lines = {line_of[step.result].name: line_of[step.result] for step in group}
            result.append((group, [line for name, line in lines.items() if name not in announced]))
            announced.update(lines)
        return result

    def _step(self, group: Sequence[Step]) -> None:
        kind = "pair" if len(group) == 2 else "lane"
        columns = list(zip(*(step.operands for step in group), strict=True))
        operands = [self._pair(*column) if kind == "pair" else self._lane(column[0]) for column in columns]
        name, size = f"t{next(self._numbers)}", len(group[0].kernel.output)
        self._body.append(
            f"{kind} {name}[{size}]; {self._kernels.name(group[0], kind)}({', '.join([name, *operands])});"
        )
        if kind == "pair":
            self._joined[group[0].result, group[1].result] = name
            self._halves.update({step.result: (name, half) for half, step in enumerate(group)})
        else:
            self._lanes[group[0].result] = name

    def _lane(self, value: Value) -> str:
        if value not in self._lanes:
            size = word_count(value.max, _WORD_BITS)
            if value in self._halves:
                name, half = self._halves[value]
                words = [f"pair_{('first', 'second')[half]}({name}[{i}])" for i in range(size)]
            elif value.is_constant:
                words = [_constant("lane", word) for word in to_words(value.max, size, _WORD_BITS)]
            elif (cell := self._cells[value]).parameter in self._flags:
                words = [f"lane_of({cell.parameter}, 0)"]
            else:
                words = [f"lane_load({_address(cell, i)})" for i in range(size)]
            self._lanes[value] = self._declare("lane", words)
        return self._lanes[value]

    def _pair(self, first: Value, second: Value) -> str:
        if (first, second) not in self._joined:
            indices = range(word_count(first.max, _WORD_BITS))
            if first in self._halves and second in self._halves:
                (a, a_half), (b, b_half) = self._halves[first], self._halves[second]
                words = [f"pair_pick({a}[{i}], {a_half}, {b}[{i}], {b_half})" for i in indices]
            else:
                a, b = self._lane(first), self._lane(second)
                words = [f"pair_join({a}[{i}], {b}[{i}])" for i in indices]
            self._joined[first, second] = self._declare("pair", words)
        return self._joined[first, second]

    def _declare(self, kind: str, words: list[str]) -> str:
        name = f"t{next(self._numbers)}"
        self._body.append(f"const {kind} {name}[{len(words)}] = {{{', '.join(words)}}};")
        return name

    def _store(self, cell: Cell, value: Value) -> str:
        name, size = self._lane(value), word_count(value.max, _WORD_BITS)
        words = (f"{name}[{i}]" if i < size else _constant("lane", 0) for i in range(cell.words))
        return " ".join(f"lane_store({_address(cell, i)}, {word});" for i, word in enumerate(words))


def _address(cell: Cell, index: int) -> str:
    member = cell.variable.partition(".")[2]
    return f"{cell.parameter}->{member}{'.' if member else ''}limbs[{cell.index}]" + (
        f" + {2 * index}" if index else ""
    )
