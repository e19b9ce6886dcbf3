"""Lists the claims about a library's routines on vectors."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from curvesmith.components.mul import Multiplication
from curvesmith.emit.lanes import LaneFile
from curvesmith.facts.group import group_facts
from curvesmith.facts.pairing import pairing_facts
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import LaneRoutine
from curvesmith.plan import CurvePlan, Plan
from curvesmith.toolchain import Workshop
from curvesmith_verify.algebra.group import GroupFacts
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.code import sources
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.frames import require_same_frame
from curvesmith_verify.linked.functions.library import LaneFacts
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.pairing.tower import has_tower_law, tower_obligations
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
    plan: Plan,
    premises: FieldPremises,
    file: LaneFile,
    original: bytes,
    binary: bytes | None,
    shop: Workshop,
    path: str,
) -> Iterator[Obligation]:
    """A routine is read from the linked `binary`, if that has it."""
    proof = partial(require_same_frame, (shop.folder / path).read_bytes(), original, True, [])
    yield Obligation(
        "source", f"the directives and conditional code of {path} are the generated ones", proof, Level.COMPARED
    )
    code, internal = shop.assemble(path), f"{plan.prefix}_internal_"
    routines = [*map(interface_of, file.lane_routines)]
    for each in routines:
        read = binary if binary and internal + each.name in load_code(binary).program.symbols else code
        claim, prove = lane_statement(each, premises)
        yield Obligation(
            "code", f"{each.name} in {path} {claim}", partial(prove, read, internal + each.name), Level.OBJECT
        )
    proof = partial(sources.require_exports, code, sorted(internal + each.name for each in routines), "EM_X86_64")
    yield Obligation("code", f"{path} defines nothing else", proof, Level.OBJECT)
    yield from lane_meanings(plan, premises, routines, path)


def lane_statement(routine: LaneRoutine, premises: FieldPremises) -> tuple[str, Callable[[bytes, str | Body], None]]:
    """And its proof, which takes the file and the function."""
    if routine.scalar:
        return "computes its proved IR", partial(prove_carryless_routine, routine=routine)
    if routine.formula:
        claim = f"computes {routine.formula.name}{' in each lane' * (routine.calls > 1)}, with each factor below 2^52"
        return claim, partial(prove_lane_routine, routine=routine, field=premises.meaning)
    return f"gives the indexed one of {routine.parameters[1].count} entries", partial(prove_lane_scan, routine=routine)


def lane_meanings(
    plan: Plan, premises: FieldPremises, routines: Sequence[LaneRoutine], path: str
) -> Iterator[Obligation]:
    """What does not depend on their machine code."""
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


def _meanings(plan: Plan, premises: FieldPremises, routines: Sequence[LaneRoutine]) -> Iterator[Obligation]:
    for routine, formula in ((x, x.formula) for x in routines if x.formula and x.formula.name.endswith(COPIES)):
        yield Obligation("formula", f"the formula of {routine.name} is a copy", partial(prove_copy, formula))
    unproved = _without_a_law(plan, premises, routines)
    for routine, formula in ((x, x.formula) for x in unproved if x.formula and has_tower_law(x.formula.name)):
        meaning = replace(premises.meaning, constants=dict(routine.constants))
        (claim,) = tower_obligations(pairing_facts(plan), meaning, [formula])
        yield replace(claim, claim=f"in lanes, {claim.claim}")
    if others := [x for x in unproved if x.formula and not has_tower_law(x.formula.name)]:
        facts = _packed_facts(plan, premises, routines)
        assert facts
        assert all(each.calls == 1 and each.constants.items() <= facts.field.constants.items() for each in others)
        names = [each.formula.name for each in others if each.formula]
        if "point_window" in names:  # Its law is that it is made of the steps below, unless there are these others.
            assert not any(x.startswith("point_double_add") or x.endswith("_partial") for x in facts.formulas)
            names += [each for each in ("point_double", "point_add_entry") if each not in names]
        yield from (replace(x, claim=f"in lanes, {x.claim}") for x in law_obligations(facts, names))


def _without_a_law(plan: Plan, premises: FieldPremises, routines: Sequence[LaneRoutine]) -> list[LaneRoutine]:
    """A formula that a scalar routine has too, with the same constants and coordinates, needs no second proof."""
    proved = {each.name: formula_of(each).without_flag().statements for each in plan.field_routines}
    proved |= {"fe_mul_many": proved["fe_mul"]}
    converts = isinstance(plan, CurvePlan) and plan.packed and plan.packed.model.name != plan.model.name

    def is_proved(routine: LaneRoutine, formula: Formula) -> bool:
        is_moved = converts and routine.calls == 1 and {"point", "entry"} & {x.type for x in formula.parameters}
        is_same = proved.get(formula.name) == formula.statements and formula.name != "point_window"
        return is_same and routine.constants.items() <= premises.constants.items() and not is_moved

    return [x for x in routines if x.formula and not x.formula.name.endswith(COPIES) and not is_proved(x, x.formula)]


def _packed_facts(plan: Plan, premises: FieldPremises, routines: Sequence[LaneRoutine]) -> GroupFacts | None:
    packed = [(each.formula, each.constants) for each in routines if each.calls == 1 and each.formula]
    if not packed or not isinstance(plan, CurvePlan) or not (view := plan.packed):
        return None
    facts, constants = group_facts(plan), view.group.constants | dict(premises.constants)
    meaning = replace(facts.field, constants=constants | {x: y for _, own in packed for x, y in own.items()})
    formulas = view.group.formulas | {x.name: x for x, _ in packed if not x.name.endswith(COPIES)}
    window = ranking.chosen.window if (ranking := plan[Multiplication].packed) else facts.window
    return replace(facts, field=meaning, coordinates=view.model.name, formulas=formulas, window=window)


def lane_facts(plan: Plan, premises: FieldPremises, file: LaneFile) -> LaneFacts:
    routines = [replace(interface_of(each), scalar=None) for each in file.lane_routines]
    return LaneFacts({each.name: each for each in routines}, _packed_facts(plan, premises, routines))
