"""The suites of RFC 9380: what is derived, what is refused, and curves that nobody has seen."""

import ctypes
from random import Random

import pytest

from curvesmith.derive.hashing.suite import derive_suite
from curvesmith.errors import SpecError
from curvesmith.plan.reference import reference_library
from curvesmith.spec.document import load_spec, read_spec
from curvesmith_verify.reference import hashing
from curvesmith_verify.reference.stated import read_stated
from fresh_curves import fresh_spec
from support import (
    EDWARDS_CURVES,
    GENERAL_CURVE,
    SMALL_CURVES,
    SMALL_TABLES,
    SharedLibrary,
    compile_sources,
    curve_of,
    plan_of,
    spec_text,
)

ONLY_HASHING = "features: [hash_to_curve]\n"
GENERAL = GENERAL_CURVE.replace("features: []\n", ONLY_HASHING)
WITH_J_0 = SMALL_CURVES["folding"].replace("features: []\n", ONLY_HASHING)
EDWARDS = SMALL_TABLES + ONLY_HASHING + EDWARDS_CURVES[8]


def suite_of(text):
    return derive_suite(read_spec(text, "test.yaml"), curve_of(text))


def summary(suite):
    degree = suite.isogeny.even.degree if suite.isogeny else 0
    return suite.hash, suite.k, suite.map.name, suite.map.field.text(suite.z), degree


@pytest.mark.parametrize(
    ("name", "expected"),
    [  # From section 8 of the RFC, but for BN254.
        ("P-256", ("sha256", 128, "sswu", "-10", 0)),
        ("P-384", ("sha384", 192, "sswu", "-12", 0)),
        ("P-521", ("sha512", 256, "sswu", "-4", 0)),
        ("secp256k1", ("sha256", 128, "sswu", "-11", 3)),
        ("BN254-G1", ("sha256", 128, "svdw", "1", 0)),
    ],
)
def test_a_curve_gets_its_usual_suite_with_nothing_stated(name, expected):
    assert "hash_to_curve" not in spec_text(name)
    assert summary(suite_of(spec_text(name))) == expected


@pytest.mark.parametrize("text", [GENERAL, WITH_J_0, EDWARDS], ids=["general", "j = 0", "edwards"])
def test_the_resolved_spec_states_the_whole_suite_and_gives_it_again(text):
    resolved = plan_of(text).request.resolved_spec
    stated = read_spec(resolved, "test.yaml").spec.hash_to_curve
    assert "auto" not in stated.model_dump().values()
    assert plan_of(resolved).request.resolved_spec == resolved


@pytest.mark.parametrize(
    ("text", "stated", "message"),
    [
        (SMALL_CURVES["binary"], "k: 128", "only for elliptic curves of odd characteristic"),
        (GENERAL, "k: 257", "from 64 to 256 bits"),
        (GENERAL, "k: 192, hash: SHA-256", "sha256 serves for k up to 128"),
        (GENERAL, "hash: md5", "hash_to_curve.hash"),
        (GENERAL, "z: 4", "neither a square nor -1"),
        (GENERAL, "map: elligator2", "does not land on a weierstrass curve"),
        (GENERAL, "cofactor: 0", "must be positive"),
        (GENERAL, "h_eff: 1", "cofactor"),
        (GENERAL, "isogeny: {a: 0, b: 0, x: x, y: y}", "singular"),
        (GENERAL, "isogeny: {a: 1, b: 2, x: x, y: y}", "does not take"),
        (GENERAL, "isogeny: {a: 1, b: 2, x: x + y, y: y}", "no isogeny"),
        (GENERAL, "isogeny: {a: 1, b: 2, x: x^33, y: y}", "from 1 to 32"),
        (WITH_J_0, "map: sswu, isogeny: none", "a and b are not 0"),
        (EDWARDS, "cofactor: 4", "not known to bring every point into the subgroup"),
        (EDWARDS, "z: 9", "must not be a square"),
    ],
    ids=lambda each: each if "\n" not in each else "",
)
def test_a_suite_that_cannot_work_is_refused_with_the_reason(text, stated, message):
    with pytest.raises(SpecError, match=message):
        suite_of(f"{text}hash_to_curve: {{{stated}}}\n")


@pytest.mark.parametrize(
    ("change", "kept"),
    [
        ("window: 4", {"oid", "encodings", "hash_to_curve"}),
        ("field: {prime: 2**255 - 0x13}\ncurve: {a: p - 1, cofactor: 8}", {"oid", "encodings", "hash_to_curve"}),
        ("constants: {m: 121665}\ncurve: {d: -m/(m + 1)}", {"oid", "encodings", "hash_to_curve"}),
        ("curve: {generator: }", {"encodings", "hash_to_curve"}),
        ("curve: {d: 5, order: , generator: }", set()),
    ],
)
def test_what_was_published_for_a_curve_is_not_inherited_by_another(change, kept, tmp_path):
    (path := tmp_path / "child.yaml").write_text(f"extends: Ed25519\n{change}\n")
    document = load_spec(path)
    assert document.spec.model_fields_set & {"oid", "encodings", "hash_to_curve"} == kept
    assert ("does not inherit `oid`" in "".join(document.remarks)) == ("oid" not in kept)
    assert not load_spec(path, ["curve.generator.y=9"]).spec.oid


def test_a_long_isogeny_is_read_back_from_the_resolved_spec():
    text = SMALL_TABLES + ONLY_HASHING + "field: {prime: 1050769, extension: w^4 - 7}\n"
    resolved = plan_of(text + "curve: {model: weierstrass, a: 0, b: w*(w^2 + 3*w + 5)^6}\n").request.resolved_spec
    assert summary(suite_of(resolved))[-1] == 13 and read_stated(resolved).suite


# Bits of p, degree, discriminant, model, coordinates, and what the spec states.
FAMILIES = [
    (61, 1, -3, "weierstrass", "auto", "auto"),
    (67, 1, -7, "twisted-edwards", "auto", "{hash: shake128}"),
    (65, 1, -8, "montgomery", "auto", "{hash: sha384}"),
    (33, 2, -11, "weierstrass", "projective", "auto"),
    (59, 1, -4, "weierstrass", "jacobian", "auto"),
    (73, 1, -3, "twisted-edwards", "inverted", "auto"),
    (31, 2, -7, "montgomery", "auto", "{hash: shake256, k: 200}"),
    (64, 1, -4, "montgomery", "auto", "auto"),
    (89, 1, -43, "weierstrass", "auto", "{map: svdw, hash: sha512}"),
    (29, 2, -8, "twisted-edwards", "auto", "auto"),
    (31, 2, -3, "weierstrass", "auto", "auto"),
    (53, 1, -12, "twisted-edwards", "jacobian", "{map: sswu}"),
]


@pytest.mark.parametrize(
    "family",
    [each if i < 4 else pytest.param(each, marks=pytest.mark.long) for i, each in enumerate(FAMILIES)],
    ids=str,
)
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_a_fresh_curve_hashes_as_the_reference_model_does(family, tmp_path):
    *kind, coordinates, stated = family
    text = fresh_spec(rng := Random(str(family)), *kind).replace("insecure: true\n", SMALL_TABLES)
    plan = plan_of(f"{text}{ONLY_HASHING}coordinates: {coordinates}\nhash_to_curve: {stated}\n")
    compile_sources(plan, tmp_path)
    library, model = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    suite, seen = read_stated(plan.request.resolved_spec).suite, set()
    for length in range(30):
        message, dst = rng.randbytes(length), rng.randbytes(rng.choice((1, 40, 255, 256)))
        for function, count in (("hash_to_point", 2), ("encode_to_point", 1)):
            lengths = ctypes.c_size_t(length), ctypes.c_size_t(len(dst))
            found = library.combine(function, message, lengths[0], dst, lengths[1])
            assert found == model.encode(
                hashing.map_to_subgroup(model, suite, *hashing.hash_to_field(suite, message, dst, count))
            )
            assert library.decodes(found)
            seen.add(found)
    assert len(seen) == 60
