"""`wipe` asks the CPU which registers it has, and so has several paths. They are followed once for all its callers."""

from functools import lru_cache

from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.functions.calls import Call
from curvesmith_verify.linked.functions.diagrams import Diagrams
from curvesmith_verify.linked.functions.entry import enter, require_restored
from curvesmith_verify.linked.functions.path import Path, unknown
from curvesmith_verify.linked.functions.runs import Runs
from curvesmith_verify.linked.timing.values import stack_residues


def wipe(call: Call) -> None:
    result, depth = call.arguments
    if not isinstance(depth, int):
        raise unknown("its depth is not known")
    _require_harmless(call.path.code, call.path.address, depth)
    call.register = result


@lru_cache(maxsize=128)
def _require_harmless(code: Code, start: int, depth: int) -> None:
    """It returns its first argument, and has no object to change."""
    runs, bits, width = Runs({}, code.cpu.pointer_bits), Diagrams(), code.cpu.pointer_bits
    for residue in stack_residues(runs.stepper.moduli, code.cpu.stack_alignment):
        path, result = Path(code, bits), bits.fresh(width)
        path.may_write_data = True  # It remembers the CPU's answer.
        kept = enter(path, runs.stepper, start, [result, depth], residue)
        for ended in runs.ends(path):
            require_restored(ended, kept)
            if ended.word(ended.register(code.cpu.result_register), width) != result:
                raise unknown("it does not give back the result")
