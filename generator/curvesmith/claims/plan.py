"""The claims that follow from a plan alone: of its IR, its formulas and its components' algorithms."""

from curvesmith.claims.groups import of_group
from curvesmith.claims.pairing import pairing_obligations
from curvesmith.components.component import CurveComponent, Library
from curvesmith.facts.group import group_facts, jacobian_facts
from curvesmith.facts.premises import contracts_of, premises_of
from curvesmith.plan import CurvePlan, Plan
from curvesmith_verify.algebra.genus2.laws import jacobian_obligations
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.smt.obligations import Obligation, obligations
from curvesmith_verify.smt.premises import Premises


def plan_obligations(plan: Plan) -> list[Obligation]:
    listed = [claim for each in plan.groups for claim in of_group(each, _of_one_group(each))]
    return [*listed, *pairing_obligations(plan.g2)] if plan.g2 else listed


def _of_one_group(plan: Plan) -> list[Obligation]:
    premises = premises_of(plan)
    listed = obligations(plan.field_routines, premises, contracts_of(plan, premises))
    if isinstance(plan, CurvePlan) and isinstance(premises, Premises):
        is_elliptic = premises.stated.model != "genus2"
        listed += law_obligations(group_facts(plan)) if is_elliptic else jacobian_obligations(jacobian_facts(plan))
        own = (x for each in Library(plan) if isinstance(each, CurveComponent) for x in each.claims(premises))
        listed += sorted({_identity(each): each for each in own}.values(), key=lambda each: each.kind)
    return listed


def _identity(obligation: Obligation) -> tuple[str, str]:
    """Two components may ask for the very same proof."""
    return obligation.claim, repr(obligation.proof)
