"""The registers and memory on one path, and what a block does to them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Self

from curvesmith_verify.linked.blocks import FLASH, Block, Exit
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.contents import Contents
from curvesmith_verify.linked.operations import PURE, Op, Step, compute, signed
from curvesmith_verify.linked.timing.arithmetic import computed, is_near, moved
from curvesmith_verify.linked.timing.placements import ORIGIN, Distances
from curvesmith_verify.linked.timing.values import (
    PUBLIC,
    SECRET,
    Byte,
    Pointer,
    Region,
    Value,
    bounds,
    bytes_of,
    from_bytes,
    is_plain,
    is_public,
    join,
    join_bytes,
)
from curvesmith_verify.smt.verdict import NotProvedError, Status

_SPREADS_SECRETS = PURE - {Op.CONCAT, Op.SELECT, Op.AND, Op.OR, Op.XOR}
_ON_OPERANDS = PURE - {Op.CONSTANT, Op.SELECT}  # one or two
_ACCESSES = frozenset((Op.LOAD, Op.STORE))
# Looking up a member of an enumeration takes longer than most steps.
_ADD, _CONSTANT, _GET, _LOAD, _SELECT, _SET = Op.ADD, Op.CONSTANT, Op.GET, Op.LOAD, Op.SELECT, Op.SET
_MOST_BYTES = 1 << 20  # of one access
_MOST_RESULTS = 1 << 15

_results: dict[object, Value] = {}
"""Of pure steps on plain values. The lanes of a vector and the words of an integer mostly repeat each other."""


def _remember(key: object, value: Value) -> None:
    if len(_results) > _MOST_RESULTS:
        _results.clear()
    _results[key] = value


@dataclass
class World:
    """What all the paths of one run share."""

    code: Code
    settings: Mapping[int, int]  # bytes of the program's writable data that are taken as fixed
    declassifier: int | None  # the address of the function whose argument's lowest byte may be known
    pool: int | None = None  # the address of `pool_run`, which is trusted to run each task once
    moduli: dict[Region, int] = field(default_factory=dict)  # the most that was asked of each address
    distances: Distances = field(default_factory=Distances)


class State:
    """Memory that was not written is secret, unless its region says otherwise."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.registers: dict[str, Value] = {}
        self.memory: dict[Region, Contents[Byte]] = {}

    def copy(self) -> Self:
        other = copy(self)
        other.registers, other.memory = self.registers.copy(), {x: y.copy() for x, y in self.memory.items()}
        return other

    def absorb(self, other: "State") -> bool:
        """Becomes what holds of both. Returns whether that is less than before."""
        is_changed, widths = False, self.world.code.cpu.registers
        for name, old in self.registers.items():
            if (theirs := other.register(name)) is not old:
                self.registers[name] = new = join(old, theirs, widths[name])
                is_changed |= new != old
        for region in {*self.memory, *other.memory}:
            own = self._contents(region)
            for offset, old, part in own.differences(other._contents(region)):
                if (new := join_bytes(old, part)) is not old:
                    own.write(offset, (new,))
                    is_changed = True
        return is_changed

    def register(self, name: str) -> Value:
        return self.registers.get(name, SECRET)

    def resolved(self, value: Value) -> Value:
        return value

    def residue(self, region: Region, modulus: int) -> int | None:
        self.world.moduli[region] = max(modulus, self.world.moduli.get(region, 1))
        return region.residue % modulus if modulus <= region.alignment else None

    def _contents(self, region: Region) -> Contents[Byte]:
        return self.memory.get(region) or self.memory.setdefault(region, Contents(region.default))

    def read(self, region: Region, offsets: range) -> list[Byte]:
        return self._contents(region).read(offsets)

    def write(self, region: Region, offsets: range, parts: Sequence[Byte]) -> None:
        if offsets and not (offsets[0] in region.extent and offsets[-1] in region.extent):
            raise NotProvedError(Status.UNKNOWN, f"it writes outside what it may of {region.name}")
        assert len(offsets) == len(parts)
        self._contents(region).write(offsets.start, parts)
        for each in region.aliases if not all(map(is_public, parts if region.aliases else ())) else ():
            self._contents(each).write(region.extent.start, [SECRET] * len(region.extent))

    def run(self, block: Block) -> tuple[Value, Value]:
        return self.exit_of(block, self.values_of(block))

    def values_of(self, block: Block) -> list[Value]:
        """Takes its steps. Most of the time goes here, so the usual cases come first."""
        values: list[Value] = []
        steps, keep, registers = block.steps, values.append, self.registers
        for step in steps:
            op, bits, places, number, name, _ = step
            if op in _ON_OPERANDS:
                a, b = values[places[0]], values[places[-1]]
                if a is SECRET:
                    if b is SECRET or op in _SPREADS_SECRETS:
                        keep(SECRET)
                        continue
                elif b is SECRET and op in _SPREADS_SECRETS:
                    keep(SECRET)
                    continue
                elif type(b) is int:
                    if type(a) is int:
                        keep(compute(op, bits, number, a, b) if places[1:] else compute(op, bits, number, a))
                        continue
                    if type(a) is Pointer and op is _ADD:
                        keep(Pointer(a.terms, signed((a.offset + b) % (1 << bits), bits), a.spread))
                        continue
                key = op, bits, number, a, b, steps[places[0]].bits, steps[places[-1]].bits
                if (value := _results.get(key)) is None:
                    value = self._pure(step, values, steps)
                    if is_plain(a) and is_plain(b):
                        _remember(key, value)
                keep(value)
            elif op is _CONSTANT:
                keep(number)
            elif op is _GET:
                keep(self.register(name))
            elif op is _SET:
                registers[name] = values[places[0]]
                keep(0)
            elif op is _SELECT:
                keep(self._pure(step, values, steps))
            else:
                try:
                    keep(self._access(step, values) if op in _ACCESSES else self._effect(step, values))
                except NotProvedError as failure:
                    raise self.world.code.failure(step.address, failure.detail, failure.status) from None
        if block.forgotten:
            registers.update(dict.fromkeys(block.forgotten, SECRET))
        return values

    def exit_of(self, block: Block, values: Sequence[Value]) -> tuple[Value, Value]:
        """Returns its condition and its target, neither of which is secret."""
        condition = self.resolved(values[block.condition])
        target = self.resolved(values[block.target]) if condition != 0 else 0
        if not is_public(condition) or not is_public(target):
            raise self.world.code.failure(block.last, "a branch depends on a secret", Status.REFUTED)
        if not isinstance(condition, int) and isinstance(target, int) and block.exit is Exit.JUMP:
            stops = self.world.code.only_stops
            condition = 0 if stops(target) else 1 if stops(block.following) else condition
        return condition, target

    def _pure(self, step: Step, values: list[Value], steps: Sequence[Step]) -> Value:
        op, bits, places, number, _, _ = step
        operands, widths = [values[each] for each in places], [steps[each].bits for each in places]
        if operands[0] is SECRET and operands[-1] is SECRET:
            return SECRET
        if (result := moved(op, bits, number, operands, widths)) is not None:
            return result
        operands = [*map(self.resolved, operands)]
        if op in (Op.BELOW, Op.EQUAL) and Pointer in map(type, operands):
            compare = self.world.distances.is_below if op is Op.BELOW else self.world.distances.are_equal
            a, b = (self._address(each, widths[0]) for each in operands)
            result = compare(a, b) if a and b else None
        return computed(op, bits, number, operands, widths, self.residue) if result is None else result

    def _address(self, value: Value, bits: int) -> Pointer | None:
        """If it is at a known place in an object, or in the program. No object is at 0."""
        if isinstance(value, int) and value and self.world.code.program.segment_at(value, 0):
            return Pointer(ORIGIN.terms, value)
        return value if is_near(value, bits) else None

    def _access(self, step: Step, values: list[Value]) -> Value:
        op, bits, places, _, name, _ = step
        guard = self._public(values[places[-1]], "whether it loads" if op is _LOAD else "whether it stores")
        if guard == 0:
            return 0
        address, size = self._public(values[places[0]], "an address"), bits // 8
        if op is _LOAD:
            value = from_bytes(self._load(address, size, name == FLASH))
            return value if guard == 1 else join(self.resolved(value), 0, bits)
        value = values[places[1]]
        if guard != 1:
            value = join(self.resolved(value), self.resolved(from_bytes(self._load(address, size))), bits)
        self._store(address, bytes_of(value, size))
        return 0

    def _effect(self, step: Step, values: list[Value]) -> Value:
        match step.op, (operands := [values[each] for each in step.operands]):
            case Op.COPY | Op.FILL, [to, source, count]:
                to, count = self._public(to, "an address"), self._public(count, "a length")
                source = self._public(source, "an address") if step.op is Op.COPY else self.resolved(source)
                if not isinstance(count, int) or count > _MOST_BYTES:
                    raise NotProvedError(Status.UNKNOWN, "the length is not known")
                if count:
                    self._store(to, self._load(source, count) if step.op is Op.COPY else [*bytes_of(source, 1)] * count)
            case Op.TIMED, _:
                for each in operands:
                    self._public(each, "its time")
            case Op.UNDEFINED, _:
                return SECRET
            case Op.ENVIRONMENT, _:
                return PUBLIC
        return 0

    def _public(self, value: Value, what: str) -> Value:
        if type(value) is not int and type(value) is not Pointer and not is_public(value := self.resolved(value)):
            raise NotProvedError(Status.REFUTED, f"{what} depends on a secret")
        return value

    def _load(self, address: Value, size: int, is_flash: bool = False) -> Sequence[Byte]:
        program = self.world.code.program
        if isinstance(address, Pointer) and not is_flash:
            if not (region := address.region) or address.spread > _MOST_BYTES:
                return [SECRET] * size
            found = self.read(region, range(address.offset, address.offset + address.spread + size))
            return [PUBLIC if all(map(is_public, found)) else SECRET] * size if address.spread else found
        low, high = bounds(address, self.world.code.cpu.pointer_bits)
        if low == high and (fixed := program.constant(low, size, is_flash)):
            return fixed
        # `_store` keeps secrets out of the program's own data.
        is_own = is_flash or program.segment_at(low, high - low + size)
        settings = self.world.settings if low == high and not is_flash else {}
        return [settings.get(low + i, PUBLIC if is_own else SECRET) for i in range(size)]

    def _store(self, address: Value, parts: Sequence[Byte]) -> None:
        program = self.world.code.program
        if isinstance(address, Pointer) and (region := address.region) and not address.spread:
            self.write(region, range(address.offset, address.offset + len(parts)), parts)
        elif not isinstance(address, int) or not program.segment_at(address, len(parts)):
            raise NotProvedError(Status.UNKNOWN, "the prover cannot tell where it writes")
        elif any(program.constant(x, 1) or x in self.world.settings for x in range(address, address + len(parts))):
            raise NotProvedError(Status.UNKNOWN, "it writes to what the prover takes as fixed")
        elif not is_public(self.resolved(tuple(parts))):
            raise NotProvedError(Status.UNKNOWN, "it leaves a secret in the program's own data")
