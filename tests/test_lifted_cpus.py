"""The lifters for AArch64, Thumb and RISC-V against qemu-user, and the AVR's against simavr, on seeded programs."""

import re
from functools import cache

import pytest

from curvesmith_verify.linked.blocks import Bits, Builder, Exit
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.cpus import (
    aarch64,
    aarch64_neon,
    aarch64_operands,
    arm,
    avr,
    riscv,
    thumb,
    thumb_operands,
)
from curvesmith_verify.linked.cpus.arithmetic import Handlers, added, shifted_by, subtracted
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.linked.operations import Op
from curvesmith_verify.linked.program import NotAProgramError
from curvesmith_verify.smt.verdict import NotProvedError
from emulated_aarch64 import EmulatedAarch64
from emulated_avr import EmulatedAvr
from emulated_cpus import variants
from emulated_riscv import EmulatedRiscv
from emulated_thumb import EmulatedThumb
from support import grouped, long

EMULATED = {"aarch64": EmulatedAarch64(), "thumb": EmulatedThumb(), "avr": EmulatedAvr()}
TABLES = {"aarch64": (aarch64.GENERAL, aarch64.NEON), "thumb": (thumb.THUMB,), "avr": (avr.AVR,)}
TRAPS = {"aarch64": {"brk": "brk 1", "udf": "udf 1"}, "thumb": {"udf": "udf 1", "trap": "udf 254"}, "avr": {}}
QUICK_ROUNDS = {"aarch64": 2, "thumb": 2, "avr": 4}
RISCV = ("riscv32", "riscv64")
EMULATED |= {"riscv32": EmulatedRiscv(riscv.Riscv32), "riscv64": EmulatedRiscv(riscv.Riscv64)}
TABLES |= dict.fromkeys(RISCV, (riscv.RISCV,))
TRAPS |= {each: {"ebreak": "ebreak"} for each in RISCV}
QUICK_ROUNDS |= dict.fromkeys(RISCV, 8)
ABSENT = {"riscv32": set(variants("<add sub mul sll srl sra div divu rem remu addi slli srli srai>w | ld | sd | lwu"))}
ABSENT["riscv32"] |= {"fmv.x.d", "fmv.d.x"}
RUNS = 4  # of each program


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    @cache
    def of(cpu):
        return EMULATED[cpu].record(tmp_path_factory.mktemp(cpu), EMULATED[cpu].programs(QUICK_ROUNDS[cpu]), RUNS)

    return of


@pytest.mark.parametrize("cpu", list(map(grouped, EMULATED)))
@pytest.mark.slow
def test_the_lifter_agrees_on_every_mnemonic(recorded, monkeypatch, cpu):
    used = set()

    def noted(table, mnemonic):
        used.add((id(table), mnemonic))
        return dict.__getitem__(table, mnemonic)

    monkeypatch.setattr(Handlers, "__getitem__", noted)
    assert next(EMULATED[cpu].differences(recorded(cpu)), None) is None
    unused = {each for table in TABLES[cpu] for each in table if (id(table), each) not in used}
    assert unused == {*TRAPS[cpu], *ABSENT.get(cpu, ())}


@pytest.mark.parametrize("cpu", [grouped(each) for each in EMULATED if each not in RISCV])
def test_the_lifter_agrees_with_carries_from_wider_sums(recorded, monkeypatch, cpu):
    monkeypatch.setattr(Builder, "widens_carries", True)
    assert next(EMULATED[cpu].differences(recorded(cpu)), None) is None


@pytest.mark.parametrize(("rounds", "count"), [pytest.param(3, 1000, marks=pytest.mark.slow), long(10, 6000)])
@pytest.mark.parametrize("cpu", EMULATED)
@pytest.mark.long
def test_the_lifter_agrees_on_more_programs_and_on_random_bytes(tmp_path, cpu, rounds, count):
    emulated = EMULATED[cpu]
    sample = emulated.record(tmp_path, emulated.programs(rounds * QUICK_ROUNDS[cpu]) + emulated.encodings(count), RUNS)
    assert next(emulated.differences(sample), None) is None


def without_overflow(*operands):
    total = subtracted(*operands)
    return total._replace(overflow=total.overflow & 0)


def of_a_zero_lower_byte(a, b, borrow=None):
    total = subtracted(a, b, borrow)
    return total._replace(is_zero=total.value[:8].equals(0))


def without_writing_back(owner):
    address = owner.address
    return lambda x, text, *_: address(x, text.removesuffix("!"))


def on_one_side(x, register):
    return x.choice.sides[register][1] if x.choice and register in x.choice.sides else x.b[register]


def by_a_longer_count(a, kind, count):
    masked = a.builder.steps[count.index]
    return shifted_by(a, kind, Bits(a.builder, masked.operands[0], a.bits) & 63 if masked.operands else count)


A64, T32 = aarch64_operands.Instruction, thumb_operands.Instruction
# Each has the programs to look at, and what to replace with what.
FAULTS = {
    "aarch64": {
        "a difference never overflows": ("subs|sbcs|cmp|negs", arm, "subtracted", without_overflow),
        "a base is not written back": ("]!", A64, "address", without_writing_back(A64)),
        "lanes have no signs": ("cmg|smax|smin", aarch64_neon, "is_less", lambda a, b: a.is_below(b)),
    },
    "thumb": {
        "a carry is not added": ("adc", arm, "added", lambda a, b, _: added(a, b)),
        "a base is not written back": ("]!", T32, "address", without_writing_back(T32)),
        "an IT block always accesses memory": (r"\bit.*str", T32, "when", None),
        "an else sees what its then wrote": (r"\bit+e", T32, "get", on_one_side),
    },
    "riscv32": {
        "a comparison has no signs": ("slt", riscv, "is_less", lambda a, b: a.is_below(b)),
        "a quotient has no signs": ("div|rem", riscv, "quotient", lambda a, b, _: a.apply(Op.DIVIDE, b)),
    },
    "riscv64": {
        "nothing has its sign extended": ("mulh|l[bhw] ", riscv, "extended", lambda a, bits, _: a.resized(bits)),
        "a word is shifted by six bits of the count": ("s..w", riscv, "shifted_by", by_a_longer_count),
    },
    "avr": {
        "a difference never overflows": ("sub|sbc|cp", avr, "subtracted", without_overflow),
        "a pair is zero if its lower byte is": ("sbc|cpc", avr, "subtracted", of_a_zero_lower_byte),
        "a pair takes adc for sbc": ("(sub|cp).*adc", avr, "_CONTINUATIONS", avr._CONTINUATIONS | {"adc": "-"}),
        "two pointers are swapped": ("ld|st", avr, "_POINTERS", {"X": "r28", "Y": "r26", "Z": "r30"}),
    },
}


def cases(table):
    return [pytest.param(cpu, each, marks=pytest.mark.xdist_group(cpu)) for cpu in table for each in table[cpu]]


@pytest.mark.parametrize(("cpu", "fault"), cases(FAULTS))
def test_a_fault_in_the_lifter_is_caught(recorded, monkeypatch, cpu, fault):
    pattern, *change = FAULTS[cpu][fault]
    sample = recorded(cpu)
    monkeypatch.setattr(*change)
    assert any(EMULATED[cpu].differences(sample, pattern))


@pytest.fixture
def assembled(tmp_path):
    """Gives a function for each text, which lifts the block at its start."""

    def lifters(cpu, texts):
        program, _ = EMULATED[cpu].built(tmp_path, texts)
        code = Code(program, EMULATED[cpu].cpu())
        return {text: lambda i=i: code.block(code.symbol(f"p{i}")) for i, text in enumerate(texts)}

    return lifters


def listed(texts):
    return [each.strip() for each in re.split(r"[|\n]", texts.strip())]


@pytest.mark.parametrize("cpu", ["aarch64", "thumb"])
def test_a_trap_stops(assembled, cpu):
    assert [lift().exit for lift in assembled(cpu, TRAPS[cpu].values()).values()] == [Exit.STOP] * 2


@pytest.mark.parametrize("cpu", RISCV)
def test_how_riscv_leaves_a_block(assembled, cpu):
    exits = dict.fromkeys(("ebreak", "c.ebreak"), Exit.STOP) | dict.fromkeys(("ret", "c.jr ra"), Exit.RETURN)
    exits |= dict.fromkeys(("jal finish", "call finish", "c.jalr a0"), Exit.CALL)
    exits |= dict.fromkeys(("tail finish", "jr t0", "jal t0, finish"), Exit.JUMP)
    texts = {f".option rvc; {text}" if text.startswith("c.") else text: kind for text, kind in exits.items()}
    assert {text: lift().exit for text, lift in assembled(cpu, texts).items()} == texts


# Each has the registers that its time depends on.
TIMED = {
    "aarch64": {"udiv x0, x1, x2": "x1 x2", "sdiv w0, w1, w2": "x1 x2", "prfm 7, [x3]": "x3", "umulh x0, x1, x2": ""},
    "thumb": {
        "udiv r0, r1, r2": "r1 r2",
        "it eq; sdiveq r0, r1, r2": "r1 r2 Z",
        "pld [r3]": "r3",
        "it eq; vmoveq r0, r1, d0": "Z",
        "it eq; umaaleq r0, r1, r2, r3": "",
    },
    "riscv32": {"div a0, a1, a2": "a1 a2", "remu zero, a1, a2": "a1 a2", "ori zero, a3, 1": "a3", "mul a0, a1, a2": ""},
    "riscv64": {"divuw a0, a1, a2": "a1 a2", "rem a0, a1, a2": "a1 a2", "mulhu a0, a1, a2": ""},
}


def read_for(block, step):
    return {step.name} if step.op is Op.GET else {x for i in step.operands for x in read_for(block, block.steps[i])}


@pytest.mark.parametrize("cpu", TIMED)
def test_what_takes_its_time_from_data_says_so(assembled, cpu):
    for text, lift in assembled(cpu, TIMED[cpu]).items():
        block = lift()
        found = {name for each in block.steps if each.op is Op.TIMED for name in read_for(block, each)}
        assert found == set(TIMED[cpu][text].split()), text


def test_the_avr_adds_a_pair_at_once_unless_its_halves_depend_on_each_other(assembled):
    fused = listed("add r24, r2; adc r25, r3 | subi r30, 1; sbci r31, 2 | cpi r24, 1; ldi r16, 2; cpc r25, r16")
    apart = listed("add r24, r2; adc r25, r24 | sub r24, r2; adc r25, r3 | subi r16, 1; ldi r16, 2; sbc r25, r3")
    for text, lift in assembled("avr", fused + apart).items():
        assert {x.bits for x in lift().steps if x.op in (Op.ADD, Op.SUB)} == {16 if text in fused else 8}, text


REFUSED = {
    "aarch64": """
        svc 0 | mrs x0, tpidr_el0 | fadd d0, d1, d2 | fmov d0, 1.0 | aese v0.16b, v1.16b | sqadd v0.4s, v1.4s, v2.4s
        .inst 0x04e00000 | .inst 0xf8408400 | .inst 0xa9400020 | .inst 0x9bc20020 | .inst 0xc8020020 | .inst -1
    """,
    "thumb": """
        svc 0 | vadd.f32 s0, s1, s2 | vmov.f32 s0, 1.0 | ldrex r0, [r1] | qadd r0, r1, r2
        mrs r0, primask | mrs r0, xpsr | msr apsr_g, r0 | msr apsr_nzcvqg, r0 | .inst.w 0xf3808000 | .inst.w 0xf3e08000
        .inst.n 0xbfe8; nop | .inst.n 0xbf04, 0x4770, 0xbf00 | .inst.n 0xbf08, 0xbf08 | .inst.n 0xbf08, 0x0008
        .inst.n 0xbf08, 0xd000 | .inst.n 0x4771 | .inst.w 0xebc8ec62 | .inst.w 0xfa4ff5e3 | .inst.w 0xf3c22c2d
        .inst.w 0xf7c22c0d | .inst.w 0xfab1f082 | .inst.w 0xf3612001 | .inst.w 0xec900a00 | .inst.w 0xec90fa04
        .inst.w 0xeb080d08 | .inst.w 0xeb08000d | .inst.w 0xf8b1f000 | .inst.w 0xfba20003 | .inst.w 0xf8500b04
    """,
    "riscv32": """
        ecall | fadd.s f0, f1, f2 | fneg.d f0, f1 | fsgnj.d f0, f1, f2 | lr.w a0, (a1) | amoadd.w a0, a1, (a2)
        .word 0x0005b503 | .word 0x0005e503 | .word 0x00a5b023 | .word 0x02051513 | .word 0x0015051b | .word 0xe2000553
        .half 0, 0 | .half 0x1502, 1 | .half 0x9101, 1 | .half 0x9d0d, 1 | .half 0x6101, 1 | .half 0x4002, 1 | .word -1
    """,
    "riscv64": """
        .word 0x0205151b | .word 0x0005f503 | .word 0x20b52533 | .word 0x40b57533 | .word 0x60051513 | .word 0xc0001073
        .half 0x2001, 1 | .half 0x6002, 1 | .half 0x8002, 1 | .half 0x6501, 1 | .half 0x9d4d, 1 | .half 0x8000, 1
    """,
    "avr": "sleep | reti | spm | fmul r16, r17 | in r0, 5 | sbi 5, 1 | lds r0, 0x5f | .word 0x91ad | .word 0xffff",
}


@pytest.mark.parametrize("cpu", REFUSED)
def test_anything_else_is_refused(assembled, cpu):
    for text, lift in assembled(cpu, listed(REFUSED[cpu])).items():
        with pytest.raises(NotProvedError):
            pytest.fail(f"{text} gives {lift()}")


@pytest.mark.parametrize("cpu", EMULATED)
def test_a_file_picks_its_lifter(tmp_path, cpu):
    EMULATED[cpu].built(tmp_path, [])
    data = (tmp_path / "program").read_bytes()
    assert type(load_code(data).cpu) is EMULATED[cpu].cpu
    with pytest.raises(NotAProgramError, match="for the machine EM_MIPS, and only these are modelled: x86-64, "):
        load_code(data[:18] + bytes([8, 0]) + data[20:])


@pytest.mark.parametrize(("flags", "kept"), [(0, ""), (2, "f8"), (4, "f8 f8.high"), (6, None), (8, None)])
def test_a_riscv_file_tells_its_abi_and_its_global_pointer(tmp_path, flags, kept):
    program, _ = EMULATED["riscv32"].built(tmp_path, [])
    data = bytearray((tmp_path / "program").read_bytes())
    data[36] = flags
    if kept is None:
        with pytest.raises(NotAProgramError, match="only ilp32 and lp64"):
            load_code(bytes(data))
        return
    cpu = load_code(bytes(data)).cpu
    assert cpu.kept_registers & {"f7", "f8", "f8.high"} == set(kept.split())
    assert cpu.fixed_registers == {"gp": program.symbols["__global_pointer$"][0]}
