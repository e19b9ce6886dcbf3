"""Lists the claims that a linked library's functions are right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from curvesmith.claims.group import group_facts
from curvesmith.claims.premises import contracts_of, premises_of
from curvesmith.components.comb import FixedBase
from curvesmith.components.mul import Multiplication
from curvesmith.emit.units import code_files, table_scans
from curvesmith.ir.field import Routine
from curvesmith.language.module import Module
from curvesmith.plan import CurvePlan, Plan
from curvesmith.targets.target import Language
from curvesmith_verify.algebra.definitions import has_definition
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.linked.functions.lemmas import COORDINATES
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.points import EDWARDS
from curvesmith_verify.linked.functions.proof import prove_function
from curvesmith_verify.linked.functions.theorems import EXPORTS, PROCEDURES
from curvesmith_verify.linked.functions.theorems.theorem import Theorem
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Contract
from curvesmith_verify.smt.verdict import Level

KIND = "function"
_WIDEST_WORDS = {"EM_X86_64": 64, "EM_AARCH64": 64, "EM_ARM": 32}
_LEAST_ORDER_BITS = 64  # A toy's exceptional cases are ruled out by trying its scalars, which the rules do not do.


def proved_exports(plan: Plan, module: Module, machine: str) -> list[str]:
    """Those that have a theorem, and whose routines the prover has rules for."""
    return [x.name for x in module.exports if x.name in EXPORTS and _covers(plan, machine, x.name, EXPORTS[x.name])]


def _covers(plan: Plan, machine: str, name: str, theorem: Theorem) -> bool:
    target, stated = plan.target, premises_of(plan).stated
    if target.vectors or target.paths or target.machine.word_bits > _WIDEST_WORDS.get(machine, 0):
        return False
    if name == "fe_reduce" and stated.field.coefficient_bytes == 1:
        return False  # So small a field reads bit by bit, and the rules add up bytes.
    halves = stated.is_binary or any(each.name.startswith("halving_residue") for each in plan.field_routines)
    if halves and (name == "point_decode" or theorem.decodes_key):
        return False  # It tests for the subgroup by traces or quadratic residues, for which there is no rule.
    if (name == "fe_sqrt" or theorem.decodes_key) and (stated.field.degree > 1 or stated.is_binary):
        return False
    if theorem.needs_group and not _has_group(plan):
        return False
    # An Edwards identity has coordinates, and there is no rule for taking them to another model.
    is_mapped = isinstance(plan, CurvePlan) and plan.curve.shape.model == EDWARDS and plan.model.name != "extended"
    return not (is_mapped and ("encoded" in theorem.inputs or theorem.decodes_key))


def _has_group(plan: Plan) -> bool:
    return (
        isinstance(plan, CurvePlan)
        and plan.model.name in COORDINATES
        and plan.curve.order.bit_length() >= _LEAST_ORDER_BITS
    )


def has_linked_calls(plan: Plan) -> bool:
    """Whether a routine that calls kernels is proved as machine code too."""
    return plan.target.machine.word_bits == plan.target.field_machine.word_bits == 64


def function_claims(plan: Plan, module: Module, exports: Sequence[str], binary: bytes) -> Iterator[Obligation]:
    if not exports:
        return
    program = load_code(binary).program
    procedures = [
        name
        for name, theorem in PROCEDURES.items()
        if f"{plan.prefix}_internal_{name}" in program.symbols and _covers(plan, program.machine, name, theorem)
    ]
    library = replace(_library(plan, procedures), keeps_secrets=any(x.name == "bip340_key" for x in module.exports))
    as_text = (Language.C,) if has_linked_calls(plan) else (Language.C, Language.CALLS)
    is_assembly = all(each.printer.language not in as_text for each in code_files(plan))
    for kind, theorems, names in (("procedure", PROCEDURES, procedures), (KIND, EXPORTS, exports)):
        for name in names:
            proof = partial(prove_function, binary, library, name, kind == KIND)
            claim = f"{'the internal ' * (kind != KIND)}{name} {theorems[name].text(library)}"
            yield Obligation(kind, claim, proof, Level.OBJECT if is_assembly else Level.MIXED)


def _library(plan: Plan, procedures: list[str]) -> Library:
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
    comb = plan[FixedBase].comb
    return replace(
        library,
        reads_bits=plan[Multiplication].chosen.kind.name == "ladder",
        group=group_facts(plan),
        scans={each.type: plan.scanned_sizes(each.type) for each in table_scans(plan)},
        basis=plan.curve.splitting.lattice.basis,
        multiples=[x for block in comb.blocks for x in comb.block_multiples(block)] if comb else (),
    )


def _without_lines(contract: Contract) -> Contract:
    routines: dict[str, Any] = {x: replace(y, lines=()) for x, y in vars(contract).items() if isinstance(y, Routine)}
    return replace(contract, **routines)
