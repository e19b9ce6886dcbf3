"""The hashes, which the runtime has, for the protocols and for applications."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar

from curvesmith.algorithms.routines import byte_table
from curvesmith.components.component import Component
from curvesmith.components.harness import Answer
from curvesmith.language import (
    Byte,
    Bytes,
    Constant,
    Out,
    Secret,
    Sized,
    Slice,
    Unit,
    Value,
    array,
    export,
    external,
    procedure,
)
from curvesmith.language.module import Module
from curvesmith.language.types import Record
from curvesmith.plan import Choice
from curvesmith_verify.reference.hashes import hashed

INNER_PAD, OUTER_PAD = 0x36, 0x5C  # of HMAC
Digest = Annotated[Slice[Byte], Sized(lambda owner: owner.hash.size)]


class HashState(Value):
    absorbed: bytes  # in the interpreter

    @staticmethod
    def record(owner: Any) -> Record:
        return owner.hash.state  # type: ignore[no-any-return]


class Hash:
    """`size` is 0 for one whose output has any length. Each has a header of its name in the runtime."""

    def __init__(self, name: str, title: str, size: int, block: int, state_bytes: int) -> None:
        self.hash, self.name, self.title = self, name, title
        self.size = Constant(f"{name.upper()}_DIGEST_BYTES", size)
        self.block = Constant(f"{name.upper()}_PADDED_BYTES", block)
        self.state = Record(f"{name}_state", (), runtime_header=name, opaque_bytes=state_bytes)

    @external("{self.name}", "{self.name}_start")
    def start(self) -> HashState:
        return SimpleNamespace(absorbed=b"")  # type: ignore[return-value]

    @external("{self.name}", "{self.name}_add")
    def add(self, state: Out[Secret[HashState]], in_: Secret[Bytes]) -> None:
        state.absorbed += bytes(in_)

    @external("{self.name}", "{self.name}_finish")
    def finish(self, state: Out[Secret[HashState]]) -> Secret[Digest]:
        return hashed(self.name, state.absorbed)  # type: ignore[return-value]

    @external("{self.name}", "{self.name}_finish")
    def squeeze(self, out: Out[Secret[Bytes]], state: Out[Secret[HashState]]) -> None:
        for i, byte in enumerate(hashed(self.name, state.absorbed, len(out))):
            out[i] = byte

    @procedure(name="{self.name}_add_byte")
    def add_byte(self, state: Out[Secret[HashState]], value: Byte) -> None:
        alone = array(Byte, 1)
        alone[0] = value
        self.add(state, alone)

    @procedure(name="{self.name}_of")
    def digest(self, in_: Secret[Bytes]) -> Secret[Digest]:
        state = self.start()
        self.add(state, in_)
        return self.finish(state)

    @procedure(name="{self.name}_start_tagged")
    def start_tagged(self, tag: Digest) -> HashState:
        """Starts a tagged hash, as in BIP-340, from the hash of its tag."""
        state = self.start()
        self.add(state, tag)
        self.add(state, tag)
        return state


SHA256 = Hash("sha256", "SHA-256", 32, 64, 112)
ZEROS = byte_table("ZEROS", bytes(SHA256.size))


def tag_table(name: str, tag: str, suffix: bytes = b"", suffix_text: str = "") -> Any:
    return byte_table(name, hashed(SHA256.name, tag.encode() + suffix), f'SHA-256 of "{tag}"{suffix_text}.')


class Hashing(Component):
    topic, is_on_demand = "Hashing", True
    hash: ClassVar[Hash]

    @property
    def unit(self) -> Unit:
        return Unit(f"hash_{self.hash.name}", f"{self.hash.title} for applications. The input may be a shared secret.")

    def declare(self, module: Module) -> None:
        module.publish(self.digest if self.hash.size else self.stream)

    def answers(self) -> Iterator[Answer]:
        name, block = self.hash.name, int(self.hash.block)
        last = block - block // 8 if self.hash.size else block - 1  # from which the padding changes
        for data in map(Random(9).randbytes, sorted({0, 1, last - 1, last, block - 1, block, block + last})):
            if self.hash.size:
                yield Answer(self.digest, (data,), (hashed(name, data),))
            else:
                yield Answer(self.stream, (hashed(name, data, 2 * block - len(data)), data))

    @export(name="{self.hash.name}")
    def digest(self, in_: Secret[Bytes]) -> Secret[Digest]:
        """out = {self.hash.title} of len bytes. To use your own, see src/P_{self.hash.name}.h."""
        state = self.hash.start()
        self.hash.add(state, in_)
        return self.hash.finish(state)

    @export(name="{self.hash.name}")
    def stream(self, out: Out[Secret[Bytes]], in_: Secret[Bytes]) -> None:
        """out = the first out_len bytes of {self.hash.title} of len bytes. To use your own, see
        src/P_{self.hash.name}.h.
        """
        state = self.hash.start()
        self.hash.add(state, in_)
        self.hash.squeeze(out, state)


class Sha256(Hashing):
    hash = SHA256


class Sha384(Hashing):
    hash = Hash("sha384", "SHA-384", 48, 128, 208)


class Sha512(Hashing):
    hash = Hash("sha512", "SHA-512", 64, 128, 208)


class Shake128(Hashing):
    hash = Hash("shake128", "SHAKE128", 0, 168, 208)


class Shake256(Hashing):
    hash = Hash("shake256", "SHAKE256", 0, 136, 208)


HASHES: dict[str, type[Hashing]] = {each.hash.name: each for each in (Sha256, Sha384, Sha512, Shake128, Shake256)}


@dataclass(frozen=True)
class Hashed(Choice):
    """Of a component whose hash depends on the spec."""

    hashing: type[Hashing]

    @property
    def needs(self) -> Sequence[type]:
        return [self.hashing]
