"""BIP-340's table of signatures."""

import csv
from pathlib import Path

from conformance.cases import Case, Kind, Values, lines_of
from conformance.library import Build, Library


def _fixed(digits: str, length: int) -> bytes:
    return int(digits, 16).to_bytes(length)


def _holds(library: Library, case: Values) -> bool:
    key, signature = _fixed(case["public key"], 32), _fixed(case["signature"], 64)
    message = bytes.fromhex(case["message"])
    if case["secret key"]:
        pair = library.computed("keypair_create", _fixed(case["secret key"], 32))
        own = library.output(64, "bip340_sign", pair, message, len(message), _fixed(case["aux_rand"], 32))
        if (library.computed("bip340_key", pair).raw[:32], own) != (key, signature):
            return False
    is_accepted = library.accepts("bip340_verify", signature, key, message, len(message))
    verdicts = {is_accepted, library.accepts_batch("bip340", [signature], [key], [message])}
    return verdicts == {{"TRUE": True, "FALSE": False}[case["verification result"]]}


_SIGNATURES = Kind("BIP-340 signatures", _holds)


def read(path: Path) -> list[Case]:
    rows = csv.DictReader(lines_of(path), restval="")
    return [Case(rows.line_num, Build("secp256k1"), _SIGNATURES, row) for row in rows]
