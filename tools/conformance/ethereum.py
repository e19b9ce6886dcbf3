"""The operations of EIP-196, EIP-197 and EIP-2537, as a precompile would make them from the library."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from conformance.cases import Case, Kind, Values
from conformance.library import Build, Library, Object

Operation = Callable[[Library, bytes], Object | None]

_SCALAR_BYTES, _PADDING, _PADDED_BYTES = 32, 16, 64
_OUTSIDE = "not_in_correct_subgroup"  # in a case's name


def _add(library: Library, data: bytes) -> Object | None:
    """Here and in a product, input of a wrong length reaches the decoder, which has to refuse it."""
    size = library.sizes["evm"]
    p, q = library.decode(data[:size], "evm"), library.decode(data[size:], "evm")
    return None if p is None or q is None else library.computed("point_add", p, q)


def _multiply(library: Library, data: bytes) -> Object | None:
    p = library.decode(data[:-_SCALAR_BYTES], "evm")
    return None if p is None else library.computed("mul", p, data[-_SCALAR_BYTES:])


def _map(library: Library, data: bytes) -> Object | None:
    coefficients = [data[start : start + _PADDED_BYTES] for start in range(0, len(data), _PADDED_BYTES)]
    if 2 * len(data) != library.sizes["evm"] or any(any(each[:_PADDING]) for each in coefficients):
        return None
    u = library.attempted("fe_decode", b"".join(each[_PADDING:] for each in coefficients))
    return None if u is None else library.computed("map_to_point", u)


def pairing_check(library: Library, data: bytes) -> bytes | None:
    """EIP-197's answer. EIP-2537 gives the same, but refuses empty input."""
    first, size = library.sizes["evm"], library.sizes["evm"] + library.g2.sizes["evm"]
    pairs = [data[start : start + size] for start in range(0, len(data), size)]
    p = [point for each in pairs if (point := library.decode(each[:first], "evm")) is not None]
    q = [point for each in pairs if (point := library.g2.decode(each[first:], "evm")) is not None]
    if not len(p) == len(q) == len(pairs):
        return None
    holds = library.accepts("pairing_verify", library.array_of(p), library.g2.array_of(q), len(pairs))
    return holds.to_bytes(_SCALAR_BYTES)


def _checks(library: Library, case: Values) -> bool:
    return pairing_check(library, bytes.fromhex(case["Input"])) == bytes.fromhex(case["Expected"])


def _refuses_pairs(library: Library, case: Values) -> bool:
    """Empty input is the caller's to refuse. The library gives the empty product, which is 1."""
    answer = pairing_check(library, bytes.fromhex(case["Input"]))
    return answer is None if case["Input"] else answer == (1).to_bytes(_SCALAR_BYTES)


def _gives(operation: Operation, length: int | None, library: Library, case: Values) -> bool:
    """EIP-196 cuts its input to a length, or fills it with zeros."""
    result = operation(library, bytes.fromhex(case["Input"])[:length].ljust(length or 0, b"\0"))
    return result is not None and library.encode(result, "evm") == bytes.fromhex(case["Expected"])


def _refuses(operation: Operation, library: Library, case: Values) -> bool:
    return operation(library, bytes.fromhex(case["Input"])) is None


_EIP_196 = {
    "eip196-bn256Add": Kind("EIP-196 additions", partial(_gives, _add, 128)),
    "eip196-bn256ScalarMul": Kind("EIP-196 products", partial(_gives, _multiply, 96)),
}
_PAIRINGS = {
    "eip197-bn256Pairing": (Build("BN254"), Kind("EIP-197 pairing checks", _checks)),
    "eip2537-pairing_check": (Build("BLS12-381"), Kind("EIP-2537 pairing checks", _checks)),
    "eip2537-fail-pairing_check": (Build("BLS12-381"), Kind("invalid EIP-2537 pairing checks", _refuses_pairs)),
}
_EIP_2537 = {"add": ("additions", _add), "mul": ("products", _multiply), "map": ("maps", _map)}
_OUTSIDE_SUBGROUP = Kind("additions outside the subgroup refused", partial(_refuses, _add), is_exception=True)


def _subject(stem: str) -> tuple[Build, Kind]:
    if stem in _PAIRINGS:
        return _PAIRINGS[stem]
    if stem in _EIP_196:
        return Build("BN254-G1"), _EIP_196[stem]
    if not (name := re.fullmatch(r"eip2537-(fail-)?(add|mul|map)(?:_fp2?_to)?_(G[12])", stem)):
        raise ValueError("its name tells no operation and group")
    build, (plural, operation) = Build(f"BLS12-381-{name[3]}"), _EIP_2537[name[2]]
    if name[1]:
        return build, Kind(f"invalid EIP-2537 {plural}", partial(_refuses, operation))
    return build, Kind(f"EIP-2537 {plural}", partial(_gives, operation, None))


def read(path: Path) -> Iterator[Case]:
    """EIP-2537 adds any points of the curve, but a library's point is always in the subgroup."""
    build, kind = _subject(path.stem)
    for case in json.loads(path.read_bytes()):
        is_outside = path.stem.startswith("eip2537-add") and _OUTSIDE in case["Name"]
        yield Case(case["Name"], build, _OUTSIDE_SUBGROUP if is_outside else kind, case)
