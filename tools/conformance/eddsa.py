"""Signatures of EdDSA, in the layout of libgcrypt's tests. The file's name is the curve's."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from conformance.cases import Case, Kind, Values, lines_of
from conformance.library import Build, Library


def _form(library: Library, case: Values, message: bytes) -> tuple[str, tuple[object, ...]]:
    """The start of the functions' names, and their last arguments."""
    context = bytes.fromhex(case.get("CTX", ""))
    if int(case.get("PH", 0)):
        is_short = library.sizes["eddsa_key"] == 32
        digest = hashlib.sha512(message).digest() if is_short else hashlib.shake_256(message).digest(64)
        return "eddsa_prehashed", (digest, context, len(context))
    if context:
        return "eddsa_context", (message, len(message), context, len(context))
    return "eddsa", (message, len(message))


def _verdicts(library: Library, case: Values, signature: bytes, key: bytes, message: bytes) -> set[bool]:
    """Of every function that can verify this form."""
    form, arguments = _form(library, case, message)
    if form != "eddsa":
        return {library.accepts(f"{form}_verify", signature, key, *arguments)}
    rules = "eddsa", "eddsa_zip215"
    singly = {library.accepts(f"{rule}_verify", signature, key, *arguments) for rule in rules}
    return singly | {library.accepts_batch(rule, [signature] * 2, [key] * 2, [message] * 2) for rule in rules}


def holds(library: Library, case: Values) -> bool:
    secret, key, message, signature = (bytes.fromhex(case[name]) for name in ("SK", "PK", "MSG", "SIG"))
    if len(secret) != (size := library.sizes["eddsa_key"]):
        raise ValueError(f"SK does not have {size} bytes")
    pair, (form, arguments) = library.computed("eddsa_keypair_create", secret), _form(library, case, message)
    return (
        library.computed("eddsa_key", pair).raw[:size] == key
        and library.output(library.sizes["eddsa"], f"{form}_sign", pair, *arguments) == signature
        and _verdicts(library, case, signature, key, message) == {True}
        and _verdicts(library, case, signature, key, message + b"\0") == {False}
    )


_SIGNATURES = Kind("EdDSA signatures", holds)


def read(path: Path) -> Iterator[Case]:
    """A case is a run of `KEY: value` lines. A key that repeats starts the next."""
    start = 0
    values: Values = {}
    for number, line in enumerate([*lines_of(path), ""], 1):
        key, _, value = (part.strip() for part in line.partition(":"))
        if key.startswith("#"):
            continue
        if values and (not key or key in values):
            yield Case(start, Build(path.stem.capitalize()), _SIGNATURES, values)
            values = {}
        if key:
            start = start if values else number
            values[key] = value
