"""Leaks that are planted in generated C, and then linked, are refuted with their address."""

import re
from itertools import product

import pytest

from curvesmith.claims.timing import timed_exports
from curvesmith_verify.linked.loading import load_code
from curvesmith_verify.smt.verdict import Level, Status
from linked_support import X86, at_start, first_failure, in_one_process, library
from support import long

pytestmark = in_one_process

M4, BODY = "cortex-m4", "fe_decode_body"
BRANCH = "if (in[0] == 0x5a && in[1] == 0xa5 && in[2] == 0x3c) { *(volatile uint8_t *)r = 1; }"
INDEX = "static const volatile uint8_t table[256] = {1}; (void)table[in[0]];"
DIVISION = "volatile uint32_t top = in[0], bottom = 7; top = top / bottom;"
WIDEST = {X86: "unsigned __int128", "aarch64": "unsigned __int128", M4: "uint64_t", "avr": "uint64_t"}
BRANCHES = {X86: r"j\w+", "aarch64": r"b\.\w+|[ct]bn?z", M4: r"b\w\w(\.w)?|cbn?z", "avr": r"br\w\w|cpse|sbr[cs]"}
LOADS = {X86: r"mov\w*", "aarch64": "ldrb", M4: r"ldrb(\.w)?", "avr": "ldd?"}
RISCV = RV32, RV64 = "riscv32", "riscv64"
WIDEST |= {RV32: "uint64_t", RV64: "unsigned __int128"}
BRANCHES |= dict.fromkeys(RISCV, "beq|bne|b(lt|ge)u?")
LOADS |= dict.fromkeys(RISCV, "lbu")


def on(*targets):
    cases = [pytest.param(each, marks=[pytest.mark.slow] * (each != X86)) for each in targets]
    return pytest.mark.parametrize("target", cases)


every_cpu = on(X86, "aarch64", M4, "avr", *RISCV)


def planted(target, code):
    built = library(target, "gcc", "-Os" if target == "avr" else "-O2")
    binary = built.link("fe_decode", ("fe.c", *at_start(BODY, code)))
    return built.timing("fe_decode", binary), binary


def assert_refuted(verdict, binary, instruction, function, problem):
    assert verdict.status is Status.REFUTED, verdict
    found = re.fullmatch(r"`(\S+)[^`]*` at (0x\w+) \((\w+)\+(0x\w+)\): (.*)", verdict.detail)
    assert found, verdict.detail
    mnemonic, address, name, offset, reason = found.groups()
    assert re.fullmatch(instruction, mnemonic) and reason == problem, verdict.detail
    code = load_code(binary)
    address = code.program.bias + int(address, 16)
    assert address == code.symbol(name) + int(offset, 16)
    symbols = [(start, x) for x, starts in code.program.symbols.items() if x[0] not in "$." for start in starts]
    nearest = max(start for start, _ in symbols if start <= address)
    assert any(re.fullmatch(function, x) for start, x in symbols if start == nearest), verdict.detail


@every_cpu
def test_the_unedited_function_is_proved(target):
    verdict, _ = planted(target, "")
    assert (verdict.status, verdict.kind, verdict.level) == (Status.PROVED, "constant-time", Level.OBJECT), verdict


@every_cpu
def test_a_rare_branch_is_refuted(target):
    assert_refuted(*planted(target, BRANCH), BRANCHES[target], BODY, "a branch depends on a secret")


def test_a_branch_at_one_alignment_of_the_output_is_refuted():
    code = f"if (((uintptr_t)r & 24) == 24) {{ {BRANCH} }}"
    assert_refuted(*planted(X86, code), BRANCHES[X86], BODY, "a branch depends on a secret")


@pytest.mark.parametrize("distance", [-9, -8, 7, 8])
def test_a_branch_at_one_distance_between_two_arguments_is_refuted(distance):
    near = f"volatile uintptr_t low = (uintptr_t)in + {distance - 1}, high = (uintptr_t)in + {distance + 1};"
    code = f"{near} if (low < (uintptr_t)r && (uintptr_t)r < high) {{ {BRANCH} }}"
    assert_refuted(*planted(X86, code), BRANCHES[X86], BODY, "a branch depends on a secret")


TABLE = "static const uint8_t table[16] = {1};"


@pytest.mark.parametrize("distance", [0, 7, 8])
def test_a_branch_at_one_distance_from_a_table_is_refuted(distance):
    near = f"volatile uintptr_t low = (uintptr_t)table + {distance - 1}, high = (uintptr_t)table + {distance + 1};"
    code = f"{TABLE} {near} if (low < (uintptr_t)in && (uintptr_t)in < high) {{ {BRANCH} }}"
    assert_refuted(*planted(X86, code), BRANCHES[X86], BODY, "a branch depends on a secret")


def overlap_tested_twice(*others):
    """A store is at a known place only if the two answers agree. The prover stops at the first that is not."""
    code = "volatile uintptr_t end = (uintptr_t)OTHER + 8; volatile int is_apart = end < (uintptr_t)r;"
    code += "volatile uint8_t bytes[2]; bytes[is_apart & ((uintptr_t)r <= end)] = 0; (void)bytes;"
    return planted(X86, f"{TABLE} (void)table;" + "".join(f"{{ {code.replace('OTHER', x)} }}" for x in others))[0]


@pytest.mark.parametrize("others", ["in", "table", "in table"])
def test_a_test_of_overlap_gives_the_same_answer_twice(others):
    assert (verdict := overlap_tested_twice(*others.split())).status is Status.PROVED, verdict


@pytest.mark.parametrize(("second", "status"), [("!=", Status.PROVED), ("==", Status.REFUTED)])
def test_a_test_of_equal_addresses_gives_the_same_answer_twice(second, status):
    start = f"{TABLE} volatile uintptr_t end = (uintptr_t)table + 8; volatile int touches = 0;"
    code = f"{start} if (end == (uintptr_t)r) touches = 1; if (touches && end {second} (uintptr_t)r) {{ {BRANCH} }}"
    assert (verdict := planted(X86, code)[0]).status is status, verdict


def test_a_claim_with_placements_left_over_is_not_proved(monkeypatch):
    monkeypatch.setattr("curvesmith_verify.linked.timing.proof._MOST_PLACEMENTS", 1)
    assert (verdict := overlap_tested_twice("in")).status is not Status.PROVED, verdict


@every_cpu
def test_a_secret_index_is_refuted(target):
    assert_refuted(*planted(target, INDEX), LOADS[target], BODY, "an address depends on a secret")


@on(X86, "aarch64", M4, *RISCV)
def test_a_division_of_a_secret_is_refuted(target):
    assert_refuted(*planted(target, DIVISION), "u?div(uw?)?", BODY, "its time depends on a secret")


@on(X86, "aarch64", M4, *RISCV)
def test_a_division_of_public_numbers_is_proved(target):
    verdict, _ = planted(target, DIVISION.replace("in[0]", "100"))
    assert verdict.status is Status.PROVED, verdict


def with_a_wide_division(target):
    kind = WIDEST[target]
    return planted(target, f"volatile {kind} top = ({kind})in[0] << (8 * sizeof top - 8), bottom = 7; top /= bottom;")


@every_cpu
def test_a_branch_in_the_compilers_runtime_is_refuted(target):
    assert_refuted(*with_a_wide_division(target), BRANCHES[target], r"__\w*div\w*", "a branch depends on a secret")


@pytest.mark.slow
def test_the_function_of_the_avrs_runtime_is_named():
    verdict, _ = with_a_wide_division("avr")
    assert re.search(r"\(__\w*div\w*\+", verdict.detail), verdict.detail


@on(X86, "aarch64", M4, *RISCV)  # Nothing declassifies on the AVR, which has no signatures.
def test_a_declassification_is_refuted_where_the_claim_lists_none(target):
    verdict, binary = planted(target, "(void)declassify(in[0]);")
    assert_refuted(verdict, binary, "r?call|bl|jal", BODY, "it declassifies a value, and the claim lists none")


@on(X86, "aarch64")
def test_a_call_of_a_function_that_is_not_in_the_file_is_unknown(target):
    verdict, _ = planted(target, "extern int rand(void); (void)rand();")
    assert (verdict.status, verdict.detail) == (Status.UNKNOWN, "it calls rand, whose code is not in the file")


def test_a_secret_that_is_left_in_the_programs_data_is_unknown():
    verdict, _ = planted(X86, "static volatile uint8_t kept; kept = in[0];")
    assert verdict.status is Status.UNKNOWN and "leaves a secret in the program's own data" in verdict.detail


@on(*RISCV)
def test_data_is_found_through_the_global_pointer(target):
    """The linker defines that symbol only if it is named, and relaxes only what lies well within its reach."""
    data = 'static __attribute__((used)) uint8_t data[2048] __asm__("data"); volatile uint8_t *place;'
    address = r'__asm__(".globl __global_pointer$\n lla %0, data + 2000" : "=r"(place));'
    verdict, binary = planted(target, f"{data} {address} if (*place) {{ *(volatile uint8_t *)r = 1; }}")
    code = load_code(binary)
    assert "gp" in {each.name for each in code.block(code.symbol(BODY)).steps}
    assert verdict.status is Status.PROVED, verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "flags"),
    [(RV32, "-Os -march=rv32imafc -mabi=ilp32f -msave-restore"), long(RV64, "-O2 -march=rv64imafdc -mabi=lp64d")],
)
def test_ecdh_is_proved_under_a_hard_float_abi(target, flags):
    built = library(target, "gcc", flags)
    verdict = built.timing("ecdh", built.link("ecdh"))
    assert verdict.status is Status.PROVED, verdict


@pytest.mark.slow
def test_a_far_jump_on_a_cortex_m0_is_no_call():
    """SHA-256 has one, and a loop of retries would never come back to the same depth of calls."""
    built = library("cortex-m0")
    verdict = built.timing("ecdsa_sign", built.link("ecdsa_sign"))
    assert verdict.status is Status.PROVED, verdict


CHOICE = """size_t x = len, y = ~len;
__asm__("test %2, %2; cmovz %1, %0" : "+&r"(x) : "r"(y), "r"((size_t)secret[0]) : "cc");
if (x & 1) { *(volatile uint8_t *)out = 1; }"""
SEAMS = [
    pytest.param(
        "ecdh",
        ("api.c", *at_start("key_agreement", CHOICE)),
        id="a secret chooses between two public values",
    ),
    pytest.param(
        "ecdsa_sign",
        ("ecdsa.c", *at_start("ecdsa_sign_body", "if (declassify(k[0] & 1)) { *(volatile uint8_t *)sig = 1; }")),
        id="one more declassification than the claim lists",
        marks=pytest.mark.slow,
    ),
    pytest.param(
        "ecdsa_sign",
        ("ecdsa.c", *at_start("ecdsa_sign_body", "if (digest[len]) { *(volatile uint8_t *)sig = 1; }")),
        id="a branch on the byte after a public input",
        marks=pytest.mark.slow,
    ),
    pytest.param(
        "fe_decode",
        ("fe.c", *at_start(BODY, f"if (opaque((uintptr_t)&PIECE_WEIGHT) >> 32) {{ {BRANCH} }}")),
        id="a leak that depends on where the file is loaded",
    ),
]


@pytest.mark.parametrize(("export", "edit"), SEAMS)
def test_a_leak_in_a_seam_is_not_proved(export, edit):
    built = library()
    assert first_failure([built.timing(export, built.link(export, edit))]).status is not Status.PROVED


SAMPLE = [(X86, "clang-19", "-O3"), ("aarch64", "clang", "-Os"), (M4, "clang-19", "-O2")]
SWEEP = [
    *product((X86, "aarch64", M4), ("gcc", "clang", "clang-19"), ("-O2", "-O3", "-Os")),
    *product(["avr", "cortex-m0", *RISCV], ["gcc"], ("-O2", "-O3", "-Os")),
]


@pytest.mark.slow
@pytest.mark.parametrize(("target", "compiler", "level"), SAMPLE)
def test_ecdh_is_proved_under_clang(target, compiler, level):
    built = library(target, compiler, level)
    verdict = built.timing("ecdh", built.link("ecdh"))
    assert verdict.status is Status.PROVED, verdict


@pytest.mark.parametrize(("target", "compiler", "level"), [long(*each) for each in SWEEP])
def test_every_function_is_proved_under_each_compiler(target, compiler, level):
    built = library(target, compiler, level)
    names = [each.name for each in timed_exports(built.module)]
    whole = built.link("mul") if built.plan.target.platform.is_hosted else None
    verdicts = {name: built.timing(name, whole or built.link(name)) for name in names}
    assert {"ecdh", "mul", "mul_base", "fe_invert"} < verdicts.keys()
    assert {name: each.detail for name, each in verdicts.items() if not each.passes} == {}
