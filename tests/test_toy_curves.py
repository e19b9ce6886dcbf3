"""Every scalar of each toy curve, through the same generator as the real ones."""

import pytest

from curvesmith.plan.reference import reference_library
from support import (
    HOST,
    TOY_CURVES,
    assert_harness_passes,
    long,
    make,
    need_cpu_for,
    plan_of,
    replace_once,
    shipped_plan,
    spec_text,
    write_library,
)

EVERY_SCALAR = 1 << 16


@pytest.mark.parametrize("target", ["portable64", long("x86_64-adx")])  # test_methods.py runs the assembly
@pytest.mark.parametrize("name", TOY_CURVES)
@pytest.mark.sampled(6)
@pytest.mark.slow
def test_every_scalar(tmp_path, name, target):
    need_cpu_for(target)
    assert assert_harness_passes(write_library(shipped_plan(name, target), tmp_path)) > EVERY_SCALAR


def test_the_toy_curves_have_the_dimensions_of_their_names():
    for name in TOY_CURVES:
        curve = shipped_plan(name, "portable64").curve
        assert curve.splitting.dimension == (1 if name == "toy-koblitz" else int(name[-1]))
        assert reference_library(curve).scalar_bytes == 2


def test_the_complete_additions_are_needed(tmp_path):
    plan = plan_of(spec_text("toy-w-glv2") + "method: regular\nwindow: 3\n", HOST)
    write_library(plan, tmp_path)
    replace_once(tmp_path / "src/cs_test_mul.c", "window < COMPLETE_WINDOWS", "window < 0")
    assert "FAILED: mul" in make(tmp_path, "test").stdout
