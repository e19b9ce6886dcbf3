"""`verify` on the files themselves: it accepts edits that keep the meaning, and refuses the others."""

import ctypes
import re
import subprocess

import pytest

from curvesmith.claims.build import generated_files
from curvesmith.claims.code import code_obligations
from curvesmith.claims.plan import plan_obligations
from curvesmith.spec.document import shipped_specs
from curvesmith.targets.registry import TARGETS
from curvesmith_verify.smt.verdict import Level, Status
from support import long, need_cpu_for, shipped_files, shipped_plan, spec_text

WITH_DIVSTEPS = ("secp256k1", "portable64")
ASSEMBLY, PORTABLE, BINARY = (
    ("secp256k1", "x86_64-adx"),
    ("toy-w-glv2", "portable64"),
    ("toy-binary-gls2", "x86_64-vpclmul"),
)


def edited(library, suffix, pattern, new, after=""):
    files = dict(shipped_files(*library))
    path = next(each for each in files if each.endswith(suffix))
    text = files[path].decode()
    start = text.index(after)
    rest, changes = re.subn(pattern, new, text[start:], count=1)
    assert changes == 1
    return files | {path: (text[:start] + rest).encode()}


def failures(library, files, *about):
    listed = code_obligations(shipped_plan(*library), files, shipped_files(*library))
    listed = [each for each in listed if any(words in each.claim for words in about or [""])]
    assert listed
    return [verdict for each in listed if not (verdict := each.attempt()).passes]


def in_function(name):
    return f"FUNCTION cs_secp256k1_internal_{name}\n"


@pytest.mark.parametrize(
    ("pattern", "new"),
    [
        (r"    mulx", r"    /* by hand */\n    nop\n    mulx"),
        (r"    mov     (r\w+), (r\w+)\n", r"    push \2\n    pop \1\n"),
        (r"    mulx", r"    jmp 1f\n    ud2\n1:  mulx"),
        (r"    mulx", "# a note\n    jmp .L7\n.L7: mulx"),
        (r"(    mov     \[rdi\], (r\w+)\n)", r"    lea \2, [\2 + 5]\n    lea \2, [\2 - 5]\n\1"),
    ],
    ids=["a nop", "through the stack", "a jump", "a label", "other arithmetic"],
)
@pytest.mark.xdist_group("secp256k1")
def test_assembly_with_the_same_meaning_is_proved(pattern, new):
    files = edited(ASSEMBLY, ".S", pattern, new, in_function("fe_mul"))
    assert failures(ASSEMBLY, files, "fe_mul in", "directives") == []


@pytest.mark.parametrize(
    ("function", "pattern", "new", "detail"),
    [
        ("fe_mul", r"    mulx", r"    popcnt rax, rax\n    mulx", "not modelled"),
        ("fe_mul", r"    RESTORE (\w+)\n", r"    add rsp, 8\n", "does not restore"),
        ("fe_mul", r"(    mov     \[rdi\], (r\w+)\n)", r"\1    mov [rdi + 32], \2\n", "writes word 4 of r"),
        ("fe_mul", r"\[rsi \+ 24\]", "[rsi + 32]", "reads word 4 of a"),
        ("fe_mul", r"    mulx", r"    mov [rsp + 200], rdx\n    mulx", "outside its own frame"),
        ("fe_mul", r"(    adc .*\n)", r"\1    jc 1f\n1:\n", "a jump depends on data"),
        ("fe_mul", r"(    mulx    (\w+).*\n)", r"\1    mov \2, [rsi + \2]\n", "an address depends on data"),
        ("fe_add", r"\n", r"\n    mov qword ptr [rdi + 8], 0\n", "where it should be"),
        ("entry_lookup", r"vpsubd ", "vpxor ", "does not give entry"),
        ("entry_lookup", r"    mov     rax, rsi", r"    vmovdqu [rdi], ymm13\n\g<0>", "after a store"),
        ("point_double", r"    mulx", "    not_an_instruction\n    mulx", ""),
    ],
)
@pytest.mark.xdist_group("secp256k1")
def test_a_fault_in_the_assembly_is_refused(function, pattern, new, detail):
    files = edited(ASSEMBLY, ".S", pattern, new, in_function(function))
    verdict, *_ = failures(ASSEMBLY, files, f"{function} in" if detail else "compiles")
    assert detail in verdict.detail
    assert function != "fe_add" or verdict.counterexample["aliases"]


@pytest.mark.xdist_group("secp256k1")
def test_a_counterexample_replays_on_the_compiled_code(tmp_path):
    need_cpu_for(ASSEMBLY[1])
    text = shipped_files(*ASSEMBLY)["src/cs_secp256k1_routines.S"].decode()
    start, end = text.index(in_function("fe_mul")), text.index(in_function("fe_square"))
    last = text.rindex("    adc ", start, end)  # It takes a carry that random inputs never set.
    files = shipped_files(*ASSEMBLY) | {
        "src/cs_secp256k1_routines.S": f"{text[:last]}    add {text[last + 8 :]}".encode()
    }
    verdict, _ = failures(ASSEMBLY, files, "fe_mul in")
    assert (verdict.status, verdict.level) == (Status.REFUTED, Level.OBJECT)
    (tmp_path / "f.S").write_bytes(files["src/cs_secp256k1_routines.S"].replace(b"    .hidden \\name\n", b""))
    subprocess.run(["cc", "-shared", "f.S", "-o", "f.so"], cwd=tmp_path, check=True)
    r, a, b = (
        (ctypes.c_uint64 * 4)(*(int(x, 16) for x in verdict.counterexample["inputs"].get(name, ()))) for name in "rab"
    )
    ctypes.CDLL(str(tmp_path / "f.so")).cs_secp256k1_internal_fe_mul(r, a, b)
    r, a, b = (int.from_bytes(bytes(each), "little") for each in (r, a, b))
    assert (r - a * b) % shipped_plan(*ASSEMBLY).curve.field.prime


@pytest.mark.parametrize(
    ("library", "suffix", "pattern", "new"),
    [
        (
            PORTABLE,
            "routines.c",
            r"return b \^ \(mask_of\(flag\) & \(a \^ b\)\);",
            "return (a & mask_of(flag)) | (b & ~mask_of(flag));",
        ),
        (PORTABLE, "_mul.c", r"static void", "// A note.\r\nstatic\n   void /* another */"),
    ],
    ids=["another choice", "comments"],
)
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_c_with_the_same_meaning_is_proved(library, suffix, pattern, new):
    assert failures(library, edited(library, suffix, pattern, new)) == []


@pytest.mark.parametrize(
    ("library", "suffix", "pattern", "new", "claim"),
    [
        (PORTABLE, "routines.c", r"return b \^ \(mask_of.*;", "return flag ? a : b;", "point_select in"),
        (PORTABLE, "routines.c", r"i < used", "i + 1 < used", "fe_mul in"),
        (PORTABLE, "routines.c", r"word (\w+ = low_mul_add\(a\[0\], b)", r"uint8_t \1", "fe_mul in"),
        (PORTABLE, "routines.c", r"\Z", "void cs_toy_w_glv2_mul(void) {}\n", "nothing else"),
        (PORTABLE, "internal.h", r'__asm__\(""', '__asm__("not %0"', "point_select in"),
        (PORTABLE, "power.c", r"_square\(r, r\)", "_mul(r, r, r), base_mul(r, r, r)", "base_invert in"),
        (WITH_DIVSTEPS, "divsteps.c", r"\^ swaps\) - 1", "^ swaps) + 1", "the divstep in"),
        (WITH_DIVSTEPS, "divsteps.c", r"\(2 \* UNIT - 1\)", "(UNIT - 1)", "the packing of"),
        (PORTABLE, "procedures.h", r"#define COLUMNS (\d+)", r"#define COLUMNS (\1 - 1)", "procedures.h is"),
        (PORTABLE, "internal.h", r"#define COUNT\(", "#define COUNT (", "internal.h is"),
        (BINARY, "carryless.c", r"_mm256_set_m128i\(second, first\)", "_mm256_set_m128i(first, second)", "fe_mul in"),
        (
            BINARY,
            "carryless.c",
            r"lane_and\(halves, lane_middle\(halves, halves\)\)",
            "lane_middle(halves, halves)",
            "fe_is_zero in",
        ),
        (BINARY, "carryless.c", r"shifted, 31", "shifted, 30", "matrix routines"),
        (("gls254", "x86_64-adx"), "power.c", r"(?<=\{)0x([0-9a-f]{12,})u", r"0x\1u ^ 2", "base_invert in"),
    ],
    ids=range(14),
)
@pytest.mark.slow
def test_a_fault_in_the_c_is_refused(library, suffix, pattern, new, claim):
    assert failures(library, edited(library, suffix, pattern, new), claim)


def every_library():
    sample = [
        ("ted127-glv4", "x86_64-adx"),
        ("secp256k1", "portable64"),
        ("K-233", "x86_64-vpclmul"),
        ("toy-binary-gls2", "portable64"),
    ]
    for name in shipped_specs():
        for target in ("x86_64-vpclmul", "x86_64-adx", "portable64"):
            if "polynomial" in spec_text(name) or not TARGETS[target].pairs_products:
                yield (name, target) if (name, target) in sample else long(name, target)


@pytest.mark.parametrize(("name", "target"), list(every_library()))
@pytest.mark.sampled(2)
def test_every_shipped_spec_verifies(name, target, request):
    plan = shipped_plan.__wrapped__(name, target)
    files = generated_files(plan, {})
    # Other tests of the usual run prove the IR.
    listed = code_obligations(plan, files, files) + (
        plan_obligations(plan) if request.config.getoption("--long") else []
    )
    assert len(listed) > len(plan.routines)
    assert [verdict for each in listed if not (verdict := each.attempt()).passes] == []
