"""`curvesmith import` on named curves, OpenSSL's text, ecgen's JSON, and orders that are not prime."""

import json
import re
import subprocess

import pytest

from curvesmith.errors import InputError
from curvesmith.importing.convert import import_curve
from curvesmith.spec.document import locate_spec
from import_samples import BINARY_ORDER, BX, BY, ORDER, A, B, M, P, X, Y, entry, points
from support import ROOT, curve_of, long, need_program, spec_text

NAMES = json.loads((ROOT / "specs/names.json").read_text())
# How to make each kind of FILE from the private key in key.pem.
KINDS = {
    "private key": "openssl pkey -in key.pem",
    "public key": "openssl pkey -in key.pem -pubout",
    "certificate": "openssl req -x509 -key key.pem -subj /CN=test",
    "request": "openssl req -new -key key.pem -subj /CN=test",
    "traditional key": "openssl ec -in key.pem",
    "parameters": "openssl ec -in key.pem -param_out | openssl ecparam",
}


@pytest.fixture
def shell(tmp_path):
    """Runs a command, and gives the file that holds its output."""
    need_program("openssl")

    def run(command, output="FILE"):
        result = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True)
        (tmp_path / output).write_bytes(result.stdout)
        return tmp_path / output

    return run


@pytest.fixture
def from_json(tmp_path):
    def imported(content, name=None):
        (tmp_path / "given.json").write_text(json.dumps(content))
        return import_curve(tmp_path / "given.json", name)

    return imported


def group(text):
    curve = curve_of(text)
    return curve.shape, curve.order, curve.generator


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("form", ["PEM", "DER"])
def test_a_named_curve_gives_its_spec_or_a_command_that_works(shell, kind, form):
    shell("openssl ecparam -name prime256v1 -genkey -noout", "key.pem")
    assert import_curve(shell(f"{KINDS[kind]} -outform {form}")).text == f'name: "P-256"\n{spec_text("P-256")}'
    shell("openssl ecparam -name secp160r1 -genkey -noout", "key.pem")
    with pytest.raises(InputError, match="only names its curve, secp160r1") as refusal:
        import_curve(shell(f"{KINDS[kind]} -outform {form}"))
    advice = re.search("`(openssl .*)`", str(refusal.value))[1]
    assert curve_of(import_curve(shell(advice, "explicit")).text).field.prime == 2**160 - 2**31 - 1


@pytest.mark.parametrize(
    ("algorithm", "shipped"),
    [("ED25519", "Ed25519"), ("ED448", "Ed448"), ("X25519", "Curve25519"), ("X448", "Curve448")],
)
def test_a_key_of_rfc_8410(shell, algorithm, shipped):
    shell(f"openssl genpkey -algorithm {algorithm}", "key.pem")
    commands = [KINDS["private key"], KINDS["public key"] + " -outform DER", KINDS["public key"] + " -text -noout"]
    for command in commands + [KINDS["certificate"]] * algorithm.startswith("ED"):
        assert import_curve(shell(command), "mine").text == f'name: "mine"\n{spec_text(shipped)}'


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("openssl genpkey -algorithm RSA -pkeyopt rsa_keygen_bits:512", "a key for rsa"),
        ("openssl ecparam -name secp256k1; openssl ecparam -name secp384r1", "different curves"),
        ("openssl ecparam -name prime256v1; openssl ecparam -name secp384r1 -param_enc explicit", "different curves"),
        ("openssl ecparam -name SM2 -text -noout", "`openssl ecparam -name SM2 -param_enc explicit`"),
        ("openssl ecparam -name secp256k1 -param_enc explicit -text -noout | head -n 11", "`Generator` is cut short"),
        ("openssl ecparam -name secp256k1 -param_enc explicit -text -noout | grep -v '^B:'", "`B` is missing"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(shell, command, message):
    with pytest.raises(InputError, match=message):
        import_curve(shell(command))


@pytest.mark.slow
def test_each_name_and_identifier_that_openssl_knows_gives_the_same_curve(shell):
    known = re.findall(r"(?m)^  (\S+?) *:", shell("openssl ecparam -list_curves").read_text())
    usual = [(name, shipped) for shipped, each in NAMES.items() for name in (shipped, *each["names"]) if name in known]
    assert len(usual) == 8
    for name, shipped in usual:
        explicit = group(import_curve(shell(f"openssl ecparam -name {name} -param_enc explicit")).text)
        assert (locate_spec(name).stem, explicit) == (shipped, group(spec_text(shipped)))
        assert group(import_curve(shell(f"openssl ecparam -name {name}")).text) == explicit


@pytest.mark.parametrize("name", ["secp160k1", "sect163k1", long("sect233r1"), long("brainpoolP512r1")])
@pytest.mark.parametrize("form", ["uncompressed", "compressed"])
def test_the_text_gives_the_same_spec_as_the_pem(shell, name, form):
    explicit = f"openssl ecparam -name {name} -param_enc explicit -conv_form {form}"
    expected = import_curve(shell(explicit)).text
    assert import_curve(shell(f"{explicit} -text -noout")).text == expected
    shell(f"{explicit} -genkey -noout", "key.pem")
    assert import_curve(shell(f"{KINDS['certificate']} | openssl x509 -text -noout")).text == expected


def test_the_text_of_a_named_curve(shell):
    assert import_curve(shell("openssl ecparam -name secp384r1 -text -noout")).text.endswith(spec_text("P-384"))


@pytest.mark.parametrize(("name", "multiple", "x"), [("Oakley-EC2N-3", 4, 0x7B), long("Oakley-EC2N-4", 2, 0x18)])
def test_an_order_that_is_a_multiple_of_a_prime(shell, name, multiple, x):
    imported = import_curve(shell(f"openssl ecparam -name {name} -param_enc explicit"))
    curve = curve_of(imported.text)
    assert f"order is {multiple} times a prime" in imported.warnings[0]
    stated = curve.field(x), curve.shape.lift(curve.field(x))
    assert curve.shape.group.multiply(multiple, stated)[0] == curve.generator[0]


def test_the_generator_of_a_whole_edwards_curve_is_multiplied_down(from_json):
    c, d = 3, 3 * pow(3, -4, P) % P
    part, outcomes = entry("Edwards", c=c, d=d), set()
    whole = {"order": int(part["order"], 16) * int(part["cofactor"], 16), "cofactor": 1}
    for point in points("Edwards", c=c, d=d)[:12]:
        try:
            outcomes.add(curve_of(from_json(entry("Edwards", point, c=c, d=d) | whole).text).order)
        except InputError as error:
            outcomes.add(str(error).partition("generator: ")[2])
    assert outcomes == {int(part["order"], 16), "this point's order is not the file's `order`"}


def test_ecgen(from_json):
    imported = import_curve(ROOT / "tests/fixtures/inputs/ecgen-layout.json")
    curve = curve_of(imported.text)
    assert (curve.order, curve.cofactor, "order is 4 times a prime" in imported.warnings[0]) == (7, 4, True)
    assert curve.generator == curve.shape.group.multiply(4, (curve.field(9), curve.field(7)))

    prime = {"field": {"p": hex(P)}, "a": hex(A % P), "b": hex(B), "order": hex(ORDER)}
    prime["subgroups"] = [{"x": hex(X), "y": hex(Y), "order": hex(ORDER), "cofactor": "0x1"}]
    binary = {"field": {"m": hex(M), "e1": "0x1", "e2": "0x0", "e3": "0x0"}, "a": "0x1", "b": "0x1"}
    binary |= {"order": hex(2 * BINARY_ORDER), "subgroups": [{"x": hex(BX), "y": hex(BY), "order": hex(BINARY_ORDER)}]}
    for position, generator in (("1", (X, Y)), ("2", (BX, BY))):
        curve = curve_of(from_json([prime, binary], position).text)
        assert tuple(map(curve.field.rank, curve.generator)) == generator
    with pytest.raises(InputError, match="pick one with --name, from 1 to 2"):
        from_json([prime, binary])
    with pytest.raises(InputError, match="order: expected a positive multiple"):
        from_json([prime | {"order": hex(ORDER + 1)}])
