"""The shipped pairings and BLS signatures, against blst and gnark-crypto."""

from random import Random

import pytest

from conformance.bls import DST
from conformance.ethereum import pairing_check
from peer_programs import ask
from standards_support import flipped, lean, order_of

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("encodings")]


@pytest.mark.parametrize(
    ("peer", "curve"), [("blst", "BLS12-381"), ("gnark-crypto", "BN254"), ("gnark-crypto", "BLS12-377")]
)
def test_values_in_gt(peer, curve):
    ours, rng, order = lean(curve), Random(1), order_of(curve)
    pairs = [(1, 1), (order - 1, 1), *((rng.randrange(order), rng.randrange(order)) for _ in range(8))]
    scalars, size = [[*map(ours.scalar, each)] for each in pairs], ours.sizes["field"]
    for (a, b), (theirs,) in zip(scalars, ask(peer, curve, "pair", scalars), strict=True):
        if peer == "gnark-crypto":  # It writes the highest coefficient first.
            theirs = b"".join(theirs[start:][:size] for start in reversed(range(0, len(theirs), size)))
        value = ours.computed("pairing", ours.computed("mul_base", a), ours.g2.computed("mul_base", b))
        assert ours.written("gt_encode", value) == theirs
        assert ours.attempted("gt_decode", theirs, len(theirs)) is not None


def test_keys_signatures_and_proofs_with_blst():
    ours, rng, tag = lean("BLS12-381"), Random(2), (DST, len(DST))
    inputs = [(rng.randbytes(32 + length), rng.randbytes(length), DST) for length in (0, 1, 32, 55, 64, 300)]
    for (material, message, _), theirs in zip(inputs, ask("blst", "BLS12-381", "sign", inputs), strict=True):
        text = message, len(message)
        secret = ours.output(32, "bls_keygen", material, len(material), None, 0, *text)
        signed = (ours.output(96, each, secret, *text, *tag) for each in ("bls_sign", "bls_augmented_sign"))
        proof = ours.output(96, "bls_prove_possession", secret, *tag)
        assert [secret, ours.output(48, "bls_key", secret), *signed, proof] == theirs
        _, key, basic, augmented, proof = theirs
        assert ours.accepts("bls_verify", basic, key, *text, *tag)
        assert ours.accepts("bls_augmented_verify", augmented, key, *text, *tag)
        assert ours.accepts("bls_possession_verify", proof, key, *tag)
        assert not ours.accepts("bls_verify", augmented, key, *text, *tag)


def test_bn254_answers_the_check_of_eip_197():
    """gnark-crypto's uncompressed points are laid out as that of the EIP, with the imaginary part first."""
    ours, order = lean("BN254"), order_of("BN254")

    def pair(a, b):
        multiples = (ask("gnark-crypto", f"BN254-G{i}", "multiple", [[ours.scalar(k)]]) for i, k in ((1, a), (2, b)))
        return b"".join(uncompressed for ((_, uncompressed),) in multiples)

    yes, no, balanced = (1).to_bytes(32), bytes(32), pair(6, 35) + pair(order - 10, 21)
    assert [pairing_check(ours, x) for x in (b"", balanced, balanced + bytes(192), bytes(64) + pair(1, 1)[64:])] == [
        yes
    ] * 4
    assert [pairing_check(ours, x) for x in (pair(1, 1), balanced + pair(1, 1))] == [no] * 2
    assert [pairing_check(ours, x) for x in (balanced[:-1], flipped(balanced, 0), flipped(balanced, 1024))] == [
        None
    ] * 3
