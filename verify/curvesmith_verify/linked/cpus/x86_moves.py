"""The moves, jumps and other general instructions of x86-64, as Intel's manual has them. This file is trusted."""

from collections.abc import Callable

from curvesmith_verify.linked.blocks import Bits, Builder, Exit, joined
from curvesmith_verify.linked.cpus.arithmetic import Handlers
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.cpus.x86_integers import add, subtract
from curvesmith_verify.linked.cpus.x86_operands import Instruction, Kind, general
from curvesmith_verify.linked.operations import Op

MOVES = Handlers()
TRANSFERS = Handlers()
"""Of control, and to or from the stack. Each is modelled for 64 bits only."""
STRINGS = Handlers()

_TESTS: dict[tuple[str, str], Callable[[Builder], Bits]] = {  # a condition and its opposite
    ("o", "no"): lambda b: b["of"],
    ("b", "ae"): lambda b: b["cf"],
    ("e", "ne"): lambda b: b["zf"],
    ("be", "a"): lambda b: b["cf"] | b["zf"],
    ("s", "ns"): lambda b: b["sf"],
    ("l", "ge"): lambda b: b["sf"] ^ b["of"],
    ("le", "g"): lambda b: b["sf"] ^ b["of"] | b["zf"],
}
_CONDITIONS = {name: (test, name == pair[1]) for pair, test in _TESTS.items() for name in pair}
_WIDENINGS = {"cbw": 16, "cwde": 32, "cdqe": 64}
_SIGNS = {"cwd": 16, "cdq": 32, "cqo": 64}


def _holds(x: Instruction, stem: str) -> Bits:
    test, is_opposite = _CONDITIONS[x.mnemonic.removeprefix(stem)]
    return ~test(x.b) if is_opposite else test(x.b)


@MOVES.of("mov movabs movzx")
def _move(x: Instruction) -> None:
    x.give(x.read(x.operands[1]).resized(x.bits))


@MOVES.of("movsx movsxd")
def _move_with_sign(x: Instruction) -> None:
    x.give(x.read(x.operands[1]).sign_extended(x.bits))


@MOVES.of(*_WIDENINGS)
def _widen(x: Instruction) -> None:
    bits = _WIDENINGS[x.mnemonic]
    x.write(general("rax", bits), x.b["rax"][: bits // 2].sign_extended(bits))


@MOVES.of(*_SIGNS)
def _spread_sign(x: Instruction) -> None:
    bits = _SIGNS[x.mnemonic]
    x.write(general("rdx", bits), x.b["rax"][bits - 1].sign_extended(bits))


@MOVES.of("lea")
def _load_address(x: Instruction) -> None:
    if x.operands[1].kind is not Kind.MEMORY:
        raise NotModelledError
    x.give(x.address(x.operands[1])[: x.bits])


@MOVES.of("bswap movbe")
def _swap_bytes(x: Instruction) -> None:
    if (x.mnemonic, x.bits) == ("bswap", 16):  # which is undefined
        raise NotModelledError
    x.give(joined(*reversed(x.read(x.operands[-1]).split(8))))


@MOVES.of(*(f"cmov{each}" for each in _CONDITIONS))
def _move_if(x: Instruction) -> None:
    old, new = x.values(2)
    x.give(_holds(x, "cmov").select(new, old))


@MOVES.of(*(f"set{each}" for each in _CONDITIONS))
def _set_if(x: Instruction) -> None:
    x.give(_holds(x, "set").resized(8))


@MOVES.of("clc stc cmc")
def _change_carry(x: Instruction) -> None:
    x.b["cf"] = ~x.b["cf"] if x.mnemonic == "cmc" else int(x.mnemonic == "stc")


@MOVES.of("xchg xadd")
def _exchange(x: Instruction) -> None:
    a, b = x.values(2)
    writes = [(x.operands[1], a), (x.operands[0], add(x, a, b) if x.mnemonic == "xadd" else b)]
    # Memory is first, since its address may have the register in it.
    for operand, value in sorted(writes, key=lambda each: each[0].kind is not Kind.MEMORY):
        x.write(operand, value)


@MOVES.of("cmpxchg")
def _compare_and_exchange(x: Instruction) -> None:
    if x.operands[0].kind is not Kind.MEMORY:
        raise NotModelledError
    (found, new), accumulator, old = x.values(2), general("rax", x.bits), x.b["rax"]
    subtract(x, x.read(accumulator), found)
    x.give(x.b["zf"].select(new, found))
    x.write(accumulator, found)
    x.b["rax"] = x.b["zf"].select(old, x.b["rax"])


@MOVES.of("nop endbr64 pause lfence mfence sfence")
def _nothing(x: Instruction) -> None:
    pass


@MOVES.of("prefetcht0 prefetcht1 prefetcht2 prefetchnta prefetchw")
def _prefetch(x: Instruction) -> None:
    if x.operands[0].kind is not Kind.MEMORY:
        raise NotModelledError
    x.b.effect(Op.TIMED, 0, x.address(x.operands[0]))


@MOVES.of("cpuid xgetbv")
def _ask_the_processor(x: Instruction) -> None:
    """The answer is no secret only if the question is none. The first two leaves of cpuid ignore ecx."""
    leaf, subleaf = x.b["rax"][:32], x.b["rcx"][:32]
    question = [leaf, leaf.is_below(2).select(x.b.constant(0, 32), subleaf)] if x.mnemonic == "cpuid" else [subleaf]
    x.b.effect(Op.TIMED, 0, *question)
    for name in ("rax", "rbx", "rcx", "rdx") if x.mnemonic == "cpuid" else ("rax", "rdx"):
        x.b[name] = x.b.effect(Op.ENVIRONMENT, 32, *question, name=f"{x.mnemonic} {name}").resized(64)


@STRINGS.of(*(f"{prefix}{stem}{size}" for prefix in ("", "rep_") for stem in ("movs", "stos") for size in "bwdq"))
def _string(x: Instruction) -> None:
    """A repeated one does one element and jumps to itself, which is exact also where the two arrays overlap."""
    b, source, count = x.b, x.operands[1], x.b["rcx"]
    if x.mnemonic == "rep_stosb":
        b.effect(Op.FILL, 0, b["rdi"], x.read(source), count)
        b["rdi"], b["rcx"] = b["rdi"] + count, 0
        return
    is_repeated, is_copy = x.mnemonic.startswith("rep_"), source.kind is Kind.MEMORY
    runs = ~count.equals(0) if is_repeated else b.constant(1, 1)
    b.store(b["rdi"], b.load(b["rsi"], x.bits, runs) if is_copy else x.read(source), runs)
    for name in ("rdi", "rsi")[: 1 + is_copy]:
        b[name] = runs.select(b[name] + x.bits // 8, b[name])
    if is_repeated:
        b["rcx"] = runs.select(count - 1, count)
        b.leave(Exit.JUMP, b.constant(b.address, 64), ~b["rcx"].equals(0))


def push(b: Builder, value: Bits) -> None:
    b["rsp"] -= 8
    b.store(b["rsp"], value)


def pop(b: Builder) -> Bits:
    value = b.load(b["rsp"], 64)
    b["rsp"] += 8
    return value


@TRANSFERS.of("push")
def _push(x: Instruction) -> None:
    push(x.b, x.read(x.operands[0]))


@TRANSFERS.of("pop")
def _pop(x: Instruction) -> None:
    x.give(pop(x.b))


@TRANSFERS.of("leave")
def _leave(x: Instruction) -> None:
    x.b["rsp"] = x.b["rbp"]
    x.b["rbp"] = pop(x.b)


@TRANSFERS.of("jmp", *(f"j{each}" for each in _CONDITIONS))
def _jump(x: Instruction) -> None:
    x.b.leave(Exit.JUMP, x.read(x.operands[0]), None if x.mnemonic == "jmp" else _holds(x, "j"))


@TRANSFERS.of("call")
def _call(x: Instruction) -> None:
    target = x.read(x.operands[0])
    push(x.b, x.b.constant(x.following, 64))
    x.b.leave(Exit.CALL, target)


@TRANSFERS.of("ret")
def _return(x: Instruction) -> None:
    if x.operands:
        raise NotModelledError
    x.b.leave(Exit.RETURN, pop(x.b))


@TRANSFERS.of("ud2 hlt int3")
def _stop(x: Instruction) -> None:
    x.b.leave(Exit.STOP, x.b.constant(0, 64))
