"""Proves the procedures of a pairing, by running them on what the routines' claims say of them. This file is trusted.

Their branches depend only on tables and on the number of pairs, so one run for each number covers all inputs.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from math import gcd
from typing import NamedTuple

from curvesmith_verify.pairing.groups import DEGREE, PairingFacts
from curvesmith_verify.pairing.tower import KIND
from curvesmith_verify.procedures.concrete import Cell, Rule, Runner
from curvesmith_verify.procedures.syntax import Function, Program
from curvesmith_verify.smt.obligations import Obligation
from curvesmith_verify.smt.verdict import Level, require
from curvesmith_verify.vectors.types import COPIES

_OPAQUE = ("fe", "fp12", "line", "xy", "multiple")
_ONE_ONE = "(1, 1)"


@dataclass(frozen=True)
class Loops:
    facts: PairingFacts
    program: Program
    formulas: Mapping[str, str]  # the one that each routine on vectors is proved to compute

    def function(self, name: str) -> Function:
        (found,) = (each for each in self.program.functions.values() if each.name == name)
        return found

    def runner(self, rules: Mapping[str, Rule]) -> Runner:
        known = {**rules, **{name: lambda a: a for name in self.formulas.values() if name.endswith(COPIES)}}
        in_lanes = {name: known[formula] for name, formula in self.formulas.items() if formula in known}
        return Runner(self.program, {**rules, **in_lanes}, lambda name: name.removeprefix("packed_") in _OPAQUE)


def loop_obligations(loops: Loops, most_pairs: int, suffix: str) -> Iterator[Obligation]:
    """Of the procedures with that suffix: those in scalar code, or those on vectors."""
    product = f"for 0 to {most_pairs} pairs, the product of the functions of the optimal ate pairing, but for a factor"
    product += " in a subfield"
    proofs: dict[str, tuple[str, Callable[[Loops, str], None]]] = {
        "miller_product": (f"gives, {product}", partial(prove_miller, most_pairs, False)),
        "miller_prepared_product": (
            f"gives from the lines of miller_prepare, {product}",
            partial(prove_miller, most_pairs, True),
        ),
        "final_power": (f"raises to {loops.facts.model.power:#x} (p^12 - 1) / n", prove_final_power),
        "cyclotomic_sides": (
            "gives two powers that are equal only for 0 and in the cyclotomic subgroup",
            prove_cyclotomic,
        ),
        "membership_sides": ("gives two powers of a cyclotomic element that are equal only in GT", prove_membership),
    }
    for name, (claim, prove) in proofs.items():
        yield Obligation(KIND, f"{name}{suffix} {claim}", partial(prove, loops, name + suffix), Level.PROCEDURES)


class _Exponents:
    """An element stands as its logarithm to the base of the input, whose order divides `period`."""

    def __init__(self, prime: int, period: int) -> None:
        self._p, self._period = prime, period

    def _within(self, exponent: int, order: int, group: str) -> int:
        require(exponent * order % self._period == 0, f"an operand may lie outside {group}")
        return exponent

    def _in_subfield(self, exponent: int, degree: int) -> int:
        return self._within(exponent, self._p**degree - 1, f"F_p^{degree}")

    def run(self, loops: Loops, name: str) -> list[int]:
        p, subfield = self._p, self._in_subfield
        rules: dict[str, Rule] = {
            "fp12_mul": lambda a, b: a + b,
            "fp12_square": lambda a: 2 * a,
            "fp12_cyclotomic_square": lambda a: 2 * self._within(a, p**4 - p**2 + 1, "the cyclotomic subgroup"),
            "fp12_conjugate": lambda a: a * p**6 % self._period,
            "fp12_frobenius": lambda a: a * p % self._period,
            "fp12_adjugate": lambda a: (subfield(a, 6) * (p**2 + p**4), a * (1 + p**2 + p**4)),
            "fp12_scale": lambda a, b: subfield(a, 6) + subfield(b, 2),
            "fe_invert": lambda a: -subfield(a, 2),
        }
        results = [Cell() for each in loops.function(name).parameters if each.is_result]
        loops.runner(rules).call(loops.function(name), [*results, Cell(1)])
        return [each.read() % self._period for each in results]


def prove_final_power(loops: Loops, name: str) -> None:
    prime, order = loops.facts.g1.prime, loops.facts.g1.order
    period, power = prime**DEGREE - 1, loops.facts.model.power
    require(power % order, "the pairing is degenerate")
    require(_Exponents(prime, period).run(loops, name) == [period // order * power % period], "it gives another power")


def prove_cyclotomic(loops: Loops, name: str) -> None:
    prime = loops.facts.g1.prime
    left, right = _Exponents(prime, period := prime**DEGREE - 1).run(loops, name)
    require(gcd(left - right, period) == prime**4 - prime**2 + 1, "they are equal in another group")


def prove_membership(loops: Loops, name: str) -> None:
    prime = loops.facts.g1.prime
    left, right = _Exponents(prime, period := prime**4 - prime**2 + 1).run(loops, name)
    require(gcd(left - right, period) == loops.facts.g1.order, "they are equal in another group")


class _Multiple(NamedTuple):
    pair: int  # whose point Q of G2 it is a multiple of
    times: int


class _Line(NamedTuple):
    """Its value at a point of G1, and the three points where it meets the curve."""

    at: object
    zeros: tuple[_Multiple, ...]


_Product = frozenset[tuple[tuple[object, _Multiple], int]]
"""Of the values of functions. Each stands as its divisor: how often it vanishes at each multiple."""


class _Divisors:
    """Vertical lines have their values in F_p^6, so they count as 1. Then a zero at -T counts as a pole at T."""

    def __init__(self, facts: PairingFacts) -> None:
        self._order, self._prime, self._parameter = facts.g1.order, facts.g1.prime, facts.model.parameter
        self.rules: dict[str, Rule] = {
            "fp12_set_one": frozenset,
            "fp12_square": lambda a: frozenset((key, 2 * count) for key, count in a),
            "fp12_mul_line": lambda a, line: self._with_zeros(a, line.at, Counter(line.zeros)),
            "miller_start": lambda q, negate: self._times(q, -1 if negate else 1),
            "miller_frobenius": lambda q: self._times(q, self._prime),
            "miller_double": lambda t, p: self._line(t, t, p),
            "miller_add": lambda t, q, negate, p: self._chord(t, self._times(q, -1 if negate else 1), p),
            "miller_line_at": self._moved,
        }

    def with_pair(self, product: _Product, pair: int) -> _Product:
        """Times f_(x, Q) for BLS12. For BN, times f_(6x + 2, Q) and the lines that add [p]Q and then [-p^2]Q."""
        family, x = self._parameter
        q, parts = _Multiple(pair, 1), [x] if family == "BLS12" else [6 * x + 2, self._prime, -(self._prime**2)]
        product = self._with_zeros(product, pair, {q: parts[0]})
        for each in (*parts[1:], -sum(parts)):
            product = self._with_zeros(product, pair, {self._times(q, each): 1})
        return product

    def _times(self, point: _Multiple, factor: int) -> _Multiple:
        return _Multiple(point.pair, point.times * factor % self._order)

    def _with_zeros(self, product: _Product, at: object, zeros: Mapping[_Multiple, int]) -> _Product:
        total = Counter(dict(product))
        for point, count in zeros.items():
            kept = min(point, self._times(point, -1))
            total[at, kept] += count if kept == point else -count
        return frozenset((key, count) for key, count in total.items() if count)

    def _line(self, first: _Multiple, second: _Multiple, at: object) -> tuple[_Multiple, _Line]:
        total = _Multiple(first.pair, (first.times + second.times) % self._order)
        require(first.pair == second.pair and total.times, "a step meets the identity, or mixes two pairs")
        return total, _Line(at, (first, second, self._times(total, -1)))

    def _chord(self, first: _Multiple, second: _Multiple, at: object) -> tuple[_Multiple, _Line]:
        require(first != second, "an addition meets equal points")
        return self._line(first, second, at)

    @staticmethod
    def _moved(line: _Line, at: object) -> _Line:
        require(line.at == _ONE_ONE, "a line was not kept at (1, 1)")
        return _Line(at, line.zeros)


def prove_miller(most_pairs: int, is_prepared: bool, loops: Loops, name: str) -> None:
    """The point of G1 in a pair stands as the pair's number."""
    divisors = _Divisors(loops.facts)
    runner, function = loops.runner(divisors.rules), loops.function(name)

    def operands(p: object, pair: int) -> Cell:
        return Cell({"p": Cell(p), "q": Cell(_Multiple(pair, 1))})

    def prepared(pair: int) -> Cell:
        prepare = loops.function("miller_prepare")
        runner.call(prepare, [lines := runner.blank(prepare.parameters[0].type), operands(_ONE_ONE, pair)])
        return lines

    pairs, expected = range(most_pairs), _Product()
    lists = [[*map(Cell, pairs)], [*map(prepared, pairs)]] if is_prepared else [[operands(j, j) for j in pairs]]
    for count in range(most_pairs + 1):
        runner.call(function, [found := Cell(), *(Cell(each[:count]) for each in lists), Cell(count)])
        require(found.read() == expected, f"for {count} pairs it gives another function")
        expected = divisors.with_pair(expected, count)
