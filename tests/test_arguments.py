"""Planted faults for the proofs of the group law, of the exceptional cases and of the recodings."""

from dataclasses import replace
from functools import partial

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.facts.group import group_facts
from curvesmith.ir.formula import statement
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.smt import exceptions, recodings
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Status
from support import plan_of, shipped_plan, spec_text


def status(proof, *arguments):
    return Obligation("", "", partial(proof, *arguments)).attempt().status


def law_status(facts, name):
    return next(each for each in law_obligations(facts) if each.claim.split()[0] == name).attempt().status


@pytest.mark.parametrize(
    ("curve", "coordinates"),
    [("toy-ted-glv4", each) for each in ("jacobian", "projective", "extended", "inverted")]
    + [("toy-binary-gls2", each) for each in ("lambda", "lopez-dahab")],
)
def test_every_formula_is_proved_and_none_with_a_wrong_output(curve, coordinates):
    facts = group_facts(plan_of(f"{spec_text(curve)}coordinates: {coordinates}"))
    for claim in law_obligations(facts):
        formula = facts.formulas[claim.claim.split()[0]]
        assert claim.attempt().status is Status.PROVED, claim.claim
        last = formula.statements[-1]
        target, _, value = last.text.partition(" = ")
        wrong = statement(f"{target} = not({value})" if target == "return" else f"{last.text} + 1")
        mutant = replace(
            facts,
            formulas=facts.formulas | {formula.name: replace(formula, statements=(*formula.statements[:-1], wrong))},
        )
        # The identity has many forms.
        assert law_status(mutant, formula.name) is not Status.PROVED or formula.name == "point_set_identity", (
            claim.claim
        )


def test_a_map_with_another_eigenvalue_is_refused():
    plan = shipped_plan("ted127-glv4", "portable64")
    facts = group_facts(plan)
    negated = {name: plan.curve.order - value for name, value in facts.eigenvalues.items()}
    assert law_status(replace(facts, eigenvalues=negated), "point_psi") is Status.REFUTED


def test_an_addition_that_can_fail_elsewhere_is_refused():
    """Scaling the result by a factor that can be 0 keeps it the right point in general."""
    facts = group_facts(shipped_plan("secp256k1", "portable64"))
    formula = facts.formulas["point_add_entry"]
    scaled = map(statement, ("xx = q.x^2", "r.X = r.X * xx", "r.Y = r.Y * xx * q.x", "r.Z = r.Z * q.x"))
    mutant = replace(facts, formulas={formula.name: replace(formula, statements=(*formula.statements, *scaled))})
    assert "not exceptional" in next(law_obligations(mutant)).attempt().detail


def test_a_formula_without_a_rule_is_unknown():
    facts = group_facts(shipped_plan("secp256k1", "portable64"))
    assert (
        law_status(replace(facts, formulas={"point_triple": facts.formulas["point_double"]}), "point_triple")
        is Status.UNKNOWN
    )


def test_each_argument_of_safety_is_tight():
    listed = [
        x.proof for x in reversed(plan_obligations(shipped_plan("secp256k1", "portable64"))) if x.kind == "exceptions"
    ]
    [chains] = [each.__self__ for each in listed if not hasattr(each, "func")]
    proofs = {each.func: each.args for each in listed if hasattr(each, "func")}
    proofs[exceptions.prove_chains] = chains.relations, chains.steps
    assert all(status(proof, *arguments) is Status.PROVED for proof, arguments in proofs.items())
    relations, bounds, window, _ = proofs[exceptions.prove_windows]
    assert status(exceptions.prove_windows, relations, bounds, window, 0) is Status.REFUTED
    doubled = replace(relations, basis=tuple(tuple(2 * v for v in row) for row in relations.basis))
    assert status(exceptions.prove_windows, doubled, bounds, window, window) is Status.REFUTED
    *comb, safe_steps = proofs[exceptions.prove_comb]
    assert status(exceptions.prove_comb, *comb, safe_steps + 1) is Status.REFUTED
    relations, steps = proofs[exceptions.prove_chains]
    assert status(exceptions.prove_chains, relations, steps + 3) is Status.REFUTED
    assert status(exceptions.prove_sums, exceptions.Relations(7, (1,), ((7,),)), [((5,), (2,))]) is Status.REFUTED


@pytest.mark.parametrize(
    ("proof", "right", "wrong"),
    [
        (recodings.prove_wnaf, (2**64, 65, 5, 8), (2**64 + 1, 65, 5, 8)),
        (recodings.prove_wnaf, (2**64, 65, 5, 8), (2**64, 65, 5, 7)),
        (recodings.prove_wnaf, (2**64, 65, 16, 2**14), (2**64, 65, 17, 2**15)),
        (recodings.prove_joint, (2**64, 65), (2**64, 64)),
        (recodings.prove_booth, (2**63 - 1, [[16] * 4]), (2**63, [[16] * 4])),
    ],
)
def test_a_recoding_that_is_too_short_or_too_wide_is_refused(proof, right, wrong):
    assert (status(proof, *right), status(proof, *wrong)) == (Status.PROVED, Status.REFUTED)
