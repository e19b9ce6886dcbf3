"""Keys and signatures go both ways between generated libraries and OpenSSL or libsecp256k1."""

import ctypes
import hashlib
import subprocess
from random import Random

import pytest

from standards_support import openssl_in
from support import HOST, ROOT, compile_sources, need_to_link, plan_of, spec_text

MESSAGE = b"a message"


def lean_library(name, features, folder):
    lines = [each for each in spec_text(name).splitlines() if not each.startswith("prefix:")]
    plan = plan_of(
        "\n".join([*lines, "prefix: k1", f"features: [{features}]", "base_table: 0", "wide_table: 1 KB"]), HOST
    )
    compile_sources(plan, folder)
    library = ctypes.CDLL(str(folder / "libk1.so"))

    def call(function, *arguments):
        return library[f"k1_{function}"](*(ctypes.c_size_t(x) if isinstance(x, int) else x for x in arguments))

    return call, -(-plan.curve.field.coefficient_bits // 8), -(-plan.curve.order.bit_length() // 8)


@pytest.fixture
def openssl(tmp_path):
    return openssl_in(tmp_path)


@pytest.mark.parametrize(
    ("name", "hash_name"), [("P-256", "sha256"), ("P-384", "sha384"), ("secp256k1", "sha512"), ("K-283", "sha512")]
)
def test_ecdh_and_ecdsa_with_openssl(name, hash_name, openssl, tmp_path):
    call, field_bytes, scalar_bytes = lean_library(name, "ecdsa", tmp_path)
    digest, rng, size = hashlib.new(hash_name, MESSAGE).digest(), Random(1), 1 + field_bytes
    secret, point, out, signature = (ctypes.create_string_buffer(1024) for _ in range(4))
    for _ in range(4):
        openssl(f"genpkey -algorithm EC -pkeyopt ec_paramgen_curve:{name} -out theirs")
        their_file = openssl("ec -in theirs -pubout -conv_form compressed -outform DER")
        assert call("keygen", secret, point, rng.randbytes(scalar_bytes + 16)) == 0
        assert call("point_encode_compressed", out, point) == size
        our_file, their_key = their_file[:-size] + out[:size], their_file[-size:]

        shared = openssl(
            "pkeyutl -derive -inkey theirs -peerkey ours -peerform DER -pkeyopt ecdh_cofactor_mode:1", ours=our_file
        )
        assert call("ecdh", out, secret, their_key, size) == 0 and out[:field_bytes] == shared

        assert call("ecdsa_sign", signature, secret, digest, len(digest)) == 0
        length = call("ecdsa_to_der", out, signature)
        command = f"dgst -{hash_name} -verify ours -keyform DER -signature signature message"
        assert openssl(command, signature=out[:length], message=MESSAGE) == b"Verified OK\n"

        der = openssl(f"dgst -{hash_name} -sign theirs message")
        assert call("ecdsa_from_der", signature, der, len(der)) == 0
        assert call("ecdsa_verify", signature, point, digest, len(digest)) < 0  # That is still our key.
        assert call("point_decode", point, their_key, size) == 0
        assert call("ecdsa_verify", signature, point, digest, len(digest)) == 0


@pytest.mark.parametrize(("name", "algorithm"), [("Curve25519", "X25519"), ("Curve448", "X448")])
def test_rfc7748_with_openssl(name, algorithm, openssl, tmp_path):
    call, size, _ = lean_library(name, "rfc7748", tmp_path)
    out, rng = ctypes.create_string_buffer(size), Random(2)
    for _ in range(4):
        openssl(f"genpkey -algorithm {algorithm} -out theirs")
        their_file, secret = openssl("pkey -in theirs -pubout -outform DER"), rng.randbytes(size)
        call("xdh_base", out, openssl("pkey -in theirs -outform DER")[-size:])
        assert out.raw == their_file[-size:]
        call("xdh_base", out, secret)
        shared = openssl("pkeyutl -derive -inkey theirs -peerkey ours -peerform DER", ours=their_file[:-size] + out.raw)
        assert call("xdh", out, secret, their_file[-size:]) == 0 and out.raw == shared


def test_signatures_equal_those_of_libsecp256k1(tmp_path):
    need_to_link(
        "cc",
        ["-Wl,--no-as-needed", "-lsecp256k1"],
        "#include <secp256k1_schnorrsig.h>\nint main(){}",
        "libsecp256k1-dev",
    )
    lean_library("secp256k1", "ecdsa, bip340", tmp_path)
    source, program = ROOT / "tests/fixtures/with_libsecp256k1.c", tmp_path / "program"
    subprocess.run(["cc", f"-I{tmp_path}", source, tmp_path / "libk1.so", "-lsecp256k1", "-o", program], check=True)
    assert subprocess.run([program], capture_output=True, text=True).stdout == "500\n"
