"""`pool_run`, which is trusted to run each task once. They are followed in turn, and must not meet in memory."""

from dataclasses import dataclass, replace
from itertools import permutations

from curvesmith_verify.linked.functions.calls import Call
from curvesmith_verify.linked.functions.entry import require_restored
from curvesmith_verify.linked.functions.path import Access, Path, Value, unknown
from curvesmith_verify.linked.functions.steps import Stepper
from curvesmith_verify.linked.operations import Op

TASK_END = 4
"""The return address of a task. No program has a function there."""
_MOST_TASKS = 8


@dataclass(frozen=True)
class _Job:
    task: int
    context: Value
    count: int
    following: int  # where the caller goes on
    registers: dict[str, Value]  # with these
    accesses: tuple[frozenset[Access], ...] = ()  # of each task that has run


def run_pool(call: Call) -> None:
    pool, task, context, tasks = call.arguments
    if pool != call.path.witnesses.get("pool"):
        raise unknown("its pool is not the caller's")
    count = call.path.number(tasks, call.path.code.cpu.pointer_bits)
    if not isinstance(task, int) or not 0 < count <= _MOST_TASKS or call.path.accesses is not None:
        raise unknown("the prover cannot tell which tasks it runs")

    def start(path: Path, stepper: Stepper) -> None:
        kept = {name: path.register(name) for name in path.code.cpu.kept_registers}
        _start(path, stepper, _Job(task, context, count, path.address, kept))

    call.then = start


def _start(path: Path, stepper: Stepper, job: _Job) -> None:
    cpu, b = path.code.cpu, path.code.builder(job.task)
    cpu.link(b, TASK_END)
    stepper.run(path, linking := b.finished(job.task))
    links = {step.name for step in linking.steps if step.op is Op.SET} - {cpu.stack_pointer}
    job = replace(job, registers={name: value for name, value in job.registers.items() if name not in links})
    for place, value in zip(cpu.places([cpu.pointer_bits] * 2), (job.context, len(job.accesses)), strict=True):
        assert not isinstance(place, int)
        path.registers[place[0]] = value
    path.address, path.witnesses[_Job], path.accesses = job.task, job, set()


def end_task(path: Path, stepper: Stepper) -> None:
    job, cpu = path.witnesses.get(_Job), path.code.cpu
    if not isinstance(job, _Job) or path.accesses is None:
        raise unknown("the prover cannot tell where it goes")
    require_restored(path, job.registers)
    stack, top = path.place(path.register(cpu.stack_pointer), 0)
    shared = frozenset(each for each in path.accesses if each.region is not stack or each.offsets.stop > top.start)
    path.contents(stack).forget_below(top.start)
    path.registers, job = job.registers.copy(), replace(job, accesses=(*job.accesses, shared))
    if len(job.accesses) < job.count:
        _start(path, stepper, job)
        return
    for own, others in permutations(job.accesses, 2):
        written = {(x.region, offset) for x in own if x.is_write for offset in x.offsets}
        if any((x.region, offset) in written for x in others for offset in x.offsets):
            raise unknown("one task writes what another uses")
    path.address, path.accesses = job.following, None
