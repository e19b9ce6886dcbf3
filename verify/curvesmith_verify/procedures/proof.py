"""The claim that an exported procedure does what its theorem says."""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import combinations

from curvesmith_verify.linked.functions.library import Library
from curvesmith_verify.procedures import catalogue, terms
from curvesmith_verify.procedures.effects import Effects
from curvesmith_verify.procedures.machine import Machine
from curvesmith_verify.procedures.memory import Indices, Path, Place, is_slice, unknown_source
from curvesmith_verify.procedures.notes import RESULT, Contract, Export, State
from curvesmith_verify.procedures.running import MOST_FIXED, Runner, Use, Value
from curvesmith_verify.procedures.session import Session
from curvesmith_verify.procedures.syntax import Function, Integer, Program, Record, Type
from curvesmith_verify.procedures.terms import ZERO, Term, atom, term, truth
from curvesmith_verify.procedures.theory import Theory, integer

_proved: dict[tuple[bytes, Use], list[Use]] = {}
"""The contracts that this process has proved, each with those that it uses."""


@dataclass(frozen=True)
class Procedures:
    program: Program
    library: Library
    hints: Mapping[str, int]


def prove_export(procedures: Procedures, key: str) -> None:
    digest, function = sha256(pickle.dumps(procedures)).digest(), procedures.program.functions[key]
    uses, t = [*_ways_to_call(key, function)], Theory(procedures.program, procedures.library, procedures.hints)
    for use in uses:
        if (digest, use) not in _proved:
            _proved[digest, use] = prove_contract(t, use)
        uses += [each for each in _proved[digest, use] if each not in uses]


def _ways_to_call(key: str, function: Function) -> Iterator[Use]:
    """A result may be an input of its type, or an element of one, and an optional argument may be left out."""
    given = function.parameters
    pairs = [
        (x.name, y.name)
        for x in given
        for y in given
        if y.is_result and not x.is_written and y.type in (x.type, getattr(x.type, "element", None))
    ]
    pairs += catalogue.BY_INVARIANTS[function.name].shares
    optional = tuple(each.name for each in given if each.is_optional)
    for missing in dict.fromkeys(((), optional)):
        yield from (
            Use(key, (), missing, each) for count in range(len(pairs) + 1) for each in combinations(pairs, count)
        )


def prove_contract(t: Theory, use: Use) -> list[Use]:
    """Returns those that it rests on."""
    terms.forget_all()
    session, program, uses = Session(), t.program, dict[Use, None]()
    effects, function = Effects(program), program.functions[use.key]

    def path() -> None:
        t.start(session)
        contract = Contract.known[function.name](t, function)
        assert isinstance(contract, Contract)
        session.place = function.name
        lane = atom("Lane", bounds=(0, t.calls - 1))
        runner = Runner(t, m := Machine(program, effects, session, contract.is_in_limbs, lane), uses)
        given = _arguments(m, function, use, contract.is_in_bits)
        old = State(given, m.memory)
        session.assume(contract.requires(old))
        if contract.tried:
            given[contract.tried] = term(session.value_of(getattr(old, contract.tried), 0, MOST_FIXED))
            old = State(given, m.memory)
        session.assume(contract.supposes(old))
        with m.fenced(m.affected(effects.of_function(use.key), given)):
            result = runner.body(function, [*given.values()], contract).variables.get(RESULT)
        now = State(given | {RESULT: result}, m.memory)
        session.prove([contract.shows(now, old), contract.ensures_in_lane(now, old)], "its theorem")
        if isinstance(contract, Export):
            session.prove(truth(runner.scratch.is_cleared or not contract.clears), "that it clears its scratch memory")
            session.prove(contract.also(partial(_result_of, runner), now, old), "the size of its scratch memory")

    with closing(session):
        session.explore(path)
    return [*uses]


def _result_of(runner: Runner, name: str, argument: Term) -> Term:
    function = runner.m.program.functions[name]
    return term(runner.body(function, [argument], runner.notes_for(function)).returned)


def _arguments(m: Machine, function: Function, use: Use, is_in_bits: bool) -> dict[str, Value]:
    given: dict[str, Value] = {}
    for each in function.parameters:
        if isinstance(each.type, Integer):
            given[each.name] = m.session.fresh(each.name, (each.type.low, each.type.high))
        else:
            given[each.name] = None if each.name in use.missing else _any_object(m, each.name, each.type, is_in_bits)
    for name, result in use.shared:
        if isinstance(row := given[name], Place) and isinstance(own := given[result], Place) and row.type != own.type:
            m.session.assume((index := m.session.fresh("index", (0, None))) < row.length)
            given[result] = m.memory.element(row, index)
        else:
            given[name] = given[result]
    for dotted, value in use.fixed:
        name, *path = dotted.split(".")
        if isinstance(place := given[name], Place):
            for member in path:
                place = m.memory.member(place, member)
            m.assign(place, term(value))
        else:
            given[name] = term(value)
    return given


def _any_object(m: Machine, name: str, kind: Type, is_in_bits: bool) -> Place:
    """Each of its slices is an object of its own."""
    stem, length = m.session.name(name), m.session.fresh("length", (0, m.longest)) if is_slice(kind) else ZERO

    def in_bits(path: Path, indices: Indices, leaf: Type) -> Term:
        assert isinstance(leaf, Integer) and leaf.wraps and not path
        return integer([atom(f"{stem}_{i}", *indices, bounds=(0, 1)) for i in range(leaf.high.bit_length())], 1)

    place = m.new(name, kind, in_bits if is_in_bits else unknown_source(stem), length)
    place.thing.is_given = True
    for path, inner in _slices_in(kind):
        m.lend(place, path, _any_object(m, path[-1], inner, is_in_bits))
    return place


def _slices_in(kind: Type) -> Iterator[tuple[Path, Type]]:
    for member, inner in kind.members if isinstance(kind, Record) else ():
        yield from [((member,), inner)] if is_slice(inner) else (((member, *x), y) for x, y in _slices_in(inner))
