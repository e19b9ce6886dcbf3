"""Runs AVX-512 machine code on symbols, as Intel's manual defines each instruction. This file is trusted."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import capstone

from curvesmith.ir.lanes import LaneParameter
from curvesmith_verify.code.bodies import Body, start_of
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.code.objects import Image, load_object
from curvesmith_verify.smt.verdict import NotProvedError, require
from curvesmith_verify.vectors.graph import Op
from curvesmith_verify.vectors.machine import ALIGNMENT, FRAME, UNALIGNED, Address, Machine, words_of

_LANEWISE = {
    "vpaddq": Op.ADD,
    "vpsubq": Op.SUB,
    "vpmullq": Op.MUL,
    "vpsllvq": Op.SHL,
    "vpsrlvq": Op.SHR,
    "vpandq": Op.AND,
    "vporq": Op.OR,
    "vpxorq": Op.XOR,
}
_SHIFTS = {"vpsllq": Op.SHL, "vpsrlq": Op.SHR}
_PRODUCTS = {"vpmadd52luq": Op.LOW_PRODUCT, "vpmadd52huq": Op.HIGH_PRODUCT}
_OR_OF_AND = 0xF8
_WHOLE = {"edi": "rdi", "esi": "rsi", "edx": "rdx", "ecx": "rcx", "r8d": "r8", "r9d": "r9"}
_DESTINATION = re.compile(r"(.*?)(?: ?\{(k[1-7])\})?( ?\{z\})?")
_VECTOR = re.compile(r"[xyz]mm\d+")
_MOST_BYTES = 1 << 20

_Decoded = tuple[int, str, list[str]]


@lru_cache(maxsize=32)
def _decoded(code: bytes, start: int, end: int | None) -> list[_Decoded]:
    """Up to the `end`, or else to the first return. Each comes with the address after it."""
    found: list[_Decoded] = []
    for address, size, mnemonic, operands in capstone.Cs(capstone.CS_ARCH_X86, capstone.CS_MODE_64).disasm_lite(
        code, start
    ):
        if address == end or (end is None and mnemonic == "ret" and size == 1):
            return found
        found.append((address + size, mnemonic, operands.split(", ") if operands else []))
    raise unsupported("it runs into bytes that are no known instruction")


def _instructions(image: Image, start: int, stop: int | None = None, may_call: bool = True) -> Iterator[_Decoded]:
    """With those of each function that it calls. That one cannot reach its return address, as no pointer does."""
    for end, mnemonic, operands in _decoded(image.bytes_at(start, _MOST_BYTES), start, stop):
        if mnemonic == "call" and may_call and operands[0].startswith("0x"):
            yield from _instructions(image, int(operands[0], 0), may_call=False)
        elif not may_call and "rsp" in "".join(operands):
            raise unsupported("a function that it calls uses the stack")
        else:
            yield end, mnemonic, operands


def run_function(data: bytes, name: str | Body, parameters: Sequence[LaneParameter]) -> Machine:
    image = load_object(data)
    machine, end = Machine(image, parameters), None
    if isinstance(name, Body):
        require(name.frame.start == 0, "its frame is not modelled")
        machine.depth = machine.given_frame = len(name.frame)
        end = name.end
    for machine.next_address, mnemonic, operands in _instructions(image, start_of(image, name), end):
        try:
            if not _general(machine, mnemonic, operands):
                _vector(machine, mnemonic, operands)
        except NotProvedError as failure:
            raise NotProvedError(failure.status, f"`{mnemonic} {', '.join(operands)}`: {failure.detail}") from None
    require(machine.depth == machine.given_frame, "it does not restore the stack pointer")
    return machine


def _general(m: Machine, mnemonic: str, operands: list[str]) -> bool:
    """The few that are not on vectors. None writes a register that the caller expects back."""
    graph = m.graph
    match mnemonic, operands:
        case "endbr64" | "nop", []:
            pass
        case "sub" | "add", ["rsp", amount] if amount[0].isdigit():
            m.move_stack(int(amount, 0) * (1 if mnemonic == "sub" else -1))
        case "or", ["qword ptr [rsp]", "0"]:
            require(m.depth > 0, "it touches the stack outside its frame")
        case "lea", ["rax", address] if address == f"[rsp + {ALIGNMENT - 1:#x}]":
            m.general["rax"] = Address(UNALIGNED, 0)
        case "and", ["rax", mask] if m.general.get("rax") == (UNALIGNED, 0) and mask == hex(-ALIGNMENT % (1 << 64)):
            m.general["rax"], m.frame_bytes = Address(FRAME, 0), max(0, m.depth - ALIGNMENT)
        case "neg", [register] if register in _WHOLE:
            negated = graph.apply(Op.SUB, graph.zero, m.word(_WHOLE[register]))
            m.general[_WHOLE[register]] = graph.apply(Op.AND, negated, graph.constant((1 << 32) - 1))
        case "kmovb", [target, source] if target[0] == "k" and (source in _WHOLE or source.startswith("byte ptr")):
            bits = m.word(_WHOLE[source]) if source in _WHOLE else m.constant(m.address(source), 1)
            m.masks[target] = [graph.apply(Op.BIT, bits, graph.constant(i)) for i in range(8)]
        case "vzeroupper", []:
            m.vectors |= {x: [*words[:2], *[graph.zero] * 6] for x, words in m.vectors.items() if x < 16}
        case _:
            return False
    return True


def _vector(m: Machine, mnemonic: str, operands: list[str]) -> None:
    graph, parts = m.graph, _DESTINATION.fullmatch(operands[0] if operands else "")
    registers = _VECTOR.findall(" ".join(operands))
    if not parts or not registers or not mnemonic.startswith("v"):
        raise unsupported("it is not modelled")
    target, sources, count = parts[1], operands[1:], words_of(registers[0])
    mask = m.mask(parts[2])[:count] if parts[2] else [graph.constant(1)] * count
    if any("[" in each for each in operands):
        _check_access(m, mnemonic, operands, mask, count)
    if "[" in target:
        if mnemonic not in ("vmovdqu64", "vmovdqa64"):
            raise unsupported("it is not modelled")
        for lane, word in enumerate(m.vector(sources[0])):
            if graph.constants[mask[lane]]:
                m.store(m.address(target), lane, word)
    elif mnemonic == "vpcmpeqq" and target[0] == "k" and not parts[2]:
        equal = map(partial(graph.apply, Op.EQUAL), *(_read(m, each, mask) for each in sources))
        m.masks[target] = [*(graph.apply(Op.BIT, each, graph.zero) for each in equal), *[graph.zero] * (8 - count)]
    elif not _VECTOR.fullmatch(target) or (mnemonic == "vpxord" and parts[2]):  # whose mask has two bits to a word
        raise unsupported("it is not modelled")
    else:
        result = _result(m, mnemonic, target, sources, mask)
        if parts[2]:
            # In a blend, the mask picks between the sources.
            is_blend = mnemonic == "vpblendmq"
            rest = [graph.zero] * count if parts[3] else m.vector(sources[0] if is_blend else target)
            result = [*map(partial(graph.apply, Op.SELECT), mask, result, rest)]
        m.set_vector(target, result)


def _check_access(m: Machine, mnemonic: str, operands: list[str], mask: list[int], count: int) -> None:
    if not all(each in m.graph.constants for each in mask):
        raise unsupported("which words it accesses depends on data")
    if mnemonic == "vmovdqa64":
        region, offset = m.address(next(each for each in operands if "[" in each))
        if region != FRAME or offset % (8 * count):
            raise unsupported("the address may not be aligned")


def _read(m: Machine, operand: str, lanes: list[int]) -> list[int]:
    """`lanes` has the node 0 for each word that is not read."""
    if _VECTOR.fullmatch(operand):
        if words_of(operand) != len(lanes):
            raise unsupported("its vectors differ in length")
        return m.vector(operand)
    start, is_one = m.address(operand), operand.startswith("qword")
    return [m.graph.zero if bit == m.graph.zero else m.load(start, 0 if is_one else i) for i, bit in enumerate(lanes)]


def _result(m: Machine, mnemonic: str, target: str, sources: list[str], mask: list[int]) -> list[int]:
    graph, count = m.graph, len(mask)
    apply, every, lanes = graph.apply, [graph.constant(1)] * count, range(count)
    if mnemonic in ("vpxor", "vpxord") and sources[0] == sources[1]:
        return [graph.zero] * count
    if mnemonic in ("vmovdqu64", "vmovdqa64"):
        return _read(m, sources[0], mask)
    if mnemonic == "vpmovm2q":
        return [apply(Op.SUB, graph.zero, bit) for bit in m.mask(sources[0])[:count]]
    if mnemonic == "vpbroadcastq":
        return _read(m, sources[0], every) if "[" in sources[0] else [m.word(sources[0])] * count
    immediate = int(sources[-1], 0) if sources[-1][0].isdigit() else None
    match mnemonic, [_read(m, each, every) for each in sources[: len(sources) - (immediate is not None)]], immediate:
        case _, [a, b], None if mnemonic in _LANEWISE:
            return [*map(partial(apply, _LANEWISE[mnemonic]), a, b)]
        case _, [a], int(amount) if mnemonic in _SHIFTS:
            return [apply(_SHIFTS[mnemonic], each, graph.constant(amount)) for each in a]
        case _, [a, b], None if mnemonic in _PRODUCTS:
            return [*map(partial(apply, Op.ADD), m.vector(target), map(partial(apply, _PRODUCTS[mnemonic]), a, b))]
        case "vpternlogq", [a, b], table if table == _OR_OF_AND:
            return [*map(partial(apply, Op.OR), m.vector(target), map(partial(apply, Op.AND), a, b))]
        case "vpblendmq", [_, b], None:
            return b
        case "vpclmulqdq", [a, b], int(halves):
            kinds = Op.LOW_CARRYLESS, Op.HIGH_CARRYLESS
            return [apply(kinds[i % 2], a[i & ~1 | halves & 1], b[i & ~1 | halves >> 4 & 1]) for i in lanes]
        case "vpermilpd", [a], int(halves):
            return [a[i & ~1 | halves >> i & 1] for i in lanes]
        case "vpermq", [a], int(indices):
            return [a[i & ~3 | indices >> 2 * (i & 3) & 3] for i in lanes]
        case "vpermq", [indices, a], None:
            return _picked(m, indices, a)
        case "vpermt2q", [indices, b], None:
            return _picked(m, indices, m.vector(target) + b)
    raise unsupported("it is not modelled")


def _picked(m: Machine, indices: list[int], words: list[int]) -> list[int]:
    if not all(each in m.graph.constants for each in indices):
        raise unsupported("a permutation depends on data")
    return [words[m.graph.constants[each] % len(words)] for each in indices]
