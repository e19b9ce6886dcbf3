"""The generated Makefile builds what is in the folder now, for any compiler and flags."""

import ctypes
import os
import re
import struct
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from curvesmith.emit.integration import stamped_paths
from curvesmith.emit.library import build_files
from curvesmith.emit.program import Program
from curvesmith.emit.sources import source_files
from support import (
    HOST,
    SMALL_CURVES,
    assert_harness_passes,
    long,
    make,
    need_program,
    need_to_link,
    need_tools_for,
    plan_of,
    write_library,
)

FAR_FUTURE = 4_000_000_000
SANITIZED = """#include "cs_test.h"
int main(int count, char **arguments)
{
    const uint8_t k[CS_TEST_SCALAR_BYTES] = {0, 7};
    uint8_t bytes[CS_TEST_POINT_BYTES], shared[CS_TEST_FIELD_BYTES];
    cs_test_point p;
    int forgotten[1];
    cs_test_mul_base(&p, k);
    if (cs_test_point_is_identity(&p) || cs_test_ecdh(shared, k, bytes, cs_test_point_encode_compressed(bytes, &p))) {
        return 3;
    }
    return arguments[count - 1][0] == '-' && *(volatile int *)forgotten ? 4 : 0;
}
"""


@pytest.fixture(scope="module")
def plan():
    return plan_of(SMALL_CURVES["folding"], HOST)


def test_the_build_files_can_be_rendered_alone(plan, tmp_path):
    files = build_files(Program.of(plan), source_files(plan))
    assert {"Makefile", "CMakeLists.txt", "package/cs_test.pc.in"} <= files.keys()
    write_library(plan, tmp_path)
    assert files == {path: (tmp_path / path).read_text() for path in files}


def test_no_library_outlives_its_sources_whatever_the_times(plan, tmp_path):
    source = write_library(plan, tmp_path) / "src/cs_test_api.c"
    libraries, original = [tmp_path / "libcs_test.a", tmp_path / "libcs_test.so"], source.read_text()
    source.write_text(original + 'const char cs_test_edit[] = "an edit that was undone";\n')
    assert make(tmp_path, "CFLAGS=-O0").returncode == 0
    assert all(b"an edit that was undone" in each.read_bytes() for each in libraries)

    source.write_text(original)
    os.utime(source, (0, 0))
    for each in (*libraries, *tmp_path.glob("obj/**/*.o")):
        os.utime(each, (FAR_FUTURE, FAR_FUTURE))
    assert make(tmp_path, "CFLAGS=-O0").returncode == 0
    assert not any(b"an edit that was undone" in each.read_bytes() for each in libraries)

    joined = b"".join((tmp_path / path).read_bytes() for path in stamped_paths(source_files(plan)))
    stamp = b"-".join(subprocess.run(["cksum"], input=joined, capture_output=True, check=True).stdout.split())
    assert all(b"curvesmith-sources:" + stamp + b"\0" in each.read_bytes() for each in libraries)

    built = [each.stat().st_mtime_ns for each in libraries]
    assert make(tmp_path, "CFLAGS=-O0").returncode == 0
    assert [each.stat().st_mtime_ns for each in libraries] == built


def test_hidden_visibility_leaves_the_shared_library_its_functions(plan, tmp_path):
    assert make(write_library(plan, tmp_path), "CFLAGS=-O0 -fvisibility=hidden").returncode == 0
    library = ctypes.CDLL(str(tmp_path / "libcs_test.so"))
    assert hasattr(library, "cs_test_ecdh") and not hasattr(library, "cs_test_internal_point_mul")


def test_a_bare_metal_compiler_builds_the_archive_alone(tmp_path):
    need_tools_for("cortex-m4")
    write_library(plan_of(SMALL_CURVES["folding"].replace("[]", "[parallel]"), "portable32"), tmp_path)
    tools = ["CC=arm-none-eabi-gcc", "CFLAGS=-mcpu=cortex-m0 -mthumb -O0 -Werror"]
    result = make(tmp_path, *tools, "all", "install", f"PREFIX={tmp_path}/root")
    assert (result.returncode, result.stderr) == (0, "")
    assert [each.name for each in tmp_path.glob("**/libcs_test.*")] == ["libcs_test.a"] * 2


@pytest.mark.parametrize(
    ("target", "kind"),
    [("x86_64-adx", "folding"), long("x86_64-dispatch", "extension"), long("x86_64-adx", "binary")],
)
def test_memory_sanitizer_sees_what_the_assembly_writes(tmp_path, target, kind):
    need_tools_for(target)
    need_program("clang")
    need_to_link("clang", ["-fsanitize=memory"], "int main(void) {}", "libclang-rt-dev")
    (write_library(plan_of(SMALL_CURVES[kind], target), tmp_path) / "main.c").write_text(SANITIZED)
    result = make(tmp_path, "CC=clang", "CFLAGS=-fsanitize=memory -Werror", "libcs_test.a")
    assert result.returncode == 0, result.stderr
    subprocess.run(["clang", "-fsanitize=memory", "-Iinclude", "main.c", "libcs_test.a"], cwd=tmp_path, check=True)

    def run(*arguments):
        # Clang 14's runtime cannot live with the address randomisation of some kernels.
        return subprocess.run(["setarch", "-R", "./a.out", *arguments], cwd=tmp_path, capture_output=True, text=True)

    clean = run()
    assert (clean.returncode, clean.stderr) == (0, "")
    assert "use-of-uninitialized-value" in run("--read-what-was-never-written").stderr
    assert assert_harness_passes(tmp_path, "CC=clang", "RUN=setarch -R", flags="-fsanitize=memory")


def test_the_aarch64_note_names_bti_pac_and_gcs(tmp_path):
    need_tools_for("aarch64")
    result = make(write_library(plan_of(SMALL_CURVES["folding"], "aarch64"), tmp_path), "obj/src/cs_test_formulas.S.o")
    assert result.returncode == 0, result.stderr
    with (tmp_path / "obj/src/cs_test_formulas.S.o").open("rb") as file:
        note = ELFFile(file).get_section_by_name(".note.gnu.property").data()
    assert struct.unpack_from("<3I", note, 16) == (0xC0000000, 4, 0b111)


def test_xgetbv_cannot_be_moved_above_its_guard():
    text = "".join(source_files(plan_of(SMALL_CURVES["folding"], "x86_64-dispatch")).values())
    assert set(re.findall(r'__asm__ ?(\w*)\("xgetbv', text)) == {"volatile"}
