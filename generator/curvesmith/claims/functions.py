"""Lists the claims that a linked library's functions are right."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from curvesmith.claims.group import group_facts
from curvesmith.claims.premises import contracts_of, premises_of
from curvesmith.components.chains import Chains
from curvesmith.components.comb import FixedBase
from curvesmith.components.exceptions import relations
from curvesmith.components.mul import Multiplication
from curvesmith.emit.units import CodeFile, code_files, table_scans
from curvesmith.ir.field import Routine
from curvesmith.language.module import Module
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
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Contract, Premises
from curvesmith_verify.smt.verdict import Level

KIND = "function"
_WIDEST_WORDS = {"EM_X86_64": 64, "EM_AARCH64": 64, "EM_ARM": 32}
_LEAST_ORDER_BITS = 64  # A toy's exceptional cases are ruled out by trying its scalars, which the rules do not do.


def proved_exports(plan: Plan, module: Module, machine: str) -> list[str]:
    """Those that have a theorem, and whose routines the prover has rules for."""
    return [x.name for x in module.exports if x.name in EXPORTS and _covers(plan, machine, x.name, EXPORTS[x.name])]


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
    library = replace(_library(plan, procedures), keeps_secrets=any(x.name == "bip340_key" for x in module.exports))
    files = code_files(plan)
    level = Level.OBJECT if all(is_read_linked(plan, each) for each in files) else Level.MIXED
    for kind, theorems, names in (("procedure", PROCEDURES, procedures), (KIND, EXPORTS, exports)):
        for name in names:
            proof = partial(prove_function, binary, library, name, kind == KIND)
            if kind != KIND and plan.field.code.is_binary and name in maps.MAPS:
                called = [each for each in plan.field_routines if each.name in maps.ROUTINES]
                proof = partial(maps.prove_map, binary, library.symbol(""), name, library.storage, called)
            claim = f"{'the internal ' * (kind != KIND)}{name} {theorems[name].text(library)}"
            yield Obligation(kind, claim, proof, level)


def is_read_linked(plan: Plan, file: CodeFile) -> bool:
    """Whether its routines are proved as they are linked. Of plain C, only that of the carry-less multiplier is."""
    if file.printer.language is Language.CALLS:
        return plan.target.machine.word_bits == plan.target.field_machine.word_bits == 64
    return file.printer.language is not Language.C or (
        file.is_binary and plan.target.platform.triple.startswith("x86_64")
    )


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
