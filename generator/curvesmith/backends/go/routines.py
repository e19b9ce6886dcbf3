"""Prints routines in Go: each distinct kernel is a function, and a routine is a list of calls to them."""

from collections.abc import Iterator, Mapping

from curvesmith.backends.go.declarations import Declarations, member_name
from curvesmith.backends.go.syntax import indented
from curvesmith.backends.prose import camel_case, comment, number
from curvesmith.backends.straight import LANE_BITS, SHUFFLES, NamedOp, Shared, named_ops, named_steps
from curvesmith.ir.field import Cell, Claim, Routine, Value
from curvesmith.ir.word import Code, Kernel, to_words, word_count
from curvesmith.language.tree import Function
from curvesmith.language.types import Record, Slice
from curvesmith.targets.c_kernels import describe


class RoutineFile:
    """Its functions' names end in `suffix`. `assembled` names kernels that are elsewhere."""

    def __init__(self, declarations: Declarations, suffix: str, assembled: Mapping[Kernel, str] | None = None) -> None:
        self._declarations, self._suffix, self._assembled = declarations, suffix, assembled or {}
        self._shared = Shared()

    def paragraphs(self, functions: Mapping[Function, str]) -> list[list[str]]:
        """Of each function, under the name that it is given."""
        routines = [self._routine(x, name) if x.routine else self._scan(x, name) for x, name in functions.items()]
        constants = [
            f"var constant{index}{self._suffix} = [{len(words)}]word{{{', '.join(map(number, words))}}}"
            for words, index in self._shared.constants.items()
        ]
        kernels = [_kernel(_kernel_name(name), kernel, claim) for kernel, (name, claim) in self._shared.kernels.items()]
        return [constants, *kernels, *routines]

    def _routine(self, function: Function, own_name: str) -> list[str]:
        routine, declarations = function.routine, self._declarations
        assert routine
        is_binary, spell = routine.word_bits == LANE_BITS, declarations.variable_name
        body, names = self._loads(routine)

        def name_of(value: Value) -> str:
            words = to_words(value.max, word_count(value.max, routine.word_bits), routine.word_bits)
            if value.is_constant and is_binary:
                return f"[{len(words)}]lane{{{', '.join(_lane(each).removeprefix('lane') for each in words)}}}"
            if value.is_constant:
                return f"constant{self._shared.constant(value, routine.word_bits)}{self._suffix}"
            return names[value]

        for text, steps in named_steps(routine, spell, names.values()):
            body += comment(text)
            for name, step in steps:
                kernel = self._assembled.get(step.kernel) or _kernel_name(self._shared.kernel(step))
                operands = "".join(f", &{name_of(each)}" for each in step.operands)
                body.append(
                    f"var {name} [{word_count(step.result.max, routine.word_bits)}]{'lane' if is_binary else 'word'}"
                )
                body.append(f"{kernel}(&{name}{operands}){'' if is_binary else f' // {step.result.range_text}'}")
                names[step.result] = name
            body.append("")
        for cell, value in routine.stores:
            place, source = self._place(cell), name_of(value)
            if is_binary or word_count(value.max, routine.word_bits) != cell.words:
                words = f"(&{source})" if source[0] == "[" else source
                body.append(f"{'storeLanes' if is_binary else 'storeWords'}({place}[:], {words}[:])")
            else:
                body.append(f"{place} = {source}")
        if routine.returns is not None:
            body.append(f"return {name_of(routine.returns)}[0]{'.low' * is_binary}")
        return [*comment(routine.summary), f"{declarations.heading(function, own_name)} {{", *indented(body), "}"]

    def _loads(self, routine: Routine) -> tuple[list[str], dict[Value, str]]:
        """An input is copied first if it is stored as it is, since another store may replace it."""
        flags, stored = {x.name for x in routine.parameters if x.type == "flag"}, {x for _, x in routine.stores}
        used = {x for step in routine.steps() for x in step.operands} | stored | {routine.returns}
        lines, names, is_binary = list[str](), dict[Value, str](), routine.word_bits == LANE_BITS
        for cell, value in (each for each in routine.loads if each[1] in used):
            own, name = self._declarations.variable_name(cell.parameter), f"in{len(lines)}"
            if cell.parameter in flags:
                lines.append(f"{name} := [1]lane{{{{{own}, 0}}}}" if is_binary else f"{name} := [1]word{{{own}}}")
            elif is_binary:
                lanes = (
                    f"{{{self._place(cell)}[{2 * i}], {self._place(cell)}[{2 * i + 1}]}}" for i in range(cell.words)
                )
                lines.append(f"{name} := [{cell.words}]lane{{{', '.join(lanes)}}}")
            elif value in stored:
                lines.append(f"{name} := {self._place(cell)}")
            else:
                name = self._place(cell)
            names[value] = name
        return lines, names

    def _place(self, cell: Cell) -> str:
        member = cell.variable.partition(".")[2]
        path = self._declarations.variable_name(cell.parameter), member and member_name(member), f"limbs[{cell.index}]"
        return ".".join(filter(None, path))

    def _scan(self, function: Function, name: str) -> list[str]:
        kind, spell = function.parameters[0].type, self._declarations.variable_name
        assert isinstance(kind, Slice) and isinstance(kind.element, Record)
        table, count, index = (spell(each.name) for each in function.parameters)
        members = [member_name(each.name) for each in kind.element.members]
        merges = [f"merge(found.{x}.limbs[j][:], mask, {table}[i].{x}.limbs[j][:])" for x in members]
        body = [
            f"var found {self._declarations.type_name(kind.element)}",
            f"for i := range {table}[:{count}] {{",
            f"\tmask := maskOf(((word(i) ^ {index}) - 1) >> topBit)",
            *indented([f"for j := range found.{members[0]}.limbs {{", *indented(merges), "}"]),
            "}",
            f"*{spell(function.results[0].name)} = found",
        ]
        doc = "// r = table[index], without an access that depends on the index."
        return [doc, f"{self._declarations.heading(function, name)} {{", *indented(body), "}"]


def _kernel_name(name: str) -> str:
    return camel_case(f"kernel_{name}")


def _lane(value: int) -> str:
    return f"lane{{{', '.join(map(number, to_words(value, 2, 64)))}}}"


def _kernel(name: str, kernel: Kernel, claim: Claim) -> list[str]:
    is_binary = kernel.word_bits == LANE_BITS
    inputs, ops, output = named_ops(kernel, _lane if is_binary else number)
    word = "lane" if is_binary else "word"
    parameters = "".join(f", {x} *[{len(y)}]{word}" for x, y in zip(inputs, kernel.inputs, strict=True))
    body = [x for each in ops for x in ([_on_lanes(each)] if is_binary else _on_words(each, kernel.word_bits))]
    body += [f"r[{i}] = {each}" for i, each in enumerate(output)]
    return [*comment(describe(claim)), f"func {name}(r *[{len(output)}]{word}{parameters}) {{", *indented(body), "}"]


def _on_words(named: NamedOp, bits: int) -> Iterator[str]:
    op, (result, *others), arguments = named.op, named.results, named.arguments
    first = f"word({arguments[0]})" if isinstance(op.args[0], int) else arguments[0]
    match op.code:
        case Code.ADD | Code.SUB:
            yield f"{result}, {others[0]} := bits.{op.code.value.title()}{bits}({', '.join(arguments)})"
        case Code.MUL if len(arguments) == 2:
            yield f"{others[0]}, {result} := bits.Mul{bits}({', '.join(arguments)})"
        case Code.MUL:
            yield f"{result}, {others[0]} := mulAdd{len(arguments) - 2}({', '.join(arguments)})"
        case Code.SHIFT:
            high = (
                f"word({arguments[1]}&{number((1 << op.amount) - 1)})" if isinstance(op.args[1], int) else arguments[1]
            )
            parts = [(first, ">>", op.amount), (high, "<<", bits - op.amount)]
            present = [part for part, word in zip(parts, op.args, strict=True) if word != 0]
            gap = "" if present[1:] else " "
            yield f"{result} := {' | '.join(gap.join(map(str, each)) for each in present)}"
        case Code.LOW:
            yield f"{result} := {first} & {number((1 << op.amount) - 1)}"
        case Code.TOP:
            yield f"{result}, {others[0]} := {first}&{number((1 << bits - 1) - 1)}, {first}>>{bits - 1}"
        case Code.SELECT:
            yield f"{result} := wordSelect({', '.join(arguments)})"
        case _:
            assert op.code is Code.OR
            yield f"{result} := {first} | {arguments[1]}"


def _on_lanes(named: NamedOp) -> str:
    code, amount, (first, *others) = named.op.code, named.op.amount, named.arguments
    if code is Code.CLMUL:
        halves = ("low", "high")
        return f"{named.results[0]} := clmul({first}.{halves[amount % 2]}, {others[0]}.{halves[amount // 2]})"
    method = SHUFFLES[amount] if code is Code.SHUFFLE else "choose" if code is Code.SELECT else code.value
    return f"{named.results[0]} := {first}.{method}({amount if code in (Code.SHL, Code.SHR) else ', '.join(others)})"
