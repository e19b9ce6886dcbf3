"""Lists the claims that a linked library's functions are right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from curvesmith.claims.group import group_facts
from curvesmith.claims.premises import contracts_of, premises_of
from curvesmith.claims.procedures import hints_of, program_of
from curvesmith.components.chains import Chains
from curvesmith.components.comb import FixedBase
from curvesmith.components.exceptions import relations
from curvesmith.components.mul import Multiplication
from curvesmith.components.parallel import Parallel
from curvesmith.emit.units import CodeFile, code_files, table_scans
from curvesmith.ir.field import Routine
from curvesmith.language.module import Module
from curvesmith.language.tree import Function
from curvesmith.plan import CurvePlan, Plan
from curvesmith.targets.target import Language
from curvesmith_verify.algebra.definitions import has_definition
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.linked.binary import maps
from curvesmith_verify.linked.functions.lemmas import COORDINATES
from curvesmith_verify.linked.functions.library import ChainFacts, Library
from curvesmith_verify.linked.functions.proof import prove_function
from curvesmith_verify.linked.functions.theorems import EXPORTS, PROCEDURES
from curvesmith_verify.linked.functions.theorems.theorem import Theorem
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.program import Program
from curvesmith_verify.procedures import catalogue
from curvesmith_verify.procedures.proof import Procedures, prove_export
from curvesmith_verify.procedures.summaries import LINKED
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Contract, Premises
from curvesmith_verify.smt.verdict import Level

KIND = "function"
_WIDEST_WORDS = {"EM_X86_64": 64, "EM_AARCH64": 64, "EM_ARM": 32}
_LEAST_ORDER_BITS = 64  # A toy's exceptional cases are ruled out by trying its scalars, which the rules do not do.


def proved_exports(plan: Plan, module: Module, machine: str) -> list[str]:
    """Those that have a theorem, and whose routines the prover has rules for."""
    return [x.name for x in module.exports if _is_proved(plan, machine, x.name)]


def proved_in(plan: Plan, module: Module, program: Program) -> list[str]:
    """Of those that the file has. One that is proved as a procedure needs what it calls to be there too."""

    def has_callees(function: Function) -> bool:
        is_there = f"{plan.prefix}_internal_{function.name}" in program.symbols
        is_summarised = function.name in LINKED and not function.declaration.export
        return is_there if is_summarised else all(map(has_callees, function.callees))

    proved = proved_exports(plan, module, program.machine)
    present = (x for x in module.exports if x.name in proved and f"{plan.prefix}_{x.name}" in program.symbols)
    return [each.name for each in present if each.name in EXPORTS or has_callees(each)]


def _is_proved(plan: Plan, machine: str, name: str) -> bool:
    if name in EXPORTS:
        return _covers(plan, machine, name, EXPORTS[name])
    if name == "mul_parallel_vartime" and isinstance(plan, CurvePlan) and plan[Parallel].beside:
        return False  # Two tasks recode one scalar, and no contract says that they get the same digits.
    return name in catalogue.EXPORTS and _is_proved(plan, machine, "fe_mul" if name.startswith("fe_") else "mul")


def _covers(plan: Plan, machine: str, name: str, theorem: Theorem) -> bool:
    target = plan.target
    if target.vectors or target.paths or target.machine.word_bits > _WIDEST_WORDS.get(machine, 0):
        return False
    if name == "fe_reduce" and plan.field.numbers.coefficient_bits <= 8:
        return False  # So small a field reads bit by bit, and the rules add up bytes.
    if "chain" in theorem.inputs and name != "eac_scalar":
        return isinstance(plan, CurvePlan) and plan.model.has_co_z and _has_group(plan)
    return not theorem.needs_group or _has_group(plan)


def _has_group(plan: Plan) -> bool:
    return (
        isinstance(plan, CurvePlan)
        and plan.model.name in COORDINATES
        and plan.curve.order.bit_length() >= _LEAST_ORDER_BITS
    )


def function_claims(plan: Plan, module: Module, exports: Sequence[str], binary: bytes) -> Iterator[Obligation]:
    if not exports:
        return
    program = load_code(binary).program
    procedures = [
        name
        for name, theorem in PROCEDURES.items()
        if f"{plan.prefix}_internal_{name}" in program.symbols and _covers(plan, program.machine, name, theorem)
    ]
    library = replace(
        linked_library(plan, procedures), keeps_secrets=any(x.name == "bip340_key" for x in module.exports)
    )
    level = Level.OBJECT if all(is_read_linked(plan, each) for each in code_files(plan)) else Level.MIXED
    if looping := [each for each in module.exports if each.name in exports and each.name not in EXPORTS]:
        given = Procedures(program_of(module, looping, LINKED), library, hints_of(plan))
        for each in looping:
            claim = f"{each.name} {catalogue.EXPORTS[each.name].statement}"
            yield Obligation(KIND, claim, partial(prove_export, given, each.name), Level.PROCEDURES)
    for name in procedures:
        proof = partial(prove_function, binary, library, name, False)
        if plan.field.code.is_binary and name in maps.MAPS:
            called = [each for each in plan.field_routines if each.name in maps.ROUTINES]
            proof = partial(maps.prove_map, binary, library.symbol(""), name, library.storage, called)
        yield Obligation("procedure", f"the internal {name} {PROCEDURES[name].text(library)}", proof, level)
    for name, theorem in ((each, EXPORTS[each]) for each in exports if each in EXPORTS):
        proof = partial(prove_function, binary, library, name, True)
        yield Obligation(
            KIND, f"{name} {theorem.text(library)}", proof, Level.PROCEDURES if theorem.trusts_sums else level
        )


def is_read_linked(plan: Plan, file: CodeFile) -> bool:
    """Whether its routines are proved as they are linked. Of plain C, only that of the carry-less multiplier is."""
    if file.printer.language is Language.CALLS:
        return plan.target.machine.word_bits == plan.target.field_machine.word_bits == 64
    return file.printer.language is not Language.C or (
        file.is_binary and plan.target.platform.triple.startswith("x86_64")
    )


def linked_library(plan: Plan, procedures: list[str]) -> Library:
    premises = premises_of(plan)
    library = Library(
        plan.prefix,
        premises,
        {each.name: replace(each, lines=()) for each in plan.field_routines},
        {each.name: formula_of(each) for each in plan.field_routines if has_definition(each.name)},
        [*map(_without_lines, contracts_of(plan, premises))],
        plan.target.machine.word_bits,
        procedures,
    )
    if not isinstance(plan, CurvePlan) or not _has_group(plan):
        return library
    comb, chains = plan[FixedBase].comb, (shape := plan.find(Chains)) and shape.chains
    assert isinstance(premises, Premises)
    return replace(
        library,
        reads_bits=plan[Multiplication].chosen.kind.name == "ladder",
        group=group_facts(plan),
        scans={each.type: plan.scanned_sizes(each.type) for each in table_scans(plan)},
        basis=plan.curve.splitting.lattice.basis,
        multiples=[x for block in comb.blocks for x in comb.block_multiples(block)] if comb else (),
        chains=ChainFacts(chains.bits, relations(premises, (1, premises.eigenvalues[chains.map]))) if chains else None,
    )


def _without_lines(contract: Contract) -> Contract:
    routines: dict[str, Any] = {x: replace(y, lines=()) for x, y in vars(contract).items() if isinstance(y, Routine)}
    return replace(contract, **routines)
