"""Prints assembly for `global_asm!`, its declarations, and the functions that choose between it and portable code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256

from curvesmith.backends.listing import Line, Listing
from curvesmith.backends.prose import comment
from curvesmith.backends.rust.declarations import Declarations
from curvesmith.backends.rust.expressions import returns_its_result
from curvesmith.backends.rust.text import indented, listed
from curvesmith.ir.field import Routine
from curvesmith.language.tree import Function, Role, Variable
from curvesmith.language.types import Integer, Slice


def symbol_start(prefix: str, listing: Listing) -> str:
    """It depends on the code, since two versions of a crate may be in one program."""
    return f"{prefix.lower()}_{sha256(repr(listing).encode()).hexdigest()[:8]}_"


def assembly_text(listing: Listing, start: str) -> tuple[str, str]:
    """The functions, and the constants. Labels get the symbols' start too: all of a program's may be in one file."""
    lines: list[str] = []
    for function in listing.functions:
        lines += [
            "",
            *comment(function.summary),
            f"{'KERNEL' if function.is_kernel else 'FUNCTION'} {start}{function.name}",
        ]
        lines += [*(_line(each, start) for each in function.lines), f"RETURN {start}{function.name}"]
    constants = (f"{label}: .quad {', '.join(map(hex, words))}" for label, words in listing.constants.items())
    code, pool = ("\n".join(each).replace(".L", f".L{start}") for each in (lines, constants))
    return code, pool


def _line(line: Line, start: str) -> str:
    operands = start * (line.mnemonic == "call") + ", ".join(line.operands)
    code = f"{line.mnemonic:<7} {operands}".strip()
    return (
        "    " * (not code.endswith(":")) + " ".join(filter(None, (code, line.comment and f"// {line.comment}")))
    ).rstrip()


def _pointer_type(declarations: Declarations, variable: Variable) -> str:
    kind = variable.type.element if isinstance(variable.type, Slice) else variable.type
    pointer = "" if isinstance(kind, Integer) else "*const " if variable.role is Role.INPUT else "*mut "
    return pointer + declarations.type_name(kind)


def external_block(
    declarations: Declarations, functions: Sequence[Function], kernels: Sequence[Routine], start: str, abi: str
) -> list[str]:
    lines = []
    for function in functions:
        name, variables = declarations.name_of(function), (*function.results, *function.parameters)
        parameters = [f"{declarations.variable_name(x.name)}: {_pointer_type(declarations, x)}" for x in variables]
        heading = listed(f"pub(crate) fn {name}(", parameters, f"){declarations.returned(function)};", 1)
        lines += [f'#[link_name = "{start}{name}"]', *heading]
    for kernel in kernels:
        parameters = [f"{x.name}: *{'mut' if x.is_output else 'const'} Word" for x in kernel.parameters]
        lines += [f'#[link_name = "{start}{kernel.name}"]', f"pub(crate) fn {kernel.name}({', '.join(parameters)});"]
    return [f'extern "{abi}" {{', *indented(lines), "}"]


def kernel_wrapper(kernel: Routine) -> list[str]:
    ((output, _),) = kernel.stores
    parameters = [f"{cell.parameter}: &[Word; {cell.words}]" for cell, _ in kernel.loads]
    arguments = ", ".join(["r.as_mut_ptr().cast()", *(f"{cell.parameter}.as_ptr()" for cell, _ in kernel.loads)])
    body = [
        f"let mut r = core::mem::MaybeUninit::<[Word; {output.words}]>::uninit();",
        "unsafe {",
        *indented([f"super::assembly::{kernel.name}({arguments});", "r.assume_init()"]),
        "}",
    ]
    return [
        "#[inline(always)]",
        f"fn {kernel.name}({', '.join(parameters)}) -> [Word; {output.words}] {{",
        *indented(body),
        "}",
    ]


class Forwarder:
    """`ways` has a path to each function that can do the work, with its condition. The last has none."""

    def __init__(self, declarations: Declarations, function: Function, ways: Mapping[str, str]) -> None:
        self._declarations, self._function, self._ways = declarations, function, ways
        self._name, self._variables = declarations.name_of(function), (*function.results, *function.parameters)
        self._names = [declarations.variable_name(each.name) for each in self._variables]

    def on_references(self) -> list[str]:
        function, declarations = self._function, self._declarations
        parameters = [f"{name}: {kind}" for name, kind in declarations.parameters(function)]
        heading = listed(f"pub(crate) fn {self._name}(", parameters, f"){declarations.returned(function)} {{")
        return ["#[inline(always)]", *heading, f"    unsafe {{ raw::{self._name}({', '.join(self._names)}) }}", "}"]

    def on_pointers(self, architecture: str) -> list[str]:
        function, declarations, body = self._function, self._declarations, list[str]()
        parameters = [
            f"{name}: {kind if isinstance(each.type, Slice) else _pointer_type(declarations, each)}"
            for each, (name, kind) in zip(self._variables, declarations.parameters(function), strict=True)
        ]
        for path, condition in self._ways.items():
            *first, last = self._call(path)
            if condition:
                ending = [f"return {last};"] if " = " not in last else [last, "return;"]
                guarded = [f"if {condition} {{", *indented([*first, *ending]), "}"]
                body += [f'#[cfg(target_arch = "{architecture}")]', *guarded]
            else:
                body += [*first, last]
        heading = listed(f"pub(crate) unsafe fn {self._name}(", parameters, f"){declarations.returned(function)} {{")
        return ["#[inline(always)]", *heading, *indented(body), "}"]

    def _call(self, path: str) -> Iterator[str]:
        pairs = [*zip(self._names, self._variables, strict=True)]
        if re.match("assembly|lanes", path):
            arguments = [f"{x}[..count as usize].as_ptr()" if isinstance(y.type, Slice) else x for x, y in pairs]
            yield f"{path}({', '.join(arguments)})"
            return
        if path.startswith("unreachable"):
            yield path
            return
        arguments = [
            x if isinstance(y.type, Integer | Slice) else f"&{'mut ' * (y.role is not Role.INPUT)}*{x}"
            for x, y in pairs
        ]
        if returns_its_result(self._function):
            yield f"*{self._names[0]} = {path}({', '.join(arguments[1:])});"
            return
        outputs = {each.type for each in self._function.results}
        copied = {x for x, y in pairs if y.role is Role.INPUT and y.type in outputs}
        yield from (f"let {name} = *{name};" for name in self._names if name in copied)
        yield f"{path}({', '.join(f'&{x}' if x in copied else y for x, y in zip(self._names, arguments, strict=True))})"
