"""What a user is told of a faulty spec or name, and that what we write can be read again."""

import re

import pytest

from curvesmith import pipeline
from curvesmith.derive.scope import Scope
from curvesmith.errors import InputError, SpecError
from curvesmith.matrix.expansion import load_matrix
from curvesmith.spec.document import locate_spec, read_spec
from support import ROOT, SMALL_CURVES, curve_of, curvesmith, plan_of, spec_text, write_library

SMALL = "insecure: true\nfield: {prime: 2^16 - 117}\ncurve:\n  model: weierstrass\n  a: 0\n  b: 3\n"


def refusal(text):
    with pytest.raises(SpecError) as raised:
        curve_of(text)
    return raised.value.problem


@pytest.mark.parametrize("key", ["a5", "b2", "ab", "e", "d0", "gx", "order2"])
def test_no_hint_turns_a_key_into_another_coefficient(key):
    problem = refusal(f"{SMALL}  {key}: 1\n")
    assert problem.startswith("unknown key")
    assert "did you mean" not in problem


@pytest.mark.parametrize(("key", "extra"), [("a2", "a"), ("c", "c")])
def test_coefficients_of_two_equations_are_refused(key, extra):
    assert refusal(f"{SMALL}  {key}: 1\n").endswith(f"has no `{extra}`")


@pytest.mark.parametrize(("name", "meant"), [("lamda", "lambda"), ("cphi2", None), ("cphi", None), ("c", None)])
def test_no_hint_turns_a_value_into_another(name, meant):
    problem = refusal(SMALL.replace("b: 3", f"b: {name}") + "constants: {lambda: 1, cphi1: 2, cc: 3}\n")
    assert re.findall(r"did you mean `(\w+)`", problem) == [meant] * bool(meant)


@pytest.mark.parametrize("name", ["P-224", "secp224k1", "secp256r2", "B-233", "sect233r1", "Ed449", "BN254-G"])
def test_no_hint_names_another_curve(name):
    with pytest.raises(InputError, match="`curvesmith list` shows them"):
        locate_spec(name)


@pytest.mark.parametrize(
    ("name", "shipped"),
    [
        ("secp384r1", "P-384"),
        ("prime256v1", "P-256"),
        ("NIST P-521", "P-521"),
        ("p256", "P-256"),
        ("x25519", "Curve25519"),
    ],
)
def test_a_shipped_spec_answers_to_its_usual_names(tmp_path, name, shipped):
    (tmp_path / "matrix.yaml").write_text(f"specs: {name}\ntargets: portable64\n")
    assert locate_spec(name) == load_matrix(tmp_path / "matrix.yaml")[0].spec == locate_spec(shipped)


def test_a_generator_of_the_whole_group_is_told_its_order_and_its_multiple():
    text = (ROOT / "tests/fixtures/inputs/full-group-generator-babyjubjub.yaml").read_text()
    first, x, y = refusal(text).splitlines()
    assert "but 8 times that. Use 8 times this point" in first
    assert x == "  x: 5299619240641551281634865583518297030282874472190772894086521144482721001553"
    assert curve_of(text.partition("    x:")[0] + f"  {x}\n  {y}\n").cofactor == 8


@pytest.mark.parametrize(("point", "order"), [("x: 0\n    y: -1", "1 or 2"), ("x: 2^((p - 1)/4)\n    y: 0", "4")])
def test_a_generator_of_small_order_is_offered_another(point, order):
    start = spec_text("Ed25519").partition("    x:")[0]
    first, x, y = refusal(f"{start}    {point}\n").splitlines()
    assert f"but {order}. Use the generator that would be derived" in first
    assert curve_of(f"{start}  {x}\n  {y}\n").generator == curve_of(start.rpartition("  generator")[0]).generator


def test_the_order_of_the_whole_group_is_told_its_prime():
    text = re.sub(r"order: (\w+)", r"order: 8 * \1", spec_text("Ed25519"))
    assert f"such as {curve_of(spec_text('Ed25519')).order:#x}, which is this over 8" in refusal(text)


@pytest.mark.parametrize("stem", ["n" * 62, "n" * 64, "null"], ids=len)
def test_the_resolved_spec_reads_back_under_any_name(tmp_path, stem):
    (tmp_path / f"{stem}.yaml").write_text(SMALL_CURVES["folding"])
    plan = pipeline.plan_spec(tmp_path / f"{stem}.yaml", "portable64")
    again = pipeline.plan_library(write_library(plan, tmp_path / "library"))
    assert (again.name, again.prefix) == (stem, f"cs_{stem}")


def test_a_resolved_spec_that_could_not_be_read_is_not_written():
    quotes = '"' * 70_000
    with pytest.raises(SpecError, match=r"the resolved spec would have \d+ bytes"):
        pipeline.render_library(plan_of(f"{SMALL}description: '{quotes}'\n"))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (SMALL + r'description: "\U00110000"', 7),
        (SMALL + r'description: "\UFFFFFFFF"', 7),
        (f"%YAML 1.{'1' * 5000}\n---\n{SMALL}", 1),
    ],
    ids=range(3),
)
def test_a_number_that_yaml_cannot_take_gets_a_message(text, line):
    with pytest.raises(SpecError, match=rf"test\.yaml:{line}:\d+: not valid YAML: .* too large"):
        read_spec(text, "test.yaml")


def test_a_faulty_manifest_is_told_its_fault(tmp_path):
    (tmp_path / "manifest.json").write_text('{"generator": "curvesmith", "format": "one"}')
    with pytest.raises(InputError, match=r"no valid manifest\.json: format: .*integer"):
        pipeline.read_library(tmp_path)


def test_a_folder_whose_name_the_terminal_cannot_show(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL_CURVES["folding"])
    result = curvesmith("generate", "small.yaml", "-o", "\u66f2\u7dda", cwd=tmp_path, PYTHONIOENCODING="ascii")
    assert (result.returncode, result.stdout.endswith(" to \\u66f2\\u7dda\n")) == (0, True)


def test_the_prime_may_refer_to_constants_at_any_depth():
    chain = "".join(f"  k{i}: k{i + 1}\n" for i in range(300))
    assert curve_of(SMALL.replace("2^16 - 117", "k0") + f"constants:\n{chain}  k300: 65419\n").field.prime == 65419
    assert "in terms of itself" in refusal(SMALL.replace("2^16 - 117", "k0") + "constants: {k0: k1, k1: k0}\n")


@pytest.mark.parametrize("value", ["3^(2^8000 - 1)", " + ".join(["3^5000/5^3400"] * 7)], ids=["powers", "fractions"])
def test_much_arithmetic_is_refused_early(value):
    text = SMALL.replace("2^16 - 117", "2^1024 - 105") + "constants:\n"
    with pytest.raises(SpecError, match="bits of intermediate values") as raised:
        Scope(read_spec(text + "".join(f"  k{i}: {value}\n" for i in range(900)), "test.yaml"))
    assert int(raised.value.place.key.removeprefix("constants.k")) < 100
    assert len(Scope(read_spec(f"{text}  k0: {value}\n", "test.yaml")).elements) == 2


@pytest.mark.parametrize(
    ("field", "curve", "limit"),
    [
        ("polynomial: z^100000000 + z + 1", "model: binary-weierstrass", "degree 100000000 passes the limit of 571"),
        ("polynomial: z^(2^8000) + z + 1", "model: binary-weierstrass", "2^8000 or more passes the limit of 571"),
        ("prime: 7, extension: i^5000 + 1", "model: weierstrass", "degree 5000 passes the limit of 6"),
        ("prime: 7", "model: genus2, f: x^5000 + 1", "f must be monic of degree 5"),
    ],
    ids=range(4),
)
def test_a_polynomial_of_huge_degree_is_told_its_own_limit(field, curve, limit):
    assert limit in refusal(f"field: {{{field}}}\ncurve: {{{curve}}}\n")
