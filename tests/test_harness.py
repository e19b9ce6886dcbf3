"""The emitted harness must catch the kinds of fault that it is there for."""

import re

import pytest

from curvesmith.components.field.cases import TESTED_ROUTINES, field_cases
from curvesmith.components.mul import Multiplication
from curvesmith.emit.folder import install
from curvesmith.ir.operands import fired_carries, live_carries
from support import HOST, MAIN_CURVES, every_target, make, replace_once, shipped_files, shipped_plan

FAULTS = {
    "an unchecked range": ("secp256k1", "field.c", "is_valid &= is_in_range(", "is_valid |= is_in_range("),
    "a spare byte": ("secp256k1", "compress.c", "len == POINT_BYTES", "len >= POINT_BYTES"),
    "no curve check": ("secp256k1", "compress.c", "!is_on_curve || ", "is_on_curve > 1 || "),
    "no subgroup check": ("ted127-glv4", "api.c", "decode_point(r, in, len, 1)", "decode_point(r, in, len, 0)"),
    "a cofactor of 4": ("ted127-glv4", "subgroup.c", "i < 3;", "i < 2;"),
    "a second encoding": ("Ed25519", "compress.c", " || point_is_identity(p)", ""),
    "no doubling case": ("secp256k1", "group.c", "point_select(&total, same,", "point_select(&total, same & 0,"),
    "an early write": ("secp256k1", "group.c", "point_double(&twice, p);", "*r = total; point_double(&twice, p);"),
    "no identity case": ("secp256k1", "mul.c", "point_select(total, is_identity,", "point_select(total, 0,"),
    "a short recoding": ("ted127-glv4", "mul.c", "#define WINDOWS 64", "#define WINDOWS 63"),
    "a short NAF": ("ted127-glv4", "recode.c", "(column < COLUMNS)", "(column < COLUMNS - 2)"),
    "an unchecked addition": ("secp256k1", "interleave.c", "if (point_is_identity(r))", "if (0)"),
    "a wrong table entry": ("ted127-glv4", "base_table.c", "u}}}},\n};", "u ^ 1}}}},\n};"),
    "equal points in a bucket": ("secp256k1", "buckets.c", "if (fe_is_zero(&whole))", "if (0)"),
    "too little scratch": ("secp256k1", "msm.c", "+ SCRATCH_ALIGNMENT - 1;", "- SCRATCH_ALIGNMENT;"),
    "a chain in reverse": ("secp256k1", "eac.c", "bit_of(chain, i)", "bit_of(chain, i ^ 7)"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.xdist_group("faults")
@pytest.mark.slow
def test_a_planted_fault_is_caught(tmp_path, fault):
    name, file, old, new = FAULTS[fault]
    install(tmp_path, shipped_files(name, HOST))
    replace_once(next(tmp_path.glob(f"src/*_{file}")), old, new)
    result = make(tmp_path, "CFLAGS=-O0", "test")
    assert result.returncode != 0
    assert re.fullmatch(r"\d+ passed, [1-9]\d* failed", result.stdout.splitlines()[-1])


@every_target
@pytest.mark.parametrize("name", MAIN_CURVES)
def test_the_field_cases_fire_every_carry(name, target):
    plan = shipped_plan(name, target)
    cases = field_cases(plan, False).field_cases
    for routine in (each for each in plan.routines if each.name in TESTED_ROUTINES):
        unfired = live_carries(routine)
        for case in cases:
            unfired -= fired_carries(routine, (case.a + case.b)[: len(routine.loads)], unfired)
        assert not unfired


@pytest.mark.parametrize("name", MAIN_CURVES)
def test_the_scalars_come_close_to_each_bound_in_both_signs(name):
    decomposition = shipped_plan(name, "portable64")[Multiplication].chosen.windowed.decomposition
    splits = [decomposition.split(k) for k in decomposition.extreme_scalars()]
    for bound, column in zip(decomposition.bounds, zip(*splits, strict=True), strict=True):
        assert bound - (bound >> 30) <= max(column) <= bound
        assert bound - (bound >> 30) <= -min(column) <= bound
