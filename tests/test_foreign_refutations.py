"""Rare faults are refuted with an input, and with a C program that shows it on the real code."""

import json
import re
import subprocess
import sys
from ctypes import CDLL, c_uint64
from random import Random

import pytest

from curvesmith.claims.foreign.reproducer import reproducer
from curvesmith_verify.smt.verdict import Status
from routine_support import BINARY, FIXTURES, ORDER, check, compiled, compiler_for
from support import ROOT, curvesmith, need_program

N = 2**256 - 0x14551231950B75FC4402DA1732FC9BEBF
MONTGOMERY = {"montgomery": True, "arguments": "r,a,b,p,n0"}


def shown(folder, program, file, compiler="x86-64"):
    (folder / "show.c").write_text(program)
    strict = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror", "-static"]
    subprocess.run([*compiler_for(compiler), *strict, "show.c", file, "-o", "show"], cwd=folder, check=True)
    if emulator := ["qemu-aarch64"] * (compiler == "AArch64"):
        need_program(*emulator, "qemu-user")
    result = subprocess.run([*emulator, folder / "show"], capture_output=True, text=True)
    return result.returncode, result.stdout.splitlines()[-1]


def refutation(*arguments, **options):
    found = check(*arguments, **options)
    verdict, contract = next((y, x) for claim, x in found.choices[0] if not (y := claim.attempt()).passes)
    assert verdict.status is Status.REFUTED, verdict.detail
    return reproducer(found, contract, verdict.counterexample)


@pytest.mark.parametrize(
    ("source", "fault", "arguments", "options", "said"),
    [
        ("montgomery", 1, ("mul", ORDER, "mul"), MONTGOMERY, "another element"),
        ("montgomery", 2, ("mul", ORDER, "mul"), MONTGOMERY | {"in_place": True}, "passes its bound"),
        ("montgomery", 2, ("add", ORDER, "add"), {"infer": True}, "WRONG"),
        ("ideas", 1, ("branching", "2^64 - 2^32 + 1", "mul"), {"infer": True}, "another element"),
        ("binary", 1, ("reduce", BINARY, "reduce"), {}, "another element"),
    ],
    ids=["a lost carry", "an unreduced product", "an unreduced sum", "a lost borrow", "a lost bit"],
)
def test_the_program_fails_on_the_fault_and_passes_once_it_is_mended(tmp_path, source, fault, arguments, options, said):
    faulty = compiled(tmp_path, source, "x86-64", f"-DFAULT={fault}", output="faulty.o")
    status, line = shown(tmp_path, program := refutation(faulty, *arguments, **options), faulty)
    assert status == 1 and said in line
    assert shown(tmp_path, program, compiled(tmp_path, source)) == (0, "right")


@pytest.mark.parametrize("compiler", ["x86-64", "AArch64"])
def test_the_program_reads_signed_limbs_from_a_structure(tmp_path, compiler):
    file = compiled(tmp_path, "limbs", compiler)
    options = {"word_bits": 32, "limb_bits": "26", "signed": True, "arguments": "return,a,b"}
    program = refutation(file, "with_signs", "2^130 - 5", "mul", output_max="2^24", **options)
    assert shown(tmp_path, program, file, compiler) == (1, "WRONG: r passes its bound")


@pytest.mark.slow
@pytest.mark.parametrize("fault", [1, 2])
def test_a_million_random_inputs_miss_the_fault(tmp_path, fault):
    loop = "void chain(word *a, word *b, const word *p, word n0) { for (int i = 0; i < 500000; i++) {"
    loop += "mul(a, a, b, p, n0); mul(b, a, b, p, n0); } }"
    source = f'#include "{FIXTURES / "montgomery.c"}"\n{loop}'
    library = CDLL(compiled(tmp_path, source, "x86-64", f"-DFAULT={fault}", "-shared", "-fPIC", output="f.so"))
    x, y, inverse = Random(0).randrange(N), Random(1).randrange(N), pow(2, -256, N)
    a, b, p = ((c_uint64 * 4).from_buffer_copy(each.to_bytes(32, "little")) for each in (x, y, N))
    library.chain(a, b, p, c_uint64(-pow(N, -1, 2**64)))
    for _ in range(500000):
        x = x * y * inverse % N
        y = x * y * inverse % N
    assert int.from_bytes(bytes(b), "little") == y


def test_a_strange_name_stays_text(tmp_path):
    name = "f*/ ??/ %s"
    file = compiled(tmp_path, f'.globl "{name}"; "{name}": movq $0, (%rdi); ret\n', "x86-64", "-xassembler")
    options = ["--symbol", name, "--field", "2^61 - 1", "--op", "negate", "--json"]
    [claim] = json.loads(curvesmith("verify", "--object", file, *options).stdout)["claims"]
    assert compiled(tmp_path, claim["counterexample"]["program"], "x86-64 clang", "-std=c11", output="g.o")
    assert name.encode() in (tmp_path / "g.o").read_bytes()


def test_a_file_of_the_user_is_not_overwritten(tmp_path):
    (kept := tmp_path / "mine.c").write_text("int x;\n")
    options = ["--symbol", "reduce", "--field", BINARY, "--op", "reduce", "--counterexample", kept]
    result = curvesmith("verify", "--object", compiled(tmp_path, "binary", "x86-64", "-DFAULT=1"), *options)
    assert result.returncode == 2 and "is in the way" in result.stderr and kept.read_text() == "int x;\n"


@pytest.mark.slow
def test_the_page_works_as_it_is_written(tmp_path):
    compiler_for("x86-64")
    start = f'exec 2>&1\ncurvesmith() {{ "{sys.executable}" -m curvesmith "$@"; }}\ncc() {{ gcc "$@"; }}\n'
    output, checked = "", 0
    for prose, kind, text in re.findall(r"(.*?)```(\w+)\n(.*?)```", (ROOT / "docs/routines.md").read_text(), re.DOTALL):
        if kind == "sh":
            output = subprocess.run(["sh", "-c", start + text], cwd=tmp_path, capture_output=True, text=True).stdout
        elif kind == "text":
            assert re.search(".*".join(map(re.escape, text.split("..."))), output, re.DOTALL), output
            checked += 1
        else:
            (tmp_path / re.findall(r"Save this as `(.*?)`", prose)[0]).write_text(text)
    assert checked == 4 and b"<testsuite" in (tmp_path / "routines.xml").read_bytes()
