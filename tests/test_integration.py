"""Other build systems find, build and link a generated library."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from curvesmith import __version__
from curvesmith.emit.sources import source_files
from support import HOST, SMALL_CURVES, long, make, need_program, need_tools_for, plan_of, shipped_plan, write_library

pytestmark = pytest.mark.xdist_group("integration")

SPEC = SMALL_CURVES["folding"].replace("features: []", "features: [parallel]")
PROGRAM = """#include <cs_test.h>
#include <cs_test_parallel.h>
#include <stdio.h>
int main(void) {
    static cs_test_pool pool;
    uint8_t k[CS_TEST_SCALAR_BYTES] = {0, 1};
    cs_test_point p, q;
    cs_test_point_generator(&p);
    if (cs_test_pool_start(&pool, 2)) return 1;
    cs_test_mul_parallel(&p, &p, k, &pool);
    cs_test_pool_stop(&pool);
    cs_test_mul_base(&q, k);
    printf("%d", cs_test_point_equal(&p, &q));
}
"""
FIND = f"find_package(cs_test CONFIG REQUIRED)\nfind_package(cs_test {__version__} EXACT CONFIG REQUIRED)\n"


def run(*command: str | Path, **environment: str) -> str:
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def cmake(source: Path, build: Path, *options: str) -> None:
    need_program("cmake")
    run("cmake", "-S", source, "-B", build, "-Werror=dev", *options)
    run("cmake", "--build", build)


def output_by_cmake(folder: Path, finding: str, *options: str) -> str:
    (folder / "app.c").write_text(PROGRAM)
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.16)\nproject(app C)\n{finding}\n"
        "add_executable(app app.c)\ntarget_link_libraries(app PRIVATE cs_test::cs_test)\n"
    )
    cmake(folder, folder / "app-build", *options)
    return run(folder / "app-build/app")


def output_by_pkg_config(folder: Path, root: Path, *compiler: str) -> str:
    need_program("pkg-config")
    found = next(root.rglob("pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "cs_test", PKG_CONFIG_PATH=str(found))
    (folder / "app.c").write_text(PROGRAM)
    run(*compiler, folder / "app.c", *shlex.split(flags), "-o", folder / "app")
    return run(folder / "app", LD_LIBRARY_PATH=str(found.parent))


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_library(plan_of(SPEC, HOST), tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def installed(library: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    stage = tmp_path_factory.mktemp("stage") / "with space"
    result = make(library, "install", "CFLAGS=-O0", f"DESTDIR={stage}", "PREFIX=/opt/curve")
    assert result.returncode == 0, result.stderr
    return stage / "opt/curve"


def test_make_installs_these_files(installed: Path) -> None:
    assert {path.relative_to(installed).as_posix() for path in installed.rglob("*") if path.is_file()} == {
        "include/cs_test.h",
        "include/cs_test_parallel.h",
        "lib/libcs_test.a",
        "lib/libcs_test.so",
        "lib/libcs_test.so.0",
        "lib/pkgconfig/cs_test.pc",
        "lib/cmake/cs_test/cs_testConfig.cmake",
        "lib/cmake/cs_test/cs_testConfigVersion.cmake",
    }


def test_cmake_finds_what_make_installed(installed: Path, tmp_path: Path) -> None:
    assert output_by_cmake(tmp_path, FIND, f"-DCMAKE_PREFIX_PATH={installed}") == "1"


def soname(library: Path) -> list[str]:
    with library.open("rb") as file:
        return [each.soname for each in ELFFile(file).get_section_by_name(".dynamic").iter_tags("DT_SONAME")]


def test_the_shared_libraries_have_sonames(library: Path, installed: Path) -> None:
    assert soname(library / "libcs_test.so") == ["libcs_test.so"]
    assert soname(installed / "lib/libcs_test.so") == ["libcs_test.so.0"]


def test_cmake_finds_only_a_compatible_version(installed: Path, tmp_path: Path) -> None:
    need_program("cmake")
    wanted = {"0": 1, "0.0.1": 1, "0...1": 1, "0.999": 0, "1": 0, f"0...<{__version__}": 0}
    lines = [f"find_package(cs_test {x} CONFIG QUIET)\nmessage(STATUS found=${{cs_test_FOUND}})" for x in wanted]
    (tmp_path / "CMakeLists.txt").write_text("\n".join(["project(app NONE)", *lines]))
    output = run("cmake", "-S", tmp_path, "-B", tmp_path / "out", f"-DCMAKE_PREFIX_PATH={installed}")
    assert [*map(int, re.findall(r"found=(\d)", output))] == [*wanted.values()]


def test_a_shared_library_exports_its_functions_under_a_hidden_preset(library: Path, tmp_path: Path) -> None:
    presets = "set(CMAKE_C_VISIBILITY_PRESET hidden)\nset(BUILD_SHARED_LIBS ON)\n"
    assert output_by_cmake(tmp_path, f'{presets}add_subdirectory("{library}" curve)', "-DCMAKE_BUILD_TYPE=Debug") == "1"
    assert soname(tmp_path / "app-build/curve/libcs_test.so") == ["libcs_test.so.0"]


def test_a_cpp_program_links_by_pkg_config(installed: Path, tmp_path: Path) -> None:
    need_program("g++")
    assert output_by_pkg_config(tmp_path, installed, "g++", "-Wall", "-Wextra", "-Wpedantic", "-Werror") == "1"


@pytest.mark.parametrize(("name", "target"), [("toy-w-glv2", "x86_64-dispatch"), long("secp256k1", "portable32")])
def test_the_headers_are_clean_cpp(tmp_path: Path, name: str, target: str) -> None:
    need_program("g++")
    headers = {path: text for path, text in source_files(shipped_plan(name, target)).items() if "include/" in path}
    for path, text in headers.items():
        (tmp_path / Path(path).name).write_text(text)
    for standard in ("c++11", "c++20"):
        options = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", "-xc++"]
        assert run("g++", *options, *(tmp_path / Path(path).name for path in headers)) == ""


@pytest.mark.parametrize("shared", ["OFF", long("ON")])
def test_cmake_builds_and_installs(library: Path, tmp_path: Path, shared: str) -> None:
    cmake(library, tmp_path / "out", f"-DBUILD_SHARED_LIBS={shared}", "-DCMAKE_BUILD_TYPE=Debug")
    run("cmake", "--install", tmp_path / "out", "--prefix", tmp_path / "root")
    assert output_by_cmake(tmp_path, FIND, f"-DCMAKE_PREFIX_PATH={tmp_path / 'root'}") == "1"
    assert output_by_pkg_config(tmp_path, tmp_path / "root", "cc") == "1"


@pytest.mark.long
def test_cmake_embeds_it(library: Path, tmp_path: Path) -> None:
    assert output_by_cmake(tmp_path, f'add_subdirectory("{library}" curve)') == "1"
    run("cmake", "--install", tmp_path / "app-build", "--prefix", tmp_path / "root")
    assert not (tmp_path / "root").exists()


@pytest.mark.long
@pytest.mark.parametrize("target", ["aarch64", "cortex-m4", "avr"])
def test_cmake_builds_for_another_cpu(tmp_path: Path, target: str) -> None:
    need_tools_for(target)
    plan = plan_of(SMALL_CURVES["folding"], target)
    options = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    folder = write_library(plan, tmp_path / "library")
    cmake(folder, tmp_path / "out", f"-DCMAKE_C_COMPILER={plan.target.platform.compiler}", *options)
    assert (tmp_path / "out/libcs_test.a").is_file()
