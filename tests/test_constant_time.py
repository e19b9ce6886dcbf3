"""The built binary under Valgrind, and by single steps where Valgrind cannot run it."""

from itertools import product

import pytest

from curvesmith.emit.folder import install
from support import (
    HIGHER_DIMENSIONS,
    HOST,
    grouped,
    long,
    make,
    need_cpu_for,
    need_program,
    need_to_link,
    plan_of,
    replace_once,
    shipped_files,
    spec_text,
    write_library,
)

LEAKS = {
    "an address": (
        "ted127-glv4",
        "mul",
        "    entry_lookup(",
        "    addends->entries[0] = m->table[index & (TABLE_ENTRIES - 1)];\n    entry_lookup(",
    ),
    "a branch": (
        "ted127-glv4",
        "mul",
        "point_negate(&opposite, &seeds[i]);",
        "if (signs_->are_negative[i]) point_negate(&opposite, &seeds[i]);",
    ),
    "in the comb": ("secp256k1", "mul_base", "point_add_affine(", "if (negate) point_add_affine("),
    "in a chain": ("secp256k1", "eac", "pair_step_x(", "if (bit_of(chain, i)) pair_step_x("),
    "in a share": ("secp256k1", "parallel", "point_add_entry(total", "if (addends->negate[t]) point_add_entry(total"),
}


def run_valgrind(folder, compiler, flags="-O2"):
    need_program(compiler)
    need_program("valgrind")
    need_to_link(compiler, [], "#include <valgrind/memcheck.h>\nint main(void) {}", "valgrind")
    return make(folder, f"CC={compiler}", f"CFLAGS={flags}", "constant-time")


def run_trace(folder, compiler, flags):
    need_program(compiler)
    need_cpu_for("x86_64-vpclmul")
    return make(folder, f"CC={compiler}", f"CFLAGS={flags} -Werror", "trace")


def builds(libraries):
    """Each library by every compiler at every level. The usual run takes from two for each."""
    settings = list(product(("gcc", "clang", "clang-19"), ("-O0", "-O2", "-O3", "-Os")))
    for i, (name, target) in enumerate(libraries):
        for j, setting in enumerate(settings):
            marks = [pytest.mark.xdist_group(name), *([] if j % 6 == (i + 1) % 6 else [pytest.mark.long])]
            yield pytest.param(name, target, *setting, marks=marks)


@pytest.mark.parametrize(
    ("name", "target", "compiler", "flags"),
    list(builds(product(("secp256k1", "ted127-glv4", "gls254"), ("x86_64-adx", "portable64")))),
)
@pytest.mark.sampled(6)
def test_nothing_depends_on_a_secret(tmp_path, name, target, compiler, flags):
    need_cpu_for(target)
    install(tmp_path, shipped_files(name, target))
    result = run_valgrind(tmp_path, compiler, flags)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "target", "compiler", "flags"),
    [
        *builds([("toy-binary-gls2", "x86_64-vpclmul")]),
        *(long("gls254", "x86_64-vpclmul", each, "-O2") for each in ("gcc", "clang", "clang-19")),
    ],
)
@pytest.mark.sampled(2)
@pytest.mark.slow
def test_the_steps_do_not_depend_on_a_secret(tmp_path, name, target, compiler, flags):
    install(tmp_path, shipped_files(name, target))
    result = run_trace(tmp_path, compiler, flags)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.endswith(" instructions traced, 0 differences\n")


@pytest.mark.parametrize("leak", ["an address", "a branch"])
@pytest.mark.slow
def test_a_planted_leak_changes_the_steps(tmp_path, leak):
    write_library(plan_of(spec_text("toy-binary-gls2") + "features: []", "x86_64-vpclmul"), tmp_path)
    replace_once(next(tmp_path.glob("src/*_mul.c")), *LEAKS[leak][2:])
    result = run_trace(tmp_path, "gcc", "-O1")
    assert "LEAK: mul takes other steps" in result.stderr
    assert "Error 99" in result.stderr


@pytest.mark.parametrize("leak", [pytest.param(key, marks=grouped(each[0]).marks) for key, each in LEAKS.items()])
@pytest.mark.slow
def test_a_planted_leak_is_found(tmp_path, leak):
    name, file, old, new = LEAKS[leak]
    install(tmp_path, shipped_files(name, HOST))
    replace_once(next(tmp_path.glob(f"src/*_{file}.c")), old, new)
    result = run_valgrind(tmp_path, "gcc", "-O0")
    assert "uninitialised value" in result.stderr
    assert "Error 99" in result.stderr


@pytest.mark.parametrize(
    ("name", "target", "compiler"),
    [
        ("toy-g2-glv4", "x86_64-adx", "clang"),
        *(long(*each) for each in product(HIGHER_DIMENSIONS, ("x86_64-adx", "portable64"), ("gcc", "clang"))),
    ],
)
@pytest.mark.slow
def test_genus_2_and_quartic_fields(tmp_path, name, target, compiler):
    need_cpu_for(target)
    install(tmp_path, shipped_files(name, target))
    result = run_valgrind(tmp_path, compiler)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("choices", ["method: ladder", "coordinates: projective\nfeatures: [eac, parallel]"])
@pytest.mark.sampled(2)
def test_the_other_constant_time_methods(tmp_path, choices):
    result = run_valgrind(write_library(plan_of(spec_text("toy-w-glv2") + choices, HOST), tmp_path), "clang")
    assert (result.returncode, result.stderr) == (0, "")
