"""The prover reads its facts from the resolved spec, and checks them."""

from dataclasses import replace
from functools import partial
from random import Random
from unittest.mock import patch

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.components.component import Library
from curvesmith.components.mul import Multiplication
from curvesmith.derive.curve import derive
from curvesmith.emit.resolved_spec import resolved_spec
from curvesmith.spec.document import load_spec, shipped_specs
from curvesmith_verify.reference.stated import read_stated
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.premises import prove_field, prove_subgroup
from curvesmith_verify.smt.verdict import Status
from mutants.seams import SEAMS
from support import TOY_CURVES, long, shipped_plan


def stated_of(name):
    plan = shipped_plan(name, "portable64")
    return read_stated(plan.request.resolved_spec)


@pytest.mark.parametrize("name", [x if x in (*TOY_CURVES, "P-256", "K-233") else long(x) for x in shipped_specs()])
def test_the_two_readings_of_a_spec_agree(name):
    curve = derive(document := load_spec(name))
    stated, element = read_stated(resolved_spec(document, curve, None)), curve.field.coefficients
    assert stated.coefficients == {key: element(value) for key, value in curve.shape.coefficients.items()}
    assert stated.generator == tuple(map(element, curve.generator))
    assert stated.eigenvalues == tuple(each.eigenvalue for each in curve.splitting.maps.values())
    assert (stated.order, stated.field.size) == (curve.order, curve.field.size)


@pytest.mark.parametrize(
    ("name", "proof", "change", "detail"),
    [
        ("toy-w-glv2", prove_field, lambda x: {"prime": x.prime * 3}, "not a prime"),
        ("toy-w-glv4", prove_field, lambda x: {"modulus": (x.prime - 1, 0, 1)}, "has a factor"),
        ("toy-binary-gls2", prove_field, lambda x: {"polynomial": x.polynomial ^ 1}, "has a factor"),
        ("toy-binary-gls2", prove_field, lambda _: {"polynomial": 0b10011}, "no field"),
        ("toy-w-glv2", prove_subgroup, lambda x: {"order": x.order * 3}, "not an odd prime"),
        ("toy-w-glv2", prove_subgroup, lambda _: {"order": 65537}, "another order"),
        ("toy-w-glv2", prove_subgroup, lambda x: {"generator": x.generator[::-1]}, "not on the curve"),
    ],
)
def test_a_false_statement_is_refused(name, proof, change, detail):
    stated = stated_of(name)
    right, wrong = (
        Obligation("", "", partial(proof, x)).attempt() for x in (stated, replace(stated, **change(stated)))
    )
    assert (right.status, wrong.status) == (Status.PROVED, Status.REFUTED) and detail in wrong.detail


def test_the_claims_follow_the_spec_and_not_the_plan():
    plan = shipped_plan("toy-w-glv2", "portable64")
    (eigenvalue,) = stated_of("toy-w-glv2").eigenvalues
    text = plan.request.resolved_spec.replace(hex(eigenvalue), hex(eigenvalue**2 % plan.curve.order))
    with patch.object(plan, "request", replace(plan.request, resolved_spec=text)):
        listed = [each for each in plan_obligations(plan) if each.kind in ("law", "scalar")]
    assert {each.kind for each in listed if not each.attempt().passes} == {"law", "scalar"}


def test_the_harness_has_the_largest_scalar_whatever_the_split_was_made_for():
    plan, *_ = SEAMS["scalar range"].plant(Random(0))
    assert plan.splits[0].decomposition.scalar_max < 0xFFFF == max(Library(plan)[Multiplication].special_scalars)
