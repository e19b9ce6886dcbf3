"""The tau-adic method, a core that only doubles, Antipa's verification, and chains without an endomorphism."""

from random import Random

import pytest

from curvesmith.claims.folder import folder_obligations
from curvesmith.comparing.measuring import read_counts
from curvesmith.components.chains import Chains
from curvesmith.components.vartime import VariableTime
from curvesmith.errors import SpecError
from curvesmith.plan.reference import reference_library
from linked_support import attempt, need_linker_for
from native_support import need_language
from support import (
    HOST,
    SMALL_CURVES,
    SMALL_TABLES,
    SharedLibrary,
    assert_harness_passes,
    compile_sources,
    curvesmith,
    long,
    make,
    plan_of,
    spec_text,
    write_library,
)

PLAIN = "endomorphisms: none\n"
KOBLITZ_WITH_A_1 = (
    "insecure: true\nfield: {polynomial: z^11 + z^2 + 1}\ncurve: {model: binary-weierstrass, a: 1, b: 1}\n"
)
EVERY_SCALAR = 1 << 16


def toy(name, settings):
    lines = spec_text(name).partition("\nendomorphisms:")
    return (f"{lines[0]}\ninsecure: true\n" if PLAIN in settings and lines[1] else spec_text(name)) + settings


METHODS = {
    "tau": (toy("toy-koblitz", "vartime_method: tau\n"), "mul_vartime"),
    "tau of width 2": (toy("toy-koblitz", "vartime_method: tau\nvartime_window: 2\n"), "mul_vartime"),
    "tau of width 5": (toy("toy-koblitz", "vartime_method: tau\nvartime_window: 5\n"), "mul_vartime"),
    "tau with a = 1": (KOBLITZ_WITH_A_1 + "vartime_method: tau\n", "mul_vartime"),
    "halving": (toy("toy-binary-gls2", "vartime_method: halving\n"), "mul_vartime"),
    "doubling": (toy("toy-w-glv4", "parallel_method: doubling\n"), "mul_parallel_vartime"),
    # The others have too few columns for a second round.
    "doubling in two rounds": (toy("toy-w-glv2", PLAIN + "parallel_method: doubling\n"), "mul_parallel_vartime"),
    "doubling on Edwards": (toy("toy-ted-glv2", "parallel_method: doubling\n"), "mul_parallel_vartime"),
    "Antipa": (toy("toy-w-glv2", PLAIN + "verify_method: antipa-enlarged\n"), "mul2_"),
    "Antipa on Edwards": (toy("toy-ted-glv2", PLAIN + "verify_method: antipa-enlarged\n"), "mul2_"),
    "a fixed pair": (toy("toy-w-glv2", PLAIN + "chain_start: pair\nfeatures: [eac]\n"), "eac_"),
    "P and 2P": (toy("toy-w-glv2", PLAIN + "chain_start: double\nfeatures: [eac]\n"), "eac_"),
}
USUAL = ("tau with a = 1", "doubling in two rounds", "Antipa")
each_method = pytest.mark.parametrize("method", [x if x in USUAL else long(x) for x in METHODS])


@each_method
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_the_harness_passes_for_every_scalar(tmp_path, method):
    assert assert_harness_passes(write_library(plan_of(METHODS[method][0]), tmp_path)) > EVERY_SCALAR


@each_method
@pytest.mark.slow
@pytest.mark.sampled(3)
def test_its_functions_are_proved(tmp_path, method):
    need_linker_for(HOST)
    text, start = METHODS[method]
    listed, _ = folder_obligations(write_library(plan_of(text, HOST), tmp_path), None, True)
    own = [each for each in listed if each.kind == "function" and each.claim.startswith(start)]
    assert own
    assert {each.claim: attempt(each).detail for each in own} == {each.claim: "" for each in own}


def compiled(method, folder):
    plan = plan_of(METHODS[method][0])
    compile_sources(plan, folder)
    return plan, SharedLibrary(folder, plan), reference_library(plan.curve)


@pytest.mark.parametrize("method", ["Antipa", long("Antipa on Edwards")])
@pytest.mark.slow
def test_antipas_verdict_for_every_scalar_of_the_key(tmp_path, method):
    plan, library, model = compiled(method, tmp_path)
    rng, n, shift = Random(1), model.order, int(plan.curve.order.bit_length() + 23) // 24 * 8

    def times(k):
        return library.decode(library.mul_base(k % n))

    secret = rng.randrange(1, n)
    q, shifted = times(secret), times(secret << shift)
    for b in range(EVERY_SCALAR):
        a, error = rng.randrange(EVERY_SCALAR), rng.choice((0, rng.randrange(1, n)))
        right, expected = times(a + b * secret + error), -bool(error)
        assert library.call("mul2_verify", a.to_bytes(2), q, b.to_bytes(2), right) == expected
        assert library.call("mul2_enlarged_verify", a.to_bytes(2), q, shifted, b.to_bytes(2), right) == expected


@pytest.mark.parametrize(("method", "collide"), [("a fixed pair", False), ("P and 2P", True)])
def test_every_short_chain(tmp_path, method, collide):
    plan, library, model = compiled(method, tmp_path)
    chains, generator = plan[Chains].chains, model.encode(model.generator)
    size, results = -(-chains.bits // 8), set()
    for steps in range(0, 1 << chains.bits, 1 << max(0, chains.bits - 12)):
        chain = (steps << -chains.bits % 8).to_bytes(size)
        expected = library.mul_base(model.chain_scalar(chain, chains.bits, chains.eigenvalue))
        assert library.apply("eac_mul", generator, chain) == expected
        results.add(expected)
    assert chains.bits >= 8
    assert (len(results) < 1 << min(12, chains.bits)) == collide


def counts_of(text, folder):
    result = make(write_library(plan_of(text), folder), "CFLAGS=-O1", "count")
    assert result.returncode == 0, result.stderr
    return read_counts(result.stdout)


@pytest.mark.slow
def test_antipa_leaves_a_half_or_a_third_of_the_doublings(tmp_path):
    text = SMALL_CURVES["folding"].replace("2^89 - 1", "2^127 - 1") + PLAIN + "verify_method: antipa-enlarged\n"
    counts = counts_of(text, tmp_path)
    whole = counts["mul2_vartime"]["DBL"]
    assert counts["mul2_verify"]["DBL"] == pytest.approx(whole / 2, abs=6)
    assert counts["mul2_enlarged_verify"]["DBL"] == pytest.approx(whole / 3, abs=10)


@pytest.mark.slow
def test_the_tau_adic_method_never_falls_back_on_doublings(tmp_path):
    assert counts_of(SMALL_CURVES["binary"], tmp_path)["mul_vartime"]["DBL"] == 0


@pytest.mark.parametrize("name", ["K-233", long("K-283")])
def test_auto_takes_tau_on_a_koblitz_curve(name):
    assert plan_of(f"extends: {name}\nfeatures: []\n{SMALL_TABLES}")[VariableTime].tau


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (toy("toy-binary-gls2", "vartime_method: tau\n"), "needs a Koblitz curve"),
        (toy("toy-koblitz", "vartime_method: tau\ncoordinates: lopez-dahab\n"), "needs `coordinates: lambda`"),
        (toy("toy-koblitz", "vartime_method: tau\nvartime_window: 8\n"), "has a `vartime_window` from"),
        (toy("toy-w-glv2", "verify_method: antipa\n"), "needs `endomorphisms: none`"),
        (toy("toy-w-glv2", "chain_start: pair\nfeatures: [eac]\nchain_bits: 30\n"), "this curve allows"),
        ("extends: P-256\nchain_start: double\nfeatures: [eac]\n", "so they are no keys"),
    ],
    ids=lambda each: each[-30:],
)
def test_a_method_that_cannot_work_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        assert plan_of(text).parts


@pytest.mark.slow
@pytest.mark.parametrize("language", ["rust", long("go")])
def test_the_methods_run_in_other_languages(tmp_path, language):
    need_language(language)
    settings = (
        "features: [eac, parallel]\nparallel_method: doubling\nverify_method: antipa-enlarged\nchain_start: pair\n"
    )
    (tmp_path / "all.yaml").write_text(f"{KOBLITZ_WITH_A_1}vartime_method: tau\n{settings}")
    assert curvesmith("generate", tmp_path / "all.yaml", "--language", language, "-o", tmp_path / "out").returncode == 0
    assert curvesmith("test", tmp_path / "out").stdout.endswith(" passed, 0 failed\n")
