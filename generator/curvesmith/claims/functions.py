"""Lists the claims that a linked library's functions are right."""

from collections.abc import Iterator, Sequence
from functools import partial

from curvesmith.claims.coverage import proved_procedures
from curvesmith.claims.hints import hints_of
from curvesmith.claims.library import linked_library
from curvesmith.claims.procedures import program_of
from curvesmith.emit.units import CodeFile, code_files
from curvesmith.language.module import Module
from curvesmith.language.tree import Function
from curvesmith.plan import Plan
from curvesmith.targets.target import Language
from curvesmith_verify.linked.binary import maps
from curvesmith_verify.linked.functions import dispatch
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.proof import prove_function
from curvesmith_verify.linked.functions.theorems import EXPORTS, PROCEDURES
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.procedures.catalogue import BY_INVARIANTS
from curvesmith_verify.procedures.proof import Procedures, prove_export
from curvesmith_verify.procedures.summaries import LINKED
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level

KIND = "function"
FORWARDING = "each call of a routine reaches that of one path, with the same arguments"


def function_claims(plan: Plan, module: Module, exports: Sequence[str], binary: bytes) -> Iterator[Obligation]:
    if not exports:
        return
    library = linked_library(plan, module, proved_procedures(plan, load_code(binary).program))
    level = Level.OBJECT if all(is_read_linked(plan, each) for each in code_files(plan)) else Level.MIXED
    looping = [each for each in module.exports if each.name in exports and each.name in BY_INVARIANTS]
    yield from _by_invariants(plan, module, library, looping)
    yield from _of_dispatch(library, exports, binary)
    yield from _of_procedures(plan, library, binary, level)
    for name, theorem in ((each, EXPORTS[each]) for each in exports if each in EXPORTS):
        proof = partial(prove_function, binary, library, name, True)
        yield Obligation(
            KIND, f"{name} {theorem.text(library)}", proof, Level.PROCEDURES if theorem.trusts_sums else level
        )


def _by_invariants(plan: Plan, module: Module, library: Library, exports: Sequence[Function]) -> Iterator[Obligation]:
    given = Procedures(program_of(module, exports, LINKED), library, hints_of(plan))
    for name in (each.name for each in exports):
        claim = f"{name} {BY_INVARIANTS[name].statement}"
        yield Obligation(KIND, claim, partial(prove_export, given, name), Level.PROCEDURES)


def _of_dispatch(library: Library, exports: Sequence[str], binary: bytes) -> Iterator[Obligation]:
    if library.forwarders:
        yield Obligation("procedure", FORWARDING, partial(dispatch.prove_forwarders, binary, library), Level.OBJECT)
    for name in (each for each in exports if each in dispatch.STATEMENTS):
        proof = partial(dispatch.prove_choice, binary, library, name)
        yield Obligation(KIND, f"{name} {dispatch.STATEMENTS[name]}", proof, Level.OBJECT)


def _of_procedures(plan: Plan, library: Library, binary: bytes, level: Level) -> Iterator[Obligation]:
    for name in library.procedures:
        proof = partial(prove_function, binary, library, name, False)
        if plan.field.code.is_binary and name in maps.MAPS:
            called = [each for each in plan.field_routines if each.name in maps.ROUTINES]
            proof = partial(maps.prove_map, binary, library, name, called)
        yield Obligation("procedure", f"the internal {name} {PROCEDURES[name].text(library)}", proof, level)


def is_read_linked(plan: Plan, file: CodeFile) -> bool:
    """Whether its routines are proved as they are linked. Of plain C, only that of the carry-less multiplier is."""
    if file.printer.language is Language.CALLS:
        return plan.target.machine.word_bits == plan.target.field_machine.word_bits == 64
    has_multiplier = plan.target.platform.triple.startswith("x86_64") and not file.unit.prefix.endswith("_baseline")
    return file.printer.language is not Language.C or (file.is_binary and has_multiplier)
