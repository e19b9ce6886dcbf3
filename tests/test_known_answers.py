"""The main curves on every target and compiler, against answers that were computed with PARI/GP."""

import pytest

from curvesmith.emit.folder import install
from support import (
    DISTINCT_CURVES,
    assert_harness_passes,
    assert_known_answers,
    every_target,
    need_cpu_for,
    need_program,
    need_to_link,
    shipped_files,
    shipped_plan,
)

SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
every_compiler = pytest.mark.parametrize("compiler", ["clang", "gcc"])


@every_compiler
@every_target
@pytest.mark.parametrize("name", DISTINCT_CURVES)
@pytest.mark.sampled(6)
def test_known_answers_and_harness_without_a_warning(tmp_path, name, target, compiler):
    need_program(compiler)
    need_cpu_for(target)
    install(tmp_path, shipped_files(name, target))
    assert assert_harness_passes(tmp_path, f"CC={compiler}", "all", flags="-O2 -Wpedantic -Wshadow") > 1000
    assert_known_answers(tmp_path, shipped_plan(name, target), name)


@every_compiler
@every_target
@pytest.mark.parametrize("name", DISTINCT_CURVES)
@pytest.mark.sampled(14)
@pytest.mark.slow
def test_clean_under_sanitizers(tmp_path, name, target, compiler):
    need_program(compiler)
    need_cpu_for(target)
    need_to_link(compiler, SANITIZERS, "int main(void) {}", "libclang-rt-dev" if compiler == "clang" else "gcc")
    install(tmp_path, shipped_files(name, target))
    assert_harness_passes(tmp_path, f"CC={compiler}", flags=" ".join(["-Og", *SANITIZERS]))


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("gcc", "-O3 -flto -flto-partition=one"), ("gcc", "-O0"), ("clang", "-Os -fno-omit-frame-pointer")],
)
@every_target
@pytest.mark.xdist_group("secp256k1")
@pytest.mark.sampled(10)
@pytest.mark.slow
def test_other_optimisation_levels(tmp_path, target, compiler, flags):
    need_program(compiler)
    need_cpu_for(target)
    install(tmp_path, shipped_files("secp256k1", target))
    assert_harness_passes(tmp_path, f"CC={compiler}", flags=flags)
