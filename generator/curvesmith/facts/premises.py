"""Gives the prover a library's resolved spec as text, with the witnesses that it will check."""

from curvesmith.components.vartime import VariableTime
from curvesmith.plan import CurvePlan, Plan
from curvesmith_verify.reference.stated import read_stated, read_stated_field
from curvesmith_verify.smt.premises import Contract, FieldPremises, Premises


def premises_of(plan: Plan) -> FieldPremises:
    if isinstance(plan, CurvePlan):
        return group_premises(plan)
    return FieldPremises(read_stated_field(plan.request.resolved_spec), plan.meaning.radix, plan.constants)


def group_premises(plan: CurvePlan) -> Premises:
    splitting, stated = plan.curve.splitting, read_stated(plan.request.resolved_spec)
    images = tuple((splitting.map_of(i), each.source) for i, each in enumerate(splitting.images) if i)
    tau = plan[VariableTime].tau
    return Premises(
        stated, plan.meaning.radix, plan.constants, (*splitting.maps,), images, tau.eigenvalue if tau else 0
    )


def contracts_of(plan: Plan, premises: FieldPremises) -> list[Contract]:
    halvings = {each.contract.split.name: each.halvings for each in plan.splits}
    return [premises.restate(each, halvings.get(each.routines[0].name, 0)) for each in plan.contracts]
