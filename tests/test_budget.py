"""`flash`, `stack` and `exports`: the planner keeps to them, and `build` measures the result."""

import re
from itertools import pairwise

import pytest

from curvesmith import pipeline, toolchain
from curvesmith.budget import estimate
from curvesmith.budget.estimate import Estimate, all_weights
from curvesmith.budget.inventory import Inventory
from curvesmith.budget.search import Needs, Search
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import Library
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.emit.sources import source_files
from curvesmith.errors import CheckError, SpecError
from curvesmith.spec.document import read_spec
from curvesmith.weighing import linked_flash, weigh
from firmware import LADDER, SIGNING, VERIFYING, Build, footprint, instructions
from support import SMALL_CURVES, curvesmith, long, need_tools_for, plan_of, spec_text

SMALL = SMALL_CURVES["Montgomery"] + "\n"
FIELD = "field: {prime: 2^130 - 5}\nexports: [fe_mul, fe_invert]\n"
SIGNER = ("features=[ecdsa]", "exports=[ecdsa_sign, point_decode, ecdsa_verify]")


def least(text, key, target="cortex-m4"):
    with pytest.raises(SpecError, match=rf"{key}: no plan fits \d+ bytes") as refusal:
        plan_of(f"{text}{key}: 10", target)
    return int(re.search(r"the least that would is (\d+)", str(refusal.value))[1])


@pytest.mark.parametrize("key", ["flash", "stack"])
def test_a_refusal_gives_the_least_that_is_accepted(key):
    size = least(FIELD, key)
    assert getattr(Estimate.of(plan_of(f"{FIELD}{key}: {size}", "cortex-m4"), ["fe_mul", "fe_invert"]), key) <= size
    with pytest.raises(SpecError, match=f"is {size}$"):
        plan_of(f"{FIELD}{key}: {size - 1}", "cortex-m4")


def test_if_both_are_too_small_the_refusal_gives_both():
    with pytest.raises(SpecError) as refusal:
        plan_of(f"{FIELD}flash: 1\nstack: 1", "cortex-m0")
    flash, stack = re.search(r"is (\d+), with `stack: (\d+)`", str(refusal.value)).groups()
    assert plan_of(f"{FIELD}flash: {flash}\nstack: {stack}", "cortex-m0")


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        ("exports: [mul, ecdsa_sign]", "cortex-m4", r"exports.*no function `ecdsa_sign`"),
        ("exports: [cs_test_mul_base]", "portable64", "did you mean `mul_base`"),
        ("exports: []\nflash: 8 KB", "cortex-m4", "at least one function"),
        ("exports: ['mul; rm']", "cortex-m4", "exports"),
        ("flash: plenty", "cortex-m4", "flash: expected none or a size"),
        ("flash: 7.680", "cortex-m4", "whole number of bytes"),
        ("stack: 2 KB", "x86_64-adx", "stack: .* only in C, for .*`--set stack=none`"),
    ],
    ids=range(7),
)
def test_refusals(text, target, message):
    with pytest.raises(SpecError, match=message):
        plan_of(SMALL + text, target)


def test_an_ample_budget_changes_no_code():
    plain, ample = (source_files(plan_of(SMALL + each, "riscv32")) for each in ("", "flash: 16 MB\nstack: 64 KiB"))
    assert plain == ample


def test_the_resolved_spec_gives_the_same_library():
    plan = plan_of(f"{FIELD}flash: {least(FIELD, 'flash') + 100} bytes", "cortex-m4")
    assert source_files(plan_of(plan.request.resolved_spec, "cortex-m4")) == source_files(plan)


@pytest.mark.long
def test_a_larger_budget_is_never_expected_to_be_slower_and_keeps_to_the_spec():
    names, fastest = ["mul", "mul_base", "mul2_vartime"], plan_of(SMALL + "vartime_window: 3", "cortex-m4")
    search, most = Search(fastest, names), Estimate.of(fastest, names)
    smallest = search.least(lambda needs: needs.flash, Needs(most.flash, most.stack))
    plans = [search.best(Needs(smallest + (most.flash - smallest) * i / 5, most.stack)) for i in range(6)]
    work = [sum(Estimate.of(each, names).work) for each in plans]
    assert work == sorted(work, reverse=True) and work[0] > 2 * work[-1]
    assert all(x[DoubleProducts].listed[1].width == 3 and x[FixedBase].size <= 512 for x in plans)


@pytest.mark.slow
@pytest.mark.parametrize("names", [["mul_vartime"], ["key_prepare_vartime", "mul", "mul2_vartime"]])
@pytest.mark.sampled(2)
def test_what_the_plan_for_size_needs_is_enough(names):
    text = f"extends: P-256\nfeatures: []\noptimize: size\nexports: {names}\n"
    assert plan_of(f"{text}stack: {Estimate.of(plan_of(text, 'cortex-m4'), names).stack}", "cortex-m4")


@pytest.mark.parametrize("size", ["7680", "7.5 KB", "7.5k", "0x1E00", "7680 bytes"])
def test_sizes_as_people_write_them(size):
    spec = read_spec(f"{SMALL}flash: {size}\nexports: [mul-base, 'ecdh()']", "test.yaml").spec
    assert (spec.flash, spec.exports) == (7680, ["mul_base", "ecdh"])


def underestimated(name, target, settings):
    need_tools_for(target)
    plan = pipeline.plan_spec(name, target, None, settings)
    module = Library.declared(plan).module
    with toolchain.workshop(pipeline.render_library(plan), plan.target) as shop:
        sizes = linked_flash(shop, plan.prefix, [[each.name] for each in module.exports])
    inventory, weights = Inventory(plan, module), estimate.all_weights()[target]
    estimates = [estimate.flash_of(inventory.of([each]), weights) for each in module.exports]
    return [(x.name, y, z) for x, y, z in zip(module.exports, estimates, sizes, strict=True) if y < z]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target", "settings"),
    [
        ("numsp256d1", "cortex-m4", ["optimize=size", "features=[ecdsa]"]),
        *(
            long(name, x, [f"optimize={y}"])
            for x in all_weights()
            for name in ("Pallas", "gls1271")
            for y in ("size", "speed")
        ),
    ],
)
def test_no_function_of_a_curve_outside_the_samples_is_underestimated(name, target, settings):
    """If this fails after a change to the procedures, run `make flash-weights`."""
    assert underestimated(name, target, settings) == []


@pytest.mark.slow
def test_build_refuses_a_library_that_passes_its_budget(monkeypatch):
    need_tools_for("cortex-m4")
    plan = plan_of(f"{FIELD}flash: {least(FIELD, 'flash')}\nstack: 1 KB", "cortex-m4")
    with toolchain.workshop(pipeline.render_library(plan), plan.target) as shop:
        assert re.search(r"fe_invert +\d+ +\d+\ntogether", dict(weigh(plan, shop))["Bytes"])
        monkeypatch.setenv("CFLAGS", "-O0")
        with pytest.raises(CheckError, match=r"take \d+ bytes of flash, and the spec allows"):
            weigh(plan, shop)


@pytest.mark.slow
def test_build_prints_flash_and_stack(tmp_path):
    need_tools_for("riscv32")
    (tmp_path / "f.yaml").write_text(f"{FIELD}flash: 4 KB")
    result = curvesmith("build", tmp_path / "f.yaml", "-t", "riscv32", "-o", tmp_path / "out")
    assert result.returncode == 0, result.stderr
    assert re.search(r"fe_mul +\d+ +\d+", result.stdout) and re.search(r"\d+ of 4096 bytes of flash", result.stdout)


@pytest.mark.slow
def test_signatures_fit_a_small_budget_and_verifying_links_no_signer():
    need_tools_for("cortex-m4")
    build = Build("P-256", "cortex-m4", (*SIGNER, "flash=6500", "stack=1300"))
    flash, stack = footprint(build, SIGNING + VERIFYING)
    assert flash <= 6500 and stack <= 1300
    plan = pipeline.plan_spec("P-256", "cortex-m4", None, [SIGNER[0], "optimize=size"])
    with toolchain.workshop(pipeline.render_library(plan), plan.target) as shop:
        signer, verifier = (shop.link(plan.prefix, [f"{plan.prefix}_ecdsa_{each}"]) for each in ("sign", "verify"))
    assert all(each in signer and each not in verifier for each in (b"sha256_add", b"point_mul", b"ecdsa_signature"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "limits"),
    [
        (("base_table=1024", "wide_table=1024"), (14_000, 2200, 380_000, 800_000)),
        long(("optimize=size",), (6500, 1300, 4e6, 4e6)),
    ],
)
def test_signatures_keep_to_their_flash_stack_and_instructions(settings, limits):
    need_tools_for("cortex-m4")
    build = Build("P-256", "cortex-m4", (SIGNER[0], *settings))
    signing, *verifying = instructions(build, SIGNING + VERIFYING)
    figures = *footprint(build, SIGNING + VERIFYING), signing, sum(verifying)
    assert [each for each, limit in zip(figures, limits, strict=True) if each > limit] == []


@pytest.mark.long
def test_ten_budgets_fit_and_a_larger_one_is_never_slower():
    need_tools_for("cortex-m4")
    totals = []
    for flash, stack in ((6500 + 7500 * i // 9, 1300 + 100 * i) for i in range(10)):
        build = Build("P-256", "cortex-m4", (*SIGNER, f"flash={flash}", f"stack={stack}"))
        assert Needs(*footprint(build, SIGNING + VERIFYING)).fit(Needs(flash, stack))
        totals.append(sum(instructions(build, SIGNING + VERIFYING)))
    assert all(a >= b for a, b in pairwise(totals))


@pytest.mark.long
def test_x25519_keeps_to_its_instructions_within_3000_bytes():
    need_tools_for("cortex-m4")
    build = Build("Curve25519", "cortex-m4", ("exports=[xdh]", "flash=3000"))
    assert footprint(build, LADDER)[0] <= 3000 and instructions(build, LADDER)[0] <= 500_000


def test_a_feature_that_the_avr_cannot_hold_is_left_out_or_refused(monkeypatch):
    monkeypatch.setattr(f"{estimate.__package__}.chip._HARNESS_RAM_BYTES", 8192)
    plan = plan_of(spec_text("toy-w-glv2"), "avr")
    assert any("`ecdsa` does not fit" in each for each in plan.request.left_out)
    assert not any(each.feature for each in plan.components)
    with pytest.raises(SpecError, match=r"features.*`ecdsa` does not fit: ecdsa_sign needs up to \d+ bytes of RAM"):
        plan_of(spec_text("toy-w-glv2") + "features: [ecdsa]", "avr")
