"""`curvesmith import`, on files that the tests write and on OpenSSL's."""

import json
import subprocess

import pytest
import yaml
from asn1crypto import pem

from curvesmith.emit.resolved_spec import generator_texts
from curvesmith.errors import InputError
from curvesmith.importing.binary import ordinates
from curvesmith.importing.convert import import_curve
from curvesmith.importing.limits import MAX_DER_BYTES, MAX_FILE_BYTES
from curvesmith.importing.numbers import prime_text, small_fraction
from curvesmith.notation import centred
from import_samples import (
    BINARY_ORDER,
    BINARY_POINTS,
    BIT,
    BX,
    BY,
    MODULUS,
    NORMAL,
    ORDER,
    PENTANOMIAL,
    SMALL,
    A,
    B,
    M,
    P,
    X,
    Y,
    armoured,
    binary_der,
    binary_entry,
    binary_points,
    der,
    entry,
    points,
    poly,
    raw,
)
from support import curve_of, curvesmith, need_program, spec_text


def openssl(*arguments, given=None):
    need_program("openssl")
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True, check=True).stdout


def ranks(curve):
    return tuple(map(curve.field.rank, curve.generator))


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "given.dat"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return write


@pytest.fixture
def imported(file):
    return lambda content, name=None: import_curve(file(content), name).text


def test_the_command_prints_a_spec_and_warns_of_a_weak_group(file):
    result = curvesmith("import", file(SMALL))
    assert result.returncode == 0
    assert yaml.safe_load(result.stdout) == {
        "name": "Small",
        "field": {"prime": P},
        "curve": {
            "model": "weierstrass",
            "a": -3,
            "b": B,
            "order": ORDER,
            "cofactor": 1,
            "generator": {"x": centred(X, P), "y": centred(Y, P)},
        },
        "insecure": True,
    }
    assert "warning: added `insecure: true`" in result.stderr


def test_a_wrong_order_is_blamed_on_the_file(file):
    path = file(SMALL | {"order": "0x65" if ORDER != 0x65 else "0x61"})
    result = curvesmith("import", path)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith(f"error: {path}: Small: order: wrong")


@pytest.mark.parametrize(
    ("form", "params", "model"),
    [
        ("Montgomery", {"a": 5, "b": 2}, "montgomery"),
        ("TwistedEdwards", {"a": 2, "d": -1}, "twisted-edwards"),
        ("Edwards", {"c": 1, "d": 3}, "twisted-edwards"),
    ],
)
def test_each_form_without_a_generator(imported, form, params, model):
    given = entry(form, **params)
    curve = curve_of(imported(given))
    assert (curve.shape.model, curve.order) == (model, int(given["order"], 16))
    assert ranks(curve) in points(form, **params)


def test_edwards_c_is_scaled_away(file, imported):
    c, d = 3, 3 * pow(3, -4, P) % P
    x, y = ranks(curve_of(imported(entry("Edwards", c=1, d=3))))
    generator = c * x % P, c * y % P
    assert generator in points("Edwards", c=c, d=d)
    result = import_curve(file(entry("Edwards", generator, c=c, d=d)))
    assert ranks(curve_of(result.text)) == (x, y)
    assert "(c*x, c*y)" in result.warnings[0]


@pytest.mark.parametrize("name", ["w127-j0-glv4", "w127-j1728-quartic-glv4"])
def test_a_quadratic_extension(file, name):
    known = curve_of(spec_text(name))

    def elements(pairs):
        return {key: {"poly": poly(*known.field.coefficients(value))} for key, value in pairs}

    field = {"type": "Extension", "base": hex(known.field.prime), "degree": 2}
    given = {
        "field": field | {"poly": poly(*known.field.modulus)},
        "form": "Weierstrass",
        "params": elements(known.shape.coefficients.items()),
        "generator": elements(zip("xy", known.generator, strict=True)),
        "order": hex(known.order),
    }
    result = import_curve(file(given))
    curve = curve_of(result.text)
    assert (curve.shape, curve.generator, curve.order) == (known.shape, known.generator, known.order)
    assert "insecure" not in result.text


def test_name_picks_among_several_curves_and_renames_a_lone_one(imported):
    category = {"name": "mine", "curves": [{"name": "Other", "field": {"type": "Binary"}}, SMALL]}
    assert imported(category, "sMALL") == imported(SMALL)
    for lone in (SMALL, {"curves": [SMALL]}, der()):
        assert yaml.safe_load(imported(lone, "../my curve"))["name"] == "my-curve"
    for name in (None, "third"):
        with pytest.raises(InputError, match="Other, Small"):
            imported(category, name)
    with pytest.raises(InputError, match="Other: field: `degree` is missing"):
        imported(category, "other")


@pytest.mark.parametrize("a", ["-0x03", "-3", -3, " 0X64 ", "100", {"raw": 203}, {"poly": poly(100)}], ids=str)
def test_number_forms(imported, a):
    assert imported(SMALL | {"params": {"a": a, "b": raw(B)}}) == imported(SMALL)


@pytest.mark.parametrize("blank", [None, {}, {"x": {"raw": ""}, "y": {"raw": ""}}], ids=str)
def test_a_blank_generator_is_left_out(imported, blank):
    assert "generator" not in imported(SMALL | {"generator": blank})


def test_text_stays_text(imported):
    text = imported(SMALL | {"name": "1e3", "desc": 'caf\u00e9 \U0001f511 "\\ #\nwindow: 9\x1b\ud800'})
    spec = yaml.safe_load(text)
    assert text.isascii()
    assert (spec["name"], spec["description"]) == ("1e3", 'caf\u00e9 \U0001f511 "\\ # window: 9')


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_encodings(imported, encoding):
    for text in (json.dumps(SMALL, indent=1), "caf\u00e9\n" + armoured(der()).decode()):
        assert imported(text.replace("\n", "\r\n").encode(encoding)) == imported(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "103",
        "2^521 - 1",
        "2^255 - 19",
        "2^256 - 2^32 - 977",
        "2^256 - 2^224 + 2^192 + 2^96 - 1",
        "2^200 - 987654321987",
        "0xdb7c2abf62e35e668076bead208b",
    ],
)
def test_a_prime_is_written_as_people_write_it(text):
    assert prime_text(eval(text.replace("^", "**"))) == text


def test_a_small_fraction_is_recognised():
    p = 2**255 - 19
    assert small_fraction(-121665 * pow(121666, -1, p) % p, p) == "-121665/121666"
    assert [small_fraction(value, p) for value in (0, 7, p - 3, pow(3, 999, p))] == [None] * 4


@pytest.mark.parametrize("base", [bytes([2 + Y % 2, X]), bytes([6 + Y % 2, X, Y])], ids=bytes.hex)
def test_compressed_and_hybrid_generators(imported, base):
    assert imported(der(base)) == imported(der())


def test_the_other_compressed_point_is_the_negative(imported):
    assert ranks(curve_of(imported(der(bytes([3 - Y % 2, X]))))) == (X, P - Y)


@pytest.mark.parametrize("cofactor", [None, 0])
def test_a_missing_cofactor_is_derived(imported, cofactor):
    assert curve_of(imported(der(cofactor=cofactor))).cofactor == 1


def test_everything_that_openssl_writes_gives_the_same_spec(imported):
    explicit = ("ecparam", "-name", "prime256v1", "-param_enc", "explicit")
    both = openssl(*explicit, "-genkey")
    expected = imported(openssl(*explicit))
    curve, known = curve_of(expected), curve_of(spec_text("P-256"))
    assert (curve.shape, curve.generator, curve.order) == (known.shape, known.generator, known.order)
    assert "insecure" not in expected
    for content in (
        both,
        openssl(*explicit, "-text"),
        openssl(*explicit, "-outform", "DER", "-conv_form", "compressed"),
        openssl("ec", "-pubout", given=both),
        openssl("ec", "-pubout", "-outform", "DER", given=both),
        openssl("ec", given=both),
        openssl("pkey", given=both),
        openssl("req", "-x509", "-key", "/dev/stdin", "-subj", "/CN=test", given=both),
        pem.armor("OTHER", b"text") + both,
    ):
        assert imported(content) == expected


def test_a_binary_curve(imported):
    text = imported(binary_entry())
    assert yaml.safe_load(text) == {
        "name": "Small",
        "field": {"polynomial": "z^7 + z + 1"},
        "curve": {
            "model": "binary-weierstrass",
            "a": 1,
            "b": 1,
            "order": BINARY_ORDER,
            "cofactor": 2,
            "generator": {"x": BX, "y": BY},
        },
        "insecure": True,
    }
    assert imported(binary_entry({"poly": poly(1)}, basis=None)) == text
    for base in ([4, BX, BY], [2 + BIT, BX], [6 + BIT, BX, BY]):
        assert imported(binary_der(bytes(base)), "Small") == text


@pytest.mark.parametrize(("a", "b"), [(1, 1), (0, 0x35), (0x4A, 0x17)])
def test_every_binary_point_is_decompressed(a, b):
    found = {(x, y): bit for x in range(2**M) for bit, y in ordinates(MODULUS, a, b, x).items()}
    assert found == binary_points(a, b)


@pytest.mark.parametrize(("name", "shipped"), [("sect233k1", "K-233"), ("sect283r1", "B-283")])
@pytest.mark.parametrize("form", ["uncompressed", "compressed", "hybrid"])
def test_binary_curves_from_openssl(imported, name, shipped, form):
    spec = yaml.safe_load(imported(openssl("ecparam", "-name", name, "-param_enc", "explicit", "-conv_form", form)))
    known = yaml.safe_load(spec_text(shipped))
    del spec["curve"]["cofactor"]
    assert (spec["field"], spec["curve"]) == (known["field"], known["curve"])
    assert "insecure" not in spec


def extension(degree, *modulus):
    return SMALL | {"field": {"type": "Extension", "base": P, "degree": degree, "poly": poly(*modulus)}}


REFUSALS = {
    "expected std-curves JSON.* is empty": b"",
    "nothing before its": b"```json\n{}\n```",
    "not valid JSON at line 1": b'{"curves": [',
    "nested too deeply": b"[" * 500_000,
    "limit of 1024 KiB": b" " * (MAX_FILE_BYTES + 1),
    "limit of 16 KiB": b"\x30" * (MAX_DER_BYTES + 1),
    "holds no curve": {"curves": []},
    "`field` is missing": {},
    "form: expected Weierstrass": SMALL | {"form": "Hessian"},
    "params: `b` is missing": SMALL | {"params": {"a": raw(1)}},
    "order: '9999.* is too long": json.dumps(SMALL | {"order": "N"}).replace('"N"', "9" * 9999).encode(),
    "coefficients: .*singular": SMALL | {"params": {"a": raw(0), "b": raw(0)}},
    "cofactor: wrong": SMALL | {"cofactor": "0x2"},
    "generator: this point is not on the curve": der(bytes([4, X, (Y + 1) % P])),
    "Small: the field has degree 3": extension(3, 2, 0, 0, 1),
    "field: the polynomial is reducible": extension(2, -1, 0, 1),
    "each power from 0 to 2": extension(2, 2, 0, 0, 1),
    "is not prime": der(prime=105),
    "2001 bits passes the limit": der(prime=2**2000 + 1),
    "not the encoding of an affine point": der(b"\0"),
    "not below the prime": der(bytes([4, X + P, Y])),
    "contradicts the parity": der(bytes([7 - Y % 2, X, Y])),
    "no point of the curve has this x": der(
        bytes([2, min(set(range(P)) - {x for x, _ in points("Weierstrass", a=A, b=B)})])
    ),
    "Small: field: .*normal basis": binary_entry(basis="normal", poly=None),
    "field: the curve is given in a normal basis": binary_der(basis=NORMAL, powers=()),
    "basis: expected poly or normal": binary_entry(basis="dual"),
    "unknown type of basis": binary_der(basis="1.2.3"),
    "must be from 2 to 571": binary_der(m=2**64),
    "needs one middle power from 1 to 6": binary_der(powers=(7,)),
    "needs three different middle powers": binary_der(basis=PENTANOMIAL, powers=(1, 2, 2)),
    "the polynomial is reducible": binary_der(bytes([2, BX]), powers=(2,)),
    "polynomial of the field's degree, 8": binary_entry(degree=8),
    "coefficients of 0 or 1": binary_entry({"poly": poly(2)}),
    "since the field is binary": binary_entry() | {"form": "Edwards"},
    "params.b: a value is negative": binary_entry(-1),
    "coefficients: .* more than the field's 7 bits": binary_der(b=2**M),
    "generator: .* more than the field's 7 bits": binary_der(bytes([4, BX ^ MODULUS, BY])),
    "Small: (b|coefficients): .*singular": binary_entry(0),
    "Small: order: wrong": binary_entry() | {"order": "67"},
    "contradicts the last bit of y/x": binary_der(bytes([7 - BIT, BX, BY])),
    "generator: no point of the curve has": binary_der(
        bytes([2, min(set(range(2**M)) - {x for x, _ in BINARY_POINTS})])
    ),
    "different curves": armoured(der()) + armoured(der(bytes([4, X, P - Y]))),
    "cut short": armoured(der()) + armoured(der())[:40],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(imported, message):
    with pytest.raises(InputError, match=rf"given\.dat: .*{message}"):
        imported(REFUSALS[message])


def test_truncated_der_is_refused(imported):
    whole = der()
    for length in range(len(whole)):
        with pytest.raises(InputError):
            imported(whole[:length])


def with_one_value_replaced(node, replacement):
    yield replacement
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            for changed in with_one_value_replaced(node[key], replacement):
                copy = node.copy()
                copy[key] = changed
                yield copy


@pytest.mark.parametrize(
    ("whole", "entries"),
    [(der(), [{"curves": [SMALL]}, extension(2, 1, 0, 1)]), (binary_der(bytes([2, BX])), [binary_entry()])],
    ids=["prime", "binary"],
)
def test_damage_gives_a_message_or_a_valid_spec(imported, whole, entries):
    damaged = [
        whole[:i] + bytes([byte]) + whole[i + 1 :] for i in range(len(whole)) for byte in (0, 1, 2, 5, 0x30, 0x80, 0xFF)
    ]
    for value in (None, True, 1.5, -1, 0, "1/0", "?", [], [[]], {}):
        for given in entries:
            damaged += with_one_value_replaced(given, value)
    for content in damaged:
        try:
            text = imported(content)
        except InputError:
            continue
        curve_of(text)


@pytest.mark.parametrize(("oid", "is_kept"), [("1.3.132.0.10", True), ("secp256k1", False)])
def test_an_object_identifier_is_kept_if_it_is_one(oid, is_kept, tmp_path):
    entry = {
        "name": "Ed25519",
        "oid": oid,
        "form": "Weierstrass",
        "field": {"type": "Prime", "p": "1021"},
        "params": {"a": {"raw": "0"}, "b": {"raw": "2"}},
    }
    curve = curve_of("insecure: true\nfield: {prime: 1021}\ncurve: {model: weierstrass, a: 0, b: 2}")
    entry["generator"] = {key: {"raw": text} for key, text in generator_texts(curve).items()}
    (path := tmp_path / "curve.json").write_text(json.dumps(entry))
    imported = import_curve(path)
    assert (oid in imported.text) == is_kept == ("no object identifier" not in "".join(imported.warnings))
    assert "the shipped spec Ed25519 has another equation" in "".join(imported.warnings)
