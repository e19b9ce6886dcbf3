"""`curvesmith verify DIR --binary FILE`, and when `verify` links a library by itself."""

import json
import subprocess
from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile

from curvesmith.claims.folder import folder_obligations
from curvesmith.claims.plan import plan_obligations
from linked_support import CURVE, FIELD, PRIME_ORDER, X86, attempt, in_one_process, need_linker_for
from support import curvesmith, make, need_program, plan_of, spec_text, write_library

pytestmark = [in_one_process, pytest.mark.slow]

LINKED_KINDS = {"function", "procedure", "constant-time"}
PROGRAM = """#include "small.h"
int main(int count, char **words)
{
    uint8_t k[SMALL_SCALAR_BYTES] = {(uint8_t)count, (uint8_t)words[0][0]};
    small_point p;
    small_mul_base(&p, k);
    return small_point_is_identity(&p);
}
"""
USED = {"mul_base", "point_is_identity"}


def run(*command, cwd):
    subprocess.run(command, cwd=cwd, check=True, timeout=120)


def built(folder, spec, flags, compiler="gcc"):
    need_linker_for(X86)
    need_program("gcc")
    need_program(compiler)
    result = make(write_library(plan_of(spec, X86), folder), f"CC={compiler}", f"CFLAGS={flags}")
    assert result.returncode == 0, result.stderr
    return folder


def program_of(folder, *flags):
    (source := folder.parent / "program.c").write_text(PROGRAM)
    run("gcc", *flags, "-Iinclude", source, "libsmall.a", "-Wl,--gc-sections", "-o", source.with_suffix(""), cwd=folder)
    run(source.with_suffix(""), cwd=folder)
    return source.with_suffix("")


@pytest.fixture(scope="module")
def curve(tmp_path_factory):
    flags = "-O2 -ffunction-sections -fdata-sections"
    return built(tmp_path_factory.mktemp("curve") / "small", CURVE, flags)


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    return built(tmp_path_factory.mktemp("field") / "small", FIELD, "-O2", "clang")


@pytest.fixture(scope="module")
def program(curve):
    return program_of(curve, "-O2")


@pytest.fixture(scope="module")
def verify(tmp_path_factory):
    """With one cache, which saves time, and shows that a changed file gets nothing from it."""
    cache = str(tmp_path_factory.mktemp("cache"))
    settings = {"XDG_CACHE_HOME": cache, "CC": "gcc", "CFLAGS": "-O2", "CPPFLAGS": "", "LDFLAGS": ""}
    return lambda *arguments, **more: curvesmith("verify", *arguments, "--cpu-seconds", 60, **settings | more)


def report_of(result, status=0):
    assert result.returncode == status, result.stdout[-2000:] + result.stderr
    report = json.loads(result.stdout)
    assert report["ok"] is (status == 0)
    return report


def subjects(report, kind):
    return {each["claim"].split()[0] for each in report["claims"] if each["kind"] == kind}


def linked_levels(report):
    return {(x["kind"], x["level"], x["status"]) for x in report["claims"] if x["kind"] in LINKED_KINDS}


def assert_refused(result, message):
    assert (result.returncode, result.stdout) == (2, ""), result.stdout + result.stderr
    assert message in result.stderr.splitlines()[-1] and "Traceback" not in result.stderr, result.stderr


def test_a_program_is_proved_and_what_it_lacks_is_listed(verify, curve, program):
    report = report_of(verify(curve, "--binary", program, "--json"))
    assert subjects(report, "function") == subjects(report, "constant-time") == USED
    assert linked_levels(report) == {(kind, "object code", "proved") for kind in LINKED_KINDS}
    for kind in ("function", "constant-time"):
        assert {"ecdh", "mul", "fe_add"} < {*report["not_covered"][kind]}
        assert USED.isdisjoint(report["not_covered"][kind])
    assert "mul_vartime" in {*report["not_covered"]["function"]} - {*report["not_covered"]["constant-time"]}


@pytest.mark.parametrize(
    ("symbol", "kind", "subject"),
    [("point_double", "code", "point_double in"), ("COMB_TABLE", "procedure", "the internal point_mul_base")],
)
def test_a_changed_byte_fails(verify, curve, program, tmp_path, symbol, kind, subject):
    data = bytearray(program.read_bytes())
    elf = ELFFile(BytesIO(data))
    [found] = elf.get_section_by_name(".symtab").get_symbol_by_name(f"small_internal_{symbol}")
    data[next(elf.address_offsets(found["st_value"] + found["st_size"] // 2))] ^= 1
    (changed := tmp_path / "changed").write_bytes(data)
    report = report_of(verify(curve, "--binary", changed, "--json"), status=1)
    [failure] = (each for each in report["claims"] if each["status"] in ("refuted", "unknown"))
    assert failure["kind"] == kind and failure["claim"].startswith(subject)


def test_a_program_that_is_optimised_as_it_is_linked_is_proved(verify, tmp_path):
    folder = built(tmp_path / "small", CURVE, "-O2 -flto")
    roots = [f"-Wl,-u,small_{each}" for each in USED]  # Otherwise they are inlined, and have no symbols.
    report = report_of(verify(folder, "--binary", program_of(folder, "-O2", "-flto", *roots), "--json"))
    assert subjects(report, "function") == subjects(report, "constant-time") == USED


def test_the_shared_object_of_a_field_is_proved(verify, field):
    result = verify(field, "--binary", field / "libsmall.so")
    assert result.returncode == 0, result.stdout + result.stderr
    for kind in LINKED_KINDS:
        assert f"{kind} (object code)" in result.stdout
    assert "function (procedures)" in result.stdout and "claim covers" not in result.stdout
    assert "some functions were proved as procedures" in result.stderr


@pytest.mark.long
def test_the_shared_object_of_a_curve_is_proved(verify, curve):
    report = report_of(verify(curve, "--binary", curve / "libsmall.so", "--json"))
    assert {"ecdh", "mul", "mul_base", "keygen"} < subjects(report, "function") & subjects(report, "constant-time")
    levels = {(kind, "object code", "proved") for kind in LINKED_KINDS}
    assert linked_levels(report) == {*levels, ("function", "procedures", "proved")}
    assert subjects(report, "function").isdisjoint(report["not_covered"]["function"])


def for_machine(number):
    return lambda data: data[:18] + number.to_bytes(2, "little") + data[20:]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        pytest.param(lambda data: data[: len(data) // 2], "truncated", id="half"),
        pytest.param(lambda data: data[:30], "truncated", id="part of the header"),
        pytest.param(lambda _: b"", "not an ELF file", id="empty"),
        pytest.param(for_machine(183), "and the library is for x86_64-adx", id="AArch64"),
        pytest.param(for_machine(243), "it is for RV64", id="RISC-V"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(verify, field, tmp_path, change, message):
    (file := tmp_path / "file").write_bytes(change((field / "libsmall.so").read_bytes()))
    assert_refused(verify(field, "--binary", file), message)


def test_a_stripped_file_is_refused(verify, field, tmp_path):
    need_program("strip", "binutils")
    run("strip", "-o", tmp_path / "stripped", "libsmall.so", cwd=field)
    assert_refused(verify(field, "--binary", tmp_path / "stripped"), "it is stripped")


def test_an_unrelated_program_is_refused(verify, field, tmp_path):
    (tmp_path / "other.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "other.c", "-o", "other", cwd=tmp_path)
    assert_refused(verify(field, "--binary", tmp_path / "other"), "it has no function of this library")


@pytest.mark.parametrize(
    ("name", "message"),
    [("libsmall.a", "it is an archive"), ("obj/stamp.o", "it is not linked"), ("absent", "absent"), ("src", "src")],
)
def test_what_is_no_linked_file_is_refused(verify, field, name, message):
    assert_refused(verify(field, "--binary", field / name), message)


def test_a_binary_needs_a_folder_and_linked_claims(verify, field):
    assert_refused(verify("--binary", field / "libsmall.so"), "--binary needs DIR")
    assert_refused(verify(field, "--binary", field / "libsmall.so", "--no-linked"), "either --binary or --no-linked")


def test_an_untested_flag_gives_a_notice_and_no_linked_claims(verify, field):
    result = verify(field, "--json", CFLAGS="-O2 -fno-inline")
    report = report_of(result)
    assert "not tested with these CFLAGS; --linked tries all the same" in result.stderr
    assert linked_levels(report) == set()
    assert "fe_mul" in report["not_covered"]["function"] and "fe_mul" in report["not_covered"]["constant-time"]


def test_linked_claims_can_be_forced(verify, field):
    result = verify(field, "--json", "--linked", CFLAGS="-O2 -fno-inline")
    levels = {(kind, "object code", "proved") for kind in LINKED_KINDS}
    assert linked_levels(report_of(result)) == {*levels, ("function", "procedures", "proved")}
    assert "not tested" not in result.stderr


def test_the_tables_and_the_short_ints_of_the_avr_are_proved(tmp_path):
    need_linker_for("avr")
    spec = f"{PRIME_ORDER}insecure: true\nfeatures: []\nbase_table: 1 KB\nwide_table: 256\n"
    listed, _ = folder_obligations(write_library(plan_of(spec, "avr"), tmp_path), None, True)
    chosen = [each for each in listed if each.claim.startswith(("the internal point_mul_base", "mul_vartime gives"))]
    assert [attempt(each).detail for each in chosen] == ["", ""]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "start"),
    [
        ("toy-ted-glv4", "avr", "fe_decode reads"),
        ("toy-binary-gls2", "cortex-m4", "the internal fe_solve_quadratic"),
        ("P-256", "avr", "fe_from_integers, `r = from_integers(a)`: montgomery_reduce"),
    ],
    ids=["padded coefficients", "matrices", "a digit that is a byte of the operand"],
)
@pytest.mark.sampled(2)
def test_other_fields_on_small_targets(tmp_path, name, target, start):
    need_linker_for(target)
    plan = plan_of(spec_text(name) + "features: []\n" * (name != "P-256"), target)
    listed = (
        plan_obligations(plan) if name == "P-256" else folder_obligations(write_library(plan, tmp_path), None, True)[0]
    )
    assert [attempt(each).detail for each in listed if each.claim.startswith(start)] == [""]


@pytest.mark.long
def test_the_steps_of_a_long_power_are_read_from_the_flash_of_the_avr(tmp_path):
    """A row that came from RAM would give a wrong inverse, and an address that depends on what lies there."""
    need_linker_for("avr")
    write_library(plan_of("extends: BN254-G1\ncurve:\noptimize: memory\n", "avr"), tmp_path)
    assert "BASE_INVERT_STEPS" in "".join(each.read_text() for each in tmp_path.glob("src/*.c"))
    listed, _ = folder_obligations(tmp_path, None, True)
    starts = "fe_invert is constant-time", "base_invert in", "root_power in"
    assert [attempt(each).detail for each in listed if each.claim.startswith(starts)] == [""] * 3


@pytest.mark.long
def test_a_cofactor_and_a_table_of_sums_are_constant_time_on_the_avr(tmp_path):
    need_linker_for("avr")
    listed, _ = folder_obligations(write_library(plan_of(spec_text("ted127-glv4"), "avr"), tmp_path), None, True)
    chosen = [x for x in listed if x.claim.startswith(("ecdh is constant-time", "fe_mul, `r = a * b`: fold"))]
    assert [attempt(each).detail for each in chosen] == ["", ""]


@pytest.mark.parametrize(
    ("spec", "target", "function"),
    [
        pytest.param("ted256-glv2", "avr", "ecdh_plain", id="a pointer moved by 1024 keeps its low byte"),
        pytest.param("B-283", "cortex-m4", "mul", id="memcpy's result is used"),
        pytest.param("B-283", "cortex-m4", "ecdh", id="a table of sums has a public index"),
    ],
)
@pytest.mark.long
def test_what_small_compilers_write_is_followed(tmp_path, spec, target, function):
    need_linker_for(target)
    listed, _ = folder_obligations(write_library(plan_of(spec_text(spec), target), tmp_path), None, True)
    assert [attempt(x).detail for x in listed if x.claim.startswith(f"{function} is constant-time")] == [""]


@pytest.mark.parametrize("target", ["aarch64", "cortex-m4", "avr", "portable32"])
def test_another_target_is_linked_and_proved(tmp_path, target):
    need_linker_for(target)
    folder = write_library(plan_of(FIELD, target), tmp_path)
    result = curvesmith("verify", folder, "--json", "--linked")
    report = json.loads(result.stdout)
    assert [each["claim"] for each in report["claims"] if each["status"] not in ("proved", "compared")] == []
    kinds = {each["kind"] for each in report["claims"]} & LINKED_KINDS
    assert kinds == LINKED_KINDS
