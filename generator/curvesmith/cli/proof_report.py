"""What `verify` prints."""

import json
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from curvesmith.emit.facts import Facts
from curvesmith_verify.smt.runner import all_pass
from curvesmith_verify.smt.verdict import Status, Verdict


def tally(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.status for verdict in verdicts)
    shown = (status for status in Status if counts[status] or status is not Status.COMPARED)
    return ", ".join(f"{counts[status]} {status}" for status in shown)


def failures(verdicts: Sequence[Verdict]) -> list[str]:
    return [
        f"{each.status}: {each.claim}: {each.detail}"
        + (f"\n  on {json.dumps(each.counterexample)}" if each.counterexample else "")
        for each in verdicts
        if not each.passes
    ]


def left_out(names: Mapping[str, Sequence[str]]) -> list[str]:
    lines = (f"No {kind} claim covers {', '.join(each)}" for kind, each in names.items() if each)
    return [textwrap.fill(line, 120, subsequent_indent="  ") for line in lines]


def by_kind(verdicts: Sequence[Verdict]) -> Facts:
    groups: dict[str, list[Verdict]] = {}
    for each in verdicts:
        groups.setdefault(f"{each.kind} ({each.level})", []).append(each)
    return [(label, f"{tally(group)}; {_time(group)}") for label, group in groups.items()]


def each_claim(verdicts: Sequence[Verdict]) -> Facts:
    return [(each.status, f"{each.claim} ({each.level}; {_time([each])})") for each in verdicts]


def as_json(verdicts: Sequence[Verdict]) -> dict[str, object]:
    counts = Counter(verdict.status for verdict in verdicts)
    return {
        "ok": all_pass(verdicts),
        **{str(status): counts[status] for status in Status},
        "claims": [asdict(verdict) | {"seconds": round(verdict.seconds, 3)} for verdict in verdicts],
    }


def _time(verdicts: Sequence[Verdict]) -> str:
    return "cached" if all(each.is_cached for each in verdicts) else f"{sum(each.seconds for each in verdicts):.2f} s"
