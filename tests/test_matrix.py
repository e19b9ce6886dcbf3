"""`curvesmith matrix`. Most tests put a quick stand-in in place of the steps; the last ones run the real commands."""

import json
import os
import pickle
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import typer

from curvesmith.cli.matrix_command import matrix
from curvesmith.errors import InputError, SpecError
from curvesmith.matrix import fingerprints, junit, steps
from curvesmith.matrix.cell import Cell, CellResult, Compiler, Outcome, Settings, StepResult
from curvesmith.matrix.expansion import load_matrix
from curvesmith.matrix.groups import read_groups
from curvesmith.matrix.shards import Shard
from curvesmith.spec.document import shipped_specs
from curvesmith.targets.registry import TARGETS
from curvesmith.workers.children import Children
from support import ROOT, curvesmith, long, need_program, replace_once, spec_text

TOY = "toy-w-glv2"
ONE_CELL = "specs: mine.yaml\ntargets: portable64\n"
TWO_CELLS = "specs: mine.yaml\ntargets: [portable64, x86_64-adx]\n"
EVERY_STEP = ["generate", "test", "verify"]

# Logs its call, and then runs the Python in a file named after the step, if there is one.
STAND_IN = """
import json, os, sys
home, command, arguments = os.path.dirname(__file__), sys.argv[1], sys.argv[2:]
with open(f"{home}/calls", "a") as log:
    print(json.dumps([command, os.environ.get("CC"), arguments]), file=log)
if os.path.exists(f"{home}/on-{command}"):
    exec(open(f"{home}/on-{command}").read())
if command == "generate":
    folder = arguments[arguments.index("--output") + 1]
    manifest = dict(generator="curvesmith", format=1, version="0", name="a", prefix="a", target="portable64",
                    spec="a.yaml", license="", files={"src/a.c": ""})
    for path, text in {f"{folder}/src/a.c": "int a;", f"{folder}/manifest.json": json.dumps(manifest)}.items():
        if "--check" not in arguments:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            open(path, "w").write(text)
        elif not os.path.exists(path) or open(path).read() != text:
            sys.exit(f"{path} differs")
"""


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.file = folder / "matrix.yaml"
        self.stand_in = [sys.executable, "-I", "-S", str(folder / "stand_in.py")]
        self.calls = []
        self.write("stand_in.py", STAND_IN)
        self.write("mine.yaml", spec_text(TOY))
        self.write("sources/template.j2", "")

    def write(self, path, text):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)

    def program(self, path, script):
        self.write(path, f"#!/bin/sh\n{script}\n")
        (self.folder / path).chmod(0o755)

    def cells(self, text):
        self.file.write_text(text)
        return load_matrix(self.file)

    def run(self, text=None, status=0, **options):
        """The steps that ran."""
        if text:
            self.file.write_text(text)
        self.write("calls", "")
        try:
            matrix(self.file, **options)
            exit_status = 0
        except typer.Exit as stop:
            exit_status = stop.exit_code
        assert exit_status == status
        self.calls = [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]
        return [command for command, _, _ in self.calls]


@pytest.fixture
def project(tmp_path, monkeypatch):
    made = Project(tmp_path.resolve() / "a $project; with 'quotes'")
    made.program("bin/cc", 'cat "$0.version"')
    made.program("bin/other", "echo other 1")
    made.write("bin/cc.version", "1")
    (made.folder / "bin/cat").symlink_to(shutil.which("cat"))
    monkeypatch.setenv("PATH", str(made.folder / "bin"))
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(steps, "CURVESMITH", made.stand_in)
    monkeypatch.setattr(steps, "why_not_runnable", lambda target: None)
    monkeypatch.setattr(fingerprints, "source_folders", lambda: [made.folder / "sources"])
    return made


def cases_of(report):
    return {(case.get("classname"), case.get("name")): case[0] for case in ElementTree.parse(report).iter("testcase")}


def test_groups_inherit_from_the_top_level_and_override_it(project):
    cells = project.cells(
        f"specs: [mine.yaml, {TOY}]\ntargets: portable64\ncompilers: [gcc, clang, gcc]\n"
        "output: out/{name}/{target}\n"
        "groups:\n- {targets: x86_64-adx, compilers: default}\n- {specs: ./mine.yaml, output: none}\n"
    )
    out, mine, toy = project.folder / "out", project.folder / "mine.yaml", shipped_specs()[TOY]
    assert [(cell.spec, cell.target, [each.label for each in cell.compilers], cell.output) for cell in cells] == [
        (mine, "portable64", ["gcc", "clang"], None),
        (toy, "portable64", ["gcc", "clang"], out / TOY / "portable64"),
        (mine, "x86_64-adx", [], out / "mine/x86_64-adx"),
        (toy, "x86_64-adx", [], out / TOY / "x86_64-adx"),
    ]


def test_the_working_folder_plays_no_part(project, monkeypatch):
    project.write(f"elsewhere/{TOY}", "not a spec")
    project.file.write_text(f"specs: [{TOY}, mine.yaml]\ntargets: portable64\n")
    monkeypatch.chdir(project.folder / "elsewhere")
    cells = load_matrix(Path("../matrix.yaml"))
    assert [cell.spec for cell in cells] == [shipped_specs()[TOY], project.folder / "mine.yaml"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_an_editor_saved_it(project, encoding):
    text = "# caf\u00e9\r\nSpecs:\r\n\t- mine.yaml\r\nTARGETS:\u00a0Portable64 \r\ncompilers:\r\ngroups:\r\n"
    project.file.write_bytes(text.encode(encoding))
    assert load_matrix(project.file) == [Cell("mine.yaml", project.folder / "mine.yaml", "portable64")]


@pytest.mark.parametrize(
    ("text", "line", "key", "problem"),
    [
        ("", 1, "", "not a matrix"),
        ("specs: mine.yaml\n", 1, "targets", "required"),
        ("specs: mine.yaml\ntargets: []\n", 2, "targets", "the list is empty"),
        ("specs: mine.yaml\ntarget: portable64\n", 2, "target", "did you mean `targets`"),
        ("specs: mine.yaml\ntargets:\n- portable64\n- z80\n", 4, "targets[1]", "no target 'z80'"),
        ("specs: mine.yaml\ntargets: native\n", 2, "targets", "depends on the machine"),
        ("targets: portable64\nspecs: [toy-w-glv22]\n", 2, "specs[0]", f"did you mean {TOY}"),
        ("targets: portable64\nspecs: [[a]]\n", 2, "specs[0]", "expected one value"),
        ('targets: portable64\nspecs: "a\\0"\n', 2, "specs", "control character"),
        ("specs: mine.yaml\ngroups:\n- compilers: gcc\n", 3, "groups[0].targets", "required"),
        (ONE_CELL + "groups: {targets: portable64}\n", 3, "groups", "expected a list"),
        (ONE_CELL + "groups: [portable64]\n", 3, "groups[0]", "expected keys"),
        (ONE_CELL + "specs: other.yaml\n", 3, "specs", "repeated key"),
        (ONE_CELL + "compilers: gcc '\n", 3, "compilers", "not a command"),
        (ONE_CELL + "output: [a, b]\n", 3, "output", "one folder"),
        (ONE_CELL + "output: a/{name.__class__}\n", 3, "output", "not one of {name}, {target}, {language}"),
        (ONE_CELL + "output: {name}\n", 3, "output", "put quotes"),
        (ONE_CELL + "output: {name}/{target}\n", 3, "", "output: put quotes"),
        (TWO_CELLS + "output: out/{name}\n", 3, "output", "would both write"),
        (TWO_CELLS + "output: a\ngroups:\n- {targets: x86_64-adx, output: b/../A}", 5, "groups[0].output", "both"),
        (TWO_CELLS + "output: a/src\ngroups:\n- {targets: x86_64-adx, output: a}", 3, "output", "inside the folder"),
    ],
)
def test_a_fault_is_placed(project, text, line, key, problem):
    with pytest.raises(SpecError) as raised:
        project.cells(text)
    place = raised.value.place
    assert (place.file, place.line, place.key) == (str(project.file), line, key)
    assert problem in raised.value.problem


def test_our_own_matrix_has_every_target():
    assert {target.text for group in read_groups(ROOT / "matrix.yaml") for target in group.targets} >= set(TARGETS)


@pytest.mark.parametrize("count", [1, 2, 4, 6, 9, 36, 40])
def test_shards_are_disjoint_complete_balanced_and_independent_of_order(count):
    two = (Compiler("a", "a"), Compiler("b", "b"))
    cells = [Cell(spec, Path(spec), f"t{n}", two if n < 5 else ()) for spec in "abcd" for n in range(9)]
    shards = [Shard(number + 1, count).select(cells) for number in range(count)]
    assert Counter(cell for shard in shards for cell in shard) == Counter(cells)
    for sizes in ([len(shard) for shard in shards], [sum(bool(c.compilers) for c in shard) for shard in shards]):
        assert max(sizes) - min(sizes) <= 1
    assert Shard(1, count).select(cells[::-1]) == shards[0][::-1]
    assert count != 9 or all(len({cell.target for cell in shard}) > 2 for shard in shards)


@pytest.mark.parametrize("text", ["0/2", "3/2", "1/0", "1", "a/b", "-1/2", "1/2/3", ""])
def test_a_bad_shard_is_refused(text):
    with pytest.raises(InputError, match="--shard takes I/N"):
        Shard.parse(text)


def test_an_empty_shard_passes_with_a_valid_report(project):
    assert project.run(ONE_CELL, shard="2/2", report=project.folder / "report.xml") == []
    assert cases_of(project.folder / "report.xml") == {}


def test_a_cell_is_generated_and_proved_once_and_tested_with_each_compiler(project, monkeypatch):
    monkeypatch.setenv("CC", "inherited")
    project.run(ONE_CELL + "compilers: [cc -m64, bin/other]\n")
    assert [command for command, _, _ in project.calls] == ["generate", "test", "test", "verify"]
    assert [shlex.split(compiler) for _, compiler, _ in project.calls[1:]] == [
        ["cc", "-m64"],
        [str(project.folder / "bin/other")],
        ["inherited"],
    ]
    assert not Path(project.calls[-1][2][0]).exists()
    project.run(ONE_CELL)
    assert project.calls[1][:2] == ["test", "inherited"]


def test_a_cell_and_its_result_can_be_pickled(project):
    (cell,) = project.cells(ONE_CELL + "compilers: cc\n")
    function, *arguments = pickle.loads(pickle.dumps((steps.run_cell, cell, Settings())))
    result = pickle.loads(pickle.dumps(function(*arguments, Children())))
    assert result.cell == cell
    assert [step.outcome for step in result.steps] == [Outcome.PASSED] * 3


def test_cells_run_at_once(project):
    project.write(
        "on-verify",
        "import time\nend = time.time() + 30\n"
        "while open(f'{home}/calls').read().count('[\"verify') < 2:\n    assert time.time() < end\n    time.sleep(.05)",
    )
    assert project.run(TWO_CELLS, jobs=2).count("verify") == 2


CHANGES = {
    "spec": (lambda project, _: project.write("mine.yaml", spec_text(TOY) + "window: 2\n"), EVERY_STEP),
    "tuning": (lambda project, _: project.write("mine.tuning.json", "{}"), EVERY_STEP),
    "template": (lambda project, _: project.write("sources/template.j2", "new"), EVERY_STEP),
    "target": (lambda project, _: replace_once(project.file, "portable64", "x86_64-adx"), EVERY_STEP),
    "compiler version": (lambda project, _: project.write("bin/cc.version", "2"), ["test", "verify"]),
    "cross compiler": (lambda project, _: project.program("bin/avr-gcc", ""), ["test", "verify"]),
    "emulator": (lambda project, _: project.program("bin/qemu-aarch64", ""), ["test", "verify"]),
    "CC": (lambda _, patch: patch.setenv("CC", "other"), ["test", "verify"]),
    "CFLAGS": (lambda _, patch: patch.setenv("CFLAGS", "-DCHANGED"), ["test", "verify"]),
    "listed compiler": (lambda project, _: replace_once(project.file, "\n", "\ncompilers: other\n"), ["test"]),
    "edited file": (lambda project, _: project.write("out/src/a.c", "int b;"), ["generate"]),
    "deleted file": (lambda project, _: (project.folder / "out/src/a.c").unlink(), ["generate"]),
    "deleted folder": (lambda project, _: shutil.rmtree(project.folder / "out"), ["generate"]),
    "added source": (lambda project, _: project.write("out/src/b.h", ""), EVERY_STEP),
    "unrelated file": (lambda project, _: project.write("out/NOTES", ""), []),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_repeats_the_steps_that_it_could_alter(project, monkeypatch, change):
    make_change, repeated = CHANGES[change]
    assert project.run(ONE_CELL + "output: out\n") == EVERY_STEP
    make_change(project, monkeypatch)
    assert project.run() == repeated
    assert project.run() == []


def test_the_sources_that_count_are_the_generator_the_prover_and_the_templates():
    assert [folder.name for folder in fingerprints.source_folders()] == ["curvesmith", "curvesmith_verify", "templates"]


def test_check_sees_drift_through_the_cache_and_writes_nothing(project):
    assert project.run(ONE_CELL + "output: out\n", check=True, status=1) == ["generate"]
    assert not (project.folder / "out").exists()
    project.run()
    assert project.run(check=True) == []
    project.write("out/src/a.c", "edited")
    assert project.run(check=True, status=1) == ["generate"]
    assert (project.folder / "out/src/a.c").read_text() == "edited"


@pytest.mark.parametrize(("code", "status"), [("sys.exit(1)", 1), ("sys.exit(2)", 2), ("os.kill(os.getpid(), 9)", 1)])
def test_a_failure_is_never_cached_and_stops_no_other_step(project, code, status):
    project.write("on-test", code)
    assert project.run(ONE_CELL, status=status) == EVERY_STEP
    assert project.run(status=status) == ["generate", "test"]


def test_a_spec_that_was_edited_during_a_step_is_not_remembered(project):
    project.write("on-generate", "open(f'{home}/mine.yaml', 'a').write('window: 2')")
    project.run(ONE_CELL)
    (project.folder / "on-generate").unlink()
    assert project.run() == EVERY_STEP
    project.write("mine.yaml", spec_text(TOY))
    assert project.run() == EVERY_STEP


def test_no_cache_neither_reads_nor_writes(project):
    assert project.run(ONE_CELL, no_cache=True) == EVERY_STEP
    assert "--no-cache" in project.calls[-1][2]
    assert project.run() == EVERY_STEP
    assert project.run() == []
    assert project.run(no_cache=True) == EVERY_STEP


def test_a_cache_that_cannot_be_written_only_costs_time(project, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project.folder / "mine.yaml"))
    assert project.run(ONE_CELL) == project.run() == EVERY_STEP


def test_a_target_that_this_cpu_lacks_is_still_generated_and_proved(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(steps, "why_not_runnable", lambda target: "this CPU lacks adx")
        assert project.run(ONE_CELL, report=project.folder / "report.xml") == ["generate", "verify"]
        assert project.run() == []
    skipped = cases_of(project.folder / "report.xml")["mine.yaml on portable64", "test"]
    assert (skipped.tag, skipped.get("message")) == ("skipped", "this CPU lacks adx")
    assert project.run() == ["generate", "test"]


def test_whatever_a_compiler_prints_is_safe_in_the_report_and_on_the_terminal(project, capsys):
    project.write("on-test", r"os.write(2, b'\x1b[31m<a> & ]]> \0 \xff \xef\xbf\xbf caf\xc3\xa9'); sys.exit(1)")
    report = project.folder / "new/report.xml"
    project.run(ONE_CELL + "compilers: cc -D'<\"&>'\n", status=1, report=report)
    failure = cases_of(report)["mine.yaml on portable64", "test with cc -D'<\"&>'"]
    assert (failure.tag, failure.text) == ("failure", "\ufffd[31m<a> & ]]> \ufffd \ufffd \ufffd caf\u00e9")
    root = ElementTree.parse(report).getroot()
    assert (root.get("tests"), root.get("failures"), root[0].get("skipped")) == ("3", "1", "0")
    assert root.attrib.keys() <= {"name", "time", "tests", "failures", "disabled", "errors"}  # as in JUnit's schema
    assert "?[31m<a>" in capsys.readouterr().err


def test_long_output_keeps_both_ends(tmp_path):
    cell = Cell("a", Path("a"), "portable64")
    result = CellResult(cell, (StepResult("test", Outcome.FAILED, "first" + "x" * 10**6 + "last", 1),))
    junit.write_report(tmp_path / "report.xml", [cell], {cell: result})
    text = cases_of(tmp_path / "report.xml")[cell.label, "test"].text
    assert text.startswith("first") and text.endswith("last") and len(text) < 10**5


@pytest.mark.parametrize(("path", "problem"), [("mine.yaml", "in the way"), ("mine.yaml/report.xml", "cannot write")])
def test_a_bad_path_for_the_report_is_refused_before_any_step(project, path, problem):
    with pytest.raises(InputError, match=problem):
        project.run(ONE_CELL, report=project.folder / path)
    assert (project.folder / "calls").read_text() == ""
    assert (project.folder / "mine.yaml").read_text() == spec_text(TOY)


def test_a_warning_from_a_step_that_passed_is_shown(project, capsys):
    project.write("on-generate", "print('warning: a.c had been edited')")
    project.run(ONE_CELL)
    assert "warning: mine.yaml on portable64: a.c had been edited\n" in capsys.readouterr().err


@pytest.mark.parametrize("number", [signal.SIGINT, long(signal.SIGTERM), long(signal.SIGHUP)])
def test_an_interrupt_ends_the_running_step_and_starts_no_other(project, number):
    project.file.write_text(TWO_CELLS)
    project.write(
        "on-generate",
        "import time\nos.symlink(str(os.getpid()), f'{home}/pid')\ntime.sleep(60)",
    )
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "signal.signal(signal.SIGHUP, signal.SIG_DFL); "
        f"from curvesmith.matrix import steps; steps.CURVESMITH = {project.stand_in!r}; "
        "from curvesmith.cli.main import main; main()"
    )
    report, pid = project.folder / "report.xml", project.folder / "pid"
    command = [sys.executable, "-c", program, "matrix", project.file, "--jobs", "1", "--junit", report]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not pid.is_symlink() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        _, errors = process.communicate(timeout=30)
    assert process.returncode == 128 + number
    assert "Traceback" not in errors
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.readlink().name), 0)
    assert len((project.folder / "calls").read_text().splitlines()) == 1
    assert [case.tag for case in cases_of(report).values()] == ["failure", "failure"]


@pytest.mark.slow
def test_the_real_commands_without_a_compiler(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("CC", "no-such-cc")
    file = tmp_path / "matrix.yaml"
    file.write_text(f"specs: {TOY}\ntargets: portable64\noutput: out\n")
    with pytest.raises(typer.Exit) as raised:
        matrix(file)
    printed = capsys.readouterr()
    assert raised.value.exit_code == 2
    assert "generate passed; test failed; verify failed" in printed.out
    assert printed.err.count("'no-such-cc' is not installed") == 2
    assert fingerprints.of_folder(tmp_path / "out") is not None


@pytest.mark.long
def test_the_real_commands(tmp_path, monkeypatch, capsys):
    need_program("gcc")
    monkeypatch.setenv("CFLAGS", "-O0")
    file = tmp_path / "matrix.yaml"
    (tmp_path / "mine.yaml").write_text(spec_text(TOY) + "features: []\n")
    file.write_text(ONE_CELL + "compilers: gcc\noutput: out/{name}\n")
    matrix(file)
    matrix(file, check=True)
    assert capsys.readouterr().out.splitlines() == [
        "mine.yaml on portable64  generate passed; test with gcc passed; verify passed",
        "3 passed, 0 cached, 0 skipped, 0 failed",
        "mine.yaml on portable64  generate cached; test with gcc cached; verify cached",
        "0 passed, 3 cached, 0 skipped, 0 failed",
    ]
    assert (tmp_path / "out/mine/include/cs_mine.h").is_file()


@pytest.mark.long
def test_the_real_commands_on_drift_and_a_missing_compiler(tmp_path):
    file, header = tmp_path / "matrix.yaml", tmp_path / "out/include/cs_toy_w_glv2.h"
    file.write_text(f"specs: {TOY}\ntargets: portable64\ncompilers: no-such-cc\noutput: out\n")
    missing = curvesmith("matrix", file)
    assert missing.returncode == 2
    assert "'no-such-cc' is not installed" in missing.stderr
    assert missing.stdout.endswith("2 passed, 0 cached, 0 skipped, 1 failed\n")
    header.write_text("mine")
    drifted = curvesmith("matrix", file, "--check")
    assert drifted.returncode == 1
    assert "include/cs_toy_w_glv2.h differs" in drifted.stderr
    assert header.read_text() == "mine"
    assert "had been edited" in curvesmith("matrix", file).stderr
    assert header.with_suffix(".h.edited").read_text() == "mine"
