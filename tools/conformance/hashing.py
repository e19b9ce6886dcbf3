"""The CFRG's files for RFC 9380: whole suites, and expanders alone."""

import json
from functools import partial, reduce
from pathlib import Path

from conformance.cases import Case, Kind, Values
from conformance.library import Build, Library

_SPEC_NAMES = {"curve25519": "Curve25519", "curve448": "Curve448", "edwards25519": "Ed25519", "edwards448": "Ed448"}
_EXPANDER_CURVE = "P-256"  # Any would do.
_LEAN = "features=[hash_to_curve]", "base_table=0", "wide_table=2 KB"


def _element(library: Library, text: str) -> bytes:
    coefficients = text.split(",")
    return b"".join(int(each, 16).to_bytes(library.sizes["field"] // len(coefficients)) for each in coefficients)


def _point_holds(function: str, library: Library, case: Values) -> bool:
    """The point follows from the message, and again from the field elements that the message gives."""
    message, dst = case["msg"].encode(), case["dst"].encode()
    expected = b"\x04" + _element(library, case["P"]["x"]) + _element(library, case["P"]["y"])
    point = library.attempted(function, message, len(message), dst, len(dst))
    mapped = (library.computed("map_to_point", library.computed("fe_decode", _element(library, u))) for u in case["u"])
    total = reduce(partial(library.computed, "point_add"), mapped)
    return point is not None and library.encode(point) == library.encode(total) == expected


def _expansion_holds(library: Library, case: Values) -> bool:
    message, dst, size = case["msg"].encode(), case["dst"].encode(), int(case["len_in_bytes"], 16)
    uniform = library.output(size, "expand_message", size, message, len(message), dst, len(dst))
    return uniform == bytes.fromhex(case["uniform_bytes"])


_HASHES = Kind("hashes to a point", partial(_point_holds, "hash_to_point"))
_ENCODINGS = Kind("encodings to a point", partial(_point_holds, "encode_to_point"))
_EXPANSIONS = Kind("expansions", _expansion_holds)


def read(path: Path) -> list[Case]:
    """A suite runs on the shipped spec as it is, so the spec must have that suite."""
    file = json.loads(path.read_bytes())
    if "tests" in file:
        name, k = file["hash"].lower(), file["k"]
        settings = *_LEAN, f"hash_to_curve.hash={name}", f"hash_to_curve.k={k}"
        build = Build(_EXPANDER_CURVE, settings, f" with {name} and k = {k}")
        kind, dst, cases = _EXPANSIONS, file["DST"], file["tests"]
    else:
        build = Build(_SPEC_NAMES.get(file["curve"], file["curve"].removeprefix("NIST ").replace(" ", "-")))
        kind, dst, cases = _HASHES if file["randomOracle"] else _ENCODINGS, file["dst"], file["vectors"]
    return [Case(f"case {number}", build, kind, each | {"dst": dst}) for number, each in enumerate(cases, 1)]
