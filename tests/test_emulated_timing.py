"""Constant time in the code that is built for other CPUs: cycles under simavr, and traces under qemu."""

import re
import subprocess
from itertools import product

import pytest

from curvesmith.claims.build import generated_files
from support import (
    SMALL_CURVES,
    assert_harness_passes,
    long,
    make,
    need_program,
    need_tools_for,
    newlib_headers,
    plan_of,
    replace_once,
    spec_text,
    write_library,
)

EDWARDS = "field: {prime: 2^61 - 31}\ncurve: {model: twisted-edwards, a: 1, d: -1}\n"
CURVES = SMALL_CURVES | {"Edwards": SMALL_CURVES["folding"].partition("field")[0] + EDWARDS}
COMPILERS, LEVELS = ("gcc", "clang", "clang-19"), ("-O0", "-O2", "-O3", "-Os")
NOTICE = "multiplication on this core is not constant-time"
ROTATING = "__rotldi3|__bswapsi2"
LEAK = ("point_add_affine(", "if (negate) point_add_affine(")
CONDITIONS = "eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le"
VARIABLE_TIME_UNITS = r"recode|recode_short|interleave|vartime|mul2|msm|buckets|halving|tau"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def library(folder, name, target):
    return write_library(plan_of(CURVES.get(name) or spec_text(name), target), folder)


def for_core(core, compiler, level):
    """Clang compiles against newlib, and GCC links with its own runtime."""
    need_tools_for("cortex-m4")
    flags = f"CFLAGS=-mcpu={core} -mthumb {level} -Werror"
    if compiler == "gcc":
        return ["CC=arm-none-eabi-gcc", flags]
    need_program(compiler)
    clang = f"CC={compiler} --target=arm-none-eabi -fshort-enums -isystem {newlib_headers()}"
    return [clang, flags, f"LINK=arm-none-eabi-gcc -mcpu={core} -mthumb -Wl,-z,noexecstack"]


def runtime_helpers(folder, but=VARIABLE_TIME_UNITS):
    """Those that the constant-time units call, apart from copies of memory, which take only addresses and lengths."""
    objects = [each for each in folder.glob("obj/src/*.o") if not re.search(f"_({but}).c", each.name)]
    names = subprocess.check_output(["nm", "-u", "-j", *objects], text=True).split()
    return {
        each for each in names if each.startswith("__") and not re.match(r"__aeabi_mem|__do_|__gnu_thumb1_case", each)
    }


@pytest.mark.parametrize(
    "name",
    [
        *map(slow, ("folding", "Edwards", "extension")),
        *map(long, ("Montgomery", "binary", "secp256k1", "Ed25519", "ted127-glv4")),
    ],
)
@pytest.mark.sampled(2)
def test_the_avr_takes_equal_cycles_for_eight_secrets(tmp_path, name):
    need_tools_for("avr")
    result = make(library(tmp_path, name, "avr"), "CFLAGS=-Os -Werror", "constant-time")
    assert result.returncode == 0, result.stdout + result.stderr
    timed = [each.stem.removeprefix("cycles-") for each in tmp_path.glob("obj/test/cycles-*.elf")]
    assert {"ecdh", "mul_base"} < set(timed) and result.stdout == f"{7 * len(timed)} passed, 0 failed\n"
    # Loop counters are divided. Hashes and binary fields have 64-bit words, whose helpers do not branch on them.
    dividing, wide = r"__u?divmodhi4", r"|__(add|sub|neg|cmp|lshr|ashl)di[23](_s8)?"
    outside_hashes = runtime_helpers(tmp_path, rf"{VARIABLE_TIME_UNITS}|sha\d+")
    assert [each for each in outside_hashes if not re.fullmatch(dividing + wide * (name == "binary"), each)] == []
    assert [each for each in runtime_helpers(tmp_path) if not re.fullmatch(f"{dividing}{wide}|{ROTATING}", each)] == []


@pytest.mark.slow
def test_a_planted_leak_changes_the_cycles(tmp_path):
    need_tools_for("avr")
    write_library(plan_of(spec_text("toy-w-glv2") + "features: []", "avr"), tmp_path)
    replace_once(tmp_path / "src/cs_test_mul_base.c", *LEAK)
    result = make(tmp_path, "constant-time")
    assert result.returncode != 0 and set(re.findall(r"LEAK: (\w+)", result.stdout)) == {"mul_base", "keygen"}


def assert_equal_traces(folder, *settings):
    result = make(folder, *settings, "trace")
    assert (result.returncode, result.stderr) == (0, "")
    assert re.fullmatch(r"[1-9]\d{4,} blocks traced, 0 differences\n", result.stdout)


def cortex_m0_builds():
    sampled = [("folding", "gcc", "-Os"), ("Montgomery", "clang-19", "-O2"), ("binary", "clang-19", "-Os")]
    whole = product((*CURVES, "toy-w-glv2"), COMPILERS, LEVELS)
    return [*(slow(*each) for each in sampled), *(long(*each) for each in whole if each not in sampled)]


@pytest.mark.parametrize(("name", "compiler", "level"), cortex_m0_builds())
@pytest.mark.sampled(2)
def test_portable32_is_constant_time_on_a_cortex_m0(tmp_path, name, compiler, level):
    assert_equal_traces(library(tmp_path, name, "portable32"), *for_core("cortex-m0", compiler, level))
    assert {each for each in runtime_helpers(tmp_path) if not re.fullmatch(r"__aeabi_u?idiv(mod)?", each)} == set()


@pytest.mark.parametrize("compiler", [slow("gcc"), long("clang-19")])
def test_small_multiples_of_wide_words_call_no_helper_on_a_cortex_m0(tmp_path, compiler):
    write_library(plan_of(spec_text("toy-w-glv2") + "features: []", "portable64"), tmp_path)
    assert_equal_traces(tmp_path, *for_core("cortex-m0", compiler, "-Os"))
    assert {each for each in runtime_helpers(tmp_path) if not re.fullmatch(r"__aeabi_u?idiv(mod)?", each)} == set()


def branching_functions(path, least):
    listing = subprocess.check_output(["arm-none-eabi-objdump", "-d", "--no-show-raw-insn", path], text=True)
    functions = re.findall(r"(?ms)^\w+ <(\w+)[^>]*>:\n(.*?)\n\n", listing + "\n")
    assert len(functions) >= least
    return {name for name, code in functions if re.search(rf"\t(b({CONDITIONS})(\.[nw])?|cbn?z)\t", code)}


@pytest.mark.parametrize(
    ("name", "target", "core", "compiler"),
    [
        slow("P-256", "portable32", "cortex-m0", "clang-19"),
        *(
            long(name, *build, compiler)
            for name in ("secp256k1", "Curve25519", "fourq", "gls254")
            for build in (("portable32", "cortex-m0"), ("portable32", "cortex-m4"), ("cortex-m4", "cortex-m4"))
            for compiler in COMPILERS[1:]
            if build[0] == "portable32" or name in ("fourq", "gls254")  # The others' routines are all assembly.
        ),
    ],
)
def test_clang_adds_no_branch_to_a_routine(tmp_path, name, target, core, compiler):
    """A trace sees only a branch that its secrets set off. Under Clang a routine needs none; GCC tests its pointers."""
    plan = plan_of(spec_text(name) + "features: []\nbase_table: 2 KB\nwide_table: 1 KB\n", target)
    for path, data in generated_files(plan, {}).items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(data)
    result = make(tmp_path, *for_core(core, compiler, "-O2"), "obj/src/cs_test_routines.c.o")
    assert result.returncode == 0, result.stderr
    branching = branching_functions(tmp_path / "obj/src/cs_test_routines.c.o", 1 if target == "cortex-m4" else 6)
    assert "cs_test_internal_entry_lookup" in branching or target == "cortex-m4"  # There it is assembly.
    assert {each for each in branching if not each.endswith("_lookup")} == set()


def assembly_builds():
    sampled = [("Montgomery", "cortex-m4", "-Os"), ("folding", "aarch64", "-O2")]
    sampled += [("extension", "riscv32", "-O2"), ("folding", "riscv64", "-Os"), ("extension", "cortex-m0", "-Os")]
    whole = product((*CURVES, "toy-w-glv2"), ("cortex-m0", "cortex-m4", "aarch64", "riscv32", "riscv64"), LEVELS)
    return [*(slow(*each) for each in sampled), *(long(*each) for each in whole if each not in sampled)]


@pytest.mark.parametrize(("name", "target", "level"), assembly_builds())
def test_the_traces_are_equal(tmp_path, name, target, level):
    need_tools_for(target)
    assert_equal_traces(library(tmp_path, name, target), f"CFLAGS={level} -Werror")


@pytest.mark.parametrize("target", ["portable32", "cortex-m4", "aarch64", "riscv32"])
@pytest.mark.slow
def test_a_planted_leak_changes_the_trace(tmp_path, target):
    settings = for_core("cortex-m0", "gcc", "-O1") if target == "portable32" else ["CFLAGS=-O1"]
    need_tools_for(target)
    write_library(plan_of(spec_text("toy-w-glv2") + "features: []", target), tmp_path)
    replace_once(tmp_path / "src/cs_test_mul_base.c", *LEAK)
    result = make(tmp_path, *settings, "trace")
    assert "LEAK: mul_base takes other steps" in result.stderr and "Error 99" in result.stderr


@pytest.mark.parametrize("kind", ["Montgomery", slow("binary")])
def test_products_from_narrow_ones_are_right(tmp_path, kind):
    flags = "-O0 -U__SIZEOF_INT128__ -DCS_TEST_NARROW_MULTIPLIER"
    assert assert_harness_passes(library(tmp_path, kind, "portable32"), flags=flags) > 200


def test_a_core_whose_multiplier_leaks_gets_a_notice(tmp_path):
    library(tmp_path, "folding", "portable32")

    def notices(core, *macros):
        result = make(tmp_path, *for_core(core, "gcc", " ".join(["-O0", *macros])), "obj/src/cs_test_wipe.c.o")
        assert result.returncode == 0, result.stderr
        return NOTICE in result.stderr

    assert notices("cortex-m3") and notices("arm7tdmi")
    assert not notices("cortex-m3", "-DCS_TEST_ALLOW_VARIABLE_TIME_MULTIPLIER")
    assert not notices("cortex-m0") and not notices("cortex-m4")


@pytest.mark.slow
def test_narrow_products_keep_a_cortex_m3_from_its_long_ones(tmp_path):
    def long_products(level):
        result = make(tmp_path, *for_core("cortex-m3", "gcc", level), "obj/src/cs_test_routines.c.o")
        assert result.returncode == 0, result.stderr
        command = ["arm-none-eabi-objdump", "-d", tmp_path / "obj/src/cs_test_routines.c.o"]
        return len(re.findall(r"\t[su]m(ull|lal)", subprocess.check_output(command, text=True)))

    library(tmp_path, "Montgomery", "portable32")
    assert long_products("-Os") > 0 and long_products("-Os -DCS_TEST_NARROW_MULTIPLIER") == 0
