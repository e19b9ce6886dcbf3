"""The registers and memory on one path, and what a block does to them."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import repeat
from typing import Self

from curvesmith_verify.linked.blocks import FLASH, Block, Exit
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.operations import PURE, Op, Step, compute, signed
from curvesmith_verify.linked.timing.arithmetic import computed, moved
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
    is_public,
    join,
    join_bytes,
)
from curvesmith_verify.smt.verdict import NotProvedError, Status

_SPREADS_SECRETS = PURE - {Op.CONCAT, Op.SELECT, Op.AND, Op.OR, Op.XOR}
_MOST_BYTES = 1 << 20  # of one access


@dataclass
class World:
    """What all the paths of one run share."""

    code: Code
    settings: Mapping[int, int]  # bytes of the program's writable data that are taken as fixed
    declassifier: int | None  # the address of the function whose argument's lowest byte may be known
    pool: int | None = None  # the address of `pool_run`, which is trusted to run each task once
    moduli: dict[Region, int] = field(default_factory=dict)  # the most that was asked of each address


class State:
    """Memory that was not written is secret, unless its region says otherwise."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.registers: dict[str, Value] = {}
        self.memory: dict[Region, dict[int, Byte]] = {}

    def copy(self) -> Self:
        other = copy(self)
        other.registers, other.memory = self.registers.copy(), {x: y.copy() for x, y in self.memory.items()}
        return other

    def absorb(self, other: "State") -> bool:
        """Becomes what holds of both. Returns whether that is less than before."""
        is_changed, widths = False, self.world.code.cpu.registers
        for name, old in self.registers.items():
            self.registers[name] = new = join(old, other.register(name), widths[name])
            is_changed |= new != old
        for region in {*self.memory, *other.memory}:
            own, theirs = self.memory.setdefault(region, {}), other.memory.get(region, {})
            for offset in {offset for offset, _ in own.items() ^ theirs.items()} if own != theirs else ():
                old = own.get(offset, region.default)
                own[offset] = join_bytes(old, theirs.get(offset, region.default))
                is_changed |= own[offset] != old
        return is_changed

    def register(self, name: str) -> Value:
        return self.registers.get(name, SECRET)

    def resolved(self, value: Value) -> Value:
        return value

    def residue(self, region: Region, modulus: int) -> int | None:
        self.world.moduli[region] = max(modulus, self.world.moduli.get(region, 1))
        return region.residue % modulus if modulus <= region.alignment else None

    def read(self, region: Region, offsets: range) -> list[Byte]:
        return [*map(self.memory.get(region, {}).get, offsets, repeat(region.default))]

    def write(self, region: Region, offsets: range, parts: Sequence[Byte]) -> None:
        if offsets and not (offsets[0] in region.extent and offsets[-1] in region.extent):
            raise NotProvedError(Status.UNKNOWN, f"it writes outside what it may of {region.name}")
        self.memory.setdefault(region, {}).update(zip(offsets, parts, strict=True))
        for each in region.aliases if not all(map(is_public, parts if region.aliases else ())) else ():
            self.memory.setdefault(each, {}).update(dict.fromkeys(region.extent, SECRET))

    def run(self, block: Block) -> tuple[Value, Value]:
        """Returns the condition and the target of its exit, neither of which is secret."""
        values: list[Value] = []
        steps, keep = block.steps, values.append
        for step in steps:
            op, bits, places, number, name, _ = step
            if op is Op.CONSTANT:
                keep(number)
                continue
            operands = [values[each] for each in places]
            if op not in PURE:
                try:
                    keep(self.register(name) if op is Op.GET else self._effect(step, operands, steps))
                except NotProvedError as failure:
                    raise self.world.code.failure(step.address, failure.detail, failure.status) from None
            elif op in _SPREADS_SECRETS and (operands[0] is SECRET or operands[-1] is SECRET):
                keep(SECRET)
            else:
                keep(self._pure(op, bits, number, operands, [steps[each].bits for each in places]))
        self.registers.update(dict.fromkeys(block.forgotten, SECRET))
        condition = self.resolved(values[block.condition])
        target = self.resolved(values[block.target]) if condition != 0 else 0
        if not is_public(condition) or not is_public(target):
            raise self.world.code.failure(block.last, "a branch depends on a secret", Status.REFUTED)
        if not isinstance(condition, int) and isinstance(target, int) and block.exit is Exit.JUMP:
            stops = self.world.code.only_stops
            condition = 0 if stops(target) else 1 if stops(block.following) else condition
        return condition, target

    def _pure(self, op: Op, bits: int, number: int, operands: list[Value], widths: list[int]) -> Value:
        a, b = operands[0], operands[-1]
        if type(b) is int and op is not Op.SELECT:
            if type(a) is int:
                return compute(op, bits, number, *operands)  # type: ignore[arg-type]
            if type(a) is Pointer and op is Op.ADD:
                return Pointer(a.terms, signed((a.offset + b) % (1 << bits), bits), a.spread)
        elif a is SECRET and b is SECRET:
            return SECRET
        if (result := moved(op, bits, number, operands, widths)) is not None:
            return result
        return computed(op, bits, number, [*map(self.resolved, operands)], widths, self.residue)

    def _effect(self, step: Step, operands: list[Value], steps: Sequence[Step]) -> Value:
        size = step.bits // 8
        match step.op, operands:
            case Op.SET, [value]:
                self.registers[step.name] = value
            case Op.LOAD, [address, guard] if (guard := self._public(guard, "whether it loads")) != 0:
                value = from_bytes(self._load(self._public(address, "an address"), size, step.name == FLASH))
                return value if guard == 1 else join(self.resolved(value), 0, step.bits)
            case Op.STORE, [address, value, guard] if (guard := self._public(guard, "whether it stores")) != 0:
                address = self._public(address, "an address")
                if guard != 1:
                    value = join(self.resolved(value), self.resolved(from_bytes(self._load(address, size))), step.bits)
                self._store(address, bytes_of(value, size))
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
