"""The counting build, against counts that follow from the formulas by hand."""

import pytest

from curvesmith.components.chains import Chains
from curvesmith.components.comb import FixedBase
from curvesmith.components.vartime import VariableTime
from curvesmith.emit.folder import install
from support import HOST, make, shipped_files, shipped_plan


@pytest.mark.xdist_group("secp256k1")
def test_the_counts_are_those_of_the_formulas(tmp_path):
    install(tmp_path, shipped_files("secp256k1", HOST))
    result = make(tmp_path, "CFLAGS=-O0 -Werror -Wpedantic", "count")
    assert result.returncode == 0, result.stderr
    (_, *columns), *rows = map(str.split, result.stdout.splitlines())
    counts = {name: dict(zip(columns, map(float, values), strict=True)) for name, *values in rows}
    plan = shipped_plan("secp256k1", HOST)

    def of(name, *kinds):
        return tuple(counts[name][kind] for kind in kinds)

    assert of("point_double", "M", "S", "I", "DBL", "ADD") == (3, 4, 0, 1, 0)
    assert of("point_encode", "M", "S", "I") == (3, 1, 1)
    # 5M + 2S in each step, after phi and 7M + 2S for a common Z.
    steps = plan[Chains].chains.bits + 1
    assert of("eac_mul", "M", "S", "C", "ADD") == (5 * steps + 7, 2 * steps + 2, 1, steps)
    assert of("mul_base", "ADD", "scanned") == (
        plan[FixedBase].comb.steps - 1,
        plan[FixedBase].comb.spacing * plan[FixedBase].comb.entries,
    )
    # Two NAFs of 128 bits, and one table.
    digits = plan[VariableTime].digits
    assert counts["mul_vartime"]["ADD"] == pytest.approx(256 * digits.density + digits.entries - 1, rel=0.03)
    assert counts["mul2_prepared_vartime"]["DBL"] == pytest.approx(counts["mul2_vartime"]["DBL"] / 2, rel=0.03)
    assert counts["mul_parallel_vartime/2"]["ADD"] < 0.65 * counts["mul_vartime"]["ADD"]
