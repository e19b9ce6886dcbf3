"""Tells the prover about a library's group: the spec's own curve from the premises, and the others as witnesses."""

from curvesmith.components.mul import Multiplication
from curvesmith.derive.group import Affine
from curvesmith.derive.shapes import Elliptic, Morphism, Shape
from curvesmith.facts.premises import group_premises
from curvesmith.ir.formula import Formula
from curvesmith.plan import CurvePlan
from curvesmith_verify.algebra.definitions import has_definition
from curvesmith_verify.algebra.genus2.divisors import CurveMap, JacobianFacts
from curvesmith_verify.algebra.group import CurveFacts, GroupFacts
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.pairing.tower import has_tower_law


def law_facts(plan: CurvePlan) -> GroupFacts | JacobianFacts:
    return group_facts(plan) if plan.curve.genus == 1 else jacobian_facts(plan)


def group_facts(plan: CurvePlan) -> GroupFacts:
    curve, form, element = plan.curve, plan.model.form, plan.curve.field.coefficients

    def facts(shape: Shape, generator: Affine) -> CurveFacts:
        coefficients = {key: element(value) for key, value in shape.coefficients.items()}
        return CurveFacts(shape.model, coefficients, (element(generator[0]), element(generator[1])))

    outer, premises = curve.shape, group_premises(plan)
    stated = premises.stated
    assert isinstance(outer, Elliptic)
    return GroupFacts(
        field=premises.meaning,
        coordinates=plan.model.name,
        formulas=_point_formulas(plan),
        outer=CurveFacts(stated.model, stated.coefficients, (stated.generator[0], stated.generator[1])),
        inner=facts(form.shape, form.shape.point_from_group(plan.model.generator_on_group)),
        plain=facts(outer.weierstrass, outer.point_to_group(curve.generator)),
        order=stated.order,
        eigenvalues=premises.eigenvalues | ({"tau": premises.tau} if premises.tau else {}),
        window=plan[Multiplication].chosen.window,
    )


def jacobian_facts(plan: CurvePlan) -> JacobianFacts:
    premises, element = group_premises(plan), plan.curve.field.coefficients

    def curve_map(morphism: Morphism, eigenvalue: int) -> CurveMap:
        parts = morphism.even.numerator, morphism.even.denominator
        top, bottom = ((element(each[0]), element(each[1])) for each in parts)
        return CurveMap(top, bottom, element(morphism.odd.numerator[0]), morphism.frobenius, eigenvalue)

    return JacobianFacts(
        meaning=premises.meaning,
        formulas=_point_formulas(plan),
        general=plan.whole_group.general,
        coefficients=premises.stated.coefficients,
        generator=premises.stated.generator,
        maps={name: curve_map(plan.model.morphisms[name], value) for name, value in premises.eigenvalues.items()},
        window=plan[Multiplication].chosen.window,
    )


def _point_formulas(plan: CurvePlan) -> dict[str, Formula]:
    own = (each for each in plan.field_routines if not has_definition(each.name) and not has_tower_law(each.name))
    return {each.name: formula_of(each) for each in own}
