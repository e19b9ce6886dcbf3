"""Seeded curves of each family, at small and odd sizes: the compiled library against the reference model."""

from itertools import product
from random import Random

import pytest

from curvesmith.claims.plan import plan_obligations
from curvesmith.components.points import Points
from curvesmith.plan.reference import reference_library
from curvesmith_verify.smt.verdict import Status
from fresh_curves import fresh_spec
from support import HOST, SharedLibrary, assert_harness_passes, need_cpu_for, outcome, plan_of, write_library

# Bits of p, degree, discriminant, model, coordinates, and the dimension that must be found.
FAMILIES = [
    (33, 1, -3, "weierstrass", "projective", 2),
    (65, 1, -3, "twisted-edwards", "auto", 2),
    (64, 1, -4, "montgomery", "inverted", 2),
    (97, 1, -4, "weierstrass", "jacobian", 2),
    (47, 1, -7, "twisted-edwards", "projective", 2),
    (129, 1, -8, "weierstrass", "auto", 2),
    (71, 1, -11, "weierstrass", "projective", 2),
    (53, 1, -12, "montgomery", "jacobian", 2),
    (83, 1, -43, "weierstrass", "auto", 1),
    (31, 2, -3, "weierstrass", "auto", 4),
    (41, 2, -4, "weierstrass", "auto", 4),
    (65, 2, -7, "montgomery", "auto", 4),
    (29, 2, -8, "twisted-edwards", "inverted", 4),
    (37, 2, -11, "weierstrass", "auto", 4),
    (43, 2, -67, "weierstrass", "projective", 2),
]


@pytest.mark.parametrize("family", FAMILIES, ids=str)
@pytest.mark.sampled(6)
@pytest.mark.slow
def test_a_fresh_curve(tmp_path, family):
    bits, degree, discriminant, model, coordinates, dimension = family
    rng = Random(str(family))
    target = ("x86_64-adx", "portable64")[FAMILIES.index(family) % 2]
    need_cpu_for(target)

    def is_typical(curve):
        """Over F_p^2, a curve that comes from F_p has no use for Frobenius, and a subgroup that is small."""
        return curve.order > curve.cofactor**3

    text = fresh_spec(rng, bits, degree, discriminant, model, is_typical)
    plan = plan_of(f"{text}coordinates: {coordinates}\n", target)
    assert plan.curve.splitting.dimension == dimension
    assert_harness_passes(write_library(plan, tmp_path), "all", flags="-O0")
    library, reference = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    for _ in range(10):
        k, peer = rng.randrange(1, reference.order), reference.encode(reference.curve.random_point(rng))
        assert library.ecdh(k, peer) == reference.ecdh(k, peer)
    assert all(each.attempt().status is Status.PROVED for each in plan_obligations(plan))


@pytest.mark.parametrize(
    ("discriminant", "model", "coordinates", "cofactor", "test"),
    [
        (-4, "weierstrass", "jacobian", 2, "residues"),
        (-7, "montgomery", "extended", 4, "residues"),
        (-3, "weierstrass", "jacobian", 3, "relation"),
        (-3, "weierstrass", "projective", 12, "relation"),
        (-8, "twisted-edwards", "extended", 12, "relation"),
        (-7, "twisted-edwards", "inverted", 8, "clearing"),
        (-7, "weierstrass", "inverted", 16, "clearing"),
    ],
)
@pytest.mark.sampled(4)
def test_every_point_of_a_tiny_curve(tmp_path, discriminant, model, coordinates, cofactor, test):
    """Only points of the subgroup decode, and ecdh clears the cofactor of all the others."""
    text = fresh_spec(Random(cofactor), 10, 1, discriminant, model, lambda curve: curve.cofactor == cofactor)
    plan = plan_of(f"{text}coordinates: {coordinates}\n", HOST)
    assert test in plan[Points].membership.description
    assert_harness_passes(write_library(plan, tmp_path), "all")
    library, reference = SharedLibrary(tmp_path, plan), reference_library(plan.curve)
    field = reference.curve.field
    lifts = filter(None, (reference.curve.lift(field(x)) for x in range(field.p)))
    accepted = set()
    for (x, y), sign in product(lifts, (1, -1)):
        data = reference.encode((x, y * field(sign)))
        assert library.decodes(data) == (outcome(reference.decode, data) is not ValueError)
        assert (library.ecdh(5, data) or ValueError) == outcome(reference.ecdh, 5, data)
        accepted |= {data} if library.decodes(data) else set()
    assert len(accepted) == reference.order - 1
