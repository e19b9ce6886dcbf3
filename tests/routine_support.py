"""Compiles the routines of tests/fixtures/routines/, and checks them as `verify --object` does."""

import subprocess

import pytest

from curvesmith.claims.foreign.checking import prepare
from curvesmith.claims.foreign.options import Options
from curvesmith.targets.registry import makes_elf
from support import ROOT, need_cpu_for, need_program, newlib_headers

FIXTURES = ROOT / "tests/fixtures/routines"
ORDER = "2^256 - 0x14551231950b75fc4402da1732fc9bebf"  # of secp256k1, whose low words have no pattern
BINARY = "z^127 + z + 1"
COMPILERS = {
    "x86-64": ["gcc", "-mpclmul"],
    "x86-64 clang": ["clang", "-mpclmul", "-mavx2", "-mbmi2"],
    "AArch64": ["aarch64-linux-gnu-gcc"],
    "AArch64 clang": ["clang", "--target=aarch64-linux-gnu"],
    "Cortex-M4": ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"],
    "Cortex-M4 clang": ["clang", "--target=thumbv7em-none-eabi", "-mcpu=cortex-m4"],
    "Cortex-M0": ["arm-none-eabi-gcc", "-mcpu=cortex-m0", "-mthumb"],
}
_PACKAGES = {"aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu", "arm-none-eabi-gcc": "gcc-arm-none-eabi"}


def compiler_for(name):
    for each in {COMPILERS[name][0], COMPILERS[name.split()[0]][0]}:
        need_program(each, _PACKAGES.get(each))
    if name.startswith("x86"):
        need_cpu_for("x86_64-adx")
    if not makes_elf():
        pytest.skip("needs a system that links ELF")
    return [*COMPILERS[name], *(["-isystem", newlib_headers()] if name == "Cortex-M4 clang" else [])]


def compiled(folder, source, compiler="x86-64", *options, output="f.o"):
    """`source` is a fixture's name, or text in C, or in assembly if an option says so."""
    path = FIXTURES / f"{source}.c" if source.isidentifier() else folder / "source.c"
    if not source.isidentifier():
        path.write_text(source)
    stage = ["-c"] * output.endswith(".o")
    subprocess.run([*compiler_for(compiler), "-O2", "-w", *options, *stage, path, "-o", folder / output], check=True)
    return folder / output


def check(file, symbol, field, operation, **options):
    return prepare(Options(file, symbol, field, operation, **options))


def verdicts(*arguments, **options):
    return [each.attempt() for each, _ in check(*arguments, **options).choices[0]]


def assert_proved(*arguments, **options):
    assert [(each.claim, each.detail) for each in verdicts(*arguments, **options) if not each.passes] == []
