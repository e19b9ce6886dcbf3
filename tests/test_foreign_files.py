"""`verify --object` reads objects, archives and shared libraries, and `verify --routines` a list of them."""

import json
import subprocess
from random import Random
from xml.etree import ElementTree

import pytest

from curvesmith.claims.foreign.listing import read_routines
from curvesmith.errors import InputError
from curvesmith_verify.foreign.files.loading import Source, load_routine
from curvesmith_verify.linked.program import load_program
from routine_support import BINARY, FIXTURES, ORDER, assert_proved, check, compiled, compiler_for
from support import ROOT, curvesmith, need_program

ADD = "add", ORDER, "add"
CALLER = """
#include <stdint.h>
void add(void *, const void *, const void *, const void *);
static const uint32_t order[8] = {0xd0364141, 0xbfd25e8c, 0xaf48a03b, 0xbaaedce6, 0xfffffffe, -1u, -1u, -1u};
const void *const orders[] = {0, order};
void add_scalars(void *r, const void *a, const void *b) { const void *const *volatile p = orders; add(r, a, b, p[1]); }
"""


def archived(folder, *files):
    need_program("ar", "binutils")
    subprocess.run(["ar", "rc", folder / "lib.a", *files], check=True)
    return folder / "lib.a"


@pytest.mark.parametrize("compiler", ["x86-64", "AArch64", "Cortex-M4", "Cortex-M4 clang"])
def test_a_call_into_another_member(tmp_path, compiler):
    options = ["-fPIC"] * ("Cortex" not in compiler)
    caller = compiled(tmp_path, CALLER, compiler, *options, output="a_caller_with_a_long_name.o")
    archive = archived(tmp_path, caller, compiled(tmp_path, "montgomery", compiler, *options))
    assert_proved(archive, "add_scalars", ORDER, "add")


@pytest.mark.parametrize("compiler", ["x86-64", "AArch64"])
def test_a_stripped_shared_library(tmp_path, compiler):
    options = ["-shared", "-fPIC", "-s", FIXTURES / "montgomery.c"]
    assert_proved(compiled(tmp_path, CALLER, compiler, *options, output="f.so"), "add_scalars", ORDER, "add")


RELOCATED = {
    "x86-64": "call g; lea d(%rip), %rax; mov $d + 4, %eax; movq $d, %rax; movabs $d, %rax; .long d - .; .quad d - .",
    "AArch64": "bl g; b f; b.eq g; adr x0, d; ldr x0, d; adrp x0, d + 8; add x0, x0, :lo12:d; ldrb w0, [x0, :lo12:d];"
    "ldrh w0, [x0, :lo12:d]; ldr w0, [x0, :lo12:d]; ldr x0, [x0, :lo12:d]; ldr q0, [x0, :lo12:d]; .word d - .; .quad d",
    "Cortex-M4": "bl g; b.w g; bl f; movw r0, #:lower16:d - 4; movt r0, #:upper16:d - 4; "
    ".word d + 4; .word d - .; .word g",
}


@pytest.mark.parametrize("compiler", RELOCATED)
def test_relocations_agree_with_the_linker(tmp_path, compiler):
    start = ".syntax unified; .thumb;" * ("Cortex" in compiler)
    text = f"{start} .globl f, g, d; .type f, %function; .type g, %function; f: {RELOCATED[compiler]}\n"
    text += '.section .other, "ax"; .space 0x12340; g: nop\n.section .rodata; .space 0x5670; d: .quad 0\n'
    file = compiled(tmp_path, text, compiler, "-xassembler")
    ours = load_routine(Source(file.read_bytes(), "f")).code.program
    places = {
        ".text": ours.symbols["f"][0],
        ".other": ours.symbols["g"][0] - 0x12340,
        ".rodata": ours.symbols["d"][0] - 0x5670,
    }
    options = [
        "-nostdlib",
        "-static",
        "-Wl,-e,f,--build-id=none,--no-relax",
        *(f"-Wl,--section-start={x}={y:#x}" for x, y in places.items()),
    ]
    subprocess.run([*compiler_for(compiler), *options, file, "-o", tmp_path / "linked"], check=True)
    own = ours.segment_at(places[".text"], 1)
    assert (
        not ours.unknown and load_program((tmp_path / "linked").read_bytes()).constant(own.start, own.size) == own.data
    )


def test_members_that_share_a_name(tmp_path):
    files = [compiled(tmp_path, "montgomery", "x86-64", f"-DFAULT={i}", output=f"{i}.o") for i in (2, 0)]
    archive = archived(tmp_path, *files)
    for options, message in (({}, "choose its member from 0.o, 2.o"), ({"member": "1.o"}, "no member '1.o'; did you")):
        with pytest.raises(InputError, match=message):
            check(archive, *ADD, **options)
    with pytest.raises(InputError, match="did you mean normalize"):
        check(archive, "normalise", ORDER, "add")
    assert_proved(archive, *ADD, member="0.o", arguments="r,a,b,p")


@pytest.mark.parametrize(
    ("compiler", "options", "symbol", "message"),
    [
        ("x86-64", ["-m32", "-ffreestanding"], "f", r"it is for x86 \(32 bits\)"),
        ("AArch64", ["-mbig-endian"], "f", "big-endian"),
        ("Cortex-M4", ["-mcpu=cortex-a7", "-marm"], "f", "A32 code"),
        ("x86-64", ["-flto"], "f", "-flto"),
        ("x86-64", [], "d", "is not a function"),
    ],
)
def test_other_code_is_refused(tmp_path, compiler, options, symbol, message):
    with pytest.raises(InputError, match=message):
        check(compiled(tmp_path, "int d = 1; void f(void) {}", compiler, *options), symbol, ORDER, "add")


@pytest.mark.parametrize("kind", ["object", "archive", "shared"])
def test_a_damaged_file_gets_a_message_or_a_verdict(tmp_path, kind):
    file = compiled(tmp_path, "binary", "x86-64", "-fPIC", "-shared", output="f.so" if kind == "shared" else "f.o")
    data, rng, refused = (archived(tmp_path, file) if kind == "archive" else file).read_bytes(), Random(0), 0
    for trial in range(60):
        damaged = bytearray(data[: rng.randrange(len(data))] if trial < 10 else data)
        for _ in range(8 * (trial >= 10)):
            damaged[rng.choice((rng.randrange(200), -rng.randrange(1, 1500)))] = rng.getrandbits(8)
        (tmp_path / "damaged").write_bytes(damaged)
        try:
            check(tmp_path / "damaged", "reduce", BINARY, "reduce")
        except InputError:
            refused += 1
    assert refused >= 10


LIST = f"""
object: ../f.o
field: {ORDER}
infer: yes
routines:
  - {{symbol: add, op: add, constant-time: true, name: "a <sum> & more"}}
  - {{symbol: sub, op: add, infer: , arguments: [r, a, b, p]}}
"""


def test_a_list_gives_junit_and_json(tmp_path):
    compiled(tmp_path, "montgomery")
    (tmp_path / "lists").mkdir()
    (file := tmp_path / "lists/all.yaml").write_bytes(LIST.replace("\n", "\r\n").encode("utf-16"))
    result = curvesmith("verify", "--routines", file, "--junit", report := tmp_path / "out/report.xml", "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["proved"], found["refuted"]) == (1, 2, 1)
    assert found["routines"][0]["inferred"]["arguments"] == ["r", "a", "b", "p"]
    first, second = ElementTree.parse(report).getroot()
    assert (first.get("name"), first.get("tests"), first.get("failures")) == ("a <sum> & more", "2", "0")
    assert "int main(void)" in second.find("testcase/failure").text

    file.write_text(LIST.replace("symbol: add", "symbol: addd"))
    result = curvesmith("verify", "--routines", file, "--junit", report)
    assert result.returncode == 2 and "all.yaml:6" in result.stderr and "did you mean add" in result.stderr
    assert "refuted  sub in ../f.o" in result.stdout and ElementTree.parse(report).getroot().get("failures") == "2"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("routines:", "routine:", "expected the key `routines`"),
        ("symbol: add", "symbl: add", ":6.*did you mean `symbol`"),
        ("infer: yes", "infer: perhaps", "expected true or false"),
        ("infer: yes", "limbs: four", "expected a whole number"),
        ("object: ../f.o", "", "has no `object`"),
        ("  - {symbol: add", "  - add\n  - {symbol: add", "expected keys"),
    ],
)
def test_a_fault_in_a_list_is_named(tmp_path, old, new, message):
    (file := tmp_path / "all.yaml").write_text(LIST.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_routines(file)


def test_the_lists_of_the_project_can_be_read():
    assert {x.stem: len(read_routines(x)) for x in ROOT.glob("bench/routines/*.yaml")} == {"listed": 29, "others": 30}
