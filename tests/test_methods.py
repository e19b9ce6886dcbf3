"""Every method at every window, on the toy curves, whose harness tries every scalar."""

import re
from itertools import cycle, pairwise, product

import pytest

from curvesmith.components.mul import Multiplication
from curvesmith.errors import SpecError
from curvesmith.methods.vartime import Digits
from support import HOST, TOY_CURVES, assert_harness_passes, long, plan_of, spec_text, write_library

EVERY_SCALAR = 1 << 16
COORDINATES = {
    "toy-w-glv2": ("jacobian", "projective"),
    "toy-w-glv4": ("jacobian", "projective"),
    "toy-ted-glv2": ("extended", "inverted", "jacobian"),
    "toy-ted-glv4": ("extended", "inverted", "projective"),
    "toy-binary-gls2": ("lambda", "lopez-dahab"),
    "toy-koblitz": ("lambda",),
    "toy-fp4-gls4": ("jacobian", "projective"),
    **dict.fromkeys(("toy-g2-gls2", "toy-g2-glv4", "toy-g2-glv8"), ("mumford",)),
}
# One library tries a choice for each of its functions at once.
SAMPLE = [
    ("toy-w-glv2", "method: regular, window: 8, vartime_method: wnaf, vartime_window: 8, base_table: 16"),
    ("toy-w-glv2", "method: sac, window: 3, vartime_method: sliding, vartime_points: 128, base_table: 100"),
    ("toy-w-glv2", "method: ladder, vartime_method: jsf, base_table: 0, wide_table: 64"),
    ("toy-w-glv4", "method: regular, window: 1, vartime_method: jsf, wide_table: 1 MB"),
    ("toy-w-glv4", "method: sac, window: 1, vartime_points: 3, coordinates: projective, features: [eac, parallel]"),
    ("toy-ted-glv2", "method: regular, window: 5, vartime_window: 4, coordinates: inverted, base_table: 200"),
    ("toy-ted-glv4", "method: sac, window: 2, vartime_method: jsf, base_table: 500"),
    ("toy-ted-glv4", "method: regular, window: 3, vartime_window: 3, coordinates: jacobian"),
    ("toy-ted-glv4", "method: sac, window: 3, vartime_method: sliding, vartime_window: 5, endomorphisms: none"),
]


def toy_text(name, choices):
    text = re.sub(r"(?m)^method:.*\n", "", spec_text(name))
    if "endomorphisms" in choices:
        text = text.partition("endomorphisms:")[0].replace("insecure: true\n", "") + "insecure: true\n"
    return text + choices.replace("eac, ", "eac,").replace(", ", "\n") + "\n"


def sweep():
    """Each choice of mul, and each of mul_vartime, in each coordinate system and dimension of each curve."""
    for name, has_maps in product(TOY_CURVES, (True, False)):
        if has_maps and not name[-1].isdigit():
            continue
        dimension = int(name[-1]) if has_maps else 1
        for coordinates in COORDINATES[name][: None if has_maps else 1]:
            secret = [f"method: regular, window: {window}" for window in range(1, 9)]
            secret += [f"method: sac, window: {window}" for window in range(1, 8 // dimension + 1)]
            windowed = ["wnaf", "sliding", *["halving"] * (name == "toy-binary-gls2" and coordinates == "lambda")]
            public = [f"vartime_method: {each}, vartime_window: {width}" for each in windowed for width in range(2, 9)]
            public += ["vartime_points: 7", *["vartime_method: jsf"] * has_maps]
            tables = (f"base_table: {size}" for size in cycle((0, 100, 200, 400, 1000, 4000, "auto")))
            fixed = f"coordinates: {coordinates}" + ", endomorphisms: none" * (not has_maps)
            secret.append("method: ladder")
            for i in range(max(len(secret), len(public))):
                yield long(name, ", ".join([fixed, secret[i % len(secret)], public[i % len(public)], next(tables)]))


@pytest.mark.parametrize(("name", "choices"), [*SAMPLE, *sweep()])
@pytest.mark.sampled(4)
def test_every_scalar(tmp_path, name, choices):
    try:
        plan = plan_of(toy_text(name, choices), HOST)
    except SpecError as refusal:
        # A joint table of a toy group can wrap around. Then the other choices are tried without it.
        assert "too small" in str(refusal)
        assert "method: sac" in choices and (name, choices) not in SAMPLE
        choices = choices.replace("method: sac", "method: regular")
        plan = plan_of(toy_text(name, choices), HOST)
    assert f"method: {plan[Multiplication].chosen.kind.name}" in choices
    assert assert_harness_passes(write_library(plan, tmp_path)) > 5 * EVERY_SCALAR


def full_size_sweep():
    for name, dimension in (("secp256k1", 2), ("ted127-glv4", 4), ("gls254", 2)):
        secret = [f"method: regular, window: {window}" for window in range(1, 9)]
        secret += [f"method: sac, window: {window}" for window in range(1, 8 // dimension + 1)] + ["method: ladder"]
        windowed = ["wnaf", "sliding", *["halving"] * (name == "gls254")]
        public = [f"vartime_method: {each}, vartime_window: {width}" for each in windowed for width in range(2, 9)]
        for pair in zip(cycle(secret), [*public, "vartime_method: jsf"]):
            yield long(name, ", ".join(pair))


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("w256-d8-glv2", "method: regular, window: 8, vartime_points: 128, base_table: 1 KB, wide_table: 256"),
        ("w127-j0-glv4", "optimize: size, vartime_method: jsf"),
        long("g2-85-fp2-glv8", "method: sac, vartime_method: jsf"),
        long("g2-127-glv4", "method: regular, vartime_method: jsf"),
        long("secp256k1", "base_table: 1 MB, wide_table: 1 MB"),
        *full_size_sweep(),
    ],
)
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_at_full_size(tmp_path, name, choices):
    assert_harness_passes(write_library(plan_of(toy_text(name, choices), HOST), tmp_path), flags="-O0")


@pytest.mark.parametrize(("width", "points"), [(2, 1), (3, 3), (4, 5), (5, 11), (8, 85)])
def test_a_sliding_window_holds_every_naf_of_its_width(width, points):
    nafs = (each for each in product((-1, 0, 1), repeat=width) if not any(a and b for a, b in pairwise(each)))
    largest = max(sum(digit << i for i, digit in enumerate(naf)) for naf in nafs if naf[0])
    assert Digits.of_width("sliding", width).entries == (largest + 1) // 2 == points
