"""A generated library, called as a user's program would."""

import ctypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from curvesmith import pipeline
from curvesmith.claims.build import generated_files
from curvesmith.errors import InputError
from curvesmith.spec.document import shipped_specs
from curvesmith.toolchain import workshop

# More than any point, pair or encoding needs.
_ROOM, _ALIGNMENT = 4096, 64
_UNWRITTEN, _WORD = b"\xa5", 8

Object = ctypes.Array[ctypes.c_char]
"""Of a type whose members are private, such as a point."""


@dataclass(frozen=True)
class Build:
    curve: str  # a shipped spec
    settings: tuple[str, ...] = ()
    remark: str = ""  # on the settings

    def __str__(self) -> str:
        return self.curve + self.remark


def room(size: int = _ROOM) -> Object:
    """It is not zeros, so that an output which was never written shows."""
    whole = ctypes.create_string_buffer(_UNWRITTEN * (size + _ALIGNMENT))
    return (ctypes.c_char * size).from_buffer(whole, -ctypes.addressof(whole) % _ALIGNMENT)


def listed(messages: Sequence[bytes]) -> tuple[object, object, int]:
    """As a function takes them: their addresses, their lengths and their number."""
    count = len(messages)
    return (ctypes.c_char_p * count)(*messages), (ctypes.c_size_t * count)(*map(len, messages)), count


class Library:
    """Functions are named without the prefix, and their first output is left out. An integer is a size_t."""

    def __init__(self, shared_object: Path, prefix: str, header: str) -> None:
        self._library, self._prefix = ctypes.CDLL(str(shared_object)), prefix
        sizes = re.findall(rf"#define {prefix.upper()}_(\w+)_BYTES (\d+)", header)
        self.sizes = {name.lower(): int(size) for name, size in sizes}
        if "g2_field" in self.sizes:
            self.g2 = Library(shared_object, f"{prefix}_g2", header)

    @staticmethod
    def of(build: Build, target: str) -> "Library":
        """Through its own Makefile. Its harness, which is slow to generate, is left out."""
        if build.curve not in shipped_specs():
            raise InputError("no shipped spec has this name")
        plan = pipeline.plan_spec(shipped_specs()[build.curve], target, settings=build.settings)
        files, prefix = generated_files(plan, {}), plan.prefix
        with workshop(files) as scratch:
            scratch.make()
            return Library(scratch.folder / f"lib{prefix}.so", prefix, files[f"include/{prefix}.h"].decode())

    def call(self, name: str, *arguments: object) -> int:
        passed = (ctypes.c_size_t(each) if isinstance(each, int) else each for each in arguments)
        return int(self._library[f"{self._prefix}_{name}"](*passed))

    def accepts(self, name: str, *arguments: object) -> bool:
        return self.call(name, *arguments) == 0

    def computed(self, name: str, *arguments: object) -> Object:
        """Of a function that cannot fail."""
        self.call(name, result := room(), *arguments)
        return result

    def attempted(self, name: str, *arguments: object) -> Object | None:
        return result if self.accepts(name, result := room(), *arguments) else None

    def output(self, size: int, name: str, *arguments: object) -> bytes | None:
        return out.raw if self.accepts(name, out := room(size), *arguments) else None

    def written(self, name: str, *arguments: object) -> bytes:
        """Of a function that returns a length."""
        length = self.call(name, out := room(), *arguments)
        return out.raw[:length]

    def scalar(self, k: int) -> bytes:
        return k.to_bytes(self.sizes["scalar"])

    def decode(self, data: bytes, encoding: str = "") -> Object | None:
        return self.attempted(f"point_decode_{encoding}".rstrip("_"), data, len(data))

    def encode(self, point: Object, form: str = "") -> bytes:
        return self.written(f"point_encode_{form}".rstrip("_"), point)

    def array_of(self, points: Sequence[Object]) -> Object:
        """A point's size is what a function writes of its room, in whole words."""
        size = -(-len(self.computed("point_generator").raw.rstrip(_UNWRITTEN)) // _WORD) * _WORD
        array = room(size * len(points))
        array.raw = b"".join(each.raw[:size] for each in points)
        return array

    def accepts_batch(self, scheme: str, signatures: list[bytes], keys: list[bytes], messages: list[bytes]) -> bool:
        scratch = room(self.call("batch_verify_scratch_bytes", len(messages)))
        arguments = b"".join(signatures), b"".join(keys), *listed(messages), scratch
        return self.accepts(f"{scheme}_batch_verify", *arguments)
