"""zkcrypto's encodings of 0G, 1G, 2G and so on, which follow each other with no gaps."""

import re
from pathlib import Path

from conformance.cases import Case, Kind, Values
from conformance.library import Build, Library

_COEFFICIENT_BYTES = 48


def _holds(library: Library, case: Values) -> bool:
    multiple, decoded = library.computed("mul_base", library.scalar(case["k"])), library.decode(case["data"], "zcash")
    is_written = library.encode(multiple, case["form"]) == case["data"]
    return is_written and decoded is not None and library.encode(decoded) == library.encode(multiple)


_ENCODINGS = Kind("zcash encodings", _holds)


def read(path: Path) -> list[Case]:
    if not (name := re.fullmatch(r"zcash-g([12])_(un)?compressed", path.stem)):
        raise ValueError("its name tells no group and form")
    form, coordinates = ("zcash_uncompressed", 2) if name[2] else ("zcash", 1)
    data, size, build = (
        path.read_bytes(),
        _COEFFICIENT_BYTES * int(name[1]) * coordinates,
        Build(f"BLS12-381-G{name[1]}"),
    )
    return [
        Case(f"{k}G", build, _ENCODINGS, {"k": k, "form": form, "data": data[start : start + size]})
        for k, start in enumerate(range(0, len(data), size))
    ]
