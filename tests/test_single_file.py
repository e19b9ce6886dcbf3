"""The library as one source file and one header."""

import json
import subprocess
from functools import cache

import pytest

from curvesmith import api, pipeline
from curvesmith.claims.build import compared_files
from curvesmith.emit.build_inputs import read_sources
from curvesmith.emit.folder import install
from curvesmith.emit.single.assembly import as_c
from curvesmith.emit.single.files import single_files
from curvesmith.targets.registry import TARGETS
from pairing_curves import TOYS
from support import (
    HOST,
    SMALL_CURVES,
    assert_harness_passes,
    contents,
    curvesmith,
    long,
    make,
    need_program,
    need_tools_for,
    plan_of,
    replace_once,
    runner_settings,
    spec_text,
)

SPECS = {
    "small": SMALL_CURVES["folding"],
    "binary": SMALL_CURVES["binary"],
    "field": "field: {prime: 2^89 - 1}\n",
    "pairing": TOYS["BN"],
    "every feature": spec_text("ted127-glv4"),
    "every binary feature": spec_text("gls254"),
}


@cache
def rendered(spec, target):
    plan = plan_of(SPECS[spec], target)
    return plan, pipeline.render_library(plan, single_file=True)


def written(spec, target, folder):
    """Returns the setting by which the Makefile builds from the single file."""
    plan, files = rendered(spec, target)
    install(folder, files)
    return f"SOURCES=single/{plan.prefix}.c"


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("spec", "target", "compiler", "flags"),
    [
        ("small", HOST, "gcc", "-O0"),
        slow("pairing", HOST, "gcc", "-O1"),
        slow("small", HOST, "clang", "-O2"),
        slow("small", "cortex-m4", None, "-Os"),
        slow("binary", "x86_64-dispatch", "clang", "-O0"),
        *(long(spec, target, None, "-Os") for spec in ("small", "binary", "field") for target in TARGETS),
        *(long(x, "x86_64-dispatch", y, "-O2") for x in SPECS if "every" in x for y in ("gcc", "clang")),
    ],
)
@pytest.mark.sampled(2)
def test_the_harness_passes_against_the_single_file(spec, target, compiler, flags, tmp_path):
    need_tools_for(target)
    need_program(compiler or "make")
    settings = [written(spec, target, tmp_path), *runner_settings(target), *[f"CC={compiler}"] * bool(compiler)]
    assert assert_harness_passes(tmp_path, *settings, flags=flags)
    assert not list(tmp_path.glob("obj/src/*.o"))


@pytest.mark.parametrize(("target", "flags"), [slow("cortex-m4", "-Os"), long(HOST, "-O2"), long("portable64", "-O3")])
def test_the_single_file_keeps_to_the_stack_that_is_wiped(target, flags, tmp_path):
    need_tools_for(target)
    result = make(tmp_path, written("small", target, tmp_path), f"CFLAGS={flags}", "usage", "wiping")
    assert result.returncode == 0 and "warning" not in result.stdout + result.stderr, result.stdout + result.stderr


def test_the_linker_keeps_only_what_is_called(tmp_path):
    need_tools_for("cortex-m4")
    written("field", "cortex-m4", tmp_path)
    options = [*TARGETS["cortex-m4"].platform.flags.split(), "-nostartfiles", "-Wl,--gc-sections,-e,cs_test_fe_add"]

    def symbols(*sources):
        subprocess.run(["arm-none-eabi-gcc", *options, *sources, "-o", "linked"], cwd=tmp_path, check=True)
        listed = subprocess.check_output(["arm-none-eabi-nm", "linked"], cwd=tmp_path, text=True).split()
        return {each for each in listed if each.startswith("cs_test_")}

    kept = symbols("single/cs_test.c")
    assert kept == symbols("-Iinclude", *tmp_path.glob("src/*.[cS]"))
    assert "cs_test_fe_add" in kept and "cs_test_fe_mul" not in kept


def run_c(source, folder, *options):
    (folder / "main.c").write_text(source)
    subprocess.run(["cc", "-Wall", "-Werror", *options, "main.c", "-o", "main"], cwd=folder, check=True)
    return subprocess.run([folder / "main"]).returncode


def test_names_may_repeat_between_units(tmp_path):
    def unit(name, value):
        return (
            f'#include "p_internal.h"\n#define STEP {value}\nenum {{ FIRST = STEP }};\n'
            "typedef struct row { int count; } row;\nstatic const row rows[] = {{.count = FIRST}};\n"
            "static int count(const shared *s) { return s->count + rows[0].count; }\n"
            f"int p_{name}(void) {{ const shared s = {{1}}; return count(&s); }}\n"
        )

    sources = {
        "include/p.h": "int p_a(void);\nint p_b(void);\n",
        "src/p_internal.h": '#include "p.h"\ntypedef struct { int count; } shared;\n',
        "src/p_a.c": unit("a", 2),
        "src/p_b.c": unit("b", 40),
    }
    files = single_files("p", sources)
    (tmp_path / "p.h").write_text(files["single/p.h"])
    assert run_c(files["single/p.c"] + "int main(void) { return p_a() + p_b(); }\n", tmp_path) == 44


@pytest.mark.parametrize(("options", "expected"), [((), 7), (("-DOTHER",), 11)])
def test_assembly_keeps_its_macros_and_conditions(options, expected, tmp_path):
    text = (
        "#define BASE 3 /* a comment\n   of two lines */\n#ifdef OTHER\n#define PICK(a, b) b\n#else\n"
        "#define PICK(a, b) a + BASE\n#endif\n.macro VALUE name\n.globl \\name\n\\name:\n"
        '.L2: .byte PICK((1 + 3), 11) // "a comment"\n.endm\n.section .rodata.own, "a"\nVALUE NAME\n'
    )
    twice = "".join(as_c(text.replace("NAME", each), each) for each in ("first", "second"))
    main = "extern const char first, second;\nint main(void) { return first == second ? first : 0; }\n"
    assert run_c(twice + main, tmp_path, *options) == expected


@pytest.mark.slow
def test_the_choice_is_kept_until_it_is_taken_back(tmp_path):
    (spec := tmp_path / "test.yaml").write_text(SPECS["field"])
    library, folder = api.load(spec, target="portable32"), tmp_path / "out"
    api.generate(library, folder)
    plain = contents(folder)
    assert "single_file" not in json.loads(plain["manifest.json"])
    assert curvesmith("generate", spec, "-t", "portable32", "-o", folder, "--single-file").returncode == 0
    assert contents(folder).keys() - plain.keys() == {"single/cs_test.c", "single/cs_test.h"}
    assert api.drift(library, folder) == [] and api.drift(library, folder, single_file=False)
    api.generate(library, folder, single_file=False)
    assert contents(folder) == plain
    with pytest.raises(api.InputError, match="joins a library in C, and this one is in Go"):
        api.generate(api.load(spec, target="portable64", language="go"), tmp_path / "go", single_file=True)


@pytest.mark.parametrize(
    ("path", "old", "new", "refused"),
    [
        ("single/cs_test.c", "/* ====", "/* A remark. ====", None),
        ("single/cs_test.c", '"umaal ', '"umlal ', "single/cs_test.c"),
        ("single/cs_test.c", "(word)0 - flag", "flag", "single/cs_test.c"),
        ("single/cs_test.h", "FIELD_BYTES 12", "FIELD_BYTES 11", "single/cs_test.h"),
        ("src/cs_test_formulas.S", "umaal ", "umlal ", "single/cs_test.c"),
        ("single/cs_test.h", None, None, "single/cs_test.h"),
        ("single/cs_test.h.gch", None, "", "single/cs_test.h.gch"),
        ("zephyr/CMakeLists.txt", "/../src/", "/../other/", "zephyr/CMakeLists.txt"),
        ("library.json", '"src"', '"other"', "library.json"),
    ],
)
def test_verify_refuses_an_edit(path, old, new, refused, tmp_path):
    written("field", "cortex-m4", tmp_path)
    if old:
        replace_once(tmp_path / path, old, new)
    elif new is None:
        (tmp_path / path).unlink()
    else:
        (tmp_path / path).write_text(new)
    plan, files = rendered("field", "cortex-m4")[0], read_sources(tmp_path)
    verdicts = [each.attempt() for each in compared_files(plan, files, rendered("field", "cortex-m4")[1])]
    assert [each.claim.split()[0] for each in verdicts if not each.passes] == [refused] * bool(refused)


@pytest.mark.slow
def test_build_tests_and_proves_the_single_file(tmp_path):
    (spec := tmp_path / "test.yaml").write_text(SPECS["field"])
    result = curvesmith("build", spec, "-t", HOST, "-o", tmp_path / "out", "--single-file")
    assert result.returncode == 0 and "Testing the single file" in result.stderr, result.stderr
    replace_once(tmp_path / "out/single/cs_test.c", "(word)0 - flag", "flag")
    result = curvesmith("verify", tmp_path / "out")
    assert result.returncode == 1 and "single/cs_test.c" in result.stdout + result.stderr
