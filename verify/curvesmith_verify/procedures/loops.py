"""Loops: by their invariants, or else pass by pass."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from curvesmith_verify.procedures.machine import Frame
from curvesmith_verify.procedures.memory import Place
from curvesmith_verify.procedures.notes import Invariant
from curvesmith_verify.procedures.session import PathEndsError
from curvesmith_verify.procedures.syntax import Block, Tree
from curvesmith_verify.procedures.terms import Term

if TYPE_CHECKING:
    from curvesmith_verify.procedures.running import Runner

_MOST_PASSES = 5000


class JumpError(Exception):
    def __init__(self, keyword: str, value: Term | None = None) -> None:
        self.keyword, self.value = keyword, value


class Loops:
    def __init__(self, runner: "Runner") -> None:
        self._runner, self._m, self._session = runner, runner.m, runner.t.session

    def run(self, loop: Tree, frame: Frame) -> None:
        invariant = frame.notes.invariant(loop)
        if loop[0] == "for":
            self._counted(loop, frame, invariant)
        elif invariant:
            self._by_invariant(loop, frame, invariant)
        else:
            for _ in range(_MOST_PASSES):
                if not self._runner.decide(loop[2], frame) or not self._goes_on(loop[3], frame):
                    return
            raise self._session.failure("the prover finds no end to this loop")

    def _goes_on(self, body: Block, frame: Frame) -> bool:
        try:
            self._runner.block(body, frame)
        except JumpError as jump:
            if jump.keyword == "return":
                raise
            return jump.keyword == "continue"
        return True

    def _require_same(self, bounds: Sequence[Term], loop: Tree, frame: Frame) -> None:
        now = (self._runner.integer(each, frame) for each in loop[3:6])
        self._session.prove([x == y for x, y in zip(now, bounds, strict=True)], "that the loop keeps its bounds")

    def _forget(self, body: Block, frame: Frame) -> list[Place]:
        places = self._m.affected(self._m.effects.of_block(body), frame.variables)
        for each in places:
            self._m.forget(each)
        return places

    def _by_invariant(self, loop: Tree, frame: Frame, invariant: Invariant) -> None:
        (_, number, condition, body), runner, session = loop, self._runner, self._session
        measure, place, entry = getattr(frame.notes, f"measure_{number}"), session.place, runner.state(frame)
        session.prove(invariant(entry, entry, None), "the invariant at the loop's start")
        places = self._forget(body, frame)
        session.assume(invariant(start := runner.state(frame), entry, None))
        with self._m.fenced(places):
            if runner.decide(condition, frame) and self._goes_on(body, frame):
                session.place = place
                session.prove(invariant(now := runner.state(frame), entry, start), "the invariant after a pass")
                session.prove([measure(start) >= 0, measure(now) < measure(start)], "that the loop ends")
                raise PathEndsError

    def _counted(self, loop: Tree, frame: Frame, invariant: Invariant | None) -> None:
        (_, _, counter, *_, is_reversed, body), runner, session = loop, self._runner, self._session
        first, stop, stride = bounds = [runner.integer(each, frame) for each in loop[3:6]]
        if not (step := stride.value) or step < 0 or (is_reversed and step != 1):
            raise session.failure("the loop's step is not a constant that the prover takes")
        session.prove((first >= 0) & (stop + step - 1 <= self._m.program.size.high), "that the counter fits its type")
        if not invariant and (span := (stop - first).value) is not None:
            for offset in range(0, span, step)[:: -1 if is_reversed else 1]:
                frame.variables[counter] = first + offset
                if not self._goes_on(body, frame):
                    return
                self._require_same(bounds, loop, frame)
            return
        if not invariant:
            raise session.failure("the loop has no invariant")
        place = session.place
        if is_reversed:
            session.prove(first <= stop, "that a reversed range is in order")
        frame.variables[counter] = stop if is_reversed else first
        session.prove(invariant(entry := runner.state(frame), entry, None), "the invariant at the loop's start")
        places, passes = self._forget(body, frame), session.fresh("passes", (0, None))
        frame.variables[counter] = edge = first + passes * step
        session.assume(edge <= stop if is_reversed else (passes == 0) | (edge - step < stop))
        if not session.decide(edge > first if is_reversed else edge < stop):
            is_exact = not is_reversed and session.holds(edge == stop)
            frame.variables[counter] = first if is_reversed else stop if is_exact else edge
            session.assume(invariant(runner.state(frame), entry, None))
            return
        session.assume(invariant(start := runner.state(frame), entry, None))
        frame.variables[counter] = edge - 1 if is_reversed else edge
        with self._m.fenced(places):
            if self._goes_on(body, frame):
                session.place = place
                self._require_same(bounds, loop, frame)
                frame.variables[counter] = edge - 1 if is_reversed else edge + step
                session.prove(invariant(runner.state(frame), entry, start), "the invariant after a pass")
                raise PathEndsError
