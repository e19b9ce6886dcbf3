"""Bounds the stack that each routine takes, with the kernels and helpers that it calls."""

from curvesmith.emit.units import CodeFile, code_files
from curvesmith.ir.field import Routine, Value
from curvesmith.language.stack import ARRAY_ALIGNMENT, Depth, deepest
from curvesmith.plan import Plan
from curvesmith.targets import calls
from curvesmith.targets.layout import calling_steps
from curvesmith.targets.portable import CARRYLESS
from curvesmith.targets.target import Language

_AVR_POINTER_BYTES = 2
_LANE_CALL_BYTES = 64  # of a call that takes and gives lanes by value


def call_frame(plan: Plan) -> Depth:
    """What a C function takes besides its arrays: the return address, saved registers and small variables."""
    return Depth(*plan.target.platform.frame_bytes)


def routine_depths(plan: Plan) -> dict[str, Depth]:
    """Of a dispatching library, the deepest of its paths."""
    frame, files, found = call_frame(plan), code_files(plan), dict[str, Depth]()
    for file in files:
        if file.printer.language is Language.CALLS:
            own = _calling_kernels(file, next(x for x in files if x.printer.stack_bytes and x.unit == file.unit), frame)
        elif file.printer.language is Language.C:
            own = {each.name: _compiled(each, file) + frame * 2 for each in file.routines}
        else:
            own = {each.name: _assembled(each, file) for each in file.routines}
        found |= {name: deepest([depth, found.get(name, depth)]) for name, depth in own.items()}
    return {name: depth + frame * bool(plan.target.paths) for name, depth in found.items()}


def _assembled(routine: Routine, file: CodeFile) -> Depth:
    assert file.printer.stack_bytes
    return Depth(1, 1) * file.printer.stack_bytes(routine, file.unit)


def _calling_kernels(file: CodeFile, assembly: CodeFile, frame: Depth) -> dict[str, Depth]:
    """Below the array of values comes a kernel, or the function that stores a result."""
    words, kernels = calls.scratch_words(file.unit), calls.kernel_routines(file.unit)
    below = {kernel: _assembled(routine, assembly) for kernel, routine in kernels.items()}
    spilled = _AVR_POINTER_BYTES * file.unit.is_cramped  # there GCC also keeps the values' addresses
    return {
        each.name: deepest([frame, *(below[step.kernel] for step in calling_steps(each))])
        + frame
        + words[each.name] * (file.unit.word_bits // 8 + spilled)
        for each in file.routines
    }


def _compiled(routine: Routine, file: CodeFile) -> Depth:
    """A compiler need not let two values share a place. Unless it optimises, each operation has one too."""
    word, steps = routine.word_bits // 8, list(routine.steps())
    values = sum(_bytes(step.result, routine) for step in steps)
    operations = [len(step.kernel.ops) + sum(map(len, step.kernel.inputs)) for step in steps]
    longest, padding = max(operations, default=0), ARRAY_ALIGNMENT * len(steps)
    if file.is_binary and file.unit.is_cramped:
        loads = sum(_bytes(value, routine) for _, value in routine.loads)
        return (
            Depth(1, 1) * (values + loads + word * len(routine.stores))
            + Depth(2, 6) * (longest * word)
            + 2 * _LANE_CALL_BYTES
        )
    if file.is_binary:
        # Unoptimised, each operation copies its operands. Optimised, vectors are spilled only while they are live.
        is_portable = file.printer == CARRYLESS
        optimised = 2 * values + 2 * longest * word if is_portable else 3 * _most_live(routine) + 2 * longest
        return Depth(optimised, 2 * values + 8 * sum(operations) * word)
    return Depth(3 * values // 2 + 2 * longest * word, values + padding + 4 * longest * word)


def _most_live(routine: Routine) -> int:
    live, most = {value for _, value in routine.stores}, 0
    for step in reversed(list(routine.steps())):
        live |= {each for each in step.operands if not each.is_constant}
        most = max(most, sum(_bytes(each, routine) for each in live | {step.result}))
        live.discard(step.result)
    return most


def _bytes(value: Value, routine: Routine) -> int:
    return -(-value.max.bit_length() // routine.word_bits) * routine.word_bits // 8
