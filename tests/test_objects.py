"""What the compiled code is like to link: object formats, protections, instruction sets and names."""

import re
import subprocess

import pytest

from curvesmith.emit.sources import source_files
from support import (
    HOST,
    SMALL_CURVES,
    assert_harness_passes,
    long,
    make,
    need_cpu_for,
    need_program,
    need_to_link,
    need_tools_for,
    plan_of,
    write_library,
)

# What the disassembler cannot read as ARMv7E-M, and what needs a floating-point unit or the ARM state.
BEYOND_THE_M4 = re.compile(r"^\s*[0-9a-f]+:\s+(<unknown>|v[a-z]+\b|blx\s+0x)", re.MULTILINE)


def output_of(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def write_sources(plan, folder):
    for path, text in source_files(plan).items():
        (folder / path.rpartition("/")[2]).write_text(text)
    return next(folder.glob("*.S"))


@pytest.mark.parametrize(
    ("target", "triple", "mark"),
    [
        ("x86_64-adx", "x86_64-apple-macos11", "__eh_frame"),
        ("x86_64-adx", "x86_64-w64-windows-gnu", ".pdata"),
        ("x86_64-adx", "x86_64-pc-windows-msvc", ".pdata"),
        ("aarch64", "arm64-apple-macos11", "__eh_frame"),
        ("aarch64", "aarch64-linux-gnu", ".note.gnu.property"),
        ("cortex-m4", "thumbv7em-none-eabihf", ".ARM.attributes"),
    ],
)
def test_other_object_formats(tmp_path, target, triple, mark):
    need_program("clang")
    need_program("llvm-objdump", "llvm")
    source = write_sources(plan_of(SMALL_CURVES["Montgomery"], target), tmp_path)
    output_of("clang", f"--target={triple}", "-Werror", "-c", source, "-o", tmp_path / "out.o")
    listing = output_of("llvm-objdump", "-h", "-t", tmp_path / "out.o")
    assert mark in listing and f" {'_' * ('apple' in triple)}cs_test_internal" in listing


def test_the_harness_through_the_windows_abi(tmp_path):
    """The assembly takes that convention in ELF too, and the compiler is told to call it so."""
    need_cpu_for("x86_64-adx")
    text = SMALL_CURVES["Montgomery"].replace("features: []", "features: [msm]")
    folder = write_library(plan_of(text, "x86_64-adx"), tmp_path)
    header, field = folder / "src/cs_test_internal.h", folder / "test/field.c"
    names = "|".join(re.findall(r"FUNCTION cs_test_internal_(\w+)", (folder / "src/cs_test_routines.S").read_text()))
    header.write_text(re.sub(rf"(?m)^((void|word) ({names})\()", r"__attribute__((ms_abi)) \1", header.read_text()))
    field.write_text("void test_field(void) {}\n")  # It calls the routines through pointers of the usual kind.
    assert_harness_passes(folder, flags="-O2 -DWINDOWS_ABI")


@pytest.mark.parametrize(("target", "linker"), [("aarch64", "aarch64-linux-gnu-gcc"), ("x86_64-dispatch", "cc")])
def test_a_shared_library_and_a_pie_keep_their_protections(tmp_path, target, linker):
    need_tools_for(target)
    need_program("llvm-nm", "llvm")
    folder = write_library(plan_of(SMALL_CURVES["folding"], target), tmp_path)
    result = make(folder, "CFLAGS=-O0 -fno-omit-frame-pointer", "LDFLAGS=-Wl,-z,text,--fatal-warnings")
    assert result.returncode == 0, result.stderr
    (folder / "main.c").write_text(
        '#include "cs_test.h"\nint main(void) { cs_test_point p; cs_test_point_identity(&p); }'
    )
    output_of(linker, "-fPIE", "-pie", "-Wl,-z,text", "-Iinclude", "main.c", "libcs_test.a", "-o", "main", cwd=folder)
    for each in ("main", "libcs_test.so"):
        assert re.search(r"GNU_STACK.* RW ", output_of("readelf", "-lW", folder / each))
    notes = output_of("readelf", "-n", next(folder.glob("obj/src/*.S.o")))
    assert ("BTI" if target == "aarch64" else "IBT, SHSTK") in notes
    names = re.findall(r"(?m)^\w+ [A-TV-Z] (\w+)", output_of("llvm-nm", "-g", folder / "libcs_test.a"))
    assert len(names) > 40 and all(each.startswith("cs_test_") for each in names)


@pytest.mark.parametrize("kind", ["Montgomery", long("binary")])
def test_the_cortex_m4_code_is_all_armv7e_m(tmp_path, kind):
    need_tools_for("cortex-m4")
    need_program("llvm-objdump", "llvm")
    assert make(write_library(plan_of(SMALL_CURVES[kind], "cortex-m4"), tmp_path)).returncode == 0
    disassemble = ("llvm-objdump", "-d", "--no-show-raw-insn", "--triple=thumbv7em-none-eabi", "--mcpu=cortex-m4")
    listing = output_of(*disassemble, tmp_path / "libcs_test.a")
    assert ("umaal" in listing or kind == "binary") and not BEYOND_THE_M4.search(listing)
    assert set(re.findall(r"Tag_CPU_arch: (\S+)", output_of("readelf", "-A", tmp_path / "libcs_test.a"))) == {"v7E-M"}
    (tmp_path / "planted.s").write_text(".syntax unified\n.thumb\nldrexd r0, r1, [r2]\n")
    output_of("arm-none-eabi-gcc", "-march=armv7-a", "-c", "planted.s", cwd=tmp_path)
    assert BEYOND_THE_M4.search(output_of(*disassemble, tmp_path / "planted.o"))


@pytest.mark.parametrize("kind", ["folding", "binary"])
def test_the_adx_target_needs_no_more_than_it_says(tmp_path, kind):
    """The assembler is told the instruction set, and refuses anything beyond it."""
    need_cpu_for("x86_64-adx")
    need_program("gcc")
    write_sources(plan_of(SMALL_CURVES[kind], "x86_64-adx"), tmp_path)
    sources = [*tmp_path.glob("*.S"), *tmp_path.glob("*carryless.c")]

    def assembles(extensions):
        command = ["gcc", "-O1", f"-Wa,-march=generic64+ibt{extensions}", "-c", *sources]
        return subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0

    assert assembles("+bmi2+adx+avx2+pclmul") and not assembles("+bmi2+adx+avx+pclmul")


def test_two_libraries_link_with_each_other_and_with_libsecp256k1(tmp_path):
    need_to_link("cc", [], "#include <secp256k1.h>\nint main(void) {}", "libsecp256k1-dev")
    main = ["#include <secp256k1.h>"]
    for name, kind in (("secp256k1", "folding"), ("other", "binary")):
        folder = write_library(plan_of(f"name: {name}\n{SMALL_CURVES[kind]}", HOST), tmp_path / name)
        assert make(folder, "CFLAGS=-O0").returncode == 0
        main.append(f'#include "{name}/include/cs_{name}.h"')
    main.append("int main(void) { cs_other_point p; cs_secp256k1_point q; cs_other_point_identity(&p);")
    main.append("cs_secp256k1_point_generator(&q); secp256k1_selftest();")
    main.append("return cs_secp256k1_point_is_identity(&q) || !cs_other_point_is_identity(&p); }")
    (tmp_path / "main.c").write_text("\n".join(main))
    whole = ["-Wl,--whole-archive", "other/libcs_other.a", "secp256k1/libcs_secp256k1.a", "-Wl,--no-whole-archive"]
    output_of("cc", "-Wall", "-Werror", "main.c", *whole, "-lsecp256k1", "-o", "main", cwd=tmp_path)
    assert subprocess.run([tmp_path / "main"]).returncode == 0
