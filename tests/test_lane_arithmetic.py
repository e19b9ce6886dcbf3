"""Limbs, carries and biases are derived for any prime, and the prover accepts what comes of them."""

from dataclasses import replace
from random import Random

import pytest

from curvesmith.derive.field import FiniteField, is_irreducible, is_prime
from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import read_formulary
from curvesmith.lanes.across import Across
from curvesmith.lanes.builder import Builder
from curvesmith.lanes.records import Seat
from curvesmith.lanes.shuffles import columns_of, rows_of
from curvesmith.lanes.side_by_side import SideBySide
from curvesmith.plan.field import field_options
from curvesmith.plan.lanes import lane_options
from curvesmith.targets.registry import TARGETS
from curvesmith_verify.vectors.routines import prove_lane_routine
from support import assemble_for_elf

TARGET = TARGETS["x86_64-avx512"]
FORMULAS = read_formulary("""
layout point: X Y Z

routine mixture(out point r, point p, point q, flag swap)
    Y = select(swap, -q.Y, q.X + 1)
    A = 3 * (p.X - p.Z) * (p.X + Y)
    B = k * p.Y^2 - 200 * A
    r.X = A * B - 7 * frob(q.Z) * Y + 5
    r.Y = B^2 - 2 * A + 54321 * (A - p.X)
    r.Z = -p.Z
""").formulas
WITH_A_CONSTANT = """
layout point: X Y Z

routine scaled(out point r, point p)
    A = (p.X + p.Z)^2 - p.X^2 - p.Z^2 + p.X * p.Y - p.Y^2
    B = 3 * b * A - 9 * p.Z^2
    r.X = B * p.Y
    r.Y = 3 * b * (A - p.Y * p.Z)
    r.Z = B + B + B
"""


def next_prime(start, step):
    while not is_prime(start):
        start += step
    return start


def prime_of(seed):
    """Near a power of two, friendly to Montgomery's method, or of no shape. Sizes at the ends of limbs are likely."""
    rng = Random(seed)
    bits = rng.choice(
        (rng.randrange(56, 530), 52 * rng.randrange(2, 9) + rng.randrange(-3, 3), 64 * rng.randrange(1, 7))
    )
    match seed % 4:
        case 0:
            return next_prime((1 << bits) - 1, -2)
        case 1:
            return next_prime((1 << bits) - (rng.getrandbits(rng.randrange(8, bits // 2)) | 1), -2)
        case 2:
            return next_prime((rng.getrandbits(bits - 40) | 1 << bits - 41) * 2**64 - 1, 2**64)
    return next_prime(rng.getrandbits(bits) | 1 << bits - 1 | 1, 2)


def modulus_of(prime, degree):
    options = ((c, t, *[0] * (degree - 2), 1) for c in range(1, 99) for t in (0, 1))
    return (0, 1) if degree == 1 else next(each for each in options if is_irreducible(each, prime))


@pytest.mark.slow
@pytest.mark.sampled(80)
@pytest.mark.parametrize("seed", range(160))
def test_any_prime_gets_routines_that_are_proved(seed):
    seed += seed // 40  # so that the sample has each shape of prime
    rng, prime = Random(seed), prime_of(seed)
    field = FiniteField(prime, modulus_of(prime, rng.choice((1, 1, 2, 3)) if prime >> 200 == 0 else 1))
    code = rng.choice([each for each in field_options(field, TARGET) if not each.representation.spacing])
    constants, routines = {"k": field.coefficients(field.random(rng))}, []
    for kind, lanes in ((Across, rng.choice((4, 8))), (SideBySide, 8)):
        # With k times a member in a spare lane, where that can be.
        multiples = [("point", Seat("Y", constants["k"][0]))] * (field.degree == 1 and rng.random() < 0.5)
        lowering = rng.choice([*lane_options(kind, code, TARGET, lanes, multiples=(*multiples,))]).lowering
        lowering = lowering.compact(rng.random() < 0.5) if rng.random() < 0.5 else lowering
        for name, in_words in (("in_limbs", ()), ("in_words", ("r", "q"))):
            routines.append(lowering.lower(replace(FORMULAS["mixture"], name=name), constants, in_words))
    data = assemble_for_elf(TARGET.vectors.print("x", routines).text)
    for each in routines:
        prove_lane_routine(data, f"x_internal_{each.name}", each, FieldMeaning(prime, field.modulus, 1, {}))


@pytest.mark.slow
@pytest.mark.parametrize("b", [200, 700, 1720, 5000, 1 << 22])
@pytest.mark.parametrize("prime", [2**98 - 51, 0xB5AD4ECEDA1CE2DB37])
def test_a_constant_of_any_size_is_mixed_in_without_overflow(prime, b):
    field = FiniteField(prime, (0, 1))
    formula = read_formulary(WITH_A_CONSTANT).formulas["scaled"]
    for lanes in lane_options(Across, next(iter(field_options(field, TARGET))), TARGET, 8):
        routine = lanes.lowering.lower(formula, {"b": (b,)})
        data = assemble_for_elf(TARGET.vectors.print("x", [routine]).text)
        prove_lane_routine(data, f"x_internal_{routine.name}", routine, FieldMeaning(prime, field.modulus, 1, {}))


@pytest.mark.parametrize(("lanes", "size", "length"), [(8, 1, 1), (8, 1, 5), (8, 1, 12), (4, 1, 3), (8, 2, 3)])
def test_riffles_transpose_records_of_any_length(lanes, size, length):
    b = Builder(lanes)
    rows = [b.constant(range(start, start + lanes)) for start in range(0, lanes * length, lanes)]
    columns = columns_of(b, rows, size)
    expected = [[(i // size * length + j) * size + i % size for i in range(lanes)] for j in range(length)]
    assert [[low for low, _ in each.intervals] for each in columns] == expected
    assert rows_of(b, columns, size) == rows
