"""ecdh_batch in each of its forms. Its answers are checked by every harness."""

import pytest

from curvesmith.components.batch import Batch
from support import HOST, assert_harness_passes, make, need_cpu_for, plan_of, replace_once, spec_text, write_library

J0 = "field: {prime: 2^61 - 1}\ncurve: {model: weierstrass, a: 0, b: 7}\ninsecure: true\nfeatures: [batch]\n"


@pytest.mark.parametrize(
    ("text", "target", "form"),
    [
        (spec_text("secp256k1"), "portable64", "affine steps, window 5"),
        (spec_text("P-256"), "portable64", "affine steps"),
        (spec_text("secp256k1") + "optimize: memory", "portable64", "one inversion"),
        (spec_text("Ed25519"), "portable64", "one inversion"),
        (spec_text("toy-binary-gls2"), "x86_64-vpclmul", "two at a time"),
        (spec_text("toy-binary-gls2"), "x86_64-adx", "one inversion"),
    ],
    ids=range(6),
)
def test_the_form_suits_the_curve(text, target, form):
    assert plan_of(text, target)[Batch].description.startswith(form)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("w->is_refused[i] |= is_identity;", ""),
        ("m->negate[2 * i] ^ m->negate[2 * i + 1]", "m->negate[2 * i + 1]"),
        ("clear_scratch(&lent);", "lent.used /= 2, clear_scratch(&lent);"),
    ],
    ids=["identity", "sign", "wipe"],
)
@pytest.mark.slow
def test_a_planted_fault_is_caught(tmp_path, old, new):
    replace_once(write_library(plan_of(J0), tmp_path) / "src/cs_test_batch.c", old, new)
    assert "ecdh_batch" in make(tmp_path, "CFLAGS=-O0", "test").stdout


def test_affine_steps_with_a_cofactor(tmp_path):
    need_cpu_for(HOST)
    plan = plan_of(J0, HOST)
    assert plan[Batch].affine and plan.curve.cofactor > 1
    assert_harness_passes(write_library(plan, tmp_path))
