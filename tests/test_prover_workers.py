"""The processes that run the proofs: their limit, their death, and that of their parent."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from curvesmith_verify.smt import runner
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.runner import Options, all_pass, attempt_all
from curvesmith_verify.smt.verdict import Level, Status, require

SPIN = "while True: pass"


def claim(function, *arguments, level=Level.IR):
    return Obligation("test", "test", partial(function, *arguments), level)


def test_the_limit_is_on_cpu_time():
    listed = [claim(exec, SPIN), claim(time.sleep, 0.8), claim(int)]
    verdicts = list(attempt_all(listed, Options(cpu_seconds=0.3)))
    assert [each.status for each in verdicts] == [Status.UNKNOWN, Status.PROVED, Status.PROVED]
    assert verdicts[0].detail == "no answer in 0.3 s of CPU time"
    assert not all_pass(verdicts) and all_pass(verdicts[1:]) and not all_pass([])


def test_a_killed_worker_is_reported_and_the_others_go_on():
    listed = [claim(signal.raise_signal, signal.SIGTERM), claim(os._exit, 3), claim(int)]
    verdicts = list(attempt_all(listed))
    assert [each.status for each in verdicts] == [Status.UNKNOWN, Status.UNKNOWN, Status.PROVED]
    assert "killed by signal 15" in verdicts[0].detail and "exited with 3" in verdicts[1].detail


def test_a_comparison_is_never_counted_as_a_proof(tmp_path):
    for is_cached in (False, True):
        (verdict,) = attempt_all([claim(int, level=Level.COMPARED)], Options(tmp_path))
        assert (verdict.status, verdict.passes, verdict.is_cached) == (Status.COMPARED, True, is_cached)


def test_workers_end_with_their_parent():
    work = f"import os\nprint(os.getpid(), flush=True)\n{SPIN}"
    script = (
        "from functools import partial\nfrom curvesmith_verify.smt import obligations, runner\n"
        f"list(runner.attempt_all([obligations.Obligation('', '', partial(exec, {work!r}))]))"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        try:
            parent.communicate(timeout=60)  # The pipe closes once no process holds it.
        finally:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def test_a_worker_that_cannot_start_is_not_tried_for_each_claim(tmp_path):
    (tmp_path / "unguarded.py").write_text(
        "print('started', flush=True)\nfrom curvesmith_verify.smt import obligations, runner\n"
        "print({x.detail for x in runner.attempt_all([obligations.Obligation('', '', int)] * 40)})"
    )
    lines = subprocess.run(
        [sys.executable, tmp_path / "unguarded.py"], capture_output=True, text=True
    ).stdout.splitlines()
    assert lines[-1] == str({"the prover's process exited with 1"}) and lines.count("started") < 10


@pytest.mark.parametrize("cores", [1, 2, 5])
def test_each_claim_gets_its_own_verdict_in_order(monkeypatch, cores):
    monkeypatch.setattr(runner, "usable_cores", lambda: cores)
    listed = [Obligation("test", str(i), partial(require, i % 3 == 0, str(i))) for i in range(23)]
    found = [(each.claim, each.passes, each.detail) for each in attempt_all(listed)]
    assert found == [(str(i), i % 3 == 0, str(i) * (i % 3 != 0)) for i in range(23)]
    assert not [*attempt_all([])]


@pytest.mark.parametrize(
    ("megabytes", "kind", "is_replaced"),
    [(0, "other", False), (220, "test", False), (220, "other", True), (460, "test", True)],
)
def test_a_worker_that_has_grown_is_replaced(monkeypatch, megabytes, kind, is_replaced):
    monkeypatch.setattr(runner, "usable_cores", lambda: 1)
    grow = claim(exec, f"import sys; sys.ballast = b'x' * ({megabytes} << 20)")
    look = Obligation(kind, "test", partial(exec, f"import sys; assert hasattr(sys, 'ballast') != {is_replaced}"))
    assert all_pass([*attempt_all([grow, look])])
