"""The stack of each exported function. Its wrapper wipes that deep, and the header states it."""

from collections.abc import Mapping

from curvesmith.emit.frames import call_frame, routine_depths
from curvesmith.emit.units import code_files
from curvesmith.ir.field import Routine
from curvesmith.language.module import Module
from curvesmith.language.stack import Depth, stack_depths
from curvesmith.language.tree import Call, Evaluate, Function, Note, Return
from curvesmith.language.types import Integer
from curvesmith.plan import Plan

GAP_WORDS = Depth(12, 24)
"""Between a wrapper and its body, for the top of the frame that wipes."""

_MOST_PUSHED_ZEROS = 512  # bytes; beyond that, the usual wipe is as quick
_RUNTIME_BYTES = {  # a block's words, or the lanes twice; the C library's threads
    "sha256": 256,
    **dict.fromkeys(("sha384", "sha512"), 640),
    **dict.fromkeys(("shake128", "shake256"), 1024),
    "parallel": 8192,
}
# The variables and the schedule. A CPU with few and narrow registers also spills the halves of 64-bit words.
_ROLLED_BYTES = {"sha256": 4 * (8 + 64), **dict.fromkeys(("sha384", "sha512"), 8 * (8 + 80 + 32))}


def body_depths(
    plan: Plan, module: Module, lane_stacks: Mapping[str, int], outer_stacks: Mapping[str, Depth]
) -> dict[Function, Depth]:
    frame, routines = call_frame(plan), routine_depths(plan)

    def of_leaf(function: Function) -> Depth:
        if function.routine:
            return routines[function.routine.name]
        if function.outer:
            return outer_stacks[function.outer.name]
        if function.lane_routine:
            return frame + lane_stacks[function.name]
        if all(isinstance(each.type, Integer) for each in (*function.results, *function.parameters)):
            return Depth(2 * frame.optimised, 3 * frame.unoptimised)  # A product may be made of narrower ones.
        if plan.request.economy.rolls_hashes and function.declaration.runtime_header in _ROLLED_BYTES:
            return frame * 3 + _ROLLED_BYTES[function.declaration.runtime_header]
        copies = 2 * sum(module.sizes.bytes(each.type) for each in function.results)
        return frame * 3 + copies + _RUNTIME_BYTES.get(function.declaration.runtime_header, 0)

    return stack_depths(module, frame, of_leaf, plan.target.platform.has_lean_frames)


def function_stacks(plan: Plan, module: Module, bodies: Mapping[Function, Depth]) -> dict[str, Depth]:
    """With the wrapper, and on most platforms the gap below it and the frame of the wipe itself."""
    platform = plan.target.platform
    frame = call_frame(plan)
    wrapping = Depth(frame.optimised, 2 * frame.unoptimised)
    if not platform.has_lean_frames:
        wrapping = frame * 2 + GAP_WORDS * platform.pointer_bytes
    return {each.name: (bodies[each] + (wrapping if each.is_wiped else 0)).rounded() for each in module.exports}


def lone_routines(plan: Plan, module: Module) -> dict[Function, int]:
    """The exports that only call a routine in assembly, each with the bytes of stack that may then hold a secret."""
    found, files = {}, [] if plan.target.paths else code_files(plan)
    for export in (each for each in module.exports if each.is_wiped and not each.returned):
        match [each for each in export.body or () if not isinstance(each, Note | Return)]:
            case [Evaluate(Call(Function(routine=Routine() as routine)))]:
                for file in (each for each in files if routine.name in each.functions):
                    if file.printer.spills and file.printer.stack_bytes:
                        found[export] = file.printer.stack_bytes(routine, file.unit) * file.printer.spills(
                            routine, file.unit
                        )
    return {export: size for export, size in found.items() if size <= _MOST_PUSHED_ZEROS}
