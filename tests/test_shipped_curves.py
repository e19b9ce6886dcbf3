"""Every shipped curve, from as little as its spec can say."""

import re
from importlib.util import find_spec

import pytest

from curvesmith.spec.document import shipped_specs
from support import (
    HOST,
    KNOWN_ANSWERS,
    MAIN_CURVES,
    ROOT,
    assert_harness_passes,
    assert_known_answers,
    compile_sources,
    curve_of,
    curvesmith,
    long,
    need_cpu_for,
    plan_of,
    shipped_plan,
    spec_text,
    write_library,
)

STANDARD_DIMENSIONS = {
    "P-256": 1,
    "P-384": 1,
    "P-521": 1,
    "Curve25519": 1,
    "Ed25519": 1,
    "Curve448": 1,
    "K-233": 1,
    "K-283": 1,
    "B-283": 1,
    "Pallas": 2,
    "Vesta": 2,
    "Bandersnatch": 2,
    "BN254-G1": 2,
    "BN254-G2": 4,
    "BLS12-381-G1": 2,
    "BLS12-381-G2": 4,
}
BINARY_CURVES = ("gls254", "gls254-sparse")  # test_binary_curves.py runs these on three targets
UNLIKE_EACH_OTHER = ("P-256", "Curve25519", "Bandersnatch", "BN254-G2", "fourq", "eac358", "w127-d8-glv4", "K-233")
WITH_STATED_MAPS = ("fourq",)


OTHER_CURVES = [name for name in KNOWN_ANSWERS if name not in MAIN_CURVES[:2] + BINARY_CURVES]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (name, target) if (i + j) % 2 else long(name, target)
        for i, name in enumerate(OTHER_CURVES)
        for j, target in enumerate(("portable64", "x86_64-adx"))
    ],
)
@pytest.mark.sampled(8)
def test_known_answers(tmp_path, name, target):
    need_cpu_for(target)
    plan = shipped_plan(name, target)
    assert plan.curve.splitting.dimension == KNOWN_ANSWERS[name]["dimension"]
    compile_sources(plan, tmp_path)
    assert_known_answers(tmp_path, plan, name)


@pytest.mark.parametrize("name", [name for name in KNOWN_ANSWERS if name not in WITH_STATED_MAPS])
@pytest.mark.sampled(4)
def test_field_coefficients_and_generator_are_enough(name):
    text = re.sub(r"(?m)^  (order|cofactor): .*\n", "", spec_text(name))
    assert "endomorphisms" not in text
    if text != spec_text(name) and not find_spec("cypari"):
        pytest.skip("needs the package cypari")
    curve, known = curve_of(text), KNOWN_ANSWERS[name]
    assert (hex(curve.order), hex(curve.cofactor)) == (known["order"], known["cofactor"])
    assert curve.splitting.dimension == known["dimension"]
    assert curve.splitting.lattice.babai_bound <= int(known["babai_bound"] or known["order"], 16)


@pytest.mark.parametrize("name", STANDARD_DIMENSIONS)
def test_the_dimension_of_a_standard_curve(name):
    assert curve_of(spec_text(name)).splitting.dimension == STANDARD_DIMENSIONS[name]


@pytest.mark.parametrize("name", UNLIKE_EACH_OTHER)
@pytest.mark.sampled(9)
@pytest.mark.slow
def test_the_harness(tmp_path, name):
    assert_harness_passes(write_library(shipped_plan(name, "native"), tmp_path), flags="-O0")


def test_every_shipped_spec_says_where_it_is_from():
    assert {*KNOWN_ANSWERS, *STANDARD_DIMENSIONS} <= set(shipped_specs())
    assert all(spec_text(name).startswith("description: ") for name in shipped_specs())


@pytest.mark.slow
def test_the_papers_maps_as_printed_give_the_known_answers(tmp_path):
    plan = plan_of((ROOT / "tests/fixtures/ted127-stated.yaml").read_text(), HOST)
    assert_harness_passes(write_library(plan, tmp_path), "all")
    assert_known_answers(tmp_path, plan, "ted127-glv4")


@pytest.mark.long
def test_a_chain_of_maps_survives_the_resolved_spec(tmp_path):
    write_library(shipped_plan("fourq", "portable64"), tmp_path)
    assert "steps:" in (tmp_path / "cs_fourq.spec.yaml").read_text()
    result = curvesmith("generate", "cs_fourq.spec.yaml", "-t", "portable64", "-o", ".", "--check", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
