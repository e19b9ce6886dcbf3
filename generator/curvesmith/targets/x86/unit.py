"""The x86-64 targets: one assembly function for each routine, and a table scan on AVX2."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

from curvesmith.ir.builder import Machine, Multiplier
from curvesmith.ir.field import Routine
from curvesmith.rendering import block_comment, prototype, render
from curvesmith.targets import calls, carryless, platforms
from curvesmith.targets.portable import PORTABLE64
from curvesmith.targets.program import Comment, hoist_stores, inline
from curvesmith.targets.target import Assembled, Language, Printer, Scan, Target, Unit
from curvesmith.targets.x86.check import check
from curvesmith.targets.x86.instructions import ARGUMENT_REGISTERS, Instruction, Pooled
from curvesmith.targets.x86.printer import pool_label, print_body
from curvesmith.targets.x86.schedule import assign_flags, staggered
from curvesmith.targets.x86.selection import select_instructions
from curvesmith.targets.x86.vectors.unit import AVX_512

_CARRYLESS_OPERATIONS = "targets/carryless_x86.c.j2"
_MOST_PUSHED = 9  # the return address, and the eight registers that Windows has a callee save
_VECTORS_PER_PASS = 10  # of the 16 vector registers; the scan needs the rest


@dataclass(frozen=True)
class Compiled:
    code: list[Instruction | Comment]
    stack_words: int


@dataclass(frozen=True)
class _Text:
    unit: Unit
    functions: list[Assembled]
    pool: dict[str, str]
    scans: list[tuple[Scan, str, list[list[int]]]]


def compile_routine(routine: Routine, lag: int = 0) -> Compiled:
    program = inline(routine, staggered(routine, lag))
    scheduled = hoist_stores(program)
    allocated = select_instructions(scheduled, assign_flags(scheduled))
    check(program, allocated.code)
    return Compiled(allocated.code, allocated.stack_words)


_compiled = lru_cache(256)(compile_routine)  # a frame's size is needed before the code is printed


def _stack_bytes(routine: Routine, unit: Unit) -> int:
    return 8 * (_compiled(routine, unit.lag).stack_words + _MOST_PUSHED)


def _spills(routine: Routine, unit: Unit) -> bool:
    return _compiled(routine, unit.lag).stack_words > 0


def _contract(routine: Routine, compiled: Compiled) -> str:
    registers = zip(routine.parameters, ARGUMENT_REGISTERS, strict=False)
    count = sum(isinstance(each, Instruction) for each in compiled.code)
    return block_comment(
        *[prototype(routine), ""] * (routine.parameters[0].type != routine.parameters[0].name),
        routine.summary,
        f"Takes {', '.join(f'{parameter.name} in {register}' for parameter, register in registers)}. "
        f"{count} instructions, {8 * compiled.stack_words} bytes of stack.",
    )


def _scan_passes(entry_words: int) -> tuple[str, list[list[int]]]:
    """The vector width, and the byte offsets that each pass over the table gathers. The last may overlap."""
    width = 4 if entry_words >= 4 else 2
    offsets = [8 * min(start, entry_words - width) for start in range(0, entry_words, width)]
    passes = [offsets[i : i + _VECTORS_PER_PASS] for i in range(0, len(offsets), _VECTORS_PER_PASS)]
    return ("ymm" if width == 4 else "xmm"), passes


def _print_unit(unit: Unit) -> str:
    functions = []
    pooled: set[int] = set()
    for routine in calls.assembled(unit):
        compiled = _compiled(routine, unit.lag)
        operands = (x for each in compiled.code if isinstance(each, Instruction) for x in each.operands)
        pooled.update(operand.value for operand in operands if isinstance(operand, Pooled))
        body = "\n".join(print_body(compiled.code, compiled.stack_words, len(routine.parameters))).strip("\n")
        functions.append(Assembled(routine.name, _contract(routine, compiled), body))
    scans = [(scan, *_scan_passes(scan.words)) for scan in unit.scans]
    pool = {pool_label(value): f"{value:#018x}" for value in sorted(pooled)}
    return render("targets/x86_64.S.j2", _Text(unit, functions, pool, scans))


def _carryless(pairs: bool, is_evex: bool = False) -> Printer:
    printing = partial(carryless.print_unit, operations=_CARRYLESS_OPERATIONS, pairs=pairs, is_evex=is_evex)
    return Printer("carryless.c", Language.C, printing)


X86_64_ADX = Target(
    "x86_64-adx",
    "x86-64 assembly with BMI2, ADX and AVX2; 128-bit PCLMULQDQ",
    Machine(64, Multiplier.TWO_CHAINS),
    Printer("routines.S", Language.X86_64, _print_unit, _stack_bytes, holds=calls.assembled, spills=_spills),
    _carryless(pairs=False),
    scan_cost_per_word=0.45,
    calls_wide_kernels=True,
    platform=platforms.X86_64,
    cpu_features=("bmi2", "adx", "avx2", "pclmulqdq"),
)
X86_64_VPCLMUL = replace(
    X86_64_ADX,
    name="x86_64-vpclmul",
    description="as x86_64-adx, with binary products paired on 256-bit VPCLMULQDQ",
    binary=_carryless(pairs=True),
    cpu_features=(*X86_64_ADX.cpu_features, "vpclmulqdq"),
    pairs_products=True,
    carryless_slowdown=0.75,
)
X86_64_AVX512 = replace(
    X86_64_VPCLMUL,
    name="x86_64-avx512",
    description="as x86_64-vpclmul, with products in the lanes of AVX-512 IFMA",
    binary=_carryless(pairs=True, is_evex=True),
    vectors=AVX_512,
    cpu_features=(*X86_64_ADX.cpu_features, *AVX_512.cpu_features),
)
X86_64_DISPATCH = replace(
    X86_64_AVX512,
    name="x86_64-dispatch",
    description="the other x86-64 targets and portable C in one library, chosen at run time",
    paths=(("baseline", PORTABLE64), ("adx", X86_64_ADX), ("vpclmul", X86_64_VPCLMUL), ("avx512", X86_64_AVX512)),
    cpu_features=(),
)
