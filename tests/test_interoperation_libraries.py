"""Ed25519 and ristretto255 with libsodium, and ECDSA's recovery and low s with libsecp256k1."""

import ctypes
from random import Random

import pytest

from conformance.library import room
from standards_support import flipped, lean, order_of, system_library

ROUNDS = 40
CONTEXT_NONE, UNCOMPRESSED = 1, 2  # libsecp256k1's flags


@pytest.fixture
def sodium():
    """Gives a function's output, or None if it fails."""
    library = system_library("sodium", "libsodium-dev")
    assert library.sodium_init() >= 0

    def call(size, function, *arguments):
        out = [room(size)] if size else []
        passed = (ctypes.c_ulonglong(each) if isinstance(each, int) else each for each in arguments)
        return b"".join(map(bytes, out)) if library[f"crypto_{function}"](*out, *passed) == 0 else None

    return call


@pytest.mark.xdist_group("Ed25519")
def test_ed25519_with_libsodium(sodium):
    ours, rng, signed = lean("Ed25519"), Random(1), []
    for length in range(0, 7 * ROUNDS, 7):
        secret, message = rng.randbytes(32), rng.randbytes(length)
        their_key = sodium(32, "sign_seed_keypair", their_pair := room(64), secret)
        theirs = sodium(64, "sign_detached", None, message, length, their_pair)
        pair = ours.attempted("eddsa_keypair_create", secret)
        key, signature = ours.computed("eddsa_key", pair)[:32], ours.output(64, "eddsa_sign", pair, message, length)
        assert (key, signature) == (their_key, theirs)
        signed.append((theirs, their_key, message))

        past_order = (int.from_bytes(signature[32:], "little") + order_of("Ed25519")).to_bytes(32, "little")
        damaged = [(flipped(signature, rng.randrange(512)), key), (signature, flipped(key, rng.randrange(256)))]
        for index, (sig, by) in enumerate([(signature, key), (signature[:32] + past_order, key), *damaged]):
            assert (sodium(0, "sign_verify_detached", sig, message, length, by) is not None) == (index == 0)
            assert ours.accepts("eddsa_verify", sig, by, message, length) == (index == 0)
    signatures, keys, messages = map(list, zip(*signed, strict=True))
    assert ours.accepts_batch("eddsa", signatures, keys, messages)
    assert not ours.accepts_batch("eddsa", signatures, keys, [*messages[:-1], b"another"])


@pytest.mark.xdist_group("Ed25519")
def test_edwards_points_with_libsodium(sodium):
    ours, rng = lean("Ed25519"), Random(2)
    for _ in range(ROUNDS):
        a, b = (rng.randrange(1, order_of("Ed25519")).to_bytes(32) for _ in range(2))
        theirs = sodium(32, "scalarmult_ed25519_base_noclamp", a[::-1])
        assert ours.encode(ours.computed("mul_base", a), "rfc8032") == theirs
        product = ours.encode(ours.computed("mul", ours.decode(theirs, "rfc8032"), b), "rfc8032")
        assert product == sodium(32, "scalarmult_ed25519_noclamp", b[::-1], theirs)


@pytest.mark.xdist_group("Ed25519")
def test_ristretto255_with_libsodium(sodium):
    ours, rng, accepted = lean("Ed25519"), Random(3), 0

    def encoded(function, *arguments):
        return ours.computed("ristretto_encode", ours.computed(f"ristretto_{function}", *arguments))[:32]

    for _ in range(ROUNDS):
        uniform, k = rng.randbytes(64), rng.randrange(1, order_of("Ed25519")).to_bytes(32)
        p, q = sodium(32, "core_ristretto255_from_hash", uniform), encoded("mul_base", k)
        assert (encoded("from_uniform", uniform), sodium(32, "scalarmult_ristretto255_base", k[::-1])) == (p, q)
        decoded = [ours.attempted("ristretto_decode", each) for each in (p, q)]
        assert encoded("add", *decoded) == sodium(32, "core_ristretto255_add", p, q)
        assert encoded("mul", decoded[0], k) == sodium(32, "scalarmult_ristretto255", k[::-1], p)

        data = rng.getrandbits(255).to_bytes(32, "little")  # libsodium 1.0.18 ignores the top bit.
        is_valid = sodium(32, "core_ristretto255_add", data, bytes(32)) is not None
        assert (ours.attempted("ristretto_decode", data) is not None) == is_valid
        accepted += is_valid
    assert 0 < accepted < ROUNDS


class Libsecp256k1:
    def __init__(self):
        self._library = system_library("secp256k1", "libsecp256k1-dev")
        self._library.secp256k1_context_create.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(self._library.secp256k1_context_create(CONTEXT_NONE))

    def _result(self, function, *arguments, size=65):
        return out if self._library[f"secp256k1_{function}"](self._context, out := room(size), *arguments) else None

    def sign(self, secret, digest):
        signature, number = self._result("ecdsa_sign_recoverable", digest, secret, None, None), ctypes.c_int()
        compact = self._result("ecdsa_recoverable_signature_serialize_compact", ctypes.byref(number), signature)
        return compact[:64], number.value

    def recover(self, signature, number, digest):
        parsed = self._result("ecdsa_recoverable_signature_parse_compact", signature, number)
        key = parsed and self._result("ecdsa_recover", parsed, digest)
        return key and self._result("ec_pubkey_serialize", ctypes.byref(ctypes.c_size_t(65)), key, UNCOMPRESSED).raw

    def accepts(self, signature, key, digest):
        parsed = self._result("ecdsa_signature_parse_compact", signature)
        public = self._result("ec_pubkey_parse", key, ctypes.c_size_t(len(key)))
        return self._library.secp256k1_ecdsa_verify(self._context, parsed, digest, public) == 1


def recovered(ours, signature, number, digest):
    key = ours.attempted("ecdsa_recover", signature, ctypes.c_int(number), digest, len(digest))
    return key and ours.encode(key)


@pytest.mark.xdist_group("secp256k1")
def test_low_s_and_recovery_with_libsecp256k1():
    theirs, ours, rng = Libsecp256k1(), lean("secp256k1"), Random(4)
    for digest in (bytes(32), b"\xff" * 32, *(rng.randbytes(32) for _ in range(ROUNDS))):
        secret, number = rng.randbytes(32), ctypes.c_int(-1)
        signature = ours.output(64, "ecdsa_sign_recoverable", ctypes.byref(number), secret, digest, 32)
        assert (signature, number.value) == theirs.sign(secret, digest)
        assert signature == ours.output(64, "ecdsa_sign", secret, digest, 32)

        key = ours.encode(point := ours.computed("mul_base", secret))
        high = signature[:32] + ours.computed("scalar_negate", signature[32:])[:32]
        for each, own_number, is_low in ((signature, number.value, True), (high, number.value ^ 1, False)):
            assert theirs.recover(each, own_number, digest) == recovered(ours, each, own_number, digest) == key
            assert theirs.accepts(each, key, digest) == ours.accepts("ecdsa_verify", each, point, digest, 32) == is_low


@pytest.mark.xdist_group("secp256k1")
def test_recovery_at_the_edges_with_libsecp256k1():
    """Only a small r is an x less the order, which no signer meets."""
    theirs, ours, order, found = Libsecp256k1(), lean("secp256k1"), order_of("secp256k1"), set()
    gap, digest = 2**256 - 2**32 - 977 - order, bytes(range(32))
    for r in (*range(8), *range(gap - 4, gap + 4), order - 1, order, 2**256 - 1):
        for s in (0, 1, order - 1, order):
            for number in range(4):
                signature = r.to_bytes(32) + s.to_bytes(32)
                key = recovered(ours, signature, number, digest)
                assert key == theirs.recover(signature, number, digest), (r, s, number)
                found.add((number, key is None))
    assert len(found) == 8
