"""Counts what a program links if it calls some of a library's functions, with no compiler at hand.

Tables and glued assembly are counted in bytes. Of the rest, each kind of thing that becomes code is counted.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from curvesmith.emit.units import CodeFile, code_files
from curvesmith.ir.field import Routine
from curvesmith.ir.word import Kernel
from curvesmith.language import tree
from curvesmith.language.module import Module
from curvesmith.language.tree import Function
from curvesmith.language.types import Array, Integer, Record
from curvesmith.plan import Plan
from curvesmith.targets import calls
from curvesmith.targets.layout import calling_steps
from curvesmith.targets.target import Language

BYTES = "bytes"
_STATEMENTS = {tree.For: "loop", tree.While: "loop", tree.If: "branch", tree.Fill: "fill", tree.Lend: "assignment"}
_COSTLY_OPERATORS = ("*", "//", "%")

_Pieces = dict[object, tuple[str, int]]  # a kind and an amount, for each thing that is linked only once


class Inventory:
    def __init__(self, plan: Plan, module: Module) -> None:
        self._plan, self._sizes, self._files = plan, module.sizes, code_files(plan)
        self._known: dict[str, _Pieces] = {}  # of each routine

    def of(self, exports: Sequence[Function]) -> Counter[str]:
        copies = _copies(exports)
        counts = Counter(kind for _, each in copies if each.body is not None for kind in self._in_procedure(each))
        # A helper with one caller is inlined there, and takes neither a frame nor a call.
        callers = Counter((x.function, unit) for unit, each in copies for x in _calls(each))
        for unit, each in copies:
            if each.body is not None and not (each.unit or each.declaration.keeps_frame) and callers[each, unit] == 1:
                counts["function"] -= 1
                counts["call"] -= 1
                counts["argument"] -= each.argument_count
        tables = {(x.unit.name if x.unit else unit, x) for unit, each in copies for x in _tables(each)}
        counts[BYTES] += sum(self._sizes.bytes(each.type) for _, each in tables)
        counts["table"] += len(tables)
        called = {each for _, each in copies if each.body is None}
        runtime = {x.name for x in called if x.declaration.runtime_header not in ("", "runtime") and not x.routine}
        counts.update(runtime - self._scan_bytes.keys())
        # Where entries are affine, one function serves under both names.
        counts[BYTES] += sum(dict(self._scan_bytes[each] for each in runtime & self._scan_bytes.keys()).values())
        counts.update(self._in_routines([each.routine for each in called if each.routine]))
        return counts + Counter(program=1)

    def _in_procedure(self, function: Function) -> Iterator[str]:
        yield from ["function", *["wipe"] * function.is_wiped]
        for statement in function.statements():
            if isinstance(statement, tree.Assign):
                yield "copy" if isinstance(statement.place.type, Array | Record) else "assignment"
                yield from ["move"] * isinstance(statement.place, tree.View)
            elif kind := _STATEMENTS.get(type(statement)):
                yield kind
        for part in function.expressions:
            match part:
                case tree.Call(callee) if callee.declaration.runtime_header != "runtime":
                    yield from ["call", *["argument"] * callee.argument_count]
                case tree.Operation(operator, operands, result) if not all(
                    isinstance(x, tree.Literal) for x in operands
                ):
                    is_wide = isinstance(result, Integer) and self._sizes.bytes(result) > self._sizes.pointer_bytes
                    is_costly = operator in _COSTLY_OPERATORS
                    yield "wide operation" if is_wide else "product" if is_costly else "operation"
                case tree.Index(_, index) | tree.View(_, index) if not isinstance(index, tree.Literal):
                    yield "index"
                case tree.Call():
                    yield "barrier"

    @cached_property
    def _scan_bytes(self) -> dict[str, tuple[str, int]]:
        """By the name that is called: the layout, and the bytes of its function in assembly."""
        sizes = {
            f"{scan.type}_lookup": (scan.type, file.printer.scan_bytes(scan, file.unit))
            for file in self._files
            for scan in file.scans
            if file.printer.scan_bytes
        }
        return {"affine_lookup": sizes["entry_lookup"]} | sizes if sizes else {}

    @cached_property
    def _homes(self) -> dict[str, CodeFile]:
        return {each.name: file for file in reversed(self._files) for each in file.routines}

    def _in_routines(self, routines: Iterable[Routine]) -> Counter[str]:
        pieces: _Pieces = {}
        for routine in routines:
            if routine.name not in self._known:
                self._known[routine.name] = self._in_routine(routine, self._homes[routine.name])
            pieces |= self._known[routine.name]
        counts = Counter(section=len(pieces))
        for kind, amount in pieces.values():
            counts[kind] += amount
        return counts

    def _in_routine(self, routine: Routine, file: CodeFile) -> _Pieces:
        if file.printer.measure:
            return {name: (BYTES, size) for name, size in file.printer.measure(routine, file.unit).sizes.items()}
        steps, binary = calling_steps(routine), "binary " * file.is_binary
        pieces: _Pieces = {
            routine.name: (f"{binary}routine", 1),
            (routine.name, "operands"): (f"{binary}operand", sum(1 + len(each.operands) for each in steps)),
        }
        constants = {x.max for step in steps for x in step.operands if x.is_constant}
        pieces |= {each: (BYTES, -(-each.bit_length() // 32) * 4) for each in constants}
        if file.printer.language is Language.CALLS:
            return pieces | {x.kernel: ("kernel instruction", self._instructions(x.kernel)) for x in steps}
        return pieces | {x.kernel: (f"{binary}{x.kernel.word_bits}-bit operation", len(x.kernel.ops)) for x in steps}

    @cached_property
    def _instructions(self) -> Callable[[Kernel], int]:
        """Of a kernel in assembly that C calls."""
        file, count = next((each, each.printer.instructions) for each in self._files if each.printer.instructions)
        routines = calls.kernel_routines(file.unit)
        return lambda kernel: count(routines[kernel])


def _copies(exports: Iterable[Function]) -> set[tuple[str, Function]]:
    """A helper is compiled once in each unit that calls it."""
    found: set[tuple[str, Function]] = set()
    waiting = [("", each) for each in exports]
    while waiting:
        caller, function = waiting.pop()
        if (own := (function.unit.name if function.unit else caller, function)) not in found:
            found.add(own)
            waiting += [(own[0], each) for each in function.callees]
    return found


def _calls(function: Function) -> list[tree.Call]:
    return [each for each in function.expressions if isinstance(each, tree.Call)]


def _tables(function: Function) -> list[tree.Table]:
    return [each for each in function.expressions if isinstance(each, tree.Table)]
