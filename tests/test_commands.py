"""The commands, run as a user runs them."""

import json
import re
import signal
import subprocess
import sys

import pytest
import z3

from curvesmith.emit.folder import install
from support import KNOWN_ANSWERS, contents, curvesmith, long, replace_once, shipped_files, spec_text

TOY = "toy-w-glv4"


@pytest.fixture
def library(tmp_path):
    install(tmp_path / "a library", shipped_files(TOY, "portable64"))
    return tmp_path / "a library"


@pytest.mark.slow
def test_build_leaves_a_compiled_library_and_a_summary(tmp_path):
    result = curvesmith("build", TOY, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert re.search(r"\d+ passed, 0 failed", result.stdout)
    assert re.search(r"\d+ proved, 0 refuted, 0 unknown", result.stdout)
    assert re.search(r"[1-9]\d+ bytes of code, [1-9]\d+ of tables.*\nStack +at most [1-9]\d+ bytes", result.stdout)
    assert "Proving" in result.stderr
    assert "warning: a group of 14 bits" in result.stderr
    assert {path.name for path in (tmp_path / "build" / TOY).glob("lib*")} == {
        "libcs_toy_w_glv4.a",
        "libcs_toy_w_glv4.so",
    }
    assert curvesmith("generate", TOY, "--check", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("target", ["x86_64-adx", "cortex-m4", *map(long, ("portable64", "aarch64", "avr"))])
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_output_is_the_same_from_run_to_run_and_from_its_own_spec(tmp_path, target):
    first = curvesmith(
        "generate", "ted127-glv4", "--target", target, "-o", tmp_path / "a", PYTHONHASHSEED="1", CC="none"
    )
    elsewhere = {
        "PYTHONHASHSEED": "2",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "TZ": "Asia/Tokyo",
    }
    spec = tmp_path / "a/cs_ted127_glv4.spec.yaml"
    second = curvesmith("generate", spec, "--target", target, "-o", tmp_path / "b", cwd=tmp_path / "a", **elsewhere)
    assert (first.returncode, second.returncode) == (0, 0)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.slow
def test_check_fails_on_a_difference_and_writes_nothing(library):
    replace_once(library / "Makefile", "-O2", "-O3")
    before = contents(library)
    result = curvesmith("generate", TOY, "--target", "portable64", "-o", library, "--check")
    assert result.returncode == 1
    assert "Makefile differs" in result.stderr
    assert contents(library) == before


@pytest.mark.slow
def test_test_and_verify_judge_the_folder_as_it_is(library):
    tested, verified = curvesmith("test", library), curvesmith("verify", library, "--json")
    assert (tested.returncode, verified.returncode) == (0, 0)
    assert re.fullmatch(r"\d+ passed, 0 failed\n", tested.stdout)
    report = json.loads(verified.stdout)
    assert report["ok"] is True and report["compared"] > 10
    assert report["proved"] == sum(each["level"] != "compared" for each in report["claims"])
    replace_once(library / "src/cs_toy_w_glv4_routines.c", "a[0], b[0], 0, 0)", "a[0], a[0], 0, 0 & b[0])")
    tested, verified = curvesmith("test", library), curvesmith("verify", library)
    assert (tested.returncode, verified.returncode) == (1, 1)
    assert re.search(r"[1-9]\d* failed\n$", tested.stdout)
    assert re.search(r"refuted: fe_mul in src/cs_toy_w_glv4_routines.c .*\n  on .*inputs", verified.stdout)


@pytest.mark.slow
def test_verify_caches_proofs_and_exports_its_queries(library, tmp_path):
    def claims(*options):
        return json.loads(curvesmith("verify", library, "--json", *options).stdout)["claims"]

    first = claims("--smtlib", tmp_path / "queries")
    assert {each["level"] for each in first} == {"C text", "IR", "algorithm", "compared"}
    assert all(each["status"] == ("compared" if each["level"] == "compared" else "proved") for each in first)
    assert not any(each["is_cached"] for each in first)
    queries = sorted((tmp_path / "queries").iterdir())
    assert len(queries) > 50
    for query in queries[::10]:
        solver = z3.Solver()
        solver.from_file(str(query))
        assert f":status {solver.check()})" in query.read_text()
    replace_once(library / "src/cs_toy_w_glv4_mul.c", "#define WINDOW ", "#define WINDOW 1 + ")
    assert [each["status"] for each in claims() if not each["is_cached"]] == ["refuted"]
    assert curvesmith("verify", library, "--smtlib", tmp_path / "queries").returncode == 2


@pytest.mark.slow
def test_verify_refuses_a_header_that_was_added(library):
    (library / "src/cs_toy_w_glv4.h").write_text("")
    result = curvesmith("verify", library)
    assert result.returncode == 1
    assert "refuted: src/cs_toy_w_glv4.h" in result.stdout


def test_inspect():
    facts, known = (json.loads(curvesmith("inspect", "ted127-glv4", "--json").stdout), KNOWN_ANSWERS["ted127-glv4"])
    assert (facts["order"], facts["cofactor"], facts["dimension"]) == (known["order"], "0x8", 4)
    assert "phi^2 + 2 = 0" in curvesmith("inspect", "ted127-glv4").stdout


@pytest.mark.slow
def test_list_and_bench(library):
    assert re.search(r"(?ms)^secp256k1 .*^portable64 ", curvesmith("list").stdout)
    assert re.search(r"(?m)^ecdh +[\d.]+ +[\d.]+$", curvesmith("bench", library).stdout)


@pytest.mark.parametrize(
    ("arguments", "environment", "message"),
    [
        (["build", "bad.yaml"], {}, "bad.yaml:8:3: curve.order: wrong"),
        (["generate", "secp256k"], {}, "did you mean secp256k1?"),
        (["generate", "secp256k1", "--target", "z80"], {}, "there is no target 'z80'"),
        (["generate", "secp256k1", "-o", "bad.yaml/x"], {}, "bad.yaml is in the way"),
        (["verify", "."], {}, "not a generated library"),
        (["test", "nowhere"], {}, "not a generated library"),
        (["build", "secp256k1"], {"CC": "no-such-compiler"}, "'no-such-compiler' is not installed"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, arguments, environment, message):
    (tmp_path / "bad.yaml").write_text(spec_text("toy-w-glv2").replace("64921", "64927"))
    result = curvesmith(*arguments, cwd=tmp_path, **environment)
    (line,) = [each for each in result.stderr.splitlines() if not each.endswith("...")]
    assert (result.returncode, result.stdout) == (2, "")
    assert line.startswith("error: ")
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["bad.yaml"]


def test_a_failed_build_leaves_the_folder_whole(library):
    before = contents(library)
    result = curvesmith("build", "toy-ted-glv4", "-o", library, CC="false")
    assert result.returncode == 1
    assert contents(library) == before


@pytest.mark.parametrize(("stage", "number"), [("Compiling", signal.SIGTERM), ("Proving", signal.SIGINT)])
@pytest.mark.sampled(2)
@pytest.mark.slow
def test_an_interrupted_build_leaves_the_folder_whole(library, stage, number):
    before = contents(library)
    command = [sys.executable, "-m", "curvesmith", "build", "ted127-glv4", "-o", library]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith(stage))
        process.send_signal(number)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 128 + number
    assert contents(library) == before


@pytest.mark.slow
def test_a_description_stays_text(tmp_path):
    text = '*/ $(touch x) {{ 7 * 7 }} ../ ``` <b> \\ " # ??/'
    spec = re.sub("description: .*", lambda _: f"description: {json.dumps(text)}", spec_text(TOY))
    (tmp_path / "odd.yaml").write_text(spec)
    assert curvesmith("generate", "odd.yaml", "-o", "out", cwd=tmp_path).returncode == 0
    holders = {path for path, data in contents(tmp_path / "out").items() if b"touch x" in data}
    assert holders == {"README.md", "cs_odd.spec.yaml"}
    assert f"````text\n{text}\n````" in (tmp_path / "out/README.md").read_text()
    assert curvesmith("generate", "cs_odd.spec.yaml", "-o", ".", "--check", cwd=tmp_path / "out").returncode == 0
