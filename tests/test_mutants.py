"""A seeded sample of `make mutants`."""

import pytest

from mutants.code import LIBRARIES, run_mutant
from mutants.outcome import MISSED
from mutants.seams import SEAMS, refusal_of
from support import need_program

CROSS_ASSEMBLED = ("program memory", "static kernel")


@pytest.mark.parametrize("library", range(len(LIBRARIES)), ids=[name for name, _ in LIBRARIES])
@pytest.mark.slow
@pytest.mark.sampled(4)
def test_no_mutant_is_missed(library):
    is_assembly = LIBRARIES[library][1] == "x86_64-adx"
    outcomes = [run_mutant(library, seed) for seed in range(6 if is_assembly else 2)]
    assert [each for each in outcomes if each.result == MISSED] == []
    assert any(each.result.startswith("refuted") for each in outcomes)


@pytest.mark.parametrize("name", SEAMS)
@pytest.mark.slow
def test_a_fault_in_a_seam_is_refused_by_the_claim_about_it(name):
    if name in CROSS_ASSEMBLED:
        need_program("clang")
    refusal = refusal_of(name, 0)
    assert refusal and SEAMS[name].claim in refusal.claim and "the prover failed" not in refusal.detail, refusal
