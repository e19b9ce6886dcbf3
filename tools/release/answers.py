"""Makes the keys, points and signatures that a user would store, with a compiled library, and reads them again."""

import ctypes
import re
import subprocess
from collections.abc import Mapping
from hashlib import shake_128
from pathlib import Path
from typing import Any

from curvesmith.host import compiler

MESSAGE = bytes(range(32))


class Compiled:
    """A library, called as a user's program would."""

    def __init__(self, sources: Mapping[str, str], prefix: str, folder: Path) -> None:
        for path, text in sources.items():
            (folder / Path(path).name).write_text(text, encoding="utf-8")
        units = [Path(path).name for path in sources if not path.endswith(".h")]
        subprocess.run(
            [*compiler().split(), "-shared", "-fPIC", "-pthread", *units, "-o", "lib.so"], cwd=folder, check=True
        )
        self._library, self._prefix, self._header = (
            ctypes.CDLL(str(folder / "lib.so")),
            prefix,
            sources[f"include/{prefix}.h"],
        )

    def has(self, name: str) -> bool:
        return hasattr(self._library, f"{self._prefix}_{name}")

    def size(self, name: str) -> int:
        return int(re.findall(rf"#define {self._prefix.upper()}_{name}_BYTES +(\d+)", self._header)[0])

    def call(self, name: str, *arguments: Any) -> int:
        given = (ctypes.c_size_t(each) if isinstance(each, int) else each for each in arguments)
        return int(getattr(self._library, f"{self._prefix}_{name}")(*given))

    def result(self, name: str, *arguments: Any) -> Any:
        """The first argument afterwards, with room for any."""
        output = (ctypes.c_uint64 * 512)()
        self.call(name, output, *arguments)
        return output

    def encoded(self, name: str, argument: Any) -> bytes:
        output = ctypes.create_string_buffer(1024)
        length = self.call(name, output, argument)
        return output.raw[:length]

    def bytes_of(self, name: str, length: int, *arguments: Any) -> bytes:
        return bytes(self.result(name, *arguments))[:length]


def answers(library: Compiled) -> dict[str, str]:
    """All are deterministic, so a later release must give the same."""
    scalar, element = library.size("SCALAR"), library.size("FIELD")
    seed, key = shake_128(b"seed").digest(1024), library.result("point_identity")
    secret = library.bytes_of("keygen", scalar, key, seed)
    peer = library.encoded("point_encode", key)
    found = {
        "generator": library.encoded("point_encode", library.result("point_generator")),
        "identity": library.encoded("point_encode", library.result("point_identity")),
        "secret": secret,
        "key": peer,
        "compressed key": library.encoded("point_encode_compressed", key),
        "ecdh": library.bytes_of("ecdh", element, seed, peer, len(peer)),
    }
    if library.has("schnorr_sign"):
        pair, length = library.result("keypair_create", secret), library.size("SCHNORR")
        found["schnorr"] = library.bytes_of("schnorr_sign", length, pair, MESSAGE, len(MESSAGE), seed)
        if library.has("bip340_sign"):
            found["bip340 key"] = library.bytes_of("bip340_key", 32, pair)
            found["bip340"] = library.bytes_of("bip340_sign", 64, pair, MESSAGE, len(MESSAGE), seed)
    if library.has("ecdsa_sign"):
        found["ecdsa"] = library.bytes_of("ecdsa_sign", 2 * scalar, secret, MESSAGE, len(MESSAGE))
        found["der"] = library.encoded("ecdsa_to_der", found["ecdsa"])
    if library.has("eac_mul"):
        chain = found["chain"] = seed[: library.size("EAC_CHAIN")]
        found["chain's scalar"] = library.bytes_of("eac_scalar", scalar, chain)
        found["chain's key"] = library.encoded("point_encode", library.result("eac_mul", key, chain))
    if library.has("xdh"):
        found["xdh key"] = library.bytes_of("xdh_base", element, seed)
        found["xdh"] = library.bytes_of("xdh", element, seed[1:], found["xdh key"])
    return {name: value.hex() for name, value in found.items()}


def refused(library: Compiled, stored: Mapping[str, str]) -> list[str]:
    """The stored points and signatures that the library does not accept."""
    value, key = {name: bytes.fromhex(text) for name, text in stored.items()}, library.result("point_identity")
    points = ("generator", "identity", "compressed key", "key")
    statuses = {name: library.call("point_decode", key, value[name], len(value[name])) for name in points}
    for name, public in (("schnorr", value["compressed key"]), ("bip340", value.get("bip340 key")), ("ecdsa", key)):
        if name in value:
            statuses[name] = library.call(f"{name}_verify", value[name], public, MESSAGE, len(MESSAGE))
    if "der" in value:
        statuses["der"] = library.call(
            "ecdsa_from_der", library.result("point_identity"), value["der"], len(value["der"])
        )
    return [name for name, status in statuses.items() if status]
