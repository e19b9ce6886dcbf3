"""Every procedure, in the interpreter, against the reference model."""

import ast
from functools import cache
from itertools import accumulate
from random import Random
from types import SimpleNamespace

import pytest

from curvesmith.components.batch import Batch
from curvesmith.components.component import Library
from curvesmith.components.ecdh.cases import input_cases
from curvesmith.components.msm import Msm
from curvesmith.components.pairing import Pairing
from curvesmith.language.interpreter import Interpreter, Items, blank
from curvesmith.language.tree import Role
from curvesmith.language.types import Array, Integer, Record
from curvesmith.plan.reference import reference_field
from curvesmith_verify.reference import protocols
from pairing_curves import TOYS
from support import (
    EDWARDS_CURVES,
    GENERAL_CURVE,
    ROOT,
    SMALL_CURVES,
    assert_harness_passes,
    make,
    plan_of,
    replace_once,
    spec_text,
    write_library,
)

TABLES = "base_table: 400\nwide_table: 1 KB\n"
TINY = "insecure: true\n" + TABLES
VECTORS = "x86_64-avx512"
CASES = {
    "batch in affine steps": (spec_text("toy-w-glv2") + TABLES, "portable64"),
    "frames in F_p": (spec_text("toy-w-glv4") + TABLES + "method: sac\nvartime_method: jsf\n", "portable32"),
    "Edwards": (spec_text("toy-ted-glv4") + TABLES + "method: sac\nvartime_method: sliding\n", "portable64"),
    "ladder": (
        spec_text("toy-ted-glv2") + "method: ladder\nbase_table: 0\nwide_table: 512\nfeatures: [eac]\n",
        "portable64",
    ),
    "lanes": (spec_text("toy-binary-gls2") + TABLES + "method: sac\nparallel_method: halving\n", "x86_64-vpclmul"),
    "halving": (spec_text("toy-binary-gls2") + TABLES + "method: regular\nvartime_method: halving\n", "x86_64-vpclmul"),
    "tau": (spec_text("toy-koblitz") + TABLES + "vartime_method: tau\nvartime_window: 4\n", "portable64"),
    "no map": (
        spec_text("toy-koblitz") + TABLES + "features: [eac, parallel]\nvartime_method: wnaf\n"
        "parallel_method: doubling\nverify_method: antipa-enlarged\nchain_start: pair\n",
        "portable64",
    ),
    "genus 2": (spec_text("toy-g2-glv4") + TABLES, "portable64"),
    "quartic": (spec_text("toy-fp4-gls4") + TABLES + "features: []\n", "portable64"),
    "program memory": (spec_text("toy-w-glv2") + TABLES, "avr"),
    "bit by bit": (spec_text("toy-w-glv2") + "optimize: size\nfeatures: [ecdsa]\n", "cortex-m4"),
    "order shorter than x": (
        TINY + "features: [ecdsa]\nfield: {prime: 65539}\ncurve: {model: weierstrass, a: -3, b: 12, order: 65479}\n",
        "portable64",
    ),
    "traces": (SMALL_CURVES["binary"], "portable64"),
    "matrices": (spec_text("gls254") + "features: []\nbase_table: 0\nwide_table: 1 KB\n", "x86_64-adx"),
    "RFC 7748": (spec_text("Curve25519") + "features: [rfc7748]\n" + TABLES, "portable64"),
    "BIP-340": (spec_text("secp256k1") + "features: [bip340, msm]\n" + TABLES, "portable64"),
    "residues": (TINY + "field: {prime: 1021}\ncurve: {model: weierstrass, a: 2, b: 0}\n", "portable64"),
    "vectors": (SMALL_CURVES["Montgomery"].replace("[]", "[batch, msm]"), VECTORS),
    "sums in vectors": (SMALL_CURVES["folding"].replace("[]", "[batch]") + "\nmethod: sac\nwindow: 2\n", VECTORS),
    "inverses in vectors": (GENERAL_CURVE.replace("[]", "[batch]"), VECTORS),
    "a choice of paths": (SMALL_CURVES["Montgomery"], "x86_64-dispatch"),
    "ladders in vectors": (spec_text("Curve25519") + "features: [rfc7748]\n" + TABLES, VECTORS),
    "ristretto": (TINY + EDWARDS_CURVES[8] + "oid: 1.2.3\nfeatures: [eddsa, ristretto, hash_to_curve, msm]\n", VECTORS),
    "odd cofactor": (
        TINY + "field: {prime: 1208925819614629142211019}\nfeatures: [hash_to_curve]\n"
        "curve: {model: weierstrass, a: 0, b: 0xfb369cdeb3e60870e15c}\n",
        "portable64",
    ),
    "decaf": (TINY + EDWARDS_CURVES[4] + "features: [ristretto]\n", "portable64"),
    "standards": (
        TINY + "field: {prime: 2^80 - 8409}\ncurve: {model: weierstrass, a: 0, b: 13}\noid: 1.2.3\n"
        "features: [ecdsa, schnorr, hash_to_curve, msm]\nhash_to_curve: {map: svdw}\nencodings: [arkworks, evm]\n"
        "ecdsa: {low_s: true}\n",
        "portable64",
    ),
    "degree 12": ("field: {prime: 13, extension: w^12 - 2}", "portable64"),
    "degree 3": ("field: {prime: 2^61 - 1, extension: w^3 - 5}", "portable32"),
}
FULL_SIZE = {
    "ristretto": "answers signatures",
    "decaf": "answers",
    "odd cofactor": "answers",
    "standards": "answers signatures",
    "traces": "field inputs",
    "matrices": "field",
    "RFC 7748": "answers",
    "BIP-340": "field answers signatures",
    "vectors": "field products msm batch",
    "sums in vectors": "batch",
    "inverses in vectors": "batch",
    "a choice of paths": "products",
    "ladders in vectors": "ladders",
    "degree 12": "field",
    "degree 3": "field answers",
}


class Interpreted:
    """The exports are its attributes."""

    def __init__(self, library):
        self.library, self.plan, self.rng = library, library.plan, Random(1)
        self.module, self.field = self.library.module, reference_field(self.plan.field.numbers)
        self.interpreter, self.exports = Interpreter(self.module.sizes), {x.name: x for x in self.module.exports}
        if self.plan.request.curve:
            self.reference, self.n = self.library.reference, self.library.reference.order

    def __getattr__(self, name):
        return lambda *arguments: self.interpreter.run(self.exports[name], *arguments)

    def scalar(self, k):
        return k.to_bytes(self.reference.scalar_bytes)

    def scalars(self, count):
        edges = [0, self.n - 1, 256**self.reference.scalar_bytes - 1]
        return [*edges, *(self.rng.randrange(self.n) for _ in range(count))]

    def encoding(self, k):
        return self.reference.encode(self.reference.mul(self.reference.generator, k))

    def point(self, k):
        p, status = self.point_decode(self.encoding(k))
        assert status == 0
        return p

    def assert_multiple(self, p, k):
        data, length = self.point_encode(p)
        assert data[:length] == self.encoding(k)

    def element(self, a):
        r, status = self.fe_decode(a.encode())
        assert status == 0
        return r


def check_field(x):
    field = x.field
    for a, b in [(field(0), field(1)), *((field.random(x.rng), field.random(x.rng)) for _ in range(3))]:
        u, v = x.element(a), x.element(b)
        found = x.fe_add(u, v), x.fe_sub(u, v), x.fe_mul(u, v), x.fe_negate(u), x.fe_square(u), x.fe_invert(u)
        assert [*map(x.fe_encode, found)] == [
            y.encode() for y in (a + b, a - b, a * b, -a, a * a, field(1) / a if a else a)
        ]
        assert [x.fe_encode(x.fe_select(flag, u, v)) for flag in (0, 1)] == [b.encode(), a.encode()]
        assert (x.fe_equal(u, u), x.fe_equal(u, v)) == (1, a == b)
        root, status = x.fe_sqrt(u)
        assert (x.fe_encode(x.fe_square(root)), status) == (
            (a.encode(), 0) if a.is_square() else (field(0).encode(), -1)
        )
        x.fe_mul_many([u], [u], [v])
        assert x.fe_encode(u) == (a * b).encode()


def check_inputs(x):
    for case in input_cases(x.reference):
        p, status = x.point_decode(case.data)
        data, length = x.point_encode(p)
        assert (data[:length], status) == (case.uncompressed or b"\0", case.decodes - 1), case.what
        data, length = x.point_encode_compressed(p)
        assert data[:length] == x.reference.compress(x.reference.decode(case.uncompressed or b"\0"))
        if x.n < 2**32:
            assert x.ecdh(case.k, case.data) == (
                case.shared or bytes(x.field.element_bytes),
                bool(case.shared) - 1,
            )


def check_group(x):
    x.assert_multiple(x.point_identity(), 0)
    x.assert_multiple(x.point_generator(), 1)
    for a, b in ((0, 5), (5, 0), (5, 5), (5, x.n - 5), (5, 7)):
        p, q = x.point(a), x.point(b)
        for found, k in ((x.point_add(p, q), a + b), (x.point_double(p), 2 * a), (x.point_negate(p), x.n - a)):
            x.assert_multiple(found, k)
        assert (x.point_equal(p, q), x.point_is_identity(p)) == (a == b, a == 0)


def check_products(x):
    for m in (0, 3):
        p, pool = x.point(m), SimpleNamespace(workers=0)
        key = x.key_prepare_vartime(p)
        for index, k in enumerate(x.scalars(4)[: 7 if m else 2]):
            data, a = x.scalar(k), x.rng.randrange(x.n)
            x.assert_multiple(x.mul_base(data), k)
            found = [x.mul(p, data), x.mul_vartime(p, data)]
            if "pool_start" in x.exports:
                x.pool_start(pool, (1, 2, 4)[index % 3])
                found += [getattr(x, each)(p, data, pool) for each in x.exports if each.startswith("mul_parallel")]
            for each in found:
                x.assert_multiple(each, m * k)
            x.assert_multiple(x.mul2_vartime(x.scalar(a), p, data), a + m * k)
            x.assert_multiple(x.mul2_prepared_vartime(x.scalar(a), key, data), a + m * k)


def check_msm(x):
    points = {m: x.point(m) for m in (0, 1, 2, 7, x.n - 1)}
    for count in (0, 3, 4 * x.plan[Msm].steps[0][0]) if x.plan.find(Msm) else ():
        multiples, scalars = x.rng.choices([*points], k=count), x.rng.choices(x.scalars(5), k=count)
        scratch = SimpleNamespace(used=0, size=x.msm_scratch_bytes(count))
        found = x.msm_vartime([points[m] for m in multiples], [*map(x.scalar, scalars)], scratch)
        x.assert_multiple(found, sum(m * k for m, k in zip(multiples, scalars, strict=True)))


def check_batch(x):
    if x.plan.find(Batch):
        scalars, peers = x.scalars(2), [*map(x.encoding, (1, 2, 3, 4)), b"\4"]
        out, statuses = blank(Array(x.exports["ecdh"].results[0].type, 5)), Items([9] * 5)
        scratch = SimpleNamespace(used=0, size=x.batch_scratch_bytes(5))
        assert x.ecdh_batch(out, statuses, [*map(x.scalar, scalars)], peers, scratch) == -1
        for k, peer, found, status in zip(scalars, peers, out, statuses, strict=True):
            fails = k % x.n == 0 or peer == b"\4"
            assert (bytes(found), status) == ((bytes(len(found)), -1) if fails else (x.reference.ecdh(k, peer), 0))


def check_ladders(x):
    keys, peers = ([x.rng.randbytes(x.field.element_bytes) for _ in range(7)] for _ in range(2))
    out, statuses = blank(Array(x.exports["xdh"].results[0].type, 7)), Items([9] * 7)
    assert x.xdh_batch(out, statuses, keys, peers) == 0
    assert [*map(bytes, out)] == [protocols.xdh(x.reference, k, u) for k, u in zip(keys, peers, strict=True)]


def check_answers(x):
    """What the components give the harness. In a large field, one for each function."""

    def argument(variable, data):
        kind = variable.type
        if getattr(kind, "name", "") in ("point", "fe", "ristretto"):
            return getattr(x, f"{kind.name}_decode")(data)[0]
        if isinstance(kind, Record):
            starts = accumulate((int(each.type.length) for each in kind.members), initial=0)
            return [data[i:][: each.type.length] for each, i in zip(kind.members, starts, strict=False)]
        if variable.role is Role.OUT:
            return Items([1] * len(data))
        return int.from_bytes(data, signed=True) if isinstance(kind, Integer) else data

    def encoding(kind, value):
        if getattr(kind, "name", "") == "point":
            data, length = x.point_encode(value)
            return data[:length]
        if getattr(kind, "name", "") in ("fe", "ristretto"):
            return getattr(x, f"{kind.name}_encode")(value)
        return (
            b"".join(bytes(getattr(value, each.name)) for each in kind.members) if isinstance(kind, Record) else value
        )

    by_function = {}
    for answer in (answer for component in x.library for answer in component.answers()):
        by_function.setdefault(x.module.function(answer.export), []).append(answer)
    for function, answers in by_function.items():
        accepted = [each for each in answers if each.returned >= 0]
        for answer in accepted[-1:] if x.field.size > 2**64 else answers:
            given = [*map(argument, function.parameters, answer.arguments)]
            outcome = x.interpreter.run(function, *given)
            for each, value, expected in zip(function.parameters, given, answer.arguments, strict=True):
                assert each.role is not Role.OUT or bytes(value) == expected, answer
            found = [*outcome] if isinstance(outcome, tuple) else [outcome] * (outcome is not None)
            assert not function.returned or found.pop() == answer.returned, answer
            for each, value, expected in zip(function.results, found, answer.results, strict=True):
                assert encoding(each.type, value).rstrip(b"\0") == expected.rstrip(b"\0"), answer


def check_signatures(x):
    [part] = (each for component in x.library for each in component.harness() if each.name == "batch_verify")
    for scheme in part.cases().schemes:
        signatures, keys, messages = map(list, zip(*scheme.signed, strict=True))
        scratch = SimpleNamespace(used=0, size=x.batch_verify_scratch_bytes(len(keys)))
        assert getattr(x, f"{scheme.name}_batch_verify")(signatures, keys, messages, scratch) == 0


def lines_run(x):
    executed = x.interpreter.executed
    return {(each.path, line.line) for each in x.module.functions() for line in each.statements() if line in executed}


@cache
def lines_run_by(case):
    text, target = CASES[case]
    # So small a field would stay scalar, unless a tuning said otherwise.
    choices = {"packed": {"lanes": 4}, "side_by_side": {"lanes": 8}} if target in (VECTORS, "x86_64-dispatch") else {}
    x = Interpreted(Library.declared(plan_of(text, target, **choices)))
    for name in FULL_SIZE.get(case, "field inputs group products msm batch answers").split():
        globals()[f"check_{name}"](x)
    return lines_run(x)


def check_pairing(x, g2):
    model, k = g2.library[Pairing].model, x.scalar(5)
    p, q, expected = x.point(2), g2.point(3), model.encode(model.generator**6)
    value, prepared = g2.pairing(p, q), g2.pairing_prepare(q)
    half = g2.miller_loop([x.point(1)], [prepared])
    same = [value, g2.pairing_product([p, x.point(0)], [q, q]), g2.final_exponentiation(g2.miller_mul(half, half))]
    same += [g2.gt_select(1, g2.gt_decode(expected)[0], g2.gt_one())]
    assert [g2.gt_encode(each)[0] for each in same] == [expected] * 4
    assert g2.gt_equal(g2.gt_mul(g2.gt_pow(value, k), g2.gt_invert(g2.gt_square(value))), g2.pairing(x.point(6), q))
    opposite = [p, x.point_negate(p)]
    assert (g2.pairing_verify(opposite, [q, q]), g2.pairing_prepared_verify([p], [prepared])) == (0, -1)


def check_bls(x, g2):
    (secret, _), dst = x.bls_keygen(bytes(32), b"", b""), b"tag"
    (key, _), (plain, _) = x.bls_key(secret), g2.bls_sign(secret, b"m", dst)
    (augmented, _), (proof, _) = g2.bls_augmented_sign(secret, b"m", dst), g2.bls_prove_possession(secret, dst)
    (twice, _), (both, _) = g2.bls_aggregate([plain, plain]), x.bls_aggregate_keys([key, key])
    statuses = [
        g2.bls_verify(twice, both, b"m", dst),
        g2.bls_augmented_verify(augmented, key, b"m", dst),
        g2.bls_possession_verify(proof, key, dst),
        g2.bls_aggregate_verify(twice, [key, key], [b"m", b"m"], dst),
        g2.bls_fast_aggregate_verify(twice, [key, key], b"m", dst),
        g2.bls_decoded_verify(twice, [x.bls_key_decode(key)[0]] * 2, b"m", dst),
        g2.bls_basic_aggregate_verify(plain, [key], [b"m"], dst),
        g2.bls_augmented_aggregate_verify(augmented, [key], [b"m"], dst),
        g2.bls_batch_verify([plain], [key], [b"m"], dst),
    ]
    assert statuses == [0] * 9 and g2.bls_verify(plain, key, b"n", dst) == -1


@cache
def lines_run_by_a_pairing(family):
    """That of BN runs across the lanes."""
    in_lanes = {"g2": {"tower": {"lanes": 8}}}
    plan = plan_of(TOYS[family], VECTORS, **in_lanes) if family == "BN" else plan_of(TOYS[family])
    g2 = Interpreted(Library.declared(plan.g2, g1=(x := Interpreted(Library.declared(plan))).library))
    g2.interpreter = x.interpreter
    check_pairing(x, g2)
    if family == "BLS12":
        check_bls(x, g2)
    return lines_run(x) | lines_run(g2)


@pytest.mark.parametrize("family", TOYS)
@pytest.mark.xdist_group("interpreter")
@pytest.mark.slow
@pytest.mark.sampled(2)
def test_a_pairing_gives_the_answers_of_the_reference_model(family):
    assert len(lines_run_by_a_pairing(family)) > 50


@pytest.mark.parametrize("case", CASES)
@pytest.mark.xdist_group("interpreter")
@pytest.mark.slow
@pytest.mark.sampled(4)
def test_the_exports_give_the_answers_of_the_reference_model(case):
    assert len(lines_run_by(case)) > 50


@pytest.mark.xdist_group("interpreter")
@pytest.mark.long
def test_those_cases_run_every_procedure():
    run, defined = set().union(*map(lines_run_by, CASES), *map(lines_run_by_a_pairing, TOYS)), {}
    for path in ROOT.glob("generator/curvesmith/**/*.py"):
        for node in (each for each in ast.walk(ast.parse(path.read_text())) if isinstance(each, ast.FunctionDef)):
            if any(ast.unparse(each).startswith(("procedure(", "shared(", "export(")) for each in node.decorator_list):
                defined[f"{path.name}: {node.name}"] = {(str(path), n) for n in range(node.lineno, node.end_lineno + 1)}
    assert len(defined) > 150
    assert [name for name, lines in defined.items() if not lines & run] == []


def test_the_checking_build_passes_the_harness_and_stops_at_a_broken_precondition(tmp_path):
    write_library(plan_of(SMALL_CURVES["folding"]), tmp_path)
    assert_harness_passes(tmp_path, "CPPFLAGS=-DCS_TEST_CHECKING", flags="-O0")
    replace_once(tmp_path / "src/cs_test_tables.c", "fe_add(&ratio", "fe_mul(&ratio")
    assert "Abort" in make(tmp_path, "CFLAGS=-O0", "CPPFLAGS=-DCS_TEST_CHECKING", "test").stderr
