"""The prover of other people's routines shows nothing false of random programs, on words so short that all is tried."""

from itertools import product
from random import Random

import pytest
import z3

from curvesmith_verify.foreign import bits
from curvesmith_verify.foreign.integers import relaxation
from curvesmith_verify.foreign.integers.bounds import LEMMA, is_nonnegative
from curvesmith_verify.foreign.integers.congruence import unexplained
from curvesmith_verify.foreign.integers.division import Divider
from curvesmith_verify.foreign.integers.forms import Form
from curvesmith_verify.foreign.integers.system import System
from curvesmith_verify.foreign.integers.translation import Translation
from curvesmith_verify.foreign.running.evaluating import evaluator
from curvesmith_verify.foreign.running.graph import Graph
from curvesmith_verify.linked.blocks import Builder, joined
from curvesmith_verify.linked.cpus.arithmetic import added, subtracted
from curvesmith_verify.linked.operations import Op, compute, signed
from curvesmith_verify.smt import solver
from support import long

W = 4
REGISTERS = dict.fromkeys("xy", W)
SAMPLES = 3  # So few suggest much that is false.


def program(b, seed):
    """Two words, which are the same for any builder."""
    rng, words, flags = Random(seed), [b["x"], b["y"]], [b["x"][0]]

    def word():
        return b.constant(rng.getrandbits(W), W) if rng.random() < 0.2 else rng.choice(words[-4:])

    for _ in range(rng.randint(2, 10)):
        x, y, z, flag, count = word(), word(), word(), rng.choice(flags[-2:]), rng.randrange(1, W)
        kind = rng.randrange(9)
        if kind < 3:
            total = rng.choice((added, subtracted))(x, y, rng.choice((None, flag)))
            words.append(total.value)
            flags.append(rng.choice((total.carry, total.carry, total.is_zero, total.overflow)))
        elif kind == 3:
            wide = rng.choice((lambda each: each.resized(2 * W), lambda each: each.sign_extended(2 * W)))
            words += (wide(x) * wide(y) + z.resized(2 * W)).split(W)
        elif kind == 4:
            words.append(rng.choice((x << count, x >> count, x.shifted_with_sign(count), joined(x, y)[count:][:W])))
        elif kind == 5:
            words.append(rng.choice((x & y, x | y, x ^ y, ~x, x << count | y >> W - count, x * y)))
        elif kind == 6:
            mask = -flag.resized(W)
            words.append(rng.choice((x & mask, x ^ (x ^ y) & mask, (x ^ mask) - mask, x & mask | y & ~mask, mask)))
        elif kind == 7:
            words.append(rng.choice((flag.select(x, y), flags[0].select(x, flag.select(y, x)), flag.resized(W))))
        else:
            other = rng.choice(flags)
            flags.append(
                rng.choice((flag & other, flag | other, flag ^ other, x.is_below(y), x.equals(y), (x | -x)[-1]))
            )
    return words[-1].index, (words[-2] + flags[-1].resized(W)).index


def results(seed, inputs):
    """With none of the graph's own rules."""
    b = Builder(REGISTERS)
    roots = program(b, seed)
    for given in inputs:
        values = []
        for op, width, operands, number, name, _ in b.steps:
            own = (values[each] for each in operands)
            values.append(given["xy".index(name)] if op is Op.GET else compute(op, width, number, *own))
        yield [values[each] for each in roots]


def false_claims(seed):
    """Also counts the true ones that are proved."""
    rng, graph, system = Random(seed), Graph(REGISTERS), System(SAMPLES)
    roots, maxima = program(graph, seed), [rng.choice((2**W - 1, rng.randrange(1, 2**W))) for _ in "xy"]
    inputs = [*product(*(range(each + 1) for each in maxima))]
    truth, leaves = [*results(seed, inputs)], [graph[each].index for each in "xy"]
    if [*map(evaluator(graph, leaves, roots), inputs)] != truth:
        return ["the graph computes something else"], 0
    columns = zip(*(rng.choice(inputs) for _ in range(SAMPLES)), strict=True)
    x, y = (Form.atom(system.new(0, most, column)) for most, column in zip(maxima, columns, strict=True))
    translation = Translation(graph, system, dict(zip(leaves, (x, y), strict=True)), roots)
    u, v = translation.number(roots[0]), translation.number(roots[1], is_signed=True)
    found, proved = [], 0
    for k in ([1, 0, 0, 0], [0, -1, 0, 0], *([rng.randint(-2, 2) for _ in range(4)] for _ in range(2))):
        form = u * k[0] + v * k[1] + x * k[2] + x * y * k[3]
        pairs = zip(inputs, truth, strict=True)
        values = [a * k[0] + signed(b, W) * k[1] + i * k[2] + i * j * k[3] for (i, j), (a, b) in pairs]
        proved += is_nonnegative(system, form - min(values), LEMMA)
        found += [f"{k} passes its least"] * is_nonnegative(system, form - min(values) - 1, LEMMA)
        if len({each % 5 for each in values}) > 1 and not unexplained(system, form - system.values(form)[0], 5).terms:
            found.append(f"{k} is constant modulo 5")
    return found, proved


@pytest.mark.parametrize("seeds", [range(120), long(range(120, 3000))], ids=["some", "many"])
@pytest.mark.slow
def test_nothing_false_is_proved(seeds):
    outcomes = {seed: false_claims(seed) for seed in seeds}
    assert {seed: found for seed, (found, _) in outcomes.items() if found} == {}
    assert sum(proved for _, proved in outcomes.values()) > 2 * len(seeds)


@pytest.mark.parametrize(
    ("owner", "name", "faulty"),
    [
        (
            Divider,
            "within",
            lambda self, form, low, high, *_: form if low <= min(self.system.values(form)) <= high else None,
        ),
        (relaxation.Relaxation, "least", lambda self, monomial, factor: factor * self.box(monomial)[factor > 0]),
        (Graph, "_simpler_choice", lambda self, bit, a, b: a),
    ],
    ids=["a guess is not proved", "the wrong end of a range", "a wrong rule"],
)
def test_a_fault_in_the_prover_is_noticed(monkeypatch, owner, name, faulty):
    monkeypatch.setattr(owner, name, faulty)
    assert any(false_claims(seed)[0] for seed in range(120))


def test_z3_agrees_with_each_bound(tmp_path):
    with solver.recording(tmp_path / "query", "bounds"):
        for seed in range(15):
            false_claims(seed)
    queries = sorted(tmp_path.iterdir())
    assert len(queries) > 50
    for each in queries[:300]:
        (checker := z3.Solver()).from_file(str(each))
        assert checker.check() == z3.unsat, each.read_text()


def test_the_polynomial_of_each_bit_is_right():
    known = 0
    for seed in range(150):
        roots = program(graph := Graph(REGISTERS), seed)
        values = {graph[x].index: [frozenset({(W * i + j,)}) for j in range(W)] for i, x in enumerate("xy")}
        for term, step in enumerate(graph.steps):
            if step.op is Op.CONSTANT:
                values[term] = [bits.ONE if step.number >> i & 1 else bits.ZERO for i in range(step.bits)]
            elif term not in values:
                values[term] = bits._computed(term, step, step.bits, [values[x] for x in step.operands])[: step.bits]
        inputs = [divmod(each, 2**W) for each in Random(seed).sample(range(4**W), 8)]
        for (x, y), truth in zip(inputs, results(seed, inputs), strict=True):
            for root, i in product(range(2), range(W)):
                if not isinstance(bit := values[roots[root]][i], int):
                    assert sum(all((x | y << W) >> j & 1 for j in each) for each in bit) % 2 == truth[root] >> i & 1
                    known += 1
    assert known > 5000
