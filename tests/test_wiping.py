"""No exported function leaves a secret on the stack or in a register, or takes more stack than the header states."""

import re
import subprocess
from itertools import product

import pytest
from elftools.elf.elffile import ELFFile

from curvesmith.emit.folder import install
from curvesmith.emit.sources import source_files
from support import (
    HOST,
    ROOT,
    SMALL_CURVES,
    long,
    make,
    need_program,
    need_tools_for,
    plan_of,
    replace_once,
    runner_settings,
    shipped_files,
    spec_text,
    write_library,
)

LEVELS = ("-O0", "-O1", "-O2", "-O3", "-Os")
COMPILERS = ("gcc", "clang", "clang-19")
WHOLE = {kind: text.replace("features: []\n", "") for kind, text in SMALL_CURVES.items()}
TAKES_NO_SECRET = (
    r".*_(vartime|verify|recover|scratch_bytes)|(ecdsa|public_key)_(to|from)_der|point_(identity|generator)"
    r"|pool_(start|stop)|(force_)?path"
)


def assert_clean(folder, *settings):
    result = make(folder, *settings, "wiping", "usage")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert re.search(r"(?m)^[1-9]\d+ passed, 0 failed$", result.stdout)
    assert re.search(r"(?m)^ecdh +\d+", result.stdout) and "warning" not in result.stdout, result.stdout


def hosted_builds():
    usual = [("folding", "x86_64-adx", "gcc", "-O0"), ("binary", "x86_64-adx", "clang", "-O2")]
    slow = [
        ("extension", "portable64", "clang-19", "-O3"),
        ("Montgomery", "portable32", "gcc", "-Os"),
        ("binary", "x86_64-dispatch", "clang", "-O0"),
        ("toy-g2-glv4", "x86_64-adx", "gcc", "-O2"),
    ]
    names = (*WHOLE, "toy-g2-glv4", "secp256k1", "ted127-glv4", "gls254", "Curve25519")
    whole = [*product(names, ("x86_64-adx", "portable64"), COMPILERS, LEVELS)]
    whole += product(("folding", "binary"), ("x86_64-vpclmul", "x86_64-dispatch", "portable32"), COMPILERS, LEVELS)
    yield from usual
    yield from (pytest.param(*each, marks=pytest.mark.slow) for each in slow)
    yield from (long(*each) for each in whole if each not in usual + slow)


@pytest.mark.parametrize(("name", "target", "compiler", "level"), list(hosted_builds()))
@pytest.mark.sampled(2)
def test_nothing_is_left_behind(tmp_path, name, target, compiler, level):
    need_tools_for(target)
    need_program(compiler)
    write_library(plan_of(WHOLE.get(name) or spec_text(name), target), tmp_path)
    assert_clean(tmp_path, f"CC={compiler}", f"CFLAGS={level} -Werror")


def emulated_builds():
    slow = [("extension", "aarch64", "-O2"), ("Montgomery", "cortex-m4", "-O2"), ("Montgomery", "avr", "-Os")]
    slow += [("folding", "wasm32", "-O2"), ("Montgomery", "riscv32", "-Os")]
    whole = product(WHOLE, ("aarch64", "cortex-m0", "cortex-m4", "riscv32", "riscv64", "wasm32", "avr"), LEVELS)
    yield from (pytest.param(*each, marks=pytest.mark.slow) for each in slow)
    yield from (long(*each) for each in whole if each not in slow)


@pytest.mark.parametrize(("kind", "target", "level"), list(emulated_builds()))
def test_nothing_is_left_behind_on_another_cpu(tmp_path, kind, target, level):
    need_tools_for(target)
    write_library(plan_of(WHOLE[kind], target), tmp_path)
    assert_clean(tmp_path, f"CFLAGS={level} -Werror", *runner_settings(target))


BODY = "    return point_is_identity(p);\n"
DEEP_COPY = '    uint8_t copy[1500];\n    __asm__ volatile("" : : "r"(memcpy(copy, p, sizeof *p)) : "memory");\n'
COPIES = {
    "below the wipe": ("api.c", BODY, DEEP_COPY + BODY, "point_is_identity, on the stack"),
    "with no wipe": ("wipe.c", "    clear(area, 0, bytes);\n", "    (void)clear;\n", "ecdh, on the stack"),
    "in a register": ("wipe.h", "wipe(clear_general_registers(returned),", "wipe(returned,", "in a register"),
    "on Arm": ("wipe.c", r"\n mov r12, r3", "", "in a register"),
    "in Arm's floats": ("wipe.c", r"0,1,2,3,4,5,6,7\n vmov", r"0,2,3,4,5,6,7\n vmov", "in a register"),
    "on RISC-V": ("wipe.c", ".irp n, 5,6,7,13,14,15", ".irp n, 5", "in a register"),
    "in a float": ("wipe.c", ".irp n, 0,1,2,3,4,5,6,7,10,", ".irp n, 0,1,2,4,5,6,7,10,", "in a register"),
    "in a vector": ("wipe.c", "    clear_vector_registers();\n", "", "in a register"),
}


def planted(folder, copy, *settings):
    file, old, new, report = COPIES[copy]
    path = folder / f"src/cs_test_{file}"
    original = path.read_text()
    replace_once(path, old, new)
    result = make(folder, *settings, "wiping")
    path.write_text(original)
    return result.returncode != 0 and bool(re.search(f"LEFT BEHIND: .*{report}", result.stdout))


@pytest.mark.parametrize(
    ("target", "copies"),
    [
        ("x86_64-adx", ["below the wipe", "in a register"]),
        pytest.param("x86_64-adx", ["with no wipe", "in a vector"], marks=pytest.mark.slow),
        pytest.param("aarch64", ["below the wipe", "in a register", "in a vector"], marks=pytest.mark.slow),
        pytest.param("cortex-m4", ["below the wipe", "on Arm"], marks=pytest.mark.slow),
        pytest.param("riscv32", ["below the wipe", "on RISC-V"], marks=pytest.mark.slow),
        long("riscv64", ["below the wipe", "on RISC-V"]),
        pytest.param("avr", ["below the wipe", "in a register"], marks=pytest.mark.slow),
    ],
)
def test_a_planted_copy_is_found(tmp_path, target, copies):
    need_tools_for(target)
    write_library(plan_of(SMALL_CURVES["folding"], target), tmp_path)
    assert [each for each in copies if not planted(tmp_path, each, "CFLAGS=-O1")] == []


@pytest.mark.slow
def test_nothing_is_left_in_a_floating_point_unit(tmp_path):
    need_tools_for("cortex-m4")
    write_library(plan_of(SMALL_CURVES["folding"], "cortex-m4"), tmp_path)
    flags = "CFLAGS=-O2 -Werror -mfloat-abi=hard -mfpu=fpv4-sp-d16"
    assert_clean(tmp_path, flags)
    kept = '    __asm__ volatile("vmov s3, %0" : : "r"(p->X.limbs[0][0]) : "s3");\n'
    replace_once(tmp_path / "src/cs_test_api.c", BODY, kept + BODY)
    assert planted(tmp_path, "in Arm's floats", flags.replace("-Werror", ""))


@pytest.mark.parametrize(
    ("target", "abi"),
    [
        pytest.param("riscv64", "-march=rv64imafdc -mabi=lp64d", marks=pytest.mark.slow),
        long("riscv32", "-march=rv32imafc -mabi=ilp32f"),
    ],
)
def test_nothing_is_left_in_the_floating_point_registers_of_riscv(tmp_path, target, abi):
    need_tools_for(target)
    write_library(plan_of(SMALL_CURVES["folding"], target), tmp_path)
    kept = '    __asm__ volatile("fmv.w.x f3, %0" : : "r"(p->X.limbs[0][0]) : "f3");\n'
    replace_once(tmp_path / "src/cs_test_api.c", BODY, kept + BODY)
    assert_clean(tmp_path, flags := f"CFLAGS=-O1 -Werror {abi}")
    assert planted(tmp_path, "in a float", flags)


def test_usage_warns_of_a_deeper_stack_and_a_macro_wipes_it(tmp_path):
    write_library(plan_of(SMALL_CURVES["folding"], HOST), tmp_path)
    replace_once(tmp_path / "src/cs_test_api.c", BODY, DEEP_COPY + BODY)
    result = make(tmp_path, "CFLAGS=-O0", "CPPFLAGS=-DCS_TEST_EXTRA_WIPE_BYTES=2048", "wiping", "usage")
    assert result.returncode == 0 and "warning: point_is_identity takes more" in result.stdout


@pytest.mark.xdist_group("secp256k1")
def test_secp256k1_through_its_shared_library(tmp_path):
    """The linker's symbols say what is exported. A program that shares nothing with the harness seeks secrets."""
    files = shipped_files("secp256k1", HOST)
    install(tmp_path, files)
    assert make(tmp_path, "CFLAGS=-O1").returncode == 0
    with (tmp_path / "libcs_secp256k1.so").open("rb") as file:
        symbols = [each.name for each in ELFFile(file).get_section_by_name(".dynsym").iter_symbols()]
    exported = {each.removeprefix("cs_secp256k1_") for each in symbols if each.startswith("cs_secp256k1_")}
    calls = dict(re.findall(r'\{"(\w+)", call_\w+, (\d)\}', files["test/secret_calls.h"].decode()))
    secret = {each for each in exported if not re.fullmatch(TAKES_NO_SECRET, each)}
    assert {"scalar_add", "scalar_negate", "scalar_reduce"} < secret <= calls.keys()
    assert {name for name, is_timed in calls.items() if is_timed == "0"} == {"point_decode"}
    assert set(re.findall(r"(?m)^ \*     (\w+) +\d+ +\d+$", files["include/cs_secp256k1.h"].decode())) == exported

    command = [
        "cc",
        "-Iinclude",
        ROOT / "tests/fixtures/left_behind.c",
        "-L.",
        "-lcs_secp256k1",
        "-Wl,-z,lazy,-rpath,.",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    output = subprocess.run(["./a.out"], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"(\d) of 4 words", output) == ["0"] * 5


BATCH = """#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include "cs_test.h"
static uint8_t k[2 * CS_TEST_SCALAR_BYTES], peer[CS_TEST_POINT_BYTES], out[2 * CS_TEST_FIELD_BYTES];
static void *run(void *scratch)
{
    const uint8_t *const peers[2] = {peer, peer};
    const size_t lengths[2] = {sizeof peer, sizeof peer};
    exit(cs_test_ecdh_batch(out, NULL, k, peers, lengths, 2, scratch));
}
int main(void)
{
    cs_test_point g;
    pthread_attr_t attributes;
    pthread_t thread;
    memset(k, 7, sizeof k);
    cs_test_point_generator(&g);
    cs_test_point_encode(peer, &g);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_create(&thread, &attributes, run, malloc(cs_test_batch_scratch_bytes(2)));
    return pthread_join(thread, NULL) + 1;
}
"""


@pytest.mark.slow
def test_a_batch_at_1024_bits_fits_a_small_thread(tmp_path):
    need_tools_for("x86_64-adx")
    spec = "field: {prime: 2^1024 - 179}\ncurve: {model: weierstrass, a: 3, b: 0}\ninsecure: true\n"
    plan = plan_of(spec + "features: [batch]\nbase_table: 0\nwide_table: 4 KB\n", "x86_64-adx")
    for path, text in {**source_files(plan), "./main.c": BATCH}.items():
        (tmp_path / path.partition("/")[2]).write_text(text)
    subprocess.run(["cc", "-O1", "-pthread", *tmp_path.glob("*.[cS]")], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"]).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "level"), [("cortex-m0", "-Os"), *map(long, ("cortex-m0", "riscv32"), ("-O3", "-O2"))]
)
def test_hashes_of_long_words_leave_nothing_on_a_narrow_cpu(target, level, tmp_path):
    need_tools_for(target)
    write_library(plan_of("extends: Ed25519\nfeatures: [eddsa, ecdsa]\nbase_table: 1 KB", target), tmp_path)
    result = make(tmp_path, f"CFLAGS={level}", "wiping")
    assert result.returncode == 0 and " 0 failed" in result.stdout, result.stdout
