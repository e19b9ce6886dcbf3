"""The security report, on a built example of each weakness and on curves whose figures are published."""

import json
import subprocess
import sys

import pytest

from curvesmith.derive.security import factoring
from curvesmith.derive.security.attacks import _field_logarithm_bits
from curvesmith.derive.security.finding import Status
from curvesmith.derive.security.report import security_report
from curvesmith.errors import SpecError
from support import ROOT, curve_of, curvesmith, long, spec_text


def weierstrass(field, a, b, more=""):
    return f"field: {{{field}}}\ncurve: {{model: weierstrass, a: {a}, b: {b}{more}}}\n"


def report(text, seconds=0):
    return {each.topic: each for each in security_report(curve_of(text), seconds)}


SUPERSINGULAR = weierstrass("prime: 1606938044258990275541962092341162602522202993782792835357971", 1, 0)
BROKEN = {
    "rho": weierstrass("prime: 2^89 - 1", 0, 7),
    "anomalous": weierstrass(
        "prime: 21711016731996786641919559689128982727847569403812386556946447068534061138251", 0, 13
    ),
    "embedding degree": SUPERSINGULAR,
    "index calculus": weierstrass("prime: 2^41 - 619, extension: w^4 - 2", "-35*w^2", "98*w^3"),
    # The conjugates of this b over GF(4) span only seven dimensions.
    "GHS": "field: {polynomial: z^127 + z^63 + 1, extension: u^2 + u + 1}\n"
    "curve: {model: binary-weierstrass, a: u, b: 0x100020001011300041306,\n"
    "  order: 0x27627627627627627627627627627626ceb801e58e54b4f075e57e263524ec5}\n",
}


@pytest.mark.parametrize("topic", BROKEN)
def test_a_broken_curve_needs_insecure_and_is_told_why(topic):
    with pytest.raises(SpecError, match="`insecure: true`") as refusal:
        curve_of(BROKEN[topic])
    text = BROKEN[topic] + "insecure: true\n"
    findings, security = report(text), curve_of(text).security
    assert [name for name, each in findings.items() if each.status is Status.BROKEN] == [topic]
    assert security.best_attack == findings[topic]
    assert findings[topic].text in refusal.value.problem
    assert any(findings[topic].advice in each for each in security.warnings)
    assert all(bool(each.advice) == (each.status is not Status.OK) for each in findings.values())


def test_a_supersingular_curve_is_named():
    findings = report(SUPERSINGULAR + "insecure: true\n")
    assert findings["supersingular"].values["is_supersingular"] is True
    assert findings["embedding degree"].values["degree"] == 2
    assert report(spec_text("secp256k1"))["supersingular"].values["is_supersingular"] is False


def test_a_supersingular_jacobian_shows_in_its_embedding_degree():
    findings = report("insecure: true\nfield: {prime: 2^31 - 1}\ncurve: {model: genus2, f: x^5 + 3}\n")
    assert (findings["embedding degree"].values["degree"], findings["supersingular"].status) == (4, Status.UNKNOWN)


@pytest.mark.parametrize(
    ("name", "symmetries", "bits", "attack"),
    [
        ("P-256", 2, 127.8, "rho"),
        ("secp256k1", 6, 127.0, "rho"),
        ("w256-d4-glv2", 4, 126.8, "rho"),
        ("gls1271", 4, 125.3, "rho"),
        ("w127-j0-glv4", 12, 125.5, "rho"),
        ("K-283", 2 * 283, 136.3, "rho"),
        ("gls254", 4, 125.8, "rho"),
        ("g2-127-glv4", 10, 125.7, "rho"),
        ("w79-fp4-gls4", 8, 118.5, "index calculus"),
        ("g2-85-fp2-glv8", 20, 127.5, "index calculus"),
        ("BN254-G1", 6, 102.9, "embedding degree"),
    ],
)
def test_the_level_counts_every_cheap_map_even_if_the_spec_uses_none(name, symmetries, bits, attack):
    security = curve_of(spec_text(name) + "endomorphisms: none\n").security
    assert (security.rho.values["symmetries"], round(security.bits, 1)) == (symmetries, bits)
    assert (security.best_attack.topic, bool(security.warnings)) == (attack, bits < 112)


@pytest.mark.parametrize(
    ("name", "twist_bits", "reason"),
    [
        ("w127-j0-glv4", 82, ""),
        long("w256-j0-glv2", 116, ""),
        ("w127-d8-glv4", 52, ""),
        ("ted127-glv4", 52, "since d is a square"),
        ("w256-d8-glv2", 151, ""),
        ("gls1271", 115, "since a is a non-square"),
        ("gls254", 126, ""),
        ("w256-1539", 130, ""),
        ("eac358", 177, ""),
        long("ted256-glv2", 155, "since d is a square"),
    ],
)
def test_the_twists_and_laws_of_the_papers_curves(name, twist_bits, reason):
    findings = report(spec_text(name), 300)
    assert (findings["twist"].values["largest_prime_bits"], findings["twist"].status) == (twist_bits, Status.NOTE)
    assert findings["completeness"].text.endswith(reason)
    assert findings["completeness"].values["is_complete"] is False


def test_a_curve_with_nothing_to_mind():
    findings = report(spec_text("Ed25519"))
    assert {findings[each].status for each in ("twist", "completeness", "primality")} == {Status.OK}
    assert (findings["cofactor"].text, findings["CM discriminant"].status) == ("2^3", Status.UNKNOWN)


@pytest.mark.parametrize(
    ("name", "discriminant"), [("secp256k1", -3), ("w127-d8-glv4", -8), ("K-233", -7), ("fourq", -40)]
)
def test_a_small_discriminant_needs_no_factoring(name, discriminant):
    assert report(spec_text(name))["CM discriminant"].values["discriminant"] == hex(discriminant)


@pytest.mark.parametrize(("name", "bits"), [("gls1271", 84.7), ("w79-fp4-gls4", 63.2)])
def test_the_static_diffie_hellman_caveat(name, bits):
    assert report(spec_text(name))["static Diffie-Hellman"].values == {"query_bits": bits}


def test_what_the_time_does_not_allow_is_unknown():
    hard, prime = (2**127 - 1) * (2**255 - 19), 2**521 - 1
    (factors,), _ = factoring.factor_within([factoring.Job([12, hard])], [prime], 0.2)
    assert (factors.primes, factors.composites) == ([2, 2, 3], [hard])
    assert factoring.factor_within([], [prime], 0) == ([], False)
    assert factoring.factor_within([], [prime], 300) == ([], True)
    assert factoring.factor_within([], [prime * 3], 300) == ([], False)


@pytest.mark.slow
def test_a_factoring_process_ends_by_itself_if_its_parent_cannot_end_it():
    task = json.dumps([{"primes": [], "composites": [(2**521 - 1) * (2**607 - 1)]}, False])
    result = subprocess.run([sys.executable, "-P", factoring.__file__, task, "1"], capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (1, b"")


def test_inspect_reports_and_build_warns(tmp_path):
    result = curvesmith("inspect", "toy-w-glv2", "--json", "--factor-seconds", "0")
    security = json.loads(result.stdout)["security"]
    assert (security["bits"], security["findings"]["rho"]["status"]) == (7.0, "broken")
    assert f"warning: {security['warnings'][0]}" in result.stderr
    assert "static Diffie-Hellman" in curvesmith("inspect", "toy-w-glv2").stdout
    assert curvesmith("inspect", "toy-w-glv2", "--factor-seconds", "nan").returncode == 2


def test_the_special_sieve_applies_on_either_side_of_a_power_of_two():
    below, above = (_field_logarithm_bits(2**700 + c, 2) for c in (-14453, 96091))
    assert round(below) == round(above) == 72 < _field_logarithm_bits(3**441 + 2, 2)


@pytest.mark.parametrize(("name", "bits"), [("BN254-G1", 103), ("BLS12-381-G1", 123)])
def test_the_field_of_a_pairing_is_rated_against_the_tower_sieve(name, bits):
    text = curve_of(spec_text(name)).security.best_attack.text
    assert f"about {bits} bits of security against the tower number field sieve (Kim and Barbulescu" in text
    assert f"| `{name.removesuffix('-G1')}` | {bits} |" in (ROOT / "docs/security.md").read_text()
