"""A step of the Montgomery ladder, as a function of its operands. Its `law` claim says what it computes."""

from collections.abc import Sequence

from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Bit
from curvesmith_verify.linked.functions.elements import Element
from curvesmith_verify.linked.functions.numbers import Numbers

RUNGS = ("UX", "UZ", "VX", "VZ")


def stepped(numbers: Numbers, rungs: Sequence[Element], swaps: Bit, x: Element) -> list[Element]:
    """Swaps U and V if the bit is set, and then gives 2U and U + V. x is that of their difference."""
    return [numbers.field.named((member, *rungs, swaps, x)) for member in RUNGS]


def ladder_rule(numbers: Numbers) -> Rule:
    assert numbers.library.group
    layout, size = numbers.library.group.formulas["xdh_step"].parameters[0].members, numbers.size

    def step(call: Call) -> None:
        result, state, flag = call.arguments
        parts = call.read(state, len(layout) * size, "rungs")
        *rungs, x = (
            numbers.element(call.path, parts[layout.index(each) * size :][:size]).normal() for each in (*RUNGS, "x")
        )
        found = dict(zip(RUNGS, stepped(numbers, rungs, call.flag(flag, may_split=False), x), strict=True)) | {"x": x}
        call.write(result, [byte for each in layout for byte in numbers.stored(found[each])], "rungs")

    return 3, step
