"""The claim that one exported function of a linked program is constant-time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from curvesmith_verify.linked.code import END, Code
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.timing.paths import Paths
from curvesmith_verify.linked.timing.state import State, World
from curvesmith_verify.linked.timing.summaries import Summaries
from curvesmith_verify.linked.timing.values import (
    PUBLIC,
    SECRET,
    Pointer,
    Region,
    Value,
    bytes_of,
    from_bytes,
    new_stack,
    stack_residues,
)
from curvesmith_verify.smt.verdict import NotProvedError, Status

_STACKED_BYTES = 64  # above the stack pointer, for arguments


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


Argument = Number | Buffer


@dataclass(frozen=True)
class Timing:
    symbol: str
    cases: Sequence[Sequence[Argument]]
    declassifier: str  # the function whose argument may be known
    flag_bits: int  # of that argument
    declassified: int = 0  # in how many places
    setting: str = ""  # an int among the program's data, which is taken to have each of these values
    values: Sequence[int] = (0,)
    pool: str = ""  # the function that runs tasks


def prove_constant_time(data: bytes, claim: Timing) -> None:
    code = load_code(data)
    start = code.symbol(claim.symbol)
    declassifier, pool = (
        code.symbol(x) if x in code.program.symbols else None for x in (claim.declassifier, claim.pool)
    )
    [place] = code.cpu.places([claim.flag_bits])
    assert not isinstance(place, int)
    for value in claim.values:
        settings = dict(enumerate(value.to_bytes(4, "little"), code.symbol(claim.setting))) if claim.setting else {}
        for arguments in claim.cases:
            world = World(code, settings, declassifier, pool)
            for residue in stack_residues(world.moduli, code.cpu.stack_alignment):
                _follow(world, Paths(_summaries(code, value), place[0], claim.declassified), start, arguments, residue)


@lru_cache(maxsize=8)
def _summaries(_code: Code, _setting: int) -> Summaries:
    return Summaries()


def _follow(world: World, paths: Paths, start: int, arguments: Sequence[Argument], residue: int) -> None:
    state, cpu = State(world), world.code.cpu
    stack = new_stack(range(-(1 << cpu.pointer_bits - 2), _STACKED_BYTES), residue)
    state.registers = {**cpu.fixed_registers, cpu.stack_pointer: Pointer(stack.terms, 0)}
    b = world.code.builder(start)
    cpu.link(b, END)
    state.run(b.finished(start))
    top, regions = state.register(cpu.stack_pointer), dict[str, Region]()
    assert isinstance(top, Pointer)
    widths = [each.bits if isinstance(each, Number) else cpu.pointer_bits for each in arguments]
    for place, argument, bits in zip(cpu.places(widths), arguments, widths, strict=True):
        parts = [*bytes_of(_given(state, argument, regions), bits // 8)]
        if isinstance(place, int):
            state.write(stack, range(top.offset + place, top.offset + place + len(parts)), parts)
        for name in () if isinstance(place, int) else place:
            size = cpu.registers[name] // 8
            state.registers[name], parts = from_bytes([*parts, *[SECRET] * size][:size]), parts[size:]
    for each in (x for x in arguments if isinstance(x, Buffer)):
        regions[each.name].aliases = tuple(regions[name] for name in each.aliases)
    paths.follow(state, start)
    if not paths.ended:
        raise NotProvedError(Status.UNKNOWN, "it never returns")


def _given(state: State, argument: Argument, regions: dict[str, Region]) -> Value:
    if isinstance(argument, Number):
        return SECRET if argument.is_secret else PUBLIC if argument.value is None else argument.value
    size, is_public = argument.size or 0, not (argument.is_secret or argument.is_written)
    region = Region(argument.name, range(size * argument.is_written), SECRET if argument.size is not None else PUBLIC)
    regions[argument.name], region.alignment, bits = region, argument.alignment, state.world.code.cpu.pointer_bits
    sizes = ((x, (x.bits if isinstance(x, Number) else bits) // 8) for x in argument.items)
    state.memory[region] = dict.fromkeys(range(size * is_public), PUBLIC)
    state.memory[region] |= dict(enumerate(y for x, size in sizes for y in bytes_of(_given(state, x, regions), size)))
    return Pointer(region.terms, 0)
