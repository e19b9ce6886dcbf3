"""Faults that are planted in the procedures with loops are not proved."""

from dataclasses import replace
from functools import cache

import pytest

from curvesmith.claims.functions import linked_library
from curvesmith.claims.procedures import hints_of, program_of
from curvesmith.emit.program import Program
from curvesmith_verify.procedures import catalogue
from curvesmith_verify.procedures.proof import Procedures, prove_contract, prove_export
from curvesmith_verify.procedures.running import Use
from curvesmith_verify.procedures.summaries import LINKED
from curvesmith_verify.procedures.syntax import parts
from curvesmith_verify.procedures.theory import Theory
from curvesmith_verify.smt.verdict import NotProvedError
from support import long, plan_of, spec_text

slow = pytest.mark.slow
SPECS = {
    "jacobian": ("secp256k1", ""),
    "sliding": ("secp256k1", "vartime_method: sliding"),
    "joint": ("w127-j0-glv4", "vartime_method: jsf"),
    "halving": ("gls254", "vartime_method: halving"),
    "edwards": ("Curve25519", ""),
}
SHAPE = tuple(zip(("b.shape.windows", "b.shape.width", "b.shape.wider_windows"), (19, 6, 15), strict=True))
FIXED = {
    "recode_wnaf": (("width", 5),),
    "interleave": (("lowest", 0),),
    "image_tables": (("entries", 8), ("dimension", 2)),
    "multiply_denominators": (("sifts", 1),),
    "add_weighted": (("doublings", 3),),
    "spread_all": (("middle", 3), ("reach", 1)),
    **dict.fromkeys(("list_additions", "add_block", "sum_rows_and_columns"), SHAPE),
}


@cache
def procedures(kind):
    name, settings = SPECS[kind]
    plan = plan_of(f"{spec_text(name)}\n{settings}\nbase_table: 2048\nwide_table: 1024\n", "x86_64-adx")
    module = Program.of(plan).library.module
    exports = [each for each in module.exports if each.name in catalogue.EXPORTS]
    return Procedures(program_of(module, exports, LINKED), linked_library(plan, [*LINKED]), hints_of(plan))


def key_of(program, name):
    return next(key for key, each in program.functions.items() if each.name == name)


def prove(given, contract):
    t = Theory(given.program, given.library, given.hints)
    prove_contract(t, Use(key_of(given.program, contract), FIXED.get(contract, ())))


def is_like(tree, start):
    return tree[: len(start)] == start


def edited(given, name, old, new, occurrence=0):
    """In one tuple of the function that starts with `old`, that start becomes `new`. With None, it is dropped."""
    key = key_of(given.program, name)
    function, old = given.program.functions[key], tuple(old)
    if old[0] == "call":
        old, new = (x and ("call", key_of(given.program, x[1])) for x in (old, new))
    target, seen = [each for each in parts(function.body) if is_like(each, old)][occurrence], []

    def changed(tree):
        if tree is target and not seen:
            seen.append(tree)
            return (*new, *tree[len(old) :]) if new else ("number", 0)
        return tuple(map(changed, tree)) if isinstance(tree, tuple) else tree

    functions = {**given.program.functions, key: replace(function, body=changed(function.body))}
    return replace(given, program=replace(given.program, functions=functions))


def fault(contract, name, old, new, occurrence=0, kind="jacobian", marks=slow):
    return pytest.param(
        kind, contract, (name or contract, old, new, occurrence), id=f"{name or contract} {old}", marks=marks
    )


def operator(contract, name, old, new, *more, **options):
    return fault(contract, name, ("operation", old), ("operation", new), *more, **options)


def number(contract, name, old, new, *more, **options):
    return fault(contract, name, ("number", old), ("number", new), *more, **options)


def dropped(contract, name, callee, *more, **options):
    return fault(contract, name, ("call", callee), None, *more, **options)


FAULTS = [
    operator("recode_wnaf", "", "-", "+", 2, marks=()),
    number("recode_wnaf", "", 64, 65),
    number("bits_at", "", 63, 62, 1),
    operator("recode_odd", "", "*", "+", kind="sliding"),
    number("recode_joint", "joint_digit", 4, 2, kind="joint"),
    operator("schedule_digits", "", "<", ">", 1, marks=()),
    dropped("interleave", "add_entry", "point_add_vartime", marks=()),
    dropped("interleave", "", "leave_frame"),
    dropped("interleave", "", "point_double"),
    operator("interleave", "", "^", "|"),
    dropped("image_tables", "odd_multiples", "fe_mul", 1),
    dropped("image_tables", "", "entry_phi"),
    operator("mul2_vartime", "schedule_halves", "*", "+"),
    operator("mul2_prepared_vartime", "schedule_halves", "-", "+", -2),
    number("key_prepare_vartime", "", 65, 64),
    dropped("mul_vartime", "halve_and_add", "point_double", kind="halving"),
    dropped("mul_parallel_vartime", "first_image", "point_phi"),
    fault("mul_parallel_vartime", "public_share", ("variable", "share"), ("number", 0), -1),
    dropped("msm_vartime", "straus", "point_set_generator"),
    operator("msm_vartime", "buckets_sum", "==", ">", 1),
    number("msm_vartime", "msm_scratch_bytes", 64, 63),
    operator("list_additions", "", "^", "|"),
    dropped("add_block", "", "empty_queue"),
    dropped("make_plain", "", "plain_negate"),
    operator("add_to_bucket", "", "==", ">"),
    dropped("multiply_denominators", "", "add_projective"),
    operator("empty_queue", "", "^", "&"),
    fault("sum_rows_and_columns", "", ("variable", "diagonal"), ("number", 0), 1),
    dropped("add_weighted", "", "point_add_vartime", 1),
    dropped("read_peers", "", "point_set_generator"),
    dropped("write_results", "", "clear_if"),
    operator("ecdh_batch", "", "|", "&"),
    number("spread_all", "", 0, 1, -3),
    operator("sum_pairs", "", "^", "|"),
    number("sum_windows", "add_window", 1, 0, -1),
    dropped("xdh_batch", "", "fe_clear_if", kind="edwards"),
    number("fe_pow", "", 15, 7),
    fault("fe_mul_many", "", ("variable", "a"), ("variable", "b")),
]


@pytest.mark.parametrize(("kind", "contract", "edit"), FAULTS)
def test_a_fault_is_not_proved(kind, contract, edit):
    prove(given := procedures(kind), contract)
    with pytest.raises(NotProvedError):
        prove(edited(given, *edit), contract)


def test_a_wrong_entry_of_the_wide_table_is_not_proved():
    given = procedures("jacobian")
    table = given.program.tables["WIDE_TABLES"]
    swapped = replace(table, value=(*table.value[:-2], table.value[-1], table.value[-2]))
    program = replace(given.program, tables={**given.program.tables, "WIDE_TABLES": swapped})
    with pytest.raises(NotProvedError, match="WIDE_TABLES does not have the multiples"):
        prove(replace(given, program=program), "mul2_vartime")


@slow
def test_a_wrong_hint_makes_a_proof_fail():
    given = procedures("jacobian")
    with pytest.raises(NotProvedError):
        prove(replace(given, hints={**given.hints, "entries": 16}), "mul_vartime")


@pytest.mark.parametrize("kind", [*map(long, SPECS)])
def test_each_function_is_proved(kind):
    given = procedures(kind)
    exports = [each for each in catalogue.EXPORTS if each in given.program.functions]
    assert "msm_vartime" in exports
    for name in exports:
        if (kind, name) != ("halving", "mul_parallel_vartime"):
            prove_export(given, name)
