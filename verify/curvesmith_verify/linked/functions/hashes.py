"""The hashes, as functions of which nothing is known. Their code is only tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.numbers import Tokens, big_endian
from curvesmith_verify.linked.functions.path import Byte, Path, Value, packed, unknown
from curvesmith_verify.linked.timing.values import Pointer, Region
from curvesmith_verify.reference.hashes import DIGEST_BYTES

HASH_BYTES = 32  # of SHA-256
_STATE_BYTES = {"sha256": 104, "sha384": 200, "sha512": 200, "shake128": 208, "shake256": 208}
_MOST_BYTES = 4096


@dataclass(frozen=True)
class Message:
    """All the bytes of an argument, of any length."""

    region: Region

    @staticmethod
    def at(path: Path, address: Value, length: Value) -> "Message | None":
        if not isinstance(address, Pointer) or not address.region or address.offset or isinstance(length, int):
            return None
        is_whole = path.lengths.get(address.region) == path.word(length, path.code.cpu.pointer_bits)
        return Message(address.region) if is_whole and address.region not in path.changed else None


@dataclass(frozen=True)
class _State:
    name: str
    parts: tuple[int | Word | Message, ...]


def digest(path: Path, parts: Sequence[Byte | Message], name: str = "sha256", size: int = 0) -> list[Byte]:
    """`size` is for a hash whose output has any length. Bytes that were hashed before may look otherwise now."""
    state, size = _State(name, _contents(path, parts)), DIGEST_BYTES[name] or size
    if state not in path.witnesses:
        earlier = (x for x in path.witnesses if isinstance(x, _State) and (x.name, len(x.parts)) == (name, len(parts)))
        state = next((x for x in earlier if all(map(partial(is_same_byte, path), x.parts, state.parts))), state)
    path.witnesses[state] = None
    return big_endian(path.bits.named(state, 8 * size), size) if size else []


def is_same_byte(path: Path, a: int | Word | Message, b: int | Word | Message) -> bool:
    if a == b or isinstance(a, Message) or isinstance(b, Message):
        return a == b
    pairs = [(x, y) for x, y in zip(path.word(a, 8), path.word(b, 8), strict=True) if x != y]
    return all(max(x, y) >= 0 and path.known(path.bits.differ(x, y)) is False for x, y in pairs)


def _contents(path: Path, parts: Sequence[Byte | Message]) -> tuple[int | Word | Message, ...]:
    return tuple(x if isinstance(x, int | Message) else packed(path.word(x, 8)) for x in parts)


def hash_rules(tokens: Tokens, name: str) -> Iterator[tuple[str, Rule]]:
    size, has_length = _STATE_BYTES[name], not DIGEST_BYTES[name]

    def state_at(call: Call, address: Value) -> _State:
        if not isinstance(state := tokens.meaning(call.read(address, size, "state")), _State) or state.name != name:
            raise unknown("the hash was not started")
        return state

    def start(call: Call) -> None:
        call.write(call.arguments[0], tokens.new(_State(name, ()), size))

    def add(call: Call) -> None:
        result, address, length = call.arguments
        if message := Message.at(call.path, address, length):
            more: Sequence[Byte | Message] = [message]
        elif isinstance(length, int) and length <= _MOST_BYTES:
            more = call.read(address, length)
        else:
            raise unknown("the prover cannot tell how much it hashes")
        call.write(
            result, tokens.new(_State(name, state_at(call, result).parts + _contents(call.path, more)), size), "state"
        )

    def finish(call: Call) -> None:
        result, length, state = call.arguments[0], call.arguments[1] if has_length else 0, call.arguments[-1]
        if not isinstance(length, int) or length > _MOST_BYTES:
            raise unknown("the prover cannot tell how many bytes it asks for")
        call.write(result, digest(call.path, state_at(call, state).parts, name, length))
        call.write(state, [None] * size, "state")
        call.path.hashes += 1

    yield from {
        f"{name}_start": (1, start),
        f"{name}_add": (3, add),
        f"{name}_finish": (2 + has_length, finish),
    }.items()
