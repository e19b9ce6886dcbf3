"""The steps of a Euclidean addition chain, on two Jacobian points with one Z and on their factors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from curvesmith.ir.field import Routine
from curvesmith.ir.scalar_contract import ChainContract
from curvesmith_verify.linked.functions.calls import Call, Rule
from curvesmith_verify.linked.functions.diagrams import Bit
from curvesmith_verify.linked.functions.elements import Element, Unknown
from curvesmith_verify.linked.functions.entry import size_of
from curvesmith_verify.linked.functions.multiples import Multiple
from curvesmith_verify.linked.functions.numbers import Numbers, padded
from curvesmith_verify.linked.functions.path import Byte, Path, bytes_of, unknown
from curvesmith_verify.linked.functions.points import Points
from curvesmith_verify.smt.exceptions import ChainFacts

_LAYOUT = ("UX", "UY", "VX", "VY", "Z")
_has_no_exception = cache(ChainFacts.prove)


@dataclass(frozen=True)
class Factors:
    """Modulo the order, after so many steps from 1 and the map's eigenvalue."""

    u: Element
    v: Element
    steps: int = 0


def first_factors(numbers: Numbers) -> Factors:
    assert numbers.library.chains
    one, eigenvalue = map(numbers.residues.field.integer, numbers.library.chains.relations.eigenvalues)
    return Factors(one, eigenvalue)


def stepped(numbers: Numbers, factors: Factors, is_small: Bit) -> Factors:
    """To (u, u + v) if the bit is set, and otherwise to (v, u + v). None of u, v, u + v and u - v is 0."""
    facts, field = numbers.library.chains, numbers.residues.field
    if not facts or factors.steps > facts.steps:
        raise unknown("the chain is too long")
    _has_no_exception(facts)
    names = ("kept", factors, is_small), ("sum", factors)
    u, v = (field.named(each, Unknown(facts.relations.order - 1)) for each in names)
    return Factors(u, v, factors.steps + 1)


def x_power(points: Points, path: Path, point: Multiple) -> Element:
    """The least that the curve's automorphisms keep."""
    c = points.coefficients
    return points.coordinates(path, point)[0].power(3 if c["a"].is_zero() else 2 if c["b"].is_zero() else 1)


def chain_rules(points: Points) -> Iterator[tuple[str, Rule]]:
    rules = _Rules(points)
    for contract in points.numbers.library.contracts:
        if isinstance(contract, ChainContract):
            yield contract.step.name, (3, partial(rules.step_factors, contract.step))
    if points.layouts.get("pair") == _LAYOUT:
        yield from {"pair_step": (3, partial(rules.step, True)), "pair_step_x": (3, partial(rules.step, False))}.items()
        yield "pair_sum_x", (3, rules.sum_x)


class _Rules:
    def __init__(self, points: Points) -> None:
        self._points, self._numbers, self._first = points, points.numbers, first_factors(points.numbers)
        self._factors = {(self._first.u, self._first.v): self._first}
        self._pairs: dict[tuple[object, ...], tuple[Multiple, Factors]] = {}

    def step_factors(self, routine: Routine, call: Call) -> None:
        (result, state, flag), path, residues = call.arguments, call.path, self._numbers.residues
        parts, size = call.read(state, size_of(routine, 1), "residues"), size_of(routine, 1) // 2
        u, v = (residues.element(path, [path.word(parts[i : i + size], 0)], self._points.order - 1) for i in (0, size))
        if (u, v) not in self._factors:
            raise unknown("its operands are not those of a chain")
        found = stepped(self._numbers, self._factors[u, v], call.flag(flag, may_split=False))
        self._factors[found.u, found.v] = found
        words = (padded(residues.least(path, each)[0], 8 * size) for each in (found.u, found.v))
        call.write(result, [byte for each in words for byte in bytes_of(each, size)], "residues")

    def _key(self, pair: Sequence[Multiple]) -> tuple[object, ...]:
        return tuple(each.modulo(self._points.order) for each in pair)

    def _read(self, call: Call, index: int, has_z: bool) -> tuple[Multiple, Factors]:
        """The point that the chain started from, and how far it is."""
        points, size = self._points, self._numbers.size
        parts = call.read(call.arguments[index], len(_LAYOUT) * size, "pair")
        halves = (parts[start : start + 2 * size] + parts[-size:] for start in (0, 2 * size))
        u, v = (points.read(call.path, each, "point", "XYZ"[: 2 + has_z]) for each in halves)
        if u.scale != v.scale or (has_z and u.frame != points.field.one):
            raise unknown("its points do not share their Z")
        if points.whole.is_beyond(u.multiple) or points.whole.is_beyond(v.multiple):
            raise unknown("a point may be outside the subgroup")
        image = points.product(call.path, self._first.v, u.multiple)
        if self._key([image]) == self._key([v.multiple]) and not points.is_identity(call.path, u.multiple):
            return u.multiple, self._first
        if not (found := self._pairs.get(self._key([u.multiple, v.multiple]))):
            raise unknown("its operands are not those of a chain")
        return found

    def step(self, has_z: bool, call: Call) -> None:
        points, size, (start, factors) = self._points, self._numbers.size, self._read(call, 1, has_z)
        found, scale = stepped(self._numbers, factors, call.flag(call.arguments[2], False)), points.at(start).scale
        pair = [points.product(call.path, each, start) for each in (found.u, found.v)]
        self._pairs[self._key(pair)] = start, found
        u, v = (points.stored(replace(points.at(each), scale=scale), "point", is_finite=True) for each in pair)
        z: Sequence[Byte | None] = v[2 * size :] if has_z else [None] * size
        call.write(call.arguments[0], [*u[: 2 * size], *v[: 2 * size], *z], "pair")

    def sum_x(self, call: Call) -> None:
        points, (start, factors) = self._points, self._read(call, 2, has_z=False)
        if points.facts.inner != points.facts.outer:
            raise unknown("its x is that of another curve")
        total, bottom = points.product(call.path, stepped(self._numbers, factors, 1).v, start), points.field.unit()
        for address, value in zip(call.arguments, (x_power(points, call.path, total) * bottom, bottom), strict=False):
            call.write(address, self._numbers.stored(value))
