"""The other CPUs: their harnesses under an emulator, their proofs, and their limits."""

import re
import subprocess

import pytest

from curvesmith import pipeline, toolchain
from curvesmith.claims.code import code_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.components.batch import Batch
from curvesmith.components.comb import FixedBase
from curvesmith.components.msm import Msm
from curvesmith.components.parallel import Parallel
from curvesmith.emit.sources import source_files
from curvesmith.errors import SpecError
from curvesmith.targets.registry import TARGETS
from support import (
    SMALL_CURVES,
    curvesmith,
    long,
    need_program,
    need_tools_for,
    plan_of,
    shipped_plan,
    spec_text,
    write_library,
)

LONGER_FORMULAS = {
    "genus 2": "insecure: true\nfield: {prime: 0xb5ad4eceda1ce2df03}\ncurve: {model: genus2, f: x^5 + 4}\n",
    "quartic": "insecure: true\nfield: {prime: 2^31 - 99, extension: w^4 - 2}\n"
    "curve: {model: weierstrass, a: -35*w^2, b: 98*w^3}\n",
}
USUAL = {
    "aarch64": ("Montgomery", "binary"),
    "cortex-m4": ("extension",),
    "cortex-m0": ("folding",),
    "riscv32": ("Montgomery",),
    "riscv64": ("extension",),
    "avr": ("folding",),
    "wasm32": ("binary",),
    "portable32": ("folding",),
    "x86_64-dispatch": ("binary",),
}


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        *((x, kind) if kind in usual else long(x, kind) for x, usual in USUAL.items() for kind in SMALL_CURVES),
        *(long(x, kind) for x in USUAL for kind in LONGER_FORMULAS if x != "avr"),
    ],
)
@pytest.mark.slow
def test_the_harness_runs_and_everything_is_proved(target, kind, monkeypatch):
    need_tools_for(target)
    plan = plan_of((SMALL_CURVES | LONGER_FORMULAS)[kind], target)
    files = pipeline.render_library(plan)
    monkeypatch.setenv("CFLAGS", "-Os -Werror")
    with toolchain.workshop(files, plan.target) as shop:
        shop.make("programs")
        run = shop.run_harness()
    assert run.succeeded and int(run.output.split()[0]) > 200, run.output
    verdicts = [each.attempt() for each in code_obligations(plan, files, files) + plan_obligations(plan)]
    assert [each for each in verdicts if not each.passes] == []


@pytest.mark.parametrize(
    ("target", "file", "old", "new", "detail"),
    [
        ("aarch64", "formulas.S", "adcs ", "adds ", ""),
        ("aarch64", "formulas.S", "umulh", "smulh", "not modelled"),
        ("aarch64", "formulas.S", r"\bx3\b", "x28", "does not restore x28"),
        ("aarch64", "formulas.S", r"(st[rp] +x.*\[x0, #)0", r"\g<1>400", "no right to"),
        ("cortex-m4", "formulas.S", "umaal", "umull", ""),
        ("cortex-m4", "formulas.S", r"pop +\{r4", "pop {r3", "does not restore r4"),
        ("cortex-m4", "formulas.S", r"\br10\b", "r9", "r9"),
        ("cortex-m4", "formulas.S", r"(bl +\w+)_subtract_", r"\1_add_", ""),
        ("cortex-m0", "formulas.S", "adcs ", "adds ", ""),
        ("cortex-m0", "formulas.S", r"(lsrs .*#)16", r"\g<1>15", ""),
        ("riscv32", "formulas.S", "mulhu", "mulh", "not modelled"),
        ("riscv32", "formulas.S", r"sltu +(\w+), (\w+), (\w+)", r"sltu \1, \3, \2", ""),
        ("riscv64", "formulas.S", r"\bt1\b", "tp", "tp"),
        ("avr", "formulas.c", r"\(t, (a->limbs\[0\]), b->limbs\[0\]\)", r"(t, \1, \1)", "not computed"),
        ("avr", "formulas.c", r"\(t, (a->limbs\[0\], b)", r"(r->limbs[0], \1", "overwrite an operand"),
        ("avr", "kernels.S", "adc ", "add ", ""),
        ("avr", "kernels.S", r"mov +r1, r26", "nop", "does not restore r1"),
        ("avr", "kernels.S", r"ldd +(r\d+), Z\+1\n", r"ldd \1, Z+40\n", "no right to"),
        ("portable32", "routines.c", "typedef uint64_t double_word", "typedef uint32_t double_word", ""),
        ("portable64", "routines.c", r"\(left >> 32\)", "(left >> 31)", "under a condition differs"),
    ],
    ids=range(20),
)
@pytest.mark.slow
def test_a_fault_is_refused(target, file, old, new, detail):
    need_tools_for(target)
    plan = plan_of(SMALL_CURVES["Montgomery"], target)
    files, path = {path: text.encode() for path, text in source_files(plan).items()}, f"src/cs_test_{file}"
    text, count = re.subn(old, new, files[path].decode())
    assert count
    verdicts = (x.attempt() for x in code_obligations(plan, files | {path: text.encode()}, files) if path in x.claim)
    assert any(not each.passes and re.search(detail, each.detail) for each in verdicts)


@pytest.mark.long
def test_the_avr_harness_can_fail(tmp_path):
    need_tools_for("avr")
    kernels = write_library(plan_of(SMALL_CURVES["folding"], "avr"), tmp_path) / "src/cs_test_kernels.S"
    kernels.write_text(kernels.read_text().replace("adc ", "add "))
    result = curvesmith("test", tmp_path)
    assert result.returncode == 1 and "FAILED" in result.stdout


def test_portable64_without_a_double_word(monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O1 -Werror -U__SIZEOF_INT128__")
    with toolchain.workshop(pipeline.render_library(plan_of(SMALL_CURVES["Montgomery"]))) as shop:
        assert shop.run_harness().succeeded


def usage_of(name, target):
    need_tools_for(target)
    with toolchain.workshop(pipeline.render_library(shipped_plan(name, target)), TARGETS[target]) as shop:
        return {row[0]: [*map(int, row[1:])] for row in map(str.split, shop.make("usage").splitlines())}


@pytest.mark.long
def test_the_avr_keeps_to_its_cycles_and_memory():
    """The simulator's count is exact, and it stops a program whose stack reaches its data."""
    assert usage_of("gls1271", "avr")["mul_vartime"][1] <= 12_000_000


@pytest.mark.long
def test_a_chain_needs_little_stack_on_the_cortex_m4():
    assert 240 < usage_of("eac358", "cortex-m4")["eac_mul"][0] < 768


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (spec_text("P-521"), "avr", "does not fit the memory of avr"),
        (spec_text("toy-w-glv2") + "features: [msm]", "avr", "needs more memory"),
        (spec_text("toy-w-glv2") + "features: [parallel]", "wasm32", "wasm32 has no threads"),
    ],
    ids=range(3),
)
def test_refusals(text, target, message):
    with pytest.raises(SpecError, match=message):
        plan_of(text, target)


@pytest.mark.parametrize(
    ("old", "new"), [("bne ", "beq "), (r"(add +r10, r8, #)\d+", r"\g<1>4"), (r"\[r11, #0", "[r11, #4")]
)
def test_a_fault_in_the_looped_product_is_refused(old, new):
    need_tools_for("cortex-m4")
    plan = plan_of(SMALL_CURVES["Montgomery"] + "\noptimize: size", "cortex-m4")
    files, path = {path: text.encode() for path, text in source_files(plan).items()}, "src/cs_test_formulas.S"
    text, count = re.subn(old, new, files[path].decode())

    def passes(read):
        return all(x.attempt().passes for x in code_obligations(plan, read, files) if "fe_mul " in x.claim)

    assert count and passes(files) and not passes(files | {path: text.encode()})


def test_an_input_is_copied_once_another_copy_has_freed_its_place():
    """The map of this curve moves both coefficients of U0 without arithmetic."""
    need_tools_for("cortex-m0")
    plan = shipped_plan("toy-g2-gls2", "cortex-m0")
    files = {path: text.encode() for path, text in source_files(plan).items()}
    verdicts = [each.attempt() for each in code_obligations(plan, files, files) if "point_psi " in each.claim]
    assert verdicts and all(each.passes for each in verdicts)


def test_the_defaults_suit_a_microcontroller():
    plan = shipped_plan("secp256k1", "cortex-m4")
    assert not any(map(plan.find, (Msm, Batch, Parallel)))
    assert plan[FixedBase].size <= 16 << 10


@pytest.mark.parametrize(
    ("target", "package"),
    [("cortex-m4", "gcc-arm-none-eabi"), ("riscv32", "gcc-riscv64-unknown-elf"), ("avr", "gcc-avr")],
)
def test_a_missing_tool_names_its_package(tmp_path, target, package):
    result = curvesmith("build", "toy-w-glv2", "-t", target, "-o", tmp_path / "out", PATH=str(tmp_path), CC="")
    assert result.returncode == 2 and package in result.stderr


def test_an_emulator_is_not_timed():
    result = curvesmith("tune", "toy-w-glv2", "-t", "cortex-m4")
    assert result.returncode == 2 and "emulator" in result.stderr


def test_dispatch_on_older_cpus(tmp_path):
    """Without AVX2, without ADX, and where the system does not save the vectors."""
    need_tools_for("x86_64-dispatch")
    need_program("qemu-x86_64", "qemu-user")
    folder = write_library(plan_of(SMALL_CURVES["folding"], "x86_64-dispatch"), tmp_path)
    (folder / "path.c").write_text('#include "cs_test.h"\nint main(void) { return 10 + cs_test_path(); }')
    subprocess.run(["make", "-s", "CFLAGS=-O0", "programs"], cwd=folder, check=True)
    subprocess.run(["cc", "-Iinclude", "path.c", "libcs_test.a", "-o", "path"], cwd=folder, check=True)

    def run(model, program):
        return subprocess.run(["qemu-x86_64", "-cpu", model, folder / program], capture_output=True, text=True)

    paths = [run(each, "path").returncode - 10 for each in ("Nehalem", "Haswell", "Broadwell,-xsave", "Broadwell")]
    assert paths == [0, 0, 0, 1]
    assert run("Nehalem", "obj/harness").stdout.endswith(" passed, 0 failed\n")


@pytest.mark.long
def test_a_wide_dispatching_library_is_small_and_proved(tmp_path):
    need_tools_for("x86_64-dispatch")
    result = curvesmith("build", "P-384", "--target", "x86_64-dispatch", "-o", tmp_path)
    code, tables = re.search(r"(\d+) bytes of code, (\d+) of tables", result.stdout).groups()
    assert int(code) + int(tables) <= 280_000 and " 0 refuted, 0 unknown" in result.stdout
