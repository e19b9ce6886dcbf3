"""Euclidean addition chains: known answers from PARI/GP, and the bound on their length."""

import json
from itertools import product
from random import Random

import pytest

from curvesmith.components.chains import Chains
from curvesmith.methods.chains import order_bound
from curvesmith.plan.reference import reference_library
from fresh_curves import fresh_spec
from support import (
    HOST,
    KNOWN_ANSWERS,
    ROOT,
    SharedLibrary,
    assert_harness_passes,
    compile_sources,
    every_target,
    need_cpu_for,
    plan_of,
    shipped_plan,
    write_library,
)


@every_target
@pytest.mark.sampled(2)
def test_the_known_answers(tmp_path, target):
    need_cpu_for(target)
    plan = shipped_plan("eac358", target)
    assert (plan[Chains].chains.bits, plan[Chains].chains.security_bits) == (256, 128)
    compile_sources(plan, tmp_path)
    library, answers = (
        SharedLibrary(tmp_path, plan),
        json.loads((ROOT / "tests/fixtures/eac358_chains.json").read_text()),
    )
    generator = library.encoding(KNOWN_ANSWERS["eac358"]["points"]["G"])
    assert len(answers) == 6
    for chain, result in answers:
        assert library.apply("eac_mul", generator, bytes.fromhex(chain)) == library.encoding(result)


@pytest.mark.parametrize(("bits", "field_bits"), [(192, 269), (256, 358), (384, 536)])
def test_the_field_sizes_of_the_papers_table_1(bits, field_bits):
    phi = shipped_plan("eac358", "portable64").curve.splitting.maps["phi"]
    assert order_bound(phi.polynomial, bits).bit_length() == field_bits


@pytest.mark.parametrize("name", ["toy-w-glv2", "toy-w-glv4"])
def test_all_chains_give_different_points(name):
    plan = shipped_plan(name, "portable64")
    chains, library = plan[Chains].chains, reference_library(plan.curve)
    texts = (bytes(each) for each in product(range(256), repeat=(chains.bits + 7) // 8))
    assert len({library.chain_scalar(each, chains.bits, chains.eigenvalue) for each in texts} - {0}) == 2**chains.bits


@pytest.mark.parametrize(("discriminant", "x_power"), [(-4, 2), (-7, 1)])
def test_the_x_only_form_beyond_j_0(tmp_path, discriminant, x_power):
    text = fresh_spec(Random(1), 40, 1, discriminant, "weierstrass", lambda curve: curve.order > curve.cofactor**3)
    plan = plan_of(text + "coordinates: jacobian\nfeatures: [eac]", HOST)
    assert plan[Chains].chains.x_power == x_power
    assert_harness_passes(write_library(plan, tmp_path), flags="-O0")
