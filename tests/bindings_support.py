"""What the tests of the bindings share."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from curvesmith.emit.bindings import binding_files
from curvesmith.emit.integration import Build
from curvesmith.emit.manifest import Language
from curvesmith.emit.program import Program
from curvesmith.emit.sources import source_files
from curvesmith.emit.views import Outline
from support import ROOT, need_program, plan_of, replace_once, spec_text

CARGO = ROOT / "tools/cargo"


def small(name: str, features: str = "all", extra: str = "") -> str:
    """A shipped spec with small tables."""
    return f"{spec_text(name)}base_table: 512\nwide_table: 1 KB\nfeatures: {features}\n{extra}"


@cache
def files_of(text: str, target: str = "portable64") -> dict[str, str]:
    """The sources and both bindings. The harness, which takes most of generation's time, is left out."""
    program = Program.of(plan := plan_of(text, target))
    sources = source_files(plan, program)
    bindings = binding_files(program, Outline.of(program), Build.of(plan, sources), [*Language])
    return sources | bindings | {"README.md": ""}


def write(folder: Path, files: dict[str, str]) -> Path:
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def run(*command: str | Path, cwd: Path, **environment: str) -> str:
    result = subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def need_python_tools() -> None:
    pytest.importorskip("cffi", reason="needs the Python package cffi")
    pytest.importorskip("setuptools", minversion="70.1", reason="needs the Python package setuptools")


def build_python(folder: Path) -> None:
    """The package can then be imported from the folder `python`. Its C is not optimised, to save time."""
    need_python_tools()
    replace_once(folder / "python/build_native.py", '"-O2"', '"-O0"')
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=folder, CFLAGS="-g0")


def cargo(*arguments: str, cwd: Path, cache: Path) -> str:
    """Crates that share a cache build `cc` once. The C is not optimised, to save time."""
    need_program("cargo")
    return run(CARGO, *arguments, cwd=cwd, CARGO_TARGET_DIR=str(cache), CARGO_PROFILE_DEV_DEBUG="false", CFLAGS="-O0")


def has_clippy() -> bool:
    return bool(shutil.which("cargo")) and not subprocess.run([CARGO, "clippy", "-V"], capture_output=True).returncode
