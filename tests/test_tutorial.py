"""The tutorial works as it is written."""

import re
import shlex
import sys

import pytest

from native_support import need_language, run
from support import ROOT, long

COMMAND = f'exec 2>&1\ncurvesmith() {{ {shlex.quote(sys.executable)} -m curvesmith "$@"; }}\n'
SMALL_SPEC = "insecure: true\nfeatures: []\nbase_table: 512\nwide_table: 1 KB\n"
SECTIONS = {"c": ("1.", "2.", "3.", "4."), "rust": ("1.", "Rust"), "go": ("1.", "Go")}


@pytest.mark.parametrize("is_shortened", [True, long(False)])
@pytest.mark.parametrize("language", ["c", *(pytest.param(x, marks=pytest.mark.slow) for x in ("rust", "go"))])
def test_the_tutorial(tmp_path, language, is_shortened):
    """The usual run takes a smaller prime, and compiles where the tutorial also tests and proves."""
    if language != "c":
        need_language(language)
    sections = (ROOT / "docs/tutorial.md").read_text().split("\n## ")
    page = "".join(each for each in sections if each.startswith(SECTIONS[language]))
    if is_shortened:
        page = page.replace("2^256 - 11733\n", f"2^31 - 1\n{SMALL_SPEC}").replace("b: 2", "b: 7")
        page = page.replace("build mycurve.yaml\n", "generate mycurve.yaml && make -C build/mycurve CFLAGS=-O0\n")
        page = page.replace("curvesmith build", "curvesmith generate")
    output, checked = "", 0
    for prose, kind, text in re.findall(r"(.*?)```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "sh":
            output = run("sh", "-ec", COMMAND + text, cwd=tmp_path)
        elif kind == "text":
            assert output.endswith(text)
            checked += 1
        else:
            (tmp_path / re.findall(r"Save this as `(.*?)`", prose)[0]).write_text(text)
    assert checked == 1
    assert language != "c" or "is up to date\n" in output
