"""Lane routines as assembly: `select` picks the instructions, `schedule` orders them, and `Allocation` prints."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from curvesmith.ir.lanes import FRAME, Code, Kernel, Kind, LaneRoutine
from curvesmith.rendering import block_comment, lane_prototype, render
from curvesmith.targets.target import Assembled, LaneCode, VectorUnit
from curvesmith.targets.x86.instructions import ARGUMENT_REGISTERS
from curvesmith.targets.x86.vectors.allocation import Allocation, line, low_half
from curvesmith.targets.x86.vectors.schedule import Schedule, schedule
from curvesmith.targets.x86.vectors.selection import Instruction, Pooled, select

_FRAME_REGISTER = "rax"
_ALIGNMENT, _PAGE_BYTES = 64, 4096
_CALL_BYTES = 16  # two return addresses


@dataclass(frozen=True)
class _Text:
    prefix: str
    functions: list[Assembled]
    kernels: list[Assembled]
    pool: dict[str, str]


@lru_cache(512)
def _scheduled(routine: LaneRoutine | Kernel) -> tuple[list[Instruction], Schedule]:
    parameters = routine.parameters if isinstance(routine, LaneRoutine) else ()
    types = {each.name: each.storage.name for each in parameters if each.storage} | {FRAME: FRAME}
    code = select(routine.ops, routine.lanes)
    return code, schedule(code, types)


class _File:
    def __init__(self) -> None:
        self.pool: dict[Pooled, str] = {}
        self.kernels: dict[Kernel, Assembled] = {}
        self._kernel_slots: dict[Kernel, int] = {}
        self._stems: Counter[str] = Counter()

    def label(self, item: Pooled | Kernel) -> str:
        if isinstance(item, Kernel):
            return self.kernels[item].name
        name = f"word_{item.words[0]:x}" if len(item.words) == 1 else f"vector_{len(self.pool)}"
        return self.pool.setdefault(item, f".L{name}")

    def _slots_of(self, kernel: Kernel) -> int:
        if kernel not in self.kernels:
            operands = 1 + max(op.numbers[0] for op in kernel.ops if op.code in (Code.LOAD, Code.STORE)) // kernel.lanes
            code, (order, _) = _scheduled(kernel)
            body = Allocation(kernel.lanes, {FRAME: _FRAME_REGISTER}, operands, self.label).run(code, order)
            self._stems[stem := f"{kernel.name}_x{kernel.lanes}"] += 1
            contract = block_comment(f"{kernel.summary} Its operands lie in a row at {_FRAME_REGISTER}.")
            self.kernels[kernel] = Assembled(f"{stem}_{self._stems[stem]}", contract, "\n".join(body.lines))
            self._kernel_slots[kernel] = body.slots
        return self._kernel_slots[kernel]

    def function(self, routine: LaneRoutine) -> tuple[Assembled, int]:
        """With its bytes of stack."""
        bases = dict(zip((each.name for each in routine.parameters), ARGUMENT_REGISTERS, strict=False))
        first_slot = max(map(self._slots_of, routine.kernels), default=0)
        code, (order, _) = _scheduled(routine)
        body = Allocation(routine.lanes, bases | {FRAME: _FRAME_REGISTER}, first_slot, self.label).run(code, order)
        frame = body.slots and body.slots * 8 * routine.lanes + _ALIGNMENT
        lines = [
            *_claiming(frame),
            *(line("neg", low_half(bases[each.name])) for each in routine.parameters if each.kind is Kind.FLAG),
            *body.lines,
            "",
            line("vzeroupper"),
            *[line("UNFRAME", str(frame))] * bool(frame),
        ]
        takes = ", ".join(f"{name} in {register}" for name, register in bases.items())
        size = sum(each.lstrip().startswith(("v", "k", "call")) for each in body.lines)
        contract = block_comment(
            lane_prototype(routine), "", routine.summary, f"Takes {takes}. {size} instructions, {frame} bytes of stack."
        )
        return Assembled(routine.name, contract, "\n".join(lines)), frame + _CALL_BYTES


def _claiming(frame: int) -> list[str]:
    """A page at a time, touching each, so that the frame cannot step over the stack's guard."""
    lines = []
    for start in range(0, frame, _PAGE_BYTES):
        lines += [line("or", "qword ptr [rsp]", "0")] * bool(start) + [
            line("FRAME", str(min(_PAGE_BYTES, frame - start)))
        ]
    aligning = [
        line("lea", _FRAME_REGISTER, f"[rsp + {_ALIGNMENT - 1}]"),
        line("and", _FRAME_REGISTER, f"-{_ALIGNMENT}"),
    ]
    return [*lines, line("BODY"), *aligning * bool(frame)]


def _print(prefix: str, routines: Sequence[LaneRoutine]) -> LaneCode:
    file = _File()
    functions = {each.name: file.function(each) for each in routines}
    by_size = sorted(file.pool.items(), key=lambda item: -len(item[0].words))  # So each is aligned to its size.
    pool = {label: ", ".join(map(hex, each.words)) for each, label in by_size}
    text = _Text(prefix, [each for each, _ in functions.values()], [*file.kernels.values()], pool)
    return LaneCode(render("targets/x86_64_lanes.S.j2", text), {name: size for name, (_, size) in functions.items()})


AVX_512 = VectorUnit(
    lanes=8,
    print=_print,
    cycles=lambda routine: _scheduled(routine)[1].cycles,
    cpu_features=("vpclmulqdq", "avx512f", "avx512dq", "avx512vl", "avx512ifma"),
)
