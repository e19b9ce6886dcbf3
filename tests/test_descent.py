"""Attacks that move logarithms to a subfield, and transfers on the twist."""

import subprocess
from functools import cache

import pytest

from curvesmith.components.xdh import Xdh
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.curve import derive
from curvesmith.derive.security.finding import Status
from curvesmith.derive.security.products import Products
from curvesmith.derive.security.report import security_report
from curvesmith.errors import InputError
from curvesmith.importing.convert import import_curve
from curvesmith.ir import bits
from curvesmith.search import candidates
from curvesmith.search.candidates import Hit
from curvesmith.search.options import Options, make_request
from curvesmith.search.request import Family
from curvesmith.search.specs import spec_of
from curvesmith.spec.document import load_spec
from support import ROOT, curve_of, long, need_program, plan_of, spec_text


def findings_of(curve):
    return {each.topic: each for each in security_report(curve, 0)}


@cache
def fixture(name):
    return derive(load_spec(ROOT / f"tests/fixtures/security/{name}.yaml"))


def annihilators(field, subfield_bits):
    """Of each element that is not 0, by trying the divisors of X^n - 1 in turn."""
    degree = field.coefficient_bits // subfield_bits
    divisors = [each for each in range(3, 2 << degree) if not bits.remainder(1 << degree | 1, each)]

    def least(element):
        conjugates = [element ** (1 << subfield_bits * i) for i in range(degree + 1)]
        return next(each for each in divisors if sum(conjugates[i] for i in bits.exponents(each)) == 0)

    return {rank: least(field(rank)) for rank in range(1, field.size)}


@pytest.mark.parametrize(
    ("polynomial", "subfield_bits"),
    [(0b1000011, 2), (0b10000011, 1), long(0b100011011, 2), long(0b1000010001, 1), long(0b10000001001, 2)],
)
def test_the_search_for_factors_agrees_with_trying_every_one(polynomial, subfield_bits):
    field = BinaryField(2, base_polynomial=polynomial)
    known = annihilators(field, subfield_bits)
    kinds, answers = sorted(set(known.values())), set()
    for product in map(field, range(1, field.size, field.size // 20)):
        pairs = {(known[field.rank(product / field(rank))], kind) for rank, kind in known.items()}
        for pair in ((first, second) for first in kinds for second in kinds if second <= first):
            answer = Products(field, product).has_factors(subfield_bits, *pair)
            assert answer == (pair in pairs)
            answers.add(answer)
    assert answers == {True, False}


def test_factors_are_found_among_too_many_to_try():
    field, annihilator = BinaryField(2, base_polynomial=1 << 155 | 1 << 62 | 1), 0b100101
    roots = field.kernel({5 * power: field(1) for power in bits.exponents(annihilator)})
    assert len(roots) == 25
    assert Products(field, roots[3] * roots[20]).has_factors(5, annihilator, annihilator) is True
    sum_of_two = roots[3] * roots[20] + roots[7] * roots[11]
    assert Products(field, sum_of_two).has_factors(5, annihilator, annihilator) is False
    larger = bits.carryless_product(annihilator, 0b11)
    assert Products(field, roots[3] * (roots[20] + 1)).has_factors(5, larger, annihilator) is None


def test_the_generalised_descent_sets_the_level():
    curve = fixture("generalised-ghs")
    finding = curve.security.best_attack
    assert (finding.topic, finding.status, round(finding.bits)) == ("GHS", Status.WEAK, 69)
    assert (finding.values["genus"], finding.values["subfield_bits"]) == (127, 2)
    assert min(finding.values["magic_numbers"][each] for each in "12") > 16
    # Over GF(4) that Jacobian has as many points as the twist, so the subgroup shows only over GF(16).
    assert (2 * curve.field.size + 2 - curve.order * curve.cofactor) % curve.order
    assert "over GF(2^4)" in finding.text


@pytest.mark.slow
def test_a_search_passes_over_a_curve_with_a_generalised_descent():
    request = make_request(Options(Family.BINARY_GLS, polynomial="z^127 + z^63 + 1"))
    for curve, is_kept in ((fixture("generalised-ghs"), False), (curve_of(spec_text("gls254")), True)):
        hit = Hit(2**127, curve.field.rank(curve.shape.group.b), curve.order, curve.cofactor)
        assert (spec_of(request, hit, 1) is not None) == is_kept


@pytest.mark.parametrize(
    ("name", "status"), [("gls254", Status.UNKNOWN), ("w79-fp4-gls4", Status.UNKNOWN), ("K-233", Status.OK)]
)
def test_a_descent_that_was_not_tried_is_unknown(name, status):
    (finding,) = (each for each in curve_of(spec_text(name)).security.findings if each.topic == "GHS")
    assert (finding.status, finding.bits, "not tried" in finding.text) == (status, None, status is Status.UNKNOWN)


def test_a_descent_from_a_subfield_cannot_hold_the_subgroup():
    curve = fixture("c2pnb176v1")
    findings = findings_of(curve)
    assert (round(curve.security.bits), findings["index calculus"].values["dimension"]) == (66, 4)
    assert "trace-zero variety of dimension 10 over a field of 16 bits" in findings["index calculus"].text
    assert (findings["GHS"].values["genus"], findings["GHS"].values["subfield_bits"]) == (8, 44)


def test_a_subfield_curve_is_judged_as_a_trace_zero_variety():
    finding = fixture("trace-zero").security.best_attack
    assert (finding.topic, finding.values["dimension"], finding.bits) == ("index calculus", 4, 61 * 1.5)


def test_a_large_dimension_is_a_note_that_leaves_the_level():
    security = curve_of(spec_text("K-233")).security
    (finding,) = (each for each in security.findings if each.topic == "index calculus")
    assert (finding.status, finding.values["dimension"], security.best_attack) == (Status.NOTE, 232, security.rho)


def test_a_subgroup_that_lies_in_a_subfield_is_judged_there():
    base = "curve: {model: weierstrass, a: 0, b: 7, order: 2^256 - 0x14551231950b75fc4402da1732fc9bebf}\n"
    lifted = curve_of("field: {prime: 2^256 - 2^32 - 977, extension: i^2 + 1}\nendomorphisms: none\n" + base)
    assert lifted.security.findings == curve_of(spec_text("secp256k1")).security.findings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "bits", "topic"),
    [
        ("c2pnb208w1", 78, "index calculus"),
        ("c2pnb272w1", 102, "index calculus"),
        ("c2pnb304w1", 114, "index calculus"),
        ("c2pnb368w1", 138, "index calculus"),
        ("c2tnb191v1", 95, "rho"),
        ("sect571k1", 280, "rho"),
    ],
)
@pytest.mark.sampled(2)
def test_the_binary_curves_of_openssl(tmp_path, name, bits, topic):
    need_program("openssl")
    subprocess.run(["openssl", "ecparam", "-name", name, "-param_enc", "explicit", "-out", tmp_path / "c"], check=True)
    security = curve_of(import_curve(tmp_path / "c").text).security
    assert (round(security.bits), security.best_attack.topic) == (bits, topic)


def test_granger_reaches_a_binary_field_of_composite_degree():
    pytest.importorskip("cypari", reason="needs the package cypari")
    findings = findings_of(fixture("oakley-3"))
    oracle = findings["static Diffie-Hellman"]
    assert (oracle.status, oracle.values) == (Status.NOTE, {"query_bits": round(31 * 5 / 6, 1)})
    assert findings["index calculus"].values["dimension"] == 5


@pytest.mark.parametrize(("name", "sign", "step_bits"), [("Pallas", -1, 96.7), ("Ed25519", 1, 119.6)])
def test_a_divisor_next_to_the_order_helps_against_an_oracle(name, sign, step_bits):
    curve = curve_of(spec_text(name))
    oracle = findings_of(curve)["static Diffie-Hellman"]
    assert (oracle.status, oracle.values["step_bits"]) == (Status.NOTE, step_bits)
    assert (curve.order + sign) % int(oracle.values["divisor"], 16) == 0


def test_an_anomalous_twist_is_not_ok():
    twist = findings_of(fixture("anomalous-twist"))["twist"]
    assert (twist.status, twist.values["security_bits"], "anomalous" in twist.text) == (Status.NOTE, 0, True)


def test_a_twist_secure_search_passes_over_an_anomalous_twist():
    prime = 3324546037315356019531819

    def orders(twist_secure):
        request = make_request(Options(Family.GLV, None, -11, None, 9, str(prime), twist_secure=twist_secure))
        hits = candidates.scan(request, 0)
        assert prime + 2 in [hit.order * hit.cofactor for hit in hits]
        return [hit.order * hit.cofactor for hit in hits if spec_of(request, hit, 1)]

    assert (orders(False), orders(True)) == ([prime + 2], [])


def test_rfc7748_is_not_offered_where_a_pairing_weakens_the_twist():
    # The twist has p - 1 points, which is 4 times a prime.
    text = "insecure: true\nfield: {prime: 1073768933}\ncurve: {model: montgomery, a: 22099, b: 1, order: 134221117}\n"
    assert not plan_of(text).find(Xdh)
    with pytest.raises(InputError, match=r"rfc7748.*twist.*embedding degree is 1"):
        plan_of(text + "features: [rfc7748]\n")
