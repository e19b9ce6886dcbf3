"""The scripts for PARI/GP and Sage pass their own checks there, and fail them if a number is changed."""

import re
import subprocess
from random import Random

import pytest

from curvesmith.derive.curve import derive
from curvesmith.exporting import script
from curvesmith.spec.document import load_spec, shipped_specs
from published_curves import random_spec
from support import curve_of, curvesmith, long, need_program

KINDS = ("secp256k1", "fourq", "Curve25519", "gls254", "K-233", "toy-fp4-gls4", "toy-g2-glv8", "g2-127-glv4")
every_system = pytest.mark.parametrize("system", ["gp", long("sage")])


def run(system, text, folder):
    need_program(system, {"gp": "pari-gp", "sage": "sagemath"}[system])
    (path := folder / f"curve.{system}").write_text(text)
    command = [system, *["-q", "-f"] * (system == "gp"), path]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def assert_passes(system, name, curve, folder):
    result = run(system, script(system, name, curve), folder)
    assert (result.returncode, result.stdout) == (0, f"{name}: all checks passed\n"), result.stderr
    assert "***" not in result.stderr


@every_system
@pytest.mark.parametrize("name", KINDS)
def test_a_curve_of_each_kind_checks_itself(tmp_path, system, name):
    assert_passes(system, name, derive(load_spec(name)), tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("name", [each for each in shipped_specs() if each not in KINDS])
def test_every_other_shipped_curve_checks_itself(tmp_path, name):
    assert_passes("gp", name, derive(load_spec(name)), tmp_path)


@every_system
@pytest.mark.parametrize(("form", "degree", "j"), [("long", 3, 0), ("edwards", 1, None)])
def test_a_published_form_checks_itself(tmp_path, system, form, degree, j):
    assert_passes(system, "new", curve_of(random_spec(Random(1), form, 20, degree, j)), tmp_path)


@every_system
@pytest.mark.parametrize("name", ["toy-ted-glv4", "toy-g2-glv4"])
@pytest.mark.parametrize(
    "start", ["n = ", "Phi_eigenvalue = ", r"G = [\[(]K\(", r"eigenvalues = \D*1, ", r"basis = \D*"]
)
def test_a_changed_number_fails(tmp_path, system, name, start):
    text = script(system, name, derive(load_spec(name)))
    changed = re.sub(rf"(?m)^({start}-?)(\d+)", lambda found: f"{found[1]}{int(found[2]) + 2}", text, count=1)
    result = run(system, changed, tmp_path)
    assert changed != text and result.returncode == 1 and "FAILED" in result.stdout + result.stderr


def test_the_command_prints_a_script_or_says_why_not():
    assert curvesmith("export", "toy-w-glv2", "--format", "sage").stdout.startswith("# toy-w-glv2, from curvesmith")
    assert "choose from gp, sage" in curvesmith("export", "toy-w-glv2", "--format", "magma").stderr
    assert "has no curve" in curvesmith("export", "P-256", "--set", "curve=").stderr
