"""Field routines for primes of any size, through both interpreters, against the reference model."""

from random import Random

import pytest
from flint import fmpz, fmpz_mod_poly_ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from curvesmith.algorithms.power_programs import power_program
from curvesmith.fields.lowering import FieldCode
from curvesmith.fields.montgomery import Montgomery
from curvesmith.fields.power import addition_chain
from curvesmith.fields.pseudo_mersenne import PseudoMersenne, is_pseudo_mersenne
from curvesmith.fields.short_montgomery import ShortMontgomery
from curvesmith.ir import interpreter
from curvesmith.ir.field import Congruent
from curvesmith.ir.formula import read_formulary
from curvesmith.ir.operands import limb_pattern
from curvesmith.targets.registry import TARGETS
from curvesmith.targets.x86.unit import compile_routine
from curvesmith_verify.reference.field import Field
from curvesmith_verify.smt.formulas import prove_formula
from curvesmith_verify.smt.obligations import kernel_obligations
from curvesmith_verify.smt.verdict import Status

INTEGER_TARGETS = [TARGETS["x86_64-adx"], TARGETS["portable64"]]
(FORMULA,) = read_formulary("""
routine mixed(out fe r, fe a, fe b)
    d = a - 3 * b
    s = (a + b)^2
    r = 5 * s * frob(d) - k * a * b - 2 * d + 7
""").formulas.values()


def prime_below(limit):
    return next(n for n in range(limit - 1, 0, -1) if fmpz(n).is_probable_prime())


def irreducible_modulus(p, middle):
    return next((c, middle, 1) for c in range(1, p) if pow(middle**2 - 4 * c, p // 2, p) == p - 1)


def by_claim(step, operands):
    """Takes the largest result that the claim allows, which strains the ranges of later steps most."""
    result = interpreter.least_result(step.claim, operands)
    if isinstance(step.claim, Congruent):
        result += max(0, step.result.max - result) // step.claim.modulus * step.claim.modulus
    return result


def check_field(code, rng, prove):
    representation = code.representation
    field = Field(representation.prime, code.modulus)
    k = field.random(rng)
    routine = code.lower(FORMULA, {"k": k.coefficients})
    prove_formula(routine, code.meaning({"k": k.coefficients}))
    radix = field(representation.radix)
    for _ in range(6):
        raw = [limb_pattern(rng, cell.max, field.p, 64) for cell, _ in routine.loads]
        a, b = field(*raw[: field.degree]) / radix, field(*raw[field.degree :]) / radix
        d = a - field(3) * b
        expected = field(5) * (a + b) ** 2 * d**field.p - k * a * b - field(2) * d + field(7)
        for evaluator in (interpreter.by_words, by_claim):
            assert field(*interpreter.run(routine, raw, evaluator).stored) / radix == expected
    if representation.machine == TARGETS["x86_64-adx"].machine:
        compile_routine(routine)
    if prove:
        verdicts = [each.attempt() for each in kernel_obligations([routine])]
        assert [each for each in verdicts if each.status is not Status.PROVED] == []


@given(
    bits=st.integers(5, 330),
    c_bits=st.integers(0, 63),
    middle=st.sampled_from([None, 0, 1]),
    target=st.sampled_from(INTEGER_TARGETS),
    karatsuba=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_pseudo_mersenne_prime(bits, c_bits, middle, target, karatsuba, seed):
    p = prime_below(2**bits - 2 ** min(c_bits, bits // 2 - 1) + 1)
    modulus = (0, 1) if middle is None else irreducible_modulus(p, middle)
    for representation in PseudoMersenne.variants(target.machine, p) if is_pseudo_mersenne(p) else []:
        check_field(FieldCode(representation, modulus, karatsuba), Random(seed), prove=False)


@pytest.mark.parametrize("bits", [7, 32, 61, 63, 64, 65, 96, 128, 129, 130, 191, 255, 521])
@pytest.mark.sampled(2)
def test_sizes_around_word_boundaries_are_proved(bits):
    p = prime_below(2**bits)
    for target in INTEGER_TARGETS:
        for representation in PseudoMersenne.variants(target.machine, p):
            check_field(FieldCode(representation, (0, 1)), Random(bits), prove=True)


@given(
    limit=st.integers(3, 400).flatmap(lambda bits: st.integers(2**bits, 2 ** (bits + 1))),
    middle=st.sampled_from([None, 0, 1]),
    target=st.sampled_from(INTEGER_TARGETS),
    karatsuba=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_prime_in_montgomery_form(limit, middle, target, karatsuba, seed):
    p = prime_below(limit)
    modulus = (0, 1) if middle is None else irreducible_modulus(p, middle)
    representation = Random(seed).choice(Montgomery.variants(target.machine, p))
    check_field(FieldCode(representation, modulus, karatsuba), Random(seed), prove=False)


@pytest.mark.parametrize(
    ("p", "kind"),
    [
        (prime_below(3**40), "Montgomery"),
        (prime_below(3**161), "Montgomery"),
        (prime_below(3**646), "Montgomery"),
        (2**256 - 2**224 + 2**192 + 2**96 - 1, "Montgomery, with a friendly and sparse modulus"),
        (2**384 - 2**128 - 2**96 + 2**32 - 1, "Montgomery, with a sparse modulus"),
    ],
    ids=lambda value: value.bit_length() if isinstance(value, int) else "",
)
@pytest.mark.sampled(2)
@pytest.mark.slow
def test_montgomery_reductions_are_proved(p, kind):
    for target in INTEGER_TARGETS:
        representation = Montgomery.variants(target.machine, p)[-1]
        assert representation.description == kind
        check_field(FieldCode(representation, (0, 1)), Random(0), prove=True)


@pytest.mark.parametrize("bits", [65, 80, 96])
@pytest.mark.parametrize("target", INTEGER_TARGETS, ids=lambda each: each.name)
@pytest.mark.sampled(2)
def test_a_prime_of_one_and_a_half_words_is_proved(bits, target):
    p = prime_below(2**bits - 3 ** (bits // 2))
    representation = ShortMontgomery.variants(target.machine, p)[bits % 3]
    check_field(FieldCode(representation, irreducible_modulus(p, 0)), Random(bits), prove=True)


@given(bits=st.integers(5, 130), is_binomial=st.booleans(), karatsuba=st.booleans(), seed=st.integers(0, 1000))
@settings(max_examples=8)
def test_any_quartic_tower(bits, is_binomial, karatsuba, seed):
    rng, p = Random(seed), next(n for n in range(2**bits - 3, 0, -4) if fmpz(n).is_probable_prime())
    moduli = ((rng.randrange(p), *(0 if is_binomial else rng.randrange(p) for _ in range(3)), 1) for _ in range(999))
    modulus = next(each for each in moduli if fmpz_mod_poly_ctx(p)(list(each)).is_irreducible())
    representation = rng.choice(Montgomery.variants(TARGETS["portable64"].machine, p))
    check_field(FieldCode(representation, modulus, karatsuba), rng, prove=False)


def test_the_interpreter_refuses_an_input_out_of_range():
    representation, *_ = PseudoMersenne.variants(TARGETS["portable64"].machine, 2**127 - 1)
    routine = FieldCode(representation, (0, 1)).lower(FORMULA, {"k": (1,)})
    with pytest.raises(interpreter.RangeError):
        interpreter.run(routine, [representation.stored_max + 1, 0])


@given(st.one_of(st.integers(2, 300), st.integers(2, 2**400), st.integers(1, 2**20).map(lambda c: 2**255 - c)))
def test_an_addition_chain_reaches_its_exponent(exponent):
    program = power_program(addition_chain(exponent))
    slots = {0: 1}
    for step in program.steps:
        slots[step.result] = slots[step.source] << step.squarings
        slots[step.result] += 0 if step.factor is None else slots[step.factor]
    assert slots[program.steps[-1].result] == exponent
    assert program.squarings + program.products <= 1.5 * exponent.bit_length() + 1
