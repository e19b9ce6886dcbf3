"""Planted faults for each checker of the vector code."""

import re
from dataclasses import replace
from functools import cache

import pytest

from curvesmith.emit.program import Program
from curvesmith.facts.group import group_facts
from curvesmith.ir.formula import statement
from curvesmith_verify.algebra.laws import law_obligations
from curvesmith_verify.smt.verdict import NotProvedError, Status
from curvesmith_verify.vectors.carryless import prove_carryless_routine
from curvesmith_verify.vectors.routines import prove_lane_routine
from curvesmith_verify.vectors.scans import prove_lane_scan
from curvesmith_verify.vectors.types import prove_copy, prove_storages
from support import GENERAL_CURVE, SMALL_CURVES, assemble_for_elf, need_cpu_for, plan_of

pytestmark = pytest.mark.xdist_group("lane proofs")

SPECS = {"prime": GENERAL_CURVE, "binary": SMALL_CURVES["binary"], "multiples": "extends: P-256\nfeatures: []\n"}
DOUBLING, ADDITION, SCAN = "packed_point_double_finite", "packed_point_add_entry", "packed_entry_lookup"


@cache
def library(kind="prime"):
    need_cpu_for("x86_64-dispatch")  # for the assembler
    text, lanes = (SPECS[kind], 8) if kind == "multiples" else (SPECS[kind].replace("[]", "[batch]"), 4)
    plan = plan_of(text, "x86_64-avx512", packed={"lanes": lanes}, side_by_side={"lanes": 8})
    file = Program.of(plan).lanes
    return plan, file.code.text, {each.name: each for each in file.lane_routines}


def prove(name, old="", new="", kind="prime", **changes):
    """With the first match in that routine replaced."""
    plan, text, routines = library(kind)
    start, routine = text.index(f"FUNCTION cs_test_internal_{name}\n"), replace(routines[name], **changes)
    end = text.index("\nRETURN", start)
    body, count = re.subn(old, new, text[start:end], count=1)
    assert count
    arguments = assemble_for_elf(text[:start] + body + text[end:]), f"cs_test_internal_{name}", routine
    if routine.scalar:
        prove_carryless_routine(*arguments)
    elif routine.formula:
        prove_lane_routine(*arguments, plan.meaning)
    else:
        prove_lane_scan(*arguments)


@pytest.mark.parametrize("name", [DOUBLING, ADDITION, SCAN, "fe_mul_x8"])
def test_the_routines_as_they_are(name):
    prove(name)


VECTOR = r"[yz]mm\d+"
FAULTS = {
    "a high half is dropped": (DOUBLING, r"vpmadd52huq.*", "nop", "wrong in call 0"),
    "a carry is dropped": (DOUBLING, rf"vpsrlq +({VECTOR}), .*", r"vpxord \1, \1, \1", "wrong in call 0"),
    "a store is dropped": (DOUBLING, r"vmovdqu64 +\[rdi.*", "nop", "leaves word"),
    "an input is written": (DOUBLING, r"(vmovdqu64 +\[)rdi", r"\1rsi", "no right to"),
    "a read after a store": (DOUBLING, r"vmovdqu64 +\[rdi\].*", r"\g<0>\nvmovdqu64 ymm0, [rsi]", "after a store"),
    "a read past the end": (DOUBLING, r"\[rsi\]", "[rsi + 4096]", "accesses word 512"),
    "a branch": (DOUBLING, r"vpmadd52luq", "jz 1f\n1: vpmadd52luq", "not modelled"),
    "a register of the caller": (DOUBLING, r"vpmadd52luq", "neg ebx\nvpmadd52luq", "not modelled"),
    "a load under a secret mask": (
        ADDITION,
        r"kmovb +(k\d), e.*",
        r"\g<0>\nvmovdqu64 ymm31{\1}{z}, [rsi]",
        "which words it accesses depends on data",
    ),
    "a secret permutation": (DOUBLING, rf"vmovdqu64 +({VECTOR}), \[rsi\]", r"\g<0>\nvpermq ymm31, \1, \1", "on data"),
    "the sign is the wrong way round": (ADDITION, r"neg +e\w+", "nop", "wrong in call 0"),
    "a 16-bit return": (DOUBLING, r"vzeroupper", ".byte 0x66, 0xc3", "not modelled"),
    "a huge frame": (DOUBLING, r"vzeroupper", "sub rsp, 0x40000000\nadd rsp, 0x40000000", "too large"),
    "an index": (DOUBLING, r"\[rsi\]", "[rsi + rcx]", "not within an argument"),
    "an entry is taken twice": (SCAN, r"\[rsi \+ \d+\]", "[rsi]", "does not give entry"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_code_is_refused(fault):
    *change, message = FAULTS[fault]
    with pytest.raises(NotProvedError, match=message):
        prove(*change)


def with_maxima(name, change, only=""):
    parameters = library()[2][name].parameters
    return tuple(
        replace(x, storage=replace(x.storage, maxima=tuple(map(change, x.storage.maxima))))
        if x.storage and only in ("", x.name)
        else x
        for x in parameters
    )


def test_a_factor_must_stay_below_2_to_the_52(monkeypatch):
    monkeypatch.setattr("curvesmith_verify.vectors.routines._TRIALS", 0)
    with pytest.raises(NotProvedError, match="a factor of an IFMA product must be"):
        prove(DOUBLING, parameters=with_maxima(DOUBLING, lambda _: 1 << 52))


def test_a_result_must_keep_its_range():
    with pytest.raises(NotProvedError, match="too large") as failure:
        prove(DOUBLING, parameters=with_maxima(DOUBLING, lambda most: most >> 12, "r"))
    assert failure.value.status is Status.REFUTED


@pytest.mark.slow
@pytest.mark.parametrize("name", ["r", "p"])
def test_a_kept_multiple_must_be_the_stated_one(name):
    doubling = library("multiples")[2]["packed_point_double"]

    def changed(storage):
        assert [each.member for each in storage.places if each.factor != 1] == ["Z"]
        return replace(storage, places=tuple(x._replace(factor=2 * x.factor - 1) for x in storage.places))

    prove(doubling.name, kind="multiples")
    parameters = tuple(replace(x, storage=changed(x.storage)) if x.name == name else x for x in doubling.parameters)
    with pytest.raises(NotProvedError, match="is wrong"):
        prove(doubling.name, kind="multiples", parameters=parameters)


def test_a_fault_in_a_binary_routine_is_refused():
    prove("fe_mul_x4", kind="binary")
    with pytest.raises(NotProvedError, match="other words than the proved IR"):
        prove("fe_mul_x4", r"vpxorq", "vporq", kind="binary")


def test_routines_must_agree_about_their_types():
    plan, _, routines = library()
    scalar, radix = plan.field_routines, plan.field.code.representation.radix
    prove_storages([*routines.values()], scalar, radix)
    for name, message in ((DOUBLING, "differ about a type"), (SCAN, "another type")):
        changed = routines | {name: replace(routines[name], parameters=with_maxima(name, lambda most: most + 1))}
        with pytest.raises(NotProvedError, match=message):
            prove_storages([*changed.values()], scalar, radix)
    with pytest.raises(NotProvedError, match="not kept as the scalar routines keep it"):
        prove_storages([*routines.values()], scalar, radix << 64)


@pytest.mark.parametrize("name", ["fe_load_x8", "fe_store_x8"])
def test_only_a_packed_record_may_hold_a_multiple(name):
    plan, _, routines = library()
    result, source = routines[name].parameters
    negated = replace(result.storage, places=tuple(x._replace(factor=-1) for x in result.storage.places))
    changed = replace(routines[name], parameters=(replace(result, storage=negated), source))
    with pytest.raises(NotProvedError, match="has a multiple for a member"):
        prove_storages([changed], plan.field_routines, plan.field.code.representation.radix)


def with_line(formula, index, old, new):
    lines = [*formula.statements]
    assert old in lines[index].text
    lines[index] = statement(lines[index].text.replace(old, new))
    return replace(formula, statements=tuple(lines))


def test_a_copy_must_be_one():
    formula = library()[2]["fe_load_x8"].formula
    prove_copy(formula)
    with pytest.raises(NotProvedError, match="another formula"):
        prove_copy(with_line(formula, 0, "= ", "= 2 * "))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("point_double_finite", "S * SS", "SS"), ("point_from_jacobian", "ZZ", "p.Z"), ("point_to_jacobian", "p.Z", "ZZ")],
)
def test_a_wrong_formula_for_the_lanes_is_refused(name, old, new):
    plan = library()[0]
    view, facts = plan.packed, group_facts(plan)
    field = replace(facts.field, constants=view.group.constants)
    facts = replace(facts, field=field, coordinates=view.model.name, formulas=view.group.formulas)
    wrong = with_line(facts.formulas[name], -1, old, new)
    for formula, passes in ((facts.formulas[name], True), (wrong, False)):
        [claim] = law_obligations(replace(facts, formulas=facts.formulas | {name: formula}), [name])
        assert claim.attempt().passes == passes
