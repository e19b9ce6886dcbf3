"""Which protocols a curve gets, a user's own hash, and planted faults for their proofs and checks."""

import ctypes
from dataclasses import replace

import pytest

from curvesmith.components.scalars import Scalars
from curvesmith.emit.sources import source_files
from curvesmith.errors import SpecError
from curvesmith.facts.group import group_facts
from curvesmith.ir.formula import substituted
from curvesmith_verify.algebra.laws import prove_law
from curvesmith_verify.smt.residues import prove_residues
from curvesmith_verify.smt.verdict import NotProvedError
from support import (
    SMALL_CURVES,
    assert_harness_passes,
    compile_sources,
    make,
    need_program,
    need_to_link,
    plan_of,
    replace_once,
    spec_text,
    write_library,
)

SIGNING = SMALL_CURVES["folding"].replace("features: []", "features: [ecdsa, schnorr]\nprefix: small")
STRONG, WEAK = 182, 4  # values of a, by the order of the twist


def montgomery(a, features="all"):
    return f"insecure: true\nfeatures: {features}\nfield: {{prime: 1021}}\ncurve: {{model: montgomery, a: {a}, b: 1}}\n"


@pytest.mark.parametrize(
    ("name", "special"), [("secp256k1", {"bip340"}), ("w256-j0-glv2", set()), ("Curve25519", {"rfc7748"})]
)
def test_a_curve_gets_the_protocols_that_suit_it(name, special):
    assert {each.feature for each in plan_of(spec_text(name)).components} & {
        "ecdsa",
        "schnorr",
        "bip340",
        "rfc7748",
    } == {"ecdsa", "schnorr", *special}


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (SIGNING.replace("ecdsa", "bip340"), "portable64", "defined only for the curve and generator of secp256k1"),
        (SIGNING.replace("ecdsa", "rfc7748"), "portable64", "needs a Montgomery curve"),
        (montgomery(WEAK, "[rfc7748]"), "portable64", "needs a twist whose order"),
    ],
)
def test_a_protocol_that_does_not_suit_is_refused(text, target, message):
    with pytest.raises(SpecError, match=message):
        plan_of(text, target)


def test_a_protocol_that_is_left_out_adds_no_code():
    text = "".join(source_files(plan_of(montgomery(STRONG, "[]"))).values()).lower()
    assert not [word for word in ("ecdsa", "schnorr", "bip340", "xdh", "sha256") if word in text]


@pytest.mark.parametrize("target", ["portable64", "portable32"])
def test_the_ladder_on_another_curve(target, tmp_path):
    assert_harness_passes(write_library(plan_of(montgomery(STRONG, "[rfc7748]"), target), tmp_path))


def test_a_wrong_ladder_step_is_refuted():
    facts = group_facts(plan_of(montgomery(STRONG)))
    prove_law(facts, "xdh_step")
    step = facts.formulas["xdh_step"]
    wrong = replace(step, statements=tuple(substituted(each, {"a24": "a"}) for each in step.statements))
    with pytest.raises(NotProvedError, match="Z can be 0"):
        prove_law(replace(facts, formulas={"xdh_step": wrong}), "xdh_step")


def test_wrong_arithmetic_modulo_the_order_is_refuted():
    contract = plan_of(SIGNING)[Scalars].contract
    prove_residues(contract)
    for wrong in (replace(contract, radix=contract.radix * 2), replace(contract, add=contract.scale)):
        with pytest.raises(NotProvedError, match="is wrong"):
            prove_residues(wrong)


@pytest.mark.parametrize(
    ("file", "old", "new", "check"),
    [
        ("ecdsa", "return is_reduced & (residue_is_zero(value) ^ 1)", "return 1", "ecdsa_verify"),
        ("der", " || !are_equal(encoding, in, len)", "", "ecdsa_from_der, case"),
        ("schnorr", "!is_reduced || ", "", "schnorr_verify"),
    ],
)
@pytest.mark.slow
def test_the_harness_catches_a_missing_check(file, old, new, check, tmp_path):
    write_library(plan_of(SIGNING), tmp_path)
    replace_once(tmp_path / f"src/small_{file}.c", old, new)
    assert f"FAILED: {check}" in make(tmp_path, "CFLAGS=-O0", "test").stdout


def test_users_can_put_in_their_own_hash(tmp_path):
    need_to_link("cc", [], "#include <sodium.h>\nint main(){}", "libsodium-dev")
    folder = write_library(plan_of(SIGNING), tmp_path / "library")
    (folder / "src/mine.h").write_text(
        "#include <sodium.h>\n"
        "typedef crypto_hash_sha256_state sha256_state;\n"
        "#define sha256_start crypto_hash_sha256_init\n"
        "#define sha256_add crypto_hash_sha256_update\n"
        "#define sha256_finish(out, state) crypto_hash_sha256_final(state, out)\n"
    )
    replace_once(folder / "src/small_sha256.c", "0x6a09e667", "0")
    settings = "CPPFLAGS=-DSMALL_SHA256_HEADER='\"mine.h\"'", "LDFLAGS=-Wl,-z,now,--no-as-needed -lsodium"
    assert_harness_passes(folder, *settings)
    assert make(folder, "CFLAGS=-O1 -Werror", *settings, "wiping").returncode == 0


@pytest.mark.slow
def test_a_branch_on_the_nonce_is_caught(tmp_path):
    need_program("valgrind")
    folder = write_library(plan_of(SIGNING), tmp_path)
    assert make(folder, "CFLAGS=-O1", "constant-time").returncode == 0
    replace_once(folder / "src/small_ecdsa.c", "declassify(is_usable)", "is_usable")
    result = make(folder, "CFLAGS=-O1", "constant-time")
    assert "Conditional jump" in result.stderr and "Error 99" in result.stderr


def test_bip340_refuses_a_secret_from_the_order_up(tmp_path):
    lean = "features: [schnorr, bip340]\nbase_table: 0\nwide_table: 1 KB\n"
    plan = plan_of(spec_text("secp256k1") + lean)
    compile_sources(plan, tmp_path)
    library, order = ctypes.CDLL(str(tmp_path / "libcs_test.so")), plan.curve.order

    def outputs(secret):
        pair, key, own, schnorr = (ctypes.create_string_buffer(b"x" * size, size) for size in (65, 32, 64, 65))
        assert library.cs_test_keypair_create(pair, secret.to_bytes(32)) == 0
        assert library.cs_test_schnorr_sign(schnorr, pair, b"m", ctypes.c_size_t(1), None) == 0
        library.cs_test_bip340_key(key, pair)
        status = library.cs_test_bip340_sign(own, pair, b"m", ctypes.c_size_t(1), None)
        return (pair.raw[32:], schnorr.raw), (status, key.raw, own.raw)

    for secret in (order + 1, 2**256 - 1):
        reducing, bip340 = outputs(secret)
        assert reducing == outputs(secret - order)[0] and bip340 == (-1, bytes(32), bytes(64))
    status, key, signature = outputs(order - 1)[1]
    assert status == 0 and library.cs_test_bip340_verify(signature, key, b"m", ctypes.c_size_t(1)) == 0
