"""Both bindings have the whole API of their library and nothing else, pass their tests, and draw no warning."""

import re
import subprocess
import sys
import tomllib

import pytest

from bindings_support import build_python, cargo, files_of, has_clippy, run, small, write
from curvesmith.components.hashing import Hashing
from curvesmith.components.mul.method import MulMethod
from curvesmith.components.registry import COMPONENTS, known_words
from pairing_curves import pairing_spec, random_parameter
from support import ROOT, SMALL_CURVES, long, need_cpu_for, need_program, plan_of, spec_text

pytestmark = pytest.mark.xdist_group("bindings api")

TOY = spec_text("toy-w-glv2")
PAIRED = pairing_spec("BLS12", random_parameter("BLS12", 62, -1, 3, 1))
# Together these have every component.
WHOLE = {
    "weierstrass": (small("secp256k1", extra="encodings: [evm]\n"), "portable64"),
    "edwards": (small("Ed25519"), "portable64"),
    "montgomery": (small("Curve25519", "[rfc7748]"), "portable64"),
    "field": ("field: {prime: 2^61 - 1, extension: i^2 + 1}\n", "x86_64-dispatch"),
    "pairing": (f"{PAIRED}features: [bls]\n", "portable64"),
}
# Each feature with no other beside it.
ALONE = {
    **{x: (f"{TOY}features: [{x}]\n", "portable64") for x in ("batch", "eac", "ecdsa", "hash_to_curve")},
    **{x: (f"{TOY}features: [{x}]\n", "portable64") for x in ("msm", "parallel", "schnorr")},
    **{x: (small("Ed25519", f"[{x}]"), "portable64") for x in ("eddsa", "ristretto")},
    "bip340": (small("secp256k1", "[bip340]"), "portable64"),
    "rfc7748": WHOLE["montgomery"],
    "bls": WHOLE["pairing"],
}
OTHERS = {
    "bare": (SMALL_CURVES["folding"], "portable32"),
    "binary field": ("field: {polynomial: x^128 + x^7 + x^2 + x + 1}\n", "portable64"),
    "binary curve": (small("gls254"), "x86_64-dispatch"),
    "enlarged": (small("P-256", "[eac]", "verify_method: antipa-enlarged\nchain_start: pair\n"), "portable64"),
    "colliding": (f"{TOY}features: [eac]\nchain_start: double\n", "portable64"),
    "one hash": (small("P-384", "[ecdsa]", "ecdsa: {hash: sha384}\n"), "portable64"),
    "widest": (small("P-521", "[]"), "portable64"),
    "shake": (small("Ed448"), "portable64"),
    "encodings": (small("BN254-G1", "[]"), "portable64"),
    "tower": (spec_text("BLS12-381-G2"), "portable64"),
    "jacobian": (small("g2-127-glv4"), "portable64"),
}
LIBRARIES = WHOLE | ALONE | OTHERS


def usually(*names):
    return pytest.mark.parametrize("name", [each if each in names else long(each) for each in LIBRARIES])


def names_in(files, path_pattern, pattern):
    texts = (text for path, text in files.items() if re.fullmatch(path_pattern, path))
    return {name for text in texts for name in re.findall(pattern, text, re.MULTILINE)}


@usually(*WHOLE, "bare", "batch", "parallel", "enlarged", "colliding")
def test_each_wrapper_calls_exactly_the_exports(name):
    files = files_of(*LIBRARIES[name])
    exported = names_in(files, r"include/.*\.h", r"^\w[\w *]*\b(cs_\w+)\(")
    assert "cs_test_fe_mul" in exported
    shared = {each for each in exported if re.match("cs_test_g2_(scalar_|(force_)?path)", each)}  # G1's serve both.
    assert names_in(files, r"python/\w+/(__init__|g2)\.py", r"\b_lib\.(cs_\w+)") == exported - shared
    in_rust = names_in(files, r"rust/lib\.rs", r"\blow::([a-z]\w+)")
    in_rust |= {f"g2_{each}" for each in names_in(files, r"rust/g2/mod\.rs", r"\blow::([a-z]\w+)")}
    assert {f"cs_test_{each}" for each in in_rust} == exported - shared


def test_those_libraries_have_every_component():
    """So a new component fails here until it is in one of them, and then above until it is wrapped."""
    present = {
        each for text, target in WHOLE.values() for own in plan_of(text, target).groups for each in own.components
    }
    # Methods export nothing, and one loop wraps every hash.
    assert {each for each in COMPONENTS if not issubclass(each, MulMethod | Hashing)} - present == set()
    assert set(ALONE) == set(known_words()["features"])


@pytest.mark.parametrize(
    "name",
    [x if x == "field" else pytest.param(x, marks=pytest.mark.slow) if x in WHOLE else long(x) for x in LIBRARIES],
)
@pytest.mark.sampled(2)
def test_python_passes_its_tests(tmp_path, name):
    need_cpu_for(LIBRARIES[name][1])
    build_python(write(tmp_path, files_of(*LIBRARIES[name])))
    output = run(sys.executable, "-Xdev", "python/tests/test_bindings.py", cwd=tmp_path, PYTHONPATH="python")
    assert re.fullmatch(r"\.+\n-+\nRan \d+ tests.*\n\nOK\n", output)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("target")


@pytest.mark.slow
@usually("weierstrass", "edwards", "field")
@pytest.mark.sampled(2)
def test_rust_passes_its_tests_with_no_warning(tmp_path, cache, name):
    need_cpu_for(LIBRARIES[name][1])
    write(tmp_path, files_of(*LIBRARIES[name]))
    output = cargo("test", "--test", "bindings", "--features", "alloc", cwd=tmp_path, cache=cache)
    assert re.search(r"ok\. [1-9]\d* passed; 0 failed", output)
    assert "warning" not in output


@pytest.mark.slow
@usually(*WHOLE, "bare", "batch", "msm", "parallel")
@pytest.mark.sampled(2)
def test_rust_draws_no_warning(tmp_path, name):
    """With clippy if it is installed. No C is compiled."""
    need_program("rustc")
    write(tmp_path, files_of(*LIBRARIES[name]))
    (tmp_path / "clippy.toml").write_text('msrv = "1.63"\n')
    compiler = ["clippy-driver" if has_clippy() else "rustc", "--edition=2021", "--emit=metadata", "-Dwarnings"]
    if tuple(map(int, re.findall(r"\d+", run("rustc", "-V", cwd=tmp_path))[:2])) < (1, 81):
        compiler += ["--cfg", "error_needs_std"]
    for features in ([], ["--cfg", 'feature="alloc"']):
        run(*compiler, *features, "--crate-type=lib", "--crate-name=cs_test", "rust/lib.rs", cwd=tmp_path)
        run(*compiler, *features, "--test", "--extern", "cs_test=libcs_test.rmeta", "rust/tests.rs", cwd=tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("names", [[*WHOLE, "bare", "batch", "msm", "parallel"], long([*LIBRARIES])], ids=len)
def test_python_draws_no_warning(tmp_path, names):
    for tool in ("ruff", "mypy"):
        pytest.importorskip(tool, reason=f"needs the Python package {tool}")
    for number, name in enumerate(names):
        for path, text in files_of(*LIBRARIES[name]).items():
            if path.startswith("python/"):
                place = path.removeprefix("python/").replace("tests/", "").replace("cs_test", f"cs_{number}")
                place = place if "/" in place else f"{place.removesuffix('.py')}_{number}.py"
                write(tmp_path, {place: text.replace("import cs_test", f"import cs_{number}")})
    rules = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["ruff"]["lint"]["select"]
    options = ["--isolated", "--line-length=120", "--target-version=py39", f"--select={','.join(rules)}"]
    run(sys.executable, "-m", "ruff", "check", *options, cwd=tmp_path)
    run(sys.executable, "-m", "mypy", "--strict", "--exclude=build_native", ".", cwd=tmp_path)


BASE64_PROGRAM = """
mod base64;
mod memory { pub use std::hint::black_box as opaque; }
pub enum Error { DamagedPem }
fn require(holds: bool, error: Error) -> Result<(), Error> { if holds { Ok(()) } else { Err(error) } }
fn main() {
    let (mut secret, mut text, mut back) = ([0; 47], Vec::with_capacity(64), [0; 47]);
    std::io::Read::read_exact(&mut std::io::stdin(), &mut secret).unwrap();
    base64::encode(&secret, |c| text.push(c));
    assert!(matches!(base64::decode(text.iter().copied(), &mut back), Ok(47)));
    assert!(secret == back);
    LEAK
}
"""


@pytest.mark.slow
@pytest.mark.parametrize(("level", "leak"), [(3, ""), long(0, ""), (3, "text.sort();")])
def test_base64_in_rust_takes_one_course_for_every_secret(tmp_path, level, leak):
    """The same instructions run, on the same addresses. Sorting the digits is the control."""
    need_program("rustc")
    need_program("valgrind")
    module = files_of(*WHOLE["montgomery"])["rust/base64.rs"]
    write(tmp_path, {"base64.rs": module, "main.rs": BASE64_PROGRAM.replace("LEAK", leak + "std::process::exit(0)")})
    run("rustc", "--edition=2021", f"-Copt-level={level}", "main.rs", cwd=tmp_path)
    traces = set()
    for secret in (bytes(47), b"\xff" * 47, bytes(range(3, 238, 5))):
        command = ["valgrind", "-q", "--tool=lackey", "--basic-counts=no", "--trace-mem=yes", "./main"]
        trace = subprocess.run(command, cwd=tmp_path, input=secret, capture_output=True, check=True).stderr
        # The first half is the loader's, whose reads depend on the kernel's random bytes.
        traces.add(trace[trace.index(b"\n", len(trace) // 2) :])
    assert (len(traces) == 1) == (not leak)
