"""The prover accepts a pairing's tower, lines and loops, and refuses each kind of planted fault."""

from dataclasses import replace
from functools import cache
from unittest.mock import patch

import pytest

from curvesmith.claims.pairing import pairing_obligations
from curvesmith.components.pairing import Pairing
from curvesmith.components.pairing.choice import Step
from curvesmith.facts.pairing import pairing_facts
from curvesmith.facts.premises import premises_of
from curvesmith.ir.formula import statement
from curvesmith.ir.word import Code
from curvesmith_verify.algebra.outputs import formula_of
from curvesmith_verify.pairing.groups import prove_groups
from curvesmith_verify.pairing.tower import has_tower_law, prove_tower_law
from curvesmith_verify.smt.formulas import prove_formula
from curvesmith_verify.smt.kernels import prove_step
from curvesmith_verify.smt.verdict import NotProvedError, Status
from pairing_curves import TOYS, pairing_spec, random_parameter
from support import long, plan_of

pytestmark = pytest.mark.xdist_group("pairing proofs")
both_families = pytest.mark.parametrize("family", TOYS)


@cache
def g2_of(family):
    return plan_of(TOYS[family]).g2


def refused(g2):
    return [each.claim.split()[0] for each in pairing_obligations(g2) if each.attempt().status is not Status.PROVED]


@both_families
def test_every_claim_is_proved(family):
    assert refused(g2_of(family)) == []


@pytest.mark.parametrize("family", ["BLS12", long("BN")])
def test_each_line_of_each_formula_matters(family):
    g2 = g2_of(family)
    facts, meaning = pairing_facts(g2), premises_of(g2).meaning
    formulas = [formula_of(each) for each in g2.field_routines if each.name.startswith(("fp12", "miller"))]
    assert len(formulas) >= 14 and all(has_tower_law(each.name) for each in formulas)
    for formula in formulas:
        lines = formula.statements
        for index, line in enumerate(lines):
            wrong = (*lines[:index], statement(f"{line.text} + 1"), *lines[index + 1 :])
            with pytest.raises(NotProvedError):
                prove_tower_law(facts, meaning, replace(formula, statements=wrong))


def test_a_stray_conjugate_is_seen():
    g2 = g2_of("BN")
    facts, meaning = pairing_facts(g2), premises_of(g2).meaning
    for formula in (formula_of(each) for each in g2.field_routines if has_tower_law(each.name)):
        *lines, last = formula.statements
        if inputs := [x for each in formula.parameters if not each.is_output for x in each.variables if "." in x]:
            wrong = statement(f"{last.target} = {last.target}_ + frob({inputs[-1]}) - {inputs[-1]}")
            stray = (*lines, replace(last, target=f"{last.target}_"), wrong)
            with pytest.raises(NotProvedError):
                prove_tower_law(facts, meaning, replace(formula, statements=stray))


def with_choice(g2, **changes):
    """The plan's record of the choice is changed in place."""
    return patch.dict(vars(g2[Pairing]), changes)


@both_families
def test_a_wrong_step_of_millers_loop_is_refused(family):
    steps = [*(g2 := g2_of(family))[Pairing].steps]
    place = max(i for i, each in enumerate(steps) if each in (Step.ADD, Step.SUBTRACT))
    steps[place] = Step(steps[place] ^ 1)
    with with_choice(g2, steps=steps):
        assert refused(g2) == ["miller_product", "miller_prepared_product"]


@both_families
def test_a_wrong_digit_of_the_exponent_is_refused(family):
    *digits, last = (g2 := g2_of(family))[Pairing].x_digits
    with with_choice(g2, x_digits=[*digits, 0 if last else 1]):
        assert refused(g2) == ["final_power", "membership_sides"]


def test_another_tower_or_group_is_refused():
    facts = pairing_facts(g2_of("BN"))
    square = replace(facts.section, xi=(facts.xi * facts.xi).coefficients)
    elsewhere = replace(facts.section, generator=(facts.section.generator[0], facts.section.generator[0]))
    for wrong in (
        replace(facts, section=square),
        replace(facts, section=elsewhere),
        replace(facts, g1=pairing_facts(g2_of("BLS12")).g1),
    ):
        with pytest.raises(NotProvedError):
            prove_groups(wrong)


@cache
def wide_product():
    spec = pairing_spec("BN", random_parameter("BN", 126, 1, 3, 0), "pairing: auto\nfeatures: []\nbase_table: 0\n")
    g2 = plan_of(spec, "x86_64-adx").g2
    return next(each for each in g2.field_routines if each.name == "fp12_mul"), premises_of(g2).meaning


def test_a_wrong_estimate_of_a_quotient_is_refused():
    step = next(each for each in wide_product()[0].steps() if each.kernel.name == "subtract_quotient")
    prove_step(step)
    ops = step.kernel.ops
    place = next(i for i, op in enumerate(ops) if op.code is Code.MUL)
    top, reciprocal = ops[place].args
    for wrong in (reciprocal + reciprocal // 8, reciprocal - reciprocal // 8):
        changed = (*ops[:place], ops[place]._replace(args=(top, wrong)), *ops[place + 1 :])
        with pytest.raises(NotProvedError):
            prove_step(replace(step, kernel=replace(step.kernel, ops=changed)))
    with pytest.raises(NotProvedError):
        prove_step(replace(step, result=replace(step.result, max=step.claim.modulus - 1)))


def test_a_sum_that_is_kept_at_double_width_must_be_the_right_one():
    routine, meaning = wide_product()
    prove_formula(routine, meaning)
    place = next(i for i, line in enumerate(routine.lines) if line.name == "AA1")
    line = replace(routine.lines[place], coefficients=routine.lines[place].coefficients[::-1])
    with pytest.raises(NotProvedError):
        prove_formula(replace(routine, lines=(*routine.lines[:place], line, *routine.lines[place + 1 :])), meaning)
