"""The pure operations, on values that are not all known."""

from collections.abc import Callable, Sequence
from typing import TypeGuard

from curvesmith_verify.linked.operations import Op, compute, signed
from curvesmith_verify.linked.timing.values import (
    PUBLIC,
    SECRET,
    Piece,
    Pointer,
    Region,
    Terms,
    Value,
    bounds,
    bytes_of,
    from_bytes,
    is_exact,
    is_public,
    join,
    span,
    whole_of,
)

Residue = Callable[[Region, int], int | None]
"""Gives a region's address modulo a power of two, if that is known."""

_MOST_ALIGNMENT = 64
_BITWISE = (Op.AND, Op.OR, Op.XOR)


def moved(op: Op, bits: int, number: int, values: Sequence[Value], widths: Sequence[int]) -> Value | None:
    """None unless the operation only moves whole bytes."""
    if op is Op.SELECT and isinstance(values[0], int):
        return values[1] if values[0] else values[2]
    if (bits | number | widths[0]) % 8:
        return None
    if op is Op.EXTRACT:
        return from_bytes(bytes_of(values[0], widths[0] // 8)[number // 8 : (number + bits) // 8])
    if op is Op.CONCAT:
        return from_bytes([*bytes_of(values[0], number // 8), *bytes_of(values[1], widths[1] // 8)])
    if op in (Op.SHL, Op.SHR) and isinstance(values[1], int) and values[1] % 8 == 0:
        size, parts, zeros = bits // 8, bytes_of(values[0], bits // 8), bytes(min(values[1], bits) // 8)
        return from_bytes([*zeros, *parts][:size] if op is Op.SHL else [*parts, *zeros][-size:])
    return None


def computed(op: Op, bits: int, number: int, values: Sequence[Value], widths: Sequence[int], residue: Residue) -> Value:
    """No operand has an `Initial` in it."""
    if all(isinstance(each, int) for each in values):
        return compute(op, bits, number, *values)  # type: ignore[arg-type]
    if (result := moved(op, bits, number, values, widths)) is not None:
        return result
    a, b = values[0], values[-1]
    if op is Op.SELECT:
        return join(values[1], b, bits) if is_public(a) or (values[1] == b and is_exact(b)) else SECRET
    if op is Op.AND and 0 in values:
        return 0
    if op is Op.AND and isinstance(a, tuple) and isinstance(b, int) and 0 < b < 256:
        return from_bytes([computed(op, 8, 0, (a[0], b), (8, 8), residue), *bytes(len(a) - 1)])  # type: ignore[list-item]
    if (result := _of_pointers(op, widths[0], a, b, residue)) is not None:
        return result
    if all(map(is_public, values)):
        return _of_ranges(op, bits, number, bounds(a, widths[0]), bounds(b, widths[-1]))
    if op is Op.EXTRACT and isinstance(a, tuple):
        first, part = number // 8, a[number // 8 : (number + bits + 7) // 8]
        if len(part) < len(a):
            return computed(op, bits, number - 8 * first, [from_bytes(part)], [8 * len(part)], residue)
    if op in _BITWISE and tuple in (type(a), type(b)):
        pairs = zip(bytes_of(a, bits // 8), bytes_of(b, bits // 8), strict=True)
        return from_bytes([computed(op, 8, 0, each, (8, 8), residue) for each in pairs])  # type: ignore[misc]
    return SECRET


def _of_ranges(op: Op, bits: int, number: int, a: tuple[int, int], b: tuple[int, int]) -> Value:
    is_fixed = b[0] == b[1]
    match op:
        case Op.ADD:
            return span(a[0] + b[0], a[1] + b[1], bits)
        case Op.SUB:
            return span(a[0] - b[1], a[1] - b[0], bits)
        case Op.MUL:
            return span(a[0] * b[0], a[1] * b[1], bits)
        case Op.AND:
            return span(0, min(a[1], b[1]), bits)
        case Op.OR | Op.XOR:
            return span(0, min(a[1] + b[1], (1 << max(a[1], b[1]).bit_length()) - 1), bits)
        case Op.SHL if is_fixed and b[0] < bits:
            return span(a[0] << b[0], a[1] << b[0], bits)
        case Op.SHR:
            return span(a[0] >> min(b[1], bits), a[1] >> min(b[0], bits), bits)
        case Op.EXTRACT:
            return span(a[0] >> number, a[1] >> number, bits)
        case Op.CONCAT:
            return span(a[0] + (b[0] << number), a[1] + (b[1] << number), bits)
        case Op.SIGN_EXTEND if a[1] >> number - 1 == 0:
            return span(*a, bits)
        case Op.EQUAL | Op.BELOW if a[1] < b[0] or b[1] < a[0]:
            return int(op is Op.BELOW and a[1] < b[0])
    return PUBLIC


def _of_pointers(op: Op, bits: int, a: Value, b: Value, residue: Residue) -> Value | None:
    """None if no more is known than that the result is public."""
    if isinstance(a, Piece) and isinstance(a.whole, Pointer) and isinstance(b, int) and op in (Op.ADD, Op.SUB):
        offset = a.whole.offset + (b if op is Op.ADD else -b) * 256**a.index
        return Piece(Pointer(a.whole.terms, signed(offset % 256**a.size, 8 * a.size), a.whole.spread), a.index, a.size)
    x, y = _low_part_of(a), _low_part_of(b)
    if not (x or y) or not (is_public(a) and is_public(b)):
        return None
    if op in (Op.ADD, Op.SUB):
        total = _sum([(x or _offset(a, bits), 1), (y or _offset(b, bits), 1 if op is Op.ADD else -1)])
        if not total.terms or total.spread >> bits - 1:
            return PUBLIC if total.terms else span(total.offset, total.offset + total.spread, bits)
        return _like(a if x else b, total, bits)
    pointer, other = (x, b) if x else (y, a)
    if not pointer or pointer.spread:
        return None
    if isinstance(a, Pointer) and isinstance(b, int) and (op is Op.MUL or (op is Op.SHL and b < bits)):
        return _like(a, _sum([(a, signed(b, bits) if op is Op.MUL else 1 << b)]), bits) if b or op is Op.SHL else 0
    if op is Op.XOR and isinstance(a, Pointer) and b == (1 << bits) - 1:
        return _like(a, _sum([(a, -1), (Pointer((), -1), 1)]), bits)
    if op in (Op.EQUAL, Op.BELOW):
        return _compared(op, a, b, bits)
    if isinstance(other, int) and (op in (Op.AND, Op.OR) or (op, other) == (Op.XOR, 1)):
        clears = op is Op.AND and signed(other, bits) < 0
        modulus = 1 << (~signed(other, bits) if clears else other).bit_length()
        if modulus > _MOST_ALIGNMENT or (low := low_bits(pointer, modulus, residue)) is None:
            return None
        if op is Op.AND and not clears:
            return low & other
        change = compute(op, bits, 0, low, other) - low
        return _like(a if x else b, Pointer(pointer.terms, pointer.offset + change), bits)
    return None


def is_near(value: Value, bits: int) -> TypeGuard[Pointer]:
    """Whether it is a known and small offset from one object."""
    return isinstance(value, Pointer) and bool(value.region) and not value.spread and abs(value.offset) >> bits - 2 == 0


def _compared(op: Op, a: Value, b: Value, bits: int) -> int | None:
    """No object is at 0, or wraps around the end of memory."""
    near = [each for each in (a, b) if is_near(each, bits)]
    if len(near) == 2 and near[0].terms == near[1].terms:
        return int(near[0].offset == near[1].offset if op is Op.EQUAL else near[0].offset < near[1].offset)
    return 0 if op is Op.EQUAL and near and 0 in (a, b) else None


def low_bits(pointer: Pointer, modulus: int, residue: Residue) -> int | None:
    total = pointer.offset
    for region, times in pointer.terms:
        if (low := residue(region, modulus)) is None:
            return None
        total += times * low
    return total % modulus


def _low_part_of(value: Value) -> Pointer | None:
    whole = whole_of(value) if isinstance(value, tuple) else whole_of([value]) if isinstance(value, Piece) else value
    return whole if isinstance(whole, Pointer) else None


def _like(model: Value, pointer: Pointer, bits: int) -> Value:
    """As many of its low bytes as the model has."""
    first = model[0] if isinstance(model, tuple) else model
    size = first.size if isinstance(first, Piece) else bits // 8
    pointer = Pointer(pointer.terms, signed(pointer.offset % 256**size, 8 * size), pointer.spread)
    return pointer if 8 * size == bits else from_bytes(bytes_of(pointer, size)[: bits // 8])


def _offset(value: Value, bits: int) -> Pointer:
    low, high = bounds(value, bits)
    return Pointer((), low, high - low)


def _sum(parts: Sequence[tuple[Pointer, int]]) -> Pointer:
    offset = sum(times * (x.offset + x.spread * (times < 0)) for x, times in parts)
    return Pointer(_combined(parts), offset, sum(abs(times) * x.spread for x, times in parts))


def _combined(parts: Sequence[tuple[Pointer, int]]) -> Terms:
    total: dict[Region, int] = {}
    for pointer, times in parts:
        for region, each in pointer.terms:
            total[region] = total.get(region, 0) + times * each
    return tuple(sorted((each for each in total.items() if each[1]), key=lambda each: each[0].number))


def rebased(pointer: Pointer, bases: dict[Region, Pointer], bits: int) -> Value:
    """With each region's address as another pointer."""
    total = _sum([(Pointer((), pointer.offset, pointer.spread), 1), *((bases[x], y) for x, y in pointer.terms)])
    return total if total.terms else span(total.offset, total.offset + total.spread, bits)
