"""Lists the claims that a linked library's functions are right."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from curvesmith.claims.group import group_facts
from curvesmith.claims.premises import contracts_of, premises_of
from curvesmith.components.comb import FixedBase
from curvesmith.emit.units import table_scans
from curvesmith.ir.field import Routine
from curvesmith.plan import CurvePlan, Plan
from curvesmith_verify.algebra.definitions import has_definition
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.linked.functions.proof import prove_function
from curvesmith_verify.linked.functions.theorems import EXPORTS, PROCEDURES
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import Contract
from curvesmith_verify.smt.verdict import Level

KIND = "function"


def function_claims(plan: Plan, exports: Collection[str], binary: bytes, symbols: Collection[str]) -> Iterator[Obligation]:
    procedures = [name for name in PROCEDURES if f"{plan.prefix}_internal_{name}" in symbols]
    if plan.field.numbers.degree > 1:
        procedures, exports = ([x for x in each if x != "fe_sqrt"] for each in (procedures, exports))
    library = replace(_library(plan, procedures), keeps_secrets="bip340_key" in exports)
    for name in procedures:
        claim = f"the internal {name} {PROCEDURES[name].statement.format(bytes=library.most_bytes)}"
        yield Obligation("procedure", claim, partial(prove_function, binary, library, name, False), Level.OBJECT)
    for name in (each for each in exports if each in EXPORTS):
        claim = f"{name} {EXPORTS[name].statement.format(bytes=library.most_bytes)}"
        yield Obligation(KIND, claim, partial(prove_function, binary, library, name, True), Level.OBJECT)


def _library(plan: Plan, procedures: list[str]) -> Library:
    premises = premises_of(plan)
    library = Library(
        plan.prefix,
        premises,
        {each.name: replace(each, lines=()) for each in plan.field_routines},
        {each.name: formula_of(each) for each in plan.field_routines if has_definition(each.name)},
        [*map(_without_lines, contracts_of(plan, premises))],
        procedures,
    )
    if not isinstance(plan, CurvePlan):
        return library
    comb = plan[FixedBase].comb
    return replace(
        library,
        group=group_facts(plan),
        scans={each.type: plan.scanned_sizes(each.type) for each in table_scans(plan)},
        basis=plan.curve.splitting.lattice.basis,
        multiples=[x for block in comb.blocks for x in comb.block_multiples(block)] if comb else (),
    )


def _without_lines(contract: Contract) -> Contract:
    return replace(contract, **{x: replace(y, lines=()) for x, y in vars(contract).items() if isinstance(y, Routine)})
