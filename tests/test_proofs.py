"""The prover accepts the real IR, and refuses each kind of planted fault."""

from dataclasses import replace
from functools import partial

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.components.chains import Chains
from curvesmith.facts.group import group_facts
from curvesmith.ir import word
from curvesmith.ir.field import Value
from curvesmith.ir.formula import statement, substituted
from curvesmith.ir.interpreter import meets_claim
from curvesmith.ir.word import Code, Var
from curvesmith_verify.algebra.laws import prove_law
from curvesmith_verify.smt import scalars, solver
from curvesmith_verify.smt.formulas import prove_formula
from curvesmith_verify.smt.kernels import prove_step
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Status
from curvesmith_verify.smt.wiring import prove_wiring
from curvesmith_verify.smt.witness import search_witness
from support import MAIN_CURVES, SMALL_CURVES, TOY_CURVES, every_target, plan_of, shipped_plan


def verdict(proof, *arguments):
    return Obligation("test", "test", partial(proof, *arguments)).attempt()


def routine_of(name, target, routine):
    return next(each for each in shipped_plan(name, target).routines if each.name == routine)


def with_ops(step, ops, **changes):
    return replace(step, kernel=replace(step.kernel, ops=tuple(ops), **changes))


def without_each_carry(step):
    ops = step.kernel.ops
    for position, op in enumerate(ops):
        if op.code in (Code.ADD, Code.SUB) and isinstance(op.args[2], Var):
            yield with_ops(step, [*ops[:position], op._replace(args=(*op.args[:2], 0)), *ops[position + 1 :]])
        if op.code is Code.MUL and len(op.args) > 2 and isinstance(op.args[-1], Var):
            yield with_ops(step, [*ops[:position], op._replace(args=op.args[:-1]), *ops[position + 1 :]])


@every_target
@pytest.mark.parametrize("name", MAIN_CURVES + TOY_CURVES)
@pytest.mark.sampled(6)
def test_everything_is_proved(name, target):
    verdicts = [each.attempt() for each in plan_obligations(shipped_plan(name, target))]
    assert [each for each in verdicts if each.status is not Status.PROVED] == []
    assert {each.kind for each in verdicts} >= {"kernel", "formula", "ranges", "scalar", "law", "exceptions"}


@every_target
@pytest.mark.parametrize("name", ["secp256k1", "ted127-glv4"])
def test_a_dropped_carry_is_refused(name, target):
    """Some carries are never set, and dropping one of those is rightly proved."""
    refused = 0
    for step in routine_of(name, target, "fe_mul").steps():
        for mutant in without_each_carry(step):
            if verdict(prove_step, mutant).status is Status.PROVED:
                assert search_witness(mutant, [0] * len(step.operands)) is None
            else:
                refused += 1
    assert refused >= 5


@every_target
def test_the_rarest_carry_is_refused(target):
    """The last fold of a product carries out of its lowest word about once in 2^190 products."""
    *_, reduction = routine_of("secp256k1", target, "fe_mul").steps()
    *_, mutant = without_each_carry(reduction)
    assert verdict(prove_step, reduction).status is Status.PROVED
    result = verdict(prove_step, mutant)
    assert result.status is Status.REFUTED
    operand = int(result.detail.rpartition("try ")[2], 16)
    assert not meets_claim(mutant, [operand], word.run(mutant.kernel, [operand]))


@every_target
@pytest.mark.parametrize("routine", ["fe_mul", "fe_add", "fe_sub"])
def test_an_omitted_fold_is_refused(target, routine):
    """The last fold adds c if a carry is set. Here it adds nothing."""
    *_, step = routine_of("secp256k1", target, routine).steps()
    ops = list(step.kernel.ops)
    last = max(position for position, op in enumerate(ops) if op.code is Code.SELECT)
    ops[last] = ops[last]._replace(args=(0, 0, 0))
    assert verdict(prove_step, with_ops(step, ops)).status is Status.REFUTED


@every_target
@pytest.mark.parametrize("name", ["P-256", "BN254-G1"])
def test_a_faulty_montgomery_reduction_is_refused(name, target):
    step = next(each for each in routine_of(name, target, "fe_mul").steps() if "montgomery" in each.kernel.name)
    first, *_, last = without_each_carry(step)
    unscaled = replace(step, claim=replace(step.claim, scale=1))
    assert verdict(prove_step, step).status is Status.PROVED
    for mutant in (first, last, unscaled):
        assert verdict(prove_step, mutant).status is Status.REFUTED


def test_a_range_that_is_claimed_too_tight_is_refused():
    *_, step = routine_of("ted127-glv4", "x86_64-adx", "fe_mul").steps()
    assert verdict(prove_step, replace(step, result=Value(0, 2**127 - 1))).status is Status.REFUTED


def test_swapped_words_and_wrong_constants_are_refused():
    product, reduction = routine_of("secp256k1", "x86_64-adx", "fe_mul").steps()
    swapped = with_ops(product, product.kernel.ops, output=product.kernel.output[::-1])
    ops = [op._replace(args=tuple(a + 1 if a == 2**32 + 977 else a for a in op.args)) for op in reduction.kernel.ops]
    assert verdict(prove_step, swapped).status is not Status.PROVED
    assert verdict(prove_step, with_ops(reduction, ops)).status is Status.REFUTED


def test_a_wrong_choice_and_a_wrong_zero_test_are_refused():
    choice = next(routine_of("secp256k1", "portable64", "point_select").steps())
    crossed = [op._replace(args=(op.args[0], op.args[2], op.args[1])) for op in choice.kernel.ops]
    *_, test = routine_of("secp256k1", "portable64", "fe_is_zero").steps()
    first, *rest = test.kernel.ops
    blind = [first._replace(args=(first.args[0], first.args[0])), *rest]
    assert verdict(prove_step, with_ops(choice, crossed)).status is Status.REFUTED
    assert verdict(prove_step, with_ops(test, blind)).status is Status.REFUTED


def test_steps_that_compute_another_formula_are_refused():
    plan = shipped_plan("ted127-glv4", "portable64")
    routine = routine_of("ted127-glv4", "portable64", "fe_mul")
    (line,) = routine.lines
    position = next(i for i, step in enumerate(line.steps) if step.kernel.name == "multiply")
    steps = list(line.steps)
    steps[position] = replace(steps[position], operands=(steps[position].operands[0],) * 2)
    crossed = replace(routine, lines=(replace(line, steps=tuple(steps)),))
    (real, first), (imaginary, second) = routine.stores
    swapped = replace(routine, stores=((real, second), (imaginary, first)))
    other_field = replace(plan.meaning, modulus=(2, 0, 1))
    assert verdict(prove_formula, crossed, plan.meaning).status is Status.REFUTED
    assert verdict(prove_formula, swapped, plan.meaning).status is Status.REFUTED
    assert verdict(prove_formula, routine, other_field).status is Status.REFUTED


def test_ranges_that_do_not_meet_are_refused():
    routine = routine_of("ted127-glv4", "x86_64-adx", "fe_mul")

    def storing_up_to(maximum):
        return replace(routine, stores=tuple((replace(cell, max=maximum), v) for cell, v in routine.stores))

    assert verdict(prove_wiring, [routine], {}).status is Status.PROVED
    assert verdict(prove_wiring, [storing_up_to(2**127 - 1)], {}).status is Status.REFUTED
    assert verdict(prove_wiring, [storing_up_to(2**128 - 1)], {}).status is Status.REFUTED


@pytest.mark.parametrize("name", MAIN_CURVES)
def test_wrong_scalar_claims_are_refused(name):
    contract = shipped_plan(name, "portable64").splits[0].contract
    first, *others = contract.bounds
    tighter = replace(contract, bounds=(first - 1, *others))
    longer = replace(contract, bounds=(first << 3, *others))
    wrong_eigenvalue = replace(contract, eigenvalues=(*contract.eigenvalues[:-1], 5))
    assert verdict(scalars.prove_bound, tighter, 0).status is not Status.PROVED
    assert verdict(scalars.prove_recoding, longer).status is Status.REFUTED
    assert verdict(scalars.prove_congruence, wrong_eigenvalue).status is Status.REFUTED


def test_a_wrong_chain_step_is_refused():
    contract = shipped_plan("secp256k1", "portable64")[Chains].chains.contract
    (first, kept), (second, total) = contract.step.stores
    swapped = replace(contract.step, stores=((first, total), (second, kept)))
    assert verdict(scalars.prove_chain_step, contract).status is Status.PROVED
    assert verdict(scalars.prove_chain_step, replace(contract, order=contract.order - 2)).status is Status.REFUTED
    assert verdict(scalars.prove_chain_step, replace(contract, step=swapped)).status is Status.REFUTED


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    monkeypatch.setattr(solver, "RESOURCE_LIMIT", 1)
    product, _ = routine_of("secp256k1", "x86_64-adx", "fe_mul").steps()
    assert verdict(prove_step, product).status is Status.UNKNOWN


@pytest.mark.parametrize(("name", "member"), [("point_add_entry", "q.y"), ("point_add_distinct", "q.Z")])
def test_a_stray_conjugate_in_a_law_is_refused(name, member):
    facts = group_facts(plan_of(SMALL_CURVES["extension"] + "coordinates: jacobian\n"))
    prove_law(facts, name)
    right = facts.formulas[name]
    lines = (statement(f"other = frob({member})"), *(substituted(x, {member: "other"}) for x in right.statements))
    wrong = replace(facts, formulas=facts.formulas | {name: replace(right, statements=lines)})
    assert verdict(prove_law, wrong, name).status is Status.UNKNOWN
