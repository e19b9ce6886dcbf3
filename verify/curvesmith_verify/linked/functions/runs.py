"""Follows every path of a function, with rules in place of the calls that have one."""

from collections.abc import Callable, Mapping, Sequence

from curvesmith_verify.linked.blocks import Exit
from curvesmith_verify.linked.code import END
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.path import Path, UndecidedError, unknown
from curvesmith_verify.linked.functions.steps import Stepper
from curvesmith_verify.linked.functions.tasks import TASK_END, end_task
from curvesmith_verify.smt.verdict import NotProvedError

_MOST_PATHS = 3000
_MOST_BLOCKS = 2_000_000


class Runs:
    def __init__(
        self, rules: Mapping[int, Rule], word_bits: int, most_hashes: int | None = None, stepper: Stepper | None = None
    ) -> None:
        self.stepper, self._rules = stepper or Stepper(), rules
        self._word_bits, self._most_hashes = word_bits, most_hashes

    def ends(self, start: Path) -> list[Path]:
        self.follow(start, (found := list[Path]()).append)
        return found

    def follow(self, start: Path, check: Callable[[Path], None]) -> None:
        """`check` is given each path that has returned, or that has hashed too often."""
        waiting, blocks = [start], _MOST_BLOCKS
        for _ in range(_MOST_PATHS):
            path = waiting.pop()
            try:
                while path.address != END and (self._most_hashes is None or path.hashes <= self._most_hashes):
                    if not (blocks := blocks - 1):
                        raise path.code.failure(path.address, "the prover finds no end to this loop")
                    self._advance(path)
                check(path)
            except UndecidedError as fork:
                waiting += _split(path, fork.bit)
            if not waiting:
                return
        raise unknown("it has too many paths")

    def _advance(self, path: Path) -> None:
        code, address = path.code, path.address
        if address == TASK_END:
            end_task(path, self.stepper)
            return
        if rule := self._rules.get(address):
            try:
                rule[1](call := Call(path, self.stepper, rule[0], self._word_bits))
                call.finish()
                if call.then:
                    call.then(path, self.stepper)
            except NotProvedError as failure:
                name = code.program.functions[address].rpartition("_internal_")[2]
                raise code.failure(path.site, f"in its call of {name}, {failure.detail}", failure.status) from None
            return
        block = code.block(address)
        if path.leaving is None:
            values = self.stepper.run(path, block)
            path.leaving = values[block.condition], values[block.target]
        condition, target = path.leaving
        if not path.number(condition, 1):
            path.address = block.following
        elif block.exit is Exit.STOP:
            raise code.failure(block.last, "it may stop here")
        else:
            try:
                path.address, path.site = path.destination(target), block.last
            except NotProvedError as failure:
                raise code.failure(block.last, failure.detail) from None
        path.leaving = None


def _split(path: Path, bit: int) -> Sequence[Path]:
    other = path.copy()
    path.assume(bit)
    other.assume(path.bits.negation(bit))
    return path, other
