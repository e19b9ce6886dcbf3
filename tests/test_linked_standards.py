"""Faults in EdDSA, hashing, ristretto, recovery and the encodings are not proved, on small curves that have those."""

import pytest

from linked_support import PRIME_ORDER, first_failure, library
from support import EDWARDS_CURVES

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("linked standards")]

EDWARDS, WEIERSTRASS = "edwards", "weierstrass"
SPECS = {
    EDWARDS: EDWARDS_CURVES[8] + "oid: 1.2.3\nfeatures: [eddsa, ristretto, msm]\n",
    WEIERSTRASS: PRIME_ORDER + "features: [ecdsa, hash_to_curve]\necdsa: {low_s: true}\nencodings: [arkworks]\n",
}
# Each fault is a file, a pattern and its replacement, under the export and the claim that must fail.
FAULTS = {
    (EDWARDS, "eddsa_keypair_create", ""): {
        "no clamping": ("eddsa.c", "&= 0xf8", "&= 0xfc"),
    },
    (EDWARDS, "eddsa_context_sign", ""): {
        "a nonce without the message": ("eddsa.c", r"(?<=prefix, EDDSA_KEY_BYTES\);\n)\s*shake256_add\(.*", ""),
        "too long a context": ("eddsa.c", "length <= LONGEST_CONTEXT", "@ + 1"),
    },
    (EDWARDS, "eddsa_verify", ""): {
        "S from the order up": ("eddsa.c", r"!is_reduced \|\|", "(0 & is_reduced) ||"),
        "the other rule": ("eddsa.c", r"(?<=PURE, message, 0, )1", "0"),
    },
    (EDWARDS, "eddsa_verify", "the internal eddsa_y"): {
        "y from p up": ("eddsa_points.c", r"return is_strict \^ 1", "@ | 1"),
    },
    (EDWARDS, "eddsa_batch_verify", ""): {
        "short weights": ("eddsa_batch.c", r"&weight, seed, WEIGHT_BYTES", "@ / 2"),
        "weights that ignore the signatures": ("eddsa_batch.c", r"shake256_add\(&state, sigs \+ i.*", ""),
    },
    (EDWARDS, "ristretto_decode", ""): {
        "a negative s": ("ristretto.c", r"integer\[FIELD_BYTES - 1\] & 1", "@ & 0"),
    },
    (WEIERSTRASS, "expand_message", ""): {
        "a tag of 255 bytes is shortened": ("hash_to_curve.c", r"(?<=define LONGEST_TAG )255", "254"),
    },
    (WEIERSTRASS, "hash_to_point", "the internal map_two"): {
        "a wrong isogeny": ("map_to_curve.c", r"(?s)ISOGENY_Y\[\d+\] = .*?0x[0-9a-f]+u", "@ ^ 1"),
    },
    (WEIERSTRASS, "map_to_point", "the internal map_one"): {
        "no exception at u = 0": ("map_to_curve.c", r"fe_is_zero\(&total\)", "0"),
    },
    (WEIERSTRASS, "point_decode_arkworks", ""): {
        "both flags": ("encoding_arkworks.c", "sign && flags != 0x80", "0"),
        "spare bits": ("encoding_arkworks.c", r"!are_equal\(in, again, ARKWORKS_BYTES\)", "0 && @"),
    },
    (WEIERSTRASS, "ecdsa_sign_recoverable", "the internal ecdsa_signature"): {
        "the id of the high s": ("ecdsa.c", r"id\[0\] \^= is_high_;", ""),
    },
    (WEIERSTRASS, "ecdsa_recover", ""): {
        "an x past the prime": ("ecdsa_recovery.c", r"(?<=SCALAR_BYTES \* )\(id > 1\)", "0"),
    },
}


def verdict(kind, export, subject, *edits):
    return library(spec=SPECS[kind]).theorem(export, subject or export, *edits)


@pytest.mark.parametrize("place", FAULTS, ids=lambda place: place[2] or place[1])
def test_the_unedited_function_is_proved(place):
    assert (found := verdict(*place)).passes, found


@pytest.mark.parametrize(
    ("place", "edit"), [pytest.param(x, edit, id=name) for x, own in FAULTS.items() for name, edit in own.items()]
)
def test_a_fault_is_not_proved(place, edit):
    assert first_failure([verdict(*place, edit)]).detail


def test_a_private_key_is_read_in_constant_time_and_an_early_exit_is_refuted():
    built, export = library(spec=SPECS[EDWARDS]), "private_key_from_der"
    assert (found := built.timing(export, built.link(export))).passes, found
    edit = "key_files.c", r"if \(start == 0", "@ || in[len - 1] == 7"
    assert "depends on a secret" in first_failure([built.timing(export, built.link(export, edit))]).detail
