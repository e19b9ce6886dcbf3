"""Lists the claims that a linked library's functions are constant-time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from curvesmith.components.batch import Batch
from curvesmith.components.xdh import Xdh
from curvesmith.language.module import Module
from curvesmith.language.tree import Call, Function, Role, Variable
from curvesmith.language.types import (
    BYTE,
    INT,
    SCRATCH,
    SCRATCH_ALIGNMENT,
    SIZE,
    Integer,
    Record,
    Sizes,
    Slice,
    is_bytes,
)
from curvesmith.plan import CurvePlan, Plan
from curvesmith.plan.request import Source
from curvesmith_verify.linked.timing.proof import Argument, Buffer, Number, Several, Timing, prove_constant_time
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level

KIND = "constant-time"
_ENCODINGS = ("peer",)  # whose length is only compared, so that one run covers all
_MOST_BYTES = 130  # which passes two blocks of the hash
_MESSAGE_BYTES = (0, 1, 20, 32, 48, 64, _MOST_BYTES)  # of what is signed, since each costs a whole signature
_MOST_EXPONENT_BYTES = 8
_MOST_ITEMS = 3
_MOST_WORKERS = 3
_SCRATCH_BYTES = 1 << 30
_ENOUGH_BYTES = 1 << 16  # for a slice of which a fixed part is read
_UNFOLLOWED = {
    Source.RUST: "up to a panic",
    Source.GO: "up to a panic, with its tables unchanged, and apart from Go's stack growth and write barriers",
}


def timed_exports(module: Module) -> list[Function]:
    return [each for each in module.exports if each.takes_secrets]


def is_pool(parameter: Variable) -> bool:
    return isinstance(parameter.type, Record) and parameter.type.name == "pool"


def timing_claim(
    plan: Plan, module: Module, function: Function, binary: bytes, names: Timing | None = None
) -> Obligation:
    """In Rust and Go, `names` has the symbols, and the values that stand for the paths."""
    lengths = module.timed_lengths.get(function) or _lengths(plan, function)
    reasons = [*_declassified(function)]
    cases = [
        [*_arguments(function, module.sizes, length, is_given, plan.request.language)]
        for length, is_given in product(lengths, (True, False)[: 1 + any(x.is_optional for x in function.parameters)])
    ]
    internal, paths = f"{plan.prefix}_internal_", range(len(plan.target.paths))
    flag_bits, setting = module.sizes.word_bits, f"{plan.root_prefix}_internal_path" * bool(paths)
    timing = Timing(
        module.symbol(function),
        cases,
        f"{internal}declassify",
        flag_bits,
        len(reasons),
        setting,
        paths or (0,),
        f"{internal}pool_run" * plan.target.platform.is_hosted,  # Without threads, its code is followed.
    )
    if names:
        timing = replace(names, cases=cases, flag_bits=flag_bits, declassified=len(reasons))
    public = [each.name for each in function.parameters if not each.is_secret]
    remarks = [f"{' and '.join(public)} {'are' if public[1:] else 'is'} public"] * bool(public)
    remarks += [f"for the {_counted_by(function)} {_listed(lengths)}"] * (len(lengths) > 1)
    remarks += ["with aligned scratch memory"] * any(each.type is SCRATCH for each in function.parameters)
    remarks += ["if the pool runs each task once, and none uses what another writes"] * any(
        map(is_pool, function.parameters)
    )
    remarks += ["with its tables in RAM unchanged"] * plan.target.platform.has_flash
    remarks += ["once a path is chosen"] * bool(paths)
    remarks += [_UNFOLLOWED[plan.request.language]] if names else []
    remarks += [f"it declassifies {' and '.join(reasons)}"] * bool(reasons)
    claim = "; ".join([f"{module.label(function)} is constant-time", *remarks])
    return Obligation(KIND, claim, partial(prove_constant_time, binary, timing), Level.OBJECT)


def _counted_by(function: Function) -> str:
    if any(map(is_pool, function.parameters)):
        return "numbers of workers"
    return "lengths" if any(x.has_length and x.type == Slice(BYTE) for x in function.parameters) else "counts"


def _listed(numbers: Sequence[int | None]) -> str:
    is_range = [*numbers] == [*range(len(numbers))]
    return f"0 to {numbers[-1]}" if is_range else ", ".join(map(str, numbers))


def _lengths(plan: Plan, function: Function) -> Sequence[int | None]:
    counted = next((each for each in function.parameters if each.has_length), None)
    if any(map(is_pool, function.parameters)):
        return range(_MOST_WORKERS + 1)
    if not counted or counted.name in _ENCODINGS:
        return [None]
    if counted.type == Slice(BYTE) and not counted.is_secret:
        return _MESSAGE_BYTES
    if counted.type == Slice(BYTE):
        return range((_MOST_EXPONENT_BYTES if counted.name == "exponent" else _MOST_BYTES) + 1)
    lanes = plan.lanes_side_by_side
    thresholds = [*([lanes.calls] if lanes else []), *_thresholds(plan, function.name)]
    return sorted({*range(_MOST_ITEMS + 1), *(each + 1 for each in thresholds)})


def _thresholds(plan: Plan, name: str) -> Sequence[int]:
    """The counts past which a batch goes another way."""
    if not isinstance(plan, CurvePlan):
        return ()
    return plan[Batch].thresholds if name == "ecdh_batch" else plan[Xdh].thresholds if name == "xdh_batch" else ()


def _declassified(function: Function) -> Iterator[str]:
    calls = [x for x in function.expressions if isinstance(x, Call) and x.function.name == "declassify"]
    reasons = function.declaration.declassifies
    yield from (*reasons, *[f"a flag in {function.name}"] * (len(calls) - len(reasons)))
    for each in function.callees:
        yield from _declassified(each) if each.body else ()


def _arguments(
    function: Function, sizes: Sizes, length: int | None, is_given: bool, language: Source
) -> Iterator[Argument]:
    """`is_given` is of the optional ones."""
    size_bits = sizes.bits(SIZE)
    for each in (*function.results, *function.parameters):
        is_absent = each.is_optional and not is_given
        first = Number(size_bits, 0) if is_absent else _first_word(function, each, sizes, length)
        if language is Source.C or not (isinstance(each.type, Slice) or each.type is SCRATCH):
            yield first
            if isinstance(each.type, Slice) and isinstance(each.type.element, Slice):
                yield Buffer("lengths", (length or 0) * size_bits // 8, False)
            yield from [Number(size_bits, length)] * each.has_length
            continue
        size = first.size if isinstance(first, Buffer) else 0
        element = each.type.element if isinstance(each.type, Slice) else BYTE
        if isinstance(element, Slice) and isinstance(first, Buffer):  # Each has its public length beside it.
            lengths = [Number(size_bits)] * (2 if language is Source.GO else 1)
            first = replace(first, items=[x for item in first.items for x in (item, *lengths)])
        if element == INT and language is Source.GO and isinstance(first, Buffer):  # It is as wide as a size there.
            first = replace(first, size=2 * (size or 0))
        is_unmeasured = each.type == Slice(BYTE) and each.role is Role.INPUT and not each.has_length and not is_absent
        items = length if isinstance(element, Slice) else size and size // sizes.bytes(element)
        count = Number(size_bits, _ENOUGH_BYTES if is_unmeasured else items)
        if language is Source.GO:
            yield Several([first, count, count])
        else:
            yield from (Buffer(each.name, 0) if is_absent else first, count)


def _first_word(function: Function, variable: Variable, sizes: Sizes, length: int | None) -> Number | Buffer:
    kind, name, is_written, size_bits = variable.type, variable.name, variable.role is not Role.INPUT, sizes.bits(SIZE)
    if isinstance(kind, Integer):
        return Number(sizes.bits(kind), is_secret=variable.is_secret)
    if is_pool(variable):
        return Buffer(name, size_bits // 8, False, items=[Number(size_bits, length)])
    if kind is SCRATCH:
        return Buffer(name, _SCRATCH_BYTES, is_written=True, alignment=int(SCRATCH_ALIGNMENT))
    if isinstance(kind, Slice) and isinstance(kind.element, Slice):
        return Buffer(name, 0, False, items=[Buffer(f"{name}[{i}]", None, False) for i in range(length or 0)])
    if kind == Slice(INT) and _counted_by(function) == "lengths":  # It is one int.
        return Buffer(name, sizes.bytes(INT), variable.is_secret, is_written)
    if isinstance(kind, Slice):
        is_open = length is None and not variable.is_secret and not is_written
        size = None if is_open else (length or 0) * sizes.bytes(kind.element)
        return Buffer(name, size, variable.is_secret, is_written)
    public_bytes = tuple(x.name for x in function.parameters if is_bytes(x.type) and not x.is_secret)
    aliases = public_bytes if is_written and is_bytes(kind) else ()
    return Buffer(name, sizes.bytes(kind), variable.is_secret, is_written, aliases=aliases)
