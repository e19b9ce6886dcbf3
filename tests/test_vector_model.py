"""The model of AVX-512 against the processor and against Bochs, on seeded programs. Then libraries on Bochs."""

import ast
import re
import subprocess
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest
from capstone import x86_const

from bochs import build_for_bochs, run_on_bochs
from curvesmith.ir.lanes import Kind, LaneParameter, Storage
from curvesmith_verify.smt.verdict import NotProvedError
from curvesmith_verify.vectors import avx512, graph
from curvesmith_verify.vectors.graph import FACTOR_MAX, ONES, Op
from curvesmith_verify.vectors.machine import Machine
from support import ROOT, long, need_cpu_for, need_program, plan_of, replace_once, spec_text, write_library

PROGRAMS, STEPS, RUNS = 600, 14, 3
WORDS = 1400  # of each array. A displacement of one byte reaches word 1016.
LOG = 1100  # from this word of the output on, each result has a place of its own
PAINT = 0xA5A5A5A5A5A5A5A5
ARGUMENTS = {"rdi": "edi", "rsi": "esi", "rdx": "edx", "rcx": "ecx", "r8": "r8d", "r9": "r9d"}
LETTERS = {2: "x", 4: "y", 8: "z"}
SHIFTS = (0, 1, 12, 51, 52, 63, 64, 65, 128, 255)
# {D} is a destination that may be masked, {d} one that is not, and {a} a register. {B} is a register, memory or a
# broadcast, and {b} one of the first two. {i} is a register that holds constants.
FORMS = """
    vpaddq {D}, {a}, {B} | vpsubq {D}, {a}, {B} | vpmullq {D}, {a}, {B} | vpsllvq {D}, {a}, {B} | vpsrlvq {D}, {a}, {B}
    vpandq {D}, {a}, {B} | vporq {D}, {a}, {B} | vpxorq {D}, {a}, {B} | vpternlogq {D}, {a}, {B}, 0xf8
    vpsllq {D}, {B}, {shift} | vpsrlq {D}, {B}, {shift} | vpmadd52luq {D}, {a}, {B} | vpmadd52huq {D}, {a}, {B}
    vpblendmq {D}, {a}, {B} | vpclmulqdq {d}, {a}, {b}, {byte} | vpermilpd {D}, {B}, {byte} | vpermq {D}, {B}, {byte}
    vpermq {D}, {i}, {B} | vpermt2q {D}, {i}, {B} | vpxor {d}, {a}, {a} | vpxord {d}, {a}, {a}
    vpbroadcastq {D}, {word} | vpbroadcastq {D}, {general} | vpcmpeqq {k}, {a}, {B} | vpmovm2q {d}, {k}
    vmovdqu64 {D}, {b} | vmovdqu64 {output}, {a} | vmovdqu64 {frame}, {a} | vmovdqa64 {D}, {a}
    vmovdqa64 {D}, {slot} | vmovdqa64 {masked_slot}, {a}
    kmovb {k}, {half} | kmovb {k}, {bits} | neg {half} | vzeroupper | nop
"""
FORMS = [each.strip() for line in FORMS.strip().splitlines() for each in line.split("|")]


def some_word(rng):
    edges = (0, ONES, 1 << 63, FACTOR_MAX, FACTOR_MAX + 1, 1 << 32, rng.choice(SHIFTS), rng.randrange(64))
    return rng.choice(edges) if rng.random() < 0.5 else rng.getrandbits(64)


class Program:
    """Keeps to a few registers, so that results are used again, and stores each whole register that it changes."""

    def __init__(self, name):
        self.name, self.rng = name, Random(name)
        rng = self.rng
        self.roles = dict(zip(rng.sample([*ARGUMENTS], 6), "rawxyz", strict=True))
        self.output, self.input, *self.generals = self.roles
        self.vectors = rng.sample(range(16), 3) + rng.sample(range(16, 32), 3)
        self.masks, self.constant_masks = [f"k{each}" for each in rng.sample(range(1, 8), 3)], set()
        self.frame_words = rng.choice((16, 64, 1200))
        self.slots = [0, 8, self.frame_words - 16, self.frame_words - 8]
        self.lines, self.pool, self.logged = ["endbr64"], [], LOG
        frame = 8 * self.frame_words + 64
        for start in range(0, frame, 4096):
            self.lines += ["or qword ptr [rsp], 0"] * bool(start) + [f"sub rsp, {min(4096, frame - start)}"]
        self.lines += ["lea rax, [rsp + 63]", "and rax, -64"]
        self.lines += [f"vmovdqu64 zmm{each}, [{self.input} + {8 * self.offset()}]" for each in self.vectors]
        self.lines += [f"vmovdqa64 [rax + {8 * each}], zmm{rng.choice(self.vectors)}" for each in self.slots]
        for each in self.masks:
            self.step(rng.choice(("kmovb {k}, {bits}", "kmovb {k}, {bits}", "kmovb {k}, {half}")), each)
        ends = []
        for form in rng.choices(FORMS, k=STEPS):
            ends.append(len(self.lines))
            self.step(form, rng.choice(self.masks))
        start, end = sorted(rng.sample(ends, 2))
        kernel, self.lines[start:end] = self.lines[start:end], [f"call {name}_kernel"]
        for each in self.vectors:
            self.log(each)
        for each in self.slots:
            self.lines.append(f"vmovdqa64 zmm0, [rax + {8 * each}]")
            self.log(0)
        head = [f'.section .text.{name}, "ax"', f".globl {name}", f"{name}:"]
        tail = [f"add rsp, {frame}", "ret", f"{name}_kernel:", *kernel, "ret", ".section .rodata", *self.pool, ""]
        self.text = "\n".join([*head, *self.lines, *tail])

    @property
    def parameters(self):
        arrays = {name: Storage(name, (ONES,) * WORDS) for name in "ra"}
        names = [self.roles[each] for each in ARGUMENTS]
        return [LaneParameter(x, Kind.DATA if x in arrays else Kind.INDEX, arrays.get(x), x == "r") for x in names]

    def step(self, form, mask):
        rng, mnemonic = self.rng, form.split()[0]
        lanes = rng.choice({"vpxor": (2, 4), "vpermq": (4, 8)}.get(mnemonic, (2, 4, 4, 8, 8)))
        # vpxor has no EVEX form, which the upper registers need.
        target, a, b, indices = rng.choices(self.vectors[: 3 if mnemonic == "vpxor" else None], k=4)
        register, size = f"{LETTERS[lanes]}mm{{}}".format, f"{LETTERS[lanes]}mmword ptr "
        in_memory, is_broadcast = rng.random() < 0.6, "{B}" in form and rng.random() < 0.4
        # The model refuses an access under a mask that depends on data.
        is_access = re.search("{(word|output|frame|slot|masked_slot)}", form) or (in_memory and "{b}" in form.lower())
        masking = f"{{{mask}}}" * (rng.random() < 0.6 and (mask in self.constant_masks or not is_access))
        memory = self.memory()
        source = f"qword ptr {memory}{{1to{lanes}}}" if is_broadcast else size + memory
        slot = f"{size}[rax + {8 * (rng.choice(self.slots) + rng.randrange(0, 8, lanes))}]"
        if "{i}" in form:
            self.lines.append(f"vmovdqu64 {register(indices)}, {self.constant(rng.getrandbits(64) for _ in range(8))}")
        line = form.format(
            D=register(target) + masking + "{z}" * (bool(masking) and rng.random() < 0.5),
            d=register(target),
            a=register(a),
            i=register(indices),
            **dict.fromkeys("bB", source if in_memory else register(b)),
            k=mask,
            word=f"qword ptr {memory}",
            bits=f"byte ptr {self.constant([rng.choice((0, 255, *rng.randbytes(6)))])}",
            output=f"{size}[{self.output} + {8 * self.offset()}]{masking}",
            frame=f"{size}{self.in_frame()}{masking}",
            slot=slot,
            masked_slot=slot + masking,
            general=rng.choice(self.generals),
            half=ARGUMENTS[rng.choice(self.generals)],
            shift=rng.choice(SHIFTS),
            byte=rng.getrandbits(8),
        )
        self.lines.append(line)
        if mnemonic in ("kmovb", "vpcmpeqq"):
            self.constant_masks = self.constant_masks | {mask} if "{bits}" in form else self.constant_masks - {mask}
        if mnemonic == "vpcmpeqq":
            self.lines.append(f"vpmovm2q zmm{target}, {mask}")
        if mnemonic == "vpcmpeqq" or "{d}" in form.lower():
            self.log(target)

    def log(self, number):
        self.lines.append(f"vmovdqu64 [{self.output} + {8 * self.logged}], zmm{number}")
        self.logged += 8

    def offset(self):
        """In words. One byte holds it if it is a small multiple of the operand's size."""
        return self.rng.choice((0, 1, 2, 4, 8, 16)) * self.rng.randrange(64) + self.rng.choice((0, 0, 0, 1, 8, 16))

    def in_frame(self):
        return f"[rax + {8 * (self.rng.choice(self.slots[::2]) + self.rng.randrange(9))}]"

    def constant(self, words):
        label = f".L{self.name}_{len(self.pool)}"
        self.pool.append(f"{label}: .quad {', '.join(map(hex, words))}")
        return f"[rip + {label}]"

    def memory(self):
        match self.rng.randrange(4):
            case 0:
                return self.constant(some_word(self.rng) for _ in range(8))
            case 1:
                return self.in_frame()
        return f"[{self.input} + {8 * self.offset()}]"


class Sample(NamedTuple):
    executable: Path
    code: bytes
    runs: list  # each is a program, where its array starts in `words`, and its other arguments
    words: list


def build_sample(folder, programs):
    rng = Random(0)
    words = [some_word(rng) for _ in range(2 * WORDS)]
    runs = [(x, rng.randrange(WORDS), {y: some_word(rng) for y in "wxyz"}) for x in programs for _ in range(RUNS)]
    calls = []
    for program, start, values in runs:
        arguments = {"r": "r", "a": f"words + {start}"} | {name: f"{value:#x}u" for name, value in values.items()}
        given = ", ".join(f"(uint64_t)({arguments[each.name]})" for each in program.parameters)
        calls.append(f"{{{program.name}, {{{given}}}}},")
    definitions = [
        f"routine {', '.join(each.name for each in programs)};",
        f"static uint64_t r[{WORDS}], words[] = {{{', '.join(map(hex, words))}}};",
        f"static const call calls[] = {{{''.join(calls)}}};",
    ]
    (folder / "calls.h").write_text("\n".join([f"#define PAINT {PAINT:#x}", *definitions, ""]))
    (folder / "programs.s").write_text(".intel_syntax noprefix\n" + "".join(each.text for each in programs))
    driver = ROOT / "tests/fixtures/bochs/driver.c"
    subprocess.run(["cc", "-c", "-Wa,--noexecstack", "programs.s"], cwd=folder, check=True)
    subprocess.run(["cc", "-O2", "-static", "-I.", driver, "programs.o", "-o", "sample"], cwd=folder, check=True)
    return Sample(folder / "sample", (folder / "programs.o").read_bytes(), runs, words)


def disagreements(sample, printed):
    """The text of each program for which the model leaves other words in the output than were printed."""
    last = None
    for (program, start, values), line in zip(sample.runs, printed.splitlines(), strict=True):
        if program is not last:
            last, machine = program, avx512.run_function(sample.code, program.name, program.parameters)
        inputs = {("a", i): word for i, word in enumerate(sample.words[start : start + WORDS])}
        results = machine.graph.evaluate(inputs | {(name, 0): value for name, value in values.items()})
        modelled = {i: results[node] for (_, i), node in machine.stored.items() if results[node] != PAINT}
        real = {int(i): int(word, 16) for i, word in re.findall(r"(\d+)=(\w+)", line)}
        if wrong := sorted({8 * i for i, _ in modelled.items() ^ real.items()}):
            yield f"at the bytes {wrong} of {program.output}:\n{program.text}"


def run_on_processor(executable):
    return subprocess.run([executable], check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module", params=["processor", pytest.param("bochs", marks=pytest.mark.slow)])
def observed(request, tmp_path_factory):
    programs = [Program(f"f{i}") for i in range(PROGRAMS)]
    if request.param == "bochs":
        need_bochs()
        for each in programs:  # Bochs 2.7 takes this one count for 0. Intel's manual says that it clears the word.
            each.text = re.sub(r"(?m)^(vpsrlq .*), 64$", r"\1, 66", each.text)
    else:
        need_cpu_for("x86_64-avx512")
    sample = build_sample(tmp_path_factory.mktemp("sample"), programs)
    return sample, (run_on_bochs if request.param == "bochs" else run_on_processor)(sample.executable)


def need_bochs():
    need_cpu_for("x86_64-dispatch")  # for the compiler
    need_program("bochs")


def test_the_programs_have_every_modelled_instruction():
    constants = (x.value for x in ast.walk(ast.parse(Path(avx512.__file__).read_text())) if isinstance(x, ast.Constant))
    modelled = {each for each in constants if isinstance(each, str) and hasattr(x86_const, f"X86_INS_{each.upper()}")}
    text = "".join(Program(f"f{i}").text for i in range(PROGRAMS))
    assert set(re.findall(r"(?m)^([a-z]\w*)(?: |$)", text)) == modelled
    assert {int(each) for each in re.findall(r"mm(\d+)", text)} == set(range(32))


@pytest.mark.xdist_group("vector model")
def test_the_model_agrees(observed):
    if found := next(disagreements(*observed), None):
        pytest.fail(found)


def test_a_mask_on_half_words_is_refused(tmp_path):
    """Its eight bits would clear only half of the register."""
    need_cpu_for("x86_64-dispatch")
    lines = ("kmovb k1, byte ptr [rip + all]", "vpxor xmm0, xmm0, xmm0", "vpxord zmm0{k1}, zmm0, zmm0", "ret")
    (tmp_path / "f.s").write_text("\n".join([".intel_syntax noprefix", ".globl f", "f:", *lines, "all: .byte 255", ""]))
    subprocess.run(["cc", "-c", "f.s"], cwd=tmp_path, check=True)
    with pytest.raises(NotProvedError, match=r"vpxord .* not modelled"):
        avx512.run_function((tmp_path / "f.o").read_bytes(), "f", [])


def keeping_the_upper_lanes(machine, register, words):
    number = int(register[3:])
    machine.vectors[number] = [*words, *machine.vectors.get(number, [])[len(words) :]]


FAULTS = {
    "a shift by 64 wraps": lambda patch: patch.setitem(graph._MEANINGS, Op.SHL, lambda a, b: a << b % 64),
    "a factor has 53 bits": lambda patch: patch.setitem(
        graph._MEANINGS, Op.HIGH_PRODUCT, lambda a, b: (a % 2**53) * (b & FACTOR_MAX) >> 52
    ),
    "or is xor": lambda patch: patch.setitem(avx512._LANEWISE, "vporq", Op.XOR),
    "the upper lanes stay": lambda patch: patch.setattr(Machine, "set_vector", keeping_the_upper_lanes),
}


@pytest.mark.xdist_group("vector model")
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_model_is_caught(observed, monkeypatch, fault):
    FAULTS[fault](monkeypatch)
    assert any(disagreements(*observed))


def libraries():
    yield pytest.param("secp256k1", "x86_64-avx512", marks=pytest.mark.slow)
    for name in ("fourq", "Curve25519", "P-384", "ted127-glv4", "gls254"):
        yield long(name, "x86_64-avx512")
    yield long("secp256k1", "x86_64-dispatch")


@pytest.mark.parametrize(("name", "target"), list(libraries()))
def test_a_library_passes_on_bochs(tmp_path, name, target):
    need_bochs()
    plan = plan_of(spec_text(name), target)
    write_library(plan, tmp_path)
    paths = "0 1 2 3 " * (target == "x86_64-dispatch")
    if paths:
        replace_once(tmp_path / "test/harness.c", "test_routines();", 'printf("%d ", path); test_routines();')
    build_for_bochs(tmp_path, plan.prefix, "obj/harness", "obj/wiping")
    assert re.fullmatch(paths + r"[1-9]\d+ passed, 0 failed\n", run_on_bochs(tmp_path / "obj/harness"))
    assert re.fullmatch(r"[1-9]\d+ passed, 0 failed\n", run_on_bochs(tmp_path / "obj/wiping"))
