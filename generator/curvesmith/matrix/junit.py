"""The results as JUnit XML: a suite for each cell or routine, and a case for each step or claim."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree import ElementTree

from curvesmith.errors import InputError
from curvesmith.matrix.cell import Cell, CellResult, Outcome, StepResult

_MAX_OUTPUT_CHARACTERS = 60_000
# XML 1.0 has no way to write these, not even as references.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNFINISHED = StepResult("run", Outcome.FAILED, "the run ended before this cell did")


def require_replaceable(path: Path) -> None:
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024)
        if start and b"<testsuite" not in start:
            raise InputError(f"{path} is in the way, and is not a JUnit report; move it, or name another file")


def write_report(path: Path, cells: Sequence[Cell], results: Mapping[Cell, CellResult]) -> None:
    """A cell without a result counts as failed, so that a run that was cut short cannot pass for a good one."""
    suites = [(cell.label, results[cell].steps if cell in results else (_UNFINISHED,)) for cell in cells]
    write_suites(path, "curvesmith matrix", suites)


def write_suites(path: Path, name: str, suites: Sequence[tuple[str, Sequence[StepResult]]]) -> None:
    totals = _totals(name, [step for _, each in suites for step in each])
    del totals["skipped"]  # JUnit's schema has it on a suite, but not on the root.
    root = ElementTree.Element("testsuites", totals)
    for label, steps in suites:
        ElementTree.SubElement(root, "testsuite", _totals(label, steps)).extend([_case(label, each) for each in steps])
    ElementTree.indent(root)
    text = _FORBIDDEN.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _totals(name: str, steps: Sequence[StepResult]) -> dict[str, str]:
    return {
        "name": name,
        "tests": str(len(steps)),
        "failures": str(sum(step.outcome is Outcome.FAILED for step in steps)),
        "errors": "0",
        "skipped": str(sum(step.outcome is Outcome.SKIPPED for step in steps)),
        "time": f"{sum(step.seconds for step in steps):.3f}",
    }


def _case(label: str, step: StepResult) -> ElementTree.Element:
    case = ElementTree.Element("testcase", classname=label, name=step.name, time=f"{step.seconds:.3f}")
    match step.outcome:
        case Outcome.FAILED:
            message = f"exit status {step.exit_status}" if step.exit_status else step.output.partition("\n")[0]
            ElementTree.SubElement(case, "failure", message=message).text = _shortened(step.output)
        case Outcome.SKIPPED:
            ElementTree.SubElement(case, "skipped", message=step.output)
        case Outcome.CACHED:
            ElementTree.SubElement(case, "system-out").text = "cached: it passed before, and nothing has changed"
        case Outcome.PASSED:
            ElementTree.SubElement(case, "system-out").text = _shortened(step.output)
    return case


def _shortened(output: str) -> str:
    """XML readers refuse very long text. The first error and the final tally matter most."""
    if len(output) <= _MAX_OUTPUT_CHARACTERS:
        return output
    half = _MAX_OUTPUT_CHARACTERS // 2
    return f"{output[:half]}\n[{len(output) - 2 * half} characters left out]\n{output[-half:]}"
