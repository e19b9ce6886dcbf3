"""What a block of steps does to a path."""

from collections.abc import Sequence
from functools import partial

from curvesmith_verify.linked.blocks import Block
from curvesmith_verify.linked.functions.diagrams import Bit, Word, constant, value_of
from curvesmith_verify.linked.functions.path import (
    ONLY_INT,
    STACK_GUARD,
    Byte,
    Path,
    UndecidedError,
    Value,
    bytes_of,
    from_bytes,
    packed,
    unknown,
)
from curvesmith_verify.linked.operations import PURE, Op, Step, compute, signed
from curvesmith_verify.linked.timing import arithmetic
from curvesmith_verify.linked.timing import values as timing
from curvesmith_verify.linked.timing.values import PUBLIC, Piece, Pointer, Region
from curvesmith_verify.smt.verdict import NotProvedError

_MOST_BYTES = 1 << 20  # of one access
_MOST_OPEN_BITS = 8  # of an offset, each value of which gets a path
# Looking up a member of an enumeration takes longer than most steps.
_ADD, _CONSTANT, _GET, _SET = Op.ADD, Op.CONSTANT, Op.GET, Op.SET


class Stepper:
    def __init__(self) -> None:
        self.moduli: dict[Region, int] = {}  # the most that was asked of each address

    def run(self, path: Path, block: Block) -> list[Value]:
        """Returns the value of each step. If a bit must be decided first, the path is left as it was."""
        values: list[Value] = []
        overwritten: list[tuple[Value, list[Byte | None]]] = []
        steps, changed, keep, value_at = block.steps, path.changed, values.append, values.__getitem__
        try:
            for step in steps:
                op, bits, places, number, name, _ = step
                if op is _CONSTANT:
                    keep(number)
                elif op is _GET:
                    keep(path.register(name))
                elif op is _SET:  # The registers are set after all else, so they need no undoing.
                    path.registers[name] = values[places[0]]
                    keep(0)
                elif op not in PURE:
                    keep(self._effect(path, step, [*map(value_at, places)], steps, overwritten))
                elif ONLY_INT.issuperset(map(type, operands := [*map(value_at, places)])):
                    keep(compute(op, bits, number, *operands))  # type: ignore[arg-type]
                elif (
                    op is _ADD and type(a := operands[0]) is Pointer and type(b := operands[1]) is int and not a.spread
                ):
                    keep(Pointer(a.terms, signed((a.offset + b) % (1 << bits), bits)))
                else:
                    keep(self._pure(path, step, operands, [steps[each].bits for each in places]))
        except UndecidedError:
            for address, parts in reversed(overwritten):
                path.write(address, parts)
            path.changed = changed
            raise
        except NotProvedError as failure:
            raise path.code.failure(step.address or block.last, failure.detail, failure.status) from None
        if block.forgotten:
            path.registers = {x: y for x, y in path.registers.items() if x not in block.forgotten}
        return values

    def _effect(
        self,
        path: Path,
        step: Step,
        operands: list[Value],
        steps: Sequence[Step],
        overwritten: list[tuple[Value, list[Byte | None]]],
    ) -> Value:
        def store(address: Value, parts: Sequence[Byte]) -> None:
            if parts and isinstance(address, Pointer):
                region, offsets = path.place(address, len(parts))
                overwritten.append((address, path.contents(region).read(offsets)))
            path.write(address, parts)

        match step.op, operands:
            case Op.LOAD, [address, guard] if path.number(guard, 1):
                return from_bytes(path.read(address, step.bits // 8))
            case Op.STORE, [address, value, guard] if path.number(guard, 1):
                store(address, bytes_of(value, step.bits // 8))
            case Op.COPY | Op.FILL, [to, source, count]:
                if (size := _offset(path, count, steps[step.operands[2]].bits)) is None or size > _MOST_BYTES:
                    raise unknown("the length is not known")
                store(to, path.read(source, size) if step.op is Op.COPY else [*bytes_of(source, 1)] * size)
            case Op.ALIGNED, [address] if not self.is_aligned(address, step.bits // 8):
                raise unknown("its address may not be aligned as it needs")
            case Op.ENVIRONMENT, _ if step.name == STACK_GUARD:
                return path.bits.named(STACK_GUARD, step.bits)
            case Op.UNDEFINED | Op.ENVIRONMENT, _:
                return path.anything(step.bits)
        return 0

    def is_aligned(self, address: Value, size: int) -> bool:
        low = arithmetic.low_bits(address, size, self._low) if isinstance(address, Pointer) else address
        return isinstance(low, int) and low % size == 0

    def _pure(self, path: Path, step: Step, operands: list[Value], widths: list[int]) -> Value:
        op, bits, number = step.op, step.bits, step.number
        if op is Op.SELECT:
            [flag] = path.word(operands[0], 1)
            is_small = path.is_digit(flag) and not any(map(has_address, operands))
            if not is_small or flag in (0, 1) or path.known(flag) is not None:
                return operands[1] if path.decide(flag) else operands[2]
        if op in (Op.EXTRACT, Op.CONCAT) and (bits | number | widths[0]) % 8 == 0:
            parts = [byte for x, width in zip(operands, widths, strict=True) for byte in bytes_of(x, width // 8)]
            return from_bytes(parts if op is Op.CONCAT else parts[number // 8 : (number + bits) // 8])
        if any(map(has_address, operands)):
            return self._of_addresses(path, step, operands, widths)
        return packed(_of_bits(path, step, [*map(path.word, operands, widths)]))

    def _of_addresses(self, path: Path, step: Step, operands: list[Value], widths: list[int]) -> Value:
        def seen(value: Value, bits: int) -> timing.Value:
            if isinstance(value, list) and has_address(value):
                return tuple(PUBLIC if isinstance(each, tuple) else each for each in value)
            if isinstance(value, list | tuple):
                offset = _offset(path, value, bits) if step.op in (Op.ADD, Op.SUB) else None
                return PUBLIC if offset is None else offset
            return value

        result = arithmetic.computed(step.op, step.bits, step.number, [*map(seen, operands, widths)], widths, self._low)
        parts = result if isinstance(result, tuple) else (result,)
        wholes = [each.whole if isinstance(each, Piece) else each for each in parts]
        if all(isinstance(each, int) or (isinstance(each, Pointer) and not each.spread) for each in wholes):
            return [*result] if isinstance(result, tuple) else result  # type: ignore[list-item, return-value]
        exact = [each for each in operands if isinstance(each, int) or (isinstance(each, Pointer) and not each.spread)]
        if step.op in (Op.BELOW, Op.EQUAL) and (order := _beside_constants(path, *operands)) is not None:
            return (order,) if step.op is Op.BELOW else 0
        if len(exact) == len(operands):
            # A compiler may ask twice whether two objects overlap, and rely on one answer.
            return path.bits.named((step.op, step.number, *widths, *exact), step.bits)
        if step.op in (Op.AND, Op.OR, Op.XOR, Op.EXTRACT) and not any(isinstance(x, Pointer) for x in operands):
            # A byte may be loaded into a register whose rest is left of an address.
            return packed(_of_bits(path, step, [*map(path.word, operands, widths)]))
        return path.anything(step.bits)

    def _low(self, region: Region, modulus: int) -> int | None:
        self.moduli[region] = max(modulus, self.moduli.get(region, 1))
        return region.residue % modulus if modulus <= region.alignment else None


def _beside_constants(path: Path, a: Value, b: Value) -> Bit | None:
    """Whether a < b, for a place in the stack and one in read-only memory. The stack lies on one side of all that."""
    pointer, address = (a, b) if isinstance(a, Pointer) else (b, a)
    if not isinstance(pointer, Pointer) or not isinstance(address, int) or pointer.spread or not pointer.region:
        return None
    segment = path.code.program.segment_at(address - 1, 2)
    if not segment or segment.is_writable or pointer.offset >= 0 or pointer.offset not in pointer.region.extent:
        return None
    [is_lower] = path.bits.named(("the stack is below", segment.start), 1)
    return is_lower if pointer is a else path.bits.negation(is_lower)


def has_address(value: Value) -> bool:
    return isinstance(value, Pointer | Piece) or (isinstance(value, list) and Piece in map(type, value))


def _offset(path: Path, value: Value, bits: int) -> int | None:
    """None if it can have many values."""
    word = path.settled(path.word(value, bits))
    return path.number(word, bits) if sum(each not in (0, 1) for each in word) <= _MOST_OPEN_BITS else None


def _of_bits(path: Path, step: Step, words: list[Word]) -> Word:
    diagrams, bits, a, b = path.bits, step.bits, words[0], words[-1]
    match step.op:
        case Op.AND | Op.OR | Op.XOR:
            join = {Op.AND: diagrams.both, Op.OR: diagrams.either, Op.XOR: diagrams.differ}[step.op]
            return tuple(map(join, _decided_mask(path, a, b), _decided_mask(path, b, a)))
        case Op.ADD:
            return diagrams.added(a, b)
        case Op.SUB:
            return diagrams.added(a, tuple(map(diagrams.negation, b)), 1)
        case Op.EQUAL:
            return (diagrams.are_equal(a, b),)
        case Op.BELOW:
            return (diagrams.is_below(a, b),)
        case Op.SELECT:
            return tuple(diagrams.choose(a[0], x, y) for x, y in zip(words[1], b, strict=True))
        case Op.EXTRACT:
            return a[step.number : step.number + bits]
        case Op.CONCAT:
            return a + b
        case Op.SIGN_EXTEND:
            return a + a[-1:] * (bits - len(a))
        case Op.LEADING_ZEROS:
            zeros = constant(bits, bits)
            for i, bit in enumerate(a):
                zeros = tuple(map(partial(diagrams.choose, bit), constant(bits - 1 - i, bits), zeros))
            return zeros
        case Op.SHL | Op.SHR | Op.SAR if (count := _offset(path, b, len(b))) is not None:
            filling = (a[-1] if step.op is Op.SAR else 0,) * min(count, bits)
            return (filling + a)[:bits] if step.op is Op.SHL else (a + filling)[-bits:]
        case Op.DIVIDE if (dividend := value_of(a)) is not None and (divisor := _offset(path, b, bits)) is not None:
            return constant(compute(step.op, bits, 0, dividend, divisor), bits)
        case Op.MUL if isinstance(packed(a), int) or isinstance(packed(b), int):
            factor, other = (a, b) if isinstance(packed(a), int) else (b, a)
            total: Word = (0,) * bits
            for shift in (i for i, bit in enumerate(factor) if bit):
                total = diagrams.added(total, ((0,) * shift + other)[:bits])
            return total
    return path.anything(bits)


def _decided_mask(path: Path, word: Word, other: Word) -> Word:
    """A mask splits the path as a branch would, and so does the outcome of a test that changes an integer."""
    if len(word) < 8 or word[0] in (0, 1) or path.is_digit(word[0]):
        return word
    is_test = not any(word[1:]) and other[1] < 0 and path.bits.variables(word[0]) in (None, {*other} - {0})
    if not is_test and {*word[:8]} != {word[0]}:
        return word
    answer = int(path.decide(word[0]))
    return tuple(answer if each == word[0] else each for each in word)
