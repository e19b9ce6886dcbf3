"""Other systems and CPUs, with their facts mocked; and the processes that a command leaves behind."""

import logging
import os
import platform
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import yaml

from curvesmith import pipeline, toolchain
from curvesmith.host import require_tools
from curvesmith.targets import registry
from curvesmith.targets.registry import find_target, why_not_runnable
from support import ROOT, SMALL_CURVES, long, need_program, plan_of, write_library

HASWELL = "avx2 bmi2 pclmulqdq"
ZEN_3 = f"{HASWELL} adx vpclmulqdq"
ZEN_4 = f"{ZEN_3} avx512f avx512dq avx512vl avx512ifma"
AS_ON_WINDOWS = """
import os, signal
del os.killpg, signal.alarm, signal.SIGHUP, signal.SIGQUIT, signal.SIGSTOP
"""


@pytest.fixture
def host(monkeypatch):
    def become(system, machine, features=""):
        monkeypatch.setattr(sys, "platform", system)
        monkeypatch.setattr(platform, "machine", lambda: machine)
        monkeypatch.setattr(registry, "detected_info", lambda: SimpleNamespace(features=features.split()))
        registry._host_features.cache_clear()

    yield become
    registry._host_features.cache_clear()


@pytest.mark.parametrize(
    ("facts", "for_primes", "for_binary_fields"),
    [
        (("darwin", "arm64"), "aarch64", "aarch64"),
        (("darwin", "x86_64", f"{HASWELL} adx"), "x86_64-adx", "x86_64-adx"),
        (("win32", "AMD64", ZEN_3), "x86_64-adx", "x86_64-vpclmul"),
        (("linux", "x86_64", ZEN_4), "x86_64-avx512", "x86_64-avx512"),
        (("win32", "ARM64"), "portable64", "portable64"),
        (("freebsd14", "amd64"), "x86_64-dispatch", "x86_64-dispatch"),
        (("linux", "x86_64", HASWELL), "portable64", "portable64"),
        (("linux", "aarch64", "fp asimd crc32"), "aarch64", "portable64"),
        (("linux", "aarch64", "fp asimd pmull"), "aarch64", "aarch64"),
        (("linux", "riscv64"), "portable64", "portable64"),
    ],
    ids=str,
)
def test_native_is_the_best_target_that_runs(host, facts, for_primes, for_binary_fields):
    host(*facts)
    chosen = [find_target("native", is_binary) for is_binary in (False, True)]
    assert [each.name for each in chosen] == [for_primes, for_binary_fields]
    assert [why_not_runnable(each) for each in chosen] == [None, None]


def test_a_32_bit_system_on_a_64_bit_kernel_gets_32_bit_c(host, monkeypatch):
    host("linux", "aarch64", "fp asimd")
    monkeypatch.setattr(sys, "maxsize", 2**31 - 1)
    assert find_target("native").name == "portable32"


@pytest.mark.parametrize(("field", "reason"), [("folding", None), ("binary", "this CPU lacks pmull")])
def test_only_a_binary_library_needs_pmull(host, tmp_path, field, reason):
    library = pipeline.read_library(write_library(plan_of(SMALL_CURVES[field], "aarch64"), tmp_path))
    host("linux", "aarch64", "fp asimd crc32")
    assert why_not_runnable(pipeline.library_target(*library)) == reason


@pytest.mark.parametrize(
    ("facts", "target", "machine"),
    [(("darwin", "arm64"), "aarch64", 183), (("win32", "AMD64", ZEN_3), "x86_64-adx", 62)],
)
def test_without_elf_the_proofs_assemble_for_it_and_say_so(host, monkeypatch, caplog, facts, target, machine):
    need_program("clang")
    monkeypatch.setenv("CC", "cc")
    monkeypatch.setattr(toolchain.shutil, "which", lambda program: program)  # The real one would call Windows.
    with toolchain.workshop({"src/empty.S": b"nop\n"}, find_target(target)) as shop, caplog.at_level(logging.INFO):
        host(*facts)
        require_tools(shop.target)
        code = shop.assemble("src/empty.S")
    assert (code[:4], code[18]) == (b"\x7fELF", machine)
    assert "empty.S for ELF with clang" in caplog.text


@pytest.mark.parametrize(
    "arguments",
    [
        ["inspect", "Pallas", "--factor-seconds", "0.01"],
        ["search", "--family", "glv", "--bits", "48", "--jobs", "2", "-o", "found"],
        long(["matrix", "matrix.yaml"]),
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_commands_need_no_signal_that_windows_lacks(tmp_path, arguments):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_WINDOWS)
    (tmp_path / "small.yaml").write_text(SMALL_CURVES["folding"])
    (tmp_path / "matrix.yaml").write_text("specs: small.yaml\ntargets: portable64\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    command = [sys.executable, "-m", "curvesmith", *arguments]
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert (result.returncode, b"Error" in result.stderr) == (0, False), result.stderr


@pytest.mark.parametrize("number", [signal.SIGHUP, long(signal.SIGQUIT), long(signal.SIGTERM)])
@pytest.mark.slow
def test_a_signal_ends_make_and_its_compilers(tmp_path, number):
    library = write_library(plan_of(SMALL_CURVES["folding"]), tmp_path / "library")
    os.mkfifo(tmp_path / "started")
    compiler = tmp_path / "stuck-cc"
    compiler.write_text(f'#!/bin/sh\ncase "$*" in *" -c "*) exec 3> {tmp_path}/started; sleep 60;; esac\n')
    compiler.chmod(0o755)
    program = f"import signal; signal.signal({number}, signal.SIG_DFL); from curvesmith.cli.main import main; main()"
    command = [sys.executable, "-c", program, "test", library]
    environment = os.environ | {"CC": str(compiler), "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment) as process, (tmp_path / "started").open():
        family = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
    left = [each for each in psutil.wait_procs(family, 1)[1] if each.status() != psutil.STATUS_ZOMBIE]
    for each in left:
        each.kill()
    assert (len(family) >= 2, left, process.returncode) == (True, [], 128 + number)
    assert not list(tmp_path.glob("curvesmith-*"))


def test_the_workflow_covers_three_systems_with_actions_on_node_24():
    text = (ROOT / ".github/workflows/matrix.yml").read_text()
    systems = {job["runs-on"].partition("-")[0] for job in yaml.safe_load(text)["jobs"].values()}
    assert systems == {"ubuntu", "macos", "windows"}
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "cache": 5, "upload-artifact": 6}
    used = re.findall(r"uses: actions/([\w-]+)@v(\d+)", text + (ROOT / "docs/ci.md").read_text())
    assert {name for name, _ in used} == first_on_node_24.keys()
    assert not [name for name, version in used if int(version) < first_on_node_24[name]]
