"""tools/papers, on made-up counts and times, and its experiment in Go."""

import sys
from pathlib import Path

import pytest

from curvesmith.comparing.measuring import Timing
from curvesmith.derive.curve import derive
from curvesmith.spec.document import load_spec, shipped_specs
from curvesmith.spec.schema import Spec
from support import ROOT, need_program

sys.path.insert(0, str(ROOT / "tools"))

from papers import __main__ as program
from papers import dosso, page, timings
from papers.catalogue import PAPERS
from papers.counts import Count, CountTable, Reason, weighted
from papers.managed import package, running
from papers.probes import Probe
from papers.table import Bench, Paper, Run, to_affine
from papers.timings import Timed, TimingTable, over
from variants import Built, Variant

TABLES = [table for paper in PAPERS.values() for table in paper.tables]
VARIANT = Variant.of("made-up")
WEIGHTS = {"I": 40, "M": 1, "S": 0.5}
# 30 + 20 + 40 / 2 + 40 = 110
BUILT = {
    VARIANT: Built(
        32, 96, {"mul": {"M": 27, "C": 20, "S": 40, "I": 0}, "point_encode": {"M": 3, "C": 0, "S": 0, "I": 1}}
    )
}


def count_table(paper_total: float, reason: Reason | None = None) -> CountTable:
    return CountTable("Table", "", [Count("row", to_affine(VARIANT, "mul"), WEIGHTS, paper_total, reason=reason)])


def run_program(monkeypatch: pytest.MonkeyPatch, table: CountTable, *arguments: str) -> int:
    monkeypatch.setattr(program, "PAPERS", {"one": Paper("Someone", [table])})
    monkeypatch.setattr(program, "build_all", lambda _: BUILT)
    monkeypatch.setattr(sys, "argv", ["papers", *arguments])
    return program.main()


def test_the_papers_counts_and_weights_give_their_totals() -> None:
    rows = [row for table in TABLES if isinstance(table, CountTable) for row in table.rows if row.paper_counts]
    assert rows
    for row in rows:
        assert weighted(row.paper_counts, row.weights) == pytest.approx(row.paper_total, abs=1), row.label


def test_variants_name_shipped_specs_and_their_keys() -> None:
    for variant in (each for table in TABLES for each in table.variants(True)):
        assert variant.spec in shipped_specs()
        assert set(dict(variant.options)) <= set(Spec.model_fields), variant


def test_variants_with_another_curve_can_be_derived() -> None:
    changed = {each for table in TABLES for each in table.variants(True) if "curve" in dict(each.options)}
    assert changed
    for each in changed:
        assert derive(load_spec(each.spec, [*map("=".join, each.options)])).splitting.dimension == 2


def test_the_page_has_every_table() -> None:
    headings = [line for line in page.PATH.read_text(encoding="utf-8").splitlines() if line.startswith("#### ")]
    assert headings == [f"#### {table.title}" for table in TABLES]


@pytest.mark.parametrize(
    ("paper_total", "explained", "shown", "failures"),
    [
        (105, None, "| 105 | 110 | +4.8% |", []),
        (104, None, "**+5.8%**", ["row"]),
        (100, 6, "that is 6 of our 110, and the rest is +4.0%", []),
        (100, 4, "that is 4 of our 110, and the rest is +6.0%", ["row"]),
    ],
)
def test_an_excess_needs_a_reason_of_its_size(
    paper_total: int, explained: int | None, shown: str, failures: list[str]
) -> None:
    reason = None if explained is None else Reason("Because.", lambda _: explained)
    result = count_table(paper_total, reason).measure(Bench(BUILT, 0, 2))
    assert shown in "\n".join(result.blocks)
    assert result.failures == failures


@pytest.mark.parametrize(("cores", "shown"), [(2, "not measured: needs 4 cores"), (4, "0.50 (0.40)")])
def test_a_ratio_sums_its_functions_and_needs_its_cores(
    monkeypatch: pytest.MonkeyPatch, cores: int, shown: str
) -> None:
    times = {"mul": Timing(10, 20, 0), "mul_parallel/4": Timing(4, 6, 0), "point_encode": Timing(1, 2, 0)}

    monkeypatch.setattr(timings, "time_in_turns", lambda calls, _: [times[each.function] for each in calls])
    rows = over(Timed("one", 2000, Run(VARIANT, ("mul",))), Timed("four", 1500, to_affine(VARIANT, "mul_parallel/4")))
    assert (
        f"| four | 1,500 | 0.75 | {shown} |" in TimingTable("Table", "", rows).measure(Bench(BUILT, 1, cores)).blocks[1]
    )


def test_a_probe_is_timed_for_one_repeat_and_may_be_taken_off(monkeypatch: pytest.MonkeyPatch) -> None:
    probe = Probe("mul", "step()", repeats=8)
    times = {"mul": Timing(10, 20, 0), probe.name: Timing(16, 64, 0)}
    monkeypatch.setattr(timings, "time_in_turns", lambda calls, _: [times[each.function] for each in calls])
    monkeypatch.setattr(timings, "probe_library", lambda *_: Path("made-up.so"))
    rows = over(Timed("step", 1, Run(VARIANT, (), probe)), Timed("rest", 1, Run(VARIANT, ("mul",), less=probe)))
    assert "| 4.00 (1.50) |" in TimingTable("Table", "", rows).measure(Bench(BUILT, 1, 2)).blocks[1]


def test_the_exit_status_tells_an_unexplained_excess(monkeypatch: pytest.MonkeyPatch) -> None:
    assert run_program(monkeypatch, count_table(110), "--counts-only") == 0
    assert run_program(monkeypatch, count_table(100), "--counts-only") == 1


@pytest.mark.parametrize("arguments", [["two"], ["one", "--write"], ["--rounds", "0"]])
def test_bad_arguments_are_refused(monkeypatch: pytest.MonkeyPatch, arguments: list[str]) -> None:
    with pytest.raises(SystemExit, match="2"):
        run_program(monkeypatch, count_table(110), *arguments)


def test_write_replaces_only_the_results(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setattr(page, "PATH", tmp_path / "papers.md")
    page.PATH.write_text(f"before\n{page.START}\nstale\n{page.END}\nafter\n")
    run_program(monkeypatch, count_table(110), "--write")
    written = page.PATH.read_text()
    assert written.startswith(f"before\n{page.START}\n") and written.endswith(f"\n{page.END}\nafter\n")
    assert "+0.0%" in written and "stale" not in written
    with pytest.raises(ValueError, match="the page needs"):
        page.with_results(f"{page.END}{page.START}", "")


@pytest.mark.long
def test_our_procedures_over_big_integers_agree_with_the_model_and_a_fault_is_caught(monkeypatch):
    need_program("go", "golang-go")
    subjects = [(dosso.CHAINS[128], "eac_mul_x"), (dosso.EDWARDS[128], "mul")]
    assert [*running.time_functions(subjects, 1)] == subjects
    monkeypatch.setitem(package._OPERATORS, "+", "bigSub")
    with pytest.raises(RuntimeError, match="differs from the reference model"):
        running.time_functions(subjects[1:], 1)
