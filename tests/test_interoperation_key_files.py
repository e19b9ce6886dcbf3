"""Keys in DER go both ways between generated libraries and OpenSSL, and then sign and agree on secrets."""

import hashlib
from random import Random

import pytest

from standards_support import lean, openssl_in, order_of
from support import grouped

MESSAGE = b"a message"
SLOW = pytest.mark.slow
PKCS8, PUBLIC = "pkcs8 -topk8 -nocrypt -outform DER -in", "pkey -pubout -outform DER -in"
DERIVE = "pkeyutl -derive -inkey theirs -peerkey ours -peerform DER"


@pytest.fixture
def openssl(tmp_path):
    return openssl_in(tmp_path)


def new_key(openssl, curve):
    """It is left in the file `theirs`. Returns its PKCS #8 and its SubjectPublicKeyInfo."""
    is_named = curve.lower() in ("ed25519", "ed448", "x25519", "x448")
    openssl(f"genpkey -out theirs -algorithm {curve if is_named else f'EC -pkeyopt ec_paramgen_curve:{curve}'}")
    return openssl(f"{PKCS8} theirs"), openssl(f"{PUBLIC} theirs")


def read(library, size, kind, file):
    return library.output(size, f"{kind}_key_from_der", file, len(file))


def read_point(library, file):
    return library.attempted("public_key_from_der", file, len(file))


@pytest.mark.parametrize("name", [grouped("Ed25519"), grouped("Ed448")])
def test_eddsa(name, openssl):
    ours, rng = lean(name), Random(1)
    size = ours.sizes["eddsa_key"]

    def signed(secret):
        pair = ours.attempted("eddsa_keypair_create", secret)
        return ours.computed("eddsa_key", pair)[:size], ours.output(2 * size, "eddsa_sign", pair, MESSAGE, len(MESSAGE))

    for _ in range(2):
        private, public = new_key(openssl, name)
        secret, key = read(ours, size, "private", private), read(ours, size, "public", public)
        theirs = openssl("pkeyutl -sign -rawin -inkey theirs -in message", message=MESSAGE)
        assert signed(secret) == (key, theirs) and ours.accepts("eddsa_verify", theirs, key, MESSAGE, len(MESSAGE))
        assert ours.written("private_key_to_pkcs8", secret) == private

        key, signature = signed(secret := rng.randbytes(size))
        public = ours.written("public_key_to_der", key)
        assert openssl(f"{PUBLIC} ours -inform DER", ours=ours.written("private_key_to_pkcs8", secret)) == public
        command = "pkeyutl -verify -rawin -pubin -inkey ours -keyform DER -in message -sigfile signature"
        assert b"Verified Successfully" in openssl(command, ours=public, signature=signature)


@pytest.mark.parametrize("name", [grouped("Curve25519"), grouped("Curve448", SLOW)])
def test_rfc7748(name, openssl):
    ours = lean(name)
    size, (private, public) = ours.sizes["field"], new_key(openssl, name.replace("Curve", "X"))
    their_secret, their_key = read(ours, size, "private", private), read(ours, size, "public", public)
    assert ours.computed("xdh_base", their_secret)[:size] == their_key

    secret = Random(2).randbytes(size)
    public = ours.written("public_key_to_der", ours.computed("xdh_base", secret))
    assert openssl(f"{PUBLIC} ours -inform DER", ours=ours.written("private_key_to_pkcs8", secret)) == public
    assert openssl(DERIVE, ours=public) == ours.output(size, "xdh", secret, their_key)


every_curve_of_points = pytest.mark.parametrize(
    "name", [*map(grouped, ("P-384", "K-233", "secp256k1")), grouped("P-256", SLOW), grouped("P-521", SLOW)]
)


@every_curve_of_points
def test_we_read_each_kind_of_file(name, openssl):
    ours, (private, public) = lean(name), new_key(openssl, name)
    secret = read(ours, size := ours.sizes["scalar"], "private", private)
    key = ours.encode(ours.computed("mul_base", secret))
    assert ours.encode(read_point(ours, public)) == key
    assert ours.encode(read_point(ours, openssl("ec -in theirs -pubout -conv_form compressed -outform DER"))) == key
    for option in ("", "-no_public", "-conv_form compressed"):
        sec1 = openssl(f"ec -in theirs -outform DER {option}")
        assert read(ours, size, "private", sec1) == secret
        assert read(ours, size, "private", openssl(f"{PKCS8} sec1 -inform DER", sec1=sec1)) == secret


@every_curve_of_points
def test_we_write_the_files_that_openssl_would(name, openssl):
    """A secret that starts with zeros keeps them."""
    ours = lean(name)
    for secret in map(ours.scalar, (1, Random(3).randrange(order_of(name)))):
        pkcs8, sec1 = (ours.written(f"private_key_to_{each}", secret) for each in ("pkcs8", "sec1"))
        assert b"is valid" in openssl("pkey -in pkcs8 -inform DER -check -noout", pkcs8=pkcs8, sec1=sec1)
        assert (openssl(f"{PKCS8} sec1 -inform DER"), openssl("ec -in pkcs8 -inform DER -outform DER")) == (pkcs8, sec1)
        public = ours.written("public_key_to_der", ours.computed("mul_base", secret))
        assert openssl(f"{PUBLIC} sec1 -inform DER") == public


@pytest.mark.parametrize("name", [*map(grouped, ("secp256k1", "Ed25519", "Curve25519"))])
def test_another_curves_files_of_the_same_size_are_refused(name, openssl):
    private, public = new_key(openssl, {"secp256k1": "P-256", "Ed25519": "X25519", "Curve25519": "Ed25519"}[name])
    assert read(lean(name), 32, "private", private) is None and read_point(lean(name), public) is None


@pytest.mark.xdist_group("P-384")
def test_encrypted_files_and_explicit_curves_are_refused(openssl):
    new_key(openssl, "P-384")
    for command in ("pkcs8 -topk8 -passout pass:word", "ec -param_enc explicit", "ec -pubout"):
        assert read(lean("P-384"), 48, "private", openssl(f"{command} -in theirs -outform DER")) is None
    assert read_point(lean("P-384"), openssl("ec -param_enc explicit -pubout -in theirs -outform DER")) is None


@pytest.mark.xdist_group("P-384")
def test_ecdsa_with_sha384(openssl):
    ours, (private, public) = lean("P-384"), new_key(openssl, "P-384")
    digest = ours.computed("sha384", MESSAGE, len(MESSAGE))[:48]
    assert digest == hashlib.sha384(MESSAGE).digest()
    der = openssl("dgst -sha384 -sign theirs message", message=MESSAGE)
    theirs = ours.output(96, "ecdsa_from_der", der, len(der))
    assert ours.accepts("ecdsa_verify", theirs, read_point(ours, public), digest, 48)
    der = ours.written("ecdsa_to_der", ours.output(96, "ecdsa_sign", read(ours, 48, "private", private), digest, 48))
    assert openssl("dgst -sha384 -prverify theirs -signature signature message", signature=der) == b"Verified OK\n"


@pytest.mark.xdist_group("K-233")
def test_plain_diffie_hellman_on_a_curve_with_a_cofactor(openssl):
    ours, (_, public) = lean("K-233"), new_key(openssl, "K-233")
    secret, peer = ours.scalar(Random(4).randrange(order_of("K-233"))), ours.encode(read_point(ours, public))
    plain, scaled = (ours.output(ours.sizes["field"], each, secret, peer, len(peer)) for each in ("ecdh_plain", "ecdh"))
    assert openssl(DERIVE, ours=ours.written("public_key_to_der", ours.computed("mul_base", secret))) == plain
    assert openssl(f"{DERIVE} -pkeyopt ecdh_cofactor_mode:1") == scaled != plain
