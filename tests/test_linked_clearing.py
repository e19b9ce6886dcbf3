"""A hashed point's cofactor, where maps clear it in two nested sums. In lanes, each sum tests for the identity."""

import pytest

from linked_support import AVX512, X86, first_failure, library
from support import spec_text

pytestmark = [pytest.mark.long, pytest.mark.slow, pytest.mark.xdist_group("linked clearing")]

SPEC = "prefix: small\nbase_table: 0\nwide_table: 0\n" + spec_text("BLS12-381-G2")
FAULTS = {
    "a digit of the inner sum": (r"(?<=int8_t INNER\[260\] = \{\n    1, )0", "1"),
    "a digit of the outer sum": (r"(?<=int8_t CLEARING\[325\] = \{\n    )0", "1"),
}


def verdict(target, *edits):
    return library(target, spec=SPEC).theorem("map_to_point", "the internal clear_odd_cofactor", *edits)


@pytest.mark.parametrize("target", [X86, AVX512])
def test_the_unedited_sums_are_proved(target):
    assert (found := verdict(target)).passes, found


@pytest.mark.parametrize("target", [X86, AVX512])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_not_proved(target, fault):
    assert "not shown to be right" in first_failure([verdict(target, ("map_to_curve.c", *FAULTS[fault]))]).detail
