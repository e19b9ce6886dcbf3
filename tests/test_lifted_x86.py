"""The x86-64 lifter of linked code against the processor and Bochs, on seeded programs. Then on whole libraries."""

import re
import subprocess
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest
from elftools.elf.elffile import ELFFile

from bochs import run_on_bochs
from curvesmith.targets.registry import find_target, why_not_runnable
from curvesmith_verify.linked.blocks import Builder, Exit
from curvesmith_verify.linked.code import Code
from curvesmith_verify.linked.cpus import x86, x86_integers, x86_moves, x86_shuffles, x86_vectors
from curvesmith_verify.linked.cpus.cpu import NotModelledError
from curvesmith_verify.linked.cpus.x86_operands import GENERAL, LANES, MASKS, Instruction
from curvesmith_verify.linked.operations import PURE, Op, compute
from curvesmith_verify.linked.program import Program, load_program
from lifted import Run
from support import (
    ROOT,
    SMALL_CURVES,
    SharedLibrary,
    compile_sources,
    long,
    make,
    need_cpu_for,
    need_program,
    plan_of,
    spec_text,
    write_library,
)
from x86_programs import all_forms, some_programs, some_word

RUNS = 4  # of each program
STATES, STRIDE = 200, 29  # The states overlap, each so many words after the last.
FLAG_BITS = {"cf": 0, "zf": 6, "sf": 7, "of": 11}
# The words of the driver's state. Its memory follows.
STATE = (*GENERAL, "flags", *[None] * 7, *MASKS, *(lane for each in LANES.values() for lane in each))
WORDS = len(STATE) + 64
HIGHEST_LANES = {lane for each in LANES.values() for lane in each[4:]}
CPU = x86.X86()


class UndefinedError(Exception):
    pass


class ExactRun(Run):
    """None is a value that may depend on an undefined one."""

    def __init__(self, code):
        super().__init__(code)
        self.accessed = set()

    def block(self, block):
        values = []
        for step in block.steps:
            operands = [values[each] for each in step.operands]
            if step.op is Op.SELECT and operands[0] is not None:
                values.append(operands[2 - operands[0]])
            elif step.op in PURE:
                values.append(None if None in operands else compute(step.op, step.bits, step.number, *operands))
            elif None in operands and step.op not in (Op.SET, Op.TIMED):
                raise UndefinedError
            else:
                values.append(None if step.op is Op.UNDEFINED else self.do(step, *operands))
            if step.op in (Op.LOAD, Op.STORE) and operands[-1]:
                self.accessed.update(range(operands[0], operands[0] + step.bits // 8))
        if values[block.condition] is None:
            raise UndefinedError
        assert not (values[block.condition] and block.exit is Exit.STOP), "it traps"
        return values[block.target] if values[block.condition] else block.following


class Sample(NamedTuple):
    executable: Path
    runs: list  # each is a program, and where its state starts in `words`
    words: list
    printed: list
    has_avx_512: bool


def observe(folder, where, seed):
    rng, has_avx_512 = Random(seed), where != "processor"
    programs, words = some_programs(rng, has_avx_512), [some_word(rng) for _ in range(STRIDE * STATES + WORDS)]
    if where == "bochs":  # Bochs 2.7 takes a right shift by 64 for one by 0, unlike Intel's manual.
        words = [66 if each == 64 else each for each in words]
        for each in programs:
            each.text = re.sub(r"(?m)(vpsr[al]q .*), 64$", r"\1, 66", each.text)
            # It also scales these two instructions' short displacements each as the other's.
            each.text = re.sub("{evex} (?=vpinsrb|vpextrw)", "{evex} {disp32} ", each.text)
    runs = [(each, STRIDE * rng.randrange(STATES)) for each in programs for _ in range(RUNS)]
    lines = [f".Lf{i}: {each.text}\njmp finished" for i, each in enumerate(programs)]
    lines += [".section .rodata", "runs:", *(f".quad .Lf{i // RUNS}, words + {8 * x[1]}" for i, x in enumerate(runs))]
    (folder / "programs.s").write_text("\n".join([*lines, ".quad 0", "words:", *(f".quad {x}" for x in words), ""]))
    options = ["-static", "-nostdlib", "-Wl,-z,noexecstack", "-I.", f"-DWORDS={WORDS}", f"-DAVX_512={has_avx_512:d}"]
    subprocess.run(["cc", *options, ROOT / "tests/fixtures/lifted/x86_driver.S", "-o", "run"], cwd=folder, check=True)
    executable = folder / "run"
    printed = run_on_bochs(executable) if where == "bochs" else subprocess.check_output([executable], text=True)
    return Sample(executable, runs, words, printed.splitlines(), has_avx_512)


def disagreements(sample, pattern=""):
    """Of the programs that have the pattern. All that one instruction leaves must be defined, but for some flags."""
    program = load_program(sample.executable.read_bytes())
    table, memory, middle, end = (program.symbols[x][0] for x in ("runs", "memory", "middle", "finished"))
    run = ExactRun(Code(program, CPU))
    state_at = cache(lambda start: as_state(dict(enumerate(sample.words[start : start + WORDS])), memory))
    for i, ((each, start), line) in enumerate(zip(sample.runs, sample.printed, strict=True)):
        if not re.search(pattern, each.text):
            continue
        (given, data), changes = state_at(start), re.findall("(.{4})(.{16})", line)
        registers, left = as_state({int(place, 16): int(word, 16) for place, word in changes}, memory)
        expected = given | registers
        run.registers, run.memory, run.accessed = given | {"rsp": middle}, dict(data), set()
        try:
            run.run(int.from_bytes(program.constant(table + 16 * i, 8), "little"), end)
        except UndefinedError:
            assert not each.is_single, each.text
            continue
        may_be_undefined = run.registers if not each.is_single or re.search("bs[fr] ", each.text) else FLAG_BITS
        differing = [(x, value) for x, value in run.registers.items() if value != expected[x]]
        wrong = {x for x, value in differing if value is not None or x not in may_be_undefined}
        wrong = wrong if sample.has_avx_512 else wrong - HIGHEST_LANES
        wrong |= {"memory"} if run.memory != data | left else set()
        accessed = {x - memory for x in run.accessed if x >= memory}
        wrong |= {"accesses"} if each.accessed and accessed != set(each.accessed) else set()
        if wrong:
            yield f"in {sorted(wrong)} after:\n{each.text}"


def as_state(words, memory):
    """The registers and the bytes that some numbered words of the driver's state stand for."""
    registers, data = {}, {}
    for place, word in words.items():
        if place >= len(STATE):
            data.update(enumerate(word.to_bytes(8, "little"), memory + 8 * (place - len(STATE))))
        elif STATE[place] == "flags":
            registers |= {name: word >> bit & 1 for name, bit in FLAG_BITS.items()}
        elif STATE[place]:
            registers[STATE[place]] = word
    return registers, data


def need(where):
    need_cpu_for({"processor": "x86_64-adx", "processor with AVX-512": "x86_64-avx512"}.get(where, "x86_64-dispatch"))
    if where == "bochs":
        need_program("bochs")


@pytest.fixture(scope="module")
def observed(tmp_path_factory):
    @cache
    def sample(where, seed):
        need(where)
        return observe(tmp_path_factory.mktemp("sample"), where, seed)

    return sample


def test_the_programs_have_every_modelled_instruction():
    text = "; ".join(x.mnemonic for has_avx_512 in (False, True) for x in all_forms(has_avx_512))
    used = set(re.findall(r"\w+", text.replace("rep ", "rep_")))
    assert {*x86.MEANINGS, *x86_moves.STRINGS} - used == {"cpuid", "xgetbv"}
    assert {x.mnemonic for x in all_forms(True) if x.is_masked} == set(x86.UNITS)


PLACES = ("processor", "processor with AVX-512", "bochs")


@pytest.mark.xdist_group("lifted x86")
@pytest.mark.parametrize(
    ("where", "seed"),
    [
        ("processor", 0),
        *(pytest.param(each, 0, marks=pytest.mark.slow) for each in PLACES[1:]),
        *(long(*each) for each in product(PLACES, range(1, 6))),
    ],
)
def test_the_lifter_agrees(observed, where, seed):
    if found := next(disagreements(observed(where, seed)), None):
        pytest.fail(found)


@pytest.mark.xdist_group("lifted x86")
def test_the_lifter_agrees_with_carries_from_wider_sums(observed, monkeypatch):
    monkeypatch.setattr(Builder, "widens_carries", True)
    assert next(disagreements(observed("processor", 0)), None) is None


def without_carry_in(a, b, carry=None):
    return a + b + (0 if carry is None else carry.resized(a.bits)), (a + b).is_below(a)


def keeping_the_upper_half(x, value):
    old = x.b[x.operands[0].name]
    Instruction.write(x, x.operands[0], value)
    x.b[x.operands[0].name] |= old >> 32 << 32


# Each has the programs to look at, and what to replace with what.
FAULTS = {
    "a carry in never carries out": ("ad(c|ox)", x86_integers, "_sum", without_carry_in),
    "a count is not cut": ("shl .*cl", x86_integers, "_count", lambda x: x.read(x.operands[-1])[:8]),
    "the upper half stays": (r"^not (e|r\d+d)", Instruction, "give", keeping_the_upper_half),
    "less ignores overflow": ("setl ", x86_moves._CONDITIONS, "l", (lambda b: b["sf"], False)),
    "a comparison has no signs": ("pcmpgt", x86_vectors, "_is_less", lambda a, b: a.is_below(b)),
    "an index is ignored": ("vpermd", x86_shuffles, "_picked", lambda _, elements: elements[0]),
}
FAULTS_IN_AVX_512 = {
    "a mask is for words": ("vpxord.*{k", x86.UNITS, "vpxord", 64),
    "a mask is ignored": ("vpcmpeqq.*{k", Instruction, "give_mask", lambda x, _: x.give(x.b[x.mask or "k0"])),
}


@pytest.mark.xdist_group("lifted x86")
@pytest.mark.parametrize("fault", [*FAULTS, *(pytest.param(x, marks=pytest.mark.slow) for x in FAULTS_IN_AVX_512)])
def test_a_fault_in_the_lifter_is_caught(observed, monkeypatch, fault):
    pattern, owner, name, replacement = (FAULTS | FAULTS_IN_AVX_512)[fault]
    sample = observed("processor" if fault in FAULTS else "bochs", 0)
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, name, replacement)
    assert any(disagreements(sample, pattern))


@pytest.fixture
def lifted(tmp_path):
    need_cpu_for("x86_64-dispatch")  # for the assembler

    def block(text):
        (tmp_path / "f.s").write_text(f".intel_syntax noprefix\n{text}\n")
        subprocess.run(["cc", "-c", "f.s"], cwd=tmp_path, check=True)
        with (tmp_path / "f.o").open("rb") as file:
            code, b = ELFFile(file).get_section_by_name(".text").data(), Builder(CPU.registers)
        while b.address < len(code):
            b.address += CPU.lift(b, code[b.address :])
        return b.finished(b.address)

    return block


def steps_of(block, op):
    return [each for each in block.steps if each.op is op]


def test_an_idiom_reads_no_old_value(lifted):
    text = "sbb rax, rax; xor ecx, ecx; sub rdx, rdx; pxor xmm0, xmm0; pcmpeqd xmm1, xmm1; kxorw k1, k1, k1"
    block = lifted(text + "; vpternlogd zmm2, zmm2, zmm2, 255; vpxord xmm16, xmm16, xmm16; kxnorw k2, k0, k0")
    assert [each.name for each in steps_of(block, Op.GET)] == ["cf"]


def test_data_is_moved_without_arithmetic(lifted):
    text = "bswap rax; mov ah, cl; movzx ecx, dx; rorx rdx, rdx, 8; punpcklbw xmm0, [rsi]; psrlq xmm1, 32"
    block = lifted(text + "; pslldq xmm2, 3; pinsrw xmm3, eax, 2; vpermq ymm4, ymm4, 27; vpalignr ymm5, ymm5, ymm6, 5")
    arithmetic = [x for x in block.steps if x.op in PURE - {Op.CONSTANT, Op.EXTRACT, Op.CONCAT}]
    assert [each.op for each in arithmetic] == [Op.ADD]  # for the address of the second lane
    assert max(each.bits for each in block.steps if each.op is not Op.ALIGNED) == 64


@pytest.mark.parametrize("text", ["div rcx", "idiv ecx", "bsf eax, ecx", "prefetcht0 [rcx]", "cpuid", "xgetbv"])
def test_what_takes_its_time_from_data_says_so(lifted, text):
    assert steps_of(lifted(text), Op.TIMED)


@pytest.mark.parametrize(("text", "count"), [("cpuid", 4), ("xgetbv", 2), ("sub rax, fs:0x28", 1)])
def test_the_environment_is_read(lifted, text, count):
    assert len(steps_of(lifted(text), Op.ENVIRONMENT)) == count


@pytest.mark.parametrize(
    ("text", "accessed"),
    [
        ("vmovdqu64 zmm0{k1}, [rax]", range(8, 24)),
        ("vmovdqu32 [rax]{k1}, zmm0", range(4, 12)),
        ("vpaddq xmm0{k1}{z}, xmm1, [rax]", range(8, 16)),
        ("vpaddq zmm0{k2}, zmm1, [rax]{1to8}", ()),
        ("vpermq zmm0{k2}, [rax], 0", range(64)),
        ("xor ecx, ecx; cmovne rdx, [rax]", range(8)),
        ("xor ecx, ecx; rep movsq", ()),
    ],
)
def test_the_bytes_that_are_accessed(lifted, text, accessed):
    run = ExactRun(Code(Program("EM_X86_64", [], []), CPU))
    run.registers |= {"rax": 0, "k1": 0b110, "k2": 0x100}
    run.block(lifted(text))
    assert run.accessed == set(accessed)


@pytest.mark.parametrize(
    "text", ["xor ecx, ecx; div ecx", "mov edx, ecx; div ecx", "mov eax, 1 << 31; cdq; idiv edx", "ud2", "hlt", "int3"]
)
def test_a_trap_stops(lifted, text):
    with pytest.raises(AssertionError, match="it traps"):
        Run(Code(Program("EM_X86_64", [], []), CPU)).block(lifted(text))


REFUSED = """
    std | jp . | syscall | rdtsc | addsd xmm0, xmm1 | paddq mm0, mm1 | mov rax, fs:0 | mov fs:0x28, rax | mov eax, [ebx]
    mov ax, ds | push ax | pushw 1 | ret 8 | bt [rax], rcx | shld ax, bx, cl | repne movsb | rep cmpsb
    .byte 0x66, 0xc3 | .byte 0xf2, 0xa5 | .byte 0x67, 0xf3, 0xa4 | .byte 0x64, 0xa4 | .byte 0x66, 0x0f, 0xc8 | .byte 6
    vpaddb zmm0{k1}, zmm1, zmm2 | vpermilps xmm0, xmm1, xmm2 | vpermilpd xmm0, xmm1, xmm2 | jmp fword ptr [rax]
    vpgatherqq zmm0{k1}, [rax + zmm1] | rex.w jmp fword ptr [rax] | call fword ptr [rax] | retfq | push fs
    .byte 0x64, 0x3e, 0x8b, 0 | vpaddq zmm0{k1}, zmm1, fs:[rax] | pext eax, ebx, ecx
"""


def test_anything_else_is_refused(lifted):
    for text in re.split(r"[|\n]", REFUSED.strip()):
        with pytest.raises(NotModelledError):
            pytest.fail(f"{text} gives {lifted(text)}")


COMPILERS, LEVELS = ("gcc", "clang", "clang-19"), ("-O0", "-O2", "-O3", "-Os", "-O3 -march=haswell")
TARGETS = ("x86_64-adx", "x86_64-vpclmul", "x86_64-avx512", "x86_64-dispatch", "portable64", "portable32")


def built(folder, curve, target, compiler, flags):
    need_cpu_for("x86_64-dispatch")
    need_program(compiler)
    plan = plan_of(SMALL_CURVES.get(curve) or spec_text(curve), target)
    result = make(write_library(plan, folder), f"CC={compiler}", f"CFLAGS={flags}")
    assert result.returncode == 0, result.stderr
    return plan


def assert_all_of_it_lifts(path):
    with path.open("rb") as file:
        sections = [(x["sh_addr"], x.data()) for x in ELFFile(file).iter_sections() if x["sh_flags"] & 4]
    seen = set()
    for start, code in sections:
        place = 0
        for _, size, mnemonic, operands in CPU._decoder.disasm_lite(code, start):
            if (shape := (mnemonic, re.sub(r"0x\w+", "", operands))) not in seen:
                seen.add(shape)
                try:
                    assert CPU.lift(Builder(CPU.registers), code[place : place + CPU.LONGEST]) == size
                except NotModelledError:
                    pytest.fail(f"{mnemonic} {operands} is not modelled")
            place += size
        assert place == len(code)


class RunWithEveryFeature(Run):
    """So a library that dispatches takes its widest path, where for `Run` it takes the portable one."""

    def do(self, step, *operands):
        return (1 << step.bits) - 1 if step.op is Op.ENVIRONMENT else super().do(step, *operands)


def assert_same_ecdh(path, plan, real, kind=Run):
    library, rng = SharedLibrary(real, plan), Random(0)
    k, peer = rng.randrange(1, plan.curve.order), library.mul_base(rng.randrange(1, plan.curve.order))
    run = kind(Code(load_program(path.read_bytes()), CPU))
    out, secret, public, stack = (i << 32 for i in range(1, 5))
    run.write(secret, k.to_bytes((plan.curve.order.bit_length() + 7) // 8))
    run.write(public, peer)
    run.call(run.code.program.symbols[f"{plan.prefix}_ecdh"][0], stack, [out, secret, public, len(peer)])
    assert (run.registers["rax"] % 2**32, run.registers["rsp"]) == (0, stack)
    assert run.read(out, library.field_bytes) == library.ecdh(k, peer)


def libraries():
    yield pytest.param("folding", "x86_64-adx", "clang", "-O2", marks=pytest.mark.slow)
    yield pytest.param("binary", "x86_64-dispatch", "clang-19", "-O3", marks=pytest.mark.slow)
    yield pytest.param("Montgomery", "portable32", "gcc", "-Os", marks=pytest.mark.slow)
    for i, (target, compiler, level) in enumerate(product(TARGETS, COMPILERS, LEVELS)):
        yield long("binary" if target == "x86_64-vpclmul" else [*SMALL_CURVES][i % 4], target, compiler, level)


@pytest.mark.parametrize(("curve", "target", "compiler", "flags"), list(libraries()))
@pytest.mark.sampled(2)
def test_a_library_lifts_and_gives_the_same_secret(tmp_path, curve, target, compiler, flags):
    plan = built(tmp_path, curve, target, compiler, flags)
    path, real = tmp_path / f"lib{plan.prefix}.so", tmp_path
    assert_all_of_it_lifts(path)
    if why_not_runnable(find_target(target)) or "-march" in flags:
        (real := tmp_path / "portable").mkdir()
        compile_sources(plan_of(SMALL_CURVES[curve]), real)
    for kind in (RunWithEveryFeature, Run)[: 1 + (target == "x86_64-dispatch")]:
        assert_same_ecdh(path, plan, real, kind)


@pytest.mark.long
@pytest.mark.parametrize(("compiler", "flags"), list(product(COMPILERS, ("-O2", "-O3"))))
@pytest.mark.parametrize("curve", ["secp256k1", "gls254", "ted127-glv4"])
def test_a_large_library_lifts(tmp_path, curve, compiler, flags):
    plan = built(tmp_path, curve, "x86_64-dispatch", compiler, flags)
    assert_all_of_it_lifts(tmp_path / f"lib{plan.prefix}.so")


@pytest.mark.slow
def test_a_hardened_program_lifts_and_gives_the_same_secret(tmp_path):
    flags = "-O2 -fplt -fstack-protector-strong -fcf-protection -fstack-clash-protection -D_FORTIFY_SOURCE=2"
    plan = built(tmp_path, "extension", "portable64", "gcc", flags)
    (tmp_path / "main.c").write_text("int main(void) { return 0; }\n")
    archive = ["-Wl,--whole-archive", f"lib{plan.prefix}.a", "-Wl,--no-whole-archive", "-pthread"]
    for name, options in {"fixed": ["-no-pie"], "movable": ["-pie", "-Wl,-z,ibtplt"]}.items():
        subprocess.run(["gcc", "main.c", *archive, *options, "-o", name], cwd=tmp_path, check=True)
        assert_all_of_it_lifts(tmp_path / name)
        assert_same_ecdh(tmp_path / name, plan, tmp_path)
