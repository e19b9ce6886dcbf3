"""A hashed point's cofactor, where maps clear it in two nested sums. In lanes, each sum tests for the identity."""

from pathlib import Path

import pytest

from linked_support import AVX512, X86, attempt, first_failure, library

pytestmark = [pytest.mark.long, pytest.mark.slow, pytest.mark.xdist_group("linked clearing")]

SHIPPED = (Path(__file__).parents[1] / "specs/BLS12-381-G2.yaml").read_text(encoding="utf-8")
SPEC = "prefix: small\nbase_table: 0\nwide_table: 0\n" + SHIPPED
FAULTS = {
    "a digit of the inner sum": (r"(?<=int8_t INNER\[260\] = \{\n    1, )0", "1"),
    "a digit of the outer sum": (r"(?<=int8_t CLEARING\[325\] = \{\n    )0", "1"),
}


def verdict(target, *edits):
    built = library(target, spec=SPEC)
    claims = built.claims(["map_to_point"], built.link("map_to_point", *edits))
    [claim] = (each for each in claims if each.claim.startswith("the internal clear_odd_cofactor "))
    return attempt(claim)


@pytest.mark.parametrize("target", [X86, AVX512])
def test_the_unedited_sums_are_proved(target):
    assert (found := verdict(target)).passes, found


@pytest.mark.parametrize("target", [X86, AVX512])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_not_proved(target, fault):
    assert "not shown to be right" in first_failure([verdict(target, ("map_to_curve.c", *FAULTS[fault]))]).detail
