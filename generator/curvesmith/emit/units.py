"""Shares a plan's routines out among the files that the target's printers write."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from curvesmith.fields.lowering import MOST_OPERANDS
from curvesmith.ir.field import Equals, Routine
from curvesmith.plan import CurvePlan, Plan
from curvesmith.targets import calls
from curvesmith.targets.target import Language, Printer, Scan, Target, Unit

MATRIX_FUNCTIONS = ("base_apply_matrix", "base_apply_table")
_WIDE_BITS, _WIDE_BITS_IN_HIGH_DEGREE = 320, 128
_MOST_CACHED_COST = 8000  # of a doubling and an addition, which then take about 40 KB
_DOUBLING = "point_double_partial"
_LOOP_ROUTINES = frozenset({"point_double", _DOUBLING, "point_add_entry", "point_add_entry_partial"})
_ALL_LOOP_ROUTINES = _LOOP_ROUTINES | {"point_add_affine", "point_add_affine_partial", "point_add_co_z"}


@dataclass(frozen=True)
class CodeFile:
    path: str
    printer: Printer
    unit: Unit
    is_binary: bool = False

    @cached_property
    def routines(self) -> Sequence[Routine]:
        return self.printer.holds(self.unit)

    @property
    def scans(self) -> Sequence[Scan]:
        return () if self.printer.language is Language.CALLS else self.unit.scans

    @property
    def functions(self) -> list[str]:
        """That it defines, by their short names."""
        names = [*(each.name for each in self.routines), *(f"{each.type}_lookup" for each in self.scans)]
        return [*names, *MATRIX_FUNCTIONS] if self.is_binary else names

    def text(self, prefix: str) -> str:
        if self.unit.prefix == prefix or self.path.endswith(".S"):
            return self.printer.print(self.unit)
        renamed = "".join(f"#define {prefix}_internal_{x} {self.unit.prefix}_internal_{x}\n" for x in self.functions)
        # Otherwise a sanitizer's wrappers would rename them too. Calls of kernels say so themselves.
        renamed += "#define DEFINES_ROUTINES\n" * (self.printer.language is Language.C)
        return (
            f"/* One of the paths that {prefix}_dispatch.c picks from. */\n{renamed}\n{self.printer.print(self.unit)}"
        )


def table_scans(plan: Plan) -> list[Scan]:
    if not isinstance(plan, CurvePlan):
        return []
    layouts = ("entry",) if plan.group.entries_are_affine else ("entry", "affine")
    return [Scan(layout, plan.costs.words(layout)) for layout in layouts]


def code_files(plan: Plan) -> list[CodeFile]:
    own = {each.path: each for files in code_paths(plan).values() for each in files}
    if not (shared := shared_routines(plan)):
        return [*own.values()]
    printer = plan.target.paths[0][1].routines
    return [*own.values(), CodeFile(f"src/{plan.prefix}_{printer.file}", printer, _unit(plan, "", shared))]


def shared_routines(plan: Plan) -> Sequence[Routine]:
    """Of a dispatching library: those on scalars and for divsteps, which take little of the time, exist only once."""
    is_shared = plan.target.paths and isinstance(plan, CurvePlan)
    return plan.routines[len(plan.field_routines) :] if is_shared else ()


def code_paths(plan: Plan) -> dict[str, list[CodeFile]]:
    """The files that run together, by the name of their path. One that an earlier path has already is shared."""
    paths: dict[str, list[CodeFile]] = {}
    printed: dict[Printer, CodeFile] = {}
    for name, target in plan.target.paths or [("", plan.target)]:
        own = target
        if paths and target.vectors and not isinstance(plan, CurvePlan):
            # A field alone is kept small, and its single products would only be encoded anew.
            own = replace(target, binary=plan.target.paths[-2][1].binary)
        files = [printed.setdefault(each.printer, each) for each in _files(plan, own, name)]
        if files not in paths.values():
            paths[name] = files
    return paths


def hosted_assembly(plan: Plan) -> list[CodeFile]:
    """The files that a sanitizer cannot see into."""
    return [x for x in code_files(plan) if plan.target.platform.is_hosted and x.printer.language is not Language.C]


def _unit(plan: Plan, path: str, routines: Sequence[Routine]) -> Unit:
    target = plan.target
    return Unit(
        prefix="_".join(filter(None, (plan.prefix, path))),
        header=f"{plan.prefix}_internal.h",
        word_bits=target.machine.word_bits,
        routines=routines,
        lag=plan.choices.lag,
        is_cramped=target.is_cramped,
        is_short=plan.request.economy.has_short_code,
        is_wide=_is_wide(plan) or bool(plan.long_routines),
    )


def _is_wide(plan: Plan) -> bool:
    numbers = plan.field.numbers
    return numbers.coefficient_bits > (_WIDE_BITS if numbers.degree <= 4 else _WIDE_BITS_IN_HIGH_DEGREE)


def _files(plan: Plan, target: Target, path: str) -> list[CodeFile]:
    is_binary, own = plan.field.code.is_binary, plan.routines[: len(plan.routines) - len(shared_routines(plan))]
    printers = (target.binary,) if is_binary else target.prime
    field = _unit(plan, path, plan.field_routines if printers else ())
    if target.calls_kernels and not is_binary:
        routines = [*field.routines, *(x for x in own[len(field.routines) :] if _suits_kernels(x, target))]
        whole = _LOOP_ROUTINES if plan.field.is_inlined else ()
        field = replace(field, routines=routines, callers=frozenset(x.name for x in routines if x.name not in whole))
    printed = {each.name for each in field.routines}
    others = [each for each in own if each.name not in printed]
    rest = replace(field, routines=others, scans=table_scans(plan), callers=frozenset())
    if printers and printers[0].measure:  # Its scans are assembly too.
        field, rest = replace(field, scans=rest.scans), replace(rest, scans=())
    parts = [*((each, field) for each in printers), *[(target.routines, rest)] * bool(rest.routines or rest.scans)]
    if target.calls_wide_kernels and rest.is_wide and not is_binary:
        rest = replace(rest, callers=_callers_in_wide_field(plan))
        parts = [*[(calls.PRINTER, rest)] * bool(rest.callers), (target.routines, rest)]
    return [CodeFile(f"src/{x.prefix}_{printer.file}", printer, x, is_binary and x is field) for printer, x in parts]


def _suits_kernels(routine: Routine, target: Target) -> bool:
    """Of one on integers. Otherwise it is C."""
    machine = target.field_machine
    return routine.word_bits == machine.word_bits and all(
        len(x.operands) <= machine.most_terms for x in routine.steps()
    )


def inlines_loops(plan: CurvePlan) -> bool:
    """In a wide field. Unless a tuning knows better, it does if their code fits the instruction cache."""
    fits = plan.costs["point_double"] + plan.costs["point_add_entry"] <= _MOST_CACHED_COST
    return plan.preferences.optimize == "speed" and (fits if plan.choices.inlined is None else plan.choices.inlined)


def _callers_in_wide_field(plan: Plan) -> frozenset[str]:
    """All but the steps of loops, if those are inlined. Of them, a dispatching library spares one."""
    loops: set[str] = set()
    if isinstance(plan, CurvePlan) and inlines_loops(plan):
        steps = {x.name for each in plan.parts if each.lowered for x in each.lowered.routines}
        loops = (
            {plan.costs.group.aliases.get(_DOUBLING, _DOUBLING)} if plan.target.paths else steps | _ALL_LOOP_ROUTINES
        )
    usual = (each for each in plan.field_routines if each.name not in loops and _is_wide(plan))
    return frozenset({each.name for each in usual if not _is_best_whole(each)} | plan.long_routines)


def _is_best_whole(routine: Routine) -> bool:
    """If it has one product at most, or a sum with more terms than a call has registers."""
    products = sum(isinstance(x.claim, Equals) and x.claim.polynomial.degree == 2 for x in routine.steps())
    return products <= 1 or any(len(step.operands) > MOST_OPERANDS for step in routine.steps())
