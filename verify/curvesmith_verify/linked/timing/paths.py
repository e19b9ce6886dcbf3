"""Follows every path of a function. A branch on a public value that is not known goes both ways.

Paths are joined where they meet after as many visits. Which of them goes next affects only time and precision.
"""

from dataclasses import dataclass, replace

from curvesmith_verify.linked.blocks import Block, Exit
from curvesmith_verify.linked.code import END
from curvesmith_verify.linked.timing.state import State
from curvesmith_verify.linked.timing.summaries import Summaries
from curvesmith_verify.linked.timing.values import PUBLIC, Value, bytes_of, from_bytes, is_public
from curvesmith_verify.smt.verdict import Status

_MOST_VISITS = 20_000
_MOST_TASKS = 8


@dataclass
class _Path:
    state: State
    address: int
    calls: tuple[tuple[int, int], ...] = ()  # each instruction, and which of its visits this is
    site: int = 0  # of the last jump
    visits: tuple[dict[int, int], ...] = ({},)  # in each of those functions
    since: int = (
        0  # The visits count from the last declassification, so that a loop of retries comes back to its start.
    )

    def visit(self, address: int) -> int:
        self.visits[-1][address] = count = self.visits[-1].get(address, 0) + 1
        return count

    def copy(self) -> "_Path":
        return replace(self, state=self.state.copy(), visits=tuple(each.copy() for each in self.visits))


class Paths:
    def __init__(self, summaries: Summaries, flag: str, most_places: int) -> None:
        """`flag` is the register of the declassifier's argument. So many instructions may call that."""
        self._summaries, self._flag, self._most_places = summaries, flag, most_places
        self._places: set[int] = set()
        self._waiting: dict[object, _Path] = {}
        self._seen: dict[object, State] = {}
        self.ended: State | None = None  # what holds on each path that has returned
        self.stopped_at = 0  # the last jump of the last path that did not

    def follow(self, state: State, address: int) -> None:
        self._wait(_Path(state, address, visits=({},)))
        while self._waiting:
            key = min(self._waiting, key=lambda each: _turn(self._waiting[each]))
            path = self._waiting.pop(key)
            if path.since and key in self._seen:
                if not self._seen[key].absorb(path.state):
                    continue
                path.state = self._seen[key].copy()
            elif path.since:
                self._seen[key] = path.state.copy()
            self._advance(path)

    def _wait(self, path: _Path, result: object = None) -> None:
        """Paths that give back 0 are kept apart from the others, since the caller is about to tell them apart."""
        if (count := path.visit(path.address)) > _MOST_VISITS:
            raise path.state.world.code.failure(path.address, "the prover finds no end to this loop")
        key = path.calls, path.address, count, path.since, result
        if other := self._waiting.get(key):
            other.state.absorb(path.state)
            for own, theirs in zip(other.visits, path.visits, strict=True):
                own.update({x: y for x, y in theirs.items() if y > own.get(x, 0)})
        else:
            self._waiting[key] = path

    def _advance(self, path: _Path) -> None:
        """Up to where another path may meet it."""
        state, code = path.state, path.state.world.code
        while path.address != END:
            if path.address == state.world.declassifier:
                self._declassify(path)
            if path.address == state.world.pool:
                self._run_tasks(path)
            block = code.return_from(path.address) if path.address == state.world.pool else code.block(path.address)
            condition, target = state.run(block)
            if not isinstance(condition, int):
                self._wait(replace(path.copy(), address=block.following))
            if condition == 0:
                path.address = block.following
            elif block.exit is Exit.STOP:
                self.stopped_at = path.site
                return
            elif self._leave(path, block, target) or not isinstance(condition, int):
                names = code.cpu.result_register, *code.cpu.long_result_registers
                are_zero = tuple(bytes_of(state.register(x), code.cpu.registers[x] // 8)[0] == 0 for x in names)
                self._wait(path, block.exit is not Exit.JUMP and any(are_zero) and are_zero)
                return
        if self.ended:
            self.ended.absorb(state)
        self.ended = self.ended or state

    def _run_tasks(self, path: _Path) -> None:
        """In turn. The claim assumes that no task writes what another uses, which the function's theorem shows."""
        code, cpu = path.state.world.code, path.state.world.code.cpu
        registers = [place[0] for place in cpu.places([cpu.pointer_bits] * 4) if not isinstance(place, int)]
        _, task, context, count = map(path.state.register, registers)
        if not isinstance(task, int) or not isinstance(count, int) or count > _MOST_TASKS:
            raise code.failure(path.site, "the prover cannot tell which tasks it runs")
        b, entry = code.builder(task), path.state.registers.copy()
        for _ in range(2):  # Where a call pushes, two keep the stack aligned.
            cpu.link(b, END)
        for index in range(count):
            path.state.registers = {cpu.stack_pointer: entry[cpu.stack_pointer], **cpu.fixed_registers}
            path.state.run(b.finished(task))
            path.state.registers |= {registers[0]: context, registers[1]: index}
            (own := Paths(self._summaries, self._flag, 0)).follow(path.state, task)
            if not own.ended:
                raise code.failure(path.site, "a task never returns")
            path.state.memory = own.ended.memory
        path.state.registers = entry

    def _declassify(self, path: _Path) -> None:
        state, code, site = path.state, path.state.world.code, path.calls[-1][0] if path.calls else path.address
        self._places.add(path.site)
        if len(self._places) > self._most_places:
            listed = f"only {self._most_places}" if self._most_places else "none"
            raise code.failure(path.site, f"it declassifies a value, and the claim lists {listed}", Status.REFUTED)
        parts = [*bytes_of(state.register(self._flag), code.cpu.registers[self._flag] // 8)]
        state.registers[self._flag] = from_bytes([parts[0] if is_public(parts[0]) else PUBLIC, *parts[1:]])
        path.since, path.visits = site, tuple({} for _ in path.visits)
        path.calls = tuple((each, 0) for each, _ in path.calls)

    def _leave(self, path: _Path, block: Block, target: Value) -> bool:
        """Returns whether a call has ended, while there are other paths in the same function."""
        if not isinstance(target, int):
            raise path.state.world.code.failure(block.last, "the prover cannot tell where it goes")
        path.address, path.site = target, block.last
        if block.exit is Exit.CALL:
            if (following := self._summaries.call(path.state, block.last, target)) is None:
                path.calls, path.visits = (*path.calls, (block.last, path.visit(block.last))), (*path.visits, {})
                return False
            path.address = following
        elif block.exit is Exit.RETURN and path.calls:
            path.calls, path.visits = path.calls[:-1], path.visits[:-1]
        else:
            return False
        if any(each.calls[: len(path.calls)] == path.calls for each in self._waiting.values()):
            return True
        path.visit(path.address)
        return False


def _turn(path: _Path) -> tuple[object, ...]:
    return -len(path.calls), path.visits[-1].get(path.address, 0), path.address
