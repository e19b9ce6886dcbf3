"""`verify --object` with a stated layout: its defaults, its options and its names."""

import ctypes
import json
import re
import subprocess

import pytest

from curvesmith.errors import InputError
from curvesmith_verify.code.direct import kernel_of
from curvesmith_verify.code.terms import Terms
from curvesmith_verify.smt.verdict import NotProvedError, Status
from routine_support import check, verdicts
from support import curvesmith, need_cpu_for, shipped_files

PRIME = 2**255 - 19
FLAGS = ("-O2", "-fno-tree-vectorize", "-fno-tree-slp-vectorize", "-fno-stack-protector")
SOURCE = """
typedef unsigned long word;
typedef unsigned __int128 wide;

/* Eight words to four, modulo 2^255 - 19. Only inputs near 2^512 need the last fold. */
void fold(const word *a, word *r)
{
    word t[4];
    wide sum = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sum = (sum >> 64) + (wide)a[i + 4] * 38 + a[i];
        t[i] = (word)sum;
    }
    sum = (wide)((word)(sum >> 64) * 38) << 64;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        sum = (sum >> 64) + t[i];
        r[i] = (word)sum;
    }
    r[0] += LAST_FOLD * (word)(sum >> 64);
}

/* Five limbs of 51 bits. */
void product(word *restrict r, const word *a, const word *b)
{
    const word mask = (1ul << 51) - 1;
    wide sum = 0;
#pragma GCC unroll 5
    for (int k = 0; k < 5; k++) {
        sum >>= 51;
#pragma GCC unroll 5
        for (int i = 0; i < 5; i++) {
            sum += (wide)a[i] * (i <= k ? b[k - i] : 19 * b[5 + k - i]);
        }
        r[k] = (word)sum & mask;
    }
    r[0] += 19 * (word)(sum >> 51);
    r[1] += r[0] >> 51;
    r[0] &= mask;
}
"""


def compiled(folder, text, name="f.c", *options):
    need_cpu_for("x86_64-adx")
    (folder / name).write_text(text)
    subprocess.run(["cc", *FLAGS, *options, "-c", name, "-o", "f.o"], cwd=folder, check=True)
    return folder / "f.o"


def statuses(*arguments, **options):
    return [each.status for each in verdicts(*arguments, **options)]


def assembly_of(name):
    return next(text for path, text in shipped_files(name, "x86_64-adx").items() if path.endswith(".S")).decode()


@pytest.mark.xdist_group("secp256k1")
def test_a_pseudo_mersenne_product_and_square(tmp_path):
    file = compiled(tmp_path, assembly_of("secp256k1"), "f.S")
    assert statuses(file, "cs_secp256k1_internal_fe_mul", "secp256k1", "mul", in_place=True) == [Status.PROVED] * 4
    assert statuses(file, "cs_secp256k1_internal_fe_square", "secp256k1", "square") == [Status.PROVED]
    assert statuses(file, "cs_secp256k1_internal_fe_mul", "secp256k1", "mul", output_max="p - 1") == [Status.REFUTED]
    assert statuses(file, "cs_secp256k1_internal_fe_mul", "Curve25519", "mul") == [Status.REFUTED]


def test_a_montgomery_product(tmp_path):
    file = compiled(tmp_path, assembly_of("P-256"), "f.S")
    arguments = (file, "cs_p_256_internal_fe_mul", "P-256", "mul")
    assert statuses(*arguments, montgomery=True, output_max="2^256 - 1") == [Status.PROVED]
    assert statuses(*arguments) == [Status.REFUTED]


def test_short_limbs_from_a_compiler(tmp_path):
    arguments = (compiled(tmp_path, SOURCE, "f.c", "-DLAST_FOLD=38"), "product", "Curve25519", "mul")
    assert statuses(*arguments, limb_bits="51", input_max="2^52", output_max="2^52") == [Status.PROVED]
    assert statuses(*arguments, limb_bits="51", input_max="2^60", output_max="2^52") == [Status.REFUTED]


@pytest.mark.parametrize("last_fold", [38, 0])
def test_a_rare_carry_is_found_and_replays(tmp_path, last_fold):
    file = compiled(tmp_path, SOURCE, "f.c", f"-DLAST_FOLD={last_fold}", "-fPIC")
    options = ["--symbol", "fold", "--field", "Curve25519", "--op", "reduce", "--arguments", "a,r", "--json"]
    result = curvesmith("verify", "--object", file, *options)
    (claim,) = json.loads(result.stdout)["claims"]
    assert (result.returncode, claim["status"]) == ((0, "proved") if last_fold else (1, "refuted"))
    if not last_fold:
        subprocess.run(["cc", "-shared", "f.o", "-o", "f.so"], cwd=tmp_path, check=True)
        a, r = (
            (ctypes.c_uint64 * 8)(*(int(x, 16) for x in claim["counterexample"]["inputs"]["a"])),
            (ctypes.c_uint64 * 4)(),
        )
        ctypes.CDLL(str(tmp_path / "f.so")).fold(a, r)
        assert (int.from_bytes(bytes(r), "little") - int.from_bytes(bytes(a), "little")) % PRIME


@pytest.mark.parametrize(
    ("symbol", "field", "operation", "layout", "message"),
    [
        ("folt", "Curve25519", "reduce", {}, "did you mean fold"),
        ("fold", "gls254", "mul", {}, "must be a prime field"),
        ("fold", "2^255 - 21", "mul", {}, "--field: .*not prime"),
        ("fold", "2^255 -", "mul", {}, "--field: "),
        ("fold", "z^8 + 1", "mul", {}, "--field: .*reducible"),
        ("fold", "Curve25591", "mul", {}, "did you mean Curve25519"),
        ("fold", "z^127 + z + 1", "mul", {"montgomery": True}, "no Montgomery form"),
        ("fold", "z^127 + z + 1", "mul", {"input_max": "2^126"}, r"2\^k - 1"),
        ("fold", "Curve25519", "mul", {"limb_bits": "51,x"}, "or a list"),
        ("fold", "Curve25519", "mul", {"limb_bits": "51,51,51,51,51,51", "limbs": 5}, "lists 6 limbs"),
        ("fold", "Curve25519", "mul", {"signed": True}, "shorter than a word"),
        ("fold", "Curve25519", "mul", {"word_bits": 48}, "16, 32 or 64"),
        ("fold", "Curve25519", "mul", {"arguments": "r,a,b,q"}, "with any of p, n0"),
        ("fold", "Curve25519", "mul", {"member": "f.o"}, "not an archive"),
        ("fold", "Curve25519", "invert", {}, "choose from mul, square, reduce, add"),
        ("fold", "Curve25519", "mul", {"limbs": 3}, "needs 4 limbs"),
        ("fold", "Curve25519", "mul", {"limb_bits": "65"}, "from 1 to 64"),
        ("fold", "Curve25519", "mul", {"arguments": "r,a"}, "r, a, b in some order"),
        ("fold", "Curve25519", "mul", {"input_max": "2^256"}, r"below 2\^256"),
        ("fold", "Curve25519", "mul", {"output_max": "2 q"}, "--output-max: unknown name"),
    ],
)
def test_bad_options(tmp_path, symbol, field, operation, layout, message):
    with pytest.raises(InputError, match=message):
        statuses(compiled(tmp_path, SOURCE, "f.c", "-DLAST_FOLD=38"), symbol, field, operation, **layout)


def test_a_file_that_is_no_object(tmp_path):
    (tmp_path / "f.o").write_text(SOURCE)
    with pytest.raises(InputError, match="not an ELF object"):
        statuses(tmp_path / "f.o", "fold", "Curve25519", "reduce")


def product_named(name, factor=19, before=""):
    text = SOURCE[SOURCE.index("void product") :].replace("void product", f"void {name}")
    return f"{SOURCE[: SOURCE.index('/*')]}{before} {text.replace('19', str(factor))}"


def check_product(file, *options):
    usual = ["--symbol", "f", "--field", "Curve25519", "--op", "mul", "--limb-bits", "51"]
    return curvesmith("verify", "--object", file, *usual, *options)


@pytest.mark.slow
def test_the_verdict_states_its_premises_and_an_output_must_be_an_input(tmp_path):
    result = check_product(compiled(tmp_path, product_named("f")))
    assert result.returncode == 0
    assert re.search(r"limb of a and b <= 2\^52 - 1.* p = 2\^255 - 19.*limb of r <= 2\^52 - 1", result.stdout)
    lazy = compiled(tmp_path, product_named("f").replace("r[1] += r[0] >> 51;\n    r[0] &= mask;", ""))
    result = check_product(lazy)
    assert result.returncode == 1 and "a limb of r passes its bound" in result.stdout
    result = check_product(lazy, "--input-max", "2^51", "--output-max", "2^64 - 1")
    assert result.returncode == 0 and "r need not be a valid input" in result.stdout


@pytest.mark.parametrize(
    ("layout", "bounds"),
    [
        ({"input_max": "p - 1"}, (PRIME - 1, PRIME - 1)),
        ({"montgomery": True, "output_max": "2p"}, (2 * PRIME, 2 * PRIME)),
        ({"montgomery": True, "input_max": "2p"}, (2 * PRIME, PRIME - 1)),
        ({"limb_bits": "51", "input_max": "2^54"}, (2**54, 2**54)),
        ({"limb_bits": "51", "output_max": "2^53"}, (2**53, 2**53)),
    ],
)
def test_a_bound_that_is_not_given_closes_the_loop(tmp_path, layout, bounds):
    [[(_, contract)]] = check(compiled(tmp_path, "void f(void) {}"), "f", "Curve25519", "mul", **layout).choices
    assert tuple(each.most or max(each.maxima) for each in (contract.inputs, contract.outputs)) == bounds


def linked(folder, *texts, options=()):
    objects = [compiled(folder, text, "f.c", "-fPIC").rename(folder / f"{i}.o") for i, text in enumerate(texts)]
    subprocess.run(["cc", "-shared", *objects, *options, "-o", "f.so"], cwd=folder, check=True)
    return folder / "f.so"


def product_statuses(file):
    return statuses(file, "f", "Curve25519", "mul", limb_bits="51")


def test_a_name_that_stands_for_no_one_function_is_an_error(tmp_path):
    twice = [product_named("f", factor, "static __attribute__((used))") for factor in (18, 19)]
    with pytest.raises(InputError, match="2 functions have that name"):
        product_statuses(linked(tmp_path, *twice))
    chosen = product_named("g") + 'static void *pick(void) { return g; } void f(void) __attribute__((ifunc("pick")));'
    with pytest.raises(InputError, match="picks a function"):
        product_statuses(linked(tmp_path, chosen))


@pytest.mark.parametrize(("old", "new", "status"), [(19, 18, Status.REFUTED), (18, 19, Status.PROVED)])
def test_a_name_with_versions_stands_for_the_default_one(tmp_path, old, new, status):
    (tmp_path / "map").write_text("V1 { global: f; local: *; }; V2 { global: f; } V1;")
    texts = (
        product_named("g", old) + '__asm__(".symver g,f@V1");',
        product_named("h", new) + '__asm__(".symver h,f@@V2");',
    )
    assert product_statuses(linked(tmp_path, *texts, options=["-Wl,--version-script=map"])) == [status]


@pytest.mark.parametrize(
    ("constant", "status"),
    [
        (".globl fold; fold: .quad 19", Status.PROVED),
        (".data; .globl fold; fold: .quad 19", Status.PROVED),
        (".bss; .globl fold; fold: .zero 8", Status.UNKNOWN),
        (".weak fold; fold: .quad 19", Status.UNKNOWN),
        (".quad elsewhere@size; .set fold, . - 4; .long 0", Status.UNKNOWN),
        (".quad elsewhere; .set fold, . - 4; .long 0", Status.UNKNOWN),
    ],
    ids=["fixed", "writable", "set later", "weak", "in a size", "in the upper half of an address"],
)
def test_a_constant_that_the_linker_can_change_is_not_known(tmp_path, constant, status):
    declaration = 'extern __attribute__((visibility("hidden"))) const word fold;'
    subprocess.run(
        ["cc", *FLAGS, "-S", "-xc", "-", "-o", "f.s"],
        cwd=tmp_path,
        input=product_named("f", "fold", declaration),
        text=True,
        check=True,
    )
    file = compiled(tmp_path, f"{(tmp_path / 'f.s').read_text()}\n.section .rodata\n{constant}\n", "g.s")
    [verdict] = verdicts(file, "f", "Curve25519", "mul", limb_bits="51")
    assert (verdict.status, "with fold as initialised" in verdict.claim) == (status, ".data" in constant)


def test_a_result_that_depends_on_no_operand_is_not_taken_for_zero():
    terms = Terms()
    operand, other = terms.input("a"), terms.input("left in a register")
    with pytest.raises(NotProvedError, match="left in a register"):
        kernel_of(terms, [[operand]], [terms.add(operand, other)[0]])
