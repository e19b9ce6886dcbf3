"""The input of options.py. Its first byte picks a curve. In each line after it, a byte picks the key of the rest."""

from collections.abc import Iterator

_CURVES = (
    "field: {prime: 1019}\ncurve: {model: weierstrass, a: 1, b: 5}",
    "field: {prime: 1021}\ncurve: {model: weierstrass, a: 0, b: 2}",
    "field: {prime: 1021}\ncurve: {model: montgomery, a: 182, b: 1}",
    "extends: toy-ted-glv2",
    "extends: toy-w-glv4",
    "extends: toy-binary-gls2",
    "extends: toy-g2-gls2",
)
_LEAN = "insecure=true", "base_table=0", "wide_table=2 KB"
_VALUES = {
    "ecdsa.hash": ("SHA2-384",),
    "ecdsa.low_s": ("true",),
    "encodings": ("[zcash, arkworks, gnark, evm]", "[rfc8032]", "[pasta]"),
    "oid": ("2.999.3", "1.3.101.112"),
    "features": ("[eddsa, ristretto]", "[hash_to_curve, ecdsa]"),
    "hash_to_curve": ("{map: sswu, isogeny: none, z: auto}",),
    "hash_to_curve.hash": ("shake128",),
    "hash_to_curve.k": ("224",),
    "hash_to_curve.map": ("svdw", "elligator2"),
    "hash_to_curve.z": ("-1", "2"),
    "hash_to_curve.cofactor": ("2^3 * 3",),
    "hash_to_curve.isogeny": ("{a: 16, b: 320, x: x/4, y: y/8}", "{a: 182, b: 1, x: 1/x, y: -y/x^2}"),
}
_KEYS, _FIRST = [*_VALUES], ord("A")


def spec_and_settings(data: bytes) -> tuple[str, list[str]]:
    lines = filter(None, data[1:].split(b"\n"))
    chosen = (f"{_KEYS[(each[0] - _FIRST) % len(_KEYS)]}={each[1:].decode(errors='replace')}" for each in lines)
    return _CURVES[int.from_bytes(data[:1]) % len(_CURVES)], [*_LEAN, *chosen]


def seeds() -> Iterator[bytes]:
    """Each value, on two of the curves that take most of them, and on one of the others in turn."""
    lines = [chr(_FIRST + index) + each for index, values in enumerate(_VALUES.values()) for each in values]
    for turn, line in enumerate(lines):
        yield from (bytes([curve]) + line.encode() for curve in sorted({0, 2, turn % len(_CURVES)}))
