"""SHA-256, as a function of which nothing is known. Its code is only tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Word
from curvesmith_verify.linked.functions.numbers import Tokens, big_endian
from curvesmith_verify.linked.functions.path import Byte, Path, Value, packed, unknown
from curvesmith_verify.linked.timing.values import Pointer, Region

HASH_BYTES, BLOCK_BYTES = 32, 64
_STATE_BYTES = 104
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
    parts: tuple[int | Word | Message, ...]


def digest(path: Path, parts: Sequence[Byte | Message]) -> list[Byte]:
    """Bytes that were hashed before may look otherwise now that more is assumed."""
    state = _State(_contents(path, parts))
    if state not in path.witnesses:
        earlier = (x for x in path.witnesses if isinstance(x, _State) and len(x.parts) == len(parts))
        state = next((x for x in earlier if all(map(partial(_is_same, path), x.parts, state.parts))), state)
    path.witnesses[state] = None
    return big_endian(path.bits.named(state, 8 * HASH_BYTES), HASH_BYTES)


def _is_same(path: Path, a: int | Word | Message, b: int | Word | Message) -> bool:
    if a == b or isinstance(a, Message) or isinstance(b, Message):
        return a == b
    pairs = [(x, y) for x, y in zip(path.word(a, 8), path.word(b, 8), strict=True) if x != y]
    return all(max(x, y) >= 0 and path.known(path.bits.differ(x, y)) is False for x, y in pairs)


def _contents(path: Path, parts: Sequence[Byte | Message]) -> tuple[int | Word | Message, ...]:
    return tuple(x if isinstance(x, int | Message) else packed(path.word(x, 8)) for x in parts)


def hash_rules(tokens: Tokens) -> Iterator[tuple[str, Rule]]:
    def state_at(call: Call, index: int) -> _State:
        if not isinstance(state := tokens.meaning(call.read(call.arguments[index], _STATE_BYTES, "state")), _State):
            raise unknown("the hash was not started")
        return state

    def start(call: Call) -> None:
        call.write(call.arguments[0], tokens.new(_State(()), _STATE_BYTES))

    def add(call: Call) -> None:
        state, (result, address, length) = state_at(call, 0), call.arguments
        if message := Message.at(call.path, address, length):
            more: Sequence[Byte | Message] = [message]
        elif isinstance(length, int) and length <= _MOST_BYTES:
            more = call.read(address, length)
        else:
            raise unknown("the prover cannot tell how much it hashes")
        call.write(result, tokens.new(_State(state.parts + _contents(call.path, more)), _STATE_BYTES), "state")

    def finish(call: Call) -> None:
        call.write(call.arguments[0], digest(call.path, state_at(call, 1).parts))
        call.write(call.arguments[1], [None] * _STATE_BYTES, "state")
        call.path.hashes += 1

    yield from {"sha256_start": (1, start), "sha256_add": (3, add), "sha256_finish": (2, finish)}.items()
