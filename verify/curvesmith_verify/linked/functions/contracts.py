"""A proved procedure, as a rule for its callers."""

from collections.abc import Iterator
from typing import Any

from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.hashes import Message
from curvesmith_verify.linked.functions.inputs import WITH_LENGTH
from curvesmith_verify.linked.functions.kinds import kind_named, type_of
from curvesmith_verify.linked.functions.path import Value, unknown
from curvesmith_verify.linked.functions.terms import Terms
from curvesmith_verify.linked.functions.theorems.theorem import Encoded, Theorem

_INT_BITS = 32


def contract(t: Terms, theorem: Theorem) -> Rule:
    def apply(call: Call) -> None:
        t.path, arguments = call.path, iter(call.arguments)
        addresses = [next(arguments) for _ in theorem.outputs]
        results = theorem.meaning(t, *[_input(t, call, name, arguments, theorem) for name in theorem.inputs])
        for name, address, value in zip(theorem.outputs, addresses, results, strict=False):
            kind = kind_named(t, name)
            parts = [None] * kind.size if value is None else kind.stored(t, value)
            call.write(address, parts, "" if theorem.is_apart else type_of(name))
        call.may_overlay = theorem.may_overlay
        call.result = results[-1] if theorem.result == "word" else None
        if theorem.result == "int" and (cpu := call.path.code.cpu).extends_signs:
            call.register = results[-1] % (1 << cpu.pointer_bits)
        elif theorem.result == "int":
            call.result = results[-1] % (1 << _INT_BITS)

    return len(theorem.outputs) + len(theorem.inputs) + sum(map(theorem.inputs.count, WITH_LENGTH)), apply


def _input(t: Terms, call: Call, name: str, arguments: Iterator[Value], theorem: Theorem) -> Any:
    address, path = next(arguments), call.path
    if name == "bit":
        return int(path.decide(call.flag(address)))
    if name == "open":
        return call.flag(address, may_split=False)
    if name == "encoded":
        return _encoded(t, call, address, next(arguments))
    if name not in WITH_LENGTH:
        kind = kind_named(t, name)
        return kind.read(t, call.read(address, kind.size, type_of(name)))
    length = next(arguments)
    if not path.known(
        path.bits.is_at_most(path.word(length, path.code.cpu.pointer_bits), theorem.most_bytes(t.library))
    ):
        raise unknown("it is not proved for this length")
    if isinstance(length, int) and name == "bytes":
        return call.read(address, length)
    if not (message := Message.at(path, address, length)) or not (theorem.takes_messages or name == "message"):
        raise unknown("the prover cannot tell which bytes it reads")
    call.keeps_apart(address, theorem.most_bytes(t.library))
    return message


def _encoded(t: Terms, call: Call, address: Value, length: Value) -> Encoded:
    path, most = call.path, 1 + 2 * t.field_bytes
    word = path.word(length, path.code.cpu.pointer_bits)
    if isinstance(length, int):
        return Encoded([*call.read(address, min(length, most)), *bytes(most)][:most], word)
    if not (message := Message.at(path, address, length)):
        raise unknown("the prover cannot tell which bytes it reads")
    call.keeps_apart(address, most)
    parts = [each for each in path.contents(message.region).read(range(most)) if each is not None]
    if len(parts) < most:
        raise unknown("the prover cannot tell which bytes it reads")
    return Encoded(parts, word)
