"""Answers that RFC 6979 (A.2.5 to A.2.9), RFC 8032 (7.2, 7.3 and 7.5) and RFC 9496 (appendices A and B) print."""

import hashlib
import json

import pytest

from conformance import eddsa
from standards_support import SETTINGS, lean
from support import ROOT, grouped

NONCES, SIGNATURES, GROUPS = (
    json.loads((ROOT / f"tests/fixtures/rfc/{number}.json").read_text()) for number in (6979, 8032, 9496)
)
both_edwards_curves = pytest.mark.parametrize("name", [grouped("Ed25519"), grouped("Ed448")])


def with_hash(name, hash_name):
    """Each takes a library of its own. The quick ones have a hash as long as the order, and a longer one."""
    is_quick = name in ("P-384", "K-233") and f"ecdsa.hash={hash_name}" in SETTINGS[name]
    return pytest.param(name, hash_name, marks=[pytest.mark.xdist_group(name), *[pytest.mark.slow] * (not is_quick)])


@pytest.mark.parametrize(
    ("name", "hash_name"), [with_hash(name, each) for name in NONCES for each in ("sha256", "sha384", "sha512")]
)
def test_ecdsa_has_the_nonces_of_rfc_6979(name, hash_name):
    library = lean(name, "features=[ecdsa]", f"ecdsa.hash={hash_name}")
    secret = library.scalar(int(NONCES[name]["x"], 16))
    for message in ("sample", "test"):
        digest = hashlib.new(hash_name, message.encode()).digest()
        expected = b"".join(library.scalar(int(each, 16)) for each in NONCES[name][hash_name][message])
        assert library.output(len(expected), "ecdsa_sign", secret, digest, len(digest)) == expected
        assert library.accepts("ecdsa_verify", expected, library.computed("mul_base", secret), digest, len(digest))


@both_edwards_curves
def test_eddsa_with_a_context_and_with_a_prehash(name):
    library = lean(name)
    for case in SIGNATURES[name]:
        assert eddsa.holds(library, case), case
        signature, key, message = (bytes.fromhex(case[each]) for each in ("SIG", "PK", "MSG"))
        assert not library.accepts("eddsa_verify", signature, key, message, len(message))


def encoded(library, element):
    return library.computed("ristretto_encode", element).raw[: library.sizes["ristretto"]].hex()


@both_edwards_curves
def test_multiples_of_the_quotient_groups_generator(name):
    library, multiples = lean(name), GROUPS[name]["multiples"]
    generator = library.attempted("ristretto_decode", bytes.fromhex(multiples["1"]))
    sums = [library.computed("ristretto_identity")]
    while len(sums) < 16:
        sums.append(library.computed("ristretto_add", sums[-1], generator))
    for k, expected in multiples.items():
        scalar = library.scalar(int(k))
        ways = [
            sums[int(k)],
            library.attempted("ristretto_decode", bytes.fromhex(expected)),
            library.computed("ristretto_mul_base", scalar),
            library.computed("ristretto_mul", generator, scalar),
            library.computed("ristretto_from_point", library.computed("mul_base", scalar)),
        ]
        assert [encoded(library, each) for each in ways] == [expected] * len(ways)
        assert all(library.call("ristretto_equal", ways[0], each) == 1 for each in ways)


@both_edwards_curves
def test_invalid_encodings_of_the_quotient_group(name):
    for fault, data in GROUPS[name]["invalid"].items():
        assert lean(name).attempted("ristretto_decode", bytes.fromhex(data)) is None, fault


@both_edwards_curves
def test_elements_from_uniform_bytes(name):
    library = lean(name)
    for uniform, expected in GROUPS[name]["derived"]:
        assert encoded(library, library.computed("ristretto_from_uniform", bytes.fromhex(uniform))) == expected
