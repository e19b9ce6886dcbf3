"""Lists the claims about a library's routines on vectors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from curvesmith.claims.group import group_facts
from curvesmith.emit.lanes import LaneFile
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.plan import CurvePlan, Plan
from curvesmith.toolchain import Workshop
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.code import sources
from curvesmith_verify.code.frames import require_same_frame
from curvesmith_verify.smt.formulas import prove_formula
from curvesmith_verify.smt.obligations import Obligation, kernel_obligations
from curvesmith_verify.smt.premises import FieldPremises
from curvesmith_verify.smt.verdict import Level
from curvesmith_verify.smt.wiring import prove_wiring
from curvesmith_verify.vectors.carryless import prove_carryless_routine
from curvesmith_verify.vectors.routines import interface_of, prove_lane_routine
from curvesmith_verify.vectors.scans import prove_lane_scan
from curvesmith_verify.vectors.types import COPIES, prove_copy, prove_storages


def lane_claims(
    plan: Plan, premises: FieldPremises, file: LaneFile, original: bytes, shop: Workshop, path: str
) -> Iterator[Obligation]:
    proof = partial(require_same_frame, (shop.folder / path).read_bytes(), original, True, [])
    yield Obligation(
        "source", f"the directives and conditional code of {path} are the generated ones", proof, Level.COMPARED
    )
    code, internal = shop.assemble(path), f"{plan.prefix}_internal_"
    routines = [*map(interface_of, file.lane_routines)]
    for each in routines:
        if each.scalar:
            proof, claim = partial(prove_carryless_routine, code, internal + each.name, each), "computes its proved IR"
        elif each.formula:
            proof = partial(prove_lane_routine, code, internal + each.name, each, premises.meaning)
            claim = f"computes {each.formula.name}{' in each lane' * (each.calls > 1)}, with each factor below 2^52"
        else:
            proof = partial(prove_lane_scan, code, internal + each.name, each)
            claim = f"gives the indexed one of {each.parameters[1].count} entries"
        yield Obligation("code", f"{each.name} in {path} {claim}", proof, Level.OBJECT)
    proof = partial(sources.require_exports, code, sorted(internal + each.name for each in routines), "EM_X86_64")
    yield Obligation("code", f"{path} defines nothing else", proof, Level.OBJECT)
    scalar = [replace(each, lines=()) for each in plan.field_routines]
    proof = partial(prove_storages, routines, scalar, premises.radix)
    yield Obligation("ranges", f"what a routine of {path} stores, any other can load", proof)
    yield from _meanings(plan, premises, routines)
    if own := [replace(each.scalar, name=each.name) for each in routines if each.scalar]:
        yield from kernel_obligations(own, is_binary=True)
        for routine, formula in zip(own, (each.formula for each in routines if each.scalar), strict=True):
            assert formula
            assert formula_of(routine).statements == formula.statements
            yield Obligation(
                "formula", f"{routine.name} computes its formula", partial(prove_formula, routine, premises.meaning)
            )
        yield Obligation("ranges", f"each value of {path} is used within its range", partial(prove_wiring, own, {}))


def _meanings(plan: Plan, premises: FieldPremises, routines: list[LaneRoutine]) -> Iterator[Obligation]:
    """A formula that a scalar routine has too, with the same constants, needs no second proof."""
    proved = {each.name: formula_of(each).without_flag().statements for each in plan.field_routines}
    proved |= {"fe_mul_many": proved["fe_mul"]}
    others: dict[str, Formula] = {}
    constants = dict(premises.constants)
    for routine, formula in ((x, x.formula) for x in routines if x.formula):
        if formula.name.endswith(COPIES):
            yield Obligation("formula", f"the formula of {routine.name} is a copy", partial(prove_copy, formula))
        elif (
            proved.get(formula.name) != formula.statements
            or not routine.constants.items() <= premises.constants.items()
        ):
            others[formula.name] = formula
            constants |= routine.constants
    if others:
        assert isinstance(plan, CurvePlan)
        assert plan.packed
        assert all(x.constants.items() <= constants.items() for x in routines if x.formula in others.values())
        facts, view = group_facts(plan), plan.packed
        meaning = replace(facts.field, constants=view.group.constants | constants)
        facts = replace(facts, field=meaning, coordinates=view.model.name, formulas=view.group.formulas | others)
        yield from (replace(x, claim=f"in lanes, {x.claim}") for x in law_obligations(facts, others))
