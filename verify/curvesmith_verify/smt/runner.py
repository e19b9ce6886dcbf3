"""Runs proofs in worker processes, which can be ended if Z3 overstays its limit."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from pathlib import Path

import psutil

from curvesmith.cores import usable_cores
from curvesmith_verify.smt import cache, solver
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Status, Verdict

SECONDS_PER_CLAIM = 300
_MOST_WORKERS = 8
_POLL_SECONDS = 0.1
_SWEEP_BYTES = 32 << 20
# Freed memory seldom goes back to the system, so a process that holds more than this is replaced.
_MOST_BYTES = 450 << 20
_MOST_BYTES_BETWEEN_KINDS = 200 << 20  # What it has remembered is then of little use.
_COLLECT_AFTER = (100_000, 10, 10)  # A proof keeps millions of objects, which the default would search again and again.


@dataclass(frozen=True)
class Options:
    cache: Path | None = None
    smtlib: Path | None = None  # where each query is written; the cache is then not read
    cpu_seconds: float = SECONDS_PER_CLAIM  # so that a busy or suspended machine fails no proof


def all_pass(verdicts: Sequence[Verdict]) -> bool:
    return bool(verdicts) and all(verdict.passes for verdict in verdicts)


def attempt_all(obligations: Sequence[Obligation], options: Options | None = None) -> Iterator[Verdict]:
    """One verdict for each obligation, in order."""
    options, waiting = options or Options(), _Waiting(len(obligations), min(_MOST_WORKERS, usable_cores()))
    verdicts: dict[int, Verdict] = {}
    workers: dict[int, _Worker] = {}  # by their seats
    try:
        for number in range(len(obligations)):
            while number not in verdicts:
                for seat in (each for each in waiting.seats if each not in workers):
                    if (first := waiting.take(seat)) is not None:
                        workers[seat] = _Worker(options, first, obligations[first])
                wait([each.pipe for each in workers.values()], _POLL_SECONDS)
                for seat, worker in [*workers.items()]:
                    if not (verdict := worker.verdict()):
                        continue
                    verdicts[worker.number] = verdict
                    while worker.cannot_start and (other := waiting.take(seat)) is not None:  # Nor could another.
                        verdicts[other] = obligations[other].verdict(Status.UNKNOWN, verdict.detail, 0)
                    following = waiting.take(seat)
                    if following is not None and worker.suits(obligations[following]):
                        worker.begin(following, obligations[following])
                        continue
                    workers.pop(seat).end()
                    if following is not None:
                        workers[seat] = _Worker(options, following, obligations[following])
            yield verdicts.pop(number)
    finally:
        for worker in workers.values():
            worker.end()


class _Waiting:
    """Each seat works through a stretch of the claims, since neighbours share lifted code, summaries and lemmas."""

    def __init__(self, count: int, seats: int) -> None:
        self.seats = range(seats)
        self._stretches = [range(count), *[range(0)] * (seats - 1)]

    def take(self, seat: int) -> int | None:
        """The next of its own. A seat that has none takes over the later half of the longest stretch."""
        stretches = self._stretches
        if not stretches[seat]:
            other = max(self.seats, key=lambda each: len(stretches[each]))
            longest, middle = stretches[other], len(stretches[other]) // 2
            stretches[other], stretches[seat] = longest[:middle], longest[middle:]
        own, stretches[seat] = stretches[seat], stretches[seat][1:]
        return own[0] if own else None


class _Worker:
    """A process with one obligation. It says when it has started up, and only from then on does its time count."""

    def __init__(self, options: Options, number: int, obligation: Obligation) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, options), daemon=True)
        self._process.start()
        theirs.close()
        self.number, self._obligation, self._limit = number, obligation, options.cpu_seconds
        self._start: float | None = None

    @property
    def cannot_start(self) -> bool:
        """Whether it ended by itself before it had started up."""
        return self._start is None and (self._process.exitcode or 0) >= 0

    def suits(self, obligation: Obligation) -> bool:
        """Whether it should take this one too, rather than make room for a new process."""
        most = _MOST_BYTES if obligation.kind == self._obligation.kind else _MOST_BYTES_BETWEEN_KINDS
        with suppress(psutil.Error):
            return not self.pipe.closed and _resident_bytes(self._process.pid) <= most
        return False

    def begin(self, number: int, obligation: Obligation) -> None:
        self.number, self._obligation = number, obligation
        with suppress(OSError, psutil.Error):  # Then the process is gone, which `verdict` reports.
            self._start = self._cpu_seconds()
            self.pipe.send((number, obligation))

    def verdict(self) -> Verdict | None:
        """None while it works."""
        try:
            if self.pipe.poll():
                answer: Verdict | None = self.pipe.recv()
                if answer is None:
                    self.begin(self.number, self._obligation)
                return answer
            if self._start is None or (spent := self._cpu_seconds() - self._start) <= self._limit:
                return None
        except (EOFError, OSError, psutil.Error):
            self.end()
            code = self._process.exitcode or 0
            cause = f"was killed by signal {-code}, perhaps for lack of memory" if code < 0 else f"exited with {code}"
            return self._obligation.verdict(Status.UNKNOWN, f"the prover's process {cause}", 0)
        self.end()
        return self._obligation.verdict(Status.UNKNOWN, f"no answer in {self._limit:g} s of CPU time", spent)

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()

    def _cpu_seconds(self) -> float:
        times = psutil.Process(self._process.pid).cpu_times()
        return float(times.user + times.system)


def _serve(pipe: Connection, options: Options) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()
    gc.set_threshold(*_COLLECT_AFTER)
    swept = _resident_bytes()
    with suppress(EOFError, OSError):
        pipe.send(None)
        while True:
            verdict = _attempt(options, *pipe.recv())
            if _resident_bytes() > swept + _SWEEP_BYTES:
                gc.collect()  # The next claim can then use the memory of this one, which is mostly in cycles.
                swept = _resident_bytes()
            pipe.send(verdict)


def _resident_bytes(pid: int | None = None) -> int:
    return int(psutil.Process(pid).memory_info().rss)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _attempt(options: Options, number: int, obligation: Obligation) -> Verdict:
    entry = options.cache and cache.entry_for(options.cache, obligation)
    if entry and not options.smtlib and os.path.isfile(entry):  # noqa: PTH113 (Path's raises if access is denied)
        return replace(obligation.verdict(obligation.success, "", 0), is_cached=True)
    with solver.recording(options.smtlib and options.smtlib / f"claim-{number:04}", obligation.claim):
        verdict = obligation.attempt()
    if entry and verdict.passes:
        cache.remember(entry)
    return verdict
