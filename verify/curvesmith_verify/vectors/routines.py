"""Proves that a vector routine's machine code computes its formula in each lane, within the ranges of its types."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from random import Random

from curvesmith.ir.field import FieldMeaning
from curvesmith.ir.formula import Formula
from curvesmith.ir.lanes import Kind, LaneParameter, LaneRoutine, Place, Storage
from curvesmith_verify.algebra.evaluation import Evaluator
from curvesmith_verify.code.bodies import Body
from curvesmith_verify.code.call import unsupported
from curvesmith_verify.smt.verdict import NotProvedError, Status, require
from curvesmith_verify.vectors.avx512 import run_function
from curvesmith_verify.vectors.congruence import Congruences
from curvesmith_verify.vectors.graph import ONES, Graph, Op
from curvesmith_verify.vectors.inequalities import is_always_within
from curvesmith_verify.vectors.integers import Integers
from curvesmith_verify.vectors.linear import ONE, Atoms, Element, Form, combination
from curvesmith_verify.vectors.machine import Machine, Slot

_TRIALS = 60

Coefficients = dict[tuple[str, int], Form]
"""By their variables and degrees."""


@dataclass(frozen=True)
class Integer:
    """One coefficient of a variable, in one call."""

    parameter: LaneParameter
    storage: Storage
    place: Place
    slots: tuple[Slot, ...]

    @property
    def variable(self) -> str:
        return ".".join(filter(None, (self.parameter.name, self.place.member)))

    @property
    def weights(self) -> list[int]:
        return [1 << self.storage.limb_bits * i for i in range(len(self.slots))]

    def form(self, atoms: Atoms, known: Coefficients) -> Form:
        """What it is congruent to."""
        factor, own = self.place.factor, known[self.variable, self.place.coefficient]
        other = known[f"{self.parameter.name}.{factor}", 0] if isinstance(factor, str) else {ONE: factor}
        return atoms.sum_of_products([(self.storage.radix, own, other)])


def integers_of(parameters: Sequence[LaneParameter], call: int) -> list[Integer]:
    """An array has a record for each call."""
    found = []
    for each, storage in ((x, x.storage) for x in parameters if x.storage):
        start, own = (call * len(storage.maxima), 0) if each.count > 1 else (0, call)
        places = (x for x in storage.places if x.call == own)
        found += [Integer(each, storage, x, tuple((each.name, start + i) for i in x.words)) for x in places]
    return found


def maxima_of(parameters: Sequence[LaneParameter]) -> dict[Slot, int]:
    return {(x.name, i): most for x in parameters if x.storage for i, most in enumerate(x.storage.maxima * x.count)}


def specialised(source: Graph, roots: Sequence[int], leaves: Mapping[int, Hashable]) -> tuple[Graph, list[int]]:
    """Each of the `leaves` becomes that constant, or the input with that key. A low part follows its high part."""
    graph, new = Graph(), dict[int, int]()
    for number in source.cone(roots):
        op, args, key = source.nodes[number]
        if number in leaves:
            leaf = leaves[number]
            new[number] = graph.constant(leaf) if isinstance(leaf, int) else graph.input(leaf)
        elif not args:
            new[number] = graph.input(key) if op is Op.INPUT else graph.constant(source.constants[number])
        else:
            operands = [new[each] for each in args]
            if op is Op.LOW_PRODUCT:
                graph.apply(Op.HIGH_PRODUCT, *operands)
            for mask, other in (
                ((graph.constants.get(x), y) for x, y in (operands, operands[::-1])) if op is Op.AND else ()
            ):
                if mask is not None:
                    graph.apply(Op.SHR, other, graph.constant(mask.bit_length()))
            new[number] = graph.apply(op, *operands)
    return graph, [new[each] for each in roots]


def prove_lane_routine(data: bytes, symbol: str | Body, routine: LaneRoutine, field: FieldMeaning) -> None:
    assert routine.formula
    field = replace(field, constants=dict(routine.constants))
    machine = run_function(data, symbol, routine.parameters)
    stated = [(x.name, x.is_output, x.type == "flag") for x in routine.formula.parameters]
    require(stated == [(x.name, x.is_output, not x.storage) for x in routine.parameters], "it has other parameters")
    try:
        proved: list[object] = []
        for call in range(routine.calls):
            for flags in product((False, True), repeat=sum(not each.storage for each in routine.parameters)):
                case = _Case(routine, routine.formula, machine, call, flags)
                if (shape := (flags, case.graph.nodes[:], case.results)) not in proved:
                    case.prove(field)
                    proved.append(shape)
    except NotProvedError as failure:
        if failure.status is Status.UNKNOWN:
            _look_for_a_fault(routine, routine.formula, machine, field)
        raise


class _Case:
    """One of the calls, with its flags fixed. Its inputs are named alike in each call, so that equal code is seen."""

    def __init__(
        self, routine: LaneRoutine, formula: Formula, machine: Machine, call: int, flags: Sequence[bool]
    ) -> None:
        self._formula, self._flags, source = formula, flags, machine.graph
        integers, maxima = integers_of(routine.parameters, call), maxima_of(routine.parameters)
        self._inputs = [each for each in integers if not each.parameter.is_output]
        self._outputs = [each for each in integers if each.variable in formula.outputs()]
        # A lane that holds no member must stay in range too, since it goes through the same products.
        outputs = {each.parameter.name for each in self._outputs}
        slots = [
            *(x for each in self._outputs for x in each.slots),
            *(x for x in maxima if x[0] in outputs and routine.calls == 1),
        ]
        for name, offset in slots:
            require((name, offset) in machine.stored, f"it leaves word {offset} of {name} unset")
        # Where the whole integer has a bound, that of each word follows from it. `prove_storages` checks so.
        self._bounded = {each.parameter.name for each in self._outputs if each.storage.most}
        self._keys: dict[Slot, Hashable] = {x: x for x in maxima} if routine.calls == 1 else {}
        for each in self._inputs:
            place = each.variable, each.place.coefficient, each.place.factor
            self._keys |= {slot: (*place, i) for i, slot in enumerate(each.slots)}
        self._maxima = {key: maxima[slot] for slot, key in self._keys.items()}
        leaves = {source.input(slot): key for slot, key in self._keys.items()}
        for given, flag in zip((x for x in routine.parameters if not x.storage), flags, strict=True):
            word = source.input((given.name, 0))
            leaves[word if given.kind is Kind.FLAG else source.apply(Op.BIT, word, source.constant(call))] = int(flag)
        once, roots = specialised(source, [machine.stored[each] for each in slots], leaves)
        self.graph, self.results = specialised(once, roots, {})  # without what the flags left out
        self._stored = {slot: (node, maxima[slot]) for slot, node in zip(slots, self.results, strict=True)}

    def prove(self, field: FieldMeaning) -> None:
        if any(node.op is Op.INPUT and node.key not in self._maxima for node in self.graph.nodes):
            raise unsupported("one call's result depends on another's operands")
        integers, atoms = Integers(self.graph, self._maxima), Atoms(field)
        for (name, offset), (node, most) in self._stored.items():
            integers.require_within(node, ONES if name in self._bounded else most, f"word {offset} of {name}")
        known = {(each.variable, each.place.coefficient): atoms.fresh() for each in self._inputs}
        given, expected = (
            [each.form(atoms, known) for each in self._inputs],
            _expected(self._formula, atoms, known, self._flags),
        )
        inputs = [
            (
                form,
                {
                    self._keys[x]: y
                    for x, y in zip(each.slots, each.weights, strict=True)
                    if self._maxima[self._keys[x]]
                },
            )
            for each, form in zip(self._inputs, given, strict=True)
        ]
        congruences = Congruences(integers, atoms, [*inputs])
        has_multiples = any(each.place.factor != 1 for each in (*self._inputs, *self._outputs))
        for each in self._outputs:
            words: dict[int, int] = {}
            for slot, weight in zip(each.slots, each.weights, strict=True):
                words[self._stored[slot][0]] = words.get(self._stored[slot][0], 0) + weight
            gap = combination([(1, congruences.form_of(words)), (-1, each.form(atoms, expected))], field.prime)
            # A member's multiple is there to save products, so the code takes others than the formula.
            if gap and not (has_multiples and atoms.is_zero(gap)):
                raise unsupported(f"{each.variable} is not what the formula gives")
            if each.storage.most and not is_always_within(integers, words, 0, each.storage.most):
                raise unsupported(f"{each.variable} may pass {each.storage.most:#x}")


def _expected(formula: Formula, atoms: Atoms, known: Coefficients, flags: Sequence[bool]) -> Coefficients:
    degree, remaining = len(atoms.meaning.modulus) - 1, iter(flags)

    def element(variable: str) -> Element:
        return Element(atoms, tuple(known[variable, i] for i in range(degree)))

    arguments = [
        next(remaining) if x.type == "flag" else {y: element(f"{x.name}.{y}") for y in x.members} or element(x.name)
        for x in formula.parameters
        if not x.is_output
    ]
    constants = {name: atoms.element(value) for name, value in atoms.meaning.constants.items()}
    outputs = Evaluator({"": formula}, constants, lambda value: atoms.element([value])).run("", *arguments)
    return {
        (name, i): form
        for name, x in outputs.items()
        if isinstance(x, Element)
        for i, form in enumerate(x.coefficients)
    }


def _look_for_a_fault(routine: LaneRoutine, formula: Formula, machine: Machine, field: FieldMeaning) -> None:
    """Raises if it finds operands on which the code is wrong."""
    rng, p, maxima = Random(0), field.prime, maxima_of(routine.parameters)
    for trial in range(_TRIALS):
        words = {slot: rng.choice((0, most, most, rng.randint(0, most))[trial % 4 :]) for slot, most in maxima.items()}
        flags = {x.name: rng.getrandbits(routine.calls) for x in routine.parameters if not x.storage}
        integers = integers_of(routine.parameters, call := trial % routine.calls)
        inputs = [each for each in integers if not each.parameter.is_output]
        for each in (x for x in inputs if 0 < x.storage.most < _value(x, words)):
            words[each.slots[-1]] -= 1
        atoms, own = Atoms(field), (x for x in inputs if x.place.factor == 1)
        known = {(x.variable, x.place.coefficient): {ONE: _value(x, words) * pow(x.storage.radix, -1, p)} for x in own}
        for each in (x for x in inputs if x.place.factor != 1):
            number = each.form(atoms, known).get(ONE, 0)
            words |= {
                x: number // y % (1 << each.storage.limb_bits) for x, y in zip(each.slots, each.weights, strict=True)
            }
        values = machine.graph.evaluate({**words, **{(name, 0): bits for name, bits in flags.items()}}.copy())  # type: ignore[arg-type]
        results = {slot: values[node] for slot, node in machine.stored.items()}
        expected = _expected(formula, atoms, known, [bool(each >> call & 1) for each in flags.values()])
        for each in (x for x in integers if (x.variable, 0) in expected):
            found, wanted = _value(each, results), each.form(atoms, expected).get(ONE, 0)
            is_large = any(results[x] > maxima[x] for x in each.slots) or 0 < each.storage.most < found
            if is_large or (found - wanted) % p:
                operands = {f"{x.variable}[{x.place.coefficient}]": [hex(words[y]) for y in x.slots] for x in inputs}
                problem = f"{each.variable} is {'too large' if is_large else 'wrong'} in call {call}"
                raise NotProvedError(Status.REFUTED, problem, {**operands, **flags})


def _value(integer: Integer, words: Mapping[Slot, int]) -> int:
    return sum(words[slot] * weight for slot, weight in zip(integer.slots, integer.weights, strict=True))


def interface_of(routine: LaneRoutine) -> LaneRoutine:
    """All that the prover takes from the generator."""
    return replace(routine, ops=())
