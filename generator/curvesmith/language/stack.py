"""Bounds the stack that each function of a module takes, with all that it calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from curvesmith.language.module import Module
from curvesmith.language.tree import Call, Declare, For, Function, RunTasks, Statement
from curvesmith.language.types import Array, Record, Sizes, Type, parts_of

ARRAY_ALIGNMENT = 16  # on the stack
_MOST_INLINED_BYTES = 160
_REGISTER_ARGUMENTS = 4
_TASK_FRAMES = 6  # of the pool, and of the wrapper that wipes after a task


@dataclass(frozen=True)
class Depth:
    """Bytes of stack at -O1 to -O3 and -Os, and at -O0."""

    optimised: int
    unoptimised: int

    def __add__(self, other: "Depth | int") -> "Depth":
        other = other if isinstance(other, Depth) else Depth(other, other)
        return Depth(self.optimised + other.optimised, self.unoptimised + other.unoptimised)

    def __mul__(self, count: int) -> "Depth":
        return Depth(self.optimised * count, self.unoptimised * count)

    def rounded(self) -> "Depth":
        return Depth(*(-(-each // ARRAY_ALIGNMENT) * ARRAY_ALIGNMENT for each in (self.optimised, self.unoptimised)))


def deepest(depths: Iterable[Depth]) -> Depth:
    listed = [Depth(0, 0), *depths]
    return Depth(max(each.optimised for each in listed), max(each.unoptimised for each in listed))


def _variables(block: Sequence[Statement], sizes: Sizes) -> Depth:
    """With optimisation, integers are in the frame's allowance, and blocks that take turns share their room."""
    objects = integers = 0
    inner: list[Depth] = []
    for statement in block:
        if isinstance(statement, Declare | For):
            kind = (statement.variable if isinstance(statement, Declare) else statement.counter).type
            size = sizes.bytes(kind)
            if isinstance(kind, Array | Record):
                unit = _stated_alignment(kind) + 2 * sizes.pointer_bytes
                objects += size + unit * bool(size % unit)
            else:
                integers += size
        inner += [_variables(each, sizes) for each in statement.blocks()]
    return Depth(objects + deepest(inner).optimised, objects + integers + sum(each.unoptimised for each in inner))


def _stated_alignment(kind: Type) -> int:
    return max((each.alignment for each in parts_of(kind) if isinstance(each, Record)), default=0)


def keeps_frame(function: Function, sizes: Sizes) -> bool:
    """Once inlined, large variables would stay on the stack while their caller goes on to something deeper."""
    return _is_apart(function, _variables(function.body or [], sizes))


def _is_apart(function: Function, variables: Depth) -> bool:
    return function.declaration.keeps_frame or variables.optimised > _MOST_INLINED_BYTES


def _frame_of(function: Function, frame: Depth, sizes: Sizes) -> Depth:
    """One that makes a single call, and has no loop and no object, saves a few registers and passes arguments on."""
    calls = [each for each in function.expressions if isinstance(each, Call)]
    has_blocks = any(each.blocks() for each in function.statements())
    if len(calls) != 1 or has_blocks or _variables(function.body or [], sizes).optimised:
        return frame
    words = 4 + 2 * max(0, calls[0].function.argument_count - _REGISTER_ARGUMENTS)
    return Depth(min(frame.optimised, words * sizes.pointer_bytes), frame.unoptimised)


def stack_depths(
    module: Module, frame: Depth, of_leaf: Callable[[Function], Depth], is_lean: bool = False
) -> dict[Function, Depth]:
    """`frame` is what a function takes besides its variables. `of_leaf` knows the routines and the runtime."""
    depths: dict[Function, Depth] = {}
    inlined: dict[Function, int] = {}  # what a function can add to its caller's own frame
    for function in module.functions():
        if function.body is None:
            depths[function], inlined[function] = of_leaf(function), 0
            continue
        own, callees = _variables(function.body, module.sizes), function.callees
        tasks = [each.task for each in function.statements() if isinstance(each, RunTasks)]
        below = [
            depths[each]
            + Depth(max((inlined[x] for x in callees if x is not each), default=0), 0)
            + frame * (_TASK_FRAMES * (each in tasks))
            for each in callees
        ]
        saved = _frame_of(function, frame, module.sizes) if is_lean else frame
        depths[function] = own + saved + deepest([frame, *below])  # Any function may call memcpy.
        most = max((inlined[each] for each in callees), default=0)
        inlined[function] = 0 if _is_apart(function, own) else own.optimised + most
    return depths
