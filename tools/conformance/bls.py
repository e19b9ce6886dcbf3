"""Ethereum's cases for BLS signatures. Each file has one operation, as a table of inputs and outputs by name."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from conformance.cases import Case, Kind, Values
from conformance.library import Build, Library, listed

Operation = Callable[[Library, Any], object]

DST = b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_"
HASHING_DST = b"QUUX-V01-CS02-with-BLS12381G2_XMD:SHA-256_SSWU_RO_"
_TAG = DST, len(DST)


def _bytes(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def _joined(library: Library, size: str, texts: list[str]) -> bytes:
    """The functions take no lengths for these, so a wrong one would show nothing about them."""
    if any(len(_bytes(each)) != library.sizes[size] for each in texts):
        raise ValueError("a key or a signature has another length")
    return b"".join(map(_bytes, texts))


def _text(data: bytes | None) -> str | None:
    return None if data is None else f"0x{data.hex()}"


def _sign(library: Library, given: Values) -> str | None:
    secret, message = _joined(library, "scalar", [given["privkey"]]), _bytes(given["message"])
    return _text(library.output(library.sizes["bls"], "bls_sign", secret, message, len(message), *_TAG))


def _verify(library: Library, given: Values) -> bool:
    signature, key = _joined(library, "bls", [given["signature"]]), _joined(library, "bls_key", [given["pubkey"]])
    return library.accepts("bls_verify", signature, key, message := _bytes(given["message"]), len(message), *_TAG)


def _aggregate(library: Library, given: list[str]) -> str | None:
    return _text(library.output(library.sizes["bls"], "bls_aggregate", _joined(library, "bls", given), len(given)))


def _verify_each(function: str, library: Library, given: Values) -> bool:
    """A signature of another length can reach only the decoder, which has to refuse it."""
    texts = given["signatures"] if "signatures" in given else [given["signature"]]
    if misfits := [each for each in map(_bytes, texts) if len(each) != library.sizes["bls"]]:
        return any(library.g2.decode(each, "zcash") is not None for each in misfits)
    signatures = _joined(library, "bls", texts)
    messages = [_bytes(message) for _, message in zip(given["pubkeys"], given["messages"], strict=True)]
    return library.accepts(
        function, signatures, _joined(library, "bls_key", given["pubkeys"]), *listed(messages), *_TAG
    )


def _verify_one_message(library: Library, given: Values) -> bool:
    signature, message = _joined(library, "bls", [given["signature"]]), _bytes(given["message"])
    keys = _joined(library, "bls_key", given["pubkeys"]), len(given["pubkeys"])
    return library.accepts("bls_fast_aggregate_verify", signature, *keys, message, len(message), *_TAG)


def _hash(library: Library, given: Values) -> Values | None:
    message, g2, size = given["msg"].encode(), library.g2, library.sizes["field"]
    if (point := g2.attempted("hash_to_point", message, len(message), HASHING_DST, len(HASHING_DST))) is None:
        return None
    parts = [f"0x{g2.encode(point)[1 + i * size :][:size].hex()}" for i in range(4)]
    return {"x": ",".join(parts[:2]), "y": ",".join(parts[2:])}


def _decodes(library: Library, given: Values) -> bool:
    group, text = (library, given["pubkey"]) if "pubkey" in given else (library.g2, given["signature"])
    return group.decode(_bytes(text), "zcash") is not None


_OPERATIONS: dict[str, tuple[str, Operation]] = {
    "sign": ("signatures", _sign),
    "verify": ("verifications", _verify),
    "aggregate": ("aggregates", _aggregate),
    "aggregate_verify": ("verifications of an aggregate", partial(_verify_each, "bls_aggregate_verify")),
    "fast_aggregate_verify": ("verifications of an aggregate", _verify_one_message),
    "batch_verify": ("batches", partial(_verify_each, "bls_batch_verify")),
    "hash_to_G2": ("hashes", _hash),
    "deserialization_G1": ("decodings", _decodes),
    "deserialization_G2": ("decodings", _decodes),
}


def read(path: Path) -> list[Case]:
    if path.stem not in _OPERATIONS:
        raise ValueError("its name tells no operation")
    plural, operation = _OPERATIONS[path.stem]
    kind = Kind(f"BLS {plural}", lambda library, case: operation(library, case["input"]) == case["output"])
    return [Case(name, Build("BLS12-381"), kind, case) for name, case in json.loads(path.read_bytes()).items()]
