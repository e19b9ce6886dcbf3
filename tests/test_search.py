"""`curvesmith search`: what it finds, what it refuses, and that nothing but the request decides the result."""

import json
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import pytest

from curvesmith.components.chains import Chains
from curvesmith.derive.counting import CM_INVARIANTS
from curvesmith.derive.field import FiniteField
from curvesmith.derive.group import Group
from curvesmith.derive.security.finding import Status
from curvesmith.derive.security.report import security_report
from curvesmith.errors import InputError
from curvesmith.search import candidates, run
from curvesmith.search.obstacles import CM_CURVES, least_cofactor, obstacle
from curvesmith.search.options import Options, make_request
from curvesmith.search.request import Family, Request
from curvesmith.search.specs import shape_of, spec_of
from curvesmith.workers.pool import local_workers
from support import KNOWN_ANSWERS, curve_of, curvesmith, long, plan_of, spec_text

GLV, GLS, GLV_GLS, BINARY = Family


def found(options):
    """Without processes or files."""
    request = make_request(options)
    if not request.family.has_cm and not find_spec("cypari"):
        pytest.skip("needs the package cypari")
    hits = (hit for chunk in range(candidates.chunk_count(request)) for hit in candidates.scan(request, chunk))
    return (made for hit in hits if (made := spec_of(request, hit, 1)))


def specs_in(folder):
    return {path.name: path.read_text() for path in folder.glob("*.yaml")}


@pytest.mark.parametrize(
    ("name", "options", "is_verbatim"),
    [
        ("w256-j0-glv2", Options(GLV, 256), True),
        ("w127-d8-glv4", Options(GLV_GLS, 254, -8, max_cofactor=8), False),
        ("eac358", Options(GLV, eac_security=128), True),
        ("gls254-sparse", Options(BINARY, polynomial="z^127 + z^63 + 1"), True),
        long("w256-1539", Options(GLV, prime="2^256 - c"), True),
        long("secp256k1", Options(GLV, prime="2^256 - 2^32 - 977", max_cofactor=1), True),
        long("w256-d4-glv2", Options(GLV, 256, -4), True),
        long("w256-d7-glv2", Options(GLV, 256, -7), False),
        long("w256-d8-glv2", Options(GLV, 256, -8), False),
        long("w256-d11-glv2", Options(GLV, 256, -11), False),
        long("w256-d12-glv2", Options(GLV, 256, -12), False),
        long("ted256-glv2", Options(GLV, 256, -4, "twisted-edwards", 8), True),
        long("ted127-glv4", Options(GLV_GLS, 254, -8, "twisted-edwards", 8), False),
        long("w127-j0-sextic-glv4", Options(GLV_GLS, 254), True),
        long("w127-j0-glv4", Options(GLV_GLS, prime="2^127 - 58309"), False),
        long("w127-j1728-quartic-glv4", Options(GLV_GLS, 254, -4), False),
        long("w1271-gls2", Options(GLS, 254), True),
        long("gls1271", Options(GLS, 254, model="twisted-edwards"), True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.sampled(2)
def test_a_known_curve_is_found_again(name, options, is_verbatim):
    known = curve_of(spec_text(name))
    curve = next(curve for _, (_, curve) in zip(range(20), found(options), strict=False) if curve.order == known.order)
    assert (curve.shape.group.j_invariant, curve.cofactor) == (known.shape.group.j_invariant, known.cofactor)
    assert curve.splitting.dimension == KNOWN_ANSWERS[name]["dimension"]
    assert not is_verbatim or curve.shape == known.shape


def test_the_options_hold_for_what_is_found():
    _, curve = next(found(Options(GLV, 130, complete=True, twist_secure=True)))
    findings = {each.topic: each.status for each in security_report(curve, 0)}
    assert (findings["twist"], findings["completeness"], curve.cofactor) == (Status.OK, Status.OK, 4)
    text, _ = next(found(Options(GLV_GLS, discriminant=-7, model="Montgomery", eac_security=40)))
    plan = plan_of(text)
    assert (plan.curve.shape.model, plan[Chains].chains.security_bits, plan.curve.splitting.dimension) == (
        "montgomery",
        40,
        4,
    )


@pytest.mark.parametrize("model", ["weierstrass", "twisted-edwards", "montgomery"])
def test_a_gls_curve_in_each_model(model):
    _, curve = next(found(Options(GLS, 40, model=model)))
    assert (curve.shape.model, curve.splitting.dimension) == (model, 2)
    assert curve.cofactor == (1 if model == "weierstrass" else 4)


def test_the_small_curves_have_their_discriminants():
    field = FiniteField(2**61 - 1)
    assert all(
        Group(field, field(a), field(b)).j_invariant == field(CM_INVARIANTS[d]) for d, (a, b) in CM_CURVES.items()
    )


@pytest.mark.parametrize(("family", "discriminant"), list(product((GLV, GLV_GLS), CM_CURVES)))
@pytest.mark.sampled(5)
def test_what_is_refused_has_no_curve_and_the_rest_has_one(family, discriminant):
    kinds = (("weierstrass", False), ("twisted-edwards", False), ("twisted-edwards", True))
    for twist_secure in (False, True):
        wide = Request(family, 18, "", 40, (discriminant,), twist_secure=twist_secure)
        hits = sorted(candidates.scan(wide, 0), key=lambda hit: hit.cofactor)
        for model, complete in kinds:
            request = replace(wide, model=model, complete=complete)
            fitting = (hit for hit in hits if model == "weierstrass" or hit.cofactor % 4 == 0)
            least = next((hit.cofactor for hit in fitting if shape_of(request, hit)), None)
            assert least == (None if obstacle(request, discriminant) else least_cofactor(request, discriminant))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (Options(GLV, 256, model="twisted-edwards", max_cofactor=1), "a multiple of 4"),
        (Options(GLS, 254, model="montgomery", max_cofactor=3), "a multiple of 4"),
        (Options(GLV_GLS, discriminant=-4, prime="2^127 - 1"), "does not allow the discriminant -4"),
        (Options(GLV, 256, -7, max_cofactor=2), "a cofactor of at least 4"),
        (Options(BINARY, 254, max_cofactor=1), "a cofactor of at least 2"),
        (Options(GLS, 254, twist_secure=True), "two factors of half its length"),
        (Options(GLV_GLS, 254, complete=True), "only the family glv"),
        (Options(GLV, 256, model="weierstrass", complete=True), "must be twisted-edwards"),
        (Options(BINARY, 254, model="montgomery"), "can be binary-weierstrass"),
        (Options(GLV, 256, -19), "only -3, -4, -7, -8, -11, -12"),
        (Options(GLS, 254, -3), "use --family glv-gls"),
        (Options(GLV, 256, eac_security=128), "need 358 bits, not 256"),
        (Options(GLV, 200, prime="2^255 - 19"), "has 255 bits, not 200"),
        (Options(GLV, prime="2^255 - 21"), "--prime: .* is not prime"),
        (Options(GLV, prime="1/0"), "division by zero"),
        (Options(GLV, prime="2^99999 - c"), "from 8 to 1024 bits"),
        (Options(BINARY, polynomial="z^9 + z + 1"), "not prime"),
        (Options(BINARY, prime="7"), "goes with"),
        (Options(GLV), "give the size"),
        (Options(GLV, 4), "from 8 to 1024 bits"),
        (Options(GLV, 10**9), "--bits must be"),
        (Options(GLV, 256, max_cofactor=0), "--max-cofactor must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_impossible_request_is_refused_with_the_reason(options, reason):
    with pytest.raises(InputError, match=reason):
        make_request(options)


def test_the_recorded_command_repeats_the_spec(tmp_path):
    first = curvesmith("search", "--family", "GLV", "--prime", "2**96 \u2212 c", "--count", 2, "-o", tmp_path / "a b")
    assert (first.returncode, first.stdout.count("\n")) == (0, 2)
    specs = specs_in(tmp_path / "a b")
    description = json.loads(specs[max(specs)].splitlines()[0].partition(": ")[2])
    _, *arguments = shlex.split(description.removeprefix("Found by "))
    assert curvesmith(*arguments, "--jobs", 1, "-o", tmp_path / "again").returncode == 0
    assert specs_in(tmp_path / "again") == specs


def test_a_search_that_runs_out_says_so(tmp_path):
    result = curvesmith("search", "--family", "glv", "--prime", "2^255 - 19", "-o", tmp_path)
    assert (result.returncode, "every candidate was tried" in result.stderr) == (2, True)


def test_it_goes_on_from_its_journal_and_overwrites_nothing(tmp_path, monkeypatch):
    request, scanned = make_request(Options(GLV, 64, twist_secure=True)), []

    def scan(request, chunk, _):
        scanned.append(chunk)
        return chunk, candidates.scan(request, chunk)

    def search(folder, count):
        with local_workers(1) as workers:
            return [each for _, each in zip(range(count), run.search(request, folder, workers, print), strict=False)]

    monkeypatch.setattr(run, "_scan", scan)
    whole = search(tmp_path / "whole", 8)
    in_one_go, scanned[:] = list(scanned), []
    first, second = search(tmp_path / "parts", 2)
    first.path.write_text("mine")
    second.path.unlink()
    parts = search(tmp_path / "parts", 8)
    assert scanned == in_one_go != [0]
    assert [each.was_edited for each in parts] == [True, *[False] * 7]
    assert specs_in(tmp_path / "parts") == specs_in(tmp_path / "whole") | {whole[0].path.name: "mine"}
    next((tmp_path / "parts").glob(".*.json")).write_text("{")
    with pytest.raises(InputError, match="delete it to start afresh"):
        search(tmp_path / "parts", 1)


@pytest.mark.parametrize("number", [signal.SIGKILL, long(signal.SIGINT), long(signal.SIGTERM)])
@pytest.mark.slow
def test_an_interrupted_search_ends_with_the_same_curves(tmp_path, number):
    arguments = ["search", "--family", "glv", "--bits", "80", "--twist-secure", "--count", "12", "-o"]
    with subprocess.Popen(
        [sys.executable, "-m", "curvesmith", *arguments, tmp_path / "a"], stderr=subprocess.DEVNULL
    ) as cut:
        while not specs_in(tmp_path / "a") and cut.poll() is None:
            time.sleep(0.01)
        cut.send_signal(number)
    assert 0 < len(specs_in(tmp_path / "a")) < 12
    assert [curvesmith(*arguments, tmp_path / name).returncode for name in "ab"] == [0, 0]
    assert specs_in(tmp_path / "a") == specs_in(tmp_path / "b")


@pytest.mark.long
def test_a_new_four_dimensional_curve_builds_and_proves(tmp_path):
    assert curvesmith("search", "--family", "glv-gls", "--bits", 254, "-o", tmp_path).returncode == 0
    result = curvesmith("build", next(tmp_path.glob("*.yaml")), "-o", tmp_path / "library")
    assert (result.returncode, "0 refuted, 0 unknown" in result.stdout) == (0, True)
    assert re.search(r"^Dimension +4:", result.stdout, re.MULTILINE)
