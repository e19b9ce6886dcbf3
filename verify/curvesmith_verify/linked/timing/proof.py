"""The claim that one exported function of a linked program is constant-time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, islice

from curvesmith_verify.linked.code import END, Code
from curvesmith_verify.linked.contents import Contents
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.timing.paths import Paths
from curvesmith_verify.linked.timing.placements import Placement, aligned_placements
from curvesmith_verify.linked.timing.state import State, World
from curvesmith_verify.linked.timing.summaries import Summaries
from curvesmith_verify.linked.timing.values import (
    PUBLIC,
    SECRET,
    Byte,
    Pointer,
    Region,
    Value,
    bytes_of,
    from_bytes,
    new_stack,
    stack_residues,
)
from curvesmith_verify.smt.verdict import NotProvedError

_STACKED_BYTES = 256  # above the stack pointer, for arguments
_MOST_PLACEMENTS = 4096


@dataclass(frozen=True)
class Number:
    bits: int
    value: int | None = None  # None for any
    is_secret: bool = False


@dataclass(frozen=True)
class Buffer:
    """What an argument points to. An output starts as secret."""

    name: str
    size: int | None  # None if it is public and of any length
    is_secret: bool = True
    is_written: bool = False
    alignment: int = 1
    aliases: tuple[str, ...] = ()  # public inputs that may be the same object
    items: Sequence["Number | Buffer"] = ()  # if it is an array of public numbers or of pointers


@dataclass(frozen=True)
class Several:
    """Words that are passed as one argument, as those of a slice are in Go."""

    words: Sequence[Number | Buffer]


Argument = Number | Buffer | Several


@dataclass(frozen=True)
class Timing:
    symbol: str
    cases: Sequence[Sequence[Argument]]
    declassifier: str  # the function whose argument may be known
    flag_bits: int  # of that argument
    declassified: int = 0  # in how many places
    setting: str = ""  # an integer among the program's data, which is taken to have each of these values
    values: Sequence[int] = (0,)
    pool: str = ""  # the function that runs tasks
    unchanged: Sequence[str] = ()  # more of its data, which is taken to be as it starts


def prove_constant_time(data: bytes, claim: Timing) -> None:
    code = load_code(data)
    try:
        _prove(code, claim, may_blind=True)
    except NotProvedError:
        if not any(_summaries(code, value, True).has_blind_ones for value in claim.values):
            raise
        _prove(code, claim, may_blind=False)  # A blind summary is quick, but can make a secret of what is public.


def _prove(code: Code, claim: Timing, may_blind: bool) -> None:
    start = code.symbol(claim.symbol)
    declassifier, pool = (
        code.symbol(x) if x in code.program.symbols else None for x in (claim.declassifier, claim.pool)
    )
    [place] = code.cpu.places([claim.flag_bits])
    assert not isinstance(place, int)
    for value in claim.values:
        address = code.symbol(claim.setting) if claim.setting else 0
        settings = dict(enumerate(value.to_bytes(len(code.program.initial(address)), "little"), address))
        settings |= {i: y for x in map(code.symbol, claim.unchanged) for i, y in enumerate(code.program.initial(x), x)}
        if code.program.machine == "EM_AVR":  # Its constants are copied to RAM.
            settings |= {i: y for x in code.program.segments for i, y in enumerate(x.data, x.start)}
        for arguments in claim.cases:
            world = World(code, settings, declassifier, pool)
            for residue in stack_residues(world.moduli, code.cpu.stack_alignment):
                new_paths = partial(Paths, _summaries(code, value, may_blind), place[0], claim.declassified)
                _in_each_placement(world, partial(_follow, world, new_paths, start, arguments, residue))


def _in_each_placement(world: World, follow: Callable[[Placement], None]) -> None:
    """All at once if that is proved. Otherwise in the cases of one split, each of which covers them all."""
    failures = []
    for split in chain([iter([Placement()]), aligned_placements(world.moduli)], world.distances.splits()):
        try:
            count = sum(1 for _ in map(follow, islice(split, _MOST_PLACEMENTS)))
        except NotProvedError as failure:
            failures.append(failure)
        else:
            if count and next(split, None) is None:
                return
    raise failures[-1]


@lru_cache(maxsize=8)
def _summaries(_code: Code, _setting: int, may_blind: bool) -> Summaries:
    return Summaries(may_blind)


def _follow(
    world: World,
    new_paths: Callable[[], Paths],
    start: int,
    arguments: Sequence[Argument],
    residue: int,
    placement: Placement,
) -> None:
    state, cpu, paths = State(world), world.code.cpu, new_paths()
    stack = new_stack(range(-(1 << cpu.pointer_bits - 2), _STACKED_BYTES), residue)
    state.registers = {**cpu.fixed_registers, cpu.stack_pointer: Pointer(stack.terms, 0)}
    b = world.code.builder(start)
    cpu.link(b, END)
    state.run(b.finished(start))
    top, regions = state.register(cpu.stack_pointer), dict[str, Region]()
    assert isinstance(top, Pointer)
    groups = [each.words if isinstance(each, Several) else [each] for each in arguments]
    contents = [_bytes_given(state, each, regions) for each in groups]
    for place, parts in zip(cpu.places([8 * len(each) for each in contents]), contents, strict=True):
        if isinstance(place, int):
            state.write(stack, range(top.offset + place, top.offset + place + len(parts)), parts)
        for name in () if isinstance(place, int) else place:
            size = cpu.registers[name] // 8
            state.registers[name], parts = from_bytes([*parts, *[SECRET] * size][:size]), parts[size:]
    for each in (x for group in groups for x in group if isinstance(x, Buffer)):
        regions[each.name].aliases = tuple(regions[name] for name in each.aliases)
    for name, place_in_memory in placement.alignments.items():
        regions[name].alignment, regions[name].residue = place_in_memory
    world.distances.fix(regions | {stack.name: stack}, placement.distances)
    paths.follow(state, start)
    if not paths.ended:
        raise world.code.failure(paths.stopped_at or start, "it never returns")


def _bytes_given(state: State, items: Sequence[Number | Buffer], regions: dict[str, Region]) -> list[Byte]:
    widths = (each.bits if isinstance(each, Number) else state.world.code.cpu.pointer_bits for each in items)
    return [y for x, bits in zip(items, widths, strict=True) for y in bytes_of(_given(state, x, regions), bits // 8)]


def _given(state: State, argument: Number | Buffer, regions: dict[str, Region]) -> Value:
    if isinstance(argument, Number):
        return SECRET if argument.is_secret else PUBLIC if argument.value is None else argument.value
    size, is_public = argument.size or 0, not (argument.is_secret or argument.is_written)
    region = Region(argument.name, range(size * argument.is_written), SECRET if argument.size is not None else PUBLIC)
    regions[argument.name], region.alignment = region, argument.alignment
    contents = state.memory[region] = Contents(region.default, [PUBLIC] * (size * is_public))
    contents.write(0, _bytes_given(state, argument.items, regions))
    return Pointer(region.terms, 0)
