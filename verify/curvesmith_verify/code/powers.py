"""Proves the addition chains of inversion and square roots, by running their C on exponents."""

from typing import Any

from curvesmith.ir import bits
from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.word import from_words
from curvesmith_verify.code.c_memory import Address, Memory
from curvesmith_verify.code.c_reader import Builtin, Reader
from curvesmith_verify.code.c_unit import parse_unit
from curvesmith_verify.code.c_values import BYTE, PointerTo, is_made_of, slots_of
from curvesmith_verify.code.terms import BITS, Terms
from curvesmith_verify.smt.verdict import require


def prove_power(text: str, name: str, exponent: int, prefix: str, field: FieldMeaning, word_bits: int) -> None:
    """That `name(r, a)` leaves a^exponent in r, also if they are one object. Each word holds the exponent."""

    def power(address: Address) -> int:
        assert address.target
        (only,) = {address.memory.read(address.slot + i) for i in range(slots_of(address.target))}
        return int(only)

    def set_power(address: Address, value: int) -> None:
        assert address.target
        for i in range(slots_of(address.target)):
            address.memory.write(address.slot + i, value)

    def apply_matrix(x: list[Any]) -> None:
        result, rows, source = x
        set_power(result, power(source) << _squarings_of(rows, slots_of(source.target), field.polynomial))

    builtins: dict[str, Builtin] = {f"{prefix}base_apply_matrix": apply_matrix, "rom_read": _read_flash}
    builtins[f"{prefix}base_square_six"] = lambda x: set_power(x[0], power(x[1]) << 6)
    for stem in ("base", "fe")[: 1 if len(field.modulus) > 2 else 2]:
        builtins[f"{prefix}{stem}_mul"] = lambda x: set_power(x[0], power(x[1]) + power(x[2]))
        builtins[f"{prefix}{stem}_square"] = lambda x: set_power(x[0], 2 * power(x[1]))
    reader = Reader(parse_unit(text), Terms(word_bits), builtins)
    kind, _ = reader.parameter_types(name)
    assert isinstance(kind, PointerTo) and kind.target
    result, operand = (Address(Memory(slots_of(kind.target)), 0, kind.target) for _ in range(2))
    for output in (result, operand):
        set_power(operand, 1)
        reader.call(name, [output, operand])
        require(power(output) == exponent, f"it gives the power {power(output):#x}")


def _read_flash(x: list[Any]) -> None:
    """The runtime's copy from program memory, which is trusted as memcpy is."""
    target, source, size = x
    is_whole = source.target is target.target and is_made_of(source.target, BYTE)
    require(is_whole and size.value == slots_of(source.target), "it reads something other than one row of bytes")
    for i in range(size.value):
        target.memory.write(target.slot + i, source.memory.read(source.slot + i))


def _squarings_of(rows: Address, words: int, polynomial: int) -> int:
    """The k for which row i is (z^i)^(2^k)."""

    def row(i: int) -> int:
        start = rows.slot + i * words
        return bits.remainder(from_words([rows.memory.read(start + j).value for j in range(words)], BITS), polynomial)

    def times(a: int, b: int) -> int:
        return bits.remainder(bits.carryless_product(a, b), polynomial)

    image, count, expected = 0b10, 0, 1
    while image != row(1):
        image, count = times(image, image), count + 1
        require(count < polynomial.bit_length(), "a matrix is no repeated squaring")
    for i in range(BITS * -(-(polynomial.bit_length() - 1) // BITS)):
        require(row(i) == expected, f"row {i} of the matrix for {count} squarings is wrong")
        expected = times(expected, image)
    return count
