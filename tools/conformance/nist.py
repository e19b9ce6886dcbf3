"""NIST's CAVP files: key pairs, validation, ECDH and ECDSA."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from conformance.cases import Case, Kind, Values, lines_of
from conformance.library import Build, Library


def _point(library: Library, case: Values, name: str) -> bytes:
    """Raises OverflowError if a coordinate is too long for its bytes."""
    return b"\x04" + b"".join(int(case[name + axis], 16).to_bytes(library.sizes["field"]) for axis in "xy")


def _scalar(library: Library, digits: str) -> bytes:
    return library.scalar(int(digits, 16))


def _public_key(library: Library, digits: str) -> bytes:
    return library.encode(library.computed("mul", library.computed("point_generator"), _scalar(library, digits)))


def _key_pair_holds(library: Library, case: Values) -> bool:
    return _public_key(library, case["d"]) == _point(library, case, "Q")


def _is_verdict(case: Values, is_accepted: bool) -> bool:
    return str(case["Result"]).startswith("P" if is_accepted else "F")


def _validation_holds(library: Library, case: Values) -> bool:
    try:
        return _is_verdict(case, library.decode(_point(library, case, "Q")) is not None)
    except OverflowError:
        return _is_verdict(case, False)


def _exchange_holds(library: Library, case: Values) -> bool:
    own, peer, size = _point(library, case, "QIUT"), _point(library, case, "QCAVS"), library.sizes["field"]
    secret = library.output(size, "ecdh", _scalar(library, case["dIUT"]), peer, len(peer))
    return _public_key(library, case["dIUT"]) == own and secret == int(case["ZIUT"], 16).to_bytes(size)


def _verification_holds(library: Library, case: Values) -> bool:
    digest = hashlib.new(case["hash"].replace("-", ""), bytes.fromhex(case["Msg"])).digest()
    signature = _scalar(library, case["R"]) + _scalar(library, case["S"])
    key = library.decode(_point(library, case, "Q"))
    return _is_verdict(case, key is not None and library.accepts("ecdsa_verify", signature, key, digest, len(digest)))


KINDS = {
    "KeyPair.rsp": Kind("key pairs", _key_pair_holds),
    "PKV.rsp": Kind("validations", _validation_holds),
    "KAS_ECC_CDH_PrimitiveTest.txt": Kind("exchanges", _exchange_holds),
    "SigVer.rsp": Kind("ECDSA signatures", _verification_holds),
}


def read(path: Path) -> Iterator[Case]:
    """A case is a run of `key = value` lines. A key that repeats starts the next, so that none is overwritten."""
    curve, hash_name, start = "(no curve)", "", 0
    values: Values = {}
    for number, line in enumerate([*lines_of(path), ""], 1):
        key, equals, value = (part.strip() for part in line.partition("="))
        if key.startswith("#") or key == "N":
            continue
        if values and (not equals or key in values):
            yield Case(start, Build(curve), KINDS[path.name], values | {"hash": hash_name})
            values = {}
        if equals:
            start = start if values else number
            values[key] = value
        elif heading := re.fullmatch(r"\[(\S+)\]", key):  # A heading with spaces names a method.
            curve, _, hash_name = heading[1].partition(",")
