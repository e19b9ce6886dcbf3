"""Limbs with spare bits, and the prover's reading of them."""

from dataclasses import replace

import pytest

from curvesmith.claims.code import code_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.components.registry import make_plan
from curvesmith.ir.field import Spacing
from curvesmith.pipeline import render_library
from curvesmith.spec.tuning import Choices
from curvesmith_verify.smt.kernels import prove_step
from curvesmith_verify.smt.verdict import NotProvedError
from curvesmith_verify.smt.wiring import prove_wiring
from support import assert_harness_passes, long, need_tools_for, plan_of, spec_text, write_library


def unsaturated(text, target="portable64"):
    return make_plan(replace(plan_of(text, target).request, choices=Choices(representation="unsaturated")))


@pytest.mark.parametrize(
    ("prime", "limbs", "bits"),
    [("2^255 - 19", 5, 51), ("2^521 - 1", 9, 58), ("2^130 - 5", 3, 44), ("2^127 - 1", 3, 43)],
)
def test_the_limbs_are_derived(prime, limbs, bits):
    representation = unsaturated(f"field: {{prime: {prime}}}").field.code.representation
    assert (representation.limbs, representation.limb_bits) == (limbs, bits)


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("field: {prime: 2^255 - 19}", "portable64"),
        pytest.param("field: {prime: 2^61 - 1, extension: w^3 - 5}", "portable32", marks=pytest.mark.slow),
        long(spec_text("ted127-glv4") + "features: []", "x86_64-adx"),
    ],
    ids=("prime", "extension", "curve"),
)
def test_the_harness_passes_and_everything_is_proved(tmp_path, text, target):
    need_tools_for(target)
    plan = unsaturated(text, target)
    assert plan.field.code.representation.spacing
    assert_harness_passes(write_library(plan, tmp_path))
    files = render_library(plan)
    verdicts = (each.attempt() for each in code_obligations(plan, files, files) + plan_obligations(plan))
    assert [each.claim for each in verdicts if not each.passes] == []


def test_the_prover_refuses_a_wrong_weight_a_low_bound_and_limbs_that_differ():
    routines = {each.name: each for each in unsaturated("field: {prime: 2^255 - 19}").field.routines}
    (step,) = routines["fe_mul"].steps()
    prove_step(step)
    lower_first_limb = step.result.max - (1 << 50)
    for change in ({"spacing": Spacing(52, 64)}, {"spacing": None}, {"max": lower_first_limb}):
        with pytest.raises(NotProvedError):
            prove_step(replace(step, result=replace(step.result, **change)))
    saturated = next(each for each in plan_of("field: {prime: 2^300 - 153}").field.routines if each.name == "fe_add")
    prove_wiring([*routines.values()], {})
    with pytest.raises(NotProvedError):
        prove_wiring([routines["fe_mul"], saturated], {})
