"""The prover refuses a fault in any line of the formulas of genus 2, and in any of their constants."""

import re
from dataclasses import replace

import pytest

from curvesmith.facts.group import jacobian_facts
from curvesmith.ir.formula import statement
from curvesmith_verify.algebra.genus2.laws import jacobian_obligations
from curvesmith_verify.smt.verdict import Status
from support import shipped_plan

pytestmark = pytest.mark.xdist_group("toy-g2-glv8")


@pytest.fixture(scope="module")
def facts():
    return jacobian_facts(shipped_plan("toy-g2-glv8", "portable64"))


def is_proved(facts, name=""):
    claims = [each for each in jacobian_obligations(facts) if name in ("", each.claim.split()[0])]
    assert claims
    return all(each.attempt().status is Status.PROVED for each in claims)


def faults(line):
    target, _, value = line.text.partition(" = ")
    if parts := re.fullmatch(r"(?:select\(\w+, |both\(|not\()(.*)\)", value):
        changed = parts[1].split(", ")
    elif value.startswith("zero("):
        changed = ["zero(0)", "zero(1)"]
    else:
        changed = ["1" if value == "0" else f"3 * ({value})"]
    return [statement(f"{target} = {each}") for each in changed]


def mutants(formula, step=1):
    lines = formula.statements
    for i in range(0, len(lines), step):
        yield from (replace(formula, statements=(*lines[:i], each, *lines[i + 1 :])) for each in faults(lines[i]))


def test_the_formulas_are_proved(facts):
    assert is_proved(facts)


@pytest.mark.slow
def test_a_fault_in_a_formula_is_refused(facts, request):
    step = 1 if request.config.getoption("--long") else 7
    free = ("point_set_identity",)  # Only its Z matters.
    for name, formula in ((name, each) for name, each in facts.formulas.items() if name not in free):
        is_general = not re.search("generator|phi|psi", name)
        for mutant in mutants(facts.general[name] if is_general else formula, step):
            changed = replace(facts, formulas=facts.formulas | {name: mutant}, general=facts.general | {name: mutant})
            assert not is_proved(changed, name), mutant


def test_a_formula_must_be_the_general_one_without_its_zeros(facts):
    for mutant in mutants(facts.formulas["point_double"], 5):
        assert not is_proved(replace(facts, formulas=facts.formulas | {mutant.name: mutant}), mutant.name)


def test_a_wrong_constant_is_refused(facts):
    for name in ("c", "g0", "g1", "g4", "pole", "shift", "scale", "scale_inverse"):
        low, high = facts.meaning.constants[name]
        meaning = replace(facts.meaning, constants=facts.meaning.constants | {name: ((low + 1) % 11, high)})
        assert not is_proved(replace(facts, meaning=meaning), "the")


@pytest.mark.parametrize("change", [{"eigenvalue": 2}, {"scale": (2, 3)}, {"frobenius": False}])
def test_a_wrong_map_is_refused(facts, change):
    assert not is_proved(replace(facts, maps=facts.maps | {"psi": facts.maps["psi"]._replace(**change)}), "psi")
