"""Elliptic curves over F_p^4, and splits in up to eight dimensions."""

from random import Random

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.derive.field import is_prime
from curvesmith.derive.splitting import Image, Splitting
from curvesmith.errors import SpecError
from curvesmith.methods.decomposition import decompose
from curvesmith.methods.regular import Regular
from curvesmith.methods.sac import SignAligned
from curvesmith.targets.registry import TARGETS
from curvesmith_verify.smt.obligations import scalar_obligations
from curvesmith_verify.smt.verdict import Status
from support import HOST, assert_harness_passes, curve_of, long, plan_of, spec_text, write_library


def spec(prime, modulus, curve):
    return f"insecure: true\nfeatures: []\nfield: {{prime: {prime}, extension: {modulus}}}\ncurve: {{{curve}}}\n"


@pytest.mark.parametrize(
    ("text", "dimension"),
    [
        (spec(1039, "w^4 + w^3 + 5*w + 704", "model: weierstrass, a: 0, b: 3 + w"), 8),
        long(spec(1021, "w^4 - 2*w^2 + 7", "model: weierstrass, a: w, b: 0"), 8),
        long(spec(1021, "w^4 - 2", "model: twisted-edwards, a: w, d: 5*w"), 4),
        long(spec("2^31 - 99", "w^4 - 2", "model: weierstrass, a: -35*w^2, b: 98*w^3"), 8),
    ],
    ids=range(4),
)
@pytest.mark.long
def test_a_fresh_curve(tmp_path, text, dimension):
    plan = plan_of(text, HOST)
    assert plan.curve.splitting.dimension == dimension
    assert_harness_passes(write_library(plan, tmp_path), flags="-O0")
    assert [x for each in plan_obligations(plan) if (x := each.attempt()).status is not Status.PROVED] == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (spec(29, "w^7 - 2", "model: weierstrass, a: 0, b: w"), "limit of 6"),
        (spec(11, "w^4 - 2", "model: weierstrass, a: 0, b: w"), "reducible"),
        (spec_text("toy-fp4-gls4") + "endomorphisms: [{x: frob(frob(x)), y: frob(frob(y))}]", "once"),
    ],
    ids=range(3),
)
def test_a_bad_spec_is_refused(text, problem):
    with pytest.raises(SpecError, match=problem):
        curve_of(text)


@pytest.mark.parametrize("dimension", range(3, 9))
@pytest.mark.parametrize("kind", [Regular, SignAligned])
@pytest.mark.sampled(5)
def test_a_split_in_any_dimension_keeps_its_proved_bound(kind, dimension):
    rng, machine = Random(dimension), TARGETS["portable64"].machine
    order = next(n for n in range(2**160, 0, -1) if is_prime(n))
    eigenvalues = (1, *(rng.randrange(order) for _ in range(dimension - 1)))
    parts = decompose(order, eigenvalues, kind.odd_subscalars(dimension), machine.word_bits)
    assert max(parts.bounds).bit_length() <= 160 / dimension + 4
    for k in parts.extreme_scalars():
        assert parts.scalar_of(parts.split(k)) == k
        assert all(abs(s) <= bound for s, bound in zip(parts.split(k), parts.bounds, strict=True))
    method = kind(machine, Splitting({}, tuple(Image("", each) for each in eigenvalues), ()), parts, 1)
    assert all(each.attempt().status is Status.PROVED for each in scalar_obligations(method.split().contract))
