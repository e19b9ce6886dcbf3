"""Faults that are planted in the procedures with loops are not proved."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import z3

from curvesmith.claims.hints import hints_of
from curvesmith.claims.library import linked_library
from curvesmith.claims.procedures import program_of
from curvesmith.emit.program import Program
from curvesmith.language import Size, Unit, export, procedure, shared
from curvesmith.language.module import Module
from curvesmith.language.types import Sizes
from curvesmith_verify.procedures import catalogue, hints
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
    "tau": ("toy-koblitz", "vartime_method: tau"),
    "relay": ("secp256k1", "parallel_method: doubling"),
    "Antipa": ("toy-koblitz", "verify_method: antipa"),
    "edwards": ("Curve25519", ""),
    "jacobian in lanes": ("secp256k1", ""),
    "edwards in lanes": ("Curve25519", ""),
    "by lists": ("secp256k1", ""),
    "by bits": ("P-256", "optimize: size"),
}
ON_MICROCONTROLLERS = ("by lists", "by bits")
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
    target = "x86_64-avx512" if kind.endswith("in lanes") else "x86_64-adx"
    tables = "" if kind == "by bits" else "base_table: 2048\nwide_table: 1024\n"
    plan = plan_of(f"{spec_text(name)}\n{settings}\n{tables}", "cortex-m4" if kind in ON_MICROCONTROLLERS else target)
    module = Program.of(plan).library.module
    exports = [each for each in module.exports if each.name in catalogue.BY_INVARIANTS]
    return Procedures(program_of(module, exports, LINKED), linked_library(plan, module, [*LINKED]), hints_of(plan))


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
    dropped("mul2_vartime", "sum_by_bits", "point_double", kind="by bits"),
    number("mul2_vartime", "bit_of", 7, 8, kind="by bits"),
    dropped("mul2_vartime", "whole_tables", "point_double", kind="by lists"),
    dropped("add_columns", "", "point_double", kind="by lists"),
    operator("digit_in_column", "", "==", "<=", kind="by lists"),
    dropped("add_fixed_digit", "", "point_add_vartime", kind="by lists"),
    dropped("add_own_digit", "", "point_negate", kind="by lists"),
    operator("mul2_prepared_vartime", "schedule_halves", "-", "+", -2),
    number("key_prepare_vartime", "", 65, 64),
    dropped("mul_vartime", "halve_and_add", "entry_psi", kind="halving"),
    dropped("mul_vartime", "tau_and_add", "entry_tau", kind="tau"),
    dropped("mul_parallel_vartime", "take_turn", "point_double", kind="relay"),
    dropped("mul2_verify", "", "point_negate", kind="Antipa"),
    dropped("mul_parallel_vartime", "take_side", "point_double", kind="halving"),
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
    operator("lanes_fetch", "", "^", "|", kind="jacobian in lanes"),
    dropped("lanes_point_mul", "", "lanes_leave_frame", kind="jacobian in lanes"),
    operator("empty_queue", "lanes_add_queue", "^", "&", kind="jacobian in lanes"),
    operator("lanes_climb", "", "^", "|", kind="edwards in lanes"),
    fault("mul_vartime", "", ("variable", "r"), ("variable", "p"), kind="edwards in lanes"),
]


@pytest.mark.parametrize(("kind", "contract", "edit"), FAULTS)
@pytest.mark.sampled(3)
def test_a_fault_is_not_proved(kind, contract, edit):
    prove(given := procedures(kind), contract)
    with pytest.raises(NotProvedError):
        prove(edited(given, *edit), contract)


@pytest.mark.parametrize(
    ("kind", "name"), [("jacobian", "WIDE_TABLES"), pytest.param("by lists", "G_TABLES", marks=slow)]
)
def test_a_wrong_entry_of_the_wide_table_is_not_proved(kind, name):
    given = procedures(kind)
    table = given.program.tables[name]
    swapped = replace(table, value=(*table.value[:-2], table.value[-1], table.value[-2]))
    program = replace(given.program, tables={**given.program.tables, name: swapped})
    with pytest.raises(NotProvedError, match=f"{name} does not have the multiples"):
        prove(replace(given, program=program), "mul2_vartime")


@slow
def test_a_wrong_hint_makes_a_proof_fail():
    given = procedures("jacobian")
    with pytest.raises(NotProvedError):
        prove(replace(given, hints={**given.hints, "entries": 16}), "mul_vartime")


@pytest.mark.parametrize("kind", [*map(long, SPECS)])
def test_each_function_is_proved(kind):
    given = procedures(kind)
    exports = [each for each in catalogue.BY_INVARIANTS if each in given.program.functions]
    assert ("mul2_vartime" if kind in ON_MICROCONTROLLERS else "msm_vartime") in exports
    for name in exports:
        prove_export(given, name)


def inserted(given, name, position, *statements):
    key = key_of(given.program, name)
    body = [*(function := given.program.functions[key]).body]
    body[position:position] = [(0, each) for each in statements]
    functions = {**given.program.functions, key: replace(function, body=tuple(body))}
    return replace(given, program=replace(given.program, functions=functions))


def variable(name):
    return "variable", name


def call(given, name, *arguments):
    return "evaluate", ("call", key_of(given.program, name), *arguments)


def type_of(given, name, parameter):
    return next(x.type for x in given.program.functions[key_of(given.program, name)].parameters if x.name == parameter)


def another_z(given):
    return "mul_vartime", inserted(given, "mul_vartime", 99, call(given, "fe_set_one", ("member", variable("r"), "Z")))


def length_of_a_peer(given):
    is_empty = "if", ("length", ("index", variable("peers"), ("number", 0))), ((0, ("return", None)),), ()
    return "read_peers", inserted(given, "read_peers", 99, ("if", variable("count"), ((0, is_empty),), ()))


def cleared_too_soon(given):
    return "msm_vartime", inserted(given, "straus", -1, call(given, "clear_scratch", variable("scratch")))


def never_cleared(given):
    return "ecdh_batch", edited(given, "ecdh_batch", ("call", "clear_scratch"), None)


def rewound(given):
    return "ecdh_batch", inserted(
        given, "lay_out", -1, ("assign", ("member", variable("scratch"), "used"), ("number", 0))
    )


def an_arena_without_memory(given):
    own = ("declare", "own", type_of(given, "lay_out", "scratch")), ("fill", variable("own"), ("number", 0))
    return "ecdh_batch", edited(
        inserted(given, "ecdh_batch", 0, *own), "ecdh_batch", variable("scratch"), variable("own")
    )


def a_dangling_slice(given):
    room = replace(type_of(given, "schedule_start", "room"), length=1000)
    lent = ("declare", "own", room), ("lend", ("member", variable("r"), "addends"), variable("own"))
    return "mul_vartime", inserted(given, "schedule_start", 99, *lent)


def another_pool(given):
    name = "mul_parallel_vartime"
    given = inserted(given, name, 0, ("declare", "own", type_of(given, name, "pool")))
    return name, edited(given, name, variable("pool"), variable("own"), -1)


@slow
@pytest.mark.parametrize(
    ("kind", "plant", "detail"),
    [
        ("edwards", another_z, "its theorem"),
        ("edwards", length_of_a_peer, "looks into an encoded point"),
        ("edwards", cleared_too_soon, "no longer has"),
        ("edwards", never_cleared, "clears its scratch"),
        ("edwards", rewound, "belongs to the runtime"),
        ("edwards", an_arena_without_memory, "never had"),
        ("edwards", a_dangling_slice, "no longer has"),
        ("jacobian", another_pool, "no rule for this statement"),
    ],
)
def test_a_fault_in_a_seam_is_not_proved(kind, plant, detail):
    contract, given = plant(procedures(kind))
    with pytest.raises(NotProvedError, match=detail):
        prove(given, contract)


def test_a_name_that_two_procedures_share_has_no_summary():
    class Namesakes:
        unit = Unit("sample", "Two procedures with one name.")

        @shared(name="step")
        def linked(self, x: Size) -> Size:
            return x + 1

        @procedure(name="step")
        def impostor(self, x: Size) -> Size:
            return x + 2

        @export()
        def alone(self, x: Size) -> Size:
            return self.linked(x)

        @export()
        def both(self, x: Size) -> Size:
            return self.impostor(self.linked(x))

    def bodies(exported):
        (module := Module(Sizes(64, 8))).publish(exported)
        return [x.body for x in program_of(module, module.exports, ["step"]).functions.values() if x.name == "step"]

    assert bodies(Namesakes().alone) == [None]
    assert [bool(each) for each in bodies(Namesakes().both)] == [True, True]


def test_a_proof_leaves_the_solver_as_it_was():
    z3.reset_params()
    before = [z3.get_param(name) for name in ("smt.arith.solver", "rlimit")]
    prove(procedures("jacobian"), "bits_at")
    assert [z3.get_param(name) for name in ("smt.arith.solver", "rlimit")] == before


def test_the_hints_assume_nothing_and_change_no_theorem():
    for path in Path(hints.__file__).parent.glob("*.py"):
        assert not re.search(r"\bassume\(|\.facts\b|PathEndsError|\batom\(|\bfact\(", path.read_text()), path
    for theorem in catalogue.BY_INVARIANTS.values():
        own = {name for each in theorem.__mro__ if ".hints." in each.__module__ for name in vars(each)}
        assert not own & {
            "requires",
            "ensures",
            "supposes",
            "also",
            "statement",
            "shares",
            "clears",
            "outcome",
            "is_done",
        }
