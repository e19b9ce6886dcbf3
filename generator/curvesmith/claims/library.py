"""Tells the prover of functions what a library has."""

from dataclasses import replace
from typing import Any

from curvesmith.algorithms.ratios import non_square_of
from curvesmith.claims.coverage import has_group
from curvesmith.claims.lanes import lane_facts
from curvesmith.components.chains import Chains, chain_facts
from curvesmith.components.comb import FixedBase
from curvesmith.components.equations import Equations
from curvesmith.components.mul import Multiplication
from curvesmith.emit.lanes import LaneFile
from curvesmith.emit.units import code_paths, table_scans
from curvesmith.facts.group import group_facts
from curvesmith.facts.premises import contracts_of, premises_of
from curvesmith.ir.field import Routine
from curvesmith.language.module import Module
from curvesmith.methods.chains import PAIR
from curvesmith.plan import CurvePlan, Plan
from curvesmith_verify.algebra.definitions import has_definition
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.linked.functions.library import Forwarder, Library
from curvesmith_verify.smt.premises import Contract, Premises

_SCAN_ARGUMENTS, _MATRIX_ARGUMENTS = 4, 3


def linked_library(plan: Plan, module: Module, procedures: list[str]) -> Library:
    premises, numbers = premises_of(plan), plan.field.numbers
    library = Library(
        plan.prefix,
        premises,
        {each.name: replace(each, lines=()) for each in plan.field_routines},
        {each.name: formula_of(each) for each in plan.field_routines if has_definition(each.name)},
        [*map(_without_lines, contracts_of(plan, premises))],
        plan.target.machine.word_bits,
        procedures,
        keeps_secrets=any(each.name == "bip340_key" for each in module.exports),
        lanes=lane_facts(plan, premises, file) if (file := LaneFile.of(plan, module)) else None,
        non_square=() if numbers.prime == 2 else numbers.coefficients(non_square_of(numbers, plan.field.formulas)),
        paths=len(plan.target.paths),
        path_symbol=f"{plan.root_prefix}_internal_path",
        forwarders=_forwarders(plan),
        has_eddsa=any(each.name.startswith("eddsa_") for each in module.exports),
    )
    if not isinstance(plan, CurvePlan) or not has_group(plan):
        return library
    comb, chains = plan[FixedBase].comb, (shape := plan.find(Chains)) and shape.chains
    multiples = [x for block in comb.blocks for x in comb.block_multiples(block)] if comb else []
    assert isinstance(premises, Premises)
    return replace(
        library,
        reads_bits=plan[Multiplication].chosen.kind.name == "ladder",
        group=group_facts(plan),
        scans={each.type: plan.scanned_sizes(each.type) for each in table_scans(plan)},
        basis=plan.curve.splitting.lattice.basis,
        multiples=multiples + ([chains.eigenvalue] if chains and chains.start == PAIR else []),
        chains=chain_facts(plan, premises) if chains else None,
        decodes_commitments=bool((check := plan.find(Equations)) and check.decodes),
    )


def _forwarders(plan: Plan) -> dict[str, Forwarder]:
    symbols: dict[str, dict[str, None]] = {}
    for file in (x for files in code_paths(plan).values() for x in files) if plan.target.paths else ():
        for name in file.functions:
            symbols.setdefault(name, {})[f"{file.unit.prefix}_internal_{name}"] = None
    shapes = {each.name: (len(each.parameters), each.returns is not None) for each in plan.routines}
    shapes |= {f"{each.type}_lookup": (_SCAN_ARGUMENTS, False) for each in table_scans(plan)}
    return {x: Forwarder(*shapes.get(x, (_MATRIX_ARGUMENTS, False)), [*own]) for x, own in symbols.items()}


def _without_lines(contract: Contract) -> Contract:
    routines: dict[str, Any] = {x: replace(y, lines=()) for x, y in vars(contract).items() if isinstance(y, Routine)}
    return replace(contract, **routines)
