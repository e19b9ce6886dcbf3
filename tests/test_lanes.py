"""Libraries on vectors. Where the CPU lacks AVX-512, their harness runs on the prover's model of it."""

import subprocess
from pathlib import Path
from random import Random

import pytest

from curvesmith import modelling, pipeline
from curvesmith.claims.code import code_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.components.batch import Batch
from curvesmith.components.msm import Msm
from curvesmith.components.mul import Multiplication
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.vartime import VariableTime
from curvesmith.emit.program import Program
from curvesmith.emit.sources import source_files
from curvesmith.spec.document import read_spec
from curvesmith.spec.tuning import Tuning, TuningFile
from curvesmith.tuning.axes import AXES
from fresh_curves import fresh_spec
from support import (
    GENERAL_CURVE,
    SMALL_CURVES,
    curve_of,
    curvesmith,
    long,
    make,
    need_cpu_for,
    need_program,
    need_to_link,
    plan_of,
    spec_text,
    write_library,
)

TARGET = "x86_64-avx512"
SPECS = {kind: text.replace("features: []", "features: [batch, msm]") for kind, text in SMALL_CURVES.items()}
SPECS |= {name: spec_text(name) for name in ("toy-binary-gls2", "toy-g2-glv4")}
SPECS["ladder"] = spec_text("Curve25519") + "features: [rfc7748]\nbase_table: 512\nwide_table: 1 KB\n"
SPECS["Edwards"] = "extends: gls1271\nfeatures: [batch]\nbase_table: 1 KB\nwide_table: 1 KB\n"
SPECS["a is not 0"] = GENERAL_CURVE.replace("[]", "[batch, msm]")
SPECS["a medium b"] = SPECS["folding"].replace("2^89 - 1", "2^98 - 51").replace("a: 0, b: 7", "a: -3, b: 1720")
SPECS["extension"] = SPECS["extension"].replace("2^31 - 1", "2^61 - 1")


def in_lanes(kind, lanes=4, **more):
    """So small a field would stay scalar, unless a tuning said otherwise."""
    need_cpu_for("x86_64-adx")
    return plan_of(SPECS[kind], TARGET, packed={"lanes": lanes, **more}, side_by_side={"lanes": 8})


def routines_of(plan):
    lanes = Program.of(plan).lanes
    return {each.name for each in lanes.lane_routines} if lanes else set()


def assert_runs_and_is_proved(plan):
    files = pipeline.render_library(plan)
    run = modelling.run_harness(plan, files)
    assert run.succeeded and int(run.output.split()[0]) > 200, run.output
    verdicts = [each.attempt() for each in code_obligations(plan, files, files) + plan_obligations(plan)]
    assert [each for each in verdicts if not each.passes] == []
    assert routines_of(plan) <= {each.claim.split()[0] for each in verdicts if "_lanes.S" in each.claim}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "lanes", "more"),
    [
        ("Montgomery", 4, {}),
        ("extension", 8, {"paired": True}),
        long("extension", 8, {"karatsuba": True}),
        long("folding", 4, {"method": "sac"}),
        long("folding", 8, {"method": "regular", "window": 3}),
        long("extension", 4, {"karatsuba": False}),
        long("a is not 0", 4, {}),
        ("a medium b", 8, {}),
        long("Edwards", 4, {}),
        long("Edwards", 8, {}),
        long("ladder", 4, {}),
        long("ladder", 8, {}),
        long("folding", 8, {"fused": False}),
        long("binary", 4, {}),
        long("toy-binary-gls2", 4, {}),
    ],
    ids=str,
)
@pytest.mark.sampled(2)
def test_the_harness_runs_and_everything_is_proved(kind, lanes, more, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O1 -Werror")
    plan = in_lanes(kind, lanes, **more)
    assert any(each.endswith("_x4" if "binary" in kind else "_x8") for each in routines_of(plan))
    assert "binary" in kind or plan[Multiplication].packed
    assert_runs_and_is_proved(plan)


NEW_CURVES = {
    "j = 0": (255, 1, -3, "weierstrass"),
    "224 bits": (224, 1, -7, "weierstrass"),
    "Edwards": (127, 2, -8, "twisted-edwards"),
}


@pytest.mark.long
@pytest.mark.parametrize("kind", NEW_CURVES)
def test_a_new_curve_gets_vector_code_with_no_tuning(kind):
    need_cpu_for("x86_64-adx")
    plan = plan_of(fresh_spec(Random(kind), *NEW_CURVES[kind]), TARGET)
    assert plan[Multiplication].packed and plan[Batch].side_by_side and plan[Msm].is_in_lanes
    assert_runs_and_is_proved(plan)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (SPECS["folding"] + "optimize: size\n", {}),
        (SPECS["folding"], {"packed": {"lanes": 0}, "side_by_side": {"lanes": 0}}),
    ],
    ids=["size", "tuned"],
)
def test_scalar_code_can_be_kept(text, choices):
    assert not routines_of(plan_of(text, TARGET, **choices))


@pytest.mark.parametrize(("setting", "yields"), [("", True), ("vartime_method: wnaf", False)])
def test_public_products_take_the_lanes_unless_a_method_is_named(setting, yields):
    plan = plan_of(f"extends: BN254-G1\nfeatures: []\n{setting}", TARGET)
    assert plan[VariableTime].yields_to_lanes == plan[DoubleProducts].yields_to_lanes == yields


def test_a_tuning_of_the_scalar_target_serves_until_there_is_its_own():
    def choices(targets):
        tuning = Tuning.model_validate({"format": 1, "curve": curve_of(SPECS["folding"]).digest, "targets": targets})
        document = read_spec(SPECS["folding"], "test.yaml")
        return pipeline.plan_document(document, TARGET, TuningFile(Path("test.tuning.json"), tuning)).choices

    assert choices({"x86_64-adx": {"lag": 2}}).lag == 2
    assert choices({"x86_64-adx": {"lag": 2}, TARGET: {"lag": 1}}).lag == 1
    assert choices({"portable64": {"lag": 2}}).lag == 0


def test_genus_2_stays_scalar():
    plan = plan_of(SPECS["toy-g2-glv4"], TARGET)
    assert not plan[Multiplication].packed and not plan[Batch].side_by_side and not plan[Msm].is_in_lanes


def test_tune_tries_each_choice_of_the_lanes():
    plan = in_lanes("extension")
    changes = [each for axis in AXES for each in axis.changes(plan)]
    for key, lanes in (("packed", {0, 4, 8}), ("side_by_side", {0, 8})):
        tried = [each[key] for each in changes if key in each]
        assert {each.lanes for each in tried} == lanes
        assert {True, False} <= {each.karatsuba for each in tried}
        assert key != "packed" or any(each.fused is not None for each in tried)
        assert any(each.limb_bits for each in tried) and any(each.window for each in tried)


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("vpmadd52huq", "vpmadd52luq"), long("vpsubq", "vpaddq")])
def test_the_harness_on_the_model_finds_a_fault_in_the_assembly(tmp_path, old, new):
    path = write_library(in_lanes("folding"), tmp_path) / "src/cs_test_lanes.S"
    path.write_text(path.read_text().replace(old, new))
    result = curvesmith("test", tmp_path, CFLAGS="-O0")
    assert result.returncode == 1 and "FAILED" in result.stdout


@pytest.mark.slow
def test_a_ladder_stays_scalar_in_fewer_lanes_than_it_has_coordinates():
    names = routines_of(in_lanes("ladder", 4))
    assert names and not any(each.startswith("xdh_step") and each.endswith("packed") for each in names)


def on_the_model(folder, plan):
    """Valgrind has no AVX-512."""
    for path, data in modelling.modelled(plan, pipeline.render_library(plan)).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["folding", long("ladder"), long("Edwards")])
def test_no_procedure_around_the_vectors_depends_on_a_secret(tmp_path, kind):
    need_program("valgrind")
    need_to_link("cc", [], "#include <valgrind/memcheck.h>\nint main(void) {}", "valgrind")
    folder = on_the_model(tmp_path, in_lanes(kind, 8 if kind == "ladder" else 4))
    result = make(folder, "CFLAGS=-O1", "valgrind")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.slow
@pytest.mark.parametrize("system", ["x86_64-apple-macos11", "x86_64-w64-windows-gnu"])
def test_the_vector_routines_assemble_for_other_systems(tmp_path, system):
    need_program("clang")
    text = source_files(in_lanes("Montgomery"))["src/cs_test_lanes.S"]
    command = ["clang", f"--target={system}", "-Werror", "-x", "assembler-with-cpp", "-c", "-", "-o", tmp_path / "o"]
    subprocess.run(command, input=text, text=True, check=True)
    assert b"cs_test_internal_" in (tmp_path / "o").read_bytes()


SCRATCH = """#include "cs_test.h"
int main(void)
{
    return cs_test_batch_scratch_bytes(1 << 12) != cs_test_batch_scratch_bytes((size_t)-1)
        || cs_test_msm_scratch_bytes(1 << 16) != cs_test_msm_scratch_bytes((size_t)-1);
}
"""


@pytest.mark.slow
def test_the_scratch_memory_stops_growing(tmp_path):
    write_library(in_lanes("folding"), tmp_path)
    assert make(tmp_path, "CFLAGS=-O0", "libcs_test.a").returncode == 0
    command = ["cc", "-Iinclude", "-x", "c", "-", "-x", "none", "libcs_test.a"]
    subprocess.run(command, input=SCRATCH, text=True, cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0
