"""Proves other people's routines for `verify`, and prints what was found."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from curvesmith.claims.foreign.checking import Check, layout_options, prepare
from curvesmith.claims.foreign.listing import read_routines
from curvesmith.claims.foreign.options import Options
from curvesmith.claims.foreign.reproducer import MARK, reproducer
from curvesmith.cli import proof_report
from curvesmith.cli.output import print_facts, step
from curvesmith.errors import InputError
from curvesmith.matrix import junit
from curvesmith.matrix.cell import Outcome, StepResult
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.runner import all_pass
from curvesmith_verify.smt.verdict import Status, Verdict

Prover = Callable[[list[Obligation]], list[Verdict]]


@dataclass(frozen=True)
class Result:
    name: str
    verdicts: list[Verdict]
    inferred: dict[str, object]
    facts: list[tuple[str, str]]
    program: str | None
    seconds: float


def check_routine(options: Options, prove: Prover) -> Result:
    start = time.perf_counter()
    with step(f"{'Finding the layout and the bounds of' if options.infer else 'Reading'} {options.symbol}"):
        check = prepare(options)
    for claims in check.choices:
        if all_pass(verdicts := prove([each for each, _ in claims])):
            break
    programs = {
        i: reproducer(check, contract, verdict.counterexample)
        for i, (verdict, (_, contract)) in enumerate(zip(verdicts, claims, strict=True))
        if verdict.counterexample and contract
    }
    for i, program in programs.items():
        verdicts[i] = replace(verdicts[i], counterexample=(verdicts[i].counterexample or {}) | {"program": program})
    inferred, facts = _inferred(check, all_pass([each for each in verdicts if each.kind == "foreign"]))
    return Result(
        options.symbol, verdicts, inferred, facts, next(iter(programs.values()), None), time.perf_counter() - start
    )


def _inferred(check: Check, is_proved: bool) -> tuple[dict[str, object], list[tuple[str, str]]]:
    """For JSON and for people. A bound is reported only once it is proved."""
    if not (findings := check.findings):
        return {}, []
    widest, closed = findings.contracts[-1], findings.closed
    layout = widest.limb_layout
    inferred: dict[str, object] = {
        "cpu": check.routine.code.cpu.name,
        "options": layout_options(widest),
        "word_bits": layout.word_bits,
        "limb_bits": layout.widths,
        "signed": layout.is_signed,
        "radix_bits": widest.radix_bits,
        "arguments": widest.order,
        "constant_time": not findings.leak,
    }
    facts = [("CPU", check.routine.code.cpu.name), ("Layout", layout_options(widest))]
    if widest.operation in ("add", "sub", "negate") and not layout.is_saturated and not check.options.limb_bits:
        facts += [("", "A sum of limbs may fit other widths too. If these are not yours, give --limb-bits.")]
    if is_proved:
        for key, each in (("input", widest.inputs), ("output", widest.outputs)):
            inferred[f"{key}_max"] = None if each.most is None else hex(each.most)
            inferred[f"{key}_limb_max"] = [*map(hex, each.maxima)]
        names = " and ".join(widest.operands)
        facts += [("Widest input", widest.bound_text(widest.inputs, names))]
        facts += [("Its output", widest.bound_text(widest.outputs, "r"))]
        if widest.inputs.layout == widest.outputs.layout:
            inferred["feeds_back"] = bool(closed)
            facts += [("Feeds back", f"yes, for {closed.bound_text(closed.inputs, names)}" if closed else "not shown")]
    return inferred, [
        *facts,
        ("Constant time", f"no: {findings.leak}" if findings.leak else f"yes, on {check.routine.processor}"),
    ]


def as_json(result: Result) -> dict[str, object]:
    return (
        proof_report.as_json(result.verdicts)
        | {"not_covered": {}}
        | ({"inferred": result.inferred} if result.inferred else {})
    )


def failures(result: Result) -> list[str]:
    """The program is long, so it stands apart."""
    shown = ({x: y for x, y in (each.counterexample or {}).items() if x != "program"} for each in result.verdicts)
    return proof_report.failures([replace(x, counterexample=y) for x, y in zip(result.verdicts, shown, strict=True)])


def report_routine(options: Options, prove: Prover, is_json: bool, program: Path | None, report: Path | None) -> bool:
    if program and program.is_file() and program.stat().st_size and not program.read_bytes().startswith(MARK.encode()):
        raise InputError(f"{program} is in the way, and is no earlier counterexample; move it, or name another file")
    result = check_routine(options, prove)
    if is_json:
        print(json.dumps(as_json(result), indent=2))
    else:
        print_facts([*result.facts, *proof_report.each_claim(result.verdicts)])
        note = f"Wrote {program}, which shows that" if program else f"\n{result.program}"
        print("\n".join([*failures(result), *[note] * bool(result.program), proof_report.tally(result.verdicts)]))
    if program and result.program:
        try:
            program.write_text(result.program, encoding="utf-8")
        except OSError as error:
            raise InputError(f"cannot write {program}: {error.strerror}") from None
    if report:
        junit.write_suites(report, "curvesmith verify", [(result.name, _cases(result))])
    return all_pass(result.verdicts)


def report_routines(file: Path, prove: Prover, is_json: bool, report: Path | None) -> bool:
    """A routine that cannot be read does not stop the others. It is an error at the end."""
    entries, results, errors = read_routines(file), list[Result](), list[str]()
    unfinished = [StepResult("run", Outcome.FAILED, "the run ended before this routine did")]
    suites: list[tuple[str, Sequence[StepResult]]] = [(each.name, unfinished) for each in entries]
    for number, entry in enumerate(entries):
        if report:
            junit.write_suites(report, "curvesmith verify", suites)
        try:
            result = replace(check_routine(entry.options, prove), name=entry.name)
        except InputError as error:
            errors.append(f"{entry.place}: {error}")
            verdict = Verdict("foreign", f"{entry.options.symbol} can be read", Status.UNKNOWN, str(error), 0)
            result = Result(entry.name, [verdict], {}, [], None, 0)
        results.append(result)
        suites[number] = entry.name, _cases(result)
        if not is_json:
            status = next(
                (x for x in (Status.REFUTED, Status.UNKNOWN) if x in {y.status for y in result.verdicts}), Status.PROVED
            )
            print(
                f"{status:<8} {entry.name} ({result.seconds:.1f} s)",
                *(f"  {x}" for x in failures(result)),
                sep="\n",
                flush=True,
            )
    if report:
        junit.write_suites(report, "curvesmith verify", suites)
    verdicts = [verdict for each in results for verdict in each.verdicts]
    if is_json:
        listed = [{"name": each.name, "seconds": round(each.seconds, 3)} | as_json(each) for each in results]
        print(json.dumps(proof_report.as_json(verdicts) | {"routines": listed}, indent=2))
    else:
        print(f"{sum(all_pass(each.verdicts) for each in results)} of {len(results)} routines proved")
    if errors:
        raise InputError("\n".join(errors))
    return all_pass(verdicts)


def _cases(result: Result) -> list[StepResult]:
    def case(verdict: Verdict) -> StepResult:
        if verdict.passes:
            facts = "\n".join(f"{label}: {text}" for label, text in result.facts)
            return StepResult(verdict.claim, Outcome.PASSED, facts, seconds=verdict.seconds)
        found = dict(verdict.counterexample or {})
        program = str(found.pop("program", ""))
        lines = [f"{verdict.status}: {verdict.detail}", *([json.dumps(found), program] if found else [])]
        return StepResult(verdict.claim, Outcome.FAILED, "\n".join(lines), seconds=verdict.seconds)

    return [*map(case, result.verdicts)]
