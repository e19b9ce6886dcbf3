"""The functions by which a library picks its routines at run time. They share one int, the number of the path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Diagrams, Word, constant
from curvesmith_verify.linked.functions.entry import enter, new_object, require_restored
from curvesmith_verify.linked.functions.kinds import are_equal
from curvesmith_verify.linked.functions.library import Forwarder, Library
from curvesmith_verify.linked.functions.path import Byte, Path, Value, bytes_of, unknown
from curvesmith_verify.linked.functions.runs import Runs
from curvesmith_verify.linked.functions.steps import Stepper
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.operations import Op, Step
from curvesmith_verify.linked.timing.values import stack_residues

_INT_BITS = 32

STATEMENTS = {
    "path": "gives the number of the path, and first chooses one if there is none",
    "force_path": "makes its argument the number of the path, if that is one, or fails and changes nothing",
}


class _Stepper(Stepper):
    """The number of the path is an object, so that what is written there is read back."""

    def __init__(self, address: int) -> None:
        super().__init__()
        self._address = address
        self.number: Value = 0

    def _effect(
        self,
        path: Path,
        step: Step,
        operands: list[Value],
        steps: Sequence[Step],
        overwritten: list[tuple[Value, list[Byte | None]]],
    ) -> Value:
        if step.op in (Op.LOAD, Op.STORE) and operands[0] == self._address:
            operands = [self.number, *operands[1:]]
        return super()._effect(path, step, operands, steps, overwritten)


@dataclass(frozen=True)
class _Outcome:
    path: Path
    before: Word
    after: Word
    result: Word


def _outcomes(
    code: Code, library: Library, symbol: str, bits: Diagrams, arguments: Sequence[Word], rules: Mapping[int, Rule]
) -> Iterator[_Outcome]:
    stepper, size = _Stepper(code.symbol(library.path_symbol)), _INT_BITS // 8
    for residue in stack_residues(stepper.moduli, code.cpu.stack_alignment):
        path, before = Path(code, bits), bits.fresh(_INT_BITS)
        stepper.number = new_object(path, "the number of the path", bytes_of(before, size), size, is_written=True)
        kept = enter(path, stepper, code.symbol(symbol), arguments, residue)
        for ended in Runs(rules, library.word_bits, stepper=stepper).ends(path):
            require_restored(ended, kept)
            result = ended.word(ended.register(code.cpu.result_register), code.cpu.pointer_bits)
            yield _Outcome(ended, before, ended.word(ended.read(stepper.number, size), 0), result)


def prove_forwarders(data: bytes, library: Library) -> None:
    """Then a rule for a routine holds for the function of its name, since each path's routine has the same claim."""
    code = load_code(data)
    for name, forwarder in library.forwarders.items():
        if library.symbol(name) in code.program.symbols:
            _prove_forwarder(code, library, name, forwarder)


def _prove_forwarder(code: Code, library: Library, name: str, forwarder: Forwarder) -> None:
    bits, width = Diagrams(), code.cpu.pointer_bits
    result, *arguments = (bits.fresh(width) for _ in range(1 + forwarder.arguments))
    rule = forwarder.arguments, partial(_arrive, arguments, result)
    rules = {code.symbol(each): rule for each in forwarder.symbols}
    for outcome in _outcomes(code, library, library.symbol(name), bits, arguments, rules):
        if outcome.path.calls != 1 or (forwarder.returns and outcome.result != result):
            raise unknown(f"{name} does not give what one call of a path's routine gives")
        if not _keeps_or_chooses(bits, library, outcome):
            raise unknown(f"{name} changes the path")


def _keeps_or_chooses(bits: Diagrams, library: Library, outcome: _Outcome) -> bool:
    path = outcome.path
    if (is_open := path.known(outcome.before[-1])) is False:
        return are_equal(path, outcome.before, outcome.after)
    return bool(is_open and path.known(bits.is_at_most(outcome.after, library.paths - 1)))


def _arrive(arguments: Sequence[Word], result: Word, call: Call) -> None:
    if [call.path.word(each, len(result)) for each in call.arguments] != [*arguments]:
        raise unknown("the arguments are not those that were given")
    call.register = result


def prove_choice(data: bytes, library: Library, name: str) -> None:
    code, bits = load_code(data), Diagrams()
    wanted = bits.fresh(code.cpu.pointer_bits)
    for each in _outcomes(code, library, f"{library.prefix}_{name}", bits, [wanted], {}):
        path, result = each.path, each.result[:_INT_BITS]
        is_kept, is_path = (
            are_equal(path, each.before, each.after),
            bool(path.known(bits.is_at_most(each.after, library.paths - 1))),
        )
        if name == "path":
            is_right = are_equal(path, result, each.after) and _keeps_or_chooses(bits, library, each)
        elif are_equal(path, result, constant(0, _INT_BITS)):
            is_right = is_path and are_equal(path, each.after, wanted[:_INT_BITS])
        else:
            is_right = is_kept and are_equal(path, result, (1,) * _INT_BITS)
        if not is_right:
            raise unknown("its result is not shown to be right")


def any_path(call: Call) -> None:
    """The rule for `path`. Another thread may force a path between two calls."""
    call.result = call.path.anything(_INT_BITS)
