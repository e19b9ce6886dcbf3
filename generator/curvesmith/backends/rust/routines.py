"""Prints routines in safe Rust: each distinct kernel is a function, and a routine is a list of calls to them."""

from collections.abc import Iterator, Mapping, Sequence

from curvesmith.backends.prose import comment, number
from curvesmith.backends.rust.declarations import Declarations
from curvesmith.backends.rust.expressions import returns_its_result
from curvesmith.backends.rust.text import indented, listed
from curvesmith.backends.straight import LANE_BITS, SHUFFLES, NamedOp, Shared, cell_text, named_ops, named_steps
from curvesmith.ir.field import Cell, Claim, Step, Value
from curvesmith.ir.word import Code, Kernel, to_words, word_count
from curvesmith.language.tree import Function
from curvesmith.language.types import Record, Slice
from curvesmith.targets.c_kernels import describe

_HELPERS = {Code.ADD: "add_carry", Code.SUB: "sub_borrow", Code.MUL: "mul_add"}
_MOST_INLINED_OPS = 160
# LLVM's time grows with the square of a function's carries. So a routine above this calls all but its small kernels.
_MOST_OPS_IN_A_ROUTINE, _SMALL_OPS = 2000, 15


class RoutineFile:
    """`assembled` names kernels that are elsewhere. A binary field's lanes have the type L, which may be generic."""

    def __init__(
        self, declarations: Declarations, assembled: Mapping[Kernel, str] | None = None, is_generic: bool = False
    ) -> None:
        self._generics = "<L: Lane>" * is_generic
        self._declarations, self._assembled, self._shared = declarations, assembled or {}, Shared()
        self._called: dict[str, Kernel] = {}

    def paragraphs(self, functions: Sequence[Function]) -> list[list[str]]:
        routines = [self._routine(each) if each.routine else self._scan(each) for each in functions]
        constants = [
            line
            for words, index in self._shared.constants.items()
            for line in ("#[rustfmt::skip]", f"const CONSTANT_{index}: [Word; {len(words)}] = {_array(words)};")
        ]
        kernels = [_kernel(name, kernel, claim) for kernel, (name, claim) in self._shared.kernels.items()]
        kernels += [_called_kernel(name, kernel) for name, kernel in self._called.items()]
        is_binary = any(each.word_bits == LANE_BITS for each in self._shared.kernels)
        return [["type L = Words;"] * (is_binary and not self._generics), constants, *kernels, *routines]

    def _routine(self, function: Function) -> list[str]:
        routine, declarations = function.routine, self._declarations
        assert routine
        is_binary, is_value = routine.word_bits == LANE_BITS, returns_its_result(function)
        spell, flags = declarations.variable_name, {x.name for x in routine.parameters if x.type == "flag"}
        used = {x for step in routine.steps() for x in step.operands} | {x for _, x in routine.stores}
        read = {spell(cell.parameter) for cell, value in routine.loads if value in used | {routine.returns}}
        names = {
            value: _loaded(cell, spell(cell.parameter), cell.parameter in flags, is_binary)
            for cell, value in routine.loads
        }

        def name_of(value: Value) -> str:
            if value.is_constant and is_binary:
                return f"[{', '.join(map(_lane, to_words(value.max, word_count(value.max, LANE_BITS), LANE_BITS)))}]"
            return f"CONSTANT_{self._shared.constant(value, routine.word_bits)}" if value.is_constant else names[value]

        sizes = (len(step.kernel.ops) for step in routine.steps() if step.kernel not in self._assembled)
        is_long = not is_binary and sum(each for each in sizes if each <= _MOST_INLINED_OPS) > _MOST_OPS_IN_A_ROUTINE
        body = []
        for text, steps in named_steps(routine, spell, ()):
            body += comment(text)
            for name, step in steps:
                kernel = self._assembled.get(step.kernel) or self._kernel_name(step, is_long)
                operands = ", ".join(f"&{name_of(each)}" for each in step.operands)
                remark = "" if is_binary else f" // {step.result.range_text}"
                body.append(f"let {name} = {kernel}{'::<L>' * is_binary}({operands});{remark}")
                names[step.result] = name
            body.append("")
        parameters = [*declarations.parameters(function)]
        outputs = {name for name, _ in parameters[: len(function.results)]}
        returned = declarations.returned(function)
        if is_value:
            result, _ = parameters.pop(0)
            body.append(f"let mut {result} = {declarations.zero(function.results[0].type)};")
            returned = f" -> {declarations.type_name(function.results[0].type)}"
        for cell, value in routine.stores:
            stored = f"{'unloaded' if is_binary else 'padded'}(&{name_of(value)})"
            is_whole = not is_binary and word_count(value.max, routine.word_bits) == cell.words
            body.append(f"{cell_text(cell, spell(cell.parameter))} = {name_of(value) if is_whole else stored};")
        if routine.returns is not None:
            body.append(f"{name_of(routine.returns)}[0]{'.low()' * is_binary}")
        body += [*outputs] * is_value
        declared = [f"{'_' * (name not in read | outputs)}{name}: {kind}" for name, kind in parameters]
        heading = listed(f"pub(crate) fn {routine.name}{self._generics * is_binary}(", declared, f"){returned} {{")
        size = sum(len(step.kernel.ops) for step in routine.steps())
        attributes = ["#[rustfmt::skip]", "#[inline]" if size <= _MOST_INLINED_OPS else "#[inline(never)]"]
        return [*comment(routine.summary), *attributes, *heading, *indented(body), "}"]

    def _kernel_name(self, step: Step, is_in_long_routine: bool) -> str:
        name = self._shared.kernel(step)
        if not is_in_long_routine or not _SMALL_OPS < len(step.kernel.ops) <= _MOST_INLINED_OPS:
            return name
        self._called[name] = step.kernel
        return f"call_{name}"

    def _scan(self, function: Function) -> list[str]:
        kind = function.parameters[0].type
        assert isinstance(kind, Slice) and isinstance(kind.element, Record)
        name = self._declarations.type_name(kind.element)
        merges = [
            f"merge(&mut found.{x}.limbs, mask, &each.{x}.limbs);"
            for x in (y.name.lower() for y in kind.element.members)
        ]
        body = [
            f"let mut found = {name}::ZERO;",
            "for (i, each) in table[..count as usize].iter().enumerate() {",
            *indented(["let mask = mask_of((i as Word ^ index).wrapping_sub(1) >> (Word::BITS - 1));", *merges]),
            "}",
            "*r = found;",
        ]
        heading = f"pub(crate) fn {function.name}(r: &mut {name}, table: &[{name}], count: Word, index: Word) {{"
        return ["// r = table[index], without an access that depends on the index.", heading, *indented(body), "}"]


def _loaded(cell: Cell, parameter: str, is_flag: bool, is_binary: bool) -> str:
    if is_flag:
        return f"[L::of({parameter}, 0)]" if is_binary else f"[{parameter}]"
    text = cell_text(cell, parameter)
    return f"loaded::<L, {cell.words}>(&{text})" if is_binary else text


def _array(words: Sequence[int]) -> str:
    return f"[{', '.join(map(number, words))}]"


def _lane(value: int) -> str:
    return f"L::of({', '.join(map(number, to_words(value, 2, 64)))})"


def _kernel(name: str, kernel: Kernel, claim: Claim) -> list[str]:
    is_binary = kernel.word_bits == LANE_BITS
    inputs, ops, output = named_ops(kernel, _lane if is_binary else number)
    word = "L" if is_binary else "Word"
    parameters = ", ".join(f"{x}: &[{word}; {len(y)}]" for x, y in zip(inputs, kernel.inputs, strict=True))
    heading = f"fn {name}{'<L: Lane>' * is_binary}({parameters}) -> [{word}; {len(output)}] {{"
    body = [x for each in ops for x in ([_on_lanes(each)] if is_binary else _on_words(each, kernel.word_bits))]
    attributes = ["#[rustfmt::skip]", "#[inline(always)]" if len(ops) <= _MOST_INLINED_OPS else "#[inline(never)]"]
    return [*comment(describe(claim)), *attributes, heading, *indented([*body, f"[{', '.join(output)}]"]), "}"]


def _called_kernel(name: str, kernel: Kernel) -> list[str]:
    inputs, _, output = named_ops(kernel, number)
    parameters = ", ".join(f"{x}: &[Word; {len(y)}]" for x, y in zip(inputs, kernel.inputs, strict=True))
    heading = f"fn call_{name}({parameters}) -> [Word; {len(output)}] {{"
    return ["#[rustfmt::skip]", "#[inline(never)]", heading, f"    {name}({', '.join(inputs)})", "}"]


def _on_words(named: NamedOp, bits: int) -> Iterator[str]:
    op, (result, *others), arguments = named.op, named.results, named.arguments
    first = f"{arguments[0]}_u{bits}" if isinstance(op.args[0], int) else arguments[0]
    match op.code:
        case Code.ADD | Code.SUB | Code.MUL:
            padded = [*arguments, "0", "0"][:4] if op.code is Code.MUL else arguments
            yield f"let ({result}, {others[0]}) = {_HELPERS[op.code]}({', '.join(padded)});"
        case Code.SHIFT:
            parts = f"{first} >> {op.amount}", f"{arguments[1]} << {bits - op.amount}"
            present = [part for part, word in zip(parts, op.args, strict=True) if word != 0]
            yield f"let {result}: Word = {' | '.join(f'({x})' for x in present) if present[1:] else present[0]};"
        case Code.LOW:
            yield f"let {result} = {first} & {number((1 << op.amount) - 1)};"
        case Code.TOP:
            yield f"let ({result}, {others[0]}) = ({first} & (Word::MAX >> 1), {first} >> {bits - 1});"
        case Code.SELECT:
            yield f"let {result} = word_select({', '.join(arguments)});"
        case _:
            assert op.code is Code.OR
            yield f"let {result} = {first} | {arguments[1]};"


def _on_lanes(named: NamedOp) -> str:
    code, amount, (first, *others) = named.op.code, named.op.amount, named.arguments
    method = SHUFFLES[amount] if code is Code.SHUFFLE else code.value
    constants = f"::<{amount}>" * (code in (Code.CLMUL, Code.SHL, Code.SHR))
    return f"let {named.results[0]} = {first}.{method}{constants}({', '.join(others)});"
