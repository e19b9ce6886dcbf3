"""curvesmith compare: its variants, its formats, and a published doubling beside ours."""

import csv
import io
from xml.etree import ElementTree

import pytest

from curvesmith.comparing.comparison import Row
from curvesmith.comparing.formats import FORMATS
from curvesmith.comparing.measuring import Timing
from curvesmith.comparing.variants import list_variants
from support import HOST, ROOT, SMALL_CURVES, curvesmith

AWKWARD = r"=a|b_c & <i>50%\x"
COUNTS = {"M": 12.5, "S": 3.0, "C": 0.0, "A": 7.0, "I": 1.0}
ROWS = [
    Row("mul_base", AWKWARD, COUNTS, Timing(200, 210, 0), 1),
    Row("mul_base", "b", COUNTS, Timing(100, 130, 0), 0.5),
]


def test_the_variants_are_each_spec_with_each_value():
    found = list_variants(["in/a.yaml", "P-256"], ["features=[eac, msm],", "window=4"], ["insecure=true"])
    assert [each.label for each in found[:2]] == ["a, features=[eac, msm], window=4", "a, no features, window=4"]
    assert len(found) == 4 and found[3].settings == ("insecure=true", "features=", "window=4")
    assert [each.label for each in list_variants(["x/a.yaml", "y/a.yaml"], [], [])] == ["x/a.yaml", "y/a.yaml"]


def test_a_label_stays_text_in_every_format():
    text = {name: each(ROWS, "On this CPU.") for name, each in FORMATS.items()}
    assert r"| mul_base | =a\|b_c \& \<i\>50%\\x | 12.5 | 3 | 0 | 7 | 1 | 200 | 210 | 1.00 |" in text["markdown"]
    assert [*csv.reader(io.StringIO(text["csv"]))][1][:3] == ["mul_base", f"'{AWKWARD}", "12.5"]
    assert r"mul\_base & =a\textbar{}b\_c \& \textless{}i\textgreater{}50\%\textbackslash{}x & 12.5" in text["latex"]
    picture = ElementTree.fromstring(text["svg"])
    assert AWKWARD in [each.text for each in picture]
    assert [float(each.get("width")) for each in picture if each.get("height") == "16"] == [360, 180]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary", "window"], "expected KEY=VALUE,VALUE"),
        (["--vary", "window=2,99"], "window"),
        (["--vary", "window=" + "1," * 70], "limit of 64"),
        (["-f", "sign"], "choose from ecdh, mul"),
        (["--format", "pdf"], "choose from markdown"),
        (["-o", "table.pdf"], "tells no format"),
        (["-o", "nowhere/table.md"], "no such folder"),
        (["-t", "avr"], "emulator"),
    ],
)
@pytest.mark.slow
def test_a_bad_request_is_refused_before_anything_is_built(tmp_path, options, message):
    result = curvesmith("compare", "toy-w-glv2", *options, cwd=tmp_path)
    assert result.returncode == 2 and message in result.stderr and "Building" not in result.stderr


@pytest.mark.slow
def test_a_published_doubling_is_proved_counted_and_timed_beside_ours(tmp_path):
    (tmp_path / "c.yaml").write_text(f"{SMALL_CURVES['Montgomery']}coordinates: jacobian\n")
    (tmp_path / "my.formulas").write_text((ROOT / "tests/fixtures/formulas/dbl-2009-l.formulas").read_text())
    options = ["--vary", "formulas=,my.formulas", "-f", "point_double", "-f", "mul", "--rounds", "3", "-t", HOST]
    result = curvesmith("compare", "c.yaml", *options, "-o", "t.csv", "-o", "t.tex", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    rows = [*csv.DictReader((tmp_path / "t.csv").read_text().splitlines())]
    assert [(x["Library"], x["M"], x["S"]) for x in rows[:2]] == [
        ("no formulas", "3", "4"),
        ("formulas=my.formulas", "2", "5"),
    ]
    assert len(rows) == 4 and all(float(each["Least ns"]) > 0 for each in rows)
    assert (tmp_path / "t.tex").read_text().endswith("\\end{tabular}\n")
