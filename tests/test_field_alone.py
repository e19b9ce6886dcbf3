"""A spec with no curve gives a library for the field alone."""

import ctypes
import json
from random import Random

import pytest

from curvesmith import api, pipeline
from curvesmith.claims.code import code_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.emit.build_inputs import read_sources
from curvesmith.errors import SpecError
from curvesmith.footprint import size_text
from curvesmith.plan.reference import reference_field
from curvesmith_verify.smt.verdict import Status
from support import (
    HOST,
    assert_harness_passes,
    compile_sources,
    curvesmith,
    make,
    need_tools_for,
    plan_of,
    replace_once,
    runner_settings,
    write_library,
)

GOLDILOCKS, BABY_BEAR = "prime: 2^64 - 2^32 + 1", "prime: 15*2^27 + 1"
FIELDS = {
    "Poly1305": "prime: 2^130 - 5",
    "Goldilocks squared": f"{GOLDILOCKS}, extension: w^2 - 7",
    "GF(2^128)": "polynomial: x^128 + x^7 + x^2 + x + 1",
    "Goldilocks": GOLDILOCKS,
    "BabyBear": BABY_BEAR,
    "BabyBear to the fourth": f"{BABY_BEAR}, extension: w^4 - 11",
    "an order": "prime: 2^256 - 0x14551231950b75fc4402da1732fc9bebf",
    "SQIsign": "prime: 5*2^248 - 1, extension: i^2 + 1",
    "512 bits": "prime: 3^323 + 202",
    "degree 5": f"{GOLDILOCKS}, extension: w^5 - 3",
    "degree 12": "prime: 13, extension: w^12 - 2",
    "five": "prime: 5",
}
EXTENSIONS = {
    3: "prime: 2^61 - 1, extension: w^3 - 5",
    6: "prime: 7, extension: w^6 + w^4 + 5*w^3 + 4*w^2 + 6*w + 3",
    7: "prime: 29, extension: w^7 - 2",
    8: f"{BABY_BEAR}, extension: w^8 - 11",
    9: "prime: 19, extension: w^9 - 2",
    10: "prime: 11, extension: w^10 - 2",
    11: "prime: 23, extension: w^11 - 5",
}


def field_plan(field, target="portable64"):
    return plan_of(f"field: {{{field}}}", target)


def unproved(folder):
    plan = pipeline.plan_library(folder)
    verdicts = [x.attempt() for x in code_obligations(plan, read_sources(folder)) + plan_obligations(plan)]
    assert sum(each.status is Status.PROVED for each in verdicts) > 25
    return [each.claim for each in verdicts if not each.passes]


def assert_whole(folder, field, target):
    need_tools_for(target)
    write_library(field_plan(field, target), folder)
    assert len([*folder.glob("src/*"), *folder.glob("include/*")]) <= 10
    assert assert_harness_passes(folder, *runner_settings(target), flags="-Os" if target == "avr" else "-O2") > 100
    assert unproved(folder) == []


@pytest.mark.parametrize("name", [pytest.param(x, marks=[pytest.mark.slow] * (i > 2)) for i, x in enumerate(FIELDS)])
@pytest.mark.sampled(2)
def test_a_field_builds_passes_its_harness_and_is_proved(tmp_path, name):
    assert_whole(tmp_path, FIELDS[name], HOST)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("degree 5", "cortex-m4"),
        ("Poly1305", "avr"),
        ("BabyBear to the fourth", "wasm32"),
        ("Goldilocks squared", "aarch64"),
        ("GF(2^128)", "x86_64-dispatch"),
        ("BabyBear", "portable32"),
    ],
)
def test_the_same_on_other_targets(tmp_path, name, target):
    assert_whole(tmp_path, FIELDS[name], target)


@pytest.mark.parametrize("degree", EXTENSIONS)
def test_inverses_and_roots_in_any_degree(tmp_path, degree):
    compile_sources(plan := field_plan(EXTENSIONS[degree]), tmp_path)
    library, field, rng = ctypes.CDLL(str(tmp_path / "libcs_test.so")), reference_field(plan.field.numbers), Random(1)
    element, out = (ctypes.c_uint64 * 16)(), ctypes.create_string_buffer(field.element_bytes)

    def result(function, a):
        assert library.cs_test_fe_decode(element, a.encode()) == 0
        status = getattr(library, f"cs_test_{function}")(element, element)
        library.cs_test_fe_encode(out, element)
        return field.decode(out.raw), status

    in_subfields = [field.random(rng) ** ((field.size - 1) // (field.p**k - 1)) for k in range(1, 6) if degree % k == 0]
    for a in [*in_subfields, *(-each for each in in_subfields), *(field.random(rng) for _ in range(12))]:
        assert result("fe_invert", a)[0] * a == field(1)
        root, status = result("fe_sqrt", a)
        assert (root * root, status) == ((a, 0) if a.is_square() else (field(0), -1))


def test_a_prime_of_256_bits_has_under_12_kb_of_code_and_leaves_nothing_behind(tmp_path):
    write_library(field_plan(FIELDS["an order"], HOST), tmp_path)
    result = make(tmp_path, "all", "wiping")
    assert result.returncode == 0 and result.stdout.endswith(" passed, 0 failed\n")
    assert int(size_text(tmp_path / "obj/src").split()[0]) < 12_000


@pytest.mark.slow
def test_a_product_that_spills_leaves_nothing_behind_and_the_check_sees_if_it_does(tmp_path):
    need_tools_for("x86_64-adx")
    write_library(field_plan("prime: 2^521 - 1", "x86_64-adx"), tmp_path)
    assert make(tmp_path, "wiping").returncode == 0
    replace_once(tmp_path / "src/cs_test_wipe.h", '" / 8', '" / 8 * 0')
    replace_once(tmp_path / "src/cs_test_wipe.h", '.if " #bytes "', ".if 0")
    assert "LEFT BEHIND: fe_mul, on the stack" in make(tmp_path, "wiping").stdout


def test_a_wrong_step_in_the_table_of_a_power_is_refused(tmp_path):
    write_library(field_plan(FIELDS["an order"]), tmp_path)
    replace_once(tmp_path / "src/cs_test_field.c", "{1, 0, 1, ", "{1, 0, 2, ")
    plan = pipeline.plan_library(tmp_path)
    (claim,) = (each for each in code_obligations(plan, read_sources(tmp_path)) if each.kind == "power")
    assert claim.attempt().status is Status.REFUTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("field: {prime: 13}\nwindow: 4", r"test.yaml:2:1: window: this key needs a `curve`"),
        ("field: {prime: 13, extension: w^13 - w - 1}", "field.extension: degree 13 passes the limit of 12"),
        ("field: {prime: 13, extension: w - 1}", "a degree from 2 to 12"),
        ("field: {prime: 13, extension: w^6 - 1}", "reducible"),
    ],
)
def test_what_cannot_be_made_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        plan_of(text)


def test_the_commands_take_a_field(tmp_path):
    (spec := tmp_path / "small.yaml").write_text(f"field: {{{BABY_BEAR}}}")
    assert json.loads(curvesmith("inspect", spec, "--json").stdout)["field"]["prime"] == "0x78000001"
    assert "needs a curve" in curvesmith("tune", spec).stderr
    api.generate(api.load(spec), tmp_path / "out", bindings=["python", "rust"])
    assert "pub struct FieldElement" in (tmp_path / "out/rust/lib.rs").read_text()
