"""The page "From an idea to a table" works as written. It proves, counts and times a doubling that is not ours."""

import re

import pytest

from native_support import run
from support import ROOT, need_program
from test_tutorial import COMMAND


@pytest.mark.long
def test_from_an_idea_to_a_table(tmp_path):
    need_program("gp", "pari-gp")
    output, checked = "", 0
    for prose, kind, text in re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/research.md").read_text(), re.DOTALL):
        if kind == "sh":
            output = run("sh", "-ec", COMMAND + text, cwd=tmp_path)
        elif kind == "text":
            assert re.search(".*".join(map(re.escape, text.split("..."))), output), output
            checked += 1
        else:
            (tmp_path / re.findall(r"Save this as `(.*?)`", prose)[0]).write_text(text)
    assert checked == 3
    assert "\\begin{tabular}" in (tmp_path / "table.tex").read_text()
    assert "</svg>" in (tmp_path / "table.svg").read_text()
    rows = [line.split("|") for line in (tmp_path / "table.md").read_text().splitlines() if "| lange |" in line]
    assert len(rows) == 2 and all(float(row[-2]) > 0 for row in rows)
