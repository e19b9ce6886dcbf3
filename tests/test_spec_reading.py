"""Specs as people type and save them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curvesmith.derive.curve import derive
from curvesmith.derive.scope import Scope
from curvesmith.emit.resolved_spec import resolved_spec
from curvesmith.errors import InputError, SpecError
from curvesmith.spec.document import load_spec, read_spec
from curvesmith.spec.text import decode
from support import curve_of, spec_text

P = 2**255 - 19
TOY = spec_text("toy-ted-glv4")


def scope_with(value, field=f"prime: {P}"):
    text = f"field:\n  {field}\nconstants:\n  c: 5\n  v: {value}\ncurve: {{model: weierstrass}}\n"
    return Scope(read_spec(text, "test.yaml"))


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("2**255 - 19", P),
        ("2^{255} - 19", P),
        ("2\u00b2\u2075\u2075 \u2212 19", P),
        ("0XFF", 255),
        ("0xFFFFFFFF FFFFFC2F", 0xFFFFFFFFFFFFFC2F),
        ("0xFFFF_FFFF", 0xFFFFFFFF),
        ("1_000", 1000),
        ("1 000 000", 10**6),
        ("57896044618658097711785492504343953926\n    634992332820282019728792003956564819949", P),
        ("|\n    0x7fffffffffffffffffffffffffffffff\n    ffffffffffffffffffffffffffffffed", P),
        ('"123"', 123),
        ("\u201c123\u201d", 123),
        ("00:ff:ff:fc:2f", 0xFFFFFC2F),
        ("\n    00:ff:ff:ff:\n    ff:fc:2f", 0xFFFFFFFFFC2F),
        ("FFFFFFFE FFFFFC2F", 0xFFFFFFFEFFFFFC2F),
        ("01", 1),
        ("00000000 00000007", 7),
        ("-2^2", -4),
        ("2^3^2", 512),
        ("3 \u00d7 c", 15),
        ("2c", 10),
        ("c", 5),
        ("(p - 1)/2", P // 2),
    ],
)
def test_an_integer_as_typed(typed, value):
    assert scope_with(typed).integers["v"] == value


@pytest.mark.parametrize(
    ("typed", "coefficients"),
    [
        ("9*(1+i)", (9, 9)),
        ("9(1+i)", (9, 9)),
        ("3 + 2i", (3, 2)),
        ("3 + 2 i", (3, 2)),
        ("0xffi", (0, 4)),
        ("-15/2", (118, 0)),
        ("frob(c + i)", (5, 250)),
        ("(1 + i)^p", (1, 250)),
        ("i^-1", (0, 250)),
    ],
)
def test_a_field_element_as_typed(typed, coefficients):
    scope = scope_with(typed, "prime: 251\n  extension: i^2 + 1")
    assert scope.field.coefficients(scope.elements["v"]) == coefficients


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("00000000 00000010", "ambiguous: write 0x"),
        ("0123", "ambiguous: write 0x"),
        ("11:22:33", "ambiguous: write 0x"),
        ("0b11", "ambiguous"),
        ("1e9", "ambiguous"),
        ("100e3", "ambiguous"),
        ("2 3", "ambiguous"),
        ("1/2c", "ambiguous"),
        ("1.10", "decimal point"),
        ("1,000", "unexpected ','"),
        ("c1*2", "unknown name `c1`"),
        ("1/(c - 5)", "division by zero"),
        ("v + 1", "in terms of itself"),
        ("(1 + 2", "expected ')'"),
        ("__import__('os')", "unexpected"),
        ("2^2^2^2^2^2^2", "limit"),
        ("9" * 5000, "limit"),
        ("(" * 3000 + "1" + ")" * 3000, "limit"),
        ("+".join("1" * 3000), "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_value_that_is_refused(typed, message):
    with pytest.raises(SpecError) as refusal:
        scope_with(typed)
    assert str(refusal.value).startswith("test.yaml:5:3: constants.v: ")
    assert message in refusal.value.problem


def test_lost_superscripts_show_the_value_read():
    with pytest.raises(SpecError, match=r"field\.prime: the value read, 1047, is not prime"):
        scope_with("1", "prime: 2256 - 232 - 977")


@pytest.mark.parametrize("prime", ["2^2^2^2^2^2", "2^1279 - 1"])
def test_a_prime_past_the_limit(prime):
    with pytest.raises(SpecError, match="limit"):
        scope_with("1", f"prime: {prime}")


@pytest.mark.parametrize(
    "data",
    [
        TOY.replace("model: twisted-edwards", "Model: Twisted Edwards").encode(),
        TOY.encode("utf-8-sig"),
        TOY.replace("\n", "\r\n").encode(),
        TOY.replace("\n", "\r").encode(),
        TOY.encode("utf-16"),
        TOY.encode("utf-16-be"),
        TOY.replace("  ", "\t").encode(),
        TOY.replace(": ", ":\t").encode(),
        TOY.replace(" ", "\u00a0").encode(),
        f"# caf\u00e9\n{TOY}".encode("cp1252"),
        f"---\n{TOY}window:\n...\n".encode(),
        TOY.replace("true", "Yes").encode(),
    ],
    ids=range(12),
)
def test_a_file_as_saved_equals_the_clean_one(tmp_path, data):
    (tmp_path / "test.yaml").write_bytes(data)
    document = load_spec(tmp_path / "test.yaml")
    assert resolved_spec(document, derive(document), None) == resolved_spec(
        read_spec(TOY, "test.yaml"), curve_of(TOY), None
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  a: -1\n", "  a: -1\n  a: 1\n", "8:3: curve.a: repeated key; it first stands on line 7"),
        ("  order:", "  ordre:", "9:3: curve.ordre: unknown key; did you mean `order`"),
        ("  prime:", "  p:", "3:3: field.p: unknown key; did you mean `prime`"),
        ("insecure", "cofactor", "cofactor: unknown key here; it belongs under `curve`"),
        ("  model: twisted-edwards\n", "", "5:1: curve.model: this key is required"),
        ("twisted-edwards", "hessian", "curve.model: 'hessian' is not one of"),
        ("  d:", "  b:", "curve.b: a twisted-edwards curve"),
        ("a: -1", "a: [1]", "curve.a: expected one value"),
        ("a: -1", "a: [1", "not valid YAML"),
        ("true", "maybe", "insecure: expected true or false"),
        ("insecure", "window: wide\ninsecure", "window: expected auto or"),
        ("insecure", "---\ninsecure", "one YAML document"),
        ("    y: 1/frob(y)\n", "", "endomorphisms[1]: a map has either both"),
        ("    y: 1/frob(y)\n", "    z: 1\n", "endomorphisms[1].z: unknown key"),
        ("i^2 + 1", "i^2 - 1", "field.extension: the polynomial is reducible"),
        ("i^2 + 1", "i + 2", "field.extension: expected a polynomial of a degree from 2 to 6"),
    ],
)
def test_a_faulty_spec_names_its_place(old, new, message):
    assert old in TOY
    with pytest.raises(SpecError) as refusal:
        curve_of(TOY.replace(old, new))
    assert str(refusal.value).startswith("test.yaml:")
    assert message in str(refusal.value)


@pytest.mark.parametrize("name", ["a*/b", "$(reboot)", "{{ x }}", "../up", "a b", "-rf", "x" * 65])
@pytest.mark.parametrize("key", ["name", "prefix"])
def test_a_name_that_could_be_more_than_text_is_refused(key, name):
    with pytest.raises(SpecError, match=f"1:1: {key}: "):
        read_spec(f"{key}: '{name}'\n{TOY}", "test.yaml")


@pytest.mark.parametrize("prefix", ["fe", "Point", "stdint", "string"])
def test_a_prefix_that_would_break_the_c_is_refused(prefix):
    with pytest.raises(SpecError, match=r"prefix: .* uses itself"):
        read_spec(f"prefix: {prefix}\n{TOY}", "test.yaml")


def test_the_prime_can_use_integer_constants():
    assert scope_with("u - 1\n  u: c + 1", "prime: 36*v^4 + 36*v^3 + 24*v^2 + 6*v + 1").field.prime == 27631


def test_the_name_and_prefix_follow_the_file():
    document = read_spec(TOY, "some/folder/My Curve (2).yaml")
    assert (document.name, document.prefix) == ("My-Curve-2", "cs_my_curve_2")


def test_nested_aliases_pass_a_limit():
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 10)]
    with pytest.raises(SpecError, match="limit"):
        read_spec("\n".join(["k0: &k0 x", *levels]), "test.yaml")


def test_deep_nesting_passes_a_limit():
    with pytest.raises(SpecError, match="limit"):
        read_spec("a: " + "[" * 5000, "test.yaml")


def test_a_huge_file_passes_a_limit(tmp_path):
    with (tmp_path / "huge.yaml").open("wb") as file:
        file.truncate(100 << 20)
    with pytest.raises(InputError, match="limit"):
        load_spec(tmp_path / "huge.yaml")


@pytest.mark.parametrize("data", [b"", b"just words", b"- 1\n", b"\x00\x00\x01\x02\xff"])
def test_a_file_that_is_no_spec(tmp_path, data):
    (tmp_path / "test.yaml").write_bytes(data)
    with pytest.raises(SpecError, match=r"not a spec|not a text file"):
        load_spec(tmp_path / "test.yaml")


@given(
    st.text("pxw: 2^+-*()[]{}#`\n019", min_size=12, max_size=60),
    st.sampled_from(["", "é", "² \u2013 €", "Bézier\u2019s curve"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
)
def test_a_short_text_of_symbols_is_read_in_its_own_encoding(symbols, words, encoding):
    assert decode((symbols + words).encode(encoding)) == symbols + words
