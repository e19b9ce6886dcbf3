"""Where other libraries put a point's coordinates and flags, and which curves each of them can hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from curvesmith.derive.curve import Curve
from curvesmith.derive.shapes import TwistedEdwards, Weierstrass
from curvesmith.ir.sizes import bytes_for


class UnfitError(ValueError):
    """Its message follows the encoding's name."""


@dataclass(frozen=True)
class Form:
    """The coefficients lie in a row, and the flags in the top bits of the most significant byte."""

    coordinates: int  # 1 if only the one that negation keeps is there
    width: int  # of a coefficient, in bytes
    is_little_endian: bool = False
    is_descending: bool = False  # whether a coordinate's highest degree is first
    mask: int = 0  # of the flags
    signs: tuple[int, int] = (0, 0)  # the flags, for each sign of the coordinate that negation changes
    identity: int = 0  # its flags, where it has no coordinates
    by_parity: bool = False  # Otherwise the sign is 1 for the larger of an element and its negative.
    extra_bytes: int = 0  # at the end, for flags that do not fit


def forms_of(name: str, curve: Curve) -> list[Form]:
    """The one that is written by default is first."""
    return _ENCODINGS[name](curve)


def _require(holds: bool, need: str) -> None:
    if not holds:
        raise UnfitError(f"needs {need}")


def _is_edwards(curve: Curve, may_be_edwards: bool) -> bool:
    is_edwards = may_be_edwards and isinstance(curve.shape, TwistedEdwards)
    _require(
        is_edwards or isinstance(curve.shape, Weierstrass),
        f"a short weierstrass{' or twisted-edwards' * may_be_edwards} spec",
    )
    return is_edwards


def _little_endian(curve: Curve, coordinates: int, flags: int, by_parity: bool = False) -> Form:
    """The top flag is the sign, and the next is the identity's."""
    bits = curve.field.coefficient_bits
    form = Form(
        coordinates, bytes_for(bits), True, by_parity=by_parity, extra_bytes=bytes_for(bits + flags) - bytes_for(bits)
    )
    return replace(form, mask=0xFF00 >> flags & 0xFF, signs=(0, 0x80 * (flags > 0)), identity=0x40 * (flags > 1))


def _with_three_flags(width: int) -> list[Form]:
    whole = Form(2, width, is_descending=True, mask=0xE0, identity=0x40)
    return [replace(whole, coordinates=1, signs=(0x80, 0xA0), identity=0xC0), whole]


def _rfc8032(curve: Curve) -> list[Form]:
    _require(
        isinstance(curve.shape, TwistedEdwards) and curve.field.degree == 1, "a twisted-edwards spec over a prime field"
    )
    return [_little_endian(curve, 1, 1, by_parity=True)]


def _zcash(curve: Curve) -> list[Form]:
    _is_edwards(curve, False)
    spare = -curve.field.coefficient_bits % 8
    _require(spare >= 3, f"three spare bits in the top byte of a coordinate, and this field leaves {spare}")
    return _with_three_flags(bytes_for(curve.field.coefficient_bits))


def _arkworks(curve: Curve) -> list[Form]:
    flags = (1, 0) if _is_edwards(curve, True) else (2, 2)
    return [_little_endian(curve, count, each) for count, each in enumerate(flags, 1)]


def _gnark(curve: Curve) -> list[Form]:
    """It counts in words of 64 bits, and has as many flags as fit."""
    spare = -curve.field.coefficient_bits % 64
    width = (curve.field.coefficient_bits + spare) // 8
    if _is_edwards(curve, True):
        _require(
            spare > 0 and curve.field.degree == 1, "a prime field with a spare bit in its top word, on an Edwards curve"
        )
        return [Form(1, width, True, mask=0x80, signs=(0, 0x80))]
    whole = Form(2, width, is_descending=True)
    compressed = replace(whole, coordinates=1, mask=0xC0, signs=(0x80, 0xC0), identity=0x40)
    return _with_three_flags(width) if spare > 2 else [compressed, whole] if spare == 2 else [whole]


def _pasta(curve: Curve) -> list[Form]:
    _is_edwards(curve, False)
    _require(
        curve.field.degree == 1 and curve.field.coefficient_bits % 8 > 0,
        "a prime field with a spare bit in its top byte",
    )
    y = curve.shape.lift(x := curve.field(0))
    is_taken = y is not None and curve.shape.group.multiply(curve.order, (x, y)) is None
    _require(not is_taken, "zeros for the identity, and here a point of the subgroup has x = 0")
    return [_little_endian(curve, 1, 1, by_parity=True)]


def _evm(curve: Curve) -> list[Form]:
    _is_edwards(curve, False)
    bits = curve.field.coefficient_bits
    _require(bits <= 512 and curve.field.degree <= 2, "a prime of up to 512 bits, and an extension of degree 2 at most")
    return [Form(2, 32, is_descending=True) if bits <= 256 else Form(2, 64)]


_ENCODINGS: dict[str, Callable[[Curve], list[Form]]] = {
    "rfc8032": _rfc8032,
    "zcash": _zcash,
    "arkworks": _arkworks,
    "gnark": _gnark,
    "pasta": _pasta,
    "evm": _evm,
}
