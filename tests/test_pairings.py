"""Pairings on curves made at random, and the specs that are refused."""

import json
import re
from functools import cache

import pytest

from conformance.library import Library
from curvesmith import pipeline
from curvesmith.components.hash_to_curve import HashToCurve
from curvesmith.components.pairing import Pairing
from curvesmith.derive.curve import derive
from curvesmith.derive.pairing.groups import derive_pairing
from curvesmith.emit.sources import source_files
from curvesmith.errors import InputError
from curvesmith.spec.document import read_spec
from pairing_curves import TOYS, pairing_spec, random_parameter
from support import (
    HOST,
    ROOT,
    assert_harness_passes,
    curve_of,
    curvesmith,
    long,
    make,
    plan_of,
    shipped_plan,
    spec_text,
    write_library,
)

LEAN = "pairing: auto\nfeatures: []\nbase_table: 0\nwide_table: 4 KB\n"
# The family, the prime's bits, the sign of x, the prime modulo 4, and the type of the twist.
RANDOM = [
    ("BN", 190, 1, 1, "D"),
    ("BLS12", 200, -1, 3, "M"),
    long("BN", 256, -1, 3, "M"),
    long("BLS12", 256, 1, 1, "D"),
    long("BN", 320, -1, 1, "M"),
    long("BLS12", 384, -1, 1, "M"),
    long("BN", 448, 1, 3, "D"),
    long("BLS12", 512, 1, 3, "D"),
    long("BN", 640, -1, 3, "D"),
    long("BLS12", 638, 1, 1, "M"),
]


def groups_of(text):
    return derive_pairing(read_spec(text, "test.yaml"), curve_of(text))


def random_spec(family, bits, sign, prime_mod_4, twist):
    specs = (pairing_spec(family, random_parameter(family, bits, sign, prime_mod_4, seed), LEAN) for seed in range(99))
    return next(each for each in specs if groups_of(each).twist == twist)


def assert_bilinear(folder, plan):
    """Unlike the harness, this needs no model."""
    assert make(folder, "CFLAGS=-O1").returncode == 0
    prefix, order = plan.prefix, plan.curve.order
    library = Library(folder / f"lib{prefix}.so", prefix, (folder / f"include/{prefix}.h").read_text())

    def paired(a, b):
        points = (x.computed("mul_base", x.scalar(k % order)) for x, k in ((library, a), (library.g2, b)))
        return library.computed("pairing", *points)

    a, b, one = pow(3, 999, order), pow(5, 999, order), library.computed("gt_one")
    power = library.computed("gt_pow", paired(1, 1), library.scalar(a * b % order))
    assert [library.call("gt_equal", power, each) for each in (paired(a, b), paired(a * b, 1), one)] == [1, 1, 0]
    assert [library.call("gt_equal", one, paired(*each)) for each in ((0, 1), (1, 0), (1, 1))] == [1, 1, 0]


@pytest.mark.slow
@pytest.mark.parametrize(("family", "bits", "sign", "prime_mod_4", "twist"), RANDOM)
@pytest.mark.sampled(2)
def test_a_random_curve_is_bilinear_and_agrees_with_the_model(family, bits, sign, prime_mod_4, twist, tmp_path):
    plan = plan_of(random_spec(family, bits, sign, prime_mod_4, twist), HOST)
    assert abs(plan.curve.field.prime.bit_length() - bits) <= 4
    assert_harness_passes(write_library(plan, tmp_path))
    assert_bilinear(tmp_path, plan)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "family", "x", "twist"),
    [
        ("BLS12-381", "BLS12", -0xD201000000010000, "M"),
        ("BLS12-377", "BLS12", 0x8508C00000000001, "D"),
        ("BN254", "BN", 4965661367192848881, "D"),
    ],
)
@pytest.mark.sampled(2)
def test_the_shipped_towers_are_those_that_would_be_derived(name, family, x, twist):
    stated = groups_of(spec_text(name))
    assert (stated.family.name, stated.family.x, stated.twist) == (family, x, twist)
    field, xi = stated.g2.field, stated.xi
    derived = groups_of(spec_text(name).partition("pairing:")[0] + "pairing: auto\n")
    assert (derived.g2.field.modulus, derived.g2.field.coefficients(derived.xi)) == (
        field.modulus,
        field.coefficients(xi),
    )


def toy(pairing):
    return TOYS["BLS12"].replace("pairing: auto", f"pairing: {pairing}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (spec_text("secp256k1") + "pairing: auto\n", "no BN or BLS12 curve .* embedding degree is above 1000"),
        (spec_text("BN254-G2") + "pairing: auto\n", "embedding degree is 6. If it is their G2, name G1"),
        (toy("{xi: 4}"), "a square or a cube"),
        (toy("{xi: 0}"), "a square or a cube"),
        (toy("{extension: i^2 - 1}"), "pairing.extension"),
        (toy("{generator: [1, 2]}"), "pairing.generator"),
        (toy("{generator: {x: 1, y: 2}}"), "not on the curve of G2: that is the twist y.2 = x.3 . .*, of type"),
        (toy("yes please"), "pairing"),
        (toy("none"), "features.*pairing"),
        (toy("auto\nflash: 64 KB"), "a budget cannot be planned for a library with a pairing"),
    ],
    ids=range(10),
)
def test_a_wrong_spec_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=re.compile(message, re.DOTALL)):
        plan_of(text, "cortex-m4")


def test_a_curve_that_only_has_the_right_number_of_points_is_refused():
    curve = "model: weierstrass, a: -15, b: 22, order: 287291940247033, cofactor: 5647152"
    with pytest.raises(InputError, match="only isogenous to a BLS12 curve"):
        plan_of(f"field: {{prime: 1622381254949912904133}}\ncurve: {{{curve}}}\ninsecure: true\n{LEAN}")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("extends: BLS12-381-G1\npairing: auto", "curve of BLS12-381, but G2 gets a derived generator and suite"),
        ("extends: BN254-G1\npairing: {xi: 9 + i}", "curve of BN254, but G2 gets a derived generator, which"),
        ("extends: BN254", None),
        (TOYS["BN"], None),
    ],
    ids=range(4),
)
def test_a_derived_g2_on_a_standard_curve_draws_a_warning(text, warning):
    document = read_spec(text, "test.yaml")
    warnings = derive_pairing(document, derive(document)).warnings
    assert [warning in each for each in warnings] == [True] * bool(warning)


@pytest.mark.parametrize("name", ["BLS12-381-G2", "BN254-G2"])
def test_a_hash_to_g2_multiplies_by_the_parameter_and_not_by_its_square(name):
    odd_part = shipped_plan(name, "portable64")[HashToCurve].odd_part
    digits = [x for each in (odd_part.inner, odd_part.outer) for row in each.rows for x in row]
    assert sum(map(abs, digits)) <= {"BLS12-381-G2": 16, "BN254-G2": 32}[name]


def test_a_pairing_is_refused_where_it_cannot_fit():
    with pytest.raises(InputError, match="does not fit"):
        plan_of(TOYS["BN"], "avr")


@cache
def toy_plan(family):
    return plan_of(TOYS[family])


def test_the_resolved_spec_gives_the_same_pairing():
    first = toy_plan("BN")
    again = pipeline.plan_document(read_spec(first.request.resolved_spec, "resolved.yaml"), "portable64", None)
    assert again.g2.request.resolved_spec == first.g2.request.resolved_spec
    assert (
        again.g2[Pairing].steps == first.g2[Pairing].steps
        and again.request.resolved_spec == first.request.resolved_spec
    )


def test_inspect_shows_the_pairing(tmp_path):
    (tmp_path / "toy.yaml").write_text(TOYS["BLS12"])
    found = json.loads(curvesmith("inspect", tmp_path / "toy.yaml", "--json", "--factor-seconds", 0).stdout)
    assert (found["pairing"]["family"], found["pairing"]["power"]) == ("BLS12", "0x3")


def test_the_manual_names_each_function_of_a_pairing():
    page = (ROOT / "docs/pairings.md").read_text()
    header = source_files(plan := toy_plan("BN"))[f"include/{plan.prefix}.h"]
    declared = {*re.findall(rf"^\w+ {plan.prefix}_((?:pairing|miller|final|gt|bls)\w*)\(", header, re.MULTILINE)}
    assert len(declared) > 30 and declared == {*re.findall(r"`((?:pairing|miller|final|gt|bls)_\w+|pairing)`", page)}
