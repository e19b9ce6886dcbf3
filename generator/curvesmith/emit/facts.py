"""The derived facts and the plan in words, for the library's README and for the command line."""

from collections.abc import Mapping

from curvesmith import notation
from curvesmith.components.component import Library
from curvesmith.derive.curve import Curve
from curvesmith.emit.resolved_spec import coefficient_texts
from curvesmith.plan import CurvePlan, Plan
from curvesmith.spec.tuning import Choices

Facts = list[tuple[str, str]]


def curve_facts(curve: Curve) -> Facts:
    field, splitting = curve.field, curve.splitting
    facts = [("Field", str(field)), ("Curve", curve.shape.equation)]
    facts += coefficient_texts(curve.shape).items()
    facts += [
        ("Order", f"{curve.order:#x}, a prime of {curve.order.bit_length()} bits"),
        ("Cofactor", notation.integer(curve.cofactor)),
        ("Security", str(curve.security)),
    ]
    facts += [(name, f"{notation.polynomial(each.polynomial, name)} = 0") for name, each in splitting.maps.items()]
    return [*facts, ("Dimension", f"{splitting.dimension}: {', '.join(each.label for each in splitting.images)}")]


def choices_text(choices: Choices) -> str:
    """Without the processor, which is free text."""
    chosen = choices.model_dump(exclude_defaults=True, exclude={"processor"})
    return listed(chosen) or "the cost model's choices"


def listed(choices: Mapping[str, object]) -> str:
    return ", ".join(
        f"{key} ({listed(x)})" if isinstance(x, dict) else f"{key} {str(x).lower()}" for key, x in choices.items()
    )


def subject_facts(plan: Plan) -> Facts:
    return curve_facts(plan.curve) if isinstance(plan, CurvePlan) else [("Field", str(plan.field.numbers))]


def _g2_facts(plan: CurvePlan) -> Facts:
    """Those that are not G1's too, and then those of the pairing."""
    own = [*curve_facts(plan.curve), *(x for each in Library(plan) if not each.is_lifted for x in each.facts())]
    lifted = [x for each in Library(plan) if each.is_lifted for x in each.facts()]
    return [*((f"G2: {label}", text) for label, text in own if label not in ("Order", "Security")), *lifted]


def plan_facts(plan: Plan) -> Facts:
    code, gcd, representation = plan.field.code, plan.field.gcd, plan.field.code.representation
    limbs = f"{representation.limbs} x {representation.limb_bits} bits"
    facts = [
        ("Target", f"{plan.target.name}: {plan.target.description}"),
        ("Arithmetic", f"{limbs}, {representation.description}" + ", Karatsuba" * code.karatsuba),
        ("Inversion", f"{gcd.batches} batches of divsteps" if gcd else "by a power"),
    ]
    if isinstance(plan, CurvePlan):
        inner = plan.model.form.shape
        elsewhere = "" if inner == plan.curve.shape else f", on an isomorphic {inner.model} curve"
        facts.append(("Coordinates", plan.model.name + elsewhere))
    if own := plan.request.replacements.formulas:
        facts.append(("Own formulas", ", ".join(own)))
    facts += [fact for component in Library(plan) for fact in component.facts()]
    facts += [("Left out", each) for each in plan.request.left_out]
    facts += _g2_facts(plan.g2) if plan.g2 else []
    return facts + [("Tuning", choices_text(plan.choices))] * (plan.choices != Choices())
