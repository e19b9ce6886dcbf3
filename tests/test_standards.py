"""Which curves get EdDSA, ristretto, other encodings and key files, and those on curves that nobody has seen."""

import ctypes
import hashlib
from random import Random

import pytest

from curvesmith.derive.field import is_prime
from curvesmith.emit.program import Program
from curvesmith.errors import SpecError
from support import (
    EDWARDS_CURVES,
    SMALL_CURVES,
    SMALL_TABLES,
    assert_harness_passes,
    compile_sources,
    make,
    need_program,
    need_to_link,
    plan_of,
    replace_once,
    write_library,
)

PLAIN = {name: text.replace("features: []\n", "") for name, text in SMALL_CURVES.items()}
EDWARDS = SMALL_TABLES + EDWARDS_CURVES[8]
INCOMPLETE = SMALL_TABLES + (
    "field: {prime: 1267650600228229401494365758551}\n"
    "curve: {model: twisted-edwards, a: 0x73f575909703f4480cbb435cf, d: 0x8d757f296c066e6baca942880}\n"
)
FULL_BYTES = SMALL_TABLES + "field: {prime: 2^80 - 8409}\ncurve: {model: weierstrass, a: 0, b: 13}\n"
EVERYTHING = (
    "prefix: small\noid: 1.2.3\nfeatures: [eddsa, ristretto, hash_to_curve, msm]\nencodings: [rfc8032, arkworks]\n"
)


def exports(text):
    return {each.name for each in Program.of(plan_of(text)).library.module.exports}


@pytest.mark.parametrize(
    ("text", "option", "message"),
    [
        (PLAIN["folding"], "features: [eddsa]", "needs a twisted-edwards spec over a prime field"),
        (INCOMPLETE, "features: [eddsa]", "needs a complete curve"),
        (INCOMPLETE, "features: [ristretto]", "needs a complete curve"),
        (INCOMPLETE, "oid: 1.2.3", "those of `eddsa` here, which needs a complete curve"),
        (PLAIN["binary"], "features: [hash_to_curve]", "odd characteristic"),
        (PLAIN["extension"], "oid: 1.2.3", "a field with no `extension`"),
        (PLAIN["folding"], "oid: 1.40.3", "expected an object identifier"),
        (PLAIN["folding"], "oid: secp256k1", "expected an object identifier"),
        (PLAIN["folding"], "ecdsa: {hash: shake256}", "ecdsa.hash"),
        (EDWARDS, "ecdsa: {low_s: true}", "needs a Weierstrass spec"),
        (PLAIN["folding"], "encodings: [rfc8032]", "`rfc8032` needs a twisted-edwards spec"),
        (PLAIN["binary"], "encodings: [arkworks]", "`arkworks` needs a short weierstrass or twisted-edwards spec"),
        (
            FULL_BYTES,
            "encodings: [evm, zcash]",
            "three spare bits in the top byte of a coordinate, and this field leaves 0",
        ),
        (FULL_BYTES, "encodings: [pasta]", "a spare bit"),
        (EDWARDS, "encodings: [evm]", "`evm` needs a short weierstrass spec"),
        (EDWARDS, "encodings: [sec1]", "encodings"),
    ],
    ids=lambda each: each if "\n" not in each else "",
)
def test_an_option_that_the_curve_cannot_have_is_refused_with_the_reason(text, option, message):
    with pytest.raises(SpecError, match=message):
        plan_of(f"{text}{option}\n")


@pytest.mark.parametrize(
    ("options", "hashes"),
    [
        ("features: []", set()),
        ("features: [ecdsa]\necdsa: {hash: SHA-384}", {"sha384"}),
        ("features: [hash-to-curve]\nhash_to_curve: {hash: shake128}", {"shake128"}),
    ],
)
def test_a_library_has_only_the_hashes_that_it_uses(options, hashes):
    assert {each for each in exports(f"{PLAIN['folding']}{options}\n") if each.startswith("sha")} == hashes


def test_key_files_go_with_the_feature_whose_keys_they_hold():
    assert "public_key_to_der" not in exports(f"{EDWARDS}oid: 1.2.3\nfeatures: [ecdsa]\n")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("sha384", "features: [ecdsa]\necdsa: {hash: sha384}"),
        ("sha512", "features: [ecdsa]\necdsa: {hash: sha512}"),
        ("shake128", "features: [hash_to_curve]\nhash_to_curve: {hash: shake128}"),
        ("shake256", "features: [hash_to_curve]\nhash_to_curve: {hash: shake256}"),
    ],
)
@pytest.mark.slow
def test_a_hash_is_right_at_each_length_up_to_two_blocks(name, options, tmp_path):
    compile_sources(plan_of(f"{PLAIN['folding']}{options}\n"), tmp_path)
    function, data = getattr(ctypes.CDLL(str(tmp_path / "libcs_test.so")), f"cs_test_{name}"), Random(1).randbytes(350)
    for length in range(len(data)):
        if name.startswith("shake"):
            expected = hashlib.new(name.replace("shake", "shake_"), data[:length]).digest(len(data) - length)
            sizes = [ctypes.c_size_t(len(expected))]
        else:
            expected, sizes = hashlib.new(name, data[:length]).digest(), []
        function(out := ctypes.create_string_buffer(len(expected) + 1), *sizes, data, ctypes.c_size_t(length))
        assert out.raw == expected + b"\0"


@pytest.mark.slow
def test_users_can_put_in_their_own_sha512(tmp_path):
    need_to_link("cc", [], "#include <sodium.h>\nint main(){}", "libsodium-dev")
    options = "prefix: small\nfeatures: [hash_to_curve]\nhash_to_curve: {hash: sha512}\n"
    folder = write_library(plan_of(PLAIN["folding"] + options), tmp_path)
    (folder / "src/mine.h").write_text(
        "#include <sodium.h>\n"
        "typedef crypto_hash_sha512_state sha512_state;\n"
        "#define sha512_start crypto_hash_sha512_init\n"
        "#define sha512_add crypto_hash_sha512_update\n"
        "#define sha512_finish(out, state) crypto_hash_sha512_final(state, out)\n"
    )
    replace_once(folder / "src/small_sha512.c", "0x6a09e667", "0x0")
    settings = "CPPFLAGS=-DSMALL_SHA512_HEADER='\"mine.h\"'", "LDFLAGS=-Wl,-z,now,--no-as-needed -lsodium"
    assert_harness_passes(folder, *settings)
    assert make(folder, "CFLAGS=-O1 -Werror", *settings, "wiping").returncode == 0


def fresh_edwards(rng, cofactor):
    """One that can have RFC 9496, and is so small that its points can be counted one by one."""
    a, residue = (-1, 5) if cofactor == 8 else (1, 3)
    p = rng.choice([each for each in range(1 << 14, 1 << 16) if each % cofactor == residue and is_prime(each)])
    roots = [0] * p
    for each in range(p):
        roots[each * each % p] += 1
    while True:
        if not roots[d := rng.randrange(p)]:
            points = sum(roots[(1 - x * x * a) * (1 - x * x * d) % p] for x in range(p))
            if points % cofactor == 0 and is_prime(order := points // cofactor):
                return f"field: {{prime: {p}}}\ncurve: {{model: twisted-edwards, a: {a}, d: {d}, order: {order}}}\n"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.sampled(6)
@pytest.mark.slow
def test_a_fresh_edwards_curve_passes_its_harness(seed, tmp_path):
    text = fresh_edwards(Random(seed), (8, 4)[seed % 2])
    assert_harness_passes(write_library(plan_of(SMALL_TABLES + EVERYTHING + text), tmp_path), flags="-O0")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(SMALL_TABLES + EVERYTHING + EDWARDS_CURVES[4], id="edwards"),
        pytest.param(
            PLAIN["Montgomery"] + "prefix: small\noid: 1.2.3\nfeatures: [ecdsa, hash_to_curve]\n"
            "ecdsa: {hash: sha512, low_s: true}\nencodings: [arkworks, gnark, evm]\n",
            id="weierstrass",
        ),
    ],
)
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_they_leave_no_secret_behind_and_branch_on_none(text, tmp_path):
    need_program("valgrind")
    folder = write_library(plan_of(text), tmp_path)
    assert "private_key_from_der" in (folder / "test/secret_calls.h").read_text()
    assert_harness_passes(folder, flags="-O2")
    for goal in ("wiping", "constant-time", "usage"):
        result = make(folder, "CFLAGS=-O2 -Werror", goal)
        assert result.returncode == 0 and "warning" not in result.stdout + result.stderr, result


@pytest.mark.slow
def test_the_size_of_a_batch_past_any_memory_does_not_wrap(tmp_path):
    compile_sources(plan_of(PLAIN["folding"] + "features: [schnorr, msm]\n"), tmp_path)
    function = ctypes.CDLL(str(tmp_path / "libcs_test.so")).cs_test_batch_verify_scratch_bytes
    function.restype, function.argtypes = ctypes.c_size_t, [ctypes.c_size_t]
    sizes = [function(1 << bits) for bits in range(64)]
    assert sizes == sorted(sizes) and sizes[-1] == 2**64 - 1
